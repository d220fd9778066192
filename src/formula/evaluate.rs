//! Terms → values.

use std::ops::Range;

use super::{Operand, Term};
use crate::base::number::Number;

pub struct Fault {
    pub message: String,
    pub span: Range<usize>,
    /// The operands had the right types.
    pub is_arithmetic: bool,
}

/// Decimals are not exact in binary: 0.07 × 100 is a little over 7. Numbers this close are equal.
const CLOSE: f64 = 1e-14;

fn is_close(a: f64, b: f64) -> bool {
    a == b || ((a - b).abs() <= CLOSE * a.abs() && (a - b).abs() < 0.25)
}

/// The whole or half number that `x` was meant to be, if there is one.
pub fn snapped(x: f64) -> f64 {
    let half = (2.0 * x).round() / 2.0;
    if is_close(x, half) { half } else { x }
}

pub fn evaluate(term: &Term, values: &[Operand]) -> Result<Operand, Fault> {
    let (name, span, terms) = match term {
        Term::Constant(constant) => return Ok(constant.clone()),
        Term::Name(index) => return Ok(values[*index].clone()),
        Term::Apply(name, span, terms) => (*name, span, terms),
    };
    let deciding = Operand::Flag(name == "or");
    let mut operands: Vec<Operand> = Vec::with_capacity(terms.len());
    for term in terms {
        let operand = evaluate(term, values)?;
        if matches!(name, "and" | "or") && operand == deciding {
            return Ok(deciding);
        }
        operands.push(operand);
    }
    apply(name, &operands).map_err(|message| {
        let is_logic = matches!(name, "and" | "or" | "not");
        let is_arithmetic = !is_logic && operands.iter().all(|it| as_number(it).is_some());
        Fault { message, span: span.clone(), is_arithmetic }
    })
}

fn apply(name: &str, operands: &[Operand]) -> Result<Operand, String> {
    match (name, operands) {
        ("==" | "!=", [a, b]) => Ok(Operand::Flag(are_equal(a, b) == (name == "=="))),
        _ if operands.contains(&Operand::Missing) => Ok(Operand::Missing),
        ("and" | "or", [Operand::Flag(_), Operand::Flag(last)]) => Ok(Operand::Flag(*last)),
        ("not", [Operand::Flag(flag)]) => Ok(Operand::Flag(!flag)),
        ("and" | "or" | "not", _) => {
            Err(format!("`{name}` needs conditions, such as `snakes > 0`"))
        }
        _ => {
            let numbers: Option<Vec<f64>> = operands.iter().map(as_number).collect();
            on_numbers(name, &numbers.ok_or_else(|| format!("`{name}` needs numbers, not text"))?)
        }
    }
}

fn on_numbers(name: &str, numbers: &[f64]) -> Result<Operand, String> {
    let result = match (name, numbers) {
        ("<" | ">" | "<=" | ">=", &[a, b]) => {
            let holds =
                if is_close(a, b) { name.ends_with('=') } else { (a < b) == name.starts_with('<') };
            return Ok(Operand::Flag(holds));
        }
        ("/" | "%", [_, 0.0]) => return Err("this divides by zero".into()),
        ("+", [a, b]) => a + b,
        ("-", [a, b]) => a - b,
        ("*", [a, b]) => a * b,
        ("/", [a, b]) => a / b,
        ("%", [a, b]) => a.rem_euclid(*b),
        ("**", [a, b]) => a.powf(*b),
        ("-", [a]) => -a,
        ("round", [a]) => snapped(*a).round(),
        ("floor", [a]) => snapped(*a).floor(),
        ("ceil", [a]) => snapped(*a).ceil(),
        ("sqrt", [a]) => a.sqrt(),
        ("abs", [a]) => a.abs(),
        ("min", _) => numbers.iter().copied().fold(f64::INFINITY, f64::min),
        ("max", _) => numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        _ => numbers[0],
    };
    if result.is_finite() {
        Ok(Operand::Number(result))
    } else {
        Err(format!("`{name}` gives no finite number here"))
    }
}

/// A fair die's name is a number, and so is a flag: 0 or 1.
fn as_number(operand: &Operand) -> Option<f64> {
    match operand {
        Operand::Number(number) => Some(*number),
        Operand::Flag(flag) => Some(f64::from(*flag)),
        Operand::Text(text) => Number::parse(text).map(Number::real),
        Operand::Missing => None,
    }
}

fn are_equal(a: &Operand, b: &Operand) -> bool {
    match (a, b) {
        (Operand::Text(a), Operand::Text(b)) => a.to_lowercase() == b.to_lowercase(),
        (Operand::Missing, Operand::Missing) => true,
        _ => as_number(a).zip(as_number(b)).is_some_and(|(a, b)| is_close(a, b)),
    }
}
