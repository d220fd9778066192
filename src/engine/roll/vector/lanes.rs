//! The kernel for a table, and its loops that draw the dice and pack the survivors.

use super::boards::{Dense, Paged, VectorBoard};
use super::pass::Pass;
use super::steps::Steps;
use super::{Vector, lanes_of};
use crate::engine::roll::dice::{DiceFormat, Generators};
use crate::engine::roll::layout::{self, Layout};
use crate::engine::roll::lockstep::{self, Lanes, Tile, WORD};
use crate::model::table::Table;

/// `None` if the table has no vector path.
pub fn lanes<V: Vector>(cpu: V, table: &Table, format: &DiceFormat) -> Option<Box<dyn Lanes>> {
    let (layout, steps) = layout::fit(table, format)?;
    match format.per_byte {
        3 => Some(with_layout::<V, 3>(Steps::new(cpu, format, &steps), layout)),
        _ => Some(with_layout::<V, 2>(Steps::new(cpu, format, &steps), layout)),
    }
}

fn with_layout<V: Vector, const TURNS: usize>(
    steps: Steps<V, TURNS>,
    layout: Layout,
) -> Box<dyn Lanes> {
    match layout {
        Layout::Paged { rotation, pages, columns, start } => {
            let [rotation, pages, columns] = [rotation, pages, columns].map(V::prepare);
            Box::new(VectorKernel { steps, start, board: Paged { rotation, pages, columns } })
        }
        Layout::Dense { land, first, start } => {
            let (land, start) = (V::prepare(land), [start]);
            // Only as many pages of the table are looked up as the board needs.
            match first {
                Some(96..) => {
                    Box::new(VectorKernel { steps, start, board: Dense::<96, 128>(land) })
                }
                Some(64..) => {
                    Box::new(VectorKernel { steps, start, board: Dense::<64, 128>(land) })
                }
                Some(32..) => {
                    Box::new(VectorKernel { steps, start, board: Dense::<32, 128>(land) })
                }
                Some(16..) => {
                    Box::new(VectorKernel { steps, start, board: Dense::<16, 128>(land) })
                }
                Some(_) => Box::new(VectorKernel { steps, start, board: Dense::<0, 128>(land) }),
                None => Box::new(VectorKernel { steps, start, board: Dense::<0, 256>(land) }),
            }
        }
    }
}

/// A seat's memory is `PLANES` planes, each with a byte of every token.
struct VectorKernel<V, B, const TURNS: usize, const PLANES: usize> {
    steps: Steps<V, TURNS>,
    board: B,
    start: [u8; PLANES],
}

impl<V: Vector, B: VectorBoard<PLANES>, const TURNS: usize, const PLANES: usize> Lanes
    for VectorKernel<V, B, TURNS, PLANES>
{
    fn name(&self) -> &'static str {
        V::NAME
    }

    fn token_bytes(&self) -> usize {
        PLANES
    }

    fn put_on_start(&self, tokens: &mut [u8]) {
        let planes = tokens.chunks_exact_mut(tokens.len() / PLANES);
        planes.zip(self.start).for_each(|(plane, byte)| plane.fill(byte));
    }

    fn fill(&self, generators: &mut Generators, out: &mut [u8], wanted: usize) -> usize {
        fill(self.steps.cpu, self.steps.last_byte, generators, out, wanted)
    }

    fn advance(&self, tokens: &mut [u8], dice: &[u8], finished: &mut [u64], tile: &mut Tile) {
        self.steps.cpu.run(
            #[inline(always)]
            || Pass::new(self.steps, self.board, tokens, dice, finished).play(tile),
        );
    }

    fn mark_finished(&self, tokens: &[u8], marks: &mut [u64]) {
        let cpu = self.steps.cpu;
        cpu.run(
            #[inline(always)]
            || {
                for (tokens, marks) in tokens.as_chunks::<WORD>().0.iter().zip(marks) {
                    for lane in lanes_of::<V>() {
                        *marks |= B::finished(cpu, cpu.load(&tokens[lane..])) << lane;
                    }
                }
            },
        );
    }

    fn pack(&self, tokens: &mut [u8], dropped: &[u64]) {
        let planes = tokens.chunks_exact_mut(tokens.len() / PLANES);
        planes.for_each(|plane| pack(self.steps.cpu, plane, dropped));
    }

    fn claim(&self, bits: &[u64], claimed: &mut [u64]) -> u64 {
        self.steps.cpu.run(
            #[inline(always)]
            || lockstep::claim(bits, claimed),
        )
    }
}

fn fill<V: Vector>(
    cpu: V,
    last_byte: u8,
    generators: &mut Generators,
    out: &mut [u8],
    wanted: usize,
) -> usize {
    cpu.run(
        #[inline(always)]
        move || {
            let (parts, last_byte) = (WORD / V::WIDTH, cpu.splat(last_byte));
            let mut states = [[last_byte; 4]; 2];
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
                    *state = [
                        cpu.xor(s0, s3),
                        cpu.xor(s1, s2),
                        cpu.xor(s2, shifted),
                        cpu.rotate_left64(s3, 45),
                    ];
                    length += cpu.compress(
                        bytes,
                        cpu.bits(cpu.at_most(bytes, last_byte)),
                        &mut out[length..],
                    );
                }
            }
            for (part, state) in states[..parts].iter().enumerate() {
                for (word, bytes) in state.iter().zip(generators.iter_mut()) {
                    cpu.store(&mut bytes[part * V::WIDTH..], *word);
                }
            }
            length
        },
    )
}

fn pack<V: Vector>(cpu: V, plane: &mut [u8], dropped: &[u64]) {
    cpu.run(
        #[inline(always)]
        move || {
            let mut length = 0;
            for (word, dropped) in dropped.iter().enumerate() {
                for lane in lanes_of::<V>() {
                    let bytes = cpu.load(&plane[word * WORD + lane..]);
                    length += cpu.compress(bytes, !dropped >> lane, &mut plane[length..]);
                }
            }
        },
    );
}
