//! How some values are spread.

/// Values this close, relatively, differ only by rounding.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub count: usize,
    pub min: f64,
    pub q25: f64,
    pub median: f64,
    pub q75: f64,
    pub max: f64,
    pub mean: f64,
}

impl Spread {
    /// NaN is left out, and infinity counts as the greatest.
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
            mean: values.iter().sum::<f64>() / values.len() as f64,
        })
    }

    pub fn varies(&self) -> bool {
        !are_equal(self.min, self.max)
    }
}

pub fn are_equal(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= ROUNDING * a.abs().min(b.abs())
}

/// In ascending order, without NaN.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Interpolates between sorted values, as NumPy and R do by default.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() as f64 - 1.0);
    match (sorted.get(position.floor() as usize), sorted.get(position.ceil() as usize)) {
        (Some(low), Some(high)) if low == high => *low,
        (Some(low), Some(high)) => low + (high - low) * position.fract(),
        _ => f64::NAN,
    }
}

/// A standard normal lies within this distance of 0, 95 times in 100.
pub const Z_95: f64 = 1.959_964;

/// The deviate that a standard normal passes, on either side, with at most this small chance.
/// It solves Mills' bound, 2 φ(z) / z, by fixed-point iteration.
pub fn normal_bound(chance: f64) -> f64 {
    let mut z: f64 = 4.0;
    for _ in 0..12 {
        z = (-2.0 * libm::log(chance * z * (std::f64::consts::PI / 2.0).sqrt())).sqrt();
    }
    z
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_is_just_above_the_tabulated_normal_deviate() {
        for (chance, deviate) in [(1e-3, 3.2905), (1e-6, 4.8916), (1e-9, 6.1094)] {
            assert!((deviate..deviate + 0.03).contains(&normal_bound(chance)));
        }
    }

    #[test]
    fn an_infinite_value_counts_as_the_greatest() {
        let spread = Spread::of([f64::INFINITY, 1.0, f64::NAN, 2.0, f64::INFINITY, 3.0]).unwrap();
        assert_eq!((spread.count, spread.median, spread.q75), (5, 3.0, f64::INFINITY));
    }
}
