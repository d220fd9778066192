//! The expression parser, which builds a syntax tree by precedence climbing. The caller resolves
//! the names.

use super::lex::{Dialect, ScriptText, Span, Token, TokenKind, is_keyword, tokenize};
use super::operation::{COMPARISON, INFIX, Operation, POWER, PREFIX, functions};
use crate::base::error::{Error, Result};
use crate::base::text::{format_integer, suggest, truncate_text};
use crate::input::number::{COMMA_HINT, has_comma_in_number};
use crate::input::numeral::Numeral;

/// The maximum nesting depth of brackets, operators and blocks in a game file, so that recursion
/// over the tree cannot overflow the stack. A formula is too short to need this limit.
const MAX_NESTING: usize = 100;

const MAX_FORMULA_CHARACTERS: usize = 1000;
const MAX_GAME_CHARACTERS: usize = 100_000;

#[derive(Debug)]
pub enum SyntaxKind {
    Number(Numeral),
    Str(String),
    Bool(bool),
    None,
    /// An identifier. All names in the tree are in lower case.
    Name(String),
    /// `operand.name`.
    Field(String),
    /// A function call, which [`Parser::function`] resolves.
    Call(String),
    Operator(Operation),
}

#[derive(Debug)]
pub struct Syntax {
    pub kind: SyntaxKind,
    pub operands: Vec<Syntax>,
    /// The span of the whole expression.
    pub span: Span,
    /// The span of the node's own operator, name or literal.
    pub token: Span,
    /// The height of this subtree, where a leaf has height 1.
    height: usize,
}

