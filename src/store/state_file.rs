//! The hidden files in `jobs/` that hold a sweep's own state, as JSON with a checksum. They hold no
//! results, so one that is damaged counts as missing.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::envelope::{seal, unseal};
use super::layout::JOBS;
use super::{atomic, jobs};
use crate::base::error::{IoContext, Result};

pub struct StateFile(PathBuf);

impl StateFile {
    pub fn new(folder: &Path, name: &str) -> Self {
        Self(folder.join(JOBS).join(name))
    }

    pub fn exists(&self) -> bool {
        self.0.is_file()
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(unseal(&fs::read(&self.0).ok()?)?.1).ok()
    }

    pub fn write(&self, value: &impl Serialize) -> Result<()> {
        self.set_aside_if_damaged();
        atomic::write(&self.0, &seal(&serde_json::to_vec(value).io_context("write", &self.0)?))
    }

    pub fn remove(&self) -> Result<()> {
        self.set_aside_if_damaged();
        match fs::remove_file(&self.0) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.io_context("remove", &self.0),
        }
    }

    /// Bytes that boardsweep did not write are never destroyed.
    fn set_aside_if_damaged(&self) {
        if fs::read(&self.0).is_ok_and(|bytes| unseal(&bytes).is_none()) {
            jobs::quarantine(&self.0);
        }
    }
}
