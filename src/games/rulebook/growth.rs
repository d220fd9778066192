//! Finds which variables make a game's states run out of bounds.

use std::collections::{BinaryHeap, HashSet};

use super::language::heap::Heap;
use super::language::item::RuleItem;
use super::language::machine::Machine;
use super::settled::Settled;
use crate::base::words::listed;
use crate::model::search::{Halt, Process, Sequel, StateSet};

/// A climb ends at either of these.
const MOST_CLIMBED: usize = 3000;
const MOST_STEPS: u64 = 30_000_000;

const MOST_NAMED: usize = 3;

/// Such as "`score` keeps growing, and needs a bound". `states` are those of a search that gave up.
pub fn describe(settled: &Settled, process: &mut dyn Process, states: &StateSet) -> Option<String> {
    let book = &settled.book;
    let mut gauge = Gauge { machine: Machine::new(&settled.program, process.shape().seats) };
    // For each variable: its largest size, and the first state that has it.
    let mut records: Vec<(f64, u32)> = vec![(0.0, 0); book.shared.len() + book.player.len()];
    for number in 0..states.count() {
        for (record, size) in records.iter_mut().zip(gauge.sizes(states.get(number))) {
            if size > record.0 {
                *record = (size, number);
            }
        }
    }
    let mut growing: Vec<String> = Vec::new();
    let declared = book.shared.iter().chain(&book.player);
    for (variable, (declared, (_, state))) in declared.zip(records).enumerate() {
        let is_late = state >= states.count() / 2 && state > 0;
        if is_late
            && growing.len() < MOST_NAMED
            && gauge.climbs_on(process, variable, states.get(state))
        {
            growing.push(format!("`{}`", declared.name));
        }
    }
    let verb = if growing.len() == 1 { "keeps" } else { "keep" };
    (!growing.is_empty()).then(|| format!("{} {verb} growing", listed(&growing, "and")))
}

struct Gauge<'a> {
    machine: Machine<'a>,
}

impl Gauge<'_> {
    /// Of each shared variable, and of each of the players', at its largest over the seats.
    fn sizes(&mut self, state: &[u8]) -> Vec<f64> {
        let (shared, own) = (self.machine.program.shared, self.machine.program.own);
        let mut sizes: Vec<f64> = vec![0.0; shared + own];
        self.machine.load(state);
        for (index, item) in self.machine.variables().enumerate() {
            let variable = if index < shared { index } else { shared + (index - shared) % own };
            sizes[variable] = sizes[variable].max(size(&self.machine.heap, item));
        }
        sizes
    }

    /// A search that is only cut short leaves bounded variables still on the rise. So this goes on
    /// from the state where one is largest, always from the largest so far, to see if it levels off.
    fn climbs_on(&mut self, process: &mut dyn Process, variable: usize, from: &[u8]) -> bool {
        // Sizes are not negative, so their bits are in their order. The latest state wins a tie.
        let mut open: BinaryHeap<(u64, usize, Vec<u8>)> = BinaryHeap::from([(1, 0, from.to_vec())]);
        let mut seen: HashSet<Vec<u8>> = HashSet::new();
        let (mut record, mut last_rise, mut climbed, mut steps) = (0, 0, 0, 0);
        while climbed < MOST_CLIMBED && steps < MOST_STEPS {
            let Some((size, _, state)) = open.pop() else { return false };
            climbed += 1;
            if size > record {
                (record, last_rise) = (size, climbed);
            }
            let listed = process.branches(&state, &mut |branch| {
                steps += branch.steps + 100;
                if let Sequel::SameRound(next) | Sequel::NextRound(next) = branch.sequel
                    && seen.insert(next.to_vec())
                {
                    open.push((self.sizes(next)[variable].to_bits(), seen.len(), next.to_vec()));
                }
                if steps < MOST_STEPS { Ok(()) } else { Err(Halt::TooLarge(String::new())) }
            });
            if listed.is_err() {
                break;
            }
        }
        2 * last_rise >= climbed
    }
}

/// Grows with a number's size, a fraction's digits and a list's entries.
fn size(heap: &Heap, item: RuleItem) -> f64 {
    match (item, heap.scalar(item)) {
        (RuleItem::List(slice) | RuleItem::Map(slice), _) => {
            heap.entries(slice).iter().map(|entry| 1.0 + size(heap, *entry)).sum()
        }
        (RuleItem::Number(_), Some(number)) if number.bits() > 0 => number.bits() as f64,
        (RuleItem::Whole(_) | RuleItem::Number(_), Some(number)) => {
            libm::log1p(number.real().abs())
        }
        _ => 0.0,
    }
}
