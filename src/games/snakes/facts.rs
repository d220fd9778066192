//! What there is to know of one board for one token: its shortest games, and what each jump does.

use std::collections::HashMap;

use dashu_ratio::RBig;
use rayon::prelude::*;

use super::board::Jump;
use super::rules::{Played, Snakes};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::engine::exact::turn::Turn;
use crate::engine::exact::{Distribution, Moments, System};
use crate::engine::rational::{RationalRow, expected_rewards};
use crate::engine::routes::{Routes, fewest_turns};
use crate::model::game::Rules;
use crate::model::simulation::Seating;
use crate::model::table::{FINISHED, Table};

/// Removing a jump means solving the board again, which is done for at most this many.
pub const MOST_REMOVALS: usize = 500;

pub struct Facts {
    pub p_finish: f64,
    /// `None` if a token can be trapped.
    pub mean: Option<f64>,
    pub trap_note: Option<String>,
    pub shortest: Shortest,
    pub jumps: Vec<JumpFacts>,
}

/// The games of the fewest turns, and among those, of the fewest rolls.
pub struct Shortest {
    /// `None` if no game ends.
    pub turns: Option<u32>,
    pub count: f64,
    /// The chance of so few turns, with any number of rolls.
    pub chance: Option<f64>,
    pub routes: Vec<Vec<Played>>,
    pub has_extra_rolls: bool,
}

pub struct JumpFacts {
    pub jump: Jump,
    /// Times a game, on average.
    pub taken: f64,
    pub without: Without,
}

/// The board without one of its jumps.
#[derive(Clone, Copy, PartialEq)]
pub enum Without {
    NotSolved,
    Endless,
    Mean(f64),
}

/// Where a token is after some turns.
pub struct Whereabouts {
    pub turns: u32,
    /// For each square from 0 to the last, which stands for having finished.
    pub chances: Vec<f64>,
    pub p_trapped: f64,
}

/// `None` if a token can be trapped.
pub fn mean_turns(table: &Table, stop: &Stop) -> Result<Option<f64>> {
    if table.has_traps() {
        return Ok(None);
    }
    Ok(Some(Moments::stoppable(table, stop)?.at(table.start())[1]))
}

/// As [`mean_turns`], without rounding. Fails if the table is too large for that.
pub fn rational_mean_turns(table: &Table, stop: &Stop) -> Result<Option<RBig>> {
    let states = table.reachable();
    let row_of = |state: u32| states.partition_point(|other| *other < state) as u32;
    let share = |weight: u32| RBig::from(weight) / RBig::from(table.total_weight());
    let mut rows: Vec<RationalRow> = Vec::with_capacity(states.len());
    for state in states {
        let (mut row, mut ending) = (RationalRow::default(), 0);
        for (step, face) in table.moves(*state).iter().zip(table.faces()) {
            if step.to() != FINISHED {
                row.moves.push((row_of(step.to()), share(face.weight)));
            }
            if !step.is_again() {
                ending += face.weight;
            }
        }
        row.rewards.push(share(ending));
        rows.push(row);
    }
    Ok(expected_rewards(&rows, row_of(table.start()), stop)?.swap_remove(0))
}

impl Facts {
    /// Lists at most `routes` of the shortest games. `on_jump` is called as each jump is done.
    pub fn new(
        rules: &Snakes,
        routes: usize,
        stop: &Stop,
        on_jump: impl Fn() + Sync,
    ) -> Result<Self> {
        let table = rules.table();
        let mut distribution = Distribution::stoppable(&table, Seating::SOLO, stop)?;
        let taken = times_taken(rules, &table, stop)?;
        let jumps = rules.board().jumps.par_iter().map(|&jump| {
            let without = without(rules, jump, stop)?;
            on_jump();
            Ok(JumpFacts { jump, taken: taken.get(&jump.source).copied().unwrap_or(0.0), without })
        });
        let facts = Self {
            p_finish: distribution.finish_chance(),
            mean: mean_turns(&table, stop)?,
            trap_note: rules.trap_note(&table),
            shortest: Shortest::new(rules, &mut distribution, routes),
            jumps: jumps.collect::<Result<_>>()?,
        };
        stop.check()?;
        Ok(facts)
    }
}

