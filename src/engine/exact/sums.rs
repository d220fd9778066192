//! Sums over every length: the moments of a game of several players, and each seat's chance.
//!
//! A sum stops only once a bound on what remains is negligible. Where the tail is too long to add
//! up term by term it is integrated, with the Euler–Maclaurin correction (Abramowitz and Stegun,
//! *Handbook of Mathematical Functions*, 1964, chapter 23).

use super::curve::BATCH;
use super::distribution::Distribution;
use super::shifts::dot;
use super::tail::{Remainder, TokenState};
use crate::engine::power::Power;
use crate::model::simulation::Until;

/// What may be left out of the variance, as a share of it: a tenth of the promised accuracy.
const NEGLIGIBLE: f64 = 1e-10;

/// What is left out of the third moment may be this many times as large a share, of the sd's cube.
const THIRD_ALLOWANCE: f64 = 1000.0;

/// A remainder that departs by more than this from a geometric one is never taken for one.
const MOST_DEPARTURE: f64 = 1e-3;

/// Below this rate of change a turn, integrating errs by less than 10⁻¹¹.
const SLOW: f64 = 0.01;

/// Over a span the chances fall by at most this much in their logarithm, which eight nodes integrate to the
/// last digit.
const DECAY_IN_SPAN: f64 = 0.5;

/// A sampled tail may rise as a high power of the time, so a span is at most this share of it.
const SPAN_OF_TIME: f64 = 1.0 / 32.0;

/// Gauss–Legendre nodes on 0 to 1, and their weights (Abramowitz and Stegun, table 25.4). Each has
/// a mirror image below 0.
const NODES: [(f64, f64); 4] = [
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
    fn of<const N: usize>(values: &[f64; N], weights: &[f64; N]) -> Self {
        let (mut mass, mut beyond_first) = (0.0, 0.0);
        for (value, weight) in values.iter().zip(weights) {
            mass += weight;
            beyond_first += weight * (value - values[0]);
        }
        let mut moments = Self { mass, mean: values[0] + beyond_first / mass, ..Self::default() };
        for (value, weight) in values.iter().zip(weights) {
            let gap = value - moments.mean;
            moments.variance += weight * gap * gap;
            moments.third += weight * gap * gap * gap;
        }
        moments
    }

    fn merge(&mut self, other: Self) {
        if other.mass <= 0.0 {
            return;
        }
        let mass = self.mass + other.mass;
        let (gap, old, new) = (other.mean - self.mean, self.mass / mass, other.mass / mass);
        self.third += other.third
            + gap.power(3) * old * other.mass * (old - new)
            + 3.0 * gap * (old * other.variance - new * self.variance);
        self.variance += other.variance + gap * gap * old * other.mass;
        self.mean += gap * new;
        self.mass = mass;
    }
}

pub struct Sums {
    pub length: CentralMoments,
    pub wins: Vec<f64>,
    /// Turns taken by all players together until the first finishes.
    pub turns_to_first: f64,
    /// Working space, by seat.
    powers: Vec<[f64; BATCH]>,
}

/// Lengths that are added up together, which lets their arithmetic overlap.
#[derive(Default)]
struct Terms {
    rounds: [f64; BATCH],
    points: [TokenState; BATCH],
    /// 0 for a place that is not used.
    weights: [f64; BATCH],
}

