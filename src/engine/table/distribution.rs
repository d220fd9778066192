//! The distribution of a game's length, from one token's: the least or the greatest of several.

use super::curve::{BATCH, TokenCurve};
use super::tail::CurvePoint;
use super::uncancellable::run_uncancellable;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::engine::power::PortablePowi;
use crate::model::simulation::{Seating, Until};
use crate::model::table::Table;

/// `lengths = "all"` goes on until less than this remains, or this many lengths are listed.
const PMF_TABLE_CUTOFF: f64 = 1e-9;
const MAX_LISTED: usize = 10_000;

/// A sum that reaches a quantile's share exactly may fall short of it by this much, from rounding.
const QUANTILE_TOLERANCE: f64 = 1e-12;

/// A search gives up here, before its doubling overflows.
const MAX_SEARCH_LENGTH: f64 = 1e300;

#[derive(Clone, Copy)]
pub(super) struct TableBounds {
    pub min_turns: Option<u32>,
    /// No turn finishes with a greater chance than this.
    pub max_hazard: f64,
}

/// For players who do not interact. A `None` means that the far tail cannot be had.
pub struct Distribution<'a> {
    pub(super) table: &'a Table,
    pub(super) curve: TokenCurve<'a>,
    pub(super) players: usize,
    pub(super) until: Until,
    /// Found once, for any players.
    pub(super) bounds: Option<TableBounds>,
}

impl<'a> Distribution<'a> {
    pub fn new(table: &'a Table, seating: Seating) -> Self {
        run_uncancellable(|cancel| Self::with_cancel(table, seating, cancel))
    }

    /// Once `stop` is set, what has not been worked out yet is `None`. So a caller checks `stop`
    /// again before it keeps any figure.
    pub fn with_cancel(table: &'a Table, seating: Seating, cancel: &CancelToken) -> Result<Self> {
        let Seating { players, until, .. } = seating;
        debug_assert!(players >= 1);
        Ok(Self { table, curve: TokenCurve::new(table, cancel)?, players, until, bounds: None })
    }

    /// Keeps the token's curve for other players. Every answer is that of a new distribution.
    pub fn set_seating(&mut self, seating: Seating) {
        (self.players, self.until) = (seating.players, seating.until);
        self.curve.had_failed_query = false;
    }

    /// How long one token plays, for sizing blocks of games.
    pub fn mean_token_turns(&self) -> f64 {
        self.curve.moments.mean_token_turns(self.table.start())
    }

    /// The chance of exactly this length.
    pub fn pmf(&mut self, rounds: f64) -> Option<f64> {
        let point = self.curve.at_precise(rounds)?;
        Some(self.pmf_at(point))
    }

    /// The chance of a strictly greater length, or of no end at all.
    pub fn survival(&mut self, rounds: f64) -> Option<f64> {
        let point = self.curve.at_precise(rounds)?;
        Some(self.survival_at(point).min(1.0))
    }

    /// Every possible length with its chance, until next to nothing remains.
    pub fn pmf_table(&mut self) -> Vec<(u64, f64)> {
        let mut pmf_table: Vec<(u64, f64)> = Vec::new();
        for rounds in 1..=10 * MAX_LISTED as u64 {
            let Some(point) = self.curve.at_precise(rounds as f64) else { break };
            let p = self.pmf_at(point);
            if p > 0.0 {
                pmf_table.push((rounds, p));
            }
            if self.pending_at(point) < PMF_TABLE_CUTOFF || pmf_table.len() == MAX_LISTED {
                break;
            }
        }
        pmf_table
    }

    /// The least length whose cumulative chance reaches `share`.
    pub fn quantile(&mut self, level: f64) -> Option<f64> {
        let p_finish = self.finish_probability();
        if p_finish < level * (1.0 - QUANTILE_TOLERANCE) {
            return None;
        }
        let rounds = self.first_length_where(|distribution, point| {
            distribution.cdf_at(point) >= level * (1.0 - QUANTILE_TOLERANCE)
        })?;
        let is_asymptote =
            p_finish <= level * (1.0 + QUANTILE_TOLERANCE) && self.curve.at(rounds)?.pending > 0.0;
        (!is_asymptote).then_some(rounds)
    }

    /// The range in which the longest of so many games falls, 19 times in 20.
    pub fn max_length_interval(&mut self, games: u64) -> Option<(f64, f64)> {
        let mut bound = |level: f64| {
            let per_game = -libm::expm1(libm::log(level) / games as f64);
            self.first_length_where(|distribution, point| {
                distribution.survival_at(point) <= per_game
            })
        };
        Some((bound(0.025)?, bound(0.975)?))
    }

