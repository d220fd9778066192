//! How long work will take. Predictions are rough, so each is corrected by what like work took.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// Work that has taken longer than was forecast is taken to need this share of its time again.
const OVERDUE_SHARE: f64 = 0.25;

/// Some work that is done in one go.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// Predictions of one kind err alike.
    pub kind: u8,
    /// Predicted, on one thread.
    pub seconds: f64,
}

/// Pieces of one kind, whose predictions are within a factor of four.
pub type Class = (u8, i32);

impl Piece {
    pub fn class(self) -> Class {
        (self.kind, (self.seconds.max(1e-9).log2() / 2.0).floor() as i32)
    }
}

/// For each class, the predicted and the measured seconds of the work that has been timed.
#[derive(Clone, Debug, Default)]
pub struct Timings(BTreeMap<Class, (f64, f64)>);

impl Timings {
    pub fn add(&mut self, class: Class, predicted: f64, measured: f64) {
        let sums = self.0.entry(class).or_default();
        *sums = (sums.0 + predicted, sums.1 + measured);
    }

    /// Measured over predicted seconds, in the nearest class of the same kind that has been timed.
    pub fn ratio(&self, (kind, size): Class) -> Option<f64> {
        let of_kind = self.0.iter().filter(|(class, sums)| class.0 == kind && sums.0 > 0.0);
        let nearest = of_kind.min_by_key(|(class, _)| class.1.abs_diff(size));
        nearest.map(|(_, (predicted, measured))| measured / predicted)
    }

    pub fn corrected(&self, piece: Piece) -> f64 {
        piece.seconds * self.ratio(piece.class()).unwrap_or(1.0)
    }
}

/// The time left of work that the threads of the current pool are doing.
#[derive(Debug)]
pub struct Forecast {
    plan: Mutex<Backlog>,
    /// One for each thread, so that none waits for another.
    workers: Vec<Mutex<Worker>>,
}

/// Predicted seconds by class.
#[derive(Debug, Default)]
struct Backlog {
    scheduled: BTreeMap<Class, f64>,
    later: BTreeMap<Class, f64>,
    started: Option<Instant>,
}

#[derive(Debug, Default)]
struct Worker {
    done: Timings,
    running: Option<Running>,
}

#[derive(Clone, Copy, Debug)]
struct Running {
    piece: Piece,
    threads: f64,
    started: Instant,
    /// The share that is known to be done, and the seconds that it took.
    reached: (f64, f64),
}

/// Counts its piece as done when it is dropped.
pub struct Stopwatch<'a>(&'a Mutex<Worker>);

#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// From 0 to 1. It is 0 while the time left is not known.
    pub share_done: f64,
    /// `None` until some of the work has been timed.
    pub seconds_left: Option<f64>,
}

impl Default for Forecast {
    fn default() -> Self {
        let workers = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Self { plan: Mutex::default(), workers }
    }
}

impl Forecast {
    /// Adds pieces that are about to be done. They come off what was expected for later.
    pub fn schedule(&self, pieces: impl Iterator<Item = Piece>) {
        let mut plan = locked(&self.plan);
        plan.started.get_or_insert_with(Instant::now);
        for piece in pieces {
            *plan.scheduled.entry(piece.class()).or_default() += piece.seconds;
            if let Some(later) = plan.later.get_mut(&piece.class()) {
                *later = (*later - piece.seconds).max(0.0);
            }
        }
    }

    /// Says how many pieces like each of these will follow, in place of what was said before.
    pub fn expect(&self, pieces: &[(Piece, f64)]) {
        let mut plan = locked(&self.plan);
        plan.later.clear();
        for (piece, count) in pieces {
            *plan.later.entry(piece.class()).or_default() += piece.seconds * count;
        }
    }

