//! Classifies the moves of a table for the [turn operator](super::turn): shifts, which a
//! convolution makes, and the transfers between single slots that correct it.

use std::collections::HashMap;
use std::ops::Range;

use super::streak::Streak;
use super::striped::Layout;
use crate::model::table::{FINISHED, Table};

/// A sentinel that is larger than any real state.
const UNUSED: u32 = FINISHED - 1;

/// The slots are those of the layout, the finish, one for all traps, and spare slots that hold
/// mass within a turn.
#[derive(Default)]
pub struct Transfers {
    pub slots: usize,
    pub finish_slot: usize,
    /// (step, weight): the faces that always end the turn.
    pub shifts: Vec<(isize, f64)>,
    /// (from, to): mass that exceptions need, which is copied to a spare slot before the shifts.
    pub saved: Vec<(usize, usize)>,
    /// Slots whose mass the shifts would misplace. All their moves are exceptions.
    pub unshifted: Vec<usize>,
    /// (from, to): landings that lead elsewhere, ordered so that no mass moves twice.
    pub redirects: Vec<(usize, usize)>,
    /// (from, to, weight): moves from spare slots, which the shifts do not cover.
    pub exceptions: Vec<(usize, usize, f64)>,
    /// (from, weight): the exceptions that finish.
    pub finishes: Vec<(usize, f64)>,
}

pub struct StreakRolls {
    /// For each extra roll of a streak: its probability, and pairs of the slot on which the turn
    /// began and the slot from which the roll is made.
    pub rolls: Vec<(f64, Vec<(u32, u32)>)>,
    /// The spare slots of mid-streak states, which are refilled in each turn.
    pub own_slots: Range<usize>,
}

impl Transfers {
    pub fn new(
        table: &Table,
        layout: Layout,
        streak: Option<Streak>,
    ) -> (Self, Option<StreakRolls>) {
        let mut builder = Builder::new(table, layout);
        for state in table.live().take_while(|state| (*state as usize) < layout.states) {
            if !builder.try_add_sliding(state) {
                builder.add_state(state);
            }
        }
        builder.add_redirects();
        let streak_rolls = streak.map(|streak| builder.add_streaks(streak.face));
        (builder.transfers, streak_rolls)
    }
}

struct Builder<'a> {
    table: &'a Table,
    layout: Layout,
    weights: Vec<f64>,
    /// The faces that always end the turn, with their steps.
    shifted: Vec<(usize, isize)>,
    /// For each state that a shift lands on, the state where the move really ends.
    destinations: Vec<u32>,
    /// Whether every face is a shift, by one more than the face before it.
    has_consecutive_steps: bool,
    /// The last state whose moves the shifts cover completely.
    last_covered: Option<u32>,
    transfers: Transfers,
}

impl<'a> Builder<'a> {
    fn new(table: &'a Table, layout: Layout) -> Self {
        let (mut shifted, mut weights) = (Vec::new(), Vec::new());
        for (index, face) in table.faces().iter().enumerate() {
            weights.push(f64::from(face.weight));
            let rolls_again = |state: u32| table.moves(state)[index].is_again();
            if !(table.has_extra_rolls() && table.live().any(rolls_again)) {
                shifted.push((index, face.step as isize));
            }
        }
        let transfers = Transfers {
            slots: layout.slots() + 2,
            finish_slot: layout.slots(),
            shifts: shifted.iter().map(|&(face, step)| (step, weights[face])).collect(),
            ..Transfers::default()
        };
        Self {
            table,
            layout,
            weights,
            has_consecutive_steps: shifted.len() == table.faces().len()
                && shifted.windows(2).all(|pair| pair[1].1 == pair[0].1 + 1),
            last_covered: None,
            shifted,
            destinations: vec![UNUSED; layout.states],
            transfers,
        }
    }

    #[inline]
    fn slot(&self, state: u32) -> usize {
        match state {
            FINISHED => self.transfers.finish_slot,
            _ if self.table.is_trapped(state) => self.transfers.finish_slot + 1,
            _ => self.layout.slot(state),
        }
    }

    fn spare_slot(&mut self) -> usize {
        self.transfers.slots += 1;
        self.transfers.slots - 1
    }

    /// A fast path of [`Self::add_state`], for a state that shares all its landings but the last
    /// with the state below.
    #[inline]
    fn try_add_sliding(&mut self, state: u32) -> bool {
        if self.has_consecutive_steps
            && self.table.is_sliding(state)
            && self.last_covered == Some(state - 1)
            && let Some(&(face, step)) = self.shifted.last()
            && let Some(end) = self.destinations.get_mut((state as usize).wrapping_add_signed(step))
            && *end == UNUSED
        {
            (*end, self.last_covered) = (self.table.moves(state)[face].to(), Some(state));
            return true;
        }
        false
    }

