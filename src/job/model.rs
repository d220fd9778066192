//! What the engines work on for a job: a table of moves, or what a search for its states found.

use std::sync::OnceLock;

use super::Job;
use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::base::words::{duration, grouped, magnitude};
use crate::engine::chain::direct::DirectPlayer;
use crate::engine::chain::fraction::{self, Fractions};
use crate::engine::chain::guide::GuideTable;
use crate::engine::chain::roll::ChainPlayer;
use crate::engine::cost::Cost;
use crate::engine::rational::MOST_STATES;
use crate::engine::roll::{self, Kernel, Roller};
use crate::model::chain::Chain;
use crate::model::game::GameRules;
use crate::model::joint::Joint;
use crate::model::params::{HIGHEST_BUDGET, USUAL_MAX_ROUNDS};
use crate::model::script::{ScriptedRules, Tabulation};
use crate::model::search::{USUAL_STATES, search};
use crate::model::simulation::{Method, Simulation, Until};
use crate::model::table::Table;

/// The largest chain that `crowd` plays on. Like [`USUAL_STATES`] for `roll`, it is fixed, so that
/// `max_states` has no say in any simulation.
const CROWD_STATES: u64 = 2_000_000;

/// Rough nanoseconds on one core.
const PER_RULE_STEP: f64 = 2.5;
const PER_CHAIN_ROLL: f64 = 2.5;
const PER_EDGE_SOLVED: f64 = 400.0;
const PER_EDGE_SPLIT: f64 = 40.0;

/// A simulation straight from the rules that will take longer than this says why.
const SLOW_SECONDS: f64 = 20.0;

/// A game that often runs on to the default `max_rounds` is refused, if its games would take more
/// steps than this: several seconds' worth.
const MOST_FUTILE_STEPS: f64 = 3e9;

/// Jobs with one [`ChainId`](super::id::ChainId) may share one.
pub enum Model {
    /// A built-in game whose players are independent.
    Token(Table),
    /// A game file, or the joint chain of built-in tokens that bump each other.
    Searched(Box<Tabulation>, OnceLock<GuideTable>),
}

/// Why a job has no exact answer.
pub struct Unsolved {
    pub why: String,
    /// A higher `max_states` might give one.
    pub is_over_budget: bool,
}

impl Model {
    /// One that serves all the jobs, which have one chain. A fault in a game's rules is infeasible.
    pub fn new(jobs: &[Job], stop: &Stop) -> Result<Self> {
        Self::within(&jobs[0], Self::budget(jobs), stop)
    }

    /// The most states that any of the jobs has a use for.
    pub fn budget(jobs: &[Job]) -> u64 {
        jobs.iter().map(|job| job.max_states.max(simulation_states(job))).max().unwrap_or(0)
    }

    /// A search gives up beyond so many states.
    pub fn within(job: &Job, max_states: u64, stop: &Stop) -> Result<Self> {
        let seating = job.simulation.seating;
        let tabulation = match &job.rules {
            GameRules::Scripted(script) => script.tabulate(max_states, stop)?,
            GameRules::Tabled(rules) if !seating.bump => return Ok(Self::Token(rules.table())),
            GameRules::Tabled(rules) => {
                let table = rules.table();
                let (chain, usage) = if seating.until == Until::First {
                    let found = search(&mut Joint::of_table(&table, seating), max_states, stop)?;
                    (found.chain, found.usage)
                } else {
                    let why = "players who bump each other have no exact answer with `until` all";
                    (Err(why.to_owned()), Default::default())
                };
                Tabulation {
                    chain,
                    usage,
                    trap: rules.trap_note(&table),
                    table: Some(table),
                    growth: None,
                    unsorted: None,
                }
            }
        };
        Ok(Self::Searched(Box::new(tabulation), OnceLock::new()))
    }

    /// A job's work. One whose rules fail costs next to nothing. `within` gives its model for a
    /// budget of states.
    pub fn predict(
        job: &Job,
        kernel: Kernel,
        stop: &Stop,
        within: impl FnOnce(u64) -> Result<Self>,
    ) -> Result<Cost> {
        if let Some(rules) = job.rules.tabled() {
            return cost_of_table(&rules.table(), job, kernel, stop);
        }
        let predicted =
            within(simulation_states(job)).and_then(|model| model.cost(job, kernel, stop));
        stop.check()?;
        Ok(predicted.unwrap_or(job.exact_cost()))
    }

