//! The AST of the rules after name resolution, and its canonical text for a job's hash.

use std::fmt::Write;

use super::heap::Heap;
use super::operator::Operation;
use super::value::ScriptValue;
use crate::expr::ScriptText;
pub use crate::expr::Span;

/// A variable, identified by its index among the variables of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignable {
    Local(usize),
    Player(usize),
    Shared(usize),
}

/// The built-in names for seats. The discriminants are part of a job's hash, so the order must
/// never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum SeatKeyword {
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
    /// `draw(deck)`, which also changes its operand.
    #[strum(serialize = "draw")]
    Card,
    Shuffle,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Literal(ScriptValue),
    /// `players`, a table or a parameter, by its index among them.
    Constant(usize),
    Variable(Assignable),
    Seats(SeatKeyword),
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
    pub kind: ExprKind,
    pub operands: Vec<Expression>,
    pub span: Span,
}

impl Expression {
    pub fn new(kind: ExprKind, operands: Vec<Self>, span: Span) -> Self {
        Self { kind, operands, span }
    }

    pub fn as_constant(&self) -> Option<usize> {
        match self.kind {
            ExprKind::Constant(index) => Some(index),
            _ => None,
        }
    }

    pub fn takes_a_card(&self) -> bool {
        matches!(self.kind, ExprKind::Draw(DrawKind::Card))
            || self.operands.iter().any(Self::takes_a_card)
    }

    /// Returns this expression and all its descendants, in breadth-first order.
    pub fn subexpressions(&self) -> Vec<&Self> {
        let mut subexpressions: Vec<&Self> = vec![self];
        let mut next: usize = 0;
        while let Some(expr) = subexpressions.get(next).copied() {
            subexpressions.extend(&expr.operands);
            next += 1;
        }
        subexpressions
    }
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub enum Statement {
    /// The target is a variable or field, with any indices. `let` assigns to a new local.
    Assign {
        target: Expression,
        operator: Option<Operation>,
        value: Expression,
    },
    AddToCounter {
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
    /// The index of the named end, if it has a name.
    End(Option<usize>),
    Again(Span),
    Stop,
    /// The only statement of [`Section::Score`].
    Score(Expression),
}

/// A key of `[rules]`. The names are part of a job's hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Section {
    Turn,
    Setup,
    Score,
}

/// One parsed section of the rules. Its spans are relative to `text`.
#[derive(Debug)]
pub struct Script {
    pub section: Section,
    pub text: ScriptText,
    pub block: Block,
}

/// Serialises an AST for a job's hash, without comments, layout or the names of locals. The output
/// must never change between releases.
pub struct CanonicalWriter<'a> {
    pub heap: &'a Heap,
    pub constants: Vec<&'a str>,
    pub player: Vec<&'a str>,
    pub shared: Vec<&'a str>,
    pub counters: &'a [String],
    pub ends: &'a [String],
}

impl CanonicalWriter<'_> {
    pub fn expression(&self, expression: &Expression, text: &mut String) {
        let _ = match expression.kind {
            ExprKind::Literal(item) => write!(text, "{}", self.item(item)),
            ExprKind::Constant(index) => write!(text, "${}", self.constants[index]),
            ExprKind::Variable(Assignable::Local(index)) => write!(text, "#{index}"),
            ExprKind::Variable(Assignable::Player(index)) => {
                write!(text, "${}", self.player[index])
            }
            ExprKind::Variable(Assignable::Shared(index)) => {
                write!(text, "${}", self.shared[index])
            }
            ExprKind::Seats(keyword) => write!(text, "@{}", keyword as u8),
            ExprKind::Field(index) => write!(text, ".{}", self.player[index]),
            ExprKind::Apply(operator) => write!(text, "{}", operator.name()),
            ExprKind::And => write!(text, "and"),
            ExprKind::Or => write!(text, "or"),
            ExprKind::If => write!(text, "if"),
            ExprKind::Draw(draw) => write!(text, "{}", <&str>::from(draw)),
        };
        text.push('(');
        for operand in &expression.operands {
            self.expression(operand, text);
        }
        text.push(')');
    }

    /// Serialises a value. A string is length-prefixed, so that its contents cannot be confused
    /// with the surrounding syntax.
    pub fn item(&self, item: ScriptValue) -> String {
        match item {
            ScriptValue::Str(_) => {
                let string = self.heap.format_value(item).to_lowercase();
                format!("{}{string}", string.len())
            }
            ScriptValue::List(slice) | ScriptValue::Map(slice) => {
                let entries: Vec<String> =
                    self.heap.entries(slice).iter().map(|entry| self.item(*entry)).collect();
                let kind = if matches!(item, ScriptValue::Map(_)) { "map" } else { "" };
                format!("{kind}[{}]", entries.join(","))
            }
            _ => self.heap.format_value(item),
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
            Statement::AddToCounter { counter, amount } => {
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
            Statement::Score(value) => self.expression(value, text),
        }
    }
}
