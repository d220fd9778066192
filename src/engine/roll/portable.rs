//! The portable kernel: plain loops over words of lanes.

use super::coding::{Alias, EndCodes};
use super::dice::{DiceFormat, GENERATORS, Generators};
use super::eights::{compress, each, gather_bit};
use super::lanes::{self, InRegisters, Lanes, ReadDice, WORD, for_each_lane};

pub const NAME: &str = "portable";

pub struct Portable;

impl Lanes for Portable {
    fn name(&self) -> &'static str {
        NAME
    }

    fn fill(&self, generators: &mut Generators, last: u8, out: &mut [u8], wanted: usize) -> usize {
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
            let fair = gather_bit(&each(bytes, |byte| u8::from(byte <= last)), 0);
            length += compress(bytes, fair, &mut out[length..]);
        }
        for (bytes, words) in generators.iter_mut().zip([s0, s1, s2, s3]) {
            bytes.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        }
        length
    }

    fn mark(&self, plane: &[u8], least: u8, marks: &mut [u64]) {
        for (bytes, marks) in plane.as_chunks::<WORD>().0.iter().zip(marks) {
            *marks = gather_bit(&each(bytes, |byte| u8::from(byte >= least)), 0);
        }
    }

    fn pack(&self, plane: &mut [u8], dropped: &[u64]) {
        let mut length = 0;
        for (word, dropped) in dropped.iter().enumerate() {
            let source: [u8; WORD] = plane.as_chunks().0[word];
            length += compress(&source, !dropped, &mut plane[length..]);
        }
    }

    fn gather(&self, plane: &[u8], chosen: &[u64], few: &mut [u8]) {
        let mut count = 0;
        for_each_lane(chosen.iter().copied(), |lane| {
            few[count] = plane[lane];
            count += 1;
        });
    }

    fn scatter(&self, plane: &mut [u8], chosen: &[u64], few: &[u8]) {
        let mut count = 0;
        for_each_lane(chosen.iter().copied(), |lane| {
            plane[lane] = few[count];
            count += 1;
        });
    }

    fn bump(
        &self,
        mover: &[u8],
        others: &mut [u8],
        words: usize,
        ends: EndCodes,
        aliases: &[Alias],
    ) {
        match ends.planes {
            1 => bump::<1>(mover, others, words, ends, aliases),
            2 => bump::<2>(mover, others, words, ends, aliases),
            _ => bump::<3>(mover, others, words, ends, aliases),
        }
    }

    fn claim(&self, bits: &[u64], claimed: &mut [u64]) -> u64 {
        lanes::claim(bits, claimed)
    }

    fn count(&self, bits: &[u64]) -> usize {
        lanes::count(bits)
    }

    fn reader(&self, format: &DiceFormat) -> Box<dyn ReadDice> {
        Box::new(format.clone())
    }

    fn registers(&self) -> Option<&dyn InRegisters> {
        None
    }
}

fn bump<const PLANES: usize>(
    mover: &[u8],
    others: &mut [u8],
    words: usize,
    ends: EndCodes,
    aliases: &[Alias],
) {
    let mover = mover.as_chunks::<WORD>().0;
    let mover: [&[[u8; WORD]]; PLANES] =
        std::array::from_fn(|plane| &mover[plane * (mover.len() / PLANES)..][..words]);
    let mut others: [&mut [[u8; WORD]]; PLANES] =
        lanes::start_of_each_row(others.as_chunks_mut().0, words);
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
        let is_playing = each(&moved[0], |byte| if byte < ends.finished { u8::MAX } else { 0 });
        let meets = equal_lanes(is_playing, &moved, |plane, lane| waiting[plane][lane]);
        for (plane, start) in others.iter_mut().zip(ends.start) {
            overwrite(&mut plane[word], &meets, start);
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

#[inline(always)]
fn overwrite(bytes: &mut [u8; WORD], mask: &[u8; WORD], value: u8) {
    // The barrier keeps the compiler from turning the mask into a branch for each lane.
    for (byte, mask) in bytes.iter_mut().zip(std::hint::black_box(mask)) {
        *byte ^= (*byte ^ value) & mask;
    }
}

impl ReadDice for DiceFormat {
    fn read(&self, bytes: &[u8], faces: &mut [u8]) {
        let outcomes = self.faces.len();
        let is_fair = self.faces[outcomes - 1] == outcomes - 1;
        let dice = faces.as_chunks_mut::<WORD>().0.chunks_exact_mut(self.per_byte);
        for (bytes, dice) in bytes.as_chunks::<WORD>().0.iter().zip(dice) {
            let mut rest = divided(bytes, self.copies);
            for die in dice[1..].iter_mut().rev() {
                let quotients = divided(&rest, outcomes);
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

/// By a multiplication, which vectorises. The reciprocal is too large by less than 2⁻¹⁶, so a byte's
/// quotient is too large by less than 1/256, which cannot reach the next whole number.
#[inline]
fn divided(bytes: &[u8; WORD], divisor: usize) -> [u8; WORD] {
    if divisor == 1 {
        return *bytes;
    }
    let reciprocal = 65_536u32.div_ceil(divisor as u32) as u16;
    each(bytes, |byte| ((u32::from(byte) * u32::from(reciprocal)) >> 16) as u8)
}
