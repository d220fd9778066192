//! A Snakes & Ladders board as a picture.

mod instructions;
mod jumps;
pub mod page;
mod pen;
mod sketch;
mod tracks;

use super::board::{Board, GridLayout};
use super::features::GridPos;
use super::special::SquareEffect;
use crate::plot::palette::{Color, FOREGROUND, MUTED, WHITE};
use pen::{Point, Stroke, SvgWriter, TextStyle};

const LIGHT: Color = Color(0xfffdf7);
const SHADED: Color = Color(0xf3edde);
const START: Color = Color(0xc9ebc4);
const FINISH: Color = Color(0xffdd70);
const MISS_TURN: Color = Color(0xf2b8b5);
const ROLL_AGAIN: Color = Color(0xcfe8fb);
const GRID_LINE: Stroke = (Color(0xb9b19c), 0.012);
const WALL: Stroke = (Color(0x4a4436), 0.04);

/// In squares, around the board.
const MARGIN: f64 = 0.08;

/// With more, a screen or a page has no room for numbers that can be read.
const MAX_NUMBERED_COLUMNS: u32 = 32;

/// The board alone, sized for a screen. Tokens begin on `start`.
pub fn picture(board: &Board, start: u32) -> String {
    let scene = Scene::new(board, start);
    finish_svg(&scene, scene.draw())
}

/// As [`picture`], in a small part of the time and the bytes.
pub fn sketch(board: &Board, start: u32) -> String {
    let scene = Scene::new(board, start);
    finish_svg(&scene, if scene.is_numbered() { scene.sketch() } else { scene.draw() })
}

fn finish_svg(scene: &Scene<'_>, svg: SvgWriter) -> String {
    let min_pixels = if scene.is_numbered() { 44.0 } else { 10.0 };
    let pixels = (640.0 / f64::from(scene.layout.columns)).clamp(min_pixels, 96.0);
    let (width, height) = scene.size();
    let area = (width + 2.0 * MARGIN, height + 2.0 * MARGIN);
    let size = [area.0, area.1].map(|side| (side * pixels).round().to_string());
    svg.finish(size, (-MARGIN, -MARGIN), area)
}

struct Scene<'a> {
    board: &'a Board,
    layout: GridLayout,
    start: u32,
}

impl<'a> Scene<'a> {
    fn new(board: &'a Board, start: u32) -> Self {
        Self { board, layout: GridLayout::of(board.squares), start }
    }

    fn is_numbered(&self) -> bool {
        self.layout.columns <= MAX_NUMBERED_COLUMNS
    }

    /// Square 0 is drawn only if a token can be on it.
    fn first_square(&self) -> u32 {
        let is_used = self.start == 0 || self.board.jumps.iter().any(|jump| jump.target == 0);
        u32::from(!is_used)
    }

    /// In squares.
    fn size(&self) -> Point {
        (self.layout.columns.into(), (self.layout.lines + 1 - self.first_square()).into())
    }

    fn corner(&self, square: u32) -> Point {
        let position = GridPos::of(self.layout, square);
        (position.column.into(), position.line.into())
    }

    /// Its colour, and the lines of its name.
    fn square_style(&self, square: u32) -> (Color, Vec<&'static str>) {
        let (mut color, mut names) = (if square % 2 == 1 { SHADED } else { LIGHT }, Vec::new());
        let effect = self.board.special.effect(square);
        for (has_role, role_color, name) in [
            (square == self.start, START, "START"),
            (square == self.board.squares, FINISH, "FINISH"),
            (effect == Some(SquareEffect::MissTurn), MISS_TURN, "Miss a turn"),
            (effect == Some(SquareEffect::RollAgain), ROLL_AGAIN, "Roll again"),
        ] {
            if has_role {
                color = role_color;
                names.push(name);
            }
        }
        (color, names)
    }

