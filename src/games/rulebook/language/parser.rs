//! What the parsers of formulas and of statements share: the tokens, and what names mean.

use std::collections::HashMap;

use strum::VariantNames;

use super::heap::Heap;
use super::lex::{Text, Token, TokenKind, tokens};
use super::syntax::{Assignable, Expression, Form, SeatWord, Span};
use crate::base::error::{Error, Result};
use crate::base::words::{nearest, shorten, suggest};

/// Of brackets, operators and blocks within each other. It keeps every walk of the tree on the stack.
pub const MOST_NESTING: usize = 100;

const MOST_CHARACTERS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Constant(usize),
    Variable(Assignable),
    Counter(usize),
}

/// The names that a game file declares, and the values that it spells.
#[derive(Debug, Default)]
pub struct Vocabulary {
    pub names: HashMap<String, Meaning>,
    pub heap: Heap,
    /// The named ends, as the rules come to them.
    pub ends: Vec<String>,
    pub locals: usize,
    pub has_way_to_end: bool,
}

pub struct Parser<'a> {
    pub source: &'a Text,
    pub vocabulary: &'a mut Vocabulary,
    tokens: Vec<Token>,
    at: usize,
    nesting: usize,
    /// The locals in reach, innermost last; and those whose blocks have ended.
    pub scope: Vec<(String, usize)>,
    pub expired: Vec<String>,
    /// Rules, and not a formula that is worked out before the game.
    pub is_turn: bool,
    pub is_in_while: bool,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Text, vocabulary: &'a mut Vocabulary, is_turn: bool) -> Result<Self> {
        if source.text.chars().count() > MOST_CHARACTERS {
            return Err(
                Error::input("this is over the limit of 100,000 characters").at(&source.place)
            );
        }
        let mut tokens = tokens(source)?;
        if !is_turn {
            tokens.retain(|token| !matches!(token.kind, TokenKind::Line(_)));
        }
        let (scope, expired) = (Vec::new(), Vec::new());
        Ok(Self {
            source,
            vocabulary,
            tokens,
            at: 0,
            nesting: 0,
            scope,
            expired,
            is_turn,
            is_in_while: false,
        })
    }

    pub fn peek(&self) -> &TokenKind {
        self.ahead(0)
    }

    pub fn ahead(&self, tokens: usize) -> &TokenKind {
        &self.tokens[(self.at + tokens).min(self.tokens.len() - 1)].kind
    }

    pub fn span(&self) -> Span {
        self.tokens[self.at].span.clone()
    }

    pub fn last_span(&self) -> Span {
        self.tokens[self.at.saturating_sub(1)].span.clone()
    }

    pub fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    /// Whether the token so far ahead is this symbol or name.
    pub fn sees(&self, tokens: usize, text: &str) -> bool {
        match self.ahead(tokens) {
            TokenKind::Symbol(symbol) => *symbol == text,
            TokenKind::Name(name) => name == text,
            _ => false,
        }
    }

    pub fn accept(&mut self, text: &str) -> bool {
        let is_next = self.sees(0, text);
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.accept(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.peek(), TokenKind::Line(_) | TokenKind::End)
    }

    pub fn error(&self, message: impl Into<String>, span: &Span) -> Error {
        self.source.error(message, span)
    }

    pub fn unexpected(&self, wanted: &str) -> Error {
        if self.is_at_line_end() {
            let what = if self.is_turn { "line" } else { "formula" };
            return self
                .error(format!("the {what} ends where {wanted} should follow"), &self.last_span());
        }
        let found = shorten(&self.source.text[self.span()], 40);
        let error = self.error(format!("expected {wanted}, not `{found}`"), &self.span());
        match found.to_lowercase().as_str() {
            "=" | "is" => error.hint("compare with `==`; one `=` assigns"),
            "then" | "do" => error.hint("a block starts with `:`"),
            "to" => error.hint("a range is written `1..6`"),
            "if" => {
                error.hint("write `if condition: statement`, or `if(condition, a, b)` for a value")
            }
            "," => {
                error.hint("a list goes in square brackets, and a decimal takes a point: [1, 2.5]")
            }
            _ => error,
        }
    }

    /// Parses something that may hold more of its own kind.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nesting += 1;
        if self.nesting > MOST_NESTING {
            return Err(self.too_deep());
        }
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// An expression that reaches from `start` to the last token.
    pub fn node(&self, form: Form, operands: Vec<Expression>, start: usize) -> Result<Expression> {
        let node = Expression::new(form, operands, start..self.last_span().end);
        if node.height > MOST_NESTING { Err(self.too_deep()) } else { Ok(node) }
    }

    fn too_deep(&self) -> Error {
        let message = format!("brackets, operators and blocks may lie at most {MOST_NESTING} deep");
        self.error(message, &self.last_span()).hint("name the parts with `let`")
    }

    pub fn meaning(&self, name: &str) -> Option<Meaning> {
        match self.scope.iter().rfind(|(known, _)| known == name) {
            Some((_, local)) => Some(Meaning::Variable(Assignable::Local(*local))),
            None => self.vocabulary.names.get(name).copied(),
        }
    }

    /// `more` are the other words that could stand here.
    pub fn unknown(&self, name: &str, span: &Span, more: &[&str]) -> Error {
        let error = self.error(format!("there is no `{}`", shorten(name, 40)), span);
        let mut known: Vec<&str> = self.vocabulary.names.keys().map(String::as_str).collect();
        known.extend(self.scope.iter().map(|(name, _)| name.as_str()));
        if self.is_turn {
            known.extend(SeatWord::VARIANTS);
        }
        known.extend(more);
        known.sort_unstable();
        let is_word = self.vocabulary.heap.words().iter().any(|word| word.to_lowercase() == name);
        let faces = name.strip_prefix('d').and_then(|faces| faces.parse::<u32>().ok());
        error.hint(match faces {
            _ if self.expired.iter().any(|gone| gone == name) => {
                format!("a `let` lasts to the end of its block: write `let {name} = …` before that block")
            }
            _ if is_word => format!("a word goes in quotes: '{name}'"),
            Some(faces) => format!("a die is thrown with `roll({faces})`"),
            None if name == "roll" => "say how many faces the die has: `roll(6)`".into(),
            None if ["player", "self", "this", "my", "shared"].contains(&name) => {
                "write the name alone: `score` is the mover's, and `next.score` the next seat's".into()
            }
            None if name.parse::<SeatWord>().is_ok() => {
                "every seat starts alike: tell them apart in the rules, with `me`".into()
            }
            None if nearest(name, &known).is_some() => suggest(name, &known),
            None if self.is_turn => {
                format!("give it a first value in [player] or [shared], or write `let {name} = …`")
            }
            None => format!(
                "text here is a formula of the tables and the parameters above; a word takes quotes \
                 within the quotes: \"'{name}'\""
            ),
        })
    }
}
