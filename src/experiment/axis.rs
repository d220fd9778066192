//! One axis of the grid: the values, ranges, formulas and random draws given for a variable.

use std::sync::Arc;

use super::precision::Precision;
use super::scope::{ResolvedFormula, Variable};
use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::base::text::{format_integer, truncate_text};
use crate::input::number::Number;
use crate::input::range::Range;
use crate::param::die::Die;
use crate::param::spec::ValueKind;
use crate::param::value::Value;

#[derive(Clone, Debug)]
pub enum AxisItem {
    Fixed(Value),
    Range(Range),
    Formula(ResolvedFormula),
    /// A random number between two bounds.
    Draw(Draw, Box<[ResolvedFormula; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draw {
    Int,
    Real,
}

impl Draw {
    pub fn key(self) -> &'static str {
        match self {
            Self::Int => "random",
            Self::Real => "uniform",
        }
    }
}

impl AxisItem {
    pub fn formulas(&self) -> &[ResolvedFormula] {
        match self {
            Self::Formula(formula) => std::slice::from_ref(formula),
            Self::Draw(_, ends) => &ends[..],
            Self::Fixed(_) | Self::Range(_) => &[],
        }
    }
}

#[derive(Debug)]
pub struct GridAxis {
    pub variable: Variable,
    pub name: String,
    pub key_span: SourceSpan,
    pub count: u64,
    /// Only a range of seeds can have a precision.
    pub precision: Option<Precision>,
    /// The check values at which the laws are tested, ascending.
    pub checks: Vec<Number>,
    /// `None` for a var, which takes any number.
    kind: Option<ValueKind>,
    /// Each item, with the index of its first value and its source span.
    items: Vec<(u64, AxisItem, SourceSpan)>,
}

impl GridAxis {
    pub fn new(
        variable: Variable,
        name: &str,
        kind: Option<ValueKind>,
        key_span: &SourceSpan,
    ) -> Self {
        let (name, key_span) = (name.to_owned(), key_span.clone());
        let (checks, items) = Default::default();
        Self { variable, name, key_span, count: 0, precision: None, checks, kind, items }
    }

    pub fn without_values(&self) -> Self {
        Self::new(self.variable, &self.name, self.kind.clone(), &self.key_span)
    }

    /// The largest value. `None` unless every value is a plain number.
    pub fn largest(&self) -> Option<Number> {
        let mut ends: Vec<Number> = Vec::new();
        for item in self.items() {
            match item {
                AxisItem::Fixed(value) => ends.push(Number::parse(&value.to_string())?),
                AxisItem::Range(range) => ends.extend([range.get(0), range.get(range.count - 1)]),
                AxisItem::Formula(_) | AxisItem::Draw(..) => return None,
            }
        }
        ends.into_iter().max_by(|a, b| a.to_f64().total_cmp(&b.to_f64()))
    }

    pub fn push(&mut self, item: AxisItem, span: &SourceSpan) {
        let count = if let AxisItem::Range(range) = &item { range.count } else { 1 };
        self.items.push((self.count, item, span.clone()));
        self.count = self.count.saturating_add(count);
    }

    /// The item that contains value `index`, the offset within that item, and its source span.
    pub fn item(&self, index: u64) -> (&AxisItem, u64, &SourceSpan) {
        let (first, item, span) =
            &self.items[self.items.partition_point(|(first, _, _)| *first <= index) - 1];
        (item, index - first, span)
    }

    /// The axis's range, if that is its only item.
    pub fn only_range(&self) -> Option<&Range> {
        match &self.items[..] {
            [(_, AxisItem::Range(range), _)] => Some(range),
            _ => None,
        }
    }

    pub fn items(&self) -> impl Iterator<Item = &AxisItem> {
        self.items.iter().map(|(_, item, _)| item)
    }

    pub fn is_integer_valued(&self) -> bool {
        matches!(self.kind, Some(ValueKind::Integer(_) | ValueKind::Die))
    }

    pub fn is_random(&self) -> bool {
        self.items.iter().any(|(_, item, _)| matches!(item, AxisItem::Draw(..)))
    }

    /// Converts a number to this variable's type, and validates its range.
    pub fn convert(&self, number: Number) -> Result<Value> {
        let name = &self.name;
        let range = match &self.kind {
            None | Some(ValueKind::Real) => return Ok(Value::Real(number.to_f64())),
            Some(ValueKind::Die) => {
                return Ok(Value::Die(Arc::new(Die::parse(&number.to_string())?)));
            }
            Some(ValueKind::Integer(range)) => range,
            Some(kind) => unreachable!("`{name}` is of the kind {kind:?}, which takes no number"),
        };
        match number {
            Number::Integer(integer) if range.contains(&integer) => Ok(Value::Integer(integer)),
            Number::Real(real) if real.fract() != 0.0 => {
                // Only a game file's parameter has no range.
                let hint = if *range.start() == i64::MIN {
                    "for fractions, write its default in the game file with a decimal point, such as 1.0"
                } else {
                    "in a formula, use `round`, `floor` or `ceil`"
                };
                Err(Error::input(format!("`{name}` must be an integer, not {number}")).hint(hint))
            }
            Number::Real(real) if (*range.start() as f64..*range.end() as f64).contains(&real) => {
                Err(Error::input(format!(
                    "`{name}` is too large for a formula to compute it exactly"
                ))
                .hint("formulas are exact up to 2**53; write a larger number out, such as 1e18"))
            }
            _ => {
                let (min, max) = (format_integer(range.start()), format_integer(range.end()));
                Err(Error::input(format!("`{name}` must be from {min} to {max}, not {number}")))
            }
        }
    }

    /// Lists the values for `--dry-run`, abbreviating a long axis.
    pub fn describe(&self) -> String {
        let value = |index: u64| truncate_text(&self.describe_value(index), 60);
        match self.count {
            ..=6 => (0..self.count).map(value).collect::<Vec<String>>().join(", "),
            count => format!("{}, {}, {}, … {}", value(0), value(1), value(2), value(count - 1)),
        }
    }

    fn describe_value(&self, index: u64) -> String {
        match self.item(index) {
            (AxisItem::Fixed(value), _, _) => value.to_string(),
            (AxisItem::Range(range), offset, _) => range.get(offset).to_string(),
            (AxisItem::Formula(resolved), _, _) => resolved.formula.text.clone(),
            (AxisItem::Draw(draw, ends), _, _) => {
                format!("{} from {} to {}", draw.key(), ends[0].formula.text, ends[1].formula.text)
            }
        }
    }
}
