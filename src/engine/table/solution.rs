//! The [`Curve`] of a transition table, for any number of independent players.

use super::curve::{BATCH, TokenCurve};
use super::moments::Moments;
use super::race::approximate_race;
use super::sums::CentralMoments;
use super::tail::CurvePoint;
use crate::base::cancel::CancelToken;
use crate::engine::distribution::{
    Curve, LengthMoments, ModeBracket, OrderStatistic, Peak, STEPPED_MARGIN, Summary, TokenState,
};
use crate::engine::routes::min_turns;
use crate::model::simulation::{Seating, Until};
use crate::model::table::{Move, Table};

/// The relative error of a probability that is interpolated in the tail.
const TAIL_MARGIN: f64 = 1e-8;

#[derive(Clone, Copy)]
struct TableBounds {
    min_turns: Option<u32>,
    /// An upper bound on the probability of finishing in one turn, from any state.
    max_hazard: f64,
}

pub struct TableSolution<'a> {
    table: &'a Table,
    pub(super) curve: TokenCurve<'a>,
    pub(super) order: OrderStatistic,
    /// Computed on first use, and shared by all seatings.
    bounds: Option<TableBounds>,
}

impl<'a> TableSolution<'a> {
    /// `moments` must have been computed from `table`.
    pub fn new(
        table: &'a Table,
        moments: &'a Moments,
        seating: Seating,
        cancel: &CancelToken,
    ) -> Self {
        debug_assert!(seating.players >= 1);
        let order = OrderStatistic { count: seating.players, until: seating.until };
        Self { table, curve: TokenCurve::new(table, moments, cancel), order, bounds: None }
    }

    #[inline]
    pub(super) fn token(&self, point: CurvePoint) -> TokenState {
        let CurvePoint { finishing, done, pending, done_before } = point;
        TokenState { finishing, done, done_before, pending, trapped: self.curve.moments.p_trapped }
    }

    /// Scans the pmf until no later length can beat the peak, using the bound
    /// P(T = u) ≤ `max_hazard` · P(t < T < ∞) for every u > t.
    fn bracket_mode(&mut self, max_hazard: f64) -> Option<ModeBracket> {
        let (order, mut peak) = (self.order, Peak::default());
        let is_final = |peak: Peak, token| order.pending(token) * max_hazard <= peak.probability;
        let mut first: usize = 1;
        while self.curve.try_step_to(first as f64) {
            let points = &self.curve.head()[first..][..BATCH];
            // The pmf is at most k times one token's, which rules out most batches cheaply.
            let limit = peak.probability / order.count as f64;
            if points.iter().fold(false, |any, point| any | (point.finishing > limit)) {
                for (rounds, point) in (first..).zip(points) {
                    peak.update(rounds as f64, order.pmf(self.token(*point)), STEPPED_MARGIN);
                }
            }
            if is_final(peak, self.token(points[BATCH - 1])) {
                return self.bracket_around(peak);
            }
            first += BATCH;
        }
        let mut rounds = first as f64;
        loop {
            let token = self.at(rounds)?;
            peak.update(rounds, order.pmf(token), TAIL_MARGIN);
            if is_final(peak, token) || !rounds.is_finite() {
                return self.bracket_around(peak);
            }
            rounds += self.smooth_span(rounds)?.ceil();
        }
    }

    fn bracket_around(&mut self, Peak { rounds, probability }: Peak) -> Option<ModeBracket> {
        if probability == 0.0 {
            return None;
        }
        if self.curve.try_step_to(rounds) {
            return Some(ModeBracket::exact(rounds));
        }
        let span = 2.0 * self.smooth_span(rounds)?.ceil();
        let low = (rounds - span).max(self.curve.last_step() - 1.0);
        Some(ModeBracket { origin: 0.0, stride: 1.0, low, high: rounds + span, span })
    }
}

