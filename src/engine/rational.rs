//! Absorbing chains solved in whole numbers, for answers without any rounding.
//!
//! States are eliminated one at a time, as in the floating-point engine. Each row keeps whole
//! weights with no common factor, which takes far fewer divisions than a fraction in each entry.

use std::collections::{BTreeMap, BTreeSet};

use dashu_int::ops::{BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::base::words::grouped;

/// The digits of an answer grow with the states, and the work with their square or more.
pub const MOST_STATES: usize = 5_000;

/// In products of two 64-bit words. A chain in which most states lead to most others can take hours
/// well below [`MOST_STATES`]; this ends the attempt within about a minute.
const MOST_WORK: u64 = 10_000_000_000;

/// What handling a weight costs however small it is, in the units of [`MOST_WORK`].
const WORK_PER_WEIGHT: u64 = 100;

/// One state of a chain.
#[derive(Clone, Debug, Default)]
pub struct RationalRow {
    /// The next state and its chance. A state may be listed more than once. Whatever the chances
    /// lack of 1 is the chance that the chain ends here.
    pub moves: Vec<(u32, RBig)>,
    /// What one step from here earns on average, for each kind of reward. Every row has as many.
    pub rewards: Vec<RBig>,
}

/// For each kind of reward, its expected total from `start` until the chain ends. It is `None` if
/// the chain can go on earning it for ever.
pub fn expected_rewards(
    rows: &[RationalRow],
    start: u32,
    stop: &Stop,
) -> Result<Vec<Option<RBig>>> {
    if rows.len() > MOST_STATES {
        return Err(Error::input(format!(
            "fractions are worked out for games of up to {} states, and this one has {}",
            grouped(MOST_STATES),
            grouped(rows.len())
        )));
    }
    let mut chain = Elimination::new(rows);
    let mut left: Vec<u32> = (0..rows.len() as u32).filter(|state| *state != start).collect();
    while let Some(index) = (0..left.len()).min_by_key(|index| chain.fill(left[*index])) {
        chain.eliminate(left.swap_remove(index), stop)?;
    }
    let mut row = std::mem::take(&mut chain.rows[start as usize]);
    let pivot = row.pivot();
    let mut totals: Vec<Option<RBig>> = Vec::new();
    for reward in row.rewards {
        totals.push(reward.map(|reward| RBig::from_parts(reward, pivot.clone())));
    }
    Ok(totals)
}

/// A row times a common denominator. The weight of staying in the state is left out, since a total
/// is the same without it: (rewards + Σ weight · total) / (exit + Σ weight).
#[derive(Default)]
struct WholeRow {
    moves: BTreeMap<u32, UBig>,
    exit: UBig,
    /// `None` is infinite.
    rewards: Vec<Option<IBig>>,
}

impl WholeRow {
    fn new(state: u32, row: &RationalRow) -> Self {
        let mut scale = UBig::ONE;
        for fraction in row.moves.iter().map(|(_, chance)| chance).chain(&row.rewards) {
            let missing = fraction.denominator() / (&scale).gcd(fraction.denominator());
            scale *= missing;
        }
        let scaled = |fraction: &RBig| fraction.numerator() * (&scale / fraction.denominator());
        let mut whole = Self { exit: scale.clone(), ..Self::default() };
        for (to, chance) in &row.moves {
            let weight = scaled(chance).unsigned_abs();
            assert!(weight <= whole.exit, "the chances of state {state} sum to more than 1");
            whole.exit -= &weight;
            if *to != state && !weight.is_zero() {
                *whole.moves.entry(*to).or_default() += weight;
            }
        }
        whole.rewards = row.rewards.iter().map(|reward| Some(scaled(reward))).collect();
        whole
    }

    /// The weight of leaving the state. A state that cannot be left is made an end of the chain,
    /// at which whatever it earns is infinite.
    fn pivot(&mut self) -> UBig {
        if self.moves.is_empty() && self.exit.is_zero() {
            self.exit = UBig::ONE;
            for reward in &mut self.rewards {
                reward.take_if(|reward| !reward.is_zero());
            }
        }
        &self.exit + self.moves.values().sum::<UBig>()
    }

    /// Makes this row, of `state`, `scale` times itself plus `share` times the other.
    fn combine(&mut self, state: u32, scale: &UBig, share: &UBig, other: &Self) {
        for weight in self.moves.values_mut() {
            *weight *= scale;
        }
        for (to, weight) in &other.moves {
            if *to != state {
                *self.moves.entry(*to).or_default() += share * weight;
            }
        }
        self.exit = scale * &self.exit + share * &other.exit;
        for (own, others) in self.rewards.iter_mut().zip(&other.rewards) {
            *own = match (own.take(), others) {
                (Some(own), Some(others)) => Some(own * scale + others * share),
                _ => None,
            };
        }
    }

    fn cancel_common_factor(&mut self) {
        let rewards: Vec<UBig> =
            self.rewards.iter().flatten().map(|reward| reward.unsigned_abs()).collect();
        let mut factor = self.exit.clone();
        for number in self.moves.values().chain(&rewards) {
            if !number.is_zero() && !factor.is_one() {
                factor = factor.gcd(number);
            }
        }
        if factor <= UBig::ONE {
            return;
        }
        self.exit /= &factor;
        for weight in self.moves.values_mut() {
            *weight /= &factor;
        }
        for reward in self.rewards.iter_mut().flatten() {
            *reward = &*reward / &factor;
        }
    }
}

struct Elimination {
    rows: Vec<WholeRow>,
    /// For each state, the other states that lead to it.
    sources: Vec<BTreeSet<u32>>,
    work: u64,
}

impl Elimination {
    fn new(given: &[RationalRow]) -> Self {
        let mut rows: Vec<WholeRow> = Vec::with_capacity(given.len());
        let mut sources: Vec<BTreeSet<u32>> = vec![BTreeSet::new(); given.len()];
        for (state, row) in (0..).zip(given) {
            let row = WholeRow::new(state, row);
            for to in row.moves.keys() {
                sources[*to as usize].insert(state);
            }
            rows.push(row);
        }
        Self { rows, sources, work: 0 }
    }

    /// How many weights eliminating the state would touch. Taking the least first keeps the rows
    /// short however the states are numbered (Markowitz, Management Science 3, 1957).
    fn fill(&self, state: u32) -> usize {
        self.sources[state as usize].len() * self.rows[state as usize].moves.len()
    }

    fn eliminate(&mut self, state: u32, stop: &Stop) -> Result<()> {
        let mut gone = std::mem::take(&mut self.rows[state as usize]);
        let pivot = gone.pivot();
        for to in gone.moves.keys() {
            self.sources[*to as usize].remove(&state);
        }
        for source in std::mem::take(&mut self.sources[state as usize]) {
            let row = &mut self.rows[source as usize];
            let weight = row.moves.remove(&state).expect("a source has a move to its state");
            let common = (&weight).gcd(&pivot);
            row.combine(source, &(&pivot / &common), &(&weight / &common), &gone);
            row.cancel_common_factor();
            for to in gone.moves.keys() {
                if *to != source {
                    self.sources[*to as usize].insert(source);
                }
            }
            let per_weight = WORK_PER_WEIGHT + words(&pivot) * words(&weight);
            self.work += per_weight * (row.moves.len() as u64 + 1);
            stop.check()?;
            if self.work > MOST_WORK {
                return Err(Error::input(
                    "the fractions of this game are too long to work out: too many of its states lead to each other",
                ));
            }
        }
        Ok(())
    }
}

fn words(number: &UBig) -> u64 {
    number.bit_len().div_ceil(64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fraction(text: &str) -> RBig {
        text.parse().unwrap()
    }

    fn row(moves: &[(u32, &str)], rewards: &[&str]) -> RationalRow {
        RationalRow {
            moves: moves.iter().map(|(to, chance)| (*to, fraction(chance))).collect(),
            rewards: rewards.iter().map(|reward| fraction(reward)).collect(),
        }
    }

    fn solve(rows: &[RationalRow]) -> Vec<Option<RBig>> {
        expected_rewards(rows, 0, &Stop::default()).unwrap()
    }

    #[test]
    fn craps_has_its_published_length_and_odds() {
        let rows = [
            row(&[(1, "6/36"), (2, "8/36"), (3, "5/36"), (3, "5/36")], &["1", "8/36"]),
            row(&[(1, "27/36")], &["1", "3/36"]),
            row(&[(2, "26/36")], &["1", "4/36"]),
            row(&[(3, "25/36")], &["1", "5/36"]),
        ];
        assert_eq!(solve(&rows), [Some(fraction("557/165")), Some(fraction("244/495"))]);
    }

    #[test]
    fn a_fair_walk_from_one_end_of_n_states_takes_n_steps() {
        let mut rows = vec![row(&[], &["1"]); 300];
        for state in 1..300 {
            rows[state].moves.push((state as u32 - 1, fraction("1/2")));
            rows[state - 1].moves.push((state as u32, fraction("1/2")));
        }
        assert_eq!(solve(&rows), [Some(fraction("300"))]);
    }

    #[test]
    fn a_trap_makes_infinite_only_what_is_earned_in_it() {
        let rows = [
            row(&[(0, "1/2"), (1, "1/3")], &["1", "1/6"]),
            row(&[(2, "1")], &["0", "0"]),
            row(&[(1, "1")], &["1", "0"]),
        ];
        assert_eq!(solve(&rows), [None, Some(fraction("1/3"))]);
    }

    #[test]
    fn too_many_states_are_refused() {
        let rows = vec![row(&[], &["1"]); MOST_STATES + 1];
        let error = expected_rewards(&rows, 0, &Stop::default()).unwrap_err();
        assert!(error.to_string().contains("5,000 states"));
    }
}
