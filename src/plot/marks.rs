//! Paints each kind of mark, for both panels and legends, and clips marks to their panel.

use super::axis_scale::AxisScale;
use super::canvas::{Canvas, Pixel};
use super::model::{Coordinates, Glyph, Mark};
use super::palette::{Color, WHITE};

/// A shorter error bar would only blur its marker, so it is omitted.
const MIN_ERROR_BAR_LENGTH: f64 = 6.0;

/// Marks are painted from the lowest layer up, so that bands never cover lines.
pub fn z_order(glyph: Glyph) -> u8 {
    match glyph {
        Glyph::Band | Glyph::Bar | Glyph::Block | Glyph::Tile | Glyph::Span => 0,
        Glyph::Dashed | Glyph::Dotted | Glyph::SmallDot | Glyph::Cross => 1,
        Glyph::Line | Glyph::Whisker | Glyph::ErrorBar => 2,
        Glyph::Ring | Glyph::Dot | Glyph::Diamond | Glyph::Square => 3,
    }
}

pub fn paint(canvas: &mut Canvas<'_>, glyph: Glyph, color: Color, points: &[Pixel], scale: f64) {
    match glyph {
        Glyph::Line => canvas.line(points, color, 1.0, 1.8 * scale),
        Glyph::Dashed => canvas.dashed_line(points, color, 1.2, (5.0, 5.0)),
        Glyph::Dotted => canvas.dashed_line(points, color, 1.4, (1.5, 3.0)),
        Glyph::Band => canvas.polygon(points, color, 0.15),
        Glyph::Bar
        | Glyph::Block
        | Glyph::Tile
        | Glyph::Whisker
        | Glyph::Span
        | Glyph::ErrorBar => {
            for pair in points.as_chunks::<2>().0 {
                paint_pair(canvas, glyph, color, *pair, scale);
            }
        }
        Glyph::Dot
        | Glyph::SmallDot
        | Glyph::Ring
        | Glyph::Diamond
        | Glyph::Square
        | Glyph::Cross => {
            for point in points {
                paint_point(canvas, glyph, color, *point, scale);
            }
        }
    }
}

fn paint_pair(canvas: &mut Canvas<'_>, glyph: Glyph, color: Color, pair: [Pixel; 2], scale: f64) {
    match glyph {
        Glyph::Bar => canvas.rectangle(pair, color, 0.3),
        Glyph::Whisker => canvas.line(&pair, color, 1.0, 2.0),
        Glyph::Span => canvas.line(&pair, color, 0.28, 8.0),
        Glyph::ErrorBar => {
            let [a, b] = pair;
            let (dx, dy) = if a.0 == b.0 { (3.5 * scale, 0.0) } else { (0.0, 3.5 * scale) };
            let near_cap = [(a.0 - dx, a.1 - dy), (a.0 + dx, a.1 + dy), a];
            let far_cap = [b, (b.0 - dx, b.1 - dy), (b.0 + dx, b.1 + dy)];
            canvas.line(&[near_cap, far_cap].concat(), color, 1.0, 1.0);
        }
        _ => canvas.rectangle(pair, color, 1.0),
    }
}

fn paint_point(canvas: &mut Canvas<'_>, glyph: Glyph, color: Color, (x, y): Pixel, scale: f64) {
    match glyph {
        Glyph::SmallDot => canvas.disc((x, y), 1.8, color, 0.5),
        Glyph::Ring => canvas.ring((x, y), 4.4 * scale, color, 1.1),
        Glyph::Diamond | Glyph::Square => {
            let (a, b) = if glyph == Glyph::Diamond { (5.0, 0.0) } else { (3.2, 3.2) };
            let corners = [(b, -a), (a, b), (-b, a), (-a, -b), (b, -a)]
                .map(|(dx, dy)| (x + scale * dx, y + scale * dy));
            canvas.polygon(&corners, WHITE, 1.0);
            canvas.line(&corners, color, 1.0, 1.6);
        }
        Glyph::Cross => {
            let strokes = [(-3.0, -3.0), (3.0, 3.0), (0.0, 0.0), (3.0, -3.0), (-3.0, 3.0)];
            canvas.line(&strokes.map(|(dx, dy)| (x + dx, y + dy)), color, 1.0, 1.0);
        }
        _ => canvas.disc((x, y), 2.8 * scale, color, 1.0),
    }
}

/// Returns a point's pixel position, or `None` if it is outside either axis's range.
pub fn pixel_within(point: Coordinates, x: &AxisScale<'_>, y: &AxisScale<'_>) -> Option<Pixel> {
    let pixel = (x.pixel(point.0), y.pixel(point.1));
    (x.covers(pixel.0) && y.covers(pixel.1)).then_some(pixel)
}

