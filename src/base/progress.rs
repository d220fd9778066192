//! Reports progress and warnings to the caller through an [`Observer`]. The library never prints.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::forecast::{Forecast, TimeEstimate};

pub trait Observer: Send + Sync {
    fn warning(&self, message: &str);

    /// Called when a step begins. The observer may poll `progress` until [`Self::end`] is called.
    fn begin(&self, _activity: &'static str, _progress: &Arc<Progress>) {}

    fn end(&self) {}
}

/// An observer that discards warnings and progress.
#[cfg(feature = "sweep")]
pub(crate) struct Silent;

#[cfg(feature = "sweep")]
impl Observer for Silent {
    fn warning(&self, _message: &str) {}
}

/// Counters that the worker threads update.
#[derive(Debug, Default)]
pub struct Progress {
    pub jobs: AtomicF64,
    pub jobs_done: AtomicF64,
    pub jobs_reused: AtomicF64,
    pub games_done: AtomicF64,
    /// Whether an unknown number of seeds will still be added.
    pub is_open_ended: AtomicBool,
    /// The predicted time to write each job's row, after all jobs are computed.
    pub seconds_per_row: AtomicF64,
    /// The total amount of work in any unit, if it proceeds at a constant rate.
    pub work: AtomicF64,
    pub work_done: AtomicF64,
    /// The forecast for work whose rate varies. If it is in use, `work` is ignored.
    pub forecast: Forecast,
    /// The seconds after which the work ends even if it is not done, or 0 for no limit.
    pub time_limit: AtomicF64,
    /// The boards that a design search has scored.
    pub boards_scored: AtomicF64,
    /// A description of the best result of a search so far.
    best: Mutex<Option<String>>,
}

impl Progress {
    /// Runs `work` as one step, between calls to the observer's `begin` and `end`.
    pub fn with_observer<T>(
        observer: &dyn Observer,
        activity: &'static str,
        work: impl FnOnce(&Self) -> T,
    ) -> T {
        let progress = Arc::new(Self::default());
        observer.begin(activity, &progress);
        let result = work(&progress);
        observer.end();
        result
    }

    pub fn set_best(&self, description: String) {
        *self.best.lock().unwrap_or_else(PoisonError::into_inner) = Some(description);
    }

    pub fn best(&self) -> Option<String> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Estimates the fraction done and the time left, given the elapsed `seconds`.
    pub fn estimate(&self, seconds: f64) -> TimeEstimate {
        if let Some(estimate) = self.forecast.estimate(Instant::now()) {
            return estimate;
        }
        let work = self.work.get();
        let fraction_done = if work > 0.0 { (self.work_done.get() / work).min(1.0) } else { 0.0 };
        let limit = self.time_limit.get();
        let fraction_done =
            if limit > 0.0 { fraction_done.max(seconds / limit).min(1.0) } else { fraction_done };
        let seconds_left = (fraction_done > 0.0).then(|| seconds * (1.0 / fraction_done - 1.0));
        TimeEstimate { fraction_done, seconds_left }
    }
}

/// An atomic `f64`. Counts of games could overflow an integer.
#[derive(Debug, Default)]
pub struct AtomicF64(AtomicU64);

impl AtomicF64 {
    pub fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Relaxed))
    }

    pub fn set(&self, value: f64) {
        self.0.store(value.to_bits(), Relaxed);
    }

    pub fn add(&self, amount: f64) {
        let sum = |bits: u64| Some((f64::from_bits(bits) + amount).to_bits());
        let _ = self.0.fetch_update(Relaxed, Relaxed, sum);
    }
}
