//! The distribution of a game's length, from one token's: the least or the greatest of several.

use super::curve::{BATCH, Curve};
use super::tail::TokenState;
use super::unstopped::to_the_end;
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::engine::power::Power;
use crate::model::simulation::{Seating, Until};
use crate::model::table::Table;

/// `lengths = "all"` goes on until less than this remains, or this many lengths are listed.
const LISTED_REMAINDER: f64 = 1e-9;
const MOST_LISTED: usize = 10_000;

/// A sum that reaches a quantile's share exactly may fall short of it by this much, from rounding.
const QUANTILE_SLACK: f64 = 1e-12;

/// A search gives up here, before its doubling overflows.
const LONGEST_SEARCHED: f64 = 1e300;

#[derive(Clone, Copy)]
pub(super) struct Extremes {
    pub fewest_turns: Option<u32>,
    /// No turn finishes with a greater chance than this.
    pub most_hazard: f64,
}

/// For players who do not interact. A `None` means that the far tail cannot be had.
pub struct Distribution<'a> {
    pub(super) table: &'a Table,
    pub(super) curve: Curve<'a>,
    pub(super) players: usize,
    pub(super) until: Until,
    /// Found once, for any players.
    pub(super) extremes: Option<Extremes>,
}

impl<'a> Distribution<'a> {
    pub fn new(table: &'a Table, seating: Seating) -> Self {
        to_the_end(|stop| Self::stoppable(table, seating, stop))
    }

    /// Once `stop` is set, what has not been worked out yet is `None`. So a caller checks `stop`
    /// again before it keeps any figure.
    pub fn stoppable(table: &'a Table, seating: Seating, stop: &Stop) -> Result<Self> {
        let Seating { players, until, .. } = seating;
        debug_assert!(players >= 1);
        Ok(Self { table, curve: Curve::new(table, stop)?, players, until, extremes: None })
    }

    /// Keeps the token's curve for other players. Every answer is that of a new distribution.
    pub fn reseat(&mut self, seating: Seating) {
        (self.players, self.until) = (seating.players, seating.until);
        self.curve.has_missed = false;
    }

    /// How long one token plays, for sizing blocks of games.
    pub fn token_turns(&self) -> f64 {
        self.curve.moments.token_turns(self.table.start())
    }

    /// The chance of exactly this length.
    pub fn chance(&mut self, rounds: f64) -> Option<f64> {
        let point = self.curve.single(rounds)?;
        Some(self.chance_at(point))
    }

    /// The chance of a strictly greater length, or of no end at all.
    pub fn over(&mut self, rounds: f64) -> Option<f64> {
        let point = self.curve.single(rounds)?;
        Some(self.over_at(point).min(1.0))
    }

    /// Every possible length with its chance, until next to nothing remains.
    pub fn listing(&mut self) -> Vec<(u64, f64)> {
        let mut listing: Vec<(u64, f64)> = Vec::new();
        for rounds in 1..=10 * MOST_LISTED as u64 {
            let Some(point) = self.curve.single(rounds as f64) else { break };
            let chance = self.chance_at(point);
            if chance > 0.0 {
                listing.push((rounds, chance));
            }
            if self.pending_at(point) < LISTED_REMAINDER || listing.len() == MOST_LISTED {
                break;
            }
        }
        listing
    }

    /// The least length whose cumulative chance reaches `share`.
    pub fn quantile(&mut self, share: f64) -> Option<f64> {
        let ceiling = self.finish_chance();
        if ceiling < share * (1.0 - QUANTILE_SLACK) {
            return None;
        }
        let rounds = self.least(|distribution, point| {
            distribution.done_at(point) >= share * (1.0 - QUANTILE_SLACK)
        })?;
        let is_only_approached =
            ceiling <= share * (1.0 + QUANTILE_SLACK) && self.curve.at(rounds)?.pending > 0.0;
        (!is_only_approached).then_some(rounds)
    }

    /// The range in which the longest of so many games falls, 19 times in 20.
    pub fn longest_of(&mut self, games: u64) -> Option<(f64, f64)> {
        let mut bound = |share: f64| {
            let each = -libm::expm1(libm::log(share) / games as f64);
            self.least(|distribution, point| distribution.over_at(point) <= each)
        };
        Some((bound(0.025)?, bound(0.975)?))
    }

    pub fn finish_chance(&self) -> f64 {
        let done = self.curve.moments.raw[0][self.table.start() as usize];
        self.done_at(TokenState { done, ..TokenState::default() }).min(1.0)
    }

    /// The least length at which a condition holds that, once true, stays true.
    fn least(&mut self, holds: impl Fn(&Self, TokenState) -> bool) -> Option<f64> {
        let (mut low, mut high) = (0.0, BATCH as f64);
        loop {
            let point = self.curve.at(high)?;
            if holds(self, point) {
                break;
            }
            low = high;
            high += if self.curve.is_stepped(high) { BATCH as f64 } else { high };
            if high > LONGEST_SEARCHED {
                return None;
            }
        }
        loop {
            let middle = f64::midpoint(low, high).floor();
            if middle <= low || middle >= high {
                return Some(high);
            }
            let point = self.curve.at(middle)?;
            if holds(self, point) { high = middle } else { low = middle }
        }
    }

    /// The chance that the token has not finished.
    pub(super) fn unfinished(&self, point: TokenState) -> f64 {
        point.pending + self.curve.moments.stuck
    }

