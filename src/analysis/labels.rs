//! Columns and their values, in plain words.

use super::data::{Col, EXPERIMENT, Row};
use crate::base::words::{capitalized, counted, shell_word};
use crate::games::params::{Param, Role};
use crate::games::snakes::board::BUILT_IN;
use crate::games::value::{Settings, Value};
use crate::store::columns::FIGURES;

/// For an axis, with its unit.
pub fn label(name: &str) -> String {
    if let Some(rounds) = name.strip_prefix("p_over_") {
        return format!("Chance of more than {}", counted(rounds, "round"));
    }
    if let Some(rounds) = name.strip_prefix("sim_over_") {
        return format!("Simulated share over {}", counted(rounds, "round"));
    }
    let declared = Param::named(name).map(|param| param.spec().label);
    let declared = declared
        .or_else(|| FIGURES.iter().find(|figure| figure.name == name).map(|figure| figure.label));
    // A short name is a symbol, whose case matters.
    let own = |name: String| if name.chars().count() > 2 { capitalized(&name) } else { name };
    declared.map_or_else(|| own(short_name(name).replace('_', " ")), str::to_owned)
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
    match (column.name.as_str(), Param::named(&column.name)) {
        ("case_name", _) if column.label(row).is_none() => "the unnamed case".into(),
        ("case_name", _) => format!("“{value}”"),
        (EXPERIMENT, _) => value,
        (
            name,
            Some(Param::Players | Param::Snakes | Param::Ladders | Param::Games | Param::Squares),
        ) if !column.at(row).is_nan() => {
            format!("{value} {}", if value == "1" { name.trim_end_matches('s') } else { name })
        }
        (name, _) if column.is_numeric() => format!("{} {value}", short_name(name)),
        (name, _) => format!("{} = {value}", short_name(name)),
    }
}

/// The settings of several columns. In a comparison, what a game does not have goes unsaid.
pub fn settings(columns: &[Col], row: Row) -> String {
    let is_comparison =
        columns.iter().any(|column| column.name == EXPERIMENT || column.name == Param::Game.name());
    let said = columns.iter().filter(|column| !(is_comparison && column.at(row).is_nan()));
    said.map(|column| setting(column, row)).collect::<Vec<_>>().join(", ")
}

/// The arguments that give `run` or `play` this job. `boards` is the folder of its board file.
pub fn arguments(settings: &Settings, boards: &std::path::Path) -> String {
    let is_fixed = matches!(settings.get(Param::Board), Value::Board(_));
    let is_built_in = BUILT_IN.contains(&settings.get(Param::Board).to_string().as_str());
    let argument = |param: &Param| {
        let value = settings.get(*param);
        let text = match (param, value) {
            _ if *value == Value::Null || *value == param.default() => return None,
            (Param::Game, _) => return Some(value.to_string()),
            (Param::Size | Param::Squares, _) if is_fixed && is_built_in => return None,
            (Param::Squares, _) if *settings.get(Param::Size) != Value::Null => return None,
            (Param::Board, Value::Board(board)) if !is_built_in => {
                match boards.join(&board.label) {
                    path if path.is_file() => path.display().to_string(),
                    _ => format!(
                        "{{ jumps = {:?} }}",
                        board.jumps().map(|jump| [jump.source, jump.target]).collect::<Vec<_>>()
                    ),
                }
            }
            (Param::Board | Param::Seed, _) => value.to_string(),
            _ if param.spec().role == Role::Simulation
                || (is_fixed && param.spec().role == Role::Layout) =>
            {
                return None;
            }
            _ => value.to_string(),
        };
        Some(format!("--{} {}", param.flag(), shell_word(&text)))
    };
    Param::ALL.iter().filter_map(argument).collect::<Vec<_>>().join(" ")
}
