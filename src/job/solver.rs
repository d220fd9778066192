//! A job's exact answer and its simulation, as a record.

use super::record::{ExactHalf, Extras, Note, Record, SimulatedHalf};
use super::{Job, versions};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::engine::exact::Distribution;
use crate::engine::tally::Tally;
use crate::engine::{RunOptions, simulate};
use crate::model::simulation::{Seating, Until};
use crate::model::table::Table;

/// One token's solution. Jobs with one [`ChainId`](super::id::ChainId) may share it.
pub struct Solver<'a> {
    table: &'a Table,
    distribution: Distribution<'a>,
    stop: &'a Stop,
}

impl<'a> Solver<'a> {
    pub fn new(table: &'a Table, stop: &'a Stop) -> Result<Self> {
        Ok(Self { table, distribution: Distribution::stoppable(table, Seating::SOLO, stop)?, stop })
    }

    /// The distribution of the job's length. `None` if its players interact.
    pub fn distribution(&mut self, job: &Job) -> Option<&mut Distribution<'a>> {
        let seating = job.simulation.seating;
        if seating.bump {
            return None;
        }
        self.distribution.reseat(seating);
        Some(&mut self.distribution)
    }

    pub fn token_turns(&self) -> f64 {
        self.distribution.token_turns()
    }

    pub fn simulate(&self, job: &Job, options: RunOptions<'_>) -> Result<SimulatedHalf> {
        simulate(self.table, &job.simulation, self.token_turns(), options).map(freshly_simulated)
    }

    /// Solves the job, and puts that beside its games, which may be stored ones.
    pub fn record(
        &mut self,
        job: &Job,
        simulated: SimulatedHalf,
        extras: Extras,
    ) -> Result<Record> {
        let mut exact = match self.distribution(job) {
            Some(distribution) => solve(distribution, &simulated.tally, &extras),
            None => {
                let why = "players who bump each other have no exact answer";
                ExactHalf { notes: vec![Note::Unsolved(why.into())], ..ExactHalf::default() }
            }
        };
        // An engine that was stopped leaves figures out, and those must not be stored.
        self.stop.check()?;
        if let Some(traps) = job.rules.trap_note(self.table) {
            exact.notes.insert(0, Note::Traps(traps));
        }
        exact.is_endless = self.is_endless(job.simulation.seating, &simulated.tally);
        Ok(Record { job: job.id(), exact_version: versions::EXACT, extras, exact, simulated })
    }

    /// Under `bump` a trapped token can be freed, so the first finisher may always come.
    fn is_endless(&self, seating: Seating, tally: &Tally) -> bool {
        let is_certain = !seating.bump
            || seating.until == Until::All
            || self.table.is_trapped(self.table.start());
        self.table.has_traps() && (is_certain || tally.unfinished > 0)
    }
}

pub fn freshly_simulated(tally: Tally) -> SimulatedHalf {
    SimulatedHalf { version: versions::SIMULATION, tally, figures: Vec::new() }
}

fn solve(distribution: &mut Distribution<'_>, tally: &Tally, extras: &Extras) -> ExactHalf {
    let mut exact = ExactHalf { statistics: distribution.statistics(), ..ExactHalf::default() };
    for (rounds, _) in &tally.lengths {
        exact.p_seen.push(distribution.chance(*rounds as f64));
    }
    if let Some(why) = distribution.why_unknown() {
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
