//! Which method each walk follows.

use super::aim::Aim;
use super::anneal::{Focus, HOT, WARM, anneal};
use super::division::Division;
use super::openings::Openings;
use super::score::Scored;
use super::task::Search;
use super::walk::Walk;
use crate::base::error::{Kind, Result};

/// After so many tries that have not met the target, so many openings are drawn. Drawing them takes
/// about as long as the tries before did.
const OPENINGS: [(u64, usize); 3] = [(400, 1 << 16), (1500, 1 << 18), (6000, 1 << 20)];

/// Annealing serves every wish. These are for a target for one token's mean, where they apply.
pub struct Methods {
    aim: Option<Aim>,
    division: Option<Division>,
    openings: Option<Openings>,
    draws: usize,
}

impl Methods {
    pub fn new(search: &Search<'_>) -> Self {
        let aim = search.judge.target_mean().and_then(|target| Aim::new(search.rules, target));
        let division = aim.as_ref().and_then(|aim| Division::new(search.space, aim));
        Self { aim, division, openings: None, draws: 0 }
    }

    pub fn can_aim(&self) -> bool {
        self.aim.is_some()
    }

    /// Draws more openings, if so many tries have earned them.
    pub fn prepare(&mut self, tries: u64, seed: u64) {
        if let (Some(aim), Some(division)) = (&self.aim, &self.division)
            && let Some((after, count)) = OPENINGS.get(self.draws)
            && tries >= *after
        {
            // The old ones are dropped first, to save memory.
            self.openings = None;
            self.openings = Openings::new(division, aim, *count, seed);
            self.draws += 1;
        }
    }

    /// Gives the walk's best board, which may be the one that it began with.
    pub fn go(&self, mut walk: Walk<'_>, index: u64) -> Result<Scored> {
        match self.follow(&mut walk, index % 8) {
            Err(error) if error.kind() != Kind::Interrupted => Err(error),
            _ => Ok(walk.best),
        }
    }

    /// Of each eight walks, the even ones go on from the best board and the odd ones start anew.
    /// Two always anneal, since only that heeds the requirements and the crossings.
    fn follow(&self, walk: &mut Walk<'_>, role: u64) -> Result<()> {
        if walk.is_over() {
            return Ok(());
        }
        let best = walk.best.score;
        let has_least_cost = walk.search.has_least_cost(&best);
        let aim = self.aim.as_ref().filter(|_| role >= 2 && !has_least_cost);
        if let (Some(aim), Some(division), Some(openings)) = (aim, &self.division, &self.openings)
            && role > 2
        {
            return openings.walk(walk, division, aim);
        }
        let (mut start, mut first_share) = (walk.best.clone(), WARM);
        if role % 2 == 1
            && let Some(jumps) = walk.search.space.random_board(&mut walk.random)
        {
            (start, first_share) = (walk.try_board(jumps)?, HOT);
        }
        if let Some(aim) = aim {
            return aim.walk(walk, start);
        }
        let focus = if !best.is_acceptable() {
            Focus::Shortfall
        } else if has_least_cost || (role == 0 && best.crossings > 0) {
            Focus::Crossings { cost: best.cost }
        } else {
            Focus::Cost
        };
        anneal(walk, start, focus, first_share)
    }
}
