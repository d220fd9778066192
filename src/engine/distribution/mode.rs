//! The mode of the length (the smallest, if tied). A solver's scan brackets it, and bisection then
//! locates it among the lengths that the scan skipped.

use super::{Distribution, bisect};

/// The relative rounding error of a probability that was computed by stepping.
pub const STEPPED_MARGIN: f64 = 1e-14;

/// The slope is a finite difference over this fraction of the span, so that it exceeds rounding.
const SLOPE_STEP_FRACTION: f64 = 1e-4;

/// The most probable length that a scan has seen so far.
#[derive(Clone, Copy, Default)]
pub struct Peak {
    pub rounds: f64,
    pub probability: f64,
}

impl Peak {
    /// Accepts a later length only if it is more probable by over the relative error `margin`.
    #[inline]
    pub fn update(&mut self, rounds: f64, probability: f64, margin: f64) -> bool {
        let is_higher = probability > self.probability * (1.0 + margin);
        if is_higher {
            *self = Self { rounds, probability };
        }
        is_higher
    }
}

/// The mode is `origin + i * stride` for an integer i in `(low, high]`, or `high` if that is empty.
#[derive(Clone, Copy)]
pub struct ModeBracket {
    pub origin: f64,
    pub stride: f64,
    pub low: f64,
    pub high: f64,
    /// A number of rounds over which the pmf changes little.
    pub span: f64,
}

impl ModeBracket {
    pub fn exact(rounds: f64) -> Self {
        Self { origin: rounds, stride: 1.0, low: 0.0, high: 0.0, span: 0.0 }
    }
}

impl Distribution<'_> {
    /// Bisects on the sign of the slope, which stays well conditioned where the peak is flat.
    pub(super) fn mode(&mut self, bracket: ModeBracket) -> Option<f64> {
        let ModeBracket { origin, stride, low, high, span } = bracket;
        let length = |index: f64| origin + index * stride;
        let half_width = (span * SLOPE_STEP_FRACTION / stride).floor();
        let index = bisect(low, high, |index| {
            let later = self.pmf(length(index + half_width + 1.0))?;
            let is_rising = later > self.pmf(length(index - half_width).max(1.0))?;
            Some(!is_rising)
        })?;
        Some(length(index))
    }
}
