//! Solves and simulates one job without storing it. The results equal those of the same job in a
//! sweep.

use crate::base::cancel::CancelToken;
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::progress::{Observer, Progress};
use crate::columns::Stat;
use crate::engine::RunOptions;
use crate::engine::roll::Kernel;
use crate::experiment::outputs::Outputs;
use crate::experiment::point::Point;
use crate::experiment::scope::Scope;
use crate::job::Job;
use crate::job::model::{Model, Simulator};
use crate::job::record::Record;
use crate::job::row::{RowSource, SummaryLayout, has_full_rounds};
use crate::job::solver::Solver;
use crate::model::params::PLAYERS;
use crate::model::simulation::Method;
use crate::model::simulation::Outcome;
use crate::param::settings::Settings;

/// Receives the outcomes of individual games, one batch at a time.
pub type OutcomeSink<'a> = &'a mut (dyn FnMut(&[Outcome]) -> Result<()> + Send);

pub struct SingleJob {
    pub point: Point,
    pub job: Job,
    kernel: Kernel,
}

pub struct SingleJobResult {
    pub record: Record,
    /// The job's row of the summary, by column.
    pub row: Vec<(String, Datum)>,
    /// The central 95% prediction interval for the longest of the simulated games.
    pub max_length_interval: Option<(f64, f64)>,
    /// The name of the `roll` kernel, if one was used.
    pub kernel: Option<&'static str>,
}

impl SingleJob {
    pub fn new(point: Point) -> Result<Self> {
        Ok(Self { job: Job::new(&point.settings)?, point, kernel: Kernel::from_env()? })
    }

    pub fn check_supports_each(&self) -> Result<()> {
        if self.job.simulation.method == Method::Crowd {
            let error = Error::input("`--each` lists single games, and `crowd` only counts them");
            return Err(error.hint("use `--method roll`"));
        }
        Ok(())
    }

    pub fn solve(
        &self,
        outputs: &Outputs,
        sink: Option<OutcomeSink<'_>>,
        observer: &dyn Observer,
        cancel: &CancelToken,
    ) -> Result<SingleJobResult> {
        let mut solved = Progress::with_observer(observer, "solving exactly", |_| {
            self.compute(outputs, sink, observer, cancel)
        })?;
        let scope = Scope { catalog: self.point.settings.catalog().clone(), vars: Vec::new() };
        let layout = SummaryLayout::new(&scope, outputs, false)?;
        let values = layout.row(&RowSource {
            point: &self.point,
            job: self.job.id(),
            features: &self.job.rules.features(),
            outcome: Ok(&solved.record),
            is_added: false,
            reference: None,
        });
        solved.row = layout.columns().into_iter().map(|column| column.name).zip(values).collect();
        Ok(solved)
    }

    /// Runs the engines. The result's `row` is left empty.
    fn compute(
        &self,
        outputs: &Outputs,
        sink: Option<OutcomeSink<'_>>,
        observer: &dyn Observer,
        cancel: &CancelToken,
    ) -> Result<SingleJobResult> {
        let (job, simulation) = (&self.job, &self.job.simulation);
        let model = Model::new(job, cancel)?;
        let mut solver = Solver::new(&model, cancel);
        let mut rounds_per_game = f64::INFINITY;
        if simulation.games > 0 {
            let cost = model.cost(job, self.kernel, cancel)?;
            if let Some(warning) = model.long_job_warning(job, cost, self.kernel, cancel) {
                observer.warning(&warning);
            }
            rounds_per_game = cost.rounds_per_game;
        }
        let simulator = model.simulator(job, self.kernel, cancel)?;
        let tally = Progress::with_observer(observer, "simulating", |progress| {
            progress.work.set(simulation.games as f64);
            let on_games = &|games: u64| {
                progress.games_done.add(games as f64);
                progress.work_done.add(games as f64);
            };
            let options = RunOptions { parallel: true, cancel, on_games, rounds_per_game };
            match (&simulator, sink) {
                (Simulator::Roll(engine), Some(sink)) => engine.simulate_each(options, sink),
                _ => simulator.simulate(options),
            }
        })?;
        let kernel = match &simulator {
            Simulator::Roll(engine) => Some(engine.kernel_name()),
            _ => None,
        };
        let simulated = solver.simulated_from_tally(job, tally);
        let record = solver.record(job, simulated, outputs.extras(simulation.seating.players))?;
        let mut max_length_interval: Option<(f64, f64)> = None;
        if simulation.games > 0 && !record.exact.is_endless {
            max_length_interval = solver.max_length_interval(job)?;
        }
        Ok(SingleJobResult { record, row: Vec::new(), max_length_interval, kernel })
    }
}

impl SingleJobResult {
    pub fn get(&self, column: &str) -> &Datum {
        self.row.iter().find(|(name, _)| name == column).map_or(&Datum::Null, |(_, datum)| datum)
    }

    /// Converts an exact quantile, or failing that the simulated one, from rounds to minutes. That
    /// is impossible if rounds get shorter as players finish.
    pub fn quantile_minutes(
        &self,
        stat: Stat,
        settings: &Settings,
        minutes_per_turn: f64,
    ) -> Option<f64> {
        let value = |stat: Stat| self.get(stat.name()).as_real();
        let rounds = value(stat).or_else(|| value(stat.simulated_counterpart()?))?;
        has_full_rounds(settings).then(|| rounds * settings.get(PLAYERS) as f64 * minutes_per_turn)
    }

    pub fn to_json(&self) -> serde_json::Map<String, serde_json::Value> {
        self.row.iter().map(|(name, datum)| (name.clone(), datum.to_json())).collect()
    }
}
