//! Advisory locks on a results folder. Each is on a regular file, since Windows cannot lock a
//! directory, and NFS locks one for the local machine only.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::layout::JOBS;

#[derive(Clone, Copy)]
pub enum LockKind {
    /// Held while a set of files is published, so that no reader sees a partial set.
    Files,
    /// Held from writing a sweep's tables until their report is written, so that the two match.
    Report,
}

/// A guard that releases its lock on drop or process exit. If the file system has no locks it does
/// nothing, and readers still detect mismatched tables.
pub struct FolderLock {
    _file: Option<File>,
}

impl LockKind {
    fn path(self, folder: &Path) -> PathBuf {
        folder.join(JOBS).join(match self {
            Self::Files => ".files.lock",
            Self::Report => ".report.lock",
        })
    }

    /// Creates the lock files. Only a sweep does this, so that reading never modifies a folder.
    pub fn create_all(folder: &Path) {
        for lock in [Self::Files, Self::Report] {
            let _ = File::create_new(lock.path(folder));
        }
    }

    pub fn exclusive(self, folder: &Path) -> FolderLock {
        // NFS grants an exclusive lock only on a file that is open for writing.
        let path = self.path(folder);
        let file = File::options().write(true).open(&path).or_else(|_| File::open(&path));
        FolderLock { _file: file.ok().filter(|file| file.lock().is_ok()) }
    }

    pub fn shared(self, folder: &Path) -> FolderLock {
        let file = File::open(self.path(folder));
        FolderLock { _file: file.ok().filter(|file| file.lock_shared().is_ok()) }
    }
}
