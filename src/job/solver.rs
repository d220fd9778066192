//! Solves a job exactly, and combines the answer with its simulated results into a record.

use super::model::{Model, Unsolved};
use super::record::{ExactResults, Note, Record, SimulatedResults};
use super::{Job, named_values, versions};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Kind, Result};
use crate::engine::distribution::{AMBIGUOUS_QUANTILE, Distribution};
use crate::engine::tally::Tally;
use crate::experiment::outputs::ExtraOutputs;

/// Solves jobs that share a model, reusing the distribution from one job to the next if possible.
pub struct Solver<'a> {
    model: &'a Model,
    distribution: Option<Distribution<'a>>,
    cancel: &'a CancelToken,
}

impl<'a> Solver<'a> {
    pub fn new(model: &'a Model, cancel: &'a CancelToken) -> Self {
        Self { model, distribution: None, cancel }
    }

    /// As [`Model::distribution`].
    pub fn distribution(
        &mut self,
        job: &Job,
    ) -> Result<std::result::Result<&mut Distribution<'a>, Unsolved>> {
        let is_solved = self.model.solved_states(job.max_states).is_some();
        let reusable =
            self.distribution.take_if(|it| is_solved && it.try_reseat(job.simulation.seating));
        let distribution = match reusable {
            Some(distribution) => Ok(distribution),
            None => self.model.distribution(job, self.cancel)?,
        };
        Ok(distribution.map(|distribution| self.distribution.insert(distribution)))
    }

    /// The central 95% prediction interval for the longest of the job's simulated games, if the job
    /// has an exact answer.
    pub fn max_length_interval(&mut self, job: &Job) -> Result<Option<(f64, f64)>> {
        let distribution = self.distribution(job)?.ok();
        Ok(distribution.and_then(|it| it.max_length_interval(job.simulation.games)))
    }

    pub fn simulated_from_tally(&self, job: &Job, mut tally: Tally) -> SimulatedResults {
        let values = named_values::simulated(job, self.model, &tally);
        // Ends and counters are stored only as named values.
        (tally.ends, tally.totals, tally.counter_sample) = Default::default();
        SimulatedResults { version: versions::SIMULATION, tally, named_values: values }
    }

    /// Solves the job and builds its record. `simulated` may be new or read from the store.
    pub fn record(
        &mut self,
        job: &Job,
        simulated: SimulatedResults,
        extras: ExtraOutputs,
    ) -> Result<Record> {
        let (model, mut exact) = (self.model, ExactResults::default());
        let mut exceeded_budget: Option<u64> = None;
        match self.distribution(job)? {
            Ok(distribution) => {
                let states = model.solved_states(job.max_states).expect("the job is solved");
                exact = if job.is_mean_only {
                    solve_mean(distribution)
                } else {
                    solve(distribution, &simulated.tally, &extras)
                };
                let rewards = distribution.rewards();
                exact.named_values = named_values::exact(job, states, &rewards);
                exact.scores = rewards.scores;
            }
            Err(unsolved) => {
                exact.notes.push(Note::Unsolved(unsolved.reason));
                exceeded_budget = unsolved.is_over_budget.then_some(job.max_states);
            }
        }
        exact.named_values.extend(named_values::on_demand(job, &extras.on_demand, self.cancel)?);
        // A cancelled engine returns incomplete results, which must not be stored.
        self.cancel.check()?;
        exact.is_endless = model.is_endless(job, &simulated.tally);
        if let Some(trap) = model.trap_note(job) {
            exact.notes.insert(0, Note::Traps(trap));
        }
        Ok(Record {
            job: job.id(),
            exact_version: versions::EXACT,
            exceeded_budget,
            extras,
            exact,
            simulated,
        })
    }
}

/// Builds the record of a job that turned out to be infeasible, keeping any simulated results. An
/// `error` of any other kind is returned unchanged.
pub fn infeasible_record(
    job: &Job,
    error: &Error,
    simulated: Option<SimulatedResults>,
    extras: ExtraOutputs,
) -> Result<Record> {
    if error.kind() != Kind::Infeasible {
        return Err(error.clone());
    }
    let unplayed =
        SimulatedResults { version: versions::SIMULATION, ..SimulatedResults::default() };
    Ok(Record {
        job: job.id(),
        exact_version: versions::EXACT,
        exceeded_budget: None,
        extras,
        exact: ExactResults {
            notes: vec![Note::Infeasible(error.message().to_owned())],
            ..ExactResults::default()
        },
        simulated: simulated.unwrap_or(unplayed),
    })
}

fn solve_mean(distribution: &mut Distribution<'_>) -> ExactResults {
    let mut exact = ExactResults::default();
    exact.statistics.mean = distribution.approximate_mean();
    exact.notes.push(match distribution.unavailable_reason() {
        Some(reason) => Note::MissingStatistics(reason.into()),
        None => Note::Other("only the mean is computed, to about 0.1%".into()),
    });
    exact
}

fn solve(
    distribution: &mut Distribution<'_>,
    tally: &Tally,
    extras: &ExtraOutputs,
) -> ExactResults {
    let mut exact =
        ExactResults { statistics: distribution.statistics(), ..ExactResults::default() };
    let has_ambiguous_quantile = distribution.has_ambiguous_quantile();
    for (rounds, _) in &tally.lengths {
        exact.observed_pmf.push(distribution.pmf(*rounds as f64));
    }
    if let Some(reason) =
        distribution.unavailable_reason().or(has_ambiguous_quantile.then_some(AMBIGUOUS_QUANTILE))
    {
        exact.notes.push(Note::MissingStatistics(reason.into()));
    }
    for rounds in &extras.thresholds {
        exact.p_over.push(distribution.sf(*rounds as f64));
    }
    if let Some(reason) = distribution.unavailable_reason() {
        exact.notes.push(Note::MissingProbabilities(reason.into()));
    }
    if extras.full_pmf {
        exact.pmf = distribution.pmf_table();
    }
    exact
}
