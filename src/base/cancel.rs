//! Cooperative cancellation: a token that signal handlers set and long computations poll.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use super::error::{Error, Kind, Result};

#[derive(Clone, Debug, Default)]
pub struct CancelToken {
    /// Set by a signal handler, a deadline or the library's caller.
    pub signalled: Arc<AtomicBool>,
    failed: Arc<AtomicBool>,
}

impl CancelToken {
    /// Cancels the other threads, because this one has an error to report.
    pub fn cancel_on_failure(&self) {
        self.failed.store(true, Ordering::Relaxed);
    }

    /// Returns a token that shares the signal, but whose failure does not cancel this token.
    pub fn child(&self) -> Self {
        Self { signalled: Arc::clone(&self.signalled), failed: Arc::default() }
    }

    /// Runs `work`, and cancels it at the deadline. The signal is cleared afterwards, so this must
    /// not be used on a token that a signal handler can set.
    pub fn with_deadline<T>(&self, deadline: Instant, work: impl FnOnce() -> T) -> T {
        let (working, done) = mpsc::channel::<()>();
        let result = std::thread::scope(|scope| {
            scope.spawn(move || {
                let left = deadline.saturating_duration_since(Instant::now());
                if done.recv_timeout(left) == Err(RecvTimeoutError::Timeout) {
                    self.signalled.store(true, Ordering::Relaxed);
                }
            });
            let result = work();
            drop(working);
            result
        });
        self.signalled.store(false, Ordering::Relaxed);
        result
    }

    pub fn is_signalled(&self) -> bool {
        self.signalled.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_signalled() || self.failed.load(Ordering::Relaxed) {
            Err(interrupted())
        } else {
            Ok(())
        }
    }
}

#[cold]
fn interrupted() -> Error {
    Error::new(Kind::Interrupted, "interrupted")
}
