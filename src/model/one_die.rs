//! Makes a table of a token that throws the same die in every state, so that the kernels can roll it.

use std::collections::BTreeMap;

use super::scalar::{Scalar, gcd};
use super::search::{Halt, Process, Sequel, StateSet};
use super::table::{FINISHED, Face, Move, Table};

/// The kernels gain nothing on a larger table, or a larger die. Which dice a job gets depends on these.
pub const MOST_STATES: u32 = 10_000;
const MOST_WEIGHT: u64 = 256;

/// `process` holds one token, and `states` are all that it reaches. `coordinates` are each state's
/// variables, if it has them for every state. `None` if the outcomes' chances differ between states.
pub fn table(
    process: &mut dyn Process,
    states: &StateSet,
    coordinates: &[Vec<i64>],
) -> Option<Table> {
    if states.count() > MOST_STATES {
        return None;
    }
    let numbers = numbering(states.count(), coordinates);
    let mut die: Vec<Scalar> = Vec::new();
    let mut rows: Vec<Vec<Move>> = Vec::new();
    for state in 0..states.count() {
        let mut row: Vec<Move> = Vec::new();
        let number =
            |state: &[u8]| numbers[states.find(state).expect("the search found it") as usize];
        let listed = process.branches(states.get(state), &mut |branch| {
            if state == 0 && (die.len() as u64) < MOST_WEIGHT {
                die.push(branch.chance.clone());
            }
            if die.get(row.len()) != Some(branch.chance) {
                return Err(Halt::TooLarge("the die differs".into()));
            }
            row.push(match branch.sequel {
                Sequel::SameRound(to) => Move::rolling_again(number(to)),
                Sequel::NextRound(to) => Move::ending_at(number(to)),
                Sequel::Exit(_) => Move::FINISH,
            });
            Ok(())
        });
        listed.ok()?;
        rows.push(row);
    }

    // Outcomes that do the same in every state, such as 3 + 4 and 4 + 3, are one face.
    let (mut faces, mut outcomes): (Vec<Face>, Vec<usize>) = (Vec::new(), Vec::new());
    for (outcome, weight) in weights(&die)?.into_iter().enumerate() {
        match outcomes.iter().position(|known| rows.iter().all(|row| row[*known] == row[outcome])) {
            Some(face) => faces[face].weight += weight,
            None => {
                faces.push(Face { weight, step: usual_step(&rows, &numbers, outcome) });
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

/// In mixed radix if that leaves few gaps, so that a move which adds to a variable is a fixed step.
fn numbering(count: u32, coordinates: &[Vec<i64>]) -> Vec<u32> {
    let as_found = || (0..count).collect();
    if coordinates.len() != count as usize {
        return as_found();
    }
    let mut numbers: Vec<u32> = vec![0; coordinates.len()];
    let mut stride: u64 = 1;
    for axis in 0..coordinates[0].len() {
        let values = || coordinates.iter().map(|state| state[axis]);
        let (least, most) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
        let next_stride = stride.saturating_mul(most.abs_diff(least).saturating_add(1));
        if next_stride > 4 * u64::from(count) + 256 {
            return as_found();
        }
        for (number, value) in numbers.iter_mut().zip(values()) {
            *number += (stride * value.abs_diff(least)) as u32;
        }
        stride = next_stride;
    }
    numbers
}

/// The least whole weights with these chances.
fn weights(die: &[Scalar]) -> Option<Vec<u32>> {
    let mut total: u64 = 1;
    let mut fractions: Vec<(u64, u64)> = Vec::new();
    for chance in die {
        let Scalar::Small(top, bottom) = *chance else { return None };
        total = total.checked_mul(bottom as u64 / gcd(total, bottom as u64))?;
        fractions.push((top as u64, bottom as u64));
    }
    (total <= MOST_WEIGHT)
        .then(|| fractions.iter().map(|(top, bottom)| (total / bottom * top) as u32).collect())
}

fn usual_step(rows: &[Vec<Move>], numbers: &[u32], outcome: usize) -> i32 {
    let mut uses: BTreeMap<i32, usize> = BTreeMap::new();
    for (row, from) in rows.iter().zip(numbers) {
        if row[outcome].to() != FINISHED {
            *uses.entry(row[outcome].to() as i32 - *from as i32).or_default() += 1;
        }
    }
    uses.into_iter().max_by_key(|(_, uses)| *uses).map_or(0, |(step, _)| step)
}
