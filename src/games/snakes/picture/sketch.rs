//! Board thumbnails, with few strokes and large numbers, for a page that shows hundreds of boards.

use std::cell::RefCell;
use std::f64::consts::PI;

use super::{Point, Scene, UNITS_PER_SQUARE};
use crate::games::snakes::board::Jump;
use crate::plot::canvas::{Anchor, Canvas, Font, Layer};
use crate::plot::palette::{Color, FOREGROUND, WHITE};

const SNAKE: Color = Color(0xc1272d);
const LADDER: Color = Color(0x2b7bba);

/// The position of a jump's end within its square, below the number.
const END_OFFSET: Point = (0.5, 0.68);

/// A snake bends about once per square of its length, up to this many times.
const MAX_BENDS: f64 = 8.0;

/// The `plotters` crate has no curves. With fewer segments, an enlarged snake shows its corners.
const SEGMENTS_PER_BEND: f64 = 6.0;

/// The cached layers below and above the jumps.
#[derive(Default)]
struct Backdrop {
    /// The cache key: each square and its colour, which determine both layers.
    colors: Vec<(u32, Color)>,
    squares: Layer,
    numbers: Layer,
}

thread_local! {
    /// The backdrop is most of the work. A gallery draws its boards in order of size, so a cache of
    /// one entry is enough.
    static LAST_BACKDROP: RefCell<Backdrop> = RefCell::default();
}

impl Scene<'_> {
    /// Only the jumps differ between boards of one size. They are contiguous in the output, so the
    /// page compresses well.
    pub(super) fn sketch(&self, canvas: &mut Canvas<'_>) {
        let squares = self.first_square()..=self.board.squares;
        let colors: Vec<(u32, Color)> = squares.map(|it| (it, self.square_style(it).0)).collect();
        LAST_BACKDROP.with_borrow_mut(|backdrop| {
            if backdrop.colors != colors {
                let squares = Layer::new(UNITS_PER_SQUARE, |canvas| self.draw_squares(canvas));
                let numbers = Layer::new(UNITS_PER_SQUARE, |canvas| self.sketch_numbers(canvas));
                *backdrop = Backdrop { colors, squares, numbers };
            }
            canvas.paste(&backdrop.squares);
            self.sketch_jumps(canvas);
            canvas.paste(&backdrop.numbers);
        });
    }

    fn sketch_jumps(&self, canvas: &mut Canvas<'_>) {
        let ladders = self.board.jumps.iter().filter(|jump| !jump.is_snake());
        for ends in ladders.map(|jump| self.ends(jump)) {
            canvas.line(&ends, LADDER, 1.0, 0.2);
            canvas.group(r#"stroke-linecap="butt""#, |canvas| {
                canvas.dashed((0.17, 0.05), |canvas| canvas.line(&ends, WHITE, 1.0, 0.11));
            });
        }
        for jump in self.board.jumps.iter().filter(|jump| jump.is_snake()) {
            let ends = self.ends(jump);
            draw_wave(canvas, ends);
            canvas.disc(ends[0], 0.17, SNAKE, 1.0);
        }
    }

    fn sketch_numbers(&self, canvas: &mut Canvas<'_>) {
        let number = Font { size: 0.34, color: FOREGROUND, is_bold: false };
        for square in self.first_square()..=self.board.squares {
            let (x, y) = self.corner(square);
            canvas.text(&square.to_string(), (x + 0.5, y + 0.24), number, Anchor::Capitals);
        }
    }

    fn ends(&self, jump: &Jump) -> [Point; 2] {
        [jump.source, jump.target].map(|square| {
            let (x, y) = self.corner(square);
            (x + END_OFFSET.0, y + END_OFFSET.1)
        })
    }
}

/// Draws a sine wave along the x axis, with a transform that moves it into place. There are only a
/// few distinct waves, so they take almost no room in a compressed page.
fn draw_wave(canvas: &mut Canvas<'_>, [from, to]: [Point; 2]) {
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let length = dx.hypot(dy);
    let bends = length.round().clamp(2.0, MAX_BENDS);
    let wave: Vec<Point> = (0..=(SEGMENTS_PER_BEND * bends) as u32)
        .map(|step| f64::from(step) / SEGMENTS_PER_BEND)
        .map(|x| (x, 0.15 * (x * PI).sin()))
        .collect();
    let axes = [(dx / bends, dy / bends), (-dy / length, dx / length)];
    canvas.transformed(from, axes, |canvas| canvas.line(&wave, SNAKE, 1.0, 0.1));
}
