//! Computing the missing jobs on all the threads, and storing them as they finish.

use std::collections::{HashMap, HashSet};
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::cells::{Verdict, Verdicts};
use super::parts::{Part, StoringRoller};
use super::plan::PlannedRow;
use super::prepared::PreparedSweep;
use super::task::{Task, batches, jobs_of, long_job_warning, piece_of, seconds_of};
use crate::base::error::{Error, Result};
use crate::base::forecast::Piece;
use crate::base::progress::{Counter, Progress};
use crate::base::stop::Stop;
use crate::engine::{RunOptions, share_out};
use crate::job::Job;
use crate::job::model::Model;
use crate::job::record::{Missing, Record, SimulatedHalf};
use crate::job::solver::{Solver, record_of_fault};
use crate::model::simulation::JobId;
use crate::store::jobs::{BatchWriter, Index};

const FLUSH_EVERY: Duration = Duration::from_millis(800);
const CHECK_EVERY: Duration = Duration::from_millis(100);

/// Records hold whole histograms, so only so many are in memory at once.
const RECORDS_AT_ONCE: usize = 4096;

/// How many distinct jobs a run took from the store, and how many it computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub reused: usize,
    /// Those of the reused whose exact half was solved again.
    pub extended: usize,
    pub computed: usize,
    /// Those of the computed of which a shard played only its part.
    pub in_part: usize,
    /// The games that came from stored blocks.
    pub stored_games: f64,
}

/// Knows which jobs a run has dealt with, and what the store has of the others.
pub struct Ledger<'a> {
    sweep: &'a PreparedSweep,
    index: &'a Index,
    pub counts: Counts,
    seen: HashSet<JobId>,
    /// The jobs of which only a part is to be played.
    parts: HashMap<JobId, Part>,
    /// The verdicts of the jobs that this run has computed, if any cell will ask for them.
    verdicts: HashMap<JobId, Verdict>,
}

impl<'a> Ledger<'a> {
    pub fn new(sweep: &'a PreparedSweep, index: &'a Index) -> Self {
        let (counts, seen, parts, verdicts) = Default::default();
        Self { sweep, index, counts, seen, parts, verdicts }
    }

    pub fn with_parts(self, parts: HashMap<JobId, Part>) -> Self {
        Self { parts, ..self }
    }

    /// What must be computed for these rows. Each job is listed once in a run.
    pub fn unweighed_tasks<'r>(
        &mut self,
        rows: impl IntoIterator<Item = &'r PlannedRow>,
    ) -> Vec<Task<'r>> {
        let mut wanted: Vec<Task<'r>> = Vec::new();
        for row in rows {
            let Some(job) = row.job.as_ref().filter(|job| self.seen.insert(job.id)) else {
                continue;
            };
            let part = self.parts.get(&job.id).copied().unwrap_or(Part::WHOLE);
            let unplayed = part.unplayed_share(&self.index.blocks.usable(job.id));
            let playing = Task { part, unplayed, ..Task::new(row, job, false) };
            match self.sweep.missing(self.index, job) {
                // Its parts only need joining. They replace any record, since they may be `--fresh`.
                _ if unplayed == 0.0 && part == Part::WHOLE => {
                    self.counts.reused += 1;
                    wanted.push(playing);
                }
                Missing::Nothing => self.counts.reused += 1,
                Missing::ExactHalf if part.index > 0 => self.counts.reused += 1,
                Missing::Everything if unplayed == 0.0 => self.counts.reused += 1,
                Missing::ExactHalf => {
                    self.counts.reused += 1;
                    self.counts.extended += 1;
                    wanted.push(Task::new(row, job, true));
                }
                Missing::Everything => {
                    self.counts.computed += 1;
                    self.counts.in_part += usize::from(part != Part::WHOLE);
                    wanted.push(playing);
                }
            }
        }
        wanted
    }
}

impl Verdicts for Ledger<'_> {
    fn of(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<Verdict>>> {
        let mut verdicts: Vec<Option<Verdict>> = vec![None; rows.len()];
        let mut stored: Vec<(usize, JobId)> = Vec::new();
        for (slot, row) in rows.iter().enumerate() {
            let Some(job) = &row.job else { continue };
            if let Some(verdict) = self.verdicts.get(&job.id) {
                verdicts[slot] = Some(*verdict);
            } else if self.sweep.missing(self.index, job) == Missing::Nothing {
                stored.push((slot, job.id));
            }
        }
        for chunk in stored.chunks(RECORDS_AT_ONCE) {
            let jobs: Vec<JobId> = chunk.iter().map(|(_, job)| *job).collect();
            for ((slot, _), record) in chunk.iter().zip(self.index.read(&jobs)?) {
                verdicts[*slot] =
                    record.zip(rows[*slot].job).map(|(it, job)| Verdict::of(&it, &job));
            }
        }
        Ok(verdicts)
    }
}

