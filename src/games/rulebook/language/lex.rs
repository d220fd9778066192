//! Text → tokens.

use super::syntax::Span;
use crate::base::error::{Error, Result};
use crate::base::source::Place;
use crate::formula::is_name_part;
use crate::model::scalar::Scalar;

/// Every other word is known by where it stands, so a game may use it as a name.
const RESERVED: [&str; 12] =
    ["and", "or", "not", "in", "true", "false", "none", "let", "if", "else", "for", "while"];

/// A symbol comes before any that it starts with.
const SYMBOLS: [&str; 26] = [
    "**", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "..", "+", "-", "*", "/", "%", "<", ">",
    "=", "(", ")", "[", "]", ",", ":", ";", ".",
];

/// Habits from other languages and from word processors, and what to write instead.
const HABITS: [(&[&str], &str); 13] = [
    (&["//"], "a comment starts with `#`; to divide and round down, write `floor(a / b)`"),
    (&["/*"], "a comment starts with `#`"),
    (&["++"], "write `+= 1`"),
    (&["=>", "≥"], "write `>=`"),
    (&["=<", "≤"], "write `<=`"),
    (&["<>", "≠"], "write `!=`"),
    (&["&&", "||", "&", "|"], "write `and`, `or` and `not`"),
    (&["^", "²"], "a power is written `**`"),
    (&["×"], "multiply with `*`"),
    (
        &["{", "}"],
        "a block is the rest of the line after `:`, or indented lines; a map goes in [tables]",
    ),
    (&["“", "”", "‘", "’", "„", "`"], "these are not straight quotes: type ' instead"),
    (&["–", "—", "−"], "this is a typographic dash: type a plain one (-)"),
    (&["?"], "write `if(condition, a, b)`"),
];

pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

/// Rules or a formula, and the string of the file that spells them.
#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    pub place: Place,
}

impl Text {
    pub fn place_of(&self, span: &Span) -> Place {
        if self.place.text().contains(&self.text) {
            return self.place.within(&self.text, span.clone());
        }
        // An escape somewhere in the string makes it differ from the file, but this line may not.
        let start = self.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let line = self.text[start..].lines().next().unwrap_or("");
        self.place.within(line, span.start - start..(span.end - start).min(line.len()))
    }

    pub fn error(&self, message: impl Into<String>, span: &Span) -> Error {
        Error::input(message).at(&self.place_of(span))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    /// In lower case.
    Name(String),
    Number(Scalar),
    Word(String),
    Symbol(&'static str),
    /// The start of a line that is not blank, with its indentation.
    Line(String),
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// A line goes on for as long as a bracket is open. The last token is `End`.
pub fn tokens(source: &Text) -> Result<Vec<Token>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut open: Vec<Span> = Vec::new();
    let mut line_start: usize = 0;
    for line in source.text.split_inclusive('\n') {
        let line_end = line_start + line.len();
        let mut at = line_start;
        loop {
            let rest = source.text[at..line_end].trim_start();
            if rest.is_empty() || rest.starts_with('#') {
                break;
            }
            let start = line_end - rest.len();
            let (kind, length) = token(source, rest, start)?;
            let span = start..start + length;
            if at == line_start && open.is_empty() {
                let as_typed = |c: char| if c == '\t' { c } else { ' ' };
                let indent: String = source.text[at..start].chars().map(as_typed).collect();
                tokens.push(Token { kind: TokenKind::Line(indent), span: span.clone() });
            }
            match kind {
                TokenKind::Symbol("(" | "[") => open.push(span.clone()),
                TokenKind::Symbol(")" | "]") if open.pop().is_none() => {
                    return Err(source.error("this closes a bracket that was never opened", &span));
                }
                _ => {}
            }
            at = span.end;
            tokens.push(Token { kind, span });
        }
        line_start = line_end;
    }
    if let Some(span) = open.last() {
        return Err(source.error("this bracket is never closed", span));
    }
    let last = tokens.last().map_or(0..0, |token| token.span.clone());
    tokens.push(Token { kind: TokenKind::End, span: last });
    Ok(tokens)
}

/// The token that `rest` starts with, and its length.
fn token(source: &Text, rest: &str, start: usize) -> Result<(TokenKind, usize)> {
    let error = |message: String, length: usize| source.error(message, &(start..start + length));
    let first = rest.chars().next().expect("the line goes on");
    for (habits, advice) in HABITS {
        if let Some(habit) = habits.iter().find(|habit| rest.starts_with(**habit)) {
            return Err(error(format!("the rules have no `{habit}`"), habit.len()).hint(advice));
        }
    }
    if first == '\'' || first == '"' {
        let Some(length) = rest[1..].find(first) else {
            return Err(error("this quote is never closed".into(), 1));
        };
        return Ok((TokenKind::Word(rest[1..=length].to_owned()), length + 2));
    }
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
        let digits = &rest[..number_length(rest)];
        return match Scalar::parse(digits) {
            Some(number) => Ok((TokenKind::Number(number), digits.len())),
            None => Err(not_a_number(
                error(format!("`{digits}` is not a number"), digits.len()),
                digits,
            )),
        };
    }
    if is_name_part(first) {
        let length = rest.find(|c: char| !is_name_part(c) || c == '²').unwrap_or(rest.len());
        return Ok((TokenKind::Name(rest[..length].to_lowercase()), length));
    }
    match SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
        Some(symbol) => Ok((TokenKind::Symbol(symbol), symbol.len())),
        None if first == '!' => Err(error("the rules have no `!`".into(), 1).hint("write `not`")),
        None => {
            Err(error(format!("the rules have no `{}`", first.escape_debug()), first.len_utf8()))
        }
    }
}

fn number_length(rest: &str) -> usize {
    for (at, c) in rest.char_indices() {
        let is_point = c == '.' && !rest[at..].starts_with("..");
        let is_sign = "+-".contains(c) && rest[..at].ends_with(['e', 'E']);
        if !(c.is_ascii_alphanumeric() || c == '_' || is_point || is_sign) {
            return at;
        }
    }
    rest.len()
}

fn not_a_number(error: Error, digits: &str) -> Error {
    match digits.to_lowercase().split_once('d') {
        Some((dice, faces)) if faces.parse::<u32>().is_ok() => {
            error.hint(format!("for the sum of the dice, write `sum(roll({faces}, {dice}))`"))
        }
        _ => error,
    }
}
