//! Runs an experiment's jobs and writes its result tables. `prepared` validates the experiment and
//! builds a `plan` of rows. `run` then computes the missing jobs (`schedule`), adds seeds
//! (`precision`) and writes the tables (`assemble`), unless it can `reuse` them. `shard` and
//! `slurm` distribute the work, `estimate` implements `--dry-run`, and `partial` reads a sweep that
//! has not finished.

mod assemble;
mod batch;
mod checkpoint;
pub mod estimate;
mod feasible;
pub mod load;
pub mod median;
mod order;
pub mod partial;
pub mod plan;
mod precision;
pub mod prepared;
mod reuse;
pub mod run;
mod schedule;
pub mod shard;
pub mod slurm;
mod task;

use crate::base::error::{Error, Result};

/// Runs `work` on a new thread pool, which by default has one thread per available CPU.
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|cause| Error::failed(format!("cannot start the threads: {cause}")))?.install(work)
}
