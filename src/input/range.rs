//! Arithmetic and geometric ranges. Elements are computed by index, so a range is never expanded in
//! memory.

use crate::base::error::{Error, Result};
use crate::base::text::{round_to_digits, suggest};
use crate::input::node::{Entry, Node};
use crate::input::number::Number;
use crate::input::numeral::Numeral;

const KEYS: [&str; 9] =
    ["from", "to", "step", "times", "random", "uniform", "precision", "most", "check"];

#[derive(Clone, Debug)]
pub struct Range {
    pub count: u64,
    steps: Progression,
}

#[derive(Clone, Debug)]
enum Progression {
    /// `from` and `step` are integer multiples of 10^exponent, so decimal steps such as 0.1
    /// accumulate no rounding error.
    Arithmetic {
        from: i128,
        step: i128,
        exponent: i32,
    },
    Geometric {
        from: f64,
        times: f64,
    },
}

/// Parses the two ends of `3..25`, `3..=25`, `3...25`, `3-25` or `3–25`.
pub fn parse_ends(text: &str) -> Option<(Number, Number)> {
    ["..=", "...", "..", "…", "–", "—", "-"].into_iter().find_map(|separator| {
        // A dash may also be a sign, in either number or in its exponent.
        text.match_indices(separator).take(3).find_map(|(at, _)| {
            Number::parse(&text[..at]).zip(Number::parse(&text[at + separator.len()..]))
        })
    })
}

impl Range {
    /// Returns `None` if [`parse_ends`] does not recognise the string as a range.
    pub fn from_text(text: &str, node: &Node) -> Option<Result<Self>> {
        let (from, to) = parse_ends(text)?;
        Some(Self::with_unit_step(from, to).map_err(|error| error.at(&node.span)))
    }

    pub fn from_table(entries: &[Entry], node: &Node) -> Result<Self> {
        if let Some(entry) = entries.iter().find(|entry| !KEYS.contains(&entry.name().as_str())) {
            let hint = match Number::parse(&entry.key) {
                Some(_) => {
                    "jumps go in a board: write them under `[board.snakes]` or `[board.ladders]`"
                        .into()
                }
                None => suggest(&entry.name(), &KEYS),
            };
            return Err(entry.error(format!("a range has no key `{}`", entry.key)).hint(hint));
        }
        let find = |key: &str| entries.iter().find(|entry| entry.name() == key);
        let number = |entry: &Entry| {
            entry
                .value
                .number()
                .ok_or_else(|| entry.value.type_error(&format!("`{}`", entry.name()), "a number"))
        };
        let (Some(from), Some(to)) = (find("from"), find("to")) else {
            return Err(node
                .error("a range needs both `from` and `to`")
                .hint("for example { from = 3, to = 25 }"));
        };
        let (from, to) = (number(from)?, number(to)?);
        let (range, span) = match (find("step"), find("times")) {
            (Some(_), Some(times)) => {
                return Err(times.error("a range takes `step` or `times`, not both"));
            }
            (Some(step), None) => (Self::arithmetic(from, to, number(step)?), &step.value.span),
            (None, Some(times)) => (
                Self::geometric(from.to_f64(), to.to_f64(), number(times)?.to_f64()),
                &times.value.span,
            ),
            (None, None) => (Self::with_unit_step(from, to), &node.span),
        };
        range.map_err(|error| error.at(span))
    }

    /// Builds a range with the default step of 1. Fails if the ends differ by less than one step.
    fn with_unit_step(from: Number, to: Number) -> Result<Self> {
        let range = Self::arithmetic(from, to, Number::Integer(1))?;
        if range.count == 1 && from != to {
            let step = round_to_digits((to.to_f64() - from.to_f64()) / 4.0, 12);
            return Err(Error::input(format!("a range from {from} to {to} needs a `step`"))
                .hint(format!("for example {{ from = {from}, to = {to}, step = {step} }}")));
        }
        Ok(range)
    }

    fn arithmetic(from: Number, to: Number, step: Number) -> Result<Self> {
        if step.to_f64() == 0.0 {
            return Err(Error::input("`step` cannot be 0"));
        }
        let decimals = [from, to, step].map(to_decimal);
        let exponent =
            decimals.iter().flatten().map(|(_, exponent)| *exponent).min().unwrap_or(0).min(0);
        let scaled = decimals.map(|decimal| {
            let (digits, value_exponent) = decimal?;
            digits
                .checked_mul(10i128.checked_pow((value_exponent - exponent) as u32)?)
                .filter(|units| units.abs() < 1 << 120)
        });
        let [Some(first), Some(last), Some(units)] = scaled else {
            return Err(Error::input("the numbers of this range differ too much in size"));
        };
        if (last - first).signum() * units.signum() < 0 {
            return Err(Error::input(format!("a `step` of {step} never gets from {from} to {to}"))
                .hint("swap the ends, or give a `step` of the other sign"));
        }
        let count = u64::try_from((last - first) / units + 1).unwrap_or(u64::MAX);
        Ok(Self { count, steps: Progression::Arithmetic { from: first, step: units, exponent } })
    }

    fn geometric(from: f64, to: f64, times: f64) -> Result<Self> {
        let steps = (libm::log(to) - libm::log(from)) / libm::log(times);
        if !(steps.is_finite() && steps >= 0.0 && times > 0.0) {
            return Err(Error::input(format!(
                "multiplying by {times} never gets from {from} to {to}"
            ))
            .hint("both ends must be above 0, and `times` above 1 to go up"));
        }
        Ok(Self {
            count: (steps + 1.0 + 1e-9) as u64,
            steps: Progression::Geometric { from, times },
        })
    }

    /// Returns the step, if this is an ascending arithmetic range of integers.
    pub fn positive_int_step(&self) -> Option<i64> {
        match self.steps {
            Progression::Arithmetic { step: step @ 1.., exponent: 0, .. } => step.try_into().ok(),
            _ => None,
        }
    }

    /// Returns the element at `index`. An index past the end continues the progression.
    pub fn get(&self, index: u64) -> Number {
        match self.steps {
            Progression::Arithmetic { from, step, exponent } => {
                let units = from + step * i128::from(index);
                match i64::try_from(units) {
                    Ok(integer) if exponent == 0 => Number::Integer(integer),
                    _ => Number::from(
                        format!("{units}e{exponent}").parse::<f64>().unwrap_or(f64::MAX),
                    ),
                }
            }
            Progression::Geometric { from, times } => {
                let real = from * libm::pow(times, index as f64);
                Number::parse(&format!("{real:.14e}")).unwrap_or(Number::Real(real))
            }
        }
    }
}

/// Returns `(m, e)` such that the number is `m × 10^e`, or `None` if it is not finite.
fn to_decimal(number: Number) -> Option<(i128, i32)> {
    match number {
        Number::Integer(integer) => Some((integer.into(), 0)),
        Number::Real(real) => {
            let numeral = Numeral::of(real)?;
            Some((numeral.significand()?, numeral.scale() as i32))
        }
    }
}
