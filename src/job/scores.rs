//! The distribution of a game's score, exact and simulated, given that the game ends.

use std::collections::BTreeMap;

use super::record::Record;
use crate::model::simulation::FinalScore;

/// One row of `scores.parquet`.
#[derive(Clone, Copy, Debug)]
pub struct ScoreRow {
    pub score: f64,
    /// `None` if the job has no exact answer.
    pub probability: Option<f64>,
    pub games: u64,
}

impl Record {
    /// A row for each possible or simulated score, in ascending order.
    pub fn scores(&self) -> Vec<ScoreRow> {
        let mut rows: BTreeMap<FinalScore, (Option<f64>, u64)> =
            self.exact.scores.iter().map(|(score, p)| (*score, (Some(*p), 0))).collect();
        for (score, games) in &self.simulated.tally.scores {
            rows.entry(*score).or_default().1 = *games;
        }
        let to_row = |(score, (probability, games)): (FinalScore, _)| ScoreRow {
            score: score.value(),
            probability,
            games,
        };
        rows.into_iter().map(to_row).collect()
    }
}

/// The mean and the variance of scores with these weights, or `None` if there are none.
pub fn mean_and_variance(
    scores: impl Iterator<Item = (FinalScore, f64)> + Clone,
) -> Option<(f64, f64)> {
    let total: f64 = scores.clone().map(|(_, weight)| weight).sum();
    let expectation = |function: &dyn Fn(f64) -> f64| -> f64 {
        scores.clone().map(|(score, weight)| function(score.value()) * (weight / total)).sum()
    };
    // Centring on the commonest score makes the mean of a constant one exact.
    let mode = scores.clone().max_by(|a, b| a.1.total_cmp(&b.1))?.0.value();
    let mean = mode + expectation(&|score| score - mode);
    Some((mean, expectation(&|score| (score - mean) * (score - mean))))
}
