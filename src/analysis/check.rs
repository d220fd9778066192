//! The simulation's own check: is any `z` more than chance explains among this many jobs?

use std::collections::HashSet;

use super::data::Row;
use super::measure::Spread;
use super::study::Study;
use crate::base::error::Result;
use crate::base::words::{counted, significant};

/// The chance that a correct sweep has any job flagged.
const FALSE_ALARM: f64 = 0.001;

pub struct Check {
    /// One row for each job that has a `z`.
    pub scores: Vec<(Row, f64)>,
    pub limit: f64,
    /// The worst first.
    pub flagged: Vec<(Row, f64)>,
}

impl Check {
    pub fn of(study: &Study) -> Result<Self> {
        let [z, skewness, games] = ["z", "skewness", "games"].map(|name| study.data.column(name));
        let (z, skewness, games, jobs) = (z?, skewness?, games?, study.data.jobs()?);
        let mut seen: HashSet<u128> = HashSet::new();
        let rows = study
            .rows
            .iter()
            .filter(|row| z.at(**row).is_finite() && seen.insert(jobs[**row as usize]));
        let scores: Vec<(Row, f64)> = rows.map(|row| (*row, z.at(*row))).collect();
        let limit = normal_bound(FALSE_ALARM / scores.len().max(1) as f64);
        let is_flagged = |(row, z): &(Row, f64)| {
            normal_score(*z, skewness.at(*row) / games.at(*row).sqrt()).abs() > limit
        };
        let mut flagged: Vec<(Row, f64)> = scores.iter().copied().filter(is_flagged).collect();
        flagged.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        Ok(Self { scores, limit, flagged })
    }

    pub fn verdict(&self) -> Option<String> {
        let spread = Spread::of(self.scores.iter().map(|(_, z)| *z))?;
        let jobs = counted(spread.count, "job");
        if let Some((_, worst)) = self.flagged.first() {
            return Some(format!(
                "Simulation and exact answer disagree by more than chance explains in {} of {jobs}; the worst z is {worst:.1}.",
                self.flagged.len(),
            ));
        }
        let squares: f64 = self.scores.iter().map(|(_, z)| (z - spread.mean).powi(2)).sum();
        let detail = match spread.count {
            1 => format!("z is {:.2}", spread.mean),
            ..30 => format!("over {jobs}, z runs from {:.2} to {:.2}", spread.min, spread.max),
            count => format!(
                "over {jobs}, z has mean {:.2} and sd {}",
                spread.mean,
                significant((squares / (count - 1) as f64).sqrt(), 3)
            ),
        };
        Some(format!("The simulation agrees with the exact answer: {detail}."))
    }
}

/// A mean of few games is skewed, so a large `z` is less rare than the normal law says. This is
/// the normal deviate with the same tail, if the mean has a gamma law (Wilson and Hilferty, 1931).
fn normal_score(z: f64, skewness: f64) -> f64 {
    if skewness.is_nan() || skewness.abs() < 1e-3 {
        return z;
    }
    let corrected = 6.0 / skewness * ((1.0 + skewness * z / 2.0).cbrt() - 1.0) + skewness / 6.0;
    // A true law may reach further on the short side than a gamma does, so this only ever excuses.
    if corrected.abs() < z.abs() { corrected } else { z }
}

/// The deviate that a standard normal passes, on either side, with at most this small chance.
/// It solves Mills' bound, 2 φ(z) / z.
fn normal_bound(chance: f64) -> f64 {
    (0..8).fold(4.0, |z: f64, _| {
        (-2.0 * (chance * z * (std::f64::consts::PI / 2.0).sqrt()).ln()).sqrt()
    })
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
    fn the_skewed_mean_of_ten_exponentials_gets_its_true_tail() {
        // Twice their sum is chi-square with 20 degrees of freedom, whose 99.9% point is 45.315.
        let z = (45.315 - 20.0) / 40f64.sqrt();
        assert!((normal_score(z, 2.0 / 10f64.sqrt()) - 3.0902).abs() < 0.02);
    }
}