    /// Begins a piece that keeps so many threads busy.
    pub fn begin(&self, piece: Piece, threads: usize) -> Stopwatch<'_> {
        let worker = &self.workers[rayon::current_thread_index().unwrap_or(0) % self.workers.len()];
        let (threads, started) = (threads as f64, Instant::now());
        locked(worker).running = Some(Running { piece, threads, started, reached: (0.0, 0.0) });
        Stopwatch(worker)
    }

    /// `None` until something has been scheduled.
    pub fn outlook(&self, now: Instant) -> Option<Outlook> {
        let plan = locked(&self.plan);
        let elapsed = (now - plan.started?).as_secs_f64();
        let mut waiting = plan.scheduled.clone();
        let (mut timings, mut running, mut busy) = (Timings::default(), Vec::new(), 0.0);
        for worker in &self.workers {
            let worker = locked(worker);
            for (class, (predicted, measured)) in &worker.done.0 {
                timings.add(*class, *predicted, *measured);
                *waiting.entry(*class).or_default() -= predicted;
                busy += measured;
            }
            running.extend(worker.running);
        }
        for Running { piece, threads, reached: (share, seconds), .. } in &running {
            *waiting.entry(piece.class()).or_default() -= piece.seconds;
            if *share > 0.0 {
                timings.add(piece.class(), piece.seconds * share, seconds * threads);
            }
        }
        if timings.0.is_empty() {
            return Some(Outlook { share_done: 0.0, seconds_left: None });
        }

        let (mut work, mut longest) = (0.0, 0.0_f64);
        for running in running {
            let so_far = (now - running.started).as_secs_f64();
            let whole = match running.reached {
                (0.0, _) => timings.corrected(running.piece) / running.threads,
                (share, seconds) => seconds / share,
            };
            let mut left = whole - so_far;
            if left < 0.0 {
                left = so_far * OVERDUE_SHARE;
                let Running { piece, threads, .. } = running;
                timings.add(piece.class(), piece.seconds, (so_far + left) * threads);
            }
            busy += so_far * running.threads;
            work += left * running.threads;
            longest = longest.max(left);
        }
        for (class, seconds) in waiting.iter().chain(&plan.later) {
            work += seconds.max(0.0) * timings.ratio(*class).unwrap_or(1.0);
        }
        // What the threads do between the pieces will go on taking its share of their time.
        let left = longest.max(work * elapsed / busy.max(1e-9));
        Some(Outlook {
            share_done: elapsed / (elapsed + left).max(f64::MIN_POSITIVE),
            seconds_left: Some(left),
        })
    }
}

impl Stopwatch<'_> {
    /// Another share of the piece is done.
    pub fn advance(&self, share: f64) {
        if let Some(running) = &mut locked(self.0).running {
            let seconds = running.started.elapsed().as_secs_f64();
            running.reached = ((running.reached.0 + share).min(1.0), seconds);
        }
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        let mut worker = locked(self.0);
        if let Some(Running { piece, threads, started, .. }) = worker.running.take() {
            let measured = started.elapsed().as_secs_f64() * threads;
            worker.done.add(piece.class(), piece.seconds, measured);
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// One thread has worked for 30 s. It did one of three large pieces, which took 20 times its
    /// prediction, and half of 2,000 small ones, which took theirs. So 40 s and 10 s remain.
    #[test]
    fn each_size_of_work_is_corrected_by_its_own_timings() {
        let [large, small] = [1.0, 0.01].map(|seconds| Piece { kind: 0, seconds });
        let forecast = Forecast::default();
        forecast.schedule([large; 3].into_iter().chain([small; 2000]));
        let now = locked(&forecast.plan).started.unwrap() + Duration::from_secs(30);
        assert_eq!(forecast.outlook(now).unwrap().seconds_left, None);

        locked(&forecast.workers[0]).done.add(large.class(), 1.0, 20.0);
        locked(&forecast.workers[0]).done.add(small.class(), 10.0, 10.0);
        let outlook = forecast.outlook(now).unwrap();
        assert!((outlook.seconds_left.unwrap() - 50.0).abs() < 1e-6);
        assert!((outlook.share_done - 30.0 / 80.0).abs() < 1e-6);

        forecast.expect(&[(large, 2.0)]);
        assert!((forecast.outlook(now).unwrap().seconds_left.unwrap() - 90.0).abs() < 1e-6);
    }
}
