//! Builds the result tables from the stored jobs, in row order and in bounded memory.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::plan::TableRow;
use super::prepared::PreparedSweep;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::text::{format_significant, pluralize};
use crate::columns::ColumnId;
use crate::experiment::Experiment;
use crate::experiment::outputs::Lengths;
use crate::experiment::scope::Variable;
use crate::games;
use crate::job::record::Record;
use crate::job::row::RowSource;
use crate::job::{Job, id, named_values};
use crate::model::simulation::JobId;
use crate::store::atomic::StagedFile;
use crate::store::folder::frozen_files;
use crate::store::jobs::JobIndex;
use crate::store::layout::GridShape;
use crate::store::tables::{RowValues, TableWriters};

/// The number of stored bytes read at once, counting `ROW_BYTES` for each row's own values.
const CHUNK_BYTES: u64 = 4 << 20;
const ROW_BYTES: u64 = 2000;

/// The reference case's expected lengths, by [`Experiment::pairing_key`].
type ReferenceLengths = HashMap<u128, f64>;

/// Writes the tables without publishing them, so a failure leaves the previous tables intact.
pub fn stage_tables(
    sweep: &PreparedSweep,
    index: &JobIndex,
    rows: &[TableRow],
    warnings: &mut Vec<String>,
) -> Result<Vec<StagedFile>> {
    let PreparedSweep { experiment, folder, options, .. } = sweep;
    let (text, shape) = (experiment.frozen_text()?, grid_shape(experiment, rows));
    let mut tables = TableWriters::new(
        &folder.0,
        sweep.layout.columns(),
        text,
        &experiment.scope.catalog,
        &shape,
    )?;
    let references = reference_lengths(experiment, index, rows)?;
    let mut seen: HashSet<JobId> = HashSet::with_capacity(rows.len());
    let mut unlisted: Vec<f64> = Vec::new();
    Progress::with_observer(options.observer.as_ref(), "writing the tables", |progress| {
        progress.work.set(rows.len() as f64);
        let mut built: Vec<RowValues> = Vec::new();
        for chunk in chunks(index, rows) {
            options.cancel.check()?;
            // One thread writes the previous chunk while the others build the next.
            let earlier = std::mem::take(&mut built);
            let (written, next) = rayon::join(
                || tables.push(earlier),
                || build_chunk(sweep, index, chunk, &mut seen, &references),
            );
            written?;
            built = next?;
            unlisted.extend(built.iter().filter_map(|rows| rows.p_unlisted));
            progress.work_done.add(chunk.len() as f64);
        }
        tables.push(built)
    })?;
    if let Some(max_unlisted) = unlisted.iter().copied().reduce(f64::max) {
        warnings.push(format!(
            "the lengths of {} are too many to list in full: up to {}% of a job's probability is omitted",
            pluralize(unlisted.len(), "job"),
            format_significant(100.0 * max_unlisted, 2)
        ));
    }
    let mut files = frozen_files(&folder.0, experiment)?;
    files.extend(tables.finish()?);
    Ok(files)
}

/// `seen` contains the jobs of the earlier rows.
fn build_chunk(
    sweep: &PreparedSweep,
    index: &JobIndex,
    rows: &[TableRow],
    seen: &mut HashSet<JobId>,
    references: &ReferenceLengths,
) -> Result<Vec<RowValues>> {
    let mut sources: Vec<(&TableRow, Option<Record>, bool)> = Vec::new();
    for (row, record) in rows.iter().zip(read_records(index, rows)?) {
        let has_details = !sweep.experiment.is_check(row.point);
        sources.push((row, record, has_details && row.job.is_some_and(|job| seen.insert(job))));
    }
    sources
        .into_par_iter()
        .map(|(row, record, is_first)| table_rows(sweep, row, record, is_first, references))
        .collect()
}

fn grid_shape(experiment: &Experiment, rows: &[TableRow]) -> GridShape {
    let mut hasher = Xxh3::new();
    for row in rows {
        for half in row.job.map_or([0; 2], |job| job.0) {
            hasher.update(&half.to_le_bytes());
        }
    }
    let mut shape = GridShape {
        jobs_hash: format!("{:016x}", hasher.digest()),
        precision: experiment.precision(),
        relative_to: experiment.outputs.relative_to.clone(),
        side_tables: games::side_tables().map(|table| table.name.to_owned()).collect(),
        ..GridShape::default()
    };
    for axis in experiment.axes() {
        let name = match axis.variable {
            Variable::Param(_) => axis.name.clone(),
            Variable::Var(_) => ColumnId::Var(axis.name.clone()).name(),
        };
        let is_swept = axis.count > 1 || experiment.precision_of(axis).is_some();
        let list = if is_swept { &mut shape.swept } else { &mut shape.drawn };
        if (is_swept || axis.is_random()) && !list.contains(&name) {
            list.push(name.clone());
        }
        if !experiment.checks_of(axis).is_empty() && !shape.checked.contains(&name) {
            shape.checked.push(name);
        }
    }
    shape
}

