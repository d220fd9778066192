//! The versions of the two halves of a record. They are no part of a job's hash, so correcting one
//! engine changes no dice, and leaves the other half as it is stored.

use super::record::{Coverage, Extras};
use crate::model::simulation::Seating;

/// Raise one of these whenever its engine's results change.
pub const EXACT: u32 = 1;
pub const SIMULATION: u32 = 1;

/// Raise one of these too if the earlier results were wrong, and not only different.
const OLDEST_RIGHT_EXACT: u32 = 1;
const OLDEST_RIGHT_SIMULATION: u32 = 1;

/// What a stored record must have, for a job with these players to be reused.
pub fn required(_seating: Seating, extras: Extras) -> Coverage {
    Coverage {
        exact_version: OLDEST_RIGHT_EXACT,
        simulation_version: OLDEST_RIGHT_SIMULATION,
        extras,
    }
}
