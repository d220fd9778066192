//! The vector kernel, written once for every instruction set.

mod boards;
mod lanes;
mod pass;
mod steps;

pub use lanes::lanes;

use super::layout::ByteTable;
use super::lockstep::WORD;

/// An instruction set. A value of the type proves that the CPU has it, so the methods are safe.
/// They work on bytes unless their names say otherwise.
pub trait Vector: Copy + Send + Sync + 'static {
    type Bytes: Copy;
    type Mask: Copy;
    const NAME: &'static str;
    /// 32 or 64.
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
    /// Unsigned.
    fn at_most(self, a: Self::Bytes, b: Self::Bytes) -> Self::Mask;
    /// Signed.
    fn greater(self, a: Self::Bytes, b: Self::Bytes) -> Self::Mask;
    /// A mask that only [`Self::select`] and [`Self::bits`] may use.
    fn top_bit(self, a: Self::Bytes) -> Self::Mask;
    fn select(self, mask: Self::Mask, set: Self::Bytes, clear: Self::Bytes) -> Self::Bytes;
    fn increment(self, a: Self::Bytes, mask: Self::Mask) -> Self::Bytes;
    fn bits(self, mask: Self::Mask) -> u64;

    /// Rewrites a table for [`Self::look_up`]. It must be 0 below the first index in use.
    fn prepare(table: ByteTable) -> ByteTable;

    /// An index outside `FROM..TO` gives any byte. Both are multiples of 16, and `TO` is at most
    /// 128, or else 256.
    fn look_up<const FROM: usize, const TO: usize>(
        self,
        table: &ByteTable,
        index: Self::Bytes,
    ) -> Self::Bytes;

    /// Writes the bytes whose bit is set to the front of `out`, and counts them. It may overwrite
    /// up to `WIDTH` bytes.
    fn compress(self, bytes: Self::Bytes, keep: u64, out: &mut [u8]) -> usize;
}

/// The first lane of each vector in a word.
#[inline(always)]
fn lanes_of<V: Vector>() -> impl Iterator<Item = usize> {
    (0..WORD / V::WIDTH).map(|part| part * V::WIDTH)
}

/// Defines methods of [`Vector`] that are one expression of intrinsics on registers.
macro_rules! register_operations {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name(self, $($argument: $type),*) -> $result {
            // SAFETY: `self` proves that the CPU has the instructions, and they touch no memory.
            unsafe { $body }
        }
    )*};
}

pub(super) use register_operations;
