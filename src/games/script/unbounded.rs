//! Finds which variables make a game's states run out of bounds.

use std::collections::{BinaryHeap, HashSet};

use super::language::heap::Heap;
use super::language::machine::Machine;
use super::language::value::ScriptValue;
use super::resolved::ResolvedGame;
use crate::base::text::join_list;
use crate::model::explore::{ExploreError, Process, StateSet, Successor};

/// A climb ends at either of these.
const MAX_CLIMBED: usize = 3000;
const MAX_STEPS: u64 = 30_000_000;

const MAX_NAMED: usize = 3;

/// Such as "`score` keeps growing, and needs a bound". `states` are those of a search that gave up.
pub fn describe(
    resolved: &ResolvedGame,
    process: &mut dyn Process,
    states: &StateSet,
) -> Option<String> {
    let definition = &resolved.definition;
    let mut meter = SizeMeter { machine: Machine::new(&resolved.program, process.shape().seats) };
    // For each variable: its largest size, and the first state that has it.
    let mut maxima: Vec<(f64, u32)> =
        vec![(0.0, 0); definition.shared.len() + definition.player.len()];
    for id in 0..states.count() {
        for (max_so_far, size) in maxima.iter_mut().zip(meter.sizes(states.get(id))) {
            if size > max_so_far.0 {
                *max_so_far = (size, id);
            }
        }
    }
    let mut growing: Vec<String> = Vec::new();
    let declared = definition.shared.iter().chain(&definition.player);
    for (variable, (declared, (_, state))) in declared.zip(maxima).enumerate() {
        let is_late = state >= states.count() / 2 && state > 0;
        if is_late
            && growing.len() < MAX_NAMED
            && meter.keeps_growing(process, variable, states.get(state))
        {
            growing.push(format!("`{}`", declared.name));
        }
    }
    let verb = if growing.len() == 1 { "keeps" } else { "keep" };
    (!growing.is_empty()).then(|| format!("{} {verb} growing", join_list(&growing, "and")))
}

struct SizeMeter<'a> {
    machine: Machine<'a>,
}

impl SizeMeter<'_> {
    /// Of each shared variable, and of each of the players', at its largest over the seats.
    fn sizes(&mut self, state: &[u8]) -> Vec<f64> {
        let (shared, per_seat) = (self.machine.program.shared, self.machine.program.per_seat);
        let mut sizes: Vec<f64> = vec![0.0; shared + per_seat];
        self.machine.load(state);
        for (index, item) in self.machine.variables().enumerate() {
            let variable =
                if index < shared { index } else { shared + (index - shared) % per_seat };
            sizes[variable] = sizes[variable].max(size(&self.machine.heap, item));
        }
        sizes
    }

    /// A search that is only cut short leaves bounded variables still on the rise. So this goes on
    /// from the state where one is largest, always from the largest so far, to see if it levels off.
    fn keeps_growing(&mut self, process: &mut dyn Process, variable: usize, from: &[u8]) -> bool {
        // Sizes are not negative, so their bits are in their order. The latest state wins a tie.
        let mut frontier: BinaryHeap<(u64, usize, Vec<u8>)> =
            BinaryHeap::from([(1, 0, from.to_vec())]);
        let mut seen: HashSet<Vec<u8>> = HashSet::new();
        let (mut max_so_far, mut last_increase, mut expanded, mut steps) = (0, 0, 0, 0);
        while expanded < MAX_CLIMBED && steps < MAX_STEPS {
            let Some((size, _, state)) = frontier.pop() else { return false };
            expanded += 1;
            if size > max_so_far {
                (max_so_far, last_increase) = (size, expanded);
            }
            let result = process.for_each_branch(&state, &mut |branch| {
                steps += branch.steps + 100;
                if let Successor::SameRound(next) | Successor::NextRound(next) = branch.successor
                    && seen.insert(next.to_vec())
                {
                    frontier.push((
                        self.sizes(next)[variable].to_bits(),
                        seen.len(),
                        next.to_vec(),
                    ));
                }
                if steps < MAX_STEPS { Ok(()) } else { Err(ExploreError::TooLarge(String::new())) }
            });
            if result.is_err() {
                break;
            }
        }
        2 * last_increase >= expanded
    }
}

/// Grows with a number's size, a fraction's digits and a list's entries.
fn size(heap: &Heap, item: ScriptValue) -> f64 {
    match (item, heap.scalar(item)) {
        (ScriptValue::List(slice) | ScriptValue::Map(slice), _) => {
            heap.entries(slice).iter().map(|entry| 1.0 + size(heap, *entry)).sum()
        }
        (ScriptValue::Number(_), Some(number)) if number.bit_len() > 0 => number.bit_len() as f64,
        (ScriptValue::Int(_) | ScriptValue::Number(_), Some(number)) => {
            libm::log1p(number.to_f64().abs())
        }
        _ => 0.0,
    }
}
