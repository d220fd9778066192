//! What one factor does to the expected length or to another figure, with the others held fixed.

use super::column::{Col, Row};
use super::contrast::is_longer;
use super::groups::Groups;
use super::measure::{CellEstimate, Measure};
use super::slice::{Fixed, RowSlice};
use super::spread::are_equal;

/// So many slices are searched for one in which a factor acts otherwise.
const MOST_SLICES: usize = 12;

/// A trend that is this many times as strong as the usual one is told before it.
const FAR_STRONGER: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrendShape {
    Flat,
    /// Seeds and dice explain the differences.
    Unclear,
    Grows,
    Falls,
    /// The values have no order, or the length turns round between them.
    Extremes,
}

/// The length at one value of a factor.
#[derive(Clone)]
pub struct TrendEnd {
    /// A row that has the value.
    pub row: Row,
    pub estimate: CellEstimate,
    /// A row for each other value that the data cannot tell from this one.
    pub ties: Vec<Row>,
    /// Whether they are all exactly equal to it.
    pub has_exact_ties: bool,
}

#[derive(Clone)]
pub struct Trend {
    pub measured: Col,
    pub factor: Col,
    pub fixed: Vec<Fixed>,
    pub shape: TrendShape,
    /// How many of the factor's values have a finite length.
    pub levels: usize,
    pub short: TrendEnd,
    pub long: TrendEnd,
    /// A row for each value whose length is infinite, which is longer still.
    pub unbounded: Vec<Row>,
}

impl Trend {
    /// The trend with the other factors at their usual values. Where other values have the opposite
    /// trend, or one that the usual ones hide, the strongest of those comes with it.
    pub fn each_of(mean: &Measure<'_>, rows: &[Row], factor: &Col) -> Vec<Self> {
        let slice = RowSlice::usual(mean.study, rows, std::slice::from_ref(factor));
        let Some(usual) = Self::of(mean, &slice, factor, 1) else { return Vec::new() };
        let is_news = |other: &Self| match usual.shape {
            TrendShape::Grows => other.shape == TrendShape::Falls,
            TrendShape::Falls => other.shape == TrendShape::Grows,
            TrendShape::Extremes => other.ratio() > FAR_STRONGER * usual.ratio(),
            TrendShape::Flat | TrendShape::Unclear => other.is_clear(),
        };
        let (slices, _) = slice.with_alternatives(rows, MOST_SLICES);
        let others = slices.iter().filter_map(|it| Self::of(mean, it, factor, slices.len()));
        match others.filter(is_news).max_by(|a, b| a.ratio().total_cmp(&b.ratio())) {
            Some(other) if matches!(usual.shape, TrendShape::Grows | TrendShape::Falls) => {
                vec![usual, other]
            }
            Some(other) => vec![other, usual],
            None => vec![usual],
        }
    }

    /// `None` unless two values have a finite length. `searched` is how many slices are looked at.
    fn of(mean: &Measure<'_>, slice: &RowSlice, factor: &Col, searched: usize) -> Option<Self> {
        let groups = Groups::by(&slice.rows, factor);
        let mut levels: Vec<(&[Row], CellEstimate)> = Vec::new();
        let mut unbounded: Vec<Row> = Vec::new();
        for rows in groups.iter() {
            match mean.estimate(rows) {
                Some(estimate) if estimate.spread.median.is_finite() => {
                    levels.push((rows, estimate))
                }
                Some(_) => unbounded.push(rows[0]),
                None => {}
            }
        }
        let count = levels.len();
        if count < 2 {
            return None;
        }
        let median = |level: usize| levels[level].1.spread.median;
        let least = (0..count).min_by(|a, b| median(*a).total_cmp(&median(*b)))?;
        let most = (0..count).max_by(|a, b| median(*a).total_cmp(&median(*b)))?;
        let exceeds = |a: usize, b: usize, comparisons: usize| {
            median(a) > median(b) && is_longer(mean, levels[a].0, levels[b].0, comparisons)
        };
        let pairs = searched * count * (count - 1) / 2;
        let stands_out = |level: usize| exceeds(most, level, pairs) || exceeds(level, least, pairs);
        // It runs one way if the ends differ, and no value between them lies clearly beyond either.
        let runs = |from: usize, to: usize| {
            let is_ordered = factor.is_numeric() && !factor.is_null(levels[0].0[0]);
            is_ordered
                && exceeds(to, from, searched)
                && !exceeds(from, least, count)
                && !exceeds(most, to, count)
        };
        let is_exact = levels.iter().all(|(_, estimate)| !estimate.is_simulated);
        let (shape, short, long) = if is_exact && are_equal(median(least), median(most)) {
            (TrendShape::Flat, least, most)
        } else if runs(0, count - 1) {
            (TrendShape::Grows, 0, count - 1)
        } else if runs(count - 1, 0) {
            (TrendShape::Falls, count - 1, 0)
        } else if (0..count).any(stands_out) {
            (TrendShape::Extremes, least, most)
        } else {
            (TrendShape::Unclear, least, most)
        };
        let end = |level: usize| {
            let mut ties: Vec<Row> = Vec::new();
            for other in (0..count).filter(|other| shape == TrendShape::Extremes && *other != level)
            {
                if !exceeds(level, other, 1) && !exceeds(other, level, 1) {
                    ties.push(levels[other].0[0]);
                }
            }
            let has_exact_ties = is_exact && levels.iter().all(|(_, it)| !it.spread.varies());
            TrendEnd { row: levels[level].0[0], estimate: levels[level].1, ties, has_exact_ties }
        };
        let (factor, fixed) = (factor.clone(), slice.fixed.clone());
        Some(Self {
            measured: mean.column.clone(),
            factor,
            fixed,
            shape,
            levels: count,
            short: end(short),
            long: end(long),
            unbounded,
        })
    }

    pub fn is_clear(&self) -> bool {
        !matches!(self.shape, TrendShape::Flat | TrendShape::Unclear)
    }

    /// How many times longer the long end is than the short one, as far as the data show.
    pub fn ratio(&self) -> f64 {
        if self.is_clear() {
            self.long.estimate.spread.median / self.short.estimate.spread.median
        } else {
            1.0
        }
    }
}
