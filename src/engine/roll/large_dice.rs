//! Throws dice that have too many outcomes for a byte.
//!
//! The throws are defined by one xoshiro256++ stream, but one generator is slow. So each chunk of
//! the stream is cut into a segment for each of the vector generators, which jump ahead to their
//! starts. The generator is linear over GF(2), so a jump is a product with a bit matrix (Haramoto
//! and others, *INFORMS Journal on Computing* 20, 2008).

use std::sync::LazyLock;

use super::dice::{DieSampler, GENERATORS, Generators};
use super::kernel::Kernel;
use super::lanes::{LaneOps, WORD, for_each_lane};
use super::portable::Portable;

/// The throws of one generator in a chunk.
const SEGMENT: usize = 2048;

/// The steps that the generators take at a time, so that their output stays in the inner cache.
const STEPS: usize = 128;
const STEP_BYTES: usize = 8 * GENERATORS;

type State = [u64; 4];

/// For each bit of a state, what that bit alone becomes after [`SEGMENT`] steps.
static JUMP_MATRIX: LazyLock<Vec<State>> = LazyLock::new(|| {
    let mut columns: Vec<State> = vec![[0; 4]; 256];
    for (bit, column) in columns.iter_mut().enumerate() {
        column[bit / 64] = 1 << (bit % 64);
    }
    let mut output: Vec<u8> = vec![0; SEGMENT * STEP_BYTES + 2 * WORD];
    for states in columns.as_chunks_mut().0 {
        let mut generators = to_generators(states);
        Portable.fill_dice(&mut generators, u8::MAX, &mut output, SEGMENT * STEP_BYTES);
        *states = std::array::from_fn(|lane| state_of(&generators, lane));
    }
    columns
});

/// The faces that [`DieSampler::sample`] would return for the stream with a given seed.
pub struct FaceStream {
    /// The state at the start of the next chunk.
    state: State,
    faces: Vec<u8>,
    /// How many of `faces` have been taken.
    taken: usize,
}

impl FaceStream {
    pub fn new(seed: [u8; 32]) -> Self {
        let state = std::array::from_fn(|word| u64::from_le_bytes(seed.as_chunks().0[word]));
        Self { state, faces: Vec::new(), taken: 0 }
    }

    /// The sampler must be the same in every call, and each of its faces must fit in a byte.
    pub fn fill(&mut self, mut out: &mut [u8], sampler: &DieSampler, lanes: &dyn LaneOps) {
        while !out.is_empty() {
            if self.taken == self.faces.len() {
                self.throw_chunk(sampler, lanes);
            }
            let (filled, rest) = out.split_at_mut(out.len().min(self.faces.len() - self.taken));
            filled.copy_from_slice(&self.faces[self.taken..][..filled.len()]);
            self.taken += filled.len();
            out = rest;
        }
    }

    fn throw_chunk(&mut self, sampler: &DieSampler, lanes: &dyn LaneOps) {
        let mut starts: [State; GENERATORS] = [self.state; GENERATORS];
        for lane in 1..GENERATORS {
            starts[lane] = jump(starts[lane - 1]);
        }
        let mut generators = to_generators(&starts);
        let mut rejected: Vec<usize> = Vec::new();
        let (mut output, mut outcomes) =
            ([0; STEPS * STEP_BYTES + 2 * WORD], [0; STEPS * GENERATORS]);
        self.faces.resize(GENERATORS * SEGMENT, 0);
        let segments = &mut self.faces.as_chunks_mut().0.as_chunks_mut().0[0];
        for first in (0..SEGMENT).step_by(STEPS) {
            lanes.fill_dice(&mut generators, u8::MAX, &mut output, STEPS * STEP_BYTES);
            for at in to_outcomes(output.as_chunks().0, sampler.outcomes() as u32, &mut outcomes) {
                rejected.push(at % GENERATORS * SEGMENT + first + at / GENERATORS);
            }
            write_faces(&outcomes, sampler, segments, first);
        }
        rejected.sort_unstable();
        for position in rejected.into_iter().rev() {
            self.faces.remove(position);
        }
        (self.state, self.taken) = (state_of(&generators, GENERATORS - 1), 0);
    }
}

