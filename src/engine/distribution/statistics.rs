//! The summary statistics of a length distribution, which become a job's exact columns.

use super::{Distribution, Summary};
use crate::engine::power::PortablePowi;

pub const PERCENTILES: [u8; 5] = [25, 50, 75, 90, 99];

/// `E[T²] − mean²` cancels when the variance is much smaller than `E[T²]`. Below these ratios of
/// the two, too few digits remain for the skewness and for the standard deviation.
const SKEWNESS_CANCELLATION_LIMIT: f64 = 1e-4;
const SD_CANCELLATION_LIMIT: f64 = 1e-7;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics {
    pub p_finish: Option<f64>,
    pub mean: Option<f64>,
    pub sd: Option<f64>,
    pub skewness: Option<f64>,
    pub min: Option<u64>,
    pub p_min: Option<f64>,
    pub mode: Option<f64>,
    /// The quantiles at [`PERCENTILES`].
    pub quantiles: [Option<f64>; 5],
    pub mean_turns: Option<f64>,
    pub p_win: Option<Vec<f64>>,
}

/// The mean, and the second and third central moments. An unknown moment is NaN.
#[derive(Clone, Copy)]
pub struct LengthMoments {
    pub mean: f64,
    pub variance: f64,
    pub third: f64,
}

impl LengthMoments {
    /// Converts `E[T]`, `E[T²]` and `E[T³]`. A moment that is lost to cancellation becomes NaN.
    pub fn from_raw(mean: f64, square: f64, cube: f64) -> Self {
        let variance = square - mean * mean;
        let third = cube - 3.0 * mean * variance - mean.portable_powi(3);
        Self {
            mean,
            variance: if variance > SD_CANCELLATION_LIMIT * square { variance } else { f64::NAN },
            third: if Self::is_narrow(mean, square) { f64::NAN } else { third },
        }
    }

    /// Whether cancellation spoils the third moment, which must then be summed over the lengths.
    pub fn is_narrow(mean: f64, square: f64) -> bool {
        square - mean * mean < SKEWNESS_CANCELLATION_LIMIT * square
    }
}

impl Distribution<'_> {
    pub fn statistics(&mut self) -> Statistics {
        let summary = self.curve.summary();
        let mean = summary.mean();
        let Summary { has_traps, min, p_min, mode, moments, skewness, mean_turns, p_win } = summary;
        let finite = |x: Option<f64>| x.filter(|x| x.is_finite());
        let expectation = |x: Option<f64>| if has_traps { Some(f64::INFINITY) } else { finite(x) };
        Statistics {
            p_finish: if has_traps { self.finish_probability() } else { Some(1.0) },
            mean,
            sd: expectation(moments.map(|moments| moments.variance.sqrt())),
            skewness: finite(skewness).filter(|_| !has_traps),
            min,
            p_min,
            mode: mode.and_then(|bracket| self.mode(bracket)),
            quantiles: PERCENTILES.map(|percent| self.quantile(f64::from(percent) / 100.0)),
            mean_turns: expectation(mean_turns),
            p_win,
        }
    }
}
