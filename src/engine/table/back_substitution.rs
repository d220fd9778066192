//! A table as a pass from the top, in which each state takes the mean of where it moves to.
//!
//! A state that is read before the pass has got to it is a hub. Mostly those are the states that
//! are moved down to, such as the snakes' tails.

use super::streak::Streak;
use crate::model::table::Table;

/// A row has a place for each roll of the longest streak, so longer ones are left as they are.
const MAX_STREAK: usize = 32;

pub struct BackSubstitution<'a> {
    table: &'a Table,
    /// If there is one, a row is a whole turn, and only the states between turns have a row.
    streak: Option<Streak>,
    /// The states that have a row are below this. It is also the slot that always holds 0.
    pub states: usize,
    order: Vec<u32>,
    /// By place in a row: a face's weight, times the chance of the streak before it.
    weights: Vec<f64>,
    /// For each state and place, the state moved to. A move that stays, goes on, finishes or is
    /// trapped has the slot of 0.
    targets: Vec<u32>,
    /// For each state, the weight of the moves that finish or are trapped.
    pub exits: Vec<f64>,
    /// For each state, one over the weight of the moves that do not come back to it.
    scales: Vec<f64>,
    /// For each state, the highest state that moves to it.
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
        for origin in table.live().take(pass.order.len()) {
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

    /// Puts the moves of `state` in the row of `origin`, and returns the weight that leaves that.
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
                // The streak goes on, and its later rolls have places of their own.
                continue;
            }
            leaving += weight;
        }
        leaving
    }

    /// The multiplications of one pass.
    pub fn multiplications(&self) -> usize {
        self.order.len() * self.weights.len()
    }

    /// Settles the order of the pass, and returns the hubs, ascending.
    ///
    /// A streak that slides down a snake goes on from its tail, so nearly every state is moved down
    /// to. But few begin such a streak: those wait for the end of the pass, and are hubs instead.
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

    /// Sets each state's `x` to its own gain and the mean of `x` where it moves to. So a hub may be
    /// read as it was before the pass.
    #[inline(always)]
    pub fn run<const N: usize>(&self, x: &mut [[f64; N]], reward: impl FnMut(u32) -> [f64; N]) {
        // The usual die gets a loop of a fixed length, which the compiler unrolls.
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
            // The first face comes last, as it mostly waits for the state that was just done.
            let (scale, nearest) = (self.scales[state as usize], &x[targets[0] as usize]);
            for lane in 0..N {
                sums[lane] = sums[lane] * scale + (weights[0] * scale) * nearest[lane];
            }
            x[state as usize] = sums;
        }
    }

    /// The gains of the rows, if those are whole turns, from the gains of the table's states.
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

    /// Adds the solution for the states within a turn to that for the rows.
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

/// The most rolls in a turn.
fn longest_streak(table: &Table, streak: Streak) -> usize {
    let origins = table.live().take_while(|state| (*state as usize) < streak.turn_end_states);
    origins.map(|origin| streak.states_from(table, origin).count()).max().unwrap_or(1)
}
