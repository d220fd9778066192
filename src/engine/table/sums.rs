//! Sums over all lengths, for the moments of a multiplayer game and each seat's win probability.
//!
//! A sum stops once a bound on its remainder is negligible. A long tail is integrated, with the
//! Euler–Maclaurin correction (Abramowitz and Stegun, 1964, chapter 23).

use super::curve::BATCH;
use super::dense::dot;
use super::solution::TableSolution;
use super::tail::{CurvePoint, Remainder};
use crate::engine::power::PortablePowi;
use crate::model::simulation::Until;

/// The relative truncation error allowed in the variance: a tenth of the guaranteed accuracy.
const TRUNCATION_TOLERANCE: f64 = 1e-10;

/// The third moment's tolerance, relative to sd³, is this multiple of [`TRUNCATION_TOLERANCE`].
const THIRD_MOMENT_SLACK: f64 = 1000.0;

/// A remainder with a larger [`Remainder::geometric_error`] is never treated as geometric.
const MAX_DEPARTURE: f64 = 1e-3;

/// Below this hazard rate, replacing the sum by an integral errs by less than 10⁻¹¹.
const SLOW_HAZARD: f64 = 0.01;

/// The maximum fall in log probability over a span. Eight nodes then integrate to full precision.
const MAX_DECAY_PER_SPAN: f64 = 0.5;

/// A sampled tail may grow as a high power of t, so a span is at most this fraction of t.
const MAX_RELATIVE_SPAN: f64 = 1.0 / 32.0;

/// The positive nodes and weights of 8-point Gauss–Legendre quadrature, which is symmetric about 0
/// (Abramowitz and Stegun, table 25.4).
const GAUSS_LEGENDRE: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];

/// Mergeable central moments, which stay accurate when the spread is tiny (Welford, *Technometrics*
/// 4(3), 1962; Pébay, Sandia report SAND2008-6212). `variance` and `third` are weighted sums, not
/// divided by `mass`.
#[derive(Clone, Copy, Default)]
pub struct CentralMoments {
    mass: f64,
    pub mean: f64,
    pub variance: f64,
    pub third: f64,
}

impl CentralMoments {
    #[inline(always)]
    fn from_weighted(values: &[f64; BATCH], weights: &[f64; BATCH]) -> Self {
        let mass = dot(weights, &[1.0; BATCH]);
        let mean = values[0] + dot(weights, &values.map(|value| value - values[0])) / mass;
        let deltas = values.map(|value| value - mean);
        let squares: [f64; BATCH] = std::array::from_fn(|i| weights[i] * deltas[i] * deltas[i]);
        Self { mass, mean, variance: dot(&squares, &[1.0; BATCH]), third: dot(&squares, &deltas) }
    }

    fn merge(&mut self, other: Self) {
        if other.mass <= 0.0 {
            return;
        }
        let mass = self.mass + other.mass;
        let (delta, old, new) = (other.mean - self.mean, self.mass / mass, other.mass / mass);
        self.third += other.third
            + delta.portable_powi(3) * old * other.mass * (old - new)
            + 3.0 * delta * (old * other.variance - new * self.variance);
        self.variance += other.variance + delta * delta * old * other.mass;
        self.mean += delta * new;
        self.mass = mass;
    }
}

pub struct GameSums {
    pub length: CentralMoments,
    pub wins: Vec<f64>,
    /// The expected total of all players' turns until the first player finishes.
    pub turns_to_first: f64,
    /// Scratch space: f(t) S(t − 1)ᵏ⁻¹⁻ⁱ for each seat i, times the term's weight.
    powers: Vec<[f64; BATCH]>,
}

/// Terms that are summed together, so that their arithmetic vectorises.
#[derive(Default)]
struct TermBatch {
    rounds: [f64; BATCH],
    points: [CurvePoint; BATCH],
    /// An unused slot has weight 0.
    weights: [f64; BATCH],
}

