//! Elimination for a table in which few states are ever moved down to, such as the snakes' tails.
//!
//! Between two such hubs a token only moves up, so one sweep from the top tells each state's chances
//! of the next hub. What is left is a small dense chain among the hubs. As in [`super::System`], a
//! pivot is the sum of the chances to leave, and nothing is subtracted.

use crate::model::table::{FINISHED, Move, Table};

/// With more, the sparse elimination is as quick.
const MOST_HUBS: usize = 63;
const LANES: usize = 4;
/// Column 0 is leaving the system, and column h is the hub `hubs[h - 1]`.
const EXIT: usize = 0;

pub struct Hubs<'a> {
    table: &'a Table,
    hubs: Vec<u32>,
    /// For each state, one over the weight of the moves that do not stay on it.
    scales: Vec<f64>,
    /// A row of `width` chunks for each state: the chance of each column to come next.
    next: Vec<[f64; LANES]>,
    width: usize,
    /// A row for each hub, in factored form: see [`factor`].
    chain: Vec<Vec<f64>>,
}

impl<'a> Hubs<'a> {
    /// `None` if there are too many hubs.
    pub fn of(table: &'a Table) -> Option<Self> {
        let mut hubs: Vec<u32> = Vec::new();
        let mut columns: Vec<u8> = vec![EXIT as u8; table.states()];
        for state in table.live() {
            for Move { to, .. } in table.moves(state).iter().copied().filter(|it| it.to < state) {
                if columns[to as usize] == EXIT as u8 && !table.is_trapped(to) {
                    hubs.push(to);
                    columns[to as usize] = Some(hubs.len()).filter(|it| *it <= MOST_HUBS)? as u8;
                }
            }
        }

        let width = (hubs.len() + 1).div_ceil(LANES);
        let mut next: Vec<[f64; LANES]> = vec![[0.0; LANES]; table.states() * width];
        let mut scales: Vec<f64> = vec![0.0; table.states()];
        let mut upward: Vec<(usize, f64)> = vec![(0, 0.0); table.faces.len()];
        for state in table.live().rev() {
            let (row, above) = next[state as usize * width..].split_at_mut(width);
            let (mut count, mut leaving) = (0, 0);
            for (&Move { to, .. }, face) in table.moves(state).iter().zip(&table.faces) {
                let weight = f64::from(face.weight);
                if to > state && to != FINISHED && !table.is_trapped(to) {
                    upward[count] = ((to - state - 1) as usize * width, weight);
                    count += 1;
                } else if to != state {
                    let column = columns.get(to as usize).map_or(EXIT, |it| usize::from(*it));
                    row.as_flattened_mut()[column] += weight;
                }
                leaving += if to == state { 0 } else { face.weight };
            }
            let scale = 1.0 / f64::from(leaving);
            for (chunk, own) in row.iter_mut().enumerate() {
                let add = |sum: [f64; LANES], &(row, weight): &(usize, f64)| {
                    let chances = above[row + chunk];
                    std::array::from_fn(|lane| sum[lane] + weight * chances[lane])
                };
                *own = upward[..count].iter().fold(*own, add).map(|sum| sum * scale);
            }
            scales[state as usize] = scale;
        }

        let row = |hub: &u32| {
            next[*hub as usize * width..][..width].as_flattened()[..=hubs.len()].to_vec()
        };
        let chain = factor(hubs.iter().map(row).collect());
        Some(Self { table, hubs, scales, next, width, chain })
    }

    /// As [`super::System::expect`].
    pub fn expect(&self, reward: impl Fn(Move) -> f64) -> Vec<f64> {
        // First what is gained up to the next hub. The states below are still 0 in this sweep.
        let mut x: Vec<f64> = vec![0.0; self.table.states()];
        for state in self.table.live().rev() {
            let moves = self.table.moves(state).iter().zip(&self.table.faces).rev();
            let gain = moves.fold(0.0, |sum, (step, face)| {
                let beyond = x.get(step.to as usize).copied().unwrap_or(0.0);
                sum + f64::from(face.weight) * (reward(*step) + beyond)
            });
            x[state as usize] = gain * self.scales[state as usize];
        }

        let mut at_hubs: Vec<f64> = vec![0.0; self.width * LANES];
        let dot = |row: &[f64], x: &[f64]| -> f64 { row.iter().zip(x).map(|(a, b)| a * b).sum() };
        for (index, row) in self.chain.iter().enumerate().rev() {
            let (own, column) = (x[self.hubs[index] as usize], index + 1);
            at_hubs[column] = (own + dot(&row[column + 1..], &at_hubs[column + 1..])) / row[column];
        }
        for (row, column) in self.chain.iter().zip(1..) {
            at_hubs[column] += dot(&row[..column], &at_hubs[..column]);
        }

        for (x, row) in x.iter_mut().zip(self.next.chunks_exact(self.width)) {
            let add = |sum: [f64; LANES], (chances, values): (&[f64; LANES], &[f64; LANES])| {
                std::array::from_fn(|lane| sum[lane] + chances[lane] * values[lane])
            };
            *x += row.iter().zip(at_hubs.as_chunks().0).fold([0.0; LANES], add).iter().sum::<f64>();
        }
        x
    }
}

/// Eliminates the hubs from the last to the first. A hub's own column gets its pivot; those before
/// it, its chances; those after it, the weight of each hub that was substituted.
fn factor(mut chain: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for index in (0..chain.len()).rev() {
        let (earlier, [row, ..]) = chain.split_at_mut(index) else { continue };
        let column = index + 1;
        row[column] = row[..column].iter().sum();
        let pivot = row[column];
        row[..column].iter_mut().for_each(|chance| *chance /= pivot);
        for other in earlier {
            let weight = other[column];
            other.iter_mut().zip(&row[..column]).for_each(|(sum, chance)| *sum += weight * chance);
        }
    }
    chain
}
