//! Measures how far a condition is from holding, so that a search can rank the candidates that
//! violate a constraint.

use super::ast::{Expr, Operand};
use super::evaluate::evaluate;
use super::formula::Formula;
use super::operation::Operation;

/// The violation of a condition with no numeric distance, such as one on a missing value. It
/// exceeds the log ratio of any two positive floats, which is at most about 1,454.
const MAX_VIOLATION: f64 = 1500.0;

/// The minimum violation of a failed condition, such as `a < b` where a = b.
const MIN_VIOLATION: f64 = 1e-15;

impl Formula {
    /// Returns 0 if the condition holds. Otherwise `and` sums its operands' violations, and `or`
    /// takes their minimum. A comparison's violation is the log ratio of its sides, so that
    /// conditions in different units have comparable weights.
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

/// Returns `ln(1 + |a − b| / min(|a|, |b|))`, which is `|ln(a / b)|` if the signs agree. If either
/// number is 0, the divisor is 1.
fn log_distance(a: f64, b: f64) -> f64 {
    let smaller = a.abs().min(b.abs());
    let scale = if smaller > 0.0 { smaller } else { 1.0 };
    libm::log1p((a - b).abs() / scale).min(MAX_VIOLATION)
}
