//! A parameter's declaration. Its grid key, flag, help, schema entry and column follow from this.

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
    /// Whether one column and one key can serve for both.
    pub fn is_same_type(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// Makes it take the values of a kind that it is like, too.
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

/// What a parameter has a say in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The true answer.
    Rule,
    /// The true answer, but not how one token moves.
    Seating,
    /// Only which board there is. The job's hash takes the board instead.
    Layout,
    /// Only the simulation.
    Simulation,
    /// Only how much may be spent on the exact answer. No hash has it.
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
    /// Null where it is "none", or where the game works it out.
    pub default: Value,
    /// How the game works the default out, in words.
    pub derivation: Option<String>,
    pub role: Role,
    /// For an axis or a legend, without the unit.
    pub label: String,
    pub unit: Option<&'static str>,
    pub help: String,
    pub extent: Option<Extent>,
    /// Its name is a plural noun, which follows the value: "2 players".
    pub is_count: bool,
    /// It makes no difference to a solo game.
    pub multiplayer_only: bool,
}

impl ParamSpec {
    /// A rule, labelled with its own name.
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

    /// The words that it takes, if it takes no others.
    pub fn choices(&self) -> &[String] {
        match &self.kind {
            ValueKind::Choice(words) => words,
            _ => &[],
        }
    }

    /// Why the value is none of this parameter's, if it is not.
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
