//! Tests the effect of one factor on the expected length or another column, with the other factors
//! held fixed. It compares the cells at the ends of the range, or else the extreme cells. Other
//! values of the fixed factors are searched for an opposite or hidden effect.

use super::column::{Col, Row};
use super::contrast::{Contrast, Generality, trend_p_value};
use super::descriptive::approx_eq;
use super::groups::Groups;
use super::measure::{CellEstimate, Measure};
use super::slice::{FixedFactor, RowSlice};
use crate::base::error::Result;

/// The maximum number of slices that are searched for a different effect of the factor.
const MAX_SLICES: usize = 12;

/// If the typical slice is [`TrendShape::Differs`], a slice whose [`Trend::ratio`] is this many
/// times as large replaces it.
const DOMINANCE_RATIO: f64 = 2.0;

/// The family-wise level at which an interior value beyond an endpoint refutes a rise or a fall. It
/// is lenient, because a false alarm only weakens the claim.
const REVERSAL_ALPHA: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrendShape {
    /// Every value gives the same answer, up to rounding.
    Flat,
    /// The noise from seeds and dice explains the differences.
    NotSignificant,
    Increasing,
    Decreasing,
    /// Two values differ, but the factor is unordered, the endpoints do not differ, or an interior
    /// value lies significantly beyond an endpoint.
    Differs,
}

/// The cell at one value of a factor.
#[derive(Clone)]
pub struct TrendEndpoint {
    /// A row that has the value.
    pub row: Row,
    pub estimate: CellEstimate,
    /// A row for each other value whose median is the same, up to rounding.
    pub ties: Vec<Row>,
}

#[derive(Clone)]
pub struct Trend {
    pub measured: Col,
    /// The factor, and the variables that change together with it.
    pub factors: Vec<Col>,
    pub fixed: Vec<FixedFactor>,
    pub shape: TrendShape,
    pub generality: Generality,
    /// Whether no value has any noise, so that `low` and `high` are the true extremes.
    pub is_exact: bool,
    /// The number of the factor's values that have a finite median.
    pub levels: usize,
    pub low: TrendEndpoint,
    pub high: TrendEndpoint,
    /// A row for each value whose median is infinite.
    pub unbounded: Vec<Row>,
}

impl Trend {
    /// The trend with the other factors at typical values, and the strongest trend in another slice
    /// that is opposite to it or hidden by it. The latter replaces a typical trend that has no
    /// direction. `alpha` is the family-wise error rate: half is spent on the typical slice, and
    /// half is divided among the others (Bonferroni correction).
    pub fn for_factor(
        measure: &Measure<'_>,
        rows: &[Row],
        factor: &Col,
        alpha: f64,
    ) -> Result<Vec<Self>> {
        let slice = RowSlice::typical(measure.study, rows, std::slice::from_ref(factor));
        let (mut slices, position) = slice.with_alternatives(rows, MAX_SLICES);
        let (slice, alpha) =
            (slices.remove(position), if slices.is_empty() { alpha } else { alpha / 2.0 });
        let Some(typical) = Self::in_slice(measure, &slice, factor, alpha)? else {
            return Ok(Vec::new());
        };
        let is_noteworthy = |other: &Self| match typical.shape {
            TrendShape::Increasing => other.shape == TrendShape::Decreasing,
            TrendShape::Decreasing => other.shape == TrendShape::Increasing,
            TrendShape::Differs => other.ratio() > DOMINANCE_RATIO * typical.ratio(),
            TrendShape::Flat | TrendShape::NotSignificant => other.is_significant(),
        };
        let mut others: Vec<Self> = Vec::new();
        for slice in &slices {
            others.extend(
                Self::in_slice(measure, slice, factor, alpha / slices.len() as f64)?
                    .filter(is_noteworthy),
            );
        }
        Ok(
            match (others.into_iter().max_by(|a, b| a.ratio().total_cmp(&b.ratio())), typical.shape)
            {
                (None, _) => vec![typical],
                (Some(other), TrendShape::NotSignificant | TrendShape::Differs) => vec![other],
                (Some(other), TrendShape::Increasing | TrendShape::Decreasing) => {
                    vec![typical, other]
                }
                (Some(other), TrendShape::Flat) => vec![other, typical],
            },
        )
    }

    /// `None` unless two values have a finite median.
    fn in_slice(
        measure: &Measure<'_>,
        slice: &RowSlice,
        factor: &Col,
        alpha: f64,
    ) -> Result<Option<Self>> {
        let groups = Groups::by(&slice.rows, factor);
        let mut levels = Levels { measure, cells: Vec::new(), estimates: Vec::new() };
        let mut unbounded: Vec<Row> = Vec::new();
        for rows in groups.iter() {
            match measure.estimate(rows) {
                Some(estimate) if estimate.stats.median.is_finite() => {
                    levels.cells.push(rows);
                    levels.estimates.push(estimate);
                }
                Some(_) => unbounded.push(rows[0]),
                None => {}
            }
        }
        let count = levels.cells.len();
        if count < 2 {
            return Ok(None);
        }
        let is_ordered = factor.is_numeric() && !factor.is_null(levels.cells[0][0]);
        let (shape, generality, [low, high]) = match levels.generality_if_flat()? {
            Some(generality) if unbounded.is_empty() => (TrendShape::Flat, generality, [0, 0]),
            _ => levels.test(is_ordered, alpha)?,
        };
        let is_noisy = |it: &CellEstimate| it.is_simulated || it.stats.varies();
        let is_exact =
            !levels.estimates.iter().any(is_noisy) && levels.contrast(low, high)?.pairs.is_some();
        let endpoint = |level: usize| {
            let is_tie = |other: &usize| {
                is_exact
                    && *other != level
                    && approx_eq(levels.median(*other), levels.median(level))
            };
            let ties: Vec<Row> =
                (0..count).filter(is_tie).map(|other| levels.cells[other][0]).collect();
            TrendEndpoint { row: levels.cells[level][0], estimate: levels.estimates[level], ties }
        };
        Ok(Some(Self {
            measured: measure.column.clone(),
            factors: [vec![factor.clone()], measure.study.confounders(factor, &slice.rows)]
                .concat(),
            fixed: slice.fixed.clone(),
            shape,
            generality,
            is_exact,
            levels: count,
            low: endpoint(low),
            high: endpoint(high),
            unbounded,
        }))
    }

