//! The rough, single-core rates behind every prediction of time and disk space. None of them
//! affects how a job is divided into blocks, so changing one changes no result.

use crate::engine::roll::{Kernel, LockstepProfile};
use crate::model::simulation::Seating;
use crate::model::table::Table;

/// Solving a table.
pub const NS_PER_JOB: f64 = 20_000.0;
pub const NS_PER_MOVE_STEP: f64 = 0.1;
pub const NS_PER_MULTIPLICATION: f64 = 0.1;

/// Simulating a table. See also [`ns_per_roll`].
pub const NS_PER_BINOMIAL: f64 = 40.0;
pub const NS_PER_BUMP_PAIR: f64 = 0.03;

/// Solving and simulating a game file.
pub const NS_PER_EDGE_SOLVED: f64 = 400.0;
pub const NS_PER_EDGE_SPLIT: f64 = 40.0;
pub const NS_PER_CHAIN_ROLL: f64 = 2.5;
pub const NS_PER_RULE_STEP: f64 = 2.5;

/// The fraction of a job's exact cost that remains if it reuses another job's solution.
pub const FRACTION_NOT_REUSED: f64 = 0.25;

/// The time to write results: a fixed part, and a part for each row of the summary and the lengths.
pub const SECONDS_PER_SWEEP: f64 = 0.03;
pub const SECONDS_PER_ROW: f64 = 30e-6;
pub const SECONDS_PER_LENGTH_ROW: f64 = 0.5e-6;

/// The compressed sizes of the same three parts, and of one length in the job store.
pub const BYTES_PER_SWEEP: f64 = 35_000.0;
pub const BYTES_PER_ROW: f64 = 130.0;
pub const BYTES_PER_LENGTH_ROW: f64 = 10.0;
pub const BYTES_PER_STORED_LENGTH: f64 = 12.0;

/// The time to write the plots and the report for a summary with `rows` rows.
pub fn report_seconds(rows: f64) -> f64 {
    0.3 + rows * 10e-6
}

pub fn ns_per_roll(table: &Table, seating: Seating, kernel: Kernel) -> f64 {
    let Some(profile) = LockstepProfile::new(table, seating, kernel) else { return 10.0 };
    let base_cost = match profile {
        LockstepProfile { is_portable: true, .. } => 0.7,
        LockstepProfile { is_in_registers: false, .. } => 0.45,
        LockstepProfile { is_avx512: true, .. } => 0.05,
        _ => 0.2,
    };
    match profile.turns_per_pass {
        Some(3) => base_cost,
        Some(2) => 1.3 * base_cost,
        _ if table.total_weight() > 256 => 2.5,
        _ => 2.0 * base_cost,
    }
}
