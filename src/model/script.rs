//! A game whose rules are a program: its states must be searched for, and may be too many.

use super::chain::{Chain, Shape};
use super::search::Usage;
use super::simulation::Simulation;
use super::table::Table;
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::base::stream::Stream;

/// Such a game, with all its parameters settled.
pub trait ScriptedRules: Send + Sync {
    fn end_names(&self) -> &[String];

    fn counter_names(&self) -> &[String];

    /// Adds the rules and every value to the bytes of a job's hash. Those bytes must never change
    /// between releases.
    fn write_identity(&self, bytes: &mut Vec<u8>);

    /// The chain holds one token if the players are independent, and else every seat.
    /// Fails with an infeasible error if the rules do, in any state.
    fn tabulate(&self, max_states: u64, stop: &Stop) -> Result<Tabulation>;

    fn referee(&self, simulation: &Simulation) -> Box<dyn Referee + '_>;

    fn shape(&self, players: usize) -> Shape {
        let (named_ends, counters) = (self.end_names().len(), self.counter_names().len());
        Shape { seats: players, named_ends, counters }
    }
}

/// What the search for a game's states found.
pub struct Tabulation {
    /// The chain, or why the game is too large for one.
    pub chain: std::result::Result<Chain, String>,
    pub usage: Usage,
    /// The same game, if it is one token that throws one die in every state.
    pub table: Option<Table>,
    /// A sentence that names a state from which the game can never end.
    pub trap: Option<String>,
    /// In words: the variables that were still growing when the search gave up.
    pub growth: Option<String>,
    /// The name of a list that had the same entries in many orders when the search gave up.
    pub unsorted: Option<String>,
}

/// How one game went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameEnding {
    /// `None` if unfinished.
    pub rounds: Option<u64>,
    /// The seat, from 0, that finished first.
    pub winner: Option<u8>,
    /// Which of the named ends it was.
    pub name: Option<u8>,
}

/// One turn of a game, as a person at the table sees it.
pub struct ToldTurn {
    pub round: u64,
    pub seat: usize,
    /// The draws, and then what changed.
    pub doings: Vec<String>,
}

/// Plays games straight from the rules.
pub trait Referee {
    /// A game that takes more than `max_steps` is given up as unfinished.
    fn play(&mut self, random: &mut Stream, max_steps: u64, stop: &Stop) -> Result<GameEnding>;

    /// Plays a game, and tells of each turn.
    fn narrate(
        &mut self,
        random: &mut Stream,
        stop: &Stop,
        tell: &mut dyn FnMut(ToldTurn) -> Result<()>,
    ) -> Result<GameEnding>;

    /// Where the narrated game was given up, in a sentence, if that was because it could never end.
    fn trap(&self) -> Option<String>;

    /// The work that the last game took, in steps of the rules.
    fn steps(&self) -> u64;

    /// What the last game added to each counter.
    fn totals(&self) -> &[f64];
}
