//! A drawing surface over plotters, in fractions of a pixel.

use std::sync::Once;

use plotters::coord::Shift;
use plotters::element::{Circle, DashedPathElement, PathElement, Polygon, Rectangle, Text};
use plotters::prelude::{DrawingArea, IntoDrawingArea, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{
    FontDesc, FontFamily, FontStyle, FontTransform, RGBAColor, ShapeStyle, register_font,
};

use super::palette::{Color, INK, MUTED};
use crate::base::error::{Error, Result};
use crate::base::words::{abridge, shorten, wrap};

/// Marks a file as a plot of ours.
pub const SIGNATURE: &str = r#"class="boardsweep""#;

/// Verdana has nearly the same widths, for a viewer that lacks DejaVu.
const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

/// Plotters draws on whole numbers, so a pixel is this many of its units.
const UNITS: f64 = 8.0;

/// Plotters' font size over the SVG's.
const FONT_RATIO: f64 = 1.24;

pub type Pixel = (f64, f64);

#[derive(Clone, Copy, Debug)]
pub struct Font {
    pub size: f64,
    pub color: Color,
    pub is_bold: bool,
}

impl Font {
    pub const TITLE: Self = Self { size: 18.0, color: INK, is_bold: true };
    pub const LABEL: Self = Self { size: 13.0, color: INK, is_bold: false };
    pub const SMALL: Self = Self { size: 12.0, color: INK, is_bold: false };
    pub const TICK: Self = Self { size: 12.0, color: MUTED, is_bold: false };
    pub const CAPTION: Self = Self { size: 11.0, color: MUTED, is_bold: false };

    fn description(self) -> FontDesc<'static> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            for (style, bytes) in [
                (FontStyle::Normal, dejavu::sans::regular()),
                (FontStyle::Bold, dejavu::sans::bold()),
            ] {
                assert!(register_font(FAMILY, style, bytes).is_ok(), "the built-in font is valid");
            }
        });
        let style = if self.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        FontDesc::new(FontFamily::Name(FAMILY), self.size * UNITS * FONT_RATIO, style)
    }

    /// A little more than the text needs. A script that the font lacks is taken as full width.
    pub fn width(self, text: &str) -> f64 {
        let wide = console::measure_text_width(text).saturating_sub(text.chars().count());
        self.description().box_size(text).map_or(0.0, |(width, _)| f64::from(width) / UNITS)
            + 0.4 * self.size * wide as f64
    }

    pub fn line_height(self) -> f64 {
        1.4 * self.size
    }

    /// Cuts the text short, with an ellipsis, if it does not fit.
    pub fn fit(self, text: &str, width: f64) -> String {
        let lengths: Vec<usize> = (1..=text.chars().count().min(300)).collect();
        abridge(
            text,
            lengths.partition_point(|length| self.width(&abridge(text, *length)) <= width).max(1),
        )
    }

    pub fn lines(self, text: &str, width: f64) -> Vec<String> {
        let fit =
            |line: String| if self.width(&line) <= width { line } else { self.fit(&line, width) };
        wrap(&shorten(text, 700), |line| self.width(line) <= width).into_iter().map(fit).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and reading upwards.
    Upright,
}

pub struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    error: Option<String>,
}

/// `paint` returns the height that it has used.
pub fn svg(width: f64, paint: impl FnOnce(&mut Canvas<'_>) -> f64) -> Result<String> {
    let mut text = String::new();
    let mut canvas = Canvas {
        area: SVGBackend::with_string(&mut text, ((width * UNITS) as u32, 1 << 24))
            .into_drawing_area(),
        error: None,
    };
    let height = paint(&mut canvas).ceil();
    if let Some(cause) =
        canvas.error.take().or_else(|| canvas.area.present().err().map(|cause| cause.to_string()))
    {
        return Err(Error::failed(format!("cannot draw a picture: {cause}")));
    }
    drop(canvas);
    // Only now is the height known, so plotters' opening tag is replaced.
    let body = text.split_once('>').map_or("", |(_, body)| body).replace(r#" opacity="1""#, "");
    let (across, down) = (width * UNITS, height * UNITS);
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" {SIGNATURE} width="{width}" height="{height}" viewBox="0 0 {across} {down}" stroke-linejoin="round" stroke-linecap="round">
<rect width="{across}" height="{down}" fill="white"/>{body}"#
    ))
}

