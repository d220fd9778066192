//! One token's distribution beyond the stepped turns: interpolated between any samples, and then
//! geometric. Unlike `chain/tail.rs`, it stores only samples of one smooth curve, so it handles
//! 2,000 states, but neither periods nor rewards.

use crate::engine::power::PortablePowi;

/// A smaller probability is close to the subnormal range, where digits are lost.
const NEGLIGIBLE_MASS: f64 = 1e-290;

/// Replaces a divisor of 0. It is below [`NEGLIGIBLE_MASS`], and its reciprocal is finite.
const MIN_DIVISOR: f64 = 1e-305;

/// How closely a constant hazard rate must reproduce the moments: a tenth of the mean's guaranteed
/// accuracy, and well above the rounding error of the sums.
const GEOMETRIC_TOLERANCE: f64 = 1e-10;

/// The geometric form divides by 1 − hazard. At a higher rate, the mass soon becomes negligible.
const MAX_HAZARD: f64 = 0.9;

/// The log of the factor by which the share of undetected slow tokens may grow, before a single
/// probability loses its guaranteed accuracy.
const MAX_HIDDEN_GROWTH: f64 = 7.0;

/// The distribution of one token's length T at the end of turn t.
#[derive(Clone, Copy, Debug, Default)]
pub struct CurvePoint {
    /// P(T = t).
    pub finishing: f64,
    /// P(T ≤ t).
    pub done: f64,
    /// P(t < T < ∞).
    pub pending: f64,
    /// P(T ≤ t − 1).
    pub done_before: f64,
}

/// The mass and moments of the tokens that have yet to finish.
#[derive(Clone, Copy)]
pub struct Remainder {
    pub pending: f64,
    /// The first and second moments of the remaining length, times `pending`.
    pub turns: f64,
    pub squares: f64,
    /// The current hazard rate: the probability that a pending token finishes in one turn.
    pub hazard: f64,
}

impl Remainder {
    pub fn is_negligible(&self) -> bool {
        self.pending < NEGLIGIBLE_MASS
    }

    pub fn is_geometric(&self) -> bool {
        self.geometric_error() < GEOMETRIC_TOLERANCE
    }

    /// The relative misfit of a geometric distribution, whose mean is m = 1 / hazard and whose
    /// second moment is m (2m − 1). A steady hazard rate alone is not enough: on a board with two
    /// bottlenecks, it stays at the wrong value for a long time.
    pub fn geometric_error(&self) -> f64 {
        self.misfits().iter().sum()
    }

    /// The two terms of [`Self::geometric_error`]: of the hazard rate, and of the second moment.
    pub fn misfits(&self) -> [f64; 2] {
        let (mean, square) = (self.turns / self.pending, self.squares / self.pending);
        let misfits = [self.hazard * mean - 1.0, square / (mean * (2.0 * mean - 1.0)) - 1.0];
        if self.hazard < MAX_HAZARD && !misfits.iter().any(|misfit| misfit.is_nan()) {
            misfits.map(f64::abs)
        } else {
            [f64::INFINITY; 2]
        }
    }
}

#[derive(Clone, Copy)]
pub struct TailSample {
    turn: f64,
    /// −ln P(T > turn | T < ∞).
    cumulative_hazard: f64,
    pub hazard: f64,
}

impl TailSample {
    pub fn new(turn: f64, done: f64, pending: f64, hazard: f64) -> Self {
        Self {
            turn,
            cumulative_hazard: libm::log1p(done / pending.max(MIN_DIVISOR)),
            hazard: if pending > 0.0 { hazard } else { 0.0 },
        }
    }
}

pub struct Tail {
    samples: Vec<TailSample>,
    /// The turn at which the geometric part starts.
    start: f64,
    done: f64,
    pending: f64,
    hazard: f64,
}

