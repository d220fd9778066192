//! Stored jobs → the tables, in grid order and in bounded memory.

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::PreparedSweep;
use super::plan::PlannedRow;
use crate::base::error::{Error, Result};
use crate::experiment::{Experiment, Lengths};
use crate::games;
use crate::job::Job;
use crate::model::simulation::JobId;
use crate::store::jobs::Index;
use crate::store::record::Record;
use crate::store::summary::summary_row;
use crate::store::tables::{GridShape, Rows, Tables};

/// Stored bytes that are read at once, counting a row's own cells as `ROW_BYTES`.
const BYTES_AT_ONCE: u64 = 8 << 20;
const ROW_BYTES: u64 = 1000;

pub fn write_tables(sweep: &PreparedSweep, index: &Index) -> Result<()> {
    let PreparedSweep { experiment, plan, folder, options } = sweep;
    let mut hasher = Xxh3::new();
    plan.rows.iter().flat_map(|row| row.job.0).for_each(|half| hasher.update(&half.to_le_bytes()));
    let mut tables = Tables::new(folder, experiment, &GridShape::of(experiment, hasher.digest()))?;
    let mut rest: &[PlannedRow] = &plan.rows;
    while !rest.is_empty() {
        options.stop.check()?;
        let mut bytes: u64 = 0;
        let is_full = |row: &PlannedRow| {
            bytes += ROW_BYTES + index.get(row.job).map_or(0, |entry| entry.bytes.into());
            bytes > BYTES_AT_ONCE
        };
        let (chunk, later) =
            rest.split_at(rest.iter().position(is_full).map_or(rest.len(), |last| last + 1));
        let records = index.read(&chunk.iter().map(|row| row.job).collect::<Vec<JobId>>())?;
        let rows: Vec<Rows> = chunk
            .par_iter()
            .zip(records)
            .map(|(row, record)| rows_of(experiment, row, record))
            .collect::<Result<_>>()?;
        rows.into_iter().try_for_each(|rows| tables.push(rows))?;
        rest = later;
    }
    tables.publish(folder, experiment)
}

fn rows_of(experiment: &Experiment, row: &PlannedRow, record: Option<Record>) -> Result<Rows> {
    let point = row.point(experiment)?;
    let job = match Job::new(&point.settings) {
        Ok(job) => job,
        Err(why) => {
            let summary = summary_row(&point, row.job, &[], Err(why.message()), &experiment.over);
            return Ok(Rows { summary, lengths: Vec::new(), side: Vec::new() });
        }
    };
    let record = record.ok_or_else(|| {
        Error::failed(format!("the job {} has gone from the store", row.job))
            .hint("run the sweep again")
    })?;
    let has_lengths = row.is_first && experiment.lengths != Lengths::None;
    Ok(Rows {
        summary: summary_row(&point, row.job, &job.rules.features(), Ok(&record), &experiment.over),
        lengths: if has_lengths {
            record.lengths(experiment.lengths == Lengths::All)
        } else {
            Vec::new()
        },
        side: if row.is_first {
            games::side_tables().map(|table| job.rules.side_rows(table)).collect()
        } else {
            Vec::new()
        },
    })
}
