//! The plain power law of `fits.parquet`: length ∝ sizeᵏ through the medians across seeds, with a
//! bootstrap over the seeds.

use libm::{exp, expm1, log};
use rayon::prelude::*;

use super::spread::{quantile, sorted};
use crate::base::stream::{below, stream};

const RESAMPLES: u64 = 400;

/// An interval narrower than this is rounding: the seeds make no difference.
const NARROWEST_INTERVAL: f64 = 1e-9;

/// The lengths at one size, ascending, each with the index of its seed.
pub struct SizeSample {
    pub size: f64,
    pub values: Vec<(f64, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Exponent {
    pub value: f64,
    /// The 95% interval. `None` where seeds make no difference.
    pub interval: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
pub struct PowerLaw {
    pub exponent: Exponent,
    /// The exponent over the largest third of the sizes.
    pub local_exponent: Exponent,
    pub coefficient: f64,
    /// The greatest relative distance of a median from the law.
    pub worst_miss: f64,
}

impl PowerLaw {
    /// There must be at least two sizes, ascending.
    pub fn fit(samples: &[SizeSample], seeds: usize) -> Self {
        let large_end = samples.len() - samples.len().div_ceil(3).max(2);
        let points = |weights: &[u32]| -> Vec<(f64, f64)> {
            samples
                .iter()
                .map(|it| (log(it.size), log(weighted_median(&it.values, weights))))
                .collect()
        };
        let resampled_slopes = |round: u64| {
            let (mut random, mut weights) = (stream("bootstrap", &[round]), vec![0u32; seeds]);
            for _ in 0..seeds {
                weights[below(&mut random, seeds as u64) as usize] += 1;
            }
            let points = points(&weights);
            (least_squares(&points).1, least_squares(&points[large_end..]).1)
        };
        let rounds = 0..if seeds > 1 { RESAMPLES } else { 0 };
        let (slopes, local_slopes): (Vec<f64>, Vec<f64>) =
            rounds.into_par_iter().map(resampled_slopes).unzip();
        let points: Vec<(f64, f64)> = points(&vec![1; seeds]);
        let (intercept, slope) = least_squares(&points);
        let misses = points.iter().map(|(x, y)| expm1(y - intercept - slope * x).abs());
        Self {
            exponent: Exponent::new(slope, slopes),
            local_exponent: Exponent::new(least_squares(&points[large_end..]).1, local_slopes),
            coefficient: exp(intercept),
            worst_miss: misses.fold(0.0, f64::max),
        }
    }
}

impl Exponent {
    fn new(value: f64, resamples: Vec<f64>) -> Self {
        let resamples: Vec<f64> = sorted(resamples);
        let (low, high) = (quantile(&resamples, 0.025), quantile(&resamples, 0.975));
        Self { value, interval: (high - low > NARROWEST_INTERVAL).then_some((low, high)) }
    }
}

/// Each value counts as often as its seed's weight says. NaN if none counts.
fn weighted_median(values: &[(f64, u32)], weights: &[u32]) -> f64 {
    let total: u32 = values.iter().map(|(_, seed)| weights[*seed as usize]).sum();
    let (mut seen, mut lower): (u32, Option<f64>) = (0, None);
    for (value, seed) in values {
        seen += weights[*seed as usize];
        if seen > total.saturating_sub(1) / 2 {
            let lower = *lower.get_or_insert(*value);
            if seen > total / 2 {
                return f64::midpoint(lower, *value);
            }
        }
    }
    f64::NAN
}

/// The intercept and the slope, through the finite points.
fn least_squares(points: &[(f64, f64)]) -> (f64, f64) {
    let points = || points.iter().filter(|(_, y)| y.is_finite());
    let count = points().count() as f64;
    let x_mean = points().map(|(x, _)| x).sum::<f64>() / count;
    let y_mean = points().map(|(_, y)| y).sum::<f64>() / count;
    let covariance: f64 = points().map(|(x, y)| (x - x_mean) * (y - y_mean)).sum();
    let slope = covariance / points().map(|(x, _)| (x - x_mean).powi(2)).sum::<f64>();
    (y_mean - slope * x_mean, slope)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sizes 5 to 25. Each of 60 seeds has noise of its own at each size, of up to a factor of 1.6.
    fn noisy(law: impl Fn(f64) -> f64, data_seed: u64) -> PowerLaw {
        let mut random = stream("test", &[data_seed]);
        let sample = |size| {
            let mut noise = || (below(&mut random, 1001) as f64 / 1000.0 - 0.5).exp();
            let mut values: Vec<_> = (0..60).map(|seed| (law(size) * noise(), seed)).collect();
            values.sort_by(|a, b| a.0.total_cmp(&b.0));
            SizeSample { size, values }
        };
        PowerLaw::fit(&(5..=25).map(f64::from).map(sample).collect::<Vec<_>>(), 60)
    }

    /// With a true coverage of 95%, fewer than 33 of 40 has a chance below 0.001.
    #[test]
    fn the_interval_covers_a_known_exponent_and_is_not_idly_wide() {
        let laws = (0..40).map(|seed| noisy(|size| 3.0 * size.powf(1.7), seed));
        let intervals: Vec<_> = laws.map(|law| law.exponent.interval.unwrap()).collect();
        assert!(intervals.iter().filter(|(low, high)| (*low..*high).contains(&1.7)).count() >= 33);
        assert!(intervals.iter().all(|(low, high)| high - low < 0.25));
    }

    /// The local exponent of e^(x/3) is x/3, and the large end is 19 to 25.
    #[test]
    fn the_local_exponent_is_that_of_the_large_end() {
        let law = noisy(|size| (size / 3.0).exp(), 1);
        assert!((law.local_exponent.value - 22.0 / 3.0).abs() < 0.8);
    }
}
