//! Sparse linear systems, solved modulo a prime.

use crate::base::error::Result;

const BITS: u32 = 61;
const ABSENT: u32 = u32::MAX;

/// A prime just below 2⁶¹, as the amount by which it falls short.
#[derive(Clone, Copy)]
pub struct Prime(u64);

pub const PRIMES: [Prime; 5] = [Prime(1), Prime(31), Prime(45), Prime(229), Prime(259)];

impl Prime {
    pub fn value(self) -> u64 {
        (1 << BITS) - self.0
    }

    /// a·b + c. As 2⁶¹ is congruent to the shortfall, the high bits fold down without a division:
    /// from 123 bits to 71, and then to less than twice the prime.
    #[inline]
    fn multiply_add(self, a: u64, b: u64, c: u64) -> u64 {
        let fold = |x: u128| (x >> BITS) * u128::from(self.0) + (x & ((1 << BITS) - 1));
        let folded = fold(fold(u128::from(a) * u128::from(b) + u128::from(c))) as u64;
        folded.min(folded.wrapping_sub(self.value()))
    }

    /// By Fermat's little theorem.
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

/// Columns, each with its entry.
pub type SparseRow = Vec<(u32, u64)>;

/// One step of an elimination.
struct Pivot {
    index: u32,
    /// −1 over its diagonal entry.
    factor: u64,
    /// The rest of its row.
    row: SparseRow,
    /// The later rows, each with the multiple of this one that was added to it.
    multipliers: SparseRow,
}

/// A matrix that has been eliminated along its diagonal.
pub struct LuFactors {
    pub prime: Prime,
    pivots: Vec<Pivot>,
}

impl LuFactors {
    /// Every row must list its diagonal entry, and no column twice. `spend` is told the entries that
    /// each step handles, and may refuse. `None` if the prime divides a pivot.
    pub fn new(
        mut rows: Vec<SparseRow>,
        prime: Prime,
        mut charge_work: impl FnMut(usize) -> Result<()>,
    ) -> Result<Option<Self>> {
        // For each column, the rows that are left and have an entry in it.
        let mut columns: Vec<Vec<u32>> = vec![Vec::new(); rows.len()];
        for (index, row) in (0..).zip(&rows) {
            for (column, _) in row {
                columns[*column as usize].push(index);
            }
        }
        let mut remaining: Vec<usize> = (0..rows.len()).collect();
        let mut position: Vec<u32> = vec![ABSENT; rows.len()];
        let mut pivots: Vec<Pivot> = Vec::new();
        // Taking first the pivot that touches the fewest entries keeps the rows short, however the
        // states are numbered (H. Markowitz, Management Science 3, 1957).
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

    /// How many entries a solution handles.
    pub fn entry_count(&self) -> usize {
        self.pivots.iter().map(|pivot| 1 + pivot.row.len() + pivot.multipliers.len()).sum()
    }

    /// Turns the right-hand side into the solution.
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
