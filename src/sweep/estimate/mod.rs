//! For `--dry-run`: what is stored already, and the time and the disk space of the rest. Each step
//! takes as large a sample as it can before its deadline.

mod seeds;
mod trial;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use super::plan::{GOLDEN_STEP, Plan};
use super::prepared::{Options, PreparedSweep};
use super::schedule::{Counts, Ledger};
use super::shard::Shard;
use super::task::{Task, batches, piece_of};
use crate::base::error::{Kind, Result};
use crate::base::forecast::{Class, Piece, Timings};
use crate::base::stop::Stop;
use crate::engine::share_out;
use crate::experiment::Experiment;
pub use seeds::AddedSeeds;
use trial::Trial;

/// The deadlines of the steps, from the start.
const POINTS_CHECKED: Duration = Duration::from_millis(600);
const COSTS_PREDICTED: Duration = Duration::from_millis(1100);
const JOBS_TIMED: Duration = Duration::from_millis(1800);
const ALL_DONE: Duration = Duration::from_millis(2400);

/// More trials would hardly sharpen the estimate.
const MOST_TRIALS: usize = 400;

/// What the files of even the smallest sweep take.
const LEAST: Expense = Expense { seconds: 0.03, bytes: 35_000.0 };

/// What some jobs take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expense {
    /// On the threads of the current pool.
    pub seconds: f64,
    pub bytes: f64,
}

#[derive(Default)]
pub struct SweepEstimate {
    /// Among the points that were examined.
    pub counts: Counts,
    pub timed_jobs: usize,
    /// Some job was still being solved at the deadline.
    pub has_unfinished_trials: bool,
    /// Of the grid's own jobs, from checking them to writing their tables.
    pub grid: Expense,
    /// `None` if there is no precision, or no cell could be tried in time.
    pub added: Option<AddedSeeds>,
    pub warning: Option<String>,
}

/// As [`PreparedSweep::new`], but the plan of a large grid is that of a sample of its points.
pub fn prepare_in_time(
    experiment: Experiment,
    out: &Path,
    options: Options,
) -> Result<PreparedSweep> {
    let options = Options { stop: Stop::default(), ..options };
    PreparedSweep::planned_by(experiment, out, options, |experiment, Options { stop, .. }| {
        stop.at(Instant::now() + POINTS_CHECKED, || Plan::sampled(experiment, stop))
    })
}

impl SweepEstimate {
    /// `started` is when [`prepare_in_time`] was called.
    pub fn of(sweep: &PreparedSweep, shard: Option<Shard>, started: Instant) -> Result<Self> {
        let (stop, shard) = (&sweep.options.stop, shard.unwrap_or(Shard::WHOLE));
        let checking = started.elapsed().as_secs_f64();
        let index = sweep.reusable()?;
        let mut ledger = Ledger::new(sweep, &index).with_parts(shard.parts(&sweep.plan));
        let tasks = ledger.unweighed_tasks(shard.rows(&sweep.plan));
        let mut estimate = Self { counts: ledger.counts, ..Self::default() };

        let (count, before) = (tasks.len() as f64, Instant::now());
        let mut tasks = stop.at(started + COSTS_PREDICTED, || weigh_some(sweep, tasks))?;
        let scale = count / tasks.len().max(1) as f64;
        let weighing = before.elapsed().as_secs_f64();
        let deadline = if sweep.plan.is_open_ended() { JOBS_TIMED } else { ALL_DONE };
        stop.at(started + deadline, || estimate.time(sweep, &mut tasks, scale))?;

        // Each row is worked out once for the plan, and once more for the tables.
        let rows = sweep.plan.rows.len() as f64;
        let row_seconds = 2.0 * checking / rows.max(1.0) + trial::ROW_SECONDS;
        estimate.grid.seconds += weighing * scale + rows * row_seconds;
        estimate.grid.seconds *= sweep.sample_scale();
        estimate.grid.bytes *= sweep.sample_scale();
        estimate.grid.seconds += LEAST.seconds;
        estimate.grid.bytes += LEAST.bytes;
        estimate.added = stop
            .at(started + ALL_DONE, || AddedSeeds::estimate(sweep, &index, shard, row_seconds))?;
        Ok(estimate)
    }

