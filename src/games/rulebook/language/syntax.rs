//! The rules as a tree, with every name resolved.

use std::fmt::Write;
use std::ops::Range;

use super::heap::Heap;
use super::item::RuleItem;
use super::operator::Operation;

/// Bytes of the text that was parsed.
pub type Span = Range<usize>;

/// Something that can be assigned. Each is an index among its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignable {
    Local(usize),
    Player(usize),
    Shared(usize),
}

/// The names that depend on whose turn it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum SeatWord {
    Me,
    Next,
    Previous,
    Others,
    Everyone,
}

/// The names are part of a job's hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum DrawKind {
    Roll,
    Pick,
    Chance,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Literal(RuleItem),
    /// `players`, a table or a parameter, by its index among them.
    Constant(usize),
    Variable(Assignable),
    Seats(SeatWord),
    /// A variable of `[player]`, for the seat or seats of the operand.
    Field(usize),
    Apply(Operation),
    And,
    Or,
    If,
    Draw(DrawKind),
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub form: Form,
    pub operands: Vec<Expression>,
    pub span: Span,
    /// The levels of the tree from here down.
    pub height: usize,
}

impl Expression {
    pub fn new(form: Form, operands: Vec<Self>, span: Span) -> Self {
        let height = 1 + operands.iter().map(|operand| operand.height).max().unwrap_or(0);
        Self { form, operands, span, height }
    }

    /// The constant that it names, if it is only that.
    pub fn constant(&self) -> Option<usize> {
        match self.form {
            Form::Constant(index) => Some(index),
            _ => None,
        }
    }

    /// Every expression within this one, and itself.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts: Vec<&Self> = vec![self];
        let mut next: usize = 0;
        while let Some(part) = parts.get(next).copied() {
            parts.extend(&part.operands);
            next += 1;
        }
        parts
    }
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub enum Statement {
    /// The target is a variable or a field, with any indices. `let` is an assignment to a new local.
    Assign {
        target: Expression,
        operator: Option<Operation>,
        value: Expression,
    },
    Count {
        counter: usize,
        amount: Expression,
    },
    If {
        arms: Vec<(Expression, Block)>,
        otherwise: Block,
    },
    For {
        local: usize,
        list: Expression,
        body: Block,
    },
    While {
        condition: Expression,
        body: Block,
    },
    Win(Option<Expression>),
    /// Which of the named ends it is.
    End(Option<usize>),
    Again(Span),
    Stop,
}

/// Writes what a tree means, without its comments, layout and locals' names, for a job's hash. The
/// text must never change between releases.
pub struct Spelling<'a> {
    pub heap: &'a Heap,
    pub constants: Vec<&'a str>,
    pub player: Vec<&'a str>,
    pub shared: Vec<&'a str>,
    pub counters: &'a [String],
    pub ends: &'a [String],
}

impl Spelling<'_> {
    pub fn expression(&self, expression: &Expression, text: &mut String) {
        let _ = match expression.form {
            Form::Literal(item) => write!(text, "{}", self.item(item)),
            Form::Constant(index) => write!(text, "${}", self.constants[index]),
            Form::Variable(Assignable::Local(index)) => write!(text, "#{index}"),
            Form::Variable(Assignable::Player(index)) => write!(text, "${}", self.player[index]),
            Form::Variable(Assignable::Shared(index)) => write!(text, "${}", self.shared[index]),
            Form::Seats(word) => write!(text, "@{}", word as u8),
            Form::Field(index) => write!(text, ".{}", self.player[index]),
            Form::Apply(operator) => write!(text, "{}", operator.name()),
            Form::And => write!(text, "and"),
            Form::Or => write!(text, "or"),
            Form::If => write!(text, "if"),
            Form::Draw(draw) => write!(text, "{}", <&str>::from(draw)),
        };
        text.push('(');
        for operand in &expression.operands {
            self.expression(operand, text);
        }
        text.push(')');
    }

    /// A word comes with its length, so that none can pass for other text.
    pub fn item(&self, item: RuleItem) -> String {
        match item {
            RuleItem::Word(_) => {
                let word = self.heap.show(item).to_lowercase();
                format!("{}{word}", word.len())
            }
            RuleItem::List(slice) | RuleItem::Map(slice) => {
                let entries: Vec<String> =
                    self.heap.entries(slice).iter().map(|entry| self.item(*entry)).collect();
                let kind = if matches!(item, RuleItem::Map(_)) { "map" } else { "" };
                format!("{kind}[{}]", entries.join(","))
            }
            _ => self.heap.show(item),
        }
    }

    pub fn block(&self, block: &[Statement], text: &mut String) {
        text.push('{');
        for statement in block {
            self.statement(statement, text);
            text.push(';');
        }
        text.push('}');
    }

    fn statement(&self, statement: &Statement, text: &mut String) {
        match statement {
            Statement::Assign { target, operator, value } => {
                self.expression(target, text);
                text.extend([operator.map_or("", Operation::name), "="]);
                self.expression(value, text);
            }
            Statement::Count { counter, amount } => {
                text.extend(["count ", &self.counters[*counter], " "]);
                self.expression(amount, text);
            }
            Statement::If { arms, otherwise } => {
                for (condition, body) in arms {
                    text.push_str("if ");
                    self.expression(condition, text);
                    self.block(body, text);
                }
                self.block(otherwise, text);
            }
            Statement::For { local, list, body } => {
                text.push_str(&format!("for {local} "));
                self.expression(list, text);
                self.block(body, text);
            }
            Statement::While { condition, body } => {
                text.push_str("while ");
                self.expression(condition, text);
                self.block(body, text);
            }
            Statement::Win(seat) => {
                text.push_str("win ");
                if let Some(seat) = seat {
                    self.expression(seat, text);
                }
            }
            Statement::End(name) => text.extend(["end ", name.map_or("", |name| &self.ends[name])]),
            Statement::Again(_) => text.push_str("again"),
            Statement::Stop => text.push_str("stop"),
        }
    }
}
