//! Tokens → statements.

use super::ast::{Assignable, Block, ExprKind, Expression, SeatKeyword, Statement};
use super::lex::{ScriptText, TokenKind, is_reserved};
use super::operator::Operation;
use super::parser::{Binding, Parser, SymbolTable};
use crate::base::error::{Error, Result};

const ASSIGNMENTS: [(&str, Option<Operation>); 5] = [
    ("=", None),
    ("+=", Some(Operation::Add)),
    ("-=", Some(Operation::Subtract)),
    ("*=", Some(Operation::Multiply)),
    ("/=", Some(Operation::Divide)),
];

const STATEMENT_KEYWORDS: [&str; 9] =
    ["let", "if", "else", "for", "while", "win", "end", "again", "stop"];

/// Each is a pair of columns.
pub const MAX_NAMED_ENDS: usize = 64;

impl SymbolTable {
    pub fn parse_rules(&mut self, source: &ScriptText) -> Result<Block> {
        let mut parser = Parser::new(source, self, true)?;
        let TokenKind::LineStart(indent) = parser.peek().clone() else { return Ok(Vec::new()) };
        let block = parser.lines(&indent)?;
        match parser.peek() {
            TokenKind::Eof => Ok(block),
            _ => Err(parser.error("this line is indented less than the first", &parser.span())),
        }
    }
}

