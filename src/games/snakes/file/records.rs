//! Splits CSV or plain text into records of cells, detecting the delimiter and comments on each
//! line.

use std::io::{Cursor, SeekFrom};
use std::sync::Arc;

use super::draft::MAX_VALUES;
use super::vocabulary::has_digit;
use crate::base::error::{Error, Result};
use crate::base::source::{Source, SourceSpan};
use crate::input::number::Number;

/// The separators, besides spaces, between the cells of a line that has no delimiter.
const CONNECTORS: [&str; 10] = ["->", "=>", "→", " - ", "–", ":", "=", "(", ")", ","];

/// Prefixes with `#` that do not start a comment: the heading of a column of row numbers, and
/// spreadsheet error values.
const NOT_COMMENTS: [&str; 10] =
    ["#,", "#;", "#\t", "#DIV/0", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#ERROR!"];

pub struct TextRecord {
    pub cells: Vec<String>,
    /// The record's source, without any trailing comment.
    pub text: String,
    /// Whether the cells are separated by a CSV delimiter, rather than by spaces.
    pub is_delimited: bool,
    /// Whether the record starts with `#` or `//`.
    pub is_comment: bool,
    pub span: SourceSpan,
}

impl TextRecord {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The columns that hold a number and nothing else.
    pub fn numeric_columns(&self) -> Vec<usize> {
        (0..self.cells.len()).filter(|column| is_number(&self.cells[*column])).collect()
    }

    pub fn non_empty_cells(&self) -> Vec<&str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty()).collect()
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::input(message).at(&self.span)
    }
}

pub fn is_number(cell: &str) -> bool {
    Number::parse(cell).is_some()
}

/// Returns the non-empty records. If the file has over `MAX_VALUES` cells, it also returns the span
/// at which reading stopped.
pub fn split(source: &Arc<Source>) -> Result<(Vec<TextRecord>, Option<SourceSpan>)> {
    let text = source.text.as_str();
    // The most common delimiter is tried first, so that the others are plain text within a cell.
    let mut delimiters = *b"\t;|,";
    delimiters.sort_by_cached_key(|delimiter| {
        text.lines().take(MAX_VALUES).filter(|line| !line.as_bytes().contains(delimiter)).count()
    });
    let mut readers = delimiters.map(|delimiter| Splitter::new(text, delimiter));
    let mut records: Vec<TextRecord> = Vec::new();
    let mut next: usize = 0;
    let mut cell_count: usize = 0;
    while next < text.len() {
        // Concatenated files can have a byte order mark in the middle.
        let start = text.len() - text[next..].trim_start_matches('\u{feff}').len();
        let line = text[start..].split('\n').next().unwrap_or("");
        next = start + line.len() + 1;
        let leaves_quote_open = line.matches('"').count() % 2 == 1;
        let has_content = line.contains(char::is_alphanumeric) || leaves_quote_open;
        if !has_content || line.starts_with("sep=") {
            continue;
        }
        let is_comment = starts_comment(line.trim_start_matches(' '));
        let mut kept = if is_comment { line } else { strip_comment(line) };
        let bare = kept.trim_end().trim_end_matches(',').as_bytes();
        // The delimiters of a record that starts with a long quoted cell come on a later line.
        let starts_long_cell = leaves_quote_open && line.starts_with('"');
        let reader =
            readers.iter_mut().find(|reader| starts_long_cell || bare.contains(&reader.delimiter));
        let is_numbered = line.strip_prefix('#').is_some_and(|it| it.starts_with(char::is_numeric));
        let is_delimited = reader.is_some();
        let cells = match reader {
            None => split_at_spaces(kept),
            Some(reader) if (is_comment && !is_numbered) || kept.len() < line.len() => {
                reader.split_line(kept)
            }
            Some(reader) => {
                let (cells, end) = reader.read_record(start);
                (kept, next) = (&text[start..end], end);
                if kept.trim_end().contains('\n') && kept.matches('"').count() % 2 == 1 {
                    let span = source.span(start..start + line.len());
                    return Err(Error::input("a quote on this line is never closed").at(&span));
                }
                cells
            }
        };
        let kept = kept.trim_end();
        let span = source.span(start..start + kept.len());
        cell_count += cells.iter().filter(|cell| !cell.is_empty()).count();
        if cell_count > MAX_VALUES {
            return Ok((records, Some(span)));
        }
        records.push(TextRecord { cells, text: kept.to_owned(), is_delimited, is_comment, span });
    }
    Ok((records, None))
}

