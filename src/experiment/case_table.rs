//! Reads the cases of an experiment from a CSV file, for `case = "cases.csv"`.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::source::{Source, SourceSpan};
use crate::base::text::pluralize;
use crate::input::node::{Entry, Node, NodeValue, normalize_key};
use crate::input::number::Number;

pub const KEY: &str = "case";

/// The frozen experiment contains the cases as TOML, and must stay within the size of an input file.
const MAX_TOML_BYTES: usize = 3_000_000;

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
pub fn expand(root: &mut Node, folder: &Path, warnings: &mut Vec<String>) -> Result<Option<Node>> {
    let NodeValue::Table(entries) = &mut root.data else { return Ok(None) };
    let Some(entry) = entries.iter_mut().find(|entry| entry.name() == KEY) else { return Ok(None) };
    let NodeValue::Text(path) = &entry.value.data else { return Ok(None) };
    let source = Source::read(&folder.join(path.trim().replace('\\', "/")));
    entry.value = read_cases(&source.map_err(|error| error.at(&entry.value.span))?, warnings)?;
    Ok(Some(entry.value.clone()))
}

fn read_cases(source: &Arc<Source>, warnings: &mut Vec<String>) -> Result<Node> {
    warnings.extend(source.warning());
    let delimiter = find_delimiter(&source.text);
    let (comments, records): (Vec<Record>, Vec<Record>) =
        read_records(source, delimiter)?.into_iter().partition(|it| is_comment(it.span.text()));
    let Some((header, rows @ [_, ..])) = records.split_first() else {
        return Err(Error::input(format!("{} has no cases", source.name))
            .hint("give a header such as `name,size,snakes`, and then a row for each case"));
    };
    check_header(header)?;
    let is_like_case = |comment: &&Record| {
        comment.span.range.start > header.span.range.start
            && comment.cells.len() == header.cells.len().max(2)
    };
    if let Some(Record { span, .. }) = comments.iter().find(is_like_case) {
        warnings.push(format!("{span}: a line that starts with `# ` is a comment; to make it a case, put its first cell in quotes"));
    }
    let (mut cases, mut bytes): (Vec<Node>, usize) = (Vec::new(), 0);
    for row in rows {
        let entries = read_case(header, row, delimiter)?;
        // Each entry is written as `key = "value", `, and a line has braces and an indent.
        bytes +=
            row.span.text().len() + entries.iter().map(|it| it.key.len() + 7).sum::<usize>() + 10;
        if bytes > MAX_TOML_BYTES {
            return Err(Error::input(
                "with this row, the cases are over the limit of 3 MB of TOML",
            )
            .hint("sweep ranges in the grid instead of listing them, or split the table")
            .at(&row.span));
        }
        cases.push(Node { data: NodeValue::Table(entries), span: row.span.clone() });
    }
    Ok(Node { data: NodeValue::List(cases), span: source.full_span() })
}

fn check_header(header: &Record) -> Result<()> {
    let mut names: HashSet<String> = HashSet::new();
    for cell @ Cell { text, span } in header.cells.iter().filter(|cell| !cell.text.is_empty()) {
        if Number::parse(text).is_some() {
            return Err(Error::input("the table needs a header before this row")
                .hint("name the columns, as in `name,size,snakes`, on a line without `#`")
                .at(span));
        }
        if !names.insert(cell.key()) {
            return Err(Error::input(format!("`{}` is given twice", cell.key())).at(span));
        }
    }
    Ok(())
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
        let key = heading.key();
        let value = if key == "name" { cell.node(&cell.text) } else { cell.value(delimiter)? };
        entries.push(Entry { key, key_span: heading.span.clone(), value });
    }
    Ok(entries)
}

impl Cell {
    /// The variable that a heading names.
    fn key(&self) -> String {
        normalize_key(&self.text.replace(' ', "_"))
    }

    fn node(&self, text: &str) -> Node {
        Node { data: NodeValue::Text(text.to_owned()), span: self.span.clone() }
    }

    /// Moves the spans of a value that was parsed from the cell's text into the file.
    fn relocated(&self, mut node: Node) -> Node {
        let in_file = |span: &SourceSpan| self.span.subspan(&self.text, span.range.clone());
        node.span = in_file(&node.span);
        node.data = match node.data {
            NodeValue::List(items) => {
                NodeValue::List(items.into_iter().map(|it| self.relocated(it)).collect())
            }
            NodeValue::Table(entries) => {
                let relocated = |Entry { key, key_span, value }| Entry {
                    key,
                    key_span: in_file(&key_span),
                    value: self.relocated(value),
                };
                NodeValue::Table(entries.into_iter().map(relocated).collect())
            }
            scalar => scalar,
        };
        node
    }

    /// A list or a table is TOML. Other text is parsed later, according to the variable's type.
    fn value(&self, delimiter: u8) -> Result<Node> {
        if self.text.starts_with(['[', '{']) {
            let value = Node::from_toml_value(&Source::new(&self.span.source.name, &self.text));
            let value = value.map_err(|error| Error::input(error.message()).at(&self.span))?;
            return Ok(self.relocated(value));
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

/// A spreadsheet's line that names the delimiter counts as a comment too.
fn is_comment(line: &str) -> bool {
    line.starts_with("# ") || line.strip_prefix("sep=").is_some_and(|rest| rest.len() <= 1)
}

/// The names in the header contain no delimiter, so the first one in that line is the file's.
fn find_delimiter(text: &str) -> u8 {
    let header =
        text.lines().find(|line| !line.trim().is_empty() && !is_comment(line)).unwrap_or("");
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
        if fields.iter().any(|field| !field.trim().is_empty()) {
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
