//! The drawing surface for all pictures: a wrapper around plotters' SVG backend.
//!
//! Plotters writes every element, but has no API for groups or root attributes. This module adds
//! both, and strips attributes that would override a group's or repeat a default.

use plotters::prelude::{DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{FontTransform, RGBAColor, ShapeStyle};

pub use super::font::Font;
use super::font::{FONT_FAMILY, UNITS_PER_PIXEL};
use super::palette::Color;
use crate::base::text::truncate_text;

/// In backend units. Far outside any picture, but small enough that differences cannot overflow.
const MAX_COORDINATE: f64 = (1 << 24) as f64;

/// In ems. DejaVu's cap height is 0.73, and plotters puts the top of text 0.76 above the baseline.
const TOP_TO_MIDDLE_OF_CAPITALS: f64 = 0.76 - 0.73 / 2.0;

/// A point (x, y) with y downwards, in canvas lengths: pixels for a plot, squares for a board.
pub type Pixel = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and reading upwards.
    Vertical,
    /// Centred on the cap height rather than the x-height.
    Capitals,
}

/// The visible region of a canvas.
pub struct Viewport {
    /// The SVG's `width` and `height` attributes, such as `640` or `210mm`.
    pub size: [String; 2],
    pub corner: Pixel,
    pub extent: Pixel,
}

pub struct Canvas<'a> {
    backend: SVGBackend<'a>,
    units_per_length: f64,
    /// The number of elements that the backend has written.
    elements: usize,
    /// Group tags and pasted layers, each with the index of the element that it precedes.
    insertions: Vec<(usize, String)>,
}

/// SVG markup that is painted once and can be [pasted](Canvas::paste) on canvases with equal units.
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

/// Renders an SVG document on a white background. Lengths are rounded to 1 / `units_per_length`.
pub fn svg(units_per_length: f64, paint: impl FnOnce(&mut Canvas<'_>) -> Viewport) -> String {
    let (Layer(body), viewport) = Layer::with_result(units_per_length, paint);
    let Viewport { size: [width, height], corner, extent } = viewport;
    let [x, y, across, down] =
        [corner.0, corner.1, extent.0, extent.1].map(|it| to_thousandths(it * units_per_length));
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{x} {y} {across} {down}" font-family="{FONT_FAMILY}" stroke-linejoin="round" stroke-linecap="round">
<rect x="{x}" y="{y}" width="{across}" height="{down}" fill="white"/>
{body}</svg>
"#
    )
}

/// Renders an SVG document that is painted in pixels and displayed at `zoom` times that size.
/// `paint` returns the height that it used.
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

/// Returns plotters' elements, one per line and without the root, merged with the insertions.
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

    /// Writes and counts one element, with the given colour and line width.
    fn draw<E: std::fmt::Debug>(
        &mut self,
        color: RGBAColor,
        width: f64,
        write: impl FnOnce(&mut SVGBackend<'a>, &ShapeStyle) -> Result<(), E>,
    ) {
        // The backend skips transparent elements, so they must not be counted.
        if color.3 != 0.0 {
            let style = ShapeStyle { color, filled: false, stroke_width: self.units(width) as u32 };
            write(&mut self.backend, &style).expect("writing to a string cannot fail");
            self.elements += 1;
        }
    }

    /// Paints within an SVG group. `attributes` is not escaped, so it must not contain user text.
    pub fn group(&mut self, attributes: &str, paint: impl FnOnce(&mut Self)) {
        self.insertions.push((self.elements, format!("<g {attributes}>")));
        paint(self);
        self.insertions.push((self.elements, "</g>".into()));
    }

    pub fn paste(&mut self, layer: &Layer) {
        self.insertions.push((self.elements, layer.0.clone()));
    }

    /// Paints within a group tagged with the series, so that the page's script can hide it.
    pub fn in_series(&mut self, series: Option<usize>, paint: impl FnOnce(&mut Self)) {
        match series {
            Some(series) => self.group(&format!(r#"data-series="{series}""#), paint),
            None => paint(self),
        }
    }

    /// Outlines the polygons and rectangles that `paint` draws.
    pub fn outlined(&mut self, (color, width): (Color, f64), paint: impl FnOnce(&mut Self)) {
        let (color, width) = (color.0, self.units(width));
        self.group(&format!(r##"stroke="#{color:06X}" stroke-width="{width}""##), paint);
    }

    /// Dashes the lines that `paint` draws. `pattern` is the length of a dash and of a gap.
    pub fn dashed(&mut self, pattern: (f64, f64), paint: impl FnOnce(&mut Self)) {
        let (dash, gap) = self.point(pattern);
        self.group(&format!(r#"stroke-dasharray="{dash} {gap}""#), paint);
    }

    /// Paints under an affine transform: `axes` are the images of the unit x and y vectors.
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

    /// Draws a ring with the given line width, or a disc if `width` is `None`.
    fn circle(&mut self, center: Pixel, radius: f64, color: RGBAColor, width: Option<f64>) {
        let (center, radius) = (self.point(center), (radius * self.units_per_length) as u32);
        self.draw(color, width.unwrap_or(0.0), |backend, style| {
            backend.draw_circle(center, radius, style, width.is_none())
        });
    }

    /// Draws one line of text, vertically centred on `y`. Plotters escapes the text.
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
        // U+FFFE and U+FFFF are illegal in XML, even when escaped.
        let text = truncate_text(text, 1000).replace(['\u{fffe}', '\u{ffff}'], " ");
        let at = self.point((x, y));
        self.draw(color, 0.0, |backend, _| backend.draw_text(&text, &style, at));
    }

    /// Draws wrapped text downwards from `top`, and returns the y of its bottom.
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
