//! Back substitution over a table: one pass from the highest state down, in which each state's
//! value is its reward plus the mean of its successors' values. A *hub* is a state that is read
//! before the pass reaches it, usually the target of a downward move such as a snake's tail.

use super::streak::Streak;
use crate::model::table::{Move, Table, with_face_count};

/// A row has columns for each roll of the longest streak, so longer streaks are not collapsed.
const MAX_STREAK: usize = 32;

pub struct BackSubstitution<'a> {
    table: &'a Table,
    /// If present, a row covers a whole turn, and only the states between turns have rows.
    streak: Option<Streak>,
    /// The number of rows, and also the index of the slot that always holds 0.
    pub states: usize,
    order: Vec<u32>,
    /// For each column, the face's weight times the probability of the streak that precedes it.
    weights: Vec<f64>,
    /// The target of each state and column. A move that stays, continues a streak, finishes or
    /// enters a trap points to the zero slot.
    targets: Vec<u32>,
    /// For each state, the weight of the moves that finish or enter a trap.
    pub exits: Vec<f64>,
    /// For each state, the reciprocal of the GTH pivot: the weight of the moves that leave it.
    scales: Vec<f64>,
    /// For each state, the highest state that moves down to it. If none does, it is some lower state.
    pub highest_sources: Vec<u32>,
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
        let mut pass = Self {
            table,
            streak,
            states,
            order: table.live().rev().skip_while(|state| *state as usize >= states).collect(),
            targets: vec![states as u32; states * weights.len()],
            weights,
            exits: vec![0.0; states],
            scales: vec![0.0; states],
            highest_sources: vec![0; states],
        };
        if streak.is_none() && !table.has_traps() {
            with_face_count(
                table.faces().len(),
                #[inline(always)]
                |faces| pass.add_upward_rows(faces),
            );
        }
        for origin in table.live().take(pass.order.len()) {
            if pass.scales[origin as usize] > 0.0 {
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
        pass
    }

    /// A fast path for the states whose moves all lead to higher states. The table must have no
    /// traps. The other states keep a scale of 0.
    #[inline(always)]
    fn add_upward_rows(&mut self, faces: usize) {
        let (states, scale) = (self.states as u32, 1.0 / f64::from(self.table.total_weight()));
        let rows =
            self.table.all_moves().chunks_exact(faces).zip(self.targets.chunks_exact_mut(faces));
        for ((next, (moves, targets)), row_scale) in (1..).zip(rows).zip(&mut self.scales) {
            let is_upward = |step: &Move| step.to().wrapping_sub(next) < states - next;
            if moves.iter().fold(true, |all, step| all & is_upward(step)) {
                for (target, step) in targets.iter_mut().zip(moves) {
                    *target = step.to();
                }
                *row_scale = scale;
            }
        }
    }

    /// Adds the moves of `state` to the row of `origin`, and returns the weight that leaves it.
    #[inline(always)]
    fn add_roll(&mut self, origin: u32, state: u32, roll: usize) -> f64 {
        let moves = self.table.moves(state);
        let first = roll * moves.len();
        let row = &mut self.targets[origin as usize * self.weights.len() + first..];
        let mut leaving = 0.0;
        for ((target, step), weight) in row.iter_mut().zip(moves).zip(&self.weights[first..]) {
            let to = step.to();
            if to == origin {
                continue;
            }
            if to as usize >= self.table.states() || self.table.is_trapped(to) {
                self.exits[origin as usize] += weight;
            } else if let Some(source) = self.highest_sources.get_mut(to as usize) {
                (*target, *source) = (to, origin);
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
            hubs.retain(|state| self.highest_sources[*state as usize] > *state);
            return hubs;
        }
        let row = |state: u32| self.targets[state as usize * self.weights.len()..].iter();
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
    /// sides at once. A hub's value may be read before the pass updates it.
    #[inline(always)]
    pub fn run<const N: usize>(&self, x: &mut [[f64; N]], reward: impl FnMut(u32) -> [f64; N]) {
        // A six-sided die gets a loop of constant length, which the compiler unrolls.
        if let Ok(six) = <&[f64; 6]>::try_from(&self.weights[..]) {
            self.run_with(six, x, reward);
        } else {
            self.run_with(&self.weights, x, reward);
        }
    }

    #[inline(always)]
    fn run_with<const N: usize>(
        &self,
        weights: &[f64],
        x: &mut [[f64; N]],
        mut reward: impl FnMut(u32) -> [f64; N],
    ) {
        for &state in &self.order {
            let targets = &self.targets[state as usize * weights.len()..][..weights.len()];
            let mut sums = reward(state);
            for column in (1..weights.len()).rev() {
                let successor = &x[targets[column] as usize];
                for lane in 0..N {
                    sums[lane] += weights[column] * successor[lane];
                }
            }
            // The first face is added last, because it usually depends on the previous iteration.
            let (scale, nearest) = (self.scales[state as usize], &x[targets[0] as usize]);
            for lane in 0..N {
                sums[lane] = sums[lane] * scale + (weights[0] * scale) * nearest[lane];
            }
            x[state as usize] = sums;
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
