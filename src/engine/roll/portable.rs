//! The portable kernel: plain loops over words of lanes, with no intrinsics.

use super::dice::{DiceFormat, GENERATORS, Generators};
use super::encoding::{Alias, BoundaryCodes};
use super::lanes::{self, DiceDecoder, LaneOps, RegisterKernels, WORD, for_each_lane};
use super::swar::{compress, map_lanes, movemask};

pub const NAME: &str = "portable";

pub struct Portable;

impl LaneOps for Portable {
    fn name(&self) -> &'static str {
        NAME
    }

    fn fill_dice(
        &self,
        generators: &mut Generators,
        max_byte: u8,
        out: &mut [u8],
        wanted: usize,
    ) -> usize {
        let [mut s0, mut s1, mut s2, mut s3]: [[u64; GENERATORS]; 4] = generators
            .map(|bytes| std::array::from_fn(|lane| u64::from_le_bytes(bytes.as_chunks().0[lane])));
        let mut length = 0;
        while length < wanted {
            let mut bytes = [[0u8; 8]; GENERATORS];
            for i in 0..GENERATORS {
                bytes[i] =
                    s0[i].wrapping_add(s3[i]).rotate_left(23).wrapping_add(s0[i]).to_le_bytes();
                let shifted = s1[i] << 17;
                s2[i] ^= s0[i];
                s3[i] ^= s1[i];
                s1[i] ^= s2[i];
                s0[i] ^= s3[i];
                s2[i] ^= shifted;
                s3[i] = s3[i].rotate_left(45);
            }
            let bytes = &bytes.as_flattened().as_chunks::<WORD>().0[0];
            if max_byte == u8::MAX {
                out[length..][..WORD].copy_from_slice(bytes);
                length += WORD;
                continue;
            }
            let accepted = movemask(&map_lanes(bytes, |byte| u8::from(byte <= max_byte)), 0);
            length += compress(bytes, accepted, &mut out[length..]);
        }
        for (bytes, words) in generators.iter_mut().zip([s0, s1, s2, s3]) {
            bytes.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        }
        length
    }

    fn mark_at_least(&self, plane: &[u8], threshold: u8, marks: &mut [u64]) {
        for (bytes, marks) in plane.as_chunks::<WORD>().0.iter().zip(marks) {
            *marks = movemask(&map_lanes(bytes, |byte| u8::from(byte >= threshold)), 0);
        }
    }

    fn pack(&self, plane: &mut [u8], dropped: &[u64]) {
        let mut length = 0;
        for (word, dropped) in dropped.iter().enumerate() {
            let source: [u8; WORD] = plane.as_chunks().0[word];
            length += compress(&source, !dropped, &mut plane[length..]);
        }
    }

    fn gather(&self, plane: &[u8], chosen: &[u64], packed: &mut [u8]) {
        let mut count = 0;
        for_each_lane(chosen.iter().copied(), |lane| {
            packed[count] = plane[lane];
            count += 1;
        });
    }

    fn scatter(&self, plane: &mut [u8], chosen: &[u64], packed: &[u8]) {
        let mut count = 0;
        for_each_lane(chosen.iter().copied(), |lane| {
            plane[lane] = packed[count];
            count += 1;
        });
    }

    fn bump(
        &self,
        mover: &[u8],
        others: &mut [u8],
        words: usize,
        ends: BoundaryCodes,
        aliases: &[Alias],
    ) {
        match ends.planes {
            1 => bump::<1>(mover, others, words, ends, aliases),
            2 => bump::<2>(mover, others, words, ends, aliases),
            _ => bump::<3>(mover, others, words, ends, aliases),
        }
    }

    fn union_count_new(&self, bits: &[u64], set: &mut [u64]) -> u64 {
        lanes::union_count_new(bits, set)
    }

    fn popcount(&self, bits: &[u64]) -> usize {
        lanes::popcount(bits)
    }

    fn decoder(&self, format: &DiceFormat) -> Box<dyn DiceDecoder> {
        Box::new(format.clone())
    }

    fn register_kernels(&self) -> Option<&dyn RegisterKernels> {
        None
    }
}

