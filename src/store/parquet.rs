//! Values ⇄ Parquet, a row group at a time. The one file that knows polars.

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

use super::atomic::{Staged, Unfinished};
use super::checksum::{self, Checksum};
use super::layout::{CHECKSUM_KEY, FORMAT, FORMAT_KEY};
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{Context, Error, Result};

/// Bounds the memory of writers and readers.
const VALUES_IN_GROUP: usize = 1 << 20;

/// Tables have had checksums since this format.
const FIRST_FORMAT_WITH_CHECKSUMS: u32 = 2;

pub const REWRITE_HINT: &str = "run the sweep again: it writes the tables from the stored jobs";

/// One column of the next row group.
enum ColumnBuilder {
    Integer(PrimitiveChunkedBuilder<Int64Type>),
    Real(PrimitiveChunkedBuilder<Float64Type>),
    Flag(BooleanChunkedBuilder),
    Text(StringChunkedBuilder),
    List(ListPrimitiveChunkedBuilder<Float64Type>),
}

impl ColumnBuilder {
    fn new(column: &ColumnDef) -> Self {
        let name = column.name.as_str().into();
        match column.kind {
            DatumType::Integer => Self::Integer(PrimitiveChunkedBuilder::new(name, 0)),
            DatumType::Real => Self::Real(PrimitiveChunkedBuilder::new(name, 0)),
            DatumType::Flag => Self::Flag(BooleanChunkedBuilder::new(name, 0)),
            DatumType::Text => Self::Text(StringChunkedBuilder::new(name, 0)),
            DatumType::List => {
                Self::List(ListPrimitiveChunkedBuilder::new(name, 0, 0, DataType::Float64))
            }
        }
    }

    fn push(&mut self, datum: &Datum) {
        match self {
            Self::Integer(builder) => builder.append_option(datum.integer()),
            Self::Real(builder) => builder.append_option(datum.real()),
            Self::Flag(builder) => builder.append_option(datum.flag()),
            Self::Text(builder) => builder.append_option(datum.text()),
            Self::List(builder) => builder.append_opt_slice(datum.list()),
        }
    }

    fn finish(self) -> Series {
        match self {
            Self::Integer(builder) => builder.finish().into_series(),
            Self::Real(builder) => builder.finish().into_series(),
            Self::Flag(builder) => builder.finish().into_series(),
            Self::Text(builder) => builder.finish().into_series(),
            Self::List(mut builder) => builder.finish().into_series(),
        }
    }
}

pub struct Writer {
    file: Unfinished,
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
        let file = Unfinished::new(path)?;
        let schema: Schema = columns
            .iter()
            .map(|column| Field::new(column.name.as_str().into(), data_type(column.kind)))
            .collect();
        let writer =
            ParquetWriter::new(BufWriter::new(file.file().try_clone().cannot("write", path)?))
                .with_compression(ParquetCompression::Snappy)
                .set_parallel(false)
                .batched(&schema)
                .cannot("write", path)?;
        let group = columns.iter().map(ColumnBuilder::new).collect();
        Ok(Self { file, writer, metadata: metadata.to_vec(), columns, group, rows_in_group: 0 })
    }

    pub fn push(&mut self, row: impl IntoIterator<Item: Borrow<Datum>>) -> Result<()> {
        for (column, datum) in self.group.iter_mut().zip(row) {
            column.push(datum.borrow());
        }
        self.rows_in_group += 1;
        if self.rows_in_group * self.columns.len() >= VALUES_IN_GROUP {
            self.write_group()?;
        }
        Ok(())
    }

    fn write_group(&mut self) -> Result<()> {
        let next = self.columns.iter().map(ColumnBuilder::new).collect();
        let full = std::mem::replace(&mut self.group, next);
        let columns = full.into_iter().map(|column| column.finish().into_column()).collect();
        let frame = DataFrame::new(std::mem::take(&mut self.rows_in_group), columns);
        frame.and_then(|frame| self.writer.write_batch(&frame)).cannot("write", &self.file.path)
    }

    pub fn finish(mut self) -> Result<Staged> {
        self.write_group()?;
        let Self { file, writer, mut metadata, .. } = self;
        metadata.push((CHECKSUM_KEY.into(), checksum::BLANK.into()));
        // Polars' own `finish` adds an Arrow schema that makes pyarrow read text as `string_view`,
        // which it can neither filter nor join. Without it, text is plain text to every reader.
        let mut writer = writer.get_writer().lock().unwrap_or_else(PoisonError::into_inner);
        KeyValueMetadata::from_static(metadata)
            .collect(ParquetMetadataContext { arrow_schema: "" })
            .and_then(|pairs| writer.end(Some(pairs)))
            .cannot("write", &file.path)?;
        checksum::seal(file.file()).cannot("write", &file.path)?;
        file.finish()
    }
}