impl Curve for TableSolution<'_> {
    fn order(&self) -> OrderStatistic {
        self.order
    }

    fn try_reseat(&mut self, seating: Seating) -> bool {
        self.order = OrderStatistic { count: seating.players, until: seating.until };
        self.curve.had_failed_query = false;
        !seating.bump
    }

    fn at(&mut self, rounds: f64) -> Option<TokenState> {
        self.curve.at(rounds).map(|point| self.token(point))
    }

    fn at_precise(&mut self, rounds: f64) -> Option<TokenState> {
        self.curve.at_precise(rounds).map(|point| self.token(point))
    }

    fn next_probe(&mut self, rounds: f64) -> f64 {
        rounds + if self.curve.try_step_to(rounds) { BATCH as f64 } else { rounds }
    }

    fn finish_probability(&self) -> Option<f64> {
        let done = self.curve.moments.raw[0][self.table.start() as usize];
        Some(self.order.cdf(self.token(CurvePoint { done, ..CurvePoint::default() })).min(1.0))
    }

    fn summary(&mut self) -> Summary {
        let (table, order) = (self.table, self.order);
        let TableBounds { min_turns: min, max_hazard } = *self.bounds.get_or_insert_with(|| {
            TableBounds { min_turns: min_turns(table), max_hazard: max_hazard(table) }
        });
        let mut summary = Summary {
            has_traps: table.has_traps(),
            min: min.map(u64::from),
            p_min: min.and_then(|min| self.at_precise(min.into())).map(|token| order.pmf(token)),
            mode: self.bracket_mode((order.count as f64 * max_hazard).min(1.0)),
            moments: None,
            skewness: None,
            mean_turns: None,
            p_win: None,
        };
        let [finish, mean, square, cube] = self.curve.moments.at(table.start());
        let is_narrow = LengthMoments::is_narrow(mean, square) && !table.has_traps();
        if (order.count > 1 || is_narrow)
            && let Some(sums) = self.sums()
        {
            summary.mean_turns = Some(match order.until {
                Until::First => sums.turns_to_first,
                Until::All => order.count as f64 * mean,
            });
            summary.p_win = Some(sums.wins);
            let CentralMoments { mean, variance, third, .. } = sums.length;
            summary.moments = Some(LengthMoments { mean, variance, third });
        }
        if order.count == 1 {
            summary.moments.get_or_insert(LengthMoments::from_raw(mean, square, cube));
            (summary.mean_turns, summary.p_win) = (Some(mean), Some(vec![finish]));
        }
        summary.skewness = summary.moments.map(|it| it.third / (it.variance * it.variance.sqrt()));
        summary
    }

    fn approximate_mean(&mut self) -> Option<f64> {
        let [_, token_mean, ..] = self.curve.moments.at(self.table.start());
        let mean = match self.order {
            _ if self.table.has_traps() => return Some(f64::INFINITY),
            OrderStatistic { count: 1, .. } => Some(token_mean),
            OrderStatistic { count, until: Until::First } => {
                approximate_race(&mut self.curve, count)
            }
            OrderStatistic { until: Until::All, .. } => None,
        };
        mean.or_else(|| Some(self.sums()?.length.mean)).filter(|mean| mean.is_finite())
    }

    fn unavailable_reason(&self) -> Option<&'static str> {
        self.curve.unavailable_reason()
    }
}