/// The parser's state. The token cursor is public, so that the statement parser can share it.
pub struct Parser<'a> {
    pub source: &'a ScriptText,
    pub dialect: Dialect,
    tokens: Vec<Token>,
    position: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a ScriptText, dialect: Dialect) -> Result<Self> {
        let limit = if dialect.is_game() { MAX_GAME_CHARACTERS } else { MAX_FORMULA_CHARACTERS };
        if source.text.chars().count() > limit {
            let message = format!("this is over the limit of {} characters", format_integer(limit));
            return Err(Error::input(message).at(&source.origin));
        }
        Ok(Self { source, dialect, tokens: tokenize(source, dialect)?, position: 0, nesting: 0 })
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

    /// Whether the token `offset` positions ahead is the symbol or identifier `text`.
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
            let what = if self.dialect == Dialect::GameRules { "line" } else { "formula" };
            let message = format!("the {what} ends where {expected} should follow");
            return self.error(message, &self.last_span());
        }
        let found = truncate_text(&self.source.text[self.span()], 40);
        let error = self.error(format!("expected {expected}, not `{found}`"), &self.span());
        let hint = match (found.to_lowercase().as_str(), self.dialect.is_game()) {
            ("=" | "is", false) => "compare with `==`",
            (",", false) if has_comma_in_number(&self.source.text) => COMMA_HINT,
            ("=" | "is", true) => "compare with `==`; one `=` assigns",
            ("then" | "do", true) => "a block starts with `:`",
            ("to", true) => "a range is written `1..6`",
            ("if", true) => "write `if condition: statement`, or `if(condition, a, b)` for a value",
            (",", true) => "a list goes in square brackets, and a decimal takes a point: [1, 2.5]",
            _ => return error,
        };
        error.hint(hint)
    }

    /// Enters one level of nesting, until the matching [`Self::leave`]. Fails at the depth limit.
    pub fn enter(&mut self) -> Result<()> {
        self.nesting += 1;
        self.check_depth(self.nesting)
    }

    pub fn leave(&mut self) {
        self.nesting -= 1;
    }

    fn check_depth(&self, depth: usize) -> Result<()> {
        if depth <= MAX_NESTING || !self.dialect.is_game() {
            return Ok(());
        }
        let message =
            format!("brackets, operators and blocks may be nested at most {MAX_NESTING} deep");
        Err(self.error(message, &self.last_span()).hint("name the parts with `let`"))
    }

    /// Builds a node that spans from `start` to the end of the last consumed token.
    fn node(
        &self,
        kind: SyntaxKind,
        operands: Vec<Syntax>,
        start: usize,
        token: Span,
    ) -> Result<Syntax> {
        let height = 1 + operands.iter().map(|operand| operand.height).max().unwrap_or(0);
        self.check_depth(height)?;
        Ok(Syntax { kind, operands, span: start..self.last_span().end, token, height })
    }

    /// Parses an expression that must reach the end of the line or input.
    pub fn complete_expression(&mut self) -> Result<Syntax> {
        let syntax = self.expression()?;
        if self.is_at_line_end() { Ok(syntax) } else { Err(self.unexpected("an operator")) }
    }

    pub fn expression(&mut self) -> Result<Syntax> {
        self.binary_expression(0)
    }

    /// Parses an expression whose binary operators all have at least `min_precedence`.
    fn binary_expression(&mut self, min_precedence: u8) -> Result<Syntax> {
        let start = self.span().start;
        self.enter()?;
        let mut left = self.operand()?;
        self.leave();
        let mut has_compared = false;
        while let Some((precedence, operation)) = self.next_infix()
            && precedence >= min_precedence
        {
            if has_compared && precedence == COMPARISON {
                let range = if self.dialect.is_game() { ", or write `x in 1..6`" } else { "" };
                let error = self.error("comparisons cannot be chained", &self.span());
                return Err(error.hint(format!("join them with `and`{range}")));
            }
            has_compared = precedence == COMPARISON;
            left = self.infix(left, start, precedence, operation)?;
        }
        Ok(left)
    }

    fn next_infix(&self) -> Option<(u8, Operation)> {
        let &(_, precedence, operation) = INFIX.iter().find(|it| self.nth_is(0, it.0))?;
        (operation != Operation::In || self.dialect.is_game()).then_some((precedence, operation))
    }

    /// Parses the next infix operator and its right operand. Only `**` is right-associative.
    fn infix(
        &mut self,
        left: Syntax,
        start: usize,
        precedence: u8,
        mut operation: Operation,
    ) -> Result<Syntax> {
        let (token, is_negated) = (self.span(), self.nth_is(0, "not"));
        self.advance();
        if is_negated {
            self.expect("in")?;
        }
        self.enter()?;
        let right = self.binary_expression(precedence + u8::from(precedence != POWER))?;
        self.leave();
        let mut operands = vec![left];
        if let (Operation::In, SyntaxKind::Operator(Operation::Range)) = (operation, &right.kind) {
            operation = Operation::Between;
            operands.extend(right.operands);
        } else {
            operands.push(right);
        }
        let node = self.node(SyntaxKind::Operator(operation), operands, start, token.clone())?;
        if is_negated {
            return self.node(SyntaxKind::Operator(Operation::Not), vec![node], start, token);
        }
        Ok(node)
    }

    fn operand(&mut self) -> Result<Syntax> {
        let token = self.span();
        match PREFIX.into_iter().find(|(_, operation)| self.accept(operation.name())) {
            Some((precedence, operation)) => {
                let operand = self.binary_expression(precedence)?;
                self.node(SyntaxKind::Operator(operation), vec![operand], token.start, token)
            }
            None if self.dialect.is_game() => self.postfix_expression(),
            None => self.primary(),
        }
    }

    /// Parses a primary expression, followed by any number of `[index]` and `.field` suffixes.
    pub fn postfix_expression(&mut self) -> Result<Syntax> {
        let start = self.span().start;
        let mut value = self.primary()?;
        loop {
            let token = self.span();
            if self.accept("[") {
                let operands = vec![value, self.expression()?];
                self.expect("]")?;
                value =
                    self.node(SyntaxKind::Operator(Operation::Index), operands, start, token)?;
            } else if self.accept(".") {
                let TokenKind::Identifier(name) = self.peek().clone() else {
                    return Err(self.unexpected("a name from [player]"));
                };
                self.advance();
                value = self.node(SyntaxKind::Field(name), vec![value], start, self.last_span())?;
            } else {
                return Ok(value);
            }
        }
    }

    fn primary(&mut self) -> Result<Syntax> {
        let token = self.span();
        if self.accept("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let kind = self.primary_kind().ok_or_else(|| self.unexpected("a value"))?;
        self.advance();
        let operands = match kind {
            SyntaxKind::Operator(Operation::List) => self.operands("]")?,
            SyntaxKind::Call(_) => self.expect("(").and_then(|()| self.operands(")"))?,
            _ => Vec::new(),
        };
        self.node(kind, operands, token.start, token)
    }

    /// Returns the kind of primary expression that the next token starts, if any.
    fn primary_kind(&self) -> Option<SyntaxKind> {
        let is_game = self.dialect.is_game();
        Some(match self.peek() {
            TokenKind::Symbol("[") if is_game => SyntaxKind::Operator(Operation::List),
            TokenKind::Number(numeral) => SyntaxKind::Number(numeral.clone()),
            TokenKind::Str(string) => SyntaxKind::Str(string.clone()),
            TokenKind::Identifier(name) => match (name.as_str(), self.nth_is(1, "(")) {
                ("true" | "false", _) => SyntaxKind::Bool(name == "true"),
                ("none", _) => SyntaxKind::None,
                ("if", true) => SyntaxKind::Call(name.clone()),
                _ if is_game && is_keyword(name) => return None,
                (_, true) => SyntaxKind::Call(name.clone()),
                (_, false) => SyntaxKind::Name(name.clone()),
            },
            _ => return None,
        })
    }

    fn operands(&mut self, close: &str) -> Result<Vec<Syntax>> {
        let mut operands: Vec<Syntax> = Vec::new();
        while !self.accept(close) {
            operands.push(self.expression()?);
            if !self.accept(",") && !self.nth_is(0, close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(operands)
    }

    /// Looks up a called function and checks its arity. If the name is unknown, `hint` overrides
    /// the default spelling suggestion.
    pub fn function(&self, name: &str, call: &Syntax, hint: Option<String>) -> Result<Operation> {
        let Some(function) = functions(self.dialect).find(|it| it.operation.name() == name) else {
            let names: Vec<&str> = functions(self.dialect).map(|it| it.operation.name()).collect();
            let error = self.error(format!("there is no function `{name}`"), &call.token);
            return Err(error.hint(hint.unwrap_or_else(|| suggest(name, &names))));
        };
        if function.arity.contains(&call.operands.len()) {
            return Ok(function.operation);
        }
        let error = self.error(format!("`{name}` is written `{}`", function.usage), &call.token);
        let has_comma = !self.dialect.is_game() && has_comma_in_number(&self.source.text);
        Err(if has_comma { error.hint(COMMA_HINT) } else { error })
    }

    /// The error for a numeric literal that the caller's number type cannot represent.
    pub fn number_error(&self, number: &Syntax) -> Error {
        let written = truncate_text(&self.source.text[number.token.clone()], 40);
        self.error(format!("`{written}` is outside the supported range of numbers"), &number.token)
    }
}
