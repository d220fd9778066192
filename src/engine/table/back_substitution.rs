//! Back substitution over a table: one pass from the highest state down, in which each state's
//! value is its reward plus the mean of its successors' values. A *hub* is a state that is read
//! before the pass reaches it, usually the target of a downward move such as a snake's tail.

use std::ops::Range;

use super::streak::Streak;
use crate::model::table::Table;

/// A row has columns for each roll of the longest streak, so longer streaks are not collapsed.
const MAX_STREAK: usize = 32;

pub struct BackSubstitution<'a> {
    table: &'a Table,
    /// If present, a row covers a whole turn, and only the states between turns have rows.
    streak: Option<Streak>,
    /// The number of rows. It is also the index of the exit, and the next index always holds 0.
    pub states: usize,
    order: Vec<u32>,
    /// The [sliding](Table::is_sliding) states if the die is fair and six-sided. A pass keeps the
    /// values of their successors in registers, so they have no `targets`.
    sliding: Range<u32>,
    /// (state, target) for each sliding state whose lowest roll does not lead to the next state.
    sliding_jumps: Vec<(u32, u32)>,
    /// For each column, the face's weight times the probability of the streak that precedes it.
    weights: Vec<f64>,
    /// The target of each state and column. A move that finishes or enters a trap points to the
    /// exit slot, and one that stays or continues a streak points to the zero slot.
    targets: Vec<u32>,
    /// For each state, the reciprocal of the GTH pivot: the weight of the moves that leave it.
    /// It is 0 for a state that is not live.
    scales: Vec<f64>,
    /// For each state, one more than the highest state whose row reads it, or 0 if there is none. The
    /// state is a hub if that is above it.
    pub read_below: Vec<u32>,
}

impl<'a> BackSubstitution<'a> {
    pub fn new(table: &'a Table) -> Self {
        let mut streak = Streak::detect(table);
        let rolls = streak.map_or(1, |streak| longest_streak(table, streak));
        streak.take_if(|_| rolls > MAX_STREAK);
        let states = streak.map_or(table.states(), |streak| streak.turn_end_states);
        let mut weights: Vec<f64> = table.faces().iter().map(|face| face.weight.into()).collect();
        if let Some(streak) = streak {
            let p = weights[streak.face] / f64::from(table.total_weight());
            for column in 0..(rolls - 1) * table.faces().len() {
                weights.push(weights[column] * p);
            }
        }
        let can_slide = weights == [1.0; 6] && streak.is_none() && !table.has_traps();
        let sliding = if can_slide { table.sliding_states() } else { 0..0 };
        let mut pass = Self {
            table,
            streak,
            states,
            order: table.live().rev().skip_while(|state| *state as usize >= states).collect(),
            targets: vec![states as u32 + 1; (states - sliding.len()) * weights.len()],
            sliding: sliding.clone(),
            sliding_jumps: Vec::new(),
            weights,
            scales: vec![0.0; states],
            read_below: vec![0; states],
        };
        for origin in table.live().take(pass.order.len()) {
            if sliding.contains(&origin) {
                pass.scales[origin as usize] = 1.0 / 6.0;
                continue;
            }
            let leaving: f64 = match streak {
                None => pass.add_roll(origin, origin, 0),
                Some(streak) => (streak.states_from(table, origin).enumerate())
                    .map(|(roll, state)| pass.add_roll(origin, state, roll))
                    .sum(),
            };
            pass.scales[origin as usize] = 1.0 / leaving;
        }
        pass.add_sliding_jumps();
        pass
    }

    /// A pass reads each successor of the sliding states once, at the highest state that has it.
    /// A target that is not above that state must be a hub, even if the move stays.
    fn add_sliding_jumps(&mut self) {
        let Some(highest) = self.sliding.clone().last() else { return };
        let rows = &self.table.all_moves().as_chunks::<6>().0[self.sliding.start as usize..];
        let lowest_rolls = self.sliding.clone().zip(rows).map(|(state, row)| (state, row[0].to()));
        self.sliding_jumps = lowest_rolls.filter(|(state, to)| *to != state + 1).collect();
        let from_highest = self.table.moves(highest).iter().map(|step| (highest, step.to()));
        for (state, to) in self.sliding_jumps.iter().copied().chain(from_highest) {
            if to <= state {
                let bound = &mut self.read_below[to as usize];
                *bound = (*bound).max(state + 1);
            }
        }
    }

