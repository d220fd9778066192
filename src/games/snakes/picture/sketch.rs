//! A board in few strokes and with large numbers, for a page that shows hundreds of them.

use std::f64::consts::PI;

use super::pen::{Point, SvgWriter, TextStyle};
use super::{GRID_LINE, Scene};
use crate::games::snakes::board::Jump;
use crate::plot::palette::{Color, FOREGROUND, WHITE};

const SNAKE: Color = Color(0xc1272d);
const LADDER: Color = Color(0x2b7bba);

/// Where a jump ends within its square: under the number.
const END_OFFSET: Point = (0.5, 0.68);

/// A snake bends about once in a square, but no more often than this.
const MAX_BENDS: f64 = 8.0;

impl Scene<'_> {
    /// What differs between boards of one size comes in one stretch, which keeps a page small.
    pub(super) fn sketch(&self) -> SvgWriter {
        let mut svg = SvgWriter::default();
        let squares = self.first_square()..=self.board.squares;
        for square in squares.clone() {
            svg.rectangle(
                self.corner(square),
                (1.0, 1.0),
                0.0,
                self.square_style(square).0,
                Some(GRID_LINE),
            );
        }
        for jump in self.board.jumps.iter().filter(|jump| !jump.is_snake()) {
            let ends = self.ends(jump);
            svg.line(&ends, (LADDER, 0.2));
            svg.dashed_line(&ends, (WHITE, 0.11), (0.17, 0.05));
        }
        for jump in self.board.jumps.iter().filter(|jump| jump.is_snake()) {
            let ends = self.ends(jump);
            svg.curve(&wave(ends), (SNAKE, 0.1));
            svg.circle(ends[0], 0.17, SNAKE);
        }
        let number = TextStyle { size: 0.34, color: FOREGROUND, is_bold: false };
        for square in squares {
            let (x, y) = self.corner(square);
            svg.text(&square.to_string(), (x + 0.5, y + 0.24), number);
        }
        svg
    }

    fn ends(&self, jump: &Jump) -> [Point; 2] {
        [jump.source, jump.target].map(|square| {
            let (x, y) = self.corner(square);
            (x + END_OFFSET.0, y + END_OFFSET.1)
        })
    }
}

/// Points from one end to the other, of which every second lies to the left or the right in turn.
fn wave([from, to]: [Point; 2]) -> Vec<Point> {
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let length = dx.hypot(dy);
    let steps = 2.0 * length.round().clamp(2.0, MAX_BENDS);
    let mut points: Vec<Point> = Vec::new();
    for step in (0..=steps as u32).map(f64::from) {
        let (along, offset) = (step / steps, 0.3 / length * (step * PI / 2.0).sin());
        points.push((from.0 + along * dx - offset * dy, from.1 + along * dy + offset * dx));
    }
    points
}
