//! Searches a `space` of boards for the best `score`. A small space is enumerated. Otherwise the
//! search runs growing generations of walks, and `strategies` chooses each walk's method. A walk
//! has its own random stream and sees only earlier generations, so the result does not depend on
//! the threads.

mod anneal;
mod enumerate;
mod fundamental;
mod mean_search;
mod openings;
mod partition;
pub mod score;
pub mod space;
mod strategies;
pub mod task;
mod tidy;
mod walk;

use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::base::error::{Kind, Result};
use crate::base::random::seeded_stream;
use crate::games::snakes::board::Jump;
use score::ScoredBoard;
use strategies::Strategies;
use task::{Search, Termination};
use walk::Walk;

/// The default numbers of tries, which take a few seconds on two cores.
const DEFAULT_ANNEALING_TRIES: u64 = 160_000;
const DEFAULT_MEAN_SEARCH_TRIES: u64 = 20_000;

/// Each generation doubles the length of the walks, up to a maximum, and then their number.
const INITIAL_WALK_LENGTH: u64 = 8;
const MAX_ANNEALING_LENGTH: u64 = 1 << 15;
const MAX_MEAN_SEARCH_LENGTH: u64 = 1 << 9;
const MIN_WALKS: u64 = 8;
const MAX_WALKS: u64 = 256;

/// The default limit for enumeration exceeds the default tries, because a space that is small
/// enough to enumerate has small boards, which are faster to score.
const DEFAULT_ENUMERATION_LIMIT: u64 = 500_000;
const MAX_ENUMERATED_BOARDS: u64 = 5_000_000;
const BATCH_SIZE: usize = 4096;

pub struct SearchResult {
    pub best: ScoredBoard,
    pub termination: Termination,
}

impl Search<'_> {
    /// Runs on the current rayon pool. Returns `None` if no board in the space can be found.
    pub fn run(&self) -> Result<Option<SearchResult>> {
        let Some(jumps) = self.first_board() else { return Ok(None) };
        let mut best = self.score(jumps)?;
        let mut strategies = Strategies::new(self);
        let (default_tries, max_length) = if strategies.has_mean_search() {
            (DEFAULT_MEAN_SEARCH_TRIES, MAX_MEAN_SEARCH_LENGTH)
        } else {
            (DEFAULT_ANNEALING_TRIES, MAX_ANNEALING_LENGTH)
        };
        let tries = self.tries.unwrap_or(default_tries);
        let enumeration_limit =
            self.tries.unwrap_or(DEFAULT_ENUMERATION_LIMIT).min(MAX_ENUMERATED_BOARDS);
        let boards = enumerate::count(self.space, enumeration_limit);
        // A short search precedes an enumeration, in case time runs out during the enumeration.
        let tries =
            boards.map_or(tries, |boards| (boards / 32).min(enumeration_limit - boards).min(tries));
        self.progress.work.set(tries.saturating_add(boards.unwrap_or(0)) as f64);

        let mut spent: u64 = 1;
        for generation in 0.. {
            if spent >= tries || self.early_termination().is_some() || self.is_optimal(&best.score)
            {
                break;
            }
            if !self.has_min_cost(&best.score) {
                strategies.prepare(spent, self.seed);
            }
            let size = (MIN_WALKS * INITIAL_WALK_LENGTH) << generation.min(32);
            let size = size.min(MAX_WALKS * max_length).min(tries - spent);
            let walks = size.div_ceil(max_length).max(MIN_WALKS);
            let found: Vec<Result<ScoredBoard>> = (0..walks as u32)
                .into_par_iter()
                .with_max_len(1)
                .map(|index| {
                    let index = u64::from(index);
                    let rng = seeded_stream("search", &[self.seed, generation, index]);
                    let length = (size + index) / walks;
                    strategies.run_walk(Walk::new(self, &best, length, rng), index)
                })
                .collect();
            for scored in found {
                best.keep_better(&scored?);
            }
            spent += size;
        }
        let termination = match boards {
            _ if self.is_optimal(&best.score) => Termination::Optimal,
            Some(boards) if self.try_all(&mut best)? => Termination::Exhausted(boards),
            _ => self.early_termination().unwrap_or(Termination::TryLimit),
        };
        Ok(Some(SearchResult { best, termination }))
    }

    fn first_board(&self) -> Option<Vec<Jump>> {
        let mut first = self.space.random_board(&mut seeded_stream("search", &[self.seed]));
        if first.is_none() {
            enumerate::for_each_board(self.space, |jumps| {
                first.insert(jumps.to_vec()).sort_unstable();
                ControlFlow::Break(())
            });
        }
        first
    }

    /// Scores every board in the space. Returns `false` if it ended early.
    fn try_all(&self, best: &mut ScoredBoard) -> Result<bool> {
        let mut batch: Vec<Vec<Jump>> = Vec::new();
        let mut outcome: Result<bool> = Ok(true);
        enumerate::for_each_board(self.space, |jumps| {
            batch.push(jumps.to_vec());
            if batch.len() == BATCH_SIZE {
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

    fn try_batch(&self, batch: Vec<Vec<Jump>>, best: &mut ScoredBoard) -> Result<bool> {
        let scores: Vec<Option<Result<ScoredBoard>>> = (batch.into_par_iter())
            .map(|mut jumps| {
                jumps.sort_unstable();
                self.early_termination().is_none().then(|| self.score(jumps))
            })
            .collect();
        let mut is_complete = true;
        for scored in scores {
            match scored {
                Some(Ok(scored)) => best.keep_better(&scored),
                Some(Err(error)) if error.kind() != Kind::Interrupted => return Err(error),
                _ => is_complete = false,
            }
        }
        self.report(best.score);
        Ok(is_complete)
    }
}
