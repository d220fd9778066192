//! Rejects a sweep in which every row is infeasible, since it would have no results.

use super::plan::Plan;
use crate::base::error::{Error, Kind, Result};
use crate::experiment::Experiment;
use crate::job::Job;
use crate::store::jobs::JobIndex;

/// A run-time error in a game's rules is detected only once its job is in `index`.
pub fn check_any_row_feasible(
    experiment: &Experiment,
    plan: &Plan,
    index: &JobIndex,
) -> Result<()> {
    let mut first_error: Option<Error> = None;
    for row in plan.rows.iter().filter(|row| !experiment.is_check(row.point)) {
        if let Some(job) = row.job {
            let record = index.read(&[job.id])?.pop().flatten();
            let Some(message) = record.as_ref().and_then(|it| it.infeasible_reason()) else {
                return Ok(());
            };
            first_error.get_or_insert_with(|| Error::input(message));
        } else if first_error.is_none() {
            first_error = Job::new(&row.point(experiment)?.settings).err();
        }
    }
    // A dry run's sample says nothing about the other rows.
    let Some(first_error) = first_error.filter(|_| plan.examined == experiment.points) else {
        return Ok(());
    };
    Err(first_error
        .with_kind(Kind::BadInput)
        .with_context("every row is infeasible; this is the first"))
}
