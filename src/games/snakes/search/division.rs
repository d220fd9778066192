//! How a board is cut into an opening and a rest: see [`super::openings`].

use std::ops::Range;

use super::aim::Aim;
use super::landings::Landings;
use super::space::{Amount, Space};

/// Four jumps on eighteen squares make 70 million openings; one jump makes too few to be of use.
pub const MOST_JUMPS: usize = 4;
const LEAST_JUMPS: u32 = 2;
const SQUARES: u32 = 18;

/// An opening takes 8 bytes for each square that it can be left by.
const MOST_EXITS: u32 = 12;

/// The board must go on for this many of the highest rolls, or a token has no room to forget.
const LEAST_ROLLS_BEYOND: u32 = 6;

pub struct Division {
    pub opening: Space,
    pub opening_jumps: u32,
    /// The opening's squares without jumps.
    pub empty: Landings,
    /// The squares by which a token can leave the opening.
    pub exits: Range<u32>,
    /// The rest but for one jump, whose kind is `spare`.
    rest: Space,
    pub spare: Option<bool>,
}

impl Division {
    /// `None` if the board is too small, or has too few jumps.
    pub fn new(space: &Space, aim: &Aim) -> Option<Self> {
        let count = match space.amount {
            Amount::Each { snakes, ladders } => snakes + ladders,
            Amount::Together(count) => count,
            Amount::Changed { .. } => return None,
        };
        let opening_jumps = (count / 2).min(MOST_JUMPS as u32);
        let last = aim.start + SQUARES + space.lengths.start() - 1;
        let exits = aim.bare.house().die.highest();
        let has_room = (2 * last).max(last + LEAST_ROLLS_BEYOND * exits) <= space.ends.end;
        if opening_jumps < LEAST_JUMPS || exits > MOST_EXITS || !has_room {
            return None;
        }
        let mut opening = Amount::Together(opening_jumps);
        let mut rest = Amount::Together(count - opening_jumps - 1);
        let mut spare: Option<bool> = None;
        if let Amount::Each { mut snakes, mut ladders } = space.amount {
            let own_snakes = opening_jumps * snakes / count;
            opening = Amount::Each { snakes: own_snakes, ladders: opening_jumps - own_snakes };
            snakes -= own_snakes;
            ladders -= opening_jumps - own_snakes;
            let is_snake = snakes > ladders;
            snakes -= u32::from(is_snake);
            ladders -= u32::from(!is_snake);
            (rest, spare) = (Amount::Each { snakes, ladders }, Some(is_snake));
        }
        Some(Self {
            opening: Space { amount: opening, ends: 1..last + 1, ..space.clone() },
            opening_jumps,
            empty: Landings::until_beyond(&aim.bare, last)?,
            exits: last + 1..last + 1 + exits,
            rest: Space { amount: rest, ends: last + 1..space.ends.end, ..space.clone() },
            spare,
        })
    }

    /// How many squares after the opening are kept clear of jumps' starts: at least, and at most.
    pub fn clearances(&self) -> (u32, u32) {
        let least = self.exits.len() as u32;
        (least, (self.rest.ends.len() as u32 / 2).max(least))
    }

    /// The rests in which no jump begins within so many squares of the opening.
    pub fn rest_beyond(&self, clear: u32) -> Space {
        let mut rest = self.rest.clone();
        rest.no_snakes[..(self.exits.start + clear) as usize].fill(true);
        rest.no_ladders[..(self.exits.start + clear) as usize].fill(true);
        rest
    }
}
