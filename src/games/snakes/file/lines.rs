//! Reads a board from CSV or plain text. Each record is classified as a header, a heading, a size,
//! a count, a comment or a row of jumps.

use std::sync::Arc;

use super::draft::{BoardDraft, WarningKind, coordinates_error, too_large_error};
use super::header::{Header, Sections};
use super::phrase::{Phrase, parse_sides, parse_square};
use super::records::{self, TextRecord, count_digit_runs, is_number};
use super::vocabulary::{COORDINATES, Dimension, Direction, Words, has_digit};
use crate::base::error::{Error, Result};
use crate::base::source::{Source, SourceSpan};
use crate::base::text::{pluralize, truncate_text};
use crate::input::number::{Number, has_comma_in_number};
use crate::input::typography::typography_hint;

pub fn read(source: &Arc<Source>, draft: &mut BoardDraft) -> Result<()> {
    let (all, overflow_span) = records::split(source)?;
    let has_plain_rows = all.iter().any(|it| !it.is_comment && it.numeric_columns().len() > 1);
    let is_letter = |cell: &str| matches!(cell.as_bytes(), [b'A'..=b'K' | b'a'..=b'k']);
    draft.has_letter_labels = all.iter().any(|it| has_digit(&it.text) && is_letter(it.cell(0)));
    let first_header = all.iter().position(|record| Header::find(record).is_some());
    let mut reader = LineReader {
        records: &all,
        draft,
        first_header,
        header: None,
        sections: Sections::default(),
        has_plain_rows,
        has_counts: false,
        headerless_lines: Vec::new(),
        first_error: None,
    };
    if first_header.is_none() && all.iter().any(is_matrix_row) {
        reader.read_matrix()?;
    } else {
        let read = (0..all.len()).try_for_each(|index| reader.read_record(index));
        read.map_err(|later| reader.first_error.take().unwrap_or(later))?;
    }
    match overflow_span {
        Some(span) => Err(too_large_error(&span)),
        None => reader.check_first_jump(),
    }
}

struct LineReader<'a> {
    records: &'a [TextRecord],
    draft: &'a mut BoardDraft,
    first_header: Option<usize>,
    header: Option<Header<'a>>,
    sections: Sections,
    /// Whether any line that does not start with `#` could be a jump.
    has_plain_rows: bool,
    has_counts: bool,
    /// The lines of jumps without a header, and whether each states its kind.
    headerless_lines: Vec<(&'a TextRecord, bool)>,
    /// The error from the first headerless line. It is deferred, because later lines may show that
    /// the line is the board's size.
    first_error: Option<Error>,
}

fn is_matrix_row(record: &TextRecord) -> bool {
    let is_gap = |cell: &String| Number::parse(cell) == Some(Number::Integer(-1));
    !record.is_comment && record.numeric_columns().len() > 2 && record.cells.iter().any(is_gap)
}

impl<'a> LineReader<'a> {
    fn read_record(&mut self, index: usize) -> Result<()> {
        let record = &self.records[index];
        if record.is_comment {
            return self.read_comment(record);
        }
        let is_row = self.header.as_ref().is_some_and(|header| header.has_labelled_jump(record));
        if Phrase::new(&record.text, &record.span).read_special_squares(is_row, self.draft)? {
            return Ok(());
        }
        if let Some(header) = Header::find(record) {
            for name in record.cells.iter().filter(|name| count_digit_runs(name) > 1) {
                self.draft.warn(WarningKind::Heading, name, &record.span);
            }
            self.header = Some(header);
            return Ok(());
        }
        if let Some(sections) = Sections::find(record) {
            if let Some(header) = sections.header(record) {
                self.header = Some(header);
            }
            self.sections = sections;
            return Ok(());
        }
        if (!is_row && self.read_dimensions(record)?) || self.read_totals(record) {
            return Ok(());
        }
        let is_mostly_words = 2 * record.numeric_columns().len() <= record.non_empty_cells().len();
        if Some(index) < self.first_header && self.draft.jump_count() == 0 && is_mostly_words {
            self.skip_text_line(record);
            return Ok(());
        }
        match &self.header {
            Some(header) if has_digit(&record.text) || header.has_both_ends(record) => {
                header.read_row(record, &self.sections, self.draft)
            }
            _ => self.read_headerless_line(index),
        }
    }

