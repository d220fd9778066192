//! Reads the cases of an experiment from a CSV file, for `case = "cases.csv"`.

use std::path::Path;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::source::{Source, SourceSpan};
use crate::base::text::{format_integer, pluralize};
use crate::input::node::{Entry, Node, NodeValue, normalize_key};
use crate::input::number::Number;

pub const KEY: &str = "case";

/// The frozen experiment contains every value, and must stay within the size of an input file.
const MAX_VALUES: usize = 100_000;

struct Cell {
    text: String,
    span: SourceSpan,
}

struct Record {
    cells: Vec<Cell>,
    span: SourceSpan,
}

/// If `case` is a path, replaces it with that file's cases, as if they were `[[case]]` tables.
/// Returns those cases.
pub fn expand(root: &mut Node, folder: &Path) -> Result<Option<Node>> {
    let NodeValue::Table(entries) = &mut root.data else { return Ok(None) };
    let Some(entry) = entries.iter_mut().find(|entry| entry.name() == KEY) else { return Ok(None) };
    let NodeValue::Text(path) = &entry.value.data else { return Ok(None) };
    let source = Source::read(&folder.join(path.trim().replace('\\', "/")));
    entry.value = read_cases(&source.map_err(|error| error.at(&entry.value.span))?)?;
    Ok(Some(entry.value.clone()))
}

fn read_cases(source: &Arc<Source>) -> Result<Node> {
    let delimiter = find_delimiter(&source.text);
    let records = read_records(source, delimiter)?;
    let Some((header, rows @ [_, ..])) = records.split_first() else {
        return Err(Error::input(format!("{} has no cases", source.name))
            .hint("give a header such as `name,size,snakes`, and then a row for each case"));
    };
    let (mut cases, mut values): (Vec<Node>, usize) = (Vec::new(), 0);
    for row in rows {
        let entries = read_case(header, row, delimiter)?;
        values += entries.len();
        if values > MAX_VALUES {
            let limit = format_integer(MAX_VALUES);
            let message = format!("the table is over the limit of {limit} values");
            return Err(Error::input(message).at(&row.span));
        }
        cases.push(Node { data: NodeValue::Table(entries), span: row.span.clone() });
    }
    Ok(Node { data: NodeValue::List(cases), span: source.full_span() })
}

/// An empty cell sets nothing, so the case keeps the grid's value.
fn read_case(header: &Record, row: &Record, delimiter: u8) -> Result<Vec<Entry>> {
    let width = |record: &Record| record.cells.iter().rposition(|cell| !cell.text.is_empty());
    if row.cells.len() <= width(header).unwrap_or(0) || width(row) > width(header) {
        let (found, wanted) = (pluralize(row.cells.len(), "cell"), header.cells.len());
        return Err(Error::input(format!("this row has {found}, but the header has {wanted}"))
            .hint("leave a cell empty to keep the grid's value, and quote one that contains the separator")
            .at(&row.span));
    }
    let mut entries: Vec<Entry> = Vec::new();
    for (heading, cell) in header.cells.iter().zip(&row.cells).filter(|it| !it.1.text.is_empty()) {
        if heading.text.is_empty() {
            return Err(Error::input("this column has no name in the header")
                .hint("name it or delete it; pandas leaves out its row numbers with `index=False`")
                .at(&cell.span));
        }
        let key = heading.text.replace(' ', "_");
        let is_name = normalize_key(&key) == "name";
        let value = if is_name { cell.node(&cell.text) } else { cell.value(delimiter)? };
        entries.push(Entry { key, key_span: heading.span.clone(), value });
    }
    Ok(entries)
}

impl Cell {
    fn node(&self, text: &str) -> Node {
        Node { data: NodeValue::Text(text.to_owned()), span: self.span.clone() }
    }

    /// A list or a table is TOML. Other text is parsed later, according to the variable's type.
    fn value(&self, delimiter: u8) -> Result<Node> {
        if self.text.starts_with(['[', '{']) {
            return Node::from_toml_value(&Source::new(self.span.to_string(), &self.text));
        }
        // Spreadsheets separate with semicolons where the comma is the decimal sign. A number such
        // as 10,000 could still mean either, so it stays as it is, and is refused.
        let with_point = self.text.replacen(',', ".", 1);
        let could_be_thousands = self.text.split_once(',').is_some_and(|(whole, fraction)| {
            fraction.len() == 3 && !whole.trim_start_matches('-').starts_with('0')
        });
        let is_decimal =
            delimiter == b';' && !could_be_thousands && Number::parse(&with_point).is_some();
        Ok(self.node(if is_decimal { &with_point } else { &self.text }))
    }
}

/// A comment, or the line in which a spreadsheet names the delimiter.
fn is_skipped(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with("# ") || line.starts_with("sep=")
}

/// The names in the header contain no delimiter, so the first one in that line is the file's.
fn find_delimiter(text: &str) -> u8 {
    let header = text.lines().find(|line| !is_skipped(line)).unwrap_or("");
    header.trim_end().bytes().find(|byte| b",;\t|".contains(byte)).unwrap_or(b',')
}

/// The records that have any text.
fn read_records(source: &Arc<Source>, delimiter: u8) -> Result<Vec<Record>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(source.text.as_bytes());
    let (mut records, mut fields) = (Vec::new(), csv::StringRecord::new());
    let mut start: usize = 0;
    // Reading valid UTF-8 from memory, with rows of any length, cannot fail.
    while reader.read_record(&mut fields).unwrap_or(false) {
        let end = reader.position().byte() as usize;
        let text = source.text[start..end].trim_start_matches('\n');
        let span = source.span(end - text.len()..end - text.len() + text.trim_end().len());
        start = end;
        if fields.iter().any(|field| field.contains('\n')) {
            return Err(Error::input("a quote is not closed on this line").at(&span));
        }
        if !is_skipped(text) && fields.iter().any(|field| !field.trim().is_empty()) {
            records.push(Record { cells: locate_cells(&fields, &span), span });
        }
    }
    Ok(records)
}

/// The CSV reader gives no positions within a record, so each cell is searched for in its text.
fn locate_cells(fields: &csv::StringRecord, record: &SourceSpan) -> Vec<Cell> {
    let mut rest = record.clone();
    let locate = |field: &str| {
        let text = field.trim();
        // Quotes that follow a space are not CSV's own, so the reader leaves them in.
        let unquoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        let text = unquoted.filter(|_| field.starts_with(' ')).unwrap_or(text);
        let span = rest.subspan(text, 0..text.len());
        if span.text() == text {
            rest.range.start = span.range.end;
        }
        Cell { text: text.to_owned(), span }
    };
    fields.iter().map(locate).collect()
}
