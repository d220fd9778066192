//! The dice stream of the lockstep kernels, defined apart from any instruction set.
//!
//! Eight xoshiro256++ generators take turns to give eight bytes each, least significant first
//! (Blackman and Vigna, "Scrambled linear pseudorandom number generators", *ACM Transactions on
//! Mathematical Software* 47(4), 2021). Bytes above a limit are dropped, which leaves every byte a
//! few exactly fair dice: its digits, most significant first.

use super::lanes::{LaneOps, WORD};
use crate::base::random::{RandomStream, derive_seed, uniform_below};
use crate::model::table::Table;

pub const GENERATORS: usize = 8;

/// The four words of each generator's state, a word at a time, as little-endian bytes.
pub type Generators = [[u8; 8 * GENERATORS]; 4];

/// Refills are at least this large, so that the last few games of a block do not each ask for one.
const MIN_REFILL: usize = 1024;

/// A die of up to this many outcomes gets a table of faces; a larger one is searched.
const MAX_TABULATED_OUTCOMES: u32 = 16_384;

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
    /// `None` if the table's weights sum to more than a byte has values.
    pub fn for_table(table: &Table) -> Option<Self> {
        let total = table.total_weight() as usize;
        if total > 256 {
            return None;
        }
        let scale = if 6usize.is_multiple_of(total) { 6 / total } else { 1 };
        let mut faces: Vec<usize> = Vec::new();
        for (index, face) in table.faces().iter().enumerate() {
            faces.extend(std::iter::repeat_n(index, face.weight as usize * scale));
        }
        let per_byte = match faces.len() {
            6 => 3,
            ..=16 => 2,
            _ => 1,
        };
        Some(Self { copies: 256 / faces.len().pow(per_byte as u32), faces, per_byte })
    }

    /// The greatest byte that is kept.
    pub fn max_byte(&self) -> u8 {
        (self.copies * self.faces.len().pow(self.per_byte as u32) - 1) as u8
    }
}

pub struct DiceStream<'a> {
    generators: Generators,
    max_byte: u8,
    buffer: &'a mut [u8],
    start: usize,
    end: usize,
}

impl<'a> DiceStream<'a> {
    pub fn buffer_bytes(max_take: usize) -> usize {
        max_take.max(MIN_REFILL) + 4 * WORD
    }

    pub fn new([high, low, block]: [u64; 3], max_byte: u8, buffer: &'a mut [u8]) -> Self {
        let mut generators: Generators = [[0; 8 * GENERATORS]; 4];
        for lane in 0..GENERATORS {
            let seed = derive_seed("dice", &[high, low, block, lane as u64]);
            for (words, word) in generators.iter_mut().zip(seed.chunks_exact(8)) {
                words[8 * lane..][..8].copy_from_slice(word);
            }
        }
        Self { generators, max_byte, buffer, start: 0, end: 0 }
    }

    /// The next `count` bytes, followed by enough others to fill the last word of lanes.
    pub fn take(&mut self, count: usize, lanes: &dyn LaneOps) -> &[u8] {
        if self.end - self.start < count {
            self.buffer.copy_within(self.start..self.end, 0);
            let kept = self.end - self.start;
            let wanted = count.max(MIN_REFILL) - kept;
            let spare = &mut self.buffer[kept..];
            self.start = 0;
            self.end = kept + lanes.fill_dice(&mut self.generators, self.max_byte, spare, wanted);
        }
        self.start += count;
        &self.buffer[self.start - count..][..count.next_multiple_of(WORD)]
    }
}

/// Throws any die, one at a time.
pub struct DieSampler {
    /// The running total of the faces' weights.
    cumulative_weights: Vec<u64>,
    /// The face of each of the first outcomes.
    faces: Vec<u32>,
}

impl DieSampler {
    pub fn new(table: &Table) -> Self {
        let (mut sampler, mut total) =
            (Self { cumulative_weights: Vec::new(), faces: Vec::new() }, 0);
        for (index, face) in (0..).zip(table.faces()) {
            total += face.weight;
            sampler.cumulative_weights.push(total.into());
            sampler.faces.resize(total.min(MAX_TABULATED_OUTCOMES) as usize, index);
        }
        sampler
    }

    #[inline]
    pub fn sample(&self, rng: &mut RandomStream) -> usize {
        let outcome =
            uniform_below(rng, self.cumulative_weights[self.cumulative_weights.len() - 1]);
        match self.faces.get(outcome as usize) {
            Some(face) => *face as usize,
            None => self.cumulative_weights.partition_point(|bound| *bound <= outcome),
        }
    }
}
