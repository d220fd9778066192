//! A search for one token's mean: remove a jump, and add the other one that comes nearest.

use super::landings::Landings;
use super::score::Scored;
use super::space::{Space, pick};
use super::walk::Walk;
use crate::base::error::Result;
use crate::base::stream::Stream;
use crate::games::snakes::board::Jump;
use crate::games::snakes::rules::Snakes;

/// The work of a try grows with the square of the squares, and is 0.1 s at this many.
const MOST_SQUARES: u32 = 1024;

/// One step in so many begins with a random change, so that a walk cannot go round in a circle.
const STEPS_PER_JOLT: usize = 8;

pub struct Aim {
    pub target: f64,
    pub start: u32,
    /// The rules on a board without jumps, and their landings.
    pub bare: Snakes,
    pub empty: Landings,
}

/// A board less one jump.
pub struct Gap {
    pub jumps: Vec<Jump>,
    pub removed: Jump,
    /// The kind of jump that must fill it, as in [`Space::place`].
    pub kind: Option<bool>,
    pub landings: Landings,
}

impl Gap {
    pub fn filled(&self, jump: Jump) -> Vec<Jump> {
        let mut jumps = self.jumps.clone();
        jumps.insert(jumps.partition_point(|other| *other < jump), jump);
        jumps
    }
}

impl Aim {
    /// `None` for rules under which a jump does more than lead from one square to another.
    pub fn new(rules: &Snakes, target: f64) -> Option<Self> {
        let (board, house) = (rules.board(), rules.house());
        let is_chained = house.chain && !board.jumps.is_empty();
        if house.forfeit_after.is_some() || is_chained || !board.special.is_empty() {
            return None;
        }
        if board.squares > MOST_SQUARES {
            return None;
        }
        let bare = rules.with_jumps(Vec::new());
        let empty = Landings::until_beyond(&bare, board.squares - 1)?;
        Some(Self { target, start: house.start, bare, empty })
    }

    /// Removes a jump that the search is free to replace, other than the one that was just added.
    pub fn open_gap(
        &self,
        space: &Space,
        jumps: &[Jump],
        newest: Option<Jump>,
        random: &mut Stream,
    ) -> Option<Gap> {
        let mut jumps = jumps.to_vec();
        if pick(random, STEPS_PER_JOLT) == 0 {
            jumps = space.neighbour(&jumps, random);
        }
        let loose: Vec<usize> = (0..jumps.len())
            .filter(|index| !space.is_original(jumps[*index]) && Some(jumps[*index]) != newest)
            .collect();
        let removed = jumps.remove(*loose.get(pick(random, loose.len().max(1)))?);
        let kind = space.has_fixed_kinds().then_some(removed.is_snake());
        Some(Gap { landings: self.empty.with(&jumps)?, jumps, removed, kind })
    }

    /// The other jump that brings the mean nearest to `wanted`, and how many were scored.
    pub fn nearest(&self, space: &Space, gap: &Gap, wanted: f64) -> (Jump, u64) {
        let (mut nearest, mut least) = (gap.removed, f64::INFINITY);
        let Gap { landings, jumps, kind, .. } = gap;
        let scored = landings.each_addition(space, jumps, *kind, |jump, factor| {
            let miss = (landings.after(&landings.turns, self.start, jump, factor) - wanted).abs();
            if miss < least && jump != gap.removed {
                (nearest, least) = (jump, miss);
            }
        });
        (nearest, scored)
    }

    pub fn walk(&self, walk: &mut Walk<'_>, start: Scored) -> Result<()> {
        let space = walk.search.space;
        let (mut current, mut newest): (Scored, Option<Jump>) = (start, None);
        while !walk.is_over() {
            let jumps = match self.open_gap(space, &current.jumps, newest.take(), &mut walk.random)
            {
                Some(gap) => {
                    let (jump, scored) = self.nearest(space, &gap, self.target);
                    walk.search.tracker.add_scored(scored);
                    newest = Some(jump);
                    gap.filled(jump)
                }
                None => space.neighbour(&current.jumps, &mut walk.random),
            };
            let next = walk.try_board(jumps)?;
            let (now, then) = (current.score, next.score);
            if (then.traps, then.shortfall) <= (now.traps, now.shortfall) {
                current = next;
            }
        }
        Ok(())
    }
}
