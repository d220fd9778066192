//! One turn, applied to a distribution over the states.
//!
//! Most moves are a fixed offset, so a turn is a few shifted copies of the distribution, added up,
//! and a short list of exceptions. The shifts vectorise; a general sparse product would not.

use std::ops::Range;

use super::shifts::{LANES, add_shifts};
use super::system::System;
use crate::game::table::{FINISHED, Table};

pub struct Turn {
    /// Where the states lie in a padded vector.
    states: Range<usize>,
    /// The part of a padded vector that a shift can land on.
    landings: Range<usize>,
    /// Where each shifted copy is read from, and its chance.
    shifts: Vec<(usize, f64)>,
    /// Moves that no shift covers: from, to, chance.
    exceptions: Vec<(usize, usize, f64)>,
    /// States whose moves are all exceptions.
    unshifted: Vec<usize>,
    /// Landings that lead elsewhere: from, to.
    redirects: Vec<(usize, usize)>,
    extra_rolls: Option<System>,
    current: Vec<f64>,
    next: Vec<f64>,
    carried: Vec<f64>,
}

/// Slots at the front of a padded vector, out of the shifts' reach.
const FINISH_SLOT: usize = 0;
const TRAP_SLOT: usize = 1;

impl Turn {
    /// With all the mass on the start. Mass that gets trapped is dropped.
    pub fn new(table: &Table) -> Self {
        let reach =
            table.faces.iter().map(|face| face.step.unsigned_abs() as usize).max().unwrap_or(0);
        let first = 2 * reach + 2;
        let states = first..first + table.states();
        let slot = |to: u32| match to {
            FINISHED => FINISH_SLOT,
            _ if table.is_trapped(to) => TRAP_SLOT,
            _ => first + to as usize,
        };
        let has_extra_rolls = table.has_extra_rolls();
        let ends_turn = |face: &usize| {
            !has_extra_rolls || table.live().all(|state| !table.moves(state)[*face].again)
        };
        let shifted: Vec<usize> = (0..table.faces.len()).filter(ends_turn).collect();
        let mut leads_to: Vec<Option<usize>> = vec![None; states.end + 2 * reach + 3 * LANES];
        let (mut exceptions, mut unshifted) = (Vec::new(), Vec::new());
        for state in table.live() {
            let (from, moves) = (slot(state), table.moves(state));
            let landings = shifted.iter().map(|&face| {
                (from.wrapping_add_signed(table.faces[face].step as isize), slot(moves[face].to))
            });
            let agrees =
                landings.clone().all(|(landing, to)| *leads_to[landing].get_or_insert(to) == to);
            if !agrees {
                unshifted.push(from);
            } else if shifted.len() == moves.len() {
                continue;
            }
            for (face, (step, chance)) in table.chances(state).enumerate() {
                match exceptions.last_mut() {
                    _ if step.again || (agrees && shifted.contains(&face)) => {}
                    Some((last_from, to, sum)) if (*last_from, *to) == (from, slot(step.to)) => {
                        *sum += chance
                    }
                    _ => exceptions.push((from, slot(step.to), chance)),
                }
            }
        }
        let landings =
            first - reach..first - reach + (table.states() + 2 * reach).next_multiple_of(LANES);
        let total = f64::from(table.total_weight());
        let shift = |&face: &usize| {
            let face = table.faces[face];
            (
                landings.start.wrapping_add_signed(-face.step as isize),
                f64::from(face.weight) / total,
            )
        };
        let redirect = |from: usize| Some((from, leads_to[from].filter(|to| *to != from)?));
        let mut turn = Self {
            shifts: shifted.iter().map(shift).collect(),
            redirects: landings.clone().filter_map(redirect).collect(),
            extra_rolls: has_extra_rolls.then(|| System::of_turn(table)),
            current: vec![0.0; leads_to.len()],
            next: vec![0.0; leads_to.len()],
            carried: Vec::new(),
            states,
            landings,
            exceptions,
            unshifted,
        };
        turn.carried.resize(turn.exceptions.len() + turn.redirects.len(), 0.0);
        turn.current[slot(table.start)] = 1.0;
        turn
    }

    pub fn mass(&self) -> &[f64] {
        &self.current[self.states.clone()]
    }

    pub fn restart_from(&mut self, state: u32) {
        self.current.fill(0.0);
        self.current[self.states.start + state as usize] = 1.0;
    }

    /// Plays one turn, and returns the mass that finished in it.
    pub fn play(&mut self) -> f64 {
        let Self { current, next, carried, .. } = self;
        if let Some(system) = &self.extra_rolls {
            system.count_visits(&mut current[self.states.clone()]);
        }
        let (current_mass, next_mass) = (&mut current[..], &mut next[..]);
        let (excepted, redirected) = carried.split_at_mut(self.exceptions.len());
        for (mass, &(from, _, chance)) in excepted.iter_mut().zip(&self.exceptions) {
            *mass = current_mass[from] * chance;
        }
        self.unshifted.iter().for_each(|from| current_mass[*from] = 0.0);
        add_shifts(&mut next_mass[self.landings.clone()], current_mass, &self.shifts);
        for (mass, (from, _)) in redirected.iter_mut().zip(&self.redirects) {
            *mass = std::mem::take(&mut next_mass[*from]);
        }
        next_mass[FINISH_SLOT] = 0.0;
        self.redirects.iter().zip(redirected).for_each(|((_, to), mass)| next_mass[*to] += *mass);
        self.exceptions.iter().zip(excepted).for_each(|((_, to, _), mass)| next_mass[*to] += *mass);
        std::mem::swap(current, next);
        current[FINISH_SLOT]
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
