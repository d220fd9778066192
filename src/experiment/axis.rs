//! The values of one variable.

use std::sync::Arc;

use super::precision::Precision;
use super::range::Range;
use super::scope::{ResolvedFormula, Variable};
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::source::Place;
use crate::base::words::{grouped, shorten};
use crate::param::die::Die;
use crate::param::spec::ValueKind;
use crate::param::value::Value;

#[derive(Clone, Debug)]
pub enum Item {
    Fixed(Value),
    Range(Range),
    Formula(ResolvedFormula),
    /// A number is drawn between these two ends.
    Draw(Draw, Box<[ResolvedFormula; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draw {
    Whole,
    Real,
}

impl Draw {
    pub fn key(self) -> &'static str {
        match self {
            Self::Whole => "random",
            Self::Real => "uniform",
        }
    }
}

impl Item {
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
    pub key_place: Place,
    pub count: u64,
    /// Only a range of seeds may have one.
    pub precision: Option<Precision>,
    /// Further values, ascending, at which the laws are tested.
    pub checks: Vec<Number>,
    /// `None` for a var, which takes any number.
    kind: Option<ValueKind>,
    /// Each item comes with the index of its first value, and with where it is written.
    items: Vec<(u64, Item, Place)>,
}

impl GridAxis {
    pub fn new(variable: Variable, name: &str, kind: Option<ValueKind>, key_place: &Place) -> Self {
        let (name, key_place) = (name.to_owned(), key_place.clone());
        let (checks, items) = Default::default();
        Self { variable, name, key_place, count: 0, precision: None, checks, kind, items }
    }

    pub fn without_values(&self) -> Self {
        Self::new(self.variable, &self.name, self.kind.clone(), &self.key_place)
    }

    /// `None` unless every value is a plain number.
    pub fn largest(&self) -> Option<Number> {
        let mut ends: Vec<Number> = Vec::new();
        for item in self.items() {
            match item {
                Item::Fixed(value) => ends.push(Number::parse(&value.to_string())?),
                Item::Range(range) => ends.extend([range.get(0), range.get(range.count - 1)]),
                Item::Formula(_) | Item::Draw(..) => return None,
            }
        }
        ends.into_iter().max_by(|a, b| a.real().total_cmp(&b.real()))
    }

    pub fn push(&mut self, item: Item, place: &Place) {
        let count = if let Item::Range(range) = &item { range.count } else { 1 };
        self.items.push((self.count, item, place.clone()));
        self.count = self.count.saturating_add(count);
    }

    /// The item that holds a value, the value's index within it, and where it is written.
    pub fn item(&self, index: u64) -> (&Item, u64, &Place) {
        let (first, item, place) =
            &self.items[self.items.partition_point(|(first, _, _)| *first <= index) - 1];
        (item, index - first, place)
    }

    /// The range that is the axis's one item, if it has no others.
    pub fn only_range(&self) -> Option<&Range> {
        match &self.items[..] {
            [(_, Item::Range(range), _)] => Some(range),
            _ => None,
        }
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().map(|(_, item, _)| item)
    }

    pub fn takes_only_whole_numbers(&self) -> bool {
        matches!(self.kind, Some(ValueKind::Integer(_) | ValueKind::Die))
    }

    pub fn is_drawn(&self) -> bool {
        self.items.iter().any(|(_, item, _)| matches!(item, Item::Draw(..)))
    }

    /// A number as a value of this variable.
    pub fn convert(&self, number: Number) -> Result<Value> {
        let name = &self.name;
        let range = match &self.kind {
            None | Some(ValueKind::Real) => return Ok(Value::Real(number.real())),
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
                    "for fractions, write its default in the game file with a point, such as 1.0"
                } else {
                    "in a formula, use `round`, `floor` or `ceil`"
                };
                Err(Error::input(format!("`{name}` must be a whole number, not {number}"))
                    .hint(hint))
            }
            Number::Real(real) if (*range.start() as f64..*range.end() as f64).contains(&real) => {
                Err(Error::input(format!("`{name}` is too large for a formula to give it exactly"))
                    .hint(
                        "formulas are exact up to 2**53; write a larger number out, such as 1e18",
                    ))
            }
            _ => {
                let (least, most) = (grouped(range.start()), grouped(range.end()));
                Err(Error::input(format!("`{name}` must be from {least} to {most}, not {number}")))
            }
        }
    }

    /// For `--dry-run`: the first values and the last.
    pub fn describe(&self) -> String {
        let value = |index: u64| shorten(&self.describe_value(index), 60);
        match self.count {
            ..=6 => (0..self.count).map(value).collect::<Vec<String>>().join(", "),
            count => format!("{}, {}, {}, … {}", value(0), value(1), value(2), value(count - 1)),
        }
    }

    fn describe_value(&self, index: u64) -> String {
        match self.item(index) {
            (Item::Fixed(value), _, _) => value.to_string(),
            (Item::Range(range), within, _) => range.get(within).to_string(),
            (Item::Formula(resolved), _, _) => resolved.formula.text.clone(),
            (Item::Draw(draw, ends), _, _) => {
                format!("{} from {} to {}", draw.key(), ends[0].formula.text, ends[1].formula.text)
            }
        }
    }
}
