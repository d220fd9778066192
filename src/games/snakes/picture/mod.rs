//! Renders a board as SVG. This file draws the squares and labels, `tracks` routes the jumps, and
//! `jumps` draws them. `sketch` is a cheaper style for thumbnails, and `page` lays out a printable
//! sheet with the `instructions`.

mod instructions;
mod jumps;
pub mod page;
pub mod shading;
mod sketch;
mod tracks;

use shading::Shading;

use super::board::{Board, GridLayout};
use super::features::GridPos;
use super::special::SquareEffect;
use crate::plot::canvas::{Anchor, Canvas, Font, Viewport, svg};
use crate::plot::palette::{Color, FOREGROUND, MUTED, WHITE};

/// (x, y) from the top left, in squares.
type Point = (f64, f64);

/// A line's colour and width.
type Stroke = (Color, f64);

/// SVG units per square, enough for integer coordinates to be precise in print.
const UNITS_PER_SQUARE: f64 = 1000.0;

const LIGHT: Color = Color(0xfffdf7);
const SHADED: Color = Color(0xf3edde);
const START: Color = Color(0xc9ebc4);
const FINISH: Color = Color(0xffdd70);
const MISS_TURN: Color = Color(0xf2b8b5);
const ROLL_AGAIN: Color = Color(0xcfe8fb);
const GRID_LINE: Stroke = (Color(0xb9b19c), 0.012);
const WALL: Stroke = (Color(0x4a4436), 0.04);

/// The margin around the board, in squares.
const MARGIN: f64 = 0.08;

/// With more columns, the numbers would be too small to read on a screen or a page.
const MAX_NUMBERED_COLUMNS: u32 = 32;

/// What a user has asked to add to a picture or a page.
#[derive(Clone, Copy, Default)]
pub struct Decoration<'a> {
    pub title: Option<&'a str>,
    pub shading: Option<&'a Shading>,
}

/// Renders the board without its rules, sized for a screen. Tokens begin on `start`.
pub fn picture(board: &Board, start: u32, decoration: Decoration<'_>) -> String {
    on_screen(&Scene { decoration, ..Scene::new(board, start) }, Scene::draw)
}

/// Draws a title that is centred on `at`. It is shrunk, and if need be cut, to fit `width`.
fn draw_title(canvas: &mut Canvas<'_>, title: &str, at: Point, size: f64, width: f64) {
    // Text widths are rounded to integers, so measure at a large size.
    const MEASURED: Font = Font { size: 100.0, color: FOREGROUND, is_bold: true };
    const MIN_SCALE: f64 = 0.45;
    let room = width * MEASURED.size / size;
    let title = MEASURED.truncate(title, room / MIN_SCALE);
    let size = size * (room / MEASURED.width(&title)).min(1.0);
    canvas.text(&title, at, Font { size, ..MEASURED }, Anchor::Capitals);
}

/// Like [`picture`], but simplified, so that it is much faster and smaller.
pub fn sketch(board: &Board, start: u32) -> String {
    let scene = Scene::new(board, start);
    on_screen(&scene, if scene.is_numbered() { Scene::sketch } else { Scene::draw })
}

fn on_screen<'a>(scene: &Scene<'a>, draw: fn(&Scene<'a>, &mut Canvas<'_>)) -> String {
    let min_pixels = if scene.is_numbered() { 44.0 } else { 10.0 };
    let pixels = (640.0 / f64::from(scene.layout.columns)).clamp(min_pixels, 96.0);
    let (width, height) = scene.size();
    let (Decoration { title, shading }, font) = (scene.decoration, Font::LABEL);
    let (title_size, line_height) = (0.055 * width, 1.5 * font.size / pixels);
    let caption: Vec<String> =
        shading.map_or(Vec::new(), |it| font.wrap(&it.caption(), width * pixels));
    let above = MARGIN + title.map_or(0.0, |_| 1.8 * title_size);
    let below = MARGIN + shading.map_or(0.0, |_| (caption.len() as f64 + 0.4) * line_height);
    let extent = (width + 2.0 * MARGIN, height + (above + below));
    let size = [extent.0, extent.1].map(|side| (side * pixels).round().to_string());
    svg(UNITS_PER_SQUARE, |canvas| {
        draw(scene, canvas);
        if let Some(title) = title {
            draw_title(canvas, title, (width / 2.0, -above / 2.0), title_size, width);
        }
        for (index, line) in caption.iter().enumerate() {
            let at = (width / 2.0, height + (index as f64 + 0.9) * line_height);
            canvas.text(line, at, Font { size: font.size / pixels, ..font }, Anchor::Capitals);
        }
        Viewport { size, corner: (-MARGIN, -above), extent }
    })
}

struct Scene<'a> {
    board: &'a Board,
    layout: GridLayout,
    start: u32,
    decoration: Decoration<'a>,
}

impl<'a> Scene<'a> {
    fn new(board: &'a Board, start: u32) -> Self {
        Self {
            board,
            layout: GridLayout::of(board.squares),
            start,
            decoration: Decoration::default(),
        }
    }

    fn is_numbered(&self) -> bool {
        self.layout.columns <= MAX_NUMBERED_COLUMNS
    }

    /// Square 0 is drawn only if a token can be on it.
    fn first_square(&self) -> u32 {
        let is_used = self.start == 0 || self.board.jumps.iter().any(|jump| jump.target == 0);
        u32::from(!is_used)
    }

    /// The width and height, in squares.
    fn size(&self) -> Point {
        (self.layout.columns.into(), (self.layout.lines + 1 - self.first_square()).into())
    }

