//! A typed in-memory column, and its builder.

use std::collections::HashMap;
use std::sync::Arc;

use super::storage::{Integers, NULL, Storage};
use crate::base::datum::{Datum, DatumType};
use crate::columns::{ColumnId, Label};
use crate::expr::Operand;
use crate::param::spec::ParamSpec;

/// An index into the rows of a table.
pub type Row = u32;

pub type Col = Arc<Column>;

#[derive(Clone, Debug)]
enum Values {
    Int(Integers),
    /// The bits of floats, so that NaN, which is null, equals itself. A list column keeps only the
    /// first entry of each list.
    Real(Storage<u64>),
    /// Dictionary-encoded strings or booleans. Level 0 is null; the rest are in order of
    /// appearance.
    Categorical {
        levels: Vec<Datum>,
        codes: Storage<u32>,
    },
}

#[derive(Debug)]
pub struct Column {
    pub id: ColumnId,
    pub kind: DatumType,
    pub label: Label,
    /// The parameter's declaration, if the column is a parameter.
    pub spec: Option<ParamSpec>,
    values: Values,
    /// For a list column, the bits of each list's minimum and maximum.
    extremes: [Storage<u64>; 2],
}

impl Column {
    /// Returns NaN for null, strings and booleans.
    #[inline]
    pub fn number(&self, row: Row) -> f64 {
        match &self.values {
            Values::Int(integers) if integers.at(row) != NULL => integers.at(row) as f64,
            Values::Real(reals) => f64::from_bits(reals.at(row)),
            _ => f64::NAN,
        }
    }

    pub fn datum(&self, row: Row) -> Datum {
        match &self.values {
            _ if self.is_null(row) => Datum::Null,
            Values::Int(integers) if self.kind == DatumType::Text => {
                integers.at(row).to_string().as_str().into()
            }
            Values::Int(integers) => Datum::Integer(integers.at(row)),
            Values::Real(reals) => Datum::Real(f64::from_bits(reals.at(row))),
            Values::Categorical { levels, codes } => levels[codes.at(row) as usize].clone(),
        }
    }

    /// The value as a formula sees it.
    pub fn operand(&self, row: Row) -> Operand {
        match self.datum(row) {
            Datum::Null => Operand::Missing,
            Datum::Bool(flag) => Operand::Bool(flag),
            Datum::Text(text) => Operand::Text(text.to_string()),
            _ if self.kind == DatumType::List => {
                let [min, max] = self.extremes.each_ref().map(|it| f64::from_bits(it.at(row)));
                Operand::List { min, max }
            }
            _ => Operand::Number(self.number(row)),
        }
    }

    /// An order-preserving key, equal only for equal values. The key of null is 0.
    ///
    /// Flipping an integer's sign bit adds 2⁶³, which maps `i64` onto `u64` in order. A float's
    /// bits ascend with its magnitude, so negatives are inverted and the others get the top bit.
    #[inline]
    pub fn key(&self, row: Row) -> u64 {
        const SIGN: u64 = 1 << 63;
        match &self.values {
            Values::Int(integers) => integers.at(row) as u64 ^ SIGN,
            Values::Categorical { codes, .. } => codes.at(row).into(),
            Values::Real(reals) => match f64::from_bits(reals.at(row)) {
                real if real.is_nan() => 0,
                real if real < 0.0 => !real.to_bits(),
                real => real.to_bits() | SIGN,
            },
        }
    }

    pub fn is_null(&self, row: Row) -> bool {
        self.key(row) == 0
    }

    pub fn is_numeric(&self) -> bool {
        !matches!(self.values, Values::Categorical { .. })
    }

    pub fn is_integer(&self) -> bool {
        match &self.values {
            Values::Real(reals) => {
                let mut reals = reals.stored().iter().copied().map(f64::from_bits);
                reals.all(|real| !real.is_finite() || real.fract() == 0.0)
            }
            _ => true,
        }
    }

    pub fn is_constant(&self) -> bool {
        match &self.values {
            Values::Int(integers) => integers.is_constant(),
            Values::Real(reals) => reals.is_constant(),
            Values::Categorical { codes, .. } => codes.is_constant(),
        }
    }

    pub fn varies_in(&self, rows: &[Row]) -> bool {
        !self.is_constant() && rows.iter().any(|row| self.key(*row) != self.key(rows[0]))
    }

    pub fn is_among(&self, columns: &[Col]) -> bool {
        columns.iter().any(|column| column.id == self.id)
    }

    /// Whether the column is a parameter that sets the board's size.
    pub fn is_size(&self) -> bool {
        self.spec.as_ref().is_some_and(|spec| spec.extent.is_some())
    }

