//! Parses pasted source code into a tree, without running it. Only names, brackets and literals
//! matter, so the parser works for most languages.

use std::ops::Range;
use std::sync::Arc;

use super::vocabulary::{Direction, Words, has_digit};
use crate::base::error::{Error, Result};
use crate::base::source::{Source, SourceSpan};
use crate::input::node::{Entry, Node, NodeValue};
use crate::input::number::Number;

const MAX_DEPTH: usize = 32;

/// The operators that bind a name or a square to a value. Each precedes its own prefixes.
const BINDINGS: [&str; 6] = [":=", "=>", "->", "→", "=", ":"];

/// A line that starts with one of these keywords is control flow, and is rejected.
const KEYWORDS: [&str; 6] = ["if", "elif", "for", "while", "switch", "return"];

/// Whether some line assigns a collection, as `snakes = {` or `int[][] s = new int[][] {` do.
pub fn is_code(text: &str) -> bool {
    text.lines().any(|line| {
        let line = line.split('#').next().unwrap_or("").split("//").next().unwrap_or("");
        let Some((name, value)) = line.split_once('=') else { return false };
        let Some(bracket) = value.find(['{', '[', '(']) else { return false };
        // A single pair such as `snake = (16, 6)` is left to the line reader.
        let is_one_pair = value.trim_start().starts_with('(')
            && value.matches('(').count() == 1
            && value.contains(')');
        name.contains(char::is_alphabetic) && !has_digit(&value[..bracket]) && !is_one_pair
    })
}

pub fn parse(source: &Arc<Source>) -> Result<Node> {
    CodeReader { source, at: 0 }.read_group(0, 0)
}

/// A token or bracketed group within a statement or a collection element.
enum Part {
    Word(SourceSpan),
    Value(Node),
    Binding,
    Operator,
}

struct CodeReader<'a> {
    source: &'a Arc<Source>,
    at: usize,
}

impl CodeReader<'_> {
    /// Parses up to the bracket that closes the one at `start` or, at depth 0, to the end of the
    /// file.
    fn read_group(&mut self, start: usize, depth: usize) -> Result<Node> {
        let source = self.source;
        let error_at =
            |at: usize, message: &str| Error::input(message).at(&source.span(at..at + 1));
        if depth > MAX_DEPTH {
            return Err(error_at(start, "these brackets are nested too deeply"));
        }
        let mut items: Vec<(Vec<Part>, Range<usize>)> = Vec::new();
        let mut parts: Vec<Part> = Vec::new();
        let mut item_range = self.at..self.at;
        loop {
            self.skip_trivia();
            let (from, rest) = (self.at, &source.text[self.at..]);
            let next = rest.chars().next();
            let continues = next == Some('\n')
                && (matches!(parts.last(), Some(Part::Binding))
                    || (depth == 0 && rest.trim_start().starts_with('{')));
            if continues {
                self.at = source.text.len() - rest.trim_start().len();
            } else if next.is_none_or(|c| ",;\n)]}".contains(c)) {
                if !parts.is_empty() {
                    items.push((std::mem::take(&mut parts), item_range.clone()));
                }
                self.at += next.map_or(0, char::len_utf8);
                match next {
                    None if depth > 0 => {
                        return Err(error_at(start, "this bracket is never closed"));
                    }
                    Some(')' | ']' | '}') if depth == 0 => {
                        return Err(error_at(from, "this bracket closes nothing"));
                    }
                    None | Some(')' | ']' | '}') => break,
                    Some('\n') => self.at = source.text.len() - rest.trim_start().len(),
                    _ => {}
                }
            } else {
                item_range.start = if parts.is_empty() { from } else { item_range.start };
                parts.extend(self.read_part(depth)?);
                item_range.end = self.at;
            }
        }
        let items = items
            .into_iter()
            .map(|(parts, item_range)| ensure_data(parse_item(parts, source.span(item_range))));
        let is_parenthesized = depth > 0 && source.text[start..].starts_with('(');
        Ok(build_collection(
            items.collect::<Result<_>>()?,
            is_parenthesized,
            source.span(start..self.at),
        ))
    }

    /// Skips spaces and comments, but not the end of a line.
    fn skip_trivia(&mut self) {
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

    /// Reads the next part. Returns `None` for syntax without data, such as empty brackets or
    /// generic parameters.
    fn read_part(&mut self, depth: usize) -> Result<Option<Part>> {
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
            let group = self.read_group(start, depth + 1)?;
            return Ok((!group.items().is_empty()).then_some(Part::Value(group)));
        }
        let after = &rest[first.len_utf8()..];
        if "\"'`".contains(first) {
            let text = &after[..after.find([first, '\n']).unwrap_or(after.len())];
            self.at += text.len() + usize::from(after[text.len()..].starts_with(first));
            let span = source.span(start..self.at);
            return Ok(Some(Part::Value(Node { data: NodeValue::Text(text.to_owned()), span })));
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
        let span = source.span(start..self.at);
        let starts_line = source.text[..start].trim_end_matches([' ', '\t']).ends_with('\n');
        Ok(Some(match Number::parse(span.text()) {
            Some(number) => Part::Value(Node { data: NodeValue::Number(number), span }),
            None if KEYWORDS.contains(&span.text()) && starts_line => {
                return Err(not_data_error(&span));
            }
            // Kotlin writes a pair as `16 to 6`.
            None if span.text() == "to"
                && source.text[..start].trim_end().ends_with(char::is_numeric) =>
            {
                Part::Binding
            }
            None => Part::Word(span),
        }))
    }
}

