//! The distribution of one token's length: a head that is stepped on demand, followed by a tail.

use super::moments::Moments;
use super::squaring::{self, CANCELLED};
use super::striped::StateFunctions;
use super::tail::{CurvePoint, Remainder, Tail};
use super::turn::TurnOperator;
use crate::base::cancel::CancelToken;
use crate::model::table::Table;

/// The number of turns between attempts to close the tail.
pub const BATCH: usize = 16;

/// Beyond this many turns, the transition matrix is squared instead.
pub const MAX_STEPS: usize = 65_536;

/// The most turns for which room is reserved in advance.
const MAX_RESERVED: usize = 2000;

/// A smaller relative increase in a probability is treated as rounding error.
const MIN_RISE: f64 = 1e-15;

/// The tail stays open while some token's mean remaining length exceeds the overall mean by this
/// factor. A smaller factor would delay most boards, because the start is slower than the rest.
const SLOW_STATE_FACTOR: f64 = 2.0;

/// Once no state's mass decays more slowly than the total, to this relative tolerance, none ever
/// will (the Collatz–Wielandt bound). Every tail probability then has its guaranteed accuracy.
const RATE_TOLERANCE: f64 = 1e-9;

/// A smaller mass may have lost digits to underflow, so its decay rate is ignored.
const MIN_MASS: f64 = 1e-300;

const TAIL_UNVERIFIED: &str = "rare, slower games may dominate this far into the tail";

enum TailStatus {
    Open,
    Closed(Tail),
    /// The tail cannot be computed, for the given reason.
    Unavailable(&'static str),
}

pub struct TokenCurve<'a> {
    table: &'a Table,
    cancel: CancelToken,
    pub moments: &'a Moments,
    turn: TurnOperator,
    /// The moments of orders 0 to 2, whose expectations make a [`Remainder`].
    remaining: StateFunctions,
    /// Indexed by the turn, from 0.
    head: Vec<CurvePoint>,
    /// The remainder at the start and after each batch.
    remainders: Vec<Remainder>,
    tail_status: TailStatus,
    /// Further steps from the last turn of `head`, for probabilities that need more accuracy than
    /// the first tail provides.
    extension: Vec<CurvePoint>,
    extension_status: TailStatus,
    /// The maximum over all states of the mean remaining length, conditional on finishing.
    pub max_mean_turns: f64,
    /// Whether some requested turn could not be computed.
    pub had_failed_query: bool,
}

impl<'a> TokenCurve<'a> {
    pub fn new(table: &'a Table, moments: &'a Moments, cancel: &CancelToken) -> Self {
        let [pending, turns, squares, _] = moments.at(table.start());
        let [finish, total, total_squares, _] = &moments.raw;
        let turn = TurnOperator::new(table);
        // Most games are stepped for a few times their mean length.
        let mut head = Vec::with_capacity(((4.0 * turns) as usize).min(MAX_RESERVED) + 2 * BATCH);
        head.push(CurvePoint { pending, ..CurvePoint::default() });
        let max_mean_turns = finish.iter().zip(total).map(|(finish, total)| total / finish);
        Self {
            max_mean_turns: max_mean_turns.fold(1.0, f64::max),
            extension: Vec::new(),
            extension_status: TailStatus::Open,
            table,
            cancel: cancel.clone(),
            moments,
            remaining: turn.state_functions([finish, total, total_squares]),
            turn,
            head,
            remainders: vec![Remainder { pending, turns, squares, hazard: 0.0 }],
            tail_status: TailStatus::Open,
            had_failed_query: false,
        }
    }

    /// Returns `None` if the far tail is unavailable. `turn` may be fractional only in the tail.
    #[inline]
    pub fn at(&mut self, turn: f64) -> Option<CurvePoint> {
        if self.try_step_to(turn) {
            return Some(self.head[turn as usize]);
        }
        self.had_failed_query |= self.tail().is_none();
        self.tail().map(|tail| tail.at(turn))
    }

    /// Like [`Self::at`], but keeps the relative accuracy of arbitrarily small probabilities, which
    /// the terms of a sum do not need.
    pub fn at_precise(&mut self, turn: f64) -> Option<CurvePoint> {
        let point = self.at(turn)?;
        if self.tail().is_none_or(|tail| tail.is_accurate_at(turn, self.max_mean_turns)) {
            return Some(point);
        }
        let index = (turn - self.last_step()) as usize;
        while index >= self.extension.len() && matches!(self.extension_status, TailStatus::Open) {
            self.extension_status = self.step_extension();
        }
        match (self.extension.get(index), &self.extension_status) {
            (Some(point), _) => Some(*point),
            (None, TailStatus::Closed(tail)) => Some(tail.at(turn)),
            (None, _) => {
                self.had_failed_query = true;
                None
            }
        }
    }

    /// Steps up to `turn` unless the tail closes first, and returns whether the head covers `turn`.
    #[inline]
    pub fn try_step_to(&mut self, turn: f64) -> bool {
        while turn > self.last_step() && matches!(self.tail_status, TailStatus::Open) {
            self.step_batch();
        }
        turn <= self.last_step()
    }

    /// The stepped turns: turn 0, followed by whole batches.
    pub fn head(&self) -> &[CurvePoint] {
        &self.head
    }

