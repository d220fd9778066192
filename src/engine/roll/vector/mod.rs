//! The SIMD kernels, written once over the [`Vector`] trait that each instruction set implements.
//!
//! `steps` decodes dice, and `boards` moves tokens. `pass` and `roll` loop over a block, `dispatch`
//! selects among them, and `lanes` has the operations that need no table.

mod boards;
mod dispatch;
pub mod lanes;
mod pass;
mod roll;
mod steps;

use super::lanes::WORD;
use super::layout::ByteTable;

/// For each 8-bit mask, the indices of its set bits, one per byte. `mask & (mask - 1)` clears the
/// lowest set bit, whose index becomes the lowest byte.
pub static SET_LANES: [u64; 256] = {
    let mut table = [0; 256];
    let mut mask: usize = 1;
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};

/// For each 8-bit mask, byte i is the number of set bits below bit i, or 128 if bit i is clear.
static RANKS: [u64; 256] = {
    let mut table = [0; 256];
    let mut index: usize = 0;
    while index < 256 * 8 {
        let (mask, lane) = (index / 8, index % 8);
        let rank = if mask >> lane & 1 == 1 { (mask % (1 << lane)).count_ones() } else { 128 };
        table[mask] |= (rank as u64) << (8 * lane);
        index += 1;
    }
    table
};

/// Like [`RANKS`] for sixteen lanes, except that a clear bit gives 128 or more.
#[inline(always)]
pub fn ranks_of_sixteen(mask: u16) -> [u64; 2] {
    let [low, high] = mask.to_le_bytes().map(usize::from);
    [RANKS[low], RANKS[high] + u64::from(low.count_ones()) * 0x0101_0101_0101_0101]
}

/// An instruction set. A value of the type proves that the CPU supports it, so the methods are
/// safe. They operate on bytes unless their names say otherwise.
pub trait Vector: Copy + Send + Sync + 'static {
    type Bytes: Copy;
    type Mask: Copy;
    const NAME: &'static str;
    /// The number of byte lanes: 16, 32 or 64.
    const WIDTH: usize;

    /// Runs `work`, compiled for this instruction set if it is inlined.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    fn load(self, from: &[u8]) -> Self::Bytes;
    fn store(self, to: &mut [u8], bytes: Self::Bytes);
    fn splat(self, byte: u8) -> Self::Bytes;
    fn splat16(self, word: u16) -> Self::Bytes;
    fn add(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn add_saturating(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn sub(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn and(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn or(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn xor(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn multiply_low16(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn multiply_high16(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn add64(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn shift_left64(self, a: Self::Bytes, bits: i32) -> Self::Bytes;
    fn rotate_left64(self, a: Self::Bytes, bits: i32) -> Self::Bytes;

    fn equal(self, a: Self::Bytes, b: Self::Bytes) -> Self::Mask;
    /// Unsigned `a <= b`.
    fn at_most(self, a: Self::Bytes, b: Self::Bytes) -> Self::Mask;
    /// Signed `a > b`.
    fn greater(self, a: Self::Bytes, b: Self::Bytes) -> Self::Mask;
    /// Tests each byte's top bit. Only [`Self::select`] and [`Self::bits`] may use the result.
    fn top_bit(self, a: Self::Bytes) -> Self::Mask;
    fn mask_and(self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn select(self, mask: Self::Mask, set: Self::Bytes, clear: Self::Bytes) -> Self::Bytes;
    fn increment(self, a: Self::Bytes, mask: Self::Mask) -> Self::Bytes;
    fn bits(self, mask: Self::Mask) -> u64;

    /// Rewrites a table for [`Self::look_up`]. Entries below the first index in use must be 0.
    fn prepare(table: ByteTable) -> ByteTable;

    /// An index outside `FROM..TO` gives an unspecified byte. Both bounds are multiples of 16, and
    /// `TO` is either 256 or at most 128.
    fn look_up<const FROM: usize, const TO: usize>(
        self,
        table: &ByteTable,
        index: Self::Bytes,
    ) -> Self::Bytes;

    /// Writes the bytes whose bit is set to the front of `out`, and returns their count. It may
    /// overwrite up to `WIDTH` bytes.
    fn compress(self, bytes: Self::Bytes, keep: u64, out: &mut [u8]) -> usize;

    /// Replaces the bytes whose bit is set by successive bytes of `from`, which must hold at least
    /// `WIDTH` bytes.
    fn expand(self, bytes: Self::Bytes, replace: u64, from: &[u8]) -> Self::Bytes;
}

/// The first lane of each vector in a word.
#[inline(always)]
fn vector_offsets<V: Vector>() -> impl Iterator<Item = usize> {
    (0..WORD / V::WIDTH).map(|part| part * V::WIDTH)
}

/// Defines methods of [`Vector`] from register intrinsics. Each body is compiled as safe code with
/// the given features, so the compiler rejects one that uses raw pointers or other features.
macro_rules! register_operations {
    ($features:literal: $(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $result {
            #[inline]
            #[target_feature(enable = $features)]
            fn operation($($argument: $type),*) -> $result {
                $body
            }
            // SAFETY: `self` proves that the CPU has the features, which is the only precondition.
            unsafe { operation($($argument),*) }
        }
    )*};
}

pub(super) use register_operations;
