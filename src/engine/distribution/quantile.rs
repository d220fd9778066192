//! Quantiles of the length, and of the longest of many games.

use super::{Distribution, TokenState, bisect};

pub const AMBIGUOUS_QUANTILE: &str =
    "the cumulative probability is flat within rounding error of a quantile's level";

/// The relative amount by which rounding may leave a cdf below a level that it reaches exactly.
const QUANTILE_TOLERANCE: f64 = 1e-12;

/// A cdf this close to a level may truly lie on either side of it.
const ROUNDING_TOLERANCE: f64 = 2e-12;

/// The guaranteed relative accuracy of a quantile.
const ACCURACY: f64 = 1e-6;

/// A smaller step of the cdf is treated as approaching a level, not as landing exactly on it.
const MIN_STEP: f64 = 1e-9;

/// Above this level, the cdf has too few digits left to be inverted, and the sf is used.
const HIGH_LEVEL: f64 = 1.0 - 1e-6;

/// A tail that is still positive below this is taken to be endless, since it will soon underflow.
const SMALLEST_TAIL: f64 = 1e-280;

/// A search is abandoned at this length, before doubling overflows.
const MAX_SEARCH_LENGTH: f64 = 1e300;

impl Distribution<'_> {
    /// The smallest length whose cdf reaches `level`. Returns `None` if the level is outside
    /// `(0, 1]`, if the cdf never reaches it, or if rounding makes the length ambiguous.
    pub fn quantile(&mut self, level: f64) -> Option<f64> {
        if !(level > 0.0 && level <= 1.0) {
            return None;
        }
        let rounds = self.quantile_unchecked(level)?;
        let is_unambiguous = self.is_unambiguous(rounds, level) == Some(true);
        self.has_ambiguous_quantile |= !is_unambiguous;
        is_unambiguous.then_some(rounds)
    }

    /// Like [`Self::quantile`], but also returns a length that rounding makes ambiguous.
    pub fn quantile_unchecked(&mut self, level: f64) -> Option<f64> {
        let (order, p_finish) = (self.curve.order(), self.finish_probability().unwrap_or(1.0));
        let threshold = level * (1.0 - QUANTILE_TOLERANCE);
        if p_finish < threshold {
            return None;
        }
        let rounds = self.first_length_where(|token| order.cdf(token) >= threshold)?;
        let is_asymptote =
            p_finish <= level * (1.0 + QUANTILE_TOLERANCE) && self.curve.at(rounds)?.pending > 0.0;
        (!is_asymptote).then_some(rounds)
    }

    /// Like [`Self::quantile`], but infinite if the cdf never reaches `level`, and accurate up to 1.
    pub fn inverse_cdf(&mut self, level: f64) -> Option<f64> {
        if level <= HIGH_LEVEL || self.finish_probability().is_some_and(|p| p < 1.0) {
            return match self.quantile_unchecked(level) {
                Some(_) => self.quantile(level),
                None => self.unavailable_reason().is_none().then_some(f64::INFINITY),
            };
        }
        let tail = (1.0 - level).max(SMALLEST_TAIL);
        let (mut low, mut high) = (0.0, 1.0);
        while self.sf(high)? > tail {
            (low, high) = (high, Some(2.0 * high).filter(|it| *it < MAX_SEARCH_LENGTH)?);
        }
        let rounds = bisect(low, high, |rounds| Some(self.sf(rounds)? <= tail))?;
        Some(if level == 1.0 && self.sf(rounds)? > 0.0 { f64::INFINITY } else { rounds })
    }

    /// Whether some quantile was omitted for the reason [`AMBIGUOUS_QUANTILE`].
    pub fn has_ambiguous_quantile(&self) -> bool {
        self.has_ambiguous_quantile
    }

    /// The smallest length that at most `tail_fraction` of the finishing games exceed.
    pub fn upper_quantile(&mut self, tail_fraction: f64) -> Option<f64> {
        self.quantile_unchecked(self.finish_probability()? * (1.0 - tail_fraction))
    }

    /// The central 95% interval of the longest of n games, whose cdf is (1 − sf)ⁿ.
    pub fn max_length_interval(&mut self, games: u64) -> Option<(f64, f64)> {
        let order = self.curve.order();
        let mut bound = |level: f64| {
            let per_game = -libm::expm1(libm::log(level) / games as f64);
            self.first_length_where(|token| order.sf(token) <= per_game)
        };
        Some((bound(0.025)?, bound(0.975)?))
    }

    /// The smallest length that satisfies a monotone predicate, by galloping and then bisection.
    fn first_length_where(&mut self, predicate: impl Fn(TokenState) -> bool) -> Option<f64> {
        let (mut low, mut high) = (0.0, self.curve.next_probe(0.0));
        while !predicate(self.curve.at(high)?) {
            (low, high) = (high, self.curve.next_probe(high));
            if high > MAX_SEARCH_LENGTH {
                return None;
            }
        }
        bisect(low, high, |rounds| self.curve.at(rounds).map(&predicate))
    }

    /// Whether the cdf clearly exceeds `level` within [`ACCURACY`] of `rounds`, or ties with it.
    /// Ties are common: a coin ends half of the games in round 1. In a tie, the cdf jumps onto the
    /// level, and each of its next two steps is either zero or larger than rounding.
    fn is_unambiguous(&mut self, rounds: f64, level: f64) -> Option<bool> {
        if 1.0 - self.sf((rounds * (1.0 + ACCURACY)).floor())? > level * (1.0 + ROUNDING_TOLERANCE)
        {
            return Some(true);
        }
        let mut is_tie = self.pmf(rounds)? > MIN_STEP;
        for later in [1.0, 2.0] {
            let p = self.pmf(rounds + later)?;
            is_tie &= p == 0.0 || p > ROUNDING_TOLERANCE;
        }
        Some(is_tie)
    }
}
