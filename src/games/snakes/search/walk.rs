//! One walk among boards, and what all the walks tell the outside while they go.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::climb::climb;
use super::score::{Score, Scored};
use super::{Methods, Search, is_interruption};
use crate::base::error::Result;
use crate::base::stream::Stream;
use crate::games::snakes::board::Jump;

/// A climb's memory is its length over one of these. The longer memories cool more slowly, and do
/// not quite settle; the shorter ones finish what those have begun.
const SETTLING: [u64; 2] = [400, 100];

/// A climb from the best board first makes this many random changes, to leave its valley.
const KICKS: u32 = 2;

pub struct Walk<'a> {
    pub search: &'a Search<'a>,
    pub random: Stream,
    tries_left: u64,
    best: Scored,
}

impl<'a> Walk<'a> {
    pub fn new(search: &'a Search<'a>, best: &Scored, tries: u64, random: Stream) -> Self {
        Self { search, random, tries_left: tries, best: best.clone() }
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

    /// Gives the best board, which may be the one that it was given.
    pub(super) fn go(mut self, index: u64, methods: &Methods) -> Result<Scored> {
        match self.follow(index % 8, methods) {
            Err(error) if !is_interruption(&error) => Err(error),
            _ => Ok(self.best),
        }
    }

    /// Of each eight walks, the even ones go on from the best board and the odd ones start anew.
    /// Two always climb, since only climbing heeds the requirements and the crossings.
    fn follow(&mut self, role: u64, methods: &Methods) -> Result<()> {
        if self.is_over() {
            return Ok(());
        }
        let is_aiming = role >= 2 && !self.search.has_least_cost(&self.best.score);
        let aim = methods.aim.as_ref().filter(|_| is_aiming);
        if let (Some(aim), Some(split), Some(openings)) = (aim, &methods.split, &methods.openings)
            && role > 2
        {
            return openings.walk(self, split, aim);
        }
        let space = self.search.space;
        let mut jumps = self.best.jumps.clone();
        if role % 2 == 1 {
            jumps = space.random_board(&mut self.random).unwrap_or(jumps);
        }
        for _ in 0..if role == 0 { 0 } else { KICKS } {
            jumps = space.neighbour(&jumps, &mut self.random);
        }
        let start = self.try_board(jumps)?;
        if let Some(aim) = aim {
            return aim.walk(self, start);
        }
        let memory = (self.tries_left / SETTLING[role as usize / 4]).max(1);
        climb(self, start, memory as usize, role % 4 < 2)
    }
}

/// The search's progress, for another thread to show.
#[derive(Default)]
pub struct Tracker {
    planned: AtomicU64,
    tries: AtomicU64,
    /// Besides the tries.
    scored: AtomicU64,
    best: Mutex<Option<Score>>,
}

impl Tracker {
    pub(super) fn plan(&self, tries: u64) {
        self.planned.store(tries, Relaxed);
    }

    pub(super) fn add_try(&self) {
        self.tries.fetch_add(1, Relaxed);
    }

    pub(super) fn add_scored(&self, boards: u64) {
        self.scored.fetch_add(boards, Relaxed);
    }

    pub(super) fn offer(&self, score: Score) {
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
