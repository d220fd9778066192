//! Turns played a roll at a time: for extra rolls, for bumping, and for dice that fit no byte.
//!
//! The tokens that roll again are gathered into a short block of their own, play on there, and are
//! scattered back. So an extra roll costs about what any other does.

use super::coding::Coding;
use super::dice::{Dice, DiceFormat, Thrower};
use super::lanes::{Lanes, PlayRoll, ReadDice, WORD, for_each_lane, reuse};
use super::listed;
use super::stages::Stages;
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::base::stream::Stream;
use crate::model::table::Move;

/// A turn's later rolls are made a token at a time, so a die that nearly always rolls again takes
/// no more memory than this many blocks.
const ROLLS_IN_LOCKSTEP: usize = 12;

/// Up to this many tokens end their turns sooner one at a time than in a block.
const FEW_TOKENS: usize = 6;

pub struct Turns<'a> {
    stages: Stages<'a>,
    /// By stage.
    players: Vec<Box<dyn PlayRoll>>,
    /// With the dice in a byte. `None` if the die has too many outcomes.
    reader: Option<(Box<dyn ReadDice>, usize)>,
    thrower: Thrower,
}

/// What a block's turns draw on.
pub struct Supplies<'a, 'b> {
    pub lanes: &'a dyn Lanes,
    pub coding: &'a Coding,
    pub dice: &'a mut Dice<'b>,
    /// For the dice that are thrown one at a time.
    pub random: &'a mut Stream,
    pub faces: &'a mut Vec<u8>,
    pub stop: &'a Stop,
}

/// The memory of each roll of a turn.
pub type TurnMemory = [RollMemory; ROLLS_IN_LOCKSTEP];

#[derive(Default)]
pub struct RollMemory {
    again: Vec<u64>,
    gathered: Vec<u8>,
}

impl<'a> Turns<'a> {
    /// `first` plays the first stage, if that fits the registers.
    pub fn new(
        lanes: &dyn Lanes,
        stages: Stages<'a>,
        format: Option<&DiceFormat>,
        coding: &Coding,
        first: Option<Box<dyn PlayRoll>>,
    ) -> Self {
        let mut players: Vec<Box<dyn PlayRoll>> = first.into_iter().collect();
        for stage in players.len()..stages.count().min(ROLLS_IN_LOCKSTEP) {
            players.push(listed::rolls(&stages, stage, coding));
        }
        let reader = format.map(|format| (lanes.reader(format), format.per_byte));
        Self { thrower: Thrower::new(stages.table), stages, players, reader }
    }

    /// Plays the first `count` tokens to the end of their turns. Each of `levels` serves one roll.
    pub fn play(
        &self,
        tokens: &mut [u8],
        count: usize,
        levels: &mut [RollMemory],
        supplies: &mut Supplies<'_, '_>,
    ) -> Result<()> {
        let roll = ROLLS_IN_LOCKSTEP - levels.len();
        let (RollMemory { again, gathered }, deeper) =
            levels.split_first_mut().expect("one is left");
        again.resize(count.div_ceil(WORD), 0);
        let faces = self.throw(count, supplies);
        self.players[roll.min(self.players.len() - 1)].play(tokens, faces, again);
        if !self.stages.table.has_extra_rolls() {
            return Ok(());
        }
        if !count.is_multiple_of(WORD) {
            again[count / WORD] &= !(u64::MAX << (count % WORD));
        }
        let Supplies { lanes, coding, .. } = *supplies;
        let going = lanes.count(again);
        if going <= FEW_TOKENS || deeper.is_empty() {
            let mut chosen: Vec<usize> = Vec::new();
            for_each_lane(again.iter().copied(), |lane| chosen.push(lane));
            for lane in chosen {
                let state = self.end_turn(roll + 1, coding.read(tokens, lane), supplies)?;
                coding.write(tokens, lane, state);
            }
            return Ok(());
        }
        let planes = coding.ends.planes;
        let (long, short) = (tokens.len() / planes, going.next_multiple_of(WORD) + WORD);
        let few = reuse(gathered, planes * short);
        for (plane, few) in tokens.chunks_exact(long).zip(few.chunks_exact_mut(short)) {
            lanes.gather(plane, again, few);
        }
        self.play(few, going, deeper, supplies)?;
        for (plane, few) in tokens.chunks_exact_mut(long).zip(few.chunks_exact(short)) {
            lanes.scatter(plane, again, few);
        }
        Ok(())
    }

    /// A face for each of `count` lanes, and any bytes for the rest of their last word.
    fn throw<'b>(&self, count: usize, supplies: &'b mut Supplies<'_, '_>) -> &'b [u8] {
        let Some((reader, per_byte)) = &self.reader else {
            let faces = reuse(supplies.faces, count.next_multiple_of(WORD));
            for face in &mut faces[..count] {
                *face = self.thrower.throw(supplies.random) as u8;
            }
            return faces;
        };
        let bytes = count.div_ceil(per_byte * WORD) * WORD;
        let faces = reuse(supplies.faces, per_byte * bytes);
        reader.read(supplies.dice.take(bytes, supplies.lanes), faces);
        faces
    }

    fn end_turn(
        &self,
        mut roll: usize,
        state: u32,
        supplies: &mut Supplies<'_, '_>,
    ) -> Result<u32> {
        let mut step = Move::rolling_again(state);
        while step.is_again() {
            supplies.stop.check()?;
            step = self.stages.next(roll, step.to(), self.thrower.throw(supplies.random));
            roll += 1;
        }
        Ok(step.to())
    }
}
