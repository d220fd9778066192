//! Exact analysis of one Snakes & Ladders board, for independent players.

use std::sync::Arc;

use super::model::{Model, Unsolved};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::text::format_integer;
use crate::engine::distribution::{Distribution, Statistics};
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::{
    BoardStats, PlayingTime, PositionDistribution, TransitionMatrix, on_demand, rolls_by_square,
    turns_left_by_square,
};
use crate::model::game::{OnDemand, TabularRules};
use crate::model::params::MAX_STATES_LIMIT;
use crate::model::simulation::Seating;
use crate::model::table::Table;

/// The sum for a race stops once this much probability is undecided, or fails after so many rounds.
const RACE_TOLERANCE: f64 = 1e-14;
const MAX_RACE_ROUNDS: u32 = 10_000_000;

pub struct BoardAnalysis<'a> {
    rules: &'a Snakes,
    table: Arc<Table>,
    model: Model,
}

/// The statistics for one number of players, in a game that ends with the first finisher.
pub struct PlayerCountStats {
    pub players: usize,
    pub statistics: Statistics,
    pub lead_changes: Option<f64>,
    pub least_used_jump: Option<f64>,
    /// Whether a quantile is missing because rounding error makes it ambiguous.
    pub has_ambiguous_quantile: bool,
}

impl PlayerCountStats {
    pub fn playing_time(&self, minutes_per_turn: Option<f64>) -> PlayingTime {
        let rounds = self.statistics.mean.unwrap_or(f64::INFINITY);
        let minutes = self
            .statistics
            .mean_turns
            .zip(minutes_per_turn)
            .map(|(turns, minutes)| turns * minutes);
        PlayingTime { players: self.players, rounds, minutes }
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
        let seating = Seating { players, ..Seating::SOLO };
        let value = |column: OnDemand| on_demand(column, self.rules, &self.table, seating, cancel);
        let (lead_changes, least_used_jump) =
            (value(OnDemand::LeadChanges)?, value(OnDemand::LeastUsedJump)?);
        Ok(PlayerCountStats {
            players,
            statistics,
            lead_changes,
            least_used_jump,
            has_ambiguous_quantile,
        })
    }

    /// Each seat's probability of finishing first, from these squares with the first seat to move.
    pub fn win_probabilities(&self, squares: &[u32], cancel: &CancelToken) -> Result<Vec<f64>> {
        let rules: Vec<Snakes> =
            squares.iter().map(|square| self.rules.starting_on(*square)).collect();
        let analyses: Vec<BoardAnalysis<'_>> = rules.iter().map(BoardAnalysis::new).collect();
        let mut tokens: Vec<Distribution<'_>> =
            analyses.iter().map(|it| it.distribution(1, cancel)).collect::<Result<_>>()?;
        let p_endless: f64 =
            tokens.iter().map(|token| 1.0 - token.finish_probability().unwrap_or(1.0)).product();
        let too_long = || {
            Error::failed(format!(
                "this race is still undecided after {} rounds",
                format_integer(MAX_RACE_ROUNDS)
            ))
        };
        let (mut wins, mut unfinished): (Vec<f64>, Vec<f64>) =
            (vec![0.0; squares.len()], vec![1.0; squares.len()]);
        for round in (1..=MAX_RACE_ROUNDS).map(f64::from) {
            for (seat, token) in tokens.iter_mut().enumerate() {
                let probabilities = token.pmf(round).zip(token.sf(round));
                cancel.check()?;
                let (finishing, later) = probabilities.ok_or_else(too_long)?;
                unfinished[seat] = finishing;
                wins[seat] += unfinished.iter().product::<f64>();
                unfinished[seat] = later;
            }
            if unfinished.iter().product::<f64>()
                <= p_endless * (1.0 + 1e3 * RACE_TOLERANCE) + RACE_TOLERANCE
            {
                // If someone is certain to finish, dividing by the sum removes the truncation error.
                let total: f64 = if p_endless == 0.0 { wins.iter().sum() } else { 1.0 };
                return Ok(wins.iter().map(|p| p / total).collect());
            }
        }
        Err(too_long())
    }

    /// See [`rolls_by_square`].
    pub fn visits(&self, cancel: &CancelToken) -> Result<Vec<Option<f64>>> {
        rolls_by_square(self.rules, &self.table, cancel)
    }

    /// See [`turns_left_by_square`].
    pub fn turns_left(&self, cancel: &CancelToken) -> Result<Vec<Option<f64>>> {
        match self.rules.trap_note(&self.table) {
            Some(trap) => {
                Err(Error::input(format!("the turns that are left are infinite, because {trap}")))
            }
            None => turns_left_by_square(self.rules, &self.table, cancel),
        }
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
