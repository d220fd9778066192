//! A job's exact answer and its simulation, as a record.

use super::model::Model;
use super::record::{ExactResults, Note, Record, SimulatedResults};
use super::{Job, named_values, versions};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Kind, Result};
use crate::engine::chain::{self, ChainSolution};
use crate::engine::roll::{Kernel, RollEngine};
use crate::engine::table::{Distribution, ExactDistribution, ties};
use crate::engine::tally::Tally;
use crate::engine::{RunOptions, crowd};
use crate::experiment::outputs::ExtraOutputs;
use crate::model::game::GameRules;
use crate::model::simulation::{Method, Seating, Until};

/// A model's solution, which the jobs that share the model may share too.
pub struct Solver<'a> {
    model: &'a Model,
    /// For a built-in game: one token's distribution.
    token: Option<Distribution<'a>>,
    chain: Option<ChainSolution<'a>>,
    cancel: &'a CancelToken,
}

impl<'a> Solver<'a> {
    pub fn new(model: &'a Model, job: &Job, cancel: &'a CancelToken) -> Result<Self> {
        let mut token: Option<Distribution<'a>> = None;
        if let (GameRules::Tabular(_), Some(table)) = (&job.rules, model.table()) {
            token = Some(Distribution::with_cancel(table, Seating::SOLO, cancel)?);
        }
        Ok(Self { model, token, chain: None, cancel })
    }

    /// The distribution of the job's length, if it has an exact answer.
    pub fn distribution(&mut self, job: &Job) -> Result<Option<&mut dyn ExactDistribution>> {
        let seating = job.simulation.seating;
        let Model::Explored(tabulation, _) = self.model else {
            let token = self.token.as_mut().expect("a token's table is solved at once");
            token.set_seating(seating);
            return Ok(Some(token));
        };
        let Ok(chain) = tabulation.chain_to_solve(job.max_states) else { return Ok(None) };
        // What one job failed to find must not show in the notes of the next.
        if self.chain.as_ref().is_none_or(|solved| solved.unavailable_reason().is_some()) {
            self.chain = Some(ChainSolution::new(chain, seating, self.cancel)?);
        }
        Ok(self.chain.as_mut().map(|solved| solved as &mut dyn ExactDistribution))
    }

    /// For a job with games and the method `roll`.
    pub fn roll_engine<'j>(&self, job: &'j Job, kernel: Kernel) -> Result<RollEngine<'j>>
    where
        'a: 'j,
    {
        let token_turns = self.token.as_ref().map_or(0.0, Distribution::mean_token_turns);
        self.model.roll_engine(job, token_turns, kernel, self.cancel)
    }

    pub fn simulate(&self, job: &Job, options: RunOptions<'_>) -> Result<SimulatedResults> {
        let simulation = &job.simulation;
        let tally = match (simulation.method, self.model) {
            _ if simulation.games == 0 => Tally::new(simulation.seating.players),
            (Method::Roll, _) => self.roll_engine(job, options.kernel)?.simulate(options)?,
            (Method::Crowd, Model::SingleToken(table)) => {
                crowd::simulate(table, simulation, options)?
            }
            (Method::Crowd, Model::Explored(tabulation, _)) => {
                let tally =
                    chain::crowd::simulate(tabulation.chain_for_crowd()?, simulation, self.cancel)?;
                (options.on_games)(simulation.games);
                tally
            }
        };
        Ok(self.simulated_from_tally(job, tally))
    }

    pub fn simulated_from_tally(&self, job: &Job, mut tally: Tally) -> SimulatedResults {
        let values = named_values::simulated(job, self.model, &tally);
        // The figures are what is stored of these.
        (tally.ends, tally.totals) = (Vec::new(), Vec::new());
        SimulatedResults { version: versions::SIMULATION, tally, named_values: values }
    }

    /// Solves the job, and puts that beside its games, which may be stored ones.
    pub fn record(
        &mut self,
        job: &Job,
        simulated: SimulatedResults,
        extras: ExtraOutputs,
    ) -> Result<Record> {
        let mut exact = match self.distribution(job)? {
            Some(distribution) => solve(distribution, &simulated.tally, &extras),
            None => ExactResults::default(),
        };
        // An engine that was stopped leaves figures out, and those must not be stored.
        self.cancel.check()?;
        let mut exceeded_budget: Option<u64> = None;
        let trap: Option<String> = match self.model {
            Model::SingleToken(table) => {
                exact.is_endless = table.has_traps();
                exact.named_values.push(named_values::states(table.reachable().len()));
                job.rules.as_tabular().and_then(|rules| rules.trap_note(table))
            }
            Model::Explored(tabulation, _) => match tabulation.chain_to_solve(job.max_states) {
                Ok(chain) => {
                    let solution = self.chain.as_ref().expect("the chain has just been solved");
                    exact.is_endless = chain.has_traps();
                    exact.named_values = named_values::exact(job, chain, solution);
                    tabulation.trap_note.clone().filter(|_| chain.has_traps())
                }
                Err(unsolved) => {
                    exact.notes.push(Note::Unsolved(unsolved.reason));
                    exceeded_budget = unsolved.is_over_budget.then_some(job.max_states);
                    exact.is_endless = self.seems_endless(job, &simulated.tally);
                    tabulation.trap_note.clone().filter(|_| job.simulation.seating.bump)
                }
            },
        };
        if let Some(trap) = trap {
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

    /// For bumping tokens that were not solved. A trapped one can be freed, so the first finisher
    /// may always come.
    fn seems_endless(&self, job: &Job, tally: &Tally) -> bool {
        let seating = job.simulation.seating;
        let Some(table) = self.model.table().filter(|_| seating.bump) else { return false };
        let is_certain = seating.until == Until::All || table.is_trapped(table.start());
        table.has_traps() && (is_certain || tally.unfinished > 0)
    }
}

/// The record of a job that has proved infeasible, with any games that it has. Other errors pass.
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

fn solve(
    distribution: &mut dyn ExactDistribution,
    tally: &Tally,
    extras: &ExtraOutputs,
) -> ExactResults {
    let mut exact =
        ExactResults { statistics: distribution.statistics(), ..ExactResults::default() };
    let has_undecided = ties::drop_ambiguous_quantiles(distribution, &mut exact.statistics);
    for (rounds, _) in &tally.lengths {
        exact.observed_pmf.push(distribution.pmf(*rounds as f64));
    }
    if let Some(reason) =
        distribution.unavailable_reason().or(has_undecided.then_some(ties::AMBIGUOUS_QUANTILE))
    {
        exact.notes.push(Note::MissingStatistics(reason.into()));
    }
    for rounds in &extras.thresholds {
        exact.p_over.push(distribution.survival(*rounds as f64));
    }
    if let Some(reason) = distribution.unavailable_reason() {
        exact.notes.push(Note::MissingProbabilities(reason.into()));
    }
    if extras.full_pmf {
        exact.pmf = distribution.pmf_table();
    }
    exact
}
