//! Computing the missing jobs on all the threads, and storing them as they finish.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::plan::PlannedRow;
use super::progress::Progress;
use super::shard::Shard;
use super::solver::{Solver, long_job_warning};
use super::{Counts, PreparedSweep};
use crate::base::error::Result;
use crate::engine::cost::Cost;
use crate::engine::tally::Tally;
use crate::engine::{RunOptions, share_out};
use crate::job::Job;
use crate::store::jobs::{BatchWriter, Index};

const FLUSH_EVERY: Duration = Duration::from_millis(800);

/// Threads wait for each other at the end of a split job, so a shorter one is never split.
const LEAST_SPLIT_SECONDS: f64 = 0.01;

/// A job is large if it takes this long, or this share of a thread's work. A large job is split if
/// it has pieces for all the threads.
const LARGE_SECONDS: f64 = 1.0;
const LARGE_SHARE: f64 = 1.0 / 32.0;
const PIECES_FOR_EACH_THREAD: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub struct Task<'a> {
    pub row: &'a PlannedRow,
    pub cost: Cost,
    /// Its games are stored, and only more exact figures are wanted.
    pub is_extension: bool,
}

pub fn missing_tasks<'a>(
    sweep: &'a PreparedSweep,
    index: &Index,
    shard: Option<Shard>,
) -> Result<(Vec<Task<'a>>, Counts)> {
    let own = || sweep.plan.jobs().filter(|row| shard.is_none_or(|shard| shard.has(row.job)));
    let missing: Vec<&PlannedRow> =
        own().filter(|row| sweep.options.fresh || !index.is_complete(row.job)).collect();
    let task = |row: &'a PlannedRow| {
        sweep.options.stop.check()?;
        let settings = row.point(&sweep.experiment)?.settings;
        let is_extension = !sweep.options.fresh && index.get(row.job).is_some();
        let job = Job::new(&settings)?;
        let cost = if is_extension || job.simulation.games == 0 {
            Cost::of_exact_alone(job.rules.state_count_hint())
        } else {
            Cost::predict(&job.rules.table(), &job.simulation, sweep.options.kernel)
        };
        Ok(Task { row, cost, is_extension })
    };
    let tasks: Vec<Task<'a>> = missing.into_par_iter().map(task).collect::<Result<_>>()?;
    let extended = tasks.iter().filter(|task| task.is_extension).count();
    let computed = tasks.len() - extended;
    Ok((tasks, Counts { reused: own().count() - computed, extended, computed }))
}

/// Returns the files that it wrote.
pub fn compute(
    sweep: &PreparedSweep,
    index: &Index,
    tasks: &[Task<'_>],
    counts: Counts,
) -> Result<Vec<PathBuf>> {
    let total_seconds: f64 = tasks.iter().map(|task| task.cost.seconds()).sum();
    let threads = rayon::current_num_threads();
    // Splitting is also better than one thread working on a job long after the others are done.
    let is_split = |task: &&Task<'_>| {
        let (seconds, pieces) = (task.cost.simulation_seconds, task.cost.pieces);
        let share = seconds * threads as f64 / total_seconds;
        let is_large = seconds > LARGE_SECONDS || share > LARGE_SHARE;
        let is_straggler = share > 0.5 && pieces > 1;
        seconds > LEAST_SPLIT_SECONDS
            && (is_straggler || (is_large && pieces >= PIECES_FOR_EACH_THREAD * threads as u64))
    };
    let (split, mut whole): (Vec<&Task<'_>>, Vec<&Task<'_>>) = tasks.iter().partition(is_split);
    // Longest first, so that the short ones fill the gaps at the end.
    whole.sort_by(|a, b| b.cost.seconds().total_cmp(&a.cost.seconds()));

    let writer = BatchWriter::new(&sweep.folder.jobs());
    let progress = Progress::new(
        tasks.len() as u64,
        counts.reused - counts.extended,
        total_seconds,
        sweep.options.quiet,
    );
    let worker = Worker { sweep, index, writer: &writer, progress: &progress };
    let mut last_flush = Instant::now();
    let keep_safe = || {
        if sweep.options.stop.is_signalled() || last_flush.elapsed() >= FLUSH_EVERY {
            last_flush = Instant::now();
            writer.flush().inspect_err(|_| sweep.options.stop.after_failure())?;
        }
        Ok(())
    };
    let result = progress.watch(keep_safe, || {
        share_out(whole.len() as u64, || (), |(), task| worker.run(whole[task as usize], false))?;
        split.iter().try_for_each(|task| worker.run(task, true))
    });
    writer.flush().and(result).map(|()| writer.into_files())
}

struct Worker<'a> {
    sweep: &'a PreparedSweep,
    index: &'a Index,
    writer: &'a BatchWriter,
    progress: &'a Progress,
}

impl Worker<'_> {
    fn run(&self, task: &Task<'_>, parallel: bool) -> Result<()> {
        let PreparedSweep { experiment, options, .. } = self.sweep;
        options.stop.check()?;
        let job = Job::new(&task.row.point(experiment)?.settings)?;
        long_job_warning(&job.simulation, task.cost)
            .iter()
            .for_each(|warning| self.progress.warn_once(warning));
        let table = job.rules.table();
        let mut solver = Solver::new(&job, &table);
        let stored: Option<Tally> = match task.is_extension {
            true => self.index.read(&[job.id()])?.pop().flatten().map(|record| record.tally),
            false => None,
        };
        let seconds_a_game = task.cost.simulation_seconds / job.simulation.games as f64;
        let on_games = |games: u64| self.progress.add_games(games, games as f64 * seconds_a_game);
        let run_options = RunOptions {
            kernel: options.kernel,
            parallel,
            stop: &options.stop,
            on_games: &on_games,
        };
        let tally = stored.map_or_else(|| solver.simulate(run_options), Ok)?;
        self.writer.add(&solver.record(tally, self.sweep.extras()))?;
        self.progress.add_job(task.cost.exact_seconds);
        Ok(())
    }
}
