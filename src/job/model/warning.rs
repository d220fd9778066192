//! Warnings about jobs that are predicted to take a long time.

use super::Model;
use crate::base::cancel::CancelToken;
use crate::base::text::{format_duration, format_magnitude};
use crate::engine::roll::Kernel;
use crate::job::Job;
use crate::job::cost::Cost;
use crate::model::explore::DEFAULT_MAX_STATES;
use crate::model::simulation::Method;

/// A job gets a warning if its simulation is predicted to take longer than this.
const LONG_JOB_SECONDS: f64 = 1800.0;

/// The lower threshold for a job whose rules are interpreted. Its warning explains the slowness.
const SLOW_SECONDS: f64 = 20.0;

/// `crowd` is recommended only if it is predicted to be this many times faster.
const MIN_CROWD_SPEEDUP: f64 = 5.0;

impl Model {
    /// Returns the warning to show before a slow job starts, if there is one.
    pub fn long_job_warning(
        &self,
        job: &Job,
        cost: Cost,
        kernel: Kernel,
        cancel: &CancelToken,
    ) -> Option<String> {
        let threads = (rayon::current_num_threads() as f64).min(cost.parallelism as f64);
        let seconds = cost.simulation_seconds / threads;
        let describe = || (format_magnitude(job.simulation.games as f64), format_duration(seconds));
        let is_interpreted =
            job.rules.as_tabular().is_none() && self.chain_within(DEFAULT_MAX_STATES).is_none();
        if is_interpreted && seconds > SLOW_SECONDS {
            let (growth, (games, time)) = (self.growth_clause(", as "), describe());
            return Some(format!(
                "the game is too large for a table{growth}, so {games} games will take about {time}; \
                 lower `games` or `max_rounds` to shorten that"
            ));
        }
        if seconds.is_nan() || seconds <= LONG_JOB_SECONDS {
            return None;
        }
        let is_crowd_quicker = job.simulation.method == Method::Roll
            && self
                .crowd_seconds(job, kernel, cancel)
                .is_ok_and(|crowd| crowd * MIN_CROWD_SPEEDUP < seconds);
        let advice = if is_crowd_quicker {
            "the method `crowd` samples the same distribution, at a cost that hardly grows with the \
             number of games"
        } else {
            "lower `games` or `max_rounds` to shorten it"
        };
        let (games, time) = describe();
        Some(format!("a job of {games} games will take about {time}; {advice}"))
    }
}
