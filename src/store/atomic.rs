//! Files that appear whole or not at all: a unique temporary name, sync, rename.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::base::error::{Context, Result};

const PREFIX: &str = ".unfinished-";

/// An unfinished file that has not been written to for this long has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// Removed if dropped before it is published.
pub struct Unfinished {
    file: NamedTempFile,
    pub path: PathBuf,
}

impl Unfinished {
    pub fn new(path: &Path) -> Result<Self> {
        let folder = folder_of(path);
        fs::create_dir_all(folder).cannot("create", folder)?;
        // Opened by hand, so that it gets the permissions of any other new file.
        let file = tempfile::Builder::new()
            .prefix(PREFIX)
            .rand_bytes(12)
            .make_in(folder, |path| File::create_new(path));
        Ok(Self { file: file.cannot("write in", folder)?, path: path.to_owned() })
    }

    pub fn with_bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        let unfinished = Self::new(path)?;
        unfinished.file().write_all(bytes).cannot("write", path)?;
        unfinished.sync()?;
        Ok(unfinished)
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// On a network file system, a full disk may show only now.
    pub fn sync(&self) -> Result<()> {
        self.file().sync_all().cannot("write", &self.path)
    }

    /// Call [`Self::sync`] first.
    pub fn publish(self) -> Result<()> {
        self.file
            .persist(&self.path)
            .map_err(|failure| failure.error)
            .cannot("write", &self.path)?;
        // Not every system can sync a folder, and the file is whole either way.
        let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Unfinished::with_bytes(path, bytes)?.publish()
}

/// Removes what killed runs have left behind.
pub fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && age().is_some_and(|age| age > ABANDONED_AFTER)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
