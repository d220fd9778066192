//! A results folder, and which experiment it belongs to.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::atomic::{self, Unfinished};
use super::format::v1::BUILT_IN_TEXTS;
use super::layout::{
    CHECK_SUMMARY, EXPERIMENT, FORMAT, JOBS, LENGTHS, OWNER, PAGE, SUMMARY, check_format, file_of,
};
use super::parquet::Reader;
use crate::base::error::{Context, Error, Result};
use crate::experiment::Experiment;
use crate::games;
use crate::param::spec::ValueKind;

/// An experiment is the owner if it comes from the same place or has the same text: it may be
/// edited, or moved.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Owner {
    format: u32,
    /// Its path relative to the folder, so that a project can move as a whole. Empty if built in.
    #[serde(default)]
    experiment: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    built_in: Option<String>,
    #[serde(default)]
    text_hash: String,
}

impl Owner {
    fn built_in(&self) -> Option<&str> {
        if self.format > 1 || !self.experiment.is_empty() {
            return self.built_in.as_deref();
        }
        BUILT_IN_TEXTS.iter().find(|(_, hash)| *hash == self.text_hash).map(|(name, _)| *name)
    }

    fn is(&self, other: &Self) -> bool {
        self.text_hash == other.text_hash
            || (self.experiment == other.experiment && self.built_in() == other.built_in())
    }
}

/// A lock that ends when it is dropped, or with its process. Where the file system has no locks it
/// does nothing, and readers still notice tables that do not match.
pub struct FolderLock {
    _folder: Option<File>,
}

impl FolderLock {
    fn on(folder: &Path, lock: fn(&File) -> std::io::Result<()>) -> Self {
        Self { _folder: File::open(folder).ok().filter(|folder| lock(folder).is_ok()) }
    }
}

#[derive(Clone, Debug)]
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn jobs(&self) -> PathBuf {
        self.0.join(JOBS)
    }

    /// Refuses a folder of a newer format, or another experiment's unless told to `replace` it.
    /// It writes nothing.
    pub fn check(&self, experiment: &Experiment, replace: bool) -> Result<()> {
        let summary = self.0.join(SUMMARY);
        let format = Reader::open(&summary).ok().and_then(|table| table.format());
        if let Some(format) = format {
            check_format(format, &summary)?;
        }
        let Some(owner) = self.owner()? else {
            let is_ours = format.is_some() || self.jobs().is_dir();
            return if is_ours || replace { Ok(()) } else { self.check_is_free(experiment) };
        };
        if replace || self.claimant(experiment).is_none_or(|claimant| owner.is(&claimant)) {
            return Ok(());
        }
        let path = self.0.join(&owner.experiment);
        let other = if owner.experiment.is_empty() {
            format!("the built-in {}", owner.built_in().unwrap_or("one"))
        } else {
            path.canonicalize().unwrap_or(path).display().to_string()
        };
        let folder = self.0.display();
        Err(Error::input(format!("{folder} holds the results of another experiment, {other}"))
            .hint("keep both with `--name` or `--out`, or take the folder over with `--replace`"))
    }

    /// Checks that a folder which no sweep has written to holds nothing that one would replace.
    fn check_is_free(&self, experiment: &Experiment) -> Result<()> {
        let mut names: Vec<String> =
            [EXPERIMENT, SUMMARY, CHECK_SUMMARY, LENGTHS, PAGE].map(str::to_owned).into();
        names.extend(games::side_tables().map(file_of));
        for spec in experiment.scope.catalog.specs() {
            if let ValueKind::Attachment(kind) = spec.kind {
                names.push(kind.folder().to_owned());
            }
        }
        let Some(path) = names.iter().map(|name| self.0.join(name)).find(|path| path.exists())
        else {
            return Ok(());
        };
        Err(Error::input(format!("{} is not from a sweep, and would be replaced", path.display()))
            .hint("write elsewhere with `--name` or `--out`, or allow it with `--replace`"))
    }

    /// Makes the folder, and proves that it can be written.
    pub fn create(&self) -> Result<()> {
        for folder in [self.0.clone(), self.jobs()] {
            // Making a file also refreshes a network file system's cached listing.
            Unfinished::new(&folder.join("probe"))?;
            atomic::remove_abandoned(&folder);
        }
        Ok(())
    }

    /// Makes the folder the experiment's.
    pub fn claim(&self, experiment: &Experiment, replace: bool) -> Result<()> {
        self.check(experiment, replace)?;
        let Some(claimant) = self.claimant(experiment) else { return Ok(()) };
        if self.owner()?.as_ref() == Some(&claimant) {
            return Ok(());
        }
        let path = self.0.join(OWNER);
        atomic::write(&path, &serde_json::to_vec_pretty(&claimant).cannot("write", &path)?)
    }

    /// Publishes files as one set, which no reader that takes [`Self::lock_to_read`] sees half of.
    pub fn publish(&self, files: Vec<Unfinished>) -> Result<()> {
        let _lock = FolderLock::on(&self.0, File::lock);
        // The new set may have no check values.
        let checks = self.0.join(CHECK_SUMMARY);
        if Reader::open(&checks).is_ok_and(|table| table.format().is_some()) {
            fs::remove_file(&checks).cannot("remove", &checks)?;
        }
        for file in files {
            file.publish()?;
        }
        Ok(())
    }

    pub fn lock_to_read(&self) -> FolderLock {
        FolderLock::on(&self.0, File::lock_shared)
    }

    /// Keeps other sweeps from publishing, so that a report is of the tables that lie beside it.
    pub fn take_turn(&self) -> FolderLock {
        FolderLock::on(&self.jobs(), File::lock)
    }

    /// `None` if there is none, or the file is damaged.
    fn owner(&self) -> Result<Option<Owner>> {
        let path = self.0.join(OWNER);
        let bytes = match fs::read(&path) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            bytes => bytes.cannot("read", &path)?,
        };
        let Ok(owner) = serde_json::from_slice::<Owner>(&bytes) else { return Ok(None) };
        check_format(owner.format, &self.0)?;
        Ok(Some(owner))
    }

    /// `None` for a frozen copy within the folder, which runs on the owner's behalf.
    fn claimant(&self, experiment: &Experiment) -> Option<Owner> {
        let mut owner = Owner {
            format: FORMAT,
            experiment: String::new(),
            built_in: None,
            text_hash: format!("{:016x}", xxh3_64(experiment.source.text.as_bytes())),
        };
        let Some(path) = &experiment.path else {
            owner.built_in = Some(experiment.source.name.trim_end_matches(".toml").to_owned());
            return Some(owner);
        };
        let path = relative(path, &self.0);
        let is_within = matches!(path.components().next(), Some(Component::Normal(_)));
        if is_within && path.ends_with(EXPERIMENT) {
            return None;
        }
        owner.experiment = path.to_string_lossy().replace('\\', "/");
        Some(owner)
    }
}

fn relative(path: &Path, folder: &Path) -> PathBuf {
    let [path, folder] = [path, folder].map(|it| it.canonicalize().unwrap_or(it.to_owned()));
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// The frozen experiment and the files that it names, ready to be published in `folder`.
pub fn frozen_files(folder: &Path, experiment: &Experiment) -> Result<Vec<Unfinished>> {
    let mut files: Vec<Unfinished> = Vec::new();
    for (name, text) in experiment.attached_files() {
        files.push(Unfinished::with_bytes(&folder.join(name), text.as_bytes())?);
    }
    let text = experiment.frozen_text()?;
    files.push(Unfinished::with_bytes(&folder.join(EXPERIMENT), text.as_bytes())?);
    Ok(files)
}
