//! Formats the caveats and notes that qualify a result: missing data, censoring, precision, method,
//! and agreement between the simulation and the exact answer.

use super::values::{format_percent, format_setting, format_settings, format_value};
use crate::analysis::agreement::Agreement;
use crate::analysis::column::{Col, Row};
use crate::analysis::descriptive::SummaryStats;
use crate::analysis::differences::Difference;
use crate::analysis::findings::CensoredGames;
use crate::analysis::groups::subsample;
use crate::analysis::law::series::{LawCell, MIN_LEVELS};
use crate::analysis::measure::{CellEstimate, MissingCounts};
use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::analysis::trend::TrendShape;
use crate::analysis::variance::VarianceShares;
use crate::base::error::Result;
use crate::base::text::{
    format_integer, format_magnitude, format_significant, join_list, pluralize, truncate_text,
};
use crate::columns::{ColumnId, Status};
use crate::store::results::{Completion, Results};

/// The report suggests more seeds if a median's relative margin of error exceeds this.
const WIDE_MARGIN: f64 = 0.15;

const MAX_LISTED: usize = 3;

/// Lists the non-zero counts, as in `2 endless and 1 infeasible`.
fn format_counts(counts: &[(usize, &str)]) -> Option<String> {
    let nonzero = counts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> =
        nonzero.map(|(count, what)| format!("{} {what}", format_integer(count))).collect();
    (!parts.is_empty()).then(|| join_list(&parts, "and"))
}

