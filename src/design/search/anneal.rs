//! Adaptive simulated annealing, which handles any objective.
//!
//! Objectives have arbitrary units, so two values are tuned by feedback. The temperature is
//! adjusted so that a decreasing fraction of uphill moves is accepted. The penalty for violating a
//! requirement is adjusted so that the walk keeps crossing the boundary of the feasible region,
//! where the best boards usually lie. A walk that must stay feasible gets stuck far sooner.

use std::collections::HashMap;

use rand::RngExt;
use xxhash_rust::xxh3::Xxh3;

use super::score::{Score, ScoredBoard};
use super::walk::Walk;
use crate::base::error::Result;
use crate::games::snakes::board::Jump;

/// Target acceptance rates for uphill moves: at the start of a walk from a random board, at the
/// start of one from the best board, and at the end. The rate decays geometrically in between.
pub const HOT_ACCEPTANCE: f64 = 0.2;
pub const WARM_ACCEPTANCE: f64 = 0.05;
const FINAL_ACCEPTANCE: f64 = 0.005;

/// Before any adjustment, a relative increase of this size is accepted with probability 1/e.
const INITIAL_TEMPERATURE: f64 = 0.1;

/// The target fraction of steps that a walk spends on boards that meet the requirements.
const FEASIBLE_FRACTION: f64 = 0.4;

/// The feedback gain on the logarithms of the temperature and the penalty. A walk must be able to
/// change the temperature by several factors of e, so a short one uses `TOTAL_GAIN` / length.
const GAIN: f64 = 0.01;
const TOTAL_GAIN: f64 = 30.0;

/// The penalty stays within this factor of 1, so that it can recover quickly when it is needed.
const PENALTY_RANGE: f64 = 1000.0;

/// Revisiting a board costs no try, so this limit ends a walk that finds few new boards.
const MAX_STEPS_PER_TRY: u64 = 6;

/// The quantity that a walk minimises.
#[derive(Clone, Copy)]
pub enum Focus {
    /// The violation of the requirements alone, while no board meets them.
    Feasibility,
    /// The violation of the layout rules, among the boards that meet the requirements.
    Layout,
    /// The sum of both violations.
    Constraints,
    /// The cost, among the boards whose layout is as good as `layout`.
    Cost { layout: f64 },
    /// The number of crossings, among the boards whose layout and cost are as good as these.
    Crossings { layout: f64, cost: f64 },
}

impl Focus {
    /// Returns the value to minimise and the constraint violation.
    fn value_and_violation(self, score: &Score) -> (f64, f64) {
        let violation = |layout: f64| score.violation + (score.layout - layout).max(0.0);
        match self {
            Self::Feasibility => (score.violation, 0.0),
            Self::Layout => (score.layout, score.violation),
            Self::Constraints => (violation(0.0), 0.0),
            Self::Cost { layout } => (score.cost, violation(layout)),
            Self::Crossings { layout, cost } => {
                let excess = relative_change(cost, score.cost).max(0.0);
                (1.0 + score.crossings as f64, violation(layout) + excess)
            }
        }
    }
}

/// The symmetric relative difference. It approximates ln(to / from) for a small change, and is
/// always within ±2.
fn relative_change(from: f64, to: f64) -> f64 {
    if from == to {
        0.0
    } else if from.is_infinite() || to.is_infinite() {
        2.0f64.copysign(to - from)
    } else {
        (to - from) / f64::midpoint(from.abs(), to.abs())
    }
}

fn fingerprint(jumps: &[Jump]) -> u64 {
    let mut hasher = Xxh3::new();
    for jump in jumps {
        hasher.update(&(u64::from(jump.source) << 32 | u64::from(jump.target)).to_le_bytes());
    }
    hasher.digest()
}

pub fn anneal(
    walk: &mut Walk<'_>,
    start: ScoredBoard,
    focus: Focus,
    initial_acceptance: f64,
) -> Result<()> {
    let length = walk.tries_left();
    let gain = GAIN.max(TOTAL_GAIN / length as f64).min(1.0);
    let (mut temperature, mut penalty) = (INITIAL_TEMPERATURE, 1.0);
    let mut cache: HashMap<u64, Score> = HashMap::new();
    let mut current = start;
    for _ in 0..MAX_STEPS_PER_TRY * length {
        if walk.is_over() {
            break;
        }
        let jumps = match focus {
            Focus::Feasibility | Focus::Layout => {
                walk.search.space.neighbour(&current.jumps, &mut walk.rng)
            }
            _ => walk.search.space.tidy_neighbour(&current.jumps, &mut walk.rng),
        };
        let key = fingerprint(&jumps);
        let next = match cache.get(&key) {
            Some(score) => ScoredBoard { jumps, score: *score },
            None => walk.try_board(jumps)?,
        };
        cache.insert(key, next.score);
        if next.score.traps > 0 || current.score.traps > 0 {
            if next.score.traps <= current.score.traps {
                current = next;
            }
            continue;
        }

        let [(value, violation), (next_value, next_violation)] =
            [&current.score, &next.score].map(|score| focus.value_and_violation(score));
        let loss = relative_change(value, next_value) + penalty * (next_violation - violation);
        let is_accepted = loss <= 0.0 || walk.rng.random::<f64>() < libm::exp(-loss / temperature);
        if loss > 0.0 {
            let progress = 1.0 - walk.tries_left() as f64 / length as f64;
            let acceptance =
                initial_acceptance * libm::pow(FINAL_ACCEPTANCE / initial_acceptance, progress);
            // The error has a mean of 0 when the acceptance rate equals its target.
            let error = (acceptance - f64::from(is_accepted)) / acceptance.sqrt();
            temperature = (temperature * libm::exp(gain * error)).clamp(1e-300, 1e3);
        }
        let is_feasible = if is_accepted { next_violation == 0.0 } else { violation == 0.0 };
        penalty *= libm::exp(GAIN * (FEASIBLE_FRACTION - f64::from(is_feasible)));
        penalty = penalty.clamp(1.0 / PENALTY_RANGE, PENALTY_RANGE);
        if is_accepted {
            current = next;
        }
    }
    Ok(())
}
