//! Builds the values that a record stores by column name: the number of states, the columns that
//! are computed on demand, and those of a game's named ends, counters and score.

use super::Job;
use super::model::Model;
use super::scores::mean_and_variance;
use crate::base::cancel::CancelToken;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::columns::{ColumnId, Origin};
use crate::engine::distribution::Rewards;
use crate::engine::tally::Tally;
use crate::model::game::{GameRules, OnDemand};

pub fn states(count: usize) -> (String, Datum) {
    (ColumnId::States.name(), Datum::Integer(count as i64))
}

pub fn exact(job: &Job, state_count: usize, rewards: &Rewards) -> Vec<(String, Datum)> {
    let mut values: Vec<(String, Datum)> = vec![states(state_count)];
    let GameRules::Scripted(script) = &job.rules else { return values };
    let mut add = |id: ColumnId, value: Option<f64>| values.push((id.name(), value.into()));
    for (index, name) in script.end_names().iter().enumerate() {
        add(ColumnId::End(name.clone(), Origin::Exact), rewards.ends[index]);
        add(ColumnId::MeanGiven(name.clone()), rewards.means_given_end[index]);
    }
    for (name, total) in script.counter_names().iter().zip(&rewards.counters) {
        add(ColumnId::Total(name.clone(), Origin::Exact), *total);
    }
    if let Some((mean, variance)) = mean_and_variance(rewards.scores.iter().copied()) {
        add(ColumnId::ScoreMean(Origin::Exact), Some(mean));
        add(ColumnId::ScoreSd, Some(variance.sqrt()));
    }
    values
}

pub fn on_demand(
    job: &Job,
    columns: &[OnDemand],
    cancel: &CancelToken,
) -> Result<Vec<(String, Datum)>> {
    let Some(rules) = job.rules.as_tabular().filter(|_| !job.is_mean_only) else {
        return Ok(Vec::new());
    };
    let compute = |column: &OnDemand| {
        let value = rules.on_demand(*column, job.simulation.seating, cancel)?;
        Ok((ColumnId::OnDemand(*column).name(), value.into()))
    };
    columns.iter().map(compute).collect()
}

pub fn simulated(job: &Job, model: &Model, tally: &Tally) -> Vec<(String, Datum)> {
    let GameRules::Scripted(script) = &job.rules else { return Vec::new() };
    let mut values: Vec<(String, Datum)> = Vec::new();
    let mut add = |id: ColumnId, value: Option<f64>| values.push((id.name(), value.into()));
    for (name, games) in script.end_names().iter().zip(&tally.ends) {
        add(
            ColumnId::End(name.clone(), Origin::Simulated),
            Some(*games as f64 / tally.games() as f64),
        );
    }
    let counters = script.counter_names();
    for (index, name) in counters.iter().enumerate() {
        let is_complete = !model.undercounts(job, index);
        add(
            ColumnId::Total(name.clone(), Origin::Simulated),
            tally.mean_total(index).filter(|_| is_complete),
        );
        let error = ColumnId::TotalSe(name.clone());
        // The counter `x_se` keeps its column.
        if !counters
            .iter()
            .any(|it| ColumnId::Total(it.clone(), Origin::Simulated).name() == error.name())
        {
            add(error, tally.total_se(index).filter(|_| is_complete));
        }
    }
    let scores = tally.scores.iter().map(|(score, games)| (*score, *games as f64));
    if let Some((mean, variance)) = mean_and_variance(scores) {
        let games: u64 = tally.scores.values().sum();
        add(ColumnId::ScoreMean(Origin::Simulated), Some(mean));
        add(ColumnId::ScoreSe, (games > 1).then(|| (variance / (games - 1) as f64).sqrt()));
    }
    values
}
