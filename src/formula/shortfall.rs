//! How far a condition is from holding, so that a search can tell a near miss from a wide one.

use super::Formula;
use super::evaluate::evaluate;
use super::operator::Operator;
use super::term::{Operand, Term};

/// For a condition that has no measure of nearness, such as one on a missing value. No comparison
/// of two floats is further off.
const UNMEASURED: f64 = 1500.0;

/// For a strict comparison of two equal numbers.
const LEAST: f64 = 1e-15;

impl Formula {
    /// 0 if the condition holds. Otherwise the parts of an `and` add up, and the nearest part of an
    /// `or` counts. A comparison is off by the log of the ratio of its sides, so that conditions
    /// in different units weigh alike.
    pub fn shortfall(&self, values: &[Operand]) -> f64 {
        shortfall(&self.root, true, values)
    }
}

fn shortfall(term: &Term, wanted: bool, values: &[Operand]) -> f64 {
    if evaluate(term, values).is_ok_and(|value| value == Operand::Flag(wanted)) {
        return 0.0;
    }
    let Term::Apply(operator, _, terms) = term else { return UNMEASURED };
    let distance = match (*operator, &terms[..]) {
        (Operator::Not, [inner]) => shortfall(inner, !wanted, values),
        (Operator::And | Operator::Or, [a, b]) => {
            let (a, b) = (shortfall(a, wanted, values), shortfall(b, wanted, values));
            if (*operator == Operator::And) == wanted { a + b } else { a.min(b) }
        }
        (_, [a, b]) if operator.is_comparison() => {
            match (evaluate(a, values), evaluate(b, values)) {
                (Ok(Operand::Number(a)), Ok(Operand::Number(b))) => gap(a, b),
                _ => UNMEASURED,
            }
        }
        _ => UNMEASURED,
    };
    distance.max(LEAST)
}

fn gap(a: f64, b: f64) -> f64 {
    let smaller = a.abs().min(b.abs());
    let scale = if smaller > 0.0 { smaller } else { 1.0 };
    libm::log1p((a - b).abs() / scale).min(UNMEASURED)
}
