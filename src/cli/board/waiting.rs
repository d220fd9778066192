//! Progress on standard error: a bar in a terminal, and an occasional plain line anywhere else.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::terminal::say;

const TICK: Duration = Duration::from_millis(200);
const FIRST_PLAIN_LINE: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const STEPS: u64 = 1000;

/// Runs `work`, while another thread shows `status`: the share that is done, and a message.
pub fn with_progress<T>(status: impl Fn() -> (f64, String) + Sync, work: impl FnOnce() -> T) -> T {
    let (working, done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let status = &status;
        scope.spawn(move || {
            let bar = ProgressBar::new(STEPS);
            let template = "{wide_bar:.cyan/dim} {percent:>3}%\n{wide_msg}";
            if let Ok(style) = ProgressStyle::with_template(template) {
                bar.set_style(style.progress_chars("━╸─"));
            }
            let is_plain = bar.is_hidden() || !std::io::stderr().is_terminal();
            let (started, mut next_line) = (Instant::now(), FIRST_PLAIN_LINE);
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let (share, message) = status();
                if !is_plain {
                    bar.set_position((share * STEPS as f64) as u64);
                    bar.set_message(message);
                } else if started.elapsed() >= next_line {
                    say(&format!("{:.0}% done: {message}", 100.0 * share.min(1.0)));
                    next_line += next_line.min(LONGEST_SILENCE);
                }
            }
            bar.finish_and_clear();
        });
        let result = work();
        drop(working);
        result
    })
}
