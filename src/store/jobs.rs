//! Finished jobs, in batch files that are only ever added.
//!
//! Every writer has file names of its own, so sweeps and shards share a folder without a lock.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_64;

use super::record::{Extras, Head, Record};
use super::{FORMAT, atomic, check_format};
use crate::base::error::{Context, Error, Result};
use crate::model::simulation::JobId;

const MAGIC: &[u8; 8] = b"BSWPJOBS";
const HEADER_BYTES: usize = MAGIC.len() + 4;
const EXTENSION: &str = "jobs";

/// A batch is written at once when it passes this, which bounds the memory of writers and readers.
const FULL_BATCH_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Location {
    file: u32,
    offset: u32,
    pub bytes: u32,
    /// The record has the extras that were asked for.
    pub is_complete: bool,
}

/// Where each stored job is.
#[derive(Default)]
pub struct Index {
    files: Vec<PathBuf>,
    entries: HashMap<JobId, Location>,
    /// Files that fail their checksum, and whose jobs are not in the index.
    pub damaged: Vec<PathBuf>,
}

impl Index {
    pub fn load(folder: &Path, wanted: &Extras) -> Result<Self> {
        let mut paths: Vec<PathBuf> = match fs::read_dir(folder) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            listing => listing
                .and_then(|listing| listing.map(|entry| Ok(entry?.path())).collect())
                .cannot("list", folder)?,
        };
        paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        paths.sort();
        let mut index = Self::default();
        for path in paths {
            index.add(path, wanted)?;
        }
        Ok(index)
    }

    /// A later file's record replaces an earlier one's, unless it lacks extras that the earlier has.
    pub fn add(&mut self, path: PathBuf, wanted: &Extras) -> Result<()> {
        let bytes = match fs::read(&path) {
            // Another sweep has just set it aside.
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            bytes => bytes.cannot("read", &path)?,
        };
        let batch = checked(&bytes);
        batch.iter().try_for_each(|(format, _)| check_format(*format, &path))?;
        let Some(heads) = batch.and_then(|(_, records)| heads(records)) else {
            self.damaged.push(path);
            return Ok(());
        };
        for (head, offset, bytes) in heads {
            let entry = Location {
                file: self.files.len() as u32,
                offset,
                bytes,
                is_complete: head.extras.covers(wanted),
            };
            let kept = self.entries.entry(JobId(head.job)).or_insert(entry);
            if entry.is_complete || !kept.is_complete {
                *kept = entry;
            }
        }
        self.files.push(path);
        Ok(())
    }

    pub fn get(&self, job: JobId) -> Option<Location> {
        self.entries.get(&job).copied()
    }

    pub fn is_complete(&self, job: JobId) -> bool {
        self.get(job).is_some_and(|entry| entry.is_complete)
    }

    /// `None` for a job that is not stored. Each file is opened once.
    pub fn read(&self, jobs: &[JobId]) -> Result<Vec<Option<Record>>> {
        let mut wanted: Vec<(usize, Location)> = jobs
            .iter()
            .enumerate()
            .filter_map(|(slot, job)| Some((slot, self.get(*job)?)))
            .collect();
        wanted.sort_unstable_by_key(|(_, entry)| (entry.file, entry.offset));
        let mut records: Vec<Option<Record>> = vec![None; jobs.len()];
        let mut bytes: Vec<u8> = Vec::new();
        for in_file in wanted.chunk_by(|a, b| a.1.file == b.1.file) {
            let path = &self.files[in_file[0].1.file as usize];
            let mut file = File::open(path).cannot("read", path)?;
            for (slot, entry) in in_file {
                bytes.resize(entry.bytes as usize, 0);
                file.seek(SeekFrom::Start(entry.offset.into()))
                    .and_then(|_| file.read_exact(&mut bytes))
                    .cannot("read", path)?;
                records[*slot] = Some(postcard::from_bytes(&bytes).cannot("read", path)?);
            }
        }
        Ok(records)
    }
}

/// The format and the records of a batch whose checksum is right.
fn checked(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (body, checksum) = bytes.split_last_chunk::<8>()?;
    let (format, records) = body.strip_prefix(MAGIC)?.split_first_chunk::<4>()?;
    (xxh3_64(body) == u64::from_le_bytes(*checksum))
        .then_some((u32::from_le_bytes(*format), records))
}

/// Each record's head, its offset in the file, and its size.
fn heads(records: &[u8]) -> Option<Vec<(Head, u32, u32)>> {
    let mut heads: Vec<(Head, u32, u32)> = Vec::new();
    let mut rest = records;
    while !rest.is_empty() {
        let (size, after) = rest.split_first_chunk::<4>()?;
        let size = u32::from_le_bytes(*size);
        let (record, next) = after.split_at_checked(size as usize)?;
        let offset = u32::try_from(HEADER_BYTES + records.len() - after.len()).ok()?;
        heads.push((postcard::take_from_bytes(record).ok()?.0, offset, size));
        rest = next;
    }
    Some(heads)
}

/// Renames a damaged file, so that it is kept but no longer read. Returns its new path.
pub fn set_aside(path: &Path) -> PathBuf {
    let aside = path.with_added_extension("damaged");
    if fs::rename(path, &aside).is_ok() { aside } else { path.to_owned() }
}

pub struct BatchWriter {
    folder: PathBuf,
    batch: Mutex<Vec<u8>>,
    /// Held while a batch is written, so that a flush returns only once all before it are safe.
    written: Mutex<Vec<PathBuf>>,
}

impl BatchWriter {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), batch: Mutex::default(), written: Mutex::default() }
    }

    pub fn add(&self, record: &Record) -> Result<()> {
        let bytes = encode(record)?;
        let size = u32::try_from(bytes.len())
            .map_err(|_| Error::failed("a job's histogram is too large to store"))?;
        let is_full = {
            let mut batch = self.batch.lock().unwrap_or_else(PoisonError::into_inner);
            batch.extend(size.to_le_bytes());
            batch.extend(bytes);
            batch.len() > FULL_BATCH_BYTES
        };
        if is_full { self.flush() } else { Ok(()) }
    }

    pub fn flush(&self) -> Result<()> {
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        let records =
            std::mem::take(&mut *self.batch.lock().unwrap_or_else(PoisonError::into_inner));
        if records.is_empty() {
            return Ok(());
        }
        let mut bytes: Vec<u8> = [&MAGIC[..], &FORMAT.to_le_bytes(), &records].concat();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        let path = self.folder.join(format!("{}.{EXTENSION}", unique_name()));
        atomic::write(&path, &bytes)?;
        written.push(path);
        Ok(())
    }

    pub fn into_files(self) -> Vec<PathBuf> {
        self.written.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn encode(record: &Record) -> Result<Vec<u8>> {
    postcard::to_stdvec(record)
        .map_err(|cause| Error::failed(format!("cannot encode a job: {cause}")))
}

/// Sorts by time, and differs between processes and machines.
pub fn unique_name() -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{:013}-{:016x}", now.as_millis(), RandomState::new().hash_one(std::process::id()))
}
