//! The distribution of lengths in a group of jobs. The exact one is solved again from the stored
//! rows, so it does not depend on what `lengths.parquet` holds.

use rayon::prelude::*;

use super::column::Row;
use super::pool::tallies;
use super::spread::Spread;
use super::study::Study;
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::engine::chain::ChainSolution;
use crate::engine::exact::{Distribution, ExactLengths};
use crate::engine::tally::Tally;
use crate::job::Job;
use crate::job::figures::STATES;
use crate::job::model::Model;
use crate::model::params::HIGHEST_BUDGET;
use crate::model::simulation::Seating;
use crate::store::columns::ColumnId;

/// The [effort](Mixture::effort) for each state of a chain that is found by search.
const EFFORT_PER_SEARCHED_STATE: f64 = 3000.0;

/// The games of some jobs, pooled.
pub struct Mixture {
    jobs: Vec<Job>,
    /// For each job, the states that were solved. It is NaN if the job has no exact answer.
    states: Vec<f64>,
    /// Empty if the lengths were not kept.
    pub tally: Tally,
    /// Beyond this, unfinished games leave the simulated shares unknown.
    known_until: u64,
}

/// What one job's exact distribution is computed from.
pub struct ExactChain {
    model: Model,
    seating: Seating,
    weight: f64,
    /// Nothing sets it: a chain's solution only needs one to look at.
    stop: Stop,
}

impl ExactChain {
    /// `None` if the job has no exact answer within so many states.
    pub fn new(job: &Job, max_states: u64) -> Option<Self> {
        let stop = Stop::default();
        let model = Model::within(job, max_states, &stop).ok()?;
        let is_solved = match &model {
            Model::Token(_) => true,
            Model::Searched(found, _) => found.chain.is_ok(),
        };
        let (seating, weight) = (job.simulation.seating, job.simulation.games.max(1) as f64);
        is_solved.then_some(Self { model, seating, weight, stop })
    }

    fn period(&self) -> usize {
        match &self.model {
            Model::Token(_) => 1,
            Model::Searched(found, _) => found.chain.as_ref().map_or(1, |chain| chain.period),
        }
    }

    fn solve(&self) -> Box<dyn ExactLengths + '_> {
        match &self.model {
            Model::Token(table) => Box::new(Distribution::new(table, self.seating)),
            Model::Searched(found, _) => {
                let chain = found.chain.as_ref().expect("the search found every state");
                let solution = ChainSolution::new(chain, self.seating, &self.stop);
                Box::new(solution.expect("only a stop makes it fail"))
            }
        }
    }
}

impl Mixture {
    /// One for each group of feasible rows with distinct jobs. The lengths are read once for all.
    pub fn each_of(study: &Study, groups: &[Vec<Row>]) -> Result<Vec<Self>> {
        let (settings, tallies) =
            rayon::join(|| study.data.settings(&groups.concat()), || tallies(study, groups));
        let jobs: Vec<Job> = settings?.par_iter().map(Job::new).collect::<Result<_>>()?;
        let mut jobs = jobs.into_iter();
        let solved = study.data.column(&ColumnId::Named(STATES.into())).ok();
        let mut mixtures: Vec<Self> = Vec::new();
        for (rows, tally) in groups.iter().zip(tallies?) {
            let jobs: Vec<Job> = jobs.by_ref().take(rows.len()).collect();
            let cut = jobs.iter().zip(rows).filter(|(_, row)| study.is_cut_short(**row));
            let known_until =
                cut.map(|(job, _)| job.simulation.max_rounds).min().unwrap_or(u64::MAX);
            let tally = if tally.lengths.is_empty() { Tally::default() } else { tally };
            let states = |row: &Row| solved.as_ref().map_or(f64::NAN, |it| it.number(*row));
            let states: Vec<f64> = rows.iter().map(states).collect();
            mixtures.push(Self { jobs, states, tally, known_until });
        }
        Ok(mixtures)
    }

    pub fn job_count(&self) -> usize {
        self.jobs.len()
    }

