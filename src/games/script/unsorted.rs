//! Finds a list whose many orders make a game's states run out of bounds.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::language::machine::Machine;
use super::language::value::ScriptValue;
use super::resolved::ResolvedGame;
use crate::model::explore::StateSet;

/// The first states of a search are enough to show it.
const MAX_STATES: u32 = 5000;
const MAX_ENTRIES: usize = 1_000_000;

/// Sorting is worth a word if it would merge so many values of the list into one, on average.
const MIN_GAIN: usize = 10;

/// The name of the list that sorting would shrink most. `states` are those of a search that gave up.
pub fn unsorted_list(resolved: &ResolvedGame, seats: usize, states: &StateSet) -> Option<String> {
    let (definition, hasher) = (&resolved.definition, RandomState::new());
    let (shared, per_seat) = (definition.shared.len(), definition.player.len());
    let mut machine = Machine::new(&resolved.program, seats);
    // For each variable: the hashes of its values as they are, and sorted.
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
