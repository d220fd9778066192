//! What the engines work on for a job: a table of moves, or what a search for its states found.

use std::sync::OnceLock;

use super::Job;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::text::{format_duration, format_integer, format_magnitude};
use crate::engine::chain::direct::DirectPlayer;
use crate::engine::chain::fraction::{self, Fractions};
use crate::engine::chain::guide_table::GuideTable;
use crate::engine::chain::roll::ChainPlayer;
use crate::engine::cost::Cost;
use crate::engine::rational::MAX_STATES;
use crate::engine::roll::{self, Kernel, RollEngine};
use crate::model::chain::Chain;
use crate::model::explore::{DEFAULT_MAX_STATES, explore};
use crate::model::game::GameRules;
use crate::model::joint::JointProcess;
use crate::model::params::{DEFAULT_MAX_ROUNDS, MAX_STATES_LIMIT};
use crate::model::script::{ScriptedRules, Tabulation};
use crate::model::simulation::{Method, Simulation, Until};
use crate::model::table::Table;

/// The largest chain that `crowd` plays on. Like [`USUAL_STATES`] for `roll`, it is fixed, so that
/// `max_states` has no say in any simulation.
const MAX_CROWD_STATES: u64 = 2_000_000;

/// Rough nanoseconds on one core.
const NS_PER_RULE_STEP: f64 = 2.5;
const NS_PER_CHAIN_ROLL: f64 = 2.5;
const NS_PER_EDGE_SOLVED: f64 = 400.0;
const NS_PER_EDGE_SPLIT: f64 = 40.0;

/// A simulation straight from the rules that will take longer than this says why.
const SLOW_SECONDS: f64 = 20.0;

/// A game that often runs on to the default `max_rounds` is refused, if its games would take more
/// steps than this: several seconds' worth.
const MAX_FUTILE_STEPS: f64 = 3e9;

/// Jobs with one [`ChainId`](super::id::ChainId) may share one.
pub enum Model {
    /// A built-in game whose players are independent.
    SingleToken(Table),
    /// A game file, or the joint chain of built-in tokens that bump each other.
    Explored(Box<Tabulation>, OnceLock<GuideTable>),
}

/// Why a job has no exact answer.
pub struct Unsolved {
    pub reason: String,
    /// A higher `max_states` might give one.
    pub is_over_budget: bool,
}

impl Model {
    /// One that serves all the jobs, which have one chain. A fault in a game's rules is infeasible.
    pub fn new(jobs: &[Job], cancel: &CancelToken) -> Result<Self> {
        Self::with_budget(&jobs[0], Self::budget(jobs), cancel)
    }

    /// The most states that any of the jobs has a use for.
    pub fn budget(jobs: &[Job]) -> u64 {
        jobs.iter().map(|job| job.max_states.max(simulation_budget(job))).max().unwrap_or(0)
    }

    /// A search gives up beyond so many states.
    pub fn with_budget(job: &Job, max_states: u64, cancel: &CancelToken) -> Result<Self> {
        let seating = job.simulation.seating;
        let tabulation = match &job.rules {
            GameRules::Scripted(script) => script.tabulate(max_states, cancel)?,
            GameRules::Tabular(rules) if !seating.bump => {
                return Ok(Self::SingleToken(rules.table()));
            }
            GameRules::Tabular(rules) => {
                let table = rules.table();
                let (chain, usage) = if seating.until == Until::First {
                    let explored = explore(
                        &mut JointProcess::from_table(&table, seating),
                        max_states,
                        cancel,
                    )?;
                    (explored.chain, explored.usage)
                } else {
                    let reason =
                        "players who bump each other have no exact answer with `until` all";
                    (Err(reason.to_owned()), Default::default())
                };
                Tabulation {
                    chain,
                    usage,
                    trap_note: rules.trap_note(&table),
                    table: Some(table),
                    growth_note: None,
                    unsorted_list: None,
                }
            }
        };
        Ok(Self::Explored(Box::new(tabulation), OnceLock::new()))
    }

    /// A job's work. One whose rules fail costs next to nothing. `within` gives its model for a
    /// budget of states.
    pub fn predict_cost(
        job: &Job,
        kernel: Kernel,
        cancel: &CancelToken,
        build_model: impl FnOnce(u64) -> Result<Self>,
    ) -> Result<Cost> {
        if let Some(rules) = job.rules.as_tabular() {
            return table_cost(&rules.table(), job, kernel, cancel);
        }
        let predicted =
            build_model(simulation_budget(job)).and_then(|model| model.cost(job, kernel, cancel));
        cancel.check()?;
        Ok(predicted.unwrap_or(job.exact_cost()))
    }