/// Paints a mark, clipped to the panel that the two scales span.
pub fn paint_clipped(
    canvas: &mut Canvas<'_>,
    mark: &Mark,
    x: &AxisScale<'_>,
    y: &AxisScale<'_>,
    scale: f64,
) {
    let ((left, right), (top, bottom)) = (x.span(), y.span());
    let clamp = |(x, y): Pixel| (x.clamp(left, right), y.clamp(top, bottom));
    let (glyph, color) = (mark.glyph, mark.style.color);
    let mut pixels: Vec<Pixel> =
        mark.points.iter().map(|point| (x.pixel(point.0), y.pixel(point.1))).collect();
    match glyph {
        Glyph::Line | Glyph::Dashed | Glyph::Dotted => {
            for piece in clip_polyline(&pixels, (left, top), (right, bottom)) {
                paint(canvas, glyph, color, &piece, scale);
            }
        }
        Glyph::Band => {
            pixels.retain(|pixel| x.covers(pixel.0));
            let outline: Vec<Pixel> = pixels.into_iter().map(clamp).collect();
            paint(canvas, glyph, color, &outline, scale);
        }
        Glyph::Bar
        | Glyph::Block
        | Glyph::Tile
        | Glyph::Whisker
        | Glyph::Span
        | Glyph::ErrorBar => {
            for [mut a, mut b] in pixels.as_chunks::<2>().0.iter().copied() {
                let is_outside_x = a.0.max(b.0) < left || a.0.min(b.0) > right;
                let length = (b.0 - a.0).hypot(b.1 - a.1);
                let is_hidden = glyph == Glyph::ErrorBar && length < MIN_ERROR_BAR_LENGTH * scale;
                if is_hidden || is_outside_x || a.1.max(b.1) < top || a.1.min(b.1) > bottom {
                    continue;
                }
                if glyph == Glyph::Bar && b.0 - a.0 > 8.0 {
                    // Wide bars are separated by a hairline gap.
                    (a.0, b.0) = (a.0 + 0.4, b.0 - 0.4);
                } else if glyph == Glyph::Tile {
                    // Tiles overlap a little, or the background would show through their seams.
                    b = (b.0 + 0.6, b.1 + 0.6);
                }
                paint(canvas, glyph, color, &[clamp(a), clamp(b)], scale);
            }
        }
        Glyph::Dot
        | Glyph::SmallDot
        | Glyph::Ring
        | Glyph::Diamond
        | Glyph::Square
        | Glyph::Cross => {
            pixels.retain(|pixel| x.covers(pixel.0) && y.covers(pixel.1));
            let is_enlarged = y.axis.is_categorical() && glyph != Glyph::Diamond;
            paint(canvas, glyph, color, &pixels, if is_enlarged { 1.3 * scale } else { scale });
        }
    }
}

/// Clips a polyline to a rectangle and returns the visible pieces (Liang and Barsky, 1984).
fn clip_polyline(line: &[Pixel], min: Pixel, max: Pixel) -> Vec<Vec<Pixel>> {
    let mut pieces: Vec<Vec<Pixel>> = Vec::new();
    for &[a, b] in line.array_windows() {
        if ![a.0, a.1, b.0, b.1].iter().all(|pixel| pixel.is_finite()) {
            continue;
        }
        let (mut enter, mut leave): (f64, f64) = (0.0, 1.0);
        for (from, to, low, high) in [(a.0, b.0, min.0, max.0), (a.1, b.1, min.1, max.1)] {
            // The tolerance keeps a segment that runs along an edge.
            let [first, second] = [low - 0.01, high + 0.01].map(|edge| (edge - from) / (to - from));
            enter = enter.max(first.min(second));
            leave = leave.min(first.max(second));
        }
        if enter > leave {
            continue;
        }
        let point_at = |t: f64| (a.0 + t * (b.0 - a.0), a.1 + t * (b.1 - a.1));
        let end = if leave == 1.0 { b } else { point_at(leave) };
        match pieces.last_mut() {
            Some(piece) if piece.last() == Some(&a) => piece.push(end),
            _ => pieces.push(vec![point_at(enter), end]),
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_leaves_and_returns_is_cut_at_the_edge() {
        let line = [(0.0, 5.0), (4.0, 25.0), (6.0, 25.0), (10.0, 5.0), (20.0, 5.0)];
        let rounded = |piece: &Vec<Pixel>| -> Vec<Pixel> {
            piece.iter().map(|(x, y)| (x.round(), y.round())).collect()
        };
        let pieces: Vec<_> =
            clip_polyline(&line, (0.0, 0.0), (15.0, 10.0)).iter().map(rounded).collect();
        let second = vec![(9.0, 10.0), (10.0, 5.0), (15.0, 5.0)];
        assert_eq!(pieces, [vec![(0.0, 5.0), (1.0, 10.0)], second]);
    }
}