    /// A rough measure of the work of solving it. For a token it grows with the square of the states.
    pub fn effort(&self) -> f64 {
        let tokens = self.jobs.iter().filter(|job| job.is_one_token());
        let of_tokens: f64 = tokens.map(|job| (job.state_count_hint() as f64).powi(2)).sum();
        of_tokens + EFFORT_PER_SEARCHED_STATE * self.searched_states().unwrap_or(0.0)
    }

    /// The states of the jobs that take a search. `None` if one of them has no exact answer.
    pub fn searched_states(&self) -> Option<f64> {
        let searched = self.jobs.iter().zip(&self.states).filter(|(job, _)| !job.is_one_token());
        Some(searched.map(|(_, states)| states).sum::<f64>()).filter(|sum| !sum.is_nan())
    }

    /// Empty if some job has no exact answer.
    pub fn chains(&self) -> Vec<ExactChain> {
        if self.searched_states().is_none() {
            return Vec::new();
        }
        let chains = self.jobs.iter().map(|job| ExactChain::new(job, HIGHEST_BUDGET));
        chains.collect::<Option<_>>().unwrap_or_default()
    }

    /// The share of the simulated games that are longer than each length, as far as that is known.
    pub fn simulated_over(&self, lengths: &[f64]) -> Vec<f64> {
        let games = self.tally.games();
        let mut shares: Vec<f64> = Vec::new();
        let (mut longer, mut counts) = (games, self.tally.lengths.iter().peekable());
        for &length in lengths {
            if games == 0 || length as u64 > self.known_until {
                break;
            }
            while let Some((_, count)) = counts.next_if(|(rounds, _)| *rounds as f64 <= length) {
                longer -= count;
            }
            shares.push(longer as f64 / games as f64);
        }
        shares
    }

    /// The greatest simulated length that at least this share of the games reach.
    pub fn simulated_reach(&self, share: f64) -> f64 {
        let mut reaching = self.tally.unfinished;
        for (rounds, count) in self.tally.lengths.iter().rev() {
            reaching += count;
            if reaching as f64 >= share * self.tally.games() as f64 {
                return *rounds as f64;
            }
        }
        1.0
    }
}

/// The exact distribution of a mixture.
pub struct ExactMixture<'a> {
    /// Each job's distribution, and its share of the games.
    parts: Vec<(Box<dyn ExactLengths + 'a>, f64)>,
    /// The longest of the chains' periods, in rounds.
    pub period: usize,
}

impl<'a> ExactMixture<'a> {
    pub fn new(chains: &'a [ExactChain]) -> Self {
        let total: f64 = chains.iter().map(|chain| chain.weight).sum();
        let parts = chains.par_iter().map(|it| (it.solve(), it.weight / total));
        let period = chains.iter().map(ExactChain::period).max().unwrap_or(1);
        Self { parts: parts.collect(), period }
    }

    pub fn mean(&mut self) -> Option<f64> {
        let parts = self.parts.iter_mut();
        parts.map(|(distribution, share)| Some(distribution.statistics().mean? * *share)).sum()
    }

    /// The chance to pass each length. Empty if there is no exact answer.
    pub fn over(&mut self, lengths: &[f64]) -> Vec<f64> {
        let curves: Vec<Vec<f64>> = (self.parts.par_iter_mut())
            .map(|(distribution, share)| {
                lengths
                    .iter()
                    .map(|it| *share * distribution.over(*it).unwrap_or(f64::NAN))
                    .collect()
            })
            .collect();
        if curves.is_empty() {
            return Vec::new();
        }
        (0..lengths.len()).map(|index| curves.iter().map(|curve| curve[index]).sum()).collect()
    }

    /// The length that the games of three jobs in four pass with at most about this chance.
    pub fn reach(&mut self, chance: f64) -> Option<f64> {
        // The longest of 3.7 / p games falls short of the length that has the chance p once in 40.
        let games = (3.7 / chance) as u64;
        let reaches: Vec<f64> = (self.parts.par_iter_mut())
            .filter_map(|(distribution, _)| match distribution.longest_of(games) {
                Some((low, _)) => Some(low),
                None => distribution.reach(chance.max(1e-6)),
            })
            .collect();
        Spread::of(reaches).map(|spread| spread.q75.ceil())
    }
}
