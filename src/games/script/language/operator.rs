//! Evaluation of the pure operators and functions, which both the machine and constant folding use.

use std::cmp::Ordering;

use super::arithmetic;
use super::heap::{Heap, MAX_ENTRIES, RuntimeError, RuntimeResult, compare_approx};
use super::value::{ListSlice, ScriptValue};
use crate::base::text::{format_integer, format_ranges};
pub use crate::expr::Operation;
use crate::model::scalar::Scalar;

impl Operation {
    /// Returns a comparison's result when its left operand is less than, equal to and greater than
    /// its right. Returns `None` for other operations.
    pub fn truth_table(self) -> Option<[bool; 3]> {
        Some(match self {
            Self::Equal => [false, true, false],
            Self::Unequal => [true, false, true],
            Self::Less => [true, false, false],
            Self::AtMost => [true, true, false],
            Self::Greater => [false, false, true],
            Self::AtLeast => [false, true, true],
            _ => return None,
        })
    }

    /// A fast path for two integers. Returns `None` if the general path is needed, as on overflow.
    #[inline]
    pub fn apply_ints(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Multiply => a.checked_mul(b),
            Self::Remainder => a.checked_rem_euclid(b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            _ => None,
        }
    }
}

impl Heap {
    /// Applies an operation, whose arity the parser has checked. `scratch` is a reusable buffer.
    pub fn apply(
        &mut self,
        operator: Operation,
        operands: &[ScriptValue],
        scratch: &mut Vec<ScriptValue>,
    ) -> RuntimeResult<ScriptValue> {
        use Operation::*;
        scratch.clear();
        match (operator, operands) {
            (List, _) => self.list(operands),
            (Map, _) => self.map(operands),
            (Add, &[ScriptValue::List(a), ScriptValue::List(b)]) => {
                scratch.extend_from_slice(self.entries(a));
                scratch.extend_from_slice(self.entries(b));
                self.list(scratch)
            }
            (Add | Subtract | Multiply | Divide | Remainder | Power, &[a, b]) => {
                let (a, b) = (self.require_number(operator, a)?, self.require_number(operator, b)?);
                self.charge_steps(a.bit_len() + b.bit_len())?;
                self.number(arithmetic::binary(operator, &a, &b)?)
            }
            (Plus | Negate | Round | Floor | Ceil | Sqrt | Abs | Log | Exp, &[a]) => {
                let a = self.require_number(operator, a)?;
                self.charge_steps(a.bit_len())?;
                self.number(arithmetic::unary(operator, &a))
            }
            (Equal | Unequal, &[a, b]) => {
                self.charge_steps(Self::deep_size(a))?;
                Ok(ScriptValue::from_bool(self.are_equal(a, b) == (operator == Equal)))
            }
            (Less | AtMost | Greater | AtLeast, &[a, b]) => {
                let order = compare_approx(
                    &self.require_number(operator, a)?,
                    &self.require_number(operator, b)?,
                );
                let truth_table = operator.truth_table().expect("it is a comparison");
                Ok(ScriptValue::from_bool(truth_table[(order as isize + 1) as usize]))
            }
            (Not, &[a]) => Ok(ScriptValue::from_bool(!self.require_bool(a)?)),
            (In, &[entry, ScriptValue::Map(map)]) => Ok(ScriptValue::from_bool(
                self.as_int(entry).is_some_and(|key| self.find_key(map, key).is_ok()),
            )),
            (In, &[entry, list]) => Ok(ScriptValue::from_bool(self.find(In, list, entry)? > 0)),
            (Find, &[list, entry]) => Ok(ScriptValue::Int(self.find(Find, list, entry)?)),
            (Between, &[entry, first, last]) => {
                let range = self.require_int(Range, first)?..=self.require_int(Range, last)?;
                Ok(ScriptValue::from_bool(
                    self.as_int(entry).is_some_and(|int| range.contains(&int)),
                ))
            }
            (Range, &[first, last]) => {
                let range = self.require_int(Range, first)?..=self.require_int(Range, last)?;
                scratch.extend(range.take(MAX_ENTRIES + 1).map(ScriptValue::Int));
                self.list(scratch)
            }
            (Index, &[collection, index]) => self.index(collection, index),
            (Replace, &[collection, index, entry]) => {
                self.replace(collection, index, entry, scratch)
            }
            (Min | Max, _) => self.min_or_max(operator, operands),
            (Sum, &[list]) => self.sum(list),
            (Len, &[ScriptValue::Map(map)]) => Ok(ScriptValue::Int(self.pairs(map).len() as i64)),
            (Len, &[list]) => Ok(ScriptValue::Int(self.require_list(Len, list)?.length() as i64)),
            (Count, &[list, entry]) => {
                let list = self.charge_for_scan(Count, list)?;
                let equal = self.entries(list).iter().filter(|it| self.are_equal(**it, entry));
                Ok(ScriptValue::Int(equal.count() as i64))
            }
            (Fill, &[length, entry]) => {
                let Some(length) = self.as_int(length).filter(|length| *length >= 0) else {
                    return Err(self.type_error(
                        "`fill(n, x)`",
                        "an integer n of 0 or more",
                        length,
                    ));
                };
                scratch.resize((length as usize).min(MAX_ENTRIES + 1), entry);
                self.list(scratch)
            }
            (Sort, &[list]) => {
                let slice = self.require_list(Sort, list)?;
                self.charge_steps(
                    Self::deep_size(list) * (1 + (slice.length() + 1).ilog2() as usize),
                )?;
                scratch.extend_from_slice(self.entries(slice));
                scratch.sort_by(|a, b| self.total_cmp(*a, *b, false));
                self.list(scratch)
            }
            _ => unreachable!("{operator:?} does not take {} operands", operands.len()),
        }
    }

