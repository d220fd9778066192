//! Exact analysis of one Snakes & Ladders board, for independent players.

use std::sync::Arc;

use super::model::{Model, Unsolved};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::engine::distribution::{Distribution, Statistics};
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::{
    BoardStats, PlayingTime, PositionDistribution, TransitionMatrix,
};
use crate::model::game::TabularRules;
use crate::model::params::MAX_STATES_LIMIT;
use crate::model::simulation::Seating;
use crate::model::table::Table;

pub struct BoardAnalysis<'a> {
    rules: &'a Snakes,
    table: Arc<Table>,
    model: Model,
}

/// The statistics for one number of players, in a game that ends with the first finisher.
pub struct PlayerCountStats {
    pub players: usize,
    pub statistics: Statistics,
    /// Whether a quantile is missing because rounding error makes it ambiguous.
    pub has_ambiguous_quantile: bool,
}

impl PlayerCountStats {
    pub fn playing_time(&self) -> PlayingTime {
        let rounds = self.statistics.mean.unwrap_or(f64::INFINITY);
        PlayingTime { players: self.players, rounds, minutes: None }
    }
}

impl<'a> BoardAnalysis<'a> {
    pub fn new(rules: &'a Snakes) -> Self {
        let table = Arc::new(rules.table());
        Self { rules, model: Model::independent(Arc::clone(&table)), table }
    }

    fn distribution(&self, players: usize, cancel: &CancelToken) -> Result<Distribution<'_>> {
        let seating = Seating { players, ..Seating::SOLO };
        self.model
            .distribution_for(seating, MAX_STATES_LIMIT, cancel)?
            .map_err(Unsolved::into_error)
    }

    /// See [`BoardStats::new`].
    pub fn stats(
        &self,
        routes: usize,
        cancel: &CancelToken,
        on_jump: impl Fn() + Sync,
    ) -> Result<BoardStats> {
        let mut solo = self.distribution(1, cancel)?;
        BoardStats::new(self.rules, &self.table, &mut solo, routes, cancel, on_jump)
    }

    pub fn for_players(&self, players: usize, cancel: &CancelToken) -> Result<PlayerCountStats> {
        let mut distribution = self.distribution(players, cancel)?;
        let statistics = distribution.statistics();
        cancel.check()?;
        let has_ambiguous_quantile = distribution.has_ambiguous_quantile();
        Ok(PlayerCountStats { players, statistics, has_ambiguous_quantile })
    }

    pub fn positions_after(
        &self,
        turns: u32,
        cancel: &CancelToken,
    ) -> Result<PositionDistribution> {
        self.check_turns_end()?;
        PositionDistribution::after(turns, self.rules, &self.table, cancel)
    }

    pub fn transition_matrix(&self) -> Result<TransitionMatrix> {
        self.check_turns_end()?;
        Ok(TransitionMatrix::new(self.rules, &self.table))
    }

    /// Fails if a turn can go on for ever, in which case neither the positions between turns nor
    /// the one-turn transition matrix is defined.
    pub fn check_turns_end(&self) -> Result<()> {
        let always_rolls_again = self.table.faces().len() == 1 && self.rules.house().extra_roll;
        if always_rolls_again || self.table.has_endless_turns() {
            return Err(Error::input(
                "with this die every roll earns another, so no turn ends before the game does",
            ));
        }
        Ok(())
    }
}
