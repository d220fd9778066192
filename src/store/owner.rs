//! The owner file, `boardsweep.json`, which records the experiment that a folder belongs to.

use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use super::format::v1::BUILT_IN_TEXTS;
use super::layout::{EXPERIMENT, FORMAT_VERSION, OWNER, check_format};
use crate::base::error::{IoContext, Result};
use crate::experiment::Experiment;

/// Identifies an experiment by its location and the hash of its text. A match on either is enough,
/// so that the experiment can be edited or moved.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    format: u32,
    /// The path relative to the folder, so that a project can move as a whole. Empty if built in.
    #[serde(default)]
    experiment: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    built_in: Option<String>,
    /// The name of an experiment that a program supplied as text. It has no location, so it stands
    /// for any experiment of that name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    from_text: Option<String>,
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

    /// The experiment's name without a folder or an extension.
    fn stem(&self) -> Option<&str> {
        let of_file = || Path::new(&self.experiment).file_stem()?.to_str();
        self.from_text.as_deref().or(self.built_in()).or_else(of_file)
    }

    pub fn is_same_experiment(&self, other: &Self) -> bool {
        self.text_hash == other.text_hash
            || if self.from_text.is_some() || other.from_text.is_some() {
                self.stem() == other.stem()
            } else {
                self.experiment == other.experiment && self.built_in() == other.built_in()
            }
    }

    /// Returns `None` if the owner file is missing or cannot be parsed.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(OWNER);
        if !path.is_file() {
            return Ok(None);
        }
        let bytes = fs::read(&path).io_context("read", &path)?;
        let Ok(owner) = serde_json::from_slice::<Self>(&bytes) else { return Ok(None) };
        check_format(owner.format, folder)?;
        Ok(Some(owner))
    }

    /// Whether the owner file is valid and contains exactly the fields that boardsweep writes.
    pub fn is_unedited(folder: &Path) -> bool {
        let Ok(Some(owner)) = Self::read(folder) else { return false };
        let bytes = fs::read(folder.join(OWNER)).unwrap_or_default();
        serde_json::from_slice::<serde_json::Value>(&bytes).ok() == serde_json::to_value(owner).ok()
    }

    /// Returns `None` for the frozen copy within the folder, which runs on the owner's behalf.
    pub fn of(experiment: &Experiment, folder: &Path) -> Option<Self> {
        let mut owner = Self {
            format: FORMAT_VERSION,
            experiment: String::new(),
            built_in: None,
            from_text: None,
            text_hash: Fingerprint::of(experiment.source.text.as_bytes()).hash,
        };
        let Some(path) = &experiment.path else {
            let field =
                if experiment.is_from_text { &mut owner.from_text } else { &mut owner.built_in };
            *field = Some(experiment.source.name.trim_end_matches(".toml").to_owned());
            return Some(owner);
        };
        let path = relative_path(path, folder);
        let is_within = matches!(path.components().next(), Some(Component::Normal(_)));
        if is_within && path.ends_with(EXPERIMENT) {
            return None;
        }
        owner.experiment = path.to_string_lossy().replace('\\', "/");
        Some(owner)
    }

    /// Returns the experiment's name for use in messages.
    pub fn name(&self, folder: &Path) -> String {
        if let Some(name) = &self.from_text {
            return format!("{name}, which a program supplied");
        }
        if self.experiment.is_empty() {
            return format!("the built-in {}", self.built_in().unwrap_or("one"));
        }
        let path = folder.join(&self.experiment);
        path.canonicalize().unwrap_or(path).display().to_string()
    }
}

fn relative_path(path: &Path, folder: &Path) -> PathBuf {
    let [path, folder] = [path, folder].map(|it| it.canonicalize().unwrap_or(it.to_owned()));
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}
