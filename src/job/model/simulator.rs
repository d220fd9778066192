//! Chooses the engine that simulates a job's games.

use super::{Model, StateSpace};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::text::format_integer;
use crate::engine::chain::direct::DirectPlayer;
use crate::engine::chain::guide_table::GuideTable;
use crate::engine::chain::roll::ChainPlayer;
use crate::engine::roll::{Kernel, RollEngine};
use crate::engine::tally::Tally;
use crate::engine::{RunOptions, chain, crowd};
use crate::job::Job;
use crate::job::cost::rates::{NS_PER_CHAIN_ROLL, NS_PER_RULE_STEP, ns_per_roll};
use crate::model::chain::Chain;
use crate::model::explore::DEFAULT_MAX_STATES;
use crate::model::game::GameRules;
use crate::model::params::DEFAULT_MAX_ROUNDS;
use crate::model::script::ScriptedRules;
use crate::model::simulation::{Method, Simulation};
use crate::model::table::Table;

/// The maximum number of states for `crowd`. Like [`DEFAULT_MAX_STATES`] for `roll`, it is a
/// constant so that the parameter `max_states` cannot affect a simulation.
pub(super) const MAX_CROWD_STATES: u64 = 2_000_000;

/// A job whose games often reach the default `max_rounds` is rejected if it would take more
/// interpreter steps than this, which is several seconds' worth.
const MAX_FUTILE_STEPS: f64 = 3e9;

/// The engine that simulates one job's games.
#[expect(clippy::large_enum_variant, reason = "there is one for a job")]
pub enum Simulator<'a> {
    NoGames {
        players: usize,
    },
    /// The only engine that can simulate a subset of the blocks, or list individual games.
    Roll(RollEngine<'a>),
    TableCrowd(&'a Table, &'a Simulation),
    /// The player estimates the variance of the counters, if there are any.
    ChainCrowd(&'a Chain, &'a Simulation, Option<ChainPlayer<'a>>),
}

impl Simulator<'_> {
    pub fn simulate(&self, options: RunOptions<'_>) -> Result<Tally> {
        match self {
            Self::NoGames { players } => Ok(Tally::new(*players)),
            Self::Roll(engine) => engine.simulate(options),
            Self::TableCrowd(table, simulation) => crowd::simulate(table, simulation, options),
            Self::ChainCrowd(chain, simulation, player) => {
                let mut tally = chain::crowd::simulate(chain, simulation, options.cancel)?;
                if let Some(player) = player.as_ref().filter(|_| tally.unfinished == 0) {
                    tally.counter_sample = player.counter_sample(options.cancel)?;
                }
                (options.on_games)(simulation.games);
                Ok(tally)
            }
        }
    }
}

