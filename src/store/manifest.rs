//! Publishes files to a results folder without overwriting the user's own.
//!
//! A manifest records each file written. A file is replaced or removed only if boardsweep wrote it
//! and it is unchanged, or if the user passed `--replace`.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::atomic::{self, StagedFile};
use super::fingerprint::Fingerprint;
use super::layout::{MANIFEST, PLOTS, is_table, is_within_folder};
use super::lock::LockKind;
use super::recovery::{self, ManifestEntries};
use super::stamp::Outputs;
use crate::base::error::{Error, IoContext, Result};
use crate::base::progress::Observer;

/// Writes to one folder on behalf of one command.
#[derive(Clone, Copy)]
pub struct Publisher<'a> {
    pub folder: &'a Path,
    /// Whether files that boardsweep did not write, or that were edited, may be replaced.
    pub replace: bool,
    /// The command's name for error messages: `sweep` or `report`.
    pub command: &'static str,
    pub observer: &'a dyn Observer,
}

/// A file to be written: its name within the folder, and its fingerprint if known.
pub type PlannedFile = (String, Option<Fingerprint>);

pub struct Published {
    /// The new files, including any that gave way to the user's own.
    pub outputs: Outputs,
    pub removed: Vec<String>,
}

/// What to do with a new file, given what already exists at its path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Write,
    /// The existing file is a damaged table, or may have been edited, so it is renamed first.
    MoveAside,
    /// The existing file is the user's, but already has the required contents.
    Skip,
    /// The existing file is a plot that the user has edited, which should not fail the report.
    KeepAndWarn,
}

