//! The inputs, limits and shared progress of one search.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::score::{Objective, Score, ScoredBoard};
use super::space::SearchSpace;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::games::snakes::board::Jump;
use crate::games::snakes::rules::Snakes;

pub struct Search<'a> {
    /// The house rules and the special squares. Its jumps are replaced.
    pub rules: &'a Snakes,
    pub space: &'a SearchSpace,
    pub objective: &'a dyn Objective,
    pub seed: u64,
    /// `None` selects the search method's default.
    pub tries: Option<u64>,
    /// At the deadline, or on cancellation, the search returns the best board so far.
    pub deadline: Option<Instant>,
    pub cancel: &'a CancelToken,
    /// Work is counted in tries. One try may score thousands of boards.
    pub progress: &'a Progress,
    /// The best score of all walks so far. It is only reported, and never steers the search.
    pub best_reported: Mutex<Option<Score>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// Every board was tried. The field is the number of boards.
    Exhausted(u64),
    /// No board can score better.
    Optimal,
    /// The target is met to the default number of digits, although a board may come nearer.
    CloseEnough,
    TryLimit,
    TimeLimit,
    Cancelled,
}

impl Termination {
    pub fn proves_optimality(self) -> bool {
        matches!(self, Self::Exhausted(_) | Self::Optimal)
    }
}

impl Search<'_> {
    pub(super) fn score(&self, jumps: Vec<Jump>) -> Result<ScoredBoard> {
        debug_assert!(self.space.contains(&jumps) && jumps.is_sorted(), "{jumps:?}");
        let rules = self.rules.with_jumps(jumps.clone());
        let mut score = self.objective.score(&rules)?;
        if let Some(layout) = self.space.layout.as_ref().filter(|_| score.traps == 0) {
            score.layout = layout.violation(&rules, self.cancel)?;
        }
        self.count_try();
        Ok(ScoredBoard { jumps, score })
    }

    pub(super) fn count_try(&self) {
        self.progress.work_done.add(1.0);
        self.progress.boards_scored.add(1.0);
    }

    pub(super) fn report(&self, score: Score) {
        let mut best = self.best_reported.lock().unwrap_or_else(PoisonError::into_inner);
        if best.is_none_or(|best| score.beats(&best)) {
            *best = Some(score);
            self.progress.set_best(self.objective.describe(&score));
        }
    }

    pub(super) fn early_termination(&self) -> Option<Termination> {
        if self.cancel.is_signalled() {
            Some(Termination::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Some(Termination::TimeLimit)
        } else {
            None
        }
    }

    pub(super) fn has_min_cost(&self, score: &Score) -> bool {
        self.objective.min_cost().is_some_and(|min| score.meets_all(min))
    }

    pub(super) fn is_optimal(&self, score: &Score) -> bool {
        self.has_min_cost(score) && score.crossings == 0
    }
}
