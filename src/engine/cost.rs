//! A job's predicted work, for scheduling and for the time left. It is rough.

use super::exact::Moments;
use super::roll::{self, Kernel};
use crate::model::simulation::{Method, Simulation, Until};
use crate::model::table::Table;

/// Rough nanoseconds on one core.
const PER_JOB: f64 = 20_000.0;
const PER_STATE_STEP: f64 = 0.7;
const PER_BINOMIAL: f64 = 40.0;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub exact_seconds: f64,
    pub simulation_seconds: f64,
    /// How many threads the simulation can keep busy.
    pub pieces: u64,
}

impl Cost {
    pub fn predict(table: &Table, simulation: &Simulation, kernel: Kernel) -> Self {
        let moments = Moments::of(table);
        let cap = simulation.max_rounds as f64;
        let (mean, sd) = moments.mean_and_sd_if_finished(table.start()).unwrap_or((cap, cap));
        let (players, games) = (simulation.seating.players as f64, simulation.games as f64);
        // A token's length is taken as a fixed part plus an exponential one.
        let (fixed, spread) = ((mean - sd).max(1.0), sd.min(mean));
        let rounds = match simulation.seating.until {
            Until::First => fixed + spread / players,
            Until::All => fixed + spread * (1.0 + players.ln()),
        };
        let states = table.reachable().len() as f64;
        let rolls_in_round = players * rolls_in_turn(table);
        let (nanoseconds, pieces) = match simulation.method {
            Method::Roll => {
                let per_roll = roll::nanoseconds_a_roll(table, simulation.seating, kernel);
                let blocks = roll::block_count(simulation, moments.token_turns(table.start()));
                (games * rolls_in_round * rounds.min(cap) * per_roll, blocks)
            }
            Method::Crowd => {
                let longest = (fixed + spread * (1.0 + games).ln()).min(cap);
                let draws = games.min(states * table.faces().len() as f64);
                (rolls_in_round * longest * draws * PER_BINOMIAL, simulation.seating.players as u64)
            }
        };
        let steps = (8.0 * mean).min(4000.0);
        Self {
            exact_seconds: (PER_JOB + states * steps * PER_STATE_STEP) * 1e-9,
            simulation_seconds: nanoseconds * 1e-9,
            pieces,
        }
    }

    /// For a job with no games, whose prediction would cost a good part of the job itself.
    pub fn of_exact_alone(states: u64) -> Self {
        let steps = (states as f64).min(4000.0);
        let nanoseconds = PER_JOB + states as f64 * steps * PER_STATE_STEP;
        Self { exact_seconds: nanoseconds * 1e-9, simulation_seconds: 0.0, pieces: 1 }
    }

    pub fn seconds(self) -> f64 {
        self.exact_seconds + self.simulation_seconds
    }
}

/// As if no extra roll ever finished the game.
fn rolls_in_turn(table: &Table) -> f64 {
    let again =
        table.chances(table.start()).filter(|(step, _)| step.is_again()).map(|(_, chance)| chance);
    let ending = 1.0 - again.sum::<f64>();
    if ending > 0.0 { 1.0 / ending } else { 1.0 }
}
