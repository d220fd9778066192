//! An in-memory table derived from the rows, such as the cells or the laws, with Parquet I/O.

use std::path::Path;

use super::column::{Col, ColumnBuilder, Row};
use super::lookup::ColumnSource;
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{Error, Result};
use crate::columns::{ColumnId, Label};
use crate::store::atomic::StagedFile;
use crate::store::layout::version_metadata;
use crate::store::parquet::{Reader, Writer};

pub struct Frame {
    pub columns: Vec<Col>,
    /// The number of leading columns that identify a row.
    pub key_count: usize,
    rows: usize,
}

impl Frame {
    pub fn new(rows: usize) -> Self {
        Self { columns: Vec::new(), key_count: 0, rows }
    }

    /// Appends the values of `columns` at `rows`, and marks all columns so far as keys.
    pub fn add_keys(&mut self, columns: &[Col], rows: &[Row]) {
        for column in columns {
            self.add_key(column.take(rows.iter().copied()));
        }
    }

    /// Adds a column that identifies the rows, and renames any existing column with its name.
    pub fn add_key(&mut self, variable: Col) {
        let name = variable.id.name();
        if let Some(taken) = self.columns.iter().position(|column| column.id.name() == name) {
            self.columns[taken] = self.columns[taken].renamed(self.unique_name(&name));
        }
        self.columns.push(variable);
        self.mark_all_as_keys();
    }

    pub fn mark_all_as_keys(&mut self) {
        self.key_count = self.columns.len();
    }

    /// Column names in a file must be unique. On a clash the user's variable keeps the name, and
    /// the table's own column gets a trailing underscore.
    fn unique_name(&self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.columns.iter().any(|column| column.id.name() == name) {
            name.push('_');
        }
        name
    }

    pub fn add<T: Into<Datum>>(
        &mut self,
        name: &str,
        kind: DatumType,
        values: impl IntoIterator<Item = T>,
    ) {
        let mut builder = ColumnBuilder::new(kind);
        for value in values {
            builder.push(&value.into());
        }
        let name = self.unique_name(name);
        let label = Label { noun: name.clone(), unit: None };
        self.columns.push(builder.finish(ColumnId::Named(name), label, None));
    }

    pub fn add_reals(&mut self, name: &str, values: impl IntoIterator<Item = Option<f64>>) {
        self.add(name, DatumType::Real, values);
    }

    pub fn add_counts(&mut self, name: &str, values: impl IntoIterator<Item = usize>) {
        self.add(name, DatumType::Integer, values.into_iter().map(|count| count as u64));
    }

    pub fn add_strings<T: AsRef<str>>(&mut self, name: &str, values: impl IntoIterator<Item = T>) {
        self.add(name, DatumType::Text, values.into_iter().map(|it| Datum::from(it.as_ref())));
    }

    pub fn add_bools(&mut self, name: &str, values: impl IntoIterator<Item = bool>) {
        self.add(name, DatumType::Bool, values.into_iter().map(Datum::Bool));
    }

    pub fn read(path: &Path) -> Result<Self> {
        let reader = Reader::open(path)?;
        let mut frame = Self::new(reader.row_count());
        for column in &reader.columns {
            frame.add(&column.name, column.kind, reader.read(&column.name, 0..reader.row_count())?);
        }
        Ok(frame)
    }

    /// Writes a temporary Parquet file, for the caller to publish.
    pub fn stage(&self, path: &Path) -> Result<StagedFile> {
        let mut writer = Writer::new(path, self.definitions(), &version_metadata())?;
        for row in 0..self.rows as Row {
            writer.push(self.columns.iter().map(|column| column.datum(row)))?;
        }
        writer.finish()
    }
}

impl ColumnSource for Frame {
    fn definitions(&self) -> Vec<ColumnDef> {
        self.columns.iter().map(|column| ColumnDef::new(column.id.name(), column.kind)).collect()
    }

    fn row_count(&self) -> usize {
        self.rows
    }

    fn column_named(&self, name: &str) -> Result<Col> {
        let column = self.columns.iter().find(|column| column.id.name() == name);
        column.cloned().ok_or_else(|| Error::input(format!("there is no column `{name}`")))
    }
}
