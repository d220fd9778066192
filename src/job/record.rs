//! All that is known of one finished job. `store/format/` has how it is stored.

use crate::base::datum::Datum;
use crate::columns::ColumnId;
use crate::engine::distribution::Statistics;
use crate::engine::tally::Tally;
use crate::experiment::outputs::ExtraOutputs;
use crate::model::simulation::JobId;

/// What a record holds and which engines made it; or the least of that which a sweep needs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Coverage {
    pub exact_version: u32,
    pub simulation_version: u32,
    /// No search with up to this budget would add to the exact half.
    pub max_states: u64,
    pub extras: ExtraOutputs,
}

/// What must be computed before a job's row can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Nothing,
    /// The stored games are kept.
    Exact,
    Everything,
}

impl Coverage {
    pub fn missing(&self, wanted: &Self) -> Missing {
        if self.simulation_version < wanted.simulation_version {
            Missing::Everything
        } else if self.exact_version < wanted.exact_version
            || self.max_states < wanted.max_states
            || !self.extras.covers(&wanted.extras)
        {
            Missing::Exact
        } else {
            Missing::Nothing
        }
    }
}

/// Something to say about a job's exact answer. Each holds the detail that its sentence needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// Where a token gets stuck.
    Traps(String),
    /// Why the job has no exact answer at all.
    Unsolved(String),
    /// Why some statistics are missing.
    MissingStatistics(String),
    /// Why some chances of [`Extras::over`] are missing.
    MissingProbabilities(String),
    /// Why the job proved infeasible, once its rules were run.
    Infeasible(String),
    /// A kind that a later release added.
    Other(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExactResults {
    pub is_endless: bool,
    pub notes: Vec<Note>,
    pub statistics: Statistics,
    /// The chance of each length that the simulated half has.
    pub observed_pmf: Vec<Option<f64>>,
    /// The chance to pass each of [`Extras::over`].
    pub p_over: Vec<Option<f64>>,
    pub pmf: Vec<(u64, f64)>,
    /// Any other figures, by the names of their columns.
    pub named_values: Vec<(String, Datum)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SimulatedResults {
    /// The version of the simulation that played these games.
    pub version: u32,
    pub tally: Tally,
    /// Any other figures, by the names of their columns.
    pub named_values: Vec<(String, Datum)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub job: JobId,
    pub exact_version: u32,
    /// The `max_states` that was too little for an exact answer.
    pub exceeded_budget: Option<u64>,
    pub extras: ExtraOutputs,
    pub exact: ExactResults,
    pub simulated: SimulatedResults,
}

/// One row of `lengths.parquet`.
#[derive(Clone, Copy, Debug)]
pub struct LengthRow {
    pub rounds: u64,
    pub games: u64,
    pub probability: Option<f64>,
}

impl Record {
    pub fn p_over(&self, rounds: u64) -> Option<f64> {
        let index = self.extras.thresholds.iter().position(|threshold| *threshold == rounds)?;
        *self.exact.p_over.get(index)?
    }

    /// Why the job is infeasible, if running its rules showed that.
    pub fn infeasible_reason(&self) -> Option<&str> {
        self.exact.notes.iter().find_map(|note| match note {
            Note::Infeasible(reason) => Some(reason.as_str()),
            _ => None,
        })
    }

    /// One of the figures that go by name.
    pub fn named_value(&self, name: &str) -> Option<&Datum> {
        let mut named_values = self.exact.named_values.iter().chain(&self.simulated.named_values);
        named_values.find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The number of states that were solved.
    pub fn state_count(&self) -> Option<i64> {
        self.named_value(&ColumnId::States.name())?.as_integer()
    }

    pub fn is_unsolved(&self) -> bool {
        self.exact.notes.iter().any(|note| matches!(note, Note::Unsolved(_)))
    }

    /// The mean by which boards are ranked: exact if that is known, and else simulated. A board
    /// whose games do not end counts as the longest.
    pub fn expected_length(&self) -> Option<f64> {
        self.exact.statistics.mean.or(self.simulated_length())
    }

    /// As [`Self::expected_length`], from the games alone.
    pub fn simulated_length(&self) -> Option<f64> {
        let tally = &self.simulated.tally;
        let never_ends = self.exact.is_endless || tally.unfinished > 0;
        tally.mean().or(never_ends.then_some(f64::INFINITY))
    }

    /// The chance of the lengths that a full listing lacks, if its limits cut it short.
    pub fn omitted_probability(&self, rows: &[LengthRow]) -> Option<f64> {
        let total: f64 = rows.iter().filter_map(|row| row.probability).sum();
        Some(self.exact.statistics.p_finish? - total).filter(|missing| *missing > 1e-8)
    }

    /// Each length that a game had; with `listed`, the other possible ones too.
    pub fn lengths(&self, include_unobserved: bool) -> Vec<LengthRow> {
        let mut rows: Vec<LengthRow> = Vec::new();
        for (index, &(rounds, games)) in self.simulated.tally.lengths.iter().enumerate() {
            let probability = self.exact.observed_pmf.get(index).copied().flatten();
            rows.push(LengthRow { rounds, games, probability });
        }
        if include_unobserved {
            for &(rounds, probability) in &self.exact.pmf {
                rows.push(LengthRow { rounds, games: 0, probability: Some(probability) });
            }
            // The sort is stable, so a length that was played keeps its row.
            rows.sort_by_key(|row| row.rounds);
            rows.dedup_by_key(|row| row.rounds);
        }
        rows
    }
}
