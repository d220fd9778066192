//! An approximate mean length of a race between independent tokens, from few steps.
//!
//! The mean for k tokens is Σₜ S(t)ᵏ, where S is one token's survival function. The first terms are
//! stepped. The rest follow from the exact mean m and standard deviation s of a token's remaining
//! length, which is taken to be a delay of m − s followed by an exponential wait of mean s. The
//! first of k such tokens then needs m − s + s / k more turns.

use super::curve::{BATCH, TokenCurve};
use super::tail::Remainder;
use crate::engine::power::PortablePowi;

/// The estimated relative error at which the stepping stops.
const TOLERANCE: f64 = 1e-3;

/// The relative error of the rest is estimated from its misfits to a geometric distribution. That
/// of the hazard rate counts less, because the delay already corrects for most of it.
const HAZARD_WEIGHT: f64 = 0.1;

/// `None` if the stepping ends first. The table must have no traps.
pub fn approximate_race(curve: &mut TokenCurve<'_>, tokens: usize) -> Option<f64> {
    let (mut sum, mut batch): (f64, usize) = (0.0, 0);
    while curve.try_step_to(((batch + 1) * BATCH) as f64) {
        for point in &curve.head()[batch * BATCH..][..BATCH] {
            sum += point.pending.portable_powi(tokens as i32);
        }
        batch += 1;
        let (earlier, remainder) = (curve.remainders()[batch - 1], curve.remainders()[batch]);
        if remainder.is_negligible() {
            return Some(sum);
        }
        let Remainder { pending, turns, squares, .. } = remainder;
        let (mean, p_unfinished) = (turns / pending, pending.portable_powi(tokens as i32));
        let sd = (squares / pending - mean * mean).max(0.0).sqrt();
        let total = sum + p_unfinished * (mean - sd + sd / tokens as f64).max(1.0);
        // Two batches must agree, because a misfit can pass through 0.
        let ([hazard, square], before) = (remainder.misfits(), earlier.misfits());
        let error = HAZARD_WEIGHT * hazard.max(before[0]) + square.max(before[1]);
        if p_unfinished * mean * error.min(1.0) <= TOLERANCE * total {
            return Some(total);
        }
    }
    None
}
