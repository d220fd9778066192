//! The one drawing surface, over plotters' SVG backend.
//!
//! Plotters writes every element. It has no call for a group or for the root's attributes, so
//! those are added here, and attributes are dropped that would override a group's or repeat a default.

use plotters::prelude::{DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{FontTransform, RGBAColor, ShapeStyle};

pub use super::font::Font;
use super::font::{FONT_FAMILY, UNITS_PER_PIXEL};
use super::palette::Color;
use crate::base::text::truncate_text;

/// Marks a file as a plot of ours.
pub const SIGNATURE: &str = r#"class="boardsweep""#;

/// In plotters' units. It is far outside any picture, and keeps their differences from overflowing.
const MAX_COORDINATE: f64 = (1 << 24) as f64;

/// In font sizes: DejaVu's capitals are 0.73 high, and plotters puts a text's top 0.76 above its
/// baseline.
const TOP_TO_MIDDLE_OF_CAPITALS: f64 = 0.76 - 0.73 / 2.0;

/// Across and down, in the canvas's lengths: pixels for a plot, and squares for a board.
pub type Pixel = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and reading upwards.
    Vertical,
    /// Centred on the middle of capitals and digits, rather than of small letters.
    Capitals,
}

/// The part of a canvas that a picture shows.
pub struct Viewport {
    /// The picture's width and height as the SVG gives them, such as `640` or `210mm`.
    pub size: [String; 2],
    pub corner: Pixel,
    pub extent: Pixel,
}

pub struct Canvas<'a> {
    backend: SVGBackend<'a>,
    units_per_length: f64,
    /// How many the backend has written.
    elements: usize,
    /// Each group's tags and each pasted layer, with the number of elements before it.
    insertions: Vec<(usize, String)>,
}

/// Markup that is painted once, and can be [pasted](Canvas::paste) on canvases of the same units.
#[derive(Default)]
pub struct Layer(String);

