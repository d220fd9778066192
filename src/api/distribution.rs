//! The public type for the exact distribution of a game's length.

use std::fmt;

use crate::base::cancel::CancelToken;
use crate::base::error::Error;
use crate::engine::distribution;

/// The exact distribution of a game's length T, in rounds. T is infinite if the game never ends.
///
/// The methods take `&mut self` because they keep the rounds that they have computed, so it is
/// cheap to ask for many values. They fail if the call is cancelled, or if a value is too far into
/// the tail of a large chain to be computed.
///
/// ```
/// let answer = boardsweep::Game::from_toml("[rules]\nturn = 'if roll(2) == 1: win'").solve()?;
/// let mut length = answer.distribution()?;
/// assert_eq!((length.pmf(3)?, length.cdf(3)?, length.sf(3)?), (0.125, 0.875, 0.125));
/// assert_eq!(length.quantile(0.9)?, Some(4.0));
/// # Ok::<(), boardsweep::Error>(())
/// ```
pub struct Distribution<'a> {
    pub(super) inner: distribution::Distribution<'a>,
    pub(super) cancel: &'a CancelToken,
}

impl Distribution<'_> {
    /// The probability mass function, P(T = `rounds`).
    pub fn pmf(&mut self, rounds: u64) -> Result<f64, Error> {
        let probability = self.inner.pmf(rounds as f64);
        self.or_error(probability)
    }

    /// The cumulative distribution function, P(T ≤ `rounds`).
    pub fn cdf(&mut self, rounds: u64) -> Result<f64, Error> {
        let probability = self.inner.cdf(rounds as f64);
        self.or_error(probability)
    }

    /// The survival function, P(T > `rounds`), which includes the games that never end. Unlike
    /// 1 − cdf, it keeps its relative accuracy when it is small.
    pub fn sf(&mut self, rounds: u64) -> Result<f64, Error> {
        let probability = self.inner.sf(rounds as f64);
        self.or_error(probability)
    }

    /// The smallest length whose cdf reaches `level`, which must be above 0 and at most 1. It is a
    /// float because it can exceed 2⁶⁴.
    ///
    /// As in the column `median`, it is `None` if no length reaches the level, or if rounding
    /// error hides which one does.
    pub fn quantile(&mut self, level: f64) -> Result<Option<f64>, Error> {
        if !(level > 0.0 && level <= 1.0) {
            let message = format!("a quantile's level must be above 0 and at most 1, not {level}");
            return Err(Error::input(message));
        }
        let rounds = self.inner.quantile(level);
        self.cancel.check()?;
        match self.inner.unavailable_reason().filter(|_| rounds.is_none()) {
            Some(reason) => Err(Error::failed(reason)),
            None => Ok(rounds),
        }
    }

    fn or_error(&self, probability: Option<f64>) -> Result<f64, Error> {
        self.cancel.check()?;
        probability.ok_or_else(|| {
            Error::failed(self.inner.unavailable_reason().unwrap_or("the value cannot be computed"))
        })
    }
}

impl fmt::Debug for Distribution<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Distribution").finish_non_exhaustive()
    }
}