    fn draw(&self) -> SvgWriter {
        let mut svg = SvgWriter::default();
        let Board { squares, jumps, .. } = self.board;
        if !self.is_numbered() {
            let size = (self.layout.columns.into(), self.layout.lines.into());
            svg.rectangle((0.0, 0.0), size, 0.0, LIGHT, Some(WALL));
        }
        for square in self.first_square()..=*squares {
            let (color, names) = self.square_style(square);
            if self.is_numbered() || !names.is_empty() {
                svg.rectangle(self.corner(square), (1.0, 1.0), 0.0, color, Some(GRID_LINE));
            }
        }
        if self.is_numbered() {
            self.draw_walls(&mut svg);
        }
        jumps::draw(&mut svg, self.layout, *squares, jumps, self.is_numbered());
        // Words come last, each on a patch of its square's colour, so that no jump hides one.
        if self.is_numbered() {
            for square in self.first_square()..=*squares {
                self.draw_labels(&mut svg, square);
            }
        }
        svg
    }

    /// A wall on each side of a square but those that a token walks through, which get an arrow.
    fn draw_walls(&self, svg: &mut SvgWriter) {
        for square in self.first_square()..=self.board.squares {
            let (x, y) = self.corner(square);
            let before = (square > self.first_square()).then(|| self.corner(square - 1));
            let after = (square < self.board.squares).then(|| self.corner(square + 1));
            for (dx, dy) in [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)] {
                let at = |ahead: f64, aside: f64| {
                    (x + 0.5 + ahead * dx + aside * dy, y + 0.5 + ahead * dy + aside * dx)
                };
                let neighbour = Some((x + dx, y + dy));
                if neighbour == after {
                    svg.polygon(
                        &[at(0.455, -0.075), at(0.565, 0.0), at(0.455, 0.075)],
                        MUTED,
                        None,
                    );
                } else if neighbour != before {
                    svg.line(&[at(0.5, -0.5), at(0.5, 0.5)], WALL);
                }
            }
        }
    }

    fn draw_labels(&self, svg: &mut SvgWriter, square: u32) {
        let (x, y) = self.corner(square);
        let (color, names) = self.square_style(square);
        let size = match self.board.squares {
            ..=100 => 0.235,
            101..1000 => 0.22,
            _ => 0.17,
        };
        let number = TextStyle { size, color: FOREGROUND, is_bold: true };
        if square > 0 {
            let text = square.to_string();
            draw_label(
                svg,
                &text,
                (x + 0.07 + number.width(&text) / 2.0, y + 0.165),
                number,
                color,
            );
        }
        if let Some(jump) = self.board.jump_from(square) {
            let sign = format!("{}{}", if jump.is_snake() { '↓' } else { '↑' }, jump.target);
            let small = TextStyle { size: 0.62 * size, color: WHITE, is_bold: true };
            draw_label(svg, &sign, (x + 0.915 - small.width(&sign) / 2.0, y + 0.15), small, WALL.0);
        }
        let has_jump = self.board.jumps.iter().any(|it| it.source == square || it.target == square);
        let mut lines: Vec<&str> = Vec::new();
        for name in &names {
            // Where the middle of the square is free, a name takes two lines of larger letters.
            match name.split_once(' ') {
                Some((first, rest)) if !has_jump && names.len() == 1 => lines.extend([first, rest]),
                _ => lines.push(name),
            }
        }
        let longest = lines.iter().map(|line| line.len()).max().unwrap_or(1);
        let name = TextStyle { size: (1.26 / longest as f64).min(0.2), ..number };
        // A ladder arrives from below, and a snake from above or with its head in the middle.
        let is_ladder_top = self.board.jumps.iter().any(|it| it.target == square && !it.is_snake());
        let last = if is_ladder_top && lines.len() == 1 {
            0.43
        } else if has_jump {
            0.87
        } else {
            0.48 + 0.125 * lines.len() as f64
        };
        for (index, line) in lines.iter().rev().enumerate() {
            draw_label(
                svg,
                line,
                (x + 0.5, y + last - 1.2 * name.size * index as f64),
                name,
                color,
            );
        }
    }
}

fn draw_label(svg: &mut SvgWriter, text: &str, (x, y): Point, style: TextStyle, background: Color) {
    let size = ((style.width(text) + 0.06).min(0.92), 0.75 * style.size + 0.065);
    svg.rectangle((x - size.0 / 2.0, y - size.1 / 2.0), size, 0.05, background, None);
    svg.text(text, (x, y), style);
}
