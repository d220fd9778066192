//! Jobs → rows.

mod assemble;
pub mod estimate;
pub mod plan;
pub mod progress;
mod schedule;
pub mod shard;
pub mod single;
pub mod slurm;
pub mod solver;

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::base::terminal::warn;
use crate::engine::roll::Kernel;
use crate::experiment::{Experiment, Lengths};
use crate::store::folder::Folder;
use crate::store::jobs::{self, Index};
use crate::store::record::Extras;
use plan::Plan;
use shard::Shard;

/// How a sweep runs. None of this changes its tables.
#[derive(Clone, Debug)]
pub struct Options {
    pub fresh: bool,
    /// Take over a folder that holds another experiment's results.
    pub replace: bool,
    pub quiet: bool,
    pub kernel: Kernel,
    pub stop: Stop,
}

/// An experiment whose every point has been checked, and the folder for its results.
pub struct PreparedSweep {
    pub experiment: Experiment,
    pub plan: Plan,
    pub folder: Folder,
    pub options: Options,
}

/// How many distinct jobs a run took from the store, and how many it computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub reused: usize,
    /// Reused, but for exact figures that had not been asked for before.
    pub extended: usize,
    pub computed: usize,
}

impl PreparedSweep {
    /// Finds every fault of the input, and writes nothing.
    pub fn prepare(experiment: Experiment, out: &Path, options: Options) -> Result<Self> {
        let plan = Plan::new(&experiment, &options.stop)?;
        let folder = Folder(out.join(&experiment.name));
        folder.check(&experiment, options.replace)?;
        Ok(Self { experiment, plan, folder, options })
    }

    /// Computes what is missing and writes the tables. A shard only stores its jobs.
    pub fn run(&self, shard: Option<Shard>) -> Result<Counts> {
        let mut index = self.open()?;
        let (tasks, counts) = schedule::missing_tasks(self, &index, shard)?;
        let files = schedule::compute(self, &index, &tasks, counts)?;
        if shard.is_none() {
            files.into_iter().try_for_each(|file| index.add(file, &self.extras()))?;
            assemble::write_tables(self, &index)?;
        }
        Ok(counts)
    }

    /// Writes the tables if all the shards have stored their jobs, and computes nothing.
    pub fn assemble(&self, shards: u32) -> Result<Counts> {
        let index = self.open()?;
        shard::check_complete(&self.plan, &index, shards)?;
        assemble::write_tables(self, &index)?;
        Ok(Counts { reused: self.plan.jobs().count(), ..Counts::default() })
    }

    fn extras(&self) -> Extras {
        Extras {
            over: self.experiment.over.clone(),
            listing: self.experiment.lengths == Lengths::All,
        }
    }

    /// The stored jobs, without touching the folder.
    fn stored(&self) -> Result<Index> {
        Index::load(&self.folder.jobs(), &self.extras())
    }

    fn open(&self) -> Result<Index> {
        self.folder.claim(&self.experiment, self.options.replace)?;
        let index = self.stored()?;
        for path in &index.damaged {
            let aside = jobs::set_aside(path);
            warn(&format!(
                "{} is damaged, and has been set aside; its jobs are computed again",
                aside.display()
            ));
        }
        Ok(index)
    }
}

/// Runs `work` on a pool of its own. By default that has a thread for each CPU that may be used.
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|cause| Error::failed(format!("cannot start the threads: {cause}")))?.install(work)
}
