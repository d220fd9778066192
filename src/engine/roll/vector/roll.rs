//! Plays one face for each token, and tells which roll again.

use super::boards::VectorBoard;
use super::{Vector, lanes_of};
use crate::engine::roll::lanes::{PlayRoll, WORD, start_of_each_row};
use crate::engine::roll::layout::{ByteTable, Layout};

/// The bit of a step that says that its face rolls again.
const AGAIN: u8 = 128;

#[derive(Clone, Copy)]
pub struct VectorRoll<V, B, const PLANES: usize> {
    cpu: V,
    board: B,
    /// By face.
    steps: ByteTable,
    has_many_faces: bool,
    holds: bool,
    last_going: Option<u8>,
    last_halting: Option<u8>,
}

impl<V: Vector, B: VectorBoard<PLANES>, const PLANES: usize> VectorRoll<V, B, PLANES> {
    pub fn new(cpu: V, board: B, layout: &Layout) -> Self {
        let mut steps: ByteTable = [0; 256];
        for (face, step) in layout.steps.iter().enumerate() {
            debug_assert!(*step < AGAIN);
            steps[face] = if layout.again[face] { step | AGAIN } else { *step };
        }
        let Layout { holds, last_going, last_halting, .. } = *layout;
        let has_many_faces = layout.steps.len() > 16;
        Self {
            cpu,
            board,
            steps: V::prepare(steps),
            has_many_faces,
            holds,
            last_going,
            last_halting,
        }
    }

    /// With `IS_USUAL`, the rarer cases are compiled out.
    #[inline(always)]
    fn play_words<const IS_USUAL: bool>(self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]) {
        let cpu = self.cpu;
        let faces = &faces.as_chunks::<WORD>().0[..again.len()];
        let mut planes: [&mut [[u8; WORD]]; PLANES] =
            start_of_each_row(tokens.as_chunks_mut().0, again.len());
        for word in 0..again.len() {
            let mut bits: u64 = 0;
            for lane in lanes_of::<V>() {
                let mut token = [cpu.splat(0); PLANES];
                for (part, plane) in token.iter_mut().zip(&planes) {
                    *part = cpu.load(&plane[word][lane..]);
                }
                bits |= self.roll::<IS_USUAL>(&mut token, cpu.load(&faces[word][lane..])) << lane;
                for (part, plane) in token.iter().zip(&mut planes) {
                    cpu.store(&mut plane[word][lane..], *part);
                }
            }
            again[word] = bits;
        }
    }

    #[inline(always)]
    fn roll<const IS_USUAL: bool>(&self, token: &mut [V::Bytes; PLANES], face: V::Bytes) -> u64 {
        let cpu = self.cpu;
        let step = if !IS_USUAL && self.has_many_faces {
            cpu.look_up::<0, 256>(&self.steps, face)
        } else {
            cpu.look_up::<0, 16>(&self.steps, face)
        };
        let (before, is_again_face) = (*token, cpu.top_bit(step));
        *token = self.board.turn(cpu, before, cpu.and(step, cpu.splat(!AGAIN)));
        if !IS_USUAL && self.holds {
            for (part, before) in token.iter_mut().zip(before) {
                *part = cpu.select(is_again_face, before, *part);
            }
        }
        let mut again = cpu.bits(is_again_face) & !B::finished(cpu, token[0]);
        if !IS_USUAL && let Some(last) = self.last_halting {
            again &= !cpu.bits(cpu.at_most(token[0], cpu.splat(last)));
        }
        if !IS_USUAL && let Some(last) = self.last_going {
            again |= cpu.bits(cpu.at_most(token[0], cpu.splat(last)));
        }
        again
    }
}

impl<V: Vector, B: VectorBoard<PLANES>, const PLANES: usize> PlayRoll for VectorRoll<V, B, PLANES> {
    fn play(&self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]) {
        let has_zones = self.last_going.is_some() || self.last_halting.is_some();
        self.cpu.run(
            #[inline(always)]
            || {
                if self.has_many_faces || self.holds || has_zones {
                    self.play_words::<false>(tokens, faces, again);
                } else {
                    self.play_words::<true>(tokens, faces, again);
                }
            },
        );
    }
}