impl Layer {
    /// Lengths are rounded to 1 / `units_per_length`.
    pub fn new(units_per_length: f64, paint: impl FnOnce(&mut Canvas<'_>)) -> Self {
        Self::with_result(units_per_length, paint).0
    }

    fn with_result<T>(
        units_per_length: f64,
        paint: impl FnOnce(&mut Canvas<'_>) -> T,
    ) -> (Self, T) {
        let mut plotted = String::new();
        let (result, insertions) = {
            let backend = SVGBackend::with_string(&mut plotted, (0, 0));
            let mut canvas =
                Canvas { backend, units_per_length, elements: 0, insertions: Vec::new() };
            (paint(&mut canvas), canvas.insertions)
        };
        (Self(merge(&plotted, insertions)), result)
    }
}

/// A picture on white. Lengths are rounded to 1 / `units_per_length`.
pub fn svg(units_per_length: f64, paint: impl FnOnce(&mut Canvas<'_>) -> Viewport) -> String {
    let (Layer(body), viewport) = Layer::with_result(units_per_length, paint);
    let Viewport { size: [width, height], corner, extent } = viewport;
    let [x, y, across, down] =
        [corner.0, corner.1, extent.0, extent.1].map(|it| to_thousandths(it * units_per_length));
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" {SIGNATURE} width="{width}" height="{height}" viewBox="{x} {y} {across} {down}" font-family="{FONT_FAMILY}" stroke-linejoin="round" stroke-linecap="round">
<rect x="{x}" y="{y}" width="{across}" height="{down}" fill="white"/>
{body}</svg>
"#
    )
}

/// A picture in pixels, shown at `zoom` times the size at which it is painted. `paint` returns the
/// height that it has used.
pub fn zoomed_svg(width: f64, zoom: f64, paint: impl FnOnce(&mut Canvas<'_>) -> f64) -> String {
    svg(UNITS_PER_PIXEL, |canvas| {
        let height = paint(canvas);
        let size = [width, height].map(|side| to_thousandths(side * zoom).to_string());
        Viewport { size, corner: (0.0, 0.0), extent: (width, height) }
    })
}

fn to_thousandths(length: f64) -> f64 {
    (length * 1000.0).round() / 1000.0
}

/// Plotters' elements without their root, each on one line, with the insertions between them.
fn merge(plotted: &str, insertions: Vec<(usize, String)>) -> String {
    let mut svg = String::with_capacity(plotted.len());
    let mut insertions = insertions.into_iter().peekable();
    let mut lines = plotted.lines().skip(1);
    for index in 0.. {
        while let Some((_, markup)) = insertions.next_if(|(before, _)| *before == index) {
            svg.push_str(&markup);
        }
        let Some(line) = lines.next().filter(|line| *line != "</svg>") else { break };
        let mut parts = line.split_inclusive('"');
        while let Some(name) = parts.next() {
            match (name, parts.next().unwrap_or("")) {
                (" opacity=\"", "1\"")
                | (" stroke=\"", "none\"")
                | (" text-anchor=\"", "start\"")
                | (" font-family=\"", _) => {}
                (_, value) => svg.extend([name, value]),
            }
        }
        // Plotters writes a text as three lines: the opening tag, the text, and the closing tag.
        if line.starts_with("<text") {
            svg.extend(lines.by_ref().take(2));
        }
        svg.push('\n');
    }
    svg
}

fn rgba(color: Color, opacity: f64) -> RGBAColor {
    let [red, green, blue] = color.channels();
    RGBAColor(red, green, blue, opacity)
}

impl<'a> Canvas<'a> {
    fn units(&self, length: f64) -> i32 {
        (length * self.units_per_length).round().clamp(-MAX_COORDINATE, MAX_COORDINATE) as i32
    }

    fn point(&self, (x, y): Pixel) -> (i32, i32) {
        (self.units(x), self.units(y))
    }

    fn path(&self, points: &[Pixel]) -> Vec<(i32, i32)> {
        points.iter().map(|point| self.point(*point)).collect()
    }

    /// Has the backend write one element, in a style with this colour and line width.
    fn draw<E: std::fmt::Debug>(
        &mut self,
        color: RGBAColor,
        width: f64,
        write: impl FnOnce(&mut SVGBackend<'a>, &ShapeStyle) -> Result<(), E>,
    ) {
        // The backend leaves out what is invisible, so that must not be counted.
        if color.3 != 0.0 {
            let style = ShapeStyle { color, filled: false, stroke_width: self.units(width) as u32 };
            write(&mut self.backend, &style).expect("writing to a string cannot fail");
            self.elements += 1;
        }
    }

    /// Paints within an SVG group. `attributes` is markup, so it must hold no user's text.
    pub fn group(&mut self, attributes: &str, paint: impl FnOnce(&mut Self)) {
        self.insertions.push((self.elements, format!("<g {attributes}>")));
        paint(self);
        self.insertions.push((self.elements, "</g>".into()));
    }

    pub fn paste(&mut self, layer: &Layer) {
        self.insertions.push((self.elements, layer.0.clone()));
    }

    /// Paints what belongs to a series, so that the page can hide it.
    pub fn in_series(&mut self, series: Option<usize>, paint: impl FnOnce(&mut Self)) {
        match series {
            Some(series) => self.group(&format!(r#"data-series="{series}""#), paint),
            None => paint(self),
        }
    }

    /// Gives an outline of this colour and width to the polygons and rectangles that are painted.
    pub fn outlined(&mut self, (color, width): (Color, f64), paint: impl FnOnce(&mut Self)) {
        let (color, width) = (color.0, self.units(width));
        self.group(&format!(r##"stroke="#{color:06X}" stroke-width="{width}""##), paint);
    }

    /// Gives the lengths of a dash and of a gap to the lines that are painted.
    pub fn dashed(&mut self, pattern: (f64, f64), paint: impl FnOnce(&mut Self)) {
        let (dash, gap) = self.point(pattern);
        self.group(&format!(r#"stroke-dasharray="{dash} {gap}""#), paint);
    }

    /// Paints with this origin, and with these vectors as one length across and one down.
    pub fn transformed(&mut self, origin: Pixel, axes: [Pixel; 2], paint: impl FnOnce(&mut Self)) {
        let ((x, y), [(a, b), (c, d)]) = (self.point(origin), axes);
        let [a, b, c, d] = [a, b, c, d].map(to_thousandths);
        self.group(&format!(r#"transform="matrix({a} {b} {c} {d} {x} {y})""#), paint);
    }

    pub fn line(&mut self, points: &[Pixel], color: Color, opacity: f64, width: f64) {
        let path = self.path(points);
        self.draw(rgba(color, opacity), width, |backend, style| backend.draw_path(path, style));
    }

    pub fn dashed_line(&mut self, points: &[Pixel], color: Color, width: f64, pattern: (f64, f64)) {
        self.dashed(pattern, |canvas| canvas.line(points, color, 0.85, width));
    }

    pub fn polygon(&mut self, points: &[Pixel], color: Color, opacity: f64) {
        let path = self.path(points);
        self.draw(rgba(color, opacity), 0.0, |backend, style| backend.fill_polygon(path, style));
    }

    pub fn rectangle(&mut self, corners: [Pixel; 2], color: Color, opacity: f64) {
        let [a, b] = corners.map(|corner| self.point(corner));
        let (from, to) = ((a.0.min(b.0), a.1.min(b.1)), (a.0.max(b.0), a.1.max(b.1)));
        self.draw(rgba(color, opacity), 0.0, |backend, style| {
            backend.draw_rect(from, to, style, true)
        });
    }

    pub fn disc(&mut self, center: Pixel, radius: f64, color: Color, opacity: f64) {
        self.circle(center, radius, rgba(color, opacity), None);
    }

    pub fn ring(&mut self, center: Pixel, radius: f64, color: Color, width: f64) {
        self.circle(center, radius, rgba(color, 1.0), Some(width));
    }

    /// It is filled unless its line has a width.
    fn circle(&mut self, center: Pixel, radius: f64, color: RGBAColor, width: Option<f64>) {
        let (center, radius) = (self.point(center), (radius * self.units_per_length) as u32);
        self.draw(color, width.unwrap_or(0.0), |backend, style| {
            backend.draw_circle(center, radius, style, width.is_none())
        });
    }

    /// The line's middle is at the given height. Plotters escapes the text.
    pub fn text(&mut self, text: &str, (x, y): Pixel, font: Font, anchor: Anchor) {
        let (side, level, y) = match anchor {
            Anchor::Start => (HPos::Left, VPos::Center, y),
            Anchor::End => (HPos::Right, VPos::Center, y),
            Anchor::Middle | Anchor::Vertical => (HPos::Center, VPos::Center, y),
            Anchor::Capitals => {
                (HPos::Center, VPos::Top, y - TOP_TO_MIDDLE_OF_CAPITALS * font.size)
            }
        };
        let color = rgba(font.color, 1.0);
        let mut style = font.font_desc(self.units_per_length).color(&color);
        style.pos = Pos::new(side, level);
        if anchor == Anchor::Vertical {
            style = style.transform(FontTransform::Rotate270);
        }
        // XML has no way to hold these, even escaped.
        let text = truncate_text(text, 1000).replace(['\u{fffe}', '\u{ffff}'], " ");
        let at = self.point((x, y));
        self.draw(color, 0.0, |backend, _| backend.draw_text(&text, &style, at));
    }

    /// Writes wrapped text from `top` down, and returns where it ends.
    pub fn paragraph(
        &mut self,
        text: &str,
        (x, top): Pixel,
        width: f64,
        font: Font,
        anchor: Anchor,
    ) -> f64 {
        let mut bottom = top;
        for line in font.wrap_lines(text, width) {
            self.text(&line, (x, bottom + font.line_height() / 2.0), font, anchor);
            bottom += font.line_height();
        }
        bottom
    }
}
