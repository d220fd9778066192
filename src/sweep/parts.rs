//! A job's blocks of games, played a part at a time and stored as they finish.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use crate::base::error::Result;
use crate::base::progress::Observer;
use crate::engine::RunOptions;
use crate::engine::roll::Roller;
use crate::engine::tally::Tally;
use crate::job::versions;
use crate::model::simulation::JobId;
use crate::store::blocks::{StoredBlocks, Stretch, StretchFile, gaps};
use crate::store::jobs::set_aside;

/// The counts are first stored after this long, and then at doubling times. So a short job writes
/// nothing.
const FIRST_STORE_SECONDS: f64 = 0.5;

/// A kill loses about this much, or one block if that takes longer.
const MOST_UNSTORED_SECONDS: f64 = 2.0;

/// One of so many equal runs of a job's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// From 0.
    pub index: u32,
    pub of: u32,
}

impl Part {
    pub const WHOLE: Self = Self { index: 0, of: 1 };

    fn blocks(self, job_blocks: u64) -> Range<u64> {
        let edge = |index: u32| u128::from(job_blocks) * u128::from(index) / u128::from(self.of);
        edge(self.index) as u64..edge(self.index + 1) as u64
    }

    /// The share of the whole job that this part has yet to play.
    pub fn unplayed_share(self, stretches: &[Stretch]) -> f64 {
        let Some(&Stretch { job_blocks, .. }) = stretches.first() else {
            return 1.0 / f64::from(self.of);
        };
        let gaps = gaps(stretches, self.blocks(job_blocks));
        gaps.iter().map(|gap| gap.end - gap.start).sum::<u64>() as f64 / job_blocks as f64
    }
}

pub struct StoringRoller<'a> {
    pub roller: Roller<'a>,
    pub job: JobId,
    pub stored: &'a StoredBlocks,
    pub folder: PathBuf,

    pub options: RunOptions<'a>,
}

impl StoringRoller<'_> {
    /// Afterwards every block of the part is stored.
    pub fn play_part(&self, part: Part) -> Result<()> {
        for gap in gaps(&self.stretches(), part.blocks(self.roller.blocks())) {
            self.play(gap, true)?;
        }
        Ok(())
    }

    /// The counts of an unbroken run, and how many of its games were stored ones.
    pub fn play_whole(&self, observer: &dyn Observer) -> Result<(Tally, u64)> {
        let (mut total, mut sound) = (self.roller.empty_tally(), Vec::new());
        for stretch in self.stretches() {
            self.options.stop.check()?;
            match stretch.read(&self.folder)? {
                StretchFile::Sound(tally) => {
                    total.merge(&tally);
                    sound.push(stretch);
                }
                StretchFile::Gone => {}
                StretchFile::Damaged => observer.warning(&format!(
                    "{} is damaged, and has been set aside; its games are played again",
                    set_aside(&stretch.path(&self.folder)).display()
                )),
            }
        }
        let (stored_games, gaps) = (total.games(), gaps(&sound, 0..self.roller.blocks()));
        for gap in &gaps {
            // The last counts go straight into the job's record.
            total.merge(&self.play(gap.clone(), Some(gap) != gaps.last())?);
        }
        Ok((total, stored_games))
    }

    fn stretches(&self) -> Vec<Stretch> {
        let mut stretches = self.stored.usable(self.job);
        stretches.retain(|stretch| stretch.job_blocks == self.roller.blocks());
        stretches
    }

    /// Keeps one file, which is replaced by a longer one after each step.
    fn play(&self, blocks: Range<u64>, stores_the_end: bool) -> Result<Tally> {
        let threads = if self.options.parallel { rayon::current_num_threads() as u64 } else { 1 };
        let (started, mut tally) = (Instant::now(), self.roller.empty_tally());
        let mut stretch = Stretch {
            job: self.job,
            dice: versions::SIMULATION,
            job_blocks: self.roller.blocks(),
            blocks: blocks.start..blocks.start,
        };
        let mut written: Option<Stretch> = None;
        // The first step is one block for each thread, which measures the pace.
        let mut count: u64 = 1;
        while stretch.blocks.end < blocks.end {
            let first = stretch.blocks.end;
            stretch.blocks.end = blocks.end.min(first + count.next_multiple_of(threads));
            let step_started = Instant::now();
            tally.merge(&self.roller.simulate_blocks(first..stretch.blocks.end, self.options)?);
            let pace = (stretch.blocks.end - first) as f64 / step_started.elapsed().as_secs_f64();

            let seconds = started.elapsed().as_secs_f64();
            let is_end = stretch.blocks.end == blocks.end;
            if (is_end && stores_the_end) || (!is_end && seconds >= FIRST_STORE_SECONDS) {
                stretch.write(&self.folder, &tally)?;
                if let Some(shorter) = written.replace(stretch.clone()) {
                    shorter.remove(&self.folder);
                }
            }
            let step_seconds = seconds.clamp(FIRST_STORE_SECONDS, MOST_UNSTORED_SECONDS);
            count = ((pace * step_seconds) as u64).clamp(1, blocks.end);
        }
        Ok(tally)
    }
}