    /// As [`Self::predict`], without a second search.
    pub fn cost(&self, job: &Job, kernel: Kernel, stop: &Stop) -> Result<Cost> {
        let (Self::Searched(found, _), GameRules::Scripted(_)) = (self, &job.rules) else {
            let table = self.table().expect("a built-in game has a table");
            return cost_of_table(table, job, kernel, stop);
        };
        let (simulation, mut cost) = (&job.simulation, job.exact_cost());
        if let Ok(chain) = &found.chain {
            cost.exact_seconds = chain.graph.edge_count() as f64 * PER_EDGE_SOLVED * 1e-9;
        }
        if simulation.games == 0 {
            return Ok(cost);
        }
        let games = simulation.games as f64;
        if simulation.method == Method::Roll {
            let (roller, nanoseconds) = self.timed_roller(job, 0.0, kernel, stop)?;
            (cost.simulation_seconds, cost.pieces) = (games * nanoseconds * 1e-9, roller.blocks());
        } else if found.chain_within(CROWD_STATES).is_some() {
            cost.simulation_seconds = self.crowd_seconds(job, kernel, stop)?;
        }
        Ok(cost)
    }

    /// What the job's games would take with the method `crowd`. It is infinite if that cannot play them.
    pub fn crowd_seconds(&self, job: &Job, kernel: Kernel, stop: &Stop) -> Result<f64> {
        let simulation = &Simulation { method: Method::Crowd, ..job.simulation };
        let (found, guide) = match self {
            Self::Token(table) => {
                return Ok(Cost::predict(table, simulation, kernel, stop)?.simulation_seconds);
            }
            Self::Searched(found, guide) => (found, guide),
        };
        let Some(chain) = found.chain_within(CROWD_STATES) else { return Ok(f64::INFINITY) };
        let player =
            ChainPlayer::new(chain, guide.get_or_init(|| GuideTable::new(chain)), simulation);
        let games = simulation.games as f64;
        let longest = player.rounds_per_game(stop)? * (1.0 + games.ln());
        let splits = games.min(chain.graph.edge_count() as f64) * simulation.seating.players as f64;
        Ok(longest * splits * PER_EDGE_SPLIT * 1e-9)
    }

    /// Why a job will be slow, if that is for want of a table.
    pub fn slowness(&self, job: &Job, cost: Cost) -> Option<String> {
        let (Self::Searched(found, _), GameRules::Scripted(_)) = (self, &job.rules) else {
            return None;
        };
        let seconds =
            cost.simulation_seconds / (rayon::current_num_threads() as f64).min(cost.pieces as f64);
        if seconds <= SLOW_SECONDS || found.chain_within(USUAL_STATES).is_some() {
            return None;
        }
        let growth = found.growth.as_ref().map_or(String::new(), |growth| format!(", as {growth}"));
        Some(format!(
            "the game is too large for a table{growth}, so {} games will take about {}; lower `games` or \
             `max_rounds` to shorten that",
            magnitude(job.simulation.games as f64),
            duration(seconds)
        ))
    }

    /// The chain that a game file's job is simulated from, unless it is too large for one.
    pub fn simulated_chain(&self, job: &Job) -> Option<&Chain> {
        match self {
            Self::Token(_) => None,
            Self::Searched(found, _) => found.chain_within(simulation_states(job)),
        }
    }

    /// The table of one token, if there is one.
    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::Token(table) => Some(table),
            Self::Searched(found, _) => found.table.as_ref(),
        }
    }

    /// For the method `roll`. `token_turns` is how long one token of a built-in game plays.
    pub fn roller<'a>(
        &'a self,
        job: &'a Job,
        token_turns: f64,
        kernel: Kernel,
        stop: &Stop,
    ) -> Result<Roller<'a>> {
        Ok(self.timed_roller(job, token_turns, kernel, stop)?.0)
    }

    /// For a game file it comes with the nanoseconds of one game.
    fn timed_roller<'a>(
        &'a self,
        job: &'a Job,
        token_turns: f64,
        kernel: Kernel,
        stop: &Stop,
    ) -> Result<(Roller<'a>, f64)> {
        let simulation = &job.simulation;
        let (Self::Searched(found, guide), GameRules::Scripted(script)) = (self, &job.rules) else {
            let table = self.table().expect("a built-in game has a table");
            return Ok((Roller::new(table, simulation, token_turns, kernel), f64::NAN));
        };
        let Some(chain) = found.chain_within(USUAL_STATES) else {
            let steps = pilot(script.as_ref(), found, simulation, stop)?;
            let player = DirectPlayer { script: script.as_ref(), simulation };
            return Ok((
                Roller::with_player(Box::new(player), simulation, steps),
                steps * PER_RULE_STEP,
            ));
        };
        let player =
            ChainPlayer::new(chain, guide.get_or_init(|| GuideTable::new(chain)), simulation);
        let rounds = player.rounds_per_game(stop)?;
        let rolls = rounds * simulation.seating.players as f64;
        Ok(match &found.table {
            Some(table) => (
                Roller::new(table, simulation, rounds, kernel),
                rolls * roll::nanoseconds_a_roll(table, simulation.seating, kernel),
            ),
            None => {
                (Roller::with_player(Box::new(player), simulation, rolls), rolls * PER_CHAIN_ROLL)
            }
        })
    }
}

impl Tabulation {
    /// The chain, if a search with this budget would have found it.
    pub fn chain_within(&self, max_states: u64) -> Option<&Chain> {
        self.chain.as_ref().ok().filter(|_| self.usage.excess(max_states).is_none())
    }

