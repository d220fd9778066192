//! [`Vector`] for AVX2: 32 lanes, with table look-ups of 16 bytes at a time.
#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::*;

use super::layout::ByteTable;
use super::vector::{SET_LANES, Vector, ranks_of_sixteen, register_operations};

#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("bmi2");
        has_all.then_some(Self(()))
    }

    /// Looks up in at most 128 entries. A shuffle returns 0 for a negative index, so only the
    /// 16-byte pages up to the index's own contribute. `prepare` stores each page XORed with the
    /// previous one, so the XOR of the contributions telescopes to the entry.
    #[inline(always)]
    fn look_up_half(self, table: &[u8], from: usize, to: usize, index: __m256i) -> __m256i {
        let mut result = self.splat(0);
        for page in from / 16..to / 16 {
            let bytes: &[u8] = &table[16 * page..16 * page + 16];
            let index = if page == from / 16 {
                index
            } else {
                self.sub(index, self.splat(16 * page as u8))
            };
            // SAFETY: `self` proves AVX2, and `bytes` is 16 bytes long.
            let entry = unsafe {
                _mm256_shuffle_epi8(
                    _mm256_broadcastsi128_si256(_mm_loadu_si128(bytes.as_ptr().cast())),
                    index,
                )
            };
            result = self.xor(result, entry);
        }
        result
    }
}

