//! Elimination for a table in which few states are ever moved down to, such as the snakes' tails.
//!
//! Between two such hubs a token only moves up, so one pass from the top tells each state's chances
//! of the next hub. What is left is a dense chain among the hubs. As in [`super::System`], a pivot
//! is the sum of the chances to leave, and nothing is subtracted.

use super::descent::Descent;
use super::shifts::{add_multiple, dot};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::engine::roll::Kernel;
use crate::model::table::Table;

/// Up to this many hubs, the dense chain costs less than finding out whether it is the cheaper.
const FEW_HUBS: usize = 63;

/// A chain of this many hubs takes 200 MB.
const MOST_HUBS: usize = 5000;

/// How many dense multiplications, which vectorise, take as long as a sparse one.
const DENSE_PER_SPARSE: f64 = 8.0;

/// Columns of the chain that one pass finds. Their sums stay in registers.
const STRIP: usize = 16;

/// Hubs that are eliminated together, so that each row is read and written once for all of them.
const PANEL: usize = 8;

/// Column 0 of the chain is leaving the system, and column h is the hub `hubs[h - 1]`.
const EXIT: usize = 0;

pub struct Hubs<'a> {
    descent: Descent<'a>,
    hubs: Vec<u32>,
    /// A row for each hub, in factored form: see [`factor`].
    chain: Vec<f64>,
}

impl<'a> Hubs<'a> {
    /// `None` if sparse elimination would be quicker.
    pub fn of(table: &'a Table, kernel: Kernel, stop: &Stop) -> Result<Option<Self>> {
        let mut descent = Descent::new(table);
        let hubs = descent.choose_hubs();
        if hubs.len() > FEW_HUBS {
            let (dense, sparse) = dense_and_sparse_work(&descent, hubs.len());
            if dense >= sparse {
                return Ok(None);
            }
        }
        let chain = kernel.run(
            #[inline(always)]
            || {
                let mut chain = chain_among(&descent, &hubs, stop)?;
                factor(&mut chain, hubs.len(), stop)?;
                Ok::<_, crate::base::error::Error>(chain)
            },
        )?;
        Ok(Some(Self { descent, hubs, chain }))
    }

    /// As [`super::System::solve`].
    pub fn solve(&self, gains: &[f64]) -> Vec<f64> {
        let of_turns = self.descent.gains_of_turns(gains);
        let row_gains = of_turns.as_deref().unwrap_or(gains);
        // First what is gained up to the next hub.
        let mut x: Vec<[f64; 1]> = vec![[0.0]; self.descent.states + 1];
        self.descent.run(&mut x, |state| [row_gains[state as usize]]);

        let width = self.hubs.len() + 1;
        let mut at_hubs: Vec<f64> = vec![0.0; width];
        for (index, row) in self.chain.chunks_exact(width).enumerate().rev() {
            let ([own], column) = (x[self.hubs[index] as usize], index + 1);
            at_hubs[column] = (own + dot(&row[column + 1..], &at_hubs[column + 1..])) / row[column];
        }
        for (index, row) in self.chain.chunks_exact(width).enumerate() {
            let column = index + 1;
            at_hubs[column] += dot(&row[..column], &at_hubs[..column]);
            x[self.hubs[index] as usize] = [at_hubs[column]];
        }

        if !self.hubs.is_empty() {
            self.descent.run(&mut x, |state| [row_gains[state as usize]]);
        }
        x.pop();
        let mut x = x.into_flattened();
        self.descent.fill_in_streaks(&mut x, gains);
        x
    }
}

/// What the moments of a table cost, in dense multiplications.
pub fn elimination_work(table: &Table) -> f64 {
    let mut descent = Descent::new(table);
    let hubs = descent.choose_hubs().len();
    let (dense, sparse) = dense_and_sparse_work(&descent, hubs);
    dense.min(sparse)
}

