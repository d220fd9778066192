//! A drawing surface over plotters, in fractions of a pixel.

use std::sync::Once;

use plotters::coord::Shift;
use plotters::element::{Circle, PathElement, Polygon, Rectangle, Text};
use plotters::prelude::{DrawingArea, IntoDrawingArea, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{
    FontDesc, FontFamily, FontStyle, FontTransform, RGBAColor, ShapeStyle, register_font,
};

use super::palette::{Color, FOREGROUND, MUTED};
use crate::base::error::{Error, Result};
use crate::base::text::{truncate_middle, truncate_text, wrap};

/// Marks a file as a plot of ours.
pub const SIGNATURE: &str = r#"class="boardsweep""#;

/// Verdana has nearly the same widths, for a viewer that lacks DejaVu.
const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

/// Plotters draws on whole numbers, so a pixel is this many of its units.
const UNITS_PER_PIXEL: f64 = 8.0;

/// Plotters' font size over the SVG's.
const FONT_RATIO: f64 = 1.24;

/// Plotters cannot group elements, so this text stands in for a group's tag until the end. No other
/// text can hold a control character.
const PLACEHOLDER: &str = "\u{1}";

pub type Pixel = (f64, f64);

#[derive(Clone, Copy, Debug)]
pub struct Font {
    pub size: f64,
    pub color: Color,
    pub is_bold: bool,
}

impl Font {
    pub const TITLE: Self = Self { size: 18.0, color: FOREGROUND, is_bold: true };
    pub const LABEL: Self = Self { size: 13.0, color: FOREGROUND, is_bold: false };
    pub const SMALL: Self = Self { size: 12.0, color: FOREGROUND, is_bold: false };
    pub const TICK: Self = Self { size: 12.0, color: MUTED, is_bold: false };
    pub const CAPTION: Self = Self { size: 11.0, color: MUTED, is_bold: false };

    fn font_desc(self) -> FontDesc<'static> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            for (style, bytes) in [
                (FontStyle::Normal, dejavu::sans::regular()),
                (FontStyle::Bold, dejavu::sans::bold()),
            ] {
                assert!(
                    register_font(FONT_FAMILY, style, bytes).is_ok(),
                    "the built-in font is valid"
                );
            }
        });
        let style = if self.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        FontDesc::new(
            FontFamily::Name(FONT_FAMILY),
            self.size * UNITS_PER_PIXEL * FONT_RATIO,
            style,
        )
    }

    /// A little more than the text needs. A script that the font lacks is taken as full width.
    pub fn width(self, text: &str) -> f64 {
        let wide = console::measure_text_width(text).saturating_sub(text.chars().count());
        self.font_desc().box_size(text).map_or(0.0, |(width, _)| f64::from(width) / UNITS_PER_PIXEL)
            + 0.4 * self.size * wide as f64
    }

    pub fn line_height(self) -> f64 {
        1.4 * self.size
    }

    /// Cuts the text short, with an ellipsis, if it does not fit.
    pub fn truncate(self, text: &str, width: f64) -> String {
        if self.width(text) <= width {
            return text.to_owned();
        }
        let lengths: Vec<usize> = (1..=text.chars().count().min(300)).collect();
        truncate_middle(
            text,
            lengths
                .partition_point(|length| self.width(&truncate_middle(text, *length)) <= width)
                .max(1),
        )
    }

    pub fn wrap_lines(self, text: &str, width: f64) -> Vec<String> {
        let lines = wrap(&truncate_text(text, 700), |line| self.width(line) <= width);
        lines.iter().map(|line| self.truncate(line, width)).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and reading upwards.
    Vertical,
}

pub struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    /// The tags that go in place of the placeholders, in order.
    tags: Vec<String>,
    error: Option<String>,
}

/// A picture that is shown at `zoom` times the size at which it is painted. `paint` returns the
/// height that it has used.
pub fn zoomed_svg(
    width: f64,
    zoom: f64,
    paint: impl FnOnce(&mut Canvas<'_>) -> f64,
) -> Result<String> {
    let mut text = String::new();
    let (height, tags, error) = {
        let backend =
            SVGBackend::with_string(&mut text, ((width * UNITS_PER_PIXEL) as u32, 1 << 24));
        let mut canvas = Canvas { area: backend.into_drawing_area(), tags: vec![], error: None };
        let height = paint(&mut canvas);
        canvas.record_error(canvas.area.present());
        (height, canvas.tags, canvas.error)
    };
    if let Some(cause) = error {
        return Err(Error::failed(format!("cannot draw a picture: {cause}")));
    }
    let [width, height, view_width, view_height] =
        [width * zoom, height * zoom, width * UNITS_PER_PIXEL, height * UNITS_PER_PIXEL]
            .map(|length| (length * 1000.0).round() / 1000.0);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" {SIGNATURE} width="{width}" height="{height}" viewBox="0 0 {view_width} {view_height}" font-family="{FONT_FAMILY}" stroke-linejoin="round" stroke-linecap="round">
<rect width="{view_width}" height="{view_height}" fill="white"/>
"#
    );
    copy_body(&text, tags, &mut svg);
    Ok(svg)
}

