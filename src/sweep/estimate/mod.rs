//! Estimates for `--dry-run`: which jobs are stored, and the time and disk space that the rest
//! need. Each step samples as much as it can before its deadline. `trial` times sample jobs,
//! `seeds` predicts the added seeds, and `background` enforces the overall timeout.

mod background;
mod seeds;
mod trial;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use super::order::batches;
use super::plan::{GOLDEN_RATIO_CONJUGATE, Plan};
use super::prepared::{Options, PreparedSweep};
use super::schedule::{JobCounts, JobTracker};
use super::shard::Shard;
use super::task::{Task, work_item};
use crate::base::cancel::CancelToken;
use crate::base::error::{Kind, Result};
use crate::base::forecast::{Timings, WorkClass, WorkItem};
use crate::engine::parallel_fold;
use crate::experiment::Experiment;
use crate::job::cost::rates;
pub use background::{Stage, estimate_in_background};
pub use seeds::AddedSeedsEstimate;
use trial::Trial;

/// There are four steps: planning, predicting costs, timing jobs, and sampling added seeds. Step n
/// must end within n times this duration from the start, so unused time carries over.
const STEP_TIME: Duration = Duration::from_millis(600);
const STEPS: u32 = 4;

/// More trials would hardly improve the estimate.
const MAX_TRIALS: usize = 400;

/// The time and disk space that some jobs need.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResourceUsage {
    /// Wall-clock time on the current thread pool.
    pub seconds: f64,
    pub bytes: f64,
}

#[derive(Default)]
pub struct SweepEstimate {
    /// Counts only the points that were examined.
    pub counts: JobCounts,
    pub timed_jobs: usize,
    /// The number of threads that the times assume.
    pub threads: usize,
    /// Whether some job was still being solved at the deadline.
    pub has_unfinished_trials: bool,
    /// The usage of the grid's own jobs, from validating them to writing their tables.
    pub grid: ResourceUsage,
    /// `None` if there is no precision, or no cell could be sampled in time.
    pub added: Option<AddedSeedsEstimate>,
    pub warning: Option<String>,
}

/// Like [`PreparedSweep::new`], but plans only a sample of a large grid's points.
pub fn prepare_with_deadline(
    experiment: Experiment,
    out: &Path,
    options: Options,
) -> Result<PreparedSweep> {
    let options = Options { cancel: CancelToken::default(), ..options };
    PreparedSweep::with_planner(experiment, out, options, |experiment, Options { cancel, .. }| {
        cancel.with_deadline(Instant::now() + STEP_TIME, || Plan::sampled(experiment, cancel))
    })
}

impl SweepEstimate {
    /// The usage of the grid's jobs and of the added seeds.
    pub fn total(&self) -> ResourceUsage {
        let added = self.added.map(|added| added.usage).unwrap_or_default();
        ResourceUsage {
            seconds: self.grid.seconds + added.seconds,
            bytes: self.grid.bytes + added.bytes,
        }
    }

    pub fn report_seconds(&self, sweep: &PreparedSweep) -> f64 {
        let grid_rows = sweep.plan.rows.len() as f64 * sweep.sample_scale();
        rates::report_seconds(grid_rows + self.added.map_or(0.0, |added| added.rows))
    }

    /// `started` is when [`prepare_with_deadline`] was called.
    fn new(sweep: &PreparedSweep, shard: Option<Shard>, started: Instant) -> Result<Self> {
        let (cancel, shard) = (&sweep.options.cancel, shard.unwrap_or(Shard::WHOLE));
        let planning_seconds = started.elapsed().as_secs_f64();
        let index = sweep.reusable_index()?;
        let mut tracker = JobTracker::new(sweep, &index).with_parts(shard.parts(&sweep.plan));
        let tasks = tracker.pending_tasks(shard.rows(&sweep.plan));
        let mut estimate = Self {
            counts: tracker.counts,
            threads: rayon::current_num_threads(),
            ..Self::default()
        };

        let (count, before) = (tasks.len() as f64, Instant::now());
        let mut tasks =
            cancel.with_deadline(started + 2 * STEP_TIME, || predict_sample_costs(sweep, tasks))?;
        let scale = count / tasks.len().max(1) as f64;
        let prediction_seconds = before.elapsed().as_secs_f64();
        let steps = STEPS - u32::from(sweep.plan.is_open_ended());
        cancel.with_deadline(started + steps * STEP_TIME, || {
            estimate.run_trials(sweep, &mut tasks, scale)
        })?;

        // Each row is resolved twice: for the plan and for the tables.
        let rows = sweep.plan.rows.len() as f64;
        let row_seconds = 2.0 * planning_seconds / rows.max(1.0) + rates::SECONDS_PER_ROW;
        estimate.grid.seconds += prediction_seconds * scale + rows * row_seconds;
        estimate.grid.seconds *= sweep.sample_scale();
        estimate.grid.bytes *= sweep.sample_scale();
        estimate.grid.seconds += rates::SECONDS_PER_SWEEP;
        estimate.grid.bytes += rates::BYTES_PER_SWEEP;
        estimate.added = cancel.with_deadline(started + STEPS * STEP_TIME, || {
            AddedSeedsEstimate::estimate(sweep, &index, shard, row_seconds)
        })?;
        Ok(estimate)
    }

