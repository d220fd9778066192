//! Divides a sweep's work among shards. Cells are assigned whole, large jobs are split into parts,
//! and other jobs are assigned by their hash.

use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;

use super::checkpoint::JobPart;
use super::plan::{AdaptiveCell, Plan, PlannedJob, PlannedRow};
use super::precision::{self, CellState};
use super::prepared::PreparedSweep;
use super::schedule::JobTracker;
use crate::base::error::{Error, Result};
use crate::base::text::format_ranges;
use crate::engine::roll::MAX_GAMES_IN_BLOCK;
use crate::job::record::Missing;
use crate::model::simulation::JobId;
use crate::store::jobs::JobIndex;

pub const MAX_SHARDS: u32 = 100_000;

/// Large jobs are split so that a shard's games consist of at least about this many parts.
const PARTS_PER_SHARD: f64 = 4.0;

/// A split job is solved exactly during assembly. With at least this many games per state in each
/// part, solving it is cheaper than simulating a part.
const MIN_GAMES_PER_STATE: u64 = 100;

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// Shards are numbered from 1.
    pub number: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    pub fn cells(self, plan: &Plan) -> impl Iterator<Item = &AdaptiveCell> {
        plan.cells.iter().filter(move |cell| shard_of_cell(cell, self.count) == self.number)
    }

    pub fn rows(self, plan: &Plan) -> impl Iterator<Item = &PlannedRow> {
        let assignment = ShardAssignment::new(plan, self.count);
        let rows = plan.rows.iter().enumerate();
        rows.filter(move |(index, row)| assignment.part(*index, row, self).is_some())
            .map(|(_, row)| row)
    }

    /// The jobs of which this shard plays only a part.
    pub(super) fn parts(self, plan: &Plan) -> HashMap<JobId, JobPart> {
        let (assignment, mut parts) = (ShardAssignment::new(plan, self.count), HashMap::new());
        for (index, row) in plan.rows.iter().enumerate() {
            if let (Some(job), Some(part @ JobPart { count: 2.., .. })) =
                (row.job, assignment.part(index, row, self))
            {
                parts.insert(job.id, part);
            }
        }
        parts
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        if let Some((number, count)) = text.split_once('/')
            && let (Ok(number), Ok(count)) = (number.trim().parse(), count.trim().parse())
            && (1..=count).contains(&number)
            && count <= MAX_SHARDS
        {
            return Ok(Self { number, count });
        }
        Err("give I/N, such as 2/8, with I from 1 to N and N at most 100,000".into())
    }
}

/// Cells that share their boards stay together, so that each board is solved once.
fn shard_of_cell(cell: &AdaptiveCell, shards: u32) -> u32 {
    (cell.board_group % shards as usize) as u32 + 1
}

/// Maps rows to shards. It depends only on the plan, so all machines compute the same mapping.
struct ShardAssignment {
    /// The first shard of each row. Further parts of its job go to the following shards,
    /// cyclically.
    first_shards: Vec<u32>,
    /// The number of parts of each job that may be split.
    part_counts: HashMap<JobId, u32>,
}

impl ShardAssignment {
    fn new(plan: &Plan, shards: u32) -> Self {
        let mut large: HashMap<JobId, PlannedJob> = HashMap::new();
        for job in plan.rows.iter().filter_map(|row| row.job).filter(|job| max_parts(job) > 1) {
            large.insert(job.id, job);
        }
        let all_games: u128 = large.values().map(|job| u128::from(job.rolled_games)).sum();
        // A cell needs its jobs' complete results to continue, so they are never split.
        for row in plan.cells.iter().flat_map(|cell| &cell.rows) {
            if let Some(job) = plan.rows[*row].job {
                large.remove(&job.id);
            }
        }
        let mut part_counts: HashMap<JobId, u32> = HashMap::new();
        for job in large.values() {
            let fraction = job.rolled_games as f64 / all_games as f64;
            let wanted = (fraction * f64::from(shards) * PARTS_PER_SHARD).ceil() as u64;
            part_counts.insert(job.id, wanted.min(max_parts(job)).min(shards.into()) as u32);
        }
        Self { first_shards: shards_of_rows(plan, shards), part_counts }
    }

    fn part_count(&self, row: &PlannedRow) -> u32 {
        row.job.and_then(|job| self.part_counts.get(&job.id).copied()).unwrap_or(1)
    }

    /// The part of the row at `index` that `shard` computes, if any.
    fn part(&self, index: usize, row: &PlannedRow, shard: Shard) -> Option<JobPart> {
        let index = (shard.number + shard.count - self.first_shards[index]) % shard.count;
        Some(JobPart { index, count: self.part_count(row) }).filter(|part| part.index < part.count)
    }
}

/// Each part has at least one block.
fn max_parts(job: &PlannedJob) -> u64 {
    job.rolled_games / MAX_GAMES_IN_BLOCK.max(MIN_GAMES_PER_STATE * u64::from(job.states))
}

fn shards_of_rows(plan: &Plan, shards: u32) -> Vec<u32> {
    let mut numbers: Vec<u32> = Vec::with_capacity(plan.rows.len());
    for row in &plan.rows {
        let hash = row.job.map_or(0, |job| job.id.0[0]);
        numbers.push((hash % u64::from(shards)) as u32 + 1);
    }
    for cell in &plan.cells {
        for row in &cell.rows {
            numbers[*row] = shard_of_cell(cell, shards);
        }
    }
    numbers
}

impl PreparedSweep {
    /// The shards that have a job which is not stored, ascending.
    pub(super) fn unfinished_shards(&self, index: &JobIndex, shards: u32) -> Result<Vec<u32>> {
        let mut unfinished: BTreeSet<u32> = BTreeSet::new();
        let assignment = ShardAssignment::new(&self.plan, shards);
        for (row, first_shard) in self.plan.rows.iter().zip(&assignment.first_shards) {
            let Some(job) = &row.job else { continue };
            match self.missing(index, job) {
                Missing::Nothing => {}
                Missing::Exact => _ = unfinished.insert(*first_shard),
                Missing::Everything => {
                    let (checkpoints, count) =
                        (index.blocks.usable(job.id), assignment.part_count(row));
                    for part in (0..count).map(|index| JobPart { index, count }) {
                        if part.unplayed_fraction(&checkpoints) > 0.0 {
                            unfinished.insert((first_shard - 1 + part.index) % shards + 1);
                        }
                    }
                }
            }
        }
        for sampled in
            precision::add_seeds(self, self.plan.cells.iter(), &mut JobTracker::new(self, index))?
        {
            if sampled.state == CellState::Unfinished {
                unfinished.insert(shard_of_cell(sampled.cell, shards));
            }
        }
        Ok(unfinished.into_iter().collect())
    }

    pub(super) fn check_complete(&self, index: &JobIndex, shards: u32) -> Result<()> {
        check_none_unfinished(&self.unfinished_shards(index, shards)?, shards)
    }
}

pub(super) fn check_none_unfinished(numbers: &[u32], shards: u32) -> Result<()> {
    let subject = match numbers.len() {
        0 => return Ok(()),
        1 => "shard",
        _ => "shards",
    };
    Err(Error::failed(format!("{subject} {} of {shards} did not finish", format_ranges(numbers)))
        .hint("submit the sweep again: only the missing jobs are computed"))
}
