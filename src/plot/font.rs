//! The plots' fonts, with text measurement, truncation and line wrapping.

use std::sync::Once;

use plotters::style::{FontDesc, FontFamily, FontStyle, register_font};

use super::palette::{Color, FOREGROUND, MUTED};
use crate::base::text::{truncate_middle, truncate_text};

/// Verdana is the fallback because its glyph widths are close to DejaVu's.
pub const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

/// Plotters uses integer coordinates, so each pixel is subdivided into this many units.
pub const UNITS_PER_PIXEL: f64 = 8.0;

/// The ratio of plotters' font size to the `font-size` that it writes.
const FONT_RATIO: f64 = 1.24;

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

    /// Returns the plotters font for a canvas with the given resolution.
    pub(super) fn font_desc(self, units_per_length: f64) -> FontDesc<'static> {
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
            self.size * units_per_length * FONT_RATIO,
            style,
        )
    }

    /// Returns a slight overestimate of the width in pixels. Double-width characters, which the
    /// font lacks, count as full width.
    pub fn width(self, text: &str) -> f64 {
        let wide = console::measure_text_width(text).saturating_sub(text.chars().count());
        self.font_desc(UNITS_PER_PIXEL)
            .box_size(text)
            .map_or(0.0, |(width, _)| f64::from(width) / UNITS_PER_PIXEL)
            + 0.4 * self.size * wide as f64
    }

    pub fn line_height(self) -> f64 {
        1.4 * self.size
    }

    /// Replaces the middle of the text with an ellipsis if it is wider than `width`.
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

    /// Wraps text greedily, putting an overlong word on its own line. Each line is measured whole,
    /// because kerning makes word widths non-additive, which rules out `textwrap`.
    pub fn wrap(self, text: &str, width: f64) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ').filter(|word| !word.is_empty()) {
            match lines.last_mut() {
                Some(line) if self.width(&format!("{line} {word}")) <= width => {
                    line.extend([" ", word])
                }
                _ => lines.push(word.to_owned()),
            }
        }
        lines
    }

    /// Like [`Self::wrap`], but truncates overlong text and lines.
    pub fn wrap_lines(self, text: &str, width: f64) -> Vec<String> {
        let lines = self.wrap(&truncate_text(text, 700), width);
        lines.iter().map(|line| self.truncate(line, width)).collect()
    }
}
