//! Whether the data show that two cells differ.

use std::collections::HashMap;

use super::column::Row;
use super::measure::Measure;
use super::spread::{are_equal, normal_bound};

/// The chance that a finding claims a difference where there is none.
const FALSE_CLAIM: f64 = 0.05;

/// An endless board weighs as one that is this many times longer than the longest other.
const ENDLESS_FACTOR: f64 = 10.0;

/// The mean of some logarithms, the square of its standard error, and how many there were.
struct LogMean {
    mean: f64,
    variance: f64,
    count: f64,
}

impl LogMean {
    fn of(logs: &[f64]) -> Self {
        let count = logs.len() as f64;
        let mean = logs.iter().sum::<f64>() / count;
        let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
        Self { mean, variance: squares / (count - 1.0) / count, count }
    }
}

/// Whether `longer` has greater lengths than `shorter`, beyond what seeds and dice explain.
/// `comparisons` is how many pairs this one was picked from (Bonferroni's correction).
///
/// It is Student's test on the logarithms, paired where both cells have the same seeds.
pub fn is_longer(
    measure: &Measure<'_>,
    longer: &[Row],
    shorter: &[Row],
    comparisons: usize,
) -> bool {
    if let (&[a], &[b]) = (longer, shorter)
        && !measure.stands_in(a)
        && !measure.stands_in(b)
    {
        return measure.at(a) > measure.at(b) && !are_equal(measure.at(a), measure.at(b));
    }
    let finite =
        longer.iter().chain(shorter).map(|row| measure.at(*row)).filter(|it| it.is_finite());
    let ceiling = ENDLESS_FACTOR * finite.fold(0.0, f64::max);
    let logs = |rows: &[Row]| -> Vec<(Row, f64)> {
        let known = rows.iter().filter(|row| measure.at(**row) > 0.0);
        known.map(|row| (*row, libm::log(measure.at(*row).min(ceiling)))).collect()
    };
    let (first, second) = (logs(longer), logs(shorter));
    let seed = &measure.study.seed;
    let partners: HashMap<u64, f64> =
        second.iter().map(|(row, log)| (seed.key(*row), *log)).collect();
    let differences: Vec<f64> =
        first.iter().filter_map(|(row, log)| Some(log - partners.get(&seed.key(*row))?)).collect();

    let is_paired = differences.len() > 1 && differences.len() == first.len().max(second.len());
    let (difference, variance, count) = if is_paired {
        let paired = LogMean::of(&differences);
        (paired.mean, paired.variance, paired.count)
    } else {
        let (a, b) = (unpaired(measure, &first), unpaired(measure, &second));
        (a.mean - b.mean, a.variance + b.variance, a.count.min(b.count))
    };
    let bound = student_bound(FALSE_CLAIM / comparisons.max(1) as f64, count - 1.0);
    difference > bound * variance.sqrt() && !are_equal(libm::exp(difference), 1.0)
}

/// One exact value has no error, and one simulated value has its own, which is well known.
fn unpaired(measure: &Measure<'_>, logs: &[(Row, f64)]) -> LogMean {
    let [(row, log)] = *logs else {
        return LogMean::of(&logs.iter().map(|(_, log)| *log).collect::<Vec<f64>>());
    };
    let error = if measure.stands_in(row) { measure.standard_error(row) } else { Some(0.0) };
    let variance = error.map_or(f64::INFINITY, |error| (error / measure.at(row)).powi(2));
    LogMean { mean: log, variance, count: f64::INFINITY }
}

/// The value that Student's t passes, on either side, with about this chance (Abramowitz and
/// Stegun, 26.7.5).
fn student_bound(chance: f64, freedom: f64) -> f64 {
    let z = normal_bound(chance);
    let first = (z.powi(3) + z) / 4.0;
    let second = (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0;
    let third = (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / 384.0;
    z + first / freedom + second / freedom.powi(2) + third / freedom.powi(3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_is_near_the_tabulated_t() {
        for (chance, freedom, t) in [(0.05, 4.0, 2.776), (0.05, 29.0, 2.045), (0.001, 9.0, 4.781)] {
            assert!((t..1.08 * t).contains(&student_bound(chance, freedom)));
        }
    }
}