/// A parsed statement or element. Unless `is_keyed` is set, its key is only a placeholder taken
/// from the surrounding words.
struct CodeItem {
    entry: Entry,
    is_keyed: bool,
}

/// Rejects jumps that depend on variables, such as `snakes.get(square, 0)` and `{**snakes}`.
fn ensure_data(item: CodeItem) -> Result<CodeItem> {
    let Entry { key, value, .. } = &item.entry;
    let is_name = |it: &Node| matches!(it.data, NodeValue::Null) || it.span.text().starts_with('*');
    let has_names = matches!(&value.data, NodeValue::List(all) if all.iter().any(is_name));
    if has_names && Words::new(key).names_jumps() {
        Err(not_data_error(&value.span))
    } else {
        Ok(item)
    }
}

fn not_data_error(span: &SourceSpan) -> Error {
    Error::input("this line is code, which is not run")
        .hint("keep only the lines that list the jumps, such as `snakes = {16: 6}`")
        .at(span)
}

fn parse_item(mut parts: Vec<Part>, span: SourceSpan) -> CodeItem {
    let is_binding = |part: &Part| matches!(part, Part::Binding);
    let (Some(first), Some(last)) =
        (parts.iter().position(is_binding), parts.iter().rposition(is_binding))
    else {
        return parse_unbound_item(parts, &span);
    };
    let right = parts.split_off(last + 1);
    // The parts between two bindings are a type annotation, unless a comma is missing.
    let middle = parts.split_off(first);
    let has_number = |part: &Part| matches!(part, Part::Value(node) if node.number().is_some());
    let mut value =
        if middle.iter().any(has_number) { text_node(&span) } else { parse_value(right, &span) };
    let (key, key_span) = find_name(&parts, &span);
    // `snakes[16] = 6` becomes a map with one entry.
    if let [.., Part::Word(_), Part::Value(index)] = &parts[..]
        && let ([square], Some(_)) = (index.items(), value.number())
    {
        let key_span = square.span.clone();
        let entry = Entry { key: square.span.text().to_owned(), key_span, value };
        value = Node { data: NodeValue::Table(vec![entry]), span };
    }
    CodeItem { entry: Entry { key, key_span, value }, is_keyed: true }
}

