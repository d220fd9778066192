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
/// finishing exactly on time (the h-transform: Doob, *Bulletin de la Société Mathématique de France*
/// 85, 1957).
pub fn draw(table: &Table, turns: u64, random: &mut Stream) -> Result<Vec<(u32, usize)>> {
    let most_turns = MAX_CELLS / (table.states() as u64 + 8);
    if turns > most_turns {
        return Err(Error::input(format!(
            "on this board `--lasting` is limited to {} turns",
            grouped(most_turns)
        )));
    }
    let on_time = OnTime::new(table, turns as usize);
    if on_time.chances[turns as usize][table.start() as usize] == 0.0 {
        return Err(Error::input(format!(
            "no game here lasts exactly {}, or its chance is too small to compute",
            counted(turns, "turn")
        ))
        .hint("`run --lengths -` lists the lengths that occur"));
    }
    let mut rolls: Vec<(u32, usize)> = Vec::new();
    let (mut state, mut left) = (table.start(), turns as usize);
    while state != FINISHED {
        let weights: Vec<f64> =
            table.chances(state).map(|(step, chance)| chance * on_time.after(step, left)).collect();
        let face = pick(&weights, random);
        rolls.push((state, face));
        let step = table.moves(state)[face];
        state = step.to();
        if !step.is_again() {
            left -= 1;
        }
    }
    Ok(rolls)
}

struct OnTime {
    /// `chances[t]` is in proportion to the chance of finishing in exactly t turns, from each state.
    chances: Vec<Vec<f64>>,
    /// The greatest of each of those, which is divided out so that none underflows.
    scales: Vec<f64>,
}

impl OnTime {
    fn new(table: &Table, turns: usize) -> Self {
        let within_turn = System::of_turn(table);
        let mut on_time = Self { chances: vec![vec![0.0; table.states()]], scales: vec![1.0] };
        for left in 1..=turns {
            let chances = within_turn.expect(table, |step| {
                if step.is_again() { 0.0 } else { on_time.after(step, left) }
            });
            on_time.scales.push(chances.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
            on_time.chances.push(chances);
        }
        on_time
    }

    /// After a move that is made with `left` turns to go, this one included.
    fn after(&self, step: Move, left: usize) -> f64 {
        match step.to() {
            FINISHED => f64::from(left == 1),
            to if step.is_again() => self.chances[left][to as usize],
            to => self.chances[left - 1][to as usize] / self.scales[left - 1],
        }
    }
}

fn pick(weights: &[f64], random: &mut Stream) -> usize {
    let mut rest = random.random::<f64>() * weights.iter().sum::<f64>();
    for (index, weight) in weights.iter().enumerate() {
        rest -= weight;
        if rest < 0.0 {
            return index;
        }
    }
    // Rounding has left a little over.
    weights.iter().rposition(|weight| *weight > 0.0).unwrap_or(0)
}
