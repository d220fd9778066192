//! What each kind of mark looks like, in a panel and in a legend alike.

use super::canvas::{Canvas, Pixel};
use super::palette::{Color, WHITE};
use super::ruler::Ruler;
use crate::plot::model::{Glyph, Mark};

/// Marks are painted from the lowest layer up, so that bands never cover lines.
pub fn layer(glyph: Glyph) -> u8 {
    match glyph {
        Glyph::Band | Glyph::Bar | Glyph::Tile | Glyph::Span => 0,
        Glyph::Dashed | Glyph::Dotted | Glyph::SmallDot => 1,
        Glyph::Line | Glyph::Whisker => 2,
        Glyph::Ring | Glyph::Dot | Glyph::Diamond => 3,
    }
}

pub fn paint(canvas: &mut Canvas<'_>, glyph: Glyph, color: Color, points: &[Pixel], scale: f64) {
    let pairs = points.as_chunks::<2>().0;
    match glyph {
        Glyph::Line => canvas.line(points, color, 1.0, 2.0 * scale),
        Glyph::Dashed => canvas.dashes(points, color, 1.2, (5.0, 5.0)),
        Glyph::Dotted => canvas.dashes(points, color, 1.3, (1.0, 4.5)),
        Glyph::Band => canvas.polygon(points, color, 0.15),
        Glyph::Bar => pairs.iter().for_each(|corners| canvas.rectangle(*corners, color, 0.3)),
        Glyph::Tile => pairs.iter().for_each(|corners| canvas.rectangle(*corners, color, 1.0)),
        Glyph::Whisker => pairs.iter().for_each(|ends| canvas.line(ends, color, 1.0, 2.0)),
        Glyph::Span => pairs.iter().for_each(|ends| canvas.line(ends, color, 0.28, 8.0)),
        Glyph::Dot => points.iter().for_each(|point| canvas.disc(*point, 3.4 * scale, color, 1.0)),
        Glyph::SmallDot => points.iter().for_each(|point| canvas.disc(*point, 2.0, color, 0.55)),
        Glyph::Ring => points.iter().for_each(|point| canvas.ring(*point, 4.0 * scale, color, 1.2)),
        Glyph::Diamond => {
            for &(x, y) in points {
                let reach = 5.5 * scale;
                let corners = [
                    (x, y - reach),
                    (x + reach, y),
                    (x, y + reach),
                    (x - reach, y),
                    (x, y - reach),
                ];
                canvas.polygon(&corners, WHITE, 1.0);
                canvas.line(&corners, color, 1.0, 1.6);
            }
        }
    }
}

/// Paints a mark within the panel that the rulers span.
pub fn place(canvas: &mut Canvas<'_>, mark: &Mark, x: &Ruler<'_>, y: &Ruler<'_>, scale: f64) {
    let ((left, right), (top, bottom)) = (x.span(), y.span());
    let finite = mark.points.iter().filter(|point| point.0.is_finite() && point.1.is_finite());
    let pixels: Vec<Pixel> = finite.map(|point| (x.pixel(point.0), y.pixel(point.1))).collect();
    let clamp = |&(x, y): &Pixel| (x.clamp(left, right), y.clamp(top, bottom));
    let pieces: Vec<Vec<Pixel>> = match mark.glyph {
        Glyph::Line | Glyph::Dashed | Glyph::Dotted => {
            let inside: Vec<Pixel> = pixels
                .into_iter()
                .filter(|(x, _)| (left - 0.5..=right + 0.5).contains(x))
                .collect();
            cut(&inside, top, bottom)
        }
        Glyph::Bar => {
            // A hairline between bars that are wide enough for one.
            let inset = |[a, b]: &[Pixel; 2]| {
                let gap = if (b.0 - a.0).abs() > 3.5 { 0.4 } else { 0.0 };
                [clamp(&(a.0 + gap, a.1)), clamp(&(b.0 - gap, b.1))]
            };
            vec![pixels.as_chunks::<2>().0.iter().flat_map(inset).collect()]
        }
        // Tiles overlap a little, or the background would show through their seams.
        Glyph::Tile => vec![
            pixels
                .as_chunks::<2>()
                .0
                .iter()
                .flat_map(|[a, b]| [*a, clamp(&(b.0 + 0.6, b.1 + 0.6))])
                .collect(),
        ],
        Glyph::Band | Glyph::Whisker | Glyph::Span => vec![pixels.iter().map(clamp).collect()],
        _ => vec![
            pixels
                .into_iter()
                .filter(|pixel| {
                    (clamp(pixel).0 - pixel.0).abs() + (clamp(pixel).1 - pixel.1).abs() < 0.5
                })
                .collect(),
        ],
    };
    // Beside a category, a ring goes round the dot that it checks.
    let scale = if mark.glyph == Glyph::Ring && y.is_categorical() { 1.5 * scale } else { scale };
    pieces.iter().for_each(|piece| paint(canvas, mark.glyph, mark.color, piece, scale));
}

/// The parts of a line that lie between two heights.
fn cut(line: &[Pixel], top: f64, bottom: f64) -> Vec<Vec<Pixel>> {
    let mut pieces: Vec<Vec<Pixel>> = Vec::new();
    for &[a, b] in line.array_windows() {
        if a.1.max(b.1) < top || a.1.min(b.1) > bottom {
            continue;
        }
        let pull_in = |end: Pixel| match end.1.clamp(top, bottom) {
            y if y == end.1 => end,
            y => (a.0 + (b.0 - a.0) * (y - a.1) / (b.1 - a.1), y),
        };
        match pieces.last_mut() {
            Some(piece) if piece.last() == Some(&a) => piece.push(pull_in(b)),
            _ => pieces.push(vec![pull_in(a), pull_in(b)]),
        }
    }
    pieces
}
