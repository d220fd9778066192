//! Samples a one-player game conditioned on its length, for `play --lasting`.

use rand::RngExt;

use super::sparse_lu::SparseLu;
use crate::base::error::{Error, Result};
use crate::base::random::RandomStream;
use crate::base::text::{format_integer, pluralize};
use crate::model::table::{FINISHED, Move, Table};

/// The limit on turns × states: 400 MB of probabilities.
const MAX_CELLS: u64 = 50_000_000;

/// Returns the rolls as (state, face). Each face's probability is weighted by that of then
/// finishing exactly on time (the h-transform: Doob, *Bulletin de la Société Mathématique de
/// France* 85, 1957).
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
            "no game here lasts exactly {}, or its probability is too small to compute",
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
    /// Entry `[t][s]` is proportional to the probability of finishing in exactly t turns from s.
    probabilities: Vec<Vec<f64>>,
    /// The maximum of each row, which is divided out of the next row to prevent underflow.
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

    /// The scaled probability of finishing on time after `step`. `turns_left` includes this turn.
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
    // Rounding left a remainder, so take the last possible index.
    weights.iter().rposition(|weight| *weight > 0.0).unwrap_or(0)
}
