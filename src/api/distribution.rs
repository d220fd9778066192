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
    pub(super) cancel: CancelToken,
}

impl<'a> Distribution<'a> {
    /// The probability mass function, P(T = `rounds`).
    pub fn pmf(&mut self, rounds: u64) -> Result<f64, Error> {
        self.pmf_at(rounds as f64)
    }

    /// The cumulative distribution function, P(T ≤ `rounds`).
    pub fn cdf(&mut self, rounds: u64) -> Result<f64, Error> {
        self.cdf_at(rounds as f64)
    }

    /// The survival function, P(T > `rounds`), which includes the games that never end. Unlike
    /// 1 − cdf, it keeps its relative accuracy when it is small.
    pub fn sf(&mut self, rounds: u64) -> Result<f64, Error> {
        self.sf_at(rounds as f64)
    }

    /// As [`Self::pmf`], at any real number. It is 0 between the integers.
    pub fn pmf_at(&mut self, x: f64) -> Result<f64, Error> {
        if x.fract() > 0.0 {
            return Ok(0.0);
        }
        self.evaluate(x, [0.0, 0.0], distribution::Distribution::pmf)
    }

    /// As [`Self::cdf`], at any real number.
    pub fn cdf_at(&mut self, x: f64) -> Result<f64, Error> {
        self.evaluate(x, [0.0, 1.0], distribution::Distribution::cdf)
    }

    /// As [`Self::sf`], at any real number.
    pub fn sf_at(&mut self, x: f64) -> Result<f64, Error> {
        self.evaluate(x, [1.0, 0.0], distribution::Distribution::sf)
    }

    /// The smallest length whose cdf reaches `level`, which must be above 0 and at most 1. It is a
    /// float because it can exceed 2⁶⁴.
    ///
    /// It is infinite if no length reaches the level, and `None` if rounding error hides which one
    /// does.
    pub fn quantile(&mut self, level: f64) -> Result<Option<f64>, Error> {
        if !(level > 0.0 && level <= 1.0) {
            let message = format!("a quantile's level must be above 0 and at most 1, not {level}");
            return Err(Error::input(message));
        }
        let rounds = self.inner.inverse_cdf(level);
        self.cancel.check()?;
        match self.inner.unavailable_reason().filter(|_| rounds.is_none()) {
            Some(reason) => Err(Error::failed(reason)),
            None => Ok(rounds),
        }
    }

    /// Applies `function` to ⌊x⌋. The two limits are its values below 0 and at infinity.
    fn evaluate(
        &mut self,
        x: f64,
        [below, above]: [f64; 2],
        function: fn(&mut distribution::Distribution<'a>, f64) -> Option<f64>,
    ) -> Result<f64, Error> {
        let probability = match x {
            ..0.0 => Some(below),
            f64::INFINITY => Some(above),
            _ if x.is_nan() => Some(x),
            _ => function(&mut self.inner, x.floor()),
        };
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
