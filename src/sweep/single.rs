//! One job on its own, with no files. It gives the figures of the same job in a sweep.

use super::task::long_job_warning;
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::progress::{Observer, Progress};
use crate::base::stop::Stop;
use crate::engine::RunOptions;
use crate::engine::roll::Kernel;
use crate::engine::tally::Outcome;
use crate::experiment::outputs::Outputs;
use crate::experiment::point::Point;
use crate::experiment::scope::Scope;
use crate::job::Job;
use crate::job::model::Model;
use crate::job::record::{Record, SimulatedHalf};
use crate::job::solver::Solver;
use crate::model::simulation::Method;
use crate::store::summary::{RowSource, SummaryLayout};

/// Takes the outcomes of some more games.
pub type EachGame<'a> = &'a mut (dyn FnMut(&[Outcome]) -> Result<()> + Send);

pub struct Single {
    pub point: Point,
    pub job: Job,
    kernel: Kernel,
}

pub struct Solved {
    pub record: Record,
    /// The job's row of the summary, by column.
    pub row: Vec<(String, Datum)>,
    /// Where the longest of the simulated games is expected, 19 times in 20.
    pub longest: Option<(f64, f64)>,
    /// The kernel that threw the dice, if any were.
    pub kernel: Option<&'static str>,
}

impl Single {
    pub fn new(point: Point) -> Result<Self> {
        Ok(Self { job: Job::new(&point.settings)?, point, kernel: Kernel::choose()? })
    }

    pub fn check_has_single_games(&self) -> Result<()> {
        if self.job.simulation.method == Method::Crowd {
            let error = Error::input("`--each` lists single games, and `crowd` only counts them");
            return Err(error.hint("use `--method roll`"));
        }
        Ok(())
    }

    pub fn solve(
        &self,
        outputs: &Outputs,
        each: Option<EachGame<'_>>,
        observer: &dyn Observer,
        stop: &Stop,
    ) -> Result<Solved> {
        let mut solved = Progress::watched(observer, "solving exactly", |_| {
            self.compute(outputs, each, observer, stop)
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

    /// The answer, without its row.
    fn compute(
        &self,
        outputs: &Outputs,
        each: Option<EachGame<'_>>,
        observer: &dyn Observer,
        stop: &Stop,
    ) -> Result<Solved> {
        let (job, simulation) = (&self.job, &self.job.simulation);
        let model = Model::new(std::slice::from_ref(job), stop)?;
        let mut solver = Solver::new(&model, job, stop)?;
        let mut rounds_a_game = f64::INFINITY;
        if simulation.games > 0 {
            let cost = model.cost(job, self.kernel, stop)?;
            if let Some(warning) = long_job_warning(&model, job, cost, self.kernel, stop) {
                observer.warning(&warning);
            }
            rounds_a_game = cost.rounds_a_game;
        }
        let (simulated, kernel) = Progress::watched(observer, "simulating", |progress| {
            progress.work.set(simulation.games as f64);
            let on_games = &|games: u64| {
                progress.games_done.add(games as f64);
                progress.work_done.add(games as f64);
            };
            let kernel = self.kernel;
            self.simulate(
                &solver,
                each,
                RunOptions { kernel, parallel: true, stop, on_games, rounds_a_game },
            )
        })?;
        let record = solver.record(job, simulated, outputs.extras(simulation.seating.players))?;
        let mut longest: Option<(f64, f64)> = None;
        if simulation.games > 0 && !record.exact.is_endless {
            longest = solver.distribution(job)?.and_then(|it| it.longest_of(simulation.games));
        }
        Ok(Solved { record, row: Vec::new(), longest, kernel })
    }

    /// Also gives the kernel that threw the dice, if any were.
    fn simulate(
        &self,
        solver: &Solver<'_>,
        each: Option<EachGame<'_>>,
        options: RunOptions<'_>,
    ) -> Result<(SimulatedHalf, Option<&'static str>)> {
        let job = &self.job;
        if job.simulation.method != Method::Roll || job.simulation.games == 0 {
            return Ok((solver.simulate(job, options)?, None));
        }
        let roller = solver.roller(job, self.kernel)?;
        let tally = match each {
            Some(each) => roller.simulate_each(options, each)?,
            None => roller.simulate(options)?,
        };
        Ok((solver.freshly_simulated(job, tally), Some(roller.kernel_name())))
    }
}

impl Solved {
    pub fn get(&self, column: &str) -> &Datum {
        self.row.iter().find(|(name, _)| name == column).map_or(&Datum::Null, |(_, datum)| datum)
    }

    pub fn to_json(&self) -> serde_json::Map<String, serde_json::Value> {
        self.row.iter().map(|(name, datum)| (name.clone(), datum.to_json())).collect()
    }
}
