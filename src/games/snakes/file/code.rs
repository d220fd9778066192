//! Pasted source code as a tree. Only names, brackets and numbers matter, so any language will do.

use std::ops::Range;
use std::sync::Arc;

use super::vocabulary::{Direction, Words, has_digit};
use crate::base::error::{Error, Result};
use crate::base::node::{Data, Entry, Node};
use crate::base::number::Number;
use crate::base::source::{Place, Source};

const DEEPEST_NESTING: usize = 32;

/// What joins a name or a square to its value. The longer come first.
const BINDINGS: [&str; 6] = [":=", "=>", "->", "→", "=", ":"];

/// A line that starts with one of these would have to be run.
const KEYWORDS: [&str; 6] = ["if", "elif", "for", "while", "switch", "return"];

/// Whether some line assigns a collection, as `snakes = {` or `int[][] s = new int[][] {` do.
pub fn is_code(text: &str) -> bool {
    text.lines().any(|line| {
        let line = line.split('#').next().unwrap_or("").split("//").next().unwrap_or("");
        let Some((name, value)) = line.split_once('=') else { return false };
        let Some(bracket) = value.find(['{', '[', '(']) else { return false };
        // `snake = (16, 6)` is a line of text like any other.
        let is_one_pair = value.trim_start().starts_with('(')
            && value.matches('(').count() == 1
            && value.contains(')');
        name.contains(char::is_alphabetic) && !has_digit(&value[..bracket]) && !is_one_pair
    })
}

pub fn parse(source: &Arc<Source>) -> Result<Node> {
    CodeReader { source, at: 0 }.group(0, 0)
}

/// A piece of a statement, or of an element of a collection.
enum Part {
    Word(Place),
    Value(Node),
    Binding,
    Operator,
}

struct CodeReader<'a> {
    source: &'a Arc<Source>,
    at: usize,
}

