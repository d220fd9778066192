//! Decodes bytes of the dice stream into steps, in vector registers.

use super::{Vector, vector_offsets};
use crate::engine::roll::dice::DiceFormat;
use crate::engine::roll::lanes::{DiceDecoder, WORD};
use crate::engine::roll::layout::ByteTable;

/// With one die per byte, the shorter look-up pays for a division up to this many outcomes.
const MAX_DIVIDED_OUTCOMES: usize = 48;

/// Decodes a byte with one division: the remainder selects the last die's step, and the quotient
/// selects the others.
#[derive(Clone, Copy)]
pub struct StepDecoder<V, const TURNS: usize> {
    pub cpu: V,
    /// 1 if the byte itself is looked up.
    divisor: u16,
    tables: [ByteTable; TURNS],
}

impl<V: Vector, const TURNS: usize> StepDecoder<V, TURNS> {
    /// `steps` is indexed by face.
    pub fn new(cpu: V, format: &DiceFormat, steps: &[u8]) -> Self {
        debug_assert_eq!(format.per_byte, TURNS);
        let (outcomes, copies) = (format.faces.len(), format.copies);
        // For each die, `units` is the number of consecutive table entries per outcome.
        let (divisor, units) = match TURNS {
            3 => (outcomes * copies, [outcomes, 1, copies]),
            2 => (outcomes * copies, [1, copies, 1]),
            _ if outcomes <= MAX_DIVIDED_OUTCOMES => (copies, [1; 3]),
            _ => (1, [copies; 3]),
        };
        let mut tables: [ByteTable; TURNS] = [[0; 256]; TURNS];
        for (table, unit) in tables.iter_mut().zip(units) {
            for (entries, face) in table.chunks_mut(unit).zip(format.faces.iter().cycle()) {
                entries.fill(steps[*face]);
            }
        }
        Self { cpu, divisor: divisor as u16, tables: tables.map(V::prepare) }
    }

    /// ⌈2¹⁶ / divisor⌉ for [`Self::decode_steps`], to be computed outside the loop. It is too large
    /// by less than 1, so a byte's quotient errs by less than 1/256, and its floor is exact.
    #[inline(always)]
    pub fn reciprocal(&self) -> V::Bytes {
        self.cpu.splat16(65_536u32.div_ceil(self.divisor.into()) as u16)
    }

    #[inline(always)]
    pub fn decode_steps(&self, dice: V::Bytes, reciprocal: V::Bytes) -> [V::Bytes; TURNS] {
        let cpu = self.cpu;
        if const { TURNS == 1 } && self.divisor == 1 {
            return [cpu.look_up::<0, 256>(&self.tables[0], dice); TURNS];
        }
        // There is no byte multiply, so even and odd bytes are divided separately as 16-bit words.
        let (low, high) = (cpu.splat16(0x00ff), cpu.splat16(0xff00));
        let even = cpu.multiply_high16(cpu.and(dice, low), reciprocal);
        let odd = cpu.multiply_high16(cpu.and(dice, high), reciprocal);
        let quotient = cpu.or(even, cpu.and(odd, high));
        let remainder = cpu.sub(dice, cpu.multiply_low16(quotient, cpu.splat16(self.divisor)));
        let mut steps = [dice; TURNS];
        if const { TURNS == 3 } {
            steps[0] = cpu.look_up::<0, 48>(&self.tables[0], quotient);
            steps[1] = cpu.look_up::<0, 48>(&self.tables[1], quotient);
            steps[TURNS - 1] = cpu.look_up::<0, 16>(&self.tables[TURNS - 1], remainder);
        } else if const { TURNS == 2 } {
            steps[0] = cpu.look_up::<0, 16>(&self.tables[0], quotient);
            steps[1] = cpu.look_up::<0, 64>(&self.tables[1], remainder);
        } else {
            steps[0] = cpu.look_up::<0, MAX_DIVIDED_OUTCOMES>(&self.tables[0], quotient);
        }
        steps
    }
}

impl<V: Vector, const TURNS: usize> DiceDecoder for StepDecoder<V, TURNS> {
    fn decode(&self, bytes: &[u8], faces: &mut [u8]) {
        let (steps, cpu) = (*self, self.cpu);
        cpu.run(
            #[inline(always)]
            move || {
                let reciprocal = steps.reciprocal();
                let dice = faces.as_chunks_mut::<WORD>().0.as_chunks_mut::<TURNS>().0;
                for (bytes, dice) in bytes.as_chunks::<WORD>().0.iter().zip(dice) {
                    for lane in vector_offsets::<V>() {
                        let faces = steps.decode_steps(cpu.load(&bytes[lane..]), reciprocal);
                        for (die, face) in dice.iter_mut().zip(faces) {
                            cpu.store(&mut die[lane..], face);
                        }
                    }
                }
            },
        );
    }
}
