//! The `report` command, which rebuilds a report from stored results or compares several sweeps.

use std::path::{Path, PathBuf};

use clap::Args;

use super::progress::TerminalObserver;
use super::view::answer;
use crate::base::cancel::CancelToken;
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
    pub fn execute(self, cancel: &CancelToken) -> Result<()> {
        let report =
            Report::open(&self.results, self.out, self.replace, &TerminalObserver, cancel)?;
        let page = report.page();
        print(&answer::text(&report.finish(true)?))?;
        announce_report(&page, self.open)
    }
}

pub fn open_in_browser(page: &Path) {
    if let Err(cause) = open::that_detached(page) {
        warn(&format!("cannot open a browser: {cause}"));
    }
}

pub fn announce_report(page: &Path, open: bool) -> Result<()> {
    if open {
        open_in_browser(page);
    }
    print(&format!("\nReport: {}\n", page.display()))
}
