//! Boards in CSV and plain text: two numbers a line, with or without a header.

use std::sync::Arc;

use super::Draft;
use super::vocabulary::{Direction, End, Ends};
use crate::base::error::{Error, Result};
use crate::base::number::{COMMA_HINT, Number, has_comma_in_number};
use crate::base::source::{Place, Source};

/// What may stand between two numbers, besides a delimiter and spaces.
const ARROWS: [&str; 3] = ["->", "=>", "→"];
const CONNECTORS: [&str; 6] = [" - ", "–", ":", "=", "(", ")"];

/// The heading of a column of row numbers, and what a spreadsheet writes for a broken formula.
const NOT_COMMENTS: [&str; 10] =
    ["#,", "#;", "#\t", "#DIV/0", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#ERROR!"];

struct Line {
    fields: Vec<String>,
    /// Its fields are apart by a delimiter, and not only by spaces.
    is_delimited: bool,
    place: Place,
}

impl Line {
    fn numbers(&self) -> impl Iterator<Item = &String> {
        self.fields.iter().filter(|field| Number::parse(field).is_some())
    }

    fn filled(&self) -> Vec<&str> {
        self.fields.iter().map(String::as_str).filter(|field| !field.is_empty()).collect()
    }

    fn square(&self, field: &str) -> Result<i64> {
        Number::parse(field).and_then(Number::integer).ok_or_else(|| {
            let error = match field {
                "" => self.error("a square is missing on this line"),
                _ => self.error(&format!("a square must be a whole number, not {field:?}")),
            };
            if has_comma_in_number(field) { error.hint(COMMA_HINT) } else { error }
        })
    }

    fn error(&self, message: &str) -> Error {
        Error::input(message).at(&self.place)
    }
}

pub fn read(source: &Arc<Source>, draft: &mut Draft) -> Result<()> {
    let lines = split_lines(source);
    let is_matrix_row = |line: &&Line| {
        line.numbers().count() > 2
            && line.numbers().any(|it| Number::parse(it) == Some(Number::Integer(-1)))
    };
    if let Some(first) = lines.iter().find(is_matrix_row) {
        let cell = |line: &Line, field: &str| Ok((line.square(field)?, line.place.clone()));
        let row = |line: &Line| line.filled().into_iter().map(|field| cell(line, field)).collect();
        let rows = lines.iter().filter(|line| line.numbers().count() > 1).map(row);
        return draft.add_matrix(&rows.collect::<Result<Vec<_>>>()?, &first.place);
    }
    let is_header =
        |line: &Line| line.numbers().next().is_none() && Ends::find(&line.fields).is_some();
    let first_header = lines.iter().position(is_header);
    let mut header: Option<Ends> = None;
    let mut section: Option<Direction> = None;
    for (index, line) in lines.iter().enumerate() {
        let filled = line.filled();
        let first_word = filled[0].to_lowercase();
        match (first_word.as_str(), &filled[1..]) {
            ("size", [size]) => draft.state_size(line.square(size)?, &line.place)?,
            ("squares", [squares]) => draft.state_squares(line.square(squares)?, &line.place)?,
            (word, []) if Direction::named(word).is_some() => section = Direction::named(word),
            ("total" | "totals" | "grand total" | "sum", _) => {}
            _ if is_header(line) => header = Ends::find(&line.fields),
            _ if draft.jumps.is_empty()
                && is_title(line, first_header.map(|header| index < header)) =>
            {
                if first_header.is_none() {
                    check_is_no_header(line)?;
                }
            }
            _ => add_jump(line, header, section, draft)?,
        }
    }
    Ok(())
}

/// Before the first jump, a line of words is a title, or a header whose words are unknown. One with
/// a number may be a mistyped jump, unless it is mostly words and has a header below it.
fn is_title(line: &Line, is_above_header: Option<bool>) -> bool {
    let numbers = line.numbers().count();
    match is_above_header {
        Some(true) => 2 * numbers <= line.filled().len(),
        Some(false) => !line.fields.iter().any(|field| field.contains(char::is_numeric)),
        None => {
            let text = line.fields.join(" ");
            numbers == 0
                && text.split(|c: char| !c.is_numeric()).filter(|run| !run.is_empty()).count() < 2
        }
    }
}

/// Columns such as `start,length` or `snakes,ladders` are not the two ends of a jump.
fn check_is_no_header(line: &Line) -> Result<()> {
    let is_known = |field: &&str| End::named(field).is_some() || Direction::named(field).is_some();
    let filled = line.filled();
    if line.is_delimited && filled.len() > 1 && filled.iter().any(is_known) {
        return Err(line
            .error("this header does not name the two ends of one jump")
            .hint("put one jump on each line, under `from` and `to`"));
    }
    Ok(())
}

/// Two numbers among other words, as in "Year 5 class 2", may well be no jump.
fn is_prose(line: &Line) -> bool {
    let is_known = |word: &String| {
        word.chars().count() < 2
            || Number::parse(word).is_some()
            || End::named(word).is_some()
            || Direction::named(word).is_some()
    };
    !line.is_delimited && line.fields.len() > 2 && !line.fields.iter().all(is_known)
}

fn add_jump(
    line: &Line,
    header: Option<Ends>,
    section: Option<Direction>,
    draft: &mut Draft,
) -> Result<()> {
    let stated = line.fields.iter().find_map(|field| Direction::named(field)).or(section);
    let (ends, fields): (Ends, Vec<&str>) = match header {
        Some(ends) => (ends, line.fields.iter().map(String::as_str).collect()),
        None if is_prose(line) => {
            return Err(line
                .error("this line is not a jump")
                .hint("start a title or a remark with `#`"));
        }
        None if line.numbers().count() == 2 => {
            (Ends::IN_ORDER, line.numbers().map(String::as_str).collect())
        }
        None if line.filled().len() == 2 => (Ends::IN_ORDER, line.filled()),
        None => {
            return Err(line
                .error("expected two squares on this line: where a jump starts, and where it ends")
                .hint("with more columns than these, add a header that names `from` and `to`"));
        }
    };
    let (source, target, direction) = ends.orient(stated).map_err(|error| error.at(&line.place))?;
    let square = |index: usize| line.square(fields.get(index).copied().unwrap_or(""));
    draft.add(square(source)?, square(target)?, direction, &line.place)
}

/// The lines that hold something, without comments.
fn split_lines(source: &Arc<Source>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut offset: usize = 0;
    // The file's usual delimiter is tried first, so that another within a field is only text.
    let mut delimiters = *b"\t;|,";
    delimiters.sort_by_cached_key(|mark| {
        source.text.lines().filter(|line| !line.as_bytes().contains(mark)).count()
    });
    for raw in source.text.split_inclusive('\n') {
        let place = source.place(offset..offset + raw.trim_end().len());
        offset += raw.len();
        let text = without_comment(raw.trim_matches(['\n', '\u{feff}']));
        // "Snakes: 16->6, 47->26" is a line for each jump, and each is a snake.
        let arrows: usize = ARROWS.iter().map(|arrow| text.matches(arrow).count()).sum();
        let (kind, pieces): (&str, Vec<&str>) = match text.split_once(':') {
            _ if arrows < 2 => ("", vec![text]),
            Some((kind, rest)) if Direction::named(kind).is_some() => {
                (kind, rest.split([',', ';']).collect())
            }
            _ => ("", text.split([',', ';']).collect()),
        };
        for piece in pieces.into_iter().filter(|piece| !piece.starts_with("sep=")) {
            let delimiter = delimiters
                .iter()
                .copied()
                .find(|mark| piece.trim_end_matches(',').as_bytes().contains(mark));
            let mut fields = split_fields(piece, delimiter);
            if fields.iter().any(|field| field.contains(char::is_alphanumeric)) {
                fields.extend((!kind.is_empty()).then(|| kind.to_owned()));
                lines.push(Line {
                    fields,
                    is_delimited: delimiter.is_some(),
                    place: place.clone(),
                });
            }
        }
    }
    lines
}

fn without_comment(line: &str) -> &str {
    let is_comment = |at: &usize| !NOT_COMMENTS.iter().any(|it| line[*at..].starts_with(it));
    let marks = line.match_indices('#').chain(line.match_indices("//")).map(|(at, _)| at);
    &line[..marks.filter(is_comment).min().unwrap_or(line.len())]
}

fn split_fields(line: &str, delimiter: Option<u8>) -> Vec<String> {
    let clean = |field: &str| {
        field
            .trim_matches(|c: char| c.is_whitespace() || "\"'“”[]()\u{200b}".contains(c))
            .to_owned()
    };
    let Some(delimiter) = delimiter else {
        let spaced = ARROWS
            .iter()
            .chain(&CONNECTORS)
            .fold(line.replace(',', " "), |text, mark| text.replace(mark, " "));
        let words = spaced.split_whitespace().flat_map(|word| match word.split_once('-') {
            Some((from, to)) if [from, to].iter().all(|it| it.parse::<u32>().is_ok()) => {
                vec![from, to]
            }
            _ => vec![word],
        });
        return words.map(clean).collect();
    };
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(delimiter)
        .buffer_capacity(line.len())
        .from_reader(line.as_bytes());
    reader
        .records()
        .flatten()
        .flat_map(|record| record.iter().map(clean).collect::<Vec<_>>())
        .collect()
}
