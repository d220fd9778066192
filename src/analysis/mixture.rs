//! The mixture distribution of game lengths over a group of jobs, simulated and exact. The exact
//! one is recomputed from the rows' settings, so it does not depend on the contents of
//! `lengths.parquet`.

use rayon::prelude::*;

use super::column::Row;
use super::descriptive::SummaryStats;
use super::pool::pooled_tallies;
use super::study::Study;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::columns::ColumnId;
use crate::engine::distribution::Distribution;
use crate::engine::tally::Tally;
use crate::job::Job;
use crate::job::model::Model;
use crate::model::params::MAX_STATES_LIMIT;
use crate::model::simulation::Seating;

/// The [cost](Mixture::estimated_cost) per state of a chain that needs state-space exploration.
const COST_PER_EXPLORED_STATE: f64 = 3000.0;

/// The games of some jobs, pooled.
pub struct Mixture {
    jobs: Vec<Job>,
    /// The number of solved states of each job, or NaN if it has no exact answer.
    states: Vec<f64>,
    /// Empty if the lengths were not kept.
    pub tally: Tally,
    /// The length beyond which censoring leaves the simulated survival function unknown.
    censored_at: u64,
}

/// The inputs from which one job's exact distribution is computed.
pub struct ExactChain {
    model: Model,
    seating: Seating,
    max_states: u64,
    weight: f64,
}

impl ExactChain {
    /// `None` if the job has no exact answer within `max_states`.
    pub fn new(job: &Job, max_states: u64) -> Option<Self> {
        let model = Model::with_budget(job, max_states, &CancelToken::default()).ok()?;
        model.solved_states(max_states)?;
        let (seating, weight) = (job.simulation.seating, job.simulation.games.max(1) as f64);
        Some(Self { model, seating, max_states, weight })
    }

    fn solve(&self) -> Distribution<'_> {
        let solved =
            self.model.distribution_for(self.seating, self.max_states, &CancelToken::default());
        solved.expect("nothing cancels it").expect("the exploration found every state")
    }
}

impl Mixture {
    /// One mixture per group of feasible rows with distinct jobs. The lengths are read only once.
    pub fn for_groups(study: &Study, groups: &[Vec<Row>]) -> Result<Vec<Self>> {
        let (settings, tallies) =
            rayon::join(|| study.data.settings(&groups.concat()), || pooled_tallies(study, groups));
        let jobs: Vec<Job> = settings?.par_iter().map(Job::new).collect::<Result<_>>()?;
        let mut jobs = jobs.into_iter();
        let solved = study.data.column(&ColumnId::States).ok();
        let mut mixtures: Vec<Self> = Vec::new();
        for (rows, tally) in groups.iter().zip(tallies?) {
            let jobs: Vec<Job> = jobs.by_ref().take(rows.len()).collect();
            let censored = jobs.iter().zip(rows).filter(|(_, row)| study.is_censored(**row));
            let censored_at =
                censored.map(|(job, _)| job.simulation.max_rounds).min().unwrap_or(u64::MAX);
            let tally = if tally.lengths.is_empty() { Tally::default() } else { tally };
            let states = |row: &Row| solved.as_ref().map_or(f64::NAN, |it| it.number(*row));
            let states: Vec<f64> = rows.iter().map(states).collect();
            mixtures.push(Self { jobs, states, tally, censored_at });
        }
        Ok(mixtures)
    }

    pub fn job_count(&self) -> usize {
        self.jobs.len()
    }

    /// The approximate cost of solving the jobs. For a single token it is quadratic in the states.
    pub fn estimated_cost(&self) -> f64 {
        let tokens = self.jobs.iter().filter(|job| !job.needs_exploration());
        let token_cost: f64 = tokens.map(|job| (job.state_count_hint() as f64).powi(2)).sum();
        token_cost + COST_PER_EXPLORED_STATE * self.explored_states().unwrap_or(0.0)
    }

