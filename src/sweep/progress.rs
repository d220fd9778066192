//! Progress on standard error: bars in a terminal, and an occasional plain line anywhere else.

use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::error::Result;
use crate::base::terminal::{say, warn};
use crate::base::words::{counted, duration, grouped, magnitude};

const TICK: Duration = Duration::from_millis(100);
const FIRST_PLAIN_LINE: Duration = Duration::from_secs(3);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// The work is counted in these parts, so that a tiny job of a huge sweep still counts.
const PARTS: u64 = 1 << 50;

pub struct Progress {
    jobs: u64,
    reused: usize,
    predicted_seconds: f64,
    jobs_done: AtomicU64,
    games_done: AtomicU64,
    parts_done: AtomicU64,
    started: Instant,
    bar: ProgressBar,
    quiet: bool,
    warned: Once,
}

impl Progress {
    pub fn new(jobs: u64, reused: usize, predicted_seconds: f64, quiet: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(PARTS) };
        let style = ProgressStyle::with_template("{wide_bar:.cyan/dim} {percent:>3}%\n{wide_msg}");
        bar.set_style(
            style
                .map_or_else(|_| ProgressStyle::default_bar(), |style| style.progress_chars("━╸─")),
        );
        let [jobs_done, games_done, parts_done] = [0; 3].map(AtomicU64::new);
        let (started, warned) = (Instant::now(), Once::new());
        Self {
            jobs,
            reused,
            predicted_seconds,
            jobs_done,
            games_done,
            parts_done,
            started,
            bar,
            quiet,
            warned,
        }
    }

    pub fn add_games(&self, games: u64, predicted_seconds: f64) {
        let _ =
            self.games_done.fetch_update(Relaxed, Relaxed, |done| Some(done.saturating_add(games)));
        self.add_work(predicted_seconds);
    }

    pub fn add_job(&self, predicted_seconds: f64) {
        self.jobs_done.fetch_add(1, Relaxed);
        self.add_work(predicted_seconds);
    }

    fn add_work(&self, predicted_seconds: f64) {
        self.parts_done
            .fetch_add((predicted_seconds / self.predicted_seconds * PARTS as f64) as u64, Relaxed);
    }

    pub fn warn_once(&self, message: &str) {
        self.warned.call_once(|| self.bar.suspend(|| warn(message)));
    }

    /// Runs `work`, while another thread shows the progress and calls `tick` ten times a second.
    /// An error of `tick` comes before one of `work`, which it may have caused.
    pub fn watch<T>(
        &self,
        mut tick: impl FnMut() -> Result<()> + Send,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (working, done) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let watcher = scope.spawn(move || {
                let mut next_line = FIRST_PLAIN_LINE;
                while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    tick()?;
                    self.show(&mut next_line);
                }
                Ok(())
            });
            let result = work();
            drop(working);
            let watched: Result<()> =
                watcher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            self.bar.finish_and_clear();
            watched.and(result)
        })
    }

    fn show(&self, next_line: &mut Duration) {
        let (elapsed, parts) = (self.started.elapsed(), self.parts_done.load(Relaxed).min(PARTS));
        let share = parts as f64 / PARTS as f64;
        let mut facts: Vec<String> = Vec::new();
        facts.extend((self.jobs > 1).then(|| {
            format!("{} of {}", grouped(self.jobs_done.load(Relaxed)), counted(self.jobs, "job"))
        }));
        let rate = self.games_done.load(Relaxed) as f64 / elapsed.as_secs_f64();
        facts.extend((rate > 0.0).then(|| format!("{} games a second", magnitude(rate))));
        facts.extend((parts > 0).then(|| {
            format!("{} left", duration((elapsed.as_secs_f64() * (1.0 / share - 1.0)).max(1.0)))
        }));
        facts.extend((self.reused > 0).then(|| format!("{} reused", grouped(self.reused))));
        if !self.bar.is_hidden() {
            self.bar.set_message(facts.join(", "));
            self.bar.set_position(parts);
        } else if !self.quiet && elapsed >= *next_line {
            *next_line = elapsed + elapsed.min(LONGEST_SILENCE);
            facts.insert(0, format!("{:.0}% done", (100.0 * share).floor()));
            say(&facts.join(", "));
        }
    }
}
