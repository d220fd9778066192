//! GTH elimination for a table in which downward moves reach only a few states, the hubs.
//!
//! Back substitution gives each state's distribution of the next hub. That leaves a dense chain on
//! the hubs, which is factorised without subtraction, as in [`super::SparseLu`].

use super::back_substitution::BackSubstitution;
use super::dense::{add_scaled, dot};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::engine::roll::Kernel;
use crate::model::table::Table;

/// Up to this many hubs, dense elimination is cheaper than estimating which method is faster.
const ALWAYS_DENSE_HUBS: usize = 63;

/// The dense matrix for this many hubs takes 200 MB.
const MAX_HUBS: usize = 5000;

/// The number of dense (vectorised) multiplications that take as long as one sparse one.
const DENSE_PER_SPARSE: f64 = 8.0;

/// The number of matrix columns computed per pass, so that their sums stay in registers.
const STRIP_WIDTH: usize = 16;

/// The number of hubs in a block, so that each row is read and written once per block.
const PANEL_SIZE: usize = 8;

/// Column 0 of the matrix is absorption, and column h is the hub `hubs[h - 1]`.
const EXIT: usize = 0;

pub struct HubLu<'a> {
    pass: BackSubstitution<'a>,
    hubs: Vec<u32>,
    /// The LU factors, with one row per hub. [`factor`] describes the layout.
    chain: Vec<f64>,
}

impl<'a> HubLu<'a> {
    /// Returns `None` if sparse elimination would be faster.
    pub fn try_new(table: &'a Table, kernel: Kernel, cancel: &CancelToken) -> Result<Option<Self>> {
        let mut pass = BackSubstitution::new(table);
        let hubs = pass.choose_hubs();
        if hubs.len() > ALWAYS_DENSE_HUBS {
            let (dense, sparse) = dense_and_sparse_cost(&pass, hubs.len());
            if dense >= sparse {
                return Ok(None);
            }
        }
        let chain = kernel.run(
            #[inline(always)]
            || {
                let mut chain = hub_matrix(&pass, &hubs, cancel)?;
                factor(&mut chain, hubs.len(), cancel)?;
                Ok::<_, crate::base::error::Error>(chain)
            },
        )?;
        Ok(Some(Self { pass, hubs, chain }))
    }

    /// Solves the same system as [`super::SparseLu::solve`].
    pub fn solve(&self, rewards: &[f64]) -> Vec<f64> {
        let per_turn = self.pass.turn_rewards(rewards);
        let row_rewards = per_turn.as_deref().unwrap_or(rewards);
        // The first pass finds the expected reward up to the next hub.
        let mut x: Vec<[f64; 1]> = vec![[0.0]; self.pass.states + 2];
        self.pass.run(&mut x, |state| state as usize, |state| [row_rewards[state as usize]]);

        let width = self.hubs.len() + 1;
        let mut at_hubs: Vec<f64> = vec![0.0; width];
        for (index, row) in self.chain.chunks_exact(width).enumerate().rev() {
            let ([direct_reward], column) = (x[self.hubs[index] as usize], index + 1);
            at_hubs[column] =
                (direct_reward + dot(&row[column + 1..], &at_hubs[column + 1..])) / row[column];
        }
        for (index, row) in self.chain.chunks_exact(width).enumerate() {
            let column = index + 1;
            at_hubs[column] += dot(&row[..column], &at_hubs[..column]);
            x[self.hubs[index] as usize] = [at_hubs[column]];
        }

        if !self.hubs.is_empty() {
            self.pass.run(&mut x, |state| state as usize, |state| [row_rewards[state as usize]]);
        }
        x.truncate(self.pass.states);
        let mut x = x.into_flattened();
        self.pass.fill_in_streaks(&mut x, rewards);
        x
    }
}

/// Estimates the cost of computing a table's moments, in dense multiplications.
pub fn elimination_cost(table: &Table) -> f64 {
    let mut pass = BackSubstitution::new(table);
    let hubs = pass.choose_hubs().len();
    let (dense, sparse) = dense_and_sparse_cost(&pass, hubs);
    dense.min(sparse)
}

