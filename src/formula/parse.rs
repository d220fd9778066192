//! Text → terms, by precedence climbing.

use std::ops::Range;

use strum::VariantArray;

use super::operator::{Operator, Precedence};
use super::term::{Operand, Term};
use crate::base::error::{Error, Result};
use crate::base::number::{COMMA_HINT, Number, has_comma_in_number};
use crate::base::source::Place;
use crate::base::words::suggest;

pub fn parse(text: &str, place: &Place) -> Result<(Term, Vec<(String, Place)>)> {
    let mut parser = Parser { text, place, at: 0, names: Vec::new() };
    let root = parser.expression(Precedence::Or)?;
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

pub fn is_name_part(c: char) -> bool {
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

    /// Reads operands and the operators between them that bind at least as tightly as `least`.
    fn expression(&mut self, least: Precedence) -> Result<Term> {
        let mut left = self.operand()?;
        let mut has_compared = false;
        while let Some((operator, (precedence, of_right))) = self.next_infix() {
            if precedence < least {
                break;
            }
            let span = self.take(operator.text().len());
            if has_compared && operator.is_comparison() {
                let error = self.error("comparisons cannot be chained", span);
                return Err(error.hint("join them with `and`"));
            }
            has_compared = operator.is_comparison();
            left = Term::Apply(operator, span, vec![left, self.expression(of_right)?]);
        }
        Ok(left)
    }

    /// An operator is declared before any that it starts with, so `**` is found before `*`.
    fn next_infix(&mut self) -> Option<(Operator, (Precedence, Precedence))> {
        for operator in Operator::VARIANTS {
            if let Some(precedences) = operator.infix()
                && self.comes_next(operator.text())
            {
                return Some((*operator, precedences));
            }
        }
        None
    }

    fn operand(&mut self) -> Result<Term> {
        for operator in [Operator::Not, Operator::Minus, Operator::Plus] {
            if let Some(span) = self.accept(operator.text()) {
                let least = if operator.is_logic() { Precedence::Not } else { Precedence::Sign };
                return Ok(Term::Apply(operator, span, vec![self.expression(least)?]));
            }
        }
        if self.accept("(").is_some() {
            let inner = self.expression(Precedence::Or)?;
            self.close()?;
            return Ok(inner);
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
        match self.accept(")") {
            Some(_) => Ok(()),
            None => Err(self.unexpected("`)`")),
        }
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
            _ => Term::Name(self.index_of_name(word, span)),
        })
    }

    fn index_of_name(&mut self, word: String, span: Range<usize>) -> usize {
        if let Some(index) = self.names.iter().position(|(name, _)| *name == word) {
            return index;
        }
        self.names.push((word, self.place.within(self.text, span)));
        self.names.len() - 1
    }

    fn call(&mut self, name: &str, span: Range<usize>) -> Result<Term> {
        let Some(function) = Operator::functions().find(|function| function.text() == name) else {
            let names: Vec<&str> = Operator::functions().map(Operator::text).collect();
            let error = self.error(format!("there is no function `{name}`"), span);
            return Err(error.hint(suggest(name, &names)));
        };
        let mut arguments: Vec<Term> = vec![self.expression(Precedence::Or)?];
        while self.accept(",").is_some() {
            arguments.push(self.expression(Precedence::Or)?);
        }
        self.close()?;
        let wanted = match (function, arguments.len()) {
            (Operator::Min | Operator::Max, _) | (Operator::If, 3) => None,
            (Operator::If, _) => Some("a condition and two values: if(size > 5, 1, 2)"),
            (_, count) => (count > 1).then_some("one number"),
        };
        if let Some(wanted) = wanted {
            let error = self.error(format!("`{name}` takes {wanted}"), span);
            return Err(if has_comma_in_number(self.text) {
                error.hint(COMMA_HINT)
            } else {
                error
            });
        }
        Ok(Term::Apply(function, span, arguments))
    }
}
