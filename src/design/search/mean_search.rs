//! A local search for a target on one token's mean. Each step removes a jump, and adds the
//! different jump that brings the mean closest to the target.

use super::fundamental::FundamentalMatrix;
use super::score::ScoredBoard;
use super::space::{SearchSpace, random_index};
use super::walk::Walk;
use crate::base::error::Result;
use crate::base::random::RandomStream;
use crate::design::layout::RULE_WEIGHT;
use crate::games::snakes::board::Jump;
use crate::games::snakes::rules::Snakes;

/// The cost of a try is quadratic in the number of squares, and is 0.1 s at this size.
const MAX_SQUARES: u32 = 1024;

/// On average, one step in this many begins with a random change, so that a walk cannot cycle.
const STEPS_PER_PERTURBATION: usize = 8;

pub struct MeanSearch {
    pub target: f64,
    pub start: u32,
    /// The rules on a board without jumps. `empty` is their fundamental matrix.
    pub bare_rules: Snakes,
    pub empty: FundamentalMatrix,
}

/// A board with one jump removed.
pub struct Gap {
    pub jumps: Vec<Jump>,
    pub removed: Jump,
    /// The kind of the replacement: `Some(true)` for a snake, `Some(false)` for a ladder, or
    /// either.
    pub kind: Option<bool>,
    pub fundamental: FundamentalMatrix,
}

impl Gap {
    pub fn filled(&self, jump: Jump) -> Vec<Jump> {
        let mut jumps = self.jumps.clone();
        jumps.insert(jumps.partition_point(|other| *other < jump), jump);
        jumps
    }
}

impl MeanSearch {
    /// Returns `None` if the board is too large, or under rules where adding a jump is not a simple
    /// rank-one update.
    pub fn new(rules: &Snakes, target: f64) -> Option<Self> {
        let (board, house) = (rules.board(), rules.house());
        let is_chained = house.chain && !board.jumps.is_empty();
        if house.forfeit_after.is_some() || is_chained || !board.special.is_empty() {
            return None;
        }
        if board.squares > MAX_SQUARES {
            return None;
        }
        let bare_rules = rules.with_jumps(Vec::new());
        let empty = FundamentalMatrix::until_beyond(&bare_rules, board.squares - 1)?;
        Some(Self { target, start: house.start, bare_rules, empty })
    }

    /// Removes a random jump, other than `newest` and the original board's jumps.
    pub fn open_gap(
        &self,
        space: &SearchSpace,
        jumps: &[Jump],
        newest: Option<Jump>,
        rng: &mut RandomStream,
    ) -> Option<Gap> {
        let mut jumps = jumps.to_vec();
        if random_index(rng, STEPS_PER_PERTURBATION) == 0 {
            jumps = space.tidy_neighbour(&jumps, rng);
        }
        let removable: Vec<usize> = (0..jumps.len())
            .filter(|index| !space.is_original(jumps[*index]) && Some(jumps[*index]) != newest)
            .collect();
        let removed = jumps.remove(*removable.get(random_index(rng, removable.len().max(1)))?);
        let kind = space.has_fixed_kinds().then_some(removed.is_snake());
        Some(Gap { fundamental: self.empty.with_jumps(&jumps)?, jumps, removed, kind })
    }

    /// Returns the new jump that brings the mean closest to `wanted` without spoiling the layout,
    /// and the number of jumps scored.
    pub fn best_filling(&self, space: &SearchSpace, gap: &Gap, wanted: f64) -> (Jump, u64) {
        let (mut nearest, mut min_error) = (gap.removed, f64::INFINITY);
        let Gap { fundamental, jumps, kind, .. } = gap;
        let layout = space.layout.as_ref().map(|it| (it, it.untidiness(&gap.filled(gap.removed))));
        let is_tidy = |jump: Jump| {
            layout.is_none_or(|(layout, limit)| {
                (limit >= RULE_WEIGHT || layout.allows_shape(jump))
                    && layout.is_within(&gap.filled(jump), limit)
            })
        };
        let scored = fundamental.for_each_addition(space, jumps, *kind, |jump, factor| {
            let error = (fundamental.updated_entry(&fundamental.turns, self.start, jump, factor)
                - wanted)
                .abs();
            if error < min_error && jump != gap.removed && is_tidy(jump) {
                (nearest, min_error) = (jump, error);
            }
        });
        (nearest, scored)
    }

    pub fn walk(&self, walk: &mut Walk<'_>, start: ScoredBoard) -> Result<()> {
        let space = walk.search.space;
        let (mut current, mut newest): (ScoredBoard, Option<Jump>) = (start, None);
        while !walk.is_over() {
            let jumps = match self.open_gap(space, &current.jumps, newest.take(), &mut walk.rng) {
                Some(gap) => {
                    let (jump, scored) = self.best_filling(space, &gap, self.target);
                    walk.search.progress.boards_scored.add(scored as f64);
                    newest = Some(jump);
                    gap.filled(jump)
                }
                None => space.tidy_neighbour(&current.jumps, &mut walk.rng),
            };
            let next = walk.try_board(jumps)?;
            let (now, then) = (current.score, next.score);
            if (then.traps, then.violation, then.layout) <= (now.traps, now.violation, now.layout) {
                current = next;
            }
        }
        Ok(())
    }
}
