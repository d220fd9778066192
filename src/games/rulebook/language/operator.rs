//! The operators and functions that depend on nothing but their operands.

use std::cmp::Ordering;

use super::heap::{Attempt, Heap, MOST_ENTRIES, Mishap, compare};
use super::item::{ListSlice, RuleItem};
use super::numbers;
use crate::base::words::{grouped, runs};
use crate::model::scalar::Scalar;

/// Each is written as its name here. The names are part of a job's hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Operation {
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    #[strum(serialize = "/")]
    Divide,
    #[strum(serialize = "%")]
    Remainder,
    #[strum(serialize = "**")]
    Power,
    #[strum(serialize = "+")]
    Plus,
    #[strum(serialize = "-")]
    Negate,
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    Unequal,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    AtLeast,
    Not,
    In,
    /// `x in a..b`, which makes no list.
    Between,
    #[strum(serialize = "..")]
    Range,
    Index,
    /// A list or map, an index and a value: the same with that entry replaced.
    Replace,
    List,
    /// Keys, ascending, each followed by its value.
    Map,
    Round,
    Floor,
    Ceil,
    Sqrt,
    Abs,
    Log,
    Exp,
    Min,
    Max,
    Sum,
    Len,
    Count,
    Find,
    Fill,
    Sort,
}

