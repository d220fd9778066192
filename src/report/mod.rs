//! An analysis → words, plots, tables and the page.

pub mod answer_table;
mod export;
mod figure;
mod law_tables;
mod page;
pub mod publish;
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

/// Finds a wrong column in a plot or a law before any job runs, and adds to the warnings.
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
