//! [`Vector`] for AVX-512 with VBMI and VBMI2: 64 lanes, with 128-byte table look-ups and
//! single-instruction compression.
#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::*;

use super::layout::ByteTable;
use super::vector::{Vector, register_operations};

#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512vpopcntdq")
            && is_x86_feature_detected!("popcnt");
        has_all.then_some(Self(()))
    }

    register_operations! {
        "avx512bw,avx512vbmi,avx512vbmi2":
        fn permute(table: __m512i, index: __m512i) -> __m512i = _mm512_permutexvar_epi8(index, table);
        fn permute_two(low: __m512i, high: __m512i, index: __m512i) -> __m512i = _mm512_permutex2var_epi8(low, index, high);
        fn spread(bytes: __m512i, mask: u64, from: __m512i) -> __m512i = _mm512_mask_expand_epi8(bytes, mask, from);
        fn keep(bytes: __m512i, mask: u64) -> __m512i = _mm512_mask_compress_epi8(bytes, mask, bytes);
    }
}

impl Vector for Avx512 {
    type Bytes = __m512i;
    type Mask = __mmask64;
    const NAME: &'static str = "avx512";
    const WIDTH: usize = 64;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,avx512vpopcntdq,popcnt")]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` exists only if `detect` found these features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn load(self, from: &[u8]) -> __m512i {
        // SAFETY: `self` proves AVX-512, and the slicing checks the length.
        unsafe { _mm512_loadu_si512(from[..64].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, to: &mut [u8], bytes: __m512i) {
        // SAFETY: `self` proves AVX-512, and the slicing checks the length.
        unsafe { _mm512_storeu_si512(to[..64].as_mut_ptr().cast(), bytes) }
    }

    register_operations! {
        "avx512bw,avx512vbmi,avx512vbmi2":
        fn splat(byte: u8) -> __m512i = _mm512_set1_epi8(byte as i8);
        fn splat16(word: u16) -> __m512i = _mm512_set1_epi16(word as i16);
        fn add(a: __m512i, b: __m512i) -> __m512i = _mm512_add_epi8(a, b);
        fn add_saturating(a: __m512i, b: __m512i) -> __m512i = _mm512_adds_epu8(a, b);
        fn sub(a: __m512i, b: __m512i) -> __m512i = _mm512_sub_epi8(a, b);
        fn and(a: __m512i, b: __m512i) -> __m512i = _mm512_and_si512(a, b);
        fn or(a: __m512i, b: __m512i) -> __m512i = _mm512_or_si512(a, b);
        fn xor(a: __m512i, b: __m512i) -> __m512i = _mm512_xor_si512(a, b);
        fn multiply_low16(a: __m512i, b: __m512i) -> __m512i = _mm512_mullo_epi16(a, b);
        fn multiply_high16(a: __m512i, b: __m512i) -> __m512i = multiply_high(a, b);
        fn add64(a: __m512i, b: __m512i) -> __m512i = _mm512_add_epi64(a, b);
        fn shift_left64(a: __m512i, bits: i32) -> __m512i = _mm512_sll_epi64(a, _mm_cvtsi32_si128(bits));
        fn rotate_left64(a: __m512i, bits: i32) -> __m512i = _mm512_rolv_epi64(a, _mm512_set1_epi64(bits.into()));
        fn equal(a: __m512i, b: __m512i) -> u64 = _mm512_cmpeq_epi8_mask(a, b);
        fn at_most(a: __m512i, b: __m512i) -> u64 = _mm512_cmple_epu8_mask(a, b);
        fn greater(a: __m512i, b: __m512i) -> u64 = _mm512_cmpgt_epi8_mask(a, b);
        fn top_bit(a: __m512i) -> u64 = _mm512_movepi8_mask(a);
        fn mask_and(a: u64, b: u64) -> u64 = a & b;
        fn select(mask: u64, set: __m512i, clear: __m512i) -> __m512i = _mm512_mask_blend_epi8(mask, clear, set);
        fn increment(a: __m512i, mask: u64) -> __m512i = _mm512_mask_add_epi8(a, mask, a, _mm512_set1_epi8(1));
        fn bits(mask: u64) -> u64 = mask;
    }

    fn prepare(table: ByteTable) -> ByteTable {
        table
    }

    #[inline(always)]
    fn look_up<const FROM: usize, const TO: usize>(
        self,
        table: &ByteTable,
        index: __m512i,
    ) -> __m512i {
        if const { TO <= 64 || FROM >= 64 } {
            return self.permute(self.load(&table[FROM / 64 * 64..]), index);
        }
        let low = self.permute_two(self.load(table), self.load(&table[64..]), index);
        if const { TO <= 128 } {
            return low;
        }
        let high = self.permute_two(self.load(&table[128..]), self.load(&table[192..]), index);
        self.select(self.top_bit(index), high, low)
    }

    /// Compresses in a register, because a compressing store is many times slower on AMD's Zen 4.
    #[inline(always)]
    fn compress(self, bytes: __m512i, keep: u64, out: &mut [u8]) -> usize {
        self.store(out, self.keep(bytes, keep));
        keep.count_ones() as usize
    }

    #[inline(always)]
    fn expand(self, bytes: __m512i, replace: u64, from: &[u8]) -> __m512i {
        self.spread(bytes, replace, self.load(from))
    }
}

/// Uses assembly because, with the intrinsic, LLVM widens a loop-invariant operand to 32 bits and
/// emits seven instructions.
#[inline]
#[target_feature(enable = "avx512bw")]
fn multiply_high(a: __m512i, b: __m512i) -> __m512i {
    let product: __m512i;
    // SAFETY: this function requires AVX-512BW, which has `vpmulhuw`. No memory is accessed.
    unsafe {
        asm!("vpmulhuw {}, {}, {}", lateout(zmm_reg) product, in(zmm_reg) a, in(zmm_reg) b, options(pure, nomem, nostack, preserves_flags));
    }
    product
}
