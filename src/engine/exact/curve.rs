//! The distribution of one token's length, stepped only as far as it is asked for.

use super::moments::Moments;
use super::shifts::dot;
use super::squaring::{self, STOPPED};
use super::tail::{Remainder, Tail, TokenState};
use super::turn::Turn;
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::engine::roll::Kernel;
use crate::model::table::Table;

/// Turns between two attempts to close the tail.
pub const BATCH: usize = 16;

/// Beyond this many turns, the matrix is squared instead.
pub const MAX_STEPS: usize = 65_536;

/// A chance that grows by less than this share has only been rounded differently.
const LEAST_RISE: f64 = 1e-15;

/// The tail stays open while some token has this many times the mean turns still to play. A
/// smaller factor would hold most boards open for long, as the start is slower than the rest.
const MUCH_SLOWER: f64 = 2.0;

/// Once no state's mass falls more slowly than the whole, to this share of the rate, none ever will
/// (Collatz and Wielandt), and any single chance in the tail has its promised accuracy.
const TIGHT: f64 = 1e-9;

/// A smaller mass may have lost digits, so its rate says nothing.
const LEAST_MASS: f64 = 1e-300;

const UNPROVED: &str = "slower games may take over so far into the tail";

enum Closure {
    Open,
    Closed(Tail),
    /// Why the rest of the curve cannot be had.
    Unknown(&'static str),
}

pub struct Curve<'a> {
    table: &'a Table,
    stop: Stop,
    pub moments: Moments,
    turn: Turn,
    /// Indexed by the turn, from 0.
    head: Vec<TokenState>,
    /// At the start, and after each batch.
    remainders: Vec<Remainder>,
    end: Closure,
    /// The turns from the head's last one on, for chances that `end` is not trusted with.
    beyond: Vec<TokenState>,
    far_end: Closure,
    /// The most turns that a token on any state has yet to play, on average, if it finishes.
    pub slowest: f64,
    /// Some turn was asked for that could not be had.
    pub has_missed: bool,
}

impl<'a> Curve<'a> {
    pub fn new(table: &'a Table, stop: &Stop) -> Result<Self> {
        let moments = Moments::stoppable(table, stop)?;
        let [pending, turns, squares, _] = moments.at(table.start());
        let [finish, total, ..] = &moments.raw;
        let slowest = finish.iter().zip(total).map(|(finish, total)| total / finish);
        Ok(Self {
            slowest: slowest.fold(1.0, f64::max),
            beyond: Vec::new(),
            far_end: Closure::Open,
            table,
            stop: stop.clone(),
            moments,
            turn: Turn::new(table),
            head: vec![TokenState { pending, ..TokenState::default() }],
            remainders: vec![Remainder { pending, turns, squares, hazard: 0.0 }],
            end: Closure::Open,
            has_missed: false,
        })
    }

    /// `None` where the far tail cannot be had. Only in the tail may `turn` have a fraction.
    #[inline]
    pub fn at(&mut self, turn: f64) -> Option<TokenState> {
        if self.is_stepped(turn) {
            return Some(self.head[turn as usize]);
        }
        self.has_missed |= self.tail().is_none();
        self.tail().map(|tail| tail.at(turn))
    }

    /// As [`Self::at`], for a chance that is given by itself: it keeps its relative accuracy however
    /// small it is, which the terms of a sum need not.
    pub fn single(&mut self, turn: f64) -> Option<TokenState> {
        let point = self.at(turn)?;
        if self.tail().is_none_or(|tail| tail.is_trusted(turn, self.slowest)) {
            return Some(point);
        }
        let index = (turn - self.last_step()) as usize;
        while index >= self.beyond.len() && matches!(self.far_end, Closure::Open) {
            self.far_end = self.step_beyond();
        }
        match (self.beyond.get(index), &self.far_end) {
            (Some(point), _) => Some(*point),
            (None, Closure::Closed(tail)) => Some(tail.at(turn)),
            (None, _) => {
                self.has_missed = true;
                None
            }
        }
    }

    /// Steps up to `turn`, unless the tail closes before it.
    #[inline]
    pub fn is_stepped(&mut self, turn: f64) -> bool {
        while turn > self.last_step() && matches!(self.end, Closure::Open) {
            self.step_batch();
        }
        turn <= self.last_step()
    }

    /// The turns that have been stepped, from 0. Past that one, they come in whole batches.
    pub fn head(&self) -> &[TokenState] {
        &self.head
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
        match (&self.end, &self.far_end) {
            (Closure::Unknown(why), _) | (_, Closure::Unknown(why)) if self.has_missed => Some(why),
            _ => None,
        }
    }