impl Parser<'_> {
    /// The lines from here on that have this indentation.
    fn lines(&mut self, indent: &str) -> Result<Block> {
        let mut block: Block = Vec::new();
        while let TokenKind::LineStart(line_indent) = self.peek() {
            if line_indent.len() < indent.len() && indent.starts_with(line_indent.as_str()) {
                break;
            }
            if line_indent != indent {
                return Err(self.indentation_error(line_indent, indent));
            }
            self.advance();
            self.rest_of_line(indent, true, &mut block)?;
            if !self.is_at_line_end() {
                return Err(self.stray_else());
            }
        }
        Ok(block)
    }

    fn indentation_error(&self, line_indent: &str, indent: &str) -> Error {
        if line_indent.starts_with(indent) {
            self.error("this line is indented, but lines up with no block", &self.span()).hint(
                "a block is either the rest of the line after `:`, or the lines below, indented alike",
            )
        } else {
            self.error("this line and its block mix tabs with spaces", &self.span())
                .hint("indent with only one of them")
        }
    }

    fn stray_else(&self) -> Error {
        self.error("this `else` belongs to no `if`", &self.span())
            .hint("it must come right after the block of an `if`, and line up with it")
    }

    /// Statements up to the line's end, or to an `else`. `is_first` says that they start the line.
    fn rest_of_line(&mut self, indent: &str, mut is_first: bool, block: &mut Block) -> Result<()> {
        loop {
            block.push(self.statement(indent, is_first)?);
            is_first = false;
            let is_separated = self.accept(";");
            if self.is_at_line_end() || self.nth_is(0, "else") {
                return Ok(());
            }
            if !is_separated {
                let error = self.unexpected("the end of the statement");
                return Err(match self.peek() {
                    TokenKind::Identifier(name) if name != "if" => {
                        error.hint("put `;` between statements")
                    }
                    _ => error,
                });
            }
        }
    }

    /// A `:` and its block, in which the locals from `outer` on last.
    fn body(&mut self, indent: &str, outer: usize) -> Result<Block> {
        self.expect(":")?;
        let block = self.nested(|parser| match parser.peek().clone() {
            TokenKind::LineStart(inner)
                if inner.len() > indent.len() && inner.starts_with(indent) =>
            {
                parser.lines(&inner)
            }
            TokenKind::LineStart(inner) if !indent.starts_with(&inner) => {
                Err(parser.indentation_error(&inner, indent))
            }
            TokenKind::LineStart(_) | TokenKind::Eof => Err(parser
                .error("nothing follows this `:`", &parser.last_span())
                .hint("put statements after it on this line, or indent the lines below")),
            _ => {
                let mut block: Block = Vec::new();
                parser.rest_of_line(indent, false, &mut block)?;
                Ok(block)
            }
        })?;
        self.out_of_scope.extend(self.scope.drain(outer..).map(|(name, _)| name));
        Ok(block)
    }

    fn statement(&mut self, indent: &str, is_first: bool) -> Result<Statement> {
        let word = match self.peek().clone() {
            TokenKind::Identifier(word) => word,
            TokenKind::Symbol("(") => return self.assignment(),
            _ => return Err(self.unexpected("a statement")),
        };
        let is_assigned = ASSIGNMENTS.iter().any(|(symbol, _)| self.nth_is(1, symbol));
        if !is_reserved(&word) && (is_assigned || self.nth_is(1, ".") || self.nth_is(1, "[")) {
            return self.assignment();
        }
        if word == "else" {
            return Err(self.stray_else());
        }
        if !STATEMENT_KEYWORDS.contains(&word.as_str()) {
            return Err(self.not_a_statement_error(&word));
        }
        self.advance();
        let is_alone = self.is_at_line_end() || self.nth_is(0, ";") || self.nth_is(0, "else");
        self.symbols.has_terminator |= word == "win" || word == "end";
        match word.as_str() {
            "let" => self.declaration(),
            "if" => self.conditional(indent, is_first),
            "for" => {
                let name = self.new_name()?;
                self.expect("in")?;
                let (list, outer) = (self.expression()?, self.scope.len());
                let local = self.declare(name);
                Ok(Statement::For { local, list, body: self.body(indent, outer)? })
            }
            "while" => {
                let was_in_while = std::mem::replace(&mut self.is_in_while, true);
                let (condition, body) = (self.expression()?, self.body(indent, self.scope.len())?);
                self.is_in_while = was_in_while;
                Ok(Statement::While { condition, body })
            }
            "win" if is_alone => Ok(Statement::Win(None)),
            "win" => Ok(Statement::Win(Some(self.expression()?))),
            "end" if is_alone => Ok(Statement::End(None)),
            "end" => Ok(Statement::End(Some(self.end_name()?))),
            "again" => Ok(Statement::Again(self.last_span())),
            _ => Ok(Statement::Stop),
        }
    }

    fn not_a_statement_error(&self, word: &str) -> Error {
        let error = |message: String| self.error(message, &self.span());
        let advice = match word {
            _ if self.nth_is(1, "==") => "assign with one `=`, or start the line with `if`",
            "elif" | "elsif" | "elseif" => "write `else if`",
            "var" | "const" | "int" | "set" => "a new name starts with `let`",
            "break" | "continue" => "`while` has a condition, and `stop` ends the turn",
            "return" | "pass" | "skip" => "`stop` ends the turn",
            "lose" | "draw" | "tie" => "end the game under a name: `end 'lose'`",
            "print" => "`boardsweep play` shows each turn's rolls, and what changed",
            _ if self.nth_is(1, "(") => "keep what it gives: `let x = …`",
            _ if self.lookup(word).is_some() => "a name is followed by `=`, `+=` or `-=`",
            _ => return self.unknown_name_error(word, &self.span(), &STATEMENT_KEYWORDS),
        };
        error(format!("`{word}` starts no statement here")).hint(advice)
    }

    fn conditional(&mut self, indent: &str, is_first: bool) -> Result<Statement> {
        let mut arms: Vec<(Expression, Block)> = Vec::new();
        loop {
            arms.push((self.expression()?, self.body(indent, self.scope.len())?));
            let is_lined_up =
                matches!(self.peek(), TokenKind::LineStart(line_indent) if line_indent == indent);
            if is_first && is_lined_up && self.nth_is(1, "else") {
                self.advance();
            }
            if !self.accept("else") {
                return Ok(Statement::If { arms, otherwise: Vec::new() });
            }
            if !self.accept("if") {
                return Ok(Statement::If { arms, otherwise: self.body(indent, self.scope.len())? });
            }
        }
    }

    fn end_name(&mut self) -> Result<usize> {
        let TokenKind::Str(word) = self.peek() else {
            return Err(self.unexpected("a name in quotes").hint("write `end`, or `end 'draw'`"));
        };
        let name = word.trim().to_lowercase().replace([' ', '-'], "_");
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            let message = "an end names a column, so it takes only letters, digits and spaces";
            return Err(self.error(message, &self.span()));
        }
        let (span, ends) = (self.span(), &mut self.symbols.end_names);
        let index = ends.iter().position(|known| *known == name).unwrap_or(ends.len());
        if index == MAX_NAMED_ENDS {
            return Err(self.error(format!("a game may have up to {index} named ends"), &span));
        }
        if index == ends.len() {
            ends.push(name);
        }
        self.advance();
        Ok(index)
    }

    fn new_name(&mut self) -> Result<String> {
        let name = match self.peek() {
            TokenKind::Identifier(name) if !is_reserved(name) => name.clone(),
            _ => return Err(self.unexpected("a new name")),
        };
        // A local that hid part of the state would be changed in its place, and then be forgotten.
        if let Some(Binding::Variable(_) | Binding::Counter(_)) = self.symbols.names.get(&name) {
            return Err(self
                .error(format!("`{name}` is already declared above the rules"), &self.span())
                .hint("to change it, leave out `let`; otherwise choose another name"));
        }
        self.advance();
        Ok(name)
    }

    fn declare(&mut self, name: String) -> usize {
        self.scope.push((name, self.symbols.local_count));
        self.symbols.local_count += 1;
        self.symbols.local_count - 1
    }

    fn declaration(&mut self) -> Result<Statement> {
        let (span, name) = (self.span(), self.new_name()?);
        self.expect("=")?;
        let value = self.expression()?;
        let local = ExprKind::Variable(Assignable::Local(self.declare(name)));
        Ok(Statement::Assign {
            target: Expression::new(local, Vec::new(), span),
            operator: None,
            value,
        })
    }

    fn assignment(&mut self) -> Result<Statement> {
        if let TokenKind::Identifier(name) = self.peek()
            && let Some(Binding::Counter(counter)) = self.lookup(name)
            && (self.nth_is(1, "+=") || self.nth_is(1, "-="))
        {
            let (start, is_subtraction) = (self.span().start, self.nth_is(1, "-="));
            self.advance();
            self.advance();
            let mut amount = self.expression()?;
            if is_subtraction {
                amount = self.node(ExprKind::Apply(Operation::Negate), vec![amount], start)?;
            }
            return Ok(Statement::AddToCounter { counter, amount });
        }
        let target = self.postfix_expression()?;
        let Some((_, operator)) =
            ASSIGNMENTS.into_iter().find(|(symbol, _)| self.nth_is(0, symbol))
        else {
            return Err(self.unexpected("`=`, `+=` or `-=`"));
        };
        self.advance();
        self.check_target(&target)?;
        Ok(Statement::Assign { target, operator, value: self.expression()? })
    }

    fn check_target(&self, mut target: &Expression) -> Result<()> {
        while let ExprKind::Apply(Operation::Index) = target.kind {
            target = &target.operands[0];
        }
        let written = &self.source.text[target.span.clone()];
        let error = self.error(format!("`{written}` cannot be changed"), &target.span);
        match (target.kind, target.operands.first().map(|seat| seat.kind)) {
            (
                ExprKind::Field(_),
                Some(ExprKind::Seats(SeatKeyword::Others | SeatKeyword::Everyone)),
            ) => Err(error.hint("change one seat at a time: `for other in others: other.x = …`")),
            (ExprKind::Variable(_) | ExprKind::Field(_), _) => Ok(()),
            (ExprKind::Constant(_), _) => Err(error.hint(
                "parameters and tables are fixed; what changes goes in [player] or [shared]",
            )),
            _ => Err(error),
        }
    }
}
