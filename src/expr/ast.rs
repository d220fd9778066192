//! The AST of a formula after name resolution, and the values that it operates on.

use std::ops::Range;

use super::operation::Operation;
use crate::base::datum::Datum;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// A null value, which propagates through arithmetic and ordering.
    Missing,
    Number(f64),
    Bool(bool),
    Text(String),
    /// A list of numbers. Only its extremes are kept, because only `min` and `max` accept it.
    List {
        min: f64,
        max: f64,
    },
}

impl From<&Datum> for Operand {
    fn from(datum: &Datum) -> Self {
        match datum {
            Datum::Null => Self::Missing,
            Datum::List(list) => {
                let extreme = |pick: fn(f64, f64) -> f64| list.iter().copied().reduce(pick);
                let extremes = extreme(f64::min).zip(extreme(f64::max));
                extremes.map_or(Self::Missing, |(min, max)| Self::List { min, max })
            }
            Datum::Integer(integer) => Self::Number(*integer as f64),
            Datum::Real(real) => Self::Number(*real),
            Datum::Bool(flag) => Self::Bool(*flag),
            Datum::Text(text) => Self::Text(text.to_string()),
        }
    }
}

impl From<Operand> for Datum {
    fn from(operand: Operand) -> Self {
        match operand {
            Operand::Missing | Operand::List { .. } => Self::Null,
            Operand::Number(number) => number.into(),
            Operand::Bool(flag) => Self::Bool(flag),
            Operand::Text(text) => Self::Text(text.into()),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Expr {
    Constant(Operand),
    /// An index into the formula's names.
    Variable(usize),
    /// An operator or function, the byte range of its token, and its operands.
    Apply(Operation, Range<usize>, Vec<Expr>),
}
