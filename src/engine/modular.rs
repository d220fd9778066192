//! Sparse LU factorisation modulo a prime, for the rational solver.

use crate::base::error::Result;

const BITS: u32 = 61;
const ABSENT: u32 = u32::MAX;

/// A prime 2⁶¹ − d, stored as the small offset d.
#[derive(Clone, Copy)]
pub struct Prime(u64);

pub const PRIMES: [Prime; 5] = [Prime(1), Prime(31), Prime(45), Prime(229), Prime(259)];

impl Prime {
    pub fn value(self) -> u64 {
        (1 << BITS) - self.0
    }

    /// Computes a·b + c modulo the prime, without division. Since 2⁶¹ ≡ d, h·2⁶¹ + l ≡ h·d + l. One
    /// such fold reduces 123 bits to 71, and a second to less than twice the prime. The `min` then
    /// subtracts the prime unless that would wrap.
    #[inline]
    fn multiply_add(self, a: u64, b: u64, c: u64) -> u64 {
        let fold = |x: u128| (x >> BITS) * u128::from(self.0) + (x & ((1 << BITS) - 1));
        let folded = fold(fold(u128::from(a) * u128::from(b) + u128::from(c))) as u64;
        folded.min(folded.wrapping_sub(self.value()))
    }

    /// Computes a⁻¹ ≡ aᵖ⁻² (mod p), by Fermat's little theorem.
    fn inverse(self, a: u64) -> u64 {
        let mut power: u64 = 1;
        for bit in (0..BITS).rev() {
            power = self.multiply_add(power, power, 0);
            if (self.value() - 2) >> bit & 1 == 1 {
                power = self.multiply_add(power, a, 0);
            }
        }
        power
    }
}

/// A row's entries, as (column, value).
pub type SparseRow = Vec<(u32, u64)>;

/// One step of Gaussian elimination.
struct Pivot {
    index: u32,
    /// The negated inverse of the diagonal entry.
    factor: u64,
    /// The off-diagonal entries of the pivot row.
    row: SparseRow,
    /// Each later row, with the multiple of the pivot row that was added to it.
    multipliers: SparseRow,
}

/// An LU factorisation with pivots on the diagonal.
pub struct LuFactors {
    pub prime: Prime,
    pivots: Vec<Pivot>,
}

impl LuFactors {
    /// Returns `None` if the prime divides a pivot. Every row must list its diagonal entry, and no
    /// column twice. `charge_work` receives each row operation's size, and may abort with an error.
    pub fn new(
        mut rows: Vec<SparseRow>,
        prime: Prime,
        mut charge_work: impl FnMut(usize) -> Result<()>,
    ) -> Result<Option<Self>> {
        // For each column, the remaining rows that have an entry in it.
        let mut columns: Vec<Vec<u32>> = vec![Vec::new(); rows.len()];
        for (index, row) in (0..).zip(&rows) {
            for (column, _) in row {
                columns[*column as usize].push(index);
            }
        }
        let mut remaining: Vec<usize> = (0..rows.len()).collect();
        let mut position: Vec<u32> = vec![ABSENT; rows.len()];
        let mut pivots: Vec<Pivot> = Vec::new();
        // Markowitz ordering (Management Science 3, 1957): the pivot with the smallest product of
        // row and column counts limits fill-in, however the states are numbered.
        while let Some(at) = (0..remaining.len())
            .min_by_key(|at| rows[remaining[*at]].len() * columns[remaining[*at]].len())
        {
            let index = remaining.swap_remove(at) as u32;
            let mut row = std::mem::take(&mut rows[index as usize]);
            for (column, _) in &row {
                columns[*column as usize].retain(|other| *other != index);
            }
            let diagonal = take_entry(&mut row, index);
            if diagonal == 0 {
                return Ok(None);
            }
            let factor = prime.value() - prime.inverse(diagonal);
            let mut multipliers: SparseRow = Vec::new();
            for later_row in std::mem::take(&mut columns[index as usize]) {
                let other = &mut rows[later_row as usize];
                let multiplier = prime.multiply_add(take_entry(other, index), factor, 0);
                multipliers.push((later_row, multiplier));
                for (at, (column, _)) in (0..).zip(other.iter()) {
                    position[*column as usize] = at;
                }
                for &(column, entry) in &row {
                    if let Some((_, sum)) = other.get_mut(position[column as usize] as usize) {
                        *sum = prime.multiply_add(multiplier, entry, *sum);
                    } else {
                        other.push((column, prime.multiply_add(multiplier, entry, 0)));
                        columns[column as usize].push(later_row);
                    }
                }
                for (column, _) in other.iter() {
                    position[*column as usize] = ABSENT;
                }
                charge_work(other.len() + row.len())?;
            }
            pivots.push(Pivot { index, factor, row, multipliers });
        }
        Ok(Some(Self { prime, pivots }))
    }

    /// The number of stored entries, which is the cost of one solve.
    pub fn entry_count(&self) -> usize {
        self.pivots.iter().map(|pivot| 1 + pivot.row.len() + pivot.multipliers.len()).sum()
    }

    /// Overwrites the right-hand side with the solution.
    pub fn solve(&self, values: &mut [u64]) {
        let prime = self.prime;
        for pivot in &self.pivots {
            let value = values[pivot.index as usize];
            for &(later_row, multiplier) in &pivot.multipliers {
                values[later_row as usize] =
                    prime.multiply_add(multiplier, value, values[later_row as usize]);
            }
        }
        for pivot in self.pivots.iter().rev() {
            let mut excess = prime.value() - values[pivot.index as usize];
            for &(column, entry) in &pivot.row {
                excess = prime.multiply_add(entry, values[column as usize], excess);
            }
            values[pivot.index as usize] = prime.multiply_add(excess, pivot.factor, 0);
        }
    }
}

fn take_entry(row: &mut SparseRow, column: u32) -> u64 {
    let at = row.iter().position(|(other, _)| *other == column).expect("the row has that entry");
    row.swap_remove(at).1
}
