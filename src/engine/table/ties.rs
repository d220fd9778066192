//! Quantiles that rounding leaves undecided.

use super::interface::ExactDistribution;
use super::statistics::{PERCENTILES, Statistics};

pub const AMBIGUOUS_QUANTILE: &str =
    "the cumulative chance levels off within rounding error of a quantile's share";

/// A cumulative chance this close to a share may lie on either side of it.
const ROUNDING_TOLERANCE: f64 = 2e-12;

/// The relative accuracy that is promised for a quantile.
const ACCURACY: f64 = 1e-6;

/// A length with less chance than this creeps up to a share, and does not land on it.
const MIN_STEP: f64 = 1e-9;

/// Makes each undecided quantile null, and tells whether there was one.
pub fn drop_ambiguous_quantiles(
    distribution: &mut dyn ExactDistribution,
    statistics: &mut Statistics,
) -> bool {
    let mut has_dropped = false;
    for (quantile, percent) in statistics.quantiles.iter_mut().zip(PERCENTILES) {
        let level = f64::from(percent) / 100.0;
        let is_ambiguous =
            |rounds: &mut f64| is_unambiguous(distribution, *rounds, level) != Some(true);
        has_dropped |= quantile.take_if(is_ambiguous).is_some();
    }
    has_dropped
}

/// Exact ties are common: a coin ends half of the games in round 1. In one of those, the cumulative
/// chance leaps onto the share, and then stays or leaps on.
fn is_unambiguous(
    distribution: &mut dyn ExactDistribution,
    rounds: f64,
    level: f64,
) -> Option<bool> {
    if 1.0 - distribution.survival((rounds * (1.0 + ACCURACY)).floor())?
        > level * (1.0 + ROUNDING_TOLERANCE)
    {
        return Some(true);
    }
    let mut is_tie = distribution.pmf(rounds)? > MIN_STEP;
    for later in [1.0, 2.0] {
        let p = distribution.pmf(rounds + later)?;
        is_tie &= p == 0.0 || p > ROUNDING_TOLERANCE;
    }
    Some(is_tie)
}
