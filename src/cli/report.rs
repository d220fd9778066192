//! `boardsweep report`

use std::path::{Path, PathBuf};

use clap::Args;

use super::progress::with_spinner;
use super::view::answer;
use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::base::error::{Error, Result};
use crate::base::progress::WarningCallback;
use crate::cli::terminal::{print, warn};
use crate::report;
use crate::store::layout::SUMMARY;
use crate::store::lock::{FolderLock, LockKind};
use crate::store::manifest::Publisher;
use crate::store::results::find_folder;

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
        // No sweep may replace the tables before their report stands beside them.
        let report_lock = LockKind::Report.exclusive(&find_folder(&self.results[0])?);
        let study = Study::open(&self.results)?;
        let results_folder = &study.data.sets[0].folder;
        let folder = match self.out {
            Some(out) => out,
            None if study.is_comparison() => folder_for_comparison(&study),
            None => results_folder.clone(),
        };
        let is_results_folder = !study.is_comparison()
            && folder.canonicalize().ok() == results_folder.canonicalize().ok();
        if folder.join(SUMMARY).exists() && !is_results_folder {
            let message = format!(
                "{} holds other results, whose report this would replace",
                folder.display()
            );
            return Err(Error::input(message).hint("choose another folder with `--out`"));
        }
        print_and_publish(&study, Some(publisher(&folder, self.replace)), self.open, report_lock)
    }
}

/// `A-vs-B`, beside the first folder.
fn folder_for_comparison(study: &Study) -> PathBuf {
    let names: Vec<String> = study.data.sets.iter().map(|set| set.name()).collect();
    let name = names.join("-vs-");
    let first = &study.data.sets[0].folder;
    let parent = match first.parent() {
        Some(parent) if first.file_name().is_some() => parent.to_owned(),
        _ => first.join(".."),
    };
    parent.join(&name[..name.floor_char_boundary(200)])
}

pub fn publisher(folder: &Path, replace: bool) -> Publisher<'_> {
    static WARNINGS: WarningCallback<fn(&str)> = WarningCallback(warn);
    Publisher { folder, replace, command: "report", observer: &WARNINGS }
}

/// Returns the page's path.
pub fn write_report(study: &Study, destination: Publisher<'_>) -> Result<PathBuf> {
    write(&analyse(study)?, destination)
}

fn analyse(study: &Study) -> Result<Analysis<'_>> {
    with_spinner("analysing the results", || Analysis::of(study))
}

fn write(analysis: &Analysis<'_>, destination: Publisher<'_>) -> Result<PathBuf> {
    with_spinner("drawing the report", || report::write(analysis, destination))
}

/// Prints the short answer, and writes the report if it has somewhere to go.
pub fn print_and_publish(
    study: &Study,
    destination: Option<Publisher<'_>>,
    open: bool,
    report_lock: FolderLock,
) -> Result<()> {
    let analysis = analyse(study)?;
    // The page comes first, so that it is written even if nobody reads the output.
    let page = destination.map(|destination| write(&analysis, destination)).transpose()?;
    let text = answer::text(&analysis)?;
    // A pager that nobody closes must not keep other sweeps waiting.
    drop(report_lock);
    print(&text)?;
    match page {
        Some(page) => announce_report(&page, open),
        None => Ok(()),
    }
}

pub fn announce_report(page: &Path, open: bool) -> Result<()> {
    if let Some(Err(cause)) = open.then(|| open::that_detached(page)) {
        warn(&format!("cannot open a browser: {cause}"));
    }
    print(&format!("\nReport: {}\n", page.display()))
}