    /// Each task stands for `scale` like it.
    fn time(&mut self, sweep: &PreparedSweep, tasks: &mut [Task<'_>], scale: f64) -> Result<()> {
        let batches = batches(tasks);
        let pieces: Vec<Piece> = batches.iter().map(|batch| piece_of(batch)).collect();
        let order = order_of_trials(&pieces);
        let trials = share_out(order.len() as u64, Vec::new, |trials, position| {
            if sweep.options.stop.check().is_ok() {
                let batch = order[position as usize];
                trials.push((batch, Trial::of(sweep, batches[batch], true)?));
            }
            Ok(())
        })?;
        let (finished, unfinished): (Vec<_>, Vec<_>) =
            trials.into_iter().flatten().partition(|(_, trial)| trial.is_finished);

        let (mut timings, mut sizes) = (Timings::default(), Timings::default());
        let mut lengths = Timings::default();
        for (batch, trial) in &finished {
            let (piece, jobs) = (pieces[*batch], batches[*batch].len());
            timings.add(piece.class(), piece.seconds, trial.seconds);
            sizes.add(piece.class(), jobs as f64, trial.bytes);
            lengths.add(piece.class(), jobs as f64, trial.table_seconds);
            self.timed_jobs += jobs;
        }
        // One that was cut off shows only that it takes longer than it had.
        for (batch, trial) in &unfinished {
            let piece = pieces[*batch];
            if trial.seconds > timings.corrected(piece) {
                timings.add(piece.class(), piece.seconds, 2.0 * trial.seconds);
            }
            self.has_unfinished_trials |= trial.seconds > trial::SLICE.as_secs_f64() * 10.0;
        }

        let threads = rayon::current_num_threads() as f64;
        let (mut computing, mut longest) = (0.0, 0.0_f64);
        for (batch, piece) in batches.iter().zip(&pieces) {
            let (seconds, jobs) = (timings.corrected(*piece), batch.len() as f64);
            let parts = if piece.kind == Task::SOLVING { 1 } else { batch[0].cost.pieces };
            computing += scale * seconds / threads;
            longest = longest.max(seconds / threads.min(parts as f64));
            self.grid.bytes +=
                scale * jobs * sizes.ratio(piece.class()).unwrap_or(trial::ROW_BYTES);
            self.grid.seconds += scale * jobs * lengths.ratio(piece.class()).unwrap_or(0.0);
        }
        self.grid.seconds += longest.max(computing);
        self.warning = finished.into_iter().chain(unfinished).find_map(|(_, trial)| trial.warning);
        Ok(())
    }
}

/// The tasks whose costs could be predicted before the stop. They are taken in the order of a hash,
/// so they are a fair sample, in which jobs that share a solution stay together.
fn weigh_some<'r>(sweep: &PreparedSweep, mut tasks: Vec<Task<'r>>) -> Result<Vec<Task<'r>>> {
    tasks.sort_by_key(|task| task.job.chain);
    let weighed = share_out(tasks.len() as u64, Vec::new, |weighed, index| {
        if sweep.options.stop.check().is_err() {
            return Ok(());
        }
        match tasks[index as usize].weighed(sweep) {
            Ok(task) => weighed.push(task),
            Err(error) if error.kind() == Kind::Interrupted => weighed.push(tasks[index as usize]),
            Err(error) => return Err(error),
        }
        Ok(())
    })?
    .concat();
    Ok(if weighed.is_empty() { tasks } else { weighed })
}

/// First one piece of each class, from the cheapest up, so that a costly one cannot keep the others
/// from being timed. Then each has a chance in proportion to its prediction.
fn order_of_trials(pieces: &[Piece]) -> Vec<usize> {
    let mut order: Vec<usize> = Vec::new();
    let mut classes: BTreeSet<Class> = BTreeSet::new();
    let (mut sums, mut sum): (Vec<f64>, f64) = (Vec::new(), 0.0);
    for (index, piece) in pieces.iter().enumerate() {
        if classes.insert(piece.class()) {
            order.push(index);
        }
        sum += piece.seconds;
        sums.push(sum);
    }
    order.sort_by(|a, b| pieces[*a].seconds.total_cmp(&pieces[*b].seconds));
    let mut chosen: BTreeSet<usize> = order.iter().copied().collect();
    for draw in 1..=MOST_TRIALS {
        let index = sums.partition_point(|it| *it < (draw as f64 * GOLDEN_STEP).fract() * sum);
        if index < pieces.len() && chosen.insert(index) {
            order.push(index);
        }
    }
    order
}
