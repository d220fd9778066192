//! Computes the missing jobs in parallel, and stores them as they finish.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::batch::{BatchHandler, run_batch};
use super::checkpoint::{CheckpointedSimulation, JobPart};
use super::order::{batches, coverage_key};
use super::plan::PlannedRow;
use super::precision::{JobSummary, SummarySource};
use super::prepared::PreparedSweep;
use super::task::{Task, build_jobs, predicted_seconds, work_item};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::forecast::{Stopwatch, WorkItem};
use crate::base::progress::{AtomicF64, Progress};
use crate::engine::tally::Tally;
use crate::engine::{RunOptions, parallel_fold};
use crate::job::Job;
use crate::job::model::Simulator;
use crate::job::record::{Missing, Record};
use crate::job::solver::Solver;
use crate::model::simulation::JobId;
use crate::store::folder::frozen_texts;
use crate::store::in_progress;
use crate::store::jobs::{BatchWriter, JobIndex};

const FLUSH_INTERVAL: Duration = Duration::from_millis(800);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Records contain whole histograms, so this limits how many are in memory at once.
const RECORDS_PER_CHUNK: usize = 4096;

/// How many distinct jobs a run took from the store, and how many it computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct JobCounts {
    pub reused: usize,
    /// The reused jobs whose exact results were recomputed.
    pub extended: usize,
    pub computed: usize,
    /// The computed jobs of which a shard simulated only its part.
    pub partial: usize,
    /// The games that came from stored blocks.
    pub stored_games: f64,
}

/// Tracks which jobs a run has handled, and what the store holds for the others.
pub struct JobTracker<'a> {
    sweep: &'a PreparedSweep,
    index: &'a JobIndex,
    pub counts: JobCounts,
    /// The jobs that this run has met, with the summaries of those that it has computed.
    seen: HashMap<JobId, Option<JobSummary>>,
    /// The jobs of which only a part is to be played.
    parts: HashMap<JobId, JobPart>,
}

impl<'a> JobTracker<'a> {
    pub fn new(sweep: &'a PreparedSweep, index: &'a JobIndex) -> Self {
        let (counts, seen, parts) = Default::default();
        Self { sweep, index, counts, seen, parts }
    }

    pub fn with_parts(self, parts: HashMap<JobId, JobPart>) -> Self {
        Self { parts, ..self }
    }

    /// The tasks that these rows need. Each job is returned only once per run.
    pub fn pending_tasks<'r>(
        &mut self,
        rows: impl IntoIterator<Item = &'r PlannedRow>,
    ) -> Vec<Task<'r>> {
        let mut pending: Vec<Task<'r>> = Vec::new();
        for row in rows {
            let Some(job) = &row.job else { continue };
            let Entry::Vacant(entry) = self.seen.entry(job.id) else { continue };
            entry.insert(None);
            let part = self.parts.get(&job.id).copied().unwrap_or(JobPart::WHOLE);
            let unplayed = part.unplayed_fraction(&self.index.blocks.usable(job.id));
            let simulation_task =
                Task { part, unplayed_fraction: unplayed, ..Task::new(row, job, false) };
            match self.sweep.missing(self.index, job) {
                // The parts only need merging. They replace any record, as they may be from
                // `--fresh`.
                _ if unplayed == 0.0 && part == JobPart::WHOLE => {
                    self.counts.reused += 1;
                    pending.push(simulation_task);
                }
                Missing::Nothing => self.counts.reused += 1,
                Missing::Exact if part.index > 0 => self.counts.reused += 1,
                Missing::Everything if unplayed == 0.0 => self.counts.reused += 1,
                Missing::Exact => {
                    self.counts.reused += 1;
                    self.counts.extended += 1;
                    pending.push(Task::new(row, job, true));
                }
                Missing::Everything => {
                    self.counts.computed += 1;
                    self.counts.partial += usize::from(part != JobPart::WHOLE);
                    pending.push(simulation_task);
                }
            }
        }
        pending
    }
}

impl SummarySource for JobTracker<'_> {
    fn summaries(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<JobSummary>>> {
        let mut summaries: Vec<Option<JobSummary>> = vec![None; rows.len()];
        let mut stored: Vec<(usize, JobId)> = Vec::new();
        for (slot, row) in rows.iter().enumerate() {
            let Some(job) = &row.job else { continue };
            if let Some(Some(summary)) = self.seen.get(&job.id) {
                summaries[slot] = Some(*summary);
            } else if self.sweep.missing(self.index, job) == Missing::Nothing {
                stored.push((slot, job.id));
            }
        }
        for chunk in stored.chunks(RECORDS_PER_CHUNK) {
            let jobs: Vec<JobId> = chunk.iter().map(|(_, job)| *job).collect();
            for ((slot, _), record) in chunk.iter().zip(self.index.read(&jobs)?) {
                summaries[*slot] =
                    record.zip(rows[*slot].job).map(|(it, job)| JobSummary::new(&it, &job));
            }
        }
        Ok(summaries)
    }
}