    pub fn finish_probability(&self) -> f64 {
        let done = self.curve.moments.raw[0][self.table.start() as usize];
        self.cdf_at(CurvePoint { done, ..CurvePoint::default() }).min(1.0)
    }

    /// The least length at which a condition holds that, once true, stays true.
    fn first_length_where(&mut self, predicate: impl Fn(&Self, CurvePoint) -> bool) -> Option<f64> {
        let (mut low, mut high) = (0.0, BATCH as f64);
        loop {
            let point = self.curve.at(high)?;
            if predicate(self, point) {
                break;
            }
            low = high;
            high += if self.curve.try_step_to(high) { BATCH as f64 } else { high };
            if high > MAX_SEARCH_LENGTH {
                return None;
            }
        }
        loop {
            let middle = f64::midpoint(low, high).floor();
            if middle <= low || middle >= high {
                return Some(high);
            }
            let point = self.curve.at(middle)?;
            if predicate(self, point) { high = middle } else { low = middle }
        }
    }

    /// The chance that the token has not finished.
    pub(super) fn unfinished(&self, point: CurvePoint) -> f64 {
        point.pending + self.curve.moments.p_trapped
    }

    pub(super) fn pmf_at(&self, point: CurvePoint) -> f64 {
        let unfinished = self.unfinished(point);
        point.finishing
            * match self.until {
                Until::First => self.power_quotient(unfinished + point.finishing, unfinished),
                Until::All => self.power_quotient(point.done, point.done_before),
            }
    }

    fn cdf_at(&self, point: CurvePoint) -> f64 {
        match self.until {
            Until::First => point.done * self.power_quotient(1.0, self.unfinished(point)),
            Until::All => point.done.portable_powi(self.players as i32),
        }
    }

    fn survival_at(&self, point: CurvePoint) -> f64 {
        match self.until {
            Until::First => self.unfinished(point).portable_powi(self.players as i32),
            Until::All => self.unfinished(point) * self.power_quotient(1.0, point.done),
        }
    }

    /// The chance that the game ends, but later.
    pub(super) fn pending_at(&self, point: CurvePoint) -> f64 {
        point.pending
            * match self.until {
                Until::First => {
                    self.power_quotient(self.unfinished(point), self.curve.moments.p_trapped)
                }
                Until::All => self.power_quotient(point.done + point.pending, point.done),
            }
    }

    /// (aᵏ − bᵏ) / (a − b) for k players, as a sum, so that nothing cancels.
    #[inline]
    pub(super) fn power_quotient(&self, a: f64, b: f64) -> f64 {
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
        shared.survival(1e6);
        for (players, until) in [(4, Until::All), (2, Until::First), (1, Until::First)] {
            let seating = Seating { players, until, bump: false };
            shared.set_seating(seating);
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
            let expected = 1e-12 * 0.7.portable_powi(rounds - 2) + 2.0.portable_powi(1 - rounds);
            let found = distribution.survival(rounds.into()).unwrap();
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
                _ => 1e-12 * 0.998.portable_powi(t - 2) + (1.0 - 2e-12) * 2.0.portable_powi(1 - t),
            };
            let survival =
                |t| token(t) * if until == Until::All { 2.0 - token(t) } else { token(t) };
            let moment = |about: f64, power| -> f64 {
                (1..30_000)
                    .map(|t| {
                        (f64::from(t) - about).portable_powi(power)
                            * (survival(t - 1) - survival(t))
                    })
                    .sum()
            };
            let mean = moment(0.0, 1);
            let expected = moment(mean, 3) / moment(mean, 2).sqrt().portable_powi(3);
            let seating = Seating { players: 2, until, bump: false };
            let found = Distribution::new(&table, seating).statistics().skewness.unwrap();
            assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
        }
    }

    #[test]
    fn a_stop_ends_the_stepping() {
        let (table, cancel) = (slow_walk(), CancelToken::default());
        let mut distribution = Distribution::with_cancel(&table, Seating::SOLO, &cancel).unwrap();
        assert!(distribution.survival(10.0).is_some());
        cancel.cancel_on_failure();
        assert!(
            distribution.survival(100.0).is_none() && distribution.unavailable_reason().is_some()
        );
        distribution.set_seating(Seating::SOLO);
        assert!(
            distribution.survival(10.0).is_some() && distribution.unavailable_reason().is_none()
        );
    }
}
