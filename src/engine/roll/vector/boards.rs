//! One turn on each layout, in registers.

use super::Vector;
use crate::engine::roll::layout::{ByteTable, FINISH_PAGE, FINISHED_BYTE, PAGE};

/// A layout, for tokens of `PLANES` bytes.
pub trait VectorBoard<const PLANES: usize>: Copy + Send + Sync + 'static {
    fn turn<V: Vector>(
        &self,
        cpu: V,
        tokens: [V::Bytes; PLANES],
        step: V::Bytes,
    ) -> [V::Bytes; PLANES];
    fn finished<V: Vector>(cpu: V, first_plane: V::Bytes) -> u64;
}

#[derive(Clone, Copy)]
pub struct Dense<const FROM: usize, const TO: usize>(pub ByteTable);

impl<const FROM: usize, const TO: usize> Dense<FROM, TO> {
    #[inline(always)]
    fn is_past_end<V: Vector>(cpu: V, position: V::Bytes) -> V::Mask {
        if TO == 128 {
            cpu.top_bit(position)
        } else {
            cpu.equal(position, cpu.splat(FINISHED_BYTE))
        }
    }
}

impl<const FROM: usize, const TO: usize> VectorBoard<1> for Dense<FROM, TO> {
    #[inline(always)]
    fn turn<V: Vector>(&self, cpu: V, [token]: [V::Bytes; 1], step: V::Bytes) -> [V::Bytes; 1] {
        let landing = cpu.add_saturating(token, step);
        [cpu.select(
            Self::is_past_end(cpu, landing),
            token,
            cpu.look_up::<FROM, TO>(&self.0, landing),
        )]
    }

    #[inline(always)]
    fn finished<V: Vector>(cpu: V, token: V::Bytes) -> u64 {
        cpu.bits(Self::is_past_end(cpu, token))
    }
}

#[derive(Clone, Copy)]
pub struct Paged {
    pub rotation: ByteTable,
    pub pages: ByteTable,
    pub columns: ByteTable,
}

impl VectorBoard<2> for Paged {
    #[inline(always)]
    fn turn<V: Vector>(
        &self,
        cpu: V,
        [page, column]: [V::Bytes; 2],
        step: V::Bytes,
    ) -> [V::Bytes; 2] {
        let last_column = cpu.splat(PAGE as u8 - 1);
        let sum = cpu.add(column, step);
        let (new_page, new_column) =
            (cpu.increment(page, cpu.greater(sum, last_column)), cpu.and(sum, last_column));
        let slot =
            cpu.and(cpu.add(sum, cpu.look_up::<0, 16>(&self.rotation, new_page)), last_column);
        // If the slot holds this page's jump, its high bits cancel and leave the target's page.
        let to_page =
            cpu.xor(cpu.look_up::<0, PAGE>(&self.pages, slot), cpu.shift_left64(new_page, 4));
        let jumps = cpu.at_most(to_page, cpu.splat(FINISH_PAGE));
        let to_column = cpu.look_up::<0, PAGE>(&self.columns, slot);
        let is_wasted = cpu.equal(new_page, cpu.splat(FINISH_PAGE));
        [
            cpu.select(is_wasted, page, cpu.select(jumps, to_page, new_page)),
            cpu.select(is_wasted, column, cpu.select(jumps, to_column, new_column)),
        ]
    }

    #[inline(always)]
    fn finished<V: Vector>(cpu: V, page: V::Bytes) -> u64 {
        cpu.bits(cpu.equal(page, cpu.splat(FINISH_PAGE)))
    }
}
