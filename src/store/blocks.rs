//! Checkpoints: the tallies of a large job's finished blocks, kept until the job is stored.
//!
//! Each file holds the range of blocks that its name specifies. Equal names imply equal counts, so
//! writers need no lock, and a directory listing shows what remains to be simulated.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::atomic;
use super::envelope::{files_with_extension, seal, unseal};
use super::format::{decode_scores, encode_scores};
use super::layout::check_format;
use crate::base::error::{IoContext, Result};
use crate::engine::tally::{CounterSample, Tally};
use crate::job::versions;
use crate::model::simulation::JobId;

const EXTENSION: &str = "blocks";

/// The file's name and the fields of a [`Tally`]. postcard is positional, so never change this.
type Contents = (String, Vec<(u64, u64)>, u64, Vec<u64>, Vec<u64>, Vec<i128>);

/// The scores and the sample of the counters. They follow the [`Contents`], and may be absent.
type Appendix = (Vec<(f64, u64)>, u64, Vec<i128>, Vec<i128>);

/// Consecutive blocks of one job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockRange {
    pub job: JobId,
    /// Tallies from different versions use different random streams, and are never merged.
    pub simulation_version: u32,
    /// The number of blocks in the whole job.
    pub total_blocks: u64,
    pub blocks: Range<u64>,
}

pub enum BlockFile {
    Valid(Tally),
    /// Another sweep has merged the file into a longer range, or has finished the job.
    Missing,
    Damaged,
}

impl BlockRange {
    fn name(&self) -> String {
        let Self { job, simulation_version, total_blocks, blocks } = self;
        format!("{job}-{simulation_version}-{total_blocks}-{}-{}", blocks.start, blocks.end)
    }

    fn parse_name(name: &str) -> Option<Self> {
        let [job, simulation_version, total_blocks, start, end] =
            name.split('-').collect::<Vec<&str>>()[..]
        else {
            return None;
        };
        let job = u128::from_str_radix(job, 16).ok()?;
        let range = Self {
            job: JobId([(job >> 64) as u64, job as u64]),
            simulation_version: simulation_version.parse().ok()?,
            total_blocks: total_blocks.parse().ok()?,
            blocks: start.parse().ok()?..end.parse().ok()?,
        };
        let is_within = !range.blocks.is_empty() && range.blocks.end <= range.total_blocks;
        (is_within && range.name() == name).then_some(range)
    }

    pub fn path(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.{EXTENSION}", self.name()))
    }

    pub fn write(&self, folder: &Path, tally: &Tally) -> Result<()> {
        let (path, Tally { lengths, unfinished, wins, ends, totals, counter_sample, scores }) =
            (self.path(folder), tally.clone());
        let contents: Contents = (self.name(), lengths, unfinished, wins, ends, totals);
        let CounterSample { size, sums, squares } = counter_sample;
        let appendix: Appendix = (encode_scores(scores), size, sums, squares);
        atomic::write(
            &path,
            &seal(&postcard::to_stdvec(&(contents, appendix)).io_context("write", &path)?),
        )
    }

    fn decode(&self, body: &[u8]) -> Option<Tally> {
        let ((name, lengths, unfinished, wins, ends, totals), rest) =
            postcard::take_from_bytes::<Contents>(body).ok()?;
        let (scores, size, sums, squares): Appendix =
            if rest.is_empty() { Appendix::default() } else { postcard::from_bytes(rest).ok()? };
        let (scores, counter_sample) =
            (decode_scores(scores).collect(), CounterSample { size, sums, squares });
        (name == self.name()).then_some(Tally {
            lengths,
            unfinished,
            wins,
            ends,
            totals,
            counter_sample,
            scores,
        })
    }

    pub fn read(&self, folder: &Path) -> Result<BlockFile> {
        let path = self.path(folder);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(BlockFile::Missing),
            bytes => bytes.io_context("read", &path)?,
        };
        let Some((format, body)) = unseal(&bytes) else { return Ok(BlockFile::Damaged) };
        check_format(format, &path)?;
        Ok(self.decode(body).map_or(BlockFile::Damaged, BlockFile::Valid))
    }

    /// Ignores errors, because a leftover file is harmless.
    pub fn remove(&self, folder: &Path) {
        let _ = fs::remove_file(self.path(folder));
    }
}

/// A snapshot of the block ranges in a folder, by job.
#[derive(Default)]
pub struct StoredBlocks(HashMap<JobId, Vec<BlockRange>>);

impl StoredBlocks {
    pub fn list(folder: &Path) -> Result<Self> {
        let mut stored = Self::default();
        for path in files_with_extension(folder, EXTENSION)? {
            if let Some(range) =
                path.file_stem().and_then(|it| BlockRange::parse_name(it.to_str()?))
            {
                stored.0.entry(range.job).or_default().push(range);
            }
        }
        Ok(stored)
    }

    pub fn all(&self) -> impl Iterator<Item = &BlockRange> {
        self.0.values().flatten()
    }

    /// Returns a job's ranges for the current simulation version, disjoint and in ascending order.
    /// Concurrent sweeps can leave overlapping ranges, and a tally cannot be split, so this selects
    /// the subset with the most blocks (weighted interval scheduling, by dynamic programming).
    pub fn usable(&self, job: JobId) -> Vec<BlockRange> {
        let mut ranges: Vec<&BlockRange> = self.0.get(&job).into_iter().flatten().collect();
        ranges.retain(|range| range.simulation_version == versions::SIMULATION);
        let total_blocks = ranges.iter().map(|range| range.total_blocks).max();
        ranges.retain(|range| Some(range.total_blocks) == total_blocks);
        ranges.sort_by_key(|range| (range.blocks.end, range.blocks.start));
        let count_before = |later: &BlockRange| {
            ranges.partition_point(|range| range.blocks.end <= later.blocks.start)
        };
        // `max_blocks[i]` is the most blocks that a disjoint subset of the first i ranges covers.
        let mut max_blocks: Vec<u64> = vec![0];
        for (index, range) in ranges.iter().enumerate() {
            let with = max_blocks[count_before(range)] + (range.blocks.end - range.blocks.start);
            max_blocks.push(with.max(max_blocks[index]));
        }
        let (mut chosen, mut count): (Vec<BlockRange>, usize) = (Vec::new(), ranges.len());
        while count > 0 {
            if max_blocks[count] == max_blocks[count - 1] {
                count -= 1;
            } else {
                chosen.push(ranges[count - 1].clone());
                count = count_before(ranges[count - 1]);
            }
        }
        chosen.reverse();
        chosen
    }
}

/// Returns the parts of `wanted` not covered by `ranges`, which must be ascending and disjoint.
pub fn missing_ranges(ranges: &[BlockRange], wanted: Range<u64>) -> Vec<Range<u64>> {
    let (mut gaps, mut next): (Vec<Range<u64>>, u64) = (Vec::new(), wanted.start);
    for range in ranges {
        gaps.push(next..range.blocks.start.min(wanted.end));
        next = next.max(range.blocks.end);
    }
    gaps.push(next..wanted.end);
    gaps.retain(|gap| !gap.is_empty());
    gaps
}