pub struct Scheduler<'a> {
    pub tracker: JobTracker<'a>,
    writer: &'a BatchWriter,
    progress: &'a Progress,
    stored_games: AtomicF64,
    /// Whether this run has marked its folder as in progress.
    has_marked_folder: bool,
    long_job_warned: Once,
    rule_error_warned: Once,
}

impl<'a> Scheduler<'a> {
    pub fn new(tracker: JobTracker<'a>, writer: &'a BatchWriter, progress: &'a Progress) -> Self {
        Self {
            tracker,
            writer,
            progress,
            stored_games: AtomicF64::default(),
            has_marked_folder: false,
            long_job_warned: Once::new(),
            rule_error_warned: Once::new(),
        }
    }

    pub fn counts(&self) -> JobCounts {
        JobCounts { stored_games: self.stored_games.get(), ..self.tracker.counts }
    }

    /// Computes the missing jobs of these rows.
    pub fn compute<'r>(&mut self, rows: impl IntoIterator<Item = &'r PlannedRow>) -> Result<()> {
        let (sweep, tasks) = (self.tracker.sweep, self.tracker.pending_tasks(rows));
        if !tasks.is_empty() && !std::mem::replace(&mut self.has_marked_folder, true) {
            in_progress::mark(&sweep.folder.0, &frozen_texts(&sweep.experiment)?)?;
        }
        let tasks: Vec<Task<'_>> = tasks
            .into_par_iter()
            .map(|task| task.with_predicted_cost(sweep))
            .collect::<Result<_>>()?;
        let total_seconds = predicted_seconds(&tasks);
        let (progress, counts) = (self.progress, self.tracker.counts);
        progress.jobs.set(progress.jobs.get().max(progress.jobs_done.get() + tasks.len() as f64));
        progress.jobs_reused.set((counts.reused - counts.extended) as f64);

        let (mut split, mut whole): (Vec<Task<'_>>, Vec<Task<'_>>) =
            tasks.into_iter().partition(|task| task.is_worth_splitting(total_seconds));
        split.sort_by_key(|task| coverage_key(&sweep.experiment, task));
        let batches = batches(&sweep.experiment, &mut whole);
        let all = batches.iter().copied().chain(split.chunks(1));
        progress.forecast.schedule(all.map(work_item));
        let mut summaries = parallel_fold(batches.len() as u64, Vec::new, |summaries, batch| {
            self.run(batches[batch as usize], false, summaries)
        })?
        .concat();
        for task in split {
            self.run(&[task], true, &mut summaries)?;
        }
        for (job, summary) in summaries {
            self.tracker.seen.insert(job, Some(summary));
        }
        Ok(())
    }

    /// Runs tasks that share a chain, which is solved only once.
    fn run(
        &self,
        tasks: &[Task<'_>],
        parallel: bool,
        summaries: &mut Vec<(JobId, JobSummary)>,
    ) -> Result<()> {
        let (sweep, item) = (self.tracker.sweep, work_item(tasks));
        let threads = if parallel { rayon::current_num_threads() as u64 } else { 1 };
        let threads = threads.min(tasks[0].cost.parallelism).max(1) as usize;
        let stopwatch = self.progress.forecast.begin(item, threads);
        let mut handler = StoringHandler { scheduler: self, parallel, item, stopwatch, summaries };
        run_batch(sweep, tasks, &build_jobs(sweep, tasks)?, &sweep.explorations, &mut handler)
    }
}

/// Plays the jobs of one batch in full, with checkpoints and progress, and stores them.
struct StoringHandler<'a> {
    scheduler: &'a Scheduler<'a>,
    parallel: bool,
    item: WorkItem,
    stopwatch: Stopwatch<'a>,
    summaries: &'a mut Vec<(JobId, JobSummary)>,
}

