//! Runs sample jobs only to measure their time and size. A long simulation is cancelled early and
//! its time is extrapolated.

use std::time::{Duration, Instant};

use crate::base::error::{Error, Kind, Result};
use crate::base::progress::AtomicF64;
use crate::engine::RunOptions;
use crate::engine::tally::Tally;
use crate::experiment::outputs::Lengths;
use crate::job::Job;
use crate::job::cost::rates;
use crate::job::model::Simulator;
use crate::job::model::exploration_cache::ExplorationCache;
use crate::job::record::Record;
use crate::job::solver::Solver;
use crate::store::format::encode;
use crate::sweep::batch::{BatchHandler, run_batch};
use crate::sweep::precision::JobSummary;
use crate::sweep::prepared::PreparedSweep;
use crate::sweep::task::{Task, build_jobs};

/// A simulation is cancelled at its first progress report after this long.
pub const TIME_SLICE: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Trial {
    /// The single-threaded time, extrapolated to all the games.
    pub seconds: f64,
    pub table_seconds: f64,
    pub bytes: f64,
    /// If false, the deadline came first, and `seconds` is the time until then.
    pub is_finished: bool,
    pub summaries: Vec<JobSummary>,
    pub warning: Option<String>,
}

impl Trial {
    /// Runs tasks that share a chain, until the deadline cancels the sweep's token.
    pub fn measure(sweep: &PreparedSweep, tasks: &[Task<'_>], with_games: bool) -> Result<Self> {
        let (mut trial, started) = (Self::default(), Instant::now());
        let mut jobs = build_jobs(sweep, tasks)?;
        for (job, task) in jobs.iter_mut().zip(tasks) {
            if task.is_extension || !with_games {
                job.simulation.games = 0;
            }
        }
        // With an empty cache, the time includes an exploration that fails.
        let explorations = ExplorationCache::default();
        let mut handler = MeasuringHandler { sweep, trial: &mut trial };
        match run_batch(sweep, tasks, &jobs, &explorations, &mut handler) {
            Ok(()) => trial.is_finished = true,
            Err(error) if error.kind() == Kind::Interrupted => {}
            Err(error) => return Err(error),
        }
        trial.seconds += started.elapsed().as_secs_f64();
        Ok(trial)
    }
}

struct MeasuringHandler<'a> {
    sweep: &'a PreparedSweep,
    trial: &'a mut Trial,
}

impl BatchHandler for MeasuringHandler<'_> {
    fn warn_if_long(&mut self, job: &Job, warning: impl FnOnce() -> Option<String>) {
        if self.trial.warning.is_none() && job.simulation.games > 0 {
            self.trial.warning = warning();
        }
    }

    fn warn_infeasible(&mut self, error: &Error) {
        self.trial.warning = Some(format!("a job is infeasible: {error}"));
    }

    /// A cancelled simulation returns an empty tally, and adds the time that the rest would take.
    fn simulate(
        &mut self,
        task: &Task<'_>,
        job: &Job,
        simulator: Simulator<'_>,
    ) -> Result<Option<Tally>> {
        let Self { sweep, trial } = self;
        let (cancel, started) = (sweep.options.cancel.child(), Instant::now());
        let (played, games) = (AtomicF64::default(), job.simulation.games as f64);
        let on_games = &|more: u64| {
            played.add(more as f64);
            if started.elapsed() > TIME_SLICE && played.get() < games {
                cancel.cancel_on_failure();
            }
        };
        let options = RunOptions {
            parallel: false,
            cancel: &cancel,
            on_games,
            rounds_per_game: task.cost.rounds_per_game,
        };
        match simulator.simulate(options) {
            Err(error) if error.kind() == Kind::Interrupted && played.get() > 0.0 => {
                trial.seconds += started.elapsed().as_secs_f64()
                    * (games * task.unplayed_fraction / played.get() - 1.0);
                trial.is_finished = true;
                Ok(Some(Tally::new(job.simulation.seating.players)))
            }
            tally => tally.map(Some),
        }
    }

    fn finish(
        &mut self,
        task: &Task<'_>,
        job: &Job,
        record: Option<Record>,
        solver: Option<&mut Solver<'_>>,
    ) -> Result<()> {
        let (Self { sweep, trial }, Some(record)) = (self, &record) else { return Ok(()) };
        trial.summaries.push(JobSummary::new(record, task.job));
        let (tally, games) = (&record.simulated.tally, job.simulation.games);
        let seen = tally.lengths.len() as f64;
        let mut lengths = seen;
        // A full simulation would see nearly every length up to about its maximum.
        if tally.games() < games
            && record.infeasible_reason().is_none()
            && let Some(solver) = solver
            && let Some((longest, _)) = solver.max_length_interval(job)?
        {
            lengths = longest.min(games as f64).min(job.simulation.max_rounds as f64);
        }
        let mut listed = lengths.max(record.exact.pmf.len() as f64);
        if sweep.experiment.outputs.lengths == Lengths::None {
            listed = 0.0;
        }
        trial.bytes += encode(record).map_or(0, |bytes| bytes.len()) as f64
            + (lengths - seen) * rates::BYTES_PER_STORED_LENGTH
            + listed * rates::BYTES_PER_LENGTH_ROW
            + rates::BYTES_PER_ROW;
        trial.table_seconds += listed * rates::SECONDS_PER_LENGTH_ROW;
        Ok(())
    }
}