pub fn describe_gaps(counts: MissingCounts) -> Option<String> {
    let rows = pluralize(counts.rows, "row");
    let mut sentences: Vec<String> = Vec::new();
    let longest =
        [(counts.endless, "endless"), (counts.censored, "with games cut short by max_rounds")];
    if let Some(longest) = format_counts(&longest) {
        sentences.push(format!("Counted as the longest of {rows}: {longest}."));
    }
    let left_out = [
        (counts.infeasible, "infeasible"),
        (counts.endless_without_value, "endless"),
        (counts.censored_without_value, "with games cut short by max_rounds"),
        (counts.without_value, "without a value to show"),
    ];
    if let Some(left_out) = format_counts(&left_out) {
        sentences.push(format!("Left out of {rows}: {left_out}."));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// Says how much of each unfinished sweep is stored.
pub fn describe_unfinished(study: &Study) -> Vec<String> {
    let describe = |set: &Results| {
        let name = if study.is_comparison() { format!(" {}", set.name()) } else { String::new() };
        let progress = describe_completion(set.completion.as_ref()?);
        Some(format!("The sweep{name} has not finished: {progress}"))
    };
    study.data.sets.iter().filter_map(describe).collect()
}

fn describe_completion(completion: &Completion) -> String {
    let Completion { stored_rows, grid_rows, complete_cells, cells, .. } = *completion;
    // Rounding down keeps a grid that lacks a row below 100%.
    let percent = match 100 * stored_rows / grid_rows {
        0 => "under 1".into(),
        percent => percent.to_string(),
    };
    let mut missing: Vec<String> = Vec::new();
    if stored_rows == grid_rows && complete_cells < cells {
        missing.push("more seeds for the precision".into());
    }
    if completion.incomplete_check_cells > 0 {
        missing.push(pluralize(completion.incomplete_check_cells, "check cell"));
    }
    if missing.is_empty() && stored_rows == grid_rows {
        missing.push("its tables, which `sweep` writes".into());
    }
    let missing =
        (!missing.is_empty()).then(|| format!(" It still needs {}.", join_list(&missing, "and")));
    format!(
        "{percent}% of its grid is stored ({} of {}).{} Findings use only the cells that have all \
         their seeds ({} of {}).",
        format_integer(stored_rows),
        pluralize(grid_rows, "row"),
        missing.unwrap_or_default(),
        format_integer(complete_cells),
        format_integer(cells),
    )
}

/// Explains why some of the rows have an infinite length.
pub fn unbounded_cause(study: &Study, rows: &[Row]) -> &'static str {
    let is_endless = rows.iter().any(|row| study.status(*row) == Status::Endless);
    match (is_endless, rows.iter().any(|row| study.is_censored(*row))) {
        (true, true) => "some games never end, or were cut short by max_rounds",
        (true, false) => "some games never end",
        (false, _) => "some games were cut short by max_rounds",
    }
}

/// Returns notes on laws that could not be fitted, and on check cells that have no value.
pub fn untested_law_notes(analysis: &Analysis<'_>) -> Result<Vec<String>> {
    let (study, mut notes) = (analysis.study, Vec::new());
    if !analysis.laws.unfitted.is_empty() && !study.is_partial() {
        let names: Vec<String> = analysis.laws.unfitted.iter().map(|y| y.id.short_name()).collect();
        notes.push(format!(
            "No law is fitted to {}: that takes one variable with {MIN_LEVELS} swept values or more, which is the size unless a `[[law]]` names its `x`.",
            join_list(&names, "and")
        ));
    }
    let series = analysis.laws.all.iter().flat_map(|law| &law.series);
    let is_empty = |cell: &&LawCell| cell.observation.value.is_nan();
    let mut rows: Vec<Row> =
        series.flat_map(|it| it.checks.iter().filter(is_empty)).map(|cell| cell.row).collect();
    rows.sort_unstable();
    rows.dedup();
    if let Some(&first) = rows.first() {
        let note = study.data.read(&ColumnId::Note.name(), &[first])?;
        let reason = note[0]
            .as_text()
            .map_or(String::new(), |note| format!(" ({})", truncate_text(note, 200)));
        let others = (rows.len() > 1).then(|| {
            format!(" The same goes for {}.", pluralize(rows.len() - 1, "other check cell"))
        });
        notes.push(format!(
            "The check at {} has no value{reason}.{}",
            format_settings(&[study.model_factors(), study.aliased.clone()].concat(), first),
            others.unwrap_or_default()
        ));
    }
    if study.check_rows.is_empty() && !study.is_partial() && !study.checked_variables()?.is_empty()
    {
        notes.push("`where` drops every check value.".into());
    }
    Ok(notes)
}

/// Suggests more games or seeds if noise limits the answer.
pub fn precision_advice(analysis: &Analysis<'_>) -> Option<String> {
    let estimates =
        || analysis.cells.estimates.iter().flatten().filter(|it| it.stats.median.is_finite());
    let counts = estimates().map(|it| it.stats.count);
    let study = analysis.study;
    if study.is_partial() || study.model_factors().is_empty() || estimates().next().is_none() {
        return None;
    }
    if !analysis.is_random {
        let is_unclear =
            analysis.trends.iter().any(|trend| trend.shape == TrendShape::NotSignificant);
        return (is_unclear && estimates().any(|it| it.is_simulated))
            .then(|| "More `games` would show a smaller effect.".into());
    }
    if estimates().all(|it| it.stats.count == 1 || it.interval.is_none()) {
        return Some(format!(
            "Each value is from only {}, and what a seed draws is random: `--set seed=1..30` adds seeds, and \
             `--precision 5%` then goes on until each median is known.",
            format_seed_counts(counts)
        ));
    }
    let margin = |it: &CellEstimate| {
        it.interval.map(|(low, high)| {
            (high - it.stats.median).max(it.stats.median - low) / it.stats.median
        })
    };
    let widest = estimates().filter(|it| it.stats.count > 1).filter_map(margin).fold(0.0, f64::max);
    let precision_clause = if widest.is_finite() {
        format!("is known only to ±{}", format_percent(widest))
    } else {
        "has no upper bound".into()
    };
    (widest > WIDE_MARGIN && !study.has_precision_target)
        .then(|| format!("The least certain median {precision_clause}: `--precision 5%` adds seeds until each is known to that."))
}

/// Returns the paragraphs of the page's "Method" section.
pub fn method_notes(analysis: &Analysis<'_>) -> Vec<&'static str> {
    let mut notes: Vec<&str> = Vec::new();
    if !analysis.laws.all.is_empty() {
        notes.push(
            "A law is fitted by least squares on the logarithms, and tested on larger values that it was not fitted \
             to. It passes if it predicts each to 1% on exact data, and otherwise to 5% beyond the value's interval. \
             A growth rate is named only if no other rate is compatible with the data, and it is known to hold only as \
             far as it was tested.",
        );
    }
    if !analysis.trends.is_empty() {
        notes.push(
            "Each variable is tested with the others held at one value. An effect is reported only if seeds and \
             dice cannot explain it, by t-tests at a level of 1% for all the variables together.",
        );
    }
    notes
}

pub fn confounding_note(shares: &VarianceShares) -> Option<String> {
    let name = |[a, b]: &[Col; 2]| format!("{} and {}", a.id.short_name(), b.id.short_name());
    let mut pairs: Vec<String> = shares.confounded.iter().take(MAX_LISTED).map(name).collect();
    pairs.extend((shares.confounded.len() > MAX_LISTED).then(|| "others".to_owned()));
    (!pairs.is_empty()).then(|| {
        format!(
            "The grid lacks some combinations of {}, so their shares are confounded.",
            pairs.join(", of ")
        )
    })
}

pub fn stopped(stopped: &CensoredGames) -> String {
    format!(
        "max_rounds stopped {} of the {} simulated games of {} ({}) before their end. Raise it to \
         get their simulated means.",
        format_magnitude(stopped.games),
        format_magnitude(stopped.total_games),
        pluralize(stopped.jobs, "job"),
        format_percent(stopped.games / stopped.total_games),
    )
}

/// Returns a clause, with a leading comma, that lists the randomly drawn variables not in `shown`.
/// It is empty if there are none.
pub fn random_draws_clause(study: &Study, shown: &[Col]) -> String {
    let others = study.drawn.iter().filter(|column| !column.is_among(shown));
    let names: Vec<String> = others.map(|column| column.id.short_name()).collect();
    if names.is_empty() {
        return String::new();
    }
    format!(", each with its own draw of {}", join_list(&names, "and"))
}

/// Formats the range of the counts, as in `30 seeds` or `30 to 4,600 seeds`.
pub fn format_seed_counts(counts: impl Iterator<Item = usize> + Clone) -> String {
    let (min_count, max_count) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0));
    if min_count == max_count {
        return pluralize(max_count, "seed");
    }
    format!("{} to {}", format_integer(min_count), pluralize(max_count, "seed"))
}

