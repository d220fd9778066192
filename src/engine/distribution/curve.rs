//! The interface that an exact solver provides to a [`Distribution`](super::Distribution).

use super::{LengthMoments, ModeBracket, OrderStatistic};
use crate::model::simulation::{FinalScore, Seating};

/// One token's probabilities after each round, and their sums over all rounds. If the players
/// interact, the "token" is the whole game. Results never depend on the order of the calls.
pub trait Curve: Send {
    /// How the game's length follows from the token's.
    fn order(&self) -> OrderStatistic;

    /// See [`Distribution::try_reseat`](super::Distribution::try_reseat).
    fn try_reseat(&mut self, seating: Seating) -> bool;

    /// The probabilities after `rounds`, or `None` where the far tail cannot be computed.
    fn at(&mut self, rounds: f64) -> Option<TokenState>;

    /// As [`Self::at`], but even the smallest probabilities keep their relative accuracy.
    fn at_precise(&mut self, rounds: f64) -> Option<TokenState> {
        self.at(rounds)
    }

    /// The next length for a search from 0 to probe: one batch further while rounds must be
    /// stepped, and twice as far once the tail is known.
    fn next_probe(&mut self, rounds: f64) -> f64;

    /// The probability that the game ends.
    fn finish_probability(&self) -> Option<f64>;

    fn summary(&mut self) -> Summary;

    /// The mean to about one part in a thousand, or infinity if some games never end.
    fn approximate_mean(&mut self) -> Option<f64> {
        self.summary().mean()
    }

    fn rewards(&self) -> Rewards {
        Rewards::default()
    }

    fn unavailable_reason(&self) -> Option<&'static str>;
}

/// The distribution of one token's length T at the end of round t.
#[derive(Clone, Copy, Debug, Default)]
pub struct TokenState {
    /// P(T = t).
    pub finishing: f64,
    /// P(T ≤ t).
    pub done: f64,
    /// P(T ≤ t − 1).
    pub done_before: f64,
    /// The probability that the token is unfinished, and not counted in `trapped`.
    pub pending: f64,
    /// The probability that the token is known never to finish.
    pub trapped: f64,
}

impl TokenState {
    #[inline]
    pub fn unfinished(self) -> f64 {
        self.pending + self.trapped
    }
}

/// The whole-game results that each solver computes by its own method.
pub struct Summary {
    pub has_traps: bool,
    pub min: Option<u64>,
    pub p_min: Option<f64>,
    pub mode: Option<ModeBracket>,
    pub moments: Option<LengthMoments>,
    /// μ₃ / σ³. Each solver keeps its own order of operations, so that a result equals the stored one
    /// to the last bit.
    pub skewness: Option<f64>,
    pub mean_turns: Option<f64>,
    pub p_win: Option<Vec<f64>>,
}

impl Summary {
    pub fn mean(&self) -> Option<f64> {
        if self.has_traps {
            return Some(f64::INFINITY);
        }
        self.moments.map(|moments| moments.mean).filter(|mean| mean.is_finite())
    }
}

/// The results that only a game file has.
#[derive(Default)]
pub struct Rewards {
    /// The probability of each named end.
    pub ends: Vec<Option<f64>>,
    /// Each counter's expected total, or `None` if the counter keeps changing in a trap.
    pub counters: Vec<Option<f64>>,
    /// The expected length given each named end.
    pub means_given_end: Vec<Option<f64>>,
    /// The probability of each score given that the game ends, in ascending order of score.
    pub scores: Vec<(FinalScore, f64)>,
}
