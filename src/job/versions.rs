//! The versions of a record's exact and simulated results. They are not part of a job's hash, so
//! fixing one engine changes no random stream, and the other engine's stored results stay valid.

use super::record::Coverage;
use crate::experiment::outputs::ExtraOutputs;

/// Raise the matching version whenever an engine's results change.
pub const EXACT: u32 = 4;
pub const SIMULATION: u32 = 2;

/// The oldest versions that are reused. Raise one only if the earlier results were wrong, not
/// merely different.
const MIN_VALID_EXACT: u32 = 1;
const MIN_VALID_SIMULATION: u32 = 1;

/// The oldest exact version that is reused for explored chains. Earlier versions lose the smallest
/// probabilities, and underestimate a quantile that lies on a plateau of the cdf.
const MIN_VALID_EXPLORED: u32 = 3;

/// The first exact version with the expected length given each named end.
const MIN_WITH_NAMED_ENDS: u32 = 4;

/// The coverage that a stored record needs in order to be reused.
pub fn required(
    needs_exploration: bool,
    has_named_ends: bool,
    max_states: u64,
    extras: ExtraOutputs,
) -> Coverage {
    let exact_version = match (needs_exploration, has_named_ends) {
        (false, _) => MIN_VALID_EXACT,
        (true, false) => MIN_VALID_EXPLORED,
        (true, true) => MIN_WITH_NAMED_ENDS,
    };
    Coverage { exact_version, simulation_version: MIN_VALID_SIMULATION, max_states, extras }
}
