//! The lexer for formulas and game files. It also recognises operators from other languages, and
//! suggests the equivalent.

use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::input::numeral::Numeral;
use crate::input::typography::typography_hint;

/// A byte range in the parsed string.
pub type Span = Range<usize>;

/// Each dialect's grammar extends that of the previous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A formula in an experiment or a command-line flag.
    Formula,
    /// A value in a game file, which adds lists, ranges, fields and comments.
    GameValue,
    /// The rules of a game file, in which line breaks and indentation are significant.
    GameRules,
}

impl Dialect {
    pub fn is_game(self) -> bool {
        self != Self::Formula
    }
}

/// The reserved words of game files. Other keywords, such as `win`, are contextual, so a game may
/// use them as names.
const KEYWORDS: [&str; 12] =
    ["and", "or", "not", "in", "true", "false", "none", "let", "if", "else", "for", "while"];

/// Each symbol precedes its own prefixes, so the first match is the longest.
const SYMBOLS: [&str; 26] = [
    "**", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "..", "+", "-", "*", "/", "%", "<", ">",
    "=", "(", ")", "[", "]", ",", ":", ";", ".",
];

/// Spellings from other languages, and what to write instead.
type Hints = [(&'static [&'static str], &'static str)];

const FOREIGN_SYNTAX: &Hints = &[
    (&["//"], "to divide and round down, write `floor(a / b)`"),
    (&["=>", "≥"], "write `>=`"),
    (&["=<", "≤"], "write `<=`"),
    (&["<>", "≠"], "write `!=`"),
    (&["&&", "||", "&", "|", "!"], "write `and`, `or` and `not`"),
    (&["^", "²"], "a power is written `**`"),
    (&["×"], "multiply with `*`"),
    (&["`"], "a string goes in straight quotes: 'word'"),
    (&["?"], "write `if(condition, a, b)`"),
];

const FOREIGN_TO_GAMES: &Hints = &[
    (&["//"], "a comment starts with `#`; to divide and round down, write `floor(a / b)`"),
    (&["/*"], "a comment starts with `#`"),
    (&["++"], "write `+= 1`"),
    (
        &["{", "}"],
        "a block is the rest of the line after `:`, or indented lines; a map goes in [tables]",
    ),
];

pub fn is_keyword(name: &str) -> bool {
    KEYWORDS.contains(&name)
}

pub fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The source of a script or formula, with the span of the string literal that it came from.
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
        // Escape sequences make the string differ from the file's text, so try to locate just the
        // line that contains the span.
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
    /// The name is converted to lower case.
    Identifier(String),
    Number(Numeral),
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

/// Splits the source into tokens, ending with `Eof`. A logical line continues while a bracket is
/// open.
pub fn tokenize(source: &ScriptText, dialect: Dialect) -> Result<Vec<Token>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut open_brackets: Vec<Span> = Vec::new();
    let mut line_start: usize = 0;
    for line in source.text.split_inclusive(|c| c == '\n' && dialect.is_game()) {
        let line_end = line_start + line.len();
        let mut at = line_start;
        loop {
            let rest = source.text[at..line_end].trim_start();
            if rest.is_empty() || (dialect.is_game() && rest.starts_with('#')) {
                break;
            }
            let start = line_end - rest.len();
            let (kind, length) = next_token(source, dialect, rest, start)?;
            let span = start..start + length;
            if dialect == Dialect::GameRules && at == line_start && open_brackets.is_empty() {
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

/// Returns the first token of `rest`, and its length in bytes.
fn next_token(
    source: &ScriptText,
    dialect: Dialect,
    rest: &str,
    start: usize,
) -> Result<(TokenKind, usize)> {
    let error = |message: String, length: usize| source.error(message, &(start..start + length));
    let foreign = |spelling: &str, length: usize| {
        let subject = if dialect.is_game() { "the rules have" } else { "a formula has" };
        error(format!("{subject} no `{spelling}`"), length)
    };
    let first = rest.chars().next().expect("the rest of the line is not empty");
    if let Some(hint) = typography_hint(first) {
        return Err(foreign(&first.to_string(), first.len_utf8()).hint(hint));
    }
    let symbol = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol));
    let own_hints = if dialect.is_game() { FOREIGN_TO_GAMES } else { &[] };
    for (spellings, hint) in own_hints.iter().chain(FOREIGN_SYNTAX) {
        // The longest match wins, so `!=` is not reported as `!`.
        let is_next = |it: &&&str| rest.starts_with(**it) && it.len() > symbol.map_or(0, str::len);
        if let Some(spelling) = spellings.iter().find(is_next) {
            return Err(foreign(spelling, spelling.len()).hint(*hint));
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
        let Some(numeral) = Numeral::scan(digits) else {
            let error = error(format!("`{digits}` is not a number"), digits.len());
            return Err(if dialect.is_game() { with_dice_hint(error, digits) } else { error });
        };
        return Ok((TokenKind::Number(numeral), digits.len()));
    }
    if is_identifier_char(first) {
        // A column may be called `r²`, but in the rules that is meant as a power.
        let ends_name = |c: char| !is_identifier_char(c) || (c == '²' && dialect.is_game());
        let length = rest.find(ends_name).unwrap_or(rest.len());
        return Ok((TokenKind::Identifier(rest[..length].to_lowercase()), length));
    }
    match symbol {
        Some("..") if !dialect.is_game() => {
            Err(error("the ends of a range must be numbers".into(), 2).hint(
                "for a step, write { from = 3, to = 9, step = 2 }; `where` can cut a range short",
            ))
        }
        Some(symbol) => Ok((TokenKind::Symbol(symbol), symbol.len())),
        None => Err(foreign(&first.escape_debug().to_string(), first.len_utf8())),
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

fn with_dice_hint(error: Error, digits: &str) -> Error {
    match digits.to_lowercase().split_once('d') {
        Some((dice, faces)) if faces.parse::<u32>().is_ok() => {
            error.hint(format!("for the sum of the dice, write `sum(roll({faces}, {dice}))`"))
        }
        _ => error,
    }
}
