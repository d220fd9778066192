//! The vector operations that need no table: drawing dice, packing, gathering and bumping.

use super::steps::StepDecoder;
use super::{Vector, vector_offsets};
use crate::engine::roll::dice::{DiceFormat, Generators};
use crate::engine::roll::encoding::{Alias, BoundaryCodes};
use crate::engine::roll::lanes::{self, DiceDecoder, LaneOps, RegisterKernels, WORD};

pub struct VectorLanes<V>(pub V);

impl<V: Vector> LaneOps for VectorLanes<V> {
    fn name(&self) -> &'static str {
        V::NAME
    }

    fn fill_dice(
        &self,
        generators: &mut Generators,
        max_byte: u8,
        out: &mut [u8],
        wanted: usize,
    ) -> usize {
        let cpu = self.0;
        cpu.run(
            #[inline(always)]
            move || match max_byte {
                u8::MAX => fill::<V, false>(cpu, generators, max_byte, out, wanted),
                _ => fill::<V, true>(cpu, generators, max_byte, out, wanted),
            },
        )
    }

    fn mark_at_least(&self, plane: &[u8], threshold: u8, marks: &mut [u64]) {
        let cpu = self.0;
        cpu.run(
            #[inline(always)]
            move || {
                for (bytes, marks) in plane.as_chunks::<WORD>().0.iter().zip(marks) {
                    let mut bits: u64 = 0;
                    for lane in vector_offsets::<V>() {
                        let is_marked = cpu.at_most(cpu.splat(threshold), cpu.load(&bytes[lane..]));
                        bits |= cpu.bits(is_marked) << lane;
                    }
                    *marks = bits;
                }
            },
        );
    }

    fn pack(&self, plane: &mut [u8], dropped: &[u64]) {
        let cpu = self.0;
        cpu.run(
            #[inline(always)]
            move || {
                let mut length = 0;
                for (word, dropped) in dropped.iter().enumerate() {
                    for lane in vector_offsets::<V>() {
                        let bytes = cpu.load(&plane[word * WORD + lane..]);
                        length += cpu.compress(bytes, !dropped >> lane, &mut plane[length..]);
                    }
                }
            },
        );
    }

    fn gather(&self, plane: &[u8], chosen: &[u64], packed: &mut [u8]) {
        let cpu = self.0;
        cpu.run(
            #[inline(always)]
            move || {
                let mut length = 0;
                for (bytes, chosen) in plane.as_chunks::<WORD>().0.iter().zip(chosen) {
                    for lane in vector_offsets::<V>() {
                        let bytes = cpu.load(&bytes[lane..]);
                        length += cpu.compress(bytes, chosen >> lane, &mut packed[length..]);
                    }
                }
            },
        );
    }

    fn scatter(&self, plane: &mut [u8], chosen: &[u64], packed: &[u8]) {
        let cpu = self.0;
        cpu.run(
            #[inline(always)]
            move || {
                let mut taken = 0;
                for (bytes, chosen) in plane.as_chunks_mut::<WORD>().0.iter_mut().zip(chosen) {
                    for lane in vector_offsets::<V>() {
                        let bits = chosen >> lane & u64::MAX >> (WORD - V::WIDTH);
                        let mixed = cpu.expand(cpu.load(&bytes[lane..]), bits, &packed[taken..]);
                        cpu.store(&mut bytes[lane..], mixed);
                        taken += bits.count_ones() as usize;
                    }
                }
            },
        );
    }

    fn bump(
        &self,
        mover: &[u8],
        others: &mut [u8],
        words: usize,
        ends: BoundaryCodes,
        aliases: &[Alias],
    ) {
        let cpu = self.0;
        cpu.run(
            #[inline(always)]
            move || match ends.planes {
                1 => bump::<V, 1>(cpu, mover, others, words, ends, aliases),
                2 => bump::<V, 2>(cpu, mover, others, words, ends, aliases),
                _ => bump::<V, 3>(cpu, mover, others, words, ends, aliases),
            },
        );
    }

    fn union_count_new(&self, bits: &[u64], set: &mut [u64]) -> u64 {
        self.0.run(
            #[inline(always)]
            || lanes::union_count_new(bits, set),
        )
    }

    fn popcount(&self, bits: &[u64]) -> usize {
        self.0.run(
            #[inline(always)]
            || lanes::popcount(bits),
        )
    }

    fn decoder(&self, format: &DiceFormat) -> Box<dyn DiceDecoder> {
        let faces: Vec<u8> = (0..=u8::MAX).collect();
        match format.per_byte {
            3 => Box::new(StepDecoder::<V, 3>::new(self.0, format, &faces)),
            2 => Box::new(StepDecoder::<V, 2>::new(self.0, format, &faces)),
            _ => Box::new(StepDecoder::<V, 1>::new(self.0, format, &faces)),
        }
    }

    fn register_kernels(&self) -> Option<&dyn RegisterKernels> {
        Some(self)
    }
}

