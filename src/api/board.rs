//! The public type for a Snakes & Ladders board.

use std::path::Path;

use crate::games::snakes::board;
use crate::games::snakes::file;
use crate::games::snakes::rules::Snakes;

/// The board of a game of Snakes & Ladders.
#[derive(Clone, Debug)]
pub struct Board {
    inner: board::Board,
    start: u32,
}

impl Board {
    pub(super) fn of(rules: &Snakes) -> Self {
        Self { inner: rules.board().clone(), start: rules.house().start }
    }

    /// The number of squares.
    pub fn squares(&self) -> u32 {
        self.inner.squares
    }

    /// Each snake and ladder, as the squares that it leads from and to.
    pub fn jumps(&self) -> Vec<(u32, u32)> {
        self.inner.jumps.iter().map(|jump| (jump.source, jump.target)).collect()
    }

    /// The text of a board file, as `boardsweep board --save` writes it.
    pub fn to_toml(&self) -> String {
        file::write(Path::new("board.toml"), &self.inner)
    }

    /// A picture of the board.
    #[cfg(feature = "sweep")]
    pub fn to_svg(&self) -> String {
        crate::games::snakes::picture::picture(&self.inner, self.start, Default::default())
    }
}
