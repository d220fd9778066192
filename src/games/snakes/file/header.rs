//! Recognises header lines and section headings in CSV or text, and reads the rows below a header.

use super::draft::{BoardDraft, WarningKind};
use super::end_pair::EndPair;
use super::phrase::parse_square;
use super::records::{TextRecord, is_number};
use super::vocabulary::{Direction, Words, has_digit};
use crate::base::error::Result;

/// The headings in a line such as `Snakes,,Ladders`. Each sets the kind of jump from its own column
/// onwards.
#[derive(Default)]
pub struct Sections(Vec<(usize, Direction)>);

impl Sections {
    pub fn with_kind(kind: Option<Direction>) -> Self {
        Self(kind.map(|kind| (0, kind)).into_iter().collect())
    }

    /// Returns `None` unless the line consists only of section headings.
    pub fn find(record: &TextRecord) -> Option<Self> {
        let whole = Words::new(&record.text);
        if has_digit(&record.text) || !whole.is_all_known() || !whole.names_jumps() {
            return None;
        }
        if !record.is_delimited || record.non_empty_cells().len() == 1 {
            // "Snake game" is a title, and ladders may follow it.
            return Some(Self::with_kind(
                whole.direction().filter(|_| !whole.has_any("game board")),
            ));
        }
        let mut sections: Vec<(usize, Direction)> = Vec::new();
        for (column, cell) in record.cells.iter().enumerate().filter(|it| !it.1.is_empty()) {
            // Each heading needs two columns, for the two ends.
            if !record.cell(column + 1).is_empty() {
                return None;
            }
            sections.push((column, Words::new(cell).direction()?));
        }
        Some(Self(sections))
    }

    pub fn at(&self, column: usize) -> Option<Direction> {
        self.0.iter().rfind(|(start, _)| *start <= column).map(|(_, kind)| *kind)
    }

    /// Returns the header that side-by-side headings imply, which applies until an explicit one.
    pub fn header<'a>(&self, record: &'a TextRecord) -> Option<Header<'a>> {
        let pairs = self.0.iter().map(|(column, _)| EndPair::in_order(*column, column + 1));
        (self.0.len() > 1).then(|| Header::new(record, pairs.collect()))
    }
}

pub struct Header<'a> {
    record: &'a TextRecord,
    names: Vec<Words>,
    pairs: Vec<EndPair>,
}

impl<'a> Header<'a> {
    fn new(record: &'a TextRecord, pairs: Vec<EndPair>) -> Self {
        Self { record, names: record.cells.iter().map(|cell| Words::new(cell)).collect(), pairs }
    }

    pub fn find(record: &'a TextRecord) -> Option<Self> {
        if record.is_comment || record.cells.iter().any(|cell| is_number(cell)) {
            return None;
        }
        let mut header = Self::new(record, Vec::new());
        header.pairs = EndPair::find(&header.names);
        // `Start 1,End 1` is a header, and `start=47,end=26` is a jump.
        let last_digits = |column: usize| {
            let name = record.cell(column).trim_end_matches(['}', ' ']);
            &name[name.trim_end_matches(char::is_numeric).len()..]
        };
        let is_jump = |ends: &EndPair| {
            let (first, second) = (last_digits(ends.first), last_digits(ends.second));
            first != second && !first.is_empty() && !second.is_empty()
        };
        (!header.pairs.is_empty() && !header.pairs.iter().any(is_jump)).then_some(header)
    }

    fn is_end(&self, column: usize) -> bool {
        self.pairs.iter().any(|ends| ends.contains(column))
    }

    /// Whether the row has non-empty cells at both ends of some jump.
    pub fn has_both_ends(&self, row: &TextRecord) -> bool {
        let is_filled = |column: usize| !row.cell(column).is_empty();
        row.is_delimited == self.record.is_delimited
            && self.pairs.iter().any(|ends| is_filled(ends.first) && is_filled(ends.second))
    }

    /// Whether the row has a label in its first cell, and numbers at both ends of a jump.
    pub fn has_labelled_jump(&self, row: &TextRecord) -> bool {
        let is_jump =
            |ends: &EndPair| is_number(row.cell(ends.first)) && is_number(row.cell(ends.second));
        !self.is_end(0) && self.pairs.iter().any(is_jump)
    }

    pub fn read_row(
        &self,
        row: &TextRecord,
        sections: &Sections,
        draft: &mut BoardDraft,
    ) -> Result<()> {
        let mut kinds: Vec<Direction> = Vec::new();
        for (column, cell) in row.cells.iter().enumerate() {
            if cell.is_empty() || self.is_end(column) {
                continue;
            }
            // In a column of names, or among other letters, `L` is only a name.
            let is_name = (draft.has_letter_labels && column == 0)
                || self.names.get(column).is_some_and(Words::is_label);
            match parse_kind(cell, !is_name) {
                Some(kind) => kinds.push(kind),
                None => self.skip_cell(row, column, draft)?,
            }
        }
        // Side-by-side lists may have different lengths.
        let is_blank =
            |ends: &EndPair| row.cell(ends.first).is_empty() && row.cell(ends.second).is_empty();
        let pairs: Vec<&EndPair> = self.pairs.iter().filter(|ends| !is_blank(ends)).collect();
        if pairs.is_empty() {
            draft.warn(WarningKind::NotAJump, &row.text, &row.span);
        }
        for (index, ends) in pairs.iter().enumerate() {
            let row_kind =
                kinds.get(index).filter(|_| pairs.len() == 1 || kinds.len() == pairs.len());
            let (source, target, direction) = ends
                .orient(row_kind.copied(), sections.at(ends.first))
                .map_err(|error| error.at(&row.span))?;
            let source = parse_square(row.cell(source), &row.span)?;
            draft.add_jump(
                source,
                parse_square(row.cell(target), &row.span)?,
                direction,
                &row.span,
            )?;
        }
        Ok(())
    }

    /// Handles a cell that is neither an end nor a kind: ignores it, warns about it, or fails.
    fn skip_cell(&self, row: &TextRecord, column: usize, draft: &mut BoardDraft) -> Result<()> {
        let (cell, heading) = (row.cell(column), self.record.cell(column));
        // Two stray quotes merge the rows between them into one cell, which could hide jumps.
        if cell.contains('\n') && has_digit(cell) {
            draft.warn(WarningKind::ExtraCell, cell, &row.span);
            return Ok(());
        }
        // An unnamed first column is a row index, as pandas and R write it.
        if heading == "#" || (column == 0 && (heading.is_empty() || heading == "Unnamed: 0")) {
            return Ok(());
        }
        if heading.is_empty() {
            if is_number(cell) && !row.cell(column - 1).contains(char::is_alphabetic) {
                return Err(row
                    .error(format!("the number {cell} is in a column that has no name"))
                    .hint("put one jump on each line, or name every column in the header"));
            }
            draft.warn(WarningKind::ExtraCell, cell, &row.span);
            return Ok(());
        }
        let name = &self.names[column];
        if !name.is_label() && (has_digit(cell) || !name.is_note()) {
            draft.warn(WarningKind::UnusedColumn, heading, &self.record.span);
        }
        Ok(())
    }
}

/// Parses a cell that consists only of a kind of jump.
pub fn parse_kind(cell: &str, letters_are_kinds: bool) -> Option<Direction> {
    let letter = Direction::from_letter(cell).filter(|_| letters_are_kinds);
    Words::new(cell).exact_direction().or(letter).filter(|_| !has_digit(cell))
}
