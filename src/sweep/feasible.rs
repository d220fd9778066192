//! A sweep in which every row is infeasible has no result, so it is an error.

use super::plan::Plan;
use crate::base::error::{Error, Kind, Result};
use crate::experiment::Experiment;
use crate::job::Job;
use crate::store::jobs::Index;

/// A fault in a game's rules shows only once its job is in the index.
pub fn check_some_row(experiment: &Experiment, plan: &Plan, index: &Index) -> Result<()> {
    let mut first: Option<Error> = None;
    for row in plan.rows.iter().filter(|row| !experiment.is_check(row.point)) {
        if let Some(job) = row.job {
            let record = index.read(&[job.id])?.pop().flatten();
            let Some(fault) = record.as_ref().and_then(|it| it.fault()) else { return Ok(()) };
            first.get_or_insert_with(|| Error::input(fault));
        } else if first.is_none() {
            first = Job::new(&row.point(experiment)?.settings).err();
        }
    }
    // A dry run's sample says nothing about the other rows.
    let Some(first) = first.filter(|_| plan.examined == experiment.points) else { return Ok(()) };
    Err(first.with_kind(Kind::BadInput).with_context("every row is infeasible; this is the first"))
}
