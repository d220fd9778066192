//! A job's predicted work, for scheduling and for the time left. It is rough.

use super::exact::{Moments, elimination_work};
use super::roll::serial::{Event, Serial};
use super::roll::{self, Kernel};
use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::base::stream::stream;
use crate::model::simulation::{Method, Simulation, Until};
use crate::model::table::Table;

/// Rough nanoseconds on one core.
const PER_JOB: f64 = 20_000.0;
const PER_MOVE_STEP: f64 = 0.1;
const PER_MULTIPLICATION: f64 = 0.1;
const PER_BINOMIAL: f64 = 40.0;
const PER_PAIR_THAT_MAY_BUMP: f64 = 0.03;

/// The curve of most boards closes within this many turns.
const MOST_STEPS: f64 = 4000.0;

/// Below this many states, elimination is no great part of the work.
const FEW_STATES: usize = 400;

/// Moments that take longer than this many nanoseconds are worth a pilot in their place.
const DEAR_MOMENTS: f64 = 2e7;

/// A pilot plays this many games, but begins none after so many events.
const PILOT_GAMES: u32 = 32;
const PILOT_EVENTS: u64 = 200_000;

/// It gives up after this many.
const MOST_PILOT_EVENTS: u64 = 20_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub exact_seconds: f64,
    pub simulation_seconds: f64,
    /// How many threads the simulation can keep busy.
    pub pieces: u64,
    /// Infinite if it is not known.
    pub rounds_a_game: f64,
}

/// How long games are.
struct Length {
    rounds: f64,
    /// One token's length is taken as a fixed part plus an exponential one.
    fixed: f64,
    spread: f64,
}

impl Cost {
    pub fn predict(
        table: &Table,
        simulation: &Simulation,
        kernel: Kernel,
        stop: &Stop,
    ) -> Result<Self> {
        let (states, faces) = (table.reachable().len(), table.faces().len() as f64);
        let elimination =
            if states > FEW_STATES { elimination_work(table) * PER_MULTIPLICATION } else { 0.0 };
        let exact_seconds = |steps: f64| {
            (PER_JOB + elimination + states as f64 * faces * steps.min(MOST_STEPS) * PER_MOVE_STEP)
                * 1e-9
        };
        if simulation.games == 0 {
            let turns = states as f64 / faces;
            return Ok(Self {
                exact_seconds: exact_seconds(6.0 * turns),
                ..Self::of_exact_alone(0)
            });
        }
        let mut length: Option<Length> = None;
        if simulation.seating.bump || elimination > DEAR_MOMENTS {
            length = Length::of_pilot(table, simulation, stop)?;
        }
        let Length { rounds, fixed, spread } = match length {
            Some(length) => length,
            None => Length::of_moments(table, simulation, stop)?,
        };
        let (players, games) = (simulation.seating.players as f64, simulation.games as f64);
        let (cap, rolls_in_round) = (simulation.max_rounds as f64, players * rolls_in_turn(table));
        let (nanoseconds, pieces) = match simulation.method {
            Method::Roll => {
                let mut per_round =
                    rolls_in_round * roll::nanoseconds_a_roll(table, simulation.seating, kernel);
                if simulation.seating.bump {
                    per_round += players * (players - 1.0) * PER_PAIR_THAT_MAY_BUMP;
                }
                (games * rounds * per_round, roll::block_count(simulation, fixed + spread))
            }
            Method::Crowd => {
                let longest = (fixed + spread * (1.0 + games).ln()).min(cap);
                // A game alone on its state has its faces ruled out one by one.
                let draws = (games * rounds / longest).min(states as f64) * faces;
                (rolls_in_round * longest * draws * PER_BINOMIAL, simulation.seating.players as u64)
            }
        };
        Ok(Self {
            exact_seconds: exact_seconds(8.0 * (fixed + spread)),
            simulation_seconds: nanoseconds * 1e-9,
            pieces,
            rounds_a_game: rounds,
        })
    }

    /// For a job with no games, whose prediction would cost a good part of the job itself.
    pub fn of_exact_alone(states: u64) -> Self {
        let (moves, steps) = (6.0 * states as f64, (states as f64).min(MOST_STEPS));
        Self {
            exact_seconds: (PER_JOB + moves * steps * PER_MOVE_STEP) * 1e-9,
            simulation_seconds: 0.0,
            pieces: 1,
            rounds_a_game: f64::INFINITY,
        }
    }

    pub fn seconds(self) -> f64 {
        self.exact_seconds + self.simulation_seconds
    }
}

impl Length {
    /// As if the players did not interact.
    fn of_moments(table: &Table, simulation: &Simulation, stop: &Stop) -> Result<Self> {
        let (cap, players) = (simulation.max_rounds as f64, simulation.seating.players as f64);
        let moments = Moments::stoppable(table, stop)?;
        let (mean, sd) = moments.mean_and_sd_if_finished(table.start()).unwrap_or((cap, cap));
        let (fixed, spread) = ((mean - sd).max(1.0), sd.min(mean));
        let rounds = match simulation.seating.until {
            Until::First => fixed + spread / players,
            Until::All => fixed + spread * (1.0 + players.ln()),
        };
        Ok(Self { rounds: rounds.min(cap), fixed, spread })
    }

    /// From a few games. `None` if one is too long, and the moments can tell instead.
    fn of_pilot(table: &Table, simulation: &Simulation, stop: &Stop) -> Result<Option<Self>> {
        let (serial, mut random) =
            (Serial::new(table, simulation), stream("pilot", &simulation.key.0));
        let (mut games, mut rounds, mut events) = (0, 0, 0);
        while games < PILOT_GAMES && events < PILOT_EVENTS {
            let mut last_round = 1;
            let played = serial.play(&mut random, |event| {
                events += 1;
                if let Event::TurnEnd { round, .. } = event {
                    last_round = round;
                }
                if events > MOST_PILOT_EVENTS { Err(Error::failed("")) } else { stop.check() }
            });
            stop.check()?;
            if played.is_err() && !simulation.seating.bump {
                return Ok(None);
            }
            games += 1;
            rounds +=
                if played.is_ok() { last_round } else { simulation.max_rounds.min(4 * last_round) };
        }
        let rounds = rounds as f64 / f64::from(games);
        Ok(Some(Self { rounds, fixed: rounds / 2.0, spread: rounds / 2.0 }))
    }
}

/// As if no extra roll ever finished the game.
fn rolls_in_turn(table: &Table) -> f64 {
    let again =
        table.chances(table.start()).filter(|(step, _)| step.is_again()).map(|(_, chance)| chance);
    let ending = 1.0 - again.sum::<f64>();
    if ending > 0.0 { 1.0 / ending } else { 1.0 }
}
