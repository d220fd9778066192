//! Simulates a job's blocks of games with periodic checkpoints, so that a job can be resumed or
//! split across shards.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use crate::base::error::Result;
use crate::base::progress::Observer;
use crate::engine::RunOptions;
use crate::engine::roll::RollEngine;
use crate::engine::tally::Tally;
use crate::job::versions;
use crate::model::simulation::JobId;
use crate::store::blocks::{BlockFile, BlockRange, StoredBlocks, missing_ranges};
use crate::store::jobs::quarantine;

/// The first checkpoint is written after this long, so a short job writes none. The interval then
/// doubles.
const FIRST_CHECKPOINT_SECONDS: f64 = 0.5;

/// The maximum interval. Killing the process loses about this much work, or one block if longer.
const MAX_CHECKPOINT_SECONDS: f64 = 2.0;

/// One of `count` equal ranges of a job's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobPart {
    /// Zero-based.
    pub index: u32,
    pub count: u32,
}

impl JobPart {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    fn blocks(self, job_blocks: u64) -> Range<u64> {
        let boundary =
            |index: u32| u128::from(job_blocks) * u128::from(index) / u128::from(self.count);
        boundary(self.index) as u64..boundary(self.index + 1) as u64
    }

    /// The fraction of the whole job that this part has yet to simulate.
    pub fn unplayed_fraction(self, checkpoints: &[BlockRange]) -> f64 {
        let Some(&BlockRange { total_blocks: job_blocks, .. }) = checkpoints.first() else {
            return 1.0 / f64::from(self.count);
        };
        let gaps = missing_ranges(checkpoints, self.blocks(job_blocks));
        gaps.iter().map(|gap| gap.end - gap.start).sum::<u64>() as f64 / job_blocks as f64
    }
}

pub struct CheckpointedSimulation<'a> {
    pub engine: RollEngine<'a>,
    pub job: JobId,
    pub stored: &'a StoredBlocks,
    pub folder: PathBuf,

    pub options: RunOptions<'a>,
}

impl CheckpointedSimulation<'_> {
    /// Simulates and stores every missing block of the part.
    pub fn simulate_part(&self, part: JobPart) -> Result<()> {
        for gap in missing_ranges(&self.checkpoints(), part.blocks(self.engine.blocks())) {
            self.simulate_range(gap, true)?;
        }
        Ok(())
    }

    /// Returns the same tally as an uninterrupted run, and the number of games read from
    /// checkpoints.
    pub fn simulate_whole(&self, observer: &dyn Observer) -> Result<(Tally, u64)> {
        let (mut total, mut valid) = (self.engine.empty_tally(), Vec::new());
        for checkpoint in self.checkpoints() {
            self.options.cancel.check()?;
            match checkpoint.read(&self.folder)? {
                BlockFile::Valid(tally) => {
                    total.merge(&tally);
                    valid.push(checkpoint);
                }
                BlockFile::Missing => {}
                BlockFile::Damaged => observer.warning(&format!(
                    "{} is damaged, and has been set aside; its games are played again",
                    quarantine(&checkpoint.path(&self.folder)).display()
                )),
            }
        }
        let (stored_games, gaps) = (total.games(), missing_ranges(&valid, 0..self.engine.blocks()));
        for gap in &gaps {
            // The final step needs no checkpoint, since it goes straight into the job's record.
            total.merge(&self.simulate_range(gap.clone(), Some(gap) != gaps.last())?);
        }
        Ok((total, stored_games))
    }

    fn checkpoints(&self) -> Vec<BlockRange> {
        let mut checkpoints = self.stored.usable(self.job);
        checkpoints.retain(|checkpoint| checkpoint.total_blocks == self.engine.blocks());
        checkpoints
    }

    /// Simulates `blocks` in steps. Each checkpoint includes and replaces the previous one.
    fn simulate_range(&self, blocks: Range<u64>, store_final: bool) -> Result<Tally> {
        let threads = if self.options.parallel { rayon::current_num_threads() as u64 } else { 1 };
        let (started, mut tally) = (Instant::now(), self.engine.empty_tally());
        let mut checkpoint = BlockRange {
            job: self.job,
            simulation_version: versions::SIMULATION,
            total_blocks: self.engine.blocks(),
            blocks: blocks.start..blocks.start,
        };
        let mut written: Option<BlockRange> = None;
        // The first step is one block per thread, which measures the throughput.
        let mut count: u64 = 1;
        while checkpoint.blocks.end < blocks.end {
            let first = checkpoint.blocks.end;
            checkpoint.blocks.end = blocks.end.min(first + count.next_multiple_of(threads));
            let step_started = Instant::now();
            tally.merge(&self.engine.simulate_blocks(first..checkpoint.blocks.end, self.options)?);
            let blocks_per_second =
                (checkpoint.blocks.end - first) as f64 / step_started.elapsed().as_secs_f64();

            let seconds = started.elapsed().as_secs_f64();
            let is_end = checkpoint.blocks.end == blocks.end;
            if (is_end && store_final) || (!is_end && seconds >= FIRST_CHECKPOINT_SECONDS) {
                checkpoint.write(&self.folder, &tally)?;
                if let Some(shorter) = written.replace(checkpoint.clone()) {
                    shorter.remove(&self.folder);
                }
            }
            let step_seconds = seconds.clamp(FIRST_CHECKPOINT_SECONDS, MAX_CHECKPOINT_SECONDS);
            count = ((blocks_per_second * step_seconds) as u64).clamp(1, blocks.end);
        }
        Ok(tally)
    }
}
