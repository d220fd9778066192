//! `boardsweep report`

use std::path::{Path, PathBuf};

use clap::Args;

use super::progress::TerminalObserver;
use super::view::answer;
use crate::base::error::Result;
use crate::cli::terminal::{print, warn};
use crate::report::publish::Report;

/// Draw the plots and the page again from stored results; with several folders, compare them
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep report results/board-size
  boardsweep report results/king results/board-size")]
pub struct ReportCommand {
    /// Results folders, or their names within results/
    #[arg(required = true)]
    results: Vec<PathBuf>,

    /// The folder to write to [default: the results' own, or A-vs-B beside them]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Replace files that boardsweep did not write, or that have been changed
    #[arg(long)]
    replace: bool,

    /// Open the page in a browser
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
