//! Computing the missing jobs on all the threads, and storing them as they finish.

use std::collections::{HashMap, HashSet};
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::cells::{Verdict, Verdicts};
use super::plan::{PlannedJob, PlannedRow};
use super::prepared::PreparedSweep;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::stop::Stop;
use crate::base::words::{duration, magnitude};
use crate::engine::cost::Cost;
use crate::engine::{RunOptions, share_out};
use crate::job::Job;
use crate::job::model::Model;
use crate::job::record::{Missing, Record};
use crate::job::solver::{Solver, record_of_fault};
use crate::model::simulation::{JobId, Method, Simulation};
use crate::store::jobs::{BatchWriter, Index};

const FLUSH_EVERY: Duration = Duration::from_millis(800);
const CHECK_EVERY: Duration = Duration::from_millis(100);

/// Threads wait for each other at the end of a split job, so a shorter one is never split. Jobs
/// that share a token's solution stay on one thread for about as long.
const LEAST_SPLIT_SECONDS: f64 = 0.01;

/// A job is large if it takes this long, or this share of a thread's work. A large job is split if
/// it has pieces for all the threads.
const LARGE_SECONDS: f64 = 1.0;
const LARGE_SHARE: f64 = 1.0 / 32.0;
const PIECES_FOR_EACH_THREAD: u64 = 16;

/// A job with this share of a thread's work would go on long after the others are done.
const STRAGGLER_SHARE: f64 = 0.5;

/// A job that is predicted to take longer than this says so at its start.
const LONG_SECONDS: f64 = 1800.0;

/// Records hold whole histograms, so only so many are in memory at once.
const RECORDS_AT_ONCE: usize = 4096;

/// How many distinct jobs a run took from the store, and how many it computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub reused: usize,
    /// Those of the reused whose exact half was solved again.
    pub extended: usize,
    pub computed: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Task<'a> {
    pub row: &'a PlannedRow,
    pub job: &'a PlannedJob,
    pub cost: Cost,
    /// Its games are stored, and only the exact half is wanted.
    pub is_extension: bool,
}

/// Knows which jobs a run has dealt with, and what the store has of the others.
pub struct Ledger<'a> {
    sweep: &'a PreparedSweep,
    index: &'a Index,
    pub counts: Counts,
    seen: HashSet<JobId>,
    /// The verdicts of the jobs that this run has computed, if any cell will ask for them.
    verdicts: HashMap<JobId, Verdict>,
}

impl<'a> Ledger<'a> {
    pub fn new(sweep: &'a PreparedSweep, index: &'a Index) -> Self {
        let (counts, seen, verdicts) = Default::default();
        Self { sweep, index, counts, seen, verdicts }
    }

    /// What must be computed for these rows. Each job is listed once in a run.
    pub fn tasks<'r>(
        &mut self,
        rows: impl IntoIterator<Item = &'r PlannedRow>,
    ) -> Result<Vec<Task<'r>>> {
        let mut wanted: Vec<(&PlannedRow, &PlannedJob, bool)> = Vec::new();
        for row in rows {
            let Some(job) = row.job.as_ref().filter(|job| self.seen.insert(job.id)) else {
                continue;
            };
            match self.sweep.missing(self.index, job) {
                Missing::Nothing => self.counts.reused += 1,
                Missing::ExactHalf => {
                    self.counts.reused += 1;
                    self.counts.extended += 1;
                    wanted.push((row, job, true));
                }
                Missing::Everything => {
                    self.counts.computed += 1;
                    wanted.push((row, job, false));
                }
            }
        }
        let sweep = self.sweep;
        wanted.into_par_iter().map(|(row, job, it)| Task::new(sweep, row, job, it)).collect()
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
                verdicts[*slot] = record.as_ref().map(Verdict::of);
            }
        }
        Ok(verdicts)
    }
}

