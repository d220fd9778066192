//! A heuristic that finds a list whose permutations inflate the state space, so that a note can
//! suggest `sort`.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::language::machine::Machine;
use super::language::value::ScriptValue;
use super::resolved::ResolvedGame;
use crate::model::explore::StateSet;

/// A sample of the first states is enough to detect such a list.
const MAX_STATES: u32 = 5000;
const MAX_ENTRIES: usize = 1_000_000;

/// Sorting is suggested only if it divides the list's number of distinct values by at least this.
const MIN_GAIN: usize = 10;

/// Returns the name of the list that gains most from sorting. `states` come from an exploration
/// that exceeded its budget.
pub fn unsorted_list(resolved: &ResolvedGame, seats: usize, states: &StateSet) -> Option<String> {
    let (definition, hasher) = (&resolved.definition, RandomState::new());
    let (shared, per_seat) = (definition.shared.len(), definition.player.len());
    let mut machine = Machine::new(&resolved.program, seats);
    // For each variable, the hashes of its values before and after sorting.
    let mut seen: Vec<[HashSet<u64>; 2]> = vec![Default::default(); shared + per_seat];
    let mut examined: usize = 0;
    for id in 0..states.count().min(MAX_STATES) {
        machine.load(states.get(id));
        for (index, item) in machine.variables().enumerate() {
            let ScriptValue::List(list) = item else { continue };
            let variable =
                if index < shared { index } else { shared + (index - shared) % per_seat };
            let mut entries: Vec<String> = machine
                .heap
                .entries(list)
                .iter()
                .map(|entry| machine.heap.format_value(*entry))
                .collect();
            seen[variable][0].insert(hasher.hash_one(&entries));
            entries.sort_unstable();
            seen[variable][1].insert(hasher.hash_one(&entries));
            examined += entries.len();
        }
        if examined > MAX_ENTRIES {
            break;
        }
    }
    let gains = seen.iter().map(|[orders, sorted]| orders.len() / sorted.len().max(1));
    let (gain, list) =
        gains.zip(definition.shared.iter().chain(&definition.player)).max_by_key(|it| it.0)?;
    (gain >= MIN_GAIN).then(|| list.name.clone())
}