pub fn describe_agreement(agreement: &Agreement) -> Option<String> {
    let scores = SummaryStats::of(agreement.scores.iter().map(|(_, z)| *z))?;
    let jobs = pluralize(scores.count, "job");
    if let Some((_, worst)) = agreement.flagged.first() {
        return Some(format!(
            "Simulation and exact answer disagree by more than chance explains in {} of {jobs}; \
             the worst z is {worst:.1}.",
            agreement.flagged.len(),
        ));
    }
    let (mean, sd) = agreement.mean_and_sd();
    let detail = match scores.count {
        1 => format!("z is {mean:.2}"),
        ..30 => format!("over {jobs}, z runs from {:.2} to {:.2}", scores.min, scores.max),
        _ => format!("over {jobs}, z has mean {mean:.2} and sd {}", format_significant(sd, 3)),
    };
    Some(if agreement.is_biased {
        format!("Simulation and exact answer disagree by more than chance explains: {detail}.")
    } else if agreement.censored_jobs > 0 {
        format!(
            "Only the jobs whose games all ended within max_rounds were compared with the exact answer, which \
             leaves out {} and favours short games: {detail}.",
            format_integer(agreement.censored_jobs)
        )
    } else {
        format!("The simulation agrees with the exact answer: {detail}.")
    })
}

/// Describes how the compared folders differ, except in their games, which are named elsewhere.
pub fn differences(study: &Study, differences: &[&Difference]) -> Vec<String> {
    let mut sentences: Vec<String> = Vec::new();
    let mut partial: Vec<String> = Vec::new();
    for Difference { column, values, is_partial } in differences {
        if *is_partial {
            partial.push(column.id.short_name());
        } else if column.id != study.game.id {
            let per_experiment: Vec<String> =
                values.iter().map(|rows| describe_values(study, column, rows)).collect();
            sentences.push(format!(
                "They differ in {}: {}.",
                column.id.short_name(),
                per_experiment.join("; ")
            ));
        }
    }
    if !partial.is_empty() {
        sentences.push(format!("Not every game has {}.", join_list(&partial, "or")));
    }
    if differences.is_empty() {
        sentences.push("Their rules and boards take the same values.".into());
    }
    sentences
}

fn describe_values(study: &Study, column: &Col, rows: &[Row]) -> String {
    let (shown, separator) =
        if rows.len() > 4 { (subsample(rows, 2), " to ") } else { (rows.to_vec(), ", ") };
    let values: Vec<String> = shown.iter().map(|row| format_value(column, *row)).collect();
    format!("{} in {}", values.join(separator), format_setting(&study.data.experiment, rows[0]))
}
