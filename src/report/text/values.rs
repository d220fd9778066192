//! Formats column names, values and settings for sentences, labels and command lines.

use std::path::Path;

use crate::analysis::column::{Col, Row};
use crate::analysis::slice::FixedFactor;
use crate::base::datum::Datum;
use crate::base::text::{
    capitalize, format_integer, format_significant, join_list, shell_quote, truncate_middle,
};
use crate::columns::ColumnId;
use crate::input::number::Number;
use crate::model::params::SEED;
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::{Role, ValueKind};
use crate::param::value::Value;

/// Returns a column's label for use mid-sentence, in lower case and without its unit. A name of one
/// or two characters is a symbol, and keeps its case.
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

/// Formats a row's value. A fractional parameter or variable keeps all its digits.
pub fn format_value(column: &Col, row: Row) -> String {
    let is_input = matches!(column.id, ColumnId::Param(_) | ColumnId::Var(_));
    match column.datum(row) {
        Datum::Null => "none".into(),
        Datum::Text(text) => truncate_middle(&text, 60),
        Datum::Integer(seed) if column.id.name() == SEED.name => seed.to_string(),
        Datum::Integer(integer) => format_integer(integer),
        Datum::Real(real) if is_input && real.fract() != 0.0 => Number::from(real).to_string(),
        Datum::Real(real) => format_significant(real, 4),
        other => other.to_csv(),
    }
}

/// Whether a column holds case or folder names, which are shown without the column's name.
fn holds_names(column: &Col) -> bool {
    column.id == ColumnId::Case || column.id == ColumnId::Named("experiment".into())
}

/// Formats a setting, such as `size 10`, `2 players` or a case's name.
pub fn format_setting(column: &Col, row: Row) -> String {
    let (name, value) = (column.id.short_name(), format_value(column, row));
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

/// Formats a list of settings, such as `goal 5 and size 10`.
pub fn format_settings(columns: &[Col], row: Row) -> String {
    join_list(
        &columns.iter().map(|column| format_setting(column, row)).collect::<Vec<String>>(),
        "and",
    )
}

/// Returns the name of a series or panel, omitting parameters that its game does not have.
pub fn series_name(columns: &[Col], row: Row) -> String {
    let names_game = columns.iter().any(|it| holds_names(it) || it.id.name() == GAME);
    let mut parts: Vec<String> = Vec::new();
    for column in columns {
        if holds_names(column) && !column.is_null(row) {
            parts.push(format_value(column, row));
        } else if holds_names(column) || !(names_game && column.is_null(row)) {
            parts.push(format_setting(column, row));
        }
    }
    parts.join(", ")
}

/// Formats the factors that are held fixed, such as `size 10 and 2 players`.
pub fn format_condition(fixed: &[FixedFactor]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for FixedFactor { column, row, within } in fixed {
        let scopes: Vec<String> =
            within.iter().map(|setting| format_setting(setting, *row)).collect();
        if scopes.is_empty() {
            parts.push(format_setting(column, *row));
        } else {
            parts.push(format!("{} in {}", format_setting(column, *row), scopes.join(", ")));
        }
    }
    join_list(&parts, "and")
}

/// Prefixes a sentence with its condition, or capitalises it if there is none.
pub fn with_condition(fixed: &[FixedFactor], text: &str) -> String {
    if fixed.is_empty() {
        capitalize(text)
    } else {
        format!("For {}, {text}", format_condition(fixed))
    }
}

/// Formats a fraction as a percentage with two significant digits.
pub fn format_percent(fraction: f64) -> String {
    format!("{}%", format_significant(100.0 * fraction, 2))
}

/// Formats a share of the variance, distinguishing zero from `under 0.1%`.
pub fn share(share: f64) -> String {
    if share > 0.0 && share < 0.001 { "under 0.1%".into() } else { format_percent(share) }
}

/// Returns the arguments that select this job in `run` or `play`. `folder` is the results folder
/// that holds the job's attached files, if there is one.
pub fn command_arguments(settings: &Settings, folder: Option<&Path>) -> String {
    let (mut is_attached, mut is_built_in) = (false, false);
    for (spec, value) in settings.iter() {
        if let (ValueKind::Attachment(kind), Value::Attachment(it)) = (&spec.kind, value) {
            (is_attached, is_built_in) = (true, kind.keywords().contains(&it.label()));
        }
    }
    let mut arguments: Vec<String> = Vec::new();
    for (spec, value) in settings.non_default() {
        let text = match (&spec.kind, value) {
            (ValueKind::Attachment(kind), Value::Attachment(attachment)) if !is_built_in => {
                let path = folder.map(|folder| folder.join(kind.folder()).join(attachment.label()));
                let path = path.filter(|path| path.is_file());
                path.map_or_else(|| attachment.to_inline(), |path| path.display().to_string())
            }
            (ValueKind::Attachment(_), _) => value.to_string(),
            _ if spec.role == Role::Simulation && !SEED.matches(spec) => continue,
            _ if spec.role == Role::Layout && is_attached => continue,
            _ if spec.extent.is_some() && is_built_in => continue,
            _ => value.to_string(),
        };
        if spec.name != GAME {
            arguments.push(format!("--{}", spec.flag()));
        }
        arguments.push(shell_quote(&text));
    }
    arguments.join(" ")
}
