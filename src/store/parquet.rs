//! Cells ⇄ Parquet, a row group at a time. The one file that knows polars.

use std::fs::File;
use std::io::BufWriter;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use polars::io::parquet::metadata::FileMetadataRef;
use polars::io::parquet::write::{BatchedWriter, ParquetMetadataContext};
use polars::prelude::{
    BooleanChunked, DataFrame, DataType, Field, Float64Chunked, Float64Type, Int64Chunked,
    IntoColumn, IntoSeries, KeyValueMetadata, ListBuilderTrait, ListPrimitiveChunkedBuilder,
    NewChunkedArray, ParallelStrategy, ParquetCompression, ParquetReader, ParquetWriter,
    PolarsResult, Schema, SchemaExt, SerReader, Series, StringChunked,
};

use super::atomic::Unfinished;
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{Context, Error, Result};

/// Bounds the memory of writers and readers.
const CELLS_IN_GROUP: usize = 1 << 20;

pub struct Writer {
    file: Unfinished,
    writer: BatchedWriter<BufWriter<File>>,
    metadata: KeyValueMetadata,
    columns: Vec<ColumnDef>,
    /// The next row group, by column.
    cells: Vec<Vec<Datum>>,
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
        let metadata = KeyValueMetadata::from_static(metadata.to_vec());
        Ok(Self { file, writer, metadata, cells: vec![Vec::new(); columns.len()], columns })
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Datum>) -> Result<()> {
        self.cells.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
        if self.cells[0].len() * self.cells.len() >= CELLS_IN_GROUP {
            self.write_group()
        } else {
            Ok(())
        }
    }

    fn write_group(&mut self) -> Result<()> {
        let height = self.cells[0].len();
        let columns = self
            .columns
            .iter()
            .zip(&self.cells)
            .map(|(column, cells)| to_series(column, cells).into_column());
        let frame = DataFrame::new(height, columns.collect());
        self.cells.iter_mut().for_each(Vec::clear);
        frame.and_then(|frame| self.writer.write_batch(&frame)).cannot("write", &self.file.path)
    }

    /// The file is whole and synced, but not yet published.
    pub fn finish(mut self) -> Result<Unfinished> {
        self.write_group()?;
        // Polars' own `finish` adds an Arrow schema that makes pyarrow read text as `string_view`,
        // which it can neither filter nor join. Without it, text is plain text to every reader.
        let mut writer = self.writer.get_writer().lock().unwrap_or_else(PoisonError::into_inner);
        let metadata = self.metadata.collect(ParquetMetadataContext { arrow_schema: "" });
        metadata.and_then(|pairs| writer.end(Some(pairs))).cannot("write", &self.file.path)?;
        self.file.sync().map(|()| self.file)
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

fn to_series(column: &ColumnDef, cells: &[Datum]) -> Series {
    let name = column.name.as_str().into();
    match column.kind {
        DatumType::Integer => {
            Int64Chunked::from_iter_options(name, cells.iter().map(Datum::integer)).into_series()
        }
        DatumType::Real => {
            Float64Chunked::from_iter_options(name, cells.iter().map(Datum::real)).into_series()
        }
        DatumType::Flag => {
            BooleanChunked::from_iter_options(name, cells.iter().map(Datum::flag)).into_series()
        }
        DatumType::Text => {
            StringChunked::from_iter_options(name, cells.iter().map(Datum::text)).into_series()
        }
        DatumType::List => {
            let mut lists = ListPrimitiveChunkedBuilder::<Float64Type>::new(
                name,
                cells.len(),
                cells.len(),
                DataType::Float64,
            );
            cells.iter().for_each(|cell| lists.append_opt_slice(cell.list()));
            lists.finish().into_series()
        }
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
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).cannot("read", path)?;
        let mut reader = ParquetReader::new(file.try_clone().cannot("read", path)?);
        let (metadata, schema) =
            guarded(path, || Ok((Arc::clone(reader.get_metadata()?), reader.schema()?)))?;
        let kinds = [
            DatumType::Integer,
            DatumType::Real,
            DatumType::Flag,
            DatumType::Text,
            DatumType::List,
        ];
        let column = |field: Field| {
            Some(ColumnDef::new(
                field.name.as_str(),
                kinds.into_iter().find(|kind| data_type(*kind) == field.dtype)?,
            ))
        };
        let columns = Schema::from_arrow_schema(&schema).iter_fields().filter_map(column).collect();
        Ok(Self { path: path.to_owned(), columns, file, metadata })
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata
            .key_value_metadata
            .iter()
            .flatten()
            .find(|pair| pair.key == key)?
            .value
            .as_deref()
    }

    pub fn rows(&self) -> usize {
        self.metadata.num_rows
    }

    pub fn row_groups(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        self.metadata.row_groups.iter().scan(0, |start: &mut usize, group| {
            *start += group.num_rows();
            Some(*start - group.num_rows()..*start)
        })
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
            to_cells(reader.finish()?.column(name)?.as_materialized_series(), column.kind)
        })
    }
}

/// Polars panics on some damaged files.
fn guarded<T>(path: &Path, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    result
        .map_err(|_| "it is damaged".to_owned())
        .and_then(|result| result.map_err(|cause| cause.to_string()))
        .map_err(|cause| {
            Error::cannot("read", path, cause)
                .hint("run the sweep again: it writes the tables from the stored jobs")
        })
}

fn to_cells(series: &Series, kind: DatumType) -> PolarsResult<Vec<Datum>> {
    Ok(match kind {
        DatumType::Integer => series
            .i64()?
            .iter()
            .map(|integer| integer.map_or(Datum::Null, Datum::Integer))
            .collect(),
        DatumType::Real => series.f64()?.iter().map(Datum::from).collect(),
        DatumType::Flag => {
            series.bool()?.iter().map(|flag| flag.map_or(Datum::Null, Datum::Flag)).collect()
        }
        DatumType::Text => {
            // Runs of one text share it.
            let mut last = Datum::Null;
            let cell = |text: Option<&str>| {
                if last.text() != text {
                    last = text.into();
                }
                last.clone()
            };
            series.str()?.iter().map(cell).collect()
        }
        DatumType::List => {
            let list = |list: Option<Series>| {
                Some(Datum::List(list?.f64().ok()?.iter().flatten().collect()))
            };
            series.list()?.series_iter().map(|series| list(series).unwrap_or(Datum::Null)).collect()
        }
    })
}
