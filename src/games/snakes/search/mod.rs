//! The search for the board that best meets a designer's wishes.
//!
//! It goes in generations of short walks, each generation longer than the last. A walk has its own
//! random stream and sees only what earlier generations found, so the threads cannot change the
//! result. A space that is small enough is searched whole.

mod aim;
mod climb;
mod landings;
mod listing;
mod openings;
pub mod score;
pub mod space;
mod walk;

use std::ops::ControlFlow;
use std::time::Instant;

use rayon::prelude::*;

use super::board::Jump;
use super::rules::Snakes;
use crate::base::error::{Error, Kind, Result};
use crate::base::stop::Stop;
use crate::base::stream::stream;
use aim::Aim;
use openings::{Openings, Split};
use score::{Judge, Score, Scored};
use space::Space;
pub use walk::Tracker;
use walk::Walk;

/// The tries that are made unless the user says otherwise: a few seconds' worth on two cores.
const DEFAULT_CLIMBING_TRIES: u64 = 160_000;
const DEFAULT_AIMING_TRIES: u64 = 24_000;

/// The walks of a generation double in length up to the longest, and then in number.
const FIRST_WALK: u64 = 8;
const LONGEST_CLIMB: u64 = 1 << 15;
const LONGEST_AIM: u64 = 1 << 9;
const FEWEST_WALKS: u64 = 8;
const MOST_WALKS: u64 = 256;

/// Openings are drawn when this many tries have not met the target, and drawn anew, in proportion
/// to the tries, whenever those have grown fourfold.
const TRIES_BEFORE_OPENINGS: u64 = 400;
const OPENINGS_PER_TRY: u64 = 128;
const MOST_OPENINGS: u64 = 1 << 19;

/// Boards that are few enough to list are small, and so quicker to try.
const DEFAULT_LISTED_BOARDS: u64 = 500_000;
const MOST_LISTED_BOARDS: u64 = 5_000_000;
const LISTED_AT_ONCE: usize = 4096;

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

pub struct Found {
    pub best: Scored,
    pub ending: Ending,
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

/// What the search knows of its methods between two generations.
struct Methods {
    aim: Option<Aim>,
    split: Option<Split>,
    openings: Option<Openings>,
    openings_asked: u64,
}

impl Search<'_> {
    /// Runs on the current rayon pool. `None` if the space seems to have no board at all.
    pub fn run(&self) -> Result<Option<Found>> {
        let Some(jumps) = self.first_board() else { return Ok(None) };
        let mut best = self.score(jumps)?;
        let aim = self.judge.target_mean().and_then(|target| Aim::new(self.rules, target));
        let (default_tries, longest) = match aim {
            Some(_) => (DEFAULT_AIMING_TRIES, LONGEST_AIM),
            None => (DEFAULT_CLIMBING_TRIES, LONGEST_CLIMB),
        };
        let tries = self.tries.unwrap_or(default_tries);
        let listable = self.tries.unwrap_or(DEFAULT_LISTED_BOARDS).min(MOST_LISTED_BOARDS);
        let boards = listing::count(self.space, listable);
        // Before a listing there is a short search, in case the time runs out within the listing.
        let tries = boards.map_or(tries, |boards| (boards / 32).min(listable - boards).min(tries));
        self.tracker.plan(tries.saturating_add(boards.unwrap_or(0)));
        let split = aim.as_ref().and_then(|aim| Split::new(self.space, aim));
        let mut methods = Methods { aim, split, openings: None, openings_asked: 0 };

        let mut spent: u64 = 1;
        for generation in 0.. {
            if spent >= tries || self.cut_short().is_some() || self.is_perfect(&best.score) {
                break;
            }
            if !self.has_least_cost(&best.score) {
                methods.draw_openings(spent, self.seed);
            }
            let size = (FEWEST_WALKS * FIRST_WALK) << generation.min(32);
            let size = size.min(MOST_WALKS * longest).min(tries - spent);
            let walks = size.div_ceil(longest).max(FEWEST_WALKS);
            let found: Vec<Result<Scored>> = (0..walks as u32)
                .into_par_iter()
                .with_max_len(1)
                .map(|index| {
                    let index = u64::from(index);
                    let random = stream("search", &[self.seed, generation, index]);
                    let length = (size + index) / walks;
                    Walk::new(self, &best, length, random).go(index, &methods)
                })
                .collect();
            for scored in found {
                best.keep_better(&scored?);
            }
            spent += size;
        }
        let ending = match boards {
            _ if self.is_perfect(&best.score) => Ending::Perfect,
            Some(boards) if self.try_all(&mut best)? => Ending::AllTried(boards),
            _ => self.cut_short().unwrap_or(Ending::TriesSpent),
        };
        Ok(Some(Found { best, ending }))
    }

