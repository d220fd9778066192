//! Runs a sweep from start to end: computes the missing jobs, adds seeds, and writes the tables.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::assemble;
use super::feasible::check_any_row_feasible;
use super::plan::TableRow;
use super::precision::{self, CellState, SampledCell};
use super::prepared::PreparedSweep;
pub use super::schedule::JobCounts;
use super::schedule::{JobTracker, Scheduler, with_background_flush};
use super::shard::Shard;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::{format_integer, format_significant, pluralize, truncate_text};
use crate::experiment::precision::Precision;
use crate::experiment::precision::format_percent;
use crate::job::Job;
use crate::job::cost::rates::SECONDS_PER_ROW;
use crate::store::atomic::StagedFile;
use crate::store::blocks::StoredBlocks;
use crate::store::in_progress;
use crate::store::jobs::{BatchWriter, JobIndex};
use crate::store::layout::{REPORT_PAGE, is_report_file, is_table};
use crate::store::lock::{FolderLock, LockKind};
use crate::store::stamp::{InputHash, Outputs, Stamp, Step};

/// The maximum number of cells named in the warning about reaching `most`.
const MAX_NAMED_CELLS: usize = 6;

/// What a sweep says about its tables. A sweep that reuses them says the same.
#[derive(Serialize, Deserialize)]
pub struct TableFacts {
    /// The numbers of rows from the grid, from added seeds, and at check values.
    pub grid_rows: usize,
    pub added_rows: usize,
    pub check_rows: usize,
    /// How many distinct jobs the rows need, and how many other jobs are stored.
    pub jobs: usize,
    pub unused_jobs: usize,
    pub warnings: Vec<String>,
}

/// A sweep whose tables are written.
pub struct CompletedSweep {
    pub folder: PathBuf,
    pub counts: JobCounts,
    pub tables: TableFacts,
    pub files: Outputs,
    pub removed_report: bool,
    /// Until this is dropped, no other sweep replaces the tables.
    pub lock: FolderLock,
}

impl CompletedSweep {
    pub(super) fn new(
        sweep: &PreparedSweep,
        counts: JobCounts,
        Stamp { outputs: files, value: tables, .. }: Stamp<TableFacts>,
        lock: FolderLock,
    ) -> Self {
        Self { folder: sweep.folder.0.clone(), counts, tables, files, removed_report: false, lock }
    }
}

impl PreparedSweep {
    /// Computes what is missing and writes the tables.
    pub fn run(&self) -> Result<CompletedSweep> {
        if let Some(completed) = self.reuse_tables()? {
            return Ok(completed);
        }
        let mut index = self.open_folder()?;
        let (counts, cells) = self.compute(&mut index, Shard::WHOLE)?;
        self.write_tables(&index, counts, cells)
    }

    /// Computes and stores one shard's jobs, and writes no tables.
    pub fn run_shard(&self, shard: Shard) -> Result<JobCounts> {
        let (counts, _) = self.compute(&mut self.open_folder()?, shard)?;
        Ok(counts)
    }

    /// Writes the tables, or fails if some shard is unfinished. The only computation left is to
    /// merge the parts of large jobs and solve those jobs.
    pub fn assemble(&self, shards: u32) -> Result<CompletedSweep> {
        let mut index = self.open_folder()?;
        self.check_complete(&index, shards)?;
        let (counts, cells) = self.compute(&mut index, Shard::WHOLE)?;
        self.write_tables(&index, counts, cells)
    }

    /// Computes a shard's missing jobs, and adds them to `index`.
    fn compute(
        &self,
        index: &mut JobIndex,
        shard: Shard,
    ) -> Result<(JobCounts, Vec<SampledCell<'_>>)> {
        let writer = BatchWriter::new(&self.folder.jobs_dir());
        let empty_index = JobIndex::default();
        let tracker = JobTracker::new(self, if self.options.fresh { &empty_index } else { index })
            .with_parts(shard.parts(&self.plan));
        let outcome =
            Progress::with_observer(self.options.observer.as_ref(), "computing", |progress| {
                with_background_flush(&writer, &self.options.cancel, || {
                    let mut scheduler = Scheduler::new(tracker, &writer, progress);
                    progress.seconds_per_row.set(if shard.count == 1 {
                        SECONDS_PER_ROW
                    } else {
                        0.0
                    });
                    progress.is_open_ended.store(self.plan.is_open_ended(), Relaxed);
                    scheduler.compute(shard.rows(&self.plan))?;
                    progress.is_open_ended.store(false, Relaxed);
                    let cells =
                        precision::add_seeds(self, shard.cells(&self.plan), &mut scheduler)?;
                    Ok((scheduler.counts(), cells))
                })
            })?;
        index.reserve(outcome.0.computed);
        for file in writer.into_files() {
            index.add(file)?;
        }
        Ok(outcome)
    }

