//! The figures of a record that go by name: the states, and a game's named ends and counters.

use super::Job;
use super::model::Model;
use crate::base::datum::Datum;
use crate::engine::chain::ChainSolution;
use crate::engine::tally::Tally;
use crate::model::chain::Chain;
use crate::model::game::GameRules;

pub const STATES: &str = "states";

/// What an end's or a counter's name has in front of it, in its exact and its simulated column.
pub const END_PREFIXES: [&str; 2] = ["p_end_", "sim_end_"];
pub const TOTAL_PREFIXES: [&str; 2] = ["total_", "sim_total_"];

pub fn states(count: usize) -> (String, Datum) {
    (STATES.to_owned(), Datum::Integer(count as i64))
}

pub fn exact(job: &Job, chain: &Chain, solution: &ChainSolution<'_>) -> Vec<(String, Datum)> {
    let mut values: Vec<(String, Datum)> = vec![states(chain.states())];
    if let GameRules::Scripted(script) = &job.rules {
        for (index, name) in script.end_names().iter().enumerate() {
            values.push((
                format!("{}{name}", END_PREFIXES[0]),
                solution.end_probability(index).into(),
            ));
        }
        for (index, name) in script.counter_names().iter().enumerate() {
            values.push((
                format!("{}{name}", TOTAL_PREFIXES[0]),
                solution.expected_counter(index).into(),
            ));
        }
    }
    values
}

pub fn simulated(job: &Job, model: &Model, tally: &Tally) -> Vec<(String, Datum)> {
    let GameRules::Scripted(script) = &job.rules else { return Vec::new() };
    let mut values: Vec<(String, Datum)> = Vec::new();
    for (name, games) in script.end_names().iter().zip(&tally.ends) {
        let fraction = *games as f64 / tally.games() as f64;
        values.push((format!("{}{name}", END_PREFIXES[1]), Datum::Real(fraction)));
    }
    for (index, name) in script.counter_names().iter().enumerate() {
        // A chain does not play a trapped token on, so what that would count is missing.
        let is_complete =
            !model.simulated_chain(job).is_some_and(|chain| chain.counter_changes_in_traps(index));
        let mean = tally.mean_total(index).filter(|_| is_complete);
        values.push((format!("{}{name}", TOTAL_PREFIXES[1]), mean.into()));
    }
    values
}
