//! The specification of a simulation: its players, its number of games and its method; and the
//! outcome of one game.

use std::cmp::Ordering;
use std::fmt;

use strum::{EnumString, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JobId(pub [u64; 2]);

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from(self.0[0]) << 64 | u128::from(self.0[1]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Until {
    First,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seating {
    pub players: usize,
    pub until: Until,
    /// Tokens send each other back to the start, so they are not independent.
    pub bump: bool,
}

impl Seating {
    pub const SOLO: Self = Self { players: 1, until: Until::First, bump: false };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    Roll,
    Crowd,
}

#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    pub seating: Seating,
    pub games: u64,
    pub method: Method,
    pub max_rounds: u64,
    /// Seeds the random streams, so that no two jobs share one.
    pub key: JobId,
}

/// The result of one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// `None` if unfinished.
    pub rounds: Option<u64>,
    /// The seat, from 0, that finished first.
    pub winner: Option<u8>,
    /// The index of the named end, if any.
    pub name: Option<u8>,
    pub score: Option<FinalScore>,
}

/// The value of a game file's `score`. It holds a float's bits, so that it can be a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FinalScore(u64);

impl FinalScore {
    /// Returns `None` if the square of the value could overflow.
    pub fn new(value: f64) -> Option<Self> {
        // Adding 0.0 turns −0.0 into 0.0.
        (value.abs() <= 1e150).then(|| Self((value + 0.0).to_bits()))
    }

    pub fn value(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl Ord for FinalScore {
    fn cmp(&self, other: &Self) -> Ordering {
        self.value().total_cmp(&other.value())
    }
}

impl PartialOrd for FinalScore {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
