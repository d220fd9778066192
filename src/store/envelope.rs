//! The container format of the files in `jobs/`: magic bytes, format version, body and checksum.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::layout::FORMAT_VERSION;
use crate::base::error::{IoContext, Result};

const MAGIC: &[u8; 8] = b"BSWPJOBS";
pub const HEADER_BYTES: usize = MAGIC.len() + 4;

pub fn seal(body: &[u8]) -> Vec<u8> {
    let mut bytes: Vec<u8> = [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), body].concat();
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// Returns the format version and the body, or `None` if the header or checksum is invalid.
pub fn unseal(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (body, checksum) = bytes.split_last_chunk::<8>()?;
    let (format, records) = body.strip_prefix(MAGIC)?.split_first_chunk::<4>()?;
    (xxh3_64(body) == u64::from_le_bytes(*checksum))
        .then_some((u32::from_le_bytes(*format), records))
}

/// Lists matching files, sorted by name. Hidden files, such as macOS's `._` files, are skipped.
pub fn files_with_extension(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let listing = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing.io_context("list", folder)?,
    };
    let mut paths: Vec<PathBuf> = Vec::new();
    for entry in listing {
        let entry = entry.io_context("list", folder)?;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let path = entry.path();
        if !is_hidden && path.extension().is_some_and(|it| it == extension) && path.is_file() {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}
