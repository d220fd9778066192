//! The dice stream of the lockstep kernels, defined apart from any instruction set.
//!
//! Eight xoshiro256++ generators (Blackman and Vigna, 2021) take turns to give eight bytes each,
//! least significant first. Bytes above a limit are dropped, which leaves every byte a few exactly
//! fair dice: its digits, most significant first.

use super::lockstep::{Lanes, WORD};
use crate::base::stream::seed;
use crate::model::table::Table;

pub const GENERATORS: usize = 8;

/// The four words of each generator's state, a word at a time, as little-endian bytes.
pub type Generators = [[u8; 8 * GENERATORS]; 4];

/// Refills are at least this large, so that the last few games of a block do not each ask for one.
const LEAST_REFILL: usize = 1024;

/// How bytes are read as dice.
#[derive(Clone, Debug)]
pub struct DiceFormat {
    /// The face of each equally likely outcome.
    pub faces: Vec<usize>,
    pub per_byte: usize,
    /// How many byte values stand for each run of `per_byte` outcomes.
    pub copies: usize,
}

impl DiceFormat {
    /// The table's weights must sum to 256 at most.
    pub fn of(table: &Table) -> Self {
        let total = table.total_weight() as usize;
        let scale = if 6usize.is_multiple_of(total) { 6 / total } else { 1 };
        let outcomes =
            |face: usize| std::iter::repeat_n(face, table.faces()[face].weight as usize * scale);
        let faces: Vec<usize> = (0..table.faces().len()).flat_map(outcomes).collect();
        let per_byte = match faces.len() {
            6 => 3,
            ..=16 => 2,
            _ => 1,
        };
        Self { copies: 256 / faces.len().pow(per_byte as u32), faces, per_byte }
    }

    /// The greatest byte that is kept.
    pub fn last_byte(&self) -> u8 {
        (self.copies * self.faces.len().pow(self.per_byte as u32) - 1) as u8
    }
}

pub struct Dice<'a> {
    generators: Generators,
    buffer: &'a mut [u8],
    start: usize,
    end: usize,
}

impl<'a> Dice<'a> {
    pub fn buffer_bytes(most_taken: usize) -> usize {
        most_taken.max(LEAST_REFILL) + 3 * WORD
    }

    pub fn new([high, low, block]: [u64; 3], buffer: &'a mut [u8]) -> Self {
        let mut generators: Generators = [[0; 8 * GENERATORS]; 4];
        for lane in 0..GENERATORS {
            let seed = seed("dice", &[high, low, block, lane as u64]);
            for (words, word) in generators.iter_mut().zip(seed.chunks_exact(8)) {
                words[8 * lane..][..8].copy_from_slice(word);
            }
        }
        Self { generators, buffer, start: 0, end: 0 }
    }

    /// The next `count` bytes, followed by enough others to fill the last word of lanes.
    pub fn take(&mut self, count: usize, lanes: &dyn Lanes) -> &[u8] {
        if self.end - self.start < count {
            self.buffer.copy_within(self.start..self.end, 0);
            let kept = self.end - self.start;
            let wanted = count.max(LEAST_REFILL) - kept;
            (self.start, self.end) =
                (0, kept + lanes.fill(&mut self.generators, &mut self.buffer[kept..], wanted));
        }
        self.start += count;
        &self.buffer[self.start - count..][..count.next_multiple_of(WORD)]
    }
}
