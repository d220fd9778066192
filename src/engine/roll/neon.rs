//! [`Vector`] for NEON: 16 lanes, with table look-ups of 64 bytes at a time.
#![allow(unsafe_code)]

use std::arch::aarch64::*;

use super::layout::ByteTable;
use super::vector::{SET_LANES, Vector, ranks_of_sixteen, register_operations};

#[derive(Clone, Copy, Debug)]
pub struct Neon(());

impl Neon {
    pub fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }

    register_operations! {
        "neon":
        fn from_halves(low: u64, high: u64) -> uint8x16_t = vcombine_u8(vcreate_u8(low), vcreate_u8(high));
        // An index beyond the table leaves the lane of `others` unchanged.
        fn pick(others: uint8x16_t, table: uint8x16_t, index: uint8x16_t) -> uint8x16_t = vqtbx1q_u8(others, table, index);
        fn pick_of_64(others: uint8x16_t, table: uint8x16x4_t, index: uint8x16_t) -> uint8x16_t = vqtbx4q_u8(others, table, index);
    }
}

impl Vector for Neon {
    type Bytes = uint8x16_t;
    type Mask = uint8x16_t;
    const NAME: &'static str = "neon";
    const WIDTH: usize = 16;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn load(self, from: &[u8]) -> uint8x16_t {
        // SAFETY: `self` proves NEON, and the slicing checks the length.
        unsafe { vld1q_u8(from[..16].as_ptr()) }
    }

    #[inline(always)]
    fn store(self, to: &mut [u8], bytes: uint8x16_t) {
        // SAFETY: `self` proves NEON, and the slicing checks the length.
        unsafe { vst1q_u8(to[..16].as_mut_ptr(), bytes) }
    }

    register_operations! {
        "neon":
        fn splat(byte: u8) -> uint8x16_t = vdupq_n_u8(byte);
        fn splat16(word: u16) -> uint8x16_t = vreinterpretq_u8_u16(vdupq_n_u16(word));
        fn add(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = vaddq_u8(a, b);
        fn add_saturating(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = vqaddq_u8(a, b);
        fn sub(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = vsubq_u8(a, b);
        fn and(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = vandq_u8(a, b);
        fn or(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = vorrq_u8(a, b);
        fn xor(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = veorq_u8(a, b);
        fn multiply_low16(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t =
            vreinterpretq_u8_u16(vmulq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b)));
        // The odd 16-bit elements of the 32-bit products are their high halves.
        fn multiply_high16(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = {
            let (a, b) = (vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b));
            let (low, high) = (vmull_u16(vget_low_u16(a), vget_low_u16(b)), vmull_high_u16(a, b));
            vreinterpretq_u8_u16(vuzp2q_u16(vreinterpretq_u16_u32(low), vreinterpretq_u16_u32(high)))
        };
        fn add64(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t =
            vreinterpretq_u8_u64(vaddq_u64(vreinterpretq_u64_u8(a), vreinterpretq_u64_u8(b)));
        fn shift_left64(a: uint8x16_t, bits: i32) -> uint8x16_t = shift(a, bits);
        fn rotate_left64(a: uint8x16_t, bits: i32) -> uint8x16_t = vorrq_u8(shift(a, bits), shift(a, bits - 64));
        fn equal(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = vceqq_u8(a, b);
        fn at_most(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = vcleq_u8(a, b);
        fn greater(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = vcgtq_s8(vreinterpretq_s8_u8(a), vreinterpretq_s8_u8(b));
        fn top_bit(a: uint8x16_t) -> uint8x16_t = vcltzq_s8(vreinterpretq_s8_u8(a));
        fn mask_and(a: uint8x16_t, b: uint8x16_t) -> uint8x16_t = vandq_u8(a, b);
        fn select(mask: uint8x16_t, set: uint8x16_t, clear: uint8x16_t) -> uint8x16_t = vbslq_u8(mask, set, clear);
        fn increment(a: uint8x16_t, mask: uint8x16_t) -> uint8x16_t = vsubq_u8(a, mask);
        // Lane i keeps bit i % 8, so three pairwise additions combine each eight lanes into a byte.
        fn bits(mask: uint8x16_t) -> u64 = {
            let own = vandq_u8(mask, vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201)));
            let pairs = vpaddq_u8(own, own);
            let fours = vpaddq_u8(pairs, pairs);
            vgetq_lane_u16::<0>(vreinterpretq_u16_u8(vpaddq_u8(fours, fours))).into()
        };
    }

    fn prepare(table: ByteTable) -> ByteTable {
        table
    }

    #[inline(always)]
    fn look_up<const FROM: usize, const TO: usize>(
        self,
        table: &ByteTable,
        index: uint8x16_t,
    ) -> uint8x16_t {
        let mut result = self.splat(0);
        if TO == 16 {
            return self.pick(result, self.load(table), index);
        }
        for first in (FROM / 64 * 64..TO).step_by(64) {
            let [a, b, c, d] = [0, 16, 32, 48].map(|part| self.load(&table[first + part..]));
            let index = self.sub(index, self.splat(first as u8));
            result = self.pick_of_64(result, uint8x16x4_t(a, b, c, d), index);
        }
        result
    }

    #[inline(always)]
    fn compress(self, bytes: uint8x16_t, keep: u64, out: &mut [u8]) -> usize {
        let [low, high] = (keep as u16).to_le_bytes().map(usize::from);
        let lanes = self.from_halves(SET_LANES[low], SET_LANES[high] | 0x0808_0808_0808_0808);
        let (mut halves, first) = ([0; 16], low.count_ones() as usize);
        self.store(&mut halves, self.pick(bytes, bytes, lanes));
        out[..8].copy_from_slice(&halves[..8]);
        out[first..][..8].copy_from_slice(&halves[8..]);
        first + high.count_ones() as usize
    }

    #[inline(always)]
    fn expand(self, bytes: uint8x16_t, replace: u64, from: &[u8]) -> uint8x16_t {
        let [low, high] = ranks_of_sixteen(replace as u16);
        self.pick(bytes, self.load(from), self.from_halves(low, high))
    }
}

/// Shifts each 64-bit word left, or right if `bits` is negative.
#[inline]
#[target_feature(enable = "neon")]
fn shift(a: uint8x16_t, bits: i32) -> uint8x16_t {
    vreinterpretq_u8_u64(vshlq_u64(vreinterpretq_u64_u8(a), vdupq_n_s64(bits.into())))
}
