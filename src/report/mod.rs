//! Rows → tables, plots and the page.

pub mod answer;
mod figure;
mod findings;
mod page;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::analysis::check::Check;
use crate::analysis::fit::Fits;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::plot;
use crate::store::atomic;
use crate::store::layout::{FITS, PAGE};
use figure::Figure;
pub use figure::check_plots;

/// What follows from the rows, for the terminal and for the page.
pub struct Report<'a> {
    study: &'a Study,
    fits: Option<Fits>,
    check: Check,
}

impl<'a> Report<'a> {
    pub fn new(study: &'a Study) -> Result<Self> {
        Ok(Self { study, fits: Fits::of(study)?, check: Check::of(study)? })
    }

    /// The short answer that ends a sweep.
    pub fn summary(&self) -> Result<String> {
        let mut sentences: Vec<String> = self.study.differences()?;
        match &self.fits {
            Some(fits) => sentences.extend(fits.sentences(4)),
            None => sentences.extend(findings::main_effect(self.study)?),
        }
        sentences.extend(self.check.verdict());
        answer::short(self.study, &sentences)
    }

    /// Writes the plots, the fits and the page. Returns the page's path.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let figures: Vec<Figure> = figure::all(self.study, self.fits.as_ref(), &self.check)?;
        let plots = folder.join("plots");
        let names: Vec<String> = figures
            .iter()
            .zip(1..)
            .map(|(figure, number)| format!("{number:02}-{}", figure.slug))
            .collect();
        let save = |(figure, name): (&Figure, &String)| {
            let svg = plot::figure(figure, plot::WIDE)?;
            atomic::write(&plots.join(format!("{name}.svg")), svg.as_bytes())?;
            atomic::write(&plots.join(format!("{name}.png")), &plot::png(&svg)?)?;
            Ok(page::Plot {
                title: figure.title.clone(),
                wide: svg,
                narrow: plot::figure(figure, plot::NARROW)?,
            })
        };
        let drawn: Vec<page::Plot> =
            figures.par_iter().zip(&names).with_max_len(1).map(save).collect::<Result<_>>()?;
        remove_outdated(&plots, &names);
        match &self.fits {
            Some(fits) => fits.write(self.study, &folder.join(FITS))?,
            None => drop(std::fs::remove_file(folder.join(FITS))),
        }
        let path = folder.join(PAGE);
        atomic::write(&path, page::render(self, drawn)?.as_bytes())?;
        Ok(path)
    }
}

/// Removes earlier plots that this report does not have, and leaves the user's own files alone.
fn remove_outdated(plots: &Path, current: &[String]) {
    for path in std::fs::read_dir(plots).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_picture =
            path.extension().is_some_and(|extension| extension == "svg" || extension == "png");
        let is_ours = is_picture
            && std::fs::read_to_string(path.with_extension("svg"))
                .is_ok_and(|svg| svg.contains(plot::SIGNATURE));
        let is_numbered =
            stem.split_once('-').is_some_and(|(number, _)| number.parse::<u8>().is_ok());
        if is_ours && is_numbered && !current.iter().any(|name| *name == stem) {
            let _ = ["png", "svg"]
                .map(|extension| std::fs::remove_file(path.with_extension(extension)));
        }
    }
}
