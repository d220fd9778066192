//! Descriptive statistics: quantiles, mean, variance and correlation.

/// A relative difference below this is treated as rounding error.
const RELATIVE_TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SummaryStats {
    pub count: usize,
    pub min: f64,
    pub q25: f64,
    pub median: f64,
    pub q75: f64,
    pub max: f64,
    pub mean: f64,
}

impl SummaryStats {
    /// Ignores NaN. Infinity ranks as the largest value.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        Self::of_sorted(&sorted(values))
    }

    pub fn of_sorted(values: &[f64]) -> Option<Self> {
        Some(Self {
            count: values.len(),
            min: *values.first()?,
            q25: quantile(values, 0.25),
            median: quantile(values, 0.5),
            q75: quantile(values, 0.75),
            max: *values.last()?,
            mean: mean(values),
        })
    }

    pub fn varies(&self) -> bool {
        !approx_eq(self.min, self.max)
    }
}

pub fn approx_eq(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= RELATIVE_TOLERANCE * a.abs().min(b.abs())
}

/// In ascending order, without NaN.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Interpolates linearly at position p · (n − 1): type 7 of Hyndman and Fan (1996), the default of
/// NumPy and R.
pub fn quantile(sorted: &[f64], p: f64) -> f64 {
    let position = p * (sorted.len() as f64 - 1.0);
    match (sorted.get(position.floor() as usize), sorted.get(position.ceil() as usize)) {
        (Some(low), Some(high)) if low == high => *low,
        (Some(low), Some(high)) => low + (high - low) * position.fract(),
        _ => f64::NAN,
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sample variance. NaN for fewer than two values.
pub fn variance(values: &[f64]) -> f64 {
    covariance(values, values)
}

/// Pearson's correlation. NaN if either list is constant.
pub fn correlation(x: &[f64], y: &[f64]) -> f64 {
    (covariance(x, y) / (variance(x) * variance(y)).sqrt()).clamp(-1.0, 1.0)
}

fn covariance(x: &[f64], y: &[f64]) -> f64 {
    let (x_mean, y_mean) = (mean(x), mean(y));
    let sum: f64 = x.iter().zip(y).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum();
    sum / x.len().saturating_sub(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_infinite_value_counts_as_the_greatest() {
        let stats =
            SummaryStats::of([f64::INFINITY, 1.0, f64::NAN, 2.0, f64::INFINITY, 3.0]).unwrap();
        assert_eq!((stats.count, stats.median, stats.q75), (5, 3.0, f64::INFINITY));
    }
}
