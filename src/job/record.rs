//! The results of one finished job, in memory. `store/format/` defines how they are stored.

use crate::base::datum::Datum;
use crate::columns::ColumnId;
use crate::engine::distribution::Statistics;
use crate::engine::tally::Tally;
use crate::experiment::outputs::ExtraOutputs;
use crate::model::simulation::{FinalScore, JobId};

/// Which results a record holds and which engine versions produced them. It also expresses the
/// minimum that a sweep requires of a record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Coverage {
    pub exact_version: u32,
    pub simulation_version: u32,
    /// The largest state budget that could add nothing to the exact results.
    pub max_states: u64,
    pub extras: ExtraOutputs,
}

/// What must be computed before a job's row can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Nothing,
    /// Only the exact results. The stored simulation is kept.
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

/// A remark on a job's exact answer. Each variant holds the text for the `note` column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// Where a token gets stuck.
    Traps(String),
    /// Why the job has no exact answer at all.
    Unsolved(String),
    /// Why some statistics are missing.
    MissingStatistics(String),
    /// Why some values of [`ExactResults::p_over`] are missing.
    MissingProbabilities(String),
    /// Why the job turned out to be infeasible when its rules were run.
    Infeasible(String),
    /// A kind of note that a later release added.
    Other(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExactResults {
    pub is_endless: bool,
    pub notes: Vec<Note>,
    pub statistics: Statistics,
    /// The exact probability of each length in the simulated histogram, in the same order.
    pub observed_pmf: Vec<Option<f64>>,
    /// P(length > t) for each t in [`ExtraOutputs::thresholds`].
    pub p_over: Vec<Option<f64>>,
    pub pmf: Vec<(u64, f64)>,
    /// The probability of each score given that the game ends, in ascending order of score.
    pub scores: Vec<(FinalScore, f64)>,
    /// Further values, keyed by column name.
    pub named_values: Vec<(String, Datum)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SimulatedResults {
    /// The version of the simulation that played these games.
    pub version: u32,
    pub tally: Tally,
    /// Further values, keyed by column name.
    pub named_values: Vec<(String, Datum)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub job: JobId,
    pub exact_version: u32,
    /// The value of `max_states`, if it was too small for an exact answer.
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
    /// Whether the win probabilities are informative: some games have a winner, and a solo player
    /// can also lose.
    pub fn has_uncertain_winner(&self, players: usize) -> bool {
        let exact = &self.exact.statistics;
        let p_win = exact.p_win.as_deref().unwrap_or_default();
        let has_winners = p_win.iter().any(|p| *p > 0.0)
            || self.simulated.tally.wins.iter().any(|wins| *wins > 0);
        let can_lose = p_win.first().copied() < exact.p_finish.map(|p| p - 1e-9);
        has_winners && (players > 1 || can_lose)
    }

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

    /// Looks up an exact or simulated value by its column name.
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

    /// The mean by which boards are ranked: exact if it is known, and otherwise simulated. It is
    /// infinite for a board whose games do not end.
    pub fn expected_length(&self) -> Option<f64> {
        self.exact.statistics.mean.or(self.simulated_length())
    }

    /// As [`Self::expected_length`], from the simulation alone.
    pub fn simulated_length(&self) -> Option<f64> {
        let tally = &self.simulated.tally;
        let never_ends = self.exact.is_endless || tally.unfinished > 0;
        tally.mean().or(never_ends.then_some(f64::INFINITY))
    }

    /// The total probability of the lengths that `rows` omits, if that is not negligible.
    pub fn omitted_probability(&self, rows: &[LengthRow]) -> Option<f64> {
        let total: f64 = rows.iter().filter_map(|row| row.probability).sum();
        Some(self.exact.statistics.p_finish? - total).filter(|missing| *missing > 1e-8)
    }

    /// Returns a row for each simulated length. With `include_unobserved`, also includes the other
    /// lengths in the stored pmf.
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
            // The sort is stable, so deduplication keeps the row that has the simulated count.
            rows.sort_by_key(|row| row.rounds);
            rows.dedup_by_key(|row| row.rounds);
        }
        rows
    }
}
