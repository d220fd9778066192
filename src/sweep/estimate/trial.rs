//! Some jobs computed for their time and their size alone. A long simulation is only begun.

use std::time::{Duration, Instant};

use crate::base::error::{Kind, Result};
use crate::base::progress::AtomicF64;
use crate::engine::RunOptions;
use crate::engine::tally::Tally;
use crate::experiment::outputs::Lengths;
use crate::job::Job;
use crate::job::cost::long_job_warning;
use crate::job::model::Model;
use crate::job::record::{Record, SimulatedResults};
use crate::job::solver::Solver;
use crate::store::format::encode;
use crate::sweep::precision::JobSummary;
use crate::sweep::prepared::PreparedSweep;
use crate::sweep::task::{Task, build_jobs};

/// A simulation is cut off at its first report of games after this long.
pub const TIME_SLICE: Duration = Duration::from_millis(30);

/// Sizes in Parquet, after compression, and of one length in the store.
pub const ROW_BYTES: f64 = 130.0;
const LENGTH_ROW_BYTES: f64 = 10.0;
const STORED_LENGTH_BYTES: f64 = 12.0;

/// Writing a row of the summary, and one of the lengths. A dry run writes nothing, so these two are
/// not measured.
pub const ROW_SECONDS: f64 = 20e-6;
const LENGTH_ROW_SECONDS: f64 = 0.5e-6;

#[derive(Default)]
pub struct Trial {
    /// On one thread, with every game.
    pub seconds: f64,
    pub table_seconds: f64,
    pub bytes: f64,
    /// If not, the sweep's stop came first, and `seconds` is the time until then.
    pub is_finished: bool,
    pub summaries: Vec<JobSummary>,
    pub warning: Option<String>,
}

impl Trial {
    /// The tasks have one chain.
    pub fn measure(sweep: &PreparedSweep, tasks: &[Task<'_>], with_games: bool) -> Result<Self> {
        let (mut trial, started) = (Self::default(), Instant::now());
        match trial.run(sweep, tasks, with_games) {
            Ok(()) => trial.is_finished = true,
            Err(error) if error.kind() == Kind::Interrupted => {}
            Err(error) if error.kind() == Kind::Infeasible => {
                trial.is_finished = true;
                trial.warning = Some(format!("a job is infeasible: {error}"));
            }
            Err(error) => return Err(error),
        }
        trial.seconds += started.elapsed().as_secs_f64();
        Ok(trial)
    }

    fn run(&mut self, sweep: &PreparedSweep, tasks: &[Task<'_>], with_games: bool) -> Result<()> {
        let (mut jobs, cancel) = (build_jobs(sweep, tasks)?, &sweep.options.cancel);
        for (job, task) in jobs.iter_mut().zip(tasks) {
            if task.is_extension || !with_games {
                job.simulation.games = 0;
            }
        }
        let model = Model::new(&jobs, cancel)?;
        let mut solver = Solver::new(&model, &jobs[0], cancel)?;
        for (task, job) in tasks.iter().zip(&jobs) {
            if self.warning.is_none() && job.simulation.games > 0 {
                self.warning =
                    long_job_warning(&model, job, task.cost, sweep.options.kernel, cancel);
            }
            let simulated = self.simulate(sweep, &solver, job, task)?;
            let record = solver.record(job, simulated, sweep.required_coverage(task.job).extras)?;
            self.summaries.push(JobSummary::new(&record, task.job));
            self.add_size(sweep, &mut solver, job, &record)?;
        }
        Ok(())
    }

    /// A simulation that is cut off gives no games, and adds the time that the rest would take.
    fn simulate(
        &mut self,
        sweep: &PreparedSweep,
        solver: &Solver<'_>,
        job: &Job,
        task: &Task<'_>,
    ) -> Result<SimulatedResults> {
        let (cancel, started) = (sweep.options.cancel.child(), Instant::now());
        let (played, games) = (AtomicF64::default(), job.simulation.games as f64);
        let on_games = &|more: u64| {
            played.add(more as f64);
            if started.elapsed() > TIME_SLICE && played.get() < games {
                cancel.cancel_on_failure();
            }
        };
        let options = RunOptions {
            kernel: sweep.options.kernel,
            parallel: false,
            cancel: &cancel,
            on_games,
            rounds_per_game: task.cost.rounds_per_game,
        };
        match solver.simulate(job, options) {
            Err(error) if error.kind() == Kind::Interrupted && played.get() > 0.0 => {
                self.seconds += started.elapsed().as_secs_f64()
                    * (games * task.unplayed_fraction / played.get() - 1.0);
                self.is_finished = true;
                let tally = Tally::new(job.simulation.seating.players);
                Ok(SimulatedResults { tally, ..SimulatedResults::default() })
            }
            simulated => simulated,
        }
    }

    fn add_size(
        &mut self,
        sweep: &PreparedSweep,
        solver: &mut Solver<'_>,
        job: &Job,
        record: &Record,
    ) -> Result<()> {
        let (tally, games) = (&record.simulated.tally, job.simulation.games);
        let seen = tally.lengths.len() as f64;
        let mut lengths = seen;
        // All the games would have nearly every length, up to about the longest.
        if tally.games() < games
            && let Some((longest, _)) =
                solver.distribution(job)?.and_then(|it| it.max_length_interval(games))
        {
            lengths = longest.min(games as f64).min(job.simulation.max_rounds as f64);
        }
        let mut listed = lengths.max(record.exact.pmf.len() as f64);
        if sweep.experiment.outputs.lengths == Lengths::None {
            listed = 0.0;
        }
        self.bytes += encode(record).map_or(0, |bytes| bytes.len()) as f64
            + (lengths - seen) * STORED_LENGTH_BYTES
            + listed * LENGTH_ROW_BYTES
            + ROW_BYTES;
        self.table_seconds += listed * LENGTH_ROW_SECONDS;
        Ok(())
    }
}
