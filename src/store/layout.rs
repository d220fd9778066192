//! The names of a results folder's files, and of their metadata. See docs/format.md.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::games;
use crate::model::game::SideTable;

/// The version of everything in a results folder.
pub const FORMAT_VERSION: u32 = 2;

pub const SUMMARY: &str = "summary.parquet";
/// The rows at check values, with the summary's columns.
pub const CHECK_SUMMARY: &str = "check_summary.parquet";
pub const LENGTHS: &str = "lengths.parquet";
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
/// Reports of formats 1 and 2 had this table too.
pub const LEGACY_FITS_TABLE: &str = "fits.parquet";

pub const FORMAT_KEY: &str = "boardsweep.format";
pub const VERSION_KEY: &str = "boardsweep.version";
pub const EXPERIMENT_KEY: &str = "boardsweep.experiment";
/// JSON: the name and the text of each game that is a file. Only the summary has it.
pub const GAMES_KEY: &str = "boardsweep.games";
pub const GRID_KEY: &str = "boardsweep.grid";
pub const CHECKSUM_KEY: &str = "boardsweep.checksum";

/// What the rows alone cannot tell a report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GridShape {
    /// The columns that were given several values, as written.
    pub swept: Vec<String>,
    /// The columns that are drawn at random.
    pub drawn: Vec<String>,
    /// The columns that have check values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checked: Vec<String>,
    /// A hash of the jobs in their order, to tell tables of different runs apart.
    pub jobs_hash: String,
    /// The loosest precision that seeds were added to reach, as a share of the median.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precision: Option<f64>,
    /// The case that the column `relative` is measured against.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relative_to: Option<String>,
    /// The names of the side tables that were written. Any other is newer than these results.
    #[serde(default = "side_tables_of_format_1")]
    pub side_tables: Vec<String>,
}

fn side_tables_of_format_1() -> Vec<String> {
    vec!["jumps".into()]
}

pub fn side_table_file(table: &SideTable) -> String {
    format!("{}.parquet", table.name)
}

/// Every table that a sweep may write.
pub fn sweep_tables() -> impl Iterator<Item = String> {
    let standard = [SUMMARY, CHECK_SUMMARY, LENGTHS].map(str::to_owned);
    standard.into_iter().chain(games::side_tables().map(side_table_file))
}

/// This and the next take a name within a results folder.
pub fn is_table(name: &str) -> bool {
    !name.contains('/') && name.ends_with(".parquet")
}

pub fn is_report_file(name: &str) -> bool {
    [REPORT_PAGE, LEGACY_FITS_TABLE].contains(&name)
        || REPORT_TABLES.contains(&name)
        || Path::new(name).starts_with(PLOTS)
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
