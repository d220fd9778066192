//! The arena for a game's lists, fractions and interned strings. It also enforces the limits on
//! size and steps, and compares and formats values. `flat` has fast paths for common lists.

mod flat;

use std::cmp::Ordering;

use super::value::{ListSlice, ScriptValue};
use crate::base::error::Error;
use crate::base::text::{format_integer, truncate_text};
use crate::expr::is_close;
use crate::model::scalar::Scalar;

/// The maximum number of entries in a list, including those of nested lists.
pub const MAX_ENTRIES: usize = 10_000;
/// The maximum nesting depth of lists.
const MAX_DEPTH: u8 = 8;

/// The maximum number of entries in all the tables and parameters together, and in one state.
pub const MAX_TOTAL_ENTRIES: usize = 1_000_000;

/// The maximum bit length of a numerator or denominator, which is about 1,200 digits.
pub const MAX_BITS: usize = 4096;

/// The maximum number of steps in one pass through the rules. Each operation is a step, and so is
/// each list entry that it touches.
pub const MAX_STEPS: u64 = 5_000_000;

/// An error raised while the rules or an initialiser are evaluated.
#[derive(Debug)]
pub struct RuntimeError {
    pub inner: Error,
    /// Whether a value exceeded a size limit, which can also happen in a correct but unbounded
    /// game.
    pub is_limit_exceeded: bool,
}

pub type RuntimeResult<T> = Result<T, RuntimeError>;

