//! The library's whole public surface. It must keep working in every later release.

use std::fmt;
use std::path::PathBuf;

use crate::analysis::study::Study;
use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::engine::roll::Kernel;
use crate::experiment::Experiment;
use crate::experiment::overrides::Override;
use crate::experiment::point::Point;
use crate::model::params::GAMES;
use crate::param::catalog::GAME;
use crate::report::{Report, check_plots};
use crate::store::record::Extras;
use crate::sweep::single::{Single, Solved};
use crate::sweep::{self, Options};

/// Names and values as the user gave them. A name that is given again replaces the earlier one.
#[derive(Clone, Debug, Default)]
struct Values(Vec<(String, String)>);

impl Values {
    fn set(&mut self, name: &str, value: impl fmt::Display) {
        self.0.retain(|(earlier, _)| earlier != name);
        self.0.push((name.to_owned(), value.to_string()));
    }

    fn read(&self, read: fn(&str, &str, &str) -> Result<Override>) -> Result<Vec<Override>> {
        self.0.iter().map(|(name, value)| read(name, name, value)).collect()
    }
}

/// One game and its parameters. They are checked when it is solved or simulated.
#[derive(Clone, Debug)]
pub struct Game(Values);

impl Game {
    /// `"snakes"` or `"king"`, with every parameter at its default.
    pub fn new(game: &str) -> Self {
        Self(Values::default()).with(GAME, game)
    }

    /// Sets a parameter, to any value that its flag of `boardsweep run` takes.
    #[must_use]
    pub fn with(mut self, parameter: &str, value: impl fmt::Display) -> Self {
        self.0.set(parameter, value);
        self
    }

    /// The exact answer alone.
    pub fn solve(&self) -> std::result::Result<Answer, Error> {
        self.simulate(0)
    }

    /// The exact answer, and this many simulated games beside it, on the current rayon pool.
    pub fn simulate(&self, games: u64) -> std::result::Result<Answer, Error> {
        let Self(values) = self.clone().with(GAMES.name, games);
        let (point, _) = Point::alone(values.read(Override::single)?)?;
        Single::new(point)?.solve(Extras::default(), None, true, &Stop::default()).map(Answer)
    }
}

/// One job's row of `summary.parquet`, and its simulated lengths.
pub struct Answer(Solved);

impl Answer {
    /// A numeric column, such as `"mean"` or `"sim_median"`. `None` if it is null, or there is none.
    pub fn number(&self, column: &str) -> Option<f64> {
        self.0.get(column).real()
    }

    /// A text column, such as `"status"` or `"note"`.
    pub fn text(&self, column: &str) -> Option<&str> {
        self.0.get(column).text()
    }

    /// A column with a number for each seat: `"p_win"` or `"sim_win"`.
    pub fn by_seat(&self, column: &str) -> Option<&[f64]> {
        self.0.get(column).list()
    }

    /// Each length that a simulated game had, ascending, with the number of such games.
    pub fn lengths(&self) -> impl Iterator<Item = (u64, u64)> + '_ {
        self.0.record.tally.lengths.iter().copied()
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Answer {}", serde_json::Value::Object(self.0.to_json()))
    }
}

/// An experiment to run, as `boardsweep sweep --quiet` does.
#[derive(Clone, Debug)]
pub struct Sweep {
    experiment: PathBuf,
    values: Values,
}

impl Sweep {
    /// A path, a name in `experiments/`, or the name of a built-in experiment.
    pub fn new(experiment: impl Into<PathBuf>) -> Self {
        Self { experiment: experiment.into(), values: Values::default() }
    }

    /// Replaces one variable, as `--set` does: `"3..12"`, `"1,2"`.
    #[must_use]
    pub fn with(mut self, variable: &str, values: impl fmt::Display) -> Self {
        self.values.set(variable, values);
        self
    }

    /// Computes the jobs that are not stored yet, on the current rayon pool, and writes the tables
    /// and the report. Returns the results folder, which lies within `out`.
    pub fn run(&self, out: impl Into<PathBuf>) -> std::result::Result<PathBuf, Error> {
        let experiment =
            Experiment::load(&self.experiment, None, self.values.read(Override::list)?)?;
        check_plots(&experiment)?;
        let options = Options {
            fresh: false,
            replace: false,
            quiet: true,
            kernel: Kernel::choose()?,
            stop: Stop::default(),
        };
        let sweep = sweep::PreparedSweep::prepare(experiment, &out.into(), options)?;
        sweep.plan.warnings.iter().for_each(|warning| crate::base::terminal::warn(warning));
        sweep.run(None)?;
        let folder = sweep.folder.0;
        Report::new(&Study::open(std::slice::from_ref(&folder))?)?.write(&folder)?;
        Ok(folder)
    }
}
