//! Sums over every length: the moments of a game of several players, and each seat's chance.
//!
//! A sum stops only once a bound on what remains is negligible. Where the tail is too long to add
//! up term by term it is integrated, with the Euler–Maclaurin correction (Abramowitz and Stegun,
//! *Handbook of Mathematical Functions*, 1964, chapter 23).

use super::curve::{BATCH, TokenState};
use super::distribution::Distribution;
use crate::model::simulation::Until;

/// What may be left out of the variance, as a share of it: a tenth of the promised accuracy.
const NEGLIGIBLE: f64 = 1e-10;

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
    fn add(&mut self, x: f64, weight: f64) {
        let mass = self.mass + weight;
        if weight <= 0.0 {
            return;
        }
        let (gap, old, new) = (x - self.mean, self.mass / mass, weight / mass);
        self.third += gap.powi(3) * old * weight * (old - new) - 3.0 * gap * new * self.variance;
        self.variance += gap * gap * old * weight;
        self.mean += gap * new;
        self.mass = mass;
    }
}

pub struct Sums {
    pub length: CentralMoments,
    pub wins: Vec<f64>,
    /// Turns taken by all players together until the first finishes.
    pub turns_to_first: f64,
    powers: Vec<f64>,
}

impl Distribution<'_> {
    pub(super) fn sums(&mut self) -> Option<Sums> {
        let zeros = vec![0.0; self.players];
        let mut sums = Sums {
            length: CentralMoments::default(),
            wins: zeros.clone(),
            turns_to_first: 0.0,
            powers: zeros,
        };
        let mut rounds = 0.0;
        loop {
            let point = self.curve.at(rounds + 1.0)?;
            if !self.curve.is_stepped(rounds + 1.0) && self.is_slow(rounds + 1.0)? {
                return self.integrate(sums, rounds + 1.0);
            }
            rounds += 1.0;
            self.add_term(&mut sums, rounds, point, 1.0);
            if (rounds as usize).is_multiple_of(BATCH) && self.is_complete(&sums, rounds, point) {
                return Some(sums);
            }
        }
    }

    fn is_slow(&self, rounds: f64) -> Option<bool> {
        let tail = self.curve.tail()?;
        Some(tail.is_sampled(rounds) || tail.hazard(rounds) * (self.players as f64) < SLOW)
    }

    /// The sum of g(t) from t = a on is the integral from a + ½ on, plus g(a), plus g′(a + ½)/24.
    fn integrate(&mut self, mut sums: Sums, first: f64) -> Option<Sums> {
        for (rounds, weight) in [(first, 23.0 / 24.0), (first + 1.0, 1.0 / 24.0)] {
            let point = self.curve.at(rounds)?;
            self.add_term(&mut sums, rounds, point, weight);
        }
        let mut left = first + 0.5;
        loop {
            let half = self.smooth_span(left)?;
            for (node, weight) in NODES {
                for side in [-node, node] {
                    let rounds = left + half * (1.0 + side);
                    let point = self.curve.at(rounds)?;
                    self.add_term(&mut sums, rounds, point, weight * half);
                }
            }
            left += 2.0 * half;
            let point = self.curve.at(left)?;
            if self.is_complete(&sums, left, point) || !left.is_finite() {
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

    fn add_term(&self, sums: &mut Sums, rounds: f64, point: TokenState, weight: f64) {
        sums.length.add(rounds, weight * self.chance_at(point));
        // A seat wins if the seats before it outlast this round, and those after it the last one.
        let unfinished = self.unfinished(point);
        let mut power = weight * point.finishing;
        for slot in sums.powers.iter_mut().rev() {
            *slot = power;
            power *= unfinished + point.finishing;
        }
        let mut earlier_seats = 1.0;
        for (seat, (wins, power)) in sums.wins.iter_mut().zip(&sums.powers).enumerate() {
            *wins += earlier_seats * power;
            sums.turns_to_first +=
                earlier_seats * power * ((rounds - 1.0) * self.players as f64 + (seat + 1) as f64);
            earlier_seats *= unfinished;
        }
    }

    fn is_complete(&self, sums: &Sums, rounds: f64, point: TokenState) -> bool {
        let others = match self.until {
            Until::First => self.unfinished(point).powi(self.players as i32 - 1),
            Until::All => 1.0,
        };
        let remainder = self.players as f64 * others * self.curve.late_square(rounds);
        remainder <= NEGLIGIBLE * sums.length.variance || others * point.pending == 0.0
    }
}
