//! All that is kept of one finished job. Its fields, in this order, are the stored format.

use serde::{Deserialize, Serialize};

use crate::engine::exact::Statistics;
use crate::engine::tally::Tally;

/// The exact figures that only some experiments ask for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extras {
    pub over: Vec<u64>,
    /// The chance of every length, for `lengths = "all"`.
    pub listing: bool,
}

impl Extras {
    pub fn covers(&self, wanted: &Self) -> bool {
        (self.listing || !wanted.listing)
            && wanted.over.iter().all(|rounds| self.over.contains(rounds))
    }
}

/// What the index reads of a record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub job: [u64; 2],
    pub extras: Extras,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub head: Head,
    pub is_endless: bool,
    pub note: Option<String>,
    pub exact: Statistics,
    pub tally: Tally,
    /// For each length of the tally.
    pub p_seen: Vec<Option<f64>>,
    /// For each of [`Extras::over`].
    pub p_over: Vec<Option<f64>>,
    /// Why some of `p_over` are missing, where `note` does not say.
    pub over_note: Option<String>,
    pub listing: Vec<(u64, f64)>,
}

impl Record {
    pub fn p_over(&self, rounds: u64) -> Option<f64> {
        *self.p_over.get(self.head.extras.over.iter().position(|over| *over == rounds)?)?
    }

    /// Rounds, simulated games and exact chance, for each length that a game had; with `listed`,
    /// for the others too.
    pub fn lengths(&self, listed: bool) -> Vec<(u64, u64, Option<f64>)> {
        let seen = self
            .tally
            .lengths
            .iter()
            .zip(&self.p_seen)
            .map(|(&(rounds, games), p)| (rounds, games, *p));
        let others =
            self.listing.iter().filter(|_| listed).map(|&(rounds, p)| (rounds, 0, Some(p)));
        let mut lengths: Vec<(u64, u64, Option<f64>)> = seen.chain(others).collect();
        lengths.sort_by_key(|(rounds, _, _)| *rounds);
        lengths.dedup_by_key(|(rounds, _, _)| *rounds);
        lengths
    }
}
