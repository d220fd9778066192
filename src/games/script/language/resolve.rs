//! Name resolution: lowers the parser's syntax trees to the AST, binding names to declarations and
//! interning literals.

use std::collections::HashMap;

use strum::VariantNames;

use super::ast::{Assignable, DrawKind, ExprKind, Expression, SeatKeyword, Section};
use super::heap::Heap;
use super::value::ScriptValue;
use crate::base::error::{Error, Kind, Result};
use crate::base::text::{closest_match, suggest, truncate_text};
use crate::expr::{Dialect, Operation, Parser, ScriptText, Span, Syntax, SyntaxKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Constant(usize),
    Variable(Assignable),
    Counter(usize),
}

/// The names that a game file declares, and the heap that holds its literals.
#[derive(Debug, Default)]
pub struct SymbolTable {
    pub names: HashMap<String, Binding>,
    pub heap: Heap,
    /// The named ends, in order of first appearance.
    pub end_names: Vec<String>,
    pub local_count: usize,
    /// Whether the rules contain a `win` or `end` statement.
    pub has_terminator: bool,
}

impl SymbolTable {
    /// Parses an initialiser's formula, which is evaluated before the game starts.
    pub fn parse_formula(&mut self, source: &ScriptText) -> Result<Expression> {
        let mut resolver = Resolver::new(Parser::new(source, Dialect::GameValue)?, self);
        let syntax = resolver.parser.complete_expression()?;
        resolver.resolve(&syntax)
    }
}

/// A parser, with the lexical scope at its current position.
pub struct Resolver<'a> {
    pub parser: Parser<'a>,
    pub symbols: &'a mut SymbolTable,
    /// The locals in scope, innermost last, with their indices.
    pub scope: Vec<(String, usize)>,
    /// The locals whose blocks have ended, which are kept for error hints.
    pub out_of_scope: Vec<String>,
    pub is_in_while: bool,
    pub section: Section,
}

impl<'a> Resolver<'a> {
    pub fn new(parser: Parser<'a>, symbols: &'a mut SymbolTable) -> Self {
        let (scope, out_of_scope) = (Vec::new(), Vec::new());
        Self { parser, symbols, scope, out_of_scope, is_in_while: false, section: Section::Turn }
    }

    fn is_rules(&self) -> bool {
        self.parser.dialect == Dialect::GameRules
    }

    pub fn expression(&mut self) -> Result<Expression> {
        let syntax = self.parser.expression()?;
        self.resolve(&syntax)
    }

    /// Strings are interned from left to right. That order determines their indices, and so the
    /// encoding of a state.
    pub fn resolve(&mut self, syntax: &Syntax) -> Result<Expression> {
        let mut operands: Vec<Expression> = Vec::new();
        // Check the function first, since a misspelt name may be the cause of errors in its
        // arguments.
        if let SyntaxKind::Call(name) = &syntax.kind {
            self.function(name, syntax)?;
        }
        for operand in &syntax.operands {
            operands.push(self.resolve(operand)?);
        }
        let kind = self.resolve_kind(syntax)?;
        if matches!(kind, ExprKind::Draw(DrawKind::Card)) {
            self.check_target(&operands[0]).map_err(|error| {
                error.hint("`draw` removes an entry from a state variable or a `let`; `roll(list)` leaves the list as it is")
            })?;
        }
        Ok(Expression { kind, operands, span: syntax.span.clone() })
    }

    fn resolve_kind(&mut self, syntax: &Syntax) -> Result<ExprKind> {
        self.symbols.heap.steps = 0;
        let literal = match &syntax.kind {
            SyntaxKind::Number(numeral) => {
                let exact =
                    numeral.to_rational().ok_or_else(|| self.parser.number_error(syntax))?;
                self.symbols.heap.number(exact.into())
            }
            SyntaxKind::Str(string) => self.symbols.heap.intern(string),
            SyntaxKind::Bool(flag) => Ok(ScriptValue::from_bool(*flag)),
            SyntaxKind::None => Ok(ScriptValue::None),
            SyntaxKind::Name(name) => return self.resolve_name(name, &syntax.token),
            SyntaxKind::Field(name) => return self.field(name, &syntax.token).map(ExprKind::Field),
            SyntaxKind::Call(name) => return self.function(name, syntax),
            SyntaxKind::Operator(operation) => return Ok(kind_of(*operation)),
        };
        literal.map(ExprKind::Literal).map_err(|err| {
            err.inner.with_kind(Kind::BadInput).at(&self.parser.source.source_span(&syntax.token))
        })
    }