    pub fn factor(&self) -> &Col {
        &self.factors[0]
    }

    pub fn is_significant(&self) -> bool {
        !matches!(self.shape, TrendShape::Flat | TrendShape::NotSignificant)
    }

    /// The ratio of the high median to the low one, or 1 if the trend is not significant.
    pub fn ratio(&self) -> f64 {
        if self.is_significant() {
            self.high.estimate.stats.median / self.low.estimate.stats.median
        } else {
            1.0
        }
    }
}

/// The cells at the values of a factor, in ascending order.
struct Levels<'a> {
    measure: &'a Measure<'a>,
    cells: Vec<&'a [Row]>,
    estimates: Vec<CellEstimate>,
}

impl Levels<'_> {
    fn median(&self, level: usize) -> f64 {
        self.estimates[level].stats.median
    }

    fn contrast(&self, first: usize, second: usize) -> Result<Contrast<'_>> {
        Contrast::new(self.measure, self.cells[first], self.cells[second])
    }

    /// `Some` if every seed has the same value at every level. Simulated values count as equal only
    /// if they come from the same job.
    fn generality_if_flat(&self) -> Result<Option<Generality>> {
        let (measure, first) = (self.measure, self.cells[0]);
        let pairs = || self.cells[1..].iter().flat_map(|rows| first.iter().zip(*rows));
        if !pairs().all(|(a, b)| approx_eq(measure.at(*a), measure.at(*b))) {
            return Ok(None);
        }
        let jobs = measure.study.data.jobs()?;
        if pairs().all(|(a, b)| jobs[*a as usize] == jobs[*b as usize]) {
            return Ok(Some(Generality::General));
        }
        let contrast = self.contrast(0, self.cells.len() - 1)?;
        Ok(match contrast.pairs {
            _ if self.estimates.iter().any(|it| it.is_simulated) => None,
            _ if !contrast.is_random => Some(Generality::General),
            pairs => pairs.map(|pairs| Generality::TheseSeeds(pairs.len())),
        })
    }

    /// Returns the shape with its low and high levels. For an ordered factor, half of `alpha` is
    /// spent on comparing the endpoints. The rest is divided among all pairs of levels (Bonferroni
    /// correction), because the extremes are chosen after seeing the data.
    fn test(&self, is_ordered: bool, alpha: f64) -> Result<(TrendShape, Generality, [usize; 2])> {
        let count = self.cells.len();
        let by_median = |a: &usize, b: &usize| self.median(*a).total_cmp(&self.median(*b));
        let [min_level, max_level] =
            [(0..count).min_by(by_median), (0..count).max_by(by_median)].map(|it| it.unwrap_or(0));
        let alpha = if is_ordered && count > 2 { alpha / 2.0 } else { alpha };
        if is_ordered {
            let grows = self.median(count - 1) > self.median(0);
            let (shape, low, high) = if grows {
                (TrendShape::Increasing, 0, count - 1)
            } else {
                (TrendShape::Decreasing, count - 1, 0)
            };
            let significantly_exceeds = |a: usize, b: usize| {
                Ok(self.contrast(a, b)?.is_greater(REVERSAL_ALPHA / count as f64).is_some())
            };
            if let Some(generality) = self.test_endpoints(low, high, alpha)?
                && !(significantly_exceeds(low, min_level)?
                    || significantly_exceeds(max_level, high)?)
            {
                return Ok((shape, generality, [low, high]));
            }
        }
        let pairs = (count * (count - 1) / 2) as f64;
        Ok(match self.contrast(max_level, min_level)?.is_greater(alpha / pairs) {
            Some(generality) => (TrendShape::Differs, generality, [min_level, max_level]),
            None => (TrendShape::NotSignificant, Generality::General, [min_level, max_level]),
        })
    }

    /// Compares two endpoints. If the boards are independent and too few for intervals, tests the
    /// slope across all levels instead.
    fn test_endpoints(&self, low: usize, high: usize, alpha: f64) -> Result<Option<Generality>> {
        let contrast = self.contrast(high, low)?;
        let has_intervals = [low, high].iter().all(|it| {
            self.estimates[*it].stats.count > 1 && self.estimates[*it].interval.is_some()
        });
        if !contrast.is_random || contrast.pairs.is_some() || has_intervals || self.cells.len() == 2
        {
            return Ok(contrast.is_greater(alpha));
        }
        let mut cells: Vec<&[Row]> = self.cells.clone();
        if low > high {
            cells.reverse();
        }
        let is_significant =
            self.median(high) > self.median(low) && trend_p_value(self.measure, &cells) <= alpha;
        Ok(is_significant.then_some(Generality::General))
    }
}
