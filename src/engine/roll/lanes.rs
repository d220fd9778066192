//! The traits that a kernel implements for a block of games, with one SIMD lane per game, and their
//! bit-mask helpers. [`LaneOps`] manipulates lanes, and builds the kernels that play moves.
//!
//! A token's state is encoded in one to three bytes, and *plane* k holds byte k for every game.
//! Lanes are grouped in *words* of 64, and the last word's spare lanes may hold anything.

use super::dice::{DiceFormat, Generators};
use super::encoding::{Alias, BoundaryCodes};
use super::layout::Layout;

/// The number of lanes in a word, so that a word's bit mask is one `u64`.
pub const WORD: usize = 64;

const CACHE_LINE: usize = 64;

/// The number of words that a kernel decodes at a time.
pub const TILE_WORDS: usize = 16;

/// Scratch space for decoded steps, indexed by turn, word and lane. A byte of dice has up to three
/// turns.
#[repr(align(64))]
pub struct Tile(pub [[[u8; WORD]; TILE_WORDS]; 3]);

/// The operations of one instruction set. A bit mask argument determines how many lanes are used.
pub trait LaneOps: Send + Sync {
    fn name(&self) -> &'static str;

    /// Writes at least `wanted` bytes of the dice stream, advancing all generators equally, and
    /// returns the count. Bytes above `max_byte` are rejected. `out` needs `wanted + 2 * WORD` bytes.
    fn fill_dice(
        &self,
        generators: &mut Generators,
        max_byte: u8,
        out: &mut [u8],
        wanted: usize,
    ) -> usize;

    /// Sets the bit of each lane whose byte is at least `threshold`, and clears the others.
    fn mark_at_least(&self, plane: &[u8], threshold: u8, marks: &mut [u64]);

    /// Moves the lanes whose bit is clear to the front, in order.
    fn pack(&self, plane: &mut [u8], dropped: &[u64]);

    /// Copies the lanes whose bit is set to the front of `packed`, which needs one spare word.
    fn gather(&self, plane: &[u8], chosen: &[u64], packed: &mut [u8]);

    /// Undoes [`Self::gather`].
    fn scatter(&self, plane: &mut [u8], chosen: &[u64], packed: &[u8]);

    /// Sends each token in `others` back to the start if it is on the square of its game's `mover`.
    fn bump(
        &self,
        mover: &[u8],
        others: &mut [u8],
        words: usize,
        ends: BoundaryCodes,
        aliases: &[Alias],
    );

    /// Calls [`union_count_new`], compiled with the CPU's population count instruction.
    fn union_count_new(&self, bits: &[u64], set: &mut [u64]) -> u64;

    /// Calls [`popcount`], compiled likewise.
    fn popcount(&self, bits: &[u64]) -> usize;

    fn decoder(&self, format: &DiceFormat) -> Box<dyn DiceDecoder>;

    /// Returns `None` if this instruction set cannot hold tables in registers.
    fn register_kernels(&self) -> Option<&dyn RegisterKernels>;
}

/// Builds kernels for a table that fits in the vector registers.
pub trait RegisterKernels {
    fn pass_kernel(&self, layout: &Layout, format: &DiceFormat) -> Box<dyn PassKernel>;
    fn roll_kernel(&self, layout: &Layout) -> Box<dyn RollKernel>;
}

pub trait DiceDecoder: Send + Sync {
    /// Decodes each word of bytes into consecutive words of faces, one for each die in a byte.
    fn decode(&self, bytes: &[u8], faces: &mut [u8]);
}

/// Plays a *pass*: all the turns in one byte of dice. Each turn must be a single roll, and tokens
/// must not interact.
pub trait PassKernel: Send + Sync {
    /// Plays one pass for the first `dice.len()` tokens. `finished` receives a bit mask per turn.
    fn play(&self, tokens: &mut [u8], dice: &[u8], finished: &mut [u64], tile: &mut Tile);
}

/// Plays one roll at a time, so a turn may have several rolls.
pub trait RollKernel: Send + Sync {
    /// Plays one face for each token, and sets the bits of those that roll again.
    fn play(&self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]);
}

/// Adds `bits` to `set`, and returns the number of newly set bits.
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

/// Splits `all` into equal rows, and returns the first `length` elements of each.
#[inline(always)]
pub fn row_prefixes<T, const ROWS: usize>(mut all: &mut [T], length: usize) -> [&mut [T]; ROWS] {
    let row_length = all.len() / ROWS;
    std::array::from_fn(|_| {
        let row;
        (row, all) = std::mem::take(&mut all).split_at_mut(row_length);
        &mut row[..length]
    })
}

/// Returns `length` bytes of `memory`, aligned to a cache line and not cleared.
pub fn aligned_scratch(memory: &mut Vec<u8>, length: usize) -> &mut [u8] {
    memory.resize(memory.len().max(length + CACHE_LINE), 0);
    let first = memory.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
    &mut memory[first..][..length]
}
