//! What the program is doing, on standard error: a bar in a terminal, and an occasional plain line
//! anywhere else. One thread watches the whole command, so no wait is silent, whatever it is for.

use std::io::Write;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::text::format_duration;

const TICK: Duration = Duration::from_millis(100);
const BAR_DELAY: Duration = Duration::from_millis(400);

/// Plain lines come ever more seldom, within these bounds.
const MIN_LOG_INTERVAL: Duration = Duration::from_millis(1900);
const MAX_LOG_INTERVAL: Duration = Duration::from_secs(60);

const BAR_STEPS: u64 = 10_000;

/// From the seconds that a step has taken: the share that is done, or 0 if that is not known, and
/// some facts.
type ProgressFn = Box<dyn Fn(f64) -> (f64, Vec<String>) + Send>;

struct Step {
    label: &'static str,
    report: ProgressFn,
    started: Instant,
}

struct Status {
    /// The last is the one shown.
    steps: Vec<Step>,
    bar: Option<ProgressBar>,
    is_active: bool,
    /// How many threads are writing something else just now.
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

/// Shows the status from now until [`stop`].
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

/// Runs `write` with the bar out of its way. A reader that is slow to take the text is no wait.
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

/// Each call is matched by one of [`end_step`].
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
