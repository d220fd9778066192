//! The public types for solving and simulating one game.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use super::Assignments;
use super::board::Board;
use super::distribution::Distribution;
use super::monitor::Monitor;
use super::value::{Column, Value};
use crate::base::cancel::CancelToken;
use crate::base::error::Error;
use crate::base::progress::Observer;
use crate::base::source::Source;
use crate::experiment::outputs::Outputs;
use crate::experiment::overrides::Override;
use crate::experiment::point::{Point, StandalonePoint};
use crate::games::snakes::{self, rules::Snakes};
use crate::job::model::{Model, Unsolved};
use crate::job::single::{SingleJob, SingleJobResult};
use crate::model::params::GAMES;
use crate::param::catalog::GAME;
#[cfg(feature = "sweep")]
use crate::report::job_table;

const GAME_FILE: &str = "<game>.toml";

/// One game and its parameters, which are validated when the game is solved or simulated.
/// The default is Snakes & Ladders.
#[derive(Clone, Debug, Default)]
pub struct Game {
    values: Assignments,
    /// Files that were given as text, and that values refer to by name.
    files: Vec<Arc<Source>>,
    monitor: Monitor,
}

impl Game {
    /// A built-in game such as `"snakes"`, `"king"` or `"pig"`, or the path of a game file. Every
    /// parameter has its default.
    pub fn new(game: &str) -> Self {
        Self::default().with(GAME, game)
    }

    /// A game from the text of a game file.
    ///
    /// ```
    /// let text = "[rules]\nturn = 'if roll(6) == 6: win'";
    /// let mean = boardsweep::Game::from_toml(text).solve()?.number("mean").unwrap();
    /// assert!((mean - 6.0).abs() < 1e-12);
    /// # Ok::<(), boardsweep::Error>(())
    /// ```
    pub fn from_toml(text: &str) -> Self {
        Self::new(GAME_FILE).with_file(GAME_FILE, text)
    }

    /// Sets a parameter, to any value that its flag of `boardsweep run` takes.
    #[must_use]
    pub fn with(mut self, parameter: &str, value: impl fmt::Display) -> Self {
        self.values.set(parameter, value);
        self
    }

    /// Supplies the text of a board file or a game file. A value that equals `name` then refers to
    /// this text, and not to a file on disk.
    #[must_use]
    pub fn with_file(mut self, name: &str, text: &str) -> Self {
        self.files.insert(0, Source::new(name, text));
        self
    }

    /// Reports progress to `monitor`, and lets it cancel the work.
    #[must_use]
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), ..self }
    }

    /// Computes the exact answer, and simulates no games.
    pub fn solve(&self) -> Result<Answer, Error> {
        self.simulate(0)
    }

    /// Computes the exact answer, and simulates this many games on the current rayon pool.
    pub fn simulate(&self, games: u64) -> Result<Answer, Error> {
        self.clone().with(GAMES.name, games).run()
    }

    /// As [`Self::simulate`], with as many games as the parameter `games` says.
    pub fn run(&self) -> Result<Answer, Error> {
        let ((job, solved), warnings) = self.monitor.run(|observer, cancel| {
            let observer = observer.as_ref();
            let job = SingleJob::new(self.point(observer)?)?;
            let solved = job.solve(&Outputs::default(), None, observer, cancel)?;
            Ok((job, solved))
        })?;
        let (job, model) = (AssertUnwindSafe(job), AssertUnwindSafe(OnceLock::new()));
        Ok(Answer { job, model, cancel: self.monitor.token(), solved, warnings })
    }

    pub(super) fn point(&self, observer: &dyn Observer) -> Result<Point, Error> {
        let StandalonePoint { point, warnings, .. } =
            Point::standalone_with(self.values.read(Override::single_argument)?, &self.files)?;
        for warning in &warnings {
            observer.warning(warning);
        }
        Ok(point)
    }
}

