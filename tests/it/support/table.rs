//! Reads the program's Parquet files with polars, and none of the program's own code.

use std::fs::File;
use std::path::Path;

use polars::prelude::{AnyValue, ParquetReader, SerReader};
use serde_json::{Map, Value};

pub fn read(path: &Path) -> Vec<Value> {
    let frame = ParquetReader::new(File::open(path).unwrap()).finish().unwrap();
    let row = |index| {
        let cells =
            frame.columns().iter().map(|it| (it.name().to_string(), json(it.get(index).unwrap())));
        Value::Object(cells.collect::<Map<_, _>>())
    };
    (0..frame.height()).map(row).collect()
}

/// Infinity becomes the text "inf", which JSON can hold.
fn json(value: AnyValue<'_>) -> Value {
    match value {
        AnyValue::Null => Value::Null,
        AnyValue::Boolean(flag) => flag.into(),
        AnyValue::Int64(whole) => whole.into(),
        AnyValue::Float64(real) if real.is_finite() => real.into(),
        AnyValue::Float64(real) => real.to_string().into(),
        AnyValue::String(text) => text.into(),
        AnyValue::StringOwned(text) => text.as_str().into(),
        AnyValue::List(list) => list.iter().map(json).collect(),
        other => panic!("a column has an unexpected type: {other:?}"),
    }
}
