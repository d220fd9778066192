//! Skips a sweep whose tables are up to date: the program, the experiment and the stored jobs are
//! the same as when the tables were written, and the tables are intact.

use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;

use super::prepared::PreparedSweep;
use super::run::{CompletedSweep, TableFacts};
use super::schedule::JobCounts;
use crate::base::error::{IoContext, Result};
use crate::games::game_file_texts;
use crate::store::blocks::StoredBlocks;
use crate::store::fingerprint::Fingerprint;
use crate::store::folder::frozen_files;
use crate::store::layout::{EXPERIMENT, EXPERIMENT_KEY, is_table};
use crate::store::lock::LockKind;
use crate::store::stamp::{InputHash, Stamp, Step};
use crate::store::{footer, in_progress, jobs};

impl PreparedSweep {
    /// A hash of everything that the rows of the tables depend on, given the files of stored jobs.
    pub(super) fn table_inputs(&self, mut job_files: Vec<PathBuf>) -> Result<InputHash> {
        job_files.sort();
        let jobs: Vec<Option<Fingerprint>> =
            job_files.par_iter().map(|path| Fingerprint::of_file(path).ok()).collect();
        let experiment = &self.experiment;
        // The text of a game that is built in is not among the attached files.
        let games = game_file_texts(&experiment.scope.catalog);
        Ok(InputHash::of(&(
            experiment.text_without_presentation()?,
            experiment.check_detail as u8,
            experiment.attached_files(),
            games,
            jobs,
        )))
    }

    /// `None` if the tables must be built.
    pub(super) fn reuse_tables(&self) -> Result<Option<CompletedSweep>> {
        let (folder, jobs_dir) = (&self.folder.0, self.folder.jobs_dir());
        self.folder.create()?;
        if self.options.fresh || self.has_checkpoints()? {
            return Ok(None);
        }
        let inputs = self.table_inputs(jobs::list(&jobs_dir)?)?;
        let Some(stamp) = Stamp::<TableFacts>::load(folder, Step::Tables, inputs) else {
            return Ok(None);
        };
        let lock = LockKind::Report.exclusive(folder);
        if !stamp.has_intact_outputs(folder) {
            return Ok(None);
        }
        self.folder.claim(&self.experiment, self.publisher())?;
        for warning in &stamp.value.warnings {
            self.options.observer.warning(warning);
        }
        let counts = JobCounts { reused: stamp.value.jobs, ..JobCounts::default() };
        let path = folder.join(EXPERIMENT);
        let old = fs::read_to_string(&path).io_context("read", &path)?;
        let new = self.experiment.frozen_text()?;
        if old == new {
            in_progress::unmark(folder)?;
            return Ok(Some(CompletedSweep::new(self, counts, stamp, lock)));
        }
        // Only comments or the presentation have changed, but the tables contain the whole text.
        let tables =
            stamp.outputs.par_iter().filter(|(name, _)| is_table(name)).map(|(name, _)| {
                footer::replace_metadata(&folder.join(name), EXPERIMENT_KEY, &old, &new)
            });
        let mut files = frozen_files(folder, &self.experiment)?;
        files.extend(tables.collect::<Result<Vec<_>>>()?);
        self.publish_tables(files, inputs, stamp.value, counts, lock).map(Some)
    }

    /// Whether some job has stored blocks, which would replace its record if they are complete.
    fn has_checkpoints(&self) -> Result<bool> {
        let blocks = StoredBlocks::list(&self.folder.jobs_dir())?;
        let mut jobs = self.plan.rows.iter().filter_map(|row| row.job);
        Ok(jobs.any(|job| !blocks.usable(job.id).is_empty()))
    }
}
