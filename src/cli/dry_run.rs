//! `sweep --dry-run`: each part is printed as soon as it is known, and the last within three seconds.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::progress::with_spinner;
use super::view::preview;
use crate::base::error::Result;
use crate::cli::terminal::{print, wrapped};
use crate::experiment::Experiment;
use crate::sweep::estimate::{SweepEstimate, prepare_with_deadline};
use crate::sweep::prepared::Options;
use crate::sweep::shard::Shard;
use crate::sweep::with_threads;

/// The estimate keeps shorter deadlines of its own, but not every step of a job can be stopped.
const TIMEOUT: Duration = Duration::from_millis(2800);

#[derive(Clone)]
pub struct DryRun {
    pub out: PathBuf,
    pub options: Options,
    pub shard: Option<Shard>,
    pub threads: Option<usize>,
}

impl DryRun {
    pub fn print(self, experiment: Experiment) -> Result<()> {
        let started = Instant::now();
        print(&preview::grid(&experiment, &self.out))?;
        let (sender, parts) = mpsc::channel::<Result<String>>();
        let worker = std::thread::spawn(move || {
            if let Err(error) =
                with_threads(self.threads, || self.send_preview(experiment, &sender))
            {
                let _ = sender.send(Err(error));
            }
        });
        loop {
            let left = TIMEOUT.saturating_sub(started.elapsed());
            match with_spinner("timing a sample", || parts.recv_timeout(left)) {
                Ok(part) => print(&part?)?,
                Err(RecvTimeoutError::Timeout) => {
                    return print(&wrapped(
                        "There is no estimate: drawing these boards, or listing the stored jobs, \
                         alone takes longer than a dry run waits.",
                    ));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return worker.join().map_err(|panic| std::panic::resume_unwind(panic));
                }
            }
        }
    }

    fn send_preview(&self, experiment: Experiment, sender: &Sender<Result<String>>) -> Result<()> {
        let started = Instant::now();
        let sweep = prepare_with_deadline(experiment, &self.out, self.options.clone())?;
        let _ = sender.send(Ok(preview::counts(&sweep)));
        let first_jobs = preview::first_jobs(&sweep)?;
        let estimate = SweepEstimate::new(&sweep, self.shard, started)?;
        let text = preview::estimate(&sweep, &estimate, self.shard, self.options.has_report);
        let _ = sender.send(Ok(text + &first_jobs));
        Ok(())
    }
}
