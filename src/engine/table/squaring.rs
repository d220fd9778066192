//! Samples the tail of a slow game by repeated squaring of the one-turn transition matrix.

use super::dense::{add_scaled, dot};
use super::moments::Moments;
use super::tail::{CurvePoint, Remainder, Tail, TailSample, interpolate};
use super::turn::TurnOperator;
use crate::base::cancel::CancelToken;
use crate::engine::distribution::OVERFLOW;
use crate::model::table::{Move, Table};

/// One squaring takes seconds at this size, and a slow game needs dozens.
const MAX_STATES: usize = 2000;

/// The interpolation error falls with the fourth power of this number.
const SAMPLES_PER_DOUBLING: usize = 256;

/// The relative error allowed in an interpolated hazard rate: a tenth of the guaranteed accuracy.
const INTERPOLATION_TOLERANCE: f64 = 1e-7;

/// Beyond this, the square of a length overflows.
const MAX_TURN: f64 = 1e160;

pub const CANCELLED: &str = "the solver was cancelled";
const TOO_LARGE: &str = "the tail needs matrix squaring, which is limited to 2,000 states";
const TOO_UNEVEN: &str = "the tail is too uneven to interpolate, and too long to step through";

/// Samples from the end of `head` until the tail is geometric, doubling the stride whenever the
/// time doubles.
pub fn sample_tail(
    table: &Table,
    moments: &Moments,
    turn: &mut TurnOperator,
    head: &[CurvePoint],
    cancel: &CancelToken,
) -> Result<Tail, &'static str> {
    if !moments.raw[2].iter().all(|square| square.is_finite()) {
        return Err(OVERFLOW);
    }
    let last = head.len() - 1;
    let mut samples = first_samples(head).ok_or(TOO_UNEVEN)?;
    let states = turn_end_states(table);
    if states.len() > MAX_STATES {
        return Err(TOO_LARGE);
    }

    // The chain is conditioned on finishing, so that each row sums to 1.
    let finish = &moments.raw[0];
    let conditioned = |mass: &[f64], done: f64| -> Vec<f64> {
        states.iter().map(|&state| mass[state] * finish[state]).chain([done]).collect()
    };
    let mut mass = conditioned(&turn.mass(), head[last].done);
    let mut matrix: Vec<Vec<f64>> = Vec::new();
    let [mut exits, mut stays, mut turns, mut squares]: [Vec<f64>; 4] = Default::default();
    for &state in &states {
        turn.restart_from(state as u32);
        let done = turn.step();
        let row = normalized(conditioned(&turn.mass(), done));
        exits.push(row[states.len()]);
        stays.push(row[..states.len()].iter().sum());
        turns.push(moments.raw[1][state] / finish[state]);
        squares.push(moments.raw[2][state] / finish[state]);
        matrix.push(row);
    }
    debug_assert!((last / SAMPLES_PER_DOUBLING).is_power_of_two());
    for _ in 0..(last / SAMPLES_PER_DOUBLING).ilog2() {
        matrix = squared(&matrix, cancel)?;
    }
    let mut now = last as f64;
    while now < MAX_TURN {
        let stride = now / SAMPLES_PER_DOUBLING as f64;
        for _ in 0..SAMPLES_PER_DOUBLING {
            mass = advance(&mass, &matrix);
            now += stride;
            let (live, done) = (&mass[..states.len()], mass[states.len()]);
            let pending: f64 = live.iter().sum();
            let finishing = dot(live, &exits);
            let hazard = finishing / pending;
            let remainder = Remainder {
                pending,
                turns: dot(live, &turns),
                squares: dot(live, &squares),
                hazard,
            };
            // The hazard rate is that of the next turn, so the sample describes turn `now + 1`.
            samples.push(TailSample::new(now + 1.0, done + finishing, dot(live, &stays), hazard));
            if remainder.is_negligible() || remainder.is_geometric() {
                return Ok(Tail::geometric(now, done, &remainder).with_samples(samples));
            }
        }
        matrix = squared(&matrix, cancel)?;
    }
    Err(OVERFLOW)
}

/// Takes four samples from the end of `head`. Returns `None` if interpolating them does not
/// reproduce the stepped turns.
fn first_samples(head: &[CurvePoint]) -> Option<Vec<TailSample>> {
    let last = head.len() - 1;
    let stride = last / SAMPLES_PER_DOUBLING;
    let samples: Vec<TailSample> =
        (0..4).rev().map(|back| stepped_sample(head, last - back * stride)).collect();
    let is_smooth = (last - stride..last).all(|turn| {
        let hazard = stepped_sample(head, turn).hazard;
        (interpolate(&samples, turn as f64).hazard - hazard).abs()
            <= INTERPOLATION_TOLERANCE * hazard
    });
    is_smooth.then_some(samples)
}

fn stepped_sample(head: &[CurvePoint], turn: usize) -> TailSample {
    let CurvePoint { done, pending, finishing, .. } = head[turn];
    TailSample::new(turn as f64, done, pending, finishing / head[turn - 1].pending)
}

/// The states on which a turn can end, excluding traps.
fn turn_end_states(table: &Table) -> Vec<usize> {
    let mut ends_turn = vec![false; table.states()];
    for state in table.live() {
        for step in table.moves(state) {
            if !step.is_again() && *step != Move::FINISH {
                ends_turn[step.to() as usize] = true;
            }
        }
    }
    table.live().map(|state| state as usize).filter(|state| ends_turn[*state]).collect()
}

/// Multiplies `mass` by `matrix`. The last column is the absorbing finish, whose row is implicit.
fn advance(mass: &[f64], matrix: &[Vec<f64>]) -> Vec<f64> {
    let mut next: Vec<f64> = vec![0.0; mass.len()];
    next[matrix.len()] = mass[matrix.len()];
    for (mass, row) in mass.iter().zip(matrix) {
        if *mass > 0.0 {
            add_scaled(&mut next, *mass, row);
        }
    }
    next
}

/// Squares the matrix and renormalises its rows, whose rounding errors would double each time.
fn squared(matrix: &[Vec<f64>], cancel: &CancelToken) -> Result<Vec<Vec<f64>>, &'static str> {
    let mut square: Vec<Vec<f64>> = Vec::with_capacity(matrix.len());
    for row in matrix {
        cancel.check().map_err(|_| CANCELLED)?;
        square.push(normalized(advance(row, matrix)));
    }
    Ok(square)
}

fn normalized(mut row: Vec<f64>) -> Vec<f64> {
    let sum: f64 = row.iter().sum();
    for p in &mut row {
        *p /= sum;
    }
    row
}
