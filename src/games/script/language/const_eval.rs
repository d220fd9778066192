//! Formulas, and parts of the rules, that the parameters alone decide.

use super::ast::{ExprKind, Expression, Span};
use super::heap::{Heap, RuntimeError, RuntimeResult};
use super::value::ScriptValue;

/// The value of a formula that is worked out before the game, or where and why it has none.
pub fn evaluate(
    formula: &Expression,
    constants: &[ScriptValue],
    heap: &mut Heap,
) -> Result<ScriptValue, (RuntimeError, Span)> {
    let with_span =
        |result: RuntimeResult<ScriptValue>| result.map_err(|err| (err, formula.span.clone()));
    let operands = &formula.operands;
    match formula.kind {
        ExprKind::Literal(item) => Ok(item),
        ExprKind::Constant(index) => Ok(constants[index]),
        ExprKind::Apply(operator) => {
            let mut items: Vec<ScriptValue> = Vec::new();
            for operand in operands {
                items.push(evaluate(operand, constants, heap)?);
            }
            with_span(heap.apply(operator, &items, &mut Vec::new()))
        }
        ExprKind::And | ExprKind::Or | ExprKind::If => {
            let mut holds = |condition: &Expression| {
                let item = evaluate(condition, constants, heap)?;
                heap.require_bool(item).map_err(|err| (err, condition.span.clone()))
            };
            match (formula.kind, holds(&operands[0])?) {
                (ExprKind::If, first) => {
                    evaluate(&operands[if first { 1 } else { 2 }], constants, heap)
                }
                (ExprKind::And, true) | (ExprKind::Or, false) => {
                    Ok(ScriptValue::from_bool(holds(&operands[1])?))
                }
                (_, first) => Ok(ScriptValue::from_bool(first)),
            }
        }
        _ => with_span(Err(RuntimeError::new("this has no value before the game starts"))),
    }
}

/// The same, with a literal for each part that is constant. A part that fails is left to fail in the
/// game, if the game comes to it.
pub fn fold(expression: &Expression, constants: &[ScriptValue], heap: &mut Heap) -> Expression {
    let operands: Vec<Expression> =
        expression.operands.iter().map(|operand| fold(operand, constants, heap)).collect();
    let folded = Expression::new(expression.kind, operands, expression.span.clone());
    let is_literal = |operand: &Expression| matches!(operand.kind, ExprKind::Literal(_));
    let may_fold = match folded.kind {
        ExprKind::Constant(_) => true,
        ExprKind::Apply(_) => folded.operands.iter().all(is_literal),
        ExprKind::And | ExprKind::Or | ExprKind::If => is_literal(&folded.operands[0]),
        _ => false,
    };
    if may_fold && let Ok(item) = evaluate(&folded, constants, heap) {
        return Expression::new(ExprKind::Literal(item), Vec::new(), folded.span);
    }
    folded
}
