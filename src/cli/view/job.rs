//! Formats one job's results: a table of exact and simulated statistics, notes and a histogram.

use crate::base::text::{
    capitalize, format_duration, format_integer, format_probability, format_significant, pluralize,
    truncate_text,
};
use crate::cli::terminal::{self, wrapped};
use crate::columns::{ColumnId, Origin, Stat};
use crate::engine::chain::fraction::Fractions;
use crate::engine::chain::{self, direct};
use crate::experiment::outputs::Outputs;
use crate::games;
use crate::job::record::Record;
use crate::job::single::SingleJobResult;
use crate::model::params::{METHOD, PLAYERS, SEED};
use crate::model::scalar::Scalar;
use crate::model::threshold::Threshold;
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::param::value::Value;
use crate::report::text_table::{TextCell, TextTable};

const HISTOGRAM_BINS: u64 = 16;
const MAX_BAR_WIDTH: usize = 40;

/// The maximum number of seats that are listed, in addition to the last seat.
const MAX_LISTED_SEATS: usize = 8;

/// Returns a heading with the game's name, its non-default settings and the seed.
pub fn heading(settings: &Settings) -> String {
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
    console::style(wrapped(&format!("{name}: {}", parts.join(", ")))).bold().to_string()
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

pub fn text(
    settings: &Settings,
    solved: &SingleJobResult,
    outputs: &Outputs,
    fractions: Option<&Fractions>,
) -> String {
    let games = solved.record.simulated.tally.games();
    let method_note = match solved.kernel {
        _ if games == 0 && solved.record.is_unsolved() => "No games simulated.".to_owned(),
        _ if games == 0 => "Solved exactly; no games simulated.".to_owned(),
        Some(direct::NAME) => {
            format!("{} simulated by roll, interpreting the rules.", pluralize(games, "game"))
        }
        Some(chain::roll::NAME) => {
            format!("{} simulated by roll, from a table of the states.", pluralize(games, "game"))
        }
        Some(kernel) => {
            format!("{} simulated by roll ({kernel} kernel).", pluralize(games, "game"))
        }
        None => {
            format!("{} simulated by {}.", pluralize(games, "game"), settings.value(METHOD.name))
        }
    };
    let mut parts = vec![
        heading(settings) + &wrapped(&method_note),
        statistics_table(settings, solved, outputs).render(),
    ];
    if let Some(Fractions { mean, wins }) = fractions {
        let mut lines = format!("mean = {}\n", mean.as_deref().unwrap_or("infinite"));
        for (seat, probability) in
            wins.iter().enumerate().filter(|_| wins.len() > 1 || !["0", "1"].contains(&&*wins[0]))
        {
            lines += &format!("seat {} is first = {probability}\n", seat + 1);
        }
        parts.push(lines);
    }
    let mut notes: Vec<String> = Vec::new();
    let status = if solved.record.exact.is_endless { "Endless: " } else { "Note: " };
    notes.extend(solved.get("note").as_text().map(|note| format!("{status}{note}.")));
    notes.extend(
        solved.get("z").as_real().map(|z| {
            format!("The simulated mean is {z:+.2} standard errors from the exact one (z).")
        }),
    );
    notes.extend(solved.max_length_interval.map(|(low, high)| {
        format!(
            "The longest of {} is expected to last {} to {} rounds, with 95% probability.",
            pluralize(games, "game"),
            format_significant(low, 4),
            format_significant(high, 4)
        )
    }));
    notes.extend(
        outputs.minutes_per_turn.map(|minutes| playing_time_text(settings, solved, minutes)),
    );
    parts.extend([notes.iter().map(|note| wrapped(note)).collect(), histogram(&solved.record)]);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn statistics_table(settings: &Settings, solved: &SingleJobResult, outputs: &Outputs) -> TextTable {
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
    let simulated_mean = match (tally.mean(), solved.get("sim_se").as_real()) {
        (Some(mean), Some(error)) if error > 0.0 => format!(
            "{} ± {}",
            format_significant(mean, (mean / error).log10().max(0.0) as usize + 2),
            format_significant(error, 2)
        ),
        _ => number("sim_mean", 6),
    };
    let digits = if tally.games() > 1_000_000_000 { 9 } else { 6 };
    add("mean", number("mean", digits), simulated_mean);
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
    for name in game.counter_names() {
        let [exact, simulated] =
            Origin::BOTH.map(|it| number(&ColumnId::Total(name.clone(), it).name(), 6));
        add(&format!("total {name}"), exact, simulated);
    }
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

fn playing_time_text(settings: &Settings, solved: &SingleJobResult, minutes: f64) -> String {
    let time = |minutes: f64| {
        if minutes < 2.0 {
            format!("{} s", format_significant(60.0 * minutes, 2))
        } else {
            format_duration(60.0 * minutes)
        }
    };
    let Some(mean) =
        solved.get(&ColumnId::MeanMinutes.name()).as_real().filter(|mean| mean.is_finite())
    else {
        return "The mean number of turns is unknown or infinite, and so is the mean playing time."
            .into();
    };
    let within = |stat: Stat| solved.quantile_minutes(stat, settings, minutes).map(time);
    let bound = if solved.record.exact.statistics.mean_turns.is_none() { "at most " } else { "" };
    let quantiles_text = within(Stat::Median).zip(within(Stat::Q90)).map(|(median, q90)| {
        format!(" Half the games are over within {median}, and nine in ten within {q90}.")
    });
    format!(
        "At {} a turn, a game takes {bound}{} on average.{}",
        time(minutes),
        time(mean),
        quantiles_text.unwrap_or_default()
    )
}

/// Draws a histogram of the simulated lengths. The result is empty if no game finished.
fn histogram(record: &Record) -> String {
    let tally = &record.simulated.tally;
    let (Some(&(min, _)), Some(&(max, _))) = (tally.lengths.first(), tally.lengths.last()) else {
        return String::new();
    };
    let end = tally.percentile(99).unwrap_or(max);
    let round_widths = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let width = round_widths
        .into_iter()
        .find(|width| (end - 1) / width - (min - 1) / width < HISTOGRAM_BINS)
        .unwrap_or(end);
    let games_in = |low: u64, high: u64| -> u64 {
        tally
            .lengths
            .iter()
            .filter(|(rounds, _)| (low..=high).contains(rounds))
            .map(|(_, games)| games)
            .sum()
    };
    let bin = |index: u64| {
        let (low, high) = (index * width + 1, (index + 1) * width);
        (
            if low == high {
                format_integer(low)
            } else {
                format!("{}–{}", format_integer(low), format_integer(high))
            },
            games_in(low, high),
        )
    };
    let mut bins: Vec<(String, u64)> = ((min - 1) / width..=(end - 1) / width).map(bin).collect();
    let edge = end.next_multiple_of(width);
    bins.extend(
        [
            (format!("over {}", format_integer(edge)), games_in(edge + 1, u64::MAX)),
            ("unfinished".into(), tally.unfinished),
        ]
        .into_iter()
        .filter(|(_, games)| *games > 0),
    );
    let label_width = bins.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let bar_width = terminal::width().map_or(MAX_BAR_WIDTH, |columns| {
        columns.saturating_sub(label_width + 9).min(MAX_BAR_WIDTH)
    });
    let max_count = bins.iter().map(|(_, games)| *games).max().unwrap_or(1) as f64;
    let line = |(label, games): &(String, u64)| {
        let eighths = (*games as f64 / max_count * (8 * bar_width) as f64).round() as usize;
        let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        format!(
            "{label:>label_width$} {:>5.1}% {bar}",
            100.0 * *games as f64 / tally.games() as f64
        )
        .trim_end()
        .to_owned()
            + "\n"
    };
    wrapped("Simulated games by length, in rounds:") + &bins.iter().map(line).collect::<String>()
}
