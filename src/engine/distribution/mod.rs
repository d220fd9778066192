//! The exact distribution of a game's length in rounds, shared by the table and chain solvers.
//!
//! A solver provides one token's [`Curve`], and [`OrderStatistic`] extends it to several players.
//! The other files derive the quantiles, the mode and the summary [`Statistics`].

mod curve;
mod mode;
mod order_statistic;
mod quantile;
mod statistics;

use crate::model::simulation::Seating;
pub use curve::{Curve, Rewards, Summary, TokenState};
pub use mode::{ModeBracket, Peak, STEPPED_MARGIN};
pub use order_statistic::OrderStatistic;
pub use quantile::AMBIGUOUS_QUANTILE;
pub use statistics::{LengthMoments, PERCENTILES, Statistics};

/// `lengths = "all"` stops when less than this probability remains, or at `MAX_LISTED` lengths.
const PMF_TABLE_CUTOFF: f64 = 1e-9;
const MAX_LISTED: usize = 10_000;

/// A reason for a missing value that both engines give.
pub const OVERFLOW: &str = "the game is too long for floating-point numbers";

/// The distribution of the length T, which is infinite in a game that never ends.
///
/// Lengths are non-negative integers, held in floats because they can exceed 2⁶⁴. A value is `None`
/// if it cannot be computed, and [`Self::unavailable_reason`] then says why. That includes every
/// value that was not computed before a cancellation, so check the token before keeping results.
pub struct Distribution<'a> {
    curve: Box<dyn Curve + 'a>,
    has_ambiguous_quantile: bool,
}

impl<'a> Distribution<'a> {
    pub fn new(curve: impl Curve + 'a) -> Self {
        Self { curve: Box::new(curve), has_ambiguous_quantile: false }
    }

    /// Switches to another seating while keeping the work so far, if the solver can. On success,
    /// every result equals that of a new distribution.
    pub fn try_reseat(&mut self, seating: Seating) -> bool {
        self.has_ambiguous_quantile = false;
        self.curve.try_reseat(seating)
    }

    /// P(T = rounds).
    pub fn pmf(&mut self, rounds: f64) -> Option<f64> {
        let token = self.curve.at_precise(rounds)?;
        Some(self.curve.order().pmf(token))
    }

    /// P(T > rounds), which includes the games that never end.
    pub fn sf(&mut self, rounds: f64) -> Option<f64> {
        let token = self.curve.at_precise(rounds)?;
        Some(self.curve.order().sf(token).min(1.0))
    }

    /// P(T ≤ rounds). Unlike 1 − sf, it keeps its relative accuracy when it is small.
    pub fn cdf(&mut self, rounds: f64) -> Option<f64> {
        let token = self.curve.at(rounds)?;
        Some(self.curve.order().cdf(token).min(1.0))
    }

    /// The mean to about one part in a thousand, which can be much cheaper than [`Self::statistics`].
    pub fn approximate_mean(&mut self) -> Option<f64> {
        self.curve.approximate_mean()
    }

    /// P(T < ∞).
    pub fn finish_probability(&self) -> Option<f64> {
        self.curve.finish_probability()
    }

    /// Each possible length with its probability, up to [`PMF_TABLE_CUTOFF`] or [`MAX_LISTED`].
    pub fn pmf_table(&mut self) -> Vec<(u64, f64)> {
        let order = self.curve.order();
        let mut table: Vec<(u64, f64)> = Vec::new();
        for rounds in 1..=10 * MAX_LISTED as u64 {
            let Some(token) = self.curve.at_precise(rounds as f64) else { break };
            let p = order.pmf(token);
            if p > 0.0 {
                table.push((rounds, p));
            }
            if order.pending(token) < PMF_TABLE_CUTOFF || table.len() == MAX_LISTED {
                break;
            }
        }
        table
    }

    pub fn rewards(&self) -> Rewards {
        self.curve.rewards()
    }

    /// The reason why a requested value was `None`.
    pub fn unavailable_reason(&self) -> Option<&'static str> {
        self.curve.unavailable_reason()
    }
}

/// The smallest integer in `(low, high]` that satisfies a monotone predicate, which is assumed to
/// hold at `high`.
fn bisect(
    mut low: f64,
    mut high: f64,
    mut predicate: impl FnMut(f64) -> Option<bool>,
) -> Option<f64> {
    loop {
        let middle = f64::midpoint(low, high).floor();
        if middle <= low || middle >= high {
            return Some(high);
        }
        if predicate(middle)? { high = middle } else { low = middle }
    }
}
