//! Text → terms, by precedence climbing.

use std::ops::Range;

use strum::VariantArray;

use super::ast::{Expr, Operand};
use super::operator::{Operator, Precedence};
use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::base::text::suggest;
use crate::input::number::{COMMA_HINT, Number, has_comma_in_number};

pub fn parse(text: &str, span: &SourceSpan) -> Result<(Expr, Vec<(String, SourceSpan)>)> {
    let mut parser = Parser { text, span, position: 0, names: Vec::new() };
    let root = parser.expression(Precedence::Or)?;
    if parser.rest().is_empty() {
        Ok((root, parser.names))
    } else {
        Err(parser.unexpected("an operator"))
    }
}

struct Parser<'a> {
    text: &'a str,
    span: &'a SourceSpan,
    position: usize,
    names: Vec<(String, SourceSpan)>,
}

pub fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Parser<'a> {
    /// Skips spaces first.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.position..].trim_start();
        self.position = self.text.len() - rest.len();
        rest
    }

    fn next_is(&mut self, token: &str) -> bool {
        let rest = self.rest();
        rest.get(..token.len()).is_some_and(|start| start.eq_ignore_ascii_case(token))
            && !(token.starts_with(is_identifier_char)
                && rest[token.len()..].starts_with(is_identifier_char))
    }

    fn accept(&mut self, token: &str) -> Option<Range<usize>> {
        self.next_is(token).then(|| self.take(token.len()))
    }

    fn take(&mut self, length: usize) -> Range<usize> {
        self.position += length;
        self.position - length..self.position
    }

    fn error(&self, message: impl Into<String>, range: Range<usize>) -> Error {
        Error::input(message).at(&self.span.subspan(self.text, range))
    }

    fn unexpected(&mut self, expected: &str) -> Error {
        let Some(found) = self.rest().chars().next() else {
            return self.error(
                format!("the formula ends where {expected} should follow"),
                0..self.text.len(),
            );
        };
        let error = self.error(
            format!("expected {expected} in the formula, not `{found}`"),
            self.position..self.position + found.len_utf8(),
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

    /// Reads operands and the operators between them that bind at least as tightly as `least`.
    fn expression(&mut self, min_precedence: Precedence) -> Result<Expr> {
        let mut left = self.operand()?;
        let mut has_compared = false;
        while let Some((operator, (precedence, right_precedence))) = self.next_infix() {
            if precedence < min_precedence {
                break;
            }
            let range = self.take(operator.symbol().len());
            if has_compared && operator.is_comparison() {
                let error = self.error("comparisons cannot be chained", range);
                return Err(error.hint("join them with `and`"));
            }
            has_compared = operator.is_comparison();
            left = Expr::Apply(operator, range, vec![left, self.expression(right_precedence)?]);
        }
        Ok(left)
    }

    /// An operator is declared before any that it starts with, so `**` is found before `*`.
    fn next_infix(&mut self) -> Option<(Operator, (Precedence, Precedence))> {
        for operator in Operator::VARIANTS {
            if let Some(precedences) = operator.infix_precedence()
                && self.next_is(operator.symbol())
            {
                return Some((*operator, precedences));
            }
        }
        None
    }

    fn operand(&mut self) -> Result<Expr> {
        for operator in [Operator::Not, Operator::Minus, Operator::Plus] {
            if let Some(range) = self.accept(operator.symbol()) {
                let min_precedence =
                    if operator.is_logical() { Precedence::Not } else { Precedence::Sign };
                return Ok(Expr::Apply(operator, range, vec![self.expression(min_precedence)?]));
            }
        }
        if self.accept("(").is_some() {
            let inner = self.expression(Precedence::Or)?;
            self.expect_close_paren()?;
            return Ok(inner);
        }
        let rest = self.rest();
        match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => {
                let length = rest[1..].find(quote).ok_or_else(|| {
                    self.error("this quote is never closed", self.position..self.position + 1)
                })?;
                self.take(length + 2);
                Ok(Expr::Constant(Operand::Text(rest[1..=length].to_owned())))
            }
            Some('0'..='9' | '.') => self.number(rest),
            Some(first) if is_identifier_char(first) => {
                let range =
                    self.take(rest.find(|c: char| !is_identifier_char(c)).unwrap_or(rest.len()));
                self.identifier(range)
            }
            _ => Err(self.unexpected("a number or a name")),
        }
    }

    fn expect_close_paren(&mut self) -> Result<()> {
        match self.accept(")") {
            Some(_) => Ok(()),
            None => Err(self.unexpected("`)`")),
        }
    }

    fn number(&mut self, rest: &str) -> Result<Expr> {
        let is_part = |(at, c): &(usize, char)| {
            is_identifier_char(*c)
                || *c == '.'
                || ("+-".contains(*c) && rest[..*at].ends_with(['e', 'E']))
        };
        let range = self
            .take(rest.char_indices().find(|next| !is_part(next)).map_or(rest.len(), |(at, _)| at));
        let digits = &self.text[range.clone()];
        match Number::parse(digits) {
            Some(number) => Ok(Expr::Constant(Operand::Number(number.to_f64()))),
            None if digits.contains("..") => Err(self
                .error("the ends of a range must be numbers", range)
                .hint("for a step, write { from = 3, to = 9, step = 2 }; `where` can cut a range short")),
            None => Err(self.error(format!("`{digits}` is not a number"), range)),
        }
    }

    fn identifier(&mut self, range: Range<usize>) -> Result<Expr> {
        let word = self.text[range.clone()].to_lowercase();
        if self.accept("(").is_some() {
            return self.call(&word, range);
        }
        Ok(match word.as_str() {
            "true" | "false" => Expr::Constant(Operand::Bool(word == "true")),
            "none" => Expr::Constant(Operand::Missing),
            _ => Expr::Variable(self.intern_name(word, range)),
        })
    }

    fn intern_name(&mut self, word: String, range: Range<usize>) -> usize {
        if let Some(index) = self.names.iter().position(|(name, _)| *name == word) {
            return index;
        }
        self.names.push((word, self.span.subspan(self.text, range)));
        self.names.len() - 1
    }

    fn call(&mut self, name: &str, range: Range<usize>) -> Result<Expr> {
        let Some(function) = Operator::functions().find(|function| function.symbol() == name)
        else {
            let names: Vec<&str> = Operator::functions().map(Operator::symbol).collect();
            let error = self.error(format!("there is no function `{name}`"), range);
            return Err(error.hint(suggest(name, &names)));
        };
        let mut arguments: Vec<Expr> = vec![self.expression(Precedence::Or)?];
        while self.accept(",").is_some() {
            arguments.push(self.expression(Precedence::Or)?);
        }
        self.expect_close_paren()?;
        let expected = match (function, arguments.len()) {
            (Operator::Min | Operator::Max, _) | (Operator::If, 3) => None,
            (Operator::If, _) => Some("a condition and two values: if(size > 5, 1, 2)"),
            (_, count) => (count > 1).then_some("one number"),
        };
        if let Some(expected) = expected {
            let error = self.error(format!("`{name}` takes {expected}"), range);
            return Err(if has_comma_in_number(self.text) {
                error.hint(COMMA_HINT)
            } else {
                error
            });
        }
        Ok(Expr::Apply(function, range, arguments))
    }
}
