//! What the parsers of formulas and of statements share: the tokens, and what names mean.

use std::collections::HashMap;

use strum::VariantNames;

use super::ast::{Assignable, ExprKind, Expression, SeatKeyword, Span};
use super::heap::Heap;
use super::lex::{ScriptText, Token, TokenKind, tokenize};
use crate::base::error::{Error, Result};
use crate::base::text::{closest_match, suggest, truncate_text};

/// Of brackets, operators and blocks within each other. It keeps every walk of the tree on the stack.
pub const MAX_NESTING: usize = 100;

const MAX_CHARACTERS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Constant(usize),
    Variable(Assignable),
    Counter(usize),
}

/// The names that a game file declares, and the values that it spells.
#[derive(Debug, Default)]
pub struct SymbolTable {
    pub names: HashMap<String, Binding>,
    pub heap: Heap,
    /// The named ends, as the rules come to them.
    pub end_names: Vec<String>,
    pub local_count: usize,
    pub has_terminator: bool,
}

pub struct Parser<'a> {
    pub source: &'a ScriptText,
    pub symbols: &'a mut SymbolTable,
    tokens: Vec<Token>,
    position: usize,
    nesting: usize,
    /// The locals in reach, innermost last; and those whose blocks have ended.
    pub scope: Vec<(String, usize)>,
    pub out_of_scope: Vec<String>,
    /// Rules, and not a formula that is worked out before the game.
    pub is_rules: bool,
    pub is_in_while: bool,
}

impl<'a> Parser<'a> {
    pub fn new(
        source: &'a ScriptText,
        symbols: &'a mut SymbolTable,
        is_rules: bool,
    ) -> Result<Self> {
        if source.text.chars().count() > MAX_CHARACTERS {
            return Err(
                Error::input("this is over the limit of 100,000 characters").at(&source.origin)
            );
        }
        let mut tokens = tokenize(source)?;
        if !is_rules {
            tokens.retain(|token| !matches!(token.kind, TokenKind::LineStart(_)));
        }
        let (scope, out_of_scope) = (Vec::new(), Vec::new());
        Ok(Self {
            source,
            symbols,
            tokens,
            position: 0,
            nesting: 0,
            scope,
            out_of_scope,
            is_rules,
            is_in_while: false,
        })
    }

    pub fn peek(&self) -> &TokenKind {
        self.peek_nth(0)
    }

    pub fn peek_nth(&self, offset: usize) -> &TokenKind {
        &self.tokens[(self.position + offset).min(self.tokens.len() - 1)].kind
    }

    pub fn span(&self) -> Span {
        self.tokens[self.position].span.clone()
    }

    pub fn last_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span.clone()
    }

    pub fn advance(&mut self) {
        self.position = (self.position + 1).min(self.tokens.len() - 1);
    }

    /// Whether the token so far ahead is this symbol or name.
    pub fn nth_is(&self, offset: usize, text: &str) -> bool {
        match self.peek_nth(offset) {
            TokenKind::Symbol(symbol) => *symbol == text,
            TokenKind::Identifier(name) => name == text,
            _ => false,
        }
    }

    pub fn accept(&mut self, text: &str) -> bool {
        let is_next = self.nth_is(0, text);
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.accept(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.peek(), TokenKind::LineStart(_) | TokenKind::Eof)
    }

    pub fn error(&self, message: impl Into<String>, span: &Span) -> Error {
        self.source.error(message, span)
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        if self.is_at_line_end() {
            let what = if self.is_rules { "line" } else { "formula" };
            return self.error(
                format!("the {what} ends where {expected} should follow"),
                &self.last_span(),
            );
        }
        let found = truncate_text(&self.source.text[self.span()], 40);
        let error = self.error(format!("expected {expected}, not `{found}`"), &self.span());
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
        if self.nesting > MAX_NESTING {
            return Err(self.nesting_error());
        }
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// An expression that reaches from `start` to the last token.
    pub fn node(
        &self,
        kind: ExprKind,
        operands: Vec<Expression>,
        start: usize,
    ) -> Result<Expression> {
        let node = Expression::new(kind, operands, start..self.last_span().end);
        if node.height > MAX_NESTING { Err(self.nesting_error()) } else { Ok(node) }
    }

    fn nesting_error(&self) -> Error {
        let message = format!("brackets, operators and blocks may lie at most {MAX_NESTING} deep");
        self.error(message, &self.last_span()).hint("name the parts with `let`")
    }

    pub fn lookup(&self, name: &str) -> Option<Binding> {
        match self.scope.iter().rfind(|(known, _)| known == name) {
            Some((_, local)) => Some(Binding::Variable(Assignable::Local(*local))),
            None => self.symbols.names.get(name).copied(),
        }
    }

    /// `more` are the other words that could stand here.
    pub fn unknown_name_error(&self, name: &str, span: &Span, keywords: &[&str]) -> Error {
        let error = self.error(format!("there is no `{}`", truncate_text(name, 40)), span);
        let mut known: Vec<&str> = self.symbols.names.keys().map(String::as_str).collect();
        known.extend(self.scope.iter().map(|(name, _)| name.as_str()));
        if self.is_rules {
            known.extend(SeatKeyword::VARIANTS);
        }
        known.extend(keywords);
        known.sort_unstable();
        let is_string = self.symbols.heap.strings().iter().any(|word| word.to_lowercase() == name);
        let faces = name.strip_prefix('d').and_then(|faces| faces.parse::<u32>().ok());
        error.hint(match faces {
            _ if self.out_of_scope.iter().any(|ended| ended == name) => {
                format!("a `let` lasts to the end of its block: write `let {name} = …` before that block")
            }
            _ if is_string => format!("a word goes in quotes: '{name}'"),
            Some(faces) => format!("a die is thrown with `roll({faces})`"),
            None if name == "roll" => "say how many faces the die has: `roll(6)`".into(),
            None if ["player", "self", "this", "my", "shared"].contains(&name) => {
                "write the name alone: `score` is the mover's, and `next.score` the next seat's".into()
            }
            None if name.parse::<SeatKeyword>().is_ok() => {
                "every seat starts alike: tell them apart in the rules, with `me`".into()
            }
            None if closest_match(name, &known).is_some() => suggest(name, &known),
            None if self.is_rules => {
                format!("give it a first value in [player] or [shared], or write `let {name} = …`")
            }
            None => format!(
                "text here is a formula of the tables and the parameters above; a word takes quotes \
                 within the quotes: \"'{name}'\""
            ),
        })
    }
}