    fn first_board(&self) -> Option<Vec<Jump>> {
        let mut first = self.space.random_board(&mut stream("search", &[self.seed]));
        if first.is_none() {
            listing::each_board(self.space, |jumps| {
                first.insert(jumps.to_vec()).sort_unstable();
                ControlFlow::Break(())
            });
        }
        first
    }

    fn score(&self, jumps: Vec<Jump>) -> Result<Scored> {
        debug_assert!(self.space.admits(&jumps) && jumps.is_sorted(), "{jumps:?}");
        let score = self.judge.score(&self.rules.with_jumps(jumps.clone()))?;
        self.tracker.add_try();
        Ok(Scored { jumps, score })
    }

    fn cut_short(&self) -> Option<Ending> {
        if self.stop.is_signalled() {
            Some(Ending::Stopped)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Some(Ending::TimeUp)
        } else {
            None
        }
    }

    fn has_least_cost(&self, score: &Score) -> bool {
        score.is_acceptable() && self.judge.least_cost().is_some_and(|least| score.cost <= least)
    }

    fn is_perfect(&self, score: &Score) -> bool {
        self.has_least_cost(score) && score.crossings == 0
    }

    /// Tells whether it got through them all.
    fn try_all(&self, best: &mut Scored) -> Result<bool> {
        let mut batch: Vec<Vec<Jump>> = Vec::new();
        let mut outcome: Result<bool> = Ok(true);
        listing::each_board(self.space, |jumps| {
            batch.push(jumps.to_vec());
            if batch.len() == LISTED_AT_ONCE {
                outcome = self.try_batch(std::mem::take(&mut batch), best);
            }
            if matches!(outcome, Ok(true)) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        Ok(outcome? && self.try_batch(batch, best)?)
    }

    fn try_batch(&self, batch: Vec<Vec<Jump>>, best: &mut Scored) -> Result<bool> {
        let scores: Vec<Option<Result<Scored>>> = (batch.into_par_iter())
            .map(|mut jumps| {
                jumps.sort_unstable();
                self.cut_short().is_none().then(|| self.score(jumps))
            })
            .collect();
        let mut is_whole = true;
        for scored in scores {
            match scored {
                Some(Ok(scored)) => best.keep_better(&scored),
                Some(Err(error)) if !is_interruption(&error) => return Err(error),
                _ => is_whole = false,
            }
        }
        self.tracker.offer(best.score);
        Ok(is_whole)
    }
}

fn is_interruption(error: &Error) -> bool {
    error.kind() == Kind::Interrupted
}

impl Methods {
    fn draw_openings(&mut self, spent: u64, seed: u64) {
        let (Some(aim), Some(split)) = (&self.aim, &self.split) else { return };
        let count = spent.saturating_mul(OPENINGS_PER_TRY).min(MOST_OPENINGS);
        let has_grown = count >= 4 * self.openings_asked
            || (count == MOST_OPENINGS && self.openings_asked < count);
        if spent >= TRIES_BEFORE_OPENINGS && has_grown {
            self.openings = Openings::new(split, aim, count as usize, seed);
            self.openings_asked = count;
        }
    }
}
