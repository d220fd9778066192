//! The library's whole public surface. It must keep working in every later release.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::progress::WarningCallback;
use crate::engine::roll::Kernel;
use crate::experiment::Experiment;
use crate::experiment::outputs::Outputs;
use crate::experiment::overrides::Override;
use crate::experiment::point::{Point, StandalonePoint};
use crate::job::single::{SingleJob, SingleJobResult};
use crate::model::params::GAMES;
use crate::param::catalog::GAME;
use crate::report::{self, validate_requests};
use crate::store::folder::ResultsFolder;
use crate::sweep::prepared::{Options, PreparedSweep};

/// Names and values as the user gave them. A name that is given again replaces the earlier one.
#[derive(Clone, Debug, Default)]
struct Assignments(Vec<(String, String)>);

impl Assignments {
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
pub struct Game(Assignments);

impl Game {
    /// `"snakes"` or `"king"`, with every parameter at its default.
    pub fn new(game: &str) -> Self {
        Self(Assignments::default()).with(GAME, game)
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
        let StandalonePoint { point, warnings, .. } =
            Point::standalone(values.read(Override::single)?)?;
        let warnings = Mutex::new(warnings);
        let observer = WarningCallback(|warning: &str| {
            warnings.lock().unwrap_or_else(PoisonError::into_inner).push(warning.to_owned());
        });
        let solved = SingleJob::new(point)?.solve(
            &Outputs::default(),
            None,
            &observer,
            &CancelToken::default(),
        )?;
        Ok(Answer {
            solved,
            warnings: warnings.into_inner().unwrap_or_else(PoisonError::into_inner),
        })
    }
}

/// One job's row of `summary.parquet`, and its simulated lengths.
pub struct Answer {
    solved: SingleJobResult,
    warnings: Vec<String>,
}

impl Answer {
    /// A numeric column, such as `"mean"` or `"sim_median"`. `None` if it is null, or there is none.
    pub fn number(&self, column: &str) -> Option<f64> {
        self.solved.get(column).as_real()
    }

    /// A text column, such as `"status"` or `"note"`.
    pub fn text(&self, column: &str) -> Option<&str> {
        self.solved.get(column).as_text()
    }

    /// A column with a number for each seat: `"p_win"` or `"sim_win"`.
    pub fn by_seat(&self, column: &str) -> Option<&[f64]> {
        self.solved.get(column).as_list()
    }

    /// Each length that a simulated game had, ascending, with the number of such games.
    pub fn lengths(&self) -> impl Iterator<Item = (u64, u64)> + '_ {
        self.solved.record.simulated.tally.lengths.iter().copied()
    }

    /// What `boardsweep run` would have warned of, such as a value that had no effect.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Answer {}", serde_json::Value::Object(self.solved.to_json()))
    }
}

/// An experiment to run, as `boardsweep sweep --quiet` does.
#[derive(Clone, Debug)]
pub struct Sweep {
    experiment: PathBuf,
    values: Assignments,
}

impl Sweep {
    /// A path, a name in `experiments/`, or the name of a built-in experiment.
    pub fn new(experiment: impl Into<PathBuf>) -> Self {
        Self { experiment: experiment.into(), values: Assignments::default() }
    }

    /// Replaces one variable, as `--set` does: `"3..12"`, `"1,2"`.
    #[must_use]
    pub fn with(mut self, variable: &str, values: impl fmt::Display) -> Self {
        self.values.set(variable, values);
        self
    }

    /// Computes the jobs that are not stored yet, on the current rayon pool, and writes the tables
    /// and the report. Returns the results folder, which lies within `out`.
    /// It prints nothing: [`Self::run_with`] hears the warnings.
    pub fn run(&self, out: impl Into<PathBuf>) -> std::result::Result<PathBuf, Error> {
        self.run_with(out, |_| ())
    }

    /// As [`Self::run`], and calls `on_warning` with each warning as it comes up.
    pub fn run_with(
        &self,
        out: impl Into<PathBuf>,
        on_warning: impl Fn(&str) + Send + Sync + 'static,
    ) -> std::result::Result<PathBuf, Error> {
        let out: PathBuf = out.into();
        let name = ResultsFolder::containing(&self.experiment, Some(&out)).map(|(_, name)| name);
        let overrides = self.values.read(Override::list)?;
        let mut experiment = Experiment::load(&self.experiment, name.as_deref(), overrides)?;
        validate_requests(&mut experiment)?;
        let options = Options {
            fresh: false,
            replace: false,
            has_report: true,
            kernel: Kernel::from_env()?,
            cancel: CancelToken::default(),
            observer: Arc::new(WarningCallback(on_warning)),
        };
        let sweep = PreparedSweep::new(experiment, &out, options)?;
        let _turn = sweep.run()?.lock;
        let study = Study::open(std::slice::from_ref(&sweep.folder.0))?;
        report::write(&Analysis::of(&study)?, sweep.publisher())?;
        Ok(sweep.folder.0)
    }
}