impl CodeReader<'_> {
    /// Reads up to the bracket that closes the one at `start`, or at depth 0 to the end.
    fn group(&mut self, start: usize, depth: usize) -> Result<Node> {
        let source = self.source;
        let fault = |at: usize, message: &str| Error::input(message).at(&source.place(at..at + 1));
        if depth > DEEPEST_NESTING {
            return Err(fault(start, "these brackets are nested too deeply"));
        }
        let mut items: Vec<(Vec<Part>, Range<usize>)> = Vec::new();
        let mut parts: Vec<Part> = Vec::new();
        let mut span = self.at..self.at;
        loop {
            self.skip_blanks();
            let (from, rest) = (self.at, &source.text[self.at..]);
            let next = rest.chars().next();
            let goes_on = next == Some('\n')
                && (matches!(parts.last(), Some(Part::Binding))
                    || (depth == 0 && rest.trim_start().starts_with('{')));
            if goes_on {
                self.at = source.text.len() - rest.trim_start().len();
            } else if next.is_none_or(|c| ",;\n)]}".contains(c)) {
                if !parts.is_empty() {
                    items.push((std::mem::take(&mut parts), span.clone()));
                }
                self.at += next.map_or(0, char::len_utf8);
                match next {
                    None if depth > 0 => return Err(fault(start, "this bracket is never closed")),
                    Some(')' | ']' | '}') if depth == 0 => {
                        return Err(fault(from, "this bracket closes nothing"));
                    }
                    None | Some(')' | ']' | '}') => break,
                    Some('\n') => self.at = source.text.len() - rest.trim_start().len(),
                    _ => {}
                }
            } else {
                span.start = if parts.is_empty() { from } else { span.start };
                parts.extend(self.part(depth)?);
                span.end = self.at;
            }
        }
        let items = items.into_iter().map(|(parts, span)| as_data(item(parts, source.place(span))));
        let is_round = depth > 0 && source.text[start..].starts_with('(');
        Ok(gather(items.collect::<Result<_>>()?, is_round, source.place(start..self.at)))
    }

    /// Skips spaces and comments, but not the end of a line.
    fn skip_blanks(&mut self) {
        loop {
            let text = &self.source.text[self.at..];
            let rest = text.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            self.at += text.len() - rest.len();
            let is_comment = rest.starts_with('#') && !rest.starts_with("#define");
            if is_comment || rest.starts_with("//") || rest.starts_with("-- ") {
                self.at += rest.find('\n').unwrap_or(rest.len());
            } else if let Some(inner) = rest.strip_prefix("/*") {
                self.at += inner.find("*/").map_or(rest.len(), |end| end + 4);
            } else if let Some(inner) = rest.strip_prefix("\"\"\"") {
                self.at += inner.find("\"\"\"").map_or(rest.len(), |end| end + 6);
            } else {
                return;
            }
        }
    }

    /// `None` for what says nothing, such as empty brackets or the parameters of a type.
    fn part(&mut self, depth: usize) -> Result<Option<Part>> {
        let (source, start) = (self.source, self.at);
        let rest = &source.text[start..];
        let first = rest.chars().next().unwrap_or(' ');
        if let Some(binding) = BINDINGS.iter().find(|it| rest.starts_with(**it)) {
            // A path such as `HashMap::from` binds nothing.
            let is_path = rest.starts_with("::");
            self.at += if is_path { 2 } else { binding.len() };
            return Ok((!is_path).then_some(Part::Binding));
        }
        self.at += first.len_utf8();
        if "([{".contains(first) {
            let group = self.group(start, depth + 1)?;
            return Ok((!group.items().is_empty()).then_some(Part::Value(group)));
        }
        let after = &rest[first.len_utf8()..];
        if "\"'`".contains(first) {
            let text = &after[..after.find([first, '\n']).unwrap_or(after.len())];
            self.at += text.len() + usize::from(after[text.len()..].starts_with(first));
            let place = source.place(start..self.at);
            return Ok(Some(Part::Value(Node { data: Data::Text(text.to_owned()), place })));
        }
        if first == '<' {
            let is_in_type = |c: char| c.is_alphanumeric() || " ,_[]()".contains(c);
            let rest = after.trim_start_matches(is_in_type);
            if rest.starts_with('>') {
                self.at += after.len() - rest.trim_start_matches('>').len();
            }
            return Ok(None);
        }
        let is_in_word = |c: char| c.is_alphanumeric() || "_.$".contains(c);
        let is_sign = first == '-' && after.starts_with(|c: char| c.is_ascii_digit());
        if !is_in_word(first) && !is_sign {
            return Ok("+-*/%".contains(first).then_some(Part::Operator));
        }
        self.at += after.find(|c| !is_in_word(c)).unwrap_or(after.len());
        let place = source.place(start..self.at);
        let starts_line = source.text[..start].trim_end_matches([' ', '\t']).ends_with('\n');
        Ok(Some(match Number::parse(place.text()) {
            Some(number) => Part::Value(Node { data: Data::Number(number), place }),
            None if KEYWORDS.contains(&place.text()) && starts_line => {
                return Err(not_data(&place));
            }
            // Kotlin writes a pair as `16 to 6`.
            None if place.text() == "to"
                && source.text[..start].trim_end().ends_with(char::is_numeric) =>
            {
                Part::Binding
            }
            None => Part::Word(place),
        }))
    }
}

/// A value, and whether its key was written or only stands for the words before it.
struct CodeItem {
    entry: Entry,
    is_keyed: bool,
}

/// Refuses a call such as `snakes.get(square, 0)`, whose arguments are names, and `{**snakes}`.
fn as_data(item: CodeItem) -> Result<CodeItem> {
    let Entry { key, value, .. } = &item.entry;
    let is_name = |it: &Node| matches!(it.data, Data::Null) || it.place.text().starts_with('*');
    let has_names = matches!(&value.data, Data::List(all) if all.iter().any(is_name));
    if has_names && Words::new(key).names_jumps() { Err(not_data(&value.place)) } else { Ok(item) }
}

fn not_data(place: &Place) -> Error {
    Error::input("this line is code, which is not run")
        .hint("keep only the lines that list the jumps, such as `snakes = {16: 6}`")
        .at(place)
}

fn item(mut parts: Vec<Part>, place: Place) -> CodeItem {
    let is_binding = |part: &Part| matches!(part, Part::Binding);
    let (Some(first), Some(last)) =
        (parts.iter().position(is_binding), parts.iter().rposition(is_binding))
    else {
        return unbound_item(parts, &place);
    };
    let right = parts.split_off(last + 1);
    // Between two bindings stands a type, unless a comma is missing.
    let middle = parts.split_off(first);
    let has_number = |part: &Part| matches!(part, Part::Value(node) if node.number().is_some());
    let mut value =
        if middle.iter().any(has_number) { as_text(&place) } else { value_of(right, &place) };
    let (key, key_place) = name_in(&parts, &place);
    // `snakes[16] = 6` is a map of one square.
    if let [.., Part::Word(_), Part::Value(index)] = &parts[..]
        && let ([square], Some(_)) = (index.items(), value.number())
    {
        let key_place = square.place.clone();
        let entry = Entry { key: square.place.text().to_owned(), key_place, value };
        value = Node { data: Data::Table(vec![entry]), place };
    }
    CodeItem { entry: Entry { key, key_place, value }, is_keyed: true }
}

