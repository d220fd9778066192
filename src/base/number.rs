//! Numbers as people type them: `10_000`, `1e6`, `4.0`.

use std::fmt;

/// Above this, not every whole number is a float.
const LARGEST_EXACT_FLOAT: f64 = (1u64 << 53) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

impl Number {
    /// `None` unless the text is one finite number.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.starts_with('_') {
            return None;
        }
        let plain = text.replace('_', "").replace('−', "-");
        match plain.parse::<i64>() {
            Ok(integer) => Some(Self::Integer(integer)),
            Err(_) => plain.parse::<f64>().ok().filter(|x| x.is_finite()).map(Self::from),
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }

    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Real(_) => None,
        }
    }
}

impl From<f64> for Number {
    fn from(real: f64) -> Self {
        if real.fract() == 0.0 && real.abs() <= LARGEST_EXACT_FLOAT {
            Self::Integer(real as i64)
        } else {
            Self::Real(real)
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Real(real) => write!(f, "{real:?}"),
        }
    }
}

/// Rounds to the given number of significant decimal digits.
pub fn round_to_digits(x: f64, digits: usize) -> f64 {
    format!("{x:.*e}", digits - 1).parse().unwrap_or(x)
}

/// Whether the text has a comma directly between two digits.
pub fn has_comma_in_number(text: &str) -> bool {
    text.as_bytes()
        .windows(3)
        .any(|w| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit())
}

pub const COMMA_HINT: &str = "a number takes no decimal comma or thousands comma: write 0.05 or \
                              10_000, and put several values in brackets: [1, 2]";
