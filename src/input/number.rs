//! Lenient parsing of integers and floats (`10_000`, `1e6`, `4.0`), and checks for number formats
//! from other locales.

use std::fmt;

use super::numeral::Numeral;
use crate::base::text::format_integer;

/// Above 2⁵³, an `f64` cannot represent every integer.
const MAX_EXACT_INTEGER: f64 = (1u64 << 53) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

impl Number {
    /// Returns `None` unless the whole string is one finite number.
    pub fn parse(text: &str) -> Option<Self> {
        let numeral = Numeral::scan(text)?;
        numeral.to_integer().map(Self::Integer).or_else(|| numeral.to_f64().map(Self::from))
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }

    pub fn as_integer(self) -> Option<i64> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Real(_) => None,
        }
    }
}

impl From<f64> for Number {
    fn from(real: f64) -> Self {
        if real.fract() == 0.0 && real.abs() <= MAX_EXACT_INTEGER {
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

/// Parses an integer from 0 to `max`, which may be written as `1e6`. The error is a hint.
pub fn parse_count(text: &str, max: u32, warn: impl Fn(&str)) -> Result<u32, String> {
    if let Some(warning) = thousands_point_warning(text) {
        warn(&warning);
    }
    let count = Number::parse(text).and_then(|number| u32::try_from(number.as_integer()?).ok());
    count
        .filter(|count| *count <= max)
        .ok_or_else(|| format!("give an integer from 0 to {}", format_integer(max)))
}

/// Parses a number from 0 to a million. The error is a hint.
pub fn parse_non_negative(text: &str) -> Result<f64, String> {
    let number = Number::parse(text).map(Number::to_f64).filter(|it| (0.0..=1e6).contains(it));
    number.ok_or_else(|| {
        "give a number from 0 to 1,000,000, with a decimal point and no unit, such as 0.5".into()
    })
}

/// Euclid's algorithm.
pub fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// Whether the text has a comma directly between two digits.
pub fn has_comma_in_number(text: &str) -> bool {
    text.as_bytes()
        .windows(3)
        .any(|w| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit())
}

/// Returns a warning if the string has a number such as `10.000`, which means ten thousand in many
/// locales.
pub fn thousands_point_warning(text: &str) -> Option<String> {
    let is_part = |c: char| c.is_alphanumeric() || c == '.' || c == '_';
    for number in text.split(|c: char| !is_part(c)).flat_map(|word| word.split("..")) {
        if let Some(int_part) = number.strip_suffix(".000")
            && let Ok(1..=999) = int_part.parse::<u32>()
        {
            return Some(format!(
                "`{number}` is read as {int_part}; for thousands, write {int_part}_000"
            ));
        }
    }
    None
}

pub const COMMA_HINT: &str = "a number takes no decimal comma or thousands comma: write 0.05 or \
                              10_000, and put several values in brackets: [1, 2]";
