//! A recursive-descent parser for the statements and indented blocks of the rules. Names are
//! resolved in the same pass.

use super::ast::{
    Assignable, Block, ExprKind, Expression, Script, SeatKeyword, Section, Statement,
};
use super::resolve::{Binding, Resolver, SymbolTable};
use crate::base::error::{Error, Result};
use crate::expr::{Dialect, Operation, Parser, ScriptText, TokenKind, is_keyword};

const ASSIGNMENTS: [(&str, Option<Operation>); 5] = [
    ("=", None),
    ("+=", Some(Operation::Add)),
    ("-=", Some(Operation::Subtract)),
    ("*=", Some(Operation::Multiply)),
    ("/=", Some(Operation::Divide)),
];

const STATEMENT_KEYWORDS: [&str; 9] =
    ["let", "if", "else", "for", "while", "win", "end", "again", "stop"];

/// Each named end adds two columns to the results.
pub const MAX_NAMED_ENDS: usize = 64;

impl SymbolTable {
    pub fn parse_script(&mut self, section: Section, text: ScriptText) -> Result<Script> {
        let mut resolver = Resolver::new(Parser::new(&text, Dialect::GameRules)?, self);
        resolver.section = section;
        let block = match section {
            Section::Turn | Section::Setup => resolver.statements()?,
            Section::Score => vec![Statement::Score(resolver.formula()?)],
        };
        Ok(Script { section, text, block })
    }
}

