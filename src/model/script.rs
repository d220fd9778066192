//! A game whose rules are a program: its states must be searched for, and may be too many.

use super::chain::{Chain, ChainShape};
use super::explore::ResourceUsage;
use super::simulation::Simulation;
use super::table::Table;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::random::RandomStream;

/// Such a game, with all its parameters settled.
pub trait ScriptedRules: Send + Sync {
    fn end_names(&self) -> &[String];

    fn counter_names(&self) -> &[String];

    /// Adds the rules and every value to the bytes of a job's hash. Those bytes must never change
    /// between releases.
    fn write_identity(&self, bytes: &mut Vec<u8>);

    /// The chain holds one token if the players are independent, and else every seat.
    /// Fails with an infeasible error if the rules do, in any state.
    fn tabulate(&self, max_states: u64, cancel: &CancelToken) -> Result<Tabulation>;

    fn runner(&self, simulation: &Simulation) -> Box<dyn GameRunner + '_>;

    fn shape(&self, players: usize) -> ChainShape {
        let (named_ends, counters) = (self.end_names().len(), self.counter_names().len());
        ChainShape { seats: players, named_ends, counters }
    }
}

/// What the search for a game's states found.
pub struct Tabulation {
    /// The chain, or why the game is too large for one.
    pub chain: std::result::Result<Chain, String>,
    pub usage: ResourceUsage,
    /// The same game, if it is one token that throws one die in every state.
    pub table: Option<Table>,
    /// A sentence that names a state from which the game can never end.
    pub trap_note: Option<String>,
    /// In words: the variables that were still growing when the search gave up.
    pub growth_note: Option<String>,
    /// The name of a list that had the same entries in many orders when the search gave up.
    pub unsorted_list: Option<String>,
}

/// How one game went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameResult {
    /// `None` if unfinished.
    pub rounds: Option<u64>,
    /// The seat, from 0, that finished first.
    pub winner: Option<u8>,
    /// Which of the named ends it was.
    pub name: Option<u8>,
}

/// One turn of a game, as a person at the table sees it.
pub struct TurnReport {
    pub round: u64,
    pub seat: usize,
    /// The draws, and then what changed.
    pub events: Vec<String>,
}

/// Plays games straight from the rules.
pub trait GameRunner {
    /// A game that takes more than `max_steps` is given up as unfinished.
    fn play(
        &mut self,
        rng: &mut RandomStream,
        max_steps: u64,
        cancel: &CancelToken,
    ) -> Result<GameResult>;

    /// Plays a game, and tells of each turn.
    fn narrate(
        &mut self,
        rng: &mut RandomStream,
        cancel: &CancelToken,
        on_turn: &mut dyn FnMut(TurnReport) -> Result<()>,
    ) -> Result<GameResult>;

    /// Where the narrated game was given up, in a sentence, if that was because it could never end.
    fn trap_note(&self) -> Option<String>;

    /// The work that the last game took, in steps of the rules.
    fn steps(&self) -> u64;

    /// What the last game added to each counter.
    fn totals(&self) -> &[f64];
}
