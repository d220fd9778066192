//! Jobs → rows.

mod assemble;
mod cells;
pub mod estimate;
mod feasible;
mod parts;
pub mod plan;
pub mod prepared;
pub mod run;
mod schedule;
pub mod shard;
pub mod single;
pub mod slurm;
mod task;

use crate::base::error::{Error, Result};

/// Runs `work` on a pool of its own. By default that has a thread for each CPU that may be used.
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|cause| Error::failed(format!("cannot start the threads: {cause}")))?.install(work)
}
