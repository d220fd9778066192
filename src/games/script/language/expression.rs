//! Tokens → expressions, by precedence climbing. They are an experiment's formulas, and a little more.

use super::ast::{Assignable, DrawKind, ExprKind, Expression, SeatKeyword, Span};
use super::heap::RuntimeResult;
use super::lex::{ScriptText, TokenKind, is_reserved};
use super::operator::Operation;
use super::parser::{Binding, Parser, SymbolTable};
use super::value::ScriptValue;
use crate::base::error::{Kind, Result};
use crate::base::text::suggest;

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 8;
const POWER: u8 = 9;

/// With their precedence. Here `not` is the start of `not in`.
const OPERATORS: [(&str, u8, ExprKind); 17] = [
    ("or", 1, ExprKind::Or),
    ("and", 2, ExprKind::And),
    ("==", COMPARISON, ExprKind::Apply(Operation::Equal)),
    ("!=", COMPARISON, ExprKind::Apply(Operation::Unequal)),
    ("<=", COMPARISON, ExprKind::Apply(Operation::AtMost)),
    (">=", COMPARISON, ExprKind::Apply(Operation::AtLeast)),
    ("<", COMPARISON, ExprKind::Apply(Operation::Less)),
    (">", COMPARISON, ExprKind::Apply(Operation::Greater)),
    ("in", COMPARISON, ExprKind::Apply(Operation::In)),
    ("not", COMPARISON, ExprKind::Apply(Operation::In)),
    ("..", 5, ExprKind::Apply(Operation::Range)),
    ("+", 6, ExprKind::Apply(Operation::Add)),
    ("-", 6, ExprKind::Apply(Operation::Subtract)),
    ("*", 7, ExprKind::Apply(Operation::Multiply)),
    ("/", 7, ExprKind::Apply(Operation::Divide)),
    ("%", 7, ExprKind::Apply(Operation::Remainder)),
    ("**", POWER, ExprKind::Apply(Operation::Power)),
];

/// Each function as it is called, with the fewest and the most operands that it takes.
const FUNCTIONS: [(&str, usize, usize, ExprKind); 19] = [
    ("round(x)", 1, 1, ExprKind::Apply(Operation::Round)),
    ("floor(x)", 1, 1, ExprKind::Apply(Operation::Floor)),
    ("ceil(x)", 1, 1, ExprKind::Apply(Operation::Ceil)),
    ("sqrt(x)", 1, 1, ExprKind::Apply(Operation::Sqrt)),
    ("abs(x)", 1, 1, ExprKind::Apply(Operation::Abs)),
    ("log(x)", 1, 1, ExprKind::Apply(Operation::Log)),
    ("exp(x)", 1, 1, ExprKind::Apply(Operation::Exp)),
    ("min(a, b, …)` or `min(list)", 1, usize::MAX, ExprKind::Apply(Operation::Min)),
    ("max(a, b, …)` or `max(list)", 1, usize::MAX, ExprKind::Apply(Operation::Max)),
    ("sum(list)", 1, 1, ExprKind::Apply(Operation::Sum)),
    ("len(list)", 1, 1, ExprKind::Apply(Operation::Len)),
    ("count(list, x)", 2, 2, ExprKind::Apply(Operation::Count)),
    ("find(list, x)", 2, 2, ExprKind::Apply(Operation::Find)),
    ("fill(n, x)", 2, 2, ExprKind::Apply(Operation::Fill)),
    ("sort(list)", 1, 1, ExprKind::Apply(Operation::Sort)),
    ("if(condition, a, b)", 3, 3, ExprKind::If),
    ("roll(faces)`, `roll(list)` or `roll(die, how many)", 1, 2, ExprKind::Draw(DrawKind::Roll)),
    ("pick(weights)", 1, 1, ExprKind::Draw(DrawKind::Pick)),
    ("chance(p)", 1, 1, ExprKind::Draw(DrawKind::Chance)),
];

