//! The dynamically typed values and column definitions of tables, with conversion to JSON and CSV.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatumType {
    Integer,
    Real,
    Bool,
    Text,
    /// A list of real numbers.
    List,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDef {
    pub name: String,
    pub kind: DatumType,
}

impl ColumnDef {
    pub fn new(name: impl Into<String>, kind: DatumType) -> Self {
        Self { name: name.into(), kind }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Null,
    Integer(i64),
    Real(f64),
    Bool(bool),
    Text(Arc<str>),
    List(Box<[f64]>),
}

impl Datum {
    pub fn as_integer(&self) -> Option<i64> {
        if let Self::Integer(integer) = self { Some(*integer) } else { None }
    }

    /// The value of a `Real` or an `Integer`.
    pub fn as_real(&self) -> Option<f64> {
        if let Self::Real(real) = self {
            Some(*real)
        } else {
            self.as_integer().map(|integer| integer as f64)
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[f64]> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    /// An infinite value becomes null, because JSON cannot represent it.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Integer(integer) => (*integer).into(),
            Self::Real(real) => (*real).into(),
            Self::Bool(flag) => (*flag).into(),
            Self::Text(text) => (**text).into(),
            Self::List(list) => list[..].into(),
        }
    }

    /// A string that a spreadsheet would run as a formula gets a leading apostrophe.
    pub fn to_csv(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Text(text)
                if text.trim_start().starts_with(['=', '+', '-', '@'])
                    || text.starts_with(['\t', '\r']) =>
            {
                format!("'{text}")
            }
            Self::Text(text) => text.to_string(),
            Self::Real(real) if real.is_infinite() => real.to_string(),
            other => other.to_json().to_string(),
        }
    }
}

impl From<u64> for Datum {
    fn from(count: u64) -> Self {
        Self::Integer(count as i64)
    }
}

impl From<f64> for Datum {
    fn from(real: f64) -> Self {
        if real.is_nan() { Self::Null } else { Self::Real(real) }
    }
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Datum>> From<Option<T>> for Datum {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
