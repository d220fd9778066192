//! What every exact engine can tell of a game's length.

use super::distribution::Distribution;
use super::statistics::Statistics;

/// A `None` means that the figure cannot be had, and [`Self::why_unknown`] says why.
pub trait ExactDistribution: Send {
    fn statistics(&mut self) -> Statistics;

    /// The chance of exactly this length.
    fn pmf(&mut self, rounds: f64) -> Option<f64>;

    /// The chance of a strictly greater length, or of no end at all.
    fn survival(&mut self, rounds: f64) -> Option<f64>;

    /// The least length that all but this share of the games that end stay within.
    fn upper_quantile(&mut self, tail_fraction: f64) -> Option<f64>;

    /// Every possible length with its chance, until next to nothing remains.
    fn pmf_table(&mut self) -> Vec<(u64, f64)>;

    /// The range in which the longest of so many games falls, 19 times in 20.
    fn max_length_interval(&mut self, games: u64) -> Option<(f64, f64)>;

    fn unavailable_reason(&self) -> Option<&'static str>;
}

impl ExactDistribution for Distribution<'_> {
    fn statistics(&mut self) -> Statistics {
        Distribution::statistics(self)
    }

    fn pmf(&mut self, rounds: f64) -> Option<f64> {
        Distribution::pmf(self, rounds)
    }

    fn survival(&mut self, rounds: f64) -> Option<f64> {
        Distribution::survival(self, rounds)
    }

    fn upper_quantile(&mut self, tail_fraction: f64) -> Option<f64> {
        self.quantile(self.finish_probability() * (1.0 - tail_fraction))
    }

    fn pmf_table(&mut self) -> Vec<(u64, f64)> {
        Distribution::pmf_table(self)
    }

    fn max_length_interval(&mut self, games: u64) -> Option<(f64, f64)> {
        Distribution::max_length_interval(self, games)
    }

    fn unavailable_reason(&self) -> Option<&'static str> {
        Distribution::unavailable_reason(self)
    }
}