impl SymbolTable {
    /// A formula that is worked out before the game starts.
    pub fn parse_formula(&mut self, source: &ScriptText) -> Result<Expression> {
        let mut parser = Parser::new(source, self, false)?;
        let formula = parser.expression()?;
        if parser.is_at_line_end() { Ok(formula) } else { Err(parser.unexpected("an operator")) }
    }
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expression> {
        self.binary_expression(0)
    }

    /// An expression whose operators all have at least this precedence.
    fn binary_expression(&mut self, min_precedence: u8) -> Result<Expression> {
        let start = self.span().start;
        let mut left = self.nested(Self::operand)?;
        let mut has_compared = false;
        while let Some(&(name, precedence, kind)) = OPERATORS.iter().find(|it| self.nth_is(0, it.0))
        {
            if precedence < min_precedence {
                break;
            }
            if has_compared && precedence == COMPARISON {
                let error = self.error("comparisons cannot be chained", &self.span());
                return Err(error.hint("join them with `and`, or write `x in 1..6`"));
            }
            has_compared = precedence == COMPARISON;
            self.advance();
            if name == "not" {
                self.expect("in")?;
            }
            let right_precedence = precedence + u8::from(precedence != POWER);
            let mut right = self.nested(|parser| parser.binary_expression(right_precedence))?;
            left = match (kind, right.kind) {
                (ExprKind::Apply(Operation::In), ExprKind::Apply(Operation::Range)) => {
                    right.operands.insert(0, left);
                    self.node(ExprKind::Apply(Operation::Between), right.operands, start)?
                }
                _ => self.node(kind, vec![left, right], start)?,
            };
            if name == "not" {
                left = self.node(ExprKind::Apply(Operation::Not), vec![left], start)?;
            }
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        let start = self.span().start;
        let prefixes = [
            ("not", NOT, Operation::Not),
            ("-", SIGN, Operation::Negate),
            ("+", SIGN, Operation::Plus),
        ];
        for (name, precedence, operator) in prefixes {
            if self.accept(name) {
                let operand = self.binary_expression(precedence)?;
                return self.node(ExprKind::Apply(operator), vec![operand], start);
            }
        }
        self.postfix_expression()
    }

    /// A value with any `[index]` and `.field` after it.
    pub fn postfix_expression(&mut self) -> Result<Expression> {
        let start = self.span().start;
        let mut value = self.primary()?;
        loop {
            if self.accept("[") {
                let index = self.expression()?;
                self.expect("]")?;
                value = self.node(ExprKind::Apply(Operation::Index), vec![value, index], start)?;
            } else if self.accept(".") {
                let field = self.field()?;
                value = self.node(ExprKind::Field(field), vec![value], start)?;
            } else {
                return Ok(value);
            }
        }
    }

    fn field(&mut self) -> Result<usize> {
        let TokenKind::Identifier(name) = self.peek().clone() else {
            return Err(self.unexpected("a name from [player]"));
        };
        self.advance();
        if let Some(Binding::Variable(Assignable::Player(field))) = self.symbols.names.get(&name) {
            return Ok(*field);
        }
        let mut fields: Vec<&String> = Vec::new();
        for (name, binding) in &self.symbols.names {
            if matches!(binding, Binding::Variable(Assignable::Player(_))) {
                fields.push(name);
            }
        }
        fields.sort_unstable();
        let error = self.error(format!("a seat has no `{name}`"), &self.last_span());
        Err(if fields.is_empty() {
            error.hint("only what is declared in [player] can follow a `.`")
        } else {
            error.hint(suggest(&name, &fields))
        })
    }

    fn primary(&mut self) -> Result<Expression> {
        let span = self.span();
        if self.accept("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        if self.accept("[") {
            let entries = self.operands("]")?;
            return self.node(ExprKind::Apply(Operation::List), entries, span.start);
        }
        self.symbols.heap.steps = 0;
        let literal: RuntimeResult<ScriptValue> = match self.peek().clone() {
            TokenKind::Number(number) => self.symbols.heap.number(number),
            TokenKind::Str(string) => self.symbols.heap.intern(&string),
            TokenKind::Identifier(name) if name == "true" || name == "false" => {
                Ok(ScriptValue::from_bool(name == "true"))
            }
            TokenKind::Identifier(name) if name == "none" => Ok(ScriptValue::None),
            TokenKind::Identifier(name)
                if self.nth_is(1, "(") && (name == "if" || !is_reserved(&name)) =>
            {
                return self.call(&name);
            }
            TokenKind::Identifier(name) if !is_reserved(&name) => {
                self.advance();
                return self.node(self.resolve(&name, &span)?, Vec::new(), span.start);
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.advance();
        let literal = literal.map_err(|err| {
            err.inner.with_kind(Kind::BadInput).at(&self.source.source_span(&span))
        })?;
        self.node(ExprKind::Literal(literal), Vec::new(), span.start)
    }

    fn resolve(&self, name: &str, span: &Span) -> Result<ExprKind> {
        match (self.lookup(name), name.parse::<SeatKeyword>()) {
            (Some(Binding::Constant(index)), _) => Ok(ExprKind::Constant(index)),
            (Some(Binding::Variable(variable)), _) if self.is_rules => {
                Ok(ExprKind::Variable(variable))
            }
            (Some(Binding::Counter(_)), _) if self.is_rules => Err(self
                .error(format!("`{name}` is a counter, which the rules can only add to"), span)
                .hint("to read it, move it to [shared] or [player]")),
            (None, Ok(keyword)) if self.is_rules => Ok(ExprKind::Seats(keyword)),
            (Some(_), _) => Err(self
                .error(format!("`{name}` has no value before the game starts"), span)
                .hint("a first value may use the tables and the parameters")),
            (None, _) => Err(self.unknown_name_error(name, span, &[])),
        }
    }

    fn operands(&mut self, close: &str) -> Result<Vec<Expression>> {
        let mut operands: Vec<Expression> = Vec::new();
        while !self.accept(close) {
            operands.push(self.expression()?);
            if !self.accept(",") && !self.nth_is(0, close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(operands)
    }

    fn call(&mut self, name: &str) -> Result<Expression> {
        let span = self.span();
        let names = FUNCTIONS.map(|(usage, ..)| usage.split('(').next().unwrap_or(usage));
        let Some(index) = names.iter().position(|known| *known == name) else {
            let hint = match name {
                _ if self.lookup(name).is_some() => format!("an entry is written `{name}[1]`"),
                "range" => "a range is written `1..6`, with both ends in it".into(),
                "random" | "rand" | "randint" | "choice" | "dice" | "die" => {
                    "chance comes from `roll(6)`, `roll(list)`, `pick(weights)` and `chance(p)`"
                        .into()
                }
                _ => suggest(name, &names),
            };
            return Err(self.error(format!("there is no function `{name}`"), &span).hint(hint));
        };
        let (usage, min_arity, max_arity, kind) = FUNCTIONS[index];
        if matches!(kind, ExprKind::Draw(_)) && !self.is_rules {
            let error = self.error("there is no chance before the game starts", &span);
            return Err(error.hint("start from a value such as 0, and roll in the first turn"));
        }
        if matches!(kind, ExprKind::Draw(_)) && self.is_in_while {
            let error = self.error(format!("`{name}` cannot be used in a `while` loop"), &span);
            return Err(error.hint("to roll until something happens, end the rules with `again`"));
        }
        self.advance();
        self.advance();
        let operands = self.operands(")")?;
        if !(min_arity..=max_arity).contains(&operands.len()) {
            return Err(self.error(format!("`{name}` is written `{usage}`"), &span));
        }
        self.node(kind, operands, span.start)
    }
}