    fn function(&self, name: &str, call: &Syntax) -> Result<ExprKind> {
        let hint = match name {
            _ if self.lookup(name).is_some() => Some(format!("an entry is written `{name}[1]`")),
            "range" => Some("a range is written `1..6`, and includes both ends".into()),
            "random" | "rand" | "randint" | "choice" | "dice" | "die" => Some(
                "the random functions are `roll(6)`, `roll(list)`, `pick(weights)`, `chance(p)`, \
                 `draw(deck)` and `shuffle(list)`"
                    .into(),
            ),
            _ => None,
        };
        match kind_of(self.parser.function(name, call, hint)?) {
            ExprKind::Draw(_) if !self.is_rules() => Err(self
                .parser
                .error("a random draw cannot be used before the game starts", &call.token)
                .hint("start from a value such as 0, and roll in `setup` under [rules]")),
            ExprKind::Draw(_) if self.section == Section::Score => Err(self
                .parser
                .error(format!("`{name}` cannot be used in `score`"), &call.token)
                .hint("store the outcome in a state variable before the game ends")),
            ExprKind::Draw(_) if self.is_in_while => Err(self
                .parser
                .error(format!("`{name}` cannot be used in a `while` loop"), &call.token)
                .hint("to roll until something happens, end the rules with `again`")),
            kind => Ok(kind),
        }
    }

    fn field(&self, name: &str, span: &Span) -> Result<usize> {
        if let Some(Binding::Variable(Assignable::Player(field))) = self.symbols.names.get(name) {
            return Ok(*field);
        }
        let mut fields: Vec<&String> = Vec::new();
        for (name, binding) in &self.symbols.names {
            if matches!(binding, Binding::Variable(Assignable::Player(_))) {
                fields.push(name);
            }
        }
        fields.sort_unstable();
        let error = self.parser.error(format!("a seat has no `{name}`"), span);
        Err(if fields.is_empty() {
            error.hint("only what is declared in [player] can follow a `.`")
        } else {
            error.hint(suggest(name, &fields))
        })
    }

    fn resolve_name(&self, name: &str, span: &Span) -> Result<ExprKind> {
        match (self.lookup(name), name.parse::<SeatKeyword>()) {
            (Some(Binding::Constant(index)), _) => Ok(ExprKind::Constant(index)),
            (Some(Binding::Variable(variable)), _) if self.is_rules() => {
                Ok(ExprKind::Variable(variable))
            }
            (Some(Binding::Counter(_)), _) if self.is_rules() => Err(self
                .parser
                .error(format!("`{name}` is a counter, which the rules can only add to"), span)
                .hint("to read it, move it to [shared] or [player]")),
            (None, Ok(keyword)) if self.is_rules() => Ok(ExprKind::Seats(keyword)),
            (Some(_), _) => Err(self
                .parser
                .error(format!("`{name}` has no value before the game starts"), span)
                .hint("an initial value may use the tables and the parameters")),
            (None, _) => Err(self.unknown_name_error(name, span, &[])),
        }
    }

    pub fn lookup(&self, name: &str) -> Option<Binding> {
        match self.scope.iter().rfind(|(known, _)| known == name) {
            Some((_, local)) => Some(Binding::Variable(Assignable::Local(*local))),
            None => self.symbols.names.get(name).copied(),
        }
    }

    /// `keywords` are the keywords that are valid at this position, as extra spelling suggestions.
    pub fn unknown_name_error(&self, name: &str, span: &Span, keywords: &[&str]) -> Error {
        let error = self.parser.error(format!("there is no `{}`", truncate_text(name, 40)), span);
        let mut known: Vec<&str> = self.symbols.names.keys().map(String::as_str).collect();
        known.extend(self.scope.iter().map(|(name, _)| name.as_str()));
        if self.is_rules() {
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
            _ if is_string => format!("a string goes in quotes: '{name}'"),
            Some(faces) => format!("a die is thrown with `roll({faces})`"),
            None if name == "roll" => "say how many faces the die has: `roll(6)`".into(),
            None if ["player", "self", "this", "my", "shared"].contains(&name) => {
                "write the name alone: `score` is the current player's, and `next.score` the next seat's".into()
            }
            None if name.parse::<SeatKeyword>().is_ok() => {
                "every seat starts alike: make them differ in `setup` under [rules]".into()
            }
            None if closest_match(name, &known).is_some() => suggest(name, &known),
            None if self.is_rules() => {
                format!("give it an initial value in [player] or [shared], or write `let {name} = …`")
            }
            None => format!(
                "a string here is a formula of the tables and the parameters above; a literal \
                 string needs inner quotes: \"'{name}'\""
            ),
        })
    }
}

/// `Apply` evaluates all its operands and is pure, so short-circuiting operators and random draws
/// have their own node kinds.
fn kind_of(operation: Operation) -> ExprKind {
    match operation {
        Operation::And => ExprKind::And,
        Operation::Or => ExprKind::Or,
        Operation::If => ExprKind::If,
        Operation::Roll => ExprKind::Draw(DrawKind::Roll),
        Operation::Pick => ExprKind::Draw(DrawKind::Pick),
        Operation::Chance => ExprKind::Draw(DrawKind::Chance),
        Operation::Draw => ExprKind::Draw(DrawKind::Card),
        Operation::Shuffle => ExprKind::Draw(DrawKind::Shuffle),
        _ => ExprKind::Apply(operation),
    }
}
