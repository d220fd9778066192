//! The public types for designing a Snakes & Ladders board.

use std::fmt;

use strum::VariantNames;

use super::board::Board;
use super::game::Game;
use super::monitor::Monitor;
use crate::base::error::Error;
use crate::base::text::suggest;
use crate::design::problem::{Problem, Solution};
use crate::design::request::{DesignOption, Request, takes_param};
use crate::games;
use crate::games::snakes::game::NAME;
use crate::games::snakes::keys::{BOARD, SQUARES};
use crate::input::node::normalize_key;
use crate::model::params::SIZE;

const BOARD_FILE: &str = "<design>.toml";

/// A search for a Snakes & Ladders board, as `boardsweep design` does.
///
/// ```
/// let design = boardsweep::Design::new().with("size", 6).with("jumps", 4).with("tries", 300);
/// let board = design.with("target", "mean=12").run()?;
/// let mean = board.game().solve()?.number("mean").unwrap();
/// assert!((mean - 12.0).abs() < 0.01);
/// # Ok::<(), boardsweep::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Design {
    options: Request,
    parameters: Vec<(String, String)>,
    files: Vec<(String, String)>,
    monitor: Monitor,
}

/// The best board that a [`Design`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DesignedBoard {
    /// The value of the formula that was optimised, for the number of players where it is worst.
    pub score: Option<f64>,
    /// The requirements that the board does not meet, as they were written.
    pub unmet: Vec<String>,
    /// The warnings that `boardsweep design` would print about its input, and its notes on the layout rules.
    pub warnings: Vec<String>,
    /// The board, with its file and its picture.
    pub board: Board,
    game: Game,
}

impl Design {
    /// A search with every option at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets an option or a rule by the name of its flag, such as `"jumps"`, `"target"` or `"die"`.
    ///
    /// `"require"`, `"players"`, `"no_snakes"` and `"no_ladders"` add to their earlier values, as
    /// their flags do. Any other name replaces its earlier value.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl fmt::Display) -> Self {
        let name = normalize_key(name);
        match name.parse::<DesignOption>() {
            Ok(option) => self.options.0.push((option, value.to_string())),
            Err(_) => self.parameters.push((name, value.to_string())),
        }
        self
    }

    /// As [`Game::with_file`].
    #[must_use]
    pub fn with_file(mut self, name: &str, text: &str) -> Self {
        self.files.push((name.to_owned(), text.to_owned()));
        self
    }

    /// Reports progress to `monitor`, and lets it end the search early.
    #[must_use]
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), ..self }
    }

    /// Searches on the current rayon pool. If no board meets the requirements, it returns the
    /// nearest one, so check [`DesignedBoard::unmet`].
    pub fn run(&self) -> Result<DesignedBoard, Error> {
        self.check_names()?;
        let (solution, warnings) = self.monitor.run(|observer, cancel| {
            let observer = observer.as_ref();
            let settings = self.game(&[]).point(observer)?.settings;
            let solution =
                Problem::new(&self.options, &settings, observer, cancel)?.solve(observer)?;
            solution.layout.notes().iter().for_each(|note| observer.warning(note));
            Ok(solution)
        })?;
        let Solution { rules, assessment, .. } = solution;
        let board = Board::of(&rules);
        let mut unmet: Vec<String> = Vec::new();
        for failure in assessment.failures {
            if !unmet.contains(&failure.requirement) {
                unmet.push(failure.requirement);
            }
        }
        Ok(DesignedBoard {
            score: assessment.goal.map(|goal| goal.value),
            unmet,
            warnings,
            // A fixed board has its own size, and would warn that it overrides these.
            game: (self.game(&[SIZE.name, SQUARES.name]))
                .with_file(BOARD_FILE, &board.to_toml())
                .with(BOARD.name, BOARD_FILE),
            board,
        })
    }

    fn game(&self, omitted: &[&str]) -> Game {
        let kept = self.parameters.iter().filter(|(name, _)| !omitted.contains(&name.as_str()));
        let files = self.files.iter();
        let game = files.fold(Game::new(NAME), |game, (name, text)| game.with_file(name, text));
        kept.fold(game, |game, (name, value)| game.with(name, value))
    }

    fn check_names(&self) -> Result<(), Error> {
        let catalog = games::catalog();
        let taken = catalog.ids().filter(|id| takes_param(&catalog, *id));
        let mut names: Vec<&str> = taken.map(|id| catalog[id].name.as_str()).collect();
        names.extend(DesignOption::VARIANTS);
        match self.parameters.iter().find(|(name, _)| !names.contains(&name.as_str())) {
            Some((name, _)) => {
                let error = Error::input(format!("a design has no option `{name}`"));
                Err(error.hint(suggest(name, &names)))
            }
            None => Ok(()),
        }
    }
}

impl DesignedBoard {
    /// A one-player game on this board, with the rules that the design was given.
    pub fn game(&self) -> Game {
        self.game.clone()
    }
}
