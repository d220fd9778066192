//! Pools the stored distributions of the score over several jobs.

use std::collections::BTreeMap;

use super::column::Row;
use super::dataset::parse_job_id;
use super::pool::groups_by_job;
use super::study::Study;
use crate::base::error::Result;
use crate::columns::{ColumnId, Origin};
use crate::job::scores::ScoreRow;
use crate::model::simulation::FinalScore;

/// For each group of rows with distinct jobs, the total counts and the mean probabilities. A group
/// has probabilities only if all its jobs have.
pub fn pooled_scores(study: &Study, groups: &[Vec<Row>]) -> Result<Vec<Vec<ScoreRow>>> {
    let mut sums: Vec<BTreeMap<Option<FinalScore>, ScoreRow>> = vec![BTreeMap::new(); groups.len()];
    for (index, set) in study.data.sets.iter().enumerate() {
        let groups_by_job = groups_by_job(study, groups, index, |_| true)?;
        let find = |job: &str| groups_by_job.get(&parse_job_id(job));
        set.scan_scores(groups_by_job.len(), find, |members, row| {
            for &group in members {
                let empty = ScoreRow { score: row.score, probability: Some(0.0), games: 0 };
                let sum = sums[group].entry(FinalScore::new(row.score)).or_insert(empty);
                sum.games = sum.games.saturating_add(row.games);
                sum.probability = sum
                    .probability
                    .zip(row.probability)
                    .map(|(sum, p)| sum + p / groups[group].len() as f64);
            }
        })?;
    }
    let exact = study.data.column(&ColumnId::ScoreMean(Origin::Exact))?;
    let pooled = sums.into_iter().zip(groups).map(|(sums, rows)| {
        let is_solved = rows.iter().all(|row| !exact.is_null(*row));
        sums.into_values()
            .map(|row| ScoreRow { probability: row.probability.filter(|_| is_solved), ..row })
            .collect()
    });
    Ok(pooled.collect())
}