    pub(super) fn chance_at(&self, point: TokenState) -> f64 {
        let unfinished = self.unfinished(point);
        point.finishing
            * match self.until {
                Until::First => self.power_slope(unfinished + point.finishing, unfinished),
                Until::All => self.power_slope(point.done, point.done_before),
            }
    }

    fn done_at(&self, point: TokenState) -> f64 {
        match self.until {
            Until::First => point.done * self.power_slope(1.0, self.unfinished(point)),
            Until::All => point.done.power(self.players as i32),
        }
    }

    fn over_at(&self, point: TokenState) -> f64 {
        match self.until {
            Until::First => self.unfinished(point).power(self.players as i32),
            Until::All => self.unfinished(point) * self.power_slope(1.0, point.done),
        }
    }

    /// The chance that the game ends, but later.
    pub(super) fn pending_at(&self, point: TokenState) -> f64 {
        point.pending
            * match self.until {
                Until::First => self.power_slope(self.unfinished(point), self.curve.moments.stuck),
                Until::All => self.power_slope(point.done + point.pending, point.done),
            }
    }

    /// (aᵏ − bᵏ) / (a − b) for k players, as a sum, so that nothing cancels.
    #[inline]
    pub(super) fn power_slope(&self, a: f64, b: f64) -> f64 {
        let (mut sum, mut power) = (1.0, 1.0);
        for _ in 1..self.players {
            power *= b;
            sum = sum * a + power;
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::table::{Face, Move};

    /// One in ten rolls moves on, and the twentieth such roll finishes.
    fn slow_walk() -> Table {
        let faces = vec![Face { weight: 9, step: 0 }, Face { weight: 1, step: 1 }];
        let next = |state: u32, face: usize| match state + face as u32 {
            20 => Move::FINISH,
            to => Move::ending_at(to),
        };
        Table::new(20, faces, 0, next).unwrap()
    }

    #[test]
    fn a_shared_curve_gives_what_a_new_one_does() {
        let table = slow_walk();
        let mut shared = Distribution::new(&table, Seating::SOLO);
        shared.over(1e6);
        for (players, until) in [(4, Until::All), (2, Until::First), (1, Until::First)] {
            let seating = Seating { players, until, bump: false };
            shared.reseat(seating);
            assert_eq!(shared.statistics(), Distribution::new(&table, seating).statistics());
        }
    }

    /// The first turn sends one token in 10¹² or so to a state that it leaves with the chance
    /// `slow`, and the others to one that they leave with the chance 1/2.
    fn with_rare_slow_state(slow: u32) -> Table {
        let faces = [1, slow - 1, 500_000 - slow, 500_000].map(|weight| Face { weight, step: 0 });
        let next = |state: u32, face: usize| match (state, face) {
            (0, 0) => Move::ending_at(1),
            (1, 0) => Move::ending_at(2),
            (2, 0 | 1) | (1 | 3, 3) => Move::FINISH,
            (2, _) => Move::ending_at(2),
            _ => Move::ending_at(3),
        };
        Table::new(4, faces.into(), 0, next).unwrap()
    }

    /// The chance to outlast t rounds is 10⁻¹² (1 − slow)ᵗ⁻² + 2¹⁻ᵗ, to within 10⁻¹¹ of itself.
    #[test]
    fn a_rare_and_somewhat_slower_state_rules_the_far_tail() {
        let table = with_rare_slow_state(300_000);
        let mut distribution = Distribution::new(&table, Seating::SOLO);
        for rounds in [1500, 30, 100, 400] {
            let expected = 1e-12 * 0.7.power(rounds - 2) + 2.0.power(1 - rounds);
            let found = distribution.over(rounds.into()).unwrap();
            assert!((found / expected - 1.0).abs() < 1e-6, "{rounds}: {found} is not {expected}");
        }
    }

    /// The expected figure is summed directly from the same closed form, squared for two players.
    #[test]
    fn rare_long_games_count_in_the_skewness_of_several_players() {
        let table = with_rare_slow_state(2_000);
        for until in [Until::First, Until::All] {
            let token = |t: i32| match t {
                ..=1 => 1.0,
                _ => 1e-12 * 0.998.power(t - 2) + (1.0 - 2e-12) * 2.0.power(1 - t),
            };
            let over = |t| token(t) * if until == Until::All { 2.0 - token(t) } else { token(t) };
            let moment = |about: f64, power| -> f64 {
                (1..30_000)
                    .map(|t| (f64::from(t) - about).power(power) * (over(t - 1) - over(t)))
                    .sum()
            };
            let mean = moment(0.0, 1);
            let expected = moment(mean, 3) / moment(mean, 2).sqrt().power(3);
            let seating = Seating { players: 2, until, bump: false };
            let found = Distribution::new(&table, seating).statistics().skewness.unwrap();
            assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
        }
    }

    #[test]
    fn a_stop_ends_the_stepping() {
        let (table, stop) = (slow_walk(), Stop::default());
        let mut distribution = Distribution::stoppable(&table, Seating::SOLO, &stop).unwrap();
        assert!(distribution.over(10.0).is_some());
        stop.after_failure();
        assert!(distribution.over(100.0).is_none() && distribution.why_unknown().is_some());
        distribution.reseat(Seating::SOLO);
        assert!(distribution.over(10.0).is_some() && distribution.why_unknown().is_none());
    }
}
