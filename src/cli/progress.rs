//! The library's progress and warnings, in words for the user.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::status;
use crate::base::progress::{Observer, Progress};
use crate::base::words::{counted, duration, grouped, magnitude};
use crate::cli::terminal::warn;

pub struct Terminal;

impl Observer for Terminal {
    fn warning(&self, message: &str) {
        warn(message);
    }

    fn begin(&self, doing: &'static str, progress: &Arc<Progress>) {
        let progress = Arc::clone(progress);
        status::begin_step(doing, move |seconds| report(&progress, seconds));
    }

    fn end(&self) {
        status::end_step();
    }
}

/// Runs `work`, while `report` is shown: from the seconds so far, the share done and some facts.
pub fn with_status<T>(
    doing: &'static str,
    report: impl Fn(f64) -> (f64, Vec<String>) + Send + 'static,
    work: impl FnOnce() -> T,
) -> T {
    status::begin_step(doing, report);
    let result = work();
    status::end_step();
    result
}

/// Names work whose length is not known.
pub fn during<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    with_status(doing, |_| (0.0, Vec::new()), work)
}

fn report(progress: &Progress, seconds: f64) -> (f64, Vec<String>) {
    let [jobs, jobs_done, reused] =
        [&progress.jobs, &progress.jobs_done, &progress.jobs_reused].map(|it| it.get() as u64);
    let (games, outlook) = (progress.games_done.get(), progress.outlook(seconds));
    let mut facts: Vec<String> = Vec::new();
    if jobs > 1 {
        facts.push(format!("{} of {}", grouped(jobs_done), counted(jobs, "job")));
    }
    if games >= seconds {
        facts.push(format!("{} games a second", magnitude(games / seconds)));
    }
    if let Some(left) = outlook.seconds_left {
        facts.push(format!("{} left", duration(left.round().max(1.0))));
        let tables = (jobs + reused) as f64 * progress.seconds_a_row.get();
        if progress.is_open_ended.load(Relaxed) {
            facts.push("then more seeds".into());
        } else if tables >= 1.0 {
            facts.push(format!("then {} for the tables", duration(tables.round())));
        }
    }
    if reused > 0 {
        facts.push(format!("{} reused", grouped(reused)));
    }
    (outlook.share_done, facts)
}
