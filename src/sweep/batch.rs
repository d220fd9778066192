//! Runs a batch of jobs that share a model. Both a sweep and its dry run use this loop.

use super::prepared::{Options, PreparedSweep};
use super::task::Task;
use crate::base::error::{Error, Result};
use crate::engine::tally::Tally;
use crate::job::Job;
use crate::job::model::exploration_cache::ExplorationCache;
use crate::job::model::{Model, Simulator};
use crate::job::record::Record;
use crate::job::solver::{Solver, infeasible_record};

/// The steps that differ between a sweep, which stores its jobs, and a dry run, which measures
/// them.
pub trait BatchHandler {
    /// Only the first long job is reported. `warning` can be slow, so it is called on demand.
    fn warn_if_long(&mut self, job: &Job, warning: impl FnOnce() -> Option<String>);

    fn warn_infeasible(&mut self, error: &Error);

    /// The stored record that an extension task adds to.
    fn stored(&self, _job: &Job) -> Result<Option<Record>> {
        Ok(None)
    }

    /// `None` if only part of the job was simulated, in which case there is no record.
    fn simulate(
        &mut self,
        task: &Task<'_>,
        job: &Job,
        simulator: Simulator<'_>,
    ) -> Result<Option<Tally>>;

    /// Called once per task. `solver` is `None` if the game's rules failed to build a model.
    fn finish(
        &mut self,
        task: &Task<'_>,
        job: &Job,
        record: Option<Record>,
        solver: Option<&mut Solver<'_>>,
    ) -> Result<()>;
}

/// Runs tasks that share a chain, which is solved only once. `jobs` has one job per task. A
/// run-time error in a game's rules also produces a record, so its row is infeasible and the sweep
/// continues.
pub fn run_batch(
    sweep: &PreparedSweep,
    tasks: &[Task<'_>],
    jobs: &[Job],
    explorations: &ExplorationCache,
    handler: &mut impl BatchHandler,
) -> Result<()> {
    let Options { kernel, cancel, .. } = &sweep.options;
    let model = explorations.model(tasks[0].job.chain, &jobs[0], Model::budget(jobs), cancel);
    let mut shared = model.as_ref().map(|model| (model, Solver::new(model, cancel)));
    for (task, job) in tasks.iter().zip(jobs) {
        cancel.check()?;
        let (mut extras, mut played) = (sweep.required_coverage(task.job).extras, None);
        if task.is_extension
            && let Some(stored) = handler.stored(job)?
        {
            extras.merge(&stored.extras);
            played = Some(stored.simulated).filter(|it| it.tally.games() == job.simulation.games);
        }
        let simulated = match &shared {
            Err(error) => Err(Error::clone(error)),
            Ok(_) if played.is_some() => Ok(played.take()),
            Ok((model, solver)) => {
                handler
                    .warn_if_long(job, || model.long_job_warning(job, task.cost, *kernel, cancel));
                let simulator = model.simulator(job, *kernel, cancel);
                let tally = simulator.and_then(|simulator| handler.simulate(task, job, simulator));
                tally.map(|tally| Some(solver.simulated_from_tally(job, tally?)))
            }
        };
        let mut solver = shared.as_mut().ok().map(|(_, solver)| solver);
        let record = match (simulated, &mut solver) {
            (Ok(Some(simulated)), Some(solver)) => Some(solver.record(job, simulated, extras)?),
            (Ok(_), _) => None,
            (Err(error), _) => {
                let record = infeasible_record(job, &error, played, extras)?;
                handler.warn_infeasible(&error);
                Some(record)
            }
        };
        handler.finish(task, job, record, solver)?;
    }
    Ok(())
}
