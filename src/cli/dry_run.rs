//! Implements `sweep --dry-run`. Each part of the preview is printed as soon as it is known, and
//! the last within three seconds.

use std::path::PathBuf;

use super::progress::with_spinner;
use super::view::preview;
use crate::base::error::Result;
use crate::cli::terminal::{print, wrapped};
use crate::experiment::Experiment;
use crate::sweep::estimate::{Stage, estimate_in_background};
use crate::sweep::prepared::Options;
use crate::sweep::shard::Shard;

pub struct DryRun {
    pub out: PathBuf,
    pub options: Options,
    pub shard: Option<Shard>,
    pub threads: Option<usize>,
}

impl DryRun {
    pub fn print(self, experiment: Experiment) -> Result<()> {
        let Self { out, options, shard, threads } = self;
        let has_report = options.has_report;
        print(&preview::grid(&experiment, &out))?;
        let mut stages = estimate_in_background(experiment, out, options, shard, threads);
        while let Some(stage) = with_spinner("timing a sample", || stages.next()) {
            print(&match stage? {
                Stage::Planned(sweep) => preview::counts(&sweep),
                Stage::Estimated(sweep, estimate) => {
                    preview::estimate(&sweep, &estimate, shard, has_report)
                        + &preview::first_jobs(&sweep)?
                }
                Stage::TimedOut => wrapped(
                    "There is no estimate: generating these boards or listing the stored jobs \
                     exceeded the time limit of a dry run.",
                ),
            })?;
        }
        Ok(())
    }
}
