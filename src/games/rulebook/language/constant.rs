//! Formulas, and parts of the rules, that the parameters alone decide.

use super::heap::{Attempt, Heap, Mishap};
use super::item::RuleItem;
use super::syntax::{Expression, Form, Span};

/// The value of a formula that is worked out before the game, or where and why it has none.
pub fn evaluate(
    formula: &Expression,
    constants: &[RuleItem],
    heap: &mut Heap,
) -> Result<RuleItem, (Mishap, Span)> {
    let located =
        |attempt: Attempt<RuleItem>| attempt.map_err(|mishap| (mishap, formula.span.clone()));
    let operands = &formula.operands;
    match formula.form {
        Form::Literal(item) => Ok(item),
        Form::Constant(index) => Ok(constants[index]),
        Form::Apply(operator) => {
            let mut items: Vec<RuleItem> = Vec::new();
            for operand in operands {
                items.push(evaluate(operand, constants, heap)?);
            }
            located(heap.apply(operator, &items, &mut Vec::new()))
        }
        Form::And | Form::Or | Form::If => {
            let mut holds = |condition: &Expression| {
                let item = evaluate(condition, constants, heap)?;
                heap.condition(item).map_err(|mishap| (mishap, condition.span.clone()))
            };
            match (formula.form, holds(&operands[0])?) {
                (Form::If, first) => {
                    evaluate(&operands[if first { 1 } else { 2 }], constants, heap)
                }
                (Form::And, true) | (Form::Or, false) => Ok(RuleItem::flag(holds(&operands[1])?)),
                (_, first) => Ok(RuleItem::flag(first)),
            }
        }
        _ => located(Err(Mishap::new("this has no value before the game starts"))),
    }
}

/// The same, with a literal for each part that is constant. A part that fails is left to fail in the
/// game, if the game comes to it.
pub fn fold(expression: &Expression, constants: &[RuleItem], heap: &mut Heap) -> Expression {
    let operands: Vec<Expression> =
        expression.operands.iter().map(|operand| fold(operand, constants, heap)).collect();
    let folded = Expression::new(expression.form, operands, expression.span.clone());
    let is_literal = |operand: &Expression| matches!(operand.form, Form::Literal(_));
    let is_worth_trying = match folded.form {
        Form::Constant(_) => true,
        Form::Apply(_) => folded.operands.iter().all(is_literal),
        Form::And | Form::Or | Form::If => is_literal(&folded.operands[0]),
        _ => false,
    };
    if is_worth_trying && let Ok(item) = evaluate(&folded, constants, heap) {
        return Expression::new(Form::Literal(item), Vec::new(), folded.span);
    }
    folded
}
