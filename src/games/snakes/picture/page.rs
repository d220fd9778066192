//! Lays out a printable page with a board, its title and its rules.

use super::instructions::instructions;
use super::{Decoration, Scene, UNITS_PER_SQUARE, draw_title};
use crate::base::text::{format_integer, join_list, pluralize};
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::PlayingTime;
use crate::plot::canvas::{Anchor, Font, Viewport, svg};
use crate::plot::palette::FOREGROUND;

const TITLE: &str = "Snakes & Ladders";

/// The lengths below are in millimetres. The margin exceeds any office printer's unprintable edge.
const MARGIN: f64 = 12.0;
const TITLE_SIZE: f64 = 10.0;
const TEXT_SIZE: f64 = 3.7;
const LINE_HEIGHT: f64 = 5.4;
const GAP: f64 = 7.0;

/// A tiddlywink or a small button is about this wide.
const TOKEN_WIDTH: f64 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Paper {
    A4,
    A3,
    Letter,
}

impl Paper {
    /// The width and height in portrait orientation, in millimetres.
    fn size(self) -> (f64, f64) {
        match self {
            Self::A4 => (210.0, 297.0),
            Self::A3 => (297.0, 420.0),
            Self::Letter => (215.9, 279.4),
        }
    }
}

pub struct Sheet {
    pub svg: String,
    /// The side of a square, in millimetres.
    pub square: f64,
}

impl Sheet {
    pub fn has_small_squares(&self) -> bool {
        self.square < TOKEN_WIDTH
    }
}

/// Renders the page, with the playing times below the rules.
pub fn sheet(
    rules: &Snakes,
    paper: Paper,
    times: &[PlayingTime],
    decoration: Decoration<'_>,
) -> Sheet {
    let (width, height) = paper.size();
    let mut lines: Vec<String> = Vec::new();
    let caption = decoration.shading.map_or(String::new(), |shading| shading.caption());
    for paragraph in
        [instructions(rules), times_text(times), caption].iter().filter(|text| !text.is_empty())
    {
        // Text widths are rounded to integers, so measure at ten times the size for precision.
        let font = Font { size: 10.0 * TEXT_SIZE, ..Font::LABEL };
        lines.extend(font.wrap(paragraph, 10.0 * (width - 2.0 * MARGIN)));
    }
    let scene = Scene { decoration, ..Scene::new(rules.board(), rules.house().start) };
    let (columns, rows) = scene.size();
    let text_height = TITLE_SIZE + 2.0 * GAP + LINE_HEIGHT * lines.len() as f64;
    let available = (width - 2.0 * MARGIN, height - 2.0 * MARGIN - text_height);
    // The outer walls stick out of the squares by half their width.
    let square =
        (available.0 / (columns + super::WALL.1)).min(available.1 / (rows + super::WALL.1));

    // From here on, lengths are in squares, from the board's top left corner.
    let svg = svg(UNITS_PER_SQUARE, |canvas| {
        scene.draw(canvas);
        let middle = columns / 2.0;
        let (title, at) =
            (decoration.title.unwrap_or(TITLE), (middle, -(GAP + TITLE_SIZE / 2.0) / square));
        draw_title(canvas, title, at, TITLE_SIZE / square, available.0 / square);
        let text = Font { size: TEXT_SIZE / square, color: FOREGROUND, is_bold: false };
        for (index, line) in lines.iter().enumerate() {
            canvas.text(
                line,
                (middle, rows + (GAP + LINE_HEIGHT * (index as f64 + 0.5)) / square),
                text,
                Anchor::Capitals,
            );
        }
        let above = MARGIN + TITLE_SIZE + GAP + (available.1 - rows * square) / 2.0;
        let corner = (middle - width / 2.0 / square, -above / square);
        let size = [width, height].map(|side| format!("{side}mm"));
        Viewport { size, corner, extent: (width / square, height / square) }
    });
    Sheet { svg, square }
}

fn times_text(times: &[PlayingTime]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for time in times.iter().filter(|time| time.rounds.is_finite()) {
        let (amount, unit) = match time.minutes {
            Some(minutes) => (minutes, "minute"),
            None if time.players == 1 => (time.rounds, "turn"),
            None => (time.rounds, "round"),
        };
        let length = pluralize(amount.round().max(1.0), unit);
        if time.players == 1 {
            parts.push(format!("{length} alone"));
        } else {
            parts.push(format!("{length} with {} players", format_integer(time.players)));
        }
    }
    if parts.is_empty() {
        return String::new();
    }
    format!("On average a game takes {}.", join_list(&parts, "and"))
}