    #[inline]
    pub fn require_bool(&self, item: ScriptValue) -> RuntimeResult<bool> {
        item.as_bool().ok_or_else(|| {
            self.type_error("a condition", "true or false", item)
                .hint("compare it with something, as in `x > 0` or `x == 1 or x == 2`")
        })
    }

    fn require_number(&self, operator: Operation, item: ScriptValue) -> RuntimeResult<Scalar> {
        self.scalar(item).ok_or_else(|| {
            let err = self.type_error(&format!("`{}`", operator.name()), "a number", item);
            match item {
                ScriptValue::List(_) if operator == Operation::Add => {
                    err.hint("to append x, add `[x]`; for a number, take `sum(list)` or one entry, `list[1]`")
                }
                ScriptValue::List(_) => {
                    err.hint("take `sum(list)`, `max(list)` or one entry, `list[1]`")
                }
                _ => err,
            }
        })
    }

    #[inline(always)]
    pub fn as_int(&self, item: ScriptValue) -> Option<i64> {
        match item {
            ScriptValue::Int(int) => Some(int),
            ScriptValue::Number(_) => self.as_approx_int(item),
            _ => None,
        }
    }

    /// A float counts as an integer if it is within rounding tolerance of one.
    #[cold]
    fn as_approx_int(&self, item: ScriptValue) -> Option<i64> {
        let number = self.scalar(item)?;
        let nearest = number.to_f64().round() as i64;
        compare_approx(&number, &Scalar::from_int(nearest)).is_eq().then_some(nearest)
    }

    fn require_int(&self, operator: Operation, item: ScriptValue) -> RuntimeResult<i64> {
        let type_error = || self.type_error(&format!("`{}`", operator.name()), "integers", item);
        self.as_int(item).ok_or_else(type_error)
    }

    #[inline]
    fn require_list(&self, operator: Operation, item: ScriptValue) -> RuntimeResult<ListSlice> {
        match item {
            ScriptValue::List(list) => Ok(list),
            other => Err(self.type_error(&format!("`{}`", operator.name()), "a list", other)),
        }
    }

    /// Checks that `item` is a list, and charges the steps for scanning it.
    #[inline]
    fn charge_for_scan(
        &mut self,
        operator: Operation,
        item: ScriptValue,
    ) -> RuntimeResult<ListSlice> {
        self.charge_steps(Self::deep_size(item))?;
        self.require_list(operator, item)
    }

    fn find(
        &mut self,
        operator: Operation,
        list: ScriptValue,
        entry: ScriptValue,
    ) -> RuntimeResult<i64> {
        let list = self.charge_for_scan(operator, list)?;
        let found = self.entries(list).iter().position(|it| self.are_equal(*it, entry));
        Ok(found.map_or(0, |index| index as i64 + 1))
    }

    /// Converts a 1-based index to a 0-based offset, with a bounds check.
    #[inline]
    fn offset(&self, list: ListSlice, index: ScriptValue) -> RuntimeResult<usize> {
        match self.as_int(index) {
            Some(index) if (1..=list.length() as i64).contains(&index) => Ok(index as usize - 1),
            Some(index) => Err(out_of_range(index, list.length())),
            None => Err(self.type_error("an index", "an integer", index)),
        }
    }

    #[inline(always)]
    pub fn index(
        &mut self,
        collection: ScriptValue,
        index: ScriptValue,
    ) -> RuntimeResult<ScriptValue> {
        if let (ScriptValue::List(list), ScriptValue::Int(index)) = (collection, index)
            && let Some(entry) = self.entries(list).get((index as usize).wrapping_sub(1))
        {
            return Ok(*entry);
        }
        match index {
            ScriptValue::List(indices) => self.select(collection, indices),
            _ => self.entry(collection, index),
        }
    }