fn data_type(kind: DatumType) -> DataType {
    match kind {
        DatumType::Integer => DataType::Int64,
        DatumType::Real => DataType::Float64,
        DatumType::Flag => DataType::Boolean,
        DatumType::Text => DataType::String,
        DatumType::List => DataType::List(Box::new(DataType::Float64)),
    }
}

/// Keeps the file open, so that a sweep which replaces it meanwhile does no harm.
pub struct Reader {
    pub path: PathBuf,
    pub columns: Vec<ColumnDef>,
    file: File,
    metadata: FileMetadataRef,
}

impl Reader {
    /// Fails if the file is not as it was written.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).cannot("read", path)?;
        let checksum = checksum::verify(&file).cannot("read", path)?;
        if checksum == Checksum::Wrong {
            return Err(damaged(path));
        }
        let mut reader = ParquetReader::new(file.try_clone().cannot("read", path)?);
        let (metadata, schema) =
            guarded(path, || Ok((Arc::clone(reader.get_metadata()?), reader.schema()?)))?;
        let mut columns: Vec<ColumnDef> = Vec::new();
        for field in Schema::from_arrow_schema(&schema).iter_fields() {
            use DatumType::{Flag, Integer, List, Real, Text};
            for kind in [Integer, Real, Flag, Text, List] {
                if data_type(kind) == field.dtype {
                    columns.push(ColumnDef::new(field.name.as_str(), kind));
                }
            }
        }
        let table = Self { path: path.to_owned(), columns, file, metadata };
        let with_checksums = FIRST_FORMAT_WITH_CHECKSUMS..=FORMAT;
        if checksum == Checksum::Absent
            && table.format().is_some_and(|it| with_checksums.contains(&it))
        {
            return Err(damaged(path));
        }
        Ok(table)
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        let mut pairs = self.metadata.key_value_metadata.iter().flatten();
        pairs.find(|pair| pair.key == key)?.value.as_deref()
    }

    /// `None` if boardsweep did not write the file.
    pub fn format(&self) -> Option<u32> {
        self.metadata(FORMAT_KEY)?.parse().ok()
    }

    pub fn rows(&self) -> usize {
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

    /// One column of some rows. A column that the file lacks is null.
    pub fn read(&self, name: &str, rows: Range<usize>) -> Result<Vec<Datum>> {
        let Some(column) = self.column(name) else { return Ok(vec![Datum::Null; rows.len()]) };
        guarded(&self.path, || {
            let mut reader = ParquetReader::new(self.file.try_clone()?)
                .read_parallel(ParallelStrategy::None)
                .with_slice(Some((rows.start, rows.len())))
                .with_columns(Some(vec![name.to_owned()]));
            reader.set_metadata(Arc::clone(&self.metadata));
            to_data(reader.finish()?.column(name)?.as_materialized_series(), column.kind)
        })
    }
}

fn damaged(path: &Path) -> Error {
    Error::failed(format!("{} is damaged", path.display())).hint(REWRITE_HINT)
}

/// Polars panics on some damaged files, which only those without a checksum let through.
fn guarded<T>(path: &Path, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(cause)) => Err(damaged(path).with_context(&cause.to_string())),
        Err(_) => Err(damaged(path)),
    }
}

fn to_data(series: &Series, kind: DatumType) -> PolarsResult<Vec<Datum>> {
    let mut data: Vec<Datum> = Vec::with_capacity(series.len());
    match kind {
        DatumType::Integer => {
            data.extend(series.i64()?.iter().map(|it| it.map_or(Datum::Null, Datum::Integer)));
        }
        DatumType::Real => data.extend(series.f64()?.iter().map(Datum::from)),
        DatumType::Flag => {
            data.extend(series.bool()?.iter().map(|it| it.map_or(Datum::Null, Datum::Flag)));
        }
        DatumType::Text => {
            // Runs of one text share it.
            let mut last = Datum::Null;
            for text in series.str()?.iter() {
                if last.text() != text {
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
