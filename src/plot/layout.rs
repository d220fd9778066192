//! Lays out a figure from top to bottom: title, legends, panels and caption. All text is measured,
//! so that none is clipped or overlaps.

use super::canvas::{Anchor, Canvas, Font, Pixel, zoomed_svg};
use super::grid::PanelGrid;
use super::legend;
use super::model::Figure;
use super::palette::MUTED;
use crate::base::error::Result;
use crate::base::text::truncate_text;

/// A narrower picture is laid out at this width and scaled down, but not below `MIN_ZOOM`, which
/// keeps the smallest text at 7 points.
const MIN_LAYOUT_WIDTH: f64 = 380.0;
const MIN_ZOOM: f64 = 0.85;

/// Below this width, margins and titles are smaller and panels are stacked.
const COMPACT_WIDTH: f64 = 520.0;

const MIN_PANEL_HEIGHT: f64 = 50.0;

/// A picture's size in CSS pixels (96 per inch).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PictureSize {
    pub width: f64,
    /// If `None`, the height follows from the content.
    pub height: Option<f64>,
}

impl PictureSize {
    pub const DESKTOP: Self = Self { width: 800.0, height: None };
    pub const PHONE: Self = Self { width: 380.0, height: None };
}

pub struct Drawing {
    pub svg: String,
    /// In CSS pixels. It exceeds the requested height if the panels would otherwise be too small.
    pub height: f64,
    /// Each data point's position as fractions of the width and height, or `None` if out of range.
    pub point_positions: Vec<Option<Pixel>>,
}

pub fn draw(figure: &Figure, size: PictureSize) -> Result<Drawing> {
    let zoom = (size.width / MIN_LAYOUT_WIDTH).clamp(MIN_ZOOM, 1.0);
    let width = size.width / zoom;
    let mut grid = PanelGrid::new(figure, width < COMPACT_WIDTH);
    let mut drawing = draw_grid(figure, &grid, width, zoom, 0.0);
    if let Some(height) = size.height {
        // The first pass measured the text. The panels share the remaining height.
        let spare = (height - drawing.height) / zoom / grid.row_count() as f64;
        grid.height = (grid.height + spare).floor().max(MIN_PANEL_HEIGHT);
        drawing = draw_grid(figure, &grid, width, zoom, height / zoom);
    }
    Ok(drawing)
}

fn draw_grid(
    figure: &Figure,
    grid: &PanelGrid<'_>,
    width: f64,
    zoom: f64,
    min_height: f64,
) -> Drawing {
    let mut point_positions: Vec<Option<Pixel>> = Vec::new();
    let mut height = 0.0;
    let svg = zoomed_svg(width, zoom, |canvas| {
        height = paint(canvas, figure, grid, width, &mut point_positions).ceil().max(min_height);
        height
    });
    for position in point_positions.iter_mut().flatten() {
        *position = (position.0 / width, position.1 / height);
    }
    Drawing { svg, height: height * zoom, point_positions }
}

/// Paints the whole figure and returns its height.
fn paint(
    canvas: &mut Canvas<'_>,
    figure: &Figure,
    grid: &PanelGrid<'_>,
    width: f64,
    point_positions: &mut Vec<Option<Pixel>>,
) -> f64 {
    let is_compact = width < COMPACT_WIDTH;
    let margin = if is_compact { 6.0 } else { 20.0 };
    let inner = width - 2.0 * margin;
    let title = if is_compact { Font { size: 15.0, ..Font::TITLE } } else { Font::TITLE };
    let subtitle = Font { color: MUTED, ..Font::LABEL };

    let mut top = if figure.title.is_empty() { 0.0 } else { 14.0 };
    top = canvas.paragraph(
        &truncate_text(&figure.title, 200),
        (margin, top),
        inner,
        title,
        Anchor::Start,
    );
    top = canvas.paragraph(&figure.subtitle, (margin, top), inner, subtitle, Anchor::Start);
    if figure.is_empty() {
        let text = "No row has a value to show here.";
        top = canvas.paragraph(text, (margin, top + 12.0), inner, Font::LABEL, Anchor::Start);
    } else {
        if !figure.hides_legend {
            top = legend::draw(canvas, figure, (margin, top + 4.0), inner);
        }
        top = grid.draw(canvas, (margin, width - margin), top + 8.0, point_positions);
    }
    if figure.caption.is_empty() {
        return top + 4.0;
    }
    let sentences: Vec<&str> = figure.caption.iter().map(|note| note.text.as_str()).collect();
    canvas.group(r#"class="caption""#, |canvas| {
        let at = (margin, top + 8.0);
        top = canvas.paragraph(&sentences.join(" "), at, inner, Font::CAPTION, Anchor::Start);
    });
    top + 12.0
}
