//! The vector [`PassKernel`], which plays a byte of dice for each token of one seat.
//!
//! A turn is one long dependency chain, so several words are interleaved to hide its latency.

use super::boards::VectorBoard;
use super::steps::StepDecoder;
use super::{Vector, vector_offsets};
use crate::engine::roll::lanes::{PassKernel, TILE_WORDS, Tile, WORD, row_prefixes};

const WORDS_IN_REGISTERS: usize = 4;

pub struct VectorPass<V, B, const TURNS: usize, const PLANES: usize> {
    pub steps: StepDecoder<V, TURNS>,
    pub board: B,
}

impl<V: Vector, B: VectorBoard<PLANES>, const TURNS: usize, const PLANES: usize> PassKernel
    for VectorPass<V, B, TURNS, PLANES>
{
    fn play(&self, tokens: &mut [u8], dice: &[u8], finished: &mut [u64], tile: &mut Tile) {
        self.steps.cpu.run(
            #[inline(always)]
            || Pass::new(self.steps, self.board, tokens, dice, finished).play(tile),
        );
    }
}

/// Every slice has one entry for each word of lanes in play.
struct Pass<'a, V: Vector, B, const TURNS: usize, const PLANES: usize> {
    steps: StepDecoder<V, TURNS>,
    reciprocal: V::Bytes,
    board: B,
    dice: &'a [[u8; WORD]],
    planes: [&'a mut [[u8; WORD]]; PLANES],
    finished: [&'a mut [u64]; TURNS],
}

impl<'a, V: Vector, B: VectorBoard<PLANES>, const TURNS: usize, const PLANES: usize>
    Pass<'a, V, B, TURNS, PLANES>
{
    #[inline(always)]
    fn new(
        steps: StepDecoder<V, TURNS>,
        board: B,
        tokens: &'a mut [u8],
        dice: &'a [u8],
        finished: &'a mut [u64],
    ) -> Self {
        let dice = dice.as_chunks().0;
        Self {
            reciprocal: steps.reciprocal(),
            steps,
            board,
            dice,
            planes: row_prefixes(tokens.as_chunks_mut().0, dice.len()),
            finished: row_prefixes(finished, dice.len()),
        }
    }

    #[inline(always)]
    fn play(mut self, tile: &mut Tile) {
        let words = self.dice.len();
        if const { V::WIDTH < WORD } {
            for first in (0..words).step_by(TILE_WORDS) {
                self.play_in_tile(first, TILE_WORDS.min(words - first), tile);
            }
            return;
        }
        let grouped = words - words % WORDS_IN_REGISTERS;
        for first in (0..grouped).step_by(WORDS_IN_REGISTERS) {
            self.play_in_registers::<WORDS_IN_REGISTERS>(first);
        }
        for word in grouped..words {
            self.play_in_registers::<1>(word);
        }
    }

    /// The path for 64-lane vectors, whose instruction set has enough registers for every table.
    #[inline(always)]
    fn play_in_registers<const WORDS: usize>(&mut self, first: usize) {
        let (cpu, dice) = (self.steps.cpu, &self.dice[first..][..WORDS]);
        let mut steps = [[cpu.splat(0); TURNS]; WORDS];
        let mut tokens = [[cpu.splat(0); PLANES]; WORDS];
        for word in 0..WORDS {
            steps[word] = self.steps.decode_steps(cpu.load(&dice[word]), self.reciprocal);
            for (part, plane) in tokens[word].iter_mut().zip(&self.planes) {
                *part = cpu.load(&plane[first..][..WORDS][word]);
            }
        }
        for (turn, finished) in self.finished.iter_mut().enumerate() {
            for (word, finished) in finished[first..][..WORDS].iter_mut().enumerate() {
                tokens[word] = self.board.advance(cpu, tokens[word], steps[word][turn]);
                *finished = B::finished(cpu, tokens[word][0]);
            }
        }
        for (word, token) in tokens.iter().enumerate() {
            for (part, plane) in token.iter().zip(&mut self.planes) {
                cpu.store(&mut plane[first..][..WORDS][word], *part);
            }
        }
    }

    /// Uses one loop for the dice and one per turn, so that each loop's tables fit in registers.
    #[inline(always)]
    fn play_in_tile(&mut self, first: usize, words: usize, tile: &mut Tile) {
        let cpu = self.steps.cpu;
        for (word, dice) in (0..TILE_WORDS).zip(&self.dice[first..][..words]) {
            for lane in vector_offsets::<V>() {
                let steps = self.steps.decode_steps(cpu.load(&dice[lane..]), self.reciprocal);
                for (row, step) in tile.0.iter_mut().zip(steps) {
                    cpu.store(&mut row[word][lane..], step);
                }
            }
        }
        let mut planes = self.planes.each_mut().map(|plane| &mut plane[first..][..words]);
        for (steps, finished) in tile.0.iter().zip(&mut self.finished) {
            let (steps, finished) = (&steps[..words], &mut finished[first..][..words]);
            for word in 0..words {
                let mut bits: u64 = 0;
                for lane in vector_offsets::<V>() {
                    let mut token = [cpu.splat(0); PLANES];
                    for (part, plane) in token.iter_mut().zip(&planes) {
                        *part = cpu.load(&plane[word][lane..]);
                    }
                    token = self.board.advance(cpu, token, cpu.load(&steps[word][lane..]));
                    bits |= B::finished(cpu, token[0]) << lane;
                    for (part, plane) in token.iter().zip(&mut planes) {
                        cpu.store(&mut plane[word][lane..], *part);
                    }
                }
                finished[word] = bits;
            }
        }
    }
}