fn units((x, y): Pixel) -> (i32, i32) {
    ((x * UNITS).round() as i32, (y * UNITS).round() as i32)
}

fn rgba(color: Color, opacity: f64) -> RGBAColor {
    let [red, green, blue] = color.channels();
    RGBAColor(red, green, blue, opacity)
}

fn filled(color: Color, opacity: f64) -> ShapeStyle {
    ShapeStyle { color: rgba(color, opacity), filled: true, stroke_width: 0 }
}

fn stroked(color: Color, opacity: f64, width: f64) -> ShapeStyle {
    ShapeStyle {
        color: rgba(color, opacity),
        filled: false,
        stroke_width: (width * UNITS).round() as u32,
    }
}

fn path(points: &[Pixel]) -> Vec<(i32, i32)> {
    points.iter().copied().map(units).collect()
}

impl Canvas<'_> {
    fn note<E: std::fmt::Display>(&mut self, result: std::result::Result<(), E>) {
        self.error = self.error.take().or_else(|| result.err().map(|cause| cause.to_string()));
    }

    pub fn line(&mut self, points: &[Pixel], color: Color, opacity: f64, width: f64) {
        self.note(self.area.draw(&PathElement::new(path(points), stroked(color, opacity, width))));
    }

    pub fn dashes(&mut self, points: &[Pixel], color: Color, width: f64, (dash, gap): (f64, f64)) {
        let (dash, gap) = units((dash, gap));
        self.note(self.area.draw(&DashedPathElement::new(
            path(points),
            dash,
            gap,
            stroked(color, 0.85, width),
        )));
    }

    pub fn polygon(&mut self, points: &[Pixel], color: Color, opacity: f64) {
        self.note(self.area.draw(&Polygon::new(path(points), filled(color, opacity))));
    }

    pub fn rectangle(&mut self, corners: [Pixel; 2], color: Color, opacity: f64) {
        self.note(self.area.draw(&Rectangle::new(corners.map(units), filled(color, opacity))));
    }

    pub fn disc(&mut self, center: Pixel, radius: f64, color: Color, opacity: f64) {
        self.note(self.area.draw(&Circle::new(
            units(center),
            (radius * UNITS) as i32,
            filled(color, opacity),
        )));
    }

    pub fn ring(&mut self, center: Pixel, radius: f64, color: Color, width: f64) {
        self.note(self.area.draw(&Circle::new(
            units(center),
            (radius * UNITS) as i32,
            stroked(color, 1.0, width),
        )));
    }

    /// The line's middle is at the given height. Plotters escapes the text.
    pub fn text(&mut self, text: &str, at: Pixel, font: Font, anchor: Anchor) {
        let side = match anchor {
            Anchor::Start => HPos::Left,
            Anchor::End => HPos::Right,
            Anchor::Middle | Anchor::Upright => HPos::Center,
        };
        let turn =
            if anchor == Anchor::Upright { FontTransform::Rotate270 } else { FontTransform::None };
        let style = font
            .description()
            .transform(turn)
            .color(&rgba(font.color, 1.0))
            .pos(Pos::new(side, VPos::Center));
        // XML has no way to hold these, even escaped.
        let text = shorten(text, 1000).replace(['\u{fffe}', '\u{ffff}'], " ");
        self.note(self.area.draw(&Text::new(text, units(at), style)));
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
        font.lines(text, width).iter().fold(top, |top, line| {
            self.text(line, (x, top + font.line_height() / 2.0), font, anchor);
            top + font.line_height()
        })
    }
}
