//! Solves absorbing chains in exact rational arithmetic by p-adic lifting (Dixon, "Exact solution
//! of linear equations using p-adic expansions", *Numerische Mathematik* 40, 1982). The system is
//! factorised once modulo a prime p. Each solve yields one more base-p digit of the answer, and
//! enough digits determine the fraction.

use std::collections::BTreeMap;

use dashu_int::ops::{BitTest, Gcd, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::modular::{LuFactors, PRIMES, Prime, SparseRow};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::text::format_integer;

/// An answer's length grows with the number of states, and the work at least quadratically.
pub const MAX_STATES: usize = 5_000;

/// The work limit, in 64-bit multiplications: a few minutes.
const MAX_WORK: u64 = 100_000_000_000;

/// The minimum cost of an operation on a big integer, in the units of [`MAX_WORK`].
const WORK_PER_NUMBER: usize = 10;

/// A lower bound on the bits in one base-p digit.
const BITS_PER_DIGIT: usize = 60;

/// One state of a chain.
#[derive(Clone, Debug, Default)]
pub struct RationalRow {
    /// Each successor with its positive probability. A state may be listed more than once. The
    /// probability of absorption is 1 minus their sum.
    pub moves: Vec<(u32, RBig)>,
    /// The expected reward of each kind for one step. Every row has the same number of kinds.
    pub rewards: Vec<RBig>,
}

/// Returns the expected total of each reward from `start` until absorption, or `None` for a reward
/// that is earned in a trap. Every state must be reachable from `start`.
pub fn expected_rewards(
    rows: &[RationalRow],
    start: u32,
    cancel: &CancelToken,
) -> Result<Vec<Option<RBig>>> {
    if rows.len() > MAX_STATES {
        return Err(Error::input(format!(
            "fractions are computed for games of up to {} states, and this one has {}",
            format_integer(MAX_STATES),
            format_integer(rows.len())
        )));
    }
    let mut integer_rows: Vec<IntegerRow> =
        (0..).zip(rows).map(|(at, row)| IntegerRow::new(at, row)).collect();
    let mut is_finite: Vec<bool> = vec![true; rows[start as usize].rewards.len()];
    for state in trapped_states(&integer_rows) {
        for (is_finite, reward) in is_finite.iter_mut().zip(&integer_rows[state].rewards) {
            *is_finite &= reward.is_zero();
        }
        integer_rows[state].weights = vec![(state as u32, IBig::ONE)];
    }
    let totals = solve(&integer_rows, start, cancel)?.into_iter().zip(is_finite);
    Ok(totals.map(|(total, is_finite)| is_finite.then_some(total)).collect())
}

/// One row of (I − Q) x = r, multiplied by a common denominator. The diagonal weight is that of
/// leaving the state, and the other weights are negative.
struct IntegerRow {
    weights: Vec<(u32, IBig)>,
    rewards: Vec<IBig>,
}

impl IntegerRow {
    fn new(state: u32, row: &RationalRow) -> Self {
        let mut scale = UBig::ONE;
        for fraction in row.moves.iter().map(|(_, p)| p).chain(&row.rewards) {
            let missing = fraction.denominator() / (&scale).gcd(fraction.denominator());
            scale *= missing;
        }
        let scaled = |fraction: &RBig| fraction.numerator() * (&scale / fraction.denominator());
        let mut weights: BTreeMap<u32, IBig> = BTreeMap::from([(state, scale.clone().into())]);
        for (to, p) in &row.moves {
            *weights.entry(*to).or_default() -= scaled(p);
        }
        Self {
            weights: weights.into_iter().collect(),
            rewards: row.rewards.iter().map(scaled).collect(),
        }
    }

    fn can_end(&self) -> bool {
        let exit_weight: IBig = self.weights.iter().map(|(_, weight)| weight).sum();
        assert!(exit_weight >= IBig::ZERO, "a state's probabilities sum to more than 1");
        !exit_weight.is_zero()
    }

    /// An upper bound on the row's Euclidean norm, even with a reward substituted for a weight.
    fn norm_bound(&self) -> UBig {
        let numbers = self.weights.iter().map(|(_, weight)| weight).chain(&self.rewards);
        numbers.map(|number| number.unsigned_abs()).sum()
    }
}

/// The states from which the chain cannot end.
fn trapped_states(rows: &[IntegerRow]) -> Vec<usize> {
    let mut sources: Vec<Vec<usize>> = vec![Vec::new(); rows.len()];
    for (state, row) in rows.iter().enumerate() {
        for (to, _) in &row.weights {
            sources[*to as usize].push(state);
        }
    }
    let mut is_trap: Vec<bool> = vec![true; rows.len()];
    let mut stack: Vec<usize> = (0..rows.len()).filter(|state| rows[*state].can_end()).collect();
    while let Some(state) = stack.pop() {
        if std::mem::take(&mut is_trap[state]) {
            stack.append(&mut sources[state]);
        }
    }
    (0..rows.len()).filter(|state| is_trap[*state]).collect()
}

/// Solves the transposed system for the expected visits to each state, so that one solution serves
/// every reward.
fn solve(rows: &[IntegerRow], start: u32, cancel: &CancelToken) -> Result<Vec<RBig>> {
    let mut work: u64 = 0;
    let mut charge_work = |more: usize| {
        work = work.saturating_add(more as u64);
        if work > MAX_WORK { Err(work_limit_error()) } else { cancel.check() }
    };
    // By Cramer's rule and Hadamard's inequality, no numerator or denominator has more bits.
    let bits: usize = rows.iter().map(|row| row.norm_bound().bit_len()).sum();
    let digits = (2 * bits + 1).div_ceil(BITS_PER_DIGIT);
    let weights = rows.iter().flat_map(|row| &row.weights);
    let per_digit: usize = weights.map(|(_, it)| WORK_PER_NUMBER + it.bit_len() / 64).sum();
    let reward_count = rows[start as usize].rewards.len();
    charge_work(digits.saturating_mul(per_digit + reward_count * bits))?;
    let factors = factorize(rows, &mut charge_work)?;
    charge_work(digits.saturating_mul(factors.entry_count()))?;

    let prime = factors.prime;
    let mut residues: Vec<IBig> = vec![IBig::ZERO; rows.len()];
    residues[start as usize] = IBig::ONE;
    let (mut totals, mut modulus) = (vec![IBig::ZERO; reward_count], IBig::ONE);
    // Each step solves A x ≡ r (mod p) for the next digit x, and sets r to (r − A x) / p.
    for _ in 0..digits {
        cancel.check()?;
        let mut visits: Vec<u64> = residues.iter().map(|it| reduce_mod(it, prime)).collect();
        factors.solve(&mut visits);
        let mut earned: Vec<IBig> = vec![IBig::ZERO; reward_count];
        for (row, visits) in rows.iter().zip(visits) {
            for (to, weight) in &row.weights {
                residues[*to as usize] -= weight * visits;
            }
            for (sum, reward) in earned.iter_mut().zip(&row.rewards) {
                *sum += reward * visits;
            }
        }
        for residue in &mut residues {
            *residue /= prime.value();
        }
        for (total, earned) in totals.iter_mut().zip(earned) {
            *total += earned * &modulus;
        }
        modulus *= prime.value();
    }
    totals.iter().map(|total| rational_reconstruction(total, &modulus, bits, cancel)).collect()
}

fn reduce_mod(number: &IBig, prime: Prime) -> u64 {
    u64::try_from(number.rem_euclid(IBig::from(prime.value()))).expect("it is below the prime")
}

/// Tries each prime in turn. No pivot is zero, since every state leads to absorption, but a prime
/// may happen to divide one.
fn factorize(
    rows: &[IntegerRow],
    charge_work: &mut impl FnMut(usize) -> Result<()>,
) -> Result<LuFactors> {
    for prime in PRIMES {
        let mut transposed: Vec<SparseRow> = vec![Vec::new(); rows.len()];
        for (state, row) in (0..).zip(rows) {
            for (to, weight) in &row.weights {
                transposed[*to as usize].push((state, reduce_mod(weight, prime)));
            }
        }
        if let Some(factors) = LuFactors::new(transposed, prime, &mut *charge_work)? {
            return Ok(factors);
        }
    }
    Err(work_limit_error())
}

/// Finds the fraction congruent to `number` whose terms have at most `bits` bits, by stopping the
/// extended Euclidean algorithm halfway (Wang, SYMSAC 1981). The fraction is unique because the
/// modulus has over twice as many bits.
fn rational_reconstruction(
    number: &IBig,
    modulus: &IBig,
    bits: usize,
    cancel: &CancelToken,
) -> Result<RBig> {
    // Invariant: numerator ≡ denominator · number (mod modulus), for both pairs.
    let (mut numerator_before, mut numerator_now) =
        (modulus.clone(), IBig::from(number.rem_euclid(modulus)));
    let (mut denominator_before, mut denominator_now) = (IBig::ZERO, IBig::ONE);
    while numerator_now.bit_len() > bits {
        cancel.check()?;
        let quotient = &numerator_before / &numerator_now;
        numerator_before -= &quotient * &numerator_now;
        denominator_before -= quotient * &denominator_now;
        std::mem::swap(&mut numerator_before, &mut numerator_now);
        std::mem::swap(&mut denominator_before, &mut denominator_now);
    }
    Ok(RBig::from_parts_signed(numerator_now, denominator_now))
}

fn work_limit_error() -> Error {
    Error::input("the fractions of this game are too long to compute in a few minutes")
        .hint("its probabilities have too many digits, or its turns have too many outcomes")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fraction(text: &str) -> RBig {
        text.parse().unwrap()
    }

    fn row(moves: &[(u32, &str)], rewards: &[&str]) -> RationalRow {
        RationalRow {
            moves: moves.iter().map(|(to, p)| (*to, fraction(p))).collect(),
            rewards: rewards.iter().map(|reward| fraction(reward)).collect(),
        }
    }

    fn solve(rows: &[RationalRow]) -> Vec<Option<RBig>> {
        expected_rewards(rows, 0, &CancelToken::default()).unwrap()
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
        let rows = vec![row(&[], &["1"]); MAX_STATES + 1];
        let error = expected_rewards(&rows, 0, &CancelToken::default()).unwrap_err();
        assert!(error.to_string().contains("5,000 states"));
    }
}