    /// As [`Self::predict`], without a second search.
    pub fn cost(&self, job: &Job, kernel: Kernel, cancel: &CancelToken) -> Result<Cost> {
        let (Self::Explored(explored, _), GameRules::Scripted(_)) = (self, &job.rules) else {
            let table = self.table().expect("a built-in game has a table");
            return table_cost(table, job, kernel, cancel);
        };
        let (simulation, mut cost) = (&job.simulation, job.exact_cost());
        if let Ok(chain) = &explored.chain {
            cost.exact_seconds = chain.graph.edge_count() as f64 * NS_PER_EDGE_SOLVED * 1e-9;
        }
        if simulation.games == 0 {
            return Ok(cost);
        }
        let games = simulation.games as f64;
        if simulation.method == Method::Roll {
            let (engine, nanoseconds) = self.timed_roll_engine(job, 0.0, kernel, cancel)?;
            (cost.simulation_seconds, cost.parallelism) =
                (games * nanoseconds * 1e-9, engine.blocks());
        } else if explored.chain_within(MAX_CROWD_STATES).is_some() {
            cost.simulation_seconds = self.crowd_seconds(job, kernel, cancel)?;
        }
        Ok(cost)
    }

    /// What the job's games would take with the method `crowd`. It is infinite if that cannot play them.
    pub fn crowd_seconds(&self, job: &Job, kernel: Kernel, cancel: &CancelToken) -> Result<f64> {
        let simulation = &Simulation { method: Method::Crowd, ..job.simulation };
        let (explored, guide) = match self {
            Self::SingleToken(table) => {
                return Ok(Cost::predict(table, simulation, kernel, cancel)?.simulation_seconds);
            }
            Self::Explored(explored, guide) => (explored, guide),
        };
        let Some(chain) = explored.chain_within(MAX_CROWD_STATES) else { return Ok(f64::INFINITY) };
        let player =
            ChainPlayer::new(chain, guide.get_or_init(|| GuideTable::new(chain)), simulation);
        let games = simulation.games as f64;
        let longest = player.rounds_per_game(cancel)? * (1.0 + games.ln());
        let splits = games.min(chain.graph.edge_count() as f64) * simulation.seating.players as f64;
        Ok(longest * splits * NS_PER_EDGE_SPLIT * 1e-9)
    }

    /// Why a job will be slow, if that is for want of a table.
    pub fn slow_warning(&self, job: &Job, cost: Cost) -> Option<String> {
        let (Self::Explored(explored, _), GameRules::Scripted(_)) = (self, &job.rules) else {
            return None;
        };
        let seconds = cost.simulation_seconds
            / (rayon::current_num_threads() as f64).min(cost.parallelism as f64);
        if seconds <= SLOW_SECONDS || explored.chain_within(DEFAULT_MAX_STATES).is_some() {
            return None;
        }
        let growth =
            explored.growth_note.as_ref().map_or(String::new(), |growth| format!(", as {growth}"));
        Some(format!(
            "the game is too large for a table{growth}, so {} games will take about {}; lower `games` or \
             `max_rounds` to shorten that",
            format_magnitude(job.simulation.games as f64),
            format_duration(seconds)
        ))
    }

    /// The chain that a game file's job is simulated from, unless it is too large for one.
    pub fn simulated_chain(&self, job: &Job) -> Option<&Chain> {
        match self {
            Self::SingleToken(_) => None,
            Self::Explored(explored, _) => explored.chain_within(simulation_budget(job)),
        }
    }

    /// The table of one token, if there is one.
    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::SingleToken(table) => Some(table),
            Self::Explored(explored, _) => explored.table.as_ref(),
        }
    }

    /// For the method `roll`. `token_turns` is how long one token of a built-in game plays.
    pub fn roll_engine<'a>(
        &'a self,
        job: &'a Job,
        token_turns: f64,
        kernel: Kernel,
        cancel: &CancelToken,
    ) -> Result<RollEngine<'a>> {
        Ok(self.timed_roll_engine(job, token_turns, kernel, cancel)?.0)
    }

    /// For a game file it comes with the nanoseconds of one game.
    fn timed_roll_engine<'a>(
        &'a self,
        job: &'a Job,
        token_turns: f64,
        kernel: Kernel,
        cancel: &CancelToken,
    ) -> Result<(RollEngine<'a>, f64)> {
        let simulation = &job.simulation;
        let (Self::Explored(explored, guide), GameRules::Scripted(script)) = (self, &job.rules)
        else {
            let table = self.table().expect("a built-in game has a table");
            return Ok((RollEngine::new(table, simulation, token_turns, kernel), f64::NAN));
        };
        let Some(chain) = explored.chain_within(DEFAULT_MAX_STATES) else {
            let steps = pilot_steps_per_game(script.as_ref(), explored, simulation, cancel)?;
            let player = DirectPlayer { script: script.as_ref(), simulation };
            return Ok((
                RollEngine::with_player(Box::new(player), simulation, steps),
                steps * NS_PER_RULE_STEP,
            ));
        };
        let player =
            ChainPlayer::new(chain, guide.get_or_init(|| GuideTable::new(chain)), simulation);
        let rounds = player.rounds_per_game(cancel)?;
        let rolls = rounds * simulation.seating.players as f64;
        Ok(match &explored.table {
            Some(table) => (
                RollEngine::new(table, simulation, rounds, kernel),
                rolls * roll::nanoseconds_per_roll(table, simulation.seating, kernel),
            ),
            None => (
                RollEngine::with_player(Box::new(player), simulation, rolls),
                rolls * NS_PER_CHAIN_ROLL,
            ),
        })
    }
}