impl Vector for Avx2 {
    type Bytes = __m256i;
    type Mask = __m256i;
    const NAME: &'static str = "avx2";
    const WIDTH: usize = 32;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,popcnt,bmi2")]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` exists only if `detect` found these features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn load(self, from: &[u8]) -> __m256i {
        // SAFETY: `self` proves AVX2, and the slicing checks the length.
        unsafe { _mm256_loadu_si256(from[..32].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, to: &mut [u8], bytes: __m256i) {
        // SAFETY: `self` proves AVX2, and the slicing checks the length.
        unsafe { _mm256_storeu_si256(to[..32].as_mut_ptr().cast(), bytes) }
    }

    register_operations! {
        "avx2":
        fn splat(byte: u8) -> __m256i = _mm256_set1_epi8(byte as i8);
        fn splat16(word: u16) -> __m256i = _mm256_set1_epi16(word as i16);
        fn add(a: __m256i, b: __m256i) -> __m256i = _mm256_add_epi8(a, b);
        fn add_saturating(a: __m256i, b: __m256i) -> __m256i = _mm256_adds_epu8(a, b);
        fn sub(a: __m256i, b: __m256i) -> __m256i = _mm256_sub_epi8(a, b);
        fn and(a: __m256i, b: __m256i) -> __m256i = _mm256_and_si256(a, b);
        fn or(a: __m256i, b: __m256i) -> __m256i = _mm256_or_si256(a, b);
        fn xor(a: __m256i, b: __m256i) -> __m256i = _mm256_xor_si256(a, b);
        fn multiply_low16(a: __m256i, b: __m256i) -> __m256i = _mm256_mullo_epi16(a, b);
        fn multiply_high16(a: __m256i, b: __m256i) -> __m256i = multiply_high(a, b);
        fn add64(a: __m256i, b: __m256i) -> __m256i = _mm256_add_epi64(a, b);
        fn shift_left64(a: __m256i, bits: i32) -> __m256i = _mm256_sll_epi64(a, _mm_cvtsi32_si128(bits));
        fn rotate_left64(a: __m256i, bits: i32) -> __m256i = _mm256_or_si256(
            _mm256_sll_epi64(a, _mm_cvtsi32_si128(bits)),
            _mm256_srl_epi64(a, _mm_cvtsi32_si128(64 - bits)),
        );
        fn equal(a: __m256i, b: __m256i) -> __m256i = _mm256_cmpeq_epi8(a, b);
        fn at_most(a: __m256i, b: __m256i) -> __m256i = _mm256_cmpeq_epi8(_mm256_min_epu8(a, b), a);
        fn greater(a: __m256i, b: __m256i) -> __m256i = _mm256_cmpgt_epi8(a, b);
        fn top_bit(a: __m256i) -> __m256i = a;
        fn mask_and(a: __m256i, b: __m256i) -> __m256i = _mm256_and_si256(a, b);
        fn select(mask: __m256i, set: __m256i, clear: __m256i) -> __m256i = _mm256_blendv_epi8(clear, set, mask);
        fn increment(a: __m256i, mask: __m256i) -> __m256i = _mm256_sub_epi8(a, mask);
        fn bits(mask: __m256i) -> u64 = u64::from(_mm256_movemask_epi8(mask) as u32);
    }

    fn prepare(table: ByteTable) -> ByteTable {
        std::array::from_fn(|index| {
            table[index] ^ if index % 128 < 16 { 0 } else { table[index - 16] }
        })
    }

    #[inline(always)]
    fn look_up<const FROM: usize, const TO: usize>(
        self,
        table: &ByteTable,
        index: __m256i,
    ) -> __m256i {
        if const { TO <= 128 } {
            return self.look_up_half(table, FROM, TO, index);
        }
        let within = self.and(index, self.splat(127));
        self.select(
            index,
            self.look_up_half(&table[128..], 0, 128, within),
            self.look_up_half(table, 0, 128, within),
        )
    }

    #[inline(always)]
    fn compress(self, bytes: __m256i, keep: u64, out: &mut [u8]) -> usize {
        let (out, masks) = (out[..32].as_mut_ptr(), (keep as u32).to_le_bytes());
        let mut length = 0;
        // SAFETY: `self` proves AVX2. Each of the four stores writes 8 bytes at `length`, which
        // grows by at most 8 between them, so all lie within the 32 bytes checked above.
        unsafe {
            let (low, high) = (_mm256_castsi256_si128(bytes), _mm256_extracti128_si256::<1>(bytes));
            let quarters =
                [low, _mm_unpackhi_epi64(low, low), high, _mm_unpackhi_epi64(high, high)];
            for (quarter, mask) in quarters.into_iter().zip(masks) {
                let lanes = _mm_cvtsi64_si128(SET_LANES[usize::from(mask)] as i64);
                _mm_storel_epi64(out.add(length).cast(), _mm_shuffle_epi8(quarter, lanes));
                length += mask.count_ones() as usize;
            }
        }
        length
    }

    #[inline(always)]
    fn expand(self, bytes: __m256i, replace: u64, from: &[u8]) -> __m256i {
        let (low, high) = (replace as u16, (replace >> 16) as u16);
        let ([a, b], [c, d]) = (ranks_of_sixteen(low), ranks_of_sixteen(high));
        let from = from[..32].as_ptr();
        // SAFETY: `self` proves AVX2. Each load reads 16 bytes from an offset of at most 16, so
        // both lie within the 32 bytes checked above.
        unsafe {
            let halves =
                _mm256_loadu2_m128i(from.add(low.count_ones() as usize).cast(), from.cast());
            let ranks = _mm256_setr_epi64x(a as i64, b as i64, c as i64, d as i64);
            self.select(ranks, bytes, _mm256_shuffle_epi8(halves, ranks))
        }
    }
}

/// Uses assembly because, with the intrinsic, LLVM widens a loop-invariant operand to 32 bits and
/// emits seven instructions.
#[inline]
#[target_feature(enable = "avx2")]
fn multiply_high(a: __m256i, b: __m256i) -> __m256i {
    let product: __m256i;
    // SAFETY: this function requires AVX2, which has `vpmulhuw`. No memory is accessed.
    unsafe {
        asm!("vpmulhuw {}, {}, {}", lateout(ymm_reg) product, in(ymm_reg) a, in(ymm_reg) b, options(pure, nomem, nostack, preserves_flags));
    }
    product
}
