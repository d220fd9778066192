//! Fonts, and the measuring and wrapping of text in them.

use std::sync::Once;

use plotters::style::{FontDesc, FontFamily, FontStyle, register_font};

use super::palette::{Color, FOREGROUND, MUTED};
use crate::base::text::{truncate_middle, truncate_text};

/// Verdana has nearly the same widths, for a viewer that lacks DejaVu.
pub const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

/// Plotters measures and draws in whole numbers, so a pixel is this many of its units.
pub const UNITS_PER_PIXEL: f64 = 8.0;

/// Plotters' font size over the SVG's.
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

    /// For a canvas with so many of plotters' units to each length.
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

    /// A little more than the text needs. A script that the font lacks is taken as full width.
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

    /// Fills lines with words. A word that is too long stands alone. Kerning keeps the widths of
    /// words from adding up, as `textwrap` needs them to, so each line is measured whole.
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

    /// As [`Self::wrap`], but cuts short what is too long.
    pub fn wrap_lines(self, text: &str, width: f64) -> Vec<String> {
        let lines = self.wrap(&truncate_text(text, 700), width);
        lines.iter().map(|line| self.truncate(line, width)).collect()
    }
}