    /// Handles a comment line. `#3,16,6` is read as row 3 if the header's first column holds
    /// labels.
    fn read_comment(&mut self, record: &'a TextRecord) -> Result<()> {
        let label = record.cell(0);
        let is_numbered =
            label.strip_prefix('#').is_some_and(|it| it.starts_with(char::is_numeric));
        let header = self
            .header
            .as_ref()
            .filter(|it| label.starts_with('#') && it.has_labelled_jump(record));
        if let Some(header) = header.filter(|_| is_numbered) {
            if self.has_plain_rows {
                self.draft.warn(WarningKind::ReadDespiteHash, &record.text, &record.span);
            }
            return header.read_row(record, &self.sections, self.draft);
        }
        // `#3,16,six` and `#old,16,6` may be rows, but `# 16 6` is a commented-out jump.
        let is_named = header.is_some() && label != "#" && !label.starts_with("# ");
        if is_named || (is_numbered && record.is_delimited && record.non_empty_cells().len() > 2) {
            self.draft.warn(WarningKind::Comment, &record.text, &record.span);
        }
        Ok(())
    }

    /// Returns false if the line does not state the board's size.
    fn read_dimensions(&mut self, record: &TextRecord) -> Result<bool> {
        if let Some((last, name)) = record.non_empty_cells().split_last()
            && let Some((rows, columns)) = parse_sides(last)
            && !has_digit(&name.concat())
        {
            let name = Words::new(&name.join(" "));
            if name.is_empty() || name.dimension().is_some() || name.names_board() {
                self.draft.declare_sides(rows, columns, &record.span);
                return Ok(true);
            }
        }
        Phrase::new(&record.text, &record.span).read_dimensions(self.draft)
    }

    /// Returns whether this is a row of totals, and warns if the totals are wrong.
    fn read_totals(&mut self, record: &TextRecord) -> bool {
        if !record.non_empty_cells().first().is_some_and(|label| Words::new(label).is_total()) {
            return false;
        }
        let numbers: Vec<i64> =
            record.cells.iter().filter_map(|cell| Number::parse(cell)?.as_integer()).collect();
        if !self.draft.sums.iter().all(|sum| numbers.contains(sum)) {
            self.draft.warn(WarningKind::Total, &record.text, &record.span);
        }
        true
    }

    /// Skips a line that is not a jump, with a warning unless it is a title without numbers.
    fn skip_text_line(&mut self, record: &TextRecord) {
        if self.draft.jump_count() > 0 {
            self.draft.warn(WarningKind::NotAJump, &record.text, &record.span);
        } else if has_digit(&record.text) || self.header.is_some() {
            self.draft.warn(WarningKind::Title, &record.text, &record.span);
        }
        // The line may be an unrecognised heading for the other kind of jump, so end the section.
        if self.draft.jump_count() > 0 {
            self.sections = Sections::default();
        }
    }

