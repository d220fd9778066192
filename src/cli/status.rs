//! Shows progress on standard error: a bar in a terminal, and an occasional log line elsewhere. One
//! background thread covers the whole command, so even a step that reports no progress is shown.

use std::io::Write;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::text::format_duration;

const TICK: Duration = Duration::from_millis(100);
const BAR_DELAY: Duration = Duration::from_millis(400);

/// The interval between log lines grows with the elapsed time, within these bounds.
const MIN_LOG_INTERVAL: Duration = Duration::from_millis(1900);
const MAX_LOG_INTERVAL: Duration = Duration::from_secs(60);

const BAR_STEPS: u64 = 10_000;

/// Maps a step's elapsed seconds to the fraction done (0 if unknown) and a list of details.
type ProgressFn = Box<dyn Fn(f64) -> (f64, Vec<String>) + Send>;

struct Step {
    label: &'static str,
    report: ProgressFn,
    started: Instant,
}

struct Status {
    /// Steps can nest. The innermost is last, and is the one shown.
    steps: Vec<Step>,
    bar: Option<ProgressBar>,
    is_active: bool,
    /// The number of threads that are writing other output.
    writers: usize,
    started: Instant,
    last_output: Instant,
}

fn status() -> MutexGuard<'static, Status> {
    static STATUS: LazyLock<Mutex<Status>> = LazyLock::new(|| {
        let now = Instant::now();
        Mutex::new(Status {
            steps: Vec::new(),
            bar: None,
            is_active: false,
            writers: 0,
            started: now,
            last_output: now,
        })
    });
    STATUS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts showing the status, until [`stop`] is called.
pub fn start() {
    status().is_active = true;
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(TICK);
            status().show();
        }
    });
}

pub fn stop() {
    let mut status = status();
    status.is_active = false;
    status.clear();
}

/// Hides the bar while `write` runs. Time spent blocked on a slow reader does not count as idle.
pub fn suspend<T>(write: impl FnOnce() -> T) -> T {
    let mut before = status();
    before.writers += 1;
    before.clear();
    drop(before);
    let result = write();
    let mut after = status();
    after.writers -= 1;
    after.last_output = Instant::now();
    result
}

/// Every call must be paired with a call to [`end_step`].
pub fn begin_step(
    label: &'static str,
    report: impl Fn(f64) -> (f64, Vec<String>) + Send + 'static,
) {
    status().steps.push(Step { label, report: Box::new(report), started: Instant::now() });
}

pub fn end_step() {
    status().steps.pop();
}

impl Status {
    fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn show(&mut self) {
        let idle_time = self.last_output.elapsed();
        if !self.is_active || self.writers > 0 || idle_time < BAR_DELAY {
            return;
        }
        let (label, seconds, (fraction, mut details)) = match self.steps.last() {
            Some(Step { label, report, started }) => {
                let seconds = started.elapsed().as_secs_f64();
                (*label, seconds, report(seconds))
            }
            None => ("working", self.started.elapsed().as_secs_f64(), (0.0, Vec::new())),
        };
        if fraction == 0.0 {
            details.push(format!("{} so far", format_duration(seconds.round().max(1.0))));
        }
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(BAR_STEPS));
        if !bar.is_hidden() {
            let top =
                if fraction > 0.0 { "{wide_bar:.cyan/dim} {percent:>3}%\n" } else { "{spinner} " };
            let style = ProgressStyle::with_template(&format!("{top}{{wide_msg}}"));
            bar.set_style(style.expect("the template is valid").progress_chars("━╸─"));
            bar.set_message(format!("{label}: {}", details.join(", ")));
            bar.set_position((fraction * BAR_STEPS as f64) as u64);
            bar.tick();
        } else if idle_time
            >= (self.last_output - self.started).clamp(MIN_LOG_INTERVAL, MAX_LOG_INTERVAL)
        {
            if fraction > 0.0 {
                details.insert(0, format!("{:.0}% done", (100.0 * fraction).floor()));
            }
            let line = format!("{label}: {}\n", details.join(", "));
            let _ = std::io::stderr().write_all(line.as_bytes());
            self.last_output = Instant::now();
        }
    }
}
