//! Renders the page's plots as inline SVG, and packs their data and other views for the script.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use super::pack::pack;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::plot::model::{DataColumn, Figure, SeriesNotes};
use crate::plot::{self, Drawing, PictureSize};
use crate::report::figure::Plot;

/// The plots' share of the page's 5 MB budget. Beyond it, plots lose their other views, or are left
/// off the page.
const MAX_PLOT_BYTES: usize = 3_000_000;

/// A picture up to this width needs no separate version for phones.
const MAX_PHONE_WIDTH: f64 = 450.0;

#[derive(Serialize)]
pub struct PagePlot {
    pub stem: String,
    pub name: String,
    /// The text alternative for screen readers.
    pub description: String,
    /// The SVG for desktops and for phones. `narrow` is empty if `wide` suits both.
    wide: String,
    narrow: String,
    packed: String,
}

#[derive(Serialize)]
struct PackedPlot<'a> {
    default_view: usize,
    views: &'a [PackedView],
}

#[derive(Serialize)]
struct PackedView {
    choice: String,
    /// `wide` and `narrow` are empty for the default view, whose SVG is inline in the page.
    wide: String,
    narrow: String,
    /// The PNG pixels per CSS pixel, for the wide and the narrow picture.
    png_scales: [f32; 2],
    /// Each sentence, with its per-series replacements.
    caption: Vec<(String, Option<SeriesNotes>)>,
    columns: Vec<PackedColumn>,
    data_points: Vec<PackedDataPoint>,
}

#[derive(Serialize)]
struct PackedColumn {
    name: String,
    label: String,
    is_percent: bool,
}

#[derive(Serialize)]
struct PackedDataPoint {
    series: Option<usize>,
    /// The point's position in each picture, in thousandths of the width and height.
    wide: Option<[u16; 2]>,
    narrow: Option<[u16; 2]>,
    values: Vec<Value>,
}

/// Renders the plots that fit the size budget, in order.
pub fn render_all(plots: &[Plot]) -> Result<Vec<PagePlot>> {
    let rendered: Vec<(PagePlot, String)> =
        plots.par_iter().with_max_len(1).map(render_plot).collect::<Result<_>>()?;
    let mut bytes: usize = 0;
    let (mut fitting, mut with_views): (Vec<PagePlot>, Vec<String>) = (Vec::new(), Vec::new());
    for (plot, packed) in rendered {
        let size = plot.wide.len() + plot.narrow.len() + plot.packed.len();
        if bytes + size <= MAX_PLOT_BYTES {
            bytes += size;
            fitting.push(plot);
            with_views.push(packed);
        }
    }
    for (plot, packed) in fitting.iter_mut().zip(with_views) {
        let extra_bytes = packed.len().saturating_sub(plot.packed.len());
        if !packed.is_empty() && bytes + extra_bytes <= MAX_PLOT_BYTES {
            bytes += extra_bytes;
            plot.packed = packed;
        }
    }
    Ok(fitting)
}

/// Returns the plot with only its default view, and the packed data of all views if it has several.
fn render_plot(plot: &Plot) -> Result<(PagePlot, String)> {
    let views = plot.views.par_iter().map(|(choice, figure)| render_view(choice, figure, plot));
    let mut views: Vec<PackedView> = views.collect::<Result<_>>()?;
    let default_view = &mut views[plot.default_view];
    let (wide, narrow) =
        (std::mem::take(&mut default_view.wide), std::mem::take(&mut default_view.narrow));
    let packed = pack(&PackedPlot { default_view: 0, views: std::slice::from_ref(default_view) })?;
    let packed_views = if views.len() > 1 {
        pack(&PackedPlot { default_view: plot.default_view, views: &views })?
    } else {
        String::new()
    };
    let figure = plot.default_figure();
    let mut texts: Vec<&str> = vec![&plot.name, &figure.subtitle, &figure.x.label, &figure.y.label];
    texts.extend(
        figure
            .legend_keys
            .iter()
            .filter(|(glyph, _)| figure.has_glyph(*glyph))
            .map(|(_, text)| text.as_str()),
    );
    texts.extend(figure.caption.iter().map(|note| note.text.as_str()));
    texts.retain(|text| !text.is_empty());
    let (stem, name) = (plot.stem.clone(), plot.name.clone());
    Ok((PagePlot { stem, name, description: texts.join(". "), wide, narrow, packed }, packed_views))
}

fn render_view(choice: &str, figure: &Figure, plot: &Plot) -> Result<PackedView> {
    let size = plot.size;
    let wide: Drawing = plot::draw(figure, size)?;
    let narrow = (size.width > MAX_PHONE_WIDTH)
        .then(|| plot::draw(figure, PictureSize::PHONE))
        .transpose()?;
    let position = |drawing: &Drawing, index: usize| {
        let (x, y) = (*drawing.point_positions.get(index)?)?;
        Some([x, y].map(|fraction| (1000.0 * fraction).round() as u16))
    };
    let mut data_points: Vec<PackedDataPoint> = Vec::new();
    for (index, point) in figure.data_points().enumerate() {
        data_points.push(PackedDataPoint {
            series: point.series,
            wide: position(&wide, index),
            narrow: narrow.as_ref().and_then(|narrow| position(narrow, index)),
            values: point.values.iter().map(to_js_value).collect(),
        });
    }
    Ok(PackedView {
        choice: choice.to_owned(),
        wide: wide.svg,
        narrow: narrow.map(|drawing| drawing.svg).unwrap_or_default(),
        png_scales: [plot.png_scale(), plot::png_scale(PictureSize::PHONE.width as f32, false)],
        caption: figure.caption.iter().map(|it| (it.text.clone(), it.by_series.clone())).collect(),
        columns: (figure.data_columns.iter().cloned())
            .map(|DataColumn { name, label, is_percent }| PackedColumn { name, label, is_percent })
            .collect(),
        data_points,
    })
}

/// Converts a value to JSON. Infinities and integers beyond 2⁵³ become strings, to avoid loss.
fn to_js_value(datum: &Datum) -> Value {
    match datum {
        Datum::Integer(integer) if integer.unsigned_abs() > 1 << 53 => integer.to_string().into(),
        Datum::Real(real) if real.is_infinite() => real.to_string().into(),
        other => other.to_json(),
    }
}
