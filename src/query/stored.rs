//! Finds the stored table of a report, for a query that has no summary to compute it from.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::text::join_list;
use crate::store::layout::SUMMARY;
use crate::store::layout::{CELLS, REPORT_TABLES};
use crate::store::results::{DEFAULT_OUT, find_folder};

/// The path of the table `requested`, or of `file` within it if it is a comparison's folder. `None`
/// for results that have a summary. `has_flag` is whether a flag selects a derived table.
pub fn find(requested: &Path, has_flag: bool, file: Option<&str>) -> Result<Option<PathBuf>> {
    let name = requested.file_name().and_then(|name| name.to_str()).unwrap_or("");
    if !name.ends_with(".parquet") || name == SUMMARY || !requested.is_file() {
        return find_in_comparison(requested, file);
    }
    if REPORT_TABLES.contains(&name) && !has_flag {
        return Ok(Some(requested.to_owned()));
    }
    let qualifier = if REPORT_TABLES.contains(&name) { " with that flag" } else { "" };
    let hint = format!(
        "give the results folder, or else {} without a flag for another table",
        join_list(&REPORT_TABLES, "or")
    );
    Err(Error::input(format!("`show` cannot print {}{qualifier}", requested.display())).hint(hint))
}

/// A comparison's folder has the tables of its report, and no summary.
fn find_in_comparison(requested: &Path, file: Option<&str>) -> Result<Option<PathBuf>> {
    let folders = [requested.to_owned(), Path::new(DEFAULT_OUT).join(requested)];
    let found = folders.iter().find(|folder| folder.join(CELLS).is_file());
    let Some(folder) = found.filter(|_| find_folder(requested).is_err()) else { return Ok(None) };
    let missing = match file {
        Some(file) if folder.join(file).is_file() => return Ok(Some(folder.join(file))),
        Some(file) => file,
        None => "rows for `--by` to pool",
    };
    Err(Error::input(format!("{} holds only a report, which has no {missing}", folder.display()))
        .hint("give one of the results folders that it was made from"))
}
