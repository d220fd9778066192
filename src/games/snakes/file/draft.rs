//! Accumulates a board's jumps, size and warnings while a file is read. Every format goes through
//! this builder, so each validation exists once.

use std::collections::{BTreeMap, HashSet};

use super::vocabulary::{Dimension, Direction};
use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::base::text::{format_integer, join_list, truncate_text};
use crate::games::snakes::board::{FixedBoard, Jump, MAX_SQUARES};
use crate::games::snakes::special::SquareEffect;

const MAX_SIDE: i64 = MAX_SQUARES.isqrt();

/// Allows ten columns for each square of the largest board, and bounds the parsing time.
pub const MAX_VALUES: usize = 100_000;

/// A warning quotes at most this many excerpts, and counts the rest.
const MAX_NAMED: usize = 12;

/// A real board has few snakes to square 0. With more than this, 0 probably means no jump.
const MAX_SNAKES_TO_START: usize = 4;

/// The reason why part of a file is unused, or may have been misinterpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum WarningKind {
    UnusedSetting,
    UnusedColumn,
    Title,
    Heading,
    NotAJump,
    ExtraCell,
    Comment,
    Total,
    ReadDespiteHash,
    ReadAsJump,
    ReadAsCount,
}

impl WarningKind {
    fn message(self) -> &'static str {
        match self {
            Self::UnusedSetting => "not used, since a board has only a size and jumps",
            Self::UnusedColumn => "not used, since these columns are not the ends of a jump",
            Self::Title => "treated as a title, and not used",
            Self::Heading => "treated as a heading, whose numbers are not used",
            Self::NotAJump => "not used, since it is not a jump",
            Self::ExtraCell => "not used, since it is an extra cell beside a jump",
            Self::Comment => "treated as a comment, though it could be a jump",
            Self::Total => "treated as a row of totals, and not used",
            Self::ReadDespiteHash => "read as a jump, since its `#` numbers a row",
            Self::ReadAsJump => "read as a jump, though it could give a size or counts",
            Self::ReadAsCount => "read as the number of jumps, not as the board's size",
        }
    }
}

#[derive(Default)]
pub struct BoardDraft {
    jumps: BTreeMap<u32, (Jump, Option<SourceSpan>)>,
    /// The sums of the sources and of the targets, for checking a row of totals.
    pub sums: [i64; 2],
    /// Whether some row is labelled with a letter from A to K, in which case `L` and `S` are labels
    /// too, rather than kinds.
    pub has_letter_labels: bool,
    special: BTreeMap<u32, (SquareEffect, SourceSpan)>,
    dimensions: Vec<(Dimension, i64, SourceSpan)>,
    warnings_by_kind: BTreeMap<WarningKind, Vec<(String, SourceSpan)>>,
    seen_warnings: HashSet<(WarningKind, String)>,
}

impl BoardDraft {
    pub fn jump_count(&self) -> usize {
        self.jumps.len()
    }

    pub fn highest_square(&self) -> i64 {
        let ends = self.jumps.values().map(|(jump, _)| jump.source.max(jump.target));
        ends.max().map_or(0, i64::from)
    }

    /// Records a warning about an excerpt of the file, unless it is a duplicate.
    pub fn warn(&mut self, warning: WarningKind, text: &str, span: &SourceSpan) {
        let text = truncate_text(text.trim().trim_end_matches([',', ';']), 50);
        if self.seen_warnings.insert((warning, text.clone())) {
            self.warnings_by_kind.entry(warning).or_default().push((text, span.clone()));
        }
    }

    /// `name` is the setting as it was written.
    pub fn declare_dimension(
        &mut self,
        dimension: Dimension,
        name: &str,
        number: i64,
        span: &SourceSpan,
    ) {
        // A large width or height, such as 800, is probably an image's size in pixels.
        if matches!(dimension, Dimension::Rows | Dimension::Columns) && number > MAX_SIDE {
            self.warn(WarningKind::UnusedSetting, name, span);
        } else {
            self.dimensions.push((dimension, number, span.clone()));
        }
    }

    pub fn declare_sides(&mut self, rows: i64, columns: i64, span: &SourceSpan) {
        let squares = rows.max(0).saturating_mul(columns);
        self.dimensions.push((Dimension::Squares, squares, span.clone()));
    }

