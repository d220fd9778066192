//! The expected number of changes of the lead in a race between independent tokens.
//!
//! Let F_t(x) be the probability that one token is unfinished and on a square up to x after t turns.
//! When seat i of k moves in round t, all its rivals are unfinished and no further than x with the
//! probability F_t(x)ⁱ F_{t−1}(x)ᵏ⁻¹⁻ⁱ. With H_t as the sum of that over the seats, a move between the
//! squares a < b passes the best rival H_t(b − 1) − H_t(a) times on average.

use super::rules::Snakes;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::engine::distribution::OrderStatistic;
use crate::engine::power::PortablePowi;
use crate::engine::table::turn::TurnOperator;
use crate::model::simulation::Until;
use crate::model::table::{FINISHED, Table};

/// The sum stops once the game is still going with this probability, or fails at `MAX_ROUNDS`.
const TOLERANCE: f64 = 1e-15;
const MAX_ROUNDS: u32 = 200_000;

/// A long streak of extra rolls is ignored below this probability.
const NEGLIGIBLE: f64 = 1e-20;

/// One possible result of a whole turn.
struct Turn {
    from: u32,
    /// The finish is the state after the table's last.
    to: u32,
    probability: f64,
    /// H at the second of these squares, minus H at the first, counts the changes of the lead.
    passed: [u32; 2],
}

/// Returns `None` if a token can be trapped, or if the race is too long to step through.
pub fn lead_changes(
    rules: &Snakes,
    table: &Table,
    players: usize,
    cancel: &CancelToken,
) -> Result<Option<f64>> {
    if table.has_traps() {
        return Ok(None);
    }
    if players == 1 {
        return Ok(Some(0.0));
    }
    let (turns, rivals) =
        (turns(rules, table), OrderStatistic { count: players, until: Until::First });
    let (states, squares) = (table.states() + 1, rules.board().squares as usize);
    let (mut mass, mut next): (Vec<f64>, Vec<f64>) = (vec![0.0; states], vec![0.0; states]);
    let [mut cdf_before, mut cdf, mut best_rival] = [0; 3].map(|_| vec![0.0; squares]);
    mass[table.start() as usize] = 1.0;
    accumulate(rules, &mass, &mut cdf_before);
    let mut changes = 0.0;
    for _ in 0..MAX_ROUNDS {
        cancel.check()?;
        next.fill(0.0);
        for turn in &turns {
            next[turn.to as usize] += mass[turn.from as usize] * turn.probability;
        }
        accumulate(rules, &next, &mut cdf);
        for ((sum, now), before) in best_rival.iter_mut().zip(&cdf).zip(&cdf_before) {
            *sum = rivals.power_quotient(*now, *before);
        }
        let passes = |turn: &Turn| {
            let [low, high] = turn.passed.map(|square| best_rival[square as usize]);
            mass[turn.from as usize] * turn.probability * (high - low)
        };
        changes += turns.iter().map(passes).sum::<f64>();
        if cdf[squares - 1].portable_powi(players as i32) < TOLERANCE {
            return Ok(Some(changes));
        }
        std::mem::swap(&mut mass, &mut next);
        std::mem::swap(&mut cdf_before, &mut cdf);
    }
    Ok(None)
}

/// Computes F from the mass on each state.
fn accumulate(rules: &Snakes, mass: &[f64], cdf: &mut [f64]) {
    cdf.fill(0.0);
    for (state, square) in rules.resting_states() {
        cdf[square as usize] += mass[state as usize];
    }
    for square in 1..cdf.len() {
        cdf[square] += cdf[square - 1];
    }
}

fn turns(rules: &Snakes, table: &Table) -> Vec<Turn> {
    let mut turns: Vec<Turn> = Vec::new();
    let mut operator =
        table.has_extra_rolls().then(|| TurnOperator::including_traps(&table.unpruned()));
    let is_reachable = table.reachable_from(table.start());
    for (from, origin) in rules.resting_states().filter(|(state, _)| is_reachable[*state as usize])
    {
        let mut add = |to: u32, probability: f64| {
            let (to, square) = match to {
                FINISHED => (table.states() as u32, rules.board().squares),
                _ => (to, table.location(to)),
            };
            let (low, high) = (origin.min(square), origin.max(square));
            if probability > NEGLIGIBLE {
                turns.push(Turn {
                    from,
                    to,
                    probability,
                    passed: [low, high.saturating_sub(1).max(low)],
                });
            }
        };
        let Some(operator) = &mut operator else {
            table.transitions(from).for_each(|(step, probability)| add(step.to(), probability));
            continue;
        };
        operator.restart_from(from);
        add(FINISHED, operator.step());
        let mass = operator.mass();
        rules.resting_states().for_each(|(to, _)| add(to, mass[to as usize]));
    }
    turns
}
