//! Lays out a figure's panels in a grid with shared axes, and draws their axes and marks.

use super::axis_scale::{AxisScale, Tick};
use super::canvas::{Anchor, Canvas, Font, Pixel};
use super::marks;
use super::model::{Axis, Coordinates, Figure, Glyph, Mark, Panel, Scale};
use super::palette::{GRID, MUTED};

const PANEL_GAP: f64 = 22.0;
const PANEL_TITLE: Font = Font { is_bold: true, ..Font::SMALL };

/// The space below a row of panels, for the tick labels and the gap to the next row.
const TICK_SPACE: f64 = 36.0;

/// A band can extend its axis to at most this multiple of the largest other value, so that one
/// extreme board does not flatten the rest.
const MAX_BAND_STRETCH: f64 = 2.5;
const MAX_LOG_BAND_STRETCH: f64 = 100.0;

pub struct PanelGrid<'a> {
    figure: &'a Figure,
    columns: usize,
    /// The height of each panel.
    pub height: f64,
    /// Whether the y axis lists categories, each with its marks beside it.
    is_horizontal: bool,
    has_tiles: bool,
}

impl<'a> PanelGrid<'a> {
    pub fn new(figure: &'a Figure, is_compact: bool) -> Self {
        let names = if let Scale::Categories(names) = &figure.y.scale { names.len() } else { 0 };
        let has_tiles = figure.has_glyph(Glyph::Tile);
        let is_horizontal = names > 0 && !has_tiles;
        let count = figure.panels.len().max(1);
        let columns = match (figure.panel_columns, count) {
            (Some(columns), _) if !is_compact || (columns <= 2 && names == 0) => columns,
            (None, _) if is_compact && count > 3 && names == 0 => 2,
            _ if is_compact => 1,
            (_, 2 | 4) => 2,
            _ => count.min(3),
        };
        let has_lanes = figure.panels.iter().any(|panel| !panel.annotations.is_empty());
        let lanes = if has_lanes { figure.series.len().max(1) } else { 1 };
        let height = match (count, is_compact) {
            _ if is_horizontal => names as f64 * (8.0 + 23.0 * lanes as f64),
            (1, false) => 350.0,
            (1, true) | (2 | 3, false) => 240.0,
            (_, false) => 170.0,
            (_, true) => 140.0,
        };
        Self { figure, columns: columns.max(1), height, is_horizontal, has_tiles }
    }

    pub fn row_count(&self) -> usize {
        self.figure.panels.len().div_ceil(self.columns).max(1)
    }

    /// Draws the panels, appends each data point's position to `point_pixels`, and returns the y of
    /// the grid's bottom.
    pub fn draw(
        &self,
        canvas: &mut Canvas<'_>,
        (left, right): (f64, f64),
        top: f64,
        point_pixels: &mut Vec<Option<Pixel>>,
    ) -> f64 {
        let figure = self.figure;
        let mut y_ticks: Vec<Tick> = self.y_scale(0.0).ticks(false);
        let mut widest_tick: f64 = 0.0;
        for tick in &mut y_ticks {
            tick.label = Font::TICK.truncate(&tick.label, (right - left) * 0.42);
            widest_tick = widest_tick.max(Font::TICK.width(&tick.label));
        }
        let y_label_space = (self.row_count() as f64 * self.height + 20.0).max(90.0);
        let y_label: Vec<String> = Font::LABEL.wrap_lines(&figure.y.label, y_label_space);
        let first = left + y_label.len() as f64 * Font::LABEL.line_height() + 12.0 + widest_tick;
        let gaps = PANEL_GAP * (self.columns - 1) as f64;
        let width = ((right - 10.0 - first - gaps) / self.columns as f64).max(10.0);
        let start = |column: usize| first + column as f64 * (width + PANEL_GAP);
        let x = self.x_scale(width);

        let mut bottom = top;
        let mut highest = f64::INFINITY;
        for line in figure.panels.chunks(self.columns) {
            let mut panel_top = bottom;
            for (column, panel) in line.iter().enumerate() {
                let at = (start(column), bottom);
                let end = canvas.paragraph(&panel.title, at, width, PANEL_TITLE, Anchor::Start);
                panel_top = panel_top.max(end + 4.0);
            }
            let y = self.y_scale(panel_top);
            let font = if self.is_horizontal { Font::SMALL } else { Font::TICK };
            for tick in &y_ticks {
                canvas.text(&tick.label, (first - 7.0, y.pixel(tick.value)), font, Anchor::End);
            }
            for (column, panel) in line.iter().enumerate() {
                let x = x.with_pixel_range(start(column), start(column) + width);
                self.draw_axes(canvas, &x, &y, &y_ticks);
                self.draw_marks(canvas, panel, &x, &y);
                for point in &panel.data_points {
                    point_pixels.push(marks::pixel_within(point.at, &x, &y));
                }
            }
            highest = highest.min(panel_top);
            bottom = panel_top + self.height + TICK_SPACE;
        }
        for (line, text) in y_label.iter().enumerate() {
            let label_x = left + (line as f64 + 0.4) * Font::LABEL.line_height();
            let at = (label_x, f64::midpoint(highest, bottom - TICK_SPACE));
            canvas.text(text, at, Font::LABEL, Anchor::Vertical);
        }
        let middle = f64::midpoint(first, right - 10.0);
        let at = (middle, bottom - 11.0);
        canvas.paragraph(&figure.x.label, at, 2.0 * (right - middle), Font::LABEL, Anchor::Middle)
    }

