//! Fast paths for flat lists, whose results need no scan of their entries. Each returns `None` where
//! it does not apply, and otherwise has the same result and steps as the general operation.

use super::{Heap, MAX_ENTRIES, MAX_STEPS};
use crate::games::script::language::value::{ListSlice, ScriptValue};

impl Heap {
    /// `list[first..last]`, which shares the list's entries.
    #[inline]
    pub fn flat_slice(&mut self, list: ScriptValue, first: i64, last: i64) -> Option<ScriptValue> {
        let list = as_flat(list)?;
        let (offset, length) = if first > last {
            (0, 0)
        } else if first >= 1 && last <= list.length() as i64 {
            (first as usize - 1, (last - first) as usize + 1)
        } else {
            return None;
        };
        // Both the range and the selection count their entries.
        self.try_charge(2 * length)?;
        Some(flat_list(list.start() + offset, length))
    }

    /// `a + b`.
    #[inline]
    pub fn flat_concat(&mut self, a: ScriptValue, b: ScriptValue) -> Option<ScriptValue> {
        let (a, b) = (as_flat(a)?, as_flat(b)?);
        let length = a.length() + b.length();
        self.try_charge(Some(length).filter(|length| *length <= MAX_ENTRIES)?)?;
        // A list at the top of the heap is extended where it is. Its own entries do not change.
        let start =
            if a.start() + a.length() == self.items.len() { a.start() } else { self.copy(a) };
        self.copy(b);
        Some(flat_list(start, length))
    }

    /// The list with `entry` at `index`, which counts from 1.
    #[inline]
    pub fn flat_replace(
        &mut self,
        list: ScriptValue,
        index: ScriptValue,
        entry: ScriptValue,
    ) -> Option<ScriptValue> {
        let (list, ScriptValue::Int(index)) = (as_flat(list)?, index) else { return None };
        if !entry.is_immediate() || !(1..=list.length() as i64).contains(&index) {
            return None;
        }
        self.try_charge(list.length())?;
        let start = self.copy(list);
        self.items[start + index as usize - 1] = entry;
        Some(flat_list(start, list.length()))
    }

    /// `first..last`.
    #[inline]
    pub fn flat_range(&mut self, first: i64, last: i64) -> Option<ScriptValue> {
        let length = last.checked_sub(first)?.checked_add(1)?.max(0) as usize;
        self.try_charge(Some(length).filter(|length| *length <= MAX_ENTRIES)?)?;
        let start = self.items.len();
        self.items.extend((0..length).map(|offset| ScriptValue::Int(first + offset as i64)));
        Some(flat_list(start, length))
    }

    /// Copies a list's entries to the top of the heap, and returns their start.
    #[inline]
    fn copy(&mut self, list: ListSlice) -> usize {
        let start = self.items.len();
        self.items.extend_from_within(list.start()..list.start() + list.length());
        start
    }

    /// Leaves it to the general operation to report that the limit is reached.
    #[inline]
    fn try_charge(&mut self, steps: usize) -> Option<()> {
        self.steps = Some(self.steps + steps as u64).filter(|steps| *steps <= MAX_STEPS)?;
        Some(())
    }
}

#[inline]
fn as_flat(value: ScriptValue) -> Option<ListSlice> {
    match value {
        ScriptValue::List(list) if list.is_flat() => Some(list),
        _ => None,
    }
}

#[inline]
fn flat_list(start: usize, length: usize) -> ScriptValue {
    ScriptValue::List(ListSlice::new(start, 1, length, length))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::Operation;
    use ScriptValue::Int;

    /// The formatted result and its steps, or `None` for an error.
    fn outcome(
        heap: &Heap,
        run: impl FnOnce(&mut Heap) -> Option<ScriptValue>,
    ) -> Option<(String, u64)> {
        let mut heap = heap.clone();
        run(&mut heap).map(|value| (heap.format_value(value), heap.steps))
    }

    fn general(
        heap: &mut Heap,
        operation: Operation,
        values: &[ScriptValue],
    ) -> Option<ScriptValue> {
        heap.apply(operation, values, &mut Vec::new()).ok()
    }

    #[test]
    fn the_fast_paths_agree_with_the_general_operations() {
        let mut heap = Heap::default();
        let lists = [&[][..], &[Int(7)], &[Int(4), ScriptValue::True, Int(6)]]
            .map(|it| heap.list(it).unwrap());
        for (list, i, j) in
            (0..108).map(|n| (lists[n % 3], n as i64 / 3 % 6 - 1, n as i64 / 18 - 1))
        {
            assert_eq!(
                outcome(&heap, |heap| heap.flat_slice(list, i, j)),
                outcome(&heap, |heap| {
                    let range = general(heap, Operation::Range, &[Int(i), Int(j)])?;
                    general(heap, Operation::Index, &[list, range])
                })
            );
            assert_eq!(
                outcome(&heap, |heap| heap.flat_range(i, j)),
                outcome(&heap, |heap| general(heap, Operation::Range, &[Int(i), Int(j)]))
            );
            assert_eq!(
                outcome(&heap, |heap| heap.flat_replace(list, Int(i), Int(j))),
                outcome(&heap, |heap| general(heap, Operation::Replace, &[list, Int(i), Int(j)]))
            );
            let other = lists[i.rem_euclid(3) as usize];
            assert_eq!(
                outcome(&heap, |heap| heap.flat_concat(list, other)),
                outcome(&heap, |heap| general(heap, Operation::Add, &[list, other]))
            );
        }
        let nested = heap.list(&lists).unwrap();
        assert!(heap.flat_concat(nested, lists[1]).is_none());
    }
}