pub struct Scheduler<'a> {
    pub ledger: Ledger<'a>,
    writer: &'a BatchWriter,
    progress: &'a Progress,
    stored_games: Counter,
    warned_of_long_job: Once,
    warned_of_fault: Once,
}

impl<'a> Scheduler<'a> {
    pub fn new(ledger: Ledger<'a>, writer: &'a BatchWriter, progress: &'a Progress) -> Self {
        Self {
            ledger,
            writer,
            progress,
            stored_games: Counter::default(),
            warned_of_long_job: Once::new(),
            warned_of_fault: Once::new(),
        }
    }

    pub fn counts(&self) -> Counts {
        Counts { stored_games: self.stored_games.get(), ..self.ledger.counts }
    }

    /// Computes what these rows lack.
    pub fn compute<'r>(&mut self, rows: impl IntoIterator<Item = &'r PlannedRow>) -> Result<()> {
        let (sweep, tasks) = (self.ledger.sweep, self.ledger.unweighed_tasks(rows));
        let tasks: Vec<Task<'_>> =
            tasks.into_par_iter().map(|task| task.weighed(sweep)).collect::<Result<_>>()?;
        let total_seconds = seconds_of(&tasks);
        let (progress, counts) = (self.progress, self.ledger.counts);
        progress.jobs.set(progress.jobs.get().max(progress.jobs_done.get() + tasks.len() as f64));
        progress.jobs_reused.set((counts.reused - counts.extended) as f64);

        let (split, mut whole): (Vec<Task<'_>>, Vec<Task<'_>>) =
            tasks.into_iter().partition(|task| task.is_worth_splitting(total_seconds));
        let batches = batches(&mut whole);
        let all = batches.iter().copied().chain(split.chunks(1));
        progress.forecast.schedule(all.map(piece_of));
        let mut verdicts = share_out(batches.len() as u64, Vec::new, |verdicts, batch| {
            self.run(batches[batch as usize], false, verdicts)
        })?
        .concat();
        for task in split {
            self.run(&[task], true, &mut verdicts)?;
        }
        self.ledger.verdicts.extend(verdicts);
        Ok(())
    }

    /// Runs tasks that have one chain, which is solved once for all of them.
    fn run(
        &self,
        tasks: &[Task<'_>],
        parallel: bool,
        verdicts: &mut Vec<(JobId, Verdict)>,
    ) -> Result<()> {
        let sweep = self.ledger.sweep;
        let (kernel, stop, piece) = (sweep.options.kernel, &sweep.options.stop, piece_of(tasks));
        let threads = if parallel { rayon::current_num_threads() as u64 } else { 1 };
        let threads = threads.min(tasks[0].cost.pieces).max(1) as usize;
        let stopwatch = self.progress.forecast.begin(piece, threads);
        let jobs = jobs_of(sweep, tasks)?;
        let model = sweep.searches.model(tasks[0].job.chain, &jobs[0], Model::budget(&jobs), stop);
        let mut solver =
            model.as_ref().map_err(Error::clone).and_then(|it| Solver::new(it, &jobs[0], stop));
        for (task, job) in tasks.iter().zip(&jobs) {
            stop.check()?;
            if let Ok(model) = &model
                && !self.warned_of_long_job.is_completed()
                && let Some(warning) = long_job_warning(model, job, task.cost, kernel, stop)
            {
                self.warned_of_long_job.call_once(|| sweep.options.observer.warning(&warning));
            }
            let games = job.simulation.games as f64 * task.unplayed;
            let share_of_game = task.cost.simulation_seconds / games.max(1.0) / piece.seconds;
            let on_games = &|games: u64| {
                self.progress.games_done.add(games as f64);
                if piece.kind == Task::SIMULATING {
                    stopwatch.advance(games as f64 * share_of_game);
                }
            };
            let rounds_a_game = task.cost.rounds_a_game;
            let options = RunOptions { kernel, parallel, stop, on_games, rounds_a_game };
            if let Some(record) = self.record(task, job, &mut solver, options)? {
                self.writer.add(&record)?;
                if !sweep.plan.cells.is_empty() {
                    verdicts.push((record.job, Verdict::of(&record, task.job)));
                }
            }
            self.progress.jobs_done.add(1.0);
        }
        Ok(())
    }

    /// `None` for a part, whose counts are stored as blocks.
    fn simulate(
        &self,
        task: &Task<'_>,
        job: &Job,
        solver: &Solver<'_>,
        options: RunOptions<'_>,
    ) -> Result<Option<SimulatedHalf>> {
        if task.job.rolled_games == 0 {
            return solver.simulate(job, options).map(Some);
        }
        let Ledger { sweep, index, .. } = self.ledger;
        let roller = StoringRoller {
            roller: solver.roller(job, options.kernel)?,
            job: job.id(),
            stored: &index.blocks,
            folder: sweep.folder.jobs(),
            options,
        };
        if task.part != Part::WHOLE {
            return roller.play_part(task.part).map(|()| None);
        }
        let (tally, stored_games) = roller.play_whole(sweep.options.observer.as_ref())?;
        self.stored_games.add(stored_games as f64);
        Ok(Some(solver.freshly_simulated(job, tally)))
    }

    /// A fault in a game's rules is a record too, so that its row is infeasible and the rest go on.
    fn record(
        &self,
        task: &Task<'_>,
        job: &Job,
        solver: &mut Result<Solver<'_>>,
        options: RunOptions<'_>,
    ) -> Result<Option<Record>> {
        let sweep = self.ledger.sweep;
        let mut extras = sweep.wanted(task.job).extras;
        let stored = if task.is_extension { self.ledger.index.read(&[job.id()])? } else { vec![] };
        let mut played = None;
        if let Some(stored) = stored.into_iter().flatten().next() {
            extras.include(&stored.extras);
            played = Some(stored.simulated).filter(|it| it.tally.games() == job.simulation.games);
        }
        let fault = match solver {
            Ok(solver) if played.is_some() => {
                return played.map(|simulated| solver.record(job, simulated, extras)).transpose();
            }
            Ok(solver) => match self.simulate(task, job, solver, options) {
                Ok(Some(simulated)) => return solver.record(job, simulated, extras).map(Some),
                Ok(None) => return Ok(None),
                Err(error) => error,
            },
            Err(error) => error.clone(),
        };
        let record = record_of_fault(job, &fault, played, extras)?;
        let warning = format!("a job is infeasible, as its row's `note` says: {fault}");
        self.warned_of_fault.call_once(|| sweep.options.observer.warning(&warning));
        Ok(Some(record))
    }
}