    /// Indexes by a list, as in `x[2..4]`, and returns the list of the selected entries.
    fn select(
        &mut self,
        collection: ScriptValue,
        indices: ListSlice,
    ) -> RuntimeResult<ScriptValue> {
        let mut entries: Vec<ScriptValue> = Vec::new();
        for index in self.entries(indices) {
            entries.push(self.entry(collection, *index)?);
        }
        self.list(&entries)
    }

    #[inline]
    fn entry(&self, collection: ScriptValue, index: ScriptValue) -> RuntimeResult<ScriptValue> {
        match collection {
            ScriptValue::List(list) => Ok(self.entries(list)[self.offset(list, index)?]),
            ScriptValue::Map(map) => match self.as_int(index).map(|key| self.find_key(map, key)) {
                Some(Ok(position)) => Ok(self.pairs(map)[position][1]),
                _ => Err(self.missing_key_error(map, index)),
            },
            other => Err(self.type_error("`[…]`", "a list or a map before it", other)),
        }
    }

    #[cold]
    fn missing_key_error(&self, map: ListSlice, key: ScriptValue) -> RuntimeError {
        let keys: Option<Vec<u32>> = (self.pairs(map).iter())
            .map(|[key, _]| self.as_int(*key).and_then(|key| u32::try_from(key).ok()))
            .collect();
        let only = keys
            .filter(|keys| !keys.is_empty())
            .map(|keys| format!(", only {}", format_ranges(&keys)));
        RuntimeError::new(format!(
            "the map has no key {}{}",
            self.format_short(key),
            only.unwrap_or_default()
        ))
        .hint("test for the key first: `if x in map: …`")
    }

    fn replace(
        &mut self,
        collection: ScriptValue,
        index: ScriptValue,
        entry: ScriptValue,
        scratch: &mut Vec<ScriptValue>,
    ) -> RuntimeResult<ScriptValue> {
        match collection {
            ScriptValue::List(list) => {
                scratch.extend_from_slice(self.entries(list));
                scratch[self.offset(list, index)?] = entry;
                self.list(scratch)
            }
            ScriptValue::Map(map) => {
                let key = self
                    .as_int(index)
                    .ok_or_else(|| self.type_error("a key", "an integer", index))?;
                scratch.extend_from_slice(self.entries(map));
                match self.find_key(map, key) {
                    Ok(position) => scratch[2 * position + 1] = entry,
                    Err(position) => {
                        scratch.insert(2 * position, entry);
                        scratch.insert(2 * position, ScriptValue::Int(key));
                    }
                }
                self.map(scratch)
            }
            other => Err(self.type_error("`[…]`", "a list or a map before it", other)),
        }
    }

    fn min_or_max(
        &mut self,
        operator: Operation,
        operands: &[ScriptValue],
    ) -> RuntimeResult<ScriptValue> {
        let candidates = match *operands {
            [list @ ScriptValue::List(slice)] => {
                self.charge_steps(Self::deep_size(list))?;
                self.entries(slice)
            }
            _ => operands,
        };
        let wanted = if operator == Operation::Min { Ordering::Less } else { Ordering::Greater };
        let Some(mut best) = candidates.first().copied() else {
            return Err(RuntimeError::new(format!("an empty list has no `{}`", operator.name())));
        };
        for &candidate in candidates {
            let order = match (candidate, best) {
                (ScriptValue::Int(a), ScriptValue::Int(b)) => a.cmp(&b),
                (a, b) => {
                    self.require_number(operator, a)?.compare(&self.require_number(operator, b)?)
                }
            };
            if order == wanted {
                best = candidate;
            }
        }
        Ok(best.as_bool().map_or(best, |flag| ScriptValue::Int(flag.into())))
    }

    fn sum(&mut self, list: ScriptValue) -> RuntimeResult<ScriptValue> {
        let list = self.charge_for_scan(Operation::Sum, list)?;
        let mut sum = ScriptValue::Int(0);
        for index in 0..list.length() {
            sum = match (sum, self.entries(list)[index]) {
                (ScriptValue::Int(a), ScriptValue::Int(b)) if a.checked_add(b).is_some() => {
                    ScriptValue::Int(a + b)
                }
                (a, b) => {
                    let (a, b) = (
                        self.require_number(Operation::Sum, a)?,
                        self.require_number(Operation::Sum, b)?,
                    );
                    self.number(a.plus(&b))?
                }
            };
        }
        Ok(sum)
    }
}

#[cold]
fn out_of_range(index: i64, length: usize) -> RuntimeError {
    let entries = if length == 1 { "entry" } else { "entries" };
    let err = RuntimeError::new(format!(
        "index {index} is out of range: the list has {} {entries}",
        format_integer(length)
    ));
    if index < 1 { err.hint("lists are indexed from 1") } else { err }
}
