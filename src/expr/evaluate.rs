//! A tree-walking evaluator for formulas, in floating point with tolerant comparisons.

use std::ops::Range;

use super::ast::{Expr, Operand};
use super::operation::Operation;
use crate::input::number::Number;

pub struct EvalError {
    pub message: String,
    pub range: Range<usize>,
    /// Whether the operands had the right types, so that the error depends on their values.
    pub is_arithmetic: bool,
}

/// Numbers this close compare as equal, because decimals are inexact in binary: 0.07 × 100 is
/// slightly over 7.
const RELATIVE_TOLERANCE: f64 = 1e-14;

/// Caps the tolerance, so that adjacent multiples of ½ never compare as equal, however large.
const MAX_ABSOLUTE_TOLERANCE: f64 = 0.25;

pub fn is_close(a: f64, b: f64) -> bool {
    a == b
        || ((a - b).abs() <= RELATIVE_TOLERANCE * a.abs() && (a - b).abs() < MAX_ABSOLUTE_TOLERANCE)
}

/// Returns the nearest multiple of ½ if `x` is within tolerance of it, and otherwise `x`. Applied
/// before rounding, this makes `ceil(0.07 * 100)` equal 7.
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
        // `and`, `or` and `if` short-circuit.
        match (operator, evaluate(expr, values)?) {
            (Operation::Or, Operand::Bool(true)) => return Ok(Operand::Bool(true)),
            (Operation::And, Operand::Bool(false)) => return Ok(Operand::Bool(false)),
            (Operation::If, Operand::Bool(true)) => return evaluate(&args[1], values),
            (Operation::If, Operand::Bool(false)) => return evaluate(&args[2], values),
            (Operation::If, Operand::Missing) => return Ok(Operand::Missing),
            (Operation::If, _) => {
                let message = "`if` needs a condition first, such as `size > 5`".into();
                return Err(EvalError { message, range: range.clone(), is_arithmetic: false });
            }
            (Operation::Min, Operand::List { min, .. }) => operands.push(Operand::Number(min)),
            (Operation::Max, Operand::List { max, .. }) => operands.push(Operand::Number(max)),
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

fn apply(operator: Operation, operands: &[Operand]) -> Result<Operand, String> {
    let name = operator.name();
    match (operator, operands) {
        (Operation::Equal, [a, b]) => Ok(Operand::Bool(are_equal(a, b))),
        (Operation::Unequal, [a, b]) => Ok(Operand::Bool(!are_equal(a, b))),
        _ if operands.contains(&Operand::Missing) => Ok(Operand::Missing),
        (Operation::Not, [Operand::Bool(flag)]) => Ok(Operand::Bool(!flag)),
        (Operation::And | Operation::Or, [Operand::Bool(_), Operand::Bool(last)]) => {
            Ok(Operand::Bool(*last))
        }
        _ if operator.is_logical() => Err(format!("`{name}` needs conditions, such as `size > 5`")),
        _ => match operands.iter().map(as_number).collect::<Option<Vec<f64>>>() {
            Some(numbers) => apply_numeric(operator, &numbers),
            None => Err(format!("`{name}` needs numbers, not strings")),
        },
    }
}

fn apply_numeric(operator: Operation, numbers: &[f64]) -> Result<Operand, String> {
    let result = match (operator, numbers) {
        (Operation::Less, &[a, b]) => return Ok(Operand::Bool(a < b && !is_close(a, b))),
        (Operation::Greater, &[a, b]) => return Ok(Operand::Bool(a > b && !is_close(a, b))),
        (Operation::AtMost, &[a, b]) => return Ok(Operand::Bool(a < b || is_close(a, b))),
        (Operation::AtLeast, &[a, b]) => return Ok(Operand::Bool(a > b || is_close(a, b))),
        (Operation::Divide | Operation::Remainder, [_, 0.0]) => {
            return Err("this divides by zero".into());
        }
        (Operation::Plus, [a]) => *a,
        (Operation::Negate, [a]) => -a,
        (Operation::Add, [a, b]) => a + b,
        (Operation::Subtract, [a, b]) => a - b,
        (Operation::Multiply, [a, b]) => a * b,
        (Operation::Divide, [a, b]) => a / b,
        (Operation::Remainder, [a, b]) => remainder(*a, *b),
        (Operation::Power, [a, b]) => libm::pow(*a, *b),
        (Operation::Round, [a]) => snap_to_half(*a).round(),
        (Operation::Floor, [a]) => snap_to_half(*a).floor(),
        (Operation::Ceil, [a]) => snap_to_half(*a).ceil(),
        (Operation::Sqrt, [a]) => a.sqrt(),
        (Operation::Abs, [a]) => a.abs(),
        (Operation::Log, [a]) => libm::log(*a),
        (Operation::Exp, [a]) => libm::exp(*a),
        (Operation::Min, _) => numbers.iter().copied().fold(f64::INFINITY, f64::min),
        (Operation::Max, _) => numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        _ => unreachable!("the parser gave {operator:?} the operands {numbers:?}"),
    };
    // An infinite operand may give an infinite result, so that an endless game's mean still ranks
    // as the longest.
    let stays_infinite = result.is_infinite() && numbers.iter().any(|number| number.is_infinite());
    if result.is_finite() || stays_infinite {
        Ok(Operand::Number(result))
    } else {
        Err(format!("`{}` has no finite result here", operator.name()))
    }
}

/// The Euclidean remainder, snapped to 0 if `a` is within tolerance of a multiple of `b`: in
/// binary, 0.3 is slightly under 3 × 0.1. Integers are exact, and are never snapped.
fn remainder(a: f64, b: f64) -> f64 {
    let (rest, are_integers) = (a.rem_euclid(b), a.fract() == 0.0 && b.fract() == 0.0);
    let is_multiple = is_close(a, a - rest) || is_close(a, a - rest + b.abs());
    if is_multiple && !are_integers { 0.0 } else { rest }
}

/// Coerces to a number. A boolean is 0 or 1, and a string is parsed, because a fair die's name
/// (such as `"6"`) is a number.
fn as_number(operand: &Operand) -> Option<f64> {
    match operand {
        Operand::Number(number) => Some(*number),
        Operand::Bool(flag) => Some(f64::from(*flag)),
        Operand::Text(text) => Number::parse(text).map(Number::to_f64),
        Operand::Missing | Operand::List { .. } => None,
    }
}

pub fn are_equal(a: &Operand, b: &Operand) -> bool {
    match (a, b) {
        (Operand::Text(a), Operand::Text(b)) => a.to_lowercase() == b.to_lowercase(),
        (Operand::Missing, Operand::Missing) => true,
        _ => as_number(a).zip(as_number(b)).is_some_and(|(a, b)| is_close(a, b)),
    }
}