    /// Each task represents `scale` similar tasks.
    fn run_trials(
        &mut self,
        sweep: &PreparedSweep,
        tasks: &mut [Task<'_>],
        scale: f64,
    ) -> Result<()> {
        let batches = batches(&sweep.experiment, tasks);
        let work_items: Vec<WorkItem> = batches.iter().map(|batch| work_item(batch)).collect();
        let order = trial_order(&work_items);
        let trials = parallel_fold(order.len() as u64, Vec::new, |trials, position| {
            if sweep.options.cancel.check().is_ok() {
                let batch = order[position as usize];
                trials.push((batch, Trial::measure(sweep, batches[batch], true)?));
            }
            Ok(())
        })?;
        let (finished, unfinished): (Vec<_>, Vec<_>) =
            trials.into_iter().flatten().partition(|(_, trial)| trial.is_finished);

        let (mut timings, mut sizes) = (Timings::default(), Timings::default());
        let mut lengths = Timings::default();
        for (batch, trial) in &finished {
            let (item, jobs) = (work_items[*batch], batches[*batch].len());
            timings.add(item.class(), item.seconds, trial.seconds);
            sizes.add(item.class(), jobs as f64, trial.bytes);
            lengths.add(item.class(), jobs as f64, trial.table_seconds);
            self.timed_jobs += jobs;
        }
        // A cancelled trial gives only a lower bound on the time.
        for (batch, trial) in &unfinished {
            let item = work_items[*batch];
            if trial.seconds > timings.corrected(item) {
                timings.add(item.class(), item.seconds, 2.0 * trial.seconds);
            }
            self.has_unfinished_trials |= trial.seconds > trial::TIME_SLICE.as_secs_f64() * 10.0;
        }

        let threads = self.threads as f64;
        let (mut computing, mut longest) = (0.0, 0.0_f64);
        for (batch, item) in batches.iter().zip(&work_items) {
            let (seconds, jobs) = (timings.corrected(*item), batch.len() as f64);
            let parts = if item.kind == Task::SOLVING { 1 } else { batch[0].cost.parallelism };
            computing += scale * seconds / threads;
            longest = longest.max(seconds / threads.min(parts as f64));
            self.grid.bytes +=
                scale * jobs * sizes.ratio(item.class()).unwrap_or(rates::BYTES_PER_ROW);
            self.grid.seconds += scale * jobs * lengths.ratio(item.class()).unwrap_or(0.0);
        }
        self.grid.seconds += longest.max(computing);
        self.warning = finished.into_iter().chain(unfinished).find_map(|(_, trial)| trial.warning);
        Ok(())
    }
}

/// The tasks whose costs could be predicted before the deadline. They are taken in order of their
/// chain's hash, so they form an unbiased sample in which jobs that share a solution stay together.
fn predict_sample_costs<'r>(
    sweep: &PreparedSweep,
    mut tasks: Vec<Task<'r>>,
) -> Result<Vec<Task<'r>>> {
    tasks.sort_by_key(|task| task.job.chain);
    let predicted = parallel_fold(tasks.len() as u64, Vec::new, |predicted, index| {
        if sweep.options.cancel.check().is_err() {
            return Ok(());
        }
        match tasks[index as usize].with_predicted_cost(sweep) {
            Ok(task) => predicted.push(task),
            Err(error) if error.kind() == Kind::Interrupted => {
                predicted.push(tasks[index as usize])
            }
            Err(error) => return Err(error),
        }
        Ok(())
    })?
    .concat();
    Ok(if predicted.is_empty() { tasks } else { predicted })
}

/// Orders the trials. One item of each class comes first, cheapest first, so that an expensive one
/// cannot prevent the others from being timed. The rest are sampled with probability proportional
/// to their predicted time.
fn trial_order(work_items: &[WorkItem]) -> Vec<usize> {
    let mut order: Vec<usize> = Vec::new();
    let mut classes: BTreeSet<WorkClass> = BTreeSet::new();
    let (mut sums, mut sum): (Vec<f64>, f64) = (Vec::new(), 0.0);
    for (index, item) in work_items.iter().enumerate() {
        if classes.insert(item.class()) {
            order.push(index);
        }
        sum += item.seconds;
        sums.push(sum);
    }
    order.sort_by(|a, b| work_items[*a].seconds.total_cmp(&work_items[*b].seconds));
    let mut chosen: BTreeSet<usize> = order.iter().copied().collect();
    for draw in 1..=MAX_TRIALS {
        let index =
            sums.partition_point(|it| *it < (draw as f64 * GOLDEN_RATIO_CONJUGATE).fract() * sum);
        if index < work_items.len() && chosen.insert(index) {
            order.push(index);
        }
    }
    order
}