fn chunks<'a>(index: &JobIndex, rows: &'a [TableRow]) -> Vec<&'a [TableRow]> {
    let mut chunks: Vec<&[TableRow]> = Vec::new();
    let (mut start, mut bytes): (usize, u64) = (0, 0);
    for (position, row) in rows.iter().enumerate() {
        bytes += ROW_BYTES + u64::from(row.job.map_or(0, |job| index.record_size(job)));
        if bytes > CHUNK_BYTES || position + 1 == rows.len() {
            chunks.push(&rows[start..=position]);
            (start, bytes) = (position + 1, 0);
        }
    }
    chunks
}

/// A record for each row, or `None` where it is infeasible.
fn read_records(index: &JobIndex, rows: &[TableRow]) -> Result<Vec<Option<Record>>> {
    let jobs: Vec<JobId> = rows.iter().filter_map(|row| row.job).collect();
    let mut stored = index.read(&jobs)?.into_iter();
    let mut records: Vec<Option<Record>> = Vec::with_capacity(rows.len());
    for row in rows {
        let Some(job) = row.job else {
            records.push(None);
            continue;
        };
        let record = stored.next().flatten().ok_or_else(|| {
            Error::failed(format!("the job {job} is missing from the store"))
                .hint("run the sweep again")
        })?;
        records.push(Some(record));
    }
    Ok(records)
}

fn reference_lengths(
    experiment: &Experiment,
    index: &JobIndex,
    rows: &[TableRow],
) -> Result<ReferenceLengths> {
    let reference_rows: Vec<TableRow> =
        rows.iter().copied().filter(|row| experiment.is_in_reference_case(row.point)).collect();
    let mut references = ReferenceLengths::new();
    for chunk in chunks(index, &reference_rows) {
        for (row, record) in chunk.iter().zip(read_records(index, chunk)?) {
            if let Some(length) = record.and_then(|record| record.expected_length())
                && let Some(key) = experiment.pairing_key(&row.point(experiment)?)
            {
                references.insert(key, length);
            }
        }
    }
    Ok(references)
}

/// `is_first` is true if no earlier row has this job.
fn table_rows(
    sweep: &PreparedSweep,
    row: &TableRow,
    mut record: Option<Record>,
    is_first: bool,
    references: &ReferenceLengths,
) -> Result<RowValues> {
    let experiment = &sweep.experiment;
    let point = row.point(experiment)?;
    let job = Job::for_point(&point);
    // Records from earlier releases lack the token's state count.
    if let (Ok(job), Some(record)) = (&job, &mut record)
        && let Some(rules) = job.rules.as_tabular()
        && !job.simulation.seating.bump
        && record.state_count().is_none()
    {
        record.exact.named_values.push(named_values::states(rules.table().reachable().len()));
    }
    let (id, features, outcome) = match (&job, &record) {
        (Ok(job), Some(record)) => (job.id(), job.rules.features(), Ok(record)),
        (Err(error), _) => {
            (id::infeasible_job_id(&point.settings), Vec::new(), Err(error.message()))
        }
        (Ok(_), None) => unreachable!("a row that was planned as infeasible stays so"),
    };
    let summary = sweep.layout.row(&RowSource {
        point: &point,
        job: id,
        features: &features,
        outcome,
        is_added: row.variant.added_seed.is_some(),
        reference: experiment.pairing_key(&point).and_then(|key| references.get(&key).copied()),
    });
    let is_check = experiment.is_check(row.point);
    let mut rows = RowValues { summary, is_check, ..RowValues::default() };
    if let (Ok(job), Some(record), true) = (&job, &record, is_first) {
        rows.scores = record.scores();
        rows.side = games::side_tables().map(|table| job.rules.side_rows(table)).collect();
        if experiment.outputs.lengths != Lengths::None {
            let is_full = experiment.outputs.lengths == Lengths::All;
            rows.lengths = record.lengths(is_full);
            rows.p_unlisted = is_full.then(|| record.omitted_probability(&rows.lengths)).flatten();
        }
    }
    Ok(rows)
}