fn bump<const PLANES: usize>(
    mover: &[u8],
    others: &mut [u8],
    words: usize,
    ends: BoundaryCodes,
    aliases: &[Alias],
) {
    let mover = mover.as_chunks::<WORD>().0;
    let mover: [&[[u8; WORD]]; PLANES] =
        std::array::from_fn(|plane| &mover[plane * (mover.len() / PLANES)..][..words]);
    let mut others: [&mut [[u8; WORD]]; PLANES] =
        lanes::row_prefixes(others.as_chunks_mut().0, words);
    for word in 0..words {
        let mut moved: [[u8; WORD]; PLANES] = std::array::from_fn(|plane| mover[plane][word]);
        let mut waiting: [[u8; WORD]; PLANES] = std::array::from_fn(|plane| others[plane][word]);
        for [from, to] in aliases {
            for tokens in [&mut moved, &mut waiting] {
                let found = equal_lanes([u8::MAX; WORD], tokens, |plane, _| from[plane]);
                for (bytes, to) in tokens.iter_mut().zip(to) {
                    overwrite(bytes, &found, *to);
                }
            }
        }
        let is_playing =
            map_lanes(&moved[0], |byte| if byte < ends.finished { u8::MAX } else { 0 });
        let collides = equal_lanes(is_playing, &moved, |plane, lane| waiting[plane][lane]);
        for (plane, start) in others.iter_mut().zip(ends.start) {
            overwrite(&mut plane[word], &collides, start);
        }
    }
}

/// Clears the byte of `mask` for each token that differs from `other` in any plane.
#[inline(always)]
fn equal_lanes(
    mut mask: [u8; WORD],
    tokens: &[[u8; WORD]],
    other: impl Fn(usize, usize) -> u8,
) -> [u8; WORD] {
    for (plane, bytes) in tokens.iter().enumerate() {
        for lane in 0..WORD {
            mask[lane] &= if bytes[lane] == other(plane, lane) { u8::MAX } else { 0 };
        }
    }
    mask
}

/// A branch-free select: `b ^ ((b ^ value) & mask)` is `value` where the mask is set, else `b`.
#[inline(always)]
fn overwrite(bytes: &mut [u8; WORD], mask: &[u8; WORD], value: u8) {
    // The barrier stops the compiler from turning the mask into a branch for each lane.
    for (byte, mask) in bytes.iter_mut().zip(std::hint::black_box(mask)) {
        *byte ^= (*byte ^ value) & mask;
    }
}

impl DiceDecoder for DiceFormat {
    fn decode(&self, bytes: &[u8], faces: &mut [u8]) {
        let outcomes = self.faces.len();
        let is_fair = self.faces[outcomes - 1] == outcomes - 1;
        let dice = faces.as_chunks_mut::<WORD>().0.chunks_exact_mut(self.per_byte);
        for (bytes, dice) in bytes.as_chunks::<WORD>().0.iter().zip(dice) {
            let mut rest = divide_lanes(bytes, self.copies);
            for die in dice[1..].iter_mut().rev() {
                let quotients = divide_lanes(&rest, outcomes);
                for lane in 0..WORD {
                    die[lane] =
                        rest[lane].wrapping_sub(quotients[lane].wrapping_mul(outcomes as u8));
                }
                rest = quotients;
            }
            dice[0] = rest;
            if !is_fair {
                for outcome in dice.as_flattened_mut() {
                    *outcome = *self.faces.get(usize::from(*outcome)).unwrap_or(&0) as u8;
                }
            }
        }
    }
}

/// Divides by multiplying with a reciprocal, which vectorises. The reciprocal is too large by less
/// than 2⁻¹⁶, so the quotient errs by less than 1/256 ≤ 1/divisor, and its floor is exact.
#[inline]
fn divide_lanes(bytes: &[u8; WORD], divisor: usize) -> [u8; WORD] {
    if divisor == 1 {
        return *bytes;
    }
    let reciprocal = 65_536u32.div_ceil(divisor as u32) as u16;
    map_lanes(bytes, |byte| ((u32::from(byte) * u32::from(reciprocal)) >> 16) as u8)
}
