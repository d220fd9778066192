//! Writes the shapes of a board as SVG. Lengths are in squares.

use std::fmt::Write;

use crate::plot::palette::Color;

/// A square is this many of the SVG's units, so that whole numbers are fine enough for print.
pub const UNITS: f64 = 1000.0;

/// Across and down.
pub type Coordinates = (f64, f64);

/// A line's colour and width.
pub type Outline = (Color, f64);

#[derive(Clone, Copy)]
pub struct Lettering {
    pub size: f64,
    pub color: Color,
    pub is_bold: bool,
}

impl Lettering {
    /// An estimate. It is exact for digits, which all have one width in DejaVu.
    pub fn width(self, text: &str) -> f64 {
        let each = if self.is_bold { 0.696 } else { 0.636 };
        each * self.size * text.chars().count() as f64
    }
}

#[derive(Default)]
pub struct Pen {
    pub svg: String,
}

fn units(length: f64) -> i64 {
    (length * UNITS).round() as i64
}

fn paint(color: Option<Color>) -> String {
    color.map_or("none".into(), |color| format!("#{:06x}", color.0))
}

impl Pen {
    fn shape(&mut self, geometry: &str, fill: Option<Color>, outline: Option<Outline>) {
        let _ = write!(self.svg, r#"<{geometry} fill="{}""#, paint(fill));
        if let Some((color, width)) = outline {
            let (color, width) = (paint(Some(color)), units(width));
            let _ = write!(self.svg, r#" stroke="{color}" stroke-width="{width}""#);
        }
        self.svg += "/>\n";
    }

    fn points(points: &[Coordinates]) -> String {
        let pairs: Vec<String> =
            points.iter().map(|(x, y)| format!("{},{}", units(*x), units(*y))).collect();
        pairs.join(" ")
    }

    pub fn line(&mut self, points: &[Coordinates], outline: Outline) {
        self.shape(&format!(r#"polyline points="{}""#, Self::points(points)), None, Some(outline));
    }

    /// With the lengths of a dash and of a gap.
    pub fn dashes(&mut self, points: &[Coordinates], outline: Outline, (dash, gap): (f64, f64)) {
        let (points, dash, gap) = (Self::points(points), units(dash), units(gap));
        let style = format!(r#"stroke-dasharray="{dash} {gap}" stroke-linecap="butt""#);
        self.shape(&format!(r#"polyline points="{points}" {style}"#), None, Some(outline));
    }

    /// Quadratic curves through every second point, each drawn towards the point between.
    pub fn curve(&mut self, points: &[Coordinates], outline: Outline) {
        let (start, rest) = (Self::points(&points[..1]), Self::points(&points[1..]));
        self.shape(&format!(r#"path d="M{start}Q{rest}""#), None, Some(outline));
    }

    pub fn polygon(&mut self, points: &[Coordinates], fill: Color, outline: Option<Outline>) {
        self.shape(&format!(r#"polygon points="{}""#, Self::points(points)), Some(fill), outline);
    }

    pub fn disc(&mut self, (x, y): Coordinates, radius: f64, fill: Color) {
        let [x, y, radius] = [x, y, radius].map(units);
        self.shape(&format!(r#"circle cx="{x}" cy="{y}" r="{radius}""#), Some(fill), None);
    }

    pub fn rectangle(
        &mut self,
        (x, y): Coordinates,
        (width, height): Coordinates,
        rounding: f64,
        fill: Color,
        outline: Option<Outline>,
    ) {
        let [x, y, width, height, rounding] = [x, y, width, height, rounding].map(units);
        let mut geometry = format!(r#"rect x="{x}" y="{y}" width="{width}" height="{height}""#);
        if rounding > 0 {
            let _ = write!(geometry, r#" rx="{rounding}""#);
        }
        self.shape(&geometry, Some(fill), outline);
    }

    /// With the middle of its capitals at the given place.
    pub fn text(&mut self, text: &str, (x, y): Coordinates, lettering: Lettering) {
        const HALF_CAPITAL: f64 = 0.365;
        let [x, y, size] = [x, y + HALF_CAPITAL * lettering.size, lettering.size].map(units);
        let weight = if lettering.is_bold { r#" font-weight="bold""# } else { "" };
        let fill = paint(Some(lettering.color));
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        let _ = writeln!(
            self.svg,
            r#"<text x="{x}" y="{y}" font-size="{size}" fill="{fill}"{weight}>{text}</text>"#
        );
    }

    /// A white picture of the given size, as in `210mm`, that shows the area from `corner` on.
    pub fn finish(self, size: [String; 2], corner: Coordinates, area: Coordinates) -> String {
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
