//! The specification of a simulation: its players, its number of games and its method.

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
