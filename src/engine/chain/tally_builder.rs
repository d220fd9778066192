//! Accumulates the results of one block of games into a [`Tally`].

use crate::base::error::Error;
use crate::engine::tally::Tally;
use crate::model::chain::ChainShape;
use crate::model::simulation::Outcome;

/// Lengths below this are counted in an array. Longer ones are listed and sorted.
const DENSE_LENGTHS: usize = 2048;

pub struct TallyBuilder<'a> {
    pub tally: Tally,
    short: Vec<u64>,
    long: Vec<u64>,
    outcomes: Option<&'a mut [Outcome]>,
}

pub fn empty_tally(players: usize, shape: ChainShape) -> Tally {
    Tally {
        ends: vec![0; shape.named_ends],
        totals: vec![0; shape.counters],
        ..Tally::new(players)
    }
}

impl<'a> TallyBuilder<'a> {
    pub fn new(tally: Tally, outcomes: Option<&'a mut [Outcome]>) -> Self {
        Self { tally, short: vec![0; DENSE_LENGTHS], long: Vec::new(), outcomes }
    }

    #[inline]
    pub fn add(&mut self, game: usize, ending: Outcome) {
        self.add_many(ending, 1);
        if let Some(outcomes) = &mut self.outcomes {
            outcomes[game] = ending;
        }
    }

    /// Adds `games` identical results, without recording individual outcomes.
    #[inline]
    pub fn add_many(&mut self, ending: Outcome, games: u64) {
        match ending.rounds {
            Some(rounds) if rounds < DENSE_LENGTHS as u64 => self.short[rounds as usize] += games,
            Some(rounds) => self.long.extend(std::iter::repeat_n(rounds, games as usize)),
            None => self.tally.unfinished += games,
        }
        self.tally.add_ending(ending, games);
    }

    pub fn finish(mut self) -> Tally {
        for (rounds, games) in self.short.iter().enumerate() {
            self.tally.record(rounds as u64, *games);
        }
        self.long.sort_unstable();
        for run in self.long.chunk_by(|a, b| a == b) {
            self.tally.record(run[0], run.len() as u64);
        }
        self.tally
    }
}

/// A simulation fails if one game makes more rolls than this in one round.
pub const MAX_ROLLS_IN_ROUND: u64 = 1 << 20;

pub fn too_many_rolls() -> Error {
    Error::infeasible("a simulated turn was still going after a million uses of `again`")
        .hint("set `games = 0` to solve the game without simulating it")
}
