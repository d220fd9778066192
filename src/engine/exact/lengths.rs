//! What every exact engine can tell of a game's length.

use super::distribution::Distribution;
use super::statistics::Statistics;

/// A `None` means that the figure cannot be had, and [`Self::why_unknown`] says why.
pub trait ExactLengths: Send {
    fn statistics(&mut self) -> Statistics;

    /// The chance of exactly this length.
    fn chance(&mut self, rounds: f64) -> Option<f64>;

    /// The chance of a strictly greater length, or of no end at all.
    fn over(&mut self, rounds: f64) -> Option<f64>;

    /// The least length that all but this share of the games that end stay within.
    fn reach(&mut self, share: f64) -> Option<f64>;

    /// Every possible length with its chance, until next to nothing remains.
    fn listing(&mut self) -> Vec<(u64, f64)>;

    /// The range in which the longest of so many games falls, 19 times in 20.
    fn longest_of(&mut self, games: u64) -> Option<(f64, f64)>;

    fn why_unknown(&self) -> Option<&'static str>;
}

impl ExactLengths for Distribution<'_> {
    fn statistics(&mut self) -> Statistics {
        Distribution::statistics(self)
    }

    fn chance(&mut self, rounds: f64) -> Option<f64> {
        Distribution::chance(self, rounds)
    }

    fn over(&mut self, rounds: f64) -> Option<f64> {
        Distribution::over(self, rounds)
    }

    fn reach(&mut self, share: f64) -> Option<f64> {
        self.quantile(self.finish_chance() * (1.0 - share))
    }

    fn listing(&mut self) -> Vec<(u64, f64)> {
        Distribution::listing(self)
    }

    fn longest_of(&mut self, games: u64) -> Option<(f64, f64)> {
        Distribution::longest_of(self, games)
    }

    fn why_unknown(&self) -> Option<&'static str> {
        Distribution::why_unknown(self)
    }
}
