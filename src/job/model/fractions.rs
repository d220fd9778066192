//! Solves a job in exact rational arithmetic, for `run --fraction`.

use super::BUMPING_UNTIL_ALL;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::text::format_integer;
use crate::engine::chain::fraction::{self, Fractions};
use crate::engine::rational::MAX_STATES;
use crate::job::Job;
use crate::model::explore::explore;
use crate::model::game::GameRules;
use crate::model::joint::JointProcess;
use crate::model::simulation::Until;

/// Computes the mean and each seat's win probability from the joint chain of all seats.
pub fn fractions(job: &Job, cancel: &CancelToken) -> Result<Fractions> {
    let (seating, max_states) = (job.simulation.seating, MAX_STATES as u64);
    if seating.bump && seating.until == Until::All {
        return Err(Error::input(BUMPING_UNTIL_ALL).hint("leave out `--fraction`"));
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
            "fractions are computed for games of up to {} states, and this one has more",
            format_integer(max_states)
        ))
        .hint("a state includes every player; use fewer players, or leave out `--fraction`")
    })?;
    fraction::solve(&chain, cancel)
}