    fn x_scale(&self, width: f64) -> AxisScale<'a> {
        let axis = &self.figure.x;
        let scale =
            AxisScale::new(axis, &extent(self.figure, axis, |point| point.0), self.is_horizontal);
        if !self.is_horizontal {
            return scale;
        }
        let mut widest: f64 = 0.0;
        for annotation in self.figure.panels.iter().flat_map(|panel| &panel.annotations) {
            widest = widest.max(Font::SMALL.width(&annotation.text) + 8.0);
        }
        scale.with_end_padding((widest / width).min(0.6))
    }

    fn y_scale(&self, top: f64) -> AxisScale<'a> {
        let axis = &self.figure.y;
        let scale = AxisScale::new(axis, &extent(self.figure, axis, |point| point.1), true);
        if axis.is_categorical() {
            scale.with_pixel_range(top, top + self.height)
        } else {
            scale.with_pixel_range(top + self.height, top)
        }
    }

    fn draw_axes(
        &self,
        canvas: &mut Canvas<'_>,
        x: &AxisScale<'_>,
        y: &AxisScale<'_>,
        y_ticks: &[Tick],
    ) {
        let ((left, right), (top, bottom)) = (x.span(), y.span());
        if !self.has_tiles {
            for tick in y_ticks {
                // Grid lines go between categories, so that they do not cross the annotations.
                let at = y.pixel(if self.is_horizontal { tick.value + 0.5 } else { tick.value });
                canvas.line(&[(left, at), (right, at)], GRID, 1.0, 1.0);
            }
        }
        for tick in x.ticks(true) {
            let at = x.pixel(tick.value);
            if !self.has_tiles {
                canvas.line(&[(at, top), (at, bottom)], GRID, 1.0, 1.0);
            }
            canvas.line(&[(at, bottom), (at, bottom + 4.0)], MUTED, 1.0, 1.0);
            // An end label may extend only halfway to the next panel.
            let label = Font::TICK.truncate(&tick.label, right - left);
            let inset = Font::TICK.width(&label) / 2.0 - (PANEL_GAP / 2.0 - 1.0);
            let at = (at.max(left + inset).min(right - inset), bottom + 14.0);
            canvas.text(&label, at, Font::TICK, Anchor::Middle);
        }
        canvas.line(&[(left, bottom), (right, bottom)], MUTED, 1.0, 1.0);
    }

    fn draw_marks(
        &self,
        canvas: &mut Canvas<'_>,
        panel: &Panel,
        x: &AxisScale<'_>,
        y: &AxisScale<'_>,
    ) {
        let (left, right) = x.span();
        let scale = if right - left < 330.0 { 0.75 } else { 1.0 };
        let mut layered: Vec<&Mark> = panel.marks.iter().collect();
        layered.sort_by_key(|mark| marks::z_order(mark.glyph));
        for same_series in layered.chunk_by(|a, b| a.style.series == b.style.series) {
            canvas.in_series(same_series[0].style.series, |canvas| {
                for mark in same_series {
                    marks::paint_clipped(canvas, mark, x, y, scale);
                }
            });
        }
        // Tiles are labelled only if every label fits.
        let (tile_width, tile_height) = (x.pixel(1.0) - x.pixel(0.0), y.pixel(1.0) - y.pixel(0.0));
        let fits = |text: &str| Font::CAPTION.width(text) + 2.0 < tile_width && tile_height > 14.0;
        let labels_fit = panel.annotations.iter().all(|annotation| fits(&annotation.text));
        for annotation in &panel.annotations {
            let (text, label_y) = (&annotation.text, y.pixel(annotation.at.1));
            if self.is_horizontal {
                canvas.in_series(annotation.style.series, |canvas| {
                    canvas.text(text, (right + 6.0, label_y), Font::SMALL, Anchor::End);
                });
            } else if labels_fit {
                let color = annotation.style.color.text_color();
                let at = (x.pixel(annotation.at.0), label_y);
                canvas.text(text, at, Font { color, ..Font::CAPTION }, Anchor::Middle);
            }
        }
    }
}

/// Returns the values that an axis must cover.
fn extent(figure: &Figure, axis: &Axis, coordinate: fn(&Coordinates) -> f64) -> Vec<f64> {
    let (mut values, mut interval_values): (Vec<f64>, Vec<f64>) = (Vec::new(), Vec::new());
    for mark in figure.marks() {
        let is_interval = matches!(mark.glyph, Glyph::Band | Glyph::Span | Glyph::ErrorBar);
        let list = if is_interval { &mut interval_values } else { &mut values };
        list.extend(mark.points.iter().map(coordinate).filter(|value| value.is_finite()));
    }
    let max_abs = values.iter().map(|value| value.abs()).fold(1.0, f64::max);
    let limit = max_abs * if axis.is_log() { MAX_LOG_BAND_STRETCH } else { MAX_BAND_STRETCH };
    values.extend(interval_values.into_iter().map(|value| value.min(limit)));
    values
}