/// Maps each random word to an outcome below `bound`, as
/// [`uniform_below`](crate::base::random::uniform_below) does. Returns the positions that it rejects.
fn to_outcomes(words: &[[u8; 8]], bound: u32, outcomes: &mut [u32]) -> Vec<usize> {
    let may_reject = Kernel::current().run(
        #[inline(always)]
        || {
            let mut lowest = u32::MAX;
            for (word, outcome) in words.iter().zip(&mut *outcomes) {
                // These are bits 32 to 95 of the product, from multiplications that vectorise.
                let (word, bound) = (u64::from_le_bytes(*word), u64::from(bound));
                let product = (word >> 32) * bound + ((u64::from(word as u32) * bound) >> 32);
                (*outcome, lowest) = ((product >> 32) as u32, lowest.min(product as u32));
            }
            lowest == 0
        },
    );
    let bound = u64::from(bound);
    let is_rejected = |at: &usize| {
        u64::from_le_bytes(words[*at]).wrapping_mul(bound) < bound.wrapping_neg() % bound
    };
    (0..if may_reject { outcomes.len() } else { 0 }).filter(is_rejected).collect()
}

/// The generators take turns in `outcomes`, which starts at the step `first`.
#[inline(never)]
fn write_faces(
    outcomes: &[u32],
    sampler: &DieSampler,
    segments: &mut [[u8; SEGMENT]; GENERATORS],
    first: usize,
) {
    for (step, outcomes) in (first..SEGMENT).zip(outcomes.as_chunks::<GENERATORS>().0) {
        for (segment, outcome) in segments.iter_mut().zip(outcomes) {
            segment[step] = sampler.face((*outcome).into()) as u8;
        }
    }
}

fn jump(state: State) -> State {
    let mut jumped: State = [0; 4];
    for (word, columns) in state.into_iter().zip(JUMP_MATRIX.chunks_exact(64)) {
        for_each_lane([word], |bit| {
            jumped = std::array::from_fn(|index| jumped[index] ^ columns[bit][index]);
        });
    }
    jumped
}

fn to_generators(states: &[State; GENERATORS]) -> Generators {
    let mut generators: Generators = [[0; STEP_BYTES]; 4];
    for (word, bytes) in generators.iter_mut().enumerate() {
        bytes.copy_from_slice(states.map(|state| state[word].to_le_bytes()).as_flattened());
    }
    generators
}

fn state_of(generators: &Generators, lane: usize) -> State {
    generators.map(|words| u64::from_le_bytes(words.as_chunks().0[lane]))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::base::random::{RandomStream, derive_seed};
    use crate::model::table::{Face, Move, Table};

    #[test]
    fn every_kernel_gives_the_throws_of_one_plain_generator() {
        // The first word of this stream is 0, which is rejected.
        let rejecting: [u8; 32] = std::array::from_fn(|at| u8::from(at == 8));
        for weights in [[500, 1, 795], [1_000_000_007, 5000, 2_000_000_000]] {
            let faces = weights.map(|weight| Face { weight, step: 1 }).into();
            let sampler = DieSampler::new(&Table::new(1, faces, 0, |_, _| Move::FINISH).unwrap());
            for (kernel, seed) in Kernel::available()
                .flat_map(|it| [(it, derive_seed("test", &[1])), (it, rejecting)])
            {
                let (mut stream, mut plain) =
                    (FaceStream::new(seed), RandomStream::from_seed(seed));
                for count in [1, 30_000, 10_000] {
                    let mut faces: Vec<u8> = vec![0; count];
                    stream.fill(&mut faces, &sampler, kernel.lanes().as_ref());
                    assert!(
                        faces.iter().all(|face| usize::from(*face) == sampler.sample(&mut plain))
                    );
                }
            }
        }
    }
}
