//! The command line's `Observer`, which prints warnings and turns progress counters into status
//! text.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::status;
use crate::base::progress::{Observer, Progress};
use crate::base::text::{format_duration, format_integer, format_magnitude, pluralize};
use crate::cli::terminal::warn;

pub struct TerminalObserver;

impl Observer for TerminalObserver {
    fn warning(&self, message: &str) {
        warn(message);
    }

    fn begin(&self, label: &'static str, progress: &Arc<Progress>) {
        let progress = Arc::clone(progress);
        status::begin_step(label, move |seconds| describe_progress(&progress, seconds));
    }

    fn end(&self) {
        status::end_step();
    }
}

/// Runs `work` and shows its status. `report` maps the elapsed seconds to the fraction done and a
/// list of details.
pub fn with_status<T>(
    label: &'static str,
    report: impl Fn(f64) -> (f64, Vec<String>) + Send + 'static,
    work: impl FnOnce() -> T,
) -> T {
    status::begin_step(label, report);
    let result = work();
    status::end_step();
    result
}

/// Runs `work`, whose duration is unknown, and shows `label` meanwhile.
pub fn with_spinner<T>(label: &'static str, work: impl FnOnce() -> T) -> T {
    with_status(label, |_| (0.0, Vec::new()), work)
}

fn describe_progress(progress: &Progress, seconds: f64) -> (f64, Vec<String>) {
    let [jobs, jobs_done, reused] =
        [&progress.jobs, &progress.jobs_done, &progress.jobs_reused].map(|it| it.get() as u64);
    let (games, forecast) = (progress.games_done.get(), progress.estimate(seconds));
    let mut details: Vec<String> = Vec::new();
    if jobs > 1 {
        details.push(format!("{} of {}", format_integer(jobs_done), pluralize(jobs, "job")));
    }
    if games >= seconds {
        details.push(format!("{} games a second", format_magnitude(games / seconds)));
    }
    let boards = progress.boards_scored.get();
    if boards > 0.0 {
        details.push(format!("{} boards scored", format_magnitude(boards)));
        details.extend(progress.best());
    } else if let Some(left) = forecast.seconds_left {
        details.push(format!("{} left", format_duration(left.round().max(1.0))));
        let table_seconds = (jobs + reused) as f64 * progress.seconds_per_row.get();
        if progress.is_open_ended.load(Relaxed) {
            details.push("then more seeds".into());
        } else if table_seconds >= 1.0 {
            details.push(format!("then {} for the tables", format_duration(table_seconds.round())));
        }
    }
    if reused > 0 {
        details.push(format!("{} reused", format_integer(reused)));
    }
    (forecast.fraction_done, details)
}
