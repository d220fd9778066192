//! The versions of the two halves of a record. They are no part of a job's hash, so correcting one
//! engine changes no dice, and leaves the other half as it is stored.

use super::record::{Coverage, Extras};
use crate::model::simulation::Seating;

/// Raise one of these whenever its engine's results change.
pub const EXACT: u32 = 2;
pub const SIMULATION: u32 = 2;

/// Raise one of these too if the earlier results were wrong, and not only different.
const OLDEST_RIGHT_EXACT: u32 = 1;
const OLDEST_RIGHT_SIMULATION: u32 = 1;

/// Before this, players who bump each other had no exact answer.
const FIRST_WITH_JOINT_CHAINS: u32 = 2;

/// What a stored record must have, for a job with these players to be reused.
pub fn required(seating: Seating, max_states: u64, extras: Extras) -> Coverage {
    Coverage {
        exact_version: if seating.bump { FIRST_WITH_JOINT_CHAINS } else { OLDEST_RIGHT_EXACT },
        simulation_version: OLDEST_RIGHT_SIMULATION,
        max_states,
        extras,
    }
}
