//! Stores finished jobs in immutable batch files, and indexes them by job hash.
//!
//! Every writer uses unique file names, so sweeps and shards can share a folder without a lock.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use super::blocks::StoredBlocks;
use super::envelope::{HEADER_BYTES, files_with_extension, seal, unseal};
use super::layout::check_format;
use super::{atomic, format};
use crate::base::error::{Error, IoContext, Result};
use crate::job::record::{Coverage, Missing, Record};
use crate::model::simulation::JobId;

const EXTENSION: &str = "jobs";

/// A batch is flushed when it exceeds this size, which bounds the memory of writers and readers.
const MAX_BATCH_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug)]
struct Location {
    /// An index into [`JobIndex::files`].
    file: u32,
    offset: u32,
    bytes: u32,
    /// An index into [`JobIndex::coverages`].
    coverage: u32,
}

/// Maps each stored job to the location of its record.
#[derive(Default)]
pub struct JobIndex {
    /// Each file with its format version.
    files: Vec<(PathBuf, u32)>,
    /// The distinct coverages, interned because most records share one.
    coverages: Vec<Coverage>,
    locations: HashMap<JobId, Location>,
    /// Files that fail their checksum, and whose jobs are not in the index.
    pub damaged: Vec<PathBuf>,
    /// The checkpoints of large, unfinished jobs.
    pub blocks: StoredBlocks,
}

impl JobIndex {
    pub fn load(folder: &Path) -> Result<Self> {
        // List the blocks first. They are removed only after their job is stored, so a job that
        // finishes concurrently is seen in at least one of the listings.
        let mut index = Self { blocks: StoredBlocks::list(folder)?, ..Self::default() };
        for path in list(folder)? {
            index.add(path)?;
        }
        Ok(index)
    }

    /// Indexes a batch file. Its records replace earlier ones, unless the earlier record covers
    /// strictly more.
    pub fn add(&mut self, path: PathBuf) -> Result<()> {
        let bytes = match fs::read(&path) {
            // Another sweep has just quarantined the file.
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            bytes => bytes.io_context("read", &path)?,
        };
        let Some((format, records)) = unseal(&bytes) else {
            self.record_damaged(path);
            return Ok(());
        };
        check_format(format, &path)?;
        let Some(headers) = self.read_headers(format, records) else {
            self.record_damaged(path);
            return Ok(());
        };
        for (job, location) in headers {
            let later = &self.coverages[location.coverage as usize];
            let covers_less = self.coverage(job).is_some_and(|earlier| {
                earlier.missing(later) == Missing::Nothing
                    && later.missing(earlier) != Missing::Nothing
            });
            if !covers_less {
                self.locations.insert(job, location);
            }
        }
        self.files.push((path, format));
        Ok(())
    }

    /// Records an unreadable file as damaged if it is named like a batch. Otherwise it is the
    /// user's.
    fn record_damaged(&mut self, path: PathBuf) {
        let parts = path.file_stem().and_then(|stem| stem.to_str()?.split_once('-'));
        if parts.is_some_and(|(time, random)| {
            time.len() == 13 && time.parse::<u64>().is_ok() && random.len() == 16
        }) {
            self.damaged.push(path);
        }
    }

    /// Locates the records of the file that is being added. Returns `None` if any is malformed.
    fn read_headers(&mut self, format: u32, records: &[u8]) -> Option<Vec<(JobId, Location)>> {
        let mut headers: Vec<(JobId, Location)> = Vec::new();
        let mut rest = records;
        while !rest.is_empty() {
            let (size, after) = rest.split_first_chunk::<4>()?;
            let bytes = u32::from_le_bytes(*size);
            let (record, next) = after.split_at_checked(bytes as usize)?;
            let offset = u32::try_from(HEADER_BYTES + records.len() - after.len()).ok()?;
            let (job, coverage) = format::decode_header(format, record).ok()?;
            let (file, coverage) = (self.files.len() as u32, self.intern(coverage));
            headers.push((job, Location { file, offset, bytes, coverage }));
            rest = next;
        }
        Some(headers)
    }

