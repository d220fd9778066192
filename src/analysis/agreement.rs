//! Tests the simulation against the exact answers: each job's `z` with a Bonferroni correction, and
//! all of them together with Stouffer's method.

use super::column::Row;
use super::descriptive::{mean, variance};
use super::distributions::z_critical;
use super::groups::filter_rows;
use super::study::Study;
use crate::base::error::Result;
use crate::columns::Stat;

/// The significance level of each test: that any job is an outlier, and that the sweep is biased.
const FALSE_ALARM_RATE: f64 = 0.001;

/// Below this skewness the correction is negligible, and its formula would divide by nearly 0.
const NEGLIGIBLE_SKEWNESS: f64 = 1e-3;

pub struct Agreement {
    /// One row for each job that has a `z`.
    pub scores: Vec<(Row, f64)>,
    pub z_limit: f64,
    /// The outliers, by descending |z|.
    pub flagged: Vec<(Row, f64)>,
    /// Whether Stouffer's combined score is significant.
    pub is_biased: bool,
    /// The number of solved jobs that have no `z` because `max_rounds` stopped a game. If there are
    /// any, the other jobs are a biased sample: they happened to have short games.
    pub censored_jobs: usize,
}

impl Agreement {
    pub fn of(study: &Study, rows: &[Row]) -> Result<Self> {
        let (z, skewness) = (study.data.stat(Stat::Z)?, study.data.stat(Stat::Skewness)?);
        let exact = study.data.stat(Stat::Mean)?;
        let is_censored = |row: Row| study.is_censored(row) && exact.number(row).is_finite();
        let censored_jobs = study.distinct_jobs(&filter_rows(rows, is_censored))?.len();
        let rows: Vec<Row> =
            study.distinct_jobs(&filter_rows(rows, |row| z.number(row).is_finite()))?;
        let count = rows.len() as f64;
        let z_limit = z_critical(FALSE_ALARM_RATE / count.max(1.0));
        let skewness_of_z = |row: Row| skewness.number(row) / study.games.number(row).sqrt();
        let scores: Vec<(Row, f64)> = rows.iter().map(|row| (*row, z.number(*row))).collect();
        let mut flagged: Vec<(Row, f64)> = scores.clone();
        flagged.retain(|(row, z)| normal_score(*z, skewness_of_z(*row)).abs() > z_limit);
        flagged.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));

        // Stouffer's combined score is Σz / √n. For independent terms its skewness is Σγ / n^1.5.
        let combined = scores.iter().map(|(_, z)| z).sum::<f64>() / count.sqrt();
        let combined_skewness =
            rows.iter().map(|row| skewness_of_z(*row)).sum::<f64>() / count.powf(1.5);
        let is_biased = censored_jobs == 0
            && normal_score(combined, combined_skewness).abs() > z_critical(FALSE_ALARM_RATE);
        Ok(Self { scores, z_limit, flagged, is_biased, censored_jobs })
    }

    pub fn is_suspect(&self) -> bool {
        self.is_biased || !self.flagged.is_empty()
    }

    /// The mean and the standard deviation of the scores.
    pub fn mean_and_sd(&self) -> (f64, f64) {
        let scores: Vec<f64> = self.scores.iter().map(|(_, z)| *z).collect();
        (mean(&scores), variance(&scores).sqrt())
    }
}

/// The Wilson–Hilferty transform (1931): 6/γ · (∛(1 + γz/2) − 1) + γ/6, for skewness γ.
///
/// The mean of a few games is skewed, so a large `z` is more common than under normality. This
/// returns the normal deviate with the same tail probability, if the mean is gamma-distributed.
fn normal_score(z: f64, skewness: f64) -> f64 {
    if skewness.is_nan() || skewness.abs() < NEGLIGIBLE_SKEWNESS {
        return z;
    }
    let corrected = 6.0 / skewness * (libm::cbrt(1.0 + skewness * z / 2.0) - 1.0) + skewness / 6.0;
    // The true short tail may be longer than a gamma's, so the correction may only reduce |z|.
    if corrected.abs() < z.abs() { corrected } else { z }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_skewed_mean_of_ten_exponentials_gets_its_true_tail() {
        // Twice the sum is chi-square with 20 degrees of freedom, whose 99.9% quantile is 45.315.
        let z = (45.315 - 20.0) / 40f64.sqrt();
        assert!((normal_score(z, 2.0 / 10f64.sqrt()) - 3.0902).abs() < 0.02);
    }
}
