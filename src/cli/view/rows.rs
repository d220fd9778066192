//! Prints a table as CSV or JSON. Rows are streamed in chunks, which bounds the memory for their
//! values.

use std::io;

use serde_json::{Map, Value};

use crate::analysis::column::Row;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::cli::output::Output;

/// The maximum number of values in memory at once.
const VALUES_PER_CHUNK: usize = 2_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DataFormat {
    Csv,
    /// An array of objects, with one row on each line.
    Json,
}

/// `read` returns the values of the named column in the given rows.
pub fn print(
    format: DataFormat,
    names: &[String],
    rows: &[Row],
    read: impl Fn(&str, &[Row]) -> Result<Vec<Datum>>,
) -> Result<()> {
    let mut output = Output::stdout();
    match format {
        DataFormat::Csv => output.write_csv([names.to_vec()])?,
        DataFormat::Json => output.write(|out| out.write_all(b"["))?,
    }
    for (index, rows) in rows.chunks(VALUES_PER_CHUNK / names.len().max(1)).enumerate() {
        let columns: Vec<Vec<Datum>> =
            names.iter().map(|name| read(name, rows)).collect::<Result<_>>()?;
        if format == DataFormat::Csv {
            output.write_csv(
                (0..rows.len()).map(|row| columns.iter().map(move |it| it[row].to_csv())),
            )?;
            continue;
        }
        output.write(|out| -> io::Result<()> {
            for row in 0..rows.len() {
                let values = columns.iter().map(|column| column[row].to_json());
                let object: Map<String, Value> = names.iter().cloned().zip(values).collect();
                write!(
                    out,
                    "{}\n{}",
                    if index + row > 0 { "," } else { "" },
                    Value::Object(object)
                )?;
            }
            Ok(())
        })?;
    }
    if format == DataFormat::Json {
        output.write(|out| out.write_all(b"\n]\n"))?;
    }
    output.finish()
}
