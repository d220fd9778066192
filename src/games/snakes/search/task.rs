//! What is searched for, and with what effort.

use std::time::Instant;

use super::score::{Judge, Score, Scored};
use super::space::Space;
use super::tracker::Tracker;
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::games::snakes::board::Jump;
use crate::games::snakes::rules::Snakes;

pub struct Search<'a> {
    /// The house rules and the special squares. Its jumps are replaced.
    pub rules: &'a Snakes,
    pub space: &'a Space,
    pub judge: &'a dyn Judge,
    pub seed: u64,
    /// `None` is the default for the method.
    pub tries: Option<u64>,
    /// At the deadline, or when stopped, the search gives the best board so far.
    pub deadline: Option<Instant>,
    pub stop: &'a Stop,
    pub tracker: &'a Tracker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every board, of so many, was tried.
    AllTried(u64),
    /// No board can score better.
    Perfect,
    TriesSpent,
    TimeUp,
    Stopped,
}

impl Search<'_> {
    pub(super) fn score(&self, jumps: Vec<Jump>) -> Result<Scored> {
        debug_assert!(self.space.admits(&jumps) && jumps.is_sorted(), "{jumps:?}");
        let score = self.judge.score(&self.rules.with_jumps(jumps.clone()))?;
        self.tracker.add_try();
        Ok(Scored { jumps, score })
    }

    pub(super) fn cut_short(&self) -> Option<Ending> {
        if self.stop.is_signalled() {
            Some(Ending::Stopped)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Some(Ending::TimeUp)
        } else {
            None
        }
    }

    pub(super) fn has_least_cost(&self, score: &Score) -> bool {
        score.is_acceptable() && self.judge.least_cost().is_some_and(|least| score.cost <= least)
    }

    pub(super) fn is_perfect(&self, score: &Score) -> bool {
        self.has_least_cost(score) && score.crossings == 0
    }
}