/// One job's row of `summary.parquet`, its exact distribution, and its simulated lengths.
pub struct Answer {
    /// It is never modified, so a panic cannot leave it inconsistent.
    job: AssertUnwindSafe<SingleJob>,
    /// It is rebuilt on demand, so that a list of answers does not hold every state space.
    model: AssertUnwindSafe<OnceLock<Model>>,
    cancel: CancelToken,
    solved: SingleJobResult,
    warnings: Vec<String>,
}

impl Answer {
    /// Every column with its value, in the order of `summary.parquet`.
    pub fn columns(&self) -> impl Iterator<Item = (Column, Value)> + '_ {
        let catalog = self.job.point.settings.catalog();
        self.solved.row.iter().map(|(name, datum)| (Column::new(name, catalog), Value::new(datum)))
    }

    /// As [`Self::columns`], with only the names. It is faster, because it builds no labels.
    pub fn values(&self) -> impl Iterator<Item = (&str, Value)> {
        self.solved.row.iter().map(|(name, datum)| (name.as_str(), Value::new(datum)))
    }

    /// A numeric column, such as `"mean"` or `"sim_median"`. `None` if it is null or does not
    /// exist.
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

    /// The exact distribution of the length. It fails if the game has no exact answer, as when it
    /// has more than `max_states` states. The game's [`Monitor`] can cancel its calls.
    pub fn distribution(&self) -> Result<Distribution<'_>, Error> {
        self.distribution_until(self.cancel.clone())
    }

    /// As [`Self::distribution`], but `monitor` cancels the calls in place of the game's own.
    pub fn distribution_with(&self, monitor: &Monitor) -> Result<Distribution<'_>, Error> {
        self.distribution_until(monitor.token())
    }

    fn distribution_until(&self, cancel: CancelToken) -> Result<Distribution<'_>, Error> {
        let job = &self.job.job;
        let model = match self.model.get() {
            Some(model) => model,
            None => {
                let model = Model::new(job, &cancel)?;
                self.model.get_or_init(|| model)
            }
        };
        let inner = model.distribution(job, &cancel)?.map_err(Unsolved::into_error)?;
        Ok(Distribution { inner, cancel })
    }

    /// The board, if the game is Snakes & Ladders.
    pub fn board(&self) -> Option<Board> {
        let settings = &self.job.point.settings;
        let rules = (settings.game() == snakes::game::NAME).then(|| Snakes::new(settings))?;
        Some(Board::of(&rules.ok()?))
    }

    /// The game's name and its settings, as `boardsweep run` prints them. It may be reworded.
    #[cfg(feature = "sweep")]
    pub fn title(&self) -> String {
        job_table::title(&self.job.point.settings)
    }

    /// The table that `boardsweep run` prints, as rows of text after a header. It may be reworded.
    #[cfg(feature = "sweep")]
    pub fn table(&self) -> Vec<Vec<String>> {
        let settings = &self.job.point.settings;
        let table = job_table::statistics_table(settings, &self.solved, &Outputs::default());
        let rows = table.rows.into_iter().map(|row| row.into_iter().map(|it| it.text).collect());
        [table.headers].into_iter().chain(rows).collect()
    }

    /// The histogram of the simulated games: each length in ascending order, with its count.
    pub fn lengths(&self) -> impl Iterator<Item = (u64, u64)> + '_ {
        self.solved.record.simulated.tally.lengths.iter().copied()
    }

    /// Each score in ascending order, with its exact probability given that the game ends, and its
    /// number of simulated games. It is empty if the game has no score.
    pub fn scores(&self) -> impl Iterator<Item = (f64, Option<f64>, u64)> {
        self.solved.record.scores().into_iter().map(|row| (row.score, row.probability, row.games))
    }

    /// The warnings that `boardsweep run` would print, such as for a value that had no effect.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Answer {}", serde_json::Value::Object(self.solved.to_json()))
    }
}