    pub fn add_jump(
        &mut self,
        source: i64,
        target: i64,
        direction: Option<Direction>,
        span: &SourceSpan,
    ) -> Result<()> {
        let fail = |message: String| Err(Error::input(message).at(span));
        if !(1..=MAX_SQUARES).contains(&source) || !(0..=MAX_SQUARES).contains(&target) {
            return fail(format!(
                "the jump {source}→{target} is off the board, whose squares count from 1"
            ));
        }
        let jump = Jump { source: source as u32, target: target as u32 };
        if source == target {
            return fail(format!("the jump {jump} leads to its own square"));
        }
        if direction == Some(Direction::Down) && !jump.is_snake() {
            return fail(format!("the snake {jump} goes up"));
        }
        if direction == Some(Direction::Up) && jump.is_snake() {
            return fail(format!("the ladder {jump} goes down"));
        }
        if let Some((first, first_span)) = self.jumps.get(&jump.source) {
            let line = first_span.as_ref().map_or(0, SourceSpan::line_number);
            return fail(format!(
                "two jumps start on square {source}: {jump}, and {first} on line {line}"
            ));
        }
        self.jumps.insert(jump.source, (jump, Some(span.clone())));
        self.sums = [self.sums[0] + source, self.sums[1] + target];
        Ok(())
    }

    pub fn add_special(
        &mut self,
        square: i64,
        effect: SquareEffect,
        span: &SourceSpan,
    ) -> Result<()> {
        if !(1..MAX_SQUARES).contains(&square) {
            let message = format!("the `{}` square {square} is off the board", effect.key());
            return Err(Error::input(message).hint("squares count from 1").at(span));
        }
        match self.special.insert(square as u32, (effect, span.clone())) {
            Some((first, _)) if first != effect => {
                let (first, second) = (first.key(), effect.key());
                Err(Error::input(format!("square {square} is both `{first}` and `{second}`"))
                    .at(span))
            }
            _ => Ok(()),
        }
    }

    /// Adds a matrix in LeetCode's format: −1 means no jump, and the squares run back and forth
    /// from the bottom left.
    pub fn add_matrix(&mut self, rows: &[Vec<(i64, SourceSpan)>], span: &SourceSpan) -> Result<()> {
        let side = rows.len();
        if let Some(row) = rows.iter().find(|row| row.len() != side) {
            let message = format!(
                "a matrix must be square, but this row has {} numbers, not {side}",
                row.len()
            );
            return Err(Error::input(message).at(row.first().map_or(span, |(_, span)| span)));
        }
        self.declare_sides(side as i64, side as i64, span);
        for (level, row) in rows.iter().rev().enumerate() {
            for (column, (target, span)) in row.iter().enumerate() {
                let offset = if level % 2 == 0 { column } else { side - 1 - column };
                if *target != -1 {
                    self.add_jump((level * side + offset + 1) as i64, *target, None, span)?;
                }
            }
        }
        Ok(())
    }

    /// Rejects a file without jumps, unless it declares a size or special squares and has no
    /// warnings except about titles.
    pub fn check_is_a_board(&self, file: &str) -> Result<()> {
        let has_only_titles =
            self.warnings_by_kind.keys().all(|warning| *warning == WarningKind::Title);
        let declares_something = !self.dimensions.is_empty() || !self.special.is_empty();
        if !self.jumps.is_empty() || (declares_something && has_only_titles) {
            return Ok(());
        }
        let error = Error::input(format!("{file} has no jumps"));
        Err(match self.warnings_by_kind.iter().next() {
            Some((warning, excerpts)) => error.hint(format_warning(*warning, excerpts)),
            None => {
                error.hint("for a board without jumps, state its `size` or `squares` in the file")
            }
        })
    }

    /// Validates and builds the board. `origin` is the prefix of its warnings.
    pub fn finish(mut self, label: &str, origin: &str) -> Result<FixedBoard> {
        let mut warnings: Vec<String> = Vec::new();
        let squares = self.resolve_squares(&mut warnings)?;
        for (warning, excerpts) in &self.warnings_by_kind {
            warnings.push(format_warning(*warning, excerpts));
        }
        let to_start = self.jumps.values().filter(|(jump, _)| jump.target == 0).count();
        if to_start > MAX_SNAKES_TO_START {
            warnings.push(format!(
                "{to_start} snakes lead to square 0; if 0 means no jump, leave those squares out"
            ));
        }
        for (square, (effect, span)) in &self.special {
            let key = effect.key();
            if squares.is_some_and(|last| *square >= last) {
                let message = format!("the `{key}` square {square} is not below the last square");
                return Err(Error::input(message).at(span));
            }
            let is_target = self.jumps.values().any(|(jump, _)| jump.target == *square);
            if self.jumps.contains_key(square) && !is_target {
                warnings.push(format!(
                    "the `{key}` square {square} has no effect, since a jump takes every token off it"
                ));
            }
        }
        let mut board = FixedBoard::new(label, squares, self.jumps.into_values().collect());
        for (square, (effect, _)) in self.special {
            board.special.0.insert(square, effect);
        }
        board.warnings = warnings.iter().map(|warning| format!("{origin}: {warning}")).collect();
        if let Some(squares) = squares {
            board.check_fits(squares)?;
        }
        Ok(board)
    }

