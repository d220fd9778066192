//! A parameter's dynamically typed value, and its conversions for formulas and tables.

use std::fmt;
use std::sync::Arc;

use compact_str::CompactString;

use super::attachment::Attachment;
use super::die::Die;
use crate::base::datum::Datum;
use crate::expr::Operand;

#[derive(Clone, Debug)]
pub enum Value {
    /// The value "none", or the value of a parameter that the game does not have.
    Null,
    Integer(i64),
    Real(f64),
    Bool(bool),
    /// A short string is stored inline, so threads that copy it do not contend for a reference count.
    Keyword(CompactString),
    Die(Arc<Die>),
    Attachment(Arc<dyn Attachment>),
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn operand(&self) -> Operand {
        match self {
            Self::Null => Operand::Missing,
            Self::Integer(integer) => Operand::Number(*integer as f64),
            Self::Real(real) => Operand::Number(*real),
            Self::Bool(flag) => Operand::Bool(*flag),
            other => Operand::Text(other.to_string()),
        }
    }

    pub fn datum(&self) -> Datum {
        match self {
            Self::Null => Datum::Null,
            Self::Integer(integer) => Datum::Integer(*integer),
            Self::Real(real) => Datum::Real(*real),
            Self::Bool(flag) => Datum::Bool(*flag),
            Self::Keyword(word) => Datum::from(&**word),
            Self::Die(die) => die.name().into(),
            Self::Attachment(attachment) => attachment.label().into(),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Real(a), Self::Real(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Keyword(a), Self::Keyword(b)) => a == b,
            (Self::Die(a), Self::Die(b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::Attachment(a), Self::Attachment(b)) => {
                a.label() == b.label() && a.identity() == b.identity()
            }
            _ => false,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("none"),
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Real(real) => write!(f, "{real}"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Keyword(word) => f.write_str(word),
            Self::Die(die) => f.write_str(die.name()),
            Self::Attachment(attachment) => f.write_str(attachment.label()),
        }
    }
}
