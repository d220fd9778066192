//! Locates, creates and claims a sweep's results folder, and checks that it may be written.

use std::path::{Path, PathBuf};

use super::atomic::{self, PendingFile, StagedFile};
use super::fingerprint::Fingerprint;
use super::in_progress::FrozenTexts;
use super::layout::{
    CHECK_SUMMARY, EXPERIMENT, JOBS, OWNER, PLOTS, REPORT_PAGE, REPORT_TABLES, SCORES, SUMMARY,
    check_format, sweep_tables,
};
use super::lock::LockKind;
use super::manifest::{PlannedFile, Publisher};
use super::owner::Owner;
use super::parquet::Reader;
use crate::base::error::{Error, IoContext, Result};
use crate::experiment::Experiment;
use crate::games;

#[derive(Clone, Debug)]
pub struct ResultsFolder(pub PathBuf);

impl ResultsFolder {
    /// If `experiment` is the frozen copy in a results folder, returns that folder's parent and
    /// name, unless `out` is a different parent. The folder may have been moved or renamed.
    pub fn containing(experiment: &Path, out: Option<&Path>) -> Option<(PathBuf, String)> {
        let folder = experiment.canonicalize().ok()?.parent()?.to_owned();
        if !experiment.ends_with(EXPERIMENT) || Owner::read(&folder).ok()?.is_none() {
            return None;
        }
        let is_parent = |path: &&Path| path.canonicalize().ok().as_deref() == folder.parent();
        let parent = match out {
            Some(out) => Some(out).filter(is_parent)?,
            None => experiment.ancestors().nth(2).filter(is_parent).or(folder.parent())?,
        };
        Some((parent.to_owned(), folder.file_name()?.to_str()?.to_owned()))
    }

    pub fn jobs_dir(&self) -> PathBuf {
        self.0.join(JOBS)
    }

    /// Reports any conflict with existing files that the sweep would meet, without writing
    /// anything.
    pub fn check_writable(
        &self,
        experiment: &Experiment,
        has_report: bool,
        publisher: Publisher<'_>,
    ) -> Result<()> {
        let summary = self.0.join(SUMMARY);
        let table = summary.is_file().then(|| Reader::open(&summary).ok()).flatten();
        if let Some(format) = table.and_then(|table| table.format()) {
            check_format(format, &summary)?;
        }
        let mut files: Vec<PlannedFile> = Vec::new();
        let owner = self.owner_update(experiment, publisher.replace)?;
        for (name, text) in frozen_texts(experiment)?.into_iter().chain(owner) {
            files.push((name, Some(Fingerprint::of(text.as_bytes()))));
        }
        let has_checks = experiment.points > experiment.grid_points;
        let has_scores = games::any_has_score(&experiment.scope.catalog);
        let tables = sweep_tables()
            .filter(|name| (has_checks || name != CHECK_SUMMARY) && (has_scores || name != SCORES));
        // The names of job and plot files are not known yet, so check only their folders.
        let mut names: Vec<String> = tables.chain([format!("{JOBS}/*")]).collect();
        if has_report {
            names.extend(REPORT_TABLES.map(str::to_owned));
            names.extend([REPORT_PAGE.to_owned(), format!("{PLOTS}/*")]);
        }
        files.extend(names.into_iter().map(|name| (name, None)));
        publisher.check(&files)
    }

    /// Creates the folder and verifies that it is writable.
    pub fn create(&self) -> Result<()> {
        for folder in [self.0.clone(), self.jobs_dir()] {
            // Creating a file also refreshes a network file system's cached listing.
            PendingFile::new(&folder.join("probe"))?;
            atomic::remove_abandoned(&folder);
        }
        Ok(())
    }

    /// Records the experiment as the folder's owner.
    pub fn claim(&self, experiment: &Experiment, publisher: Publisher<'_>) -> Result<()> {
        LockKind::create_all(&self.0);
        if let Some((name, text)) = self.owner_update(experiment, publisher.replace)? {
            let file = StagedFile::with_bytes(&self.0.join(name), text.as_bytes())?;
            publisher.publish(vec![file], |_| false)?;
        }
        Ok(())
    }

    /// Returns the name and new text of the owner file, if it must change. Fails if another
    /// experiment owns the folder, unless `replace` is set.
    fn owner_update(
        &self,
        experiment: &Experiment,
        replace: bool,
    ) -> Result<Option<(String, String)>> {
        let owner = Owner::read(&self.0)?;
        let Some(claimant) = Owner::of(experiment, &self.0) else { return Ok(None) };
        match owner {
            Some(owner) if owner == claimant => Ok(None),
            Some(owner) if !replace && !owner.is_same_experiment(&claimant) => {
                let (folder, other) = (self.0.display(), owner.name(&self.0));
                let message = format!("{folder} holds the results of another experiment, {other}");
                Err(Error::input(message).hint(
                    "keep both with `--name` or `--out`, or take the folder over with `--replace`",
                ))
            }
            _ => {
                let text =
                    serde_json::to_string_pretty(&claimant).io_context("write in", &self.0)?;
                Ok(Some((OWNER.to_owned(), text)))
            }
        }
    }
}

/// The frozen experiment and its attached files.
pub fn frozen_texts(experiment: &Experiment) -> Result<FrozenTexts> {
    let experiment_file = (EXPERIMENT.to_owned(), experiment.frozen_text()?);
    Ok(experiment.attached_files().into_iter().chain([experiment_file]).collect())
}

pub fn frozen_files(folder: &Path, experiment: &Experiment) -> Result<Vec<StagedFile>> {
    let texts = frozen_texts(experiment)?.into_iter();
    texts.map(|(name, text)| StagedFile::with_bytes(&folder.join(name), text.as_bytes())).collect()
}