impl Model {
    /// Fails with an infeasible error if the job's method cannot simulate the game.
    pub fn simulator<'a>(
        &'a self,
        job: &'a Job,
        kernel: Kernel,
        cancel: &CancelToken,
    ) -> Result<Simulator<'a>> {
        let simulation = &job.simulation;
        Ok(match (simulation.method, &job.rules, &self.states) {
            _ if simulation.games == 0 => {
                Simulator::NoGames { players: simulation.seating.players }
            }
            (Method::Roll, GameRules::Tabular(_), _) => {
                let table = self.table().expect("a built-in game has a table");
                let token_turns = self.moments(table, cancel)?.mean_token_turns(table.start());
                Simulator::Roll(RollEngine::new(table, simulation, token_turns, kernel))
            }
            (Method::Roll, GameRules::Scripted(script), _) => {
                Simulator::Roll(self.script_engine(script.as_ref(), simulation, kernel, cancel)?.0)
            }
            (Method::Crowd, _, StateSpace::SingleToken(table)) => {
                Simulator::TableCrowd(table, simulation)
            }
            (Method::Crowd, _, StateSpace::Explored(_)) => {
                let chain = self.chain_for_crowd()?;
                let player =
                    (chain.shape.counters > 0).then(|| self.chain_player(chain, simulation));
                Simulator::ChainCrowd(chain, simulation, player)
            }
        })
    }

    /// Whether the simulation underestimates a counter. A chain stops simulating a trapped token,
    /// so it misses any later changes to the counter.
    pub fn undercounts(&self, job: &Job, counter: usize) -> bool {
        let chain = self.chain_within(simulation_budget(job));
        chain.is_some_and(|chain| chain.counter_changes_in_traps(counter))
    }

    /// Returns the `roll` engine for a game file, and the predicted nanoseconds per game.
    pub(super) fn script_engine<'a>(
        &'a self,
        script: &'a dyn ScriptedRules,
        simulation: &'a Simulation,
        kernel: Kernel,
        cancel: &CancelToken,
    ) -> Result<(RollEngine<'a>, f64)> {
        let Some(chain) = self.chain_within(DEFAULT_MAX_STATES) else {
            let player = DirectPlayer { script, simulation };
            let steps = pilot_steps_per_game(&player, &self.growth_clause(", and "), cancel)?;
            let engine = RollEngine::with_player(Box::new(player), simulation, steps);
            return Ok((engine, steps * NS_PER_RULE_STEP));
        };
        let player = self.chain_player(chain, simulation);
        let rounds = player.rounds_per_game(cancel)?;
        let rolls = rounds * simulation.seating.players as f64;
        Ok(match self.table() {
            Some(table) => (
                RollEngine::new(table, simulation, rounds, kernel),
                rolls * ns_per_roll(table, simulation.seating, kernel),
            ),
            None => (
                RollEngine::with_player(Box::new(player), simulation, rolls),
                rolls * NS_PER_CHAIN_ROLL,
            ),
        })
    }

    /// `chain` must be this model's chain, because its guide table is cached.
    pub(super) fn chain_player<'a>(
        &'a self,
        chain: &'a Chain,
        simulation: &'a Simulation,
    ) -> ChainPlayer<'a> {
        ChainPlayer::new(chain, self.guide.get_or_init(|| GuideTable::new(chain)), simulation)
    }

    fn chain_for_crowd(&self) -> Result<&Chain> {
        self.chain_within(MAX_CROWD_STATES).ok_or_else(|| {
            let growth = self.growth_clause(": ");
            let max_states = format_integer(MAX_CROWD_STATES);
            Error::infeasible(format!(
                "`crowd` needs a table of up to {max_states} states, and this game has none{growth}"
            ))
            .hint("use the method `roll`")
        })
    }
}

/// The maximum size of an explored chain that the job's simulation uses, or 0 if it needs none.
pub(super) fn simulation_budget(job: &Job) -> u64 {
    match (job.simulation.method, &job.rules) {
        _ if job.simulation.games == 0 => 0,
        (Method::Crowd, _) => MAX_CROWD_STATES,
        (Method::Roll, GameRules::Scripted(_)) => DEFAULT_MAX_STATES,
        (Method::Roll, GameRules::Tabular(_)) => 0,
    }
}

/// Estimates the interpreter steps per game from a pilot run. Rejects a game that appears never to
/// end, because simulating it would only waste time.
fn pilot_steps_per_game(
    player: &DirectPlayer<'_>,
    growth: &str,
    cancel: &CancelToken,
) -> Result<f64> {
    let (pilot, simulation) = (player.pilot(cancel)?, player.simulation);
    if pilot.timed_out {
        let message = format!("no simulated game came to an end in 100 million steps{growth}");
        return Err(Error::infeasible(message).hint(
            "check that the condition of `win` or `end` can become true, or lower `max_rounds`",
        ));
    }
    let is_often_unfinished = 10 * pilot.unfinished >= pilot.games;
    let is_slow = pilot.steps_per_game * simulation.games as f64 > MAX_FUTILE_STEPS;
    if is_often_unfinished && is_slow && simulation.max_rounds == DEFAULT_MAX_ROUNDS {
        return Err(Error::infeasible(format!(
            "{} of {} trial games had not ended after {} rounds{growth}",
            pilot.unfinished,
            pilot.games,
            format_integer(DEFAULT_MAX_ROUNDS)
        ))
        .hint(
            "a score can skip the value that `==` tests, so use `>=`; if some games are meant never \
             to end, set `max_rounds`",
        ));
    }
    Ok(pilot.steps_per_game)
}
