//! The machine's access to the seats and their variables.

use super::super::heap::{RuntimeError, RuntimeResult};
use super::super::program::Register;
use super::super::value::ScriptValue;
use super::Machine;
use crate::base::text::pluralize;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn other_seat(&self, nth: u32) -> usize {
        nth as usize + usize::from(nth as usize >= self.current_seat)
    }

    #[inline(always)]
    pub(super) fn seat(&self, seat: ScriptValue, operation: &str) -> RuntimeResult<usize> {
        match seat {
            ScriptValue::Int(seat) if (1..=self.seat_count as i64).contains(&seat) => {
                Ok(seat as usize - 1)
            }
            other => Err(self.invalid_seat_error(other, operation)),
        }
    }

    #[cold]
    fn invalid_seat_error(&self, item: ScriptValue, operation: &str) -> RuntimeError {
        let seats = pluralize(self.seat_count, "player");
        self.heap
            .type_error(operation, "a seat", item)
            .hint(format!("seats are counted from 1, and this game has {seats}"))
    }

    #[inline(always)]
    pub(super) fn field(
        &mut self,
        seat: ScriptValue,
        field: u32,
    ) -> RuntimeResult<&mut ScriptValue> {
        let seat = self.seat(seat, "`.`")?;
        Ok(if seat == self.current_seat {
            &mut self.registers[self.program.shared + field as usize]
        } else {
            &mut self.seats[seat * self.program.per_seat + field as usize]
        })
    }

    pub(super) fn gather_field(
        &mut self,
        seats: Register,
        field: u32,
    ) -> RuntimeResult<ScriptValue> {
        let ScriptValue::List(seats) = self.get(seats) else {
            unreachable!("the caller saw a list")
        };
        self.scratch.clear();
        for index in 0..seats.length() {
            let value = *self.field(self.heap.entries(seats)[index], field)?;
            self.scratch.push(value);
        }
        self.heap.list(&self.scratch)
    }
}
