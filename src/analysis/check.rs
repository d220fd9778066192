//! The simulation's own check: is any `z` more than chance explains among this many jobs?

use super::column::Row;
use super::groups::select;
use super::spread::normal_bound;
use super::study::Study;
use crate::base::error::Result;
use crate::store::columns::Stat;

/// The chance that a correct sweep has any job flagged.
const FALSE_ALARM: f64 = 0.001;

/// Below this skewness the correction is nothing, and its formula would divide by next to 0.
const NEGLIGIBLE_SKEWNESS: f64 = 1e-3;

pub struct Check {
    /// One row for each job that has a `z`.
    pub scores: Vec<(Row, f64)>,
    pub limit: f64,
    /// The worst first.
    pub flagged: Vec<(Row, f64)>,
}

impl Check {
    pub fn of(study: &Study, rows: &[Row]) -> Result<Self> {
        let (z, skewness) = (study.data.stat(Stat::Z)?, study.data.stat(Stat::Skewness)?);
        let rows: Vec<Row> = study.distinct_jobs(&select(rows, |row| z.number(row).is_finite()))?;
        let limit = normal_bound(FALSE_ALARM / rows.len().max(1) as f64);
        let mut check = Self { scores: Vec::new(), limit, flagged: Vec::new() };
        for row in rows {
            let score = (row, z.number(row));
            let skewness_of_mean = skewness.number(row) / study.games.number(row).sqrt();
            check.scores.push(score);
            if normal_score(score.1, skewness_of_mean).abs() > limit {
                check.flagged.push(score);
            }
        }
        check.flagged.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        Ok(check)
    }

    /// The mean and the standard deviation of the scores.
    pub fn moments(&self) -> (f64, f64) {
        let count = self.scores.len() as f64;
        let mean = self.scores.iter().map(|(_, z)| z).sum::<f64>() / count;
        let squares: f64 = self.scores.iter().map(|(_, z)| (z - mean).powi(2)).sum();
        (mean, (squares / (count - 1.0)).sqrt())
    }
}

/// A mean of few games is skewed, so a large `z` is less rare than the normal law says. This is
/// the normal deviate with the same tail, if the mean has a gamma law (Wilson and Hilferty, 1931).
fn normal_score(z: f64, skewness: f64) -> f64 {
    if skewness.is_nan() || skewness.abs() < NEGLIGIBLE_SKEWNESS {
        return z;
    }
    let corrected = 6.0 / skewness * (libm::cbrt(1.0 + skewness * z / 2.0) - 1.0) + skewness / 6.0;
    // A true law may reach further on the short side than a gamma does, so this only ever excuses.
    if corrected.abs() < z.abs() { corrected } else { z }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_skewed_mean_of_ten_exponentials_gets_its_true_tail() {
        // Twice their sum is chi-square with 20 degrees of freedom, whose 99.9% point is 45.315.
        let z = (45.315 - 20.0) / 40f64.sqrt();
        assert!((normal_score(z, 2.0 / 10f64.sqrt()) - 3.0902).abs() < 0.02);
    }
}
