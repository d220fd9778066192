//! Sums over every length: the moments of a game of several players, and each seat's chance.
//!
//! A sum stops only once a bound on what remains is negligible. Where the tail is too long to add
//! up term by term it is integrated, with the Euler–Maclaurin correction (Abramowitz and Stegun,
//! *Handbook of Mathematical Functions*, 1964, chapter 23).

use super::convolution::dot;
use super::curve::BATCH;
use super::solution::TableSolution;
use super::tail::{CurvePoint, Remainder};
use crate::engine::power::PortablePowi;
use crate::model::simulation::Until;

/// What may be left out of the variance, as a share of it: a tenth of the promised accuracy.
const TRUNCATION_TOLERANCE: f64 = 1e-10;

/// What is left out of the third moment may be this many times as large a share, of the sd's cube.
const THIRD_MOMENT_SLACK: f64 = 1000.0;

/// A remainder that departs by more than this from a geometric one is never taken for one.
const MAX_DEPARTURE: f64 = 1e-3;

/// Below this rate of change a turn, integrating errs by less than 10⁻¹¹.
const SLOW_HAZARD: f64 = 0.01;

/// Over a span the chances fall by at most this much in their logarithm, which eight nodes integrate to the
/// last digit.
const MAX_DECAY_PER_SPAN: f64 = 0.5;

/// A sampled tail may rise as a high power of the time, so a span is at most this share of it.
const MAX_RELATIVE_SPAN: f64 = 1.0 / 32.0;

/// Gauss–Legendre nodes on 0 to 1, and their weights (Abramowitz and Stegun, table 25.4). Each has
/// a mirror image below 0.
const GAUSS_LEGENDRE: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];

/// Running central moments, which stay accurate when the spread is tiny: Welford, *Technometrics*
/// 4(3), 1962, and for the third, Pébay, Sandia report SAND2008-6212.
#[derive(Clone, Copy, Default)]
pub struct CentralMoments {
    mass: f64,
    pub mean: f64,
    pub variance: f64,
    pub third: f64,
}

impl CentralMoments {
    fn from_weighted<const N: usize>(values: &[f64; N], weights: &[f64; N]) -> Self {
        let (mut mass, mut shifted_sum) = (0.0, 0.0);
        for (value, weight) in values.iter().zip(weights) {
            mass += weight;
            shifted_sum += weight * (value - values[0]);
        }
        let mut moments = Self { mass, mean: values[0] + shifted_sum / mass, ..Self::default() };
        for (value, weight) in values.iter().zip(weights) {
            let delta = value - moments.mean;
            moments.variance += weight * delta * delta;
            moments.third += weight * delta * delta * delta;
        }
        moments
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
    /// Turns taken by all players together until the first finishes.
    pub turns_to_first: f64,
    /// Working space, by seat.
    powers: Vec<[f64; BATCH]>,
}

/// Lengths that are added up together, which lets their arithmetic overlap.
#[derive(Default)]
struct TermBatch {
    rounds: [f64; BATCH],
    points: [CurvePoint; BATCH],
    /// 0 for a place that is not used.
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

    /// Few games of several players last long, so their tail may be closed well before the token's.
    /// Two batches must agree, since the departure can swing through 0.
    fn geometric_remainder(&self, rounds: f64, tolerance: f64) -> Option<Remainder> {
        let batch = rounds as usize / BATCH;
        let last_two = self.curve.remainders().get(batch - 1..=batch)?;
        let is_near = |rest: &Remainder| rest.geometric_error() < tolerance.min(MAX_DEPARTURE);
        last_two.iter().all(is_near).then_some(last_two[1])
    }

    /// All the games that outlast `rounds`. Each turn from then on has one chance to finish, so the
    /// turns to the first finisher are geometric, and so are the rounds.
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

    /// The sum of g(t) from t = a on is the integral from a + ½ on, plus g(a), plus g′(a + ½)/24.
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

    /// A span of the tail over which the game's chances change little.
    pub(super) fn smooth_span(&self, rounds: f64) -> Option<f64> {
        let tail = self.curve.tail()?;
        let span = MAX_DECAY_PER_SPAN / (tail.hazard(rounds).abs() * self.order.count as f64);
        Some(if tail.is_sampled(rounds) { span.min(rounds * MAX_RELATIVE_SPAN) } else { span })
    }

    /// Up to a batch of lengths, each with its weight.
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

    /// Of k seats, seat i (from 0) wins in round t with the probability S(t)ⁱ f(t) S(t − 1)ᵏ⁻¹⁻ⁱ, where
    /// f and S are one token's pmf and survival function.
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

    /// At least what the games that outlast `rounds` add to the variance. It is raised where they
    /// are so long that they matter more to the third moment.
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
