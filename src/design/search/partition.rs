//! Divides a board's squares and jumps between an opening and the rest: see [`super::openings`].

use std::ops::Range;

use super::fundamental::FundamentalMatrix;
use super::mean_search::MeanSearch;
use super::space::{JumpCount, SearchSpace};

/// The size of an opening. Four jumps on 18 squares give 70 million openings, and one gives too
/// few.
pub const MAX_JUMPS: usize = 4;
const MIN_JUMPS: u32 = 2;
const OPENING_SQUARES: u32 = 18;

/// Limits memory use, because each opening takes 8 bytes for each exit.
const MAX_EXITS: u32 = 12;

/// The board must extend this many maximum rolls past the opening, so that the effect of the exit
/// square can fade.
const MIN_ROLLS_BEYOND: u32 = 6;

pub struct Partition {
    pub opening: SearchSpace,
    pub opening_jumps: u32,
    /// The fundamental matrix of the opening's squares, without jumps.
    pub empty: FundamentalMatrix,
    /// The squares on which a token can land when it leaves the opening.
    pub exits: Range<u32>,
    /// The space of rests, without one spare jump whose kind is `spare_kind`.
    rest: SearchSpace,
    pub spare_kind: Option<bool>,
}

impl Partition {
    /// `None` if the board is too small, or has too few jumps.
    pub fn new(space: &SearchSpace, mean_search: &MeanSearch) -> Option<Self> {
        let count = match space.jump_count {
            JumpCount::PerKind { snakes, ladders } => snakes + ladders,
            JumpCount::Total(count) => count,
            JumpCount::Edits { .. } => return None,
        };
        let opening_jumps = (count / 2).min(MAX_JUMPS as u32);
        let last = mean_search.start + OPENING_SQUARES + space.lengths.start() - 1;
        let exits = mean_search.bare_rules.house().die.highest();
        let has_room = (2 * last).max(last + MIN_ROLLS_BEYOND * exits) <= space.ends.end;
        if opening_jumps < MIN_JUMPS || exits > MAX_EXITS || !has_room {
            return None;
        }
        let mut opening = JumpCount::Total(opening_jumps);
        let mut rest = JumpCount::Total(count - opening_jumps - 1);
        let mut spare_kind: Option<bool> = None;
        if let JumpCount::PerKind { mut snakes, mut ladders } = space.jump_count {
            let opening_snakes = opening_jumps * snakes / count;
            opening = JumpCount::PerKind {
                snakes: opening_snakes,
                ladders: opening_jumps - opening_snakes,
            };
            snakes -= opening_snakes;
            ladders -= opening_jumps - opening_snakes;
            let is_snake = snakes > ladders;
            snakes -= u32::from(is_snake);
            ladders -= u32::from(!is_snake);
            (rest, spare_kind) = (JumpCount::PerKind { snakes, ladders }, Some(is_snake));
        }
        Some(Self {
            opening: SearchSpace { jump_count: opening, ends: 1..last + 1, ..space.clone() },
            opening_jumps,
            empty: FundamentalMatrix::until_beyond(&mean_search.bare_rules, last)?,
            exits: last + 1..last + 1 + exits,
            rest: SearchSpace { jump_count: rest, ends: last + 1..space.ends.end, ..space.clone() },
            spare_kind,
        })
    }

    /// The minimum and maximum number of squares after the opening on which no jump may start.
    pub fn clearances(&self) -> (u32, u32) {
        let min = self.exits.len() as u32;
        (min, (self.rest.ends.len() as u32 / 2).max(min))
    }

    /// The space of rests in which no jump starts within `clearance` squares of the opening.
    pub fn rest_beyond(&self, clearance: u32) -> SearchSpace {
        let mut rest = self.rest.clone();
        rest.no_snakes[..(self.exits.start + clearance) as usize].fill(true);
        rest.no_ladders[..(self.exits.start + clearance) as usize].fill(true);
        rest
    }
}
