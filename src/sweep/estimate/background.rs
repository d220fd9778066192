//! Runs a dry run on background threads, so that the caller gets an answer within three seconds.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{SweepEstimate, prepare_with_deadline};
use crate::base::error::Result;
use crate::experiment::Experiment;
use crate::sweep::prepared::{Options, PreparedSweep};
use crate::sweep::shard::Shard;
use crate::sweep::with_threads;

/// The steps have shorter deadlines of their own, but not every part of a job can be cancelled.
const TIMEOUT: Duration = Duration::from_millis(2800);

pub enum Stage {
    Planned(Arc<PreparedSweep>),
    Estimated(Arc<PreparedSweep>, SweepEstimate),
    /// The worker is left running, and no stage follows.
    TimedOut,
}

/// Yields each stage as soon as it is reached.
pub fn estimate_in_background(
    experiment: Experiment,
    out: PathBuf,
    options: Options,
    shard: Option<Shard>,
    threads: Option<usize>,
) -> impl Iterator<Item = Result<Stage>> {
    let (started, (sender, stages)) = (Instant::now(), mpsc::channel::<Result<Stage>>());
    // Sending fails only if the caller has stopped listening.
    let send = move |stage: Result<Stage>| drop(sender.send(stage));
    let mut worker = Some(std::thread::spawn(move || {
        send(with_threads(threads, || {
            let sweep = Arc::new(prepare_with_deadline(experiment, &out, options)?);
            send(Ok(Stage::Planned(Arc::clone(&sweep))));
            let estimate = SweepEstimate::new(&sweep, shard, started)?;
            Ok(Stage::Estimated(sweep, estimate))
        }));
    }));
    std::iter::from_fn(move || {
        let running = worker.take()?;
        match stages.recv_timeout(TIMEOUT.saturating_sub(started.elapsed())) {
            Ok(stage) => {
                worker = matches!(stage, Ok(Stage::Planned(_))).then_some(running);
                Some(stage)
            }
            Err(RecvTimeoutError::Timeout) => Some(Ok(Stage::TimedOut)),
            Err(RecvTimeoutError::Disconnected) => std::panic::resume_unwind(running.join().err()?),
        }
    })
}
