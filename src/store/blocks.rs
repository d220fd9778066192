//! The counts of a large job's finished blocks, kept until the job itself is stored.
//!
//! A file holds one stretch of blocks, and its name says which. Equal names mean equal counts, so
//! writers need no lock, and a listing alone tells what is left to play.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::atomic;
use super::envelope::{checked, files_with_extension, sealed};
use super::layout::check_format;
use crate::base::error::{Context, Result};
use crate::engine::tally::Tally;
use crate::job::versions;
use crate::model::simulation::JobId;

const EXTENSION: &str = "blocks";

/// The file's name, and the fields of a [`Tally`]. postcard is positional: never change this.
type Contents = (String, Vec<(u64, u64)>, u64, Vec<u64>, Vec<u64>, Vec<i128>);

/// Consecutive blocks of one job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub job: JobId,
    /// The version of the simulation. Counts of different dice are never added up.
    pub dice: u32,
    /// How many blocks the whole job has.
    pub job_blocks: u64,
    pub blocks: Range<u64>,
}

pub enum StretchFile {
    Sound(Tally),
    /// Another sweep has replaced it by a longer stretch, or has finished the job.
    Gone,
    Damaged,
}

impl Stretch {
    fn name(&self) -> String {
        let Self { job, dice, job_blocks, blocks } = self;
        format!("{job}-{dice}-{job_blocks}-{}-{}", blocks.start, blocks.end)
    }

    fn named(name: &str) -> Option<Self> {
        let [job, dice, job_blocks, start, end] = name.split('-').collect::<Vec<&str>>()[..] else {
            return None;
        };
        let job = u128::from_str_radix(job, 16).ok()?;
        let stretch = Self {
            job: JobId([(job >> 64) as u64, job as u64]),
            dice: dice.parse().ok()?,
            job_blocks: job_blocks.parse().ok()?,
            blocks: start.parse().ok()?..end.parse().ok()?,
        };
        let is_within = !stretch.blocks.is_empty() && stretch.blocks.end <= stretch.job_blocks;
        (is_within && stretch.name() == name).then_some(stretch)
    }

    pub fn path(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.{EXTENSION}", self.name()))
    }

    pub fn write(&self, folder: &Path, tally: &Tally) -> Result<()> {
        let (path, Tally { lengths, unfinished, wins, ends, totals }) =
            (self.path(folder), tally.clone());
        let contents: Contents = (self.name(), lengths, unfinished, wins, ends, totals);
        atomic::write(&path, &sealed(&postcard::to_stdvec(&contents).cannot("write", &path)?))
    }

    pub fn read(&self, folder: &Path) -> Result<StretchFile> {
        let path = self.path(folder);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(StretchFile::Gone),
            bytes => bytes.cannot("read", &path)?,
        };
        let Some((format, body)) = checked(&bytes) else { return Ok(StretchFile::Damaged) };
        check_format(format, &path)?;
        Ok(match postcard::from_bytes::<Contents>(body) {
            Ok((name, lengths, unfinished, wins, ends, totals)) if name == self.name() => {
                StretchFile::Sound(Tally { lengths, unfinished, wins, ends, totals })
            }
            _ => StretchFile::Damaged,
        })
    }

    /// A file that cannot be removed does no harm.
    pub fn remove(&self, folder: &Path) {
        let _ = fs::remove_file(self.path(folder));
    }
}

/// The stretches that a folder had when it was listed.
#[derive(Default)]
pub struct StoredBlocks(HashMap<JobId, Vec<Stretch>>);

impl StoredBlocks {
    pub fn list(folder: &Path) -> Result<Self> {
        let mut stored = Self::default();
        for path in files_with_extension(folder, EXTENSION)? {
            if let Some(stretch) = path.file_stem().and_then(|it| Stretch::named(it.to_str()?)) {
                stored.0.entry(stretch.job).or_default().push(stretch);
            }
        }
        Ok(stored)
    }

    pub fn all(&self) -> impl Iterator<Item = &Stretch> {
        self.0.values().flatten()
    }

    /// Stretches of this release's dice, ascending. Sweeps that ran at once may have left some that
    /// overlap, and counts cannot be split: so these are the disjoint ones that hold the most blocks.
    pub fn usable(&self, job: JobId) -> Vec<Stretch> {
        let mut stretches: Vec<&Stretch> = self.0.get(&job).into_iter().flatten().collect();
        stretches.retain(|stretch| stretch.dice == versions::SIMULATION);
        let job_blocks = stretches.iter().map(|stretch| stretch.job_blocks).max();
        stretches.retain(|stretch| Some(stretch.job_blocks) == job_blocks);
        stretches.sort_by_key(|stretch| (stretch.blocks.end, stretch.blocks.start));
        let count_before = |later: &Stretch| {
            stretches.partition_point(|stretch| stretch.blocks.end <= later.blocks.start)
        };
        // The most blocks that can be had from the first so many stretches.
        let mut most: Vec<u64> = vec![0];
        for (index, stretch) in stretches.iter().enumerate() {
            let with = most[count_before(stretch)] + (stretch.blocks.end - stretch.blocks.start);
            most.push(with.max(most[index]));
        }
        let (mut chosen, mut count): (Vec<Stretch>, usize) = (Vec::new(), stretches.len());
        while count > 0 {
            if most[count] == most[count - 1] {
                count -= 1;
            } else {
                chosen.push(stretches[count - 1].clone());
                count = count_before(stretches[count - 1]);
            }
        }
        chosen.reverse();
        chosen
    }
}

/// The blocks of `wanted` that none of the stretches has. Those must be ascending and disjoint.
pub fn gaps(stretches: &[Stretch], wanted: Range<u64>) -> Vec<Range<u64>> {
    let (mut gaps, mut next): (Vec<Range<u64>>, u64) = (Vec::new(), wanted.start);
    for stretch in stretches {
        gaps.push(next..stretch.blocks.start.min(wanted.end));
        next = next.max(stretch.blocks.end);
    }
    gaps.push(next..wanted.end);
    gaps.retain(|gap| !gap.is_empty());
    gaps
}
