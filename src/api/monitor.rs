//! Progress reports and cancellation for the library's long calls.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::progress::{self, Observer};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);

type Callback<T> = Arc<AssertUnwindSafe<Box<dyn Fn(&T) + Send + Sync>>>;

/// Follows the progress of long calls, and cancels them. Clones share one cancellation flag.
///
/// ```
/// use boardsweep::{Game, Monitor};
///
/// let monitor = Monitor::new().on_progress(|progress| eprintln!("{}", progress.step));
/// let game = Game::new("king").monitor(&monitor);
/// monitor.cancel(); // Usually from another thread.
/// assert!(game.simulate(1_000_000_000_000).unwrap_err().is_cancelled());
/// ```
#[derive(Clone, Default)]
pub struct Monitor {
    cancel: CancelToken,
    callback: Option<Callback<Progress>>,
    on_warning: Option<Callback<str>>,
}

/// How far the current step of a call has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// A description of the step, such as `"simulating"`. It may be reworded.
    pub step: &'static str,
    /// From 0 to 1. It stays 0 in a step whose length is unknown.
    pub fraction_done: f64,
    /// An estimate of the step's remaining time, once there is one.
    pub time_left: Option<Duration>,
}

impl Monitor {
    /// A monitor that reports nothing, and is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `callback` at the start of each step and then ten times a second, from any thread.
    #[must_use]
    pub fn on_progress(self, callback: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { callback: Some(Arc::new(AssertUnwindSafe(Box::new(callback)))), ..self }
    }

    /// Calls `callback` with each warning as it occurs, from any thread.
    #[must_use]
    pub fn on_warning(self, callback: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { on_warning: Some(Arc::new(AssertUnwindSafe(Box::new(callback)))), ..self }
    }

    /// Cancels every running and future call that has this monitor.
    ///
    /// The call returns an error for which [`Error::is_cancelled`](crate::Error::is_cancelled)
    /// holds. A sweep keeps its finished jobs. A design returns its best board so far, if it has
    /// one.
    pub fn cancel(&self) {
        self.cancel.signalled.store(true, Ordering::Relaxed);
    }

    /// A child token: the monitor cancels it, but a failure that cancels it affects only one call.
    pub(super) fn token(&self) -> CancelToken {
        self.cancel.child()
    }

    /// Runs `work` on this thread, while another thread reports its progress. Also returns the
    /// warnings.
    pub(super) fn run<T>(
        &self,
        work: impl FnOnce(Arc<dyn Observer>, &CancelToken) -> Result<T>,
    ) -> Result<(T, Vec<String>)> {
        self.cancel.check()?;
        let (steps, warnings) = Default::default();
        let reporter = Arc::new(Reporter { monitor: self.clone(), steps, warnings });
        let (running, finished) = mpsc::channel::<()>();
        let result = std::thread::scope(|scope| {
            if self.callback.is_some() {
                let reporter = &reporter;
                scope.spawn(move || {
                    while finished.recv_timeout(REPORT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                        reporter.report();
                    }
                });
            }
            // Dropping the sender ends the reporting thread, also if `work` panics.
            let _running = running;
            work(Arc::clone(&reporter) as Arc<dyn Observer>, &self.token())
        })?;
        Ok((result, std::mem::take(&mut lock(&reporter.warnings))))
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_cancelled = self.cancel.is_signalled();
        f.debug_struct("Monitor").field("is_cancelled", &is_cancelled).finish_non_exhaustive()
    }
}

struct Step {
    name: &'static str,
    progress: Arc<progress::Progress>,
    started: Instant,
}

struct Reporter {
    monitor: Monitor,
    /// Steps can nest. The innermost is last.
    steps: Mutex<Vec<Step>>,
    warnings: Mutex<Vec<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Reporter {
    fn report(&self) {
        let Some(callback) = &self.monitor.callback else { return };
        let progress = lock(&self.steps).last().map(|step| {
            let estimate = step.progress.estimate(step.started.elapsed().as_secs_f64());
            let time_left =
                estimate.seconds_left.and_then(|it| Duration::try_from_secs_f64(it).ok());
            Progress { step: step.name, fraction_done: estimate.fraction_done, time_left }
        });
        if let Some(progress) = progress {
            (callback.0)(&progress);
        }
    }
}

impl Observer for Reporter {
    fn warning(&self, message: &str) {
        lock(&self.warnings).push(message.to_owned());
        if let Some(callback) = &self.monitor.on_warning {
            (callback.0)(message);
        }
    }

    fn begin(&self, name: &'static str, progress: &Arc<progress::Progress>) {
        lock(&self.steps).push(Step {
            name,
            progress: Arc::clone(progress),
            started: Instant::now(),
        });
        self.report();
    }

    fn end(&self) {
        lock(&self.steps).pop();
    }
}