    fn read_headerless_line(&mut self, index: usize) -> Result<()> {
        let record = &self.records[index];
        let phrase = Phrase::new(&record.text, &record.span);
        // A jump in full-width digits would otherwise pass for a title.
        let wide_digit = record.text.chars().find(|c| ('０'..='９').contains(c));
        if let Some(hint) = wide_digit.and_then(typography_hint)
            && phrase.numbers.len() < 2
            && count_digit_runs(&record.text) > 1
        {
            return Err(record.error("the squares on this line cannot be read").hint(hint));
        }
        if phrase.numbers.is_empty() {
            self.skip_text_line(record);
            return Ok(());
        }
        if phrase.numbers.len() == 1 {
            return self.read_single_number(index, &phrase);
        }
        if self.draft.jump_count() == 0 && self.headerless_lines.is_empty() {
            self.check_line_above(index)?;
        }
        // `4,0;14,0` has decimal commas, and must not be read as two jumps.
        if let [first, second] = record.non_empty_cells()[..]
            && record.is_delimited
            && let Some(cell) = [first, second].into_iter().find(|cell| has_comma_in_number(cell))
            && !cell.contains(char::is_alphabetic)
        {
            parse_square(cell, &record.span)?;
        }
        let section = self.sections.at(0);
        let has_kind = section.is_some() || Words::new(&record.text).has_kind();
        let could_be_size =
            self.headerless_lines.is_empty() && !has_kind && phrase.numbers.len() == 2;
        self.headerless_lines.push((record, has_kind));
        match phrase.read_jumps(section, self.draft) {
            Err(error) if could_be_size => self.first_error = Some(error),
            read => read?,
        }
        Ok(())
    }

    /// Reads a line with one number, which may be a list's length, an unrelated setting, or an
    /// incomplete jump.
    fn read_single_number(&mut self, index: usize, phrase: &Phrase<'_>) -> Result<()> {
        let record = &self.records[index];
        let (prefix, suffix) = (phrase.gaps[0], phrase.gaps[1]);
        let words = Words::new(&format!("{prefix} {suffix}"));
        let has_other_digits = has_digit(prefix) || has_digit(suffix);
        if !has_other_digits && (words.is_empty() || (words.is_plural() && words.is_all_known())) {
            return self.read_count(index, phrase.numbers[0], &words);
        }
        let is_half_of_row = record.is_delimited && !words.is_other_setting();
        let is_named =
            prefix.contains(char::is_alphabetic) && !prefix.trim_start().starts_with('#');
        let is_kind =
            words.exact_direction().is_some() || Direction::from_letter(prefix.trim()).is_some();
        if is_named && !is_half_of_row && !is_kind {
            let is_title = has_other_digits || suffix.contains(char::is_alphabetic);
            let warning = if is_title { WarningKind::NotAJump } else { WarningKind::UnusedSetting };
            self.draft.warn(warning, &record.text, &record.span);
            return Ok(());
        }
        let other =
            record.non_empty_cells().into_iter().find(|cell| !is_number(cell)).filter(|_| !is_kind);
        parse_square(other.unwrap_or(""), &record.span).map(drop)
    }

    /// Reads a count. Programming-contest inputs put each list's length before it, and end with a
    /// list of players.
    fn read_count(&mut self, index: usize, number: &str, words: &Words) -> Result<()> {
        let record = &self.records[index];
        let count = parse_square(number, &record.span)?;
        let below = self.records[index + 1..].iter().filter(|it| !it.is_comment);
        let numbers_in = |line: &TextRecord| Phrase::new(&line.text, &line.span).numbers.len();
        let jumps = below.clone().take_while(|line| numbers_in(line) > 1).count();
        let names = below.take_while(|line| numbers_in(line) == 0).count();
        if count == jumps as i64 {
            self.sections = Sections::with_kind(words.direction());
            // That format has a count before every list, so a single count may be the board's size.
            let is_alone = !self.has_counts
                && (self.draft.jump_count() > 0
                    || (count > 1 && jumps == self.records.len() - index - 1));
            if words.is_empty() && is_alone {
                self.draft.warn(WarningKind::ReadAsCount, &record.text, &record.span);
            }
            self.has_counts = true;
            return Ok(());
        }
        if !words.is_empty() || (count == names as i64 && self.draft.jump_count() > 0) {
            self.draft.warn(WarningKind::NotAJump, &record.text, &record.span);
            return Ok(());
        }
        if record.is_delimited {
            return parse_square("", &record.span).map(drop);
        }
        let message = format!(
            "the lone number {count} is neither a jump nor the count of the {} below it",
            pluralize(jumps, "jump")
        );
        Err(record.error(message).hint(format!(
            "write `size {count}` for the board's side, or `squares {count}` for its squares"
        )))
    }