fn without(rules: &Snakes, jump: Jump, stop: &Stop) -> Result<Without> {
    let mut others = rules.board().jumps.clone();
    if others.len() > MOST_REMOVALS {
        return Ok(Without::NotSolved);
    }
    others.retain(|other| *other != jump);
    let mean = mean_turns(&rules.with_jumps(others).table(), stop)?;
    Ok(mean.map_or(Without::Endless, Without::Mean))
}

/// By the jump's source.
fn times_taken(rules: &Snakes, table: &Table, stop: &Stop) -> Result<HashMap<u32, f64>> {
    let mut visits: Vec<f64> = vec![0.0; table.states()];
    visits[table.start() as usize] = 1.0;
    System::stoppable(table, stop)?.count_visits(&mut visits);
    let mut taken: HashMap<u32, f64> = HashMap::new();
    for state in table.live() {
        for (face, (_, chance)) in table.chances(state).enumerate() {
            for jump in rules.played(state, face).jumps {
                *taken.entry(jump.source).or_default() += visits[state as usize] * chance;
            }
        }
    }
    Ok(taken)
}

impl Shortest {
    fn new(rules: &Snakes, distribution: &mut Distribution<'_>, listed: usize) -> Self {
        let table = rules.table_of_routes();
        let (turns, all) = (fewest_turns(&table), Routes::new(&table));
        let mut routes: Vec<Vec<Played>> = Vec::new();
        for moves in all.list(listed) {
            routes.push(moves.into_iter().map(|(state, face)| rules.played(state, face)).collect());
        }
        Self {
            turns,
            count: all.count().min(f64::MAX),
            chance: turns.and_then(|turns| distribution.chance(turns.into())),
            routes,
            has_extra_rolls: table.has_extra_rolls(),
        }
    }
}

impl Whereabouts {
    pub fn after(turns: u32, rules: &Snakes, table: &Table, stop: &Stop) -> Result<Self> {
        let squares = rules.board().squares as usize;
        let mut turn = Turn::following(&table.unpruned());
        let mut after = Self { turns, chances: vec![0.0; squares + 1], p_trapped: 0.0 };
        for _ in 0..turns {
            after.chances[squares] += turn.play();
            stop.check()?;
        }
        for (state, square) in rules.resting_states() {
            let chance = turn.mass()[state as usize];
            after.chances[square as usize] += chance;
            if table.is_trapped(state) {
                after.p_trapped += chance;
            }
        }
        Ok(after)
    }
}

/// One turn's chances to go from each state between turns to each other one.
pub struct Transitions {
    turn: Turn,
    /// The squares from 0 to the last, and then those on which a token waits to miss its turn.
    pub squares: Vec<u32>,
    /// The table's state for each of them.
    states: Vec<u32>,
}

impl Transitions {
    pub fn new(rules: &Snakes, table: &Table) -> Self {
        let (mut states, mut squares): (Vec<u32>, Vec<u32>) = rules.resting_states().unzip();
        let last = rules.board().squares;
        states.insert(last as usize, FINISHED);
        squares.insert(last as usize, last);
        Self { turn: Turn::following(&table.unpruned()), squares, states }
    }

    /// The last square keeps its tokens.
    pub fn row(&mut self, index: usize) -> Vec<f64> {
        if self.states[index] == FINISHED {
            return self.states.iter().map(|to| f64::from(*to == FINISHED)).collect();
        }
        self.turn.restart_from(self.states[index]);
        let finished = self.turn.play();
        let chance =
            |to: u32| if to == FINISHED { finished } else { self.turn.mass()[to as usize] };
        self.states.iter().map(|to| chance(*to)).collect()
    }
}
