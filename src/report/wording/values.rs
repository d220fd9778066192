//! Columns and their values, in plain words.

use std::path::Path;

use crate::analysis::column::{Col, Row};
use crate::analysis::slice::Fixed;
use crate::base::datum::Datum;
use crate::base::number::Number;
use crate::base::words::{abridge, capitalized, grouped, listed, shell_word, significant};
use crate::model::params::SEED;
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::{Role, ValueKind};
use crate::param::value::Value;
use crate::store::columns::ColumnId;

/// For a sentence: without its capital and its unit. A short name is a symbol, whose case matters.
pub fn noun(column: &Col) -> String {
    let noun = &column.label.noun;
    let mut letters = noun.chars();
    match letters.next() {
        Some(first) if noun.chars().count() > 2 => first.to_lowercase().chain(letters).collect(),
        _ => noun.clone(),
    }
}

pub fn short_names(columns: &[Col]) -> Vec<String> {
    columns.iter().map(|column| column.id.short_name()).collect()
}

/// A row's value. What the user chose keeps all its digits.
pub fn value(column: &Col, row: Row) -> String {
    let is_chosen = matches!(column.id, ColumnId::Param(_) | ColumnId::Var(_));
    match column.datum(row) {
        Datum::Null => "none".into(),
        Datum::Text(text) => abridge(&text, 60),
        Datum::Integer(seed) if column.id.name() == SEED.name => seed.to_string(),
        Datum::Integer(whole) => grouped(whole),
        Datum::Real(real) if is_chosen && real.fract() != 0.0 => Number::from(real).to_string(),
        Datum::Real(real) => significant(real, 4),
        other => other.to_csv(),
    }
}

/// Whether a column's values are names that need no word before them: of cases, or of folders.
fn holds_names(column: &Col) -> bool {
    column.id == ColumnId::Case || column.id == ColumnId::Named("experiment".into())
}

/// `size 10`, `2 players`, or a case's own name.
pub fn setting(column: &Col, row: Row) -> String {
    let (name, value) = (column.id.short_name(), value(column, row));
    let is_count = column.spec.as_ref().is_some_and(|spec| spec.is_count) && !column.is_null(row);
    if column.id == ColumnId::Case && column.is_null(row) {
        "the unnamed case".into()
    } else if holds_names(column) {
        format!("“{value}”")
    } else if is_count && value == "1" {
        format!("1 {}", name.trim_end_matches('s'))
    } else if is_count {
        format!("{value} {name}")
    } else if column.is_numeric() && name.chars().count() > 2 {
        format!("{name} {value}")
    } else {
        format!("{name} = {value}")
    }
}

/// `goal 5 and luck 0.5`.
pub fn settings(columns: &[Col], row: Row) -> String {
    listed(&columns.iter().map(|column| setting(column, row)).collect::<Vec<String>>(), "and")
}

/// The name of a series or a panel. What its game does not have goes unsaid.
pub fn series_name(columns: &[Col], row: Row) -> String {
    let names_game = columns.iter().any(|it| holds_names(it) || it.id.name() == GAME);
    let mut parts: Vec<String> = Vec::new();
    for column in columns {
        if holds_names(column) && !column.is_null(row) {
            parts.push(value(column, row));
        } else if holds_names(column) || !(names_game && column.is_null(row)) {
            parts.push(setting(column, row));
        }
    }
    parts.join(", ")
}

/// `size 10 and 2 players`.
pub fn condition(fixed: &[Fixed]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for Fixed { column, row, within } in fixed {
        let places: Vec<String> = within.iter().map(|place| setting(place, *row)).collect();
        if places.is_empty() {
            parts.push(setting(column, *row));
        } else {
            parts.push(format!("{} in {}", setting(column, *row), places.join(", ")));
        }
    }
    listed(&parts, "and")
}

/// A sentence that opens with its condition, if it has one.
pub fn opening(fixed: &[Fixed], text: &str) -> String {
    if fixed.is_empty() { capitalized(text) } else { format!("For {}, {text}", condition(fixed)) }
}

/// A share as a percentage with a sensible number of digits.
pub fn percent(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 2))
}

/// A share of a whole, which may be none of it.
pub fn share(share: f64) -> String {
    if share > 0.0 && share < 0.001 { "under 0.1%".into() } else { percent(share) }
}

/// The arguments that give `run` or `play` this job. `folder` holds the frozen experiment.
pub fn arguments(settings: &Settings, folder: &Path) -> String {
    let (mut is_attached, mut is_built_in) = (false, false);
    for (spec, value) in settings.iter() {
        if let (ValueKind::Attachment(kind), Value::Attachment(it)) = (&spec.kind, value) {
            (is_attached, is_built_in) = (true, kind.words().contains(&it.label()));
        }
    }
    let mut arguments: Vec<String> = Vec::new();
    for (spec, value) in settings.unusual() {
        let text = match (&spec.kind, value) {
            (ValueKind::Attachment(kind), Value::Attachment(attachment)) if !is_built_in => {
                let path = folder.join(kind.folder()).join(attachment.label());
                if path.is_file() { path.display().to_string() } else { attachment.inline() }
            }
            (ValueKind::Attachment(_), _) => value.to_string(),
            _ if spec.role == Role::Simulation && !SEED.names(spec) => continue,
            _ if spec.role == Role::Layout && is_attached => continue,
            _ if spec.extent.is_some() && is_built_in => continue,
            _ => value.to_string(),
        };
        if spec.name != GAME {
            arguments.push(format!("--{}", spec.flag()));
        }
        arguments.push(shell_word(&text));
    }
    arguments.join(" ")
}
