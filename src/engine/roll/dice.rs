//! The dice stream of the lockstep kernels, defined independently of the instruction set. Eight
//! xoshiro256++ generators (Blackman and Vigna, *ACM Transactions on Mathematical Software*,
//! 47, 2021) take turns to give eight bytes each, least significant first. Bytes above a limit are
//! rejected, so each remaining byte's digits, most significant first, are exactly fair dice.

use super::lanes::{LaneOps, WORD};
use crate::base::random::{RandomStream, derive_seed, uniform_below};
use crate::model::table::Table;

pub const GENERATORS: usize = 8;

/// The generators' states as little-endian bytes. Row i holds word i of every generator.
pub type Generators = [[u8; 8 * GENERATORS]; 4];

/// The minimum refill, so that the last few games of a block do not each trigger one.
const MIN_REFILL: usize = 1024;

/// Outcomes below this are mapped to faces by a table, and the rest by binary search.
const MAX_TABULATED_OUTCOMES: u32 = 16_384;

/// How a random byte encodes dice.
#[derive(Clone, Debug)]
pub struct DiceFormat {
    /// The face of each equally likely outcome.
    pub faces: Vec<usize>,
    pub per_byte: usize,
    /// The number of byte values that encode each sequence of `per_byte` outcomes.
    pub copies: usize,
}

impl DiceFormat {
    /// Returns `None` if the table's weights sum to more than 256.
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

    /// The largest byte that is not rejected.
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

    /// Consumes `count` bytes. The slice is padded with arbitrary bytes to a whole word of lanes.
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

/// Samples any die, one roll at a time.
pub struct DieSampler {
    cumulative_weights: Vec<u64>,
    /// The face of each outcome below [`MAX_TABULATED_OUTCOMES`].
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
        self.face(uniform_below(rng, self.outcomes()))
    }

    /// The number of equally likely outcomes.
    #[inline]
    pub fn outcomes(&self) -> u64 {
        self.cumulative_weights[self.cumulative_weights.len() - 1]
    }

    #[inline]
    pub fn face(&self, outcome: u64) -> usize {
        match self.faces.get(outcome as usize) {
            Some(face) => *face as usize,
            None => self.search(outcome),
        }
    }

    #[inline(never)]
    fn search(&self, outcome: u64) -> usize {
        self.cumulative_weights.partition_point(|bound| *bound <= outcome)
    }
}