impl Resolver<'_> {
    fn statements(&mut self) -> Result<Block> {
        let TokenKind::LineStart(indent) = self.parser.peek().clone() else {
            return Ok(Vec::new());
        };
        let block = self.lines(&indent)?;
        match self.parser.peek() {
            TokenKind::Eof => Ok(block),
            _ => Err(self
                .parser
                .error("this line is indented less than the first", &self.parser.span())),
        }
    }

    fn formula(&mut self) -> Result<Expression> {
        if matches!(self.parser.peek(), TokenKind::LineStart(_)) {
            self.parser.advance();
        }
        let formula = self.expression()?;
        match self.parser.peek() {
            TokenKind::Eof => Ok(formula),
            _ => Err(self
                .parser
                .error("`score` is one formula, and ends before this", &self.parser.span())
                .hint("compute anything longer in the turn, and keep it in a state variable")),
        }
    }

    /// Parses a block of consecutive lines with this indentation.
    fn lines(&mut self, indent: &str) -> Result<Block> {
        let mut block: Block = Vec::new();
        while let TokenKind::LineStart(line_indent) = self.parser.peek() {
            if line_indent.len() < indent.len() && indent.starts_with(line_indent.as_str()) {
                break;
            }
            if line_indent != indent {
                return Err(self.indentation_error(line_indent, indent));
            }
            self.parser.advance();
            self.rest_of_line(indent, true, &mut block)?;
            if !self.parser.is_at_line_end() {
                return Err(self.stray_else());
            }
        }
        Ok(block)
    }

    fn indentation_error(&self, line_indent: &str, indent: &str) -> Error {
        if line_indent.starts_with(indent) {
            self.parser.error("this line is indented, but lines up with no block", &self.parser.span()).hint(
                "a block is either the rest of the line after `:`, or the lines below, indented alike",
            )
        } else {
            self.parser
                .error("this line and its block mix tabs with spaces", &self.parser.span())
                .hint("indent with only one of them")
        }
    }

    fn stray_else(&self) -> Error {
        self.parser
            .error("this `else` belongs to no `if`", &self.parser.span())
            .hint("it must come right after the block of an `if`, and line up with it")
    }

    /// Parses statements up to the end of the line or an `else`. `is_first` is whether they start
    /// the line.
    fn rest_of_line(&mut self, indent: &str, mut is_first: bool, block: &mut Block) -> Result<()> {
        loop {
            block.push(self.statement(indent, is_first)?);
            is_first = false;
            let is_separated = self.parser.accept(";");
            if self.parser.is_at_line_end() || self.parser.nth_is(0, "else") {
                return Ok(());
            }
            if !is_separated {
                let error = self.parser.unexpected("the end of the statement");
                return Err(match self.parser.peek() {
                    TokenKind::Identifier(name) if name != "if" => {
                        error.hint("put `;` between statements")
                    }
                    _ => error,
                });
            }
        }
    }

    /// Parses a `:` and its block. Afterwards, the locals in `scope[outer..]` go out of scope.
    fn body(&mut self, indent: &str, outer: usize) -> Result<Block> {
        self.parser.expect(":")?;
        self.parser.enter()?;
        let block = match self.parser.peek().clone() {
            TokenKind::LineStart(inner)
                if inner.len() > indent.len() && inner.starts_with(indent) =>
            {
                self.lines(&inner)
            }
            TokenKind::LineStart(inner) if !indent.starts_with(&inner) => {
                Err(self.indentation_error(&inner, indent))
            }
            TokenKind::LineStart(_) | TokenKind::Eof => Err(self
                .parser
                .error("nothing follows this `:`", &self.parser.last_span())
                .hint("put statements after it on this line, or indent the lines below")),
            _ => {
                let mut block: Block = Vec::new();
                self.rest_of_line(indent, false, &mut block)?;
                Ok(block)
            }
        }?;
        self.parser.leave();
        self.out_of_scope.extend(self.scope.drain(outer..).map(|(name, _)| name));
        Ok(block)
    }

    fn statement(&mut self, indent: &str, is_first: bool) -> Result<Statement> {
        let word = match self.parser.peek().clone() {
            TokenKind::Identifier(word) => word,
            TokenKind::Symbol("(") => return self.assignment(),
            _ => return Err(self.parser.unexpected("a statement")),
        };
        let is_assigned = ASSIGNMENTS.iter().any(|(symbol, _)| self.parser.nth_is(1, symbol));
        if !is_keyword(&word)
            && (is_assigned || self.parser.nth_is(1, ".") || self.parser.nth_is(1, "["))
        {
            return self.assignment();
        }
        if word == "else" {
            return Err(self.stray_else());
        }
        if !STATEMENT_KEYWORDS.contains(&word.as_str()) {
            return Err(self.not_a_statement_error(&word));
        }
        self.parser.advance();
        let is_alone = self.parser.is_at_line_end()
            || self.parser.nth_is(0, ";")
            || self.parser.nth_is(0, "else");
        if word == "win" || word == "end" {
            if self.section == Section::Setup {
                let error =
                    self.parser.error("`setup` cannot end the game", &self.parser.last_span());
                return Err(error.hint("test for that at the start of `turn`"));
            }
            self.symbols.has_terminator = true;
        }
        match word.as_str() {
            "let" => self.declaration(),
            "if" => self.conditional(indent, is_first),
            "for" => {
                let name = self.new_name()?;
                self.parser.expect("in")?;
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
            "again" => Ok(Statement::Again(self.parser.last_span())),
            _ => Ok(Statement::Stop),
        }
    }

    fn not_a_statement_error(&self, word: &str) -> Error {
        let error = |message: String| self.parser.error(message, &self.parser.span());
        let advice = match word {
            _ if self.parser.nth_is(1, "==") => "assign with one `=`, or start the line with `if`",
            "elif" | "elsif" | "elseif" => "write `else if`",
            "var" | "const" | "int" | "set" => "a new name starts with `let`",
            "break" | "continue" => "`while` has a condition, and `stop` ends the turn",
            "return" | "pass" | "skip" => "`stop` ends the turn",
            "lose" | "draw" | "tie" if !self.parser.nth_is(1, "(") => {
                "use a named end: `end 'lose'`"
            }
            "print" => "`boardsweep play` shows each turn's rolls, and what changed",
            _ if self.parser.nth_is(1, "(") => "assign the result: `let x = …`",
            _ if self.lookup(word).is_some() => "a name is followed by `=`, `+=` or `-=`",
            _ => return self.unknown_name_error(word, &self.parser.span(), &STATEMENT_KEYWORDS),
        };
        error(format!("`{word}` cannot start a statement here")).hint(advice)
    }

    fn conditional(&mut self, indent: &str, is_first: bool) -> Result<Statement> {
        let mut arms: Vec<(Expression, Block)> = Vec::new();
        loop {
            arms.push((self.expression()?, self.body(indent, self.scope.len())?));
            let is_lined_up = matches!(self.parser.peek(), TokenKind::LineStart(line_indent) if line_indent == indent);
            if is_first && is_lined_up && self.parser.nth_is(1, "else") {
                self.parser.advance();
            }
            if !self.parser.accept("else") {
                return Ok(Statement::If { arms, otherwise: Vec::new() });
            }
            if !self.parser.accept("if") {
                return Ok(Statement::If { arms, otherwise: self.body(indent, self.scope.len())? });
            }
        }
    }

    fn end_name(&mut self) -> Result<usize> {
        let TokenKind::Str(word) = self.parser.peek() else {
            return Err(self
                .parser
                .unexpected("a name in quotes")
                .hint("write `end`, or `end 'draw'`"));
        };
        let name = word.trim().to_lowercase().replace([' ', '-'], "_");
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            let message =
                "an end's name becomes a column, so it may have only letters, digits and spaces";
            return Err(self.parser.error(message, &self.parser.span()));
        }
        let (span, ends) = (self.parser.span(), &mut self.symbols.end_names);
        let index = ends.iter().position(|known| *known == name).unwrap_or(ends.len());
        if index == MAX_NAMED_ENDS {
            return Err(self
                .parser
                .error(format!("a game may have up to {index} named ends"), &span));
        }
        if index == ends.len() {
            ends.push(name);
        }
        self.parser.advance();
        Ok(index)
    }

    fn new_name(&mut self) -> Result<String> {
        let name = match self.parser.peek() {
            TokenKind::Identifier(name) if !is_keyword(name) => name.clone(),
            _ => return Err(self.parser.unexpected("a new name")),
        };
        // Shadowing a state variable is rejected, because updates would silently go to the local
        // and be lost.
        if let Some(Binding::Variable(_) | Binding::Counter(_)) = self.symbols.names.get(&name) {
            return Err(self
                .parser
                .error(format!("`{name}` is already declared above the rules"), &self.parser.span())
                .hint("to change it, leave out `let`; otherwise choose another name"));
        }
        self.parser.advance();
        Ok(name)
    }

    fn declare(&mut self, name: String) -> usize {
        self.scope.push((name, self.symbols.local_count));
        self.symbols.local_count += 1;
        self.symbols.local_count - 1
    }

    fn declaration(&mut self) -> Result<Statement> {
        let (span, name) = (self.parser.span(), self.new_name()?);
        self.parser.expect("=")?;
        let value = self.expression()?;
        let local = ExprKind::Variable(Assignable::Local(self.declare(name)));
        Ok(Statement::Assign {
            target: Expression { kind: local, operands: Vec::new(), span },
            operator: None,
            value,
        })
    }

    fn assignment(&mut self) -> Result<Statement> {
        if let TokenKind::Identifier(name) = self.parser.peek()
            && let Some(Binding::Counter(counter)) = self.lookup(name)
            && (self.parser.nth_is(1, "+=") || self.parser.nth_is(1, "-="))
        {
            let (start, is_subtraction) = (self.parser.span().start, self.parser.nth_is(1, "-="));
            self.parser.advance();
            self.parser.advance();
            let mut amount = self.expression()?;
            if is_subtraction {
                let (kind, span) =
                    (ExprKind::Apply(Operation::Negate), start..self.parser.last_span().end);
                amount = Expression { kind, operands: vec![amount], span };
            }
            return Ok(Statement::AddToCounter { counter, amount });
        }
        let target = self.parser.postfix_expression()?;
        let target = self.resolve(&target)?;
        let Some((_, operator)) =
            ASSIGNMENTS.into_iter().find(|(symbol, _)| self.parser.nth_is(0, symbol))
        else {
            return Err(self.parser.unexpected("`=`, `+=` or `-=`"));
        };
        self.parser.advance();
        self.check_target(&target)?;
        Ok(Statement::Assign { target, operator, value: self.expression()? })
    }

    pub fn check_target(&self, mut target: &Expression) -> Result<()> {
        while let ExprKind::Apply(Operation::Index) = target.kind {
            target = &target.operands[0];
        }
        let written = &self.parser.source.text[target.span.clone()];
        let error = self.parser.error(format!("`{written}` cannot be changed"), &target.span);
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
