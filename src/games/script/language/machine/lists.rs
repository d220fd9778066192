//! The machine's instructions on lists. Each tries the fast path for flat lists, and then the
//! general operation.

use super::super::heap::RuntimeResult;
use super::super::operator::Operation;
use super::super::program::{Instruction, Register};
use super::super::value::ScriptValue;
use super::Machine;

impl Machine<'_> {
    /// Adds anything but two small integers.
    #[inline(never)]
    pub(super) fn add(&mut self, to: Register, a: Register, b: Register) -> RuntimeResult<()> {
        let fast = self.heap.flat_concat(self.get(a), self.get(b));
        self.set_or_apply(fast, Operation::Add, to, &[a, b])
    }

    #[inline(never)]
    pub(super) fn range(
        &mut self,
        to: Register,
        first: Register,
        last: Register,
    ) -> RuntimeResult<()> {
        let fast =
            self.int_pair(first, last).and_then(|(first, last)| self.heap.flat_range(first, last));
        self.set_or_apply(fast, Operation::Range, to, &[first, last])
    }

    #[inline(never)]
    pub(super) fn replace(
        &mut self,
        collection: Register,
        index: Register,
        entry: Register,
    ) -> RuntimeResult<()> {
        let fast = self.heap.flat_replace(self.get(collection), self.get(index), self.get(entry));
        self.set_or_apply(fast, Operation::Replace, collection, &[collection, index, entry])
    }

    /// Executes a range and the `next` instruction, which indexes by it, if they take a flat slice.
    #[inline(always)]
    pub(super) fn try_slice(&mut self, first: Register, last: Register, next: Instruction) -> bool {
        if let Instruction::Index { to, collection, .. } = next
            && let Some((first, last)) = self.int_pair(first, last)
            && let Some(slice) = self.heap.flat_slice(self.get(collection), first, last)
        {
            self.set(to, slice);
            return true;
        }
        false
    }

    #[inline(always)]
    fn set_or_apply(
        &mut self,
        value: Option<ScriptValue>,
        operator: Operation,
        to: Register,
        operands: &[Register],
    ) -> RuntimeResult<()> {
        let Some(value) = value else { return self.apply(operator, to, operands) };
        self.set(to, value);
        Ok(())
    }
}