/// Implements [`LaneOps::fill_dice`], with one xoshiro256++ generator in each 64-bit word.
#[inline(always)]
fn fill<V: Vector, const REJECTS: bool>(
    cpu: V,
    generators: &mut Generators,
    max_byte: u8,
    out: &mut [u8],
    wanted: usize,
) -> usize {
    let (parts, max_byte) = (WORD / V::WIDTH, cpu.splat(max_byte));
    let mut states = [[max_byte; 4]; 4];
    for (part, state) in states[..parts].iter_mut().enumerate() {
        for (word, bytes) in state.iter_mut().zip(generators.iter()) {
            *word = cpu.load(&bytes[part * V::WIDTH..]);
        }
    }
    let mut length = 0;
    while length < wanted {
        for state in &mut states[..parts] {
            let [s0, s1, s2, s3] = *state;
            let bytes = cpu.add64(cpu.rotate_left64(cpu.add64(s0, s3), 23), s0);
            let (s2, s3) = (cpu.xor(s2, s0), cpu.xor(s3, s1));
            let shifted = cpu.shift_left64(s1, 17);
            *state =
                [cpu.xor(s0, s3), cpu.xor(s1, s2), cpu.xor(s2, shifted), cpu.rotate_left64(s3, 45)];
            length += if REJECTS {
                cpu.compress(bytes, cpu.bits(cpu.at_most(bytes, max_byte)), &mut out[length..])
            } else {
                cpu.store(&mut out[length..], bytes);
                V::WIDTH
            };
        }
    }
    for (part, state) in states[..parts].iter().enumerate() {
        for (word, bytes) in state.iter().zip(generators.iter_mut()) {
            cpu.store(&mut bytes[part * V::WIDTH..], *word);
        }
    }
    length
}

#[inline(always)]
fn bump<V: Vector, const PLANES: usize>(
    cpu: V,
    mover: &[u8],
    others: &mut [u8],
    words: usize,
    ends: BoundaryCodes,
    aliases: &[Alias],
) {
    let mover = mover.as_chunks::<WORD>().0;
    let mover: [_; PLANES] =
        std::array::from_fn(|plane| &mover[plane * (mover.len() / PLANES)..][..words]);
    let mut others: [&mut [[u8; WORD]]; PLANES] =
        lanes::row_prefixes(others.as_chunks_mut().0, words);
    for word in 0..words {
        for lane in vector_offsets::<V>() {
            let (mut moved, mut waiting) = ([cpu.splat(0); PLANES], [cpu.splat(0); PLANES]);
            for plane in 0..PLANES {
                moved[plane] = cpu.load(&mover[plane][word][lane..]);
                waiting[plane] = cpu.load(&others[plane][word][lane..]);
            }
            for alias in aliases {
                apply_alias(cpu, &mut moved, alias);
                apply_alias(cpu, &mut waiting, alias);
            }
            let is_playing = cpu.at_most(moved[0], cpu.splat(ends.finished - 1));
            let collides = cpu.mask_and(is_playing, are_equal(cpu, &moved, &waiting));
            for (plane, start) in others.iter_mut().zip(ends.start) {
                let other = &mut plane[word][lane..];
                let bumped = cpu.select(collides, cpu.splat(start), cpu.load(other));
                cpu.store(other, bumped);
            }
        }
    }
}

#[inline(always)]
fn are_equal<V: Vector, const PLANES: usize>(
    cpu: V,
    a: &[V::Bytes; PLANES],
    b: &[V::Bytes; PLANES],
) -> V::Mask {
    let mut are_equal = cpu.equal(a[0], b[0]);
    for plane in 1..PLANES {
        are_equal = cpu.mask_and(are_equal, cpu.equal(a[plane], b[plane]));
    }
    are_equal
}

#[inline(always)]
fn apply_alias<V: Vector, const PLANES: usize>(
    cpu: V,
    tokens: &mut [V::Bytes; PLANES],
    [from, to]: &Alias,
) {
    let mut wanted = *tokens;
    for plane in 0..PLANES {
        wanted[plane] = cpu.splat(from[plane]);
    }
    let is_found = are_equal(cpu, tokens, &wanted);
    for plane in 0..PLANES {
        tokens[plane] = cpu.select(is_found, cpu.splat(to[plane]), tokens[plane]);
    }
}
