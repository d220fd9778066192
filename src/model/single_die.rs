//! Converts a process that throws the same die in every state to a [`Table`], so that the SIMD
//! kernels can simulate it.

use std::collections::BTreeMap;

use super::explore::{ExploreError, Process, StateSet, Successor};
use super::scalar::{Scalar, gcd};
use super::table::{FINISHED, Face, Move, Table};

/// The kernels are no faster beyond these limits. Changing them changes the random stream: raise
/// `versions::SIMULATION`.
pub const MAX_STATES: u32 = 10_000;
const MAX_WEIGHT: u64 = 256;

/// Returns `None` if the outcomes' probabilities differ between states, or a limit is exceeded.
/// `process` must describe one token, and `states` must be its reachable states. `coordinates`
/// holds each state's variables, and is ignored unless it covers every state.
pub fn to_table(
    process: &mut dyn Process,
    states: &StateSet,
    coordinates: &[Vec<i64>],
) -> Option<Table> {
    if states.count() > MAX_STATES {
        return None;
    }
    let numbers = state_numbering(states.count(), coordinates);
    let mut die: Vec<Scalar> = Vec::new();
    let mut rows: Vec<Vec<Move>> = Vec::new();
    for state in 0..states.count() {
        let mut row: Vec<Move> = Vec::new();
        let number =
            |state: &[u8]| numbers[states.find(state).expect("the search found it") as usize];
        let result = process.for_each_branch(states.get(state), &mut |branch| {
            if state == 0 && (die.len() as u64) < MAX_WEIGHT {
                die.push(branch.probability.clone());
            }
            if die.get(row.len()) != Some(branch.probability) {
                return Err(ExploreError::TooLarge("the die differs".into()));
            }
            row.push(match branch.successor {
                Successor::SameRound(to) => Move::rolling_again(number(to)),
                Successor::NextRound(to) => Move::ending_at(number(to)),
                Successor::Exit(_) => Move::FINISH,
            });
            Ok(())
        });
        result.ok()?;
        rows.push(row);
    }

    // Outcomes with the same move in every state, such as 3 + 4 and 4 + 3, become one face.
    let (mut faces, mut outcomes): (Vec<Face>, Vec<usize>) = (Vec::new(), Vec::new());
    for (outcome, weight) in integer_weights(&die)?.into_iter().enumerate() {
        match outcomes.iter().position(|other| rows.iter().all(|row| row[*other] == row[outcome])) {
            Some(face) => faces[face].weight += weight,
            None => {
                faces.push(Face { weight, step: modal_step(&rows, &numbers, outcome) });
                outcomes.push(outcome);
            }
        }
    }
    let mut row_of: Vec<Option<&[Move]>> = vec![None; *numbers.iter().max()? as usize + 1];
    for (row, number) in rows.iter().zip(&numbers) {
        row_of[*number as usize] = Some(row);
    }
    let next = |state: u32, face: usize| {
        row_of[state as usize].map_or(Move::FINISH, |row| row[outcomes[face]])
    };
    Table::new(row_of.len() as u32, faces, numbers[0], next).ok()
}

/// Numbers the states in mixed radix, so that adding to a variable is a constant step. Falls back
/// to discovery order if that would leave too many gaps.
fn state_numbering(count: u32, coordinates: &[Vec<i64>]) -> Vec<u32> {
    let discovery_order = || (0..count).collect();
    if coordinates.len() != count as usize {
        return discovery_order();
    }
    let mut numbers: Vec<u32> = vec![0; coordinates.len()];
    let mut stride: u64 = 1;
    for axis in 0..coordinates[0].len() {
        let values = || coordinates.iter().map(|state| state[axis]);
        let (low, high) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
        let next_stride = stride.saturating_mul(high.abs_diff(low).saturating_add(1));
        if next_stride > 4 * u64::from(count) + 256 {
            return discovery_order();
        }
        for (number, value) in numbers.iter_mut().zip(values()) {
            *number += (stride * value.abs_diff(low)) as u32;
        }
        stride = next_stride;
    }
    numbers
}

/// The smallest integer weights that are proportional to these probabilities.
fn integer_weights(die: &[Scalar]) -> Option<Vec<u32>> {
    let mut total: u64 = 1;
    let mut fractions: Vec<(u64, u64)> = Vec::new();
    for probability in die {
        let Scalar::Small(numer, denom) = *probability else { return None };
        total = total.checked_mul(denom as u64 / gcd(total, denom as u64))?;
        fractions.push((numer as u64, denom as u64));
    }
    (total <= MAX_WEIGHT)
        .then(|| fractions.iter().map(|(numer, denom)| (total / denom * numer) as u32).collect())
}

fn modal_step(rows: &[Vec<Move>], numbers: &[u32], outcome: usize) -> i32 {
    let mut uses: BTreeMap<i32, usize> = BTreeMap::new();
    for (row, from) in rows.iter().zip(numbers) {
        if row[outcome].to() != FINISHED {
            *uses.entry(row[outcome].to() as i32 - *from as i32).or_default() += 1;
        }
    }
    uses.into_iter().max_by_key(|(_, uses)| *uses).map_or(0, |(step, _)| step)
}
