//! The search for the board that best meets a designer's wishes.
//!
//! It goes in generations of short walks, each generation longer than the last. A walk has its own
//! random stream and sees only what earlier generations found, so the threads cannot change the
//! result. A space that is small enough is searched whole.

mod aim;
mod anneal;
mod division;
mod landings;
mod listing;
mod methods;
mod openings;
pub mod score;
pub mod space;
pub mod task;
pub mod tracker;
mod walk;

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::board::Jump;
use crate::base::error::{Kind, Result};
use crate::base::stream::stream;
use methods::Methods;
use score::Scored;
use task::{Ending, Search};
use walk::Walk;

/// The tries that are made unless the user says otherwise: a few seconds' worth on two cores.
const DEFAULT_ANNEALING_TRIES: u64 = 160_000;
const DEFAULT_AIMING_TRIES: u64 = 20_000;

/// The walks of a generation double in length up to the longest, and then in number.
const FIRST_WALK: u64 = 8;
const LONGEST_ANNEALING: u64 = 1 << 15;
const LONGEST_AIM: u64 = 1 << 9;
const FEWEST_WALKS: u64 = 8;
const MOST_WALKS: u64 = 256;

/// Boards that are few enough to list are small, and so quicker to try.
const DEFAULT_LISTED_BOARDS: u64 = 500_000;
const MOST_LISTED_BOARDS: u64 = 5_000_000;
const LISTED_AT_ONCE: usize = 4096;

pub struct Found {
    pub best: Scored,
    pub ending: Ending,
}

impl Search<'_> {
    /// Runs on the current rayon pool. `None` if the space seems to have no board at all.
    pub fn run(&self) -> Result<Option<Found>> {
        let Some(jumps) = self.first_board() else { return Ok(None) };
        let mut best = self.score(jumps)?;
        let mut methods = Methods::new(self);
        let (default_tries, longest) = if methods.can_aim() {
            (DEFAULT_AIMING_TRIES, LONGEST_AIM)
        } else {
            (DEFAULT_ANNEALING_TRIES, LONGEST_ANNEALING)
        };
        let tries = self.tries.unwrap_or(default_tries);
        let listable = self.tries.unwrap_or(DEFAULT_LISTED_BOARDS).min(MOST_LISTED_BOARDS);
        let boards = listing::count(self.space, listable);
        // Before a listing there is a short search, in case the time runs out within the listing.
        let tries = boards.map_or(tries, |boards| (boards / 32).min(listable - boards).min(tries));
        self.tracker.plan(tries.saturating_add(boards.unwrap_or(0)));

        let mut spent: u64 = 1;
        for generation in 0.. {
            if spent >= tries || self.cut_short().is_some() || self.is_perfect(&best.score) {
                break;
            }
            if !self.has_least_cost(&best.score) {
                methods.prepare(spent, self.seed);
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
                    methods.go(Walk::new(self, &best, length, random), index)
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
                Some(Err(error)) if error.kind() != Kind::Interrupted => return Err(error),
                _ => is_whole = false,
            }
        }
        self.tracker.offer(best.score);
        Ok(is_whole)
    }
}
