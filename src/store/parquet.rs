//! Reads and writes Parquet files, one row group at a time. No other module uses polars.

use std::borrow::Borrow;
use std::fs::File;
use std::io::BufWriter;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use polars::io::parquet::metadata::FileMetadataRef;
use polars::io::parquet::write::{BatchedWriter, ParquetMetadataContext};
use polars::prelude::{
    BooleanChunkedBuilder, ChunkedBuilder, DataFrame, DataType, Field, Float64Type, Int64Type,
    IntoColumn, IntoSeries, KeyValueMetadata, ListBuilderTrait, ListPrimitiveChunkedBuilder,
    ParallelStrategy, ParquetCompression, ParquetReader, ParquetWriter, PolarsResult,
    PrimitiveChunkedBuilder, Schema, SchemaExt, SerReader, Series, StringChunkedBuilder,
};

use super::atomic::{PendingFile, StagedFile};
use super::checksum::{self, ChecksumStatus};
use super::layout::{CHECKSUM_KEY, FORMAT_KEY, FORMAT_VERSION};
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{Error, IoContext, Result};

/// Bounds the memory of writers and readers.
const VALUES_PER_ROW_GROUP: usize = 1 << 20;

const FIRST_FORMAT_WITH_CHECKSUMS: u32 = 2;

pub const REWRITE_HINT: &str = "run the sweep again: it writes the tables from the stored jobs";

/// One column of the next row group.
enum ColumnBuilder {
    Integer(PrimitiveChunkedBuilder<Int64Type>),
    Real(PrimitiveChunkedBuilder<Float64Type>),
    Bool(BooleanChunkedBuilder),
    Text(StringChunkedBuilder),
    List(ListPrimitiveChunkedBuilder<Float64Type>),
}

impl ColumnBuilder {
    fn new(column: &ColumnDef, capacity: usize) -> Self {
        let name = column.name.as_str().into();
        match column.kind {
            DatumType::Integer => Self::Integer(PrimitiveChunkedBuilder::new(name, capacity)),
            DatumType::Real => Self::Real(PrimitiveChunkedBuilder::new(name, capacity)),
            DatumType::Bool => Self::Bool(BooleanChunkedBuilder::new(name, capacity)),
            DatumType::Text => Self::Text(StringChunkedBuilder::new(name, capacity)),
            DatumType::List => Self::List(ListPrimitiveChunkedBuilder::new(
                name,
                capacity,
                capacity,
                DataType::Float64,
            )),
        }
    }

    fn push(&mut self, datum: &Datum) {
        match self {
            Self::Integer(builder) => builder.append_option(datum.as_integer()),
            Self::Real(builder) => builder.append_option(datum.as_real()),
            Self::Bool(builder) => builder.append_option(datum.as_bool()),
            Self::Text(builder) => builder.append_option(datum.as_text()),
            Self::List(builder) => builder.append_opt_slice(datum.as_list()),
        }
    }

    fn finish(self) -> Series {
        match self {
            Self::Integer(builder) => builder.finish().into_series(),
            Self::Real(builder) => builder.finish().into_series(),
            Self::Bool(builder) => builder.finish().into_series(),
            Self::Text(builder) => builder.finish().into_series(),
            Self::List(mut builder) => builder.finish().into_series(),
        }
    }
}

pub struct Writer {
    file: PendingFile,
    writer: BatchedWriter<BufWriter<File>>,
    metadata: Vec<(String, String)>,
    columns: Vec<ColumnDef>,
    group: Vec<ColumnBuilder>,
    rows_in_group: usize,
}

impl Writer {
    pub fn new(
        path: &Path,
        columns: Vec<ColumnDef>,
        metadata: &[(String, String)],
    ) -> Result<Self> {
        let file = PendingFile::new(path)?;
        let schema: Schema = columns
            .iter()
            .map(|column| Field::new(column.name.as_str().into(), data_type(column.kind)))
            .collect();
        let writer =
            ParquetWriter::new(BufWriter::new(file.file().try_clone().io_context("write", path)?))
                .with_compression(ParquetCompression::Snappy)
                .set_parallel(false)
                .batched(&schema)
                .io_context("write", path)?;
        let group = columns.iter().map(|column| ColumnBuilder::new(column, 0)).collect();
        Ok(Self { file, writer, metadata: metadata.to_vec(), columns, group, rows_in_group: 0 })
    }

    pub fn push(&mut self, row: impl IntoIterator<Item: Borrow<Datum>>) -> Result<()> {
        for (column, datum) in self.group.iter_mut().zip(row) {
            column.push(datum.borrow());
        }
        self.rows_in_group += 1;
        if self.rows_in_group * self.columns.len() >= VALUES_PER_ROW_GROUP {
            self.write_group(self.rows_in_group)?;
        }
        Ok(())
    }

    /// `next_rows` is the number of rows to reserve for the next group.
    fn write_group(&mut self, next_rows: usize) -> Result<()> {
        let next = self.columns.iter().map(|it| ColumnBuilder::new(it, next_rows)).collect();
        let full = std::mem::replace(&mut self.group, next);
        let columns = full.into_iter().map(|column| column.finish().into_column()).collect();
        let frame = DataFrame::new(std::mem::take(&mut self.rows_in_group), columns);
        frame.and_then(|frame| self.writer.write_batch(&frame)).io_context("write", &self.file.path)
    }