impl TableSolution<'_> {
    pub(super) fn sums(&mut self) -> Option<GameSums> {
        let mut sums = GameSums {
            length: CentralMoments::default(),
            wins: vec![0.0; self.order.count],
            turns_to_first: 0.0,
            powers: vec![[0.0; BATCH]; self.order.count],
        };
        let mut terms = TermBatch { weights: [1.0; BATCH], ..TermBatch::default() };
        let is_race = self.order.until == Until::First && self.curve.moments.p_trapped == 0.0;
        let mut rounds = 0.0;
        loop {
            terms.rounds = std::array::from_fn(|index| rounds + (index + 1) as f64);
            if self.curve.try_step_to(rounds + 1.0) {
                terms.points.copy_from_slice(&self.curve.head()[rounds as usize + 1..][..BATCH]);
            } else {
                self.curve.at(rounds + 1.0)?;
                let tail = self.curve.tail()?;
                if is_race && !tail.is_sampled(rounds) {
                    self.add_geometric_tail(
                        &mut sums,
                        rounds,
                        tail.at(rounds).pending,
                        tail.hazard(rounds),
                    );
                    return Some(sums);
                } else if self.is_slow(rounds + 1.0)? {
                    return self.integrate(sums, rounds + 1.0);
                }
                terms.points = terms.rounds.map(|rounds| tail.at(rounds));
            }
            rounds += BATCH as f64;
            self.add_terms(&mut sums, &terms);
            let truncation_bound = self.truncation_bound(rounds, terms.points[BATCH - 1], &sums);
            let tolerance = TRUNCATION_TOLERANCE * sums.length.variance;
            if truncation_bound <= tolerance {
                return Some(sums);
            }
            if is_race
                && let Some(rest) = self.geometric_remainder(rounds, tolerance / truncation_bound)
            {
                self.add_geometric_tail(&mut sums, rounds, rest.pending, rest.pending / rest.turns);
                return Some(sums);
            }
        }
    }

    /// Returns the remainder if it is geometric within `tolerance`. Long multiplayer games are
    /// rare, so this can hold well before the token's tail closes. Two batches must agree, because
    /// the error can pass through 0.
    fn geometric_remainder(&self, rounds: f64, tolerance: f64) -> Option<Remainder> {
        let batch = rounds as usize / BATCH;
        let last_two = self.curve.remainders().get(batch - 1..=batch)?;
        let is_near = |rest: &Remainder| rest.geometric_error() < tolerance.min(MAX_DEPARTURE);
        last_two.iter().all(is_near).then_some(last_two[1])
    }

    /// Adds the games that outlast `rounds` in closed form. With hazard rate h and k players, the
    /// remaining turns are Geometric(h), and the remaining rounds are Geometric(1 − (1 − h)ᵏ).
    fn add_geometric_tail(&self, sums: &mut GameSums, rounds: f64, pending: f64, hazard: f64) {
        let mass = pending.portable_powi(self.order.count as i32);
        let p_end = hazard * self.order.power_quotient(1.0, 1.0 - hazard);
        let p_continue = (1.0 - hazard).portable_powi(self.order.count as i32);
        sums.length.merge(CentralMoments {
            mass,
            mean: rounds + 1.0 / p_end,
            variance: mass * p_continue / p_end / p_end,
            third: mass * p_continue * (1.0 + p_continue) / p_end / p_end / p_end,
        });
        sums.turns_to_first += mass * (rounds * self.order.count as f64 + 1.0 / hazard);
        let mut p_win = mass * hazard / p_end;
        for wins in &mut sums.wins {
            *wins += p_win;
            p_win *= 1.0 - hazard;
        }
    }

    fn is_slow(&self, rounds: f64) -> Option<bool> {
        let tail = self.curve.tail()?;
        Some(
            tail.is_sampled(rounds)
                || tail.hazard(rounds) * (self.order.count as f64) < SLOW_HAZARD,
        )
    }

    /// Sums g(t) over t ≥ a = `first` by the Euler–Maclaurin midpoint formula: g(a) + g′(a + ½)/24,
    /// plus the integral of g from a + ½. The derivative is taken as g(a + 1) − g(a).
    fn integrate(&mut self, mut sums: GameSums, first: f64) -> Option<GameSums> {
        self.add_weighted(&mut sums, &[(first, 23.0 / 24.0), (first + 1.0, 1.0 / 24.0)])?;
        let mut left = first + 0.5;
        loop {
            let half = self.smooth_span(left)?;
            let nodes = GAUSS_LEGENDRE.map(|(node, weight)| {
                [-node, node].map(|side| (left + half * (1.0 + side), weight * half))
            });
            self.add_weighted(&mut sums, nodes.as_flattened())?;
            left += 2.0 * half;
            let point = self.curve.at(left)?;
            if self.truncation_bound(left, point, &sums)
                <= TRUNCATION_TOLERANCE * sums.length.variance
                || !left.is_finite()
            {
                return Some(sums);
            }
        }
    }

    /// A number of rounds in the tail over which the game's pmf changes little.
    pub(super) fn smooth_span(&self, rounds: f64) -> Option<f64> {
        let tail = self.curve.tail()?;
        let span = MAX_DECAY_PER_SPAN / (tail.hazard(rounds).abs() * self.order.count as f64);
        Some(if tail.is_sampled(rounds) { span.min(rounds * MAX_RELATIVE_SPAN) } else { span })
    }

    /// Adds up to [`BATCH`] terms, given as (length, weight).
    fn add_weighted(&mut self, sums: &mut GameSums, lengths: &[(f64, f64)]) -> Option<()> {
        let mut terms = TermBatch { rounds: [lengths[0].0; BATCH], ..TermBatch::default() };
        for (index, &(rounds, weight)) in lengths.iter().enumerate() {
            terms.rounds[index] = rounds;
            terms.points[index] = self.curve.at(rounds)?;
            terms.weights[index] = weight;
        }
        self.add_terms(sums, &terms);
        Some(())
    }

    /// Of k seats, seat i (from 0) wins in round t with the probability S(t)ⁱ f(t) S(t − 1)ᵏ⁻¹⁻ⁱ,
    /// where f and S are one token's pmf and survival function.
    fn add_terms(&self, sums: &mut GameSums, TermBatch { rounds, points, weights }: &TermBatch) {
        let [mut unfinished, mut unfinished_before, mut power] = [[0.0; BATCH]; 3];
        for (index, point) in points.iter().enumerate() {
            unfinished[index] = self.token(*point).unfinished();
            unfinished_before[index] = unfinished[index] + point.finishing;
            power[index] = weights[index] * point.finishing;
        }
        for slot in sums.powers.iter_mut().rev() {
            *slot = power;
            for index in 0..BATCH {
                power[index] *= unfinished_before[index];
            }
        }
        let (mut earlier_seats, mut pmf) = ([1.0; BATCH], [0.0; BATCH]);
        for (seat, power) in sums.powers.iter().enumerate() {
            let wins = dot(&earlier_seats, power);
            sums.wins[seat] += wins;
            sums.turns_to_first += wins * (seat + 1) as f64;
            for index in 0..BATCH {
                pmf[index] += earlier_seats[index] * power[index];
                earlier_seats[index] *= unfinished[index];
            }
        }
        sums.turns_to_first += self.order.count as f64 * dot(&pmf, &rounds.map(|it| it - 1.0));
        if self.order.until == Until::All {
            for (index, point) in points.iter().enumerate() {
                pmf[index] = weights[index] * self.order.pmf(self.token(*point));
            }
        }
        sums.length.merge(CentralMoments::from_weighted(rounds, &pmf));
    }

    /// An upper bound on what the games that outlast `rounds` add to the variance. It is scaled up
    /// where those games are so long that the third moment's tolerance is the stricter one.
    fn truncation_bound(&self, rounds: f64, point: CurvePoint, sums: &GameSums) -> f64 {
        let others = match self.order.until {
            Until::First => {
                self.token(point).unfinished().portable_powi(self.order.count as i32 - 1)
            }
            Until::All => 1.0,
        };
        if others * point.pending == 0.0 {
            return 0.0;
        }
        let in_sds = (rounds + 3.0 * self.curve.max_mean_turns) / sums.length.variance.sqrt();
        let weight = (in_sds / THIRD_MOMENT_SLACK).max(1.0);
        self.order.count as f64 * others * self.curve.second_moment_bound(rounds) * weight
    }
}