    /// Whether the column is the exact or simulated probability of a named end.
    pub fn is_end_probability(&self) -> bool {
        matches!(self.id, ColumnId::End(..))
    }

    /// The same values under another name.
    pub fn renamed(&self, name: String) -> Col {
        let label = Label { noun: name.clone(), unit: None };
        let (values, extremes) = (self.values.clone(), self.extremes.clone());
        Arc::new(Self {
            id: ColumnId::Named(name),
            kind: self.kind,
            label,
            spec: None,
            values,
            extremes,
        })
    }

    /// A new column with the values at `rows`. `None` selects null.
    pub fn take(&self, rows: impl Iterator<Item: Into<Option<Row>>>) -> Col {
        let mut builder = ColumnBuilder::new(self.kind);
        for row in rows {
            builder.push(&row.into().map_or(Datum::Null, |row| self.datum(row)));
        }
        builder.finish(self.id.clone(), self.label.clone(), self.spec.clone())
    }
}

pub struct ColumnBuilder {
    kind: DatumType,
    values: Values,
    extremes: [Storage<u64>; 2],
    /// The code of each level seen so far.
    code_by_text: HashMap<Arc<str>, u32>,
}

impl ColumnBuilder {
    pub fn new(kind: DatumType) -> Self {
        let values = match kind {
            DatumType::Integer => Values::Int(Integers::Narrow(Storage::default())),
            DatumType::Real | DatumType::List => Values::Real(Storage::default()),
            DatumType::Bool | DatumType::Text => {
                Values::Categorical { levels: vec![Datum::Null], codes: Storage::default() }
            }
        };
        Self { kind, values, extremes: Default::default(), code_by_text: HashMap::new() }
    }

    pub fn push(&mut self, datum: &Datum) {
        if self.kind == DatumType::List {
            let extremes = match datum.into() {
                Operand::List { min, max } => [min, max],
                _ => [f64::NAN; 2],
            };
            for (storage, extreme) in self.extremes.iter_mut().zip(extremes) {
                storage.push(extreme.to_bits());
            }
        }
        match &mut self.values {
            Values::Int(integers) => integers.push(datum.as_integer().unwrap_or(NULL)),
            Values::Real(reals) => {
                let first = datum.as_list().and_then(|list| list.first().copied());
                reals.push(first.or(datum.as_real()).unwrap_or(f64::NAN).to_bits());
            }
            Values::Categorical { levels, codes } => {
                let last = codes.stored().last().copied().unwrap_or(0);
                if levels[last as usize] == *datum {
                    return codes.push(last);
                }
                let text: Arc<str> = match datum {
                    Datum::Null => return codes.push(0),
                    Datum::Text(text) => Arc::clone(text),
                    other => other.to_csv().into(),
                };
                let code =
                    *self.code_by_text.entry(Arc::clone(&text)).or_insert(levels.len() as u32);
                if code as usize == levels.len() {
                    let is_bool = self.kind == DatumType::Bool;
                    levels.push(if is_bool { datum.clone() } else { Datum::Text(text) });
                }
                codes.push(code);
            }
        }
    }

    pub fn finish(self, id: ColumnId, label: Label, spec: Option<ParamSpec>) -> Col {
        let mut values = self.values;
        if spec.as_ref().is_some_and(ParamSpec::is_die) {
            values = as_face_counts(&values).unwrap_or(values);
        }
        Arc::new(Column { id, kind: self.kind, label, spec, values, extremes: self.extremes })
    }
}

/// Converts dice to their face counts, so that they form a numeric axis. `None` unless all are
/// plain fair dice, whose names are those counts.
fn as_face_counts(values: &Values) -> Option<Values> {
    let Values::Categorical { levels, codes } = values else { return None };
    let mut faces: Vec<i64> = vec![NULL];
    for level in &levels[1..] {
        faces.push(level.as_text()?.parse().ok()?);
    }
    Some(Values::Int(Integers::Wide(codes.map(|code| faces[code as usize]))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_sort_as_numbers_do_with_null_first() {
        let mut builder = ColumnBuilder::new(DatumType::Real);
        for real in [f64::NAN, f64::NEG_INFINITY, -2.0, -1e-300, 0.0, 0.5, 7.0, f64::INFINITY] {
            builder.push(&real.into());
        }
        let label = Label { noun: String::new(), unit: None };
        let column = builder.finish(ColumnId::Note, label, None);
        assert!((0..7).all(|row| column.key(row) < column.key(row + 1)));
    }
}
