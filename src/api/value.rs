//! The public types for a table's columns and values.

use crate::base::datum::Datum;
use crate::columns::{ColumnId, Label};
use crate::param::catalog::Catalog;

/// A column of a results table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// The name in files and formulas, such as `"q90"`.
    pub name: String,
    /// A description for an axis or a heading, such as `"90th percentile"`. It may be reworded.
    pub label: String,
    /// The unit, such as `"rounds"`.
    pub unit: Option<&'static str>,
}

impl Column {
    pub(super) fn new(name: &str, catalog: &Catalog) -> Self {
        let Label { noun, unit } = ColumnId::parse(name, catalog).label(catalog);
        Self { name: name.to_owned(), label: noun, unit }
    }
}

/// One value of a results table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// The value is unknown, or the column does not apply to the row.
    Null,
    /// A Boolean.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A floating-point number, which may be infinite.
    Float(f64),
    /// A string.
    Text(String),
    /// A number for each seat.
    List(Vec<f64>),
}

impl Value {
    /// The value of an `Int` or a `Float`.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(integer) => Some(*integer as f64),
            Self::Float(float) => Some(*float),
            _ => None,
        }
    }

    pub(super) fn new(datum: &Datum) -> Self {
        match datum {
            Datum::Null => Self::Null,
            Datum::Bool(flag) => Self::Bool(*flag),
            Datum::Integer(integer) => Self::Int(*integer),
            Datum::Real(real) => Self::Float(*real),
            Datum::Text(text) => Self::Text(text.to_string()),
            Datum::List(list) => Self::List(list.to_vec()),
        }
    }
}
