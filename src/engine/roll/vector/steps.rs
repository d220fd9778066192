//! Bytes of dice → steps, in registers.

use super::Vector;
use crate::engine::roll::dice::DiceFormat;
use crate::engine::roll::layout::ByteTable;

/// Turns a byte of dice into steps. One division splits off the last die: the remainder gives that
/// die's step, and the quotient the others'.
#[derive(Clone, Copy)]
pub struct Steps<V, const TURNS: usize> {
    pub cpu: V,
    divisor: u16,
    pub last_byte: u8,
    tables: [ByteTable; TURNS],
}

impl<V: Vector, const TURNS: usize> Steps<V, TURNS> {
    pub fn new(cpu: V, format: &DiceFormat, steps: &[u8]) -> Self {
        let outcomes = steps.len();
        let table = |turn: usize| {
            let unit = if turn == TURNS - 1 {
                format.copies
            } else {
                outcomes.pow((TURNS - 2 - turn) as u32)
            };
            V::prepare(std::array::from_fn(|index| steps[index / unit % outcomes]))
        };
        Self {
            cpu,
            divisor: (outcomes * format.copies) as u16,
            last_byte: format.last_byte(),
            tables: std::array::from_fn(table),
        }
    }

    /// For [`Self::of`], made once for a loop.
    #[inline(always)]
    pub fn reciprocal(&self) -> V::Bytes {
        self.cpu.splat16(65_536u32.div_ceil(self.divisor.into()) as u16)
    }

    #[inline(always)]
    pub fn of(&self, dice: V::Bytes, reciprocal: V::Bytes) -> [V::Bytes; TURNS] {
        let cpu = self.cpu;
        // There is no byte multiply, so even and odd bytes are divided apart, as 16-bit words.
        let (low, high) = (cpu.splat16(0x00ff), cpu.splat16(0xff00));
        let even = cpu.multiply_high16(cpu.and(dice, low), reciprocal);
        let odd = cpu.multiply_high16(cpu.and(dice, high), reciprocal);
        let quotient = cpu.or(even, cpu.and(odd, high));
        let remainder = cpu.sub(dice, cpu.multiply_low16(quotient, cpu.splat16(self.divisor)));
        let mut steps = [dice; TURNS];
        if TURNS == 3 {
            steps[0] = cpu.look_up::<0, 48>(&self.tables[0], quotient);
            steps[1] = cpu.look_up::<0, 48>(&self.tables[1], quotient);
            steps[TURNS - 1] = cpu.look_up::<0, 16>(&self.tables[TURNS - 1], remainder);
        } else {
            steps[0] = cpu.look_up::<0, 16>(&self.tables[0], quotient);
            steps[1] = cpu.look_up::<0, 64>(&self.tables[1], remainder);
        }
        steps
    }
}
