//! Jobs → rows.

mod assemble;
mod batch;
mod checkpoint;
pub mod estimate;
mod feasible;
pub mod load;
pub mod median;
pub mod plan;
mod precision;
pub mod prepared;
pub mod run;
mod schedule;
pub mod shard;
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