    pub fn chain_to_solve(&self, max_states: u64) -> std::result::Result<&Chain, Unsolved> {
        let (why, is_over_budget) = match (self.usage.excess(max_states), &self.chain) {
            (None, Ok(chain)) => return Ok(chain),
            (Some(why), _) => (why, true),
            (None, Err(why)) if self.table.is_some() => {
                return Err(Unsolved { why: why.clone(), is_over_budget: false });
            }
            (None, Err(why)) => (why.clone(), false),
        };
        let can_be_raised = is_over_budget && max_states < HIGHEST_BUDGET;
        let advice = match (&self.growth, &self.unsorted) {
            (Some(growth), _) => format!("; {growth}"),
            (None, Some(list)) => format!(
                "; `{list}` has the same entries in many orders, so if the order does not matter, \
                 add `{list} = sort({list})` after each change to it"
            ),
            (None, None) if can_be_raised => "; raise it".to_owned(),
            (None, None) => String::new(),
        };
        Err(Unsolved { why: format!("no exact answer: {why}{advice}"), is_over_budget })
    }

    pub fn chain_for_crowd(&self) -> Result<&Chain> {
        self.chain_within(CROWD_STATES).ok_or_else(|| {
            let growth = self.growth.as_ref().map_or(String::new(), |growth| format!(": {growth}"));
            let most = grouped(CROWD_STATES);
            Error::infeasible(format!(
                "`crowd` needs a table of up to {most} states, and this game has none{growth}"
            ))
            .hint("use the method `roll`")
        })
    }
}

fn cost_of_table(table: &Table, job: &Job, kernel: Kernel, stop: &Stop) -> Result<Cost> {
    let seating = job.simulation.seating;
    let mut cost = Cost::predict(table, &job.simulation, kernel, stop)?;
    if seating.bump && seating.until == Until::First {
        cost.exact_seconds = job.exact_cost().exact_seconds;
    }
    Ok(cost)
}

/// The states within which a job is simulated from a searched chain.
fn simulation_states(job: &Job) -> u64 {
    match (job.simulation.method, &job.rules) {
        _ if job.simulation.games == 0 => 0,
        (Method::Crowd, _) => CROWD_STATES,
        (Method::Roll, GameRules::Scripted(_)) => USUAL_STATES,
        (Method::Roll, GameRules::Tabled(_)) => 0,
    }
}

/// The steps of the rules in one game. A game that seems never to end would only burn time.
fn pilot(
    script: &dyn ScriptedRules,
    found: &Tabulation,
    simulation: &Simulation,
    stop: &Stop,
) -> Result<f64> {
    let pilot = DirectPlayer { script, simulation }.pilot(stop)?;
    let growth = found.growth.as_ref().map_or(String::new(), |growth| format!(", and {growth}"));
    if pilot.is_fruitless {
        let message = format!("no simulated game came to an end in 100 million steps{growth}");
        return Err(Error::infeasible(message).hint(
            "see that the condition of `win` or `end` can come true, or lower `max_rounds`",
        ));
    }
    let is_often_unfinished = 10 * pilot.unfinished >= pilot.games;
    let is_slow = pilot.steps_per_game * simulation.games as f64 > MOST_FUTILE_STEPS;
    if is_often_unfinished && is_slow && simulation.max_rounds == USUAL_MAX_ROUNDS {
        return Err(Error::infeasible(format!(
            "{} of {} trial games had not ended after {} rounds{growth}",
            pilot.unfinished,
            pilot.games,
            grouped(USUAL_MAX_ROUNDS)
        ))
        .hint(
            "a score can leap past `==`, which `>=` catches; if some games are meant never to end, \
             choose a `max_rounds`",
        ));
    }
    Ok(pilot.steps_per_game)
}

/// The job's mean and its seats' chances, from a chain that holds every seat.
pub fn fractions(job: &Job, stop: &Stop) -> Result<Fractions> {
    let (seating, most) = (job.simulation.seating, MOST_STATES as u64);
    if seating.bump && seating.until == Until::All {
        return Err(Error::input(
            "players who bump each other have no exact answer with `until` all",
        )
        .hint("leave out `--fraction`"));
    }
    let joint = |mut joint: Joint| Ok::<_, Error>(search(&mut joint, most, stop)?.chain);
    let chain = match &job.rules {
        GameRules::Tabled(rules) => joint(Joint::of_table(&rules.table(), seating))?,
        GameRules::Scripted(script) => match script.tabulate(most, stop)?.chain {
            Ok(token) if token.shape.seats < seating.players => {
                joint(Joint::of_chain(&token, seating))?
            }
            chain => chain,
        },
    };
    let chain = chain.map_err(|_| {
        Error::input(format!(
            "fractions are worked out for games of up to {} states, and this one has more",
            grouped(most)
        ))
        .hint("a state holds every player; leave out `--fraction`, or take fewer")
    })?;
    fraction::solve(&chain, stop)
}
