//! Formats one job's results: a table of exact and simulated statistics, notes and a histogram.

use crate::base::text::{
    format_duration, format_integer, format_probability, format_significant, pluralize,
    round_to_digits,
};
use crate::cli::terminal::{self, wrapped};
use crate::columns::{ColumnId, Stat};
use crate::engine::chain::fraction::Fractions;
use crate::engine::chain::{self, direct};
use crate::experiment::outputs::Outputs;
use crate::games;
use crate::job::record::Record;
use crate::job::single::SingleJobResult;
use crate::model::params::METHOD;
use crate::param::settings::Settings;
use crate::report::job_table::{statistics_table, title};
use crate::report::score_bins::{self, Binning};
use crate::report::text_table::{TextCell, TextTable};

const HISTOGRAM_BINS: u64 = 16;
const MAX_SCORE_BINS: usize = 24;
const MAX_BAR_WIDTH: usize = 40;

pub fn heading(settings: &Settings) -> String {
    console::style(wrapped(&title(settings))).bold().to_string()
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
    if let Some(Fractions { mean, wins, ends }) = fractions {
        let mut lines = format!("mean = {}\n", mean.as_deref().unwrap_or("infinite"));
        for (seat, probability) in
            wins.iter().enumerate().filter(|_| wins.len() > 1 || !["0", "1"].contains(&&*wins[0]))
        {
            lines += &format!("seat {} is first = {probability}\n", seat + 1);
        }
        for (name, probability) in games::from_settings(settings).end_names().iter().zip(ends) {
            lines += &format!("ends in '{name}' = {probability}\n");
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
    parts.extend([
        notes.iter().map(|note| wrapped(note)).collect(),
        histogram(&solved.record),
        score_table(&solved.record),
    ]);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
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

/// The distribution of the score. The result is empty if the game has none.
fn score_table(record: &Record) -> String {
    let rows = [record.scores()];
    let bins = score_bins::histogram(&rows[0], Binning::covering(&rows, MAX_SCORE_BINS).as_ref());
    if bins.is_empty() {
        return String::new();
    }
    let mut table = TextTable::new(["score", "exact", "simulated"], 1);
    for bin in bins {
        let [from, to] =
            [bin.from, bin.to].map(|score| format_significant(round_to_digits(score, 13), 6));
        let label = match (bin.from, bin.to) {
            (f64::NEG_INFINITY, _) => format!("under {to}"),
            (_, f64::INFINITY) => format!("{from} or more"),
            _ if bin.from == bin.to => from,
            _ => format!("{from} to {to}"),
        };
        let cell = |p: Option<f64>| TextCell {
            text: p.map_or(String::new(), format_probability),
            number: p,
        };
        table.rows.push(vec![TextCell::text(label), cell(bin.probability), cell(bin.frequency)]);
    }
    let note = match (record.exact.is_endless, record.simulated.tally.unfinished) {
        (true, _) => wrapped("The scores are those of the games that end."),
        (false, 0) => String::new(),
        _ => wrapped(
            "The simulated scores leave out the games that `max_rounds` stopped, so they may be biased.",
        ),
    };
    table.without_empty_columns().render() + &note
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