    fn corner(&self, square: u32) -> Point {
        let position = GridPos::of(self.layout, square);
        (position.column.into(), position.line.into())
    }

    /// Returns the square's colour and its captions, such as "START".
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
        if let Some(shading) = self.decoration.shading {
            color = shading.color(square).unwrap_or(WHITE);
        }
        (color, names)
    }

    /// On a board without numbers, only the squares with captions or shades are drawn.
    fn draw_squares(&self, canvas: &mut Canvas<'_>) {
        canvas.outlined(GRID_LINE, |canvas| {
            for square in self.first_square()..=self.board.squares {
                let ((x, y), (color, names)) = (self.corner(square), self.square_style(square));
                if self.is_numbered() || !names.is_empty() || self.decoration.shading.is_some() {
                    canvas.rectangle([(x, y), (x + 1.0, y + 1.0)], color, 1.0);
                }
            }
        });
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let Board { squares, jumps, .. } = self.board;
        if !self.is_numbered() {
            let corners = [(0.0, 0.0), (self.layout.columns.into(), self.layout.lines.into())];
            canvas.outlined(WALL, |canvas| canvas.rectangle(corners, LIGHT, 1.0));
        }
        self.draw_squares(canvas);
        if self.is_numbered() {
            self.draw_walls(canvas);
        }
        jumps::draw(canvas, self.layout, *squares, jumps, self.is_numbered());
        // Labels are drawn last, each on a patch of its square's colour, so that no jump hides one.
        if self.is_numbered() {
            for square in self.first_square()..=*squares {
                self.draw_labels(canvas, square);
            }
        }
    }

    /// Draws a wall on each side of a square that the path does not cross, and an arrow on the side
    /// that leads to the next square.
    fn draw_walls(&self, canvas: &mut Canvas<'_>) {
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
                    canvas.polygon(
                        &[at(0.455, -0.075), at(0.565, 0.0), at(0.455, 0.075)],
                        MUTED,
                        1.0,
                    );
                } else if neighbour != before {
                    canvas.line(&[at(0.5, -0.5), at(0.5, 0.5)], WALL.0, 1.0, WALL.1);
                }
            }
        }
    }

    fn draw_labels(&self, canvas: &mut Canvas<'_>, square: u32) {
        let (x, y) = self.corner(square);
        let (color, names) = self.square_style(square);
        let size = match self.board.squares {
            ..=100 => 0.235,
            101..1000 => 0.22,
            _ => 0.17,
        };
        let number = Font { size, color: FOREGROUND, is_bold: true };
        if square > 0 {
            let text = square.to_string();
            draw_label(
                canvas,
                &text,
                (x + 0.07 + label_width(&text, number) / 2.0, y + 0.165),
                number,
                color,
            );
        }
        if let Some(jump) = self.board.jump_from(square) {
            let sign = format!("{}{}", if jump.is_snake() { '↓' } else { '↑' }, jump.target);
            let small = Font { size: 0.62 * size, color: WHITE, is_bold: true };
            draw_label(
                canvas,
                &sign,
                (x + 0.915 - label_width(&sign, small) / 2.0, y + 0.15),
                small,
                WALL.0,
            );
        }
        if let Some(label) =
            self.decoration.shading.map(|it| it.label(square)).filter(|it| !it.is_empty())
        {
            let font = Font { size: 0.17, is_bold: false, ..number };
            draw_label(
                canvas,
                &label,
                (x + 0.93 - label_width(&label, font) / 2.0, y + 0.86),
                font,
                color,
            );
        }
        let has_jump = self.board.jumps.iter().any(|it| it.source == square || it.target == square);
        let mut lines: Vec<&str> = Vec::new();
        for name in &names {
            // If the middle of the square is free, a caption is split into two lines of larger
            // letters.
            match name.split_once(' ') {
                Some((first, rest)) if !has_jump && names.len() == 1 => lines.extend([first, rest]),
                _ => lines.push(name),
            }
        }
        let longest = lines.iter().map(|line| line.len()).max().unwrap_or(1);
        let name = Font { size: (1.26 / longest as f64).min(0.2), ..number };
        // A ladder arrives from below, and a snake from above or with its head in the middle.
        let is_ladder_top = self.board.jumps.iter().any(|it| it.target == square && !it.is_snake());
        let last = if is_ladder_top && lines.len() == 1 {
            0.43
        } else if self.decoration.shading.is_some() {
            0.62
        } else if has_jump {
            0.87
        } else {
            0.48 + 0.125 * lines.len() as f64
        };
        for (index, line) in lines.iter().rev().enumerate() {
            draw_label(
                canvas,
                line,
                (x + 0.5, y + last - 1.2 * name.size * index as f64),
                name,
                color,
            );
        }
    }
}

/// Estimates the width of bold text. It is exact for digits, which all have one width in DejaVu.
fn label_width(text: &str, font: Font) -> f64 {
    0.696 * font.size * text.chars().count() as f64
}

fn draw_label(canvas: &mut Canvas<'_>, text: &str, (x, y): Point, font: Font, background: Color) {
    const CORNER_RADIUS: f64 = 0.05;
    let (width, height) = ((label_width(text, font) + 0.06).min(0.92), 0.75 * font.size + 0.065);
    let (dx, dy) = (width / 2.0 - CORNER_RADIUS, height / 2.0 - CORNER_RADIUS);
    // The `plotters` crate has no rounded rectangles, so a thick outline rounds the corners.
    canvas.outlined((background, 2.0 * CORNER_RADIUS), |canvas| {
        canvas.rectangle([(x - dx, y - dy), (x + dx, y + dy)], background, 1.0);
    });
    canvas.text(text, (x, y), font, Anchor::Capitals);
}
