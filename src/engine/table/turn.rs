//! The one-turn transition operator of a table, applied to a distribution over the states.
//!
//! Most moves are a constant offset, so a turn is a convolution (a sum of shifted copies) plus a
//! short list of exceptions. The convolution vectorises, unlike a general sparse product.

use std::collections::HashMap;
use std::ops::Range;

use super::convolution::{AlignedBuffer, Convolution, LANES};
use super::sparse_lu::SparseLu;
use super::streak::Streak;
use crate::engine::roll::Kernel;
use crate::model::table::{FINISHED, Table, UnprunedTable};

const FINISH_SLOT: usize = 0;
const TRAP_SLOT: usize = 1;

/// A sentinel that is larger than any real state.
const UNUSED: u32 = FINISHED - 1;

/// The operator and its current distribution. The slots are the finish, the traps, the states (with
/// zero padding on both sides), and spare slots that hold mass temporarily.
pub struct TurnOperator {
    kernel: Kernel,
    states: Range<usize>,
    extra_rolls: ExtraRolls,
    /// The slots of mid-streak states, which are refilled in each turn.
    streak_slots: Range<usize>,
    /// (from, to): mass that the convolution would misplace, which is first moved to a spare slot.
    parked: Vec<(usize, usize)>,
    convolution: Convolution,
    /// (from, to): landings that lead elsewhere, ordered so that no mass moves twice.
    redirects: Vec<(usize, usize)>,
    /// (from, to, probability): moves that the convolution does not cover.
    exceptions: Vec<(usize, usize, f64)>,
    current: AlignedBuffer,
    next: AlignedBuffer,
}

/// How the mass at the start of a turn is converted to the expected rolls from each state.
enum ExtraRolls {
    None,
    Solved(SparseLu),
    /// For each extra roll of a streak, its probability and the slot from which it is made, indexed
    /// by the state on which the turn began.
    Streaks(Vec<(f64, Vec<u32>)>),
}

impl TurnOperator {
    /// Starts with all the mass on the start state. Mass that enters a trap is dropped.
    pub fn new(table: &Table) -> Self {
        Self::with_streak(table, Streak::detect(table))
    }

    /// Like [`Self::new`], but mass is followed into traps, and [`Self::mass`] covers every state.
    pub fn including_traps(table: &UnprunedTable) -> Self {
        Self::with_streak(table.for_stepping(), None)
    }

    fn with_streak(table: &Table, streak: Option<Streak>) -> Self {
        let states = streak.map_or(table.states(), |streak| streak.turn_end_states);
        let mut builder = OperatorBuilder::new(table, states);
        for state in table.live().take_while(|state| (*state as usize) < states) {
            if !builder.try_add_sliding(state) {
                builder.add_state(state);
            }
        }
        let redirects = builder.redirects();
        let first_streak_slot = builder.slots;
        let extra_rolls = match streak {
            Some(streak) => ExtraRolls::Streaks(builder.streaks(streak.face)),
            None if table.has_extra_rolls() => ExtraRolls::Solved(SparseLu::for_turn(table)),
            None => ExtraRolls::None,
        };
        let mut taps: Vec<(usize, f64)> = Vec::new();
        for &(face, step) in &builder.shifted {
            taps.push((
                builder.states.start.wrapping_add_signed(-step),
                builder.face_probabilities[face],
            ));
        }
        let mut current = AlignedBuffer::zeros(builder.slots);
        current.slots_mut()[builder.slot(table.start())] = 1.0;
        Self {
            kernel: Kernel::current(),
            states: builder.states,
            extra_rolls,
            streak_slots: first_streak_slot..builder.slots,
            parked: builder.parked,
            convolution: Convolution::new(taps),
            redirects,
            exceptions: builder.exceptions,
            current,
            next: AlignedBuffer::zeros(builder.slots),
        }
    }

    /// The mass on each state. Trailing states that occur only within a turn may be omitted.
    #[inline]
    pub fn mass(&self) -> &[f64] {
        &self.current.slots()[self.states.clone()]
    }