    fn intern(&mut self, coverage: Coverage) -> u32 {
        if let Some(index) = self.coverages.iter().rposition(|existing| *existing == coverage) {
            return index as u32;
        }
        self.coverages.push(coverage);
        self.coverages.len() as u32 - 1
    }

    /// Makes room for more jobs at once, because growing needs the old and the new table together.
    pub fn reserve(&mut self, jobs: usize) {
        self.locations.reserve(jobs);
    }

    /// The batch files that are in the index.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|(path, _)| path.clone()).collect()
    }

    pub fn job_count(&self) -> usize {
        self.locations.len()
    }

    pub fn coverage(&self, job: JobId) -> Option<&Coverage> {
        Some(&self.coverages[self.locations.get(&job)?.coverage as usize])
    }

    pub fn missing(&self, job: JobId, wanted: &Coverage) -> Missing {
        self.coverage(job).map_or(Missing::Everything, |stored| stored.missing(wanted))
    }

    /// Returns the size of a job's record in bytes, or 0 if it is not stored.
    pub fn record_size(&self, job: JobId) -> u32 {
        self.locations.get(&job).map_or(0, |location| location.bytes)
    }

    /// Returns each job's record, if stored. Each file is opened once and read in offset order.
    pub fn read(&self, jobs: &[JobId]) -> Result<Vec<Option<Record>>> {
        let mut wanted: Vec<(usize, Location)> = Vec::new();
        for (slot, job) in jobs.iter().enumerate() {
            if let Some(location) = self.locations.get(job) {
                wanted.push((slot, *location));
            }
        }
        wanted.sort_unstable_by_key(|(_, location)| (location.file, location.offset));
        let mut records: Vec<Option<Record>> = vec![None; jobs.len()];
        let mut bytes: Vec<u8> = Vec::new();
        for in_file in wanted.chunk_by(|a, b| a.1.file == b.1.file) {
            let (path, format) = &self.files[in_file[0].1.file as usize];
            let mut file =
                BufReader::with_capacity(2048, File::open(path).io_context("read", path)?);
            let mut position: i64 = 0;
            for (slot, location) in in_file {
                bytes.resize(location.bytes as usize, 0);
                file.seek_relative(i64::from(location.offset) - position)
                    .io_context("read", path)?;
                file.read_exact(&mut bytes).io_context("read", path)?;
                position = i64::from(location.offset) + i64::from(location.bytes);
                records[*slot] = Some(format::decode(*format, &bytes).io_context("read", path)?);
            }
        }
        Ok(records)
    }
}

/// Lists the batch files in a folder of jobs.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    files_with_extension(folder, EXTENSION)
}

/// Renames a damaged file and returns its new path. If that fails, as when another sweep has
/// renamed it first, returns the original path.
pub fn quarantine(path: &Path) -> PathBuf {
    atomic::move_aside(path, "damaged").unwrap_or_else(|_| path.to_owned())
}

pub struct BatchWriter {
    folder: PathBuf,
    batch: Mutex<Vec<u8>>,
    /// Locked during a write, so that `flush` returns only when all earlier batches are on disk.
    written: Mutex<Vec<PathBuf>>,
}

impl BatchWriter {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), batch: Mutex::default(), written: Mutex::default() }
    }

    pub fn add(&self, record: &Record) -> Result<()> {
        let bytes = format::encode(record).io_context("write in", &self.folder)?;
        let size = u32::try_from(bytes.len())
            .map_err(|_| Error::failed("a job's histogram is too large to store"))?;
        let is_full = {
            let mut batch = self.batch.lock().unwrap_or_else(PoisonError::into_inner);
            batch.extend(size.to_le_bytes());
            batch.extend(bytes);
            batch.len() > MAX_BATCH_BYTES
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
        let path = self.folder.join(format!("{}.{EXTENSION}", unique_name()));
        atomic::write(&path, &seal(&records))?;
        written.push(path);
        Ok(())
    }

    pub fn into_files(self) -> Vec<PathBuf> {
        self.written.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns a name that sorts by time and is unique across processes and machines.
pub fn unique_name() -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{:013}-{:016x}", now.as_millis(), RandomState::new().hash_one(std::process::id()))
}
