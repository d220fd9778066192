//! Draws a figure's legends and colour bar above the panels, where they cannot hide any data.

use std::collections::BTreeSet;

use super::axis_scale::AxisScale;
use super::canvas::{Anchor, Canvas, Font, Pixel};
use super::marks::paint;
use super::model::{ColorBar, Figure, Glyph};
use super::palette::{Color, MUTED, WHITE};

const ROW_HEIGHT: f64 = 20.0;

/// Draws the legends and returns the y of their bottom.
pub fn draw(canvas: &mut Canvas<'_>, figure: &Figure, (left, top): Pixel, width: f64) -> f64 {
    let top =
        canvas.paragraph(&figure.legend_title, (left, top), width, Font::SMALL, Anchor::Start);
    let mut flow = FlowLayout { left, width, x: f64::INFINITY, bottom: top, is_horizontal: false };
    flow.is_horizontal = figure.y.is_categorical();
    for (index, (name, color)) in figure.series.iter().enumerate() {
        if figure.marks().any(|mark| mark.style.series == Some(index)) {
            canvas.group(&format!(r#"data-legend="{index}""#), |canvas| {
                flow.add(canvas, Glyph::Block, *color, name, Font::SMALL);
            });
        }
    }
    flow.x = f64::INFINITY;
    for (glyph, meaning) in &figure.legend_keys {
        if figure.has_glyph(*glyph) {
            // The page hides this entry once every series that uses the glyph is hidden.
            canvas.group(
                &format!(r#"data-key="{}""#, series_with_glyph(figure, *glyph)),
                |canvas| {
                    flow.add(canvas, *glyph, MUTED, meaning, Font::TICK);
                },
            );
        }
    }
    match &figure.color_bar {
        Some(bar) => draw_color_bar(canvas, bar, (left, flow.bottom), width),
        None => flow.bottom,
    }
}

/// Lists the indices of the series that use `glyph`. The list is empty if any mark with that glyph
/// belongs to no series.
fn series_with_glyph(figure: &Figure, glyph: Glyph) -> String {
    let marks = figure.marks().filter(|mark| mark.glyph == glyph);
    let series: Option<BTreeSet<usize>> = marks.map(|mark| mark.style.series).collect();
    series.iter().flatten().map(usize::to_string).collect::<Vec<String>>().join(" ")
}

/// Places legend entries from left to right, wrapping to a new row when one is full.
struct FlowLayout {
    left: f64,
    width: f64,
    /// Where the next entry would start.
    x: f64,
    bottom: f64,
    /// Whether values run along the x axis, which rotates the whisker and error bar swatches.
    is_horizontal: bool,
}

impl FlowLayout {
    fn add(&mut self, canvas: &mut Canvas<'_>, glyph: Glyph, color: Color, text: &str, font: Font) {
        let is_long = matches!(
            glyph,
            Glyph::Line | Glyph::Dashed | Glyph::Dotted | Glyph::Band | Glyph::Span
        );
        let swatch_width = if is_long { 20.0 } else { 12.0 };
        let lines: Vec<String> = font.wrap_lines(text, self.width - swatch_width - 6.0);
        let widest = lines.iter().map(|line| font.width(line)).fold(0.0, f64::max);
        let needed = swatch_width + 6.0 + widest;
        if self.x + needed > self.left + self.width || lines.len() > 1 {
            (self.x, self.bottom) = (self.left, self.bottom + ROW_HEIGHT);
        }
        let (x, y) = (self.x, self.bottom - ROW_HEIGHT / 2.0);
        let (middle, end) = (x + swatch_width / 2.0, x + swatch_width);
        let (horizontal, vertical) =
            (vec![(x, y), (end, y)], vec![(middle, y - 6.0), (middle, y + 6.0)]);
        let points: Vec<Pixel> = match glyph {
            Glyph::Whisker if self.is_horizontal => vertical,
            Glyph::ErrorBar if !self.is_horizontal => vertical,
            Glyph::Line | Glyph::Dashed | Glyph::Dotted | Glyph::Whisker | Glyph::ErrorBar => {
                horizontal
            }
            Glyph::Span => vec![(x + 4.0, y), (end - 4.0, y)],
            Glyph::Band => vec![(x, y - 6.0), (end, y - 6.0), (end, y + 6.0), (x, y + 6.0)],
            Glyph::Bar | Glyph::Block | Glyph::Tile => vec![(x, y - 6.0), (end, y + 6.0)],
            _ => vec![(middle, y)],
        };
        // An opaque background makes the whole entry clickable.
        canvas.rectangle(
            [(x, y - ROW_HEIGHT / 2.0), (x + needed, y + ROW_HEIGHT / 2.0)],
            WHITE,
            1.0,
        );
        paint(canvas, glyph, color, &points, 1.0);
        self.x += needed + 12.0;
        for (index, line) in lines.iter().take(3).enumerate() {
            if index > 0 {
                (self.x, self.bottom) = (f64::INFINITY, self.bottom + font.line_height());
            }
            canvas.text(line, (end + 6.0, self.bottom - ROW_HEIGHT / 2.0), font, Anchor::Start);
        }
    }
}

fn draw_color_bar(canvas: &mut Canvas<'_>, bar: &ColorBar, (left, top): Pixel, width: f64) -> f64 {
    const STEPS: u32 = 64;
    let top = canvas.paragraph(&bar.axis.label, (left, top), width, Font::SMALL, Anchor::Start);
    let (start, length) = (left + 8.0, (width - 40.0).min(340.0));
    for step in 0..STEPS {
        let fraction = f64::from(step) / f64::from(STEPS);
        let corners = [(start + fraction * length, top + 3.0), (start + length, top + 13.0)];
        canvas.rectangle(corners, bar.colormap.at(fraction + 0.5 / f64::from(STEPS)), 1.0);
    }
    let scale = AxisScale::new(&bar.axis, &[], false).with_pixel_range(start, start + length);
    for tick in scale.ticks(true) {
        let x = scale.pixel(tick.value);
        canvas.line(&[(x, top + 13.0), (x, top + 16.0)], MUTED, 1.0, 1.0);
        canvas.text(&tick.label, (x, top + 25.0), Font::TICK, Anchor::Middle);
    }
    top + 33.0
}