    fn write_tables(
        &self,
        index: &JobIndex,
        counts: JobCounts,
        cells: Vec<SampledCell<'_>>,
    ) -> Result<CompletedSweep> {
        if let Err(error) = check_any_row_feasible(&self.experiment, &self.plan, index) {
            return in_progress::unmark(&self.folder.0).and(Err(error));
        }
        let mut warnings: Vec<String> = self.exhausted_cell_warnings(&cells)?;
        for checkpoint in StoredBlocks::list(&self.folder.jobs_dir())?.all() {
            if index.coverage(checkpoint.job).is_some() {
                checkpoint.remove(&self.folder.jobs_dir());
            }
        }
        let rows = precision::all_rows(self, cells);
        let (swept, checks) =
            rows.split_at(rows.partition_point(|row| !self.experiment.is_check(row.point)));
        let added_rows = swept.iter().filter(|row| row.variant.added_seed.is_some()).count();
        warnings.extend(self.infeasible_row_warning(swept)?);
        let files = assemble::stage_tables(self, index, &rows, &mut warnings)?;
        for warning in &warnings {
            self.options.observer.warning(warning);
        }
        let jobs = counts.reused + counts.computed;
        let facts = TableFacts {
            grid_rows: swept.len() - added_rows,
            added_rows,
            check_rows: checks.len(),
            jobs,
            unused_jobs: index.job_count().saturating_sub(jobs),
            warnings,
        };
        let inputs = self.table_inputs(index.paths())?;
        let lock = LockKind::Report.exclusive(&self.folder.0);
        self.publish_tables(files, inputs, facts, counts, lock)
    }

    /// Replaces the tables, and removes the old report, which would not describe them.
    pub(super) fn publish_tables(
        &self,
        files: Vec<StagedFile>,
        inputs: InputHash,
        facts: TableFacts,
        counts: JobCounts,
        lock: FolderLock,
    ) -> Result<CompletedSweep> {
        let folder = &self.folder.0;
        let published = self.publisher().publish(files, |it| is_table(it) || is_report_file(it))?;
        in_progress::unmark(folder)?;
        if !self.options.has_report && folder.join(REPORT_PAGE).exists() {
            self.publisher().warn_file_kept(REPORT_PAGE);
        }
        let stamp = Stamp { inputs, outputs: published.outputs, value: facts };
        stamp.save(folder, Step::Tables)?;
        Ok(CompletedSweep {
            removed_report: published.removed.iter().any(|name| is_report_file(name)),
            ..CompletedSweep::new(self, counts, stamp, lock)
        })
    }

    fn exhausted_cell_warnings(&self, cells: &[SampledCell<'_>]) -> Result<Vec<String>> {
        // Cases and check cells can each have their own target.
        let mut groups: Vec<(Precision, Vec<&SampledCell<'_>>)> = Vec::new();
        for sampled in cells.iter().filter(|cell| cell.state == CellState::Exhausted) {
            let Some(precision) = sampled.cell.precision else { continue };
            match groups.iter_mut().find(|(target, _)| *target == precision) {
                Some((_, group)) => group.push(sampled),
                None => groups.push((precision, vec![sampled])),
            }
        }
        groups
            .iter()
            .map(|(precision, group)| self.missed_target_warning(*precision, group))
            .collect()
    }

    fn missed_target_warning(
        &self,
        precision: Precision,
        exhausted: &[&SampledCell<'_>],
    ) -> Result<String> {
        let mut names: Vec<String> = Vec::new();
        for sampled in exhausted.iter().take(MAX_NAMED_CELLS) {
            let row = &self.plan.rows[sampled.cell.rows[0]];
            let name = self.experiment.describe_cell(row.point, &row.point(&self.experiment)?);
            names.push(
                match sampled.relative_half_width().filter(|half_width| half_width.is_finite()) {
                    Some(half_width) => {
                        format!("{name} (±{}%)", format_significant(100.0 * half_width, 2))
                    }
                    None => format!("{name} (no finite interval)"),
                },
            );
        }
        if exhausted.len() > names.len() {
            names.push(format!("and {} more", format_integer(exhausted.len() - names.len())));
        }
        Ok(format!(
            "{} reached `most`, {}, before a precision of ±{}: {}. Raise `most` to continue.",
            pluralize(exhausted.len(), "cell"),
            pluralize(precision.max_seeds, "seed"),
            format_percent(precision.relative_error),
            names.join("; "),
        ))
    }

    fn infeasible_row_warning(&self, rows: &[TableRow]) -> Result<Option<String>> {
        let infeasible = || rows.iter().filter(|row| row.job.is_none());
        if let Some(first) = infeasible().next()
            && let Err(error) = Job::new(&first.point(&self.experiment)?.settings)
        {
            let count = infeasible().count();
            return Ok(Some(format!(
                "{} of {} {} infeasible; in the first, {}",
                format_integer(count),
                pluralize(rows.len(), "row"),
                if count == 1 { "is" } else { "are" },
                truncate_text(error.message(), 300),
            )));
        }
        Ok(None)
    }
}
