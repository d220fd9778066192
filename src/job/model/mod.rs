//! A job's model, which is the engines' input: a table of moves, or an explored state space.
//!
//! This is the only module that chooses an engine. See [`Model::distribution`],
//! [`Model::simulator`] and [`Model::cost`].

mod cost;
mod exact;
pub mod exploration_cache;
mod fractions;
mod simulator;
mod warning;

use std::sync::{Arc, OnceLock};

use super::Job;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::engine::chain::guide_table::GuideTable;
use crate::engine::table::Moments;
use crate::model::chain::Chain;
use crate::model::explore::explore;
use crate::model::game::GameRules;
use crate::model::joint::JointProcess;
use crate::model::script::Tabulation;
use crate::model::simulation::{Seating, Until};
use crate::model::table::Table;
pub use exact::Unsolved;
pub use fractions::fractions;
pub use simulator::Simulator;
use simulator::simulation_budget;

const BUMPING_UNTIL_ALL: &str = "players who bump each other have no exact answer with `until` all";

/// Jobs with the same [`ChainId`](super::id::ChainId) may share a model.
pub struct Model {
    states: StateSpace,
    /// The table's moments, cached because both the exact solver and the block size need them.
    moments: OnceLock<Moments>,
    /// The guide table for sampling the chain's transitions.
    guide: OnceLock<GuideTable>,
}

enum StateSpace {
    /// A built-in game whose players are independent.
    SingleToken(Arc<Table>),
    /// A game file, or the joint chain of built-in tokens that bump each other.
    Explored(Box<Tabulation>),
}

impl Model {
    /// A run-time error in the game's rules is returned as an infeasible error.
    pub fn new(job: &Job, cancel: &CancelToken) -> Result<Self> {
        Self::with_budget(job, Self::budget(std::slice::from_ref(job)), cancel)
    }

    /// The largest state budget that any of the jobs needs, for solving or for simulating.
    pub fn budget(jobs: &[Job]) -> u64 {
        jobs.iter().map(|job| job.max_states.max(simulation_budget(job))).max().unwrap_or(0)
    }

    /// Builds the model, abandoning exploration beyond `max_states` states.
    pub fn with_budget(job: &Job, max_states: u64, cancel: &CancelToken) -> Result<Self> {
        let seating = job.simulation.seating;
        Ok(Self::explored(match &job.rules {
            GameRules::Scripted(script) => script.tabulate(max_states, cancel)?,
            GameRules::Tabular(rules) if !seating.bump => {
                return Ok(Self::independent(Arc::new(rules.table())));
            }
            GameRules::Tabular(rules) => {
                let table = rules.table();
                let joint = explore_joint(&table, seating, max_states, cancel)?;
                Tabulation { trap_note: rules.trap_note(&table), table: Some(table), ..joint }
            }
        }))
    }

    /// A model for any number of independent players who move on `table`.
    pub fn independent(table: Arc<Table>) -> Self {
        Self::from_states(StateSpace::SingleToken(table))
    }

    /// A model for players who move on `table` and bump each other. It cannot be simulated.
    pub fn bumping(
        table: &Table,
        seating: Seating,
        max_states: u64,
        cancel: &CancelToken,
    ) -> Result<Self> {
        Ok(Self::explored(explore_joint(table, seating, max_states, cancel)?))
    }

    fn explored(tabulation: Tabulation) -> Self {
        Self::from_states(StateSpace::Explored(Box::new(tabulation)))
    }

    fn from_states(states: StateSpace) -> Self {
        Self { states, moments: OnceLock::new(), guide: OnceLock::new() }
    }

    fn tabulation(&self) -> Option<&Tabulation> {
        match &self.states {
            StateSpace::SingleToken(_) => None,
            StateSpace::Explored(tabulation) => Some(tabulation),
        }
    }

    /// The table of one token, if there is one.
    fn table(&self) -> Option<&Table> {
        match &self.states {
            StateSpace::SingleToken(table) => Some(table),
            StateSpace::Explored(tabulation) => tabulation.table.as_ref(),
        }
    }

    /// The chain, if an exploration with this budget would have found it.
    fn chain_within(&self, max_states: u64) -> Option<&Chain> {
        let Tabulation { chain, usage, .. } = self.tabulation()?;
        chain.as_ref().ok().filter(|_| usage.exceeded_limit(max_states).is_none())
    }

    /// Returns `prefix` and a note on the variables that were still growing when exploration was
    /// abandoned, or an empty string if there are none.
    fn growth_clause(&self, prefix: &str) -> String {
        let note = self.tabulation().and_then(|tabulation| tabulation.growth_note.as_ref());
        note.map_or(String::new(), |growth| format!("{prefix}{growth}"))
    }

    /// `table` must be this model's table, because the result is cached.
    fn moments(&self, table: &Table, cancel: &CancelToken) -> Result<&Moments> {
        if let Some(moments) = self.moments.get() {
            return Ok(moments);
        }
        let moments = Moments::new(table, cancel)?;
        Ok(self.moments.get_or_init(|| moments))
    }
}

fn explore_joint(
    table: &Table,
    seating: Seating,
    max_states: u64,
    cancel: &CancelToken,
) -> Result<Tabulation> {
    let (chain, usage) = match seating.until {
        Until::First => {
            let found = explore(&mut JointProcess::from_table(table, seating), max_states, cancel)?;
            (found.chain, found.usage)
        }
        Until::All => (Err(BUMPING_UNTIL_ALL.to_owned()), Default::default()),
    };
    Ok(Tabulation {
        chain,
        usage,
        table: None,
        trap_note: None,
        growth_note: None,
        unsorted_list: None,
    })
}
