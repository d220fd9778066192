//! Hypothesis tests of whether two cells differ by more than the noise from seeds and dice: a
//! t-test on the pooled games, a paired t-test or Welch's t-test, depending on what is random.

use std::collections::HashMap;

use super::column::Row;
use super::descriptive::{approx_eq, mean, variance};
use super::distributions::t_p_value;
use super::measure::Measure;
use crate::base::error::Result;

/// The tests give an endless board this multiple of the longest finite length.
const ENDLESS_FACTOR: f64 = 10.0;

/// The population for which a finding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generality {
    /// The game, or all the random boards of its kind.
    General,
    /// Only this number of swept seeds. Each has the same board in both cells and shows the effect.
    TheseSeeds(usize),
}

/// Two cells to compare, with their rows paired by seed where possible.
pub struct Contrast<'a> {
    measure: &'a Measure<'a>,
    cells: [&'a [Row]; 2],
    /// Whether the seed changes the game, and not only the dice.
    pub is_random: bool,
    /// The rows of each seed, if every seed has the same board and draws in both cells.
    pub pairs: Option<Vec<[Row; 2]>>,
}

impl<'a> Contrast<'a> {
    pub fn new(measure: &'a Measure<'a>, first: &'a [Row], second: &'a [Row]) -> Result<Self> {
        let study = measure.study;
        let inputs = study.random_inputs(&[first[0], second[0]])?;
        let has_value = |row: &&Row| !measure.at(**row).is_nan();
        let partners: HashMap<u64, Row> =
            second.iter().filter(has_value).map(|row| (study.seed.key(*row), *row)).collect();
        let pair = |row: &Row| Some([*row, *partners.get(&study.seed.key(*row))?]);
        let pairs: Vec<[Row; 2]> = first.iter().filter(has_value).filter_map(pair).collect();
        let has_same_inputs =
            |[a, b]: &[Row; 2]| inputs.iter().all(|column| column.key(*a) == column.key(*b));
        let is_paired = !pairs.is_empty() && pairs.iter().all(has_same_inputs);
        Ok(Self {
            measure,
            cells: [first, second],
            is_random: !inputs.is_empty(),
            pairs: is_paired.then_some(pairs),
        })
    }

    /// Tests at level `alpha` whether the first cell's values are greater than the second's.
    pub fn is_greater(&self, alpha: f64) -> Option<Generality> {
        let [first, second] = self.cells.map(|rows| self.measure.estimate(rows));
        let (first, second) = first.zip(second).filter(|(a, b)| a.stats.median > b.stats.median)?;
        if !self.is_random {
            let p =
                pooled_p_value(self.measure, self.cells).unwrap_or_else(|| self.welch_p_value());
            return (p <= alpha).then_some(Generality::General);
        }
        let Some(pairs) = &self.pairs else {
            // The test compares mean logs, but a finding quotes medians, which must differ too.
            let are_separated = first.interval.is_none_or(|(low, _)| low > second.stats.median)
                && second.interval.is_none_or(|(_, high)| high < first.stats.median);
            return (are_separated && self.welch_p_value() <= alpha).then_some(Generality::General);
        };
        let rows: [Vec<Row>; 2] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).collect());
        let [a, b] = transformed_values(self.measure, [&rows[0], &rows[1]]);
        let differences: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a - b).collect();
        // Paired t-test: t = mean(d) / √(var(d) / n), with n − 1 degrees of freedom.
        let count = pairs.len() as f64;
        if directional_p_value(mean(&differences), variance(&differences) / count, count - 1.0)
            <= alpha
        {
            return Some(Generality::General);
        }
        let is_greater = |[a, b]: &[Row; 2]| is_above(self.measure.at(*a), self.measure.at(*b));
        let exceeds_noise =
            pooled_p_value(self.measure, [&rows[0], &rows[1]]).is_some_and(|p| p <= alpha);
        (pairs.iter().all(is_greater) && exceeds_noise)
            .then_some(Generality::TheseSeeds(pairs.len()))
    }

    /// Welch's t-test, with the seeds as replicates and Welch–Satterthwaite degrees of freedom.
    fn welch_p_value(&self) -> f64 {
        let [a, b] = transformed_values(self.measure, self.cells);
        let [(a_variance, a_df), (b_variance, b_df)] =
            [&a, &b].map(|it| (variance(it) / it.len() as f64, it.len() as f64 - 1.0));
        let total = a_variance + b_variance;
        let df = total * total / (a_variance * a_variance / a_df + b_variance * b_variance / b_df);
        directional_p_value(
            mean(&a) - mean(&b),
            total,
            if df.is_nan() { a_df.min(b_df) } else { df },
        )
    }
}

