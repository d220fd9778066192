//! Sparse GTH elimination (Grassmann, Taksar and Heyman, *Operations Research* 33(5), 1985).
//!
//! Each pivot is the sum of the probabilities of leaving a state, not one minus that of staying, so
//! nothing cancels. Plain LU errs by 10⁻⁴ at a mean of 10¹², and fails completely at 10²⁰.

use std::ops::Range;

use super::uncancellable::run_uncancellable;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::model::table::{Move, Table};

/// The LU factors of `I − Q`, where `Q` holds the transitions among states that can finish.
pub struct SparseLu {
    /// The rows in elimination order, from the highest state down.
    rows: Vec<FactorRow>,
    entries: Vec<(u32, f64)>,
    total_weight: f64,
}

struct FactorRow {
    state: usize,
    pivot: f64,
    /// The probability of absorption before reaching a lower state.
    exit: f64,
    /// The entries of L: the weight of each higher state that was substituted into this row.
    higher: Range<usize>,
    /// The entries of U: the probability that each lower state is the first one reached.
    lower: Range<usize>,
}

impl SparseLu {
    #[cfg(test)]
    pub fn for_test_game(table: &Table) -> Self {
        run_uncancellable(|cancel| Self::for_game(table, cancel))
    }

    /// Factorises the chain in which only finishing or entering a trap is absorbing.
    pub fn for_game(table: &Table, cancel: &CancelToken) -> Result<Self> {
        Self::new(table, |step| step != Move::FINISH, cancel)
    }

    /// Factorises the chain of one turn's rolls, in which ending the turn is absorbing.
    pub fn for_turn(table: &Table) -> Self {
        run_uncancellable(|cancel| Self::new(table, Move::is_again, cancel))
    }

    fn new(
        table: &Table,
        stays_inside: impl Fn(Move) -> bool,
        cancel: &CancelToken,
    ) -> Result<Self> {
        let mut rows: Vec<FactorRow> = Vec::with_capacity(table.reachable().len());
        let mut entries: Vec<(u32, f64)> = Vec::with_capacity(16 * table.reachable().len());
        let mut row_of: Vec<usize> = vec![0; table.states()];
        let mut accumulator =
            RowAccumulator { weights: vec![0.0; table.states()], ..RowAccumulator::default() };
        for state in table.live().rev() {
            cancel.check()?;
            accumulator.state = state;
            let mut exit = 0.0;
            for (step, face) in table.moves(state).iter().zip(table.faces()) {
                if stays_inside(*step) && !table.is_trapped(step.to()) {
                    accumulator.add(step.to(), face.weight.into());
                } else {
                    exit += f64::from(face.weight);
                }
            }
            let first = entries.len();
            while let Some(higher) = accumulator.higher.pop() {
                let (weight, row) = (accumulator.take(higher), &rows[row_of[higher as usize]]);
                exit += weight * row.exit;
                for &(to, p) in &entries[row.lower.clone()] {
                    accumulator.add(to, weight * p);
                }
                entries.push((higher, weight));
            }
            // The self-loop is dropped instead of being subtracted from the pivot.
            accumulator.take(state);
            let middle = entries.len();
            while let Some(lower) = accumulator.lower.pop() {
                entries.push((lower, accumulator.take(lower)));
            }
            let pivot = exit + entries[middle..].iter().map(|(_, weight)| weight).sum::<f64>();
            for (_, weight) in &mut entries[middle..] {
                *weight /= pivot;
            }
            row_of[state as usize] = rows.len();
            let (higher, lower) = (first..middle, middle..entries.len());
            rows.push(FactorRow {
                state: state as usize,
                pivot,
                exit: exit / pivot,
                higher,
                lower,
            });
        }
        Ok(Self { rows, entries, total_weight: table.total_weight().into() })
    }

    /// For each state, the expected sum of the non-negative `reward` over all moves to absorption.
    pub fn expected_rewards(&self, table: &Table, reward: impl Fn(Move) -> f64) -> Vec<f64> {
        self.solve(&state_rewards(table, reward))
    }

    /// Solves (I − Q) x = r, where `rewards` is r times the total weight, as from
    /// [`state_rewards`].
    pub fn solve(&self, rewards: &[f64]) -> Vec<f64> {
        let mut x: Vec<f64> = vec![0.0; rewards.len()];
        for row in &self.rows {
            x[row.state] = (rewards[row.state] + self.dot(&row.higher, &x)) / row.pivot;
        }
        for row in self.rows.iter().rev() {
            x[row.state] += self.dot(&row.lower, &x);
        }
        x
    }

    #[inline]
    fn dot(&self, entries: &Range<usize>, x: &[f64]) -> f64 {
        let mut sum = 0.0;
        for &(state, factor) in self.entries[entries.clone()].iter().rev() {
            sum += factor * x[state as usize];
        }
        sum
    }

    /// Renumbers the states, for vectors that are stored in another order.
    pub fn renumbered(mut self, index: impl Fn(u32) -> usize) -> Self {
        for row in &mut self.rows {
            row.state = index(row.state as u32);
        }
        for (state, _) in &mut self.entries {
            *state = index(*state) as u32;
        }
        self
    }

    /// Replaces a distribution m by m (I − Q)⁻¹, the expected number of rolls from each state.
    pub fn expected_visits(&self, mass: &mut [f64]) {
        for row in &self.rows {
            let here = mass[row.state];
            for &(to, p) in &self.entries[row.lower.clone()] {
                mass[to as usize] += here * p;
            }
        }
        for row in self.rows.iter().rev() {
            let here = mass[row.state] / row.pivot;
            for &(to, weight) in &self.entries[row.higher.clone()] {
                mass[to as usize] += here * weight;
            }
            mass[row.state] = here * self.total_weight;
        }
    }
}

/// For each state, the sum of its moves' rewards, each times its face's weight.
pub fn state_rewards(table: &Table, reward: impl Fn(Move) -> f64) -> Vec<f64> {
    let mut rewards: Vec<f64> = vec![0.0; table.states()];
    for state in table.live() {
        let mut total = 0.0;
        for (step, face) in table.moves(state).iter().zip(table.faces()) {
            total += f64::from(face.weight) * reward(*step);
        }
        debug_assert!(total >= 0.0 || total.is_nan());
        rewards[state as usize] = total;
    }
    rewards
}

/// A sparse accumulator: the current row as a dense vector, with lists of its non-zero columns.
#[derive(Default)]
struct RowAccumulator {
    state: u32,
    weights: Vec<f64>,
    /// The non-zero columns above `state`, ascending.
    higher: Vec<u32>,
    lower: Vec<u32>,
}

impl RowAccumulator {
    #[inline]
    fn add(&mut self, to: u32, weight: f64) {
        let before = self.weights[to as usize];
        self.weights[to as usize] = before + weight;
        if before == 0.0 && weight > 0.0 {
            self.record_nonzero(to);
        }
    }

    #[inline]
    fn record_nonzero(&mut self, to: u32) {
        if to < self.state {
            self.lower.push(to);
        } else if to > self.state && self.higher.last() < Some(&to) {
            self.higher.push(to);
        } else if to > self.state {
            self.higher.insert(self.higher.partition_point(|state| *state < to), to);
        }
    }

    fn take(&mut self, state: u32) -> f64 {
        std::mem::take(&mut self.weights[state as usize])
    }
}