/// Copies plotters' lines but for its opening tag, which was written before the height was known.
/// Placeholders become their tags, and attributes that only repeat a default are dropped.
fn copy_body(plotted: &str, tags: Vec<String>, svg: &mut String) {
    let family = format!(r#" font-family="{FONT_FAMILY}""#);
    let defaults = [r#" opacity="1""#, r#" stroke="none""#, r#" text-anchor="start""#, &family];
    let mut tags = tags.into_iter();
    let mut lines = plotted.lines().skip(1);
    while let Some(line) = lines.next() {
        // Plotters writes a text as three lines: the opening tag, the text, and the closing tag.
        let text = if line.starts_with("<text") { lines.next().zip(lines.next()) } else { None };
        if let Some((PLACEHOLDER, _)) = text {
            svg.push_str(&tags.next().unwrap_or_default());
            continue;
        }
        let mut rest = line;
        while let Some(space) = rest.find("\" ") {
            svg.push_str(&rest[..=space]);
            rest = &rest[space + 1..];
            while let Some(after) = defaults.iter().find_map(|default| rest.strip_prefix(default)) {
                rest = after;
            }
        }
        svg.push_str(rest);
        if let Some((text, closing)) = text {
            svg.push_str(text);
            svg.push_str(closing);
        }
        svg.push('\n');
    }
}

fn to_units((x, y): Pixel) -> (i32, i32) {
    ((x * UNITS_PER_PIXEL).round() as i32, (y * UNITS_PER_PIXEL).round() as i32)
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
        stroke_width: (width * UNITS_PER_PIXEL).round() as u32,
    }
}

fn path(points: &[Pixel]) -> Vec<(i32, i32)> {
    points.iter().copied().map(to_units).collect()
}

impl Canvas<'_> {
    fn record_error<E: std::fmt::Display>(&mut self, result: std::result::Result<(), E>) {
        if let Err(cause) = result {
            self.error.get_or_insert_with(|| cause.to_string());
        }
    }

    fn tag(&mut self, tag: String) {
        self.tags.push(tag);
        self.record_error(self.area.draw(&Text::new(PLACEHOLDER, (0, 0), Font::SMALL.font_desc())));
    }

    /// Paints within an SVG group. `attributes` is markup, so it must hold no user's text.
    pub fn group(&mut self, attributes: &str, paint: impl FnOnce(&mut Self)) {
        self.tag(format!("<g {attributes}>"));
        paint(self);
        self.tag("</g>".into());
    }

    /// Paints what belongs to a series, so that the page can hide it.
    pub fn in_series(&mut self, series: Option<usize>, paint: impl FnOnce(&mut Self)) {
        match series {
            Some(series) => self.group(&format!(r#"data-series="{series}""#), paint),
            None => paint(self),
        }
    }

    pub fn line(&mut self, points: &[Pixel], color: Color, opacity: f64, width: f64) {
        self.record_error(
            self.area.draw(&PathElement::new(path(points), stroked(color, opacity, width))),
        );
    }

    pub fn dashed_line(
        &mut self,
        points: &[Pixel],
        color: Color,
        width: f64,
        (dash, gap): (f64, f64),
    ) {
        let (dash, gap) = to_units((dash, gap));
        self.group(&format!(r#"stroke-dasharray="{dash} {gap}""#), |canvas| {
            canvas.line(points, color, 0.85, width);
        });
    }

    pub fn polygon(&mut self, points: &[Pixel], color: Color, opacity: f64) {
        self.record_error(self.area.draw(&Polygon::new(path(points), filled(color, opacity))));
    }

    pub fn rectangle(&mut self, corners: [Pixel; 2], color: Color, opacity: f64) {
        self.record_error(
            self.area.draw(&Rectangle::new(corners.map(to_units), filled(color, opacity))),
        );
    }

    pub fn disc(&mut self, center: Pixel, radius: f64, color: Color, opacity: f64) {
        self.record_error(self.area.draw(&Circle::new(
            to_units(center),
            (radius * UNITS_PER_PIXEL) as i32,
            filled(color, opacity),
        )));
    }

    pub fn ring(&mut self, center: Pixel, radius: f64, color: Color, width: f64) {
        self.record_error(self.area.draw(&Circle::new(
            to_units(center),
            (radius * UNITS_PER_PIXEL) as i32,
            stroked(color, 1.0, width),
        )));
    }

    /// The line's middle is at the given height. Plotters escapes the text.
    pub fn text(&mut self, text: &str, at: Pixel, font: Font, anchor: Anchor) {
        let side = match anchor {
            Anchor::Start => HPos::Left,
            Anchor::End => HPos::Right,
            Anchor::Middle | Anchor::Vertical => HPos::Center,
        };
        let rotation =
            if anchor == Anchor::Vertical { FontTransform::Rotate270 } else { FontTransform::None };
        let style = font
            .font_desc()
            .transform(rotation)
            .color(&rgba(font.color, 1.0))
            .pos(Pos::new(side, VPos::Center));
        // XML has no way to hold these, even escaped.
        let text = truncate_text(text, 1000).replace(['\u{fffe}', '\u{ffff}'], " ");
        self.record_error(self.area.draw(&Text::new(text, to_units(at), style)));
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
