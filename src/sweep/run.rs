//! A sweep from start to end: compute what is missing, add seeds, and write the tables.

use std::sync::atomic::Ordering::Relaxed;

use super::assemble;
use super::cells::{self, CellState, GrownCell};
use super::plan::PlannedRow;
use super::prepared::PreparedSweep;
pub use super::schedule::Counts;
use super::schedule::{Ledger, Scheduler, while_flushing};
use super::shard::Shard;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::words::{counted, grouped, shorten, significant};
use crate::experiment::precision::percent;
use crate::job::Job;
use crate::store::blocks::StoredBlocks;
use crate::store::jobs::{BatchWriter, Index};
use crate::store::layout::{PAGE, is_of_report, is_table};
use crate::store::lock::{FolderLock, Lock};

/// The warning about cells that stop at `most` names so many of them.
const NAMED_CELLS: usize = 6;

/// Roughly what a row takes to write, on a thread or two.
const SECONDS_A_ROW: f64 = 30e-6;

/// A sweep whose tables are written.
pub struct Swept {
    pub counts: Counts,
    /// The rows of the grid, of the seeds that were added to it, and at check values.
    pub grid_rows: usize,
    pub added_rows: usize,
    pub check_rows: usize,
    /// How many stored jobs no row of this grid needs.
    pub outside: usize,
    pub removed_report: bool,
    /// Until this is dropped, no other sweep replaces the tables.
    pub turn: FolderLock,
}

impl PreparedSweep {
    /// Computes what is missing and writes the tables.
    pub fn run(&self) -> Result<Swept> {
        let mut index = self.open()?;
        let (counts, cells) = self.compute(&mut index, Shard::WHOLE)?;
        self.write_tables(&index, counts, cells)
    }

    /// Computes and stores one shard's jobs, and writes no tables.
    pub fn run_shard(&self, shard: Shard) -> Result<Counts> {
        let (counts, _) = self.compute(&mut self.open()?, shard)?;
        Ok(counts)
    }

    /// Writes the tables if all the shards have stored their work. It only joins the parts of
    /// large jobs, and solves those.
    pub fn assemble(&self, shards: u32) -> Result<Swept> {
        let mut index = self.open()?;
        self.check_complete(&index, shards)?;
        let (counts, cells) = self.compute(&mut index, Shard::WHOLE)?;
        self.write_tables(&index, counts, cells)
    }

    /// Afterwards the index has the new jobs too.
    fn compute(&self, index: &mut Index, shard: Shard) -> Result<(Counts, Vec<GrownCell<'_>>)> {
        let writer = BatchWriter::new(&self.folder.jobs());
        let nothing = Index::default();
        let ledger = Ledger::new(self, if self.options.fresh { &nothing } else { index })
            .with_parts(shard.parts(&self.plan));
        let outcome = Progress::watched(self.options.observer.as_ref(), "computing", |progress| {
            while_flushing(&writer, &self.options.stop, || {
                let mut scheduler = Scheduler::new(ledger, &writer, progress);
                progress.seconds_a_row.set(if shard.of == 1 { SECONDS_A_ROW } else { 0.0 });
                progress.is_open_ended.store(self.plan.is_open_ended(), Relaxed);
                scheduler.compute(shard.rows(&self.plan))?;
                progress.is_open_ended.store(false, Relaxed);
                let cells = cells::grow(self, shard.cells(&self.plan), &mut scheduler)?;
                Ok((scheduler.counts(), cells))
            })
        })?;
        for file in writer.into_files() {
            index.add(file)?;
        }
        Ok(outcome)
    }

    fn write_tables(
        &self,
        index: &Index,
        counts: Counts,
        cells: Vec<GrownCell<'_>>,
    ) -> Result<Swept> {
        super::feasible::check_some_row(&self.experiment, &self.plan, index)?;
        self.warn_of_exhausted(&cells)?;
        for stretch in StoredBlocks::list(&self.folder.jobs())?.all() {
            if index.coverage(stretch.job).is_some() {
                stretch.remove(&self.folder.jobs());
            }
        }
        let rows = cells::all_rows(self, cells);
        let (swept, checks) =
            rows.split_at(rows.partition_point(|row| !self.experiment.is_check(row.point)));
        let added_rows = swept.iter().filter(|row| row.variant.added_seed.is_some()).count();
        self.warn_of_infeasible(swept)?;
        let files = assemble::tables(self, index, &rows)?;
        let turn = Lock::Report.exclusive(&self.folder.0);
        // No report may stand beside tables that it does not describe.
        let removed = self.publisher().publish(files, |it| is_table(it) || is_of_report(it))?;
        if !self.options.has_report && self.folder.0.join(PAGE).exists() {
            self.publisher().warn_of_kept(PAGE);
        }
        Ok(Swept {
            removed_report: removed.iter().any(|name| is_of_report(name)),
            counts,
            grid_rows: swept.len() - added_rows,
            added_rows,
            check_rows: checks.len(),
            outside: index.job_count().saturating_sub(counts.reused + counts.computed),
            turn,
        })
    }

    fn warn_of_exhausted(&self, cells: &[GrownCell<'_>]) -> Result<()> {
        let exhausted: Vec<&GrownCell<'_>> =
            cells.iter().filter(|cell| cell.state == CellState::Exhausted).collect();
        let precisions = exhausted.iter().filter_map(|grown| grown.cell.precision);
        let Some(precision) = precisions.min_by(|a, b| a.share.total_cmp(&b.share)) else {
            return Ok(());
        };
        let mut names: Vec<String> = Vec::new();
        for grown in exhausted.iter().take(NAMED_CELLS) {
            let row = &self.plan.rows[grown.cell.rows[0]];
            let name = self.experiment.describe_cell(row.point, &row.point(&self.experiment)?);
            names.push(match grown.reach().filter(|reach| reach.is_finite()) {
                Some(reach) => format!("{name} (±{}%)", significant(100.0 * reach, 2)),
                None => format!("{name} (no finite interval)"),
            });
        }
        if exhausted.len() > names.len() {
            names.push(format!("and {} more", grouped(exhausted.len() - names.len())));
        }
        self.options.observer.warning(&format!(
            "{} stopped at `most`, {}, short of ±{}: {}. Raise `most` to go on.",
            counted(exhausted.len(), "cell"),
            counted(precision.most, "seed"),
            percent(precision.share),
            names.join("; "),
        ));
        Ok(())
    }

    fn warn_of_infeasible(&self, rows: &[PlannedRow]) -> Result<()> {
        let infeasible = || rows.iter().filter(|row| row.job.is_none());
        if let Some(first) = infeasible().next()
            && let Err(why) = Job::new(&first.point(&self.experiment)?.settings)
        {
            let count = infeasible().count();
            self.options.observer.warning(&format!(
                "{} of {} {} infeasible; in the first, {}",
                grouped(count),
                counted(rows.len(), "row"),
                if count == 1 { "is" } else { "are" },
                shorten(why.message(), 300),
            ));
        }
        Ok(())
    }
}
