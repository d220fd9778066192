//! Progress on standard error: a bar in a terminal, and an occasional plain line anywhere else.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::progress::{Observer, Progress};
use crate::base::words::{counted, duration, grouped, magnitude};
use crate::cli::terminal::{say, warn};

const TICK: Duration = Duration::from_millis(100);
const FIRST_PLAIN_LINE: Duration = Duration::from_secs(3);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const BAR_STEPS: u64 = 10_000;

/// Shows the library's progress and warnings to the user.
pub struct Terminal {
    /// Show the warnings alone.
    quiet: bool,
    watcher: Mutex<Option<Watcher>>,
}

struct Watcher {
    bar: ProgressBar,
    /// Dropping this ends the thread.
    working: Sender<()>,
    thread: JoinHandle<()>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, watcher: Mutex::default() }
    }

    fn watcher(&self) -> MutexGuard<'_, Option<Watcher>> {
        self.watcher.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Terminal {
    fn warning(&self, message: &str) {
        match &*self.watcher() {
            Some(watcher) => watcher.bar.suspend(|| warn(message)),
            None => warn(message),
        }
    }

    fn begin(&self, progress: &Arc<Progress>) {
        if self.quiet {
            return;
        }
        let progress = Arc::clone(progress);
        let status = move |seconds: f64| (progress.share_done(), facts(&progress, seconds));
        *self.watcher() = Some(Watcher::start(status));
    }

    fn end(&self) {
        if let Some(watcher) = self.watcher().take() {
            watcher.stop();
        }
    }
}

/// Runs `work`, while `status` is shown: from the seconds so far, the share done and some facts.
pub fn with_status<T>(
    status: impl Fn(f64) -> (f64, Vec<String>) + Send + 'static,
    work: impl FnOnce() -> T,
) -> T {
    let watcher = Watcher::start(status);
    let result = work();
    watcher.stop();
    result
}

impl Watcher {
    fn start(status: impl Fn(f64) -> (f64, Vec<String>) + Send + 'static) -> Self {
        let style = ProgressStyle::with_template("{wide_bar:.cyan/dim} {percent:>3}%\n{wide_msg}");
        let style = style.expect("the template is valid").progress_chars("━╸─");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style);
        let (working, done) = mpsc::channel::<()>();
        let shown = bar.clone();
        let thread = std::thread::spawn(move || {
            let (started, mut next_line) = (Instant::now(), FIRST_PLAIN_LINE);
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let elapsed = started.elapsed();
                let (share, mut facts) = status(elapsed.as_secs_f64());
                if !shown.is_hidden() {
                    shown.set_message(facts.join(", "));
                    shown.set_position((share * BAR_STEPS as f64) as u64);
                } else if elapsed >= next_line {
                    next_line = elapsed + elapsed.min(LONGEST_SILENCE);
                    facts.insert(0, format!("{:.0}% done", (100.0 * share).floor()));
                    say(&facts.join(", "));
                }
            }
        });
        Self { bar, working, thread }
    }

    fn stop(self) {
        drop(self.working);
        let _ = self.thread.join();
        self.bar.finish_and_clear();
    }
}

fn facts(progress: &Progress, seconds: f64) -> Vec<String> {
    let [jobs, jobs_done, reused] =
        [&progress.jobs, &progress.jobs_done, &progress.jobs_reused].map(|it| it.get() as u64);
    let (games, share) = (progress.games_done.get(), progress.share_done());
    let mut facts: Vec<String> = Vec::new();
    if jobs > 1 {
        facts.push(format!("{} of {}", grouped(jobs_done), counted(jobs, "job")));
    }
    if games > 0.0 {
        facts.push(format!("{} games a second", magnitude(games / seconds)));
    }
    if share > 0.0 {
        facts.push(format!("{} left", duration((seconds * (1.0 / share - 1.0)).max(1.0))));
    }
    if reused > 0 {
        facts.push(format!("{} reused", grouped(reused)));
    }
    facts
}