impl Tail {
    pub fn geometric(start: f64, done: f64, remainder: &Remainder) -> Self {
        if remainder.is_negligible() {
            // Nothing is pending, so any hazard between 0 and 1 will do.
            return Self { samples: Vec::new(), start, done, pending: 0.0, hazard: 0.5 };
        }
        let Remainder { pending, turns, .. } = *remainder;
        Self { samples: Vec::new(), start, done, pending, hazard: pending / turns }
    }

    /// Adds samples of the turns before the geometric part. There must be at least four.
    pub fn with_samples(self, samples: Vec<TailSample>) -> Self {
        debug_assert!(samples.len() >= 4);
        Self { samples, ..self }
    }

    pub fn is_sampled(&self, turn: f64) -> bool {
        !self.samples.is_empty() && turn < self.start
    }

    /// Whether slow tokens that were undetectable at `start` are still negligible at `turn`. The
    /// slowest possible decay is taken to be 1 − 1 / `max_mean_turns` per turn.
    pub fn is_accurate_at(&self, turn: f64, max_mean_turns: f64) -> bool {
        let rate_gap = libm::log1p(-1.0 / max_mean_turns) - libm::log1p(-self.hazard);
        self.pending == 0.0
            || turn <= self.start
            || (turn - self.start) * rate_gap <= MAX_HIDDEN_GROWTH
    }

    pub fn hazard(&self, turn: f64) -> f64 {
        if self.is_sampled(turn) { interpolate(&self.samples, turn).hazard } else { self.hazard }
    }

    pub fn at(&self, turn: f64) -> CurvePoint {
        let (done, pending, cumulative_hazard, hazard) = if self.is_sampled(turn) {
            let sample = interpolate(&self.samples, turn);
            (0.0, self.done + self.pending, sample.cumulative_hazard, sample.hazard)
        } else {
            (self.done, self.pending, (self.start - turn) * libm::log1p(-self.hazard), self.hazard)
        };
        let (done, pending) = (
            done - pending * libm::expm1(-cumulative_hazard),
            pending * libm::exp(-cumulative_hazard),
        );
        let finishing = pending * hazard / (1.0 - hazard);
        CurvePoint { finishing, done, pending, done_before: (done - finishing).max(0.0) }
    }

    /// An upper bound on `E[T²; T > turn]`.
    pub fn second_moment_bound(&self, turn: f64) -> f64 {
        if self.is_sampled(turn) {
            return f64::INFINITY;
        }
        self.at(turn).pending * (turn + 2.0 / self.hazard).portable_powi(2)
    }
}

/// Cubic Lagrange interpolation through the four nearest samples. It uses log–log axes if the
/// values are positive, because behind several bottlenecks they grow as a high power of the time.
pub fn interpolate(samples: &[TailSample], turn: f64) -> TailSample {
    let after = samples.partition_point(|sample| sample.turn < turn);
    let first = after.saturating_sub(2).min(samples.len() - 4);
    let nearest: [TailSample; 4] = std::array::from_fn(|index| samples[first + index]);
    let nodes = nearest.map(|sample| libm::log(sample.turn / turn));
    let mut weights = [1.0; 4];
    for (weight, node) in weights.iter_mut().zip(nodes) {
        for other in nodes {
            if other != node {
                *weight *= other / (other - node);
            }
        }
    }
    TailSample {
        turn,
        cumulative_hazard: weighted_geometric_mean(
            nearest.map(|sample| sample.cumulative_hazard),
            weights,
        ),
        hazard: weighted_geometric_mean(nearest.map(|sample| sample.hazard), weights),
    }
}

/// The weighted geometric mean if all values are positive, and otherwise the arithmetic one.
fn weighted_geometric_mean(values: [f64; 4], weights: [f64; 4]) -> f64 {
    let terms = values.into_iter().zip(weights);
    if values.iter().all(|value| *value > 0.0) {
        let base = values[1];
        base * libm::exp(terms.map(|(value, weight)| weight * libm::log(value / base)).sum())
    } else {
        terms.map(|(value, weight)| weight * value).sum()
    }
}