/// A CSV reader for one delimiter, which can start at any offset in the text.
struct Splitter<'a> {
    delimiter: u8,
    text: &'a str,
    reader: csv::Reader<Cursor<&'a [u8]>>,
}

impl<'a> Splitter<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        Self { delimiter, text, reader: csv_reader(text, delimiter) }
    }

    /// Returns the cells and the record's end offset, since a quoted cell may span several lines.
    fn read_record(&mut self, start: usize) -> (Vec<String>, usize) {
        let mut record = csv::StringRecord::new();
        // Reading valid UTF-8 from memory, with rows of any length, cannot fail.
        let _ = self.reader.seek_raw(SeekFrom::Start(start as u64), csv::Position::new());
        let _ = self.reader.read_record(&mut record);
        let end = self.text.ceil_char_boundary(start + self.reader.position().byte() as usize);
        // A spreadsheet that did not split a line into cells saves it whole, in quotes.
        if record.len() == 1 {
            return (self.split_line(&record[0]), end);
        }
        (record.iter().map(trim_cell).collect(), end)
    }

    /// Splits one line without the CSV parser, because a comment's quotes need not be balanced.
    fn split_line(&self, line: &str) -> Vec<String> {
        let mut is_quoted = false;
        let ends_cell = |c: char| {
            is_quoted ^= c == '"';
            c == char::from(self.delimiter) && !is_quoted
        };
        line.split(ends_cell).map(trim_cell).collect()
    }
}

fn csv_reader(text: &str, delimiter: u8) -> csv::Reader<Cursor<&[u8]>> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .buffer_capacity(256)
        .from_reader(Cursor::new(text.as_bytes()))
}

fn trim_cell(cell: &str) -> String {
    cell.trim_matches(|c: char| c.is_whitespace() || "\"'“”[]()\u{200b}".contains(c)).to_owned()
}

fn split_at_spaces(line: &str) -> Vec<String> {
    let mut spaced = line.to_owned();
    for connector in CONNECTORS {
        spaced = spaced.replace(connector, " ");
    }
    let mut cells: Vec<String> = Vec::new();
    for word in spaced.split_whitespace() {
        match word.split_once('-') {
            Some((from, to)) if from.parse::<u32>().is_ok() && to.parse::<u32>().is_ok() => {
                cells.extend([from.to_owned(), to.to_owned()]);
            }
            _ => cells.push(trim_cell(word)),
        }
    }
    cells
}

fn starts_comment(text: &str) -> bool {
    text.starts_with("//")
        || (text.starts_with('#') && !NOT_COMMENTS.iter().any(|other| text.starts_with(other)))
}

/// Removes a trailing comment. A `#` within a name, as in `Snake #2,16,6`, does not start one. The
/// marker must either follow a number, or be set off by a space and leave the line at least one of
/// its numbers.
fn strip_comment(line: &str) -> &str {
    let last_digit = line.rfind(char::is_numeric);
    let (mut is_quoted, mut has_number, mut previous) = (false, false, ' ');
    for (at, c) in line.char_indices() {
        if !is_quoted && (c == '#' || c == '/') && starts_comment(&line[at..]) {
            let after = &line[at + if c == '#' { 1 } else { 2 }..];
            let follows_space = line[..at].ends_with([' ', '\t']);
            let is_apart = after.is_empty()
                || after.starts_with([' ', '#'])
                || (follows_space && !after.starts_with(char::is_numeric));
            let takes_only_numbers = !has_number && last_digit > Some(at);
            let is_cell = line[..at].ends_with('\t')
                && after.starts_with(char::is_numeric)
                && after.contains('\t');
            if !is_cell && (previous.is_numeric() || (is_apart && !takes_only_numbers)) {
                return &line[..at];
            }
        }
        is_quoted ^= c == '"';
        has_number |= c.is_numeric();
        if !c.is_whitespace() {
            previous = c;
        }
    }
    line
}

pub fn count_digit_runs(text: &str) -> usize {
    text.split(|c: char| !c.is_numeric()).filter(|run| has_digit(run)).count()
}