impl<'a> Task<'a> {
    fn new(
        sweep: &PreparedSweep,
        row: &'a PlannedRow,
        job: &'a PlannedJob,
        is_extension: bool,
    ) -> Result<Self> {
        sweep.options.stop.check()?;
        let cost = if is_extension || !job.has_games {
            Cost::of_exact_alone(job.states.into())
        } else {
            let job = Job::new(&row.point(&sweep.experiment)?.settings)?;
            Model::predict(&job, sweep.options.kernel, &sweep.options.stop)?
        };
        Ok(Self { row, job, cost, is_extension })
    }

    fn is_worth_splitting(&self, total_seconds: f64) -> bool {
        let (seconds, pieces) = (self.cost.simulation_seconds, self.cost.pieces);
        let threads = rayon::current_num_threads() as u64;
        let share = seconds * threads as f64 / total_seconds;
        let is_large = seconds > LARGE_SECONDS || share > LARGE_SHARE;
        let is_straggler = share > STRAGGLER_SHARE && pieces > 1;
        seconds > LEAST_SPLIT_SECONDS
            && (is_straggler || (is_large && pieces >= PIECES_FOR_EACH_THREAD * threads))
    }
}

pub struct Scheduler<'a> {
    pub ledger: Ledger<'a>,
    writer: &'a BatchWriter,
    progress: &'a Progress,
    warned_of_long_job: Once,
    warned_of_fault: Once,
}

impl<'a> Scheduler<'a> {
    pub fn new(ledger: Ledger<'a>, writer: &'a BatchWriter, progress: &'a Progress) -> Self {
        Self {
            ledger,
            writer,
            progress,
            warned_of_long_job: Once::new(),
            warned_of_fault: Once::new(),
        }
    }

    /// Computes what these rows lack.
    pub fn compute<'r>(&mut self, rows: impl IntoIterator<Item = &'r PlannedRow>) -> Result<()> {
        let tasks = self.ledger.tasks(rows)?;
        let total_seconds = seconds_of(&tasks);
        let (progress, counts) = (self.progress, self.ledger.counts);
        progress.jobs.set(progress.jobs.get().max(progress.jobs_done.get() + tasks.len() as f64));
        progress.work.set(progress.work.get().max(progress.work_done.get() + total_seconds));
        progress.jobs_reused.set((counts.reused - counts.extended) as f64);

        let (split, mut whole): (Vec<Task<'_>>, Vec<Task<'_>>) =
            tasks.into_iter().partition(|task| task.is_worth_splitting(total_seconds));
        let batches = batches(&mut whole);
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
        let mut jobs: Vec<Job> = Vec::new();
        for task in tasks {
            let job = Job::new(&task.row.point(&sweep.experiment)?.settings)?;
            jobs.push(Job { max_states: task.job.max_states.into(), ..job });
        }
        let stop = &sweep.options.stop;
        let model = Model::new(&jobs, stop);
        let mut solver =
            model.as_ref().map_err(Error::clone).and_then(|it| Solver::new(it, &jobs[0], stop));
        for (task, job) in tasks.iter().zip(&jobs) {
            stop.check()?;
            let slowness = model.as_ref().ok().and_then(|model| model.slowness(job, task.cost));
            if let Some(warning) = slowness.or_else(|| long_job_warning(&job.simulation, task.cost))
            {
                self.warned_of_long_job.call_once(|| sweep.options.observer.warning(&warning));
            }
            let record = self.record(task, job, &mut solver, parallel)?;
            self.writer.add(&record)?;
            if !sweep.plan.cells.is_empty() {
                verdicts.push((record.job, Verdict::of(&record)));
            }
            self.progress.jobs_done.add(1.0);
            self.progress.work_done.add(task.cost.exact_seconds);
        }
        Ok(())
    }

    /// A fault in a game's rules is a record too, so that its row is infeasible and the rest go on.
    fn record(
        &self,
        task: &Task<'_>,
        job: &Job,
        solver: &mut Result<Solver<'_>>,
        parallel: bool,
    ) -> Result<Record> {
        let sweep = self.ledger.sweep;
        let mut extras = sweep.wanted(task.job).extras;
        let stored = if task.is_extension { self.ledger.index.read(&[job.id()])? } else { vec![] };
        let mut played = None;
        if let Some(stored) = stored.into_iter().flatten().next() {
            extras.include(&stored.extras);
            played = Some(stored.simulated).filter(|it| it.tally.games() == job.simulation.games);
        }
        let fault = match solver {
            Ok(solver) => {
                let seconds_a_game = task.cost.simulation_seconds / job.simulation.games as f64;
                let on_games = &|games: u64| {
                    self.progress.games_done.add(games as f64);
                    self.progress.work_done.add(games as f64 * seconds_a_game);
                };
                let (kernel, stop) = (sweep.options.kernel, &sweep.options.stop);
                let options = RunOptions { kernel, parallel, stop, on_games };
                match played.take().map_or_else(|| solver.simulate(job, options), Ok) {
                    Ok(simulated) => return solver.record(job, simulated, extras),
                    Err(error) => error,
                }
            }
            Err(error) => error.clone(),
        };
        let record = record_of_fault(job, &fault, played, extras)?;
        let warning = format!("a job is infeasible, as its row's `note` says: {fault}");
        self.warned_of_fault.call_once(|| sweep.options.observer.warning(&warning));
        Ok(record)
    }
}

