//! Text → tokens.

use super::ast::Span;
use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::expr::is_identifier_char;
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
const FOREIGN_SYNTAX: [(&[&str], &str); 13] = [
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
pub struct ScriptText {
    pub text: String,
    pub origin: SourceSpan,
}

impl ScriptText {
    pub fn source_span(&self, span: &Span) -> SourceSpan {
        if self.origin.text().contains(&self.text) {
            return self.origin.subspan(&self.text, span.clone());
        }
        // An escape somewhere in the string makes it differ from the file, but this line may not.
        let start = self.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let line = self.text[start..].lines().next().unwrap_or("");
        self.origin.subspan(line, span.start - start..(span.end - start).min(line.len()))
    }

    pub fn error(&self, message: impl Into<String>, span: &Span) -> Error {
        Error::input(message).at(&self.source_span(span))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    /// In lower case.
    Identifier(String),
    Number(Scalar),
    Str(String),
    Symbol(&'static str),
    /// The start of a line that is not blank, with its indentation.
    LineStart(String),
    Eof,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// A line goes on for as long as a bracket is open. The last token is `End`.
pub fn tokenize(source: &ScriptText) -> Result<Vec<Token>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut open_brackets: Vec<Span> = Vec::new();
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
            let (kind, length) = next_token(source, rest, start)?;
            let span = start..start + length;
            if at == line_start && open_brackets.is_empty() {
                let normalize_space = |c: char| if c == '\t' { c } else { ' ' };
                let indent: String = source.text[at..start].chars().map(normalize_space).collect();
                tokens.push(Token { kind: TokenKind::LineStart(indent), span: span.clone() });
            }
            match kind {
                TokenKind::Symbol("(" | "[") => open_brackets.push(span.clone()),
                TokenKind::Symbol(")" | "]") if open_brackets.pop().is_none() => {
                    return Err(source.error("this closes a bracket that was never opened", &span));
                }
                _ => {}
            }
            at = span.end;
            tokens.push(Token { kind, span });
        }
        line_start = line_end;
    }
    if let Some(span) = open_brackets.last() {
        return Err(source.error("this bracket is never closed", span));
    }
    let last = tokens.last().map_or(0..0, |token| token.span.clone());
    tokens.push(Token { kind: TokenKind::Eof, span: last });
    Ok(tokens)
}

/// The token that `rest` starts with, and its length.
fn next_token(source: &ScriptText, rest: &str, start: usize) -> Result<(TokenKind, usize)> {
    let error = |message: String, length: usize| source.error(message, &(start..start + length));
    let first = rest.chars().next().expect("the line goes on");
    for (spellings, advice) in FOREIGN_SYNTAX {
        if let Some(spelling) = spellings.iter().find(|spelling| rest.starts_with(**spelling)) {
            return Err(
                error(format!("the rules have no `{spelling}`"), spelling.len()).hint(advice)
            );
        }
    }
    if first == '\'' || first == '"' {
        let Some(length) = rest[1..].find(first) else {
            return Err(error("this quote is never closed".into(), 1));
        };
        return Ok((TokenKind::Str(rest[1..=length].to_owned()), length + 2));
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
    if is_identifier_char(first) {
        let length = rest.find(|c: char| !is_identifier_char(c) || c == '²').unwrap_or(rest.len());
        return Ok((TokenKind::Identifier(rest[..length].to_lowercase()), length));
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
