//! Describes one job: a heading, and a table of its exact and simulated statistics.

use super::text_table::{TextCell, TextTable};
use crate::base::datum::Datum;
use crate::base::text::{
    capitalize, format_integer, format_probability, format_significant, truncate_text,
};
use crate::columns::{ColumnId, Origin};
use crate::experiment::outputs::Outputs;
use crate::games;
use crate::job::single::SingleJobResult;
use crate::model::params::{PLAYERS, SEED};
use crate::model::scalar::Scalar;
use crate::model::threshold::Threshold;
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::param::value::Value;

/// The maximum number of seats that are listed, in addition to the last seat.
const MAX_LISTED_SEATS: usize = 8;

/// Returns the game's name, its non-default settings and the seed.
pub fn title(settings: &Settings) -> String {
    let mut parts: Vec<String> = Vec::new();
    let (game, catalog) = (games::from_settings(settings), settings.catalog());
    // A game file defines its own parameters, so they are shown even at their defaults.
    let is_file = catalog.game_file(game.name()).is_some();
    let is_game_param =
        |name: &str| catalog.owners(catalog.id(name)).iter().any(|it| it == game.name());
    for (spec, value) in settings.iter() {
        let is_non_default = settings.non_default().any(|(changed, _)| changed.name == spec.name);
        let is_rule_param =
            spec.name != GAME && ![Role::Simulation, Role::Budget].contains(&spec.role);
        if (is_non_default && is_rule_param) || (is_file && is_game_param(&spec.name)) {
            parts.push(format!("{} {}", spec.name, truncate_text(&format_value(value), 60)));
        }
    }
    parts.push(format!("seed {}", settings.get(SEED)));
    let name = if is_file { game.title().to_owned() } else { capitalize(game.name()) };
    format!("{name}: {}", parts.join(", "))
}

/// Formats a real value as a fraction if that is much shorter than its decimal form.
fn format_value(value: &Value) -> String {
    let decimal = value.to_string();
    if let Value::Real(real) = value
        && let fraction @ Scalar::Small(..) = Scalar::rationalize(*real)
        && decimal.len() > fraction.to_string().len() + 8
    {
        return fraction.to_string();
    }
    decimal
}

/// Shows a simulated mean to the precision of its standard error.
fn with_error(mean: Option<f64>, error: Option<f64>) -> String {
    match (mean, error) {
        (Some(mean), Some(error)) if error > 0.0 => {
            let digits = (mean.abs() / error).log10().max(0.0) as usize + 2;
            format!("{} ± {}", format_significant(mean, digits), format_significant(error, 2))
        }
        _ => mean.map_or(String::new(), |mean| format_significant(mean, 6)),
    }
}

pub fn statistics_table(
    settings: &Settings,
    solved: &SingleJobResult,
    outputs: &Outputs,
) -> TextTable {
    let number = |column: &str, digits: usize| {
        solved
            .get(column)
            .as_real()
            .map_or(String::new(), |value| format_significant(value, digits))
    };
    let p = |value: Option<f64>| value.map_or(String::new(), format_probability);
    let mut table = TextTable::new(["rounds", "exact", "simulated"], 1);
    let mut add = |name: &str, exact: String, simulated: String| {
        if !(exact.is_empty() && simulated.is_empty()) {
            table.rows.push(vec![
                TextCell::text(name),
                TextCell { text: exact, number: Some(0.0) },
                TextCell { text: simulated, number: Some(0.0) },
            ]);
        }
    };
    let (exact, tally) = (&solved.record.exact.statistics, &solved.record.simulated.tally);
    let format_frequency =
        |count: u64| p((tally.games() > 0).then(|| count as f64 / tally.games() as f64));
    // A game's parameter may have the name of one of these columns.
    let stored = |id: &ColumnId| solved.record.named_value(&id.name()).and_then(Datum::as_real);
    let exact_number =
        |id: ColumnId| stored(&id).map_or(String::new(), |value| format_significant(value, 6));
    let simulated_mean = |id: ColumnId| {
        with_error(stored(&id), id.standard_error().and_then(|error| stored(&error)))
    };
    let digits = if tally.games() > 1_000_000_000 { 9 } else { 6 };
    add("mean", number("mean", digits), with_error(tally.mean(), solved.get("sim_se").as_real()));
    add("standard deviation", number("sd", 4), number("sim_sd", 4));
    add("skewness", number("skewness", 3), String::new());
    add("most likely", number("mode", 6), String::new());
    for (name, column) in [
        ("minimum", "min"),
        ("lower quartile", "q25"),
        ("median", "median"),
        ("upper quartile", "q75"),
        ("90th percentile", "q90"),
        ("99th percentile", "q99"),
        ("maximum", "max"),
    ] {
        add(name, number(column, 6), number(&format!("sim_{column}"), 6));
    }
    if let Some(min) = exact.min {
        let games = tally
            .lengths
            .first()
            .filter(|(rounds, _)| *rounds == min)
            .map_or(0, |(_, games)| *games);
        // The shortest game is possible by definition, so a probability of 0 means underflow.
        let probability =
            if exact.p_min == Some(0.0) { "below 1e-308".into() } else { p(exact.p_min) };
        add(&format!("exactly {}", format_integer(min)), probability, format_frequency(games));
    }
    for threshold in &outputs.over {
        let [exact, simulated] = Origin::BOTH
            .map(|origin| p(solved.get(&ColumnId::Over(*threshold, origin).name()).as_real()));
        let length = match threshold {
            Threshold::Rounds(rounds) => format_integer(rounds),
            minutes => minutes.to_string(),
        };
        add(&format!("over {length}"), exact, simulated);
    }
    if solved.record.exact.is_endless || tally.unfinished > 0 {
        add("finished", p(exact.p_finish), format_frequency(tally.games() - tally.unfinished));
    }
    let (game, players) = (games::from_settings(settings), settings.get(PLAYERS) as usize);
    for name in game.end_names() {
        let [exact, simulated] =
            Origin::BOTH.map(|it| p(solved.get(&ColumnId::End(name.clone(), it).name()).as_real()));
        add(&format!("ends in '{name}'"), exact, simulated);
    }
    for name in game.end_names() {
        add(
            &format!("mean given '{name}'"),
            exact_number(ColumnId::MeanGiven(name.clone())),
            String::new(),
        );
    }
    for name in game.counter_names() {
        let [exact, simulated] = Origin::BOTH.map(|origin| ColumnId::Total(name.clone(), origin));
        add(&format!("total {name}"), exact_number(exact), simulated_mean(simulated));
    }
    let [exact_score, simulated_score] = Origin::BOTH.map(ColumnId::ScoreMean);
    add("mean score", exact_number(exact_score), simulated_mean(simulated_score));
    add("score's standard deviation", exact_number(ColumnId::ScoreSd), String::new());
    if players > 1 {
        add("turns of all players", number("mean_turns", 6), String::new());
    }
    if solved.record.has_uncertain_winner(players) {
        for seat in (0..players).filter(|seat| *seat < MAX_LISTED_SEATS || *seat == players - 1) {
            add(
                &format!("seat {} is first", seat + 1),
                p(exact.p_win.as_ref().map(|wins| wins[seat])),
                format_frequency(tally.wins[seat]),
            );
        }
    }
    table.without_empty_columns()
}
