//! An analysis → words, plots, tables and the page.

pub mod answer_table;
mod export;
mod figure;
pub mod files;
mod law_tables;
mod page;
mod short_table;
pub mod summary;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod wording;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::analysis::answer::Analysis;
use crate::analysis::law::requests;
use crate::base::error::Result;
use crate::base::progress::Observer;
use crate::experiment::Experiment;
use crate::store::atomic;
use crate::store::layout::PAGE;
use crate::store::summary::SummaryLayout;
use export::{Export, export};

/// Finds a wrong column in a plot or a law before any job runs, and adds to the warnings.
pub fn check_requests(experiment: &mut Experiment) -> Result<()> {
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
pub fn write(analysis: &Analysis<'_>, folder: &Path, observer: &dyn Observer) -> Result<PathBuf> {
    let ((plots, tables), gallery) = rayon::join(
        || rayon::join(|| figure::all(analysis), || tables::all(analysis)),
        || page::gallery::Gallery::of(analysis),
    );
    let (plots, tables, gallery) = (plots?, tables, gallery?);
    let mut names: Vec<&str> = tables.iter().map(|(name, _)| *name).collect();
    names.push(PAGE);
    files::check_are_free(folder, &names)?;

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
    for path in files::write_plots(folder, &pictures)? {
        let path = path.display();
        observer.warning(&format!(
            "{path} is not as boardsweep wrote it, so it is kept, and may be out of date"
        ));
    }
    let outdated: Vec<&str> =
        files::TABLES.into_iter().filter(|name| !names.contains(name)).collect();
    files::remove_own(folder, &outdated)?;
    tables.par_iter().try_for_each(|(name, table)| table.write(&folder.join(name)))?;
    let path = folder.join(PAGE);
    atomic::write(&path, page.as_bytes())?;
    Ok(path)
}
