//! The columns of the summary table, each defined once: its name, type, label, unit and origin.
//!
//! Column names are strings only in files and in users' text. Code uses [`ColumnId`] and [`Stat`].

pub mod id;
pub mod lookup;
mod stat;

use std::fmt;

use strum::{EnumString, IntoStaticStr};

pub use id::{ColumnId, VAR_PREFIX};
pub use stat::Stat;

/// Which half of a job a column comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Exact,
    Simulated,
}

impl Origin {
    pub const BOTH: [Self; 2] = [Self::Exact, Self::Simulated];
}

/// The values of the column `status`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Ok,
    Infeasible,
    Endless,
}

/// A column's description, as an axis or a sentence shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub noun: String,
    pub unit: Option<&'static str>,
}

impl Label {
    fn new(noun: impl Into<String>, unit: Option<&'static str>) -> Self {
        Self { noun: noun.into(), unit }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unit {
            Some(unit) => write!(f, "{} ({unit})", self.noun),
            None => f.write_str(&self.noun),
        }
    }
}
