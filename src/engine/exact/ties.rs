//! Quantiles that rounding leaves undecided.

use super::lengths::ExactLengths;
use super::statistics::{PERCENTILES, Statistics};

pub const UNDECIDED: &str =
    "the cumulative chance levels off within rounding error of a quantile's share";

/// A cumulative chance this close to a share may lie on either side of it.
const ROUNDING: f64 = 2e-12;

/// The relative accuracy that is promised for a quantile.
const ACCURACY: f64 = 1e-6;

/// A length with less chance than this creeps up to a share, and does not land on it.
const LEAST_STEP: f64 = 1e-9;

/// Makes each undecided quantile null, and tells whether there was one.
pub fn drop_undecided(lengths: &mut dyn ExactLengths, statistics: &mut Statistics) -> bool {
    let mut has_dropped = false;
    for (quantile, percent) in statistics.quantiles.iter_mut().zip(PERCENTILES) {
        let share = f64::from(percent) / 100.0;
        let is_undecided = |rounds: &mut f64| is_decided(lengths, *rounds, share) != Some(true);
        has_dropped |= quantile.take_if(is_undecided).is_some();
    }
    has_dropped
}

/// Exact ties are common: a coin ends half of the games in round 1. In one of those, the cumulative
/// chance leaps onto the share, and then stays or leaps on.
fn is_decided(lengths: &mut dyn ExactLengths, rounds: f64, share: f64) -> Option<bool> {
    if 1.0 - lengths.over((rounds * (1.0 + ACCURACY)).floor())? > share * (1.0 + ROUNDING) {
        return Some(true);
    }
    let mut is_tie = lengths.chance(rounds)? > LEAST_STEP;
    for later in [1.0, 2.0] {
        let chance = lengths.chance(rounds + later)?;
        is_tie &= chance == 0.0 || chance > ROUNDING;
    }
    Some(is_tie)
}
