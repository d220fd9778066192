//! A task is a job to compute, with its predicted cost, which decides whether to split it across
//! threads.

use super::checkpoint::JobPart;
use super::plan::{PlannedJob, PlannedRow};
use super::prepared::{Options, PreparedSweep};
use crate::base::error::Result;
use crate::base::forecast::WorkItem;
use crate::job::Job;
use crate::job::cost::Cost;
use crate::job::cost::rates::FRACTION_NOT_REUSED;
use crate::job::model::Model;
use crate::model::simulation::Simulation;

/// Threads synchronise at the end of a split job, so a shorter job is never split. A batch of jobs
/// that share a solution also runs on one thread for about this long.
pub const MIN_SPLIT_SECONDS: f64 = 0.01;

/// A job is large if it takes this long, or this fraction of a thread's work. A large job is split
/// if it has enough pieces for all the threads.
const LARGE_SECONDS: f64 = 1.0;
const LARGE_FRACTION: f64 = 1.0 / 32.0;
const PIECES_PER_THREAD: u64 = 16;

/// A job with this fraction of a thread's work would finish long after the others.
const STRAGGLER_FRACTION: f64 = 0.5;

/// Up to this many states, solving a job is about as fast as predicting its cost.
const SMALL_JOB_STATES: u32 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Task<'a> {
    pub row: &'a PlannedRow,
    pub job: &'a PlannedJob,
    pub cost: Cost,
    /// Whether the job's games are already stored, so that only its exact results are needed.
    pub is_extension: bool,
    pub part: JobPart,
    /// The fraction of the job's games that this task simulates, and that `cost` covers.
    pub unplayed_fraction: f64,
}

impl<'a> Task<'a> {
    /// The kinds of [`WorkItem`].
    pub const SOLVING: u8 = 0;
    pub const SIMULATING: u8 = 1;

    /// The cost is a rough guess until [`Self::with_predicted_cost`] is called.
    pub fn new(row: &'a PlannedRow, job: &'a PlannedJob, is_extension: bool) -> Self {
        let cost = Cost::exact_only(job.states.into());
        Self { row, job, cost, is_extension, part: JobPart::WHOLE, unplayed_fraction: 1.0 }
    }

    pub fn with_predicted_cost(self, sweep: &PreparedSweep) -> Result<Self> {
        let Options { kernel, cancel, .. } = &sweep.options;
        cancel.check()?;
        // Added seeds are many and alike, so the times of the first ones calibrate the rough guess.
        let is_guess_enough =
            self.job.states <= SMALL_JOB_STATES || self.row.variant.added_seed.is_some();
        if (self.is_extension || !self.job.has_games) && is_guess_enough {
            return Ok(self);
        }
        let mut job = Job::for_point(&self.row.point(&sweep.experiment)?)?;
        if self.is_extension {
            job.simulation.games = 0;
        }
        let mut cost = Model::predict_cost(&job, *kernel, cancel, |budget| {
            sweep.explorations.model(self.job.chain, &job, budget, cancel)
        })?;
        cost.simulation_seconds *= self.unplayed_fraction;
        cost.parallelism = ((cost.parallelism as f64 * self.unplayed_fraction) as u64).max(1);
        Ok(Self { cost, ..self })
    }

    pub fn is_worth_splitting(&self, total_seconds: f64) -> bool {
        let (seconds, pieces) = (self.cost.simulation_seconds, self.cost.parallelism);
        let threads = rayon::current_num_threads() as u64;
        let fraction = seconds * threads as f64 / total_seconds;
        let is_large = seconds > LARGE_SECONDS || fraction > LARGE_FRACTION;
        let is_straggler = fraction > STRAGGLER_FRACTION && pieces > 1;
        seconds > MIN_SPLIT_SECONDS
            && (is_straggler || (is_large && pieces >= PIECES_PER_THREAD * threads))
    }
}

/// The tasks must share a chain.
pub fn build_jobs(sweep: &PreparedSweep, tasks: &[Task<'_>]) -> Result<Vec<Job>> {
    let mut jobs: Vec<Job> = Vec::new();
    for task in tasks {
        let PlannedJob { id, seating, has_games, needs_exploration, is_mean_only, .. } = *task.job;
        let job = match jobs.first() {
            // Such a job has the first one's board, and the plan knows the rest.
            Some(first) if !has_games && !needs_exploration => Job {
                rules: first.rules.clone(),
                simulation: Simulation { key: id, seating, games: 0, ..first.simulation },
                is_mean_only,
                max_states: 0,
            },
            _ => Job::for_point(&task.row.point(&sweep.experiment)?)?,
        };
        // A part is only simulated, so it needs no state-space exploration.
        let max_states = if task.part == JobPart::WHOLE { task.job.max_states.into() } else { 0 };
        jobs.push(Job { max_states, ..job });
    }
    Ok(jobs)
}

/// The predicted work of tasks that share a chain. Later tasks reuse most of the first's solution.
pub fn work_item(tasks: &[Task<'_>]) -> WorkItem {
    let (mut exact, mut simulation) = (0.0, 0.0);
    for (index, task) in tasks.iter().enumerate() {
        exact += task.cost.exact_seconds * if index == 0 { 1.0 } else { FRACTION_NOT_REUSED };
        simulation += task.cost.simulation_seconds;
    }
    let kind = if simulation > exact { Task::SIMULATING } else { Task::SOLVING };
    WorkItem { kind, seconds: exact + simulation }
}

pub fn predicted_seconds(tasks: &[Task<'_>]) -> f64 {
    tasks.iter().map(|task| task.cost.seconds()).sum()
}
