//! One walk among boards: its tries, its random stream and the best board that it has seen.

use super::score::Scored;
use super::task::Search;
use crate::base::error::Result;
use crate::base::stream::Stream;
use crate::games::snakes::board::Jump;

pub struct Walk<'a> {
    pub search: &'a Search<'a>,
    pub random: Stream,
    tries_left: u64,
    pub best: Scored,
}

impl<'a> Walk<'a> {
    pub fn new(search: &'a Search<'a>, best: &Scored, tries: u64, random: Stream) -> Self {
        Self { search, random, tries_left: tries, best: best.clone() }
    }

    pub fn tries_left(&self) -> u64 {
        self.tries_left
    }

    pub fn is_over(&self) -> bool {
        self.tries_left == 0
            || self.search.cut_short().is_some()
            || self.search.is_perfect(&self.best.score)
    }

    /// For a try that came to no board.
    pub fn count_try(&mut self) {
        self.tries_left -= 1;
        self.search.tracker.add_try();
    }

    pub fn try_board(&mut self, jumps: Vec<Jump>) -> Result<Scored> {
        self.tries_left -= 1;
        let scored = self.search.score(jumps)?;
        if scored.score.beats(&self.best.score) {
            self.best.clone_from(&scored);
            self.search.tracker.offer(scored.score);
        }
        Ok(scored)
    }
}
