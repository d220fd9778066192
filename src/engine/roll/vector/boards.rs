//! Advances a vector of tokens by one roll, for the dense and the paged layout.

use super::Vector;
use crate::engine::roll::layout::{ByteTable, FINISH_PAGE, FINISHED_BYTE, PAGE};

/// A layout's look-up tables, for tokens of `PLANES` bytes.
pub trait VectorBoard<const PLANES: usize>: Copy + Send + Sync + 'static {
    fn advance<V: Vector>(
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
    fn advance<V: Vector>(&self, cpu: V, [token]: [V::Bytes; 1], step: V::Bytes) -> [V::Bytes; 1] {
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
pub struct Paged<const SLOTS: usize> {
    pub back_offset: u8,
    pub rotation: ByteTable,
    pub pages: ByteTable,
    pub columns: ByteTable,
}

impl<const SLOTS: usize> VectorBoard<2> for Paged<SLOTS> {
    #[inline(always)]
    fn advance<V: Vector>(
        &self,
        cpu: V,
        [page, column]: [V::Bytes; 2],
        step: V::Bytes,
    ) -> [V::Bytes; 2] {
        let (zero, last_column) = (cpu.splat(0), cpu.splat(PAGE as u8 - 1));
        let (mut sum, mut new_page) = (cpu.add(column, step), page);
        if SLOTS > PAGE {
            sum = cpu.sub(sum, cpu.splat(self.back_offset));
            new_page = cpu.sub(page, cpu.increment(zero, cpu.greater(zero, sum)));
        }
        new_page = cpu.increment(new_page, cpu.greater(sum, last_column));
        let new_column = cpu.and(sum, last_column);
        let rotation = cpu.look_up::<0, 16>(&self.rotation, new_page);
        let slot = cpu.and(cpu.add(new_column, rotation), cpu.splat((SLOTS - 1) as u8));
        // If the slot holds this page's jump, XOR clears the high bits, leaving the target page.
        let to_page =
            cpu.xor(cpu.look_up::<0, SLOTS>(&self.pages, slot), cpu.shift_left64(new_page, 4));
        let jumps = cpu.at_most(to_page, cpu.splat(FINISH_PAGE));
        let to_column = cpu.look_up::<0, SLOTS>(&self.columns, slot);
        let overshoots = cpu.equal(new_page, cpu.splat(FINISH_PAGE));
        [
            cpu.select(overshoots, page, cpu.select(jumps, to_page, new_page)),
            cpu.select(overshoots, column, cpu.select(jumps, to_column, new_column)),
        ]
    }

    #[inline(always)]
    fn finished<V: Vector>(cpu: V, page: V::Bytes) -> u64 {
        cpu.bits(cpu.equal(page, cpu.splat(FINISH_PAGE)))
    }
}
