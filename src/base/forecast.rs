//! Estimates the time left. Predicted costs are rough, so each is scaled by the ratio of measured
//! to predicted time for similar work.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// An item that has overrun its forecast is assumed to need this fraction of its elapsed time more.
const OVERDUE_FRACTION: f64 = 0.25;

/// A unit of work that is timed as a whole.
#[derive(Clone, Copy, Debug)]
pub struct WorkItem {
    /// Items of the same kind are assumed to have similar prediction errors.
    pub kind: u8,
    /// The predicted time on one thread.
    pub seconds: f64,
}

/// A kind and ⌊log₄ seconds⌋, which groups the items whose predictions are within a factor of four.
pub type WorkClass = (u8, i32);

impl WorkItem {
    pub fn class(self) -> WorkClass {
        (self.kind, (self.seconds.max(1e-9).log2() / 2.0).floor() as i32)
    }
}

/// For each class, the predicted and the measured seconds of the work that has been timed.
#[derive(Clone, Debug, Default)]
pub struct Timings(BTreeMap<WorkClass, (f64, f64)>);

impl Timings {
    pub fn add(&mut self, class: WorkClass, predicted: f64, measured: f64) {
        let sums = self.0.entry(class).or_default();
        *sums = (sums.0 + predicted, sums.1 + measured);
    }

    /// The ratio of measured to predicted time, in the nearest timed class of the same kind.
    pub fn ratio(&self, (kind, size): WorkClass) -> Option<f64> {
        let of_kind = self.0.iter().filter(|(class, sums)| class.0 == kind && sums.0 > 0.0);
        let nearest = of_kind.min_by_key(|(class, _)| class.1.abs_diff(size));
        nearest.map(|(_, (predicted, measured))| measured / predicted)
    }

    pub fn corrected(&self, item: WorkItem) -> f64 {
        item.seconds * self.ratio(item.class()).unwrap_or(1.0)
    }
}

/// Tracks the work of the current rayon pool, to estimate its remaining time.
#[derive(Debug)]
pub struct Forecast {
    backlog: Mutex<Backlog>,
    /// One for each thread, so that none waits for another.
    workers: Vec<Mutex<Worker>>,
}

/// Predicted seconds by class.
#[derive(Debug, Default)]
struct Backlog {
    scheduled: BTreeMap<WorkClass, f64>,
    expected: BTreeMap<WorkClass, f64>,
    started: Option<Instant>,
}

#[derive(Debug, Default)]
struct Worker {
    done: Timings,
    running: Option<Running>,
}

#[derive(Clone, Copy, Debug)]
struct Running {
    item: WorkItem,
    threads: f64,
    started: Instant,
    /// The fraction of the item that is known to be done, and the seconds that it took.
    checkpoint: (f64, f64),
}

/// Times a work item, and records it as done when dropped.
pub struct Stopwatch<'a>(&'a Mutex<Worker>);

#[derive(Clone, Copy, Debug)]
pub struct TimeEstimate {
    /// From 0 to 1. It is 0 while the time left is not known.
    pub fraction_done: f64,
    /// `None` until some of the work has been timed.
    pub seconds_left: Option<f64>,
}

impl Default for Forecast {
    fn default() -> Self {
        let workers = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Self { backlog: Mutex::default(), workers }
    }
}

impl Forecast {
    /// Adds items that are about to run, and deducts them from the expected work.
    pub fn schedule(&self, items: impl Iterator<Item = WorkItem>) {
        let mut backlog = lock_unpoisoned(&self.backlog);
        backlog.started.get_or_insert_with(Instant::now);
        for item in items {
            *backlog.scheduled.entry(item.class()).or_default() += item.seconds;
            if let Some(expected) = backlog.expected.get_mut(&item.class()) {
                *expected = (*expected - item.seconds).max(0.0);
            }
        }
    }

    /// Replaces the expected future work, given as pairs of a typical item and a count.
    pub fn set_expected(&self, items: &[(WorkItem, f64)]) {
        let mut backlog = lock_unpoisoned(&self.backlog);
        backlog.expected.clear();
        for (item, count) in items {
            *backlog.expected.entry(item.class()).or_default() += item.seconds * count;
        }
    }

