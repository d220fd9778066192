//! Chooses the exact solver for a model, and reports its state count, period and traps.

use super::{Model, StateSpace};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::engine::chain::ChainSolution;
use crate::engine::distribution::Distribution;
use crate::engine::table::TableSolution;
use crate::engine::tally::Tally;
use crate::job::Job;
use crate::model::chain::Chain;
use crate::model::params::MAX_STATES_LIMIT;
use crate::model::script::Tabulation;
use crate::model::simulation::{Seating, Until};

/// Why a job has no exact answer.
#[derive(Debug)]
pub struct Unsolved {
    pub reason: String,
    /// Whether a higher `max_states` might give an exact answer.
    pub is_over_budget: bool,
}

impl Unsolved {
    /// Converts the reason into an error, for a caller that requires an exact answer.
    pub fn into_error(self) -> Error {
        Error::failed(self.reason)
    }
}

impl Model {
    /// The exact distribution of the job's length, or why it has none. The outer error is a
    /// cancellation.
    pub fn distribution(
        &self,
        job: &Job,
        cancel: &CancelToken,
    ) -> Result<std::result::Result<Distribution<'_>, Unsolved>> {
        self.distribution_for(job.simulation.seating, job.max_states, cancel)
    }

    /// As [`Self::distribution`], for a caller that has no job.
    pub fn distribution_for(
        &self,
        seating: Seating,
        max_states: u64,
        cancel: &CancelToken,
    ) -> Result<std::result::Result<Distribution<'_>, Unsolved>> {
        Ok(match &self.states {
            StateSpace::SingleToken(table) => {
                let moments = self.moments(table, cancel)?;
                Ok(Distribution::new(TableSolution::new(table, moments, seating, cancel)))
            }
            StateSpace::Explored(tabulation) => match chain_to_solve(tabulation, max_states) {
                Ok(chain) => Ok(Distribution::new(ChainSolution::new(chain, seating, cancel)?)),
                Err(unsolved) => Err(unsolved),
            },
        })
    }

    /// The number of states to solve, or `None` if there is no exact answer within `max_states`.
    pub fn solved_states(&self, max_states: u64) -> Option<usize> {
        match &self.states {
            StateSpace::SingleToken(table) => Some(table.reachable().len()),
            StateSpace::Explored(_) => self.chain_within(max_states).map(Chain::states),
        }
    }

    /// The period of the game's length, in rounds. It is taken as 1 for a table of moves.
    pub fn period(&self) -> usize {
        let chain = self.tabulation().and_then(|tabulation| tabulation.chain.as_ref().ok());
        chain.map_or(1, |chain| chain.period)
    }

    /// Whether some games never end. Without an exact answer, this may depend on the simulation.
    pub fn is_endless(&self, job: &Job, tally: &Tally) -> bool {
        let seating = job.simulation.seating;
        match (&self.states, self.chain_within(job.max_states), self.table()) {
            (StateSpace::SingleToken(table), ..) => table.has_traps(),
            (_, Some(chain), _) => chain.has_traps(),
            (_, None, Some(table)) if seating.bump => {
                // A bump can free a trapped token, so a trap need not prevent a first finisher.
                let is_certain = seating.until == Until::All || table.is_trapped(table.start());
                table.has_traps() && (is_certain || tally.unfinished > 0)
            }
            _ => false,
        }
    }

    /// A sentence that says where the game can get stuck, if it has traps.
    pub fn trap_note(&self, job: &Job) -> Option<String> {
        match &self.states {
            StateSpace::SingleToken(table) => job.rules.as_tabular()?.trap_note(table),
            StateSpace::Explored(tabulation) => {
                let chain = self.chain_within(job.max_states);
                let applies = chain.map_or(job.simulation.seating.bump, Chain::has_traps);
                tabulation.trap_note.clone().filter(|_| applies)
            }
        }
    }
}

fn chain_to_solve(
    tabulation: &Tabulation,
    max_states: u64,
) -> std::result::Result<&Chain, Unsolved> {
    let (reason, is_over_budget) =
        match (tabulation.usage.exceeded_limit(max_states), &tabulation.chain) {
            (None, Ok(chain)) => return Ok(chain),
            (Some(reason), _) => (reason, true),
            (None, Err(reason)) if tabulation.table.is_some() => {
                return Err(Unsolved { reason: reason.clone(), is_over_budget: false });
            }
            (None, Err(reason)) => (reason.clone(), false),
        };
    let can_be_raised = is_over_budget && max_states < MAX_STATES_LIMIT;
    let advice = match (&tabulation.growth_note, &tabulation.unsorted_list) {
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
