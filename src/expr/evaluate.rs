//! Terms → values.

use std::ops::Range;

use super::ast::{Expr, Operand};
use super::operator::Operator;
use crate::input::number::Number;

pub struct EvalError {
    pub message: String,
    pub range: Range<usize>,
    /// The operands had the right types.
    pub is_arithmetic: bool,
}

/// Decimals are not exact in binary: 0.07 × 100 is a little over 7. Numbers this close are equal.
const RELATIVE_TOLERANCE: f64 = 1e-14;

/// However large they are, neighbouring whole and half numbers are never equal.
const MAX_ABSOLUTE_TOLERANCE: f64 = 0.25;

pub fn is_close(a: f64, b: f64) -> bool {
    a == b
        || ((a - b).abs() <= RELATIVE_TOLERANCE * a.abs() && (a - b).abs() < MAX_ABSOLUTE_TOLERANCE)
}

/// The whole or half number that `x` was meant to be, if there is one.
pub fn snap_to_half(x: f64) -> f64 {
    let half = (2.0 * x).round() / 2.0;
    if is_close(x, half) { half } else { x }
}

pub fn evaluate(expr: &Expr, values: &[Operand]) -> Result<Operand, EvalError> {
    let (operator, range, args) = match expr {
        Expr::Constant(constant) => return Ok(constant.clone()),
        Expr::Variable(index) => return Ok(values[*index].clone()),
        Expr::Apply(operator, range, args) => (*operator, range, args),
    };
    let mut operands: Vec<Operand> = Vec::with_capacity(args.len());
    for expr in args {
        // Only the operands that decide the result are worked out.
        match (operator, evaluate(expr, values)?) {
            (Operator::Or, Operand::Bool(true)) => return Ok(Operand::Bool(true)),
            (Operator::And, Operand::Bool(false)) => return Ok(Operand::Bool(false)),
            (Operator::If, Operand::Bool(true)) => return evaluate(&args[1], values),
            (Operator::If, Operand::Bool(false)) => return evaluate(&args[2], values),
            (Operator::If, Operand::Missing) => return Ok(Operand::Missing),
            (Operator::If, _) => {
                let message = "`if` needs a condition first, such as `size > 5`".into();
                return Err(EvalError { message, range: range.clone(), is_arithmetic: false });
            }
            (_, operand) => operands.push(operand),
        }
    }
    apply(operator, &operands).map_err(|message| {
        let are_numbers = operands.iter().all(|operand| as_number(operand).is_some());
        EvalError {
            message,
            range: range.clone(),
            is_arithmetic: are_numbers && !operator.is_logical(),
        }
    })
}

fn apply(operator: Operator, operands: &[Operand]) -> Result<Operand, String> {
    let name = operator.symbol();
    match (operator, operands) {
        (Operator::Equal, [a, b]) => Ok(Operand::Bool(are_equal(a, b))),
        (Operator::Unequal, [a, b]) => Ok(Operand::Bool(!are_equal(a, b))),
        _ if operands.contains(&Operand::Missing) => Ok(Operand::Missing),
        (Operator::Not, [Operand::Bool(flag)]) => Ok(Operand::Bool(!flag)),
        (Operator::And | Operator::Or, [Operand::Bool(_), Operand::Bool(last)]) => {
            Ok(Operand::Bool(*last))
        }
        _ if operator.is_logical() => Err(format!("`{name}` needs conditions, such as `size > 5`")),
        _ => match operands.iter().map(as_number).collect::<Option<Vec<f64>>>() {
            Some(numbers) => apply_numeric(operator, &numbers),
            None => Err(format!("`{name}` needs numbers, not text")),
        },
    }
}

fn apply_numeric(operator: Operator, numbers: &[f64]) -> Result<Operand, String> {
    let result = match (operator, numbers) {
        (Operator::Less, &[a, b]) => return Ok(Operand::Bool(a < b && !is_close(a, b))),
        (Operator::Greater, &[a, b]) => return Ok(Operand::Bool(a > b && !is_close(a, b))),
        (Operator::AtMost, &[a, b]) => return Ok(Operand::Bool(a < b || is_close(a, b))),
        (Operator::AtLeast, &[a, b]) => return Ok(Operand::Bool(a > b || is_close(a, b))),
        (Operator::Divide | Operator::Remainder, [_, 0.0]) => {
            return Err("this divides by zero".into());
        }
        (Operator::Plus, [a]) => *a,
        (Operator::Minus, [a]) => -a,
        (Operator::Plus, [a, b]) => a + b,
        (Operator::Minus, [a, b]) => a - b,
        (Operator::Times, [a, b]) => a * b,
        (Operator::Divide, [a, b]) => a / b,
        (Operator::Remainder, [a, b]) => remainder(*a, *b),
        (Operator::Power, [a, b]) => libm::pow(*a, *b),
        (Operator::Round, [a]) => snap_to_half(*a).round(),
        (Operator::Floor, [a]) => snap_to_half(*a).floor(),
        (Operator::Ceil, [a]) => snap_to_half(*a).ceil(),
        (Operator::Sqrt, [a]) => a.sqrt(),
        (Operator::Abs, [a]) => a.abs(),
        (Operator::Log, [a]) => libm::log(*a),
        (Operator::Exp, [a]) => libm::exp(*a),
        (Operator::Min, _) => numbers.iter().copied().fold(f64::INFINITY, f64::min),
        (Operator::Max, _) => numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        _ => unreachable!("the parser gave {operator:?} the operands {numbers:?}"),
    };
    // An endless game's mean stays infinite through a formula, and so still ranks as the longest.
    let stays_infinite = result.is_infinite() && numbers.iter().any(|number| number.is_infinite());
    if result.is_finite() || stays_infinite {
        Ok(Operand::Number(result))
    } else {
        Err(format!("`{}` gives no finite number here", operator.symbol()))
    }
}

/// In binary, 0.3 is a little under three times 0.1. Whole numbers have no such error.
fn remainder(a: f64, b: f64) -> f64 {
    let (rest, are_integers) = (a.rem_euclid(b), a.fract() == 0.0 && b.fract() == 0.0);
    let is_multiple = is_close(a, a - rest) || is_close(a, a - rest + b.abs());
    if is_multiple && !are_integers { 0.0 } else { rest }
}

/// A fair die's name is a number, and so is a flag: 0 or 1.
fn as_number(operand: &Operand) -> Option<f64> {
    match operand {
        Operand::Number(number) => Some(*number),
        Operand::Bool(flag) => Some(f64::from(*flag)),
        Operand::Text(text) => Number::parse(text).map(Number::to_f64),
        Operand::Missing => None,
    }
}

pub fn are_equal(a: &Operand, b: &Operand) -> bool {
    match (a, b) {
        (Operand::Text(a), Operand::Text(b)) => a.to_lowercase() == b.to_lowercase(),
        (Operand::Missing, Operand::Missing) => true,
        _ => as_number(a).zip(as_number(b)).is_some_and(|(a, b)| is_close(a, b)),
    }
}
