//! Splitting a sweep's work: cells are dealt out whole, and other jobs go by their hash.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::cells::{self, CellState};
use super::plan::{Cell, Plan, PlannedRow};
use super::prepared::PreparedSweep;
use super::schedule::Ledger;
use crate::base::error::{Error, Result};
use crate::base::words::runs;
use crate::job::record::Missing;
use crate::store::jobs::Index;

pub const MAX_SHARDS: u32 = 100_000;

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// Shards are numbered from 1.
    pub number: u32,
    pub of: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, of: 1 };

    pub fn cells(self, plan: &Plan) -> impl Iterator<Item = &Cell> {
        plan.cells.iter().filter(move |cell| shard_of_cell(cell, self.of) == self.number)
    }

    pub fn rows(self, plan: &Plan) -> impl Iterator<Item = &PlannedRow> {
        let shards = shards_of_rows(plan, self.of);
        plan.rows.iter().zip(shards).filter(move |(_, it)| *it == self.number).map(|(row, _)| row)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        if let Some((number, of)) = text.split_once('/')
            && let (Ok(number), Ok(of)) = (number.trim().parse(), of.trim().parse())
            && (1..=of).contains(&number)
            && of <= MAX_SHARDS
        {
            return Ok(Self { number, of });
        }
        Err("give I/N, such as 2/8, with I from 1 to N and N at most 100,000".into())
    }
}

/// Cells that share their boards stay together, so that each board is solved once.
fn shard_of_cell(cell: &Cell, shards: u32) -> u32 {
    (cell.boards % shards as usize) as u32 + 1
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
    pub(super) fn unfinished_shards(&self, index: &Index, shards: u32) -> Result<Vec<u32>> {
        let mut unfinished: BTreeSet<u32> = BTreeSet::new();
        for (row, shard) in self.plan.rows.iter().zip(shards_of_rows(&self.plan, shards)) {
            if row.job.is_some_and(|job| self.missing(index, &job) != Missing::Nothing) {
                unfinished.insert(shard);
            }
        }
        for grown in cells::grow(self, self.plan.cells.iter(), &mut Ledger::new(self, index))? {
            if grown.state == CellState::Unfinished {
                unfinished.insert(shard_of_cell(grown.cell, shards));
            }
        }
        Ok(unfinished.into_iter().collect())
    }

    pub(super) fn check_complete(&self, index: &Index, shards: u32) -> Result<()> {
        check_none_unfinished(&self.unfinished_shards(index, shards)?, shards)
    }
}

pub(super) fn check_none_unfinished(numbers: &[u32], shards: u32) -> Result<()> {
    let subject = match numbers.len() {
        0 => return Ok(()),
        1 => "shard",
        _ => "shards",
    };
    Err(Error::failed(format!("{subject} {} of {shards} did not finish", runs(numbers)))
        .hint("submit the sweep again: only the missing jobs are computed"))
}
