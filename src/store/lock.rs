//! Advisory locks on a results folder. Each is on a regular file, since Windows cannot lock a
//! directory, and NFS locks one for the local machine only.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::layout::JOBS;

#[derive(Clone, Copy)]
pub enum LockKind {
    /// Held while a set of files is put in place, so that no reader sees half of it.
    Files,
    /// Held from a sweep's tables until their report, so that the two belong together.
    Report,
}

/// The lock ends when this is dropped, or with its process. Where the file system has no locks it
/// does nothing, and readers still notice tables that do not match.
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

    /// Only a sweep creates the files, so that reading a folder leaves it as it is.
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
