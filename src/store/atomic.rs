//! Atomic file writes: write to a unique temporary name, sync, then rename.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};

use super::fingerprint::Fingerprint;
use crate::base::error::{IoContext, Result};

const PREFIX: &str = ".unfinished-";
const RANDOM_CHARACTERS: usize = 12;

/// A temporary file that has not been modified for this long is assumed to be abandoned.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// A temporary file that is being written. It is removed if dropped.
pub struct PendingFile {
    file: NamedTempFile,
    pub path: PathBuf,
}

impl PendingFile {
    pub fn new(path: &Path) -> Result<Self> {
        let folder = folder_of(path);
        fs::create_dir_all(folder).io_context("create", folder)?;
        // `tempfile` would make the file private, so create it here with the default permissions.
        let file = tempfile::Builder::new()
            .prefix(PREFIX)
            .rand_bytes(RANDOM_CHARACTERS)
            .make_in(folder, |path| File::create_new(path));
        Ok(Self { file: file.io_context("write in", folder)?, path: path.to_owned() })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn finish(self) -> Result<StagedFile> {
        ignore_unsupported(self.file().sync_all()).io_context("write", &self.path)?;
        Ok(StagedFile { temporary: self.file.into_temp_path(), path: self.path })
    }
}

/// Ignores EINVAL and ENOTSUP, which mean that the file system cannot sync. Other errors matter,
/// because a network file system may report a full disk only on sync.
fn ignore_unsupported(sync: io::Result<()>) -> io::Result<()> {
    // On macOS, the standard library has no `ErrorKind` for ENOTSUP.
    const MACOS_ENOTSUP: i32 = 45;
    sync.or_else(|cause| match cause.kind() {
        ErrorKind::Unsupported | ErrorKind::InvalidInput => Ok(()),
        _ if cfg!(target_os = "macos") && cause.raw_os_error() == Some(MACOS_ENOTSUP) => Ok(()),
        _ => Err(cause),
    })
}

/// A complete, synced file that still has its temporary name. It is removed if dropped.
pub struct StagedFile {
    temporary: TempPath,
    pub path: PathBuf,
}

impl StagedFile {
    pub fn with_bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        let pending = PendingFile::new(path)?;
        pending.file().write_all(bytes).io_context("write", path)?;
        pending.finish()
    }

    pub(super) fn fingerprint(&self) -> Result<Fingerprint> {
        Fingerprint::of_file(&self.temporary).io_context("write", &self.path)
    }

    pub fn publish(self) -> Result<()> {
        self.temporary
            .persist(&self.path)
            .map_err(|failure| failure.error)
            .io_context("write", &self.path)?;
        // Not every system can sync a directory, and the file is complete either way.
        let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    StagedFile::with_bytes(path, bytes)?.publish()
}

/// Renames a file to an unused name that ends in `suffix`, so that it is kept but not read.
pub fn move_aside(path: &Path, suffix: &str) -> io::Result<PathBuf> {
    let (mut aside, mut number) = (path.with_added_extension(suffix), 1);
    while aside.symlink_metadata().is_ok() {
        number += 1;
        aside = path.with_added_extension(format!("{number}.{suffix}"));
    }
    fs::rename(path, &aside).map(|()| aside)
}

/// Removes old temporary files left behind by killed processes.
pub fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_random = |rest: &str| {
            rest.len() == RANDOM_CHARACTERS && rest.bytes().all(|it| it.is_ascii_alphanumeric())
        };
        if entry.file_name().to_string_lossy().strip_prefix(PREFIX).is_some_and(is_random)
            && age().is_some_and(|age| age > ABANDONED_AFTER)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers are Linux's ENOTSUP, EINVAL, ENOSPC and EIO.
    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_system_that_cannot_sync_is_no_failure_but_a_full_one_is() {
        let is_saved = |code| ignore_unsupported(Err(io::Error::from_raw_os_error(code))).is_ok();
        assert_eq!([95, 22, 28, 5].map(is_saved), [true, true, false, false]);
    }
}
