//! Rows → plots, as data.

mod agreement;
mod choose;
mod heatmap;
mod lengths;
mod line;
mod own;
mod positions;
mod request;
mod scaling;
mod scatter;
mod seats;
mod shares;
mod split;
mod spread;

use rayon::prelude::*;

use crate::analysis::answer::Analysis;
use crate::base::error::Result;
use crate::experiment::plot::{PictureFormat, PlotKind, PlotSpec};
use crate::plot::model::{Figure, Glyph};
use crate::plot::{PictureSize, png_scale};
pub use own::validate;

pub struct Plot {
    /// The stem of its files' names.
    pub stem: String,
    /// Its name in the page's contents.
    pub name: String,
    /// A figure for each value of what it holds fixed, with those values in words.
    pub views: Vec<(String, Figure)>,
    /// The view that is shown first, and saved.
    pub usual: usize,
    pub size: PictureSize,
    pub formats: Vec<PictureFormat>,
}

impl Plot {
    pub fn main(&self) -> &Figure {
        &self.views[self.usual].1
    }

    /// A plot that was given a width is taken to be for print.
    pub fn png_scale(&self) -> f32 {
        png_scale(self.size.width as f32, self.size.width != PictureSize::DESKTOP.width)
    }
}

/// The user's plots, or else those that suit the grid.
pub fn all(analysis: &Analysis<'_>) -> Result<Vec<Plot>> {
    let automatic = [PlotSpec { kind: PlotKind::Auto, ..PlotSpec::default() }];
    let own = &analysis.study.presentation.plots;
    let specs: &[PlotSpec] = if own.is_empty() { &automatic } else { own };
    let drawn: Vec<_> =
        specs.par_iter().map(|spec| own::views(analysis, spec)).collect::<Result<_>>()?;
    let mut plots: Vec<Plot> = Vec::new();
    for (spec, drawn) in specs.iter().zip(drawn) {
        for views in drawn {
            let mut stem = format!("{:02}-{}", plots.len() + 1, views.main().slug);
            while specs
                .iter()
                .any(|it| it.file.as_ref().is_some_and(|file| file.eq_ignore_ascii_case(&stem)))
            {
                stem.push('_');
            }
            let title = spec.title.clone().filter(|title| !title.is_empty());
            let name = title.unwrap_or_else(|| views.main().title.clone());
            plots.push(Plot {
                name: if name.is_empty() { stem.clone() } else { name },
                stem: spec.file.clone().unwrap_or(stem),
                views: views.figures.into_iter().map(|figure| finish(figure, spec)).collect(),
                usual: views.usual,
                size: PictureSize {
                    width: spec.width.unwrap_or(PictureSize::DESKTOP.width),
                    height: spec.height,
                },
                formats: spec
                    .formats
                    .clone()
                    .unwrap_or(vec![PictureFormat::Svg, PictureFormat::Png]),
            });
        }
    }
    Ok(plots)
}

fn finish(mut figure: Figure, spec: &PlotSpec) -> (String, Figure) {
    let choice = figure.subtitle.trim_start_matches("For ").to_owned();
    own::restyle(&mut figure, spec);
    if figure.x.is_categorical() && !figure.has(Glyph::Tile) {
        figure.flip();
    }
    figure.drop_empty_headings();
    (choice, figure)
}
