//! Finds a list whose many orders make a game's states run out of bounds.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::language::item::RuleItem;
use super::language::machine::Machine;
use super::settled::Settled;
use crate::model::search::StateSet;

/// The first states of a search are enough to show it.
const MOST_STATES: u32 = 5000;
const MOST_ENTRIES: usize = 1_000_000;

/// Sorting is worth a word if it would merge so many values of the list into one, on average.
const LEAST_GAIN: usize = 10;

/// The name of the list that sorting would shrink most. `states` are those of a search that gave up.
pub fn unsorted_list(settled: &Settled, seats: usize, states: &StateSet) -> Option<String> {
    let (book, hasher) = (&settled.book, RandomState::new());
    let (shared, own) = (book.shared.len(), book.player.len());
    let mut machine = Machine::new(&settled.program, seats);
    // For each variable: the hashes of its values as they are, and sorted.
    let mut seen: Vec<[HashSet<u64>; 2]> = vec![Default::default(); shared + own];
    let mut examined: usize = 0;
    for number in 0..states.count().min(MOST_STATES) {
        machine.load(states.get(number));
        for (index, item) in machine.variables().enumerate() {
            let RuleItem::List(list) = item else { continue };
            let variable = if index < shared { index } else { shared + (index - shared) % own };
            let mut entries: Vec<String> =
                machine.heap.entries(list).iter().map(|entry| machine.heap.show(*entry)).collect();
            seen[variable][0].insert(hasher.hash_one(&entries));
            entries.sort_unstable();
            seen[variable][1].insert(hasher.hash_one(&entries));
            examined += entries.len();
        }
        if examined > MOST_ENTRIES {
            break;
        }
    }
    let gains = seen.iter().map(|[orders, sorted]| orders.len() / sorted.len().max(1));
    let (gain, list) = gains.zip(book.shared.iter().chain(&book.player)).max_by_key(|it| it.0)?;
    (gain >= LEAST_GAIN).then(|| list.name.clone())
}
