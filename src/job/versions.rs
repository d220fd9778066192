//! The versions of the two halves of a record. They are no part of a job's hash, so correcting one
//! engine changes no dice, and leaves the other half as it is stored.

use super::record::Coverage;
use crate::experiment::outputs::ExtraOutputs;

/// Raise one of these whenever its engine's results change.
pub const EXACT: u32 = 3;
pub const SIMULATION: u32 = 2;

/// Raise one of these too if the earlier results were wrong, and not only different.
const MIN_VALID_EXACT: u32 = 1;
const MIN_VALID_SIMULATION: u32 = 1;

/// The same for game files and players who bump each other. Before it, the least chances were lost,
/// and a quantile on a plateau came too early.
const MIN_VALID_EXPLORED: u32 = 3;

/// What a stored record must have, for a job to be reused.
pub fn required(needs_exploration: bool, max_states: u64, extras: ExtraOutputs) -> Coverage {
    Coverage {
        exact_version: if needs_exploration { MIN_VALID_EXPLORED } else { MIN_VALID_EXACT },
        simulation_version: MIN_VALID_SIMULATION,
        max_states,
        extras,
    }
}