    pub fn finish(mut self) -> Result<StagedFile> {
        self.write_group(0)?;
        let Self { file, writer, mut metadata, .. } = self;
        metadata.push((CHECKSUM_KEY.into(), checksum::PLACEHOLDER.into()));
        // Polars' own `finish` adds an Arrow schema that makes pyarrow read strings as
        // `string_view`, which it can neither filter nor join. Without it, every reader sees plain
        // strings.
        let mut writer = writer.get_writer().lock().unwrap_or_else(PoisonError::into_inner);
        KeyValueMetadata::from_static(metadata)
            .collect(ParquetMetadataContext { arrow_schema: "" })
            .and_then(|pairs| writer.end(Some(pairs)))
            .io_context("write", &file.path)?;
        checksum::seal(file.file()).io_context("write", &file.path)?;
        file.finish()
    }
}

fn data_type(kind: DatumType) -> DataType {
    match kind {
        DatumType::Integer => DataType::Int64,
        DatumType::Real => DataType::Float64,
        DatumType::Bool => DataType::Boolean,
        DatumType::Text => DataType::String,
        DatumType::List => DataType::List(Box::new(DataType::Float64)),
    }
}

/// Keeps the file open, so that it is unaffected if a concurrent sweep replaces the table.
pub struct Reader {
    pub path: PathBuf,
    pub columns: Vec<ColumnDef>,
    file: File,
    metadata: FileMetadataRef,
}

impl Reader {
    /// Opens a table and verifies its checksum.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).io_context("read", path)?;
        let checksum = checksum::verify(&file).io_context("read", path)?;
        if checksum == ChecksumStatus::Invalid {
            return Err(damaged_error(path));
        }
        let mut reader = ParquetReader::new(file.try_clone().io_context("read", path)?);
        let (metadata, schema) =
            catch_read_panic(path, || Ok((Arc::clone(reader.get_metadata()?), reader.schema()?)))?;
        let mut columns: Vec<ColumnDef> = Vec::new();
        for field in Schema::from_arrow_schema(&schema).iter_fields() {
            use DatumType::{Bool, Integer, List, Real, Text};
            for kind in [Integer, Real, Bool, Text, List] {
                if data_type(kind) == field.dtype {
                    columns.push(ColumnDef::new(field.name.as_str(), kind));
                }
            }
        }
        let table = Self { path: path.to_owned(), columns, file, metadata };
        let with_checksums = FIRST_FORMAT_WITH_CHECKSUMS..=FORMAT_VERSION;
        if checksum == ChecksumStatus::Absent
            && table.format().is_some_and(|it| with_checksums.contains(&it))
        {
            return Err(damaged_error(path));
        }
        Ok(table)
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        let mut pairs = self.metadata.key_value_metadata.iter().flatten();
        pairs.find(|pair| pair.key == key)?.value.as_deref()
    }

    /// Returns the format version, or `None` if boardsweep did not write the file.
    pub fn format(&self) -> Option<u32> {
        self.metadata(FORMAT_KEY)?.parse().ok()
    }

    pub fn row_count(&self) -> usize {
        self.metadata.num_rows
    }

    pub fn row_groups(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let mut groups: Vec<Range<usize>> = Vec::new();
        let mut start: usize = 0;
        for group in &self.metadata.row_groups {
            groups.push(start..start + group.num_rows());
            start += group.num_rows();
        }
        groups.into_iter()
    }

    pub fn column(&self, name: &str) -> Option<&ColumnDef> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Reads a range of rows from one column. A missing column reads as nulls.
    pub fn read(&self, name: &str, rows: Range<usize>) -> Result<Vec<Datum>> {
        let Some(column) = self.column(name) else { return Ok(vec![Datum::Null; rows.len()]) };
        catch_read_panic(&self.path, || {
            let mut reader = ParquetReader::new(self.file.try_clone()?)
                .read_parallel(ParallelStrategy::None)
                .with_slice(Some((rows.start, rows.len())))
                .with_columns(Some(vec![name.to_owned()]));
            reader.set_metadata(Arc::clone(&self.metadata));
            series_to_data(reader.finish()?.column(name)?.as_materialized_series(), column.kind)
        })
    }
}

fn damaged_error(path: &Path) -> Error {
    Error::failed(format!("{} is damaged", path.display())).hint(REWRITE_HINT)
}

/// Converts a polars error or panic into an error. Polars panics on some damaged files, which get
/// this far only if they have no checksum.
fn catch_read_panic<T>(path: &Path, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(cause)) => Err(damaged_error(path).with_context(&cause.to_string())),
        Err(_) => Err(damaged_error(path)),
    }
}

fn series_to_data(series: &Series, kind: DatumType) -> PolarsResult<Vec<Datum>> {
    let mut data: Vec<Datum> = Vec::with_capacity(series.len());
    match kind {
        DatumType::Integer => {
            data.extend(series.i64()?.iter().map(|it| it.map_or(Datum::Null, Datum::Integer)));
        }
        DatumType::Real => data.extend(series.f64()?.iter().map(Datum::from)),
        DatumType::Bool => {
            data.extend(series.bool()?.iter().map(|it| it.map_or(Datum::Null, Datum::Bool)));
        }
        DatumType::Text => {
            // Consecutive equal strings share one allocation.
            let mut last = Datum::Null;
            for text in series.str()?.iter() {
                if last.as_text() != text {
                    last = text.into();
                }
                data.push(last.clone());
            }
        }
        DatumType::List => {
            for list in series.list()?.series_iter() {
                data.push(match list {
                    Some(list) => Datum::List(list.f64()?.iter().flatten().collect()),
                    None => Datum::Null,
                });
            }
        }
    }
    Ok(data)
}