    fn add_state(&mut self, state: u32) {
        let moves = self.table.moves(state);
        let (mut agrees, mut covered) = (true, 0);
        for &(face, step) in &self.shifted {
            if let Some(end) = self.destinations.get_mut((state as usize).wrapping_add_signed(step))
            {
                let to = moves[face].to();
                *end = if *end == UNUSED { to } else { *end };
                agrees &= *end == to;
                covered += 1;
            }
        }
        if !agrees {
            self.transfers.unshifted.push(self.slot(state));
            self.add_saved_exceptions(state, &[]);
        } else if covered < moves.len() {
            let mut is_shifted = vec![false; moves.len()];
            for &(face, step) in &self.shifted {
                is_shifted[face] = (state as usize).wrapping_add_signed(step) < self.layout.states;
            }
            self.add_saved_exceptions(state, &is_shifted);
        } else {
            self.last_covered = Some(state);
        }
    }

    fn add_saved_exceptions(&mut self, state: u32, is_shifted: &[bool]) {
        let spare = self.spare_slot();
        self.transfers.saved.push((self.slot(state), spare));
        self.add_exceptions(spare, state, is_shifted);
    }

    /// Adds an exception from slot `from` for each unshifted move of `state` that ends the turn.
    fn add_exceptions(&mut self, from: usize, state: u32, is_shifted: &[bool]) {
        let mut finishing = 0.0;
        for (face, step) in self.table.moves(state).iter().enumerate() {
            if step.is_again() || is_shifted.get(face) == Some(&true) {
                continue;
            }
            let (to, weight) = (self.slot(step.to()), self.weights[face]);
            match self.transfers.exceptions.last_mut() {
                _ if step.to() == FINISHED => finishing += weight,
                Some(last) if (last.0, last.1) == (from, to) => last.2 += weight,
                _ => self.transfers.exceptions.push((from, to, weight)),
            }
        }
        if finishing > 0.0 {
            self.transfers.finishes.push((from, finishing));
        }
    }

    /// Where the mass that a shift puts on `state` really belongs, if that is another slot.
    #[inline]
    fn redirect(&self, state: u32) -> Option<u32> {
        let end = *self.destinations.get(state as usize)?;
        (end != UNUSED && (end != state || self.table.is_trapped(end))).then_some(end)
    }

    fn add_redirects(&mut self) {
        let mut later: Vec<(usize, usize)> = Vec::new();
        for state in 0..self.layout.states as u32 {
            let Some(end) = self.redirect(state) else { continue };
            let mut to = self.slot(end);
            if self.redirect(end).is_some() && !self.table.is_trapped(end) {
                let via = self.spare_slot();
                later.push((via, std::mem::replace(&mut to, via)));
            }
            self.transfers.redirects.push((self.layout.slot(state), to));
        }
        self.transfers.redirects.append(&mut later);
    }

    /// A mid-streak state usually has the same turn-ending moves as some state between turns, and
    /// then shares its slot. Only the others need slots and exceptions.
    fn add_streaks(&mut self, face: usize) -> StreakRolls {
        let (table, first_own_slot) = (self.table, self.transfers.slots);
        let endings = |state: u32| -> Vec<Option<u32>> {
            table.moves(state).iter().map(|step| (!step.is_again()).then(|| step.to())).collect()
        };
        let mut streaks: Vec<(usize, u32)> = Vec::new();
        let mut slots_by_endings: HashMap<Vec<Option<u32>>, usize> = HashMap::new();
        for state in table.live().filter(|state| (*state as usize) < self.layout.states) {
            streaks.push((self.slot(state), state));
            slots_by_endings.insert(endings(state), self.slot(state));
        }
        // The operator then reads the origins in the order of memory.
        streaks.sort_unstable();
        let mut rolls: Vec<(f64, Vec<(u32, u32)>)> = Vec::new();
        let mut p = 1.0;
        loop {
            streaks.retain_mut(|(_, state)| {
                let step = table.moves(*state)[face];
                *state = step.to();
                step.is_again() && !table.is_trapped(*state)
            });
            if streaks.is_empty() {
                return StreakRolls { rolls, own_slots: first_own_slot..self.transfers.slots };
            }
            let mut pairs: Vec<(u32, u32)> = Vec::with_capacity(streaks.len());
            for &(origin, state) in &streaks {
                let slot = slots_by_endings.get(&endings(state)).copied().unwrap_or_else(|| {
                    let spare = self.spare_slot();
                    self.add_exceptions(spare, state, &[]);
                    spare
                });
                pairs.push((origin as u32, slot as u32));
            }
            p *= self.weights[face] / f64::from(table.total_weight());
            rolls.push((p, pairs));
        }
    }
}
