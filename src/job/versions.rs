//! The versions of a record's exact and simulated results. They are not part of a job's hash, so
//! fixing one engine changes no random stream, and the other engine's stored results stay valid.

use super::record::Coverage;
use crate::experiment::outputs::ExtraOutputs;

/// Raise the matching version whenever an engine's results change.
pub const EXACT: u32 = 3;
pub const SIMULATION: u32 = 2;

/// The oldest versions that are reused. Raise one only if the earlier results were wrong, not
/// merely different.
const MIN_VALID_EXACT: u32 = 1;
const MIN_VALID_SIMULATION: u32 = 1;

/// The oldest exact version that is reused for explored chains. Earlier versions lose the smallest
/// probabilities, and underestimate a quantile that lies on a plateau of the cdf.
const MIN_VALID_EXPLORED: u32 = 3;

/// The coverage that a stored record needs in order to be reused.
pub fn required(needs_exploration: bool, max_states: u64, extras: ExtraOutputs) -> Coverage {
    Coverage {
        exact_version: if needs_exploration { MIN_VALID_EXPLORED } else { MIN_VALID_EXACT },
        simulation_version: MIN_VALID_SIMULATION,
        max_states,
        extras,
    }
}
