//! The public types for designing a Snakes & Ladders board.

use std::fmt;
use std::path::Path;

use strum::VariantNames;

use super::game::Game;
use super::monitor::Monitor;
use crate::base::error::Error;
use crate::base::text::suggest;
use crate::design::problem::{Problem, Solution};
use crate::design::request::{DesignOption, Request, takes_param};
use crate::games::snakes::game::NAME;
use crate::games::snakes::keys::{BOARD, SQUARES};
use crate::games::{self, snakes};
use crate::input::node::normalize_key;
use crate::model::params::SIZE;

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
    monitor: Monitor,
}

/// The best board that a [`Design`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DesignedBoard {
    /// The number of squares.
    pub squares: u32,
    /// Each snake and ladder, as the squares that it leads from and to.
    pub jumps: Vec<(u32, u32)>,
    /// The value of the formula that was optimised, for the number of players where it is worst.
    pub score: Option<f64>,
    /// The requirements that the board does not meet, as they were written.
    pub unmet: Vec<String>,
    /// The warnings that `boardsweep design` would print about its input.
    pub warnings: Vec<String>,
    file: String,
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

    /// Reports progress to `monitor`, and lets it end the search early.
    #[must_use]
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), ..self }
    }

    /// Searches on the current rayon pool. If no board meets the requirements, it returns the
    /// nearest one, so check [`DesignedBoard::unmet`].
    pub fn run(&self) -> Result<DesignedBoard, Error> {
        self.check_names()?;
        let (solution, warnings) = self.monitor.run_collecting(|observer, cancel| {
            let settings = self.game(&[]).point(observer)?.settings;
            Problem::new(&self.options, &settings, observer, cancel)?.solve(observer)
        })?;
        let Solution { rules, assessment, .. } = solution;
        let board = rules.board();
        let file = snakes::file::write(Path::new("board.toml"), board);
        let mut unmet: Vec<String> = Vec::new();
        for failure in assessment.failures {
            if !unmet.contains(&failure.requirement) {
                unmet.push(failure.requirement);
            }
        }
        Ok(DesignedBoard {
            squares: board.squares,
            jumps: board.jumps.iter().map(|jump| (jump.source, jump.target)).collect(),
            score: assessment.goal.map(|goal| goal.value),
            unmet,
            warnings,
            // A fixed board has its own size, and would warn that it overrides these.
            game: self.game(&[SIZE.name, SQUARES.name]).with_file(
                BOARD.name,
                "<board>.toml",
                &file,
            ),
            file,
        })
    }

    fn game(&self, omitted: &[&str]) -> Game {
        let kept = self.parameters.iter().filter(|(name, _)| !omitted.contains(&name.as_str()));
        kept.fold(Game::new(NAME), |game, (name, value)| game.with(name, value))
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

    /// The text of a board file, as `--save` writes it.
    pub fn to_toml(&self) -> &str {
        &self.file
    }
}
