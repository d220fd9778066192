//! The public types for reading stored results.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};

use super::value::{Column, Value};
use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::base::error::{Error, IoContext};
use crate::base::text::suggest;
use crate::columns::lookup::resolve;
use crate::report::publish::Conclusions;
use crate::store::fingerprint::Fingerprint;
use crate::store::layout::SUMMARY;
use crate::store::parquet::Reader;
use crate::store::results;

/// The results of one sweep, written by this release or any earlier one.
///
/// They are read on demand. Once another sweep has replaced them with other tables, reading fails.
#[derive(Clone, Debug)]
pub struct Results {
    folder: PathBuf,
    summary: Fingerprint,
}

impl Results {
    /// Opens a results folder, given by its path or by its name within `results/`.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = results::Results::open(folder.as_ref())?.folder;
        Self::in_folder(&folder)
    }

    pub(super) fn in_folder(folder: &Path) -> Result<Self, Error> {
        let folder = std::path::absolute(folder).io_context("find", folder)?;
        Ok(Self { summary: summary_fingerprint(&folder)?, folder })
    }

    /// Fails if the folder now holds other results. Call it after reading a file there yourself.
    pub fn check_unchanged(&self) -> Result<(), Error> {
        if summary_fingerprint(&self.folder)? == self.summary {
            return Ok(());
        }
        let message =
            format!("a later sweep has replaced these results in {}", self.folder.display());
        Err(Error::failed(message).hint("give each sweep its own name, or load the folder again"))
    }

    /// The folder's absolute path. Its tables are Parquet files, which any data frame library can read.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Analyses the results, and returns the findings and then their caveats, as sentences.
    pub fn findings(&self) -> Result<Vec<String>, Error> {
        let study = Study::open(&self.folder)?;
        self.check_unchanged()?;
        Ok(Conclusions::of(&Analysis::of(&study)?)?.sentences())
    }

    /// Opens `NAME.parquet`, such as `"summary"`, `"lengths"`, `"cells"` or `"laws"`.
    pub fn table(&self, name: &str) -> Result<Table, Error> {
        let mut names: Vec<String> = Vec::new();
        for entry in std::fs::read_dir(&self.folder).io_context("read", &self.folder)?.flatten() {
            let file = entry.file_name();
            names.extend(file.to_string_lossy().strip_suffix(".parquet").map(str::to_owned));
        }
        if !names.iter().any(|it| it == name) {
            self.check_unchanged()?;
            names.sort();
            let message = format!("{} has no table `{name}`", self.folder.display());
            return Err(Error::input(message).hint(suggest(name, &names)));
        }
        let catalog = results::Results::open(&self.folder)?.catalog;
        let reader = Reader::open(&self.folder.join(format!("{name}.parquet")))?;
        self.check_unchanged()?;
        let columns = reader.columns.iter().map(|it| Column::new(&it.name, &catalog)).collect();
        Ok(Table { reader: AssertUnwindSafe(reader), columns })
    }
}

fn summary_fingerprint(folder: &Path) -> Result<Fingerprint, Error> {
    let path = folder.join(SUMMARY);
    path.canonicalize().and_then(|file| Fingerprint::of_file(&file)).io_context("read", &path)
}

/// A stored table. It is read one column at a time.
pub struct Table {
    /// It is never modified, so a panic cannot leave it inconsistent.
    reader: AssertUnwindSafe<Reader>,
    columns: Vec<Column>,
}

impl Table {
    /// The Parquet file, whose checksum has been verified.
    pub fn path(&self) -> &Path {
        &self.reader.path
    }

    /// The columns, in the order of the file.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Reads one column: a value for each row.
    pub fn values(&self, column: &str) -> Result<Vec<Value>, Error> {
        let name = &resolve(column, &self.reader.columns)?.name;
        Ok(self.reader.read(name, 0..self.reader.row_count())?.iter().map(Value::new).collect())
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("path", &self.reader.path).finish_non_exhaustive()
    }
}
