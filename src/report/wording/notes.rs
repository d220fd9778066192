//! What a reader must know to trust a figure.

use super::values::{percent, setting, value};
use crate::analysis::check::Check;
use crate::analysis::column::{Col, Row};
use crate::analysis::differences::Difference;
use crate::analysis::findings::Stopped;
use crate::analysis::groups::thinned;
use crate::analysis::measure::Gaps;
use crate::analysis::spread::Spread;
use crate::analysis::study::Study;
use crate::base::words::{counted, grouped, listed, magnitude, significant};

/// `2 endless and 1 infeasible`, without the counts of 0.
fn tallied(counts: &[(usize, &str)]) -> Option<String> {
    let some = counts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> =
        some.map(|(count, what)| format!("{} {what}", grouped(count))).collect();
    (!parts.is_empty()).then(|| listed(&parts, "and"))
}

pub fn gaps(gaps: Gaps) -> Option<String> {
    let rows = counted(gaps.rows, "row");
    let mut sentences: Vec<String> = Vec::new();
    let longest =
        [(gaps.endless, "endless"), (gaps.cut_short, "with games unfinished at max_rounds")];
    if let Some(longest) = tallied(&longest) {
        sentences.push(format!("Counted as the longest of {rows}: {longest}."));
    }
    let left_out = [
        (gaps.infeasible, "infeasible"),
        (gaps.long_without_value, "with games that do not end"),
        (gaps.without_value, "without a value to show"),
    ];
    if let Some(left_out) = tallied(&left_out) {
        sentences.push(format!("Left out of {rows}: {left_out}."));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

pub fn stopped(stopped: &Stopped) -> String {
    format!(
        "max_rounds stopped {} of the {} simulated games of {} ({}) before their end. Raise it to \
         get their simulated means.",
        magnitude(stopped.games),
        magnitude(stopped.of),
        counted(stopped.jobs, "job"),
        percent(stopped.games / stopped.of),
    )
}

/// What else a seed decides, but for the variables in `shown`: nothing, or a clause after a comma.
pub fn draws(study: &Study, shown: &[Col]) -> String {
    let others = study.drawn.iter().filter(|column| !column.is_among(shown));
    let names: Vec<String> = others.map(|column| column.id.short_name()).collect();
    if names.is_empty() {
        return String::new();
    }
    format!(", each with its own draw of {}", listed(&names, "and"))
}

/// `30 seeds`, or `30 to 4,600 seeds`.
pub fn seeds(counts: impl Iterator<Item = usize> + Clone) -> String {
    let (fewest, most) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0));
    if fewest == most {
        return counted(most, "seed");
    }
    format!("{} to {}", grouped(fewest), counted(most, "seed"))
}

pub fn verdict(check: &Check) -> Option<String> {
    let scores = Spread::of(check.scores.iter().map(|(_, z)| *z))?;
    let jobs = counted(scores.count, "job");
    if let Some((_, worst)) = check.flagged.first() {
        return Some(format!(
            "Simulation and exact answer disagree by more than chance explains in {} of {jobs}; \
             the worst z is {worst:.1}.",
            check.flagged.len(),
        ));
    }
    let (mean, sd) = check.moments();
    let detail = match scores.count {
        1 => format!("z is {mean:.2}"),
        ..30 => format!("over {jobs}, z runs from {:.2} to {:.2}", scores.min, scores.max),
        _ => format!("over {jobs}, z has mean {mean:.2} and sd {}", significant(sd, 3)),
    };
    Some(format!("The simulation agrees with the exact answer: {detail}."))
}

/// How the folders of a comparison differ, but for their games, which the report names anyway.
pub fn differences(study: &Study, differences: &[&Difference]) -> Vec<String> {
    let mut sentences: Vec<String> = Vec::new();
    let mut partial: Vec<String> = Vec::new();
    for Difference { column, values, is_partial } in differences {
        if *is_partial {
            partial.push(column.id.short_name());
        } else if column.id != study.game.id {
            let each: Vec<String> =
                values.iter().map(|rows| values_in(study, column, rows)).collect();
            sentences.push(format!(
                "They differ in {}: {}.",
                column.id.short_name(),
                each.join("; ")
            ));
        }
    }
    if !partial.is_empty() {
        sentences.push(format!("Not every game has {}.", listed(&partial, "or")));
    }
    if differences.is_empty() {
        sentences.push("Their rules and boards take the same values.".into());
    }
    sentences
}

fn values_in(study: &Study, column: &Col, rows: &[Row]) -> String {
    let (shown, joint) =
        if rows.len() > 4 { (thinned(rows, 2), " to ") } else { (rows.to_vec(), ", ") };
    let values: Vec<String> = shown.iter().map(|row| value(column, *row)).collect();
    format!("{} in {}", values.join(joint), setting(&study.data.experiment, rows[0]))
}
