//! A threshold on a game's length, in rounds or in minutes of play.

use std::fmt;

use crate::input::number::Number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threshold {
    Rounds(u64),
    Minutes(f64),
}

impl Threshold {
    /// Parses the suffix of a column name: the inverse of [`Self::suffix`].
    pub fn from_suffix(suffix: &str) -> Option<Self> {
        let threshold = match suffix.strip_suffix("min") {
            Some(minutes) => Self::Minutes(Number::parse(&minutes.replace('_', "."))?.to_f64()),
            None => Self::Rounds(suffix.parse().ok()?),
        };
        (threshold.suffix() == suffix).then_some(threshold)
    }

    /// Formats as `100`, `20min` or `7_5min`, so that the column name is valid in a formula.
    pub fn suffix(self) -> String {
        match self {
            Self::Rounds(rounds) => rounds.to_string(),
            Self::Minutes(minutes) => format!("{minutes}min").replace('.', "_"),
        }
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use crate::base::text::pluralize;
        match self {
            Self::Rounds(rounds) => f.write_str(&pluralize(rounds, "round")),
            Self::Minutes(1.0) => f.write_str("1 minute"),
            Self::Minutes(minutes) => write!(f, "{minutes} minutes"),
        }
    }
}
