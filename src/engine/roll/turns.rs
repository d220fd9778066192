//! Plays turns one roll at a time, for extra rolls, bumping, and dice that do not fit in a byte.
//!
//! The tokens that roll again are gathered into a smaller block, played recursively, and scattered
//! back, so an extra roll costs about as much as any other.

use super::dice::{DiceFormat, DiceStream, DieSampler};
use super::encoding::StateEncoding;
use super::lanes::{DiceDecoder, LaneOps, RollKernel, WORD, aligned_scratch, for_each_lane};
use super::large_dice::FaceStream;
use super::memory_table;
use super::stages::Stages;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::random::RandomStream;
use crate::model::table::Move;

/// The recursion limit. Later rolls are played serially, which bounds the memory used by a die that
/// nearly always rolls again.
const MAX_LOCKSTEP_ROLLS: usize = 12;

/// Up to this many tokens finish their turns faster serially than in a block.
const MAX_SERIAL_TOKENS: usize = 6;

pub struct TurnPlayer<'a> {
    stages: Stages<'a>,
    /// One kernel per stage.
    kernels: Vec<Box<dyn RollKernel>>,
    /// The decoder and the number of dice per byte, or `None` if the die has too many outcomes.
    decoder: Option<(Box<dyn DiceDecoder>, usize)>,
    sampler: DieSampler,
}

/// The random streams and other resources that a block's turns share.
pub struct TurnContext<'a, 'b> {
    pub lanes: &'a dyn LaneOps,
    pub encoding: &'a StateEncoding,
    pub dice: &'a mut DiceStream<'b>,
    /// The stream for dice that are thrown one at a time. A die that does not fit in a byte takes all
    /// its throws from `large_dice` instead, which is the same stream.
    pub rng: &'a mut RandomStream,
    pub large_dice: &'a mut FaceStream,
    pub faces: &'a mut Vec<u8>,
    pub cancel: &'a CancelToken,
}

/// One set of buffers for each roll of a turn.
pub type TurnBuffers = [RollBuffers; MAX_LOCKSTEP_ROLLS];

#[derive(Default)]
pub struct RollBuffers {
    again: Vec<u64>,
    gathered: Vec<u8>,
}

impl<'a> TurnPlayer<'a> {
    /// `first` is the register kernel for the first stage, if there is one.
    pub fn new(
        lanes: &dyn LaneOps,
        stages: Stages<'a>,
        format: Option<&DiceFormat>,
        encoding: &StateEncoding,
        first: Option<Box<dyn RollKernel>>,
    ) -> Self {
        let mut kernels: Vec<Box<dyn RollKernel>> = first.into_iter().collect();
        for stage in kernels.len()..stages.count().min(MAX_LOCKSTEP_ROLLS) {
            kernels.push(memory_table::roll_kernel(&stages, stage, encoding));
        }
        let decoder = format.map(|format| (lanes.decoder(format), format.per_byte));
        Self { sampler: DieSampler::new(stages.table), stages, kernels, decoder }
    }

    /// Plays the first `count` tokens to the end of their turns. Each of `levels` serves one roll.
    pub fn play(
        &self,
        tokens: &mut [u8],
        count: usize,
        levels: &mut [RollBuffers],
        context: &mut TurnContext<'_, '_>,
    ) -> Result<()> {
        let roll = MAX_LOCKSTEP_ROLLS - levels.len();
        let (RollBuffers { again, gathered }, deeper) =
            levels.split_first_mut().expect("one is left");
        again.resize(count.div_ceil(WORD), 0);
        let faces = self.draw_faces(count, context);
        self.kernels[roll.min(self.kernels.len() - 1)].play(tokens, faces, again);
        if !self.stages.table.has_extra_rolls() {
            return Ok(());
        }
        if !count.is_multiple_of(WORD) {
            again[count / WORD] &= !(u64::MAX << (count % WORD));
        }
        let TurnContext { lanes, encoding, .. } = *context;
        let again_count = lanes.popcount(again);
        if again_count <= MAX_SERIAL_TOKENS || deeper.is_empty() {
            let mut chosen: Vec<usize> = Vec::new();
            for_each_lane(again.iter().copied(), |lane| chosen.push(lane));
            for lane in chosen {
                let state =
                    self.finish_turn_serially(roll + 1, encoding.read(tokens, lane), context)?;
                encoding.write(tokens, lane, state);
            }
            return Ok(());
        }
        let planes = encoding.ends.planes;
        let (plane_len, packed_len) =
            (tokens.len() / planes, again_count.next_multiple_of(WORD) + WORD);
        let packed = aligned_scratch(gathered, planes * packed_len);
        for (plane, packed) in
            tokens.chunks_exact(plane_len).zip(packed.chunks_exact_mut(packed_len))
        {
            lanes.gather(plane, again, packed);
        }
        self.play(packed, again_count, deeper, context)?;
        for (plane, packed) in
            tokens.chunks_exact_mut(plane_len).zip(packed.chunks_exact(packed_len))
        {
            lanes.scatter(plane, again, packed);
        }
        Ok(())
    }

    /// Draws a face for each of `count` lanes, padded with arbitrary bytes to a whole word.
    fn draw_faces<'b>(&self, count: usize, context: &'b mut TurnContext<'_, '_>) -> &'b [u8] {
        let Some((decoder, per_byte)) = &self.decoder else {
            let faces = aligned_scratch(context.faces, count.next_multiple_of(WORD));
            context.large_dice.fill(&mut faces[..count], &self.sampler, context.lanes);
            return faces;
        };
        let bytes = count.div_ceil(per_byte * WORD) * WORD;
        let faces = aligned_scratch(context.faces, per_byte * bytes);
        decoder.decode(context.dice.take(bytes, context.lanes), faces);
        faces
    }

    fn draw_face(&self, context: &mut TurnContext<'_, '_>) -> usize {
        if self.decoder.is_some() {
            return self.sampler.sample(context.rng);
        }
        let mut face = [0];
        context.large_dice.fill(&mut face, &self.sampler, context.lanes);
        face[0].into()
    }

    fn finish_turn_serially(
        &self,
        mut roll: usize,
        state: u32,
        context: &mut TurnContext<'_, '_>,
    ) -> Result<u32> {
        let mut step = Move::rolling_again(state);
        while step.is_again() {
            context.cancel.check()?;
            step = self.stages.next(roll, step.to(), self.draw_face(context));
            roll += 1;
        }
        Ok(step.to())
    }
}