/// With h hubs, dense elimination costs h³/3 plus h passes. Sparse elimination costs about Σ w(s)²,
/// where w(s) counts the targets of the downward moves that cross state s.
fn dense_and_sparse_cost(pass: &BackSubstitution<'_>, hubs: usize) -> (f64, f64) {
    let mut changes: Vec<f64> = vec![0.0; pass.states + 1];
    for (state, &bound) in pass.read_below.iter().enumerate() {
        if bound as usize > state {
            changes[state] += 1.0;
            changes[bound as usize] -= 1.0;
        }
    }
    let (mut across, mut sparse) = (0.0, 0.0);
    for change in changes {
        across += change;
        sparse += across * across;
    }
    let count = hubs as f64;
    let dense = count * (count * count / 3.0 + pass.multiplications() as f64);
    (if hubs <= MAX_HUBS { dense } else { f64::INFINITY }, DENSE_PER_SPARSE * sparse)
}

/// The transition matrix of the hubs: the probability of each next hub, and of absorption.
#[inline(always)]
fn hub_matrix(pass: &BackSubstitution<'_>, hubs: &[u32], cancel: &CancelToken) -> Result<Vec<f64>> {
    let width = hubs.len() + 1;
    let mut chain: Vec<f64> = vec![0.0; hubs.len() * width];
    if hubs.is_empty() {
        return Ok(chain);
    }
    let (slots, count) = pass.compact_slots();
    let slot = |state: u32| slots[state as usize] as usize;
    let mut x: Vec<[f64; STRIP_WIDTH]> = vec![[0.0; STRIP_WIDTH]; count];
    for first in (0..width).step_by(STRIP_WIDTH) {
        cancel.check()?;
        for (index, &hub) in hubs.iter().enumerate() {
            x[slot(hub)] = std::array::from_fn(|lane| f64::from(first + lane == index + 1));
        }
        x[slot(pass.states as u32)] = std::array::from_fn(|lane| f64::from(first + lane == EXIT));
        pass.run(&mut x, slot, |_| [0.0; STRIP_WIDTH]);
        let columns = STRIP_WIDTH.min(width - first);
        for (row, &hub) in chain.chunks_exact_mut(width).zip(hubs) {
            row[first..][..columns].copy_from_slice(&x[slot(hub)][..columns]);
        }
    }
    Ok(chain)
}

/// Factorises in place, from the last hub to the first. A hub's own column holds its pivot, earlier
/// columns hold its transition probabilities, and later ones hold the multipliers.
#[inline(always)]
fn factor(chain: &mut [f64], hubs: usize, cancel: &CancelToken) -> Result<()> {
    let width = hubs + 1;
    for end in (1..=hubs).rev().step_by(PANEL_SIZE) {
        cancel.check()?;
        let first = end.saturating_sub(PANEL_SIZE);
        let (earlier, panel) = chain[..end * width].split_at_mut(first * width);
        for index in (first..end).rev() {
            let (others, row) = panel.split_at_mut((index - first) * width);
            let column = index + 1;
            let pivot: f64 = row[..column].iter().sum();
            row[column] = pivot;
            for p in &mut row[..column] {
                *p /= pivot;
            }
            for other in others.chunks_exact_mut(width) {
                let weight = other[column];
                add_scaled(&mut other[..column], weight, row);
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
    debug_assert_eq!(panel.len(), PANEL_SIZE * width);
    let (before, weights) = row[..first + PANEL_SIZE].split_at_mut(first);
    for index in (1..PANEL_SIZE).rev() {
        let weight = weights[index];
        add_scaled(&mut weights[..index], weight, &panel[index * width + first..]);
    }
    let weights: [f64; PANEL_SIZE] = std::array::from_fn(|index| weights[index]);
    let mut rows: [&[f64]; PANEL_SIZE] = [&[]; PANEL_SIZE];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &panel[index * width..][..first];
    }
    for column in 0..first {
        let mut sum = before[column];
        for index in 0..PANEL_SIZE {
            sum += weights[index] * rows[index][column];
        }
        before[column] = sum;
    }
}
