//! A file's size and hash, used to detect whether it has changed since it was written.

use std::fs::File;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::checksum::hash_reader;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub bytes: u64,
    /// XXH3-64, in hexadecimal.
    pub hash: String,
}

impl Fingerprint {
    pub fn of(contents: &[u8]) -> Self {
        Self { bytes: contents.len() as u64, hash: format!("{:016x}", xxh3_64(contents)) }
    }

    /// Returns a size-only fingerprint, for a file that is probably ours but may have been edited.
    pub fn unverified(&self) -> Self {
        Self { bytes: self.bytes, hash: String::new() }
    }

    /// Fails except on a regular file: boardsweep writes no symlinks, and a pipe could block.
    pub fn of_file(path: &Path) -> io::Result<Self> {
        let metadata = path.symlink_metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut hasher = Xxh3::new();
        hash_reader(&mut hasher, File::open(path)?)?;
        Ok(Self { bytes: metadata.len(), hash: format!("{:016x}", hasher.digest()) })
    }
}
