//! Builds the values that a record stores by column name: the number of states, the probabilities
//! of a game's named ends, and the totals of its counters.

use super::Job;
use super::model::Model;
use crate::base::datum::Datum;
use crate::columns::{ColumnId, Origin};
use crate::engine::distribution::Rewards;
use crate::engine::tally::Tally;
use crate::model::game::GameRules;

pub fn states(count: usize) -> (String, Datum) {
    (ColumnId::States.name(), Datum::Integer(count as i64))
}

pub fn exact(job: &Job, state_count: usize, rewards: Rewards) -> Vec<(String, Datum)> {
    let mut values: Vec<(String, Datum)> = vec![states(state_count)];
    if let GameRules::Scripted(script) = &job.rules {
        for (name, probability) in script.end_names().iter().zip(rewards.ends) {
            values.push((ColumnId::End(name.clone(), Origin::Exact).name(), probability.into()));
        }
        for (name, total) in script.counter_names().iter().zip(rewards.counters) {
            values.push((ColumnId::Total(name.clone(), Origin::Exact).name(), total.into()));
        }
    }
    values
}

pub fn simulated(job: &Job, model: &Model, tally: &Tally) -> Vec<(String, Datum)> {
    let GameRules::Scripted(script) = &job.rules else { return Vec::new() };
    let mut values: Vec<(String, Datum)> = Vec::new();
    for (name, games) in script.end_names().iter().zip(&tally.ends) {
        let fraction = *games as f64 / tally.games() as f64;
        values.push((ColumnId::End(name.clone(), Origin::Simulated).name(), Datum::Real(fraction)));
    }
    for (index, name) in script.counter_names().iter().enumerate() {
        let mean = tally.mean_total(index).filter(|_| !model.undercounts(job, index));
        values.push((ColumnId::Total(name.clone(), Origin::Simulated).name(), mean.into()));
    }
    values
}