/// An element of a list, or a call: `snakes.put(16, 6)` and `new Snake(16, 6)` each give one snake.
fn unbound_item(parts: Vec<Part>, place: &Place) -> CodeItem {
    let has_word = parts.iter().any(|part| matches!(part, Part::Word(_)));
    let (mut key, key_place) = name_in(&parts, place);
    let (name, value) = (Words::new(&key), value_of(parts, place));
    let has_arguments = matches!(value.data, Data::List(_) | Data::Table(_));
    let is_call = has_word && has_arguments && name.names_jumps();
    if is_call && name.is_plain() {
        let kind = match name.direction() {
            Some(Direction::Down) => "snake",
            Some(Direction::Up) => "ladder",
            None => "jump",
        };
        key = kind.to_owned();
    }
    CodeItem { entry: Entry { key, key_place, value }, is_keyed: is_call }
}

/// The name among keywords and types: the word that speaks of a board, or else the last.
fn name_in(parts: &[Part], whole: &Place) -> (String, Place) {
    if let [Part::Value(node)] = parts {
        match &node.data {
            Data::Text(text) => return (text.clone(), node.place.clone()),
            // JavaScript and Lua put brackets around a key.
            Data::List(items) if items.len() == 1 => {
                return (items[0].place.text().to_owned(), node.place.clone());
            }
            _ => return (node.place.text().to_owned(), node.place.clone()),
        }
    }
    let mut words: Vec<&Place> = Vec::new();
    for part in parts {
        if let Part::Word(word) = part {
            words.push(word);
        }
    }
    let about_jumps = words.iter().rfind(|word| Words::new(word.text()).names_jumps());
    let word = about_jumps.or(words.last()).copied().unwrap_or(whole);
    let name = word.text().trim_start_matches("self.").trim_start_matches("this.");
    (name.trim_start_matches('_').to_owned(), word.clone())
}

/// The one value among words. Anything else is kept as text, so that its numbers are not lost.
fn value_of(parts: Vec<Part>, whole: &Place) -> Node {
    let mut values: Vec<Node> = Vec::new();
    let mut last_word: Option<Place> = None;
    for part in parts {
        match part {
            Part::Value(node) => values.push(node),
            Part::Word(word) => last_word = Some(word),
            Part::Binding | Part::Operator => return as_text(whole),
        }
    }
    match (values.pop(), last_word) {
        (Some(value), _) if values.is_empty() => value,
        (None, Some(word))
            if has_digit(word.text()) || Words::new(word.text()).direction().is_some() =>
        {
            let name = word.text().rsplit('.').next().unwrap_or("");
            Node { data: Data::Text(name.to_owned()), place: word.clone() }
        }
        (None, _) => Node { data: Data::Null, place: whole.clone() },
        _ => as_text(whole),
    }
}

fn as_text(place: &Place) -> Node {
    Node { data: Data::Text(place.text().to_owned()), place: place.clone() }
}

/// A list if nothing in the brackets has a key, and a table otherwise.
fn gather(items: Vec<CodeItem>, is_round: bool, place: Place) -> Node {
    if items.iter().any(|item| item.is_keyed) {
        // Statements without a number say nothing about a board.
        let says_something = |item: &CodeItem| match item.entry.value.data {
            Data::Null => false,
            _ => item.is_keyed || has_digit(item.entry.value.place.text()),
        };
        let entries = items.into_iter().filter(says_something).map(|item| {
            let mut entry = item.entry;
            // A square alone among pairs must not be taken for a key.
            if !item.is_keyed && Number::parse(&entry.key).is_some() {
                entry.key.push(',');
            }
            entry
        });
        return Node { data: Data::Table(entries.collect()), place };
    }
    let mut values: Vec<Node> = items.into_iter().map(|item| item.entry.value).collect();
    values.retain(|value| !matches!(value.data, Data::Null) || is_round);
    // The round brackets of `dict({16: 6})` only hold the collection.
    if is_round && matches!(&values[..], [Node { data: Data::List(_) | Data::Table(_), .. }]) {
        return values.remove(0);
    }
    Node { data: Data::List(values), place }
}
