//! Relates the points of a grid: cells, whose points differ only in the seed, and pairs, whose
//! points differ only in the case.

use std::fmt::Write;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::axis::GridAxis;
use super::point::Point;
use super::precision::Precision;
use super::resolver::Resolver;
use super::scope::Variable;
use super::{Case, Experiment};
use crate::base::error::{Error, Result};
use crate::base::text::truncate_text;
use crate::games;
use crate::model::params::SEED;

pub struct PlaceInCell {
    /// The index of the cell's point with the first seed, which identifies the cell.
    pub first_point: u32,
    /// The position of the point's seed among the grid's seeds, from 0.
    pub seed_position: u32,
}

/// The seed range of one cell, which is extended until a precision is reached.
pub struct AdaptiveSeedRange {
    /// The index of the cell's point with the first seed.
    pub first_point: u32,
    /// The number of seeds in the grid itself.
    pub seeds: u64,
    pub precision: Precision,
}

impl Experiment {
    /// Applies `--precision` to every range of seeds.
    pub fn set_precision(&mut self, relative_error: f64) -> Result<()> {
        self.precision_flag = Some(relative_error);
        if self.precision().is_some() {
            return Ok(());
        }
        let seed = self.axes().find(|axis| self.is_seed(axis));
        Err(Error::input("`--precision` needs `seed` to be a single increasing range")
            .hint("add `--set seed=1..30`")
            .maybe_at(seed.map(|axis| &axis.key_span)))
    }

    /// The loosest precision of any case.
    pub fn precision(&self) -> Option<f64> {
        self.axes()
            .filter_map(|axis| Some(self.precision_of(axis)?.relative_error))
            .reduce(f64::max)
    }

    pub fn precision_of(&self, axis: &GridAxis) -> Option<Precision> {
        match (self.precision_flag, axis.precision) {
            (Some(relative_error), Some(configured)) => {
                Some(Precision { relative_error, ..configured })
            }
            (Some(relative_error), None) if self.is_seed(axis) => {
                axis.only_range()?.positive_int_step().map(|_| Precision::new(relative_error))
            }
            (_, configured) => configured,
        }
    }

    pub(super) fn is_seed(&self, axis: &GridAxis) -> bool {
        self.scope.spec(axis.variable).is_some_and(|spec| SEED.matches(spec))
    }

    /// Where a point lies within its cell.
    pub fn place_in_cell(&self, index: u32) -> PlaceInCell {
        let case = self.case_at(index);
        let mut stride: u64 = 1;
        for axis in case.axes.iter().rev() {
            if self.is_seed(axis) {
                let position = u64::from(index - case.first_point) / stride % axis.count;
                let first_point = index - (position * stride) as u32;
                return PlaceInCell { first_point, seed_position: position as u32 };
            }
            stride *= axis.count;
        }
        PlaceInCell { first_point: index, seed_position: 0 }
    }

    /// `None` unless the point's case has a precision.
    pub fn adaptive_range_at(&self, index: u32) -> Option<AdaptiveSeedRange> {
        let seeds = self.case_at(index).axes.iter().find(|axis| self.is_seed(axis))?;
        Some(AdaptiveSeedRange {
            precision: self.precision_at(index, self.precision_of(seeds)?),
            first_point: self.place_in_cell(index).first_point,
            seeds: seeds.count,
        })
    }

    /// Whether another seed could change this point's true answer, and not only its dice.
    pub fn seed_matters_at(&self, index: u32, point: &Point) -> Result<bool> {
        Ok(games::from_settings(&point.settings).depends_on_seed(&point.settings)
            || Resolver::new(self, index, None).rules_use_seed()?)
    }

    /// Describes a point's cell by the values that distinguish it from the others.
    pub fn describe_cell(&self, index: u32, point: &Point) -> String {
        let mut parts: Vec<String> = Vec::new();
        if let Some(name) = &point.case_name {
            parts.push(format!("“{}”", truncate_text(name, 40)));
        }
        for axis in &self.case_at(index).axes {
            if (axis.count > 1 || self.is_check_axis(axis)) && !self.is_seed(axis) {
                let value = truncate_text(&point.value(&self.scope, axis.variable).to_string(), 40);
                parts.push(format!("{} {value}", axis.name));
            }
        }
        if parts.is_empty() { "the only one".into() } else { parts.join(", ") }
    }

    fn is_check_axis(&self, axis: &Arc<GridAxis>) -> bool {
        !self.axes().any(|other| Arc::ptr_eq(other, axis))
    }

    fn reference_case(&self) -> Option<&Case> {
        let wanted = self.outputs.relative_to.as_deref()?;
        self.cases.iter().find(|case| case.name.as_deref() == Some(wanted))
    }

    pub fn is_in_reference_case(&self, index: u32) -> bool {
        self.reference_case().is_some_and(|case| case.name == self.case_at(index).name)
    }

    /// A hash of the seed and of each variable that the `relative_to` case sweeps. A point has the
    /// same key as its counterpart in that case.
    pub fn pairing_key(&self, point: &Point) -> Option<u128> {
        let swept = self.reference_case()?.axes.iter().filter(|axis| axis.count > 1);
        let seed = Variable::Param(self.scope.catalog.id(SEED.name));
        let mut text = String::new();
        for variable in swept.map(|axis| axis.variable).chain([seed]) {
            let _ = write!(text, "{}\0", point.value(&self.scope, variable));
        }
        Some(xxh3_128(text.as_bytes()))
    }
}