impl Distribution<'_> {
    pub(super) fn sums(&mut self) -> Option<Sums> {
        let mut sums = Sums {
            length: CentralMoments::default(),
            wins: vec![0.0; self.players],
            turns_to_first: 0.0,
            powers: vec![[0.0; BATCH]; self.players],
        };
        let mut terms = Terms { weights: [1.0; BATCH], ..Terms::default() };
        let is_race = self.until == Until::First && self.curve.moments.stuck == 0.0;
        let mut rounds = 0.0;
        loop {
            terms.rounds = std::array::from_fn(|index| rounds + (index + 1) as f64);
            if self.curve.is_stepped(rounds + 1.0) {
                terms.points.copy_from_slice(&self.curve.head()[rounds as usize + 1..][..BATCH]);
            } else {
                self.curve.at(rounds + 1.0)?;
                let tail = self.curve.tail()?;
                if is_race && !tail.is_sampled(rounds) {
                    self.add_geometric(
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
            let left_out = self.left_out(rounds, terms.points[BATCH - 1], &sums);
            let negligible = NEGLIGIBLE * sums.length.variance;
            if left_out <= negligible {
                return Some(sums);
            }
            if is_race && let Some(rest) = self.nearly_geometric(rounds, negligible / left_out) {
                self.add_geometric(&mut sums, rounds, rest.pending, rest.pending / rest.turns);
                return Some(sums);
            }
        }
    }

    /// Few games of several players last long, so their tail may be closed well before the token's.
    /// Two batches must agree, since the departure can swing through 0.
    fn nearly_geometric(&self, rounds: f64, within: f64) -> Option<Remainder> {
        let batch = rounds as usize / BATCH;
        let last_two = self.curve.remainders().get(batch - 1..=batch)?;
        let is_near = |rest: &Remainder| rest.departure() < within.min(MOST_DEPARTURE);
        last_two.iter().all(is_near).then_some(last_two[1])
    }

    /// All the games that outlast `rounds`. Each turn from then on has one chance to finish, so the
    /// turns to the first finisher are geometric, and so are the rounds.
    fn add_geometric(&self, sums: &mut Sums, rounds: f64, pending: f64, hazard: f64) {
        let mass = pending.power(self.players as i32);
        let ending = hazard * self.power_slope(1.0, 1.0 - hazard);
        let lasting = (1.0 - hazard).power(self.players as i32);
        sums.length.merge(CentralMoments {
            mass,
            mean: rounds + 1.0 / ending,
            variance: mass * lasting / ending / ending,
            third: mass * lasting * (1.0 + lasting) / ending / ending / ending,
        });
        sums.turns_to_first += mass * (rounds * self.players as f64 + 1.0 / hazard);
        let mut share = mass * hazard / ending;
        for wins in &mut sums.wins {
            *wins += share;
            share *= 1.0 - hazard;
        }
    }

    fn is_slow(&self, rounds: f64) -> Option<bool> {
        let tail = self.curve.tail()?;
        Some(tail.is_sampled(rounds) || tail.hazard(rounds) * (self.players as f64) < SLOW)
    }

    /// The sum of g(t) from t = a on is the integral from a + ½ on, plus g(a), plus g′(a + ½)/24.
    fn integrate(&mut self, mut sums: Sums, first: f64) -> Option<Sums> {
        self.add_weighted(&mut sums, &[(first, 23.0 / 24.0), (first + 1.0, 1.0 / 24.0)])?;
        let mut left = first + 0.5;
        loop {
            let half = self.smooth_span(left)?;
            let nodes = NODES.map(|(node, weight)| {
                [-node, node].map(|side| (left + half * (1.0 + side), weight * half))
            });
            self.add_weighted(&mut sums, nodes.as_flattened())?;
            left += 2.0 * half;
            let point = self.curve.at(left)?;
            if self.left_out(left, point, &sums) <= NEGLIGIBLE * sums.length.variance
                || !left.is_finite()
            {
                return Some(sums);
            }
        }
    }

    /// A span of the tail over which the game's chances change little.
    pub(super) fn smooth_span(&self, rounds: f64) -> Option<f64> {
        let tail = self.curve.tail()?;
        let span = DECAY_IN_SPAN / (tail.hazard(rounds).abs() * self.players as f64);
        Some(if tail.is_sampled(rounds) { span.min(rounds * SPAN_OF_TIME) } else { span })
    }

    /// Up to a batch of lengths, each with its weight.
    fn add_weighted(&mut self, sums: &mut Sums, lengths: &[(f64, f64)]) -> Option<()> {
        let mut terms = Terms { rounds: [lengths[0].0; BATCH], ..Terms::default() };
        for (index, &(rounds, weight)) in lengths.iter().enumerate() {
            terms.rounds[index] = rounds;
            terms.points[index] = self.curve.at(rounds)?;
            terms.weights[index] = weight;
        }
        self.add_terms(sums, &terms);
        Some(())
    }

    /// A seat wins if the seats before it outlast this round, and those after it the last one.
    fn add_terms(&self, sums: &mut Sums, Terms { rounds, points, weights }: &Terms) {
        let [mut unfinished, mut unfinished_before, mut power] = [[0.0; BATCH]; 3];
        for (index, point) in points.iter().enumerate() {
            unfinished[index] = self.unfinished(*point);
            unfinished_before[index] = unfinished[index] + point.finishing;
            power[index] = weights[index] * point.finishing;
        }
        for slot in sums.powers.iter_mut().rev() {
            *slot = power;
            for index in 0..BATCH {
                power[index] *= unfinished_before[index];
            }
        }
        let (mut earlier_seats, mut chances) = ([1.0; BATCH], [0.0; BATCH]);
        for (seat, power) in sums.powers.iter().enumerate() {
            let wins = dot(&earlier_seats, power);
            sums.wins[seat] += wins;
            sums.turns_to_first += wins * (seat + 1) as f64;
            for index in 0..BATCH {
                chances[index] += earlier_seats[index] * power[index];
                earlier_seats[index] *= unfinished[index];
            }
        }
        sums.turns_to_first += self.players as f64 * dot(&chances, &rounds.map(|it| it - 1.0));
        if self.until == Until::All {
            for (index, point) in points.iter().enumerate() {
                chances[index] = weights[index] * self.chance_at(*point);
            }
        }
        sums.length.merge(CentralMoments::of(rounds, &chances));
    }

    /// At least what the games that outlast `rounds` add to the variance. It is raised where they
    /// are so long that they matter more to the third moment.
    fn left_out(&self, rounds: f64, point: TokenState, sums: &Sums) -> f64 {
        let others = match self.until {
            Until::First => self.unfinished(point).power(self.players as i32 - 1),
            Until::All => 1.0,
        };
        if others * point.pending == 0.0 {
            return 0.0;
        }
        let in_sds = (rounds + 3.0 * self.curve.slowest) / sums.length.variance.sqrt();
        let weight = (in_sds / THIRD_ALLOWANCE).max(1.0);
        self.players as f64 * others * self.curve.late_square(rounds) * weight
    }
}