    /// The index in `targets` of the row of a state that is not sliding.
    #[inline(always)]
    fn row_start(&self, state: u32) -> usize {
        let skipped = if state >= self.sliding.end { self.sliding.len() } else { 0 };
        (state as usize - skipped) * self.weights.len()
    }

    /// Numbers the indices whose values a pass reads back, from 1. The others all get slot 0.
    /// Returns each index's slot, and the number of slots.
    pub fn compact_slots(&self) -> (Vec<u32>, usize) {
        let (mut slots, mut count): (Vec<u32>, u32) = (vec![0; self.states + 2], 1);
        let Range { start, end } = self.sliding;
        let highest = self.sliding.clone().last().map_or(&[][..], |state| self.table.moves(state));
        let jumps = self.sliding_jumps.iter().map(|(_, to)| *to);
        let read = jumps.chain(highest.iter().map(|step| step.to()));
        let read = read.map(|to| to.min(self.states as u32)).chain(self.targets.iter().copied());
        for index in (0..start).chain(end..self.states as u32 + 2).chain(read) {
            if slots[index as usize] == 0 {
                slots[index as usize] = count;
                count += 1;
            }
        }
        (slots, count as usize)
    }

    /// Adds the moves of `state` to the row of `origin`, and returns the weight that leaves it.
    #[inline(always)]
    fn add_roll(&mut self, origin: u32, state: u32, roll: usize) -> f64 {
        let moves = self.table.moves(state);
        let first = roll * moves.len();
        let start = self.row_start(origin) + first;
        let row = &mut self.targets[start..];
        let mut leaving = 0.0;
        for ((target, step), weight) in row.iter_mut().zip(moves).zip(&self.weights[first..]) {
            let to = step.to();
            if to == origin {
                continue;
            }
            if to as usize >= self.table.states() || self.table.is_trapped(to) {
                *target = self.states as u32;
            } else if let Some(bound) = self.read_below.get_mut(to as usize) {
                (*target, *bound) = (to, (*bound).max(origin + 1));
            } else {
                // The streak continues, and its later rolls have their own columns.
                continue;
            }
            leaving += weight;
        }
        leaving
    }

    /// The number of multiplications in one pass.
    pub fn multiplications(&self) -> usize {
        self.order.len() * self.weights.len()
    }

    /// Fixes the order of the pass, and returns the hubs in ascending order.
    ///
    /// A streak continues from the tail of a snake, so nearly every state is the target of a
    /// downward turn. Few states begin such a streak, so they become the hubs instead, and are
    /// deferred to the end of the pass.
    pub fn choose_hubs(&mut self) -> Vec<u32> {
        let mut hubs: Vec<u32> = self.order.iter().rev().copied().collect();
        if self.streak.is_none() {
            hubs.retain(|state| self.read_below[*state as usize] > *state);
            return hubs;
        }
        let row = |state: u32| self.targets[self.row_start(state)..].iter();
        let mut is_hub = vec![false; self.states];
        for &state in &self.order {
            for &to in row(state).take(self.table.faces().len()).filter(|to| **to < state) {
                is_hub[to as usize] = true;
            }
        }
        let (deferred, mut order): (Vec<u32>, Vec<u32>) = self.order.iter().partition(|state| {
            row(**state).take(self.weights.len()).any(|to| to < *state && !is_hub[*to as usize])
        });
        for state in deferred {
            is_hub[state as usize] = true;
            order.push(state);
        }
        self.order = order;
        hubs.retain(|state| is_hub[*state as usize]);
        hubs
    }

    /// Sets `x[s] = (reward(s) + Σ weight · x[target]) / pivot` for each state s, on `N` right-hand
    /// sides at once. A hub's value may be read before the pass updates it. `slot` maps each state,
    /// the exit and the zero to its place in `x`.
    #[inline(always)]
    pub fn run<const N: usize>(
        &self,
        x: &mut [[f64; N]],
        slot: impl Fn(u32) -> usize + Copy,
        reward: impl Fn(u32) -> [f64; N] + Copy,
    ) {
        // The order descends if any states are sliding.
        let from = |first: u32| self.order.partition_point(|state| *state >= first);
        let parts =
            [&self.order[..from(self.sliding.end)], &self.order[from(self.sliding.start)..]];
        for (part, states) in parts.into_iter().enumerate() {
            if part == 1 && !self.sliding.is_empty() {
                self.run_sliding(x, slot, reward);
            }
            // A six-sided die gets a loop of constant length, which the compiler unrolls.
            match <&[f64; 6]>::try_from(&self.weights[..]) {
                Ok(six) => self.run_rows(six, states, x, slot, reward),
                Err(_) => self.run_rows(&self.weights, states, x, slot, reward),
            }
        }
    }

