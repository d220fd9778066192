//! A request to stop, shared between signal handlers and long computations.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::error::{Error, Kind, Result};

#[derive(Clone, Debug, Default)]
pub struct Stop {
    /// Set by a signal handler.
    pub signalled: Arc<AtomicBool>,
    failed: Arc<AtomicBool>,
}

impl Stop {
    /// Stops the other threads, because this one has an error to report.
    pub fn after_failure(&self) {
        self.failed.store(true, Ordering::Relaxed);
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
