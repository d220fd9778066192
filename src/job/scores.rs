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

/// Consecutive scores, as a histogram shows them.
#[cfg(feature = "sweep")]
pub struct ScoreBin {
    pub lowest: f64,
    pub highest: f64,
    pub probability: Option<f64>,
    /// The fraction of the simulated games that ended.
    pub frequency: Option<f64>,
}

/// Gives each of the ascending `rows` a bin if there are at most `max_bins`. Otherwise the bins have
/// one round width, and the outer ones also hold the tails.
#[cfg(feature = "sweep")]
pub fn histogram(rows: &[ScoreRow], max_bins: usize) -> Vec<ScoreBin> {
    const TAIL: f64 = 1e-4;
    let games: f64 = rows.iter().map(|row| row.games as f64).sum();
    let bin = |rows: &[ScoreRow]| ScoreBin {
        lowest: rows[0].score,
        highest: rows[rows.len() - 1].score,
        probability: rows.iter().map(|row| row.probability).sum(),
        frequency: (games > 0.0)
            .then(|| rows.iter().map(|row| row.games as f64).sum::<f64>() / games),
    };
    if rows.len() <= max_bins {
        return rows.chunks(1).map(bin).collect();
    }
    let end_of_tail = |mut rows: &mut dyn Iterator<Item = &ScoreRow>| {
        let mut mass = 0.0;
        let found = (&mut rows).find_map(|row| {
            mass += row.probability.unwrap_or(row.games as f64 / games);
            (mass > TAIL).then_some(row.score)
        });
        found.unwrap_or(0.0)
    };
    let (low, high) = (end_of_tail(&mut rows.iter()), end_of_tail(&mut rows.iter().rev()));
    let min_width = ((high - low) / (max_bins - 1) as f64).max(f64::MIN_POSITIVE);
    let decade = 10f64.powf(min_width.log10().floor());
    let width =
        [1.0, 2.0, 5.0].map(|digit| digit * decade).into_iter().find(|width| *width >= min_width);
    let index =
        |row: &ScoreRow| (row.score.clamp(low, high) / width.unwrap_or(10.0 * decade)).floor();
    rows.chunk_by(|a, b| index(a) == index(b)).map(bin).collect()
}
