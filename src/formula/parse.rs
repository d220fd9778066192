//! Text → terms, by precedence climbing.

use std::ops::Range;

use super::{Operand, RESERVED, Term};
use crate::base::error::{Error, Result};
use crate::base::number::{COMMA_HINT, Number, has_comma_in_number};
use crate::base::source::Place;
use crate::base::words::suggest;

const FUNCTIONS: &[&str] = RESERVED.split_at(7).0;

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 7;
const POWER: u8 = 8;

/// With their precedence. An operator comes before any that it starts with.
const OPERATORS: [(&str, u8); 14] = [
    ("or", 1),
    ("and", 2),
    ("==", COMPARISON),
    ("!=", COMPARISON),
    ("<=", COMPARISON),
    (">=", COMPARISON),
    ("<", COMPARISON),
    (">", COMPARISON),
    ("+", 5),
    ("-", 5),
    ("**", POWER),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];

pub fn parse(text: &str, place: &Place) -> Result<(Term, Vec<(String, Place)>)> {
    let mut parser = Parser { text, place, at: 0, names: Vec::new() };
    let root = parser.expression(0)?;
    if parser.rest().is_empty() {
        Ok((root, parser.names))
    } else {
        Err(parser.unexpected("an operator"))
    }
}

struct Parser<'a> {
    text: &'a str,
    place: &'a Place,
    at: usize,
    names: Vec<(String, Place)>,
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Parser<'a> {
    /// Skips spaces first.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn comes_next(&mut self, token: &str) -> bool {
        let rest = self.rest();
        rest.get(..token.len()).is_some_and(|start| start.eq_ignore_ascii_case(token))
            && !(token.starts_with(is_name_part) && rest[token.len()..].starts_with(is_name_part))
    }

    fn accept(&mut self, token: &str) -> Option<Range<usize>> {
        self.comes_next(token).then(|| self.take(token.len()))
    }

    fn take(&mut self, length: usize) -> Range<usize> {
        self.at += length;
        self.at - length..self.at
    }

    fn error(&self, message: impl Into<String>, span: Range<usize>) -> Error {
        Error::input(message).at(&self.place.within(self.text, span))
    }

    fn unexpected(&mut self, wanted: &str) -> Error {
        let Some(found) = self.rest().chars().next() else {
            return self.error(
                format!("the formula ends where {wanted} should follow"),
                0..self.text.len(),
            );
        };
        let error = self.error(
            format!("expected {wanted} in the formula, not `{found}`"),
            self.at..self.at + found.len_utf8(),
        );
        match found {
            '^' | '²' => error.hint("a power is written `**`"),
            '&' | '|' | '!' => error.hint("write `and`, `or` and `not`"),
            '=' => error.hint("compare with `==`"),
            '“' | '”' | '‘' | '’' | '„' => {
                error.hint("these are curly quotes: type straight ones")
            }
            '–' | '—' | '−' => error.hint("this is a typographic dash: type a plain one (-)"),
            ',' if has_comma_in_number(self.text) => error.hint(COMMA_HINT),
            _ if self.text.contains("..") => {
                error.hint("the ends of a range must be numbers; use `where` to cut it short")
            }
            _ => error,
        }
    }

    fn expression(&mut self, least: u8) -> Result<Term> {
        let mut left = self.operand()?;
        let mut has_compared = false;
        while let Some((name, precedence)) =
            OPERATORS.into_iter().find(|(name, _)| self.comes_next(name))
        {
            if precedence < least {
                break;
            }
            let span = self.take(name.len());
            if has_compared && precedence == COMPARISON {
                return Err(self
                    .error("comparisons cannot be chained", span)
                    .hint("join them with `and`"));
            }
            has_compared = precedence == COMPARISON;
            let right = self.expression(precedence + u8::from(precedence != POWER))?;
            left = Term::Apply(name, span, vec![left, right]);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Term> {
        for (name, precedence) in [("not", NOT), ("-", SIGN), ("+", SIGN)] {
            if let Some(span) = self.accept(name) {
                return Ok(Term::Apply(name, span, vec![self.expression(precedence)?]));
            }
        }
        if self.accept("(").is_some() {
            let inner = self.expression(0)?;
            return self.close().map(|()| inner);
        }
        let rest = self.rest();
        match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => {
                let length = rest[1..].find(quote).ok_or_else(|| {
                    self.error("this quote is never closed", self.at..self.at + 1)
                })?;
                self.take(length + 2);
                Ok(Term::Constant(Operand::Text(rest[1..=length].to_owned())))
            }
            Some('0'..='9' | '.') => self.number(rest),
            Some(first) if is_name_part(first) => {
                let span = self.take(rest.find(|c: char| !is_name_part(c)).unwrap_or(rest.len()));
                self.word(span)
            }
            _ => Err(self.unexpected("a number or a name")),
        }
    }

    fn close(&mut self) -> Result<()> {
        self.accept(")").map(drop).ok_or_else(|| self.unexpected("`)`"))
    }

    fn number(&mut self, rest: &str) -> Result<Term> {
        let is_part = |(at, c): &(usize, char)| {
            is_name_part(*c)
                || *c == '.'
                || ("+-".contains(*c) && rest[..*at].ends_with(['e', 'E']))
        };
        let span = self
            .take(rest.char_indices().find(|next| !is_part(next)).map_or(rest.len(), |(at, _)| at));
        let digits = &self.text[span.clone()];
        match Number::parse(digits) {
            Some(number) => Ok(Term::Constant(Operand::Number(number.real()))),
            None if digits.contains("..") => Err(self
                .error("the ends of a range must be numbers", span)
                .hint("for a step, write { from = 3, to = 9, step = 2 }; `where` can cut a range short")),
            None => Err(self.error(format!("`{digits}` is not a number"), span)),
        }
    }

    fn word(&mut self, span: Range<usize>) -> Result<Term> {
        let word = self.text[span.clone()].to_lowercase();
        if self.accept("(").is_some() {
            return self.call(&word, span);
        }
        Ok(match word.as_str() {
            "true" | "false" => Term::Constant(Operand::Flag(word == "true")),
            "none" => Term::Constant(Operand::Missing),
            _ => Term::Name(self.names.iter().position(|(name, _)| *name == word).unwrap_or_else(
                || {
                    self.names.push((word, self.place.within(self.text, span)));
                    self.names.len() - 1
                },
            )),
        })
    }

    fn call(&mut self, word: &str, span: Range<usize>) -> Result<Term> {
        let Some(name) = FUNCTIONS.iter().copied().find(|name| *name == word) else {
            return Err(self
                .error(format!("there is no function `{word}`"), span)
                .hint(suggest(word, FUNCTIONS)));
        };
        let mut arguments: Vec<Term> = vec![self.expression(0)?];
        while self.accept(",").is_some() {
            arguments.push(self.expression(0)?);
        }
        self.close()?;
        if arguments.len() > 1 && !matches!(name, "min" | "max") {
            let error = self.error(format!("`{name}` takes one number"), span);
            return Err(if has_comma_in_number(self.text) {
                error.hint(COMMA_HINT)
            } else {
                error
            });
        }
        Ok(Term::Apply(name, span, arguments))
    }
}
