//! The distribution of one token's length, stepped only as far as it is asked for.

use super::moments::Moments;
use super::tail::{Remainder, Tail};
use super::turn::{Turn, dot};
use crate::model::table::Table;

/// Turns between two attempts to close the tail.
pub const BATCH: usize = 16;

/// Beyond this many turns, the matrix is squared instead.
pub const MAX_STEPS: usize = 65_536;

/// One token at the end of a turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct TokenState {
    /// The chance that it finished in this very turn.
    pub finishing: f64,
    /// The chance that it has finished by now.
    pub done: f64,
    /// The chance that it will finish later.
    pub pending: f64,
    /// The chance that it had finished a turn earlier.
    pub done_before: f64,
}

enum Closure {
    Open,
    Closed(Tail),
    /// Why the rest of the curve cannot be had.
    Unknown(&'static str),
}

pub struct Curve<'a> {
    table: &'a Table,
    pub moments: Moments,
    turn: Turn,
    /// Indexed by the turn, from 0.
    head: Vec<TokenState>,
    /// After each batch, E[T²; T is later].
    late_squares: Vec<f64>,
    end: Closure,
}

impl<'a> Curve<'a> {
    pub fn new(table: &'a Table) -> Self {
        let moments = Moments::of(table);
        let [pending, _, square, _] =
            moments.raw.each_ref().map(|moment| moment[table.start as usize]);
        Self {
            table,
            moments,
            turn: Turn::new(table),
            head: vec![TokenState { pending, ..TokenState::default() }],
            late_squares: vec![square],
            end: Closure::Open,
        }
    }

    /// `None` where the far tail cannot be had. Only in the tail may `turn` have a fraction.
    #[inline]
    pub fn at(&mut self, turn: f64) -> Option<TokenState> {
        if self.is_stepped(turn) {
            return Some(self.head[turn as usize]);
        }
        self.tail().map(|tail| tail.at(turn))
    }

    /// Steps up to `turn`, unless the tail closes before it.
    #[inline]
    pub fn is_stepped(&mut self, turn: f64) -> bool {
        while turn > self.last_step() && matches!(self.end, Closure::Open) {
            self.step_batch();
        }
        turn <= self.last_step()
    }

    pub fn last_step(&self) -> f64 {
        (self.head.len() - 1) as f64
    }

    pub fn tail(&self) -> Option<&Tail> {
        match &self.end {
            Closure::Closed(tail) => Some(tail),
            _ => None,
        }
    }

    pub fn why_unknown(&self) -> Option<&'static str> {
        match self.end {
            Closure::Unknown(why) => Some(why),
            _ => None,
        }
    }

    /// At least E[T²; T > turn], for a turn that has been asked for.
    pub fn late_square(&self, turn: f64) -> f64 {
        match self.tail() {
            Some(tail) if turn > self.last_step() => tail.late_square(turn),
            _ => self.late_squares[turn as usize / BATCH],
        }
    }

    /// Tokens too few to show in the moments still take over the far tail, if they are slower.
    fn may_hide_slower_tokens(&self, remainder: &Remainder) -> bool {
        let [finish, turns, ..] = &self.moments.raw;
        let limit = 2.0 * remainder.turns / remainder.pending;
        let mut states = self.turn.mass().iter().zip(finish.iter().zip(turns));
        // Until there has been a turn for each state, some may be yet to be reached.
        let is_early = self.head.len() < self.table.reachable().len();
        states.any(|(mass, (finish, turns))| (is_early || *mass > 0.0) && *turns > limit * finish)
    }

    fn step_batch(&mut self) {
        let first = self.head.len();
        for _ in 0..BATCH {
            let (finishing, done_before) = (self.turn.play(), self.head[self.head.len() - 1].done);
            self.head.push(TokenState {
                finishing,
                done: done_before + finishing,
                pending: 0.0,
                done_before,
            });
        }
        let [pending, turns, squares] =
            [0, 1, 2].map(|k| dot(self.turn.mass(), &self.moments.raw[k]));
        let mut later = pending;
        for point in self.head[first..].iter_mut().rev() {
            point.pending = later;
            later += point.finishing;
        }
        let now = self.last_step();
        self.late_squares.push(now * now * pending + 2.0 * now * turns + squares);

        let [before, last] = [2, 1].map(|back| self.head[self.head.len() - back]);
        let remainder =
            Remainder { pending, turns, squares, hazard: last.finishing / before.pending };
        // While the chances still rise, the mode is yet to come.
        let is_rising = last.finishing > before.finishing * (1.0 + 1e-15);
        let is_settled = || self.head.len() > MAX_STEPS || !self.may_hide_slower_tokens(&remainder);
        if remainder.is_spent() || (remainder.is_geometric() && !is_rising && is_settled()) {
            self.end = Closure::Closed(Tail::geometric(now, last.done, &remainder));
        } else if self.head.len() > MAX_STEPS {
            self.end = Tail::by_squaring(self.table, &self.moments, &mut self.turn, &self.head)
                .map_or_else(Closure::Unknown, Closure::Closed);
        }
    }
}
