//! A heuristic that finds the variables that grow without bound, to explain why a game exceeded its
//! state budget.

use std::collections::{BinaryHeap, HashSet};

use super::language::heap::Heap;
use super::language::machine::Machine;
use super::language::value::ScriptValue;
use super::resolved::ResolvedGame;
use crate::base::text::join_list;
use crate::model::explore::{ExploreError, Process, StateSet, Successor};

/// The limits on the states expanded and the steps taken in one best-first search.
const MAX_EXPANDED: usize = 3000;
const MAX_STEPS: u64 = 30_000_000;

const MAX_NAMED: usize = 3;

/// Returns a note such as "`score` keeps growing". `states` come from an exploration that exceeded
/// its budget.
pub fn describe(
    resolved: &ResolvedGame,
    process: &mut dyn Process,
    states: &StateSet,
) -> Option<String> {
    let definition = &resolved.definition;
    let mut meter = SizeMeter { machine: Machine::new(&resolved.program, process.shape().seats) };
    // Each variable's maximum size, and the first state that attains it.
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
    /// Returns the size of each shared variable, and then of each player variable, maximised over
    /// the seats.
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

    /// Whether the variable appears to be unbounded.
    ///
    /// A bounded variable may also still be rising when an exploration is cut short. So this runs a
    /// best-first search on its size, starting from `from`, and tests whether the maximum still
    /// increased in the second half of the search.
    fn keeps_growing(&mut self, process: &mut dyn Process, variable: usize, from: &[u8]) -> bool {
        // Non-negative floats are ordered like their bit patterns. The newest state wins a tie.
        let mut frontier: BinaryHeap<(u64, usize, Vec<u8>)> =
            BinaryHeap::from([(1, 0, from.to_vec())]);
        let mut seen: HashSet<Vec<u8>> = HashSet::new();
        let (mut max_so_far, mut last_increase, mut expanded, mut steps) = (0, 0, 0, 0);
        while expanded < MAX_EXPANDED && steps < MAX_STEPS {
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

/// A non-negative measure that grows with a number's magnitude, a fraction's bit length and a
/// list's entries.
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
