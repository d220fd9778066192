//! The tables of a report that `show` prints as they are stored.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::words::listed;
use crate::store::layout::SUMMARY;
use crate::store::layout::{CELLS, REPORT_TABLES};
use crate::store::results::find_folder;

/// The table that `wanted` names, or else `file` if it names a comparison. `None` for results that
/// have a summary. `has_flag` says whether a flag asks for a table.
pub fn find(wanted: &Path, has_flag: bool, file: Option<&str>) -> Result<Option<PathBuf>> {
    let name = wanted.file_name().and_then(|name| name.to_str()).unwrap_or("");
    if !name.ends_with(".parquet") || name == SUMMARY || !wanted.is_file() {
        return of_comparison(wanted, file);
    }
    if REPORT_TABLES.contains(&name) && !has_flag {
        return Ok(Some(wanted.to_owned()));
    }
    let how = if REPORT_TABLES.contains(&name) { " with that flag" } else { "" };
    let hint = format!(
        "give the results folder, or else {} without a flag for another table",
        listed(&REPORT_TABLES, "or")
    );
    Err(Error::input(format!("`show` cannot print {}{how}", wanted.display())).hint(hint))
}

/// A comparison's folder has the tables of its report, and no summary.
fn of_comparison(wanted: &Path, file: Option<&str>) -> Result<Option<PathBuf>> {
    let folders = [wanted.to_owned(), Path::new("results").join(wanted)];
    let found = folders.iter().find(|folder| folder.join(CELLS).is_file());
    let Some(folder) = found.filter(|_| find_folder(wanted).is_err()) else { return Ok(None) };
    let lack = match file {
        Some(file) if folder.join(file).is_file() => return Ok(Some(folder.join(file))),
        Some(file) => file,
        None => "rows for `--by` to pool",
    };
    Err(Error::input(format!("{} holds only a report, which has no {lack}", folder.display()))
        .hint("give one of the results folders that it was made from"))
}