/// Parses a list element or a call. `snakes.put(16, 6)` and `new Snake(16, 6)` each add one snake.
fn parse_unbound_item(parts: Vec<Part>, span: &SourceSpan) -> CodeItem {
    let has_word = parts.iter().any(|part| matches!(part, Part::Word(_)));
    let (mut key, key_span) = find_name(&parts, span);
    let (name, value) = (Words::new(&key), parse_value(parts, span));
    let has_arguments = matches!(value.data, NodeValue::List(_) | NodeValue::Table(_));
    let is_call = has_word && has_arguments && name.names_jumps();
    if is_call && name.is_all_known() {
        let kind = match name.direction() {
            Some(Direction::Down) => "snake",
            Some(Direction::Up) => "ladder",
            None => "jump",
        };
        key = kind.to_owned();
    }
    CodeItem { entry: Entry { key, key_span, value }, is_keyed: is_call }
}

/// Picks the declared name from among keywords and types: the last word that names jumps, or
/// otherwise the last word.
fn find_name(parts: &[Part], item_span: &SourceSpan) -> (String, SourceSpan) {
    if let [Part::Value(node)] = parts {
        match &node.data {
            NodeValue::Text(text) => return (text.clone(), node.span.clone()),
            // JavaScript and Lua put brackets around a key.
            NodeValue::List(items) if items.len() == 1 => {
                return (items[0].span.text().to_owned(), node.span.clone());
            }
            _ => return (node.span.text().to_owned(), node.span.clone()),
        }
    }
    let mut words: Vec<&SourceSpan> = Vec::new();
    for part in parts {
        if let Part::Word(word) = part {
            words.push(word);
        }
    }
    let about_jumps = words.iter().rfind(|word| Words::new(word.text()).names_jumps());
    let word = about_jumps.or(words.last()).copied().unwrap_or(item_span);
    let name = word.text().trim_start_matches("self.").trim_start_matches("this.");
    (name.trim_start_matches('_').to_owned(), word.clone())
}

/// Extracts the single value from the parts. Anything more complex is kept as a string, so that its
/// numbers are still reported.
fn parse_value(parts: Vec<Part>, item_span: &SourceSpan) -> Node {
    let mut values: Vec<Node> = Vec::new();
    let mut last_word: Option<SourceSpan> = None;
    for part in parts {
        match part {
            Part::Value(node) => values.push(node),
            Part::Word(word) => last_word = Some(word),
            Part::Binding | Part::Operator => return text_node(item_span),
        }
    }
    match (values.pop(), last_word) {
        (Some(value), _) if values.is_empty() => value,
        (None, Some(word))
            if has_digit(word.text()) || Words::new(word.text()).direction().is_some() =>
        {
            let name = word.text().rsplit('.').next().unwrap_or("");
            Node { data: NodeValue::Text(name.to_owned()), span: word.clone() }
        }
        (None, _) => Node { data: NodeValue::Null, span: item_span.clone() },
        _ => text_node(item_span),
    }
}

fn text_node(span: &SourceSpan) -> Node {
    Node { data: NodeValue::Text(span.text().to_owned()), span: span.clone() }
}

/// Builds a table if any item has a key, and otherwise a list.
fn build_collection(items: Vec<CodeItem>, is_parenthesized: bool, span: SourceSpan) -> Node {
    if items.iter().any(|item| item.is_keyed) {
        // Statements without a number say nothing about a board.
        let has_content = |item: &CodeItem| match item.entry.value.data {
            NodeValue::Null => false,
            _ => item.is_keyed || has_digit(item.entry.value.span.text()),
        };
        let entries = items.into_iter().filter(has_content).map(|item| {
            let mut entry = item.entry;
            // The appended comma stops a lone number among key-value pairs from being parsed as a
            // source square.
            if !item.is_keyed && Number::parse(&entry.key).is_some() {
                entry.key.push(',');
            }
            entry
        });
        return Node { data: NodeValue::Table(entries.collect()), span };
    }
    let mut values: Vec<Node> = items.into_iter().map(|item| item.entry.value).collect();
    values.retain(|value| !matches!(value.data, NodeValue::Null) || is_parenthesized);
    // Unwrap parentheses that only enclose a collection, as in `dict({16: 6})`.
    if is_parenthesized
        && matches!(&values[..], [Node { data: NodeValue::List(_) | NodeValue::Table(_), .. }])
    {
        return values.remove(0);
    }
    Node { data: NodeValue::List(values), span }
}
