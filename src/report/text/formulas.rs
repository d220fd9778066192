//! Formats a fitted law for display, rounding its constants and typesetting its operators.

use crate::analysis::law::fitted::FittedLaw;
use crate::base::text::{format_significant, round_to_digits, superscript};
use crate::expr::is_identifier_char;

/// Formats a law, such as `4.78 + 0.312 × size²`. An undetermined constant keeps its name.
pub fn format_formula(law: &FittedLaw<'_>) -> String {
    let max_change = |constants: &[f64]| {
        let cells = law.cells().iter().chain(&law.series.checks);
        let change = |at| (law.predict_with(constants, at) / law.predict(at) - 1.0).abs();
        // A NaN prediction counts as an infinite change.
        let changes = cells.map(|cell| change(&cell.observation));
        changes.map(|it| if it.is_nan() { f64::INFINITY } else { it }).fold(0.0, f64::max)
    };
    let constants = law.constants();
    let mut values: Vec<f64> = constants.iter().map(|it| it.value).collect();
    // Zero any constant that barely affects the predictions: it only fits rounding error.
    for index in 0..values.len() {
        let value = std::mem::replace(&mut values[index], 0.0);
        if max_change(&values) > MIN_REPORTED_ERROR / 100.0 {
            values[index] = value;
        }
    }
    // Rounding the constants must not spoil the accuracy that is stated beside them.
    let tolerance = law.fit_error_bound().clamp(MIN_REPORTED_ERROR, 0.05) / 4.0;
    let rounded = |digits| values.iter().map(|it| round_to_digits(*it, digits)).collect::<Vec<_>>();
    let digits = (3..8).find(|digits| max_change(&rounded(*digits)) <= tolerance).unwrap_or(8);
    let formula = law.formula(|constant| {
        let index = constants.iter().position(|it| it.name == constant.name);
        match index.filter(|_| constant.interval.is_some()) {
            Some(index) => format_constant(values[index], digits),
            None => constant.name.to_owned(),
        }
    });
    typeset(&if law.law.custom.is_some() { formula } else { simplify(&formula) })
}

/// Removes zero terms and unit factors from a built-in form, which is a sum of products.
fn simplify(formula: &str) -> String {
    let terms = formula.split(" + ").filter(|term| *term != "0" && !term.starts_with("0 *"));
    let terms: Vec<&str> = terms.map(|term| term.strip_prefix("1 * ").unwrap_or(term)).collect();
    if terms.is_empty() { "0".into() } else { terms.join(" + ").replace("+ (-1) * ", "- ") }
}

/// The smallest relative error that a report states.
pub const MIN_REPORTED_ERROR: f64 = 0.001;

fn format_constant(value: f64, digits: usize) -> String {
    let text = format_significant(round_to_digits(value, digits), digits).replace(',', "");
    let text =
        if text.contains('.') && !text.contains('e') { text.trim_end_matches('0') } else { &text };
    if value < 0.0 { format!("({text})") } else { text.to_owned() }
}

/// Rewrites a formula in mathematical notation, with ×, − and superscripts.
pub fn typeset(formula: &str) -> String {
    let text = space_operators(&formula.replace("**", "^")).replace('*', "×");
    let mut text = text
        .split_whitespace()
        .collect::<Vec<&str>>()
        .join(" ")
        .replace(" ^", "^")
        .replace("^ ", "^");
    text = fold_signs(&text);
    let mut pieces = text.split('^');
    let mut result = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let (exponent, rest) = piece
            .split_at(piece.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(piece.len()));
        let is_integer = !exponent.is_empty() && !exponent.contains('.') && !rest.starts_with('e');
        result += &if is_integer { superscript(exponent) + rest } else { format!("^{piece}") };
    }
    result.replace('-', "−")
}

/// Puts a space on each side of every binary operator except `^`.
fn space_operators(formula: &str) -> String {
    let mut text = String::new();
    for c in formula.chars() {
        let follows_operand =
            text.trim_end().ends_with(|last: char| is_identifier_char(last) || last == ')');
        let last_word =
            text.rsplit(|c: char| !is_identifier_char(c) && c != '.').next().unwrap_or("");
        let is_in_exponent =
            last_word.starts_with(|c: char| c.is_ascii_digit()) && last_word.ends_with(['e', 'E']);
        if "*/+-".contains(c) && follows_operand && !is_in_exponent {
            text.extend([' ', c, ' ']);
        } else {
            text.push(c);
        }
    }
    text
}

/// Rewrites `a + (-2) × b` as `a - 2 × b`, and `(-2) + b` as `-2 + b`.
fn fold_signs(formula: &str) -> String {
    let mut pieces = formula.split("(-");
    let mut result = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let parts = piece
            .split_once(')')
            .filter(|(number, rest)| number.parse::<f64>().is_ok() && !rest.starts_with('^'));
        let before = result.trim_end();
        result = match (parts, before.chars().last()) {
            (Some((number, rest)), Some(sign @ ('+' | '-'))) => {
                let flipped = if sign == '+' { '-' } else { '+' };
                format!("{} {flipped} {number}{rest}", before[..before.len() - 1].trim_end())
            }
            (Some((number, rest)), None | Some('(')) => format!("{before}-{number}{rest}"),
            _ => format!("{result}(-{piece}"),
        };
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_and_powers_are_typeset_without_changing_the_meaning() {
        for (formula, expected) in [
            ("(-1.5) + (-2) * size**2 - (-3)", "−1.5 − 2 × size² + 3"),
            (
                "2*exp((-0.1)*size) * size ** (-1) + (-2)**2",
                "2 × exp(−0.1 × size) × size^(−1) + (−2)²",
            ),
            ("1e-5*size**2+4/a-b", "1e−5 × size² + 4 / a − b"),
            ("3 * size**1.5 + log(-2)", "3 × size^1.5 + log(−2)"),
        ] {
            assert_eq!(typeset(formula), expected);
        }
    }
}
