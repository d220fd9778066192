//! Builds the report's plots as [`Figure`] values, which `crate::plot` renders.
//!
//! `custom` turns each `[[plot]]` into a `request`, and `auto` chooses the default plots. `facets`
//! and `positions` map rows to series and coordinates. Each other module builds one kind of plot.

mod agreement;
mod auto;
mod custom;
mod effects;
mod facets;
mod heatmap;
mod lengths;
mod line;
mod positions;
mod request;
mod scaling;
mod scatter;
mod scores;
mod seats;
mod seed_spread;

use rayon::prelude::*;

use crate::analysis::overview::Analysis;
use crate::base::error::Result;
use crate::experiment::plot::{ImageFormat, PlotKind, PlotSpec};
use crate::plot::model::{Figure, Glyph};
use crate::plot::{PictureSize, png_scale};
pub use custom::validate;

pub struct Plot {
    /// The file name without an extension.
    pub stem: String,
    /// The plot's name in the page's table of contents.
    pub name: String,
    /// One figure for each setting of the variables held fixed, with a description of the setting.
    pub views: Vec<(String, Figure)>,
    /// The index of the view that is shown first and saved to files.
    pub default_view: usize,
    pub size: PictureSize,
    pub formats: Vec<ImageFormat>,
}

impl Plot {
    pub fn default_figure(&self) -> &Figure {
        &self.views[self.default_view].1
    }

    /// A plot with a custom width is assumed to be for print.
    pub fn png_scale(&self) -> f32 {
        png_scale(self.size.width as f32, self.size.width != PictureSize::DESKTOP.width)
    }
}

/// Builds the experiment's `[[plot]]` tables, or the automatic plots if it has none.
pub fn build_plots(analysis: &Analysis<'_>) -> Result<Vec<Plot>> {
    let automatic = [PlotSpec { kind: PlotKind::Auto, ..PlotSpec::default() }];
    let custom_specs = &analysis.study.presentation.plots;
    let specs: &[PlotSpec] = if custom_specs.is_empty() { &automatic } else { custom_specs };
    let drawn: Vec<_> =
        specs.par_iter().map(|spec| custom::views(analysis, spec)).collect::<Result<_>>()?;
    let mut plots: Vec<Plot> = Vec::new();
    for (spec, drawn) in specs.iter().zip(drawn) {
        for views in drawn {
            let mut stem = format!("{:02}-{}", plots.len() + 1, views.default_figure().slug);
            while specs
                .iter()
                .any(|it| it.file.as_ref().is_some_and(|file| file.eq_ignore_ascii_case(&stem)))
            {
                stem.push('_');
            }
            let title = spec.title.clone().filter(|title| !title.is_empty());
            let name = title.unwrap_or_else(|| views.default_figure().title.clone());
            plots.push(Plot {
                name: if name.is_empty() { stem.clone() } else { name },
                stem: spec.file.clone().unwrap_or(stem),
                views: views
                    .figures
                    .into_iter()
                    .map(|figure| finalize_view(figure, spec))
                    .collect(),
                default_view: views.default_view,
                size: PictureSize {
                    width: spec.width.unwrap_or(PictureSize::DESKTOP.width),
                    height: spec.height,
                },
                formats: spec.formats.clone().unwrap_or(vec![ImageFormat::Svg, ImageFormat::Png]),
            });
        }
    }
    Ok(plots)
}

fn finalize_view(mut figure: Figure, spec: &PlotSpec) -> (String, Figure) {
    let choice = figure.subtitle.trim_start_matches("For ").to_owned();
    custom::apply_overrides(&mut figure, spec);
    if figure.x.is_categorical() && !figure.has_glyph(Glyph::Tile) {
        figure.transpose();
    }
    figure.drop_empty_columns();
    (choice, figure)
}
