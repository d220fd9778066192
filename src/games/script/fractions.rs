//! Type inference for parameters: whether a default formula can evaluate to a fraction, even if it
//! gives an integer with the default values.

use super::language::ast::{ExprKind, Expression};
use super::language::heap::Heap;
use super::language::operator::Operation;
use super::language::value::ScriptValue;

/// `text` is the formula's source, and `constants[i]` is whether constant `i` can be or contain a
/// fraction.
pub fn may_be_fractional(expr: &Expression, text: &str, constants: &[bool]) -> bool {
    use Operation::{Ceil, Count, Divide, Exp, Find, Floor, Index, Len, Log, Power, Round, Sqrt};
    let any = |exprs: &[Expression]| exprs.iter().any(|it| may_be_fractional(it, text, constants));
    let is_negated = |expr: &Expression| matches!(expr.kind, ExprKind::Apply(Operation::Negate));
    match expr.kind {
        // `1.0` is parsed to an integer, so only the source distinguishes it from `1`.
        ExprKind::Literal(ScriptValue::Int(_)) => text[expr.span.clone()].contains('.'),
        ExprKind::Literal(item) => matches!(item, ScriptValue::Number(_)),
        ExprKind::Constant(index) => constants[index],
        ExprKind::Apply(Divide | Sqrt | Log | Exp) => true,
        ExprKind::Apply(Power) if is_negated(&expr.operands[1]) => true,
        ExprKind::Apply(Round | Floor | Ceil | Len | Count | Find) => false,
        ExprKind::Apply(operation) if operation.truth_table().is_some() => false,
        ExprKind::Apply(Index) => any(&expr.operands[..1]),
        ExprKind::If => any(&expr.operands[1..]),
        _ => any(&expr.operands),
    }
}

pub fn contains_fraction(item: ScriptValue, heap: &Heap) -> bool {
    match item {
        ScriptValue::List(slice) | ScriptValue::Map(slice) => {
            heap.entries(slice).iter().any(|entry| contains_fraction(*entry, heap))
        }
        _ => matches!(item, ScriptValue::Number(_)),
    }
}