    pub fn last_step(&self) -> f64 {
        (self.head.len() - 1) as f64
    }

    pub fn tail(&self) -> Option<&Tail> {
        match &self.tail_status {
            TailStatus::Closed(tail) => Some(tail),
            _ => None,
        }
    }

    pub fn unavailable_reason(&self) -> Option<&'static str> {
        match (&self.tail_status, &self.extension_status) {
            (TailStatus::Unavailable(reason), _) | (_, TailStatus::Unavailable(reason))
                if self.had_failed_query =>
            {
                Some(reason)
            }
            _ => None,
        }
    }

    /// An upper bound on `E[T²; T > turn]`. The turn must already have been requested.
    pub fn second_moment_bound(&self, turn: f64) -> f64 {
        match self.tail() {
            Some(tail) if turn > self.last_step() => tail.second_moment_bound(turn),
            _ => {
                let batch = turn as usize / BATCH;
                let (now, Remainder { pending, turns, squares, .. }) =
                    ((batch * BATCH) as f64, self.remainders[batch]);
                now * now * pending + 2.0 * now * turns + squares
            }
        }
    }

    /// The remainder at the start and after each batch.
    pub fn remainders(&self) -> &[Remainder] {
        &self.remainders
    }

    /// Whether slow tokens, too rare to affect the moments, could still dominate the far tail.
    fn may_hide_slower_tokens(&self, remainder: &Remainder) -> bool {
        let [finish, turns, ..] = &self.moments.raw;
        let limit = SLOW_STATE_FACTOR * remainder.turns / remainder.pending;
        let mut states = self.turn.mass().into_iter().zip(finish.iter().zip(turns));
        // With fewer turns than states, some states may not have been reached yet.
        let is_early = self.head.len() < self.table.reachable().len();
        states.any(|(mass, (finish, turns))| (is_early || mass > 0.0) && *turns > limit * finish)
    }

    fn step_batch(&mut self) {
        if self.cancel.check().is_err() {
            self.tail_status = TailStatus::Unavailable(CANCELLED);
            return;
        }
        let remainder = advance_batch(&mut self.turn, &self.remaining, &mut self.head);
        let now = self.last_step();
        let (before, last) = (self.head[self.head.len() - 2], self.head[self.head.len() - 1]);
        self.remainders.push(remainder);
        // While the pmf is rising, the mode is still ahead.
        let is_rising = last.finishing > before.finishing * (1.0 + MIN_RISE);
        let is_out_of_steps = self.head.len() > MAX_STEPS;
        let has_converged = remainder.is_geometric()
            && !is_rising
            && (is_out_of_steps || !self.may_hide_slower_tokens(&remainder));
        if has_converged || remainder.is_negligible() {
            self.tail_status = TailStatus::Closed(Tail::geometric(now, last.done, &remainder));
        } else if is_out_of_steps {
            let Self { table, moments, turn, head, cancel, .. } = self;
            self.tail_status = match squaring::sample_tail(table, moments, turn, head, cancel) {
                Ok(tail) => TailStatus::Closed(tail),
                Err(reason) => TailStatus::Unavailable(reason),
            };
        }
    }

    fn step_extension(&mut self) -> TailStatus {
        if self.cancel.check().is_err() {
            return TailStatus::Unavailable(CANCELLED);
        }
        if self.head.len() + self.extension.len() > MAX_STEPS {
            return TailStatus::Unavailable(TAIL_UNVERIFIED);
        }
        if self.extension.is_empty() {
            self.extension.extend(self.head.last());
        }
        let (earlier, before) = (self.turn.mass(), self.extension[self.extension.len() - 1]);
        let remainder = advance_batch(&mut self.turn, &self.remaining, &mut self.extension);
        let factor = remainder.pending / before.pending;
        let limit = factor + RATE_TOLERANCE * (1.0 - factor) - 4.0 * f64::EPSILON;
        let mut states = self.turn.mass().into_iter().zip(&earlier).zip(&self.moments.raw[0]);
        let is_tight = states
            .all(|((now, earlier), finish)| now * finish < MIN_MASS || now <= limit * earlier);
        if !(is_tight && remainder.is_geometric() || remainder.is_negligible()) {
            return TailStatus::Open;
        }
        let last = self.extension.len() - 1;
        let start = self.last_step() + last as f64;
        TailStatus::Closed(Tail::geometric(start, self.extension[last].done, &remainder))
    }
}

/// Steps one batch of turns, appends them to `points`, and returns what remains.
fn advance_batch(
    turn: &mut TurnOperator,
    remaining: &StateFunctions,
    points: &mut Vec<CurvePoint>,
) -> Remainder {
    let first = points.len();
    let mut done = points[first - 1].done;
    points.extend(turn.step_many::<BATCH>().map(|finishing| {
        let done_before = done;
        done += finishing;
        CurvePoint { finishing, done, pending: 0.0, done_before }
    }));
    let [pending, turns, squares] = turn.expectations(remaining);
    let mut later = pending;
    for point in points[first..].iter_mut().rev() {
        point.pending = later;
        later += point.finishing;
    }
    let (before, last) = (points[points.len() - 2], points[points.len() - 1]);
    Remainder { pending, turns, squares, hazard: last.finishing / before.pending }
}
