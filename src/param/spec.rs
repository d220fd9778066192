//! A parameter's declaration. Its grid key, flag, help, schema entry and column follow from this.

use std::ops::RangeInclusive;

use super::attachment::AttachmentKind;
use super::value::Value;
use crate::base::datum::DatumType;

/// The values that a parameter takes.
#[derive(Clone, Debug)]
pub enum ValueKind {
    Integer(RangeInclusive<i64>),
    Flag,
    Word(Vec<String>),
    Die,
    Attachment(&'static dyn AttachmentKind),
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
}

/// How a parameter measures the board, for growth laws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Side,
    Area,
}

#[derive(Clone, Debug)]
pub struct Spec {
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
    pub needs_company: bool,
    /// No var may have its name. One that came after the first release cannot claim that.
    pub is_reserved: bool,
}

impl Spec {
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
            needs_company: false,
            is_reserved: true,
        }
    }

    pub fn described(self, label: &str, help: &str) -> Self {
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

    pub fn with_company(self) -> Self {
        Self { needs_company: true, ..self }
    }

    pub fn unreserved(self) -> Self {
        Self { is_reserved: false, ..self }
    }

    /// The command-line flag, without its dashes.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    pub fn may_be_none(&self) -> bool {
        self.default.is_null() && self.derivation.is_none()
    }

    pub fn default_text(&self) -> String {
        self.derivation.clone().unwrap_or_else(|| self.default.to_string())
    }

    /// The words that it takes, if it takes no others.
    pub fn words(&self) -> &[String] {
        match &self.kind {
            ValueKind::Word(words) => words,
            _ => &[],
        }
    }

    pub fn datum_type(&self) -> DatumType {
        match self.kind {
            ValueKind::Integer(_) => DatumType::Integer,
            ValueKind::Flag => DatumType::Flag,
            ValueKind::Word(_) | ValueKind::Die | ValueKind::Attachment(_) => DatumType::Text,
        }
    }
}