impl Verdicts for Scheduler<'_> {
    fn of(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<Verdict>>> {
        self.compute(rows)?;
        self.ledger.of(rows)
    }

    fn expect(&mut self, more: &[(PlannedRow, f64)]) {
        let (mut jobs, mut work) = (self.progress.jobs_done.get(), self.progress.work_done.get());
        for (row, count) in more {
            let Some(job) = row.job else { continue };
            jobs += count;
            work += count * Cost::of_exact_alone(job.states.into()).seconds();
        }
        self.progress.jobs.set(jobs.round());
        self.progress.work.set(work);
    }
}

fn seconds_of(tasks: &[Task<'_>]) -> f64 {
    tasks.iter().map(|task| task.cost.seconds()).sum()
}

/// Cuts the tasks into runs that have one chain. The longest come first, so that the short ones
/// fill the gaps at the end.
fn batches<'t, 'r>(tasks: &'t mut [Task<'r>]) -> Vec<&'t [Task<'r>]> {
    const MOST_IN_BATCH: usize = 256;
    tasks.sort_by_key(|task| task.job.chain);
    let mut batches: Vec<&[Task<'r>]> = Vec::new();
    for mut rest in tasks.chunk_by(|a, b| a.job.chain == b.job.chain) {
        while !rest.is_empty() {
            let limit = LEAST_SPLIT_SECONDS.max(rest[0].cost.exact_seconds);
            let (mut count, mut seconds) = (1, rest[0].cost.simulation_seconds);
            while count < rest.len().min(MOST_IN_BATCH) && seconds < limit {
                seconds += rest[count].cost.simulation_seconds;
                count += 1;
            }
            batches.push(&rest[..count]);
            rest = &rest[count..];
        }
    }
    batches.sort_by_cached_key(|batch| std::cmp::Reverse((1e9 * seconds_of(batch)) as u64));
    batches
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

/// What to tell the user before a job that will take long.
pub fn long_job_warning(simulation: &Simulation, cost: Cost) -> Option<String> {
    let threads = (rayon::current_num_threads() as f64).min(cost.pieces as f64);
    let seconds = cost.simulation_seconds / threads;
    if seconds.is_nan() || seconds <= LONG_SECONDS {
        return None;
    }
    let advice = if simulation.method == Method::Roll && !simulation.seating.bump {
        "the method `crowd` gives a histogram with the same law, at a cost that hardly grows with \
         the games"
    } else {
        "lower `games` or `max_rounds` to shorten it"
    };
    let (games, time) = (magnitude(simulation.games as f64), duration(seconds));
    Some(format!("a job of {games} games will take about {time}; {advice}"))
}
