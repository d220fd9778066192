//! An analysis → words, plots, tables and the page.

pub mod answer_table;
mod export;
mod figure;
mod law_tables;
mod page;
mod short_table;
pub mod summary;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod text;
pub mod text_table;

use std::path::PathBuf;

use rayon::prelude::*;

use crate::analysis::law::requests;
use crate::analysis::overview::Analysis;
use crate::base::error::Result;
use crate::experiment::Experiment;
use crate::job::row::SummaryLayout;
use crate::store::atomic::{self, StagedFile};
use crate::store::layout::{PLOTS, REPORT_PAGE, is_report_file};
use crate::store::manifest::Publisher;
use export::{Export, export};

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

/// Writes the plots, the tables and the page, in place of an earlier report. Returns the page's path.
pub fn write(analysis: &Analysis<'_>, publisher: Publisher<'_>) -> Result<PathBuf> {
    let Publisher { folder, observer, .. } = publisher;
    let ((plots, tables), gallery) = rayon::join(
        || rayon::join(|| figure::build_plots(analysis), || tables::result_tables(analysis)),
        || page::gallery::Gallery::new(analysis),
    );
    let (plots, tables, gallery) = (plots?, tables, gallery?);
    let names = tables.iter().map(|(name, _)| *name).chain([REPORT_PAGE]).map(str::to_owned);
    let planned: Vec<_> = names.chain([format!("{PLOTS}/*")]).map(|name| (name, None)).collect();
    publisher.check(&planned)?;

    let (exports, page) = rayon::join(
        || plots.par_iter().with_max_len(1).map(export).collect::<Result<Vec<Export>>>(),
        || page::render(analysis, &plots, gallery),
    );
    let (mut pictures, page): (Vec<(String, Vec<u8>)>, String) = (Vec::new(), page?);
    for export in exports? {
        pictures.extend(export.files);
        if let Some(warning) = &export.warning {
            observer.warning(warning);
        }
    }
    let (plots, path) = (folder.join(PLOTS), folder.join(REPORT_PAGE));
    atomic::remove_abandoned(&plots);
    let pictures = pictures.par_iter().map(|it| StagedFile::with_bytes(&plots.join(&it.0), &it.1));
    let tables = tables.par_iter().map(|(name, table)| table.stage(&folder.join(name)));
    let mut files: Vec<StagedFile> = pictures.chain(tables).collect::<Result<_>>()?;
    files.push(StagedFile::with_bytes(&path, page.as_bytes())?);
    publisher.publish(files, is_report_file)?;
    Ok(path)
}
