//! The file names, metadata keys and format version of a results folder. See `docs/format.md`.

use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::games;
use crate::model::game::SideTable;

/// The format version of everything in a results folder.
pub const FORMAT_VERSION: u32 = 2;

pub const SUMMARY: &str = "summary.parquet";
/// The rows at check values, with the summary's columns.
pub const CHECK_SUMMARY: &str = "check_summary.parquet";
pub const LENGTHS: &str = "lengths.parquet";
/// Written only if a game has a score.
pub const SCORES: &str = "scores.parquet";
pub const EXPERIMENT: &str = "experiment.toml";
pub const REPORT_PAGE: &str = "report.html";
pub const OWNER: &str = "boardsweep.json";
pub const JOBS: &str = "jobs";
pub const MANIFEST: &str = "boardsweep-files.json";

pub const PLOTS: &str = "plots";
pub const CELLS: &str = "cells.parquet";
pub const LAWS: &str = "laws.parquet";
pub const EFFECTS: &str = "effects.parquet";
pub const CHECKS: &str = "checks.parquet";
pub const CONSTANTS: &str = "constants.parquet";
pub const REPORT_TABLES: [&str; 5] = [CELLS, LAWS, CHECKS, CONSTANTS, EFFECTS];
/// A table that earlier releases wrote with their reports, in formats 1 and 2.
pub const LEGACY_FITS_TABLE: &str = "fits.parquet";

pub const FORMAT_KEY: &str = "boardsweep.format";
pub const VERSION_KEY: &str = "boardsweep.version";
pub const EXPERIMENT_KEY: &str = "boardsweep.experiment";
/// JSON with the name and text of each game file. Only the summary has this key.
pub const GAMES_KEY: &str = "boardsweep.games";
pub const GRID_KEY: &str = "boardsweep.grid";
pub const CHECKSUM_KEY: &str = "boardsweep.checksum";

/// The facts about a grid that a report needs but cannot infer from the rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GridShape {
    /// The columns for which the experiment specifies several values.
    pub swept: Vec<String>,
    /// The columns that are drawn at random.
    pub drawn: Vec<String>,
    /// The columns that have check values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checked: Vec<String>,
    /// A hash of the ordered jobs, used to detect tables that come from different runs.
    pub jobs_hash: String,
    /// The loosest precision target, as a fraction of the median.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precision: Option<f64>,
    /// The case that the column `relative` is measured against.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relative_to: Option<String>,
    /// The side tables that were written. Any others were introduced after these results.
    #[serde(default = "side_tables_of_format_1")]
    pub side_tables: Vec<String>,
}

fn side_tables_of_format_1() -> Vec<String> {
    vec!["jumps".into()]
}

pub fn side_table_file(table: &SideTable) -> String {
    format!("{}.parquet", table.name)
}

/// Returns the file name of every table that a sweep may write.
pub fn sweep_tables() -> impl Iterator<Item = String> {
    let standard = [SUMMARY, CHECK_SUMMARY, LENGTHS, SCORES].map(str::to_owned);
    standard.into_iter().chain(games::side_tables().map(side_table_file))
}

/// Here and in [`is_report_file`], `name` is relative to the results folder.
pub fn is_table(name: &str) -> bool {
    !name.contains('/') && name.ends_with(".parquet")
}

pub fn is_report_file(name: &str) -> bool {
    [REPORT_PAGE, LEGACY_FITS_TABLE].contains(&name)
        || REPORT_TABLES.contains(&name)
        || Path::new(name).starts_with(PLOTS)
}

/// Whether a name that was read from a file is safe to join to a folder's path.
pub fn is_within_folder(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

/// The metadata that every table has.
pub fn version_metadata() -> Vec<(String, String)> {
    vec![
        (FORMAT_KEY.into(), FORMAT_VERSION.to_string()),
        (VERSION_KEY.into(), env!("CARGO_PKG_VERSION").into()),
    ]
}

pub fn check_format(found: u32, path: &Path) -> Result<()> {
    if found <= FORMAT_VERSION {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} is in format {found}, from a newer boardsweep; this one reads format {FORMAT_VERSION}",
        path.display()
    ))
    .hint("upgrade boardsweep, or write elsewhere with `--name` or `--out`"))
}
