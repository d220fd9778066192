//! Elimination for a table in which few states are ever moved down to, such as the snakes' tails.
//!
//! Between two such hubs a token only moves up, so one sweep from the top tells each state's chances
//! of the next hub. What is left is a dense chain among the hubs. As in [`super::System`], a pivot
//! is the sum of the chances to leave, and nothing is subtracted.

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

/// Columns of the chain that one sweep finds. Their sums stay in registers.
const STRIP: usize = 16;

/// Hubs that are eliminated together, so that each row is read and written once for all of them.
const PANEL: usize = 8;

/// Column 0 of the chain is leaving the system, and column h is the hub `hubs[h - 1]`.
const EXIT: usize = 0;

pub struct Hubs<'a> {
    sweep: Sweep<'a>,
    hubs: Vec<u32>,
    /// A row for each hub, in factored form: see [`factor`].
    chain: Vec<f64>,
}

impl<'a> Hubs<'a> {
    /// `None` if sparse elimination would be quicker.
    pub fn of(table: &'a Table, kernel: Kernel, stop: &Stop) -> Result<Option<Self>> {
        let (sweep, highest_sources) = Sweep::new(table);
        let mut hubs: Vec<u32> = table.live().collect();
        hubs.retain(|state| highest_sources[*state as usize] > *state);
        if hubs.len() > FEW_HUBS && !is_dense_quicker(table, &hubs, &highest_sources) {
            return Ok(None);
        }
        let chain = kernel.run(
            #[inline(always)]
            || {
                let mut chain = sweep.chain_among(&hubs, stop)?;
                factor(&mut chain, hubs.len(), stop)?;
                Ok::<_, crate::base::error::Error>(chain)
            },
        )?;
        Ok(Some(Self { sweep, hubs, chain }))
    }

    /// As [`super::System::solve`].
    pub fn solve(&self, gains: &[f64]) -> Vec<f64> {
        // First what is gained up to the next hub.
        let mut x: Vec<[f64; 1]> = vec![[0.0]; self.sweep.table.states() + 1];
        self.sweep.run(&mut x, |state| [gains[state as usize]]);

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
            self.sweep.run(&mut x, |state| [gains[state as usize]]);
        }
        x.pop();
        x.into_flattened()
    }
}

/// Sparse elimination costs about the square of the hubs that are moved down to across a state.
fn is_dense_quicker(table: &Table, hubs: &[u32], highest_sources: &[u32]) -> bool {
    let mut changes: Vec<f64> = vec![0.0; table.states()];
    for &hub in hubs {
        changes[hub as usize] += 1.0;
        changes[highest_sources[hub as usize] as usize] -= 1.0;
    }
    let (mut across, mut sparse) = (0.0, 0.0);
    for change in changes {
        across += change;
        sparse += across * across;
    }
    let (count, moves) = (hubs.len() as f64, (table.live().len() * table.faces().len()) as f64);
    let dense = count * (count * count / 3.0 + moves);
    hubs.len() <= MOST_HUBS && dense < DENSE_PER_SPARSE * sparse
}

/// The table, made ready for sweeps from the top.
struct Sweep<'a> {
    table: &'a Table,
    weights: Vec<f64>,
    /// For each state and face, the state moved to. A move that stays, finishes or is trapped has
    /// the slot after the last state, which always holds 0.
    targets: Vec<u32>,
    /// For each state, the weight of the moves that finish or are trapped.
    exits: Vec<f64>,
    /// For each state, one over the weight of the moves that do not stay on it.
    scales: Vec<f64>,
}

impl<'a> Sweep<'a> {
    /// Also gives, for each state, the highest state that moves to it.
    fn new(table: &'a Table) -> (Self, Vec<u32>) {
        let (states, faces) = (table.states(), table.faces().len());
        let weights: Vec<f64> = table.faces().iter().map(|face| face.weight.into()).collect();
        let mut targets: Vec<u32> = vec![states as u32; states * faces];
        let (mut exits, mut scales) = (vec![0.0; states], vec![0.0; states]);
        let mut highest_sources: Vec<u32> = vec![0; states];
        let total = f64::from(table.total_weight());
        for state in table.live() {
            let row = &mut targets[state as usize * faces..][..faces];
            // Weights are whole numbers, so this subtraction is exact.
            let mut leaving = total;
            for ((target, step), weight) in row.iter_mut().zip(table.moves(state)).zip(&weights) {
                let to = step.to();
                if to == state {
                    leaving -= weight;
                } else if to as usize >= states || table.is_trapped(to) {
                    exits[state as usize] += weight;
                } else {
                    *target = to;
                    highest_sources[to as usize] = state;
                }
            }
            scales[state as usize] = 1.0 / leaving;
        }
        (Self { table, weights, targets, exits, scales }, highest_sources)
    }

    /// Sets each state's `x`, from the top, to its own gain and the mean of `x` where it moves to.
    /// So a move down reads what `x` held for that hub before the sweep.
    #[inline(always)]
    fn run<const N: usize>(&self, x: &mut [[f64; N]], gain: impl FnMut(u32) -> [f64; N]) {
        // The usual die gets a loop of a fixed length, which the compiler unrolls.
        if let Ok(six) = <&[f64; 6]>::try_from(&self.weights[..]) {
            self.run_with(six, x, gain);
        } else {
            self.run_with(&self.weights, x, gain);
        }
    }

    #[inline(always)]
    fn run_with<const N: usize>(
        &self,
        weights: &[f64],
        x: &mut [[f64; N]],
        mut gain: impl FnMut(u32) -> [f64; N],
    ) {
        for state in self.table.live().rev() {
            let scale = self.scales[state as usize];
            let targets = &self.targets[state as usize * weights.len()..][..weights.len()];
            let mut sums = gain(state);
            for sum in &mut sums {
                *sum *= scale;
            }
            // The first face comes last, as it mostly waits for the state that was just done.
            for face in (0..weights.len()).rev() {
                let (chance, beyond) = (weights[face] * scale, &x[targets[face] as usize]);
                for lane in 0..N {
                    sums[lane] += chance * beyond[lane];
                }
            }
            x[state as usize] = sums;
        }
    }

    /// A row for each hub: the chance of each column to come next.
    #[inline(always)]
    fn chain_among(&self, hubs: &[u32], stop: &Stop) -> Result<Vec<f64>> {
        let width = hubs.len() + 1;
        let mut chain: Vec<f64> = vec![0.0; hubs.len() * width];
        if hubs.is_empty() {
            return Ok(chain);
        }
        let mut x: Vec<[f64; STRIP]> = vec![[0.0; STRIP]; self.table.states() + 1];
        for first in (0..width).step_by(STRIP) {
            stop.check()?;
            for (index, &hub) in hubs.iter().enumerate() {
                x[hub as usize] = std::array::from_fn(|lane| f64::from(first + lane == index + 1));
            }
            let is_exit: [f64; STRIP] = std::array::from_fn(|lane| f64::from(first + lane == EXIT));
            self.run(
                &mut x,
                #[inline(always)]
                |state| {
                    let mut gain = is_exit;
                    for lane in &mut gain {
                        *lane *= self.exits[state as usize];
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
