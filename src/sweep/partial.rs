//! The results so far of a sweep that is running or was interrupted. Its tables are built from the
//! stored jobs, in a temporary folder.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::plan::{Plan, PlannedRow, TableRow};
use super::precision::{JobSummary, SummarySource};
use super::prepared::{Options, PreparedSweep};
use super::schedule::JobTracker;
use super::{assemble, precision};
use crate::base::cancel::CancelToken;
use crate::base::error::{IoContext, Result};
use crate::base::progress::{Observer, Progress, Silent};
use crate::base::source::Source;
use crate::engine::roll::Kernel;
use crate::experiment::Experiment;
use crate::job::record::Missing;
use crate::job::row::SummaryLayout;
use crate::model::simulation::JobId;
use crate::store::folder::ResultsFolder;
use crate::store::in_progress::{self, FrozenTexts};
use crate::store::jobs::JobIndex;
use crate::store::layout::{EXPERIMENT, SUMMARY};
use crate::store::results::{Completion, Results, find_folder};

/// Reads summaries from the store, and notes the jobs that it lacks.
struct StoredJobs<'a> {
    tracker: JobTracker<'a>,
    missing: HashSet<JobId>,
}

impl SummarySource for StoredJobs<'_> {
    fn summaries(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<JobSummary>>> {
        let summaries = self.tracker.summaries(rows)?;
        let lacking = rows.iter().zip(&summaries).filter(|(_, summary)| summary.is_none());
        self.missing.extend(lacking.filter_map(|(row, _)| Some(row.job?.id)));
        Ok(summaries)
    }
}

/// Opens the results of a folder's latest sweep, even if it has not finished. The path of a summary
/// always means that table.
pub fn open_latest(
    wanted: &Path,
    observer: &dyn Observer,
    cancel: &CancelToken,
) -> Result<Results> {
    let folder = find_folder(wanted)?;
    let Some(texts) = in_progress::read(&folder).filter(|_| !wanted.ends_with(SUMMARY)) else {
        return Results::open(&folder);
    };
    let partial = Progress::with_observer(observer, "reading the stored jobs", |_| {
        build(&folder, &texts, cancel)
    })?;
    if let Some(partial) = partial {
        return Ok(partial);
    }
    let earlier = Results::open(&folder)?;
    observer.warning("the latest sweep has stored no job yet, so these are the earlier results");
    Ok(earlier)
}

/// `None` if no job of the grid is stored.
fn build(folder: &Path, texts: &FrozenTexts, cancel: &CancelToken) -> Result<Option<Results>> {
    let scratch = tempfile::tempdir().io_context("write in", &std::env::temp_dir())?;
    let sweep = prepare(scratch.path(), texts, cancel)?;
    let index = JobIndex::load(&ResultsFolder(folder.to_owned()).jobs_dir())?;
    let mut stored =
        StoredJobs { tracker: JobTracker::new(&sweep, &index), missing: HashSet::new() };
    let planned = sweep.plan.rows.iter().filter_map(|row| row.job);
    let missing = planned.filter(|job| sweep.missing(&index, job) != Missing::Nothing);
    stored.missing.extend(missing.map(|job| job.id));
    let cells = precision::add_seeds(&sweep, sweep.plan.cells.iter(), &mut stored)?;
    let mut rows: Vec<TableRow> = precision::all_rows(&sweep, cells);
    let completion = keep_stored_rows(&sweep.experiment, &stored.missing, &mut rows);
    if completion.stored_rows == 0 {
        return Ok(None);
    }
    for file in assemble::stage_tables(&sweep, &index, &rows, &mut Vec::new())? {
        file.publish()?;
    }
    // The tables stay open, so they can still be read when their folder is removed.
    let mut results = Results::open(scratch.path())?;
    let name = folder.join(EXPERIMENT).display().to_string();
    results.experiment = Source::new(name, &results.experiment.text);
    (results.folder, results.completion) = (folder.to_owned(), Some(completion));
    Ok(Some(results))
}

/// Plans the frozen experiment, as a sweep whose results folder is `scratch`.
fn prepare(scratch: &Path, texts: &FrozenTexts, cancel: &CancelToken) -> Result<PreparedSweep> {
    for (name, text) in texts {
        let path = scratch.join(name);
        fs::create_dir_all(path.parent().unwrap_or(scratch)).io_context("write", &path)?;
        fs::write(&path, text).io_context("write", &path)?;
    }
    let experiment = Experiment::load(&scratch.join(EXPERIMENT), None, Vec::new(), &[])?;
    Ok(PreparedSweep {
        layout: SummaryLayout::of(&experiment)?,
        plan: Plan::new(&experiment, cancel, &Progress::default())?,
        experiment,
        folder: ResultsFolder(scratch.to_owned()),
        options: Options {
            fresh: false,
            replace: false,
            has_report: false,
            kernel: Kernel::current(),
            cancel: cancel.clone(),
            // The sweep itself reports its warnings.
            observer: Arc::new(Silent),
        },
        explorations: Default::default(),
    })
}

/// Removes the rows that are not stored, and those of incomplete check cells, which serve only for
/// findings.
fn keep_stored_rows(
    experiment: &Experiment,
    missing: &HashSet<JobId>,
    rows: &mut Vec<TableRow>,
) -> Completion {
    let is_stored = |row: &TableRow| row.job.is_none_or(|job| !missing.contains(&job));
    let cell_of = |row: &TableRow| experiment.place_in_cell(row.point).first_point;
    let count_grid_rows = |rows: &[TableRow]| {
        let swept = rows.iter().filter(|row| !experiment.is_check(row.point));
        swept.filter(|row| row.job.is_some() && row.variant.added_seed.is_none()).count()
    };
    let mut is_complete: HashMap<u32, bool> = HashMap::new();
    for row in rows.iter().filter(|row| row.job.is_some()) {
        *is_complete.entry(cell_of(row)).or_insert(true) &= is_stored(row);
    }
    let grid_rows = count_grid_rows(rows);
    // A cell whose rows are all infeasible has nothing to wait for, and is not counted.
    let is_cell_complete = |row: &TableRow| is_complete.get(&cell_of(row)) != Some(&false);
    rows.retain(|row| {
        if experiment.is_check(row.point) { is_cell_complete(row) } else { is_stored(row) }
    });
    let count_cells = |is_check: bool, wanted: bool| {
        let cells =
            is_complete.iter().filter(|(point, _)| experiment.is_check(**point) == is_check);
        cells.filter(|(_, is_complete)| **is_complete == wanted).count()
    };
    Completion {
        stored_rows: count_grid_rows(rows),
        grid_rows,
        complete_cells: count_cells(false, true),
        cells: count_cells(false, true) + count_cells(false, false),
        incomplete_check_cells: count_cells(true, false),
        is_cell_complete: rows.iter().map(is_cell_complete).collect(),
    }
}
