//! A solo game of a given length, drawn from the law of all the games of that length.

use rand::RngExt;

use super::sparse_lu::SparseLu;
use crate::base::error::{Error, Result};
use crate::base::random::RandomStream;
use crate::base::text::{format_integer, pluralize};
use crate::model::table::{FINISHED, Move, Table};

/// Turns times states: 400 MB of chances.
const MAX_CELLS: u64 = 50_000_000;

/// Each roll as a state and a face. A face is drawn with its own chance times the chance of then
/// finishing exactly on time (the h-transform: Doob, *Bulletin de la Société Mathématique de France*
/// 85, 1957).
pub fn sample_game(
    table: &Table,
    turns: u64,
    random: &mut RandomStream,
) -> Result<Vec<(u32, usize)>> {
    let max_turns = MAX_CELLS / (table.states() as u64 + 8);
    if turns > max_turns {
        return Err(Error::input(format!(
            "on this board `--lasting` is limited to {} turns",
            format_integer(max_turns)
        )));
    }
    let hitting_times = HittingTimes::new(table, turns as usize);
    if hitting_times.probabilities[turns as usize][table.start() as usize] == 0.0 {
        return Err(Error::input(format!(
            "no game here lasts exactly {}, or its chance is too small to compute",
            pluralize(turns, "turn")
        ))
        .hint("`run --lengths -` lists the lengths that occur"));
    }
    let mut rolls: Vec<(u32, usize)> = Vec::new();
    let (mut state, mut turns_left) = (table.start(), turns as usize);
    while state != FINISHED {
        let weights: Vec<f64> = table
            .transitions(state)
            .map(|(step, p)| p * hitting_times.weight_after(step, turns_left))
            .collect();
        let face = sample_index(&weights, random);
        rolls.push((state, face));
        let step = table.moves(state)[face];
        state = step.to();
        if !step.is_again() {
            turns_left -= 1;
        }
    }
    Ok(rolls)
}

struct HittingTimes {
    /// `chances[t]` is in proportion to the chance of finishing in exactly t turns, from each state.
    probabilities: Vec<Vec<f64>>,
    /// The greatest of each of those, which is divided out so that none underflows.
    scales: Vec<f64>,
}

impl HittingTimes {
    fn new(table: &Table, turns: usize) -> Self {
        let within_turn = SparseLu::for_turn(table);
        let mut hitting_times =
            Self { probabilities: vec![vec![0.0; table.states()]], scales: vec![1.0] };
        for turns_left in 1..=turns {
            let probabilities = within_turn.expected_rewards(table, |step| {
                if step.is_again() { 0.0 } else { hitting_times.weight_after(step, turns_left) }
            });
            hitting_times
                .scales
                .push(probabilities.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
            hitting_times.probabilities.push(probabilities);
        }
        hitting_times
    }

    /// After a move that is made with `left` turns to go, this one included.
    fn weight_after(&self, step: Move, turns_left: usize) -> f64 {
        match step.to() {
            FINISHED => f64::from(turns_left == 1),
            to if step.is_again() => self.probabilities[turns_left][to as usize],
            to => self.probabilities[turns_left - 1][to as usize] / self.scales[turns_left - 1],
        }
    }
}

fn sample_index(weights: &[f64], random: &mut RandomStream) -> usize {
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
