//! For `--dry-run`: what is stored already, and the time and the disk space of the rest.

use std::time::Instant;

use super::prepared::PreparedSweep;
use super::schedule::{Counts, Ledger, Task, long_job_warning};
use super::shard::Shard;
use crate::base::error::{Kind, Result};
use crate::engine::RunOptions;
use crate::experiment::outputs::Lengths;
use crate::job::Job;
use crate::job::model::Model;
use crate::job::solver::Solver;
use crate::store::format::encode;

const SAMPLED_JOBS: usize = 32;

/// A sampled job plays only as many games as are predicted to take this long.
const SAMPLE_SECONDS: f64 = 0.02;

/// Sampling ends after this long, whatever the predictions were.
const ALL_SAMPLES_SECONDS: f64 = 2.0;

/// Sizes in Parquet, after compression, and of one length in the store.
const SUMMARY_ROW_BYTES: f64 = 130.0;
const LENGTH_ROW_BYTES: f64 = 10.0;
const STORED_LENGTH_BYTES: f64 = 12.0;

pub struct Estimate {
    pub counts: Counts,
    pub sampled: usize,
    /// On the threads of the current pool.
    pub seconds: f64,
    pub bytes: f64,
    pub warning: Option<String>,
}

struct TimedJob {
    predicted: f64,
    measured: f64,
    bytes: f64,
}

impl Estimate {
    pub fn of(sweep: &PreparedSweep, shard: Option<Shard>) -> Result<Self> {
        let index = sweep.reusable()?;
        let mut ledger = Ledger::new(sweep, &index);
        let mut tasks = ledger.tasks(shard.unwrap_or(Shard::WHOLE).rows(&sweep.plan))?;
        tasks.sort_by(|a, b| a.cost.seconds().total_cmp(&b.cost.seconds()));
        let stride = tasks.len().div_ceil(SAMPLED_JOBS).max(1);
        let started = Instant::now();
        let chosen = tasks
            .chunks(stride)
            .take_while(|_| started.elapsed().as_secs_f64() < ALL_SAMPLES_SECONDS);
        let samples: Vec<TimedJob> = chosen
            .map(|alike| sample_or_fault(sweep, &alike[alike.len() / 2]))
            .collect::<Result<_>>()?;
        let total = |part: fn(&TimedJob) -> f64| samples.iter().map(part).sum::<f64>();
        let predicted: f64 = tasks.iter().map(|task| task.cost.seconds()).sum();
        let pieces: u64 = tasks.iter().fold(0, |sum, task| sum.saturating_add(task.cost.pieces));
        let threads = (rayon::current_num_threads() as u64).min(pieces).max(1);
        let warning = match tasks.last() {
            Some(task) => long_job_warning(
                &Job::new(&task.row.point(&sweep.experiment)?.settings)?.simulation,
                task.cost,
            ),
            None => None,
        };
        Ok(Self {
            counts: ledger.counts,
            sampled: samples.len(),
            seconds: predicted * total(|it| it.measured)
                / total(|it| it.predicted)
                / threads as f64,
            bytes: total(|it| it.bytes) / samples.len() as f64 * tasks.len() as f64,
            warning,
        })
    }
}

/// A job whose rules fail takes no time or space to speak of.
fn sample_or_fault(sweep: &PreparedSweep, task: &Task<'_>) -> Result<TimedJob> {
    match sample(sweep, task) {
        Err(error) if error.kind() == Kind::Infeasible => {
            sweep.options.observer.warning(&format!("a job is infeasible: {error}"));
            Ok(TimedJob { predicted: task.cost.seconds(), measured: 0.0, bytes: SUMMARY_ROW_BYTES })
        }
        timed => timed,
    }
}

fn sample(sweep: &PreparedSweep, task: &Task<'_>) -> Result<TimedJob> {
    let started = Instant::now();
    let mut job = Job::new(&task.row.point(&sweep.experiment)?.settings)?;
    let (kernel, stop) = (sweep.options.kernel, &sweep.options.stop);
    let games = job.simulation.games;
    job.simulation.games = if task.is_extension { 0 } else { games };
    let model = Model::new(std::slice::from_ref(&job), stop)?;
    let mut cost = model.cost(&job, kernel, stop)?;
    while cost.simulation_seconds > SAMPLE_SECONDS {
        job.simulation.games = (job.simulation.games as f64
            * (SAMPLE_SECONDS / cost.simulation_seconds).min(0.5))
            as u64;
        cost = model.cost(&job, kernel, stop)?;
    }
    let mut solver = Solver::new(&model, &job, stop)?;
    let run_options = RunOptions {
        kernel: sweep.options.kernel,
        parallel: false,
        stop: &sweep.options.stop,
        on_games: &|_| (),
    };
    let simulated = solver.simulate(&job, run_options)?;
    let record = solver.record(&job, simulated, sweep.wanted(task.job).extras)?;
    let measured = started.elapsed().as_secs_f64();

    // More games have more lengths: nearly all of them, up to about the longest.
    let seen = record.simulated.tally.lengths.len() as f64;
    let longest = solver
        .distribution(&job)?
        .filter(|_| job.simulation.games < games)
        .and_then(|distribution| distribution.longest_of(games));
    let lengths = longest.map_or(seen, |(longest, _)| {
        longest.min(games as f64).min(job.simulation.max_rounds as f64).max(seen)
    });
    let listed = if sweep.experiment.outputs.lengths == Lengths::None {
        0.0
    } else {
        lengths.max(record.exact.listing.len() as f64)
    };
    let bytes = encode(&record).map_or(0, |bytes| bytes.len()) as f64
        + (lengths - seen) * STORED_LENGTH_BYTES
        + listed * LENGTH_ROW_BYTES
        + SUMMARY_ROW_BYTES;
    let predicted =
        if job.simulation.games == 0 { task.cost.exact_seconds } else { cost.seconds() };
    Ok(TimedJob { predicted, measured, bytes })
}
