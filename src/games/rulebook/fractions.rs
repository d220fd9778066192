//! Whether a formula can give a fraction, although it may give a whole number with the defaults.

use super::language::heap::Heap;
use super::language::item::RuleItem;
use super::language::operator::Operation;
use super::language::syntax::{Expression, Form};

/// `text` is the whole formula, and `constants` says which of them can be or hold a fraction.
pub fn can_give_fraction(part: &Expression, text: &str, constants: &[bool]) -> bool {
    use Operation::{Ceil, Count, Divide, Exp, Find, Floor, Index, Len, Log, Power, Round, Sqrt};
    let any = |parts: &[Expression]| parts.iter().any(|it| can_give_fraction(it, text, constants));
    let is_negated = |part: &Expression| matches!(part.form, Form::Apply(Operation::Negate));
    match part.form {
        // The value of `1.0` is whole, so only its spelling tells it from `1`.
        Form::Literal(RuleItem::Whole(_)) => text[part.span.clone()].contains('.'),
        Form::Literal(item) => matches!(item, RuleItem::Number(_)),
        Form::Constant(index) => constants[index],
        Form::Apply(Divide | Sqrt | Log | Exp) => true,
        Form::Apply(Power) if is_negated(&part.operands[1]) => true,
        Form::Apply(Round | Floor | Ceil | Len | Count | Find) => false,
        Form::Apply(operation) if operation.verdicts().is_some() => false,
        Form::Apply(Index) => any(&part.operands[..1]),
        Form::If => any(&part.operands[1..]),
        _ => any(&part.operands),
    }
}

pub fn holds_fraction(item: RuleItem, heap: &Heap) -> bool {
    match item {
        RuleItem::List(slice) | RuleItem::Map(slice) => {
            heap.entries(slice).iter().any(|entry| holds_fraction(*entry, heap))
        }
        _ => matches!(item, RuleItem::Number(_)),
    }
}
