//! How far a condition is from holding, so that a search can tell a near miss from a wide one.

use super::ast::{Expr, Operand};
use super::evaluate::evaluate;
use super::formula::Formula;
use super::operation::Operation;

/// For a condition that has no measure of nearness, such as one on a missing value. No comparison
/// of two floats is further off.
const MAX_VIOLATION: f64 = 1500.0;

/// For a strict comparison of two equal numbers.
const MIN_VIOLATION: f64 = 1e-15;

impl Formula {
    /// 0 if the condition holds. Otherwise the parts of an `and` add up, and the nearest part of an
    /// `or` counts. A comparison is off by the log of the ratio of its sides, so that conditions
    /// in different units weigh alike.
    pub fn violation(&self, values: &[Operand]) -> f64 {
        violation(&self.root, true, values)
    }
}

fn violation(expr: &Expr, expected: bool, values: &[Operand]) -> f64 {
    if evaluate(expr, values).is_ok_and(|value| value == Operand::Bool(expected)) {
        return 0.0;
    }
    let Expr::Apply(operator, _, args) = expr else { return MAX_VIOLATION };
    let distance = match (*operator, &args[..]) {
        (Operation::Not, [inner]) => violation(inner, !expected, values),
        (Operation::And | Operation::Or, [a, b]) => {
            let (a, b) = (violation(a, expected, values), violation(b, expected, values));
            if (*operator == Operation::And) == expected { a + b } else { a.min(b) }
        }
        (_, [a, b]) if operator.is_comparison() => {
            match (evaluate(a, values), evaluate(b, values)) {
                (Ok(Operand::Number(a)), Ok(Operand::Number(b))) => log_distance(a, b),
                _ => MAX_VIOLATION,
            }
        }
        _ => MAX_VIOLATION,
    };
    distance.max(MIN_VIOLATION)
}

fn log_distance(a: f64, b: f64) -> f64 {
    let smaller = a.abs().min(b.abs());
    let scale = if smaller > 0.0 { smaller } else { 1.0 };
    libm::log1p((a - b).abs() / scale).min(MAX_VIOLATION)
}