impl RuntimeError {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self { inner: Error::infeasible(message), is_limit_exceeded: false }
    }

    pub fn limit_exceeded(message: impl Into<String>) -> Self {
        Self { is_limit_exceeded: true, ..Self::new(message) }
    }

    pub fn list_too_long() -> Self {
        Self::limit_exceeded(format!(
            "a list is over the limit of {} entries",
            format_integer(MAX_ENTRIES)
        ))
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { inner: self.inner.hint(hint), ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Heap {
    items: Vec<ScriptValue>,
    numbers: Vec<Scalar>,
    /// The interned strings, each in the letter case of its first occurrence.
    strings: Vec<String>,
    /// The steps taken in the current pass through the rules.
    pub steps: u64,
}

/// The size of a heap at some moment, to which it can be truncated.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeapMark(usize, usize);

impl Heap {
    pub fn mark(&self) -> HeapMark {
        HeapMark(self.items.len(), self.numbers.len())
    }

    #[inline]
    pub fn used_since(&self, mark: HeapMark) -> usize {
        self.items.len() - mark.0 + self.numbers.len() - mark.1
    }

    /// Frees every list and number allocated since `mark`.
    pub fn truncate(&mut self, mark: HeapMark) {
        self.items.truncate(mark.0);
        self.numbers.truncate(mark.1);
    }

    #[inline]
    pub fn charge_steps(&mut self, steps: usize) -> RuntimeResult<()> {
        self.steps += steps as u64;
        if self.steps > MAX_STEPS { Err(too_many_steps()) } else { Ok(()) }
    }

    pub fn strings(&self) -> &[String] {
        &self.strings
    }

    /// Interns a string, ignoring case.
    pub fn intern(&mut self, text: &str) -> RuntimeResult<ScriptValue> {
        const MAX_STRINGS: usize = 1000;
        let lower = text.to_lowercase();
        let existing = self.strings.iter().position(|string| string.to_lowercase() == lower);
        if existing.is_none() {
            if self.strings.len() == MAX_STRINGS {
                return Err(RuntimeError::new("a game may have up to 1,000 distinct strings"));
            }
            self.strings.push(text.to_owned());
        }
        Ok(ScriptValue::Str(existing.unwrap_or(self.strings.len() - 1) as u64))
    }

    pub fn number(&mut self, number: Scalar) -> RuntimeResult<ScriptValue> {
        match number {
            Scalar::Small(int, 1) => return Ok(ScriptValue::Int(int)),
            Scalar::Real(real) if !real.is_finite() => {
                return Err(RuntimeError::new("the result is not a finite number"));
            }
            _ if number.bit_len() > MAX_BITS => return Err(too_many_digits()),
            _ => {}
        }
        self.charge_steps(10 + 2 * number.bit_len())?;
        self.numbers.push(number);
        Ok(ScriptValue::Number(self.numbers.len() as u64 - 1))
    }

    /// In arithmetic, `false` and `true` count as 0 and 1.
    #[inline]
    pub fn scalar(&self, item: ScriptValue) -> Option<Scalar> {
        match item {
            ScriptValue::Int(int) => Some(Scalar::from_int(int)),
            ScriptValue::False => Some(Scalar::ZERO),
            ScriptValue::True => Some(Scalar::ONE),
            ScriptValue::Number(index) => Some(self.numbers[index as usize].clone()),
            _ => None,
        }
    }

    #[inline]
    pub fn entries(&self, slice: ListSlice) -> &[ScriptValue] {
        &self.items[slice.start()..][..slice.length()]
    }

    pub fn pairs(&self, map: ListSlice) -> &[[ScriptValue; 2]] {
        self.entries(map).as_chunks().0
    }

    /// Binary search: returns the key's position among the map's pairs, or else its insertion
    /// point.
    #[inline]
    pub fn find_key(&self, map: ListSlice, key: i64) -> Result<usize, usize> {
        self.pairs(map).binary_search_by_key(&key, |pair| match pair[0] {
            ScriptValue::Int(existing) => existing,
            _ => unreachable!("a map's keys are integers"),
        })
    }

    pub fn list(&mut self, entries: &[ScriptValue]) -> RuntimeResult<ScriptValue> {
        self.slice(entries, entries.len()).map(ScriptValue::List)
    }

    /// `pairs` must have alternating keys and values, in ascending key order.
    pub fn map(&mut self, pairs: &[ScriptValue]) -> RuntimeResult<ScriptValue> {
        self.slice(pairs, pairs.len() / 2).map(ScriptValue::Map)
    }

    #[inline]
    fn slice(&mut self, items: &[ScriptValue], mut entries: usize) -> RuntimeResult<ListSlice> {
        let mut depth: u8 = 1;
        for item in items {
            match item {
                ScriptValue::List(inner) | ScriptValue::Map(inner) => {
                    entries += inner.total_entries();
                    depth = depth.max(inner.depth() + 1);
                }
                // A large number counts as one more entry for each 64 bits.
                ScriptValue::Number(index) => {
                    entries += self.numbers[*index as usize].bit_len() / 64
                }
                _ => {}
            }
        }
        if entries > MAX_ENTRIES {
            return Err(RuntimeError::list_too_long());
        }
        if depth > MAX_DEPTH {
            return Err(RuntimeError::limit_exceeded(format!(
                "lists may be nested at most {MAX_DEPTH} deep"
            )));
        }
        self.charge_steps(items.len())?;
        let slice = ListSlice::new(self.items.len(), depth, entries, items.len());
        self.items.extend_from_slice(items);
        Ok(slice)
    }

    /// The cost of traversing a value, in steps.
    pub fn deep_size(item: ScriptValue) -> usize {
        match item {
            ScriptValue::List(slice) | ScriptValue::Map(slice) => 1 + slice.total_entries(),
            _ => 1,
        }
    }

    #[inline]
    pub fn are_equal(&self, a: ScriptValue, b: ScriptValue) -> bool {
        match (a, b) {
            (ScriptValue::Int(a), ScriptValue::Int(b)) => a == b,
            (ScriptValue::Str(a), ScriptValue::Str(b)) => a == b,
            (ScriptValue::Int(_), ScriptValue::Str(_))
            | (ScriptValue::Str(_), ScriptValue::Int(_)) => false,
            _ => self.total_cmp(a, b, true).is_eq(),
        }
    }

    /// Orders values by type, and then numerically or lexicographically. With `tolerant`, floats
    /// that differ only by rounding are equal. That relation is not transitive, so it must not be
    /// used for sorting.
    pub fn total_cmp(&self, a: ScriptValue, b: ScriptValue, tolerant: bool) -> Ordering {
        match (a, b) {
            (ScriptValue::Int(a), ScriptValue::Int(b)) => a.cmp(&b),
            (ScriptValue::Str(a), ScriptValue::Str(b)) => {
                let letters = |string: u64| {
                    self.strings[string as usize].chars().flat_map(char::to_lowercase)
                };
                letters(a).cmp(letters(b))
            }
            (ScriptValue::List(a), ScriptValue::List(b))
            | (ScriptValue::Map(a), ScriptValue::Map(b)) => {
                let pairs = self.entries(a).iter().zip(self.entries(b));
                let mut orders = pairs.map(|(a, b)| self.total_cmp(*a, *b, tolerant));
                orders.find(|order| order.is_ne()).unwrap_or(a.length().cmp(&b.length()))
            }
            _ => match (type_rank(a).cmp(&type_rank(b)), self.scalar(a), self.scalar(b)) {
                (Ordering::Equal, Some(a), Some(b)) if tolerant => compare_approx(&a, &b),
                (Ordering::Equal, Some(a), Some(b)) => match (&a, &b) {
                    (Scalar::Real(_), _) | (_, Scalar::Real(_)) => {
                        to_rational(&a).cmp(&to_rational(&b))
                    }
                    _ => a.compare(&b),
                },
                (order, _, _) => order,
            },
        }
    }

    pub fn format_short(&self, item: ScriptValue) -> String {
        truncate_text(&self.format_value(item), 80)
    }

    /// Formats a value in the syntax of a game file. The output for a scalar is part of a job's
    /// hash, so it must never change.
    pub fn format_value(&self, item: ScriptValue) -> String {
        match item {
            ScriptValue::None => "none".into(),
            ScriptValue::Int(int) => int.to_string(),
            ScriptValue::False => "false".into(),
            ScriptValue::True => "true".into(),
            ScriptValue::Str(string) => format!("'{}'", self.strings[string as usize]),
            ScriptValue::Number(index) => self.numbers[index as usize].to_string(),
            ScriptValue::List(list) => {
                let entries: Vec<String> =
                    self.entries(list).iter().map(|it| self.format_value(*it)).collect();
                format!("[{}]", entries.join(", "))
            }
            ScriptValue::Map(map) => {
                let pair = |[key, value]: &[ScriptValue; 2]| {
                    format!("{} = {}", self.format_value(*key), self.format_value(*value))
                };
                let pairs: Vec<String> = self.pairs(map).iter().map(pair).collect();
                format!("{{ {} }}", pairs.join(", "))
            }
        }
    }

    #[cold]
    pub fn type_error(&self, what: &str, expected: &str, item: ScriptValue) -> RuntimeError {
        let kind = match item {
            ScriptValue::Str(_) => "the string ",
            ScriptValue::List(_) => "the list ",
            ScriptValue::Map(_) => "the map ",
            _ => "",
        };
        RuntimeError::new(format!("{what} needs {expected}, not {kind}{}", self.format_short(item)))
    }
}

/// Compares two numbers. If either is a float, they are equal within the same tolerance as in an
/// experiment's formulas.
pub fn compare_approx(a: &Scalar, b: &Scalar) -> Ordering {
    let is_inexact = matches!((a, b), (Scalar::Real(_), _) | (_, Scalar::Real(_)));
    if is_inexact && is_close(a.to_f64(), b.to_f64()) { Ordering::Equal } else { a.compare(b) }
}

/// Converts a number to a rational. A float becomes its exact binary value.
fn to_rational(number: &Scalar) -> Option<dashu_ratio::RBig> {
    number.to_rational().or_else(|| number.to_f64().try_into().ok())
}

fn type_rank(item: ScriptValue) -> u8 {
    match item {
        ScriptValue::None => 0,
        ScriptValue::False | ScriptValue::True => 1,
        ScriptValue::Int(_) | ScriptValue::Number(_) => 2,
        ScriptValue::Str(_) => 3,
        ScriptValue::List(_) => 4,
        ScriptValue::Map(_) => 5,
    }
}

pub fn too_many_digits() -> RuntimeError {
    RuntimeError::limit_exceeded("a number is over the limit of 1,200 digits")
}

#[cold]
fn too_many_steps() -> RuntimeError {
    RuntimeError::new(format!("the turn is still going after {} steps", format_integer(MAX_STEPS)))
        .hint("a loop must end: check that its body changes its condition")
}
