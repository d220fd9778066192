//! Writes the shapes of a board as SVG. Lengths are in squares.

use std::fmt::Write;

use crate::plot::palette::Color;

/// A square is this many of the SVG's units, so that whole numbers are fine enough for print.
pub const UNITS: f64 = 1000.0;

/// Across and down.
pub type Point = (f64, f64);

/// A line's colour and width.
pub type Stroke = (Color, f64);

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub size: f64,
    pub color: Color,
    pub is_bold: bool,
}

impl TextStyle {
    /// An estimate. It is exact for digits, which all have one width in DejaVu.
    pub fn width(self, text: &str) -> f64 {
        let char_width = if self.is_bold { 0.696 } else { 0.636 };
        char_width * self.size * text.chars().count() as f64
    }
}

#[derive(Default)]
pub struct SvgWriter {
    pub svg: String,
}

fn units(length: f64) -> i64 {
    (length * UNITS).round() as i64
}

fn paint(color: Option<Color>) -> String {
    color.map_or("none".into(), |color| format!("#{:06x}", color.0))
}

impl SvgWriter {
    fn shape(&mut self, geometry: &str, fill: Option<Color>, stroke: Option<Stroke>) {
        let _ = write!(self.svg, r#"<{geometry} fill="{}""#, paint(fill));
        if let Some((color, width)) = stroke {
            let (color, width) = (paint(Some(color)), units(width));
            let _ = write!(self.svg, r#" stroke="{color}" stroke-width="{width}""#);
        }
        self.svg += "/>\n";
    }

    fn points(points: &[Point]) -> String {
        let pairs: Vec<String> =
            points.iter().map(|(x, y)| format!("{},{}", units(*x), units(*y))).collect();
        pairs.join(" ")
    }

    pub fn line(&mut self, points: &[Point], stroke: Stroke) {
        self.shape(&format!(r#"polyline points="{}""#, Self::points(points)), None, Some(stroke));
    }

    /// With the lengths of a dash and of a gap.
    pub fn dashed_line(&mut self, points: &[Point], stroke: Stroke, (dash, gap): (f64, f64)) {
        let (points, dash, gap) = (Self::points(points), units(dash), units(gap));
        let style = format!(r#"stroke-dasharray="{dash} {gap}" stroke-linecap="butt""#);
        self.shape(&format!(r#"polyline points="{points}" {style}"#), None, Some(stroke));
    }

    /// Quadratic curves through every second point, each drawn towards the point between.
    pub fn curve(&mut self, points: &[Point], stroke: Stroke) {
        let (start, rest) = (Self::points(&points[..1]), Self::points(&points[1..]));
        self.shape(&format!(r#"path d="M{start}Q{rest}""#), None, Some(stroke));
    }

    pub fn polygon(&mut self, points: &[Point], fill: Color, stroke: Option<Stroke>) {
        self.shape(&format!(r#"polygon points="{}""#, Self::points(points)), Some(fill), stroke);
    }

    pub fn circle(&mut self, (x, y): Point, radius: f64, fill: Color) {
        let [x, y, radius] = [x, y, radius].map(units);
        self.shape(&format!(r#"circle cx="{x}" cy="{y}" r="{radius}""#), Some(fill), None);
    }

    pub fn rectangle(
        &mut self,
        (x, y): Point,
        (width, height): Point,
        corner_radius: f64,
        fill: Color,
        stroke: Option<Stroke>,
    ) {
        let [x, y, width, height, corner_radius] = [x, y, width, height, corner_radius].map(units);
        let mut geometry = format!(r#"rect x="{x}" y="{y}" width="{width}" height="{height}""#);
        if corner_radius > 0 {
            let _ = write!(geometry, r#" rx="{corner_radius}""#);
        }
        self.shape(&geometry, Some(fill), stroke);
    }

    /// With the middle of its capitals at the given place.
    pub fn text(&mut self, text: &str, (x, y): Point, text_style: TextStyle) {
        const HALF_CAP_HEIGHT: f64 = 0.365;
        let [x, y, size] = [x, y + HALF_CAP_HEIGHT * text_style.size, text_style.size].map(units);
        let weight = if text_style.is_bold { r#" font-weight="bold""# } else { "" };
        let fill = paint(Some(text_style.color));
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        let _ = writeln!(
            self.svg,
            r#"<text x="{x}" y="{y}" font-size="{size}" fill="{fill}"{weight}>{text}</text>"#
        );
    }

    /// A white picture of the given size, as in `210mm`, that shows the area from `corner` on.
    pub fn finish(self, size: [String; 2], corner: Point, area: Point) -> String {
        let [width, height] = size;
        let [x, y, across, down] = [corner.0, corner.1, area.0, area.1].map(units);
        let (signature, body) = (crate::plot::SIGNATURE, self.svg);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" {signature} width="{width}" height="{height}" viewBox="{x} {y} {across} {down}" stroke-linejoin="round" stroke-linecap="round" font-family="DejaVu Sans, Verdana, sans-serif" text-anchor="middle">
<rect x="{x}" y="{y}" width="{across}" height="{down}" fill="white"/>
{body}</svg>
"#
        )
    }
}
