//! Formats what `sweep` says about its jobs and rows, as text or JSON.

use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use crate::base::text::{format_duration, format_integer, format_magnitude, pluralize};
use crate::experiment::outputs::Lengths;
use crate::experiment::precision::format_percent;
use crate::sweep::prepared::PreparedSweep;
use crate::sweep::run::{JobCounts, TableFacts};

pub fn format_counts(counts: JobCounts, started: Instant) -> String {
    let mut text = format!("{} computed", pluralize(counts.computed, "job"));
    if counts.partial > 0 {
        text += &format!(" ({} in part)", format_integer(counts.partial));
    }
    text += &format!(", {} reused", format_integer(counts.reused));
    if counts.extended > 0 {
        text += &format!(" ({} with new exact statistics)", format_integer(counts.extended));
    }
    text += &format!(", in {}.", format_duration(started.elapsed().as_secs_f64()));
    if counts.stored_games > 0.0 {
        text += &format!(
            " {} games were reused from stored blocks.",
            format_magnitude(counts.stored_games)
        );
    }
    text
}

/// Sentences on how the tables differ from the grid.
pub fn table_notes(sweep: &PreparedSweep, tables: &TableFacts) -> Vec<String> {
    let TableFacts { grid_rows, added_rows, check_rows, unused_jobs, .. } = *tables;
    let mut notes: Vec<String> = Vec::new();
    if let (Some(precision), 1..) = (sweep.experiment.precision(), added_rows) {
        notes.push(format!(
            "Seeds were added to estimate each median to ±{}: {} on top of the grid's {}.",
            format_percent(precision),
            pluralize(added_rows, "row"),
            format_integer(grid_rows)
        ));
    }
    if check_rows > 0 {
        notes.push(format!("The check values added {}.", pluralize(check_rows, "row")));
    }
    if unused_jobs > 0 {
        let (jobs, are) =
            (pluralize(unused_jobs, "stored job"), if unused_jobs == 1 { "is" } else { "are" });
        notes.push(format!("{jobs} {are} outside this grid: kept, but not in its tables."));
    }
    let has_games = sweep.plan.rows.iter().any(|row| row.job.is_some_and(|job| job.has_games));
    if !has_games && sweep.experiment.outputs.lengths == Lengths::Seen {
        notes.push(
            "With no games, lengths.parquet is empty; `lengths = \"all\"` lists the exact ones."
                .into(),
        );
    }
    notes
}

/// The object of `sweep --json`, without the report and the findings. A shard has no `tables`.
pub fn to_json(folder: &Path, counts: JobCounts, tables: Option<&TableFacts>) -> Value {
    json!({
        "folder": folder.display().to_string(),
        "computed": counts.computed,
        "reused": counts.reused,
        "rows": tables.map(|it| it.grid_rows + it.added_rows),
        "added_rows": tables.map(|it| it.added_rows),
        "check_rows": tables.map(|it| it.check_rows),
        "report": null,
        "findings": [],
    })
}
