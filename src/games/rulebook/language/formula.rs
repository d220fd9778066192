//! Tokens → expressions, by precedence climbing. They are an experiment's formulas, and a little more.

use super::heap::Attempt;
use super::item::RuleItem;
use super::lex::{Text, TokenKind, is_reserved};
use super::operator::Operation;
use super::parser::{Meaning, Parser, Vocabulary};
use super::syntax::{Assignable, DrawKind, Expression, Form, SeatWord, Span};
use crate::base::error::{Kind, Result};
use crate::base::words::suggest;

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 8;
const POWER: u8 = 9;

/// With their precedence. Here `not` is the start of `not in`.
const OPERATORS: [(&str, u8, Form); 17] = [
    ("or", 1, Form::Or),
    ("and", 2, Form::And),
    ("==", COMPARISON, Form::Apply(Operation::Equal)),
    ("!=", COMPARISON, Form::Apply(Operation::Unequal)),
    ("<=", COMPARISON, Form::Apply(Operation::AtMost)),
    (">=", COMPARISON, Form::Apply(Operation::AtLeast)),
    ("<", COMPARISON, Form::Apply(Operation::Less)),
    (">", COMPARISON, Form::Apply(Operation::Greater)),
    ("in", COMPARISON, Form::Apply(Operation::In)),
    ("not", COMPARISON, Form::Apply(Operation::In)),
    ("..", 5, Form::Apply(Operation::Range)),
    ("+", 6, Form::Apply(Operation::Add)),
    ("-", 6, Form::Apply(Operation::Subtract)),
    ("*", 7, Form::Apply(Operation::Multiply)),
    ("/", 7, Form::Apply(Operation::Divide)),
    ("%", 7, Form::Apply(Operation::Remainder)),
    ("**", POWER, Form::Apply(Operation::Power)),
];

/// Each function as it is called, with the fewest and the most operands that it takes.
const FUNCTIONS: [(&str, usize, usize, Form); 19] = [
    ("round(x)", 1, 1, Form::Apply(Operation::Round)),
    ("floor(x)", 1, 1, Form::Apply(Operation::Floor)),
    ("ceil(x)", 1, 1, Form::Apply(Operation::Ceil)),
    ("sqrt(x)", 1, 1, Form::Apply(Operation::Sqrt)),
    ("abs(x)", 1, 1, Form::Apply(Operation::Abs)),
    ("log(x)", 1, 1, Form::Apply(Operation::Log)),
    ("exp(x)", 1, 1, Form::Apply(Operation::Exp)),
    ("min(a, b, …)` or `min(list)", 1, usize::MAX, Form::Apply(Operation::Min)),
    ("max(a, b, …)` or `max(list)", 1, usize::MAX, Form::Apply(Operation::Max)),
    ("sum(list)", 1, 1, Form::Apply(Operation::Sum)),
    ("len(list)", 1, 1, Form::Apply(Operation::Len)),
    ("count(list, x)", 2, 2, Form::Apply(Operation::Count)),
    ("find(list, x)", 2, 2, Form::Apply(Operation::Find)),
    ("fill(n, x)", 2, 2, Form::Apply(Operation::Fill)),
    ("sort(list)", 1, 1, Form::Apply(Operation::Sort)),
    ("if(condition, a, b)", 3, 3, Form::If),
    ("roll(faces)`, `roll(list)` or `roll(die, how many)", 1, 2, Form::Draw(DrawKind::Roll)),
    ("pick(weights)", 1, 1, Form::Draw(DrawKind::Pick)),
    ("chance(p)", 1, 1, Form::Draw(DrawKind::Chance)),
];

impl Vocabulary {
    /// A formula that is worked out before the game starts.
    pub fn formula(&mut self, source: &Text) -> Result<Expression> {
        let mut parser = Parser::new(source, self, false)?;
        let formula = parser.expression()?;
        if parser.is_at_line_end() { Ok(formula) } else { Err(parser.unexpected("an operator")) }
    }
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expression> {
        self.binding(0)
    }

