//! Chooses the code for a layout. Only as many pages of a table are looked up as it needs.

use super::Vector;
use super::boards::{Dense, Paged, VectorBoard};
use super::lanes::VectorLanes;
use super::pass::VectorPass;
use super::roll::VectorRoll;
use super::steps::Steps;
use crate::engine::roll::dice::DiceFormat;
use crate::engine::roll::lanes::{InRegisters, PlayPass, PlayRoll};
use crate::engine::roll::layout::{Layout, LookUps};

impl<V: Vector> InRegisters for VectorLanes<V> {
    fn passes(&self, layout: &Layout, format: &DiceFormat) -> Box<dyn PlayPass> {
        with_board::<V, _>(layout, MakePasses(self.0, format))
    }

    fn rolls(&self, layout: &Layout) -> Box<dyn PlayRoll> {
        with_board::<V, _>(layout, MakeRolls(self.0))
    }
}

/// A function that is generic over the board, which a closure cannot be.
trait Make {
    type Player;
    fn make<B: VectorBoard<PLANES>, const PLANES: usize>(
        self,
        board: B,
        layout: &Layout,
    ) -> Self::Player;
}

fn with_board<V: Vector, M: Make>(layout: &Layout, maker: M) -> M::Player {
    match layout.look_ups {
        LookUps::Dense { land, first } => {
            let land = V::prepare(land);
            match first {
                Some(96..) => maker.make(Dense::<96, 128>(land), layout),
                Some(64..) => maker.make(Dense::<64, 128>(land), layout),
                Some(32..) => maker.make(Dense::<32, 128>(land), layout),
                Some(16..) => maker.make(Dense::<16, 128>(land), layout),
                Some(_) => maker.make(Dense::<0, 128>(land), layout),
                None => maker.make(Dense::<0, 256>(land), layout),
            }
        }
        LookUps::Paged { slots, back, rotation, pages, columns } => {
            let [rotation, pages, columns] = [rotation, pages, columns].map(V::prepare);
            match slots {
                64 => maker.make(Paged::<64> { back, rotation, pages, columns }, layout),
                128 => maker.make(Paged::<128> { back, rotation, pages, columns }, layout),
                _ => maker.make(Paged::<256> { back, rotation, pages, columns }, layout),
            }
        }
    }
}

struct MakePasses<'a, V>(V, &'a DiceFormat);

impl<V: Vector> Make for MakePasses<'_, V> {
    type Player = Box<dyn PlayPass>;

    fn make<B: VectorBoard<PLANES>, const PLANES: usize>(
        self,
        board: B,
        layout: &Layout,
    ) -> Self::Player {
        let (Self(cpu, format), steps) = (self, &layout.steps);
        match format.per_byte {
            3 => Box::new(VectorPass { board, steps: Steps::<V, 3>::new(cpu, format, steps) }),
            2 => Box::new(VectorPass { board, steps: Steps::<V, 2>::new(cpu, format, steps) }),
            _ => Box::new(VectorPass { board, steps: Steps::<V, 1>::new(cpu, format, steps) }),
        }
    }
}

struct MakeRolls<V>(V);

impl<V: Vector> Make for MakeRolls<V> {
    type Player = Box<dyn PlayRoll>;

    fn make<B: VectorBoard<PLANES>, const PLANES: usize>(
        self,
        board: B,
        layout: &Layout,
    ) -> Self::Player {
        Box::new(VectorRoll::new(self.0, board, layout))
    }
}
