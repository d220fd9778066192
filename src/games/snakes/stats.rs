//! Exact statistics of one board for one token: the shortest games, the effect of each jump, the
//! distribution of positions, and the transition matrix.

use dashu_ratio::RBig;
use rayon::prelude::*;

use super::board::Jump;
use super::lead::lead_changes;
use super::rules::{RollOutcome, Snakes};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::engine::chain::fraction;
use crate::engine::distribution::Distribution;
use crate::engine::rational::MAX_STATES;
use crate::engine::routes::{ShortestRoutes, min_turns};
use crate::engine::table::turn::TurnOperator;
use crate::engine::table::{Moments, SparseLu};
use crate::model::explore::explore;
use crate::model::game::{OnDemand, TabularRules};
use crate::model::joint::JointProcess;
use crate::model::simulation::Seating;
use crate::model::table::{FINISHED, Table};

/// The expected length of a game, as shown on the printed page.
pub struct PlayingTime {
    pub players: usize,
    pub rounds: f64,
    pub minutes: Option<f64>,
}

/// Each removal solves the board again, so removals are skipped on a board with more jumps.
pub const MAX_REMOVALS: usize = 500;

pub struct BoardStats {
    pub p_finish: f64,
    /// `None` if a token can be trapped.
    pub mean: Option<f64>,
    pub trap_note: Option<String>,
    pub shortest: ShortestGames,
    pub jumps: Vec<JumpStats>,
}

/// The games with the fewest turns and, among those, the fewest rolls.
pub struct ShortestGames {
    /// `None` if no game ends.
    pub turns: Option<u32>,
    pub count: f64,
    /// The probability of finishing in the minimum number of turns, with any number of rolls.
    pub probability: Option<f64>,
    pub routes: Vec<Vec<RollOutcome>>,
    pub has_extra_rolls: bool,
}

pub struct JumpStats {
    pub jump: Jump,
    /// The expected number of times that the jump is taken in a game.
    pub taken: f64,
    pub without: MeanWithout,
}

impl JumpStats {
    /// The mean length without this jump, if it is known and finite.
    pub fn mean_without(&self) -> Option<f64> {
        match self.without {
            MeanWithout::Mean(mean) => Some(mean),
            MeanWithout::NotSolved | MeanWithout::Infinite => None,
        }
    }
}

/// The mean length of the game when one jump is removed.
#[derive(Clone, Copy, PartialEq)]
pub enum MeanWithout {
    NotSolved,
    Infinite,
    Mean(f64),
}

/// The distribution of a token's square after `turns` turns.
pub struct PositionDistribution {
    pub turns: u32,
    /// Indexed by square. The last entry is the probability of having finished.
    pub probabilities: Vec<f64>,
    pub p_trapped: f64,
}

/// Returns the expected number of turns, or `None` if a token can be trapped.
pub fn mean_turns(table: &Table, cancel: &CancelToken) -> Result<Option<f64>> {
    if table.has_traps() {
        return Ok(None);
    }
    Ok(Some(Moments::new(table, cancel)?.at(table.start())[1]))
}

/// Like [`mean_turns`], but in exact rational arithmetic. Fails if the table is too large.
pub fn rational_mean_turns(table: &Table, cancel: &CancelToken) -> Result<Option<RBig>> {
    let mut token = JointProcess::from_table(table, Seating::SOLO);
    let chain = explore(&mut token, MAX_STATES as u64, cancel)?.chain.map_err(Error::input)?;
    Ok(fraction::expected_totals(&chain, cancel)?.swap_remove(0))
}

impl BoardStats {
    /// How much longer the game is on average without `jump`.
    pub fn mean_change(&self, jump: &JumpStats) -> Option<f64> {
        Some(jump.mean_without()? - self.mean?)
    }

    /// `table` and `distribution` must describe one token under `rules`. At most `routes` shortest
    /// games are listed, and `on_jump` is called after each jump, to report progress.
    pub fn new(
        rules: &Snakes,
        table: &Table,
        distribution: &mut Distribution<'_>,
        routes: usize,
        cancel: &CancelToken,
        on_jump: impl Fn() + Sync,
    ) -> Result<Self> {
        let taken = times_taken(rules, table, cancel)?;
        let jumps = rules.board().jumps.par_iter().zip(taken).map(|(&jump, taken)| {
            let without = solve_without(rules, jump, cancel)?;
            on_jump();
            Ok(JumpStats { jump, taken, without })
        });
        let stats = Self {
            p_finish: distribution.finish_probability().unwrap_or(f64::NAN),
            mean: mean_turns(table, cancel)?,
            trap_note: rules.trap_note(table),
            shortest: ShortestGames::new(rules, distribution, routes),
            jumps: jumps.collect::<Result<_>>()?,
        };
        cancel.check()?;
        Ok(stats)
    }
}

fn solve_without(rules: &Snakes, jump: Jump, cancel: &CancelToken) -> Result<MeanWithout> {
    let mut others = rules.board().jumps.clone();
    if others.len() > MAX_REMOVALS {
        return Ok(MeanWithout::NotSolved);
    }
    others.retain(|other| *other != jump);
    let mean = mean_turns(&rules.with_jumps(others).table(), cancel)?;
    Ok(mean.map_or(MeanWithout::Infinite, MeanWithout::Mean))
}

