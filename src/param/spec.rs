//! A parameter's declaration, from which its grid key, flag, help, schema entry and column are
//! generated.

use std::ops::RangeInclusive;

use super::attachment::AttachmentKind;
use super::value::Value;
use crate::base::datum::DatumType;
use crate::base::text::{format_integer, join_list};

/// The values that a parameter takes.
#[derive(Clone, Debug)]
pub enum ValueKind {
    Integer(RangeInclusive<i64>),
    Real,
    Bool,
    Choice(Vec<String>),
    Die,
    Attachment(&'static dyn AttachmentKind),
}

impl ValueKind {
    /// Whether both kinds have the same type, and so can share a column and a key.
    pub fn is_same_type(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// Extends this kind to accept the values of `other`, which has the same type.
    pub fn widen(&mut self, other: &Self) {
        match (self, other) {
            (Self::Integer(current), Self::Integer(extra)) => {
                *current = *current.start().min(extra.start())..=*current.end().max(extra.end());
            }
            (Self::Choice(current), Self::Choice(extra)) => {
                for word in extra {
                    if !current.contains(word) {
                        current.push(word.clone());
                    }
                }
            }
            _ => {}
        }
    }
}

/// What a parameter affects, which determines the hashes that include it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Affects the rules, and so the exact answer.
    Rule,
    /// Affects the exact answer, but not how one token moves.
    Seating,
    /// Only selects the board. The job's hash includes the board instead.
    Layout,
    /// Affects only the simulation.
    Simulation,
    /// Only limits the resources for the exact answer. No hash includes it.
    Budget,
}

/// How a parameter measures the board, for growth laws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Side,
    Area,
}

#[derive(Clone, Debug)]
pub struct ParamSpec {
    pub name: String,
    pub kind: ValueKind,
    /// Null if the default is "none", or if the game derives it.
    pub default: Value,
    /// A description of how the game derives the default, for the help.
    pub derivation: Option<String>,
    pub role: Role,
    /// The label for an axis or a legend, without the unit.
    pub label: String,
    pub unit: Option<&'static str>,
    pub help: String,
    pub extent: Option<Extent>,
    /// Whether the name is a plural noun that follows the value, as in "2 players".
    pub is_count: bool,
    /// Whether the parameter has no effect on a one-player game.
    pub multiplayer_only: bool,
}

impl ParamSpec {
    /// Creates a parameter with [`Role::Rule`], whose label is its name.
    pub fn new(name: &str, kind: ValueKind, default: Value) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            default,
            derivation: None,
            role: Role::Rule,
            label: name.to_owned(),
            unit: None,
            help: String::new(),
            extent: None,
            is_count: false,
            multiplayer_only: false,
        }
    }

    pub fn with_help(self, label: &str, help: &str) -> Self {
        Self { label: label.to_owned(), help: help.to_owned(), ..self }
    }

    pub fn derived(self, how: &str) -> Self {
        Self { derivation: Some(how.to_owned()), ..self }
    }

    pub fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit: Some(unit), ..self }
    }

    pub fn extent(self, extent: Extent) -> Self {
        Self { extent: Some(extent), ..self }
    }

    pub fn counted(self) -> Self {
        Self { is_count: true, ..self }
    }

    pub fn multiplayer_only(self) -> Self {
        Self { multiplayer_only: true, ..self }
    }

    /// The command-line flag, without its dashes.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    pub fn is_die(&self) -> bool {
        matches!(self.kind, ValueKind::Die)
    }

    pub fn is_optional(&self) -> bool {
        self.default.is_null() && self.derivation.is_none()
    }

    pub fn default_text(&self) -> String {
        self.derivation.clone().unwrap_or_else(|| self.default.to_string())
    }

    /// The keywords of a choice parameter. The slice is empty for any other kind.
    pub fn choices(&self) -> &[String] {
        match &self.kind {
            ValueKind::Choice(words) => words,
            _ => &[],
        }
    }

    /// An error message, if the value is not valid for this parameter.
    pub fn validation_error(&self, value: &Value) -> Option<String> {
        let expected = match (&self.kind, value) {
            (ValueKind::Integer(range), Value::Integer(integer)) if !range.contains(integer) => {
                format!("from {} to {}", format_integer(range.start()), format_integer(range.end()))
            }
            (ValueKind::Choice(words), Value::Keyword(word))
                if !words.iter().any(|it| **it == **word) =>
            {
                join_list(words, "or")
            }
            (_, Value::Null) if !self.default.is_null() => "a number".to_owned(),
            _ => return None,
        };
        Some(format!("`{}` must be {expected}, not {value}", self.name))
    }

    pub fn datum_type(&self) -> DatumType {
        match self.kind {
            ValueKind::Integer(_) => DatumType::Integer,
            ValueKind::Real => DatumType::Real,
            ValueKind::Bool => DatumType::Bool,
            ValueKind::Choice(_) | ValueKind::Die | ValueKind::Attachment(_) => DatumType::Text,
        }
    }
}
