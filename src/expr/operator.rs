//! The operators and functions of formulas.

use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Operator {
    Or,
    And,
    Not,
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    Unequal,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = ">=")]
    AtLeast,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = "+")]
    Plus,
    #[strum(serialize = "-")]
    Minus,
    #[strum(serialize = "**")]
    Power,
    #[strum(serialize = "*")]
    Times,
    #[strum(serialize = "/")]
    Divide,
    #[strum(serialize = "%")]
    Remainder,
    Round,
    Floor,
    Ceil,
    Sqrt,
    Abs,
    Min,
    Max,
    Log,
    Exp,
    If,
}

/// How tightly an operator binds, from the loosest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        self.into()
    }

    /// For an operator between two operands: its own precedence, and that of its right side.
    pub fn infix_precedence(self) -> Option<(Precedence, Precedence)> {
        Some(match self {
            Self::Or => (Precedence::Or, Precedence::And),
            Self::And => (Precedence::And, Precedence::Not),
            _ if self.is_comparison() => (Precedence::Comparison, Precedence::Sum),
            Self::Plus | Self::Minus => (Precedence::Sum, Precedence::Product),
            Self::Times | Self::Divide | Self::Remainder => (Precedence::Product, Precedence::Sign),
            Self::Power => (Precedence::Power, Precedence::Power),
            _ => return None,
        })
    }

    pub fn is_comparison(self) -> bool {
        use Operator::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        matches!(self, Equal | Unequal | AtMost | AtLeast | Less | Greater)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::Or | Self::And | Self::Not)
    }

    pub fn functions() -> impl Iterator<Item = Self> {
        Self::VARIANTS
            .iter()
            .copied()
            .filter(|it| it.infix_precedence().is_none() && !it.is_logical())
    }
}