/// The expected number of rolls from each state, while the token can still finish.
fn expected_visits(table: &Table, cancel: &CancelToken) -> Result<Vec<f64>> {
    let mut visits: Vec<f64> = vec![0.0; table.states()];
    visits[table.start() as usize] = 1.0;
    SparseLu::for_game(table, cancel)?.expected_visits(&mut visits);
    Ok(visits)
}

/// Returns the expected number of uses of each of the board's jumps. This is the sum, over the moves
/// that take the jump, of the state's expected visits times the move's probability.
pub fn times_taken(rules: &Snakes, table: &Table, cancel: &CancelToken) -> Result<Vec<f64>> {
    let (visits, jumps) = (expected_visits(table, cancel)?, &rules.board().jumps);
    let mut taken: Vec<f64> = vec![0.0; jumps.len()];
    for state in table.live() {
        for (face, (_, probability)) in table.transitions(state).enumerate() {
            for jump in rules.roll_outcome(state, face).jumps {
                taken[jumps.partition_point(|other| *other < jump)] +=
                    visits[state as usize] * probability;
            }
        }
    }
    Ok(taken)
}

/// `table` must be that of `rules`.
pub fn on_demand(
    column: OnDemand,
    rules: &Snakes,
    table: &Table,
    seating: Seating,
    cancel: &CancelToken,
) -> Result<Option<f64>> {
    match column {
        OnDemand::LeadChanges if seating.bump => Ok(None),
        OnDemand::LeadChanges => lead_changes(rules, table, seating.players, cancel),
        OnDemand::LeastUsedJump => {
            Ok(times_taken(rules, table, cancel)?.into_iter().reduce(f64::min))
        }
    }
}

/// For each square below the last, the expected number of rolls that a token makes from it.
pub fn rolls_by_square(
    rules: &Snakes,
    table: &Table,
    cancel: &CancelToken,
) -> Result<Vec<Option<f64>>> {
    let visits = expected_visits(table, cancel)?;
    let mut rolls: Vec<Option<f64>> = vec![None; rules.board().squares as usize];
    for state in table.live() {
        if let Some(square) = rules.rolling_square(state) {
            *rolls[square as usize].get_or_insert(0.0) += visits[state as usize];
        }
    }
    Ok(rolls)
}

/// For each square below the last that a token can reach, the expected turns to finish from it.
/// The table must have no traps.
pub fn turns_left_by_square(
    rules: &Snakes,
    table: &Table,
    cancel: &CancelToken,
) -> Result<Vec<Option<f64>>> {
    let (moments, is_reachable) =
        (Moments::new(table, cancel)?, table.reachable_from(table.start()));
    Ok((0..rules.board().squares)
        .map(|square| is_reachable[square as usize].then(|| moments.at(square)[1]))
        .collect())
}

impl ShortestGames {
    fn new(rules: &Snakes, distribution: &mut Distribution<'_>, max_routes: usize) -> Self {
        let table = rules.route_table();
        let (turns, all) = (min_turns(&table), ShortestRoutes::new(&table));
        let mut routes: Vec<Vec<RollOutcome>> = Vec::new();
        for moves in all.list(max_routes) {
            routes.push(
                moves.into_iter().map(|(state, face)| rules.roll_outcome(state, face)).collect(),
            );
        }
        Self {
            turns,
            count: all.count().min(f64::MAX),
            probability: turns.and_then(|turns| distribution.pmf(turns.into())),
            routes,
            has_extra_rolls: table.has_extra_rolls(),
        }
    }
}

impl PositionDistribution {
    pub fn after(turns: u32, rules: &Snakes, table: &Table, cancel: &CancelToken) -> Result<Self> {
        let squares = rules.board().squares as usize;
        let mut turn = TurnOperator::including_traps(&table.unpruned());
        let mut after = Self { turns, probabilities: vec![0.0; squares + 1], p_trapped: 0.0 };
        for _ in 0..turns {
            after.probabilities[squares] += turn.step();
            cancel.check()?;
        }
        let mass = turn.mass();
        for (state, square) in rules.resting_states() {
            let probability = mass[state as usize];
            after.probabilities[square as usize] += probability;
            if table.is_trapped(state) {
                after.p_trapped += probability;
            }
        }
        Ok(after)
    }
}

/// The one-turn transition matrix, over the states that a token can be in between turns.
pub struct TransitionMatrix {
    turn: TurnOperator,
    /// The square of each row: 0 to the last, followed by the waiting state of each `miss_turn`
    /// square.
    pub squares: Vec<u32>,
    /// The table's state for each entry of `squares`.
    states: Vec<u32>,
}

impl TransitionMatrix {
    pub fn new(rules: &Snakes, table: &Table) -> Self {
        let (mut states, mut squares): (Vec<u32>, Vec<u32>) = rules.resting_states().unzip();
        let last = rules.board().squares;
        states.insert(last as usize, FINISHED);
        squares.insert(last as usize, last);
        Self { turn: TurnOperator::including_traps(&table.unpruned()), squares, states }
    }

    /// Computes one row. The last square is an absorbing state.
    pub fn row(&mut self, index: usize) -> Vec<f64> {
        if self.states[index] == FINISHED {
            return self.states.iter().map(|to| f64::from(*to == FINISHED)).collect();
        }
        self.turn.restart_from(self.states[index]);
        let finished = self.turn.step();
        let mass = self.turn.mass();
        let probability = |to: u32| if to == FINISHED { finished } else { mass[to as usize] };
        self.states.iter().map(|to| probability(*to)).collect()
    }
}
