//! A Snakes & Ladders board as a picture.

use crate::base::error::Result;
use crate::games::snakes::board::{Jump, Layout};
use crate::plot::canvas::{Anchor, Canvas, Font, Pixel, svg};
use crate::plot::palette::{Color, INK, MUTED, WHITE};

const LADDER: Color = Color(0x0072b2);
const SNAKE: Color = Color(0xd55e00);
const LIGHT: Color = Color(0xfdfbf6);
const SHADED: Color = Color(0xf0ebdf);
const GOAL: Color = Color(0xf5dd8c);
const MARGIN: f64 = 4.0;

/// Beyond these, numbers would be too small to read, and rungs too many to draw.
const MOST_NUMBERED_COLUMNS: u32 = 32;
const MOST_DETAILED_JUMPS: usize = 130;

pub fn picture(squares: u32, jumps: &[Jump]) -> Result<String> {
    let plan = Layout::of(squares);
    let cell = (560.0 / f64::from(plan.columns))
        .clamp(10.0, 80.0)
        .max(if plan.columns <= MOST_NUMBERED_COLUMNS { 34.0 } else { 0.0 });
    let corner = |square: u32| {
        let (line, column) = plan.cell(square);
        (MARGIN + f64::from(column) * cell, MARGIN + f64::from(line) * cell)
    };
    let center = |square: u32| (corner(square).0 + cell / 2.0, corner(square).1 + cell * 0.58);
    let [width, height] =
        [plan.columns, plan.lines].map(|cells| f64::from(cells) * cell + 2.0 * MARGIN);
    let is_numbered = plan.columns <= MOST_NUMBERED_COLUMNS;
    svg(width.ceil(), |canvas| {
        canvas.rectangle([(MARGIN, MARGIN), (width - MARGIN, height - MARGIN)], LIGHT, 1.0);
        for square in
            (1..=squares).filter(|square| *square == squares || (is_numbered && square % 2 == 1))
        {
            let (x, y) = corner(square);
            canvas.rectangle(
                [(x, y), (x + cell, y + cell)],
                if square == squares { GOAL } else { SHADED },
                1.0,
            );
        }
        let (right, bottom) = (width - MARGIN, height - MARGIN);
        canvas.line(
            &[
                (MARGIN, MARGIN),
                (right, MARGIN),
                (right, bottom),
                (MARGIN, bottom),
                (MARGIN, MARGIN),
            ],
            MUTED,
            1.0,
            1.0,
        );
        let mut ladders_first = jumps.to_vec();
        ladders_first.sort_by_key(|jump| jump.is_snake());
        for jump in ladders_first {
            let track = Track { from: center(jump.source), to: center(jump.target), cell };
            match (jump.is_snake(), jumps.len() <= MOST_DETAILED_JUMPS && is_numbered) {
                (true, true) => track.snake(canvas),
                (false, true) => track.ladder(canvas),
                (is_snake, false) => canvas.line(
                    &[track.from, track.to],
                    if is_snake { SNAKE } else { LADDER },
                    0.6,
                    1.5,
                ),
            }
        }
        let font = Font { size: (cell * 0.22).max(9.0), color: INK, is_bold: false };
        for square in (1..=squares).filter(|_| is_numbered) {
            let (x, y) = corner(square);
            canvas.text(&square.to_string(), (x + 3.0, y + font.size * 0.8), font, Anchor::Start);
        }
        height
    })
}

struct Track {
    from: Pixel,
    to: Pixel,
    cell: f64,
}

impl Track {
    /// In cells.
    fn length(&self) -> f64 {
        (self.to.0 - self.from.0).hypot(self.to.1 - self.from.1) / self.cell
    }

    /// The point a share of the way along, and so many cells to the side.
    fn at(&self, share: f64, aside: f64) -> Pixel {
        let (across, down, aside) =
            (self.to.0 - self.from.0, self.to.1 - self.from.1, aside / self.length());
        (self.from.0 + share * across - aside * down, self.from.1 + share * down + aside * across)
    }

    fn ladder(&self, canvas: &mut Canvas<'_>) {
        const HALF_WIDTH: f64 = 0.1;
        let rungs = (self.length() * 3.5).round().clamp(2.0, 40.0);
        for share in (0..rungs as u32).map(|rung| (f64::from(rung) + 0.5) / rungs) {
            canvas.line(
                &[self.at(share, -HALF_WIDTH), self.at(share, HALF_WIDTH)],
                LADDER,
                1.0,
                self.cell * 0.03,
            );
        }
        for side in [-HALF_WIDTH, HALF_WIDTH] {
            canvas.line(&[self.at(0.0, side), self.at(1.0, side)], LADDER, 1.0, self.cell * 0.04);
        }
    }

    fn snake(&self, canvas: &mut Canvas<'_>) {
        let bends = (self.length() / 0.9).round().clamp(2.0, 12.0);
        let steps = bends as u32 * 10;
        let edge = |step: u32, side: f64| {
            let share = f64::from(step) / f64::from(steps);
            let wave =
                0.15 * self.length().min(1.5) / 1.5 * (share * bends * std::f64::consts::PI).sin();
            self.at(share, wave + side * 0.07 * (1.0 - share.powi(3)))
        };
        let outline: Vec<Pixel> = (0..=steps)
            .map(|step| edge(step, 1.0))
            .chain((0..=steps).rev().map(|step| edge(step, -1.0)))
            .collect();
        canvas.line(&outline, WHITE, 0.9, self.cell * 0.04);
        canvas.polygon(&outline, SNAKE, 1.0);
        canvas.disc(self.from, self.cell * 0.13, SNAKE, 1.0);
        for side in [-0.055, 0.055] {
            canvas.disc(self.at(-0.03 / self.length(), side), self.cell * 0.028, WHITE, 1.0);
        }
    }
}