    /// Puts all the mass on `state`, which must be covered by [`Self::mass`].
    pub fn restart_from(&mut self, state: u32) {
        let slots = self.current.slots_mut();
        slots.fill(0.0);
        slots[self.states.clone()][state as usize] = 1.0;
    }

    /// Plays one turn, and returns the mass that finished in it.
    pub fn step(&mut self) -> f64 {
        let [finished] = self.step_many();
        finished
    }

    pub fn step_many<const TURNS: usize>(&mut self) -> [f64; TURNS] {
        let mut finished = [0.0; TURNS];
        self.kernel.run(
            #[inline(always)]
            || {
                for finished in &mut finished {
                    *finished = self.step_inlined();
                }
            },
        );
        finished
    }

    #[inline(always)]
    fn step_inlined(&mut self) -> f64 {
        let (current, next) = (self.current.slots_mut(), self.next.slots_mut());
        match &self.extra_rolls {
            ExtraRolls::None => {}
            ExtraRolls::Solved(system) => system.expected_visits(&mut current[self.states.clone()]),
            ExtraRolls::Streaks(rolls) => {
                let beginning = &mut next[self.states.clone()];
                beginning.copy_from_slice(&current[self.states.clone()]);
                current[self.streak_slots.clone()].fill(0.0);
                for (p, slots) in rolls {
                    for (slot, mass) in slots.iter().zip(&*beginning) {
                        current[*slot as usize] += mass * p;
                    }
                }
            }
        }
        for &(from, to) in &self.parked {
            current[to] = std::mem::take(&mut current[from]);
        }
        let landings = self.states.len().next_multiple_of(LANES);
        self.convolution.apply(self.kernel, &mut next[self.states.start..][..landings], current);
        next[self.states.end..][..LANES].fill(0.0);
        next[FINISH_SLOT] = 0.0;
        for &(from, to) in &self.redirects {
            next[to] += std::mem::take(&mut next[from]);
        }
        for &(from, to, p) in &self.exceptions {
            next[to] += current[from] * p;
        }
        let finished = next[FINISH_SLOT];
        std::mem::swap(&mut self.current, &mut self.next);
        finished
    }
}

/// Classifies the moves of a table as shifts, redirects and exceptions.
struct OperatorBuilder<'a> {
    table: &'a Table,
    face_probabilities: Vec<f64>,
    states: Range<usize>,
    slots: usize,
    /// The faces that always end the turn, with their steps.
    shifted: Vec<(usize, isize)>,
    /// For each state that a shift lands on, the state where the move really ends.
    destinations: Vec<u32>,
    /// Whether every face is a shift, by one more than the face before it.
    has_consecutive_steps: bool,
    /// The last state whose moves the shifts cover completely.
    last_covered: Option<u32>,
    parked: Vec<(usize, usize)>,
    exceptions: Vec<(usize, usize, f64)>,
}

impl<'a> OperatorBuilder<'a> {
    fn new(table: &'a Table, states: usize) -> Self {
        let (mut shifted, mut face_probabilities, mut max_step) = (Vec::new(), Vec::new(), 0);
        for (index, face) in table.faces().iter().enumerate() {
            face_probabilities.push(f64::from(face.weight) / f64::from(table.total_weight()));
            max_step = max_step.max(face.step.unsigned_abs() as usize);
            let rolls_again = |state: u32| table.moves(state)[index].is_again();
            if !(table.has_extra_rolls() && table.live().any(rolls_again)) {
                shifted.push((index, face.step as isize));
            }
        }
        let first = (max_step + 2).next_multiple_of(LANES);
        Self {
            table,
            face_probabilities,
            states: first..first + states,
            slots: first + states + max_step + 3 * LANES,
            has_consecutive_steps: shifted.len() == table.faces().len()
                && shifted.windows(2).all(|pair| pair[1].1 == pair[0].1 + 1),
            last_covered: None,
            shifted,
            destinations: vec![UNUSED; states],
            parked: Vec::new(),
            exceptions: Vec::new(),
        }
    }