    /// At least E[T²; T > turn], for a turn that has been asked for.
    pub fn late_square(&self, turn: f64) -> f64 {
        match self.tail() {
            Some(tail) if turn > self.last_step() => tail.late_square(turn),
            _ => {
                let batch = turn as usize / BATCH;
                let (now, Remainder { pending, turns, squares, .. }) =
                    ((batch * BATCH) as f64, self.remainders[batch]);
                now * now * pending + 2.0 * now * turns + squares
            }
        }
    }

    /// At the start, and after each batch that has been stepped.
    pub fn remainders(&self) -> &[Remainder] {
        &self.remainders
    }

    /// Tokens too few to show in the moments still take over the far tail, if they are slower.
    fn may_hide_slower_tokens(&self, remainder: &Remainder) -> bool {
        let [finish, turns, ..] = &self.moments.raw;
        let limit = MUCH_SLOWER * remainder.turns / remainder.pending;
        let mut states = self.turn.mass().iter().zip(finish.iter().zip(turns));
        // Until there has been a turn for each state, some may be yet to be reached.
        let is_early = self.head.len() < self.table.reachable().len();
        states.any(|(mass, (finish, turns))| (is_early || *mass > 0.0) && *turns > limit * finish)
    }

    fn step_batch(&mut self) {
        if self.stop.check().is_err() {
            self.end = Closure::Unknown(STOPPED);
            return;
        }
        let remainder = play_batch(&mut self.turn, &self.moments, &mut self.head);
        let now = self.last_step();
        let (before, last) = (self.head[self.head.len() - 2], self.head[self.head.len() - 1]);
        self.remainders.push(remainder);
        // While the chances still rise, the mode is yet to come.
        let is_rising = last.finishing > before.finishing * (1.0 + LEAST_RISE);
        let is_out_of_steps = self.head.len() > MAX_STEPS;
        let is_settled = remainder.is_geometric()
            && !is_rising
            && (is_out_of_steps || !self.may_hide_slower_tokens(&remainder));
        if is_settled || remainder.is_spent() {
            self.end = Closure::Closed(Tail::geometric(now, last.done, &remainder));
        } else if is_out_of_steps {
            let Self { table, moments, turn, head, stop, .. } = self;
            self.end = match squaring::tail(table, moments, turn, head, stop) {
                Ok(tail) => Closure::Closed(tail),
                Err(why) => Closure::Unknown(why),
            };
        }
    }

    fn step_beyond(&mut self) -> Closure {
        if self.stop.check().is_err() {
            return Closure::Unknown(STOPPED);
        }
        if self.head.len() + self.beyond.len() > MAX_STEPS {
            return Closure::Unknown(UNPROVED);
        }
        if self.beyond.is_empty() {
            self.beyond.extend(self.head.last());
        }
        let (earlier, before) = (self.turn.mass().to_vec(), self.beyond[self.beyond.len() - 1]);
        let remainder = play_batch(&mut self.turn, &self.moments, &mut self.beyond);
        let factor = remainder.pending / before.pending;
        let limit = factor + TIGHT * (1.0 - factor) - 4.0 * f64::EPSILON;
        let mut states = self.turn.mass().iter().zip(&earlier).zip(&self.moments.raw[0]);
        let is_tight = states
            .all(|((now, earlier), finish)| now * finish < LEAST_MASS || *now <= limit * earlier);
        if !(is_tight && remainder.is_geometric() || remainder.is_spent()) {
            return Closure::Open;
        }
        let last = self.beyond.len() - 1;
        let start = self.last_step() + last as f64;
        Closure::Closed(Tail::geometric(start, self.beyond[last].done, &remainder))
    }
}

/// Adds a batch of turns to `points`.
fn play_batch(turn: &mut Turn, moments: &Moments, points: &mut Vec<TokenState>) -> Remainder {
    let first = points.len();
    let mut done = points[first - 1].done;
    for finishing in turn.play_many::<BATCH>() {
        let done_before = done;
        done += finishing;
        points.push(TokenState { finishing, done, pending: 0.0, done_before });
    }
    let (mass, raw) = (turn.mass(), &moments.raw);
    let [pending, turns, squares] = Kernel::current().run(
        #[inline(always)]
        || [dot(mass, &raw[0]), dot(mass, &raw[1]), dot(mass, &raw[2])],
    );
    let mut later = pending;
    for point in points[first..].iter_mut().rev() {
        point.pending = later;
        later += point.finishing;
    }
    let (before, last) = (points[points.len() - 2], points[points.len() - 1]);
    Remainder { pending, turns, squares, hazard: last.finishing / before.pending }
}
