//! A token's curve beyond the turns that were stepped: interpolated between samples where there
//! are any, and geometric from there on.
//!
//! `chain/tail.rs` is a second slow tail, because neither covers the other's range. This one keeps
//! only samples of one smooth curve, so it reaches 2,000 states, but it has no periods or rewards.

use crate::engine::power::PortablePowi;

/// A chance below this is near the end of the normal floats, where digits are lost.
const NEGLIGIBLE_MASS: f64 = 1e-290;

/// Stands in for a chance of 0 in a divisor. It is below [`SPENT`], and its inverse is finite.
const MIN_DIVISOR: f64 = 1e-305;

/// How closely a constant hazard must explain the moments: a tenth of the accuracy promised for
/// the mean, and well above the rounding of the sums.
const GEOMETRIC_TOLERANCE: f64 = 1e-10;

/// The geometric form divides by one minus the hazard. A game with a greater hazard is soon spent.
const MAX_HAZARD: f64 = 0.9;

/// Slower tokens that the moments do not show may grow by this much in the logarithm of their share,
/// before they spoil the accuracy that is promised for a single chance.
const MAX_HIDDEN_GROWTH: f64 = 7.0;

/// One token at the end of a turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct CurvePoint {
    /// The chance that it finished in this very turn.
    pub finishing: f64,
    /// The chance that it has finished by now.
    pub done: f64,
    /// The chance that it will finish later.
    pub pending: f64,
    /// The chance that it had finished a turn earlier.
    pub done_before: f64,
}

/// What is known of the tokens that are yet to finish.
#[derive(Clone, Copy)]
pub struct Remainder {
    pub pending: f64,
    /// The first and second moments of the turns left, times `pending`.
    pub turns: f64,
    pub squares: f64,
    /// The chance to finish in the next turn.
    pub hazard: f64,
}

impl Remainder {
    pub fn is_negligible(&self) -> bool {
        self.pending < NEGLIGIBLE_MASS
    }

    pub fn is_geometric(&self) -> bool {
        self.geometric_error() < GEOMETRIC_TOLERANCE
    }

    /// By what share a constant hazard fails to explain the two moments. A steady hazard alone
    /// proves nothing: on a board with two bottlenecks it is steady for ages, at the wrong value.
    pub fn geometric_error(&self) -> f64 {
        let (mean, square) = (self.turns / self.pending, self.squares / self.pending);
        let geometric_error =
            (self.hazard * mean - 1.0).abs() + (square / (mean * (2.0 * mean - 1.0)) - 1.0).abs();
        if self.hazard < MAX_HAZARD && !geometric_error.is_nan() {
            geometric_error
        } else {
            f64::INFINITY
        }
    }
}

#[derive(Clone, Copy)]
pub struct TailSample {
    turn: f64,
    /// −ln of the share of the finishers that are still pending.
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
    /// Where the geometric part starts.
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

    /// With at least four samples of the turns before its geometric part.
    pub fn with_samples(self, samples: Vec<TailSample>) -> Self {
        debug_assert!(samples.len() >= 4);
        Self { samples, ..self }
    }

    pub fn is_sampled(&self, turn: f64) -> bool {
        !self.samples.is_empty() && turn < self.start
    }

    /// Whether tokens that were too few to show where the geometric part starts are still too few.
    /// No token has more than `slowest` turns to play on average, so none decays more slowly.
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

    /// At least E[T²; T > turn].
    pub fn second_moment_bound(&self, turn: f64) -> f64 {
        if self.is_sampled(turn) {
            return f64::INFINITY;
        }
        self.at(turn).pending * (turn + 2.0 / self.hazard).portable_powi(2)
    }
}

/// Lagrange's cubic through the four nearest samples. Behind several bottlenecks the chances rise
/// as a high power of the time, so where it can, it is drawn on logarithmic axes.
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
        cumulative_hazard: weighted_log_mean(
            nearest.map(|sample| sample.cumulative_hazard),
            weights,
        ),
        hazard: weighted_log_mean(nearest.map(|sample| sample.hazard), weights),
    }
}

fn weighted_log_mean(values: [f64; 4], weights: [f64; 4]) -> f64 {
    let terms = values.into_iter().zip(weights);
    if values.iter().all(|value| *value > 0.0) {
        let base = values[1];
        base * libm::exp(terms.map(|(value, weight)| weight * libm::log(value / base)).sum())
    } else {
        terms.map(|(value, weight)| weight * value).sum()
    }
}
