//! A board in few strokes and with large numbers, for a page that shows hundreds of them.

use std::f64::consts::PI;

use super::pen::{Coordinates, Lettering, Pen};
use super::{SEAM, Scene};
use crate::games::snakes::board::Jump;
use crate::plot::palette::{Color, INK, WHITE};

const SNAKE: Color = Color(0xc1272d);
const LADDER: Color = Color(0x2b7bba);

/// Where a jump ends within its square: under the number.
const END: Coordinates = (0.5, 0.68);

/// A snake bends about once in a square, but no more often than this.
const MOST_BENDS: f64 = 8.0;

impl Scene<'_> {
    /// What differs between boards of one size comes in one stretch, which keeps a page small.
    pub(super) fn sketch(&self) -> Pen {
        let mut pen = Pen::default();
        let squares = self.first_square()..=self.board.squares;
        for square in squares.clone() {
            pen.rectangle(self.corner(square), (1.0, 1.0), 0.0, self.role(square).0, Some(SEAM));
        }
        for jump in self.board.jumps.iter().filter(|jump| !jump.is_snake()) {
            let ends = self.ends(jump);
            pen.line(&ends, (LADDER, 0.2));
            pen.dashes(&ends, (WHITE, 0.11), (0.17, 0.05));
        }
        for jump in self.board.jumps.iter().filter(|jump| jump.is_snake()) {
            let ends = self.ends(jump);
            pen.curve(&wave(ends), (SNAKE, 0.1));
            pen.disc(ends[0], 0.17, SNAKE);
        }
        let number = Lettering { size: 0.34, color: INK, is_bold: false };
        for square in squares {
            let (x, y) = self.corner(square);
            pen.text(&square.to_string(), (x + 0.5, y + 0.24), number);
        }
        pen
    }

    fn ends(&self, jump: &Jump) -> [Coordinates; 2] {
        [jump.source, jump.target].map(|square| {
            let (x, y) = self.corner(square);
            (x + END.0, y + END.1)
        })
    }
}

/// Points from one end to the other, of which every second lies to the left or the right in turn.
fn wave([from, to]: [Coordinates; 2]) -> Vec<Coordinates> {
    let (across, down) = (to.0 - from.0, to.1 - from.1);
    let length = across.hypot(down);
    let steps = 2.0 * length.round().clamp(2.0, MOST_BENDS);
    let mut points: Vec<Coordinates> = Vec::new();
    for step in (0..=steps as u32).map(f64::from) {
        let (along, aside) = (step / steps, 0.3 / length * (step * PI / 2.0).sin());
        points
            .push((from.0 + along * across - aside * down, from.1 + along * down + aside * across));
    }
    points
}
