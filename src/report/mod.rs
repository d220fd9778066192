//! Presents an analysis as sentences, tables, plots and an HTML page.
//!
//! `publish` is the entry point. It combines the `summary` (worded by `text`), the tables and the
//! plots (built by `figure`, saved by `export`), and writes them along with the `page`.

pub mod answer_table;
mod export;
mod figure;
pub mod job_table;
mod law_tables;
mod page;
pub mod publish;
pub mod score_bins;
mod short_table;
pub mod summary;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod text;
pub mod text_table;

use crate::analysis::law::requests;
use crate::base::error::Result;
use crate::experiment::Experiment;
use crate::job::row::SummaryLayout;

/// Validates the plots and laws before any job runs, and adds any warnings to the experiment.
pub fn validate_requests(experiment: &mut Experiment) -> Result<()> {
    let columns = SummaryLayout::of(experiment)?.columns();
    for spec in &experiment.presentation.plots {
        figure::validate(spec, &columns)?;
    }
    for spec in &experiment.presentation.laws {
        experiment.warnings.extend(requests::validate(spec, &experiment.scope, &columns)?);
    }
    Ok(())
}