    /// Returns the number of squares, if the file states it. All its declarations must agree.
    fn resolve_squares(&mut self, warnings: &mut Vec<String>) -> Result<Option<u32>> {
        let dimensions = std::mem::take(&mut self.dimensions);
        let first = |wanted: Dimension| dimensions.iter().find(|it| it.0 == wanted).map(|it| it.1);
        let (rows, columns) = (first(Dimension::Rows), first(Dimension::Columns));
        let highest = self.highest_square();
        let is_determined = first(Dimension::Squares).is_some() || rows.and(columns).is_some();
        let mut stated: Option<i64> = None;
        for (dimension, number, span) in &dimensions {
            let number = *number;
            let holds_every_jump = (1..=number).contains(&highest);
            let squares = match (dimension, rows, columns) {
                (Dimension::Squares, ..) => number,
                (Dimension::Rows, _, Some(other)) | (Dimension::Columns, Some(other), _) => {
                    number.max(0).saturating_mul(other)
                }
                (Dimension::Rows | Dimension::Columns, ..) => {
                    self.warn(WarningKind::UnusedSetting, span.line(), span);
                    continue;
                }
                (Dimension::SideOrSquares, ..) if number > MAX_SIDE => number,
                (Dimension::SideOrSquares, ..) if holds_every_jump => {
                    warnings.push(format!(
                        "its size is read as {number} squares, since every jump lies in the \
                         first {number}; write `squares` for that, or `size` for the side"
                    ));
                    number
                }
                (Dimension::Side | Dimension::SideOrSquares, ..) => {
                    let squares = squares_from_side(number, span)?;
                    if holds_every_jump && !is_determined {
                        warnings.push(format!(
                            "it has {} squares, since `size` is its side, but every jump lies in \
                             the first {number}; did you mean `squares = {number}`?",
                            format_integer(squares)
                        ));
                    }
                    squares
                }
            };
            check_squares(squares, stated).map_err(|error| error.at(span))?;
            stated = Some(squares);
        }
        Ok(stated.map(|squares| squares as u32))
    }
}

pub fn too_large_error(span: &SourceSpan) -> Error {
    Error::input("this file has over 100,000 values, far more than any board").at(span)
}

pub fn coordinates_error(span: &SourceSpan) -> Error {
    Error::input("the squares are given as x and y, or as a row and a column")
        .hint("give each square's number instead, counting from 1 along the path")
        .at(span)
}

fn squares_from_side(side: i64, span: &SourceSpan) -> Result<i64> {
    if (2..=MAX_SIDE).contains(&side) {
        return Ok(side * side);
    }
    Err(Error::input(format!("a board's `size` must be from 2 to 100, not {side}"))
        .hint("`size` is the side of the board; `squares` is the number of squares")
        .at(span))
}

fn check_squares(squares: i64, earlier: Option<i64>) -> Result<()> {
    if !(2..=MAX_SQUARES).contains(&squares) {
        return Err(Error::input(format!("a board has 2 to 10,000 squares, not {squares}")));
    }
    match earlier {
        Some(earlier) if earlier != squares => Err(Error::input(format!(
            "this means {squares} squares, but the file already declares {earlier}"
        ))),
        _ => Ok(()),
    }
}

fn format_warning(warning: WarningKind, excerpts: &[(String, SourceSpan)]) -> String {
    let mut named: Vec<String> = Vec::new();
    for (text, span) in excerpts.iter().take(MAX_NAMED) {
        named.push(format!("`{text}` (line {})", span.line_number()));
    }
    if excerpts.len() > MAX_NAMED {
        named.push(format!("{} more", format_integer(excerpts.len() - MAX_NAMED)));
    }
    format!("{}: {}", warning.message(), join_list(&named, "and"))
}
