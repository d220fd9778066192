//! The operators and built-in functions, with their names, precedence and arity.

use std::ops::RangeInclusive;

use super::lex::Dialect;

/// An operator or function. Its string form is its spelling in the source, and is part of a job's
/// hash, so it must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Operation {
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    #[strum(serialize = "/")]
    Divide,
    #[strum(serialize = "%")]
    Remainder,
    #[strum(serialize = "**")]
    Power,
    #[strum(serialize = "+")]
    Plus,
    #[strum(serialize = "-")]
    Negate,
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    Unequal,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    AtLeast,
    Not,
    And,
    Or,
    If,
    In,
    /// `x in a..b`, evaluated without building the list.
    Between,
    #[strum(serialize = "..")]
    Range,
    Index,
    /// Takes a list or map, an index and a value, and returns a copy with that entry replaced. It
    /// has no syntax: the compiler emits it for `x[i] = …`.
    Replace,
    List,
    /// Builds a map from alternating keys and values, in ascending key order. It has no syntax in
    /// expressions.
    Map,
    Round,
    Floor,
    Ceil,
    Sqrt,
    Abs,
    Log,
    Exp,
    Min,
    Max,
    Sum,
    Len,
    Count,
    Find,
    Fill,
    Sort,
    Roll,
    Pick,
    Chance,
    Draw,
    Shuffle,
}

impl Operation {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_comparison(self) -> bool {
        INFIX.iter().any(|it| (it.1, it.2) == (COMPARISON, self))
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::Or | Self::And | Self::Not)
    }
}

pub const COMPARISON: u8 = 4;
pub const POWER: u8 = 9;

/// The prefix operators, with their precedence. A higher precedence binds more tightly.
pub const PREFIX: [(u8, Operation); 3] =
    [(3, Operation::Not), (8, Operation::Negate), (8, Operation::Plus)];

/// The infix operators, with their first token and precedence. `not` is the start of `not in`.
pub const INFIX: [(&str, u8, Operation); 17] = [
    ("or", 1, Operation::Or),
    ("and", 2, Operation::And),
    ("==", COMPARISON, Operation::Equal),
    ("!=", COMPARISON, Operation::Unequal),
    ("<=", COMPARISON, Operation::AtMost),
    (">=", COMPARISON, Operation::AtLeast),
    ("<", COMPARISON, Operation::Less),
    (">", COMPARISON, Operation::Greater),
    ("in", COMPARISON, Operation::In),
    ("not", COMPARISON, Operation::In),
    ("..", 5, Operation::Range),
    ("+", 6, Operation::Add),
    ("-", 6, Operation::Subtract),
    ("*", 7, Operation::Multiply),
    ("/", 7, Operation::Divide),
    ("%", 7, Operation::Remainder),
    ("**", POWER, Operation::Power),
];

pub struct Function {
    pub operation: Operation,
    pub arity: RangeInclusive<usize>,
    /// The call syntax that error messages show. It is valid in every dialect that has the
    /// function.
    pub usage: &'static str,
}

const fn function(
    operation: Operation,
    arity: RangeInclusive<usize>,
    usage: &'static str,
) -> Function {
    Function { operation, arity, usage }
}

static COMMON_FUNCTIONS: [Function; 10] = [
    function(Operation::Round, 1..=1, "round(x)"),
    function(Operation::Floor, 1..=1, "floor(x)"),
    function(Operation::Ceil, 1..=1, "ceil(x)"),
    function(Operation::Sqrt, 1..=1, "sqrt(x)"),
    function(Operation::Abs, 1..=1, "abs(x)"),
    function(Operation::Log, 1..=1, "log(x)"),
    function(Operation::Exp, 1..=1, "exp(x)"),
    function(Operation::Min, 1..=usize::MAX, "min(a, b, …)"),
    function(Operation::Max, 1..=usize::MAX, "max(a, b, …)"),
    function(Operation::If, 3..=3, "if(condition, a, b)"),
];

static GAME_FUNCTIONS: [Function; 11] = [
    function(Operation::Sum, 1..=1, "sum(list)"),
    function(Operation::Len, 1..=1, "len(list)"),
    function(Operation::Count, 2..=2, "count(list, x)"),
    function(Operation::Find, 2..=2, "find(list, x)"),
    function(Operation::Fill, 2..=2, "fill(n, x)"),
    function(Operation::Sort, 1..=1, "sort(list)"),
    function(Operation::Roll, 1..=2, "roll(faces)`, `roll(list)` or `roll(die, how many)"),
    function(Operation::Pick, 1..=1, "pick(weights)"),
    function(Operation::Chance, 1..=1, "chance(p)"),
    function(Operation::Draw, 1..=1, "draw(deck)"),
    function(Operation::Shuffle, 1..=1, "shuffle(list)"),
];

pub fn functions(dialect: Dialect) -> impl Iterator<Item = &'static Function> {
    COMMON_FUNCTIONS.iter().chain(GAME_FUNCTIONS.iter().filter(move |_| dialect.is_game()))
}