    /// Starts timing an item that keeps `threads` threads busy.
    pub fn begin(&self, item: WorkItem, threads: usize) -> Stopwatch<'_> {
        let worker = &self.workers[rayon::current_thread_index().unwrap_or(0) % self.workers.len()];
        let (threads, started) = (threads as f64, Instant::now());
        lock_unpoisoned(worker).running =
            Some(Running { item, threads, started, checkpoint: (0.0, 0.0) });
        Stopwatch(worker)
    }

    /// `None` until something has been scheduled.
    pub fn estimate(&self, now: Instant) -> Option<TimeEstimate> {
        let backlog = lock_unpoisoned(&self.backlog);
        let elapsed = (now - backlog.started?).as_secs_f64();
        let mut waiting = backlog.scheduled.clone();
        let (mut timings, mut running, mut busy) = (Timings::default(), Vec::new(), 0.0);
        for worker in &self.workers {
            let worker = lock_unpoisoned(worker);
            for (class, (predicted, measured)) in &worker.done.0 {
                timings.add(*class, *predicted, *measured);
                *waiting.entry(*class).or_default() -= predicted;
                busy += measured;
            }
            running.extend(worker.running);
        }
        for Running { item, threads, checkpoint: (fraction, seconds), .. } in &running {
            *waiting.entry(item.class()).or_default() -= item.seconds;
            if *fraction > 0.0 {
                timings.add(item.class(), item.seconds * fraction, seconds * threads);
            }
        }
        if timings.0.is_empty() {
            return Some(TimeEstimate { fraction_done: 0.0, seconds_left: None });
        }

        let (mut work, mut longest) = (0.0, 0.0_f64);
        for running in running {
            let running_seconds = (now - running.started).as_secs_f64();
            let total_seconds = match running.checkpoint {
                (0.0, _) => timings.corrected(running.item) / running.threads,
                (fraction, seconds) => seconds / fraction,
            };
            let mut left = total_seconds - running_seconds;
            if left < 0.0 {
                left = running_seconds * OVERDUE_FRACTION;
                let Running { item, threads, .. } = running;
                timings.add(item.class(), item.seconds, (running_seconds + left) * threads);
            }
            busy += running_seconds * running.threads;
            work += left * running.threads;
            longest = longest.max(left);
        }
        for (class, seconds) in waiting.iter().chain(&backlog.expected) {
            work += seconds.max(0.0) * timings.ratio(*class).unwrap_or(1.0);
        }
        // Dividing by the observed throughput, busy / elapsed, allows for overhead between items.
        let left = longest.max(work * elapsed / busy.max(1e-9));
        Some(TimeEstimate {
            fraction_done: elapsed / (elapsed + left).max(f64::MIN_POSITIVE),
            seconds_left: Some(left),
        })
    }
}

impl Stopwatch<'_> {
    /// Records that a further `fraction` of the item is done.
    pub fn advance(&self, fraction: f64) {
        if let Some(running) = &mut lock_unpoisoned(self.0).running {
            let seconds = running.started.elapsed().as_secs_f64();
            running.checkpoint = ((running.checkpoint.0 + fraction).min(1.0), seconds);
        }
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        let mut worker = lock_unpoisoned(self.0);
        if let Some(Running { item, threads, started, .. }) = worker.running.take() {
            let measured = started.elapsed().as_secs_f64() * threads;
            worker.done.add(item.class(), item.seconds, measured);
        }
    }
}

fn lock_unpoisoned<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// One thread has worked for 30 s. It finished one of three large items, in 20 times the
    /// predicted time, and half of 2,000 small ones, as predicted. So 40 s and 10 s remain.
    #[test]
    fn each_size_of_work_is_corrected_by_its_own_timings() {
        let [large, small] = [1.0, 0.01].map(|seconds| WorkItem { kind: 0, seconds });
        let forecast = Forecast::default();
        forecast.schedule([large; 3].into_iter().chain([small; 2000]));
        let now = lock_unpoisoned(&forecast.backlog).started.unwrap() + Duration::from_secs(30);
        assert_eq!(forecast.estimate(now).unwrap().seconds_left, None);

        lock_unpoisoned(&forecast.workers[0]).done.add(large.class(), 1.0, 20.0);
        lock_unpoisoned(&forecast.workers[0]).done.add(small.class(), 10.0, 10.0);
        let estimate = forecast.estimate(now).unwrap();
        assert!((estimate.seconds_left.unwrap() - 50.0).abs() < 1e-6);
        assert!((estimate.fraction_done - 30.0 / 80.0).abs() < 1e-6);

        forecast.set_expected(&[(large, 2.0)]);
        assert!((forecast.estimate(now).unwrap().seconds_left.unwrap() - 90.0).abs() < 1e-6);
    }
}