    /// Checks whether the line above the first jump is an unrecognised header, whose columns might
    /// not mean source and target.
    fn check_line_above(&mut self, index: usize) -> Result<()> {
        let row = &self.records[index];
        let Some(above) = self.records[..index].iter().rfind(|it| !it.is_comment) else {
            return Ok(());
        };
        let columns = row.numeric_columns();
        let is_aligned = columns.len() > 1
            && above.is_delimited == row.is_delimited
            && (row.is_delimited || above.cells.len() == row.text.split_whitespace().count())
            && columns.iter().all(|column| !above.cell(*column).is_empty());
        if !is_aligned || !above.numeric_columns().is_empty() || Sections::find(above).is_some() {
            return Ok(());
        }
        let names: Vec<Words> = columns.iter().map(|it| Words::new(above.cell(*it))).collect();
        if names.iter().filter(|name| name.has_any(COORDINATES)).count() > 2 {
            return Err(coordinates_error(&above.span));
        }
        let is_known =
            |name: &Words| name.end().is_some() || name.is_distance() || name.names_jumps();
        let is_prose = !row.is_delimited || (above.text.contains(", ") && !row.text.contains(", "));
        if is_prose && !names.iter().any(is_known) {
            self.draft.warn(WarningKind::Title, &above.text, &above.span);
            return Ok(());
        }
        let header = truncate_text(&above.text, 60);
        Err(above
            .error(format!("the header `{header}` does not name the two ends of a jump"))
            .hint("name the squares `from` and `to`, or start a title with `#`"))
    }

    /// Checks whether the first pair of numbers could be the board's rows and columns, or the
    /// lists' lengths, rather than a jump.
    fn check_first_jump(&mut self) -> Result<()> {
        let [(first, false), others @ ..] = &self.headerless_lines[..] else { return Ok(()) };
        if !others.is_empty() && others.iter().all(|(_, has_kind)| *has_kind) {
            return Err(first
                .error("this is the only line that does not say whether it is a snake or a ladder")
                .hint("give its kind; or, if it is the board's size, write `size` before it"));
        }
        self.first_error.take().map_or(Ok(()), Err)?;
        let numbers: Vec<usize> = first.text.split(' ').map_while(|it| it.parse().ok()).collect();
        let counts_the_rest = match numbers[..] {
            [one, other] => {
                let is_highest = one as i64 == self.draft.highest_square();
                one + other == others.len() || (is_highest && other == others.len())
            }
            _ => false,
        };
        if !others.is_empty() && counts_the_rest {
            self.draft.warn(WarningKind::ReadAsJump, &first.text, &first.span);
        }
        Ok(())
    }

    fn read_matrix(&mut self) -> Result<()> {
        let mut rows: Vec<Vec<(i64, SourceSpan)>> = Vec::new();
        for record in self.records.iter().filter(|record| !record.is_comment) {
            if self.read_dimensions(record)? {
                continue;
            }
            if record.numeric_columns().len() > 1 {
                let mut row: Vec<(i64, SourceSpan)> = Vec::new();
                for cell in record.non_empty_cells() {
                    row.push((parse_square(cell, &record.span)?, record.span.clone()));
                }
                rows.push(row);
            } else if let [side] = record.non_empty_cells()[..]
                && let Ok(side) = side.parse::<i64>()
            {
                self.draft.declare_dimension(Dimension::SideOrSquares, "", side, &record.span);
            } else {
                self.skip_text_line(record);
            }
        }
        let Some((_, span)) = rows.first().and_then(|row| row.first()) else { return Ok(()) };
        self.draft.add_matrix(&rows, span)
    }
}