impl BatchHandler for StoringHandler<'_> {
    fn warn_if_long(&mut self, _job: &Job, warning: impl FnOnce() -> Option<String>) {
        let Scheduler { tracker, long_job_warned, .. } = self.scheduler;
        if !long_job_warned.is_completed()
            && let Some(warning) = warning()
        {
            long_job_warned.call_once(|| tracker.sweep.options.observer.warning(&warning));
        }
    }

    fn warn_infeasible(&mut self, error: &Error) {
        let Scheduler { tracker, rule_error_warned, .. } = self.scheduler;
        let warning = format!("a job is infeasible, as its row's `note` says: {error}");
        rule_error_warned.call_once(|| tracker.sweep.options.observer.warning(&warning));
    }

    fn stored(&self, job: &Job) -> Result<Option<Record>> {
        Ok(self.scheduler.tracker.index.read(&[job.id()])?.into_iter().flatten().next())
    }

    fn simulate(
        &mut self,
        task: &Task<'_>,
        job: &Job,
        simulator: Simulator<'_>,
    ) -> Result<Option<Tally>> {
        let JobTracker { sweep, index, .. } = self.scheduler.tracker;
        let games = job.simulation.games as f64 * task.unplayed_fraction;
        let fraction_per_game = task.cost.simulation_seconds / games.max(1.0) / self.item.seconds;
        let on_games = &|games: u64| {
            self.scheduler.progress.games_done.add(games as f64);
            if self.item.kind == Task::SIMULATING {
                self.stopwatch.advance(games as f64 * fraction_per_game);
            }
        };
        let options = RunOptions {
            parallel: self.parallel,
            cancel: &sweep.options.cancel,
            on_games,
            rounds_per_game: task.cost.rounds_per_game,
        };
        let Simulator::Roll(engine) = simulator else {
            return simulator.simulate(options).map(Some);
        };
        let (stored, folder) = (&index.blocks, sweep.folder.jobs_dir());
        let engine = CheckpointedSimulation { engine, job: job.id(), stored, folder, options };
        if task.part != JobPart::WHOLE {
            return engine.simulate_part(task.part).map(|()| None);
        }
        let (tally, stored_games) = engine.simulate_whole(sweep.options.observer.as_ref())?;
        self.scheduler.stored_games.add(stored_games as f64);
        Ok(Some(tally))
    }

    fn finish(
        &mut self,
        task: &Task<'_>,
        _job: &Job,
        record: Option<Record>,
        _solver: Option<&mut Solver<'_>>,
    ) -> Result<()> {
        let Scheduler { tracker, writer, progress, .. } = self.scheduler;
        if let Some(record) = record {
            writer.add(&record)?;
            if !tracker.sweep.plan.cells.is_empty() {
                self.summaries.push((record.job, JobSummary::new(&record, task.job)));
            }
        }
        progress.jobs_done.add(1.0);
        Ok(())
    }
}

impl SummarySource for Scheduler<'_> {
    fn summaries(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<JobSummary>>> {
        self.compute(rows)?;
        self.tracker.summaries(rows)
    }

    fn announce_upcoming(&mut self, upcoming: &[(PlannedRow, f64)]) {
        let mut tasks: Vec<(Task<'_>, f64)> = Vec::new();
        for (row, count) in upcoming {
            tasks.extend(row.job.as_ref().map(|job| (Task::new(row, job, false), *count)));
        }
        tasks.sort_by_key(|(task, _)| task.job.chain);
        let mut pieces: Vec<(WorkItem, f64)> = Vec::new();
        let mut jobs = self.progress.jobs_done.get();
        // Cells whose latest rows shared a chain will continue to share their solutions.
        for group in tasks.chunk_by(|a, b| a.0.job.chain == b.0.job.chain) {
            let (batch, counts): (Vec<Task<'_>>, Vec<f64>) = group.iter().copied().unzip();
            let (count, max_count) =
                (counts.iter().sum::<f64>(), counts.iter().fold(0.0, |a, b| b.max(a)));
            pieces.push((work_item(&batch), f64::midpoint(max_count, count / batch.len() as f64)));
            jobs += count;
        }
        self.progress.jobs.set(jobs.round());
        self.progress.forecast.set_expected(&pieces);
    }
}

/// Runs `work` while another thread periodically flushes the finished jobs to disk.
pub fn with_background_flush<T>(
    writer: &BatchWriter,
    cancel: &CancelToken,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let (working, done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let flusher = scope.spawn(move || {
            let mut last_flush = Instant::now();
            while done.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if cancel.is_signalled() || last_flush.elapsed() >= FLUSH_INTERVAL {
                    last_flush = Instant::now();
                    writer.flush().inspect_err(|_| cancel.cancel_on_failure())?;
                }
            }
            writer.flush()
        });
        let result = work();
        drop(working);
        // A write error takes precedence, since it may be what cancelled the work.
        flusher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        result
    })
}