impl Verdicts for Scheduler<'_> {
    fn of(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<Verdict>>> {
        self.compute(rows)?;
        self.ledger.of(rows)
    }

    fn expect(&mut self, more: &[(PlannedRow, f64)]) {
        let mut tasks: Vec<(Task<'_>, f64)> = Vec::new();
        for (row, count) in more {
            tasks.extend(row.job.as_ref().map(|job| (Task::new(row, job, false), *count)));
        }
        tasks.sort_by_key(|(task, _)| task.job.chain);
        let mut pieces: Vec<(Piece, f64)> = Vec::new();
        let mut jobs = self.progress.jobs_done.get();
        // Cells whose last rows had one chain will go on sharing their solutions.
        for family in tasks.chunk_by(|a, b| a.0.job.chain == b.0.job.chain) {
            let (batch, counts): (Vec<Task<'_>>, Vec<f64>) = family.iter().copied().unzip();
            let (count, most) =
                (counts.iter().sum::<f64>(), counts.iter().fold(0.0, |a, b| b.max(a)));
            pieces.push((piece_of(&batch), f64::midpoint(most, count / batch.len() as f64)));
            jobs += count;
        }
        self.progress.jobs.set(jobs.round());
        self.progress.forecast.expect(&pieces);
    }
}

/// Runs `work`, while another thread keeps writing the finished jobs to the disk.
pub fn while_flushing<T>(
    writer: &BatchWriter,
    stop: &Stop,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let (working, done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let flusher = scope.spawn(move || {
            let mut last_flush = Instant::now();
            while done.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) {
                if stop.is_signalled() || last_flush.elapsed() >= FLUSH_EVERY {
                    last_flush = Instant::now();
                    writer.flush().inspect_err(|_| stop.after_failure())?;
                }
            }
            writer.flush()
        });
        let result = work();
        drop(working);
        // An error in writing comes first, since it may be what stopped the work.
        flusher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        result
    })
}
