//! Compile-time evaluation of initialisers, and constant folding of the rules.

use super::ast::{ExprKind, Expression, Span};
use super::heap::{Heap, RuntimeError, RuntimeResult};
use super::value::ScriptValue;

/// Evaluates a constant expression. An error comes with the span of the failing subexpression.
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

/// Returns a copy with each constant subexpression replaced by a literal. One that fails to
/// evaluate is kept, so that it raises a run-time error only if the game reaches it.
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