    #[inline(always)]
    fn run_sliding<const N: usize>(
        &self,
        x: &mut [[f64; N]],
        slot: impl Fn(u32) -> usize,
        reward: impl Fn(u32) -> [f64; N],
    ) {
        let Range { start, end } = self.sliding;
        let read = |x: &[[f64; N]], to: u32| x[slot(to.min(self.states as u32))];
        let highest = self.table.moves(end - 1);
        // The values of the current state's successors, for the rolls 2 to 6.
        let [mut b, mut c, mut d, mut e, mut f] =
            [1, 2, 3, 4, 5].map(|it| read(x, highest[it].to()));
        let mut above = read(x, end);
        let mut jumps = self.sliding_jumps.iter().rev();
        let mut jump = jumps.next();
        for (state, scale) in (start..end).zip(&self.scales[start as usize..end as usize]).rev() {
            let mut a = above;
            if let Some(&(source, to)) = jump
                && source == state
            {
                (a, jump) = (read(x, to), jumps.next());
            }
            above = reward(state);
            for lane in 0..N {
                let others = ((above[lane] + f[lane]) + (e[lane] + d[lane])) + c[lane];
                above[lane] = ((others + b[lane]) + a[lane]) * scale;
            }
            x[slot(state)] = above;
            (b, c, d, e, f) = (a, b, c, d, e);
        }
    }

    #[inline(always)]
    fn run_rows<const N: usize>(
        &self,
        weights: &[f64],
        states: &[u32],
        x: &mut [[f64; N]],
        slot: impl Fn(u32) -> usize,
        reward: impl Fn(u32) -> [f64; N],
    ) {
        for &state in states {
            let targets = &self.targets[self.row_start(state)..][..weights.len()];
            let mut sums = reward(state);
            for column in (1..weights.len()).rev() {
                let successor = &x[slot(targets[column])];
                for lane in 0..N {
                    sums[lane] += weights[column] * successor[lane];
                }
            }
            // The first face is added last, because it usually depends on the previous iteration.
            let (scale, nearest) = (self.scales[state as usize], &x[slot(targets[0])]);
            for lane in 0..N {
                sums[lane] = sums[lane] * scale + (weights[0] * scale) * nearest[lane];
            }
            x[slot(state)] = sums;
        }
    }

    /// Converts rewards per state to expected rewards per turn, or returns `None` without streaks.
    pub fn turn_rewards(&self, rewards: &[f64]) -> Option<Vec<f64>> {
        let streak = self.streak?;
        let p = self.weights[streak.face] / f64::from(self.table.total_weight());
        let mut per_turn: Vec<f64> = vec![0.0; self.states];
        for &origin in &self.order {
            let mut p_streak = 1.0;
            for state in streak.states_from(self.table, origin) {
                per_turn[origin as usize] += p_streak * rewards[state as usize];
                p_streak *= p;
            }
        }
        Some(per_turn)
    }

    /// Extends the solution `x` from the states between turns to the states within a streak.
    pub fn fill_in_streaks(&self, x: &mut Vec<f64>, rewards: &[f64]) {
        let Some(streak) = self.streak else { return };
        x.resize(self.table.states(), 0.0);
        let mut within: Vec<u32> = Vec::new();
        for &origin in &self.order {
            within.extend(streak.states_from(self.table, origin).skip(1));
            while let Some(state) = within.pop() {
                let mut sum = rewards[state as usize];
                for (step, weight) in self.table.moves(state).iter().zip(&self.weights) {
                    sum += weight * x.get(step.to() as usize).unwrap_or(&0.0);
                }
                x[state as usize] = sum / f64::from(self.table.total_weight());
            }
        }
    }
}

/// The maximum number of rolls in a turn.
fn longest_streak(table: &Table, streak: Streak) -> usize {
    let origins = table.live().take_while(|state| (*state as usize) < streak.turn_end_states);
    origins.map(|origin| streak.states_from(table, origin).count()).max().unwrap_or(1)
}
