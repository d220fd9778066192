//! One job as readable text: each exact figure beside its simulated one.

use crate::base::text_table::{TextCell, TextTable};
use crate::base::words::{capitalized, chance, counted, duration, grouped, shorten, significant};
use crate::cli::terminal::{self, wrapped};
use crate::engine::chain::fraction::Fractions;
use crate::engine::chain::{self, direct};
use crate::experiment::outputs::Outputs;
use crate::games;
use crate::job::figures::{END_PREFIXES, TOTAL_PREFIXES};
use crate::job::record::Record;
use crate::model::params::{METHOD, PLAYERS, SEED};
use crate::model::scalar::Scalar;
use crate::model::threshold::Threshold;
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::param::value::Value;
use crate::store::columns::{ColumnId, MEAN_MINUTES, Origin};
use crate::store::summary::has_full_rounds;
use crate::sweep::single::Solved;

const HISTOGRAM_BINS: u64 = 16;
const LONGEST_BAR: usize = 40;

/// Only so many seats are listed, and the last.
const LISTED_SEATS: usize = 8;

/// The game, and each setting that is not a plain default.
pub fn heading(settings: &Settings) -> String {
    let mut said: Vec<String> = Vec::new();
    let (game, catalog) = (games::of(settings), settings.catalog());
    // A game file is the user's own, so all its parameters are worth seeing.
    let is_file = catalog.game_file(game.name()).is_some();
    let is_own = |name: &str| catalog.owners(catalog.id(name)).iter().any(|it| it == game.name());
    for (spec, value) in settings.iter() {
        let is_unusual = settings.unusual().any(|(unusual, _)| unusual.name == spec.name);
        let is_of_rules =
            spec.name != GAME && ![Role::Simulation, Role::Budget].contains(&spec.role);
        if (is_unusual && is_of_rules) || (is_file && is_own(&spec.name)) {
            said.push(format!("{} {}", spec.name, shorten(&as_typed(value), 60)));
        }
    }
    said.push(format!("seed {}", settings.get(SEED)));
    let name = if is_file { game.title().to_owned() } else { capitalized(game.name()) };
    console::style(wrapped(&format!("{name}: {}", said.join(", ")))).bold().to_string()
}

/// A number that has no short decimal is given as its fraction, if it has one.
fn as_typed(value: &Value) -> String {
    let decimal = value.to_string();
    if let Value::Real(real) = value
        && let fraction @ Scalar::Small(..) = Scalar::meant_by(*real)
        && decimal.len() > fraction.to_string().len() + 8
    {
        return fraction.to_string();
    }
    decimal
}