    /// An expression whose operators all have at least this precedence.
    fn binding(&mut self, least: u8) -> Result<Expression> {
        let start = self.span().start;
        let mut left = self.nested(Self::operand)?;
        let mut has_compared = false;
        while let Some(&(name, precedence, form)) = OPERATORS.iter().find(|it| self.sees(0, it.0)) {
            if precedence < least {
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
            let tighter = precedence + u8::from(precedence != POWER);
            let mut right = self.nested(|parser| parser.binding(tighter))?;
            left = match (form, right.form) {
                (Form::Apply(Operation::In), Form::Apply(Operation::Range)) => {
                    right.operands.insert(0, left);
                    self.node(Form::Apply(Operation::Between), right.operands, start)?
                }
                _ => self.node(form, vec![left, right], start)?,
            };
            if name == "not" {
                left = self.node(Form::Apply(Operation::Not), vec![left], start)?;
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
                let operand = self.binding(precedence)?;
                return self.node(Form::Apply(operator), vec![operand], start);
            }
        }
        self.selection()
    }

    /// A value with any `[index]` and `.field` after it.
    pub fn selection(&mut self) -> Result<Expression> {
        let start = self.span().start;
        let mut value = self.primary()?;
        loop {
            if self.accept("[") {
                let index = self.expression()?;
                self.expect("]")?;
                value = self.node(Form::Apply(Operation::Index), vec![value, index], start)?;
            } else if self.accept(".") {
                let field = self.field()?;
                value = self.node(Form::Field(field), vec![value], start)?;
            } else {
                return Ok(value);
            }
        }
    }

    fn field(&mut self) -> Result<usize> {
        let TokenKind::Name(name) = self.peek().clone() else {
            return Err(self.unexpected("a name from [player]"));
        };
        self.advance();
        if let Some(Meaning::Variable(Assignable::Player(field))) = self.vocabulary.names.get(&name)
        {
            return Ok(*field);
        }
        let mut fields: Vec<&String> = Vec::new();
        for (name, meaning) in &self.vocabulary.names {
            if matches!(meaning, Meaning::Variable(Assignable::Player(_))) {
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
            return self.node(Form::Apply(Operation::List), entries, span.start);
        }
        self.vocabulary.heap.steps = 0;
        let literal: Attempt<RuleItem> = match self.peek().clone() {
            TokenKind::Number(number) => self.vocabulary.heap.number(number),
            TokenKind::Word(word) => self.vocabulary.heap.word(&word),
            TokenKind::Name(name) if name == "true" || name == "false" => {
                Ok(RuleItem::flag(name == "true"))
            }
            TokenKind::Name(name) if name == "none" => Ok(RuleItem::None),
            TokenKind::Name(name) if self.sees(1, "(") && (name == "if" || !is_reserved(&name)) => {
                return self.call(&name);
            }
            TokenKind::Name(name) if !is_reserved(&name) => {
                self.advance();
                return self.node(self.resolve(&name, &span)?, Vec::new(), span.start);
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.advance();
        let literal = literal.map_err(|mishap| {
            mishap.error.with_kind(Kind::BadInput).at(&self.source.place_of(&span))
        })?;
        self.node(Form::Literal(literal), Vec::new(), span.start)
    }

    fn resolve(&self, name: &str, span: &Span) -> Result<Form> {
        match (self.meaning(name), name.parse::<SeatWord>()) {
            (Some(Meaning::Constant(index)), _) => Ok(Form::Constant(index)),
            (Some(Meaning::Variable(variable)), _) if self.is_turn => Ok(Form::Variable(variable)),
            (Some(Meaning::Counter(_)), _) if self.is_turn => Err(self
                .error(format!("`{name}` is a counter, which the rules can only add to"), span)
                .hint("to read it, move it to [shared] or [player]")),
            (None, Ok(word)) if self.is_turn => Ok(Form::Seats(word)),
            (Some(_), _) => Err(self
                .error(format!("`{name}` has no value before the game starts"), span)
                .hint("a first value may use the tables and the parameters")),
            (None, _) => Err(self.unknown(name, span, &[])),
        }
    }

    fn operands(&mut self, close: &str) -> Result<Vec<Expression>> {
        let mut operands: Vec<Expression> = Vec::new();
        while !self.accept(close) {
            operands.push(self.expression()?);
            if !self.accept(",") && !self.sees(0, close) {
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
                _ if self.meaning(name).is_some() => format!("an entry is written `{name}[1]`"),
                "range" => "a range is written `1..6`, with both ends in it".into(),
                "random" | "rand" | "randint" | "choice" | "dice" | "die" => {
                    "chance comes from `roll(6)`, `roll(list)`, `pick(weights)` and `chance(p)`"
                        .into()
                }
                _ => suggest(name, &names),
            };
            return Err(self.error(format!("there is no function `{name}`"), &span).hint(hint));
        };
        let (usage, fewest, most, form) = FUNCTIONS[index];
        if matches!(form, Form::Draw(_)) && !self.is_turn {
            let error = self.error("there is no chance before the game starts", &span);
            return Err(error.hint("start from a value such as 0, and roll in the first turn"));
        }
        if matches!(form, Form::Draw(_)) && self.is_in_while {
            let error = self.error(format!("`{name}` cannot be used in a `while` loop"), &span);
            return Err(error.hint("to roll until something happens, end the rules with `again`"));
        }
        self.advance();
        self.advance();
        let operands = self.operands(")")?;
        if !(fewest..=most).contains(&operands.len()) {
            return Err(self.error(format!("`{name}` is written `{usage}`"), &span));
        }
        self.node(form, operands, span.start)
    }
}
