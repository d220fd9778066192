//! The `report` command, which rebuilds a report from stored results or compares several sweeps.

use std::path::{Path, PathBuf};

use clap::Args;

use super::progress::TerminalObserver;
use super::view::answer;
use crate::base::error::Result;
use crate::cli::terminal::{print, warn};
use crate::report::publish::Report;

/// Rebuild the plots and the HTML report from stored results, or compare several results folders
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep report results/board-size
  boardsweep report results/king results/board-size")]
pub struct ReportCommand {
    /// Results folders, each given by its path or by its name within results/
    #[arg(required = true)]
    results: Vec<PathBuf>,

    /// Folder to write to [default: the results folder, or A-vs-B next to the compared folders]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Allow overwriting files that you added or edited
    #[arg(long)]
    replace: bool,

    /// Open the report in a browser
    #[arg(long)]
    open: bool,
}

impl ReportCommand {
    pub fn execute(self) -> Result<()> {
        let report = Report::open(&self.results, self.out, self.replace, &TerminalObserver)?;
        print_and_publish(report, true, self.open)
    }
}

/// Prints the short answer, after writing the report if `write` is set.
pub fn print_and_publish(report: Report<'_>, write: bool, open: bool) -> Result<()> {
    let (answer, page) = report.answer(write)?;
    print(&answer::text(&answer))?;
    page.map_or(Ok(()), |page| announce_report(&page, open))
}

pub fn announce_report(page: &Path, open: bool) -> Result<()> {
    if let Some(Err(cause)) = open.then(|| open::that_detached(page)) {
        warn(&format!("cannot open a browser: {cause}"));
    }
    print(&format!("\nReport: {}\n", page.display()))
}
