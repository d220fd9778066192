//! One turn, applied to a distribution over the states.
//!
//! Most moves are a fixed offset, so a turn is a few shifted copies of the distribution, added up,
//! and a short list of exceptions. The shifts vectorise; a general sparse product would not.

use std::ops::Range;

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
        let mut leads_to: Vec<Option<usize>> = vec![None; states.end + 2 * reach];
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
                if !(step.again || (agrees && shifted.contains(&face))) {
                    exceptions.push((from, slot(step.to), chance));
                }
            }
        }
        let landings = first - reach..states.end + reach;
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
        carried.clear();
        carried.extend(self.exceptions.iter().map(|&(from, _, chance)| current[from] * chance));
        self.unshifted.iter().for_each(|from| current[*from] = 0.0);
        add_shifts(&mut next[self.landings.clone()], current, &self.shifts);
        carried.extend(self.redirects.iter().map(|(from, _)| std::mem::take(&mut next[*from])));
        next[FINISH_SLOT] = 0.0;
        let (excepted, redirected) = carried.split_at(self.exceptions.len());
        self.redirects.iter().zip(redirected).for_each(|((_, to), mass)| next[*to] += mass);
        self.exceptions.iter().zip(excepted).for_each(|((_, to, _), mass)| next[*to] += mass);
        std::mem::swap(current, next);
        current[FINISH_SLOT]
    }
}

fn add_shifts(out: &mut [f64], mass: &[f64], shifts: &[(usize, f64)]) {
    let length = out.len();
    let copy = |shift: usize| &mass[shifts[shift].0..][..length];
    // The usual die in a single pass.
    if shifts.len() == 6 && shifts.iter().all(|(_, chance)| *chance == shifts[0].1) {
        let (a, b, c, d, e, f) = (copy(0), copy(1), copy(2), copy(3), copy(4), copy(5));
        for i in 0..length {
            out[i] = ((a[i] + b[i]) + (c[i] + d[i]) + (e[i] + f[i])) * shifts[0].1;
        }
        return;
    }
    out.fill(0.0);
    for (shift, (_, chance)) in shifts.iter().enumerate() {
        out.iter_mut().zip(copy(shift)).for_each(|(sum, mass)| *sum += mass * chance);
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