impl Tabulation {
    /// The chain, if a search with this budget would have found it.
    pub fn chain_within(&self, max_states: u64) -> Option<&Chain> {
        self.chain.as_ref().ok().filter(|_| self.usage.exceeded_limit(max_states).is_none())
    }

    pub fn chain_to_solve(&self, max_states: u64) -> std::result::Result<&Chain, Unsolved> {
        let (reason, is_over_budget) = match (self.usage.exceeded_limit(max_states), &self.chain) {
            (None, Ok(chain)) => return Ok(chain),
            (Some(reason), _) => (reason, true),
            (None, Err(reason)) if self.table.is_some() => {
                return Err(Unsolved { reason: reason.clone(), is_over_budget: false });
            }
            (None, Err(reason)) => (reason.clone(), false),
        };
        let can_be_raised = is_over_budget && max_states < MAX_STATES_LIMIT;
        let advice = match (&self.growth_note, &self.unsorted_list) {
            (Some(growth), _) => format!("; {growth}"),
            (None, Some(list)) => format!(
                "; `{list}` has the same entries in many orders, so if the order does not matter, \
                 add `{list} = sort({list})` after each change to it"
            ),
            (None, None) if can_be_raised => "; raise it".to_owned(),
            (None, None) => String::new(),
        };
        Err(Unsolved { reason: format!("no exact answer: {reason}{advice}"), is_over_budget })
    }

    pub fn chain_for_crowd(&self) -> Result<&Chain> {
        self.chain_within(MAX_CROWD_STATES).ok_or_else(|| {
            let growth =
                self.growth_note.as_ref().map_or(String::new(), |growth| format!(": {growth}"));
            let max_states = format_integer(MAX_CROWD_STATES);
            Error::infeasible(format!(
                "`crowd` needs a table of up to {max_states} states, and this game has none{growth}"
            ))
            .hint("use the method `roll`")
        })
    }
}

fn table_cost(table: &Table, job: &Job, kernel: Kernel, cancel: &CancelToken) -> Result<Cost> {
    let seating = job.simulation.seating;
    let mut cost = Cost::predict(table, &job.simulation, kernel, cancel)?;
    if seating.bump && seating.until == Until::First {
        cost.exact_seconds = job.exact_cost().exact_seconds;
    }
    Ok(cost)
}

/// The states within which a job is simulated from a searched chain.
fn simulation_budget(job: &Job) -> u64 {
    match (job.simulation.method, &job.rules) {
        _ if job.simulation.games == 0 => 0,
        (Method::Crowd, _) => MAX_CROWD_STATES,
        (Method::Roll, GameRules::Scripted(_)) => DEFAULT_MAX_STATES,
        (Method::Roll, GameRules::Tabular(_)) => 0,
    }
}

/// The steps of the rules in one game. A game that seems never to end would only burn time.
fn pilot_steps_per_game(
    script: &dyn ScriptedRules,
    explored: &Tabulation,
    simulation: &Simulation,
    cancel: &CancelToken,
) -> Result<f64> {
    let pilot = DirectPlayer { script, simulation }.pilot(cancel)?;
    let growth =
        explored.growth_note.as_ref().map_or(String::new(), |growth| format!(", and {growth}"));
    if pilot.timed_out {
        let message = format!("no simulated game came to an end in 100 million steps{growth}");
        return Err(Error::infeasible(message).hint(
            "see that the condition of `win` or `end` can come true, or lower `max_rounds`",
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
            "a score can leap past `==`, which `>=` catches; if some games are meant never to end, \
             choose a `max_rounds`",
        ));
    }
    Ok(pilot.steps_per_game)
}

/// The job's mean and its seats' chances, from a chain that holds every seat.
pub fn fractions(job: &Job, cancel: &CancelToken) -> Result<Fractions> {
    let (seating, max_states) = (job.simulation.seating, MAX_STATES as u64);
    if seating.bump && seating.until == Until::All {
        return Err(Error::input(
            "players who bump each other have no exact answer with `until` all",
        )
        .hint("leave out `--fraction`"));
    }
    let joint =
        |mut joint: JointProcess| Ok::<_, Error>(explore(&mut joint, max_states, cancel)?.chain);
    let chain = match &job.rules {
        GameRules::Tabular(rules) => joint(JointProcess::from_table(&rules.table(), seating))?,
        GameRules::Scripted(script) => match script.tabulate(max_states, cancel)?.chain {
            Ok(token) if token.shape.seats < seating.players => {
                joint(JointProcess::from_chain(&token, seating))?
            }
            chain => chain,
        },
    };
    let chain = chain.map_err(|_| {
        Error::input(format!(
            "fractions are worked out for games of up to {} states, and this one has more",
            format_integer(max_states)
        ))
        .hint("a state holds every player; leave out `--fraction`, or take fewer")
    })?;
    fraction::solve(&chain, cancel)
}
