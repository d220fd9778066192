//! Columns and their values, in plain words.

use super::data::{Col, EXPERIMENT, Row};
use crate::base::words::shell_word;
use crate::games;
use crate::model::params::SEED;
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::{Role, ValueKind};
use crate::param::value::Value;
use crate::store::columns::ColumnId;

/// For an axis, with its unit.
pub fn label(name: &str) -> String {
    let catalog = games::catalog();
    ColumnId::parse(name, &catalog).label(&catalog).to_string()
}

/// For a sentence: in lower case, without the unit.
pub fn noun(name: &str) -> String {
    label(name).split(" (").next().unwrap_or_default().to_lowercase()
}

/// As a user types it.
pub fn short_name(name: &str) -> &str {
    if name == "case_name" { "case" } else { name.strip_prefix("var_").unwrap_or(name) }
}

/// `size 10`, `2 players`, or a case's own name.
pub fn setting(column: &Col, row: Row) -> String {
    let value = column.show(row);
    match (column.name.as_str(), games::catalog().spec(&column.name)) {
        ("case_name", _) if column.label(row).is_none() => "the unnamed case".into(),
        ("case_name", _) => format!("“{value}”"),
        (EXPERIMENT, _) => value,
        (name, Some(spec)) if spec.is_count && !column.at(row).is_nan() => {
            format!("{value} {}", if value == "1" { name.trim_end_matches('s') } else { name })
        }
        (name, _) if column.is_numeric() => format!("{} {value}", short_name(name)),
        (name, _) => format!("{} = {value}", short_name(name)),
    }
}

/// The settings of several columns. In a comparison, what a game does not have goes unsaid.
pub fn settings(columns: &[Col], row: Row) -> String {
    let is_comparison =
        columns.iter().any(|column| column.name == EXPERIMENT || column.name == GAME);
    let said = columns.iter().filter(|column| !(is_comparison && column.at(row).is_nan()));
    said.map(|column| setting(column, row)).collect::<Vec<_>>().join(", ")
}

/// The arguments that give `run` or `play` this job. `folder` holds the frozen experiment.
pub fn arguments(settings: &Settings, folder: &std::path::Path) -> String {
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
