//! One job on its own, with no files. It gives the figures of the same job in a sweep.

use super::progress::Progress;
use super::solver::{Solver, long_job_warning};
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::engine::RunOptions;
use crate::engine::cost::Cost;
use crate::engine::roll::{Kernel, Roller};
use crate::engine::tally::Outcome;
use crate::experiment::point::Point;
use crate::experiment::scope::Scope;
use crate::games;
use crate::job::Job;
use crate::model::simulation::Method;
use crate::store::record::{Extras, Record};
use crate::store::summary::{summary_columns, summary_row};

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
        match self.job.simulation.method {
            Method::Roll => Ok(()),
            Method::Crowd => {
                Err(Error::input("`--each` lists single games, and `crowd` only counts them")
                    .hint("use `--method roll`"))
            }
        }
    }

    pub fn solve(
        &self,
        extras: Extras,
        each: Option<EachGame<'_>>,
        quiet: bool,
        stop: &Stop,
    ) -> Result<Solved> {
        let (table, simulation) = (self.job.rules.table(), &self.job.simulation);
        let mut solver = Solver::new(&self.job, &table);
        let progress = Progress::new(1, 0, simulation.games as f64, quiet);
        if simulation.games > 0 {
            long_job_warning(simulation, Cost::predict(&table, simulation, self.kernel))
                .iter()
                .for_each(|warning| progress.warn_once(warning));
        }
        let on_games = |games: u64| progress.add_games(games, games as f64);
        let run_options =
            RunOptions { kernel: self.kernel, parallel: true, stop, on_games: &on_games };
        let throws_dice = simulation.method == Method::Roll && simulation.games > 0;
        let roller =
            throws_dice.then(|| Roller::new(&table, simulation, solver.token_turns(), self.kernel));
        let simulate = || match (&roller, each) {
            (Some(roller), Some(each)) => roller.simulate_each(stop, |outcomes| {
                each(outcomes).map(|()| on_games(outcomes.len() as u64))
            }),
            (Some(roller), None) => roller.simulate(run_options),
            (None, _) => solver.simulate(run_options),
        };
        let tally = progress.watch(|| Ok(()), simulate)?;
        let record = solver.record(tally, extras);
        let over = &record.head.extras.over;
        let cells =
            summary_row(&self.point, self.job.id(), &self.job.rules.features(), Ok(&record), over);
        Ok(Solved {
            row: summary_columns(&Scope { catalog: games::catalog(), vars: Vec::new() }, over)
                .into_iter()
                .map(|column| column.name)
                .zip(cells)
                .collect(),
            longest: solver
                .distribution
                .as_mut()
                .filter(|_| simulation.games > 0 && !record.is_endless)
                .and_then(|distribution| distribution.longest_of(simulation.games)),
            kernel: roller.map(|roller| roller.kernel_name()),
            record,
        })
    }
}

impl Solved {
    pub fn get(&self, column: &str) -> &Datum {
        self.row.iter().find(|(name, _)| name == column).map_or(&Datum::Null, |(_, cell)| cell)
    }

    pub fn to_json(&self) -> serde_json::Map<String, serde_json::Value> {
        self.row.iter().map(|(name, cell)| (name.clone(), cell.to_json())).collect()
    }
}
