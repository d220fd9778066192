//! `boardsweep report`

use std::path::{Path, PathBuf};

use clap::Args;

use crate::analysis::study::Study;
use crate::base::error::{Error, Result};
use crate::base::terminal::{print, warn};
use crate::store::layout::SUMMARY;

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

    /// Open the page in a browser
    #[arg(long)]
    open: bool,
}

impl ReportCommand {
    pub fn execute(self) -> Result<()> {
        let study = Study::open(&self.results)?;
        let sets = &study.data.sets;
        let folder = match (self.out, &sets[..]) {
            (Some(out), _) => out,
            (None, [only]) => only.folder.clone(),
            (None, _) => {
                let names: Vec<String> = sets.iter().map(|set| set.name()).collect();
                let name = names.join("-vs-");
                let parent = sets[0]
                    .folder
                    .file_name()
                    .and(sets[0].folder.parent())
                    .map_or_else(|| sets[0].folder.join(".."), Path::to_owned);
                parent.join(&name[..name.floor_char_boundary(200)])
            }
        };
        let is_own = !study.is_comparison()
            && folder.canonicalize().ok() == sets[0].folder.canonicalize().ok();
        if folder.join(SUMMARY).exists() && !is_own {
            return Err(Error::input(format!(
                "{} holds other results, whose report this would replace",
                folder.display()
            ))
            .hint("choose another folder with `--out`"));
        }
        present(&study, Some(&folder), self.open)
    }
}

/// Prints the short answer, and writes the report into `folder` if there is one.
pub fn present(study: &Study, folder: Option<&Path>, open: bool) -> Result<()> {
    let report = crate::report::Report::new(study)?;
    // The page comes first, so that it is written even if nobody reads the output.
    let page = folder.map(|folder| report.write(folder)).transpose()?;
    print(&report.summary()?)?;
    page.map_or(Ok(()), |page| announce(&page, open))
}

pub fn announce(page: &Path, open: bool) -> Result<()> {
    if let Some(Err(cause)) = open.then(|| open::that_detached(page)) {
        warn(&format!("cannot open a browser: {cause}"));
    }
    print(&format!("\nReport: {}\n", page.display()))
}