fn max_hazard(table: &Table) -> f64 {
    const STATES_PER_SEARCH: usize = 16;
    if table.has_traps() || table.has_extra_rolls() {
        return 1.0;
    }
    let mut max_weight: u32 = 0;
    // A search of many moves at once vectorises, and most of them are far from the finish.
    let can_finish =
        |moves: &[Move]| moves.iter().fold(false, |any, it| any | (*it == Move::FINISH));
    let skipped = table.all_moves().chunks(STATES_PER_SEARCH * table.faces().len());
    let first = STATES_PER_SEARCH * skipped.take_while(|moves| !can_finish(moves)).count();
    let near = table.live().rev().take_while(|state| *state as usize >= first);
    for state in near.filter(|state| can_finish(table.moves(*state))) {
        let mut finishing: u32 = 0;
        for (step, face) in table.moves(state).iter().zip(table.faces()) {
            if *step == Move::FINISH {
                finishing += face.weight;
            }
        }
        max_weight = max_weight.max(finishing);
    }
    f64::from(max_weight) / f64::from(table.total_weight())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::distribution::Distribution;
    use crate::engine::power::PortablePowi;
    use crate::model::table::Face;

    struct Fixture {
        table: Table,
        moments: Moments,
        cancel: CancelToken,
    }

    impl Fixture {
        fn new(table: Table) -> Self {
            let cancel = CancelToken::default();
            Self { moments: Moments::new(&table, &cancel).unwrap(), table, cancel }
        }

        fn distribution(&self, seating: Seating) -> Distribution<'_> {
            Distribution::new(TableSolution::new(&self.table, &self.moments, seating, &self.cancel))
        }
    }

    /// One roll in ten advances, and the twentieth advance finishes.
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
        let game = Fixture::new(slow_walk());
        let mut shared = game.distribution(Seating::SOLO);
        shared.sf(1e6);
        for (players, until) in [(4, Until::All), (2, Until::First), (1, Until::First)] {
            let seating = Seating { players, until, bump: false };
            assert!(shared.try_reseat(seating));
            assert_eq!(shared.statistics(), game.distribution(seating).statistics());
        }
    }

    /// About one token in 10¹² reaches a state that it leaves with probability `slow` / 10⁶. The
    /// others reach a state that they leave with probability 1/2.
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

    /// P(T > t) = 10⁻¹² · 0.7ᵗ⁻² + 2¹⁻ᵗ, with a relative error below 10⁻¹¹.
    #[test]
    fn a_rare_and_somewhat_slower_state_rules_the_far_tail() {
        let game = Fixture::new(with_rare_slow_state(300_000));
        let mut distribution = game.distribution(Seating::SOLO);
        for rounds in [1500, 30, 100, 400] {
            let expected = 1e-12 * 0.7.portable_powi(rounds - 2) + 2.0.portable_powi(1 - rounds);
            let found = distribution.sf(rounds.into()).unwrap();
            assert!((found / expected - 1.0).abs() < 1e-6, "{rounds}: {found} is not {expected}");
        }
    }

    /// The expected skewness is summed directly from the closed-form survival function.
    #[test]
    fn rare_long_games_count_in_the_skewness_of_several_players() {
        let game = Fixture::new(with_rare_slow_state(2_000));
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
            let found = game.distribution(seating).statistics().skewness.unwrap();
            assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
        }
    }

    /// A token finishes by round 20 only if every roll advances, which has probability 10⁻²⁰.
    #[test]
    fn a_tiny_cdf_keeps_its_digits() {
        let game = Fixture::new(slow_walk());
        for (players, until, expected) in
            [(1, Until::First, 1e-20), (3, Until::First, 3e-20), (3, Until::All, 1e-60)]
        {
            let mut distribution = game.distribution(Seating { players, until, bump: false });
            assert_eq!(distribution.cdf(19.0), Some(0.0));
            let found = distribution.cdf(20.0).unwrap();
            assert!((found / expected - 1.0).abs() < 1e-12, "{found} is not {expected}");
        }
    }

    /// The wait for heads has the cdf 1 − 2⁻ᵗ, which lands on 1/2 and 3/4 and never reaches 1.
    #[test]
    fn a_quantile_exists_only_for_a_level_that_is_reached() {
        let faces = vec![Face { weight: 1, step: 0 }, Face { weight: 1, step: 1 }];
        let next = |_, face: usize| [Move::ending_at(0), Move::FINISH][face];
        let game = Fixture::new(Table::new(1, faces, 0, next).unwrap());
        let mut distribution = game.distribution(Seating::SOLO);
        let found = [0.5, 0.75, 0.76].map(|level| distribution.quantile(level));
        assert_eq!(found, [Some(1.0), Some(2.0), Some(3.0)]);
        for level in [1.0, 0.0, -0.5, 1.5, f64::NAN] {
            assert_eq!(distribution.quantile(level), None, "{level}");
        }
    }

    #[test]
    fn the_stepping_can_be_cancelled() {
        let game = Fixture::new(slow_walk());
        let mut distribution = game.distribution(Seating::SOLO);
        assert!(distribution.sf(10.0).is_some());
        game.cancel.cancel_on_failure();
        assert!(distribution.sf(100.0).is_none() && distribution.unavailable_reason().is_some());
        assert!(distribution.try_reseat(Seating::SOLO));
        assert!(distribution.sf(10.0).is_some() && distribution.unavailable_reason().is_none());
    }
}
