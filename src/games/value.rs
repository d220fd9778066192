//! The values of parameters.

use std::fmt;
use std::sync::Arc;

use super::die::Die;
use super::params::Param;
use super::snakes::board::FixedBoard;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// "none", or a parameter that the game does not have.
    Null,
    Integer(i64),
    /// Only the user's own variables are real numbers.
    Real(f64),
    Flag(bool),
    Word(&'static str),
    Die(Arc<Die>),
    Board(Arc<FixedBoard>),
}

impl Value {
    pub fn integer(&self) -> Option<i64> {
        match self {
            Self::Integer(integer) => Some(*integer),
            _ => None,
        }
    }
}

impl From<Option<u32>> for Value {
    fn from(number: Option<u32>) -> Self {
        number.map_or(Self::Null, |number| Self::Integer(number.into()))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("none"),
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Real(real) => write!(f, "{real}"),
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Word(word) => f.write_str(word),
            Self::Die(die) => f.write_str(die.name()),
            Self::Board(board) => f.write_str(&board.label),
        }
    }
}

/// A settled value for every parameter.
#[derive(Clone, Debug)]
pub struct Settings(Vec<Value>);

impl Settings {
    pub fn try_from_fn<E>(value: impl FnMut(Param) -> Result<Value, E>) -> Result<Self, E> {
        Param::ALL.iter().copied().map(value).collect::<Result<_, E>>().map(Self)
    }

    pub fn get(&self, param: Param) -> &Value {
        &self.0[param as usize]
    }

    pub fn set(&mut self, param: Param, value: Value) {
        self.0[param as usize] = value;
    }

    /// For parameters whose declared range fits.
    pub fn small(&self, param: Param) -> Option<u32> {
        self.get(param).integer().and_then(|integer| u32::try_from(integer).ok())
    }

    pub fn count(&self, param: Param) -> u64 {
        self.get(param).integer().map_or(0, i64::unsigned_abs)
    }

    pub fn is_on(&self, param: Param) -> bool {
        *self.get(param) == Value::Flag(true)
    }

    pub fn word(&self, param: Param) -> &'static str {
        match self.get(param) {
            Value::Word(word) => word,
            _ => "",
        }
    }
}
