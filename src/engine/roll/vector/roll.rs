//! The vector [`RollKernel`], which plays one face for each token and marks those that roll again.

use super::boards::VectorBoard;
use super::{Vector, vector_offsets};
use crate::engine::roll::lanes::{RollKernel, WORD, row_prefixes};
use crate::engine::roll::layout::{ByteTable, Layout};

/// The bit of a step that marks its face as rolling again.
const AGAIN_FLAG: u8 = 128;

#[derive(Clone, Copy)]
pub struct VectorRoll<V, B, const PLANES: usize> {
    cpu: V,
    board: B,
    /// Each face's step, with [`AGAIN_FLAG`].
    steps: ByteTable,
    has_many_faces: bool,
    again_faces_stay: bool,
    last_always_again: Option<u8>,
    last_never_again: Option<u8>,
}

impl<V: Vector, B: VectorBoard<PLANES>, const PLANES: usize> VectorRoll<V, B, PLANES> {
    pub fn new(cpu: V, board: B, layout: &Layout) -> Self {
        let mut steps: ByteTable = [0; 256];
        for (face, step) in layout.steps.iter().enumerate() {
            debug_assert!(*step < AGAIN_FLAG);
            steps[face] = if layout.rolls_again[face] { step | AGAIN_FLAG } else { *step };
        }
        let Layout { again_faces_stay, last_always_again, last_never_again, .. } = *layout;
        let has_many_faces = layout.steps.len() > 16;
        Self {
            cpu,
            board,
            steps: V::prepare(steps),
            has_many_faces,
            again_faces_stay,
            last_always_again,
            last_never_again,
        }
    }

    /// With `FAST_PATH`, the rarer cases are compiled out.
    #[inline(always)]
    fn play_words<const FAST_PATH: bool>(self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]) {
        let cpu = self.cpu;
        let faces = &faces.as_chunks::<WORD>().0[..again.len()];
        let mut planes: [&mut [[u8; WORD]]; PLANES] =
            row_prefixes(tokens.as_chunks_mut().0, again.len());
        for word in 0..again.len() {
            let mut bits: u64 = 0;
            for lane in vector_offsets::<V>() {
                let mut token = [cpu.splat(0); PLANES];
                for (part, plane) in token.iter_mut().zip(&planes) {
                    *part = cpu.load(&plane[word][lane..]);
                }
                bits |= self.roll::<FAST_PATH>(&mut token, cpu.load(&faces[word][lane..])) << lane;
                for (part, plane) in token.iter().zip(&mut planes) {
                    cpu.store(&mut plane[word][lane..], *part);
                }
            }
            again[word] = bits;
        }
    }

    #[inline(always)]
    fn roll<const FAST_PATH: bool>(&self, token: &mut [V::Bytes; PLANES], face: V::Bytes) -> u64 {
        let cpu = self.cpu;
        let step = if !FAST_PATH && self.has_many_faces {
            cpu.look_up::<0, 256>(&self.steps, face)
        } else {
            cpu.look_up::<0, 16>(&self.steps, face)
        };
        let (before, is_again_face) = (*token, cpu.top_bit(step));
        *token = self.board.advance(cpu, before, cpu.and(step, cpu.splat(!AGAIN_FLAG)));
        if !FAST_PATH && self.again_faces_stay {
            for (part, before) in token.iter_mut().zip(before) {
                *part = cpu.select(is_again_face, before, *part);
            }
        }
        let mut again = cpu.bits(is_again_face) & !B::finished(cpu, token[0]);
        if !FAST_PATH && let Some(last) = self.last_never_again {
            again &= !cpu.bits(cpu.at_most(token[0], cpu.splat(last)));
        }
        if !FAST_PATH && let Some(last) = self.last_always_again {
            again |= cpu.bits(cpu.at_most(token[0], cpu.splat(last)));
        }
        again
    }
}

impl<V: Vector, B: VectorBoard<PLANES>, const PLANES: usize> RollKernel
    for VectorRoll<V, B, PLANES>
{
    fn play(&self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]) {
        let has_zones = self.last_always_again.is_some() || self.last_never_again.is_some();
        self.cpu.run(
            #[inline(always)]
            || {
                if self.has_many_faces || self.again_faces_stay || has_zones {
                    self.play_words::<false>(tokens, faces, again);
                } else {
                    self.play_words::<true>(tokens, faces, again);
                }
            },
        );
    }
}
