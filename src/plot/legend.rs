//! Legends, in rows above the panels, where they can cover nothing.

use super::canvas::{Anchor, Canvas, Font, Pixel};
use super::marks::paint;
use super::palette::{Color, MUTED};
use super::ruler::Ruler;
use crate::plot::model::{ColorBar, Figure, Glyph, Scale};

const SAMPLE: f64 = 20.0;
const ROW: f64 = 20.0;

/// Returns where the legends end.
pub fn draw(canvas: &mut Canvas<'_>, figure: &Figure, (left, top): Pixel, width: f64) -> f64 {
    let shown =
        figure.series.iter().filter(|(_, color)| figure.marks().any(|mark| mark.color == *color));
    let series = shown.map(|(name, color)| (Glyph::Tile, *color, name.as_str()));
    let is_list = matches!(figure.y.scale, Scale::Categories(_));
    let top = flow(canvas, series, (left, top), width, Font::SMALL, is_list);
    let key =
        figure.key.iter().filter(|(glyph, _)| figure.marks().any(|mark| mark.glyph == *glyph));
    let top = flow(
        canvas,
        key.map(|(glyph, meaning)| (*glyph, MUTED, meaning.as_str())),
        (left, top),
        width,
        Font::TICK,
        is_list,
    );
    figure.color_bar.as_ref().map_or(top, |bar| color_bar(canvas, bar, (left, top), width))
}

fn flow<'a>(
    canvas: &mut Canvas<'_>,
    entries: impl Iterator<Item = (Glyph, Color, &'a str)>,
    (left, top): Pixel,
    width: f64,
    font: Font,
    is_list: bool,
) -> f64 {
    let (mut x, mut bottom) = (f64::INFINITY, top);
    for (glyph, color, text) in entries {
        let sample = if matches!(
            glyph,
            Glyph::Line | Glyph::Dashed | Glyph::Dotted | Glyph::Band | Glyph::Span
        ) {
            SAMPLE
        } else {
            12.0
        };
        let text = font.fit(text, width - sample - 6.0);
        let needed = sample + 6.0 + font.width(&text);
        if x + needed > left + width {
            (x, bottom) = (left, bottom + ROW);
        }
        let (y, end) = (bottom - ROW / 2.0, x + sample);
        let points: Vec<Pixel> = match glyph {
            Glyph::Whisker if is_list => {
                vec![(x + sample / 2.0, y - 6.0), (x + sample / 2.0, y + 6.0)]
            }
            Glyph::Line | Glyph::Dashed | Glyph::Dotted | Glyph::Whisker => vec![(x, y), (end, y)],
            Glyph::Span => vec![(x + 4.0, y), (end - 4.0, y)],
            Glyph::Band => vec![(x, y - 6.0), (end, y - 6.0), (end, y + 6.0), (x, y + 6.0)],
            Glyph::Bar | Glyph::Tile => vec![(x, y - 6.0), (end, y + 6.0)],
            _ => vec![(x + sample / 2.0, y)],
        };
        paint(canvas, glyph, color, &points, 1.0);
        canvas.text(&text, (end + 6.0, y), font, Anchor::Start);
        x += needed + 12.0;
    }
    bottom
}

fn color_bar(canvas: &mut Canvas<'_>, bar: &ColorBar, (left, top): Pixel, width: f64) -> f64 {
    const STEPS: u32 = 64;
    let top =
        canvas.paragraph(&bar.axis.label, (left, top), width, Font::SMALL, Anchor::Start) + 3.0;
    let (start, length) = (left + 8.0, (width - 40.0).min(340.0));
    for step in 0..STEPS {
        let share = f64::from(step) / f64::from(STEPS);
        canvas.rectangle(
            [(start + share * length, top), (start + length, top + 10.0)],
            bar.ramp.at(share + 0.5 / f64::from(STEPS)),
            1.0,
        );
    }
    let ruler = Ruler::new(&bar.axis, std::iter::empty(), false).between(start, start + length);
    for (value, label) in ruler.ticks(true) {
        let x = ruler.pixel(value);
        canvas.line(&[(x, top + 10.0), (x, top + 13.0)], MUTED, 1.0, 1.0);
        canvas.text(&label, (x, top + 22.0), Font::TICK, Anchor::Middle);
    }
    top + 30.0
}
