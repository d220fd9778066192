//! One job: its exact answer and its simulation, as a record.

use crate::base::error::Result;
use crate::base::words::{counted, duration, grouped, magnitude};
use crate::engine::cost::Cost;
use crate::engine::exact::{Distribution, Moments};
use crate::engine::tally::Tally;
use crate::engine::{RunOptions, simulate};
use crate::job::Job;
use crate::model::simulation::{Method, Simulation, Until};
use crate::model::table::Table;
use crate::store::record::{Extras, Head, Record};

/// A job that is predicted to take longer than this says so at its start.
const LONG_SECONDS: f64 = 1800.0;

pub struct Solver<'a> {
    job: &'a Job,
    table: &'a Table,
    /// `None` if the players interact.
    pub distribution: Option<Distribution<'a>>,
}

impl<'a> Solver<'a> {
    pub fn new(job: &'a Job, table: &'a Table) -> Self {
        let seating = job.simulation.seating;
        Self {
            job,
            table,
            distribution: (!seating.bump).then(|| Distribution::new(table, seating)),
        }
    }

    pub fn token_turns(&self) -> f64 {
        self.distribution.as_ref().map_or_else(
            || Moments::of(self.table).token_turns(self.table.start()),
            Distribution::token_turns,
        )
    }

    pub fn simulate(&self, options: RunOptions<'_>) -> Result<Tally> {
        simulate(self.table, &self.job.simulation, self.token_turns(), options)
    }

    pub fn record(&mut self, tally: Tally, extras: Extras) -> Record {
        let mut record = Record { p_seen: vec![None; tally.lengths.len()], ..Record::default() };
        let mut notes: Vec<String> = self.job.rules.trap_note(self.table).into_iter().collect();
        if let Some(distribution) = &mut self.distribution {
            record.exact = distribution.statistics();
            record.p_seen = tally
                .lengths
                .iter()
                .map(|(rounds, _)| distribution.chance(*rounds as f64))
                .collect();
            let missing = |why: &str| format!("some exact figures are missing: {why}");
            notes.extend(distribution.why_unknown().map(missing));
            record.p_over =
                extras.over.iter().map(|rounds| distribution.over(*rounds as f64)).collect();
            record.over_note = distribution.why_unknown().map(missing);
            record.listing = if extras.listing { distribution.listing() } else { Vec::new() };
        } else {
            notes.push("players who bump each other have no exact answer".into());
        }
        // Under `bump` a trapped token can be freed, so the first finisher may always come.
        let Simulation { seating, max_rounds, .. } = self.job.simulation;
        let is_certain = !seating.bump
            || seating.until == Until::All
            || self.table.is_trapped(self.table.start());
        record.is_endless = self.table.has_traps() && (is_certain || tally.unfinished > 0);
        if tally.unfinished > 0 && !record.is_endless {
            notes.push(format!(
                "{} had not ended after `max_rounds`, {}",
                counted(tally.unfinished, "simulated game"),
                grouped(max_rounds)
            ));
        }
        let note = (!notes.is_empty()).then(|| notes.join("; "));
        Record { head: Head { job: self.job.id().0, extras }, note, tally, ..record }
    }
}

/// What to tell the user before a job that will take long.
pub fn long_job_warning(simulation: &Simulation, cost: Cost) -> Option<String> {
    let seconds =
        cost.simulation_seconds / (rayon::current_num_threads() as f64).min(cost.pieces as f64);
    let advice = match simulation.method {
        Method::Roll if !simulation.seating.bump => {
            "the method `crowd` gives a histogram with the same law, at a cost that hardly grows with the games"
        }
        _ => "lower `games` or `max_rounds` to shorten it",
    };
    (seconds > LONG_SECONDS).then(|| {
        format!(
            "a job of {} games will take about {}; {advice}",
            magnitude(simulation.games as f64),
            duration(seconds)
        )
    })
}
