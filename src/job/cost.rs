//! Warnings about jobs that are predicted to take a long time.

use super::Job;
use super::model::Model;
use crate::base::cancel::CancelToken;
use crate::base::text::{format_duration, format_magnitude};
use crate::engine::cost::Cost;
use crate::engine::roll::Kernel;
use crate::model::simulation::Method;

/// A job that is predicted to take longer than this says so at its start.
const LONG_JOB_SECONDS: f64 = 1800.0;

/// `crowd` is advised only if it is predicted to be this many times as quick.
const MIN_CROWD_SPEEDUP: f64 = 5.0;

/// What to tell the user before a job that will take long.
pub fn long_job_warning(
    model: &Model,
    job: &Job,
    cost: Cost,
    kernel: Kernel,
    cancel: &CancelToken,
) -> Option<String> {
    if let Some(reason) = model.slow_warning(job, cost) {
        return Some(reason);
    }
    let threads = (rayon::current_num_threads() as f64).min(cost.parallelism as f64);
    let seconds = cost.simulation_seconds / threads;
    if seconds.is_nan() || seconds <= LONG_JOB_SECONDS {
        return None;
    }
    let is_crowd_quicker = job.simulation.method == Method::Roll
        && model
            .crowd_seconds(job, kernel, cancel)
            .is_ok_and(|crowd| crowd * MIN_CROWD_SPEEDUP < seconds);
    let advice = if is_crowd_quicker {
        "the method `crowd` gives a histogram with the same law, at a cost that hardly grows with \
         the games"
    } else {
        "lower `games` or `max_rounds` to shorten it"
    };
    let (games, time) = (format_magnitude(job.simulation.games as f64), format_duration(seconds));
    Some(format!("a job of {games} games will take about {time}; {advice}"))
}
