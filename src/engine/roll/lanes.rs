//! What a kernel does to a block of games, which has a lane for each game.
//!
//! A seat's tokens are one to three planes of equal length, each with a byte of every token's code.
//! The spare lanes of the last word may hold anything.

use super::dice::{DiceFormat, Generators};
use super::encoding::{Alias, BoundaryCodes};
use super::layout::Layout;

/// Lanes to a word of bits.
pub const WORD: usize = 64;

pub const TILE_WORDS: usize = 16;

/// A kernel's working space: a byte for each turn of a pass, for a stretch of lanes.
#[repr(align(64))]
pub struct Tile(pub [[[u8; WORD]; TILE_WORDS]; 3]);

/// The operations of one instruction set. Those that take words of bits cover as many lanes.
pub trait LaneOps: Send + Sync {
    fn name(&self) -> &'static str;

    /// Writes at least `wanted` bytes of the dice stream, in whole rounds of the generators, and
    /// returns how many. `out` has room for two words more.
    fn fill_dice(
        &self,
        generators: &mut Generators,
        max_byte: u8,
        out: &mut [u8],
        wanted: usize,
    ) -> usize;

    /// Sets the bit of each lane whose byte is `least` or more, and clears the others.
    fn mark_at_least(&self, plane: &[u8], threshold: u8, marks: &mut [u64]);

    /// Moves the lanes whose bit is clear to the front, in order.
    fn pack(&self, plane: &mut [u8], dropped: &[u64]);

    /// Copies the lanes whose bit is set to the front of `few`, which has room for a word more.
    fn gather(&self, plane: &[u8], chosen: &[u64], packed: &mut [u8]);

    /// Undoes [`Self::gather`].
    fn scatter(&self, plane: &mut [u8], chosen: &[u64], packed: &[u8]);

    /// Sends each of `others` that shares its place with the mover's token back to the start.
    fn bump(
        &self,
        mover: &[u8],
        others: &mut [u8],
        words: usize,
        ends: BoundaryCodes,
        aliases: &[Alias],
    );

    /// Calls [`claim`], with the CPU's own instruction for counting bits.
    fn union_count_new(&self, bits: &[u64], set: &mut [u64]) -> u64;

    /// Calls [`count`], likewise.
    fn popcount(&self, bits: &[u64]) -> usize;

    fn decoder(&self, format: &DiceFormat) -> Box<dyn DiceDecoder>;

    /// `None` if this instruction set holds no tables in registers.
    fn register_kernels(&self) -> Option<&dyn RegisterKernels>;
}

/// Makes the players of a table that fits the registers.
pub trait RegisterKernels {
    fn pass_kernel(&self, layout: &Layout, format: &DiceFormat) -> Box<dyn PassKernel>;
    fn roll_kernel(&self, layout: &Layout) -> Box<dyn RollKernel>;
}

pub trait DiceDecoder: Send + Sync {
    /// Each word of bytes gives a word of faces for its first dice, then one for its second, and
    /// so on.
    fn decode(&self, bytes: &[u8], faces: &mut [u8]);
}

/// For games in which a turn is one roll, and tokens never meet.
pub trait PassKernel: Send + Sync {
    /// Plays a byte of dice for each of the first `dice.len()` tokens. `finished` gets a row of
    /// words for each turn.
    fn play(&self, tokens: &mut [u8], dice: &[u8], finished: &mut [u64], tile: &mut Tile);
}

/// For any game.
pub trait RollKernel: Send + Sync {
    /// Plays one face for each token, and sets the bits of those that roll again.
    fn play(&self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]);
}

/// Adds `bits` to `claimed`, and counts those that are new.
#[inline(always)]
pub fn union_count_new(bits: &[u64], set: &mut [u64]) -> u64 {
    let mut count: u64 = 0;
    for (bits, set) in bits.iter().zip(set) {
        count += u64::from((bits & !*set).count_ones());
        *set |= bits;
    }
    count
}

#[inline(always)]
pub fn popcount(bits: &[u64]) -> usize {
    bits.iter().map(|bits| bits.count_ones() as usize).sum()
}

/// Calls `visit` with the lane of each set bit, in order.
#[inline(always)]
pub fn for_each_lane(words: impl IntoIterator<Item = u64>, mut visit: impl FnMut(usize)) {
    for (word, mut bits) in words.into_iter().enumerate() {
        while bits != 0 {
            visit(word * WORD + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

/// Cuts `all` into equal rows, and takes the start of each.
#[inline(always)]
pub fn row_prefixes<T, const ROWS: usize>(mut all: &mut [T], length: usize) -> [&mut [T]; ROWS] {
    let row_length = all.len() / ROWS;
    std::array::from_fn(|_| {
        let row;
        (row, all) = std::mem::take(&mut all).split_at_mut(row_length);
        &mut row[..length]
    })
}

/// The start of `memory`, on a cache line, with whatever was left there.
pub fn aligned_scratch(memory: &mut Vec<u8>, length: usize) -> &mut [u8] {
    memory.resize(memory.len().max(length + WORD), 0);
    let first = memory.as_ptr().align_offset(WORD).min(WORD);
    &mut memory[first..][..length]
}
