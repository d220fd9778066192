//! The state of one walk through the search space: its remaining tries, its random stream and its
//! best board.

use super::score::ScoredBoard;
use super::task::Search;
use crate::base::error::Result;
use crate::base::random::RandomStream;
use crate::games::snakes::board::Jump;

pub struct Walk<'a> {
    pub search: &'a Search<'a>,
    pub rng: RandomStream,
    tries_left: u64,
    pub best: ScoredBoard,
}

impl<'a> Walk<'a> {
    pub fn new(search: &'a Search<'a>, best: &ScoredBoard, tries: u64, rng: RandomStream) -> Self {
        Self { search, rng, tries_left: tries, best: best.clone() }
    }

    pub fn tries_left(&self) -> u64 {
        self.tries_left
    }

    pub fn is_over(&self) -> bool {
        self.tries_left == 0
            || self.search.early_termination().is_some()
            || self.search.is_optimal(&self.best.score)
    }

    /// Counts a try that produced no board.
    pub fn count_try(&mut self) {
        self.tries_left -= 1;
        self.search.count_try();
    }

    pub fn try_board(&mut self, jumps: Vec<Jump>) -> Result<ScoredBoard> {
        self.tries_left -= 1;
        let scored = self.search.score(jumps)?;
        if scored.score.beats(&self.best.score) {
            self.best.clone_from(&scored);
            self.search.report(scored.score);
        }
        Ok(scored)
    }
}