    #[inline]
    fn slot(&self, state: u32) -> usize {
        match state {
            FINISHED => FINISH_SLOT,
            _ if self.table.is_trapped(state) => TRAP_SLOT,
            _ => self.states.start + state as usize,
        }
    }

    fn spare_slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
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
        let (state_slot, moves) = (self.states.start + state as usize, self.table.moves(state));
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
            let spare = self.spare_slot();
            self.parked.push((state_slot, spare));
            self.add_exceptions(spare, state, &[]);
        } else if covered < moves.len() {
            let mut is_shifted = vec![false; moves.len()];
            for &(face, step) in &self.shifted {
                is_shifted[face] = self.states.contains(&state_slot.wrapping_add_signed(step));
            }
            self.add_exceptions(state_slot, state, &is_shifted);
        } else {
            self.last_covered = Some(state);
        }
    }

    /// Adds an exception from slot `from` for each unshifted move of `state` that ends the turn.
    fn add_exceptions(&mut self, from: usize, state: u32, is_shifted: &[bool]) {
        for (face, step) in self.table.moves(state).iter().enumerate() {
            if step.is_again() || is_shifted.get(face) == Some(&true) {
                continue;
            }
            let (to, p) = (self.slot(step.to()), self.face_probabilities[face]);
            match self.exceptions.last_mut() {
                Some(last) if (last.0, last.1) == (from, to) => last.2 += p,
                _ => self.exceptions.push((from, to, p)),
            }
        }
    }

    /// The true destination of the mass that a shift puts in `slot`, if it is another slot.
    fn redirect(&self, slot: usize) -> Option<usize> {
        let end = *self.destinations.get(slot.wrapping_sub(self.states.start))?;
        (end != UNUSED && self.slot(end) != slot).then(|| self.slot(end))
    }

    fn redirects(&mut self) -> Vec<(usize, usize)> {
        let mut redirects: Vec<(usize, usize)> = Vec::new();
        let mut later: Vec<(usize, usize)> = Vec::new();
        for from in self.states.clone() {
            let Some(to) = self.redirect(from) else { continue };
            if self.redirect(to).is_some() {
                let via = self.spare_slot();
                redirects.push((from, via));
                later.push((via, to));
            } else {
                redirects.push((from, to));
            }
        }
        redirects.append(&mut later);
        redirects
    }

    /// Builds [`ExtraRolls::Streaks`]. A mid-streak state usually has the same turn-ending moves as
    /// some state between turns, and then shares its slot. Only the others need slots and
    /// exceptions.
    fn streaks(&mut self, face: usize) -> Vec<(f64, Vec<u32>)> {
        let table = self.table;
        let endings = |state: u32| -> Vec<Option<u32>> {
            table.moves(state).iter().map(|step| (!step.is_again()).then(|| step.to())).collect()
        };
        let mut streaks: Vec<(usize, u32)> = Vec::new();
        let mut slots_by_endings: HashMap<Vec<Option<u32>>, usize> = HashMap::new();
        for state in table.live().filter(|state| (*state as usize) < self.states.len()) {
            streaks.push((state as usize, state));
            slots_by_endings.insert(endings(state), self.slot(state));
        }
        let mut rolls: Vec<(f64, Vec<u32>)> = Vec::new();
        let mut p = 1.0;
        loop {
            streaks.retain_mut(|(_, state)| {
                let step = table.moves(*state)[face];
                *state = step.to();
                step.is_again() && !table.is_trapped(*state)
            });
            let Some(&(last_origin, _)) = streaks.last() else { return rolls };
            let mut slots: Vec<u32> = vec![TRAP_SLOT as u32; last_origin + 1];
            for &(origin, state) in &streaks {
                slots[origin] = match slots_by_endings.get(&endings(state)) {
                    Some(&shared_slot) => shared_slot as u32,
                    None => {
                        let spare = self.spare_slot();
                        self.add_exceptions(spare, state, &[]);
                        spare as u32
                    }
                };
            }
            p *= self.face_probabilities[face];
            rolls.push((p, slots));
        }
    }
}
