//! A job that is to be computed, with what it is predicted to cost.

use super::parts::Part;
use std::collections::HashSet;

use super::plan::{PlannedJob, PlannedRow};
use super::prepared::{Options, PreparedSweep};
use crate::base::error::Result;
use crate::base::forecast::{Class, Piece};
use crate::base::stop::Stop;
use crate::base::words::{duration, magnitude};
use crate::engine::cost::Cost;
use crate::engine::roll::Kernel;
use crate::job::Job;
use crate::job::model::Model;
use crate::model::simulation::Method;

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

/// `crowd` is advised only if it is predicted to be this many times as quick.
const LEAST_GAIN_OF_CROWD: f64 = 5.0;

/// Up to this many states, a job without games is over about as soon as its cost could be predicted.
const FEW_STATES: u32 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Task<'a> {
    pub row: &'a PlannedRow,
    pub job: &'a PlannedJob,
    pub cost: Cost,
    /// Its games are stored, and only the exact half is wanted.
    pub is_extension: bool,
    pub part: Part,
    /// The share of the job's games that this task plays, and that its cost is for.
    pub unplayed: f64,
}

impl<'a> Task<'a> {
    /// The kinds of [`Piece`].
    pub const SOLVING: u8 = 0;
    pub const SIMULATING: u8 = 1;

    /// Its cost is only a guess until it is [weighed](Self::weighed).
    pub fn new(row: &'a PlannedRow, job: &'a PlannedJob, is_extension: bool) -> Self {
        let cost = Cost::of_exact_alone(job.states.into());
        Self { row, job, cost, is_extension, part: Part::WHOLE, unplayed: 1.0 }
    }

    pub fn weighed(self, sweep: &PreparedSweep) -> Result<Self> {
        let Options { kernel, stop, .. } = &sweep.options;
        stop.check()?;
        if (self.is_extension || !self.job.has_games) && self.job.states <= FEW_STATES {
            return Ok(self);
        }
        let mut job = Job::new(&self.row.point(&sweep.experiment)?.settings)?;
        if self.is_extension {
            job.simulation.games = 0;
        }
        let mut cost = Model::predict(&job, *kernel, stop, |budget| {
            sweep.searches.model(self.job.chain, &job, budget, stop)
        })?;
        cost.simulation_seconds *= self.unplayed;
        cost.pieces = ((cost.pieces as f64 * self.unplayed) as u64).max(1);
        Ok(Self { cost, ..self })
    }

    pub fn is_worth_splitting(&self, total_seconds: f64) -> bool {
        let (seconds, pieces) = (self.cost.simulation_seconds, self.cost.pieces);
        let threads = rayon::current_num_threads() as u64;
        let share = seconds * threads as f64 / total_seconds;
        let is_large = seconds > LARGE_SECONDS || share > LARGE_SHARE;
        let is_straggler = share > STRAGGLER_SHARE && pieces > 1;
        seconds > LEAST_SPLIT_SECONDS
            && (is_straggler || (is_large && pieces >= PIECES_FOR_EACH_THREAD * threads))
    }
}

pub fn jobs_of(sweep: &PreparedSweep, tasks: &[Task<'_>]) -> Result<Vec<Job>> {
    let mut jobs: Vec<Job> = Vec::new();
    for task in tasks {
        let job = Job::new(&task.row.point(&sweep.experiment)?.settings)?;
        // A part is only played, so it needs no search for states to solve.
        let max_states = if task.part == Part::WHOLE { task.job.max_states.into() } else { 0 };
        jobs.push(Job { max_states, ..job });
    }
    Ok(jobs)
}

/// The work of tasks that have one chain, whose solution the later ones mostly reuse.
pub fn piece_of(tasks: &[Task<'_>]) -> Piece {
    const SHARE_NOT_REUSED: f64 = 0.25;
    let (mut exact, mut simulation) = (0.0, 0.0);
    for (index, task) in tasks.iter().enumerate() {
        exact += task.cost.exact_seconds * if index == 0 { 1.0 } else { SHARE_NOT_REUSED };
        simulation += task.cost.simulation_seconds;
    }
    let kind = if simulation > exact { Task::SIMULATING } else { Task::SOLVING };
    Piece { kind, seconds: exact + simulation }
}

pub fn seconds_of(tasks: &[Task<'_>]) -> f64 {
    tasks.iter().map(|task| task.cost.seconds()).sum()
}

/// Cuts the tasks into runs that have one chain. One of each class comes first, so that the time
/// left is soon known. Then come the longest, so that the short ones fill the gaps at the end.
pub fn batches<'t, 'r>(tasks: &'t mut [Task<'r>]) -> Vec<&'t [Task<'r>]> {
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
    let mut classes: HashSet<Class> = HashSet::new();
    let (firsts, others): (Vec<_>, Vec<_>) =
        batches.into_iter().partition(|batch| classes.insert(piece_of(batch).class()));
    [firsts, others].concat()
}

/// What to tell the user before a job that will take long.
pub fn long_job_warning(
    model: &Model,
    job: &Job,
    cost: Cost,
    kernel: Kernel,
    stop: &Stop,
) -> Option<String> {
    if let Some(why) = model.slowness(job, cost) {
        return Some(why);
    }
    let threads = (rayon::current_num_threads() as f64).min(cost.pieces as f64);
    let seconds = cost.simulation_seconds / threads;
    if seconds.is_nan() || seconds <= LONG_SECONDS {
        return None;
    }
    let is_crowd_quicker = job.simulation.method == Method::Roll
        && model
            .crowd_seconds(job, kernel, stop)
            .is_ok_and(|crowd| crowd * LEAST_GAIN_OF_CROWD < seconds);
    let advice = if is_crowd_quicker {
        "the method `crowd` gives a histogram with the same law, at a cost that hardly grows with \
         the games"
    } else {
        "lower `games` or `max_rounds` to shorten it"
    };
    let (games, time) = (magnitude(job.simulation.games as f64), duration(seconds));
    Some(format!("a job of {games} games will take about {time}; {advice}"))
}