    /// The total states of the jobs that need exploration. `None` if one has no exact answer.
    pub fn explored_states(&self) -> Option<f64> {
        let explored =
            self.jobs.iter().zip(&self.states).filter(|(job, _)| job.needs_exploration());
        Some(explored.map(|(_, states)| states).sum::<f64>()).filter(|sum| !sum.is_nan())
    }

    /// Empty if some job has no exact answer.
    pub fn chains(&self) -> Vec<ExactChain> {
        if self.explored_states().is_none() {
            return Vec::new();
        }
        let chains = self.jobs.iter().map(|job| ExactChain::new(job, MAX_STATES_LIMIT));
        chains.collect::<Option<_>>().unwrap_or_default()
    }

    /// The empirical survival function at the ascending `lengths`, up to the point of censoring.
    pub fn simulated_survival(&self, lengths: &[f64]) -> Vec<f64> {
        let games = self.tally.games();
        let mut fractions: Vec<f64> = Vec::new();
        let (mut longer, mut counts) = (games, self.tally.lengths.iter().peekable());
        for &length in lengths {
            if games == 0 || length as u64 > self.censored_at {
                break;
            }
            while let Some((_, count)) = counts.next_if(|(rounds, _)| *rounds as f64 <= length) {
                longer -= count;
            }
            fractions.push(longer as f64 / games as f64);
        }
        fractions
    }

    /// The largest simulated length that at least `fraction` of the games reach.
    pub fn simulated_tail_length(&self, fraction: f64) -> f64 {
        let mut reaching = self.tally.unfinished;
        for (rounds, count) in self.tally.lengths.iter().rev() {
            reaching += count;
            if reaching as f64 >= fraction * self.tally.games() as f64 {
                return *rounds as f64;
            }
        }
        1.0
    }
}

/// The exact distribution of a mixture.
pub struct ExactMixture<'a> {
    /// Each job's distribution, and its weight: its fraction of the games.
    components: Vec<(Distribution<'a>, f64)>,
    /// The longest of the chains' periods, in rounds.
    pub period: usize,
}

impl<'a> ExactMixture<'a> {
    pub fn new(chains: &'a [ExactChain]) -> Self {
        let total: f64 = chains.iter().map(|chain| chain.weight).sum();
        let components = chains.par_iter().map(|it| (it.solve(), it.weight / total));
        let period = chains.iter().map(|chain| chain.model.period()).max().unwrap_or(1);
        Self { components: components.collect(), period }
    }

    pub fn mean(&mut self) -> Option<f64> {
        let components = self.components.iter_mut();
        components
            .map(|(distribution, weight)| Some(distribution.statistics().mean? * *weight))
            .sum()
    }

    /// The survival function P(length > t) at each of `lengths`. Empty if there is no exact answer.
    pub fn survival(&mut self, lengths: &[f64]) -> Vec<f64> {
        let curves: Vec<Vec<f64>> = (self.components.par_iter_mut())
            .map(|(distribution, weight)| {
                lengths
                    .iter()
                    .map(|it| *weight * distribution.sf(*it).unwrap_or(f64::NAN))
                    .collect()
            })
            .collect();
        if curves.is_empty() {
            return Vec::new();
        }
        (0..lengths.len()).map(|index| curves.iter().map(|curve| curve[index]).sum()).collect()
    }

    /// The upper quartile, across jobs, of the length that is exceeded with about this probability.
    pub fn tail_length(&mut self, probability: f64) -> Option<f64> {
        // The maximum of n games has its 2.5% quantile where the survival function is p, if (1 −
        // p)ⁿ = 0.025. That gives n ≈ 3.7 / p.
        let games = (3.7 / probability) as u64;
        let tail_lengths: Vec<f64> = (self.components.par_iter_mut())
            .filter_map(|(distribution, _)| match distribution.max_length_interval(games) {
                Some((low, _)) => Some(low),
                None => distribution.upper_quantile(probability.max(1e-6)),
            })
            .collect();
        SummaryStats::of(tail_lengths).map(|spread| spread.q75.ceil())
    }
}