impl Operation {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// For a comparison: whether it holds where the left side is less, equal and greater.
    pub fn verdicts(self) -> Option<[bool; 3]> {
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

    /// A quick way to the result for two whole numbers, where that is a small whole number too.
    #[inline]
    pub fn on_wholes(self, a: i64, b: i64) -> Option<i64> {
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
    /// The parser has checked the number of operands. `scratch` is only room to work in.
    pub fn apply(
        &mut self,
        operator: Operation,
        operands: &[RuleItem],
        scratch: &mut Vec<RuleItem>,
    ) -> Attempt<RuleItem> {
        use Operation::*;
        scratch.clear();
        match (operator, operands) {
            (List, _) => self.list(operands),
            (Map, _) => self.map(operands),
            (Add, &[RuleItem::List(a), RuleItem::List(b)]) => {
                scratch.extend_from_slice(self.entries(a));
                scratch.extend_from_slice(self.entries(b));
                self.list(scratch)
            }
            (Add | Subtract | Multiply | Divide | Remainder | Power, &[a, b]) => {
                let (a, b) = (self.operand(operator, a)?, self.operand(operator, b)?);
                self.spend(a.bits() + b.bits())?;
                self.number(numbers::binary(operator, &a, &b)?)
            }
            (Plus | Negate | Round | Floor | Ceil | Sqrt | Abs | Log | Exp, &[a]) => {
                let a = self.operand(operator, a)?;
                self.spend(a.bits())?;
                self.number(numbers::unary(operator, &a))
            }
            (Equal | Unequal, &[a, b]) => {
                self.spend(Self::weight(a))?;
                Ok(RuleItem::flag(self.are_equal(a, b) == (operator == Equal)))
            }
            (Less | AtMost | Greater | AtLeast, &[a, b]) => {
                let order = compare(&self.operand(operator, a)?, &self.operand(operator, b)?);
                let verdicts = operator.verdicts().expect("it is a comparison");
                Ok(RuleItem::flag(verdicts[(order as isize + 1) as usize]))
            }
            (Not, &[a]) => Ok(RuleItem::flag(!self.condition(a)?)),
            (In, &[entry, RuleItem::Map(map)]) => Ok(RuleItem::flag(
                self.whole(entry).is_some_and(|key| self.position(map, key).is_ok()),
            )),
            (In, &[entry, list]) => Ok(RuleItem::flag(self.find(In, list, entry)? > 0)),
            (Find, &[list, entry]) => Ok(RuleItem::Whole(self.find(Find, list, entry)?)),
            (Between, &[entry, first, last]) => {
                let range = self.integer(Range, first)?..=self.integer(Range, last)?;
                Ok(RuleItem::flag(self.whole(entry).is_some_and(|whole| range.contains(&whole))))
            }
            (Range, &[first, last]) => {
                let range = self.integer(Range, first)?..=self.integer(Range, last)?;
                scratch.extend(range.take(MOST_ENTRIES + 1).map(RuleItem::Whole));
                self.list(scratch)
            }
            (Index, &[whole, index]) => self.index(whole, index),
            (Replace, &[whole, index, entry]) => self.replace(whole, index, entry, scratch),
            (Min | Max, _) => self.extreme(operator, operands),
            (Sum, &[list]) => self.sum(list),
            (Len, &[RuleItem::Map(map)]) => Ok(RuleItem::Whole(self.pairs(map).len() as i64)),
            (Len, &[list]) => Ok(RuleItem::Whole(self.as_list(Len, list)?.length() as i64)),
            (Count, &[list, entry]) => {
                let list = self.walk(Count, list)?;
                let equal = self.entries(list).iter().filter(|it| self.are_equal(**it, entry));
                Ok(RuleItem::Whole(equal.count() as i64))
            }
            (Fill, &[length, entry]) => {
                let Some(length) = self.whole(length).filter(|length| *length >= 0) else {
                    return Err(self.unfit("`fill(n, x)`", "a whole n of 0 or more", length));
                };
                scratch.resize((length as usize).min(MOST_ENTRIES + 1), entry);
                self.list(scratch)
            }
            (Sort, &[list]) => {
                let slice = self.as_list(Sort, list)?;
                self.spend(Self::weight(list) * (1 + (slice.length() + 1).ilog2() as usize))?;
                scratch.extend_from_slice(self.entries(slice));
                scratch.sort_by(|a, b| self.order(*a, *b, false));
                self.list(scratch)
            }
            _ => unreachable!("{operator:?} does not take {} operands", operands.len()),
        }
    }

    #[inline]
    pub fn condition(&self, item: RuleItem) -> Attempt<bool> {
        item.as_flag().ok_or_else(|| {
            self.unfit("a condition", "true or false", item)
                .hint("compare it with something, as in `x > 0` or `x == 1 or x == 2`")
        })
    }

    fn operand(&self, operator: Operation, item: RuleItem) -> Attempt<Scalar> {
        self.scalar(item).ok_or_else(|| {
            let mishap = self.unfit(&format!("`{}`", operator.name()), "a number", item);
            match item {
                RuleItem::List(_) => {
                    mishap.hint("take `sum(list)`, `max(list)` or one entry, `list[1]`")
                }
                _ => mishap,
            }
        })
    }

    #[inline(always)]
    pub fn whole(&self, item: RuleItem) -> Option<i64> {
        match item {
            RuleItem::Whole(whole) => Some(whole),
            RuleItem::Number(_) => self.nearly_whole(item),
            _ => None,
        }
    }

    /// An inexact number counts as whole if it is so but for rounding.
    #[cold]
    fn nearly_whole(&self, item: RuleItem) -> Option<i64> {
        let number = self.scalar(item)?;
        let nearest = number.real().round() as i64;
        compare(&number, &Scalar::whole(nearest)).is_eq().then_some(nearest)
    }

    fn integer(&self, operator: Operation, item: RuleItem) -> Attempt<i64> {
        let unfit = || self.unfit(&format!("`{}`", operator.name()), "whole numbers", item);
        self.whole(item).ok_or_else(unfit)
    }

    #[inline]
    fn as_list(&self, operator: Operation, item: RuleItem) -> Attempt<ListSlice> {
        match item {
            RuleItem::List(list) => Ok(list),
            other => Err(self.unfit(&format!("`{}`", operator.name()), "a list", other)),
        }
    }

    /// A list that is about to be gone through.
    #[inline]
    fn walk(&mut self, operator: Operation, item: RuleItem) -> Attempt<ListSlice> {
        self.spend(Self::weight(item))?;
        self.as_list(operator, item)
    }

    fn find(&mut self, operator: Operation, list: RuleItem, entry: RuleItem) -> Attempt<i64> {
        let list = self.walk(operator, list)?;
        let found = self.entries(list).iter().position(|it| self.are_equal(*it, entry));
        Ok(found.map_or(0, |index| index as i64 + 1))
    }

    /// Where an entry of a list is, from 0.
    #[inline]
    fn offset(&self, list: ListSlice, index: RuleItem) -> Attempt<usize> {
        match self.whole(index) {
            Some(index) if (1..=list.length() as i64).contains(&index) => Ok(index as usize - 1),
            Some(index) => Err(out_of_range(index, list.length())),
            None => Err(self.unfit("an index", "a whole number", index)),
        }
    }

    #[inline]
    pub fn index(&mut self, whole: RuleItem, index: RuleItem) -> Attempt<RuleItem> {
        match index {
            RuleItem::List(indices) => self.select(whole, indices),
            _ => self.entry(whole, index),
        }
    }

    /// `x[2..4]`: a list of indices gives the list of their entries.
    fn select(&mut self, whole: RuleItem, indices: ListSlice) -> Attempt<RuleItem> {
        let mut entries: Vec<RuleItem> = Vec::new();
        for index in self.entries(indices) {
            entries.push(self.entry(whole, *index)?);
        }
        self.list(&entries)
    }

    #[inline]
    fn entry(&self, whole: RuleItem, index: RuleItem) -> Attempt<RuleItem> {
        match whole {
            RuleItem::List(list) => Ok(self.entries(list)[self.offset(list, index)?]),
            RuleItem::Map(map) => match self.whole(index).map(|key| self.position(map, key)) {
                Some(Ok(position)) => Ok(self.pairs(map)[position][1]),
                _ => Err(self.no_key(map, index)),
            },
            other => Err(self.unfit("`[…]`", "a list or a map before it", other)),
        }
    }

    #[cold]
    fn no_key(&self, map: ListSlice, key: RuleItem) -> Mishap {
        let keys: Option<Vec<u32>> = (self.pairs(map).iter())
            .map(|[key, _]| self.whole(*key).and_then(|key| u32::try_from(key).ok()))
            .collect();
        let only =
            keys.filter(|keys| !keys.is_empty()).map(|keys| format!(", only {}", runs(&keys)));
        Mishap::new(format!("the map has no key {}{}", self.brief(key), only.unwrap_or_default()))
            .hint("ask first: `if x in map: …`")
    }

    fn replace(
        &mut self,
        whole: RuleItem,
        index: RuleItem,
        entry: RuleItem,
        scratch: &mut Vec<RuleItem>,
    ) -> Attempt<RuleItem> {
        match whole {
            RuleItem::List(list) => {
                scratch.extend_from_slice(self.entries(list));
                scratch[self.offset(list, index)?] = entry;
                self.list(scratch)
            }
            RuleItem::Map(map) => {
                let key = self
                    .whole(index)
                    .ok_or_else(|| self.unfit("a key", "a whole number", index))?;
                scratch.extend_from_slice(self.entries(map));
                match self.position(map, key) {
                    Ok(position) => scratch[2 * position + 1] = entry,
                    Err(position) => {
                        scratch.insert(2 * position, entry);
                        scratch.insert(2 * position, RuleItem::Whole(key));
                    }
                }
                self.map(scratch)
            }
            other => Err(self.unfit("`[…]`", "a list or a map before it", other)),
        }
    }

    fn extreme(&mut self, operator: Operation, operands: &[RuleItem]) -> Attempt<RuleItem> {
        let candidates = match *operands {
            [list @ RuleItem::List(slice)] => {
                self.spend(Self::weight(list))?;
                self.entries(slice)
            }
            _ => operands,
        };
        let wanted = if operator == Operation::Min { Ordering::Less } else { Ordering::Greater };
        let Some(mut best) = candidates.first().copied() else {
            return Err(Mishap::new(format!("an empty list has no `{}`", operator.name())));
        };
        for &candidate in candidates {
            let order = match (candidate, best) {
                (RuleItem::Whole(a), RuleItem::Whole(b)) => a.cmp(&b),
                (a, b) => self.operand(operator, a)?.compare(&self.operand(operator, b)?),
            };
            if order == wanted {
                best = candidate;
            }
        }
        Ok(best.as_flag().map_or(best, |flag| RuleItem::Whole(flag.into())))
    }

    fn sum(&mut self, list: RuleItem) -> Attempt<RuleItem> {
        let list = self.walk(Operation::Sum, list)?;
        let mut sum = RuleItem::Whole(0);
        for index in 0..list.length() {
            sum = match (sum, self.entries(list)[index]) {
                (RuleItem::Whole(a), RuleItem::Whole(b)) if a.checked_add(b).is_some() => {
                    RuleItem::Whole(a + b)
                }
                (a, b) => {
                    let (a, b) =
                        (self.operand(Operation::Sum, a)?, self.operand(Operation::Sum, b)?);
                    self.number(a.plus(&b))?
                }
            };
        }
        Ok(sum)
    }
}

#[cold]
fn out_of_range(index: i64, length: usize) -> Mishap {
    let entries = if length == 1 { "entry" } else { "entries" };
    let mishap = Mishap::new(format!(
        "index {index} is out of range: the list has {} {entries}",
        grouped(length)
    ));
    if index < 1 { mishap.hint("lists are counted from 1") } else { mishap }
}
