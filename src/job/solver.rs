//! A job's exact answer and its simulation, as a record.

use super::model::Model;
use super::record::{ExactHalf, Extras, Note, Record, SimulatedHalf};
use super::{Job, figures, versions};
use crate::base::error::{Error, Kind, Result};
use crate::base::stop::Stop;
use crate::engine::chain::{self, ChainSolution};
use crate::engine::exact::{Distribution, ExactLengths, ties};
use crate::engine::roll::{Kernel, Roller};
use crate::engine::tally::Tally;
use crate::engine::{RunOptions, crowd};
use crate::model::game::GameRules;
use crate::model::simulation::{Method, Seating, Until};

/// A model's solution, which the jobs that share the model may share too.
pub struct Solver<'a> {
    model: &'a Model,
    /// For a built-in game: one token's distribution.
    token: Option<Distribution<'a>>,
    chain: Option<ChainSolution<'a>>,
    stop: &'a Stop,
}

impl<'a> Solver<'a> {
    pub fn new(model: &'a Model, job: &Job, stop: &'a Stop) -> Result<Self> {
        let mut token: Option<Distribution<'a>> = None;
        if let (GameRules::Tabled(_), Some(table)) = (&job.rules, model.table()) {
            token = Some(Distribution::stoppable(table, Seating::SOLO, stop)?);
        }
        Ok(Self { model, token, chain: None, stop })
    }

    /// The distribution of the job's length, if it has an exact answer.
    pub fn distribution(&mut self, job: &Job) -> Result<Option<&mut dyn ExactLengths>> {
        let seating = job.simulation.seating;
        let Model::Searched(found, _) = self.model else {
            let token = self.token.as_mut().expect("a token's table is solved at once");
            token.reseat(seating);
            return Ok(Some(token));
        };
        let Ok(chain) = found.chain_to_solve(job.max_states) else { return Ok(None) };
        // What one job failed to find must not show in the notes of the next.
        if self.chain.as_ref().is_none_or(|solved| solved.why_unknown().is_some()) {
            self.chain = Some(ChainSolution::new(chain, seating, self.stop)?);
        }
        Ok(self.chain.as_mut().map(|solved| solved as &mut dyn ExactLengths))
    }

    /// For a job with games and the method `roll`.
    pub fn roller<'j>(&self, job: &'j Job, kernel: Kernel) -> Result<Roller<'j>>
    where
        'a: 'j,
    {
        let token_turns = self.token.as_ref().map_or(0.0, Distribution::token_turns);
        self.model.roller(job, token_turns, kernel, self.stop)
    }

    pub fn simulate(&self, job: &Job, options: RunOptions<'_>) -> Result<SimulatedHalf> {
        let simulation = &job.simulation;
        let tally = match (simulation.method, self.model) {
            _ if simulation.games == 0 => Tally::new(simulation.seating.players),
            (Method::Roll, _) => self.roller(job, options.kernel)?.simulate(options)?,
            (Method::Crowd, Model::Token(table)) => crowd::simulate(table, simulation, options)?,
            (Method::Crowd, Model::Searched(found, _)) => {
                let tally =
                    chain::crowd::simulate(found.chain_for_crowd()?, simulation, self.stop)?;
                (options.on_games)(simulation.games);
                tally
            }
        };
        Ok(self.freshly_simulated(job, tally))
    }

    pub fn freshly_simulated(&self, job: &Job, mut tally: Tally) -> SimulatedHalf {
        let figures = figures::simulated(job, self.model, &tally);
        // The figures are what is stored of these.
        (tally.ends, tally.totals) = (Vec::new(), Vec::new());
        SimulatedHalf { version: versions::SIMULATION, tally, figures }
    }

    /// Solves the job, and puts that beside its games, which may be stored ones.
    pub fn record(
        &mut self,
        job: &Job,
        simulated: SimulatedHalf,
        extras: Extras,
    ) -> Result<Record> {
        let mut exact = match self.distribution(job)? {
            Some(distribution) => solve(distribution, &simulated.tally, &extras),
            None => ExactHalf::default(),
        };
        // An engine that was stopped leaves figures out, and those must not be stored.
        self.stop.check()?;
        let mut gave_up_at: Option<u64> = None;
        let trap: Option<String> = match self.model {
            Model::Token(table) => {
                exact.is_endless = table.has_traps();
                exact.figures.push(figures::states(table.reachable().len()));
                job.rules.tabled().and_then(|rules| rules.trap_note(table))
            }
            Model::Searched(found, _) => match found.chain_to_solve(job.max_states) {
                Ok(chain) => {
                    let solution = self.chain.as_ref().expect("the chain has just been solved");
                    exact.is_endless = chain.has_traps();
                    exact.figures = figures::exact(job, chain, solution);
                    found.trap.clone().filter(|_| chain.has_traps())
                }
                Err(unsolved) => {
                    exact.notes.push(Note::Unsolved(unsolved.why));
                    gave_up_at = unsolved.is_over_budget.then_some(job.max_states);
                    exact.is_endless = self.seems_endless(job, &simulated.tally);
                    found.trap.clone().filter(|_| job.simulation.seating.bump)
                }
            },
        };
        if let Some(trap) = trap {
            exact.notes.insert(0, Note::Traps(trap));
        }
        Ok(Record {
            job: job.id(),
            exact_version: versions::EXACT,
            gave_up_at,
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
pub fn record_of_fault(
    job: &Job,
    error: &Error,
    simulated: Option<SimulatedHalf>,
    extras: Extras,
) -> Result<Record> {
    if error.kind() != Kind::Infeasible {
        return Err(error.clone());
    }
    let unplayed = SimulatedHalf { version: versions::SIMULATION, ..SimulatedHalf::default() };
    Ok(Record {
        job: job.id(),
        exact_version: versions::EXACT,
        gave_up_at: None,
        extras,
        exact: ExactHalf {
            notes: vec![Note::Fault(error.message().to_owned())],
            ..ExactHalf::default()
        },
        simulated: simulated.unwrap_or(unplayed),
    })
}

fn solve(distribution: &mut dyn ExactLengths, tally: &Tally, extras: &Extras) -> ExactHalf {
    let mut exact = ExactHalf { statistics: distribution.statistics(), ..ExactHalf::default() };
    let has_undecided = ties::drop_undecided(distribution, &mut exact.statistics);
    for (rounds, _) in &tally.lengths {
        exact.p_seen.push(distribution.chance(*rounds as f64));
    }
    if let Some(why) = distribution.why_unknown().or(has_undecided.then_some(ties::UNDECIDED)) {
        exact.notes.push(Note::MissingStatistics(why.into()));
    }
    for rounds in &extras.over {
        exact.p_over.push(distribution.over(*rounds as f64));
    }
    if let Some(why) = distribution.why_unknown() {
        exact.notes.push(Note::MissingChances(why.into()));
    }
    if extras.listing {
        exact.listing = distribution.listing();
    }
    exact
}