pub fn text(
    settings: &Settings,
    solved: &Solved,
    outputs: &Outputs,
    fractions: Option<&Fractions>,
) -> String {
    let games = solved.record.simulated.tally.games();
    let how = match solved.kernel {
        _ if games == 0 && solved.record.is_unsolved() => "No games simulated.".to_owned(),
        _ if games == 0 => "Solved exactly; no games simulated.".to_owned(),
        Some(direct::NAME) => {
            format!("{} simulated by roll, straight from the rules.", counted(games, "game"))
        }
        Some(chain::roll::NAME) => {
            format!("{} simulated by roll, from a table of the states.", counted(games, "game"))
        }
        Some(kernel) => format!("{} simulated by roll ({kernel} kernel).", counted(games, "game")),
        None => {
            format!("{} simulated by {}.", counted(games, "game"), settings.value(METHOD.name))
        }
    };
    let mut parts =
        vec![heading(settings) + &wrapped(&how), figures(settings, solved, outputs).render()];
    if let Some(Fractions { mean, wins }) = fractions {
        let mut lines = format!("mean = {}\n", mean.as_deref().unwrap_or("infinite"));
        for (seat, chance) in
            wins.iter().enumerate().filter(|_| wins.len() > 1 || !["0", "1"].contains(&&*wins[0]))
        {
            lines += &format!("seat {} is first = {chance}\n", seat + 1);
        }
        parts.push(lines);
    }
    let mut notes: Vec<String> = Vec::new();
    let status = if solved.record.exact.is_endless { "Endless: " } else { "Note: " };
    notes.extend(solved.get("note").text().map(|note| format!("{status}{note}.")));
    notes.extend(
        solved.get("z").real().map(|z| {
            format!("The simulated mean is {z:+.2} standard errors from the exact one (z).")
        }),
    );
    notes.extend(solved.longest.map(|(low, high)| {
        format!(
            "The longest of {} is expected to last {} to {} rounds, 19 times in 20.",
            counted(games, "game"),
            significant(low, 4),
            significant(high, 4)
        )
    }));
    notes.extend(outputs.minutes_per_turn.map(|minutes| at_the_table(settings, solved, minutes)));
    parts.extend([notes.iter().map(|note| wrapped(note)).collect(), histogram(&solved.record)]);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn figures(settings: &Settings, solved: &Solved, outputs: &Outputs) -> TextTable {
    let number = |column: &str, digits: usize| {
        solved.get(column).real().map_or(String::new(), |value| significant(value, digits))
    };
    let share = |value: Option<f64>| value.map_or(String::new(), chance);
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
    let share_of =
        |count: u64| share((tally.games() > 0).then(|| count as f64 / tally.games() as f64));
    let simulated_mean = match (tally.mean(), solved.get("sim_se").real()) {
        (Some(mean), Some(error)) if error > 0.0 => format!(
            "{} ± {}",
            significant(mean, (mean / error).log10().max(0.0) as usize + 2),
            significant(error, 2)
        ),
        _ => number("sim_mean", 6),
    };
    let digits = if tally.games() > 1_000_000_000 { 9 } else { 6 };
    add("mean", number("mean", digits), simulated_mean);
    add("standard deviation", number("sd", 4), number("sim_sd", 4));
    add("skewness", number("skewness", 3), String::new());
    add("most likely", number("mode", 6), String::new());
    for (name, column) in [
        ("least", "min"),
        ("lower quartile", "q25"),
        ("median", "median"),
        ("upper quartile", "q75"),
        ("90th percentile", "q90"),
        ("99th percentile", "q99"),
        ("greatest", "max"),
    ] {
        add(name, number(column, 6), number(&format!("sim_{column}"), 6));
    }
    if let Some(min) = exact.min {
        let games = tally
            .lengths
            .first()
            .filter(|(rounds, _)| *rounds == min)
            .map_or(0, |(_, games)| *games);
        // The shortest game is possible, so a chance of 0 has underflowed.
        let chance =
            if exact.p_min == Some(0.0) { "below 1e-308".into() } else { share(exact.p_min) };
        add(&format!("exactly {}", grouped(min)), chance, share_of(games));
    }
    for threshold in &outputs.over {
        let [exact, simulated] = [Origin::Exact, Origin::Simulated]
            .map(|origin| share(solved.get(&ColumnId::Over(*threshold, origin).name()).real()));
        let length = match threshold {
            Threshold::Rounds(rounds) => grouped(rounds),
            minutes => minutes.to_string(),
        };
        add(&format!("over {length}"), exact, simulated);
    }
    if solved.record.exact.is_endless || tally.unfinished > 0 {
        add("finished", share(exact.p_finish), share_of(tally.games() - tally.unfinished));
    }
    let (game, players) = (games::of(settings), settings.get(PLAYERS) as usize);
    for name in game.end_names() {
        let [exact, simulated] =
            END_PREFIXES.map(|it| share(solved.get(&format!("{it}{name}")).real()));
        add(&format!("ends in '{name}'"), exact, simulated);
    }
    for name in game.counter_names() {
        let [exact, simulated] = TOTAL_PREFIXES.map(|it| number(&format!("{it}{name}"), 6));
        add(&format!("total {name}"), exact, simulated);
    }
    if players > 1 {
        add("turns of all players", number("mean_turns", 6), String::new());
    }
    let is_won = |wins: &Vec<f64>| wins.iter().any(|chance| *chance > 0.0);
    let has_winners =
        exact.p_win.as_ref().is_some_and(is_won) || tally.wins.iter().any(|it| *it > 0);
    if has_winners
        && (players > 1
            || exact.p_win.as_ref().map(|wins| wins[0]) < exact.p_finish.map(|p| p - 1e-9))
    {
        for seat in (0..players).filter(|seat| *seat < LISTED_SEATS || *seat == players - 1) {
            add(
                &format!("seat {} is first", seat + 1),
                share(exact.p_win.as_ref().map(|wins| wins[seat])),
                share_of(tally.wins[seat]),
            );
        }
    }
    table.without_empty_columns()
}

fn at_the_table(settings: &Settings, solved: &Solved, minutes: f64) -> String {
    let time = |minutes: f64| {
        if minutes < 2.0 {
            format!("{} s", significant(60.0 * minutes, 2))
        } else {
            duration(60.0 * minutes)
        }
    };
    let Some(mean) = solved.get(MEAN_MINUTES).real().filter(|mean| mean.is_finite()) else {
        return "The mean number of turns is unknown or infinite, and so is the mean time at the table.".into();
    };
    // Once players have finished, a round is shorter, so rounds do not tell the time.
    let within = |column: &str| {
        if !has_full_rounds(settings) {
            return None;
        }
        let rounds = solved.get(column).real().or(solved.get(&format!("sim_{column}")).real())?;
        Some(time(rounds * settings.get(PLAYERS) as f64 * minutes))
    };
    let bound = if solved.record.exact.statistics.mean_turns.is_none() { "at most " } else { "" };
    let spread = within("median").zip(within("q90")).map(|(half, most)| {
        format!(" Half the games are over within {half}, and nine in ten within {most}.")
    });
    format!(
        "At {} a turn, a game takes {bound}{} on average.{}",
        time(minutes),
        time(mean),
        spread.unwrap_or_default()
    )
}

/// Of the simulated games; empty without any.
fn histogram(record: &Record) -> String {
    let tally = &record.simulated.tally;
    let (Some(&(least, _)), Some(&(most, _))) = (tally.lengths.first(), tally.lengths.last())
    else {
        return String::new();
    };
    let end = tally.percentile(99).unwrap_or(most);
    let round_widths = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let width = round_widths
        .into_iter()
        .find(|width| (end - 1) / width - (least - 1) / width < HISTOGRAM_BINS)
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
                grouped(low)
            } else {
                format!("{}–{}", grouped(low), grouped(high))
            },
            games_in(low, high),
        )
    };
    let mut bins: Vec<(String, u64)> = ((least - 1) / width..=(end - 1) / width).map(bin).collect();
    let edge = end.next_multiple_of(width);
    bins.extend(
        [
            (format!("over {}", grouped(edge)), games_in(edge + 1, u64::MAX)),
            ("unfinished".into(), tally.unfinished),
        ]
        .into_iter()
        .filter(|(_, games)| *games > 0),
    );
    let label_width = bins.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let room = terminal::width()
        .map_or(LONGEST_BAR, |columns| columns.saturating_sub(label_width + 9).min(LONGEST_BAR));
    let tallest = bins.iter().map(|(_, games)| *games).max().unwrap_or(1) as f64;
    let line = |(label, games): &(String, u64)| {
        let eighths = (*games as f64 / tallest * (8 * room) as f64).round() as usize;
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
