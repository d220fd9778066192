//! A rough model of a job's running time, used for scheduling and for estimating the time left.
//! `rates` holds its constants.

pub mod rates;

use rates::{
    NS_PER_BINOMIAL, NS_PER_BUMP_PAIR, NS_PER_JOB, NS_PER_MOVE_STEP, NS_PER_MULTIPLICATION,
};

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::random::seeded_stream;
use crate::engine::roll::serial::{Event, Serial};
use crate::engine::roll::{self, Kernel};
use crate::engine::table::{Moments, elimination_cost};
use crate::model::simulation::{Method, Simulation, Until};
use crate::model::table::Table;

/// The distribution of most boards reaches its geometric tail within this many turns.
const MAX_STEPS: f64 = 4000.0;

/// Up to this many states, the cost of elimination is ignored.
const NEGLIGIBLE_ELIMINATION_STATES: usize = 400;

/// If computing the moments would take longer than this, a pilot run estimates the length instead.
const PILOT_THRESHOLD_NS: f64 = 2e7;

/// A pilot run plays this many games, but starts no new one after `PILOT_EVENTS` events.
const PILOT_GAMES: u32 = 32;
const PILOT_EVENTS: u64 = 200_000;

/// A pilot run abandons its current game after this many events in total.
const MAX_PILOT_EVENTS: u64 = 20_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub exact_seconds: f64,
    pub simulation_seconds: f64,
    /// How many threads the simulation can keep busy.
    pub parallelism: u64,
    /// The mean length of a game, or infinity if it is unknown.
    pub rounds_per_game: f64,
}

/// An estimate of the length of a game.
struct LengthEstimate {
    rounds: f64,
    /// One token's length is modelled as `shift` plus an exponential variable with the mean
    /// `scale`.
    shift: f64,
    scale: f64,
}

impl Cost {
    pub fn predict(
        table: &Table,
        simulation: &Simulation,
        kernel: Kernel,
        cancel: &CancelToken,
    ) -> Result<Self> {
        let (states, faces) = (table.reachable().len(), table.faces().len() as f64);
        let elimination = if states > NEGLIGIBLE_ELIMINATION_STATES {
            elimination_cost(table) * NS_PER_MULTIPLICATION
        } else {
            0.0
        };
        let exact_seconds = |steps: f64| {
            (NS_PER_JOB
                + elimination
                + states as f64 * faces * steps.min(MAX_STEPS) * NS_PER_MOVE_STEP)
                * 1e-9
        };
        if simulation.games == 0 {
            let turns = states as f64 / faces;
            return Ok(Self { exact_seconds: exact_seconds(6.0 * turns), ..Self::exact_only(0) });
        }
        let mut length: Option<LengthEstimate> = None;
        if simulation.seating.bump || elimination > PILOT_THRESHOLD_NS {
            length = LengthEstimate::from_pilot(table, simulation, cancel)?;
        }
        let LengthEstimate { rounds, shift, scale } = match length {
            Some(length) => length,
            None => LengthEstimate::from_moments(table, simulation, cancel)?,
        };
        let (players, games) = (simulation.seating.players as f64, simulation.games as f64);
        let (cap, rolls_per_round) =
            (simulation.max_rounds as f64, players * rolls_per_turn(table));
        let (nanoseconds, parallelism) = match simulation.method {
            Method::Roll => {
                let mut per_round =
                    rolls_per_round * rates::ns_per_roll(table, simulation.seating, kernel);
                if simulation.seating.bump {
                    per_round += players * (players - 1.0) * NS_PER_BUMP_PAIR;
                }
                (games * rounds * per_round, roll::block_count(simulation, shift + scale))
            }
            Method::Crowd => {
                let longest = (shift + scale * (1.0 + games).ln()).min(cap);
                // Even a state with a single game may need a binomial draw for each face.
                let draws = (games * rounds / longest).min(states as f64) * faces;
                (
                    rolls_per_round * longest * draws * NS_PER_BINOMIAL,
                    simulation.seating.players as u64,
                )
            }
        };
        Ok(Self {
            exact_seconds: exact_seconds(8.0 * (shift + scale)),
            simulation_seconds: nanoseconds * 1e-9,
            parallelism,
            rounds_per_game: rounds,
        })
    }

    /// An estimate from the state count alone, for a job with no games, where a full prediction
    /// would cost a large part of the job itself.
    pub fn exact_only(states: u64) -> Self {
        let (moves, steps) = (6.0 * states as f64, (states as f64).min(MAX_STEPS));
        Self {
            exact_seconds: (NS_PER_JOB + moves * steps * NS_PER_MOVE_STEP) * 1e-9,
            simulation_seconds: 0.0,
            parallelism: 1,
            rounds_per_game: f64::INFINITY,
        }
    }

    pub fn seconds(self) -> f64 {
        self.exact_seconds + self.simulation_seconds
    }
}

impl LengthEstimate {
    /// Treats the players as independent. The minimum of k exponential variables has the mean
    /// `scale` / k, and their maximum has a mean of about `scale` · (1 + ln k).
    fn from_moments(table: &Table, simulation: &Simulation, cancel: &CancelToken) -> Result<Self> {
        let (cap, players) = (simulation.max_rounds as f64, simulation.seating.players as f64);
        let moments = Moments::new(table, cancel)?;
        let (mean, sd) = moments.mean_and_sd_if_finished(table.start()).unwrap_or((cap, cap));
        let (shift, scale) = ((mean - sd).max(1.0), sd.min(mean));
        let rounds = match simulation.seating.until {
            Until::First => shift + scale / players,
            Until::All => shift + scale * (1.0 + players.ln()),
        };
        Ok(Self { rounds: rounds.min(cap), shift, scale })
    }

    /// Estimates the length by simulating a few games. Returns `None` if a game is too long and the
    /// players are independent, so that the moments can be used instead.
    fn from_pilot(
        table: &Table,
        simulation: &Simulation,
        cancel: &CancelToken,
    ) -> Result<Option<Self>> {
        let (serial, mut rng) =
            (Serial::new(table, simulation), seeded_stream("pilot", &simulation.key.0));
        let (mut games, mut rounds, mut events) = (0, 0, 0);
        while games < PILOT_GAMES && events < PILOT_EVENTS {
            let mut last_round = 1;
            let played = serial.play(&mut rng, |event| {
                events += 1;
                if let Event::TurnEnd { round, .. } = event {
                    last_round = round;
                }
                if events > MAX_PILOT_EVENTS { Err(Error::failed("")) } else { cancel.check() }
            });
            cancel.check()?;
            if played.is_err() && !simulation.seating.bump {
                return Ok(None);
            }
            games += 1;
            rounds +=
                if played.is_ok() { last_round } else { simulation.max_rounds.min(4 * last_round) };
        }
        let rounds = rounds as f64 / f64::from(games);
        Ok(Some(Self { rounds, shift: rounds / 2.0, scale: rounds / 2.0 }))
    }
}

/// The mean rolls per turn, 1 / (1 − P(extra roll)), as if every state behaved like the start.
fn rolls_per_turn(table: &Table) -> f64 {
    let again =
        table.transitions(table.start()).filter(|(step, _)| step.is_again()).map(|(_, p)| p);
    let p_turn_ends = 1.0 - again.sum::<f64>();
    if p_turn_ends > 0.0 { 1.0 / p_turn_ends } else { 1.0 }
}
