//! Runs a library call on worker threads. The calling thread releases the GIL, and wakes up to pass
//! on warnings and progress, and to check for Ctrl-C.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use boardsweep::{Monitor, Progress};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The time that cancelled work has to store its results. After that it ends in the background.
const GRACE_PERIOD: Duration = Duration::from_millis(700);

/// As much as a main thread has, on which the command parses its input.
const STACK_BYTES: usize = 8 << 20;

pyo3::create_exception!(boardsweep, InputError, PyValueError, "The input is at fault.");
pyo3::create_exception!(
    boardsweep,
    Error,
    PyRuntimeError,
    "A call failed, although its input is valid."
);

enum Event {
    Warning(String),
    Progress(Progress),
    Finished,
}

/// A monitor with the queue of its events. It can serve several calls, until one is cancelled.
pub struct Call {
    monitor: Monitor,
    sender: Sender<Event>,
    events: Mutex<Receiver<Event>>,
}

impl Call {
    pub fn new() -> Self {
        let (sender, events) = mpsc::channel::<Event>();
        let (warnings, reports) = (sender.clone(), sender.clone());
        let monitor = Monitor::new()
            .on_warning(move |warning| drop(warnings.send(Event::Warning(warning.to_owned()))))
            .on_progress(move |progress| drop(reports.send(Event::Progress(*progress))));
        Self { monitor, sender, events: Mutex::new(events) }
    }

    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// `observer` has the methods `warning` and `progress`. An exception from either, or from a
    /// signal handler, cancels the work.
    pub fn run<T: Send + 'static>(
        &self,
        observer: &Bound<'_, PyAny>,
        work: impl FnOnce() -> Result<T, boardsweep::Error> + Send + 'static,
    ) -> PyResult<T> {
        let ((result, outcome), finished) = (mpsc::channel(), self.sender.clone());
        let pool = take_pool()?;
        pool.spawn(move || {
            // Rayon would abort the process on a panic. The receivers are gone after a cancellation.
            let _ = result.send(catch_unwind(AssertUnwindSafe(work)));
            let _ = finished.send(Event::Finished);
        });
        if let Err(exception) = self.relay_events(observer) {
            self.monitor.cancel();
            observer.py().detach(move || drop(outcome.recv_timeout(GRACE_PERIOD)));
            return Err(exception);
        }
        idle_pools().1.push(pool);
        outcome.recv().expect("the result precedes the event").map_err(panic_error)?.map_err(error)
    }

    fn relay_events(&self, observer: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, started) = (observer.py(), Instant::now());
        loop {
            match py.detach(|| self.next_event(started + POLL_INTERVAL)) {
                Some(Event::Finished) => return Ok(()),
                Some(Event::Warning(text)) => drop(observer.call_method1("warning", (text,))?),
                Some(Event::Progress(Progress { step, fraction_done, time_left, .. })) => {
                    let seconds_left = time_left.map(|time| time.as_secs_f64());
                    observer.call_method1("progress", (step, fraction_done, seconds_left))?;
                }
                None => {}
            }
            py.check_signals()?;
        }
    }

    /// Drops the progress that is reported before `quiet_until`, so a short call takes the GIL once.
    fn next_event(&self, quiet_until: Instant) -> Option<Event> {
        let events = self.events.lock().unwrap_or_else(PoisonError::into_inner);
        std::iter::from_fn(|| events.recv_timeout(POLL_INTERVAL).ok())
            .find(|event| !matches!(event, Event::Progress(_)) || Instant::now() > quiet_until)
    }
}

/// A pool for one call. On a shared one, a short call would wait until a long one had finished.
fn take_pool() -> PyResult<ThreadPool> {
    let idle = idle_pools().1.pop();
    let build = || ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    idle.map_or_else(build, Ok).map_err(|cause| Error::new_err(cause.to_string()))
}

/// The pools that no call is using, with their process, because threads do not survive a fork.
fn idle_pools() -> MutexGuard<'static, (u32, Vec<ThreadPool>)> {
    static POOLS: Mutex<(u32, Vec<ThreadPool>)> = Mutex::new((0, Vec::new()));
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if pools.0 != std::process::id() {
        // Dropping a parent's pool would wait for locks that no thread here will release.
        std::mem::forget(std::mem::replace(&mut *pools, (std::process::id(), Vec::new())));
    }
    pools
}

fn error(error: boardsweep::Error) -> PyErr {
    let report = error.report();
    let message = report.strip_prefix("error: ").unwrap_or(&report).to_owned();
    if error.is_bad_input() { InputError::new_err(message) } else { Error::new_err(message) }
}

fn panic_error(payload: Box<dyn Any + Send>) -> PyErr {
    let literal = payload.downcast_ref::<&str>().copied();
    let message = literal.or(payload.downcast_ref::<String>().map(String::as_str));
    Error::new_err(format!("this is a bug in boardsweep: {}", message.unwrap_or("it panicked")))
}
