//! Computes one token's mean after adding any one jump, in constant time for each jump.
//!
//! Let `m[a]` be the expected turns from square a, and `G[a, s]` the expected landings on s from a.
//! Adding the jump s→t is a rank-one update of the chain, so by the Sherman–Morrison formula
//!
//! ```text
//! m′[a]    = m[a]    + G[a, s] · (m[t]    − m[s])    / (1 − G[t, s] + G[s, s])
//! G′[a, x] = G[a, x] + G[a, s] · (G[t, x] − G[s, x]) / (1 − G[t, s] + G[s, s])
//! ```
//!
//! The subtractions make this less accurate than the exact engine, so it only proposes boards.

use super::space::SearchSpace;
use crate::games::snakes::board::Jump;
use crate::games::snakes::rules::Snakes;

/// A smaller pivot means that a token is trapped, or nearly so.
const MIN_PIVOT: f64 = 1e-9;

#[derive(Clone)]
pub struct FundamentalMatrix {
    /// The vector m.
    pub turns: Vec<f64>,
    /// The matrix G, in column-major order.
    columns: Vec<f64>,
}

impl FundamentalMatrix {
    /// Computes m and G for rules without jumps, where a token is absorbed once it passes the
    /// square `last`. Returns `None` if it may never do so.
    pub fn until_beyond(rules: &Snakes, last: u32) -> Option<Self> {
        let house = rules.house();
        let size = (last + house.die.highest()).min(rules.board().squares) as usize + 1;
        let total: f64 = house.die.rolls().map(|(_, weight)| f64::from(weight)).sum();
        // The augmented matrix: I − Q, then one roll's landing probabilities, then the probability
        // that the roll ends the turn.
        let mut rows: Vec<Vec<f64>> = vec![vec![0.0; 2 * size + 1]; size];
        for (square, row) in rows.iter_mut().enumerate() {
            row[square] = 1.0;
            for (roll, weight) in house.die.rolls().filter(|_| square <= last as usize) {
                let (probability, landing) =
                    (f64::from(weight) / total, rules.landing(square as u32, roll));
                row[landing.map_or(square, |landing| landing as usize)] -= probability;
                if let Some(landing) = landing {
                    row[size + landing as usize] += probability;
                }
                if !house.earns_extra_roll(roll) || landing == Some(rules.board().squares) {
                    row[2 * size] += probability;
                }
            }
        }
        gauss_jordan(&mut rows)?;
        let turns: Vec<f64> = rows.iter().map(|row| row[2 * size]).collect();
        let mut columns: Vec<f64> = Vec::with_capacity(size * size);
        for square in 0..size {
            columns.extend(rows.iter().map(|row| row[size + square]));
        }
        Some(Self { turns, columns })
    }

    /// The expected landings on `square`, from each starting square.
    pub fn column(&self, square: u32) -> &[f64] {
        &self.columns[square as usize * self.turns.len()..][..self.turns.len()]
    }

    /// Applies one rank-one update for each jump. Returns `None` if any prefix of `jumps` traps a
    /// token.
    pub fn with_jumps(&self, jumps: &[Jump]) -> Option<Self> {
        let mut changed = self.clone();
        for jump in jumps {
            let (source, target) = (jump.source as usize, jump.target as usize);
            let taken: Vec<f64> = changed.column(jump.source).to_vec();
            let pivot = 1.0 - taken[target] + taken[source];
            if pivot < MIN_PIVOT {
                return None;
            }
            let columns = changed.columns.chunks_exact_mut(taken.len());
            for column in columns.chain([changed.turns.as_mut_slice()]) {
                let gain = (column[target] - column[source]) / pivot;
                for (entry, times) in column.iter_mut().zip(&taken) {
                    *entry += times * gain;
                }
            }
        }
        Some(changed)
    }

    /// Visits each jump s→t that `space` allows to be added to this board's `jumps`, with the
    /// factor `1 / (1 − G[t, s] + G[s, s])`, and returns their number. `kind` is `Some(true)` for
    /// snakes, `Some(false)` for ladders, and `None` for both.
    #[inline]
    pub fn for_each_addition(
        &self,
        space: &SearchSpace,
        jumps: &[Jump],
        kind: Option<bool>,
        mut visit: impl FnMut(Jump, f64),
    ) -> u64 {
        let free = space.free_squares(jumps);
        let mut count = 0;
        for source in space.ends.clone().filter(|source| free[*source as usize]) {
            let taken = self.column(source);
            for is_snake in [true, false] {
                if kind == Some(!is_snake) {
                    continue;
                }
                for target in space.target_range(source, is_snake) {
                    let pivot = 1.0 - taken[target as usize] + taken[source as usize];
                    if free[target as usize] && pivot >= MIN_PIVOT {
                        visit(Jump { source, target }, 1.0 / pivot);
                        count += 1;
                    }
                }
            }
        }
        count
    }

    /// The entry `from` of m or of a column of G, after adding a jump from
    /// [`Self::for_each_addition`].
    #[inline]
    pub fn updated_entry(&self, column: &[f64], from: u32, jump: Jump, factor: f64) -> f64 {
        let gain = (column[jump.target as usize] - column[jump.source as usize]) * factor;
        column[from as usize] + self.column(jump.source)[from as usize] * gain
    }
}

/// Gauss–Jordan elimination. I − Q is diagonally dominant, so no pivoting is needed.
fn gauss_jordan(rows: &mut [Vec<f64>]) -> Option<()> {
    for index in (0..rows.len()).rev() {
        let mut pivot_row = std::mem::take(&mut rows[index]);
        let pivot = pivot_row[index];
        if pivot < MIN_PIVOT {
            return None;
        }
        for entry in &mut pivot_row {
            *entry /= pivot;
        }
        for row in rows.iter_mut().filter(|row| !row.is_empty() && row[index] != 0.0) {
            let multiplier = row[index];
            for (entry, subtracted) in row.iter_mut().zip(&pivot_row) {
                *entry -= multiplier * subtracted;
            }
        }
        rows[index] = pivot_row;
    }
    Some(())
}