impl Publisher<'_> {
    /// Returns any conflict that [`Self::publish`] would report, without writing anything.
    pub fn check(&self, files: &[PlannedFile]) -> Result<()> {
        let _lock = LockKind::Files.shared(self.folder);
        let entries = self.load();
        files.iter().try_for_each(|(name, new)| self.action(&entries, name, new.as_ref()).map(drop))
    }

    /// Publishes the files as one set, and removes our other files that match `outdated`. If there
    /// is a conflict, it fails before changing anything.
    pub fn publish(&self, files: Vec<StagedFile>, outdated: fn(&str) -> bool) -> Result<Published> {
        let _lock = LockKind::Files.exclusive(self.folder);
        let mut entries = self.load();
        let mut accepted: Vec<(String, Fingerprint, Action, StagedFile)> = Vec::new();
        let mut outputs = Outputs::new();
        for file in files {
            let (name, new) = (self.name_of(&file.path), file.fingerprint()?);
            let action = self.action(&entries, &name, Some(&new))?;
            outputs.insert(name.clone(), new.clone());
            match action {
                Action::Write | Action::MoveAside => accepted.push((name, new, action, file)),
                Action::Skip => {}
                Action::KeepAndWarn => self.warn_file_kept(&name),
            }
        }
        // List both the old and new fingerprints, so that an interruption leaves every file
        // recognised.
        for (name, new, ..) in &accepted {
            entries.entry(name.clone()).or_default().push(new.clone());
        }
        self.save(&entries)?;

        let mut removed: Vec<String> = Vec::new();
        for (name, written) in
            entries.iter().filter(|it| outdated(it.0) && !outputs.contains_key(it.0))
        {
            let path = self.folder.join(name);
            let Ok(found) = Fingerprint::of_file(&path) else { continue };
            if written.contains(&found) {
                fs::remove_file(&path).io_context("remove", &path)?;
            } else if written.contains(&found.unverified()) {
                self.move_aside(name)?;
            } else {
                continue;
            }
            removed.push(name.clone());
        }
        for (name, new, action, file) in accepted {
            if action == Action::MoveAside {
                self.move_aside(&name)?;
            }
            file.publish()?;
            entries.insert(name, vec![new]);
        }
        // An edited file stays listed, so that recovery never attributes it to an earlier release.
        entries.retain(|name, _| self.folder.join(name).symlink_metadata().is_ok());
        if removed.iter().any(|name| name.starts_with(PLOTS)) {
            // This removes the folder only if it is empty.
            let _ = fs::remove_dir(self.folder.join(PLOTS));
        }
        self.save(&entries)?;
        Ok(Published { outputs, removed })
    }

    fn move_aside(&self, name: &str) -> Result<()> {
        let (suffix, reason) = if is_table(name) || name == MANIFEST {
            ("damaged", "is damaged")
        } else {
            ("old", "may have been edited")
        };
        let path = self.folder.join(name);
        let aside = atomic::move_aside(&path, suffix).io_context("rename", &path)?;
        self.observer.warning(&format!("{name} {reason}, so it is kept as {}", aside.display()));
        Ok(())
    }

    pub fn warn_file_kept(&self, name: &str) {
        self.observer.warning(&format!(
            "{} is not as boardsweep wrote it, so it is kept, and may be out of date",
            self.folder.join(name).display()
        ));
    }

    fn action(
        &self,
        entries: &ManifestEntries,
        name: &str,
        new: Option<&Fingerprint>,
    ) -> Result<Action> {
        let path = self.folder.join(name);
        let is_plot = Path::new(name).starts_with(PLOTS);
        let is_non_directory =
            |parent: &&Path| parent.symlink_metadata().is_ok() && !parent.is_dir();
        let obstacle = match path.symlink_metadata() {
            Ok(found) if found.is_dir() && is_plot => return Ok(Action::KeepAndWarn),
            Ok(found) if found.is_dir() => Some((path.as_path(), "is a folder", "file")),
            Ok(_) => None,
            Err(_) => {
                match path.parent().filter(|it| *it != self.folder).filter(is_non_directory) {
                    Some(parent) => Some((parent, "is not a folder", "folder")),
                    None => return Ok(Action::Write),
                }
            }
        };
        if let Some((path, problem, needed)) = obstacle {
            let (path, command) = (path.display(), self.command);
            return Err(Error::input(format!(
                "{path} {problem}, and a {command} needs that name for a {needed}"
            ))
            .hint("move it away, or write elsewhere with `--out`"));
        }
        let written: &[Fingerprint] = entries.get(name).map_or(&[], Vec::as_slice);
        match Fingerprint::of_file(&path) {
            Ok(found) if written.contains(&found) => Ok(Action::Write),
            _ if self.replace => Ok(Action::Write),
            Ok(found) if new == Some(&found) => Ok(Action::Skip),
            Ok(found) if is_table(name) && is_damaged(&path, &found, written) => {
                Ok(Action::MoveAside)
            }
            Ok(found) if written.contains(&found.unverified()) => Ok(Action::MoveAside),
            _ if is_plot => Ok(Action::KeepAndWarn),
            _ => Err(self.overwrite_error(&path, !written.is_empty())),
        }
    }

    fn overwrite_error(&self, path: &Path, was_ours: bool) -> Error {
        let (path, command) = (path.display(), self.command);
        let problem = if was_ours {
            "has been changed since boardsweep wrote it".to_owned()
        } else {
            format!("is not from a {command}")
        };
        Error::input(format!("{path} {problem}, and would be replaced"))
            .hint("move it away, write elsewhere with `--out`, or allow it with `--replace`")
    }

    fn name_of(&self, path: &Path) -> String {
        let parts = path.strip_prefix(self.folder).unwrap_or(path).iter();
        parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    fn load(&self) -> ManifestEntries {
        let mut entries = read(self.folder).unwrap_or_default();
        recovery::recover_entries(self.folder, &mut entries);
        entries.retain(|name, _| is_within_folder(name));
        entries
    }

    fn save(&self, entries: &ManifestEntries) -> Result<()> {
        let path = self.folder.join(MANIFEST);
        if read(self.folder).is_err_and(|cause| cause.kind() != ErrorKind::NotFound) {
            self.move_aside(MANIFEST)?;
        }
        atomic::write(&path, &serde_json::to_vec_pretty(entries).io_context("write", &path)?)
    }
}

pub(super) fn read(folder: &Path) -> std::io::Result<ManifestEntries> {
    Ok(serde_json::from_slice(&fs::read(folder.join(MANIFEST))?)?)
}

/// Distinguishes corruption from editing. A disk or copy fault changes bytes in place or truncates
/// the file, whereas a program that edits a table writes a complete file of another size.
fn is_damaged(path: &Path, found: &Fingerprint, written: &[Fingerprint]) -> bool {
    written.iter().any(|it| {
        found.bytes == it.bytes || (found.bytes < it.bytes && recovery::is_truncated(path))
    })
}
