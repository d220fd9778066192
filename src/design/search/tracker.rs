//! The search's progress, for another thread to show.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::score::Score;

#[derive(Default)]
pub struct ProgressTracker {
    planned: AtomicU64,
    tries: AtomicU64,
    /// Besides the tries.
    scored: AtomicU64,
    best: Mutex<Option<Score>>,
}

impl ProgressTracker {
    pub(super) fn set_planned(&self, tries: u64) {
        self.planned.store(tries, Relaxed);
    }

    pub(super) fn add_try(&self) {
        self.tries.fetch_add(1, Relaxed);
    }

    pub(super) fn add_scored(&self, boards: u64) {
        self.scored.fetch_add(boards, Relaxed);
    }

    pub(super) fn update_best(&self, score: Score) {
        if let Ok(mut best) = self.best.lock()
            && best.is_none_or(|best| score.beats(&best))
        {
            *best = Some(score);
        }
    }

    pub fn planned_tries(&self) -> u64 {
        self.planned.load(Relaxed)
    }

    pub fn tries(&self) -> u64 {
        self.tries.load(Relaxed)
    }

    /// One try may score thousands of boards.
    pub fn boards_scored(&self) -> u64 {
        self.tries() + self.scored.load(Relaxed)
    }

    pub fn best(&self) -> Option<Score> {
        *self.best.lock().ok()?
    }
}
