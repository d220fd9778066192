//! A solo game of a given length, drawn from the law of all the games of that length.

use rand::RngExt;

use super::system::System;
use crate::base::error::{Error, Result};
use crate::base::stream::Stream;
use crate::base::words::{counted, grouped};
use crate::model::table::{FINISHED, Move, Table};

/// Turns times states: 400 MB of chances.
const MAX_CELLS: u64 = 50_000_000;

/// Each roll as a state and a face. A face is drawn with its own chance times the chance of then
/// finishing exactly on time (Doob's transform).
pub fn draw(table: &Table, turns: u64, random: &mut Stream) -> Result<Vec<(u32, usize)>> {
    let most_turns = MAX_CELLS / (table.states() as u64 + 8);
    if turns > most_turns {
        return Err(Error::input(format!(
            "on this board `--lasting` is limited to {} turns",
            grouped(most_turns)
        )));
    }
    let within_turn = System::of_turn(table);
    // on_time[t] is in proportion to the chance of finishing in exactly t turns, from each state.
    let mut on_time: Vec<Vec<f64>> = vec![vec![0.0; table.states()]];
    let mut scales: Vec<f64> = vec![1.0];
    let ending = |on_time: &[Vec<f64>], scales: &[f64], left: usize, step: Move| match step.to {
        FINISHED => f64::from(left == 1),
        _ if step.again => 0.0,
        to => on_time[left - 1][to as usize] / scales[left - 1],
    };
    for left in 1..=turns as usize {
        let chances = within_turn.expect(table, |step| ending(&on_time, &scales, left, step));
        scales.push(chances.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
        on_time.push(chances);
    }
    if on_time[turns as usize][table.start as usize] == 0.0 {
        return Err(Error::input(format!(
            "no game here lasts exactly {}, or its chance is too small to compute",
            counted(turns, "turn")
        ))
        .hint("`run --lengths -` lists the lengths that occur"));
    }
    let mut rolls: Vec<(u32, usize)> = Vec::new();
    let (mut state, mut left) = (table.start, turns as usize);
    while state != FINISHED {
        let weight = |(step, chance): (Move, f64)| {
            chance
                * if step.again {
                    on_time[left][step.to as usize]
                } else {
                    ending(&on_time, &scales, left, step)
                }
        };
        let weights: Vec<f64> = table.chances(state).map(weight).collect();
        let mut pick = random.random::<f64>() * weights.iter().sum::<f64>();
        let last_possible = weights.iter().rposition(|weight| *weight > 0.0).unwrap_or(0);
        let passes = |weight: &f64| {
            pick -= weight;
            pick < 0.0
        };
        let face = weights.iter().position(passes).unwrap_or(last_possible);
        rolls.push((state, face));
        let step = table.moves(state)[face];
        (state, left) = (step.to, left - usize::from(!step.again));
    }
    Ok(rolls)
}
