//! Builds a game file's Markov chain by state-space exploration, and diagnoses traps, endless turns
//! and state spaces that are too large.

use super::language::draw::OutcomeEnumerator;
use super::language::machine::TurnExit;
use super::language::value::ScriptValue;
use super::outcomes::StateExpander;
use super::resolved::{ResolvedGame, endless_again_error};
use super::{unbounded, unsorted};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::model::explore::{DEFAULT_MAX_STATES, Exploration, StateSet, explore};
use crate::model::script::Tabulation;
use crate::model::single_die;

impl StateExpander<'_> {
    fn endless_turn_error(&mut self, state: &[u8]) -> Error {
        let description = self.describe(state);
        self.machine.log = Some(Vec::new());
        let turn_exit = self.machine.run(&mut OutcomeEnumerator::replaying(&[]));
        debug_assert!(matches!(turn_exit, Ok(TurnExit::Again)));
        self.machine.log = None;
        self.resolved.contextualize(endless_again_error(), &self.machine, &description)
    }

    /// Returns each state's variables as integers, up to the first state with a value that is
    /// neither an integer nor a boolean.
    fn coordinates(&mut self, states: &StateSet) -> Vec<Vec<i64>> {
        let mut coordinates: Vec<Vec<i64>> = Vec::new();
        for id in 0..states.count().min(single_die::MAX_STATES) {
            self.machine.load(states.get(id));
            let coordinate = |item: ScriptValue| match item {
                ScriptValue::Int(int) => Some(int),
                other => other.as_bool().map(i64::from),
            };
            match self.machine.variables().map(coordinate).collect() {
                Some(state) => coordinates.push(state),
                None => break,
            }
        }
        coordinates
    }
}

/// Whether exploring one token's states proves that no interaction is reachable. `instrumented`
/// must be compiled with `trap_on_interaction`.
pub fn never_interacts(instrumented: &ResolvedGame) -> bool {
    let exploration = explore(
        &mut StateExpander::new(instrumented, 1),
        DEFAULT_MAX_STATES,
        &CancelToken::default(),
    );
    exploration.is_ok_and(|exploration| exploration.chain.is_ok())
}

/// Whether a bounded exploration proves that the game cannot end from the state `start`.
pub fn is_trap(
    resolved: &ResolvedGame,
    seats: usize,
    start: Vec<u8>,
    cancel: &CancelToken,
) -> bool {
    const MAX_STATES: u64 = 10_000;
    let mut expander = StateExpander::new(resolved, seats);
    expander.start = start;
    let exploration = explore(&mut expander, MAX_STATES, cancel);
    exploration.is_ok_and(|exploration| exploration.chain.is_ok_and(|chain| chain.exits.is_empty()))
}

pub fn tabulate(
    resolved: &ResolvedGame,
    is_independent: bool,
    max_states: u64,
    cancel: &CancelToken,
) -> Result<Tabulation> {
    let seats = if is_independent { 1 } else { resolved.program.players };
    let mut expander = StateExpander::new(resolved, seats);
    let Exploration { chain, states, usage } = explore(&mut expander, max_states, cancel)?;
    let mut tabulation = Tabulation {
        chain,
        usage,
        table: None,
        trap_note: None,
        growth_note: None,
        unsorted_list: None,
    };
    match &tabulation.chain {
        Ok(chain) => {
            if let Some(state) = chain.endless_turn_state() {
                return Err(expander.endless_turn_error(states.get(state)));
            }
            if let Some(state) = chain.first_trap() {
                let who = if is_independent {
                    "a player can never finish"
                } else {
                    "the game can never end"
                };
                tabulation.trap_note =
                    Some(format!("{who} from {}", expander.describe(states.get(state))));
            }
            if is_independent && chain.shape.counters == 0 && resolved.program.score.is_none() {
                let coordinates = expander.coordinates(&states);
                tabulation.table = single_die::to_table(&mut expander, &states, &coordinates);
            }
        }
        Err(_) => {
            tabulation.growth_note = unbounded::describe(resolved, &mut expander, &states);
            tabulation.unsorted_list = unsorted::unsorted_list(resolved, seats, &states);
        }
    }
    Ok(tabulation)
}
