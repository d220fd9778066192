//! The interface to a game whose rules are a program. Its states must be found by exploration, and
//! may be too many to enumerate.

use super::chain::{Chain, ChainShape};
use super::explore::ResourceUsage;
use super::simulation::{Outcome, Simulation};
use super::table::Table;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::random::RandomStream;

/// A scripted game with all its parameters resolved.
pub trait ScriptedRules: Send + Sync {
    fn end_names(&self) -> &[String];

    fn counter_names(&self) -> &[String];

    /// Appends the rules and every value to the input of a job's hash. These bytes must never
    /// change between releases.
    fn write_identity(&self, bytes: &mut Vec<u8>);

    /// Builds the chain of one token if the players are independent, and otherwise of all seats.
    /// Returns an infeasible error if the rules fail in any reachable state.
    fn tabulate(&self, max_states: u64, cancel: &CancelToken) -> Result<Tabulation>;

    fn runner(&self, simulation: &Simulation) -> Box<dyn GameRunner + '_>;

    fn shape(&self, players: usize) -> ChainShape {
        let (named_ends, counters) = (self.end_names().len(), self.counter_names().len());
        ChainShape { seats: players, named_ends, counters }
    }
}

/// The result of exploring a game's states.
pub struct Tabulation {
    /// The chain, or the reason why the game is too large for one.
    pub chain: std::result::Result<Chain, String>,
    pub usage: ResourceUsage,
    /// The equivalent table, if the chain is of one token that throws the same die in every state.
    pub table: Option<Table>,
    /// A sentence that names a state from which the game can never end.
    pub trap_note: Option<String>,
    /// Describes the variables that were still growing when exploration was abandoned.
    pub growth_note: Option<String>,
    /// A list that had held the same entries in many orders when exploration was abandoned.
    pub unsorted_list: Option<String>,
}

/// One turn of a narrated game.
pub struct TurnReport {
    /// 0 for the setup.
    pub round: u64,
    pub seat: usize,
    /// The draws, followed by the changes to the state.
    pub events: Vec<String>,
}

/// Plays games by interpreting the rules.
pub trait GameRunner {
    /// Plays one game, abandoning it as unfinished after `max_steps`.
    fn play(
        &mut self,
        rng: &mut RandomStream,
        max_steps: u64,
        cancel: &CancelToken,
    ) -> Result<Outcome>;

    /// Plays one game, reporting each turn to `on_turn`.
    fn narrate(
        &mut self,
        rng: &mut RandomStream,
        cancel: &CancelToken,
        on_turn: &mut dyn FnMut(TurnReport) -> Result<()>,
    ) -> Result<Outcome>;

    /// Describes the trap in which the narrated game was abandoned, if there was one.
    fn trap_note(&self) -> Option<String>;

    /// The number of interpreter steps in the last game.
    fn steps(&self) -> u64;

    /// Each counter's total in the last game.
    fn totals(&self) -> &[f64];
}