fn is_above(a: f64, b: f64) -> bool {
    a > b && !approx_eq(a, b)
}

/// The two-sided t-test p-value of a positive difference, or 1 for any other. Discrete values can
/// be equal by coincidence, so zero variance falls back on the sign test: p = 2 · 2⁻ⁿ = 2^−df.
fn directional_p_value(difference: f64, variance: f64, df: f64) -> f64 {
    const ROUNDING: f64 = 1e-9;
    match variance.sqrt() {
        _ if difference.is_nan() || difference <= ROUNDING => 1.0,
        error if error <= ROUNDING => libm::exp2(-df),
        error => t_p_value(difference / error, df),
    }
}

/// A t-test on the cells' pooled games, whose only error is sampling error. `None` if that error is
/// unknown.
fn pooled_p_value(measure: &Measure<'_>, cells: [&[Row]; 2]) -> Option<f64> {
    let (a, b) = (measure.pooled(cells[0])?, measure.pooled(cells[1])?);
    let t = (a.mean - b.mean) / (a.variance + b.variance).sqrt();
    Some(if is_above(a.mean, b.mean) { t_p_value(t, a.df.min(b.df)) } else { 1.0 })
}

/// The cells' values on a common scale: logarithms if all are positive, since lengths are skewed.
fn transformed_values<const N: usize>(measure: &Measure<'_>, cells: [&[Row]; N]) -> [Vec<f64>; N] {
    let values =
        || cells.iter().copied().flatten().map(|row| measure.at(*row)).filter(|it| it.is_finite());
    let (ceiling, is_positive) =
        (ENDLESS_FACTOR * values().fold(0.0, f64::max), values().all(|it| it > 0.0));
    cells.map(|rows| {
        let present = rows.iter().map(|row| measure.at(*row)).filter(|it| !it.is_nan());
        present.map(|it| if is_positive { libm::log(it.min(ceiling)) } else { it }).collect()
    })
}

/// Tests for an increasing trend by regressing the values on their cell's rank. The slope's t
/// statistic is r / √((1 − r²) / (n − 2)). With a few independent boards in each of many cells,
/// this has more power than a comparison of two cells.
pub fn trend_p_value(measure: &Measure<'_>, cells: &[&[Row]]) -> f64 {
    let ranked = cells
        .iter()
        .zip(0..)
        .flat_map(|(rows, rank)| rows.iter().map(move |row| (*row, f64::from(rank))));
    let mut ranked: Vec<(Row, f64)> =
        ranked.filter(|(row, _)| !measure.at(*row).is_nan()).collect();
    // A board that several cells share counts as one observation, at its mean rank.
    let board = |row: Row| (measure.study.seed.key(row), measure.at(row).to_bits());
    ranked.sort_by_key(|(row, _)| board(*row));
    let boards = ranked.chunk_by(|a, b| board(a.0) == board(b.0));
    let merge = |same: &[(Row, f64)]| {
        (same[0].0, same.iter().map(|it| it.1).sum::<f64>() / same.len() as f64)
    };
    let (rows, ranks): (Vec<Row>, Vec<f64>) = boards.map(merge).unzip();
    let [values] = transformed_values(measure, [&rows]);
    let (r, df) = (super::descriptive::correlation(&ranks, &values), rows.len() as f64 - 2.0);
    directional_p_value(r, (1.0 - r * r).max(0.0) / df, df)
}
