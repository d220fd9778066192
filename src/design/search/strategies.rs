//! Chooses each walk's method: annealing, the mean search, or the search over openings.

use super::anneal::{Focus, HOT_ACCEPTANCE, WARM_ACCEPTANCE, anneal};
use super::mean_search::MeanSearch;
use super::openings::Openings;
use super::partition::Partition;
use super::score::{Score, ScoredBoard};
use super::task::Search;
use super::walk::Walk;
use crate::base::error::{Kind, Result};

/// Pairs of a number of tries without meeting the target, and the number of openings to sample
/// then. Sampling takes about as long as the preceding tries did.
const OPENING_SCHEDULE: [(u64, usize); 3] = [(400, 1 << 16), (1500, 1 << 18), (6000, 1 << 20)];

/// The specialised methods for a target on one token's mean, where they apply. Annealing handles
/// every objective and keeps no state here.
pub struct Strategies {
    mean_search: Option<MeanSearch>,
    partition: Option<Partition>,
    openings: Option<Openings>,
    draws: usize,
}

impl Strategies {
    pub fn new(search: &Search<'_>) -> Self {
        let mean_search =
            search.objective.target_mean().and_then(|target| MeanSearch::new(search.rules, target));
        // An opening crowds its jumps into the first squares, which the layout rules forbid.
        let may_crowd = mean_search.as_ref().filter(|_| search.space.layout.is_none());
        let partition = may_crowd.and_then(|mean_search| Partition::new(search.space, mean_search));
        Self { mean_search, partition, openings: None, draws: 0 }
    }

    pub fn has_mean_search(&self) -> bool {
        self.mean_search.is_some()
    }

    /// Samples a larger set of openings if `tries` has reached the next step of the schedule.
    pub fn prepare(&mut self, tries: u64, seed: u64) {
        if let (Some(mean_search), Some(partition)) = (&self.mean_search, &self.partition)
            && let Some((after, count)) = OPENING_SCHEDULE.get(self.draws)
            && tries >= *after
        {
            // Drop the old openings first, to lower the peak memory use.
            self.openings = None;
            self.openings = Openings::new(partition, mean_search, *count, seed);
            self.draws += 1;
        }
    }

    /// Returns the walk's best board, which may be its initial one.
    pub fn run_walk(&self, mut walk: Walk<'_>, index: u64) -> Result<ScoredBoard> {
        match self.dispatch(&mut walk, index % 8) {
            Err(error) if error.kind() != Kind::Interrupted => Err(error),
            _ => Ok(walk.best),
        }
    }

    /// `role` is from 0 to 7. Even roles continue from the best board, and odd ones restart from a
    /// random one. Roles 0 and 1 always anneal, because only annealing optimises the requirements
    /// and the crossings. Once there are openings, roles 3 to 7 use those instead. While the best board
    /// breaks a requirement or a layout rule, most roles work on those.
    fn dispatch(&self, walk: &mut Walk<'_>, role: u64) -> Result<()> {
        if walk.is_over() {
            return Ok(());
        }
        let best = walk.best.score;
        let has_min_cost = walk.search.has_min_cost(&best);
        let has_layout = walk.search.space.layout.is_some();
        let needs_repair = has_layout && (!best.is_acceptable() || best.layout > 0.0);
        let first_role = if needs_repair { 6 } else { 2 };
        let mean_search = self.mean_search.as_ref().filter(|_| role >= first_role && !has_min_cost);
        if let (Some(mean_search), Some(partition), Some(openings)) =
            (mean_search, &self.partition, &self.openings)
            && role > 2
        {
            return openings.walk(walk, partition, mean_search);
        }
        let (mut start, mut initial_acceptance) = (walk.best.clone(), WARM_ACCEPTANCE);
        if role % 2 == 1
            && let Some(jumps) = walk.search.space.random_board(&mut walk.rng)
        {
            (start, initial_acceptance) = (walk.try_board(jumps)?, HOT_ACCEPTANCE);
        }
        if let Some(mean_search) = mean_search {
            return mean_search.walk(walk, start);
        }
        let Score { layout, cost, crossings, .. } = best;
        let focus = match role {
            1 | 3 | 5 | 7 if needs_repair => Focus::Constraints,
            _ if !best.is_acceptable() => Focus::Feasibility,
            0 | 4 if needs_repair => Focus::Layout,
            _ if has_min_cost || (role == 0 && crossings > 0) => Focus::Crossings { layout, cost },
            _ => Focus::Cost { layout },
        };
        anneal(walk, start, focus, initial_acceptance)
    }
}
