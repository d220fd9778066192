//! Selects the monomorphised kernel for a layout, so that look-ups cover only the entries in use.

use super::Vector;
use super::boards::{Dense, Paged, VectorBoard};
use super::lanes::VectorLanes;
use super::pass::VectorPass;
use super::roll::VectorRoll;
use super::steps::StepDecoder;
use crate::engine::roll::dice::DiceFormat;
use crate::engine::roll::lanes::{PassKernel, RegisterKernels, RollKernel};
use crate::engine::roll::layout::{Layout, Lookups};

impl<V: Vector> RegisterKernels for VectorLanes<V> {
    fn pass_kernel(&self, layout: &Layout, format: &DiceFormat) -> Box<dyn PassKernel> {
        with_board::<V, _>(layout, PassFactory(self.0, format))
    }

    fn roll_kernel(&self, layout: &Layout) -> Box<dyn RollKernel> {
        with_board::<V, _>(layout, RollFactory(self.0))
    }
}

/// A function that is generic over the board, which a closure cannot be.
trait KernelFactory {
    type Output;
    fn build<B: VectorBoard<PLANES>, const PLANES: usize>(
        self,
        board: B,
        layout: &Layout,
    ) -> Self::Output;
}

fn with_board<V: Vector, M: KernelFactory>(layout: &Layout, factory: M) -> M::Output {
    match layout.lookups {
        Lookups::Dense { land, first } => {
            let land = V::prepare(land);
            match first {
                Some(96..) => factory.build(Dense::<96, 128>(land), layout),
                Some(64..) => factory.build(Dense::<64, 128>(land), layout),
                Some(32..) => factory.build(Dense::<32, 128>(land), layout),
                Some(16..) => factory.build(Dense::<16, 128>(land), layout),
                Some(_) => factory.build(Dense::<0, 128>(land), layout),
                None => factory.build(Dense::<0, 256>(land), layout),
            }
        }
        Lookups::Paged { slots, back_offset: back, rotation, pages, columns } => {
            let [rotation, pages, columns] = [rotation, pages, columns].map(V::prepare);
            match slots {
                64 => factory
                    .build(Paged::<64> { back_offset: back, rotation, pages, columns }, layout),
                128 => factory
                    .build(Paged::<128> { back_offset: back, rotation, pages, columns }, layout),
                _ => factory
                    .build(Paged::<256> { back_offset: back, rotation, pages, columns }, layout),
            }
        }
    }
}

struct PassFactory<'a, V>(V, &'a DiceFormat);

impl<V: Vector> KernelFactory for PassFactory<'_, V> {
    type Output = Box<dyn PassKernel>;

    fn build<B: VectorBoard<PLANES>, const PLANES: usize>(
        self,
        board: B,
        layout: &Layout,
    ) -> Self::Output {
        let (Self(cpu, format), steps) = (self, &layout.steps);
        match format.per_byte {
            3 => {
                Box::new(VectorPass { board, steps: StepDecoder::<V, 3>::new(cpu, format, steps) })
            }
            2 => {
                Box::new(VectorPass { board, steps: StepDecoder::<V, 2>::new(cpu, format, steps) })
            }
            _ => {
                Box::new(VectorPass { board, steps: StepDecoder::<V, 1>::new(cpu, format, steps) })
            }
        }
    }
}

struct RollFactory<V>(V);

impl<V: Vector> KernelFactory for RollFactory<V> {
    type Output = Box<dyn RollKernel>;

    fn build<B: VectorBoard<PLANES>, const PLANES: usize>(
        self,
        board: B,
        layout: &Layout,
    ) -> Self::Output {
        Box::new(VectorRoll::new(self.0, board, layout))
    }
}
