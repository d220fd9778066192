//! One turn, applied to a distribution over the states.
//!
//! Most moves are a fixed offset, so a turn is a few shifted copies of the distribution, added up,
//! and a short list of exceptions. The shifts vectorise; a general sparse product would not.

use std::ops::Range;

use super::shifts::{Aligned, LANES, add_shifts};
use super::system::System;
use crate::model::table::{FINISHED, Table};

/// A distribution is a vector of slots: the finish, the traps, the states with a margin of zeros on
/// either side, and spare slots in which mass waits while the rest moves.
pub struct Turn {
    states: Range<usize>,
    /// Where each shifted copy is read from, and its chance.
    shifts: Vec<(usize, f64)>,
    /// Before the shifts, the states that they would move wrongly go to spare slots: from, to.
    parked: Vec<(usize, usize)>,
    /// Landings that lead elsewhere, in an order in which no mass moves twice: from, to.
    redirects: Vec<(usize, usize)>,
    /// Moves that no shift covers: from, to, chance.
    exceptions: Vec<(usize, usize, f64)>,
    extra_rolls: Option<System>,
    current: Aligned,
    next: Aligned,
}

const FINISH_SLOT: usize = 0;
const TRAP_SLOT: usize = 1;
const UNUSED: usize = usize::MAX;

impl Turn {
    /// With all the mass on the start. Mass that gets trapped is dropped.
    pub fn new(table: &Table) -> Self {
        let reach =
            table.faces.iter().map(|face| face.step.unsigned_abs() as usize).max().unwrap_or(0);
        let first = (reach + 2).next_multiple_of(LANES);
        let states = first..first + table.states();
        let mut slots = states.end + reach + 3 * LANES;
        let mut spare_slot = || {
            slots += 1;
            slots - 1
        };
        let slot = |to: u32| match to {
            FINISHED => FINISH_SLOT,
            _ if table.is_trapped(to) => TRAP_SLOT,
            _ => first + to as usize,
        };
        let ends_turn = |face: &usize| {
            !table.has_extra_rolls() || table.live().all(|state| !table.moves(state)[*face].again)
        };
        let shifted: Vec<(usize, isize)> = (0..table.faces.len())
            .filter(ends_turn)
            .map(|face| (face, table.faces[face].step as isize))
            .collect();

        let mut leads_to: Vec<usize> = vec![UNUSED; states.end];
        let (mut exceptions, mut parked) = (Vec::new(), Vec::new());
        for state in table.live() {
            let (own, moves) = (slot(state), table.moves(state));
            let landing =
                |step: isize| Some(own.wrapping_add_signed(step)).filter(|it| states.contains(it));
            let (mut agrees, mut covered) = (true, 0);
            for &(face, step) in &shifted {
                let (Some(landing), to) = (landing(step), slot(moves[face].to)) else { continue };
                if leads_to[landing] == UNUSED {
                    leads_to[landing] = to;
                }
                (agrees, covered) = (agrees && leads_to[landing] == to, covered + 1);
            }
            if agrees && covered == moves.len() {
                continue;
            }
            let from = if agrees { own } else { spare_slot() };
            parked.extend((!agrees).then_some((own, from)));
            for (face, (step, chance)) in table.chances(state).enumerate() {
                let is_shifted = |it: &(usize, isize)| it.0 == face && landing(it.1).is_some();
                match exceptions.last_mut() {
                    _ if step.again || (agrees && shifted.iter().any(is_shifted)) => {}
                    Some((last_from, to, sum)) if (*last_from, *to) == (from, slot(step.to)) => {
                        *sum += chance
                    }
                    _ => exceptions.push((from, slot(step.to), chance)),
                }
            }
        }

        let is_redirected = |slot: &usize| ![UNUSED, *slot].contains(&leads_to[*slot]);
        let (mut redirects, mut later) = (Vec::new(), Vec::new());
        for from in states.clone().filter(is_redirected) {
            let to = leads_to[from];
            let via = if is_redirected(&to) { spare_slot() } else { to };
            redirects.push((from, via));
            later.extend((via != to).then_some((via, to)));
        }
        redirects.extend(later);

        let total = f64::from(table.total_weight());
        let shift = |&(face, step): &(usize, isize)| {
            (first.wrapping_add_signed(-step), f64::from(table.faces[face].weight) / total)
        };
        let mut turn = Self {
            shifts: shifted.iter().map(shift).collect(),
            extra_rolls: table.has_extra_rolls().then(|| System::of_turn(table)),
            current: Aligned::zeros(slots),
            next: Aligned::zeros(slots),
            states,
            parked,
            redirects,
            exceptions,
        };
        turn.current.slots_mut()[slot(table.start)] = 1.0;
        turn
    }

    pub fn mass(&self) -> &[f64] {
        &self.current.slots()[self.states.clone()]
    }

    pub fn restart_from(&mut self, state: u32) {
        let slots = self.current.slots_mut();
        slots.fill(0.0);
        slots[self.states.start + state as usize] = 1.0;
    }

    /// Plays one turn, and returns the mass that finished in it.
    pub fn play(&mut self) -> f64 {
        let (current, next) = (self.current.slots_mut(), self.next.slots_mut());
        if let Some(system) = &self.extra_rolls {
            system.count_visits(&mut current[self.states.clone()]);
        }
        self.parked.iter().for_each(|&(from, to)| current[to] = std::mem::take(&mut current[from]));
        let landings = self.states.len().next_multiple_of(LANES);
        add_shifts(&mut next[self.states.start..][..landings], current, &self.shifts);
        next[self.states.end..][..LANES].fill(0.0);
        next[FINISH_SLOT] = 0.0;
        self.redirects.iter().for_each(|&(from, to)| next[to] += std::mem::take(&mut next[from]));
        self.exceptions.iter().for_each(|&(from, to, chance)| next[to] += current[from] * chance);
        std::mem::swap(&mut self.current, &mut self.next);
        self.current.slots()[FINISH_SLOT]
    }
}

/// In a fixed order, so that every machine gives the same bits, yet one that vectorises.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