/// Sparse elimination costs about the square of the states that are moved down to across a state.
fn dense_and_sparse_work(descent: &Descent<'_>, hubs: usize) -> (f64, f64) {
    let mut changes: Vec<f64> = vec![0.0; descent.states];
    for (state, &source) in descent.highest_sources.iter().enumerate() {
        if source as usize > state {
            changes[state] += 1.0;
            changes[source as usize] -= 1.0;
        }
    }
    let (mut across, mut sparse) = (0.0, 0.0);
    for change in changes {
        across += change;
        sparse += across * across;
    }
    let count = hubs as f64;
    let dense = count * (count * count / 3.0 + descent.moves() as f64);
    (if hubs <= MOST_HUBS { dense } else { f64::INFINITY }, DENSE_PER_SPARSE * sparse)
}

/// A row for each hub: the chance of each column to come next.
#[inline(always)]
fn chain_among(descent: &Descent<'_>, hubs: &[u32], stop: &Stop) -> Result<Vec<f64>> {
    let width = hubs.len() + 1;
    let mut chain: Vec<f64> = vec![0.0; hubs.len() * width];
    if hubs.is_empty() {
        return Ok(chain);
    }
    let mut x: Vec<[f64; STRIP]> = vec![[0.0; STRIP]; descent.states + 1];
    for first in (0..width).step_by(STRIP) {
        stop.check()?;
        for (index, &hub) in hubs.iter().enumerate() {
            x[hub as usize] = std::array::from_fn(|lane| f64::from(first + lane == index + 1));
        }
        let is_exit: [f64; STRIP] = std::array::from_fn(|lane| f64::from(first + lane == EXIT));
        descent.run(
            &mut x,
            #[inline(always)]
            |state| {
                let mut gain = is_exit;
                for lane in &mut gain {
                    *lane *= descent.exits[state as usize];
                }
                gain
            },
        );
        let columns = STRIP.min(width - first);
        for (row, &hub) in chain.chunks_exact_mut(width).zip(hubs) {
            row[first..][..columns].copy_from_slice(&x[hub as usize][..columns]);
        }
    }
    Ok(chain)
}

/// Eliminates the hubs from the last to the first. A hub's own column gets its pivot; those before
/// it, its chances; those after it, the weight of each hub that was substituted.
#[inline(always)]
fn factor(chain: &mut [f64], hubs: usize, stop: &Stop) -> Result<()> {
    let width = hubs + 1;
    for end in (1..=hubs).rev().step_by(PANEL) {
        stop.check()?;
        let first = end.saturating_sub(PANEL);
        let (earlier, panel) = chain[..end * width].split_at_mut(first * width);
        for index in (first..end).rev() {
            let (others, row) = panel.split_at_mut((index - first) * width);
            let column = index + 1;
            let pivot: f64 = row[..column].iter().sum();
            row[column] = pivot;
            for chance in &mut row[..column] {
                *chance /= pivot;
            }
            for other in others.chunks_exact_mut(width) {
                let weight = other[column];
                add_multiple(&mut other[..column], weight, row);
            }
        }
        for row in earlier.chunks_exact_mut(width) {
            substitute(row, panel, first + 1);
        }
    }
    Ok(())
}

/// Substitutes a full panel, whose own columns begin at `first`, into a row.
#[inline(always)]
fn substitute(row: &mut [f64], panel: &[f64], first: usize) {
    let width = row.len();
    debug_assert_eq!(panel.len(), PANEL * width);
    let (before, weights) = row[..first + PANEL].split_at_mut(first);
    for index in (1..PANEL).rev() {
        let weight = weights[index];
        add_multiple(&mut weights[..index], weight, &panel[index * width + first..]);
    }
    let weights: [f64; PANEL] = std::array::from_fn(|index| weights[index]);
    let mut rows: [&[f64]; PANEL] = [&[]; PANEL];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &panel[index * width..][..first];
    }
    for column in 0..first {
        let mut sum = before[column];
        for index in 0..PANEL {
            sum += weights[index] * rows[index][column];
        }
        before[column] = sum;
    }
}
