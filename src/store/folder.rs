//! A results folder, and which experiment it belongs to.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::atomic::{self, Unfinished};
use super::results::stored_format;
use super::{FORMAT, check_format};
use crate::base::error::{Context, Error, Result};
use crate::experiment::Experiment;

pub const SUMMARY: &str = "summary.parquet";
pub const LENGTHS: &str = "lengths.parquet";
pub const JUMPS: &str = "jumps.parquet";
pub const EXPERIMENT: &str = "experiment.toml";
pub const FITS: &str = "fits.parquet";
pub const PAGE: &str = "report.html";
const OWNER: &str = "boardsweep.json";
/// What a sweep replaces.
const WRITTEN: [&str; 7] = [EXPERIMENT, "boards", SUMMARY, LENGTHS, JUMPS, FITS, PAGE];

/// An experiment is the owner if it has the same path or the same text: it may be edited, or moved.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Owner {
    format: u32,
    /// Relative to the folder, so that a project can move as a whole. Empty if built in.
    #[serde(default)]
    experiment: String,
    #[serde(default)]
    text_hash: String,
}

#[derive(Clone, Debug)]
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn jobs(&self) -> PathBuf {
        self.0.join("jobs")
    }

    /// Refuses a folder of a newer format, or another experiment's unless told to `replace` it.
    /// Writes nothing.
    pub fn check(&self, experiment: &Experiment, replace: bool) -> Result<()> {
        let summary = self.0.join(SUMMARY);
        let format = stored_format(&summary);
        format.map_or(Ok(()), |format| check_format(format, &summary))?;
        let Some(owner) = self.owner()? else {
            let is_ours = format.is_some() || self.jobs().is_dir();
            return if is_ours || replace { Ok(()) } else { self.check_is_free() };
        };
        let Some(claimant) = self.claimant(experiment).filter(|_| !replace) else { return Ok(()) };
        if owner.experiment == claimant.experiment || owner.text_hash == claimant.text_hash {
            return Ok(());
        }
        let path = self.0.join(&owner.experiment);
        let other = match owner.experiment.is_empty() {
            true => "the built-in one".to_owned(),
            false => path.canonicalize().unwrap_or(path).display().to_string(),
        };
        Err(Error::input(format!(
            "{} holds the results of another experiment, {other}",
            self.0.display()
        ))
        .hint("keep both with `--name` or `--out`, or take the folder over with `--replace`"))
    }

    /// For a folder that no sweep has written to.
    fn check_is_free(&self) -> Result<()> {
        let paths = WRITTEN.map(|name| self.0.join(name));
        paths.iter().find(|path| path.exists()).map_or(Ok(()), |path| {
            Err(Error::input(format!(
                "{} is not from a sweep, and would be replaced",
                path.display()
            ))
            .hint("write elsewhere with `--name` or `--out`, or allow it with `--replace`"))
        })
    }

    /// Makes the folder the experiment's, and proves that it can be written.
    pub fn claim(&self, experiment: &Experiment, replace: bool) -> Result<()> {
        self.check(experiment, replace)?;
        for folder in [self.0.clone(), self.jobs()] {
            // Making a file also refreshes a network file system's cached listing.
            Unfinished::new(&folder.join("probe"))?;
            atomic::remove_abandoned(&folder);
        }
        match self.claimant(experiment) {
            Some(claimant) if self.owner()?.as_ref() != Some(&claimant) => {
                let path = self.0.join(OWNER);
                atomic::write(&path, &serde_json::to_vec_pretty(&claimant).cannot("write", &path)?)
            }
            _ => Ok(()),
        }
    }

    /// Publishes files as one set. The lock only keeps two sweeps' renames apart: it dies with its
    /// process, and where there are no locks, readers still notice tables that do not match.
    pub fn publish(&self, files: Vec<Unfinished>) -> Result<()> {
        let _lock = File::open(&self.0).inspect(|folder| drop(folder.lock()));
        files.into_iter().try_for_each(Unfinished::publish)
    }

    /// `None` if there is none, or the file is damaged.
    fn owner(&self) -> Result<Option<Owner>> {
        let path = self.0.join(OWNER);
        let owner: Option<Owner> = match fs::read(&path) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            bytes => serde_json::from_slice(&bytes.cannot("read", &path)?).ok(),
        };
        owner.iter().try_for_each(|owner| check_format(owner.format, &self.0))?;
        Ok(owner)
    }

    /// `None` for a frozen copy within the folder, which runs on the owner's behalf.
    fn claimant(&self, experiment: &Experiment) -> Option<Owner> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let path: PathBuf = experiment
            .path
            .as_ref()
            .map(|path| relative(&real(path), &real(&self.0)))
            .unwrap_or_default();
        let is_frozen = path.ends_with(EXPERIMENT)
            && matches!(path.components().next(), Some(Component::Normal(_)));
        (!is_frozen).then(|| Owner {
            format: FORMAT,
            experiment: path.to_string_lossy().replace('\\', "/"),
            text_hash: format!("{:016x}", xxh3_64(experiment.source.text.as_bytes())),
        })
    }
}

fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(path.components().skip(shared))
        .collect()
}

/// The frozen experiment and its boards, ready to be published in `folder`.
pub fn frozen_files(folder: &Path, experiment: &Experiment) -> Result<Vec<Unfinished>> {
    let text = experiment.frozen_text()?;
    let files = experiment.attached_files().into_iter().chain([(EXPERIMENT.to_owned(), text)]);
    files.map(|(name, text)| Unfinished::with_bytes(&folder.join(name), text.as_bytes())).collect()
}
