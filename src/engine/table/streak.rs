//! Detects tables whose states count a turn's extra rolls, as for "three sixes forfeit the turn".

use crate::model::table::{FINISHED, Move, Table};

/// One face earns all the extra rolls, and mid-turn states are numbered above all others. Each
/// mid-turn state has one predecessor, so the streaks are no larger than the table.
#[derive(Clone, Copy)]
pub struct Streak {
    pub face: usize,
    /// Every turn ends below this state.
    pub turn_end_states: usize,
}

impl Streak {
    pub fn detect(table: &Table) -> Option<Self> {
        if !table.has_extra_rolls() {
            return None;
        }
        let mut again_face: Option<usize> = None;
        let (mut highest_turn_end, mut lowest_mid_turn) = (table.start(), FINISHED);
        let mut is_entered = vec![false; table.states()];
        for state in table.live() {
            for (face, step) in table.moves(state).iter().enumerate() {
                if step.is_again() {
                    let was_entered = std::mem::replace(&mut is_entered[step.to() as usize], true);
                    if *again_face.get_or_insert(face) != face || was_entered {
                        return None;
                    }
                    lowest_mid_turn = lowest_mid_turn.min(step.to());
                } else if *step != Move::FINISH {
                    highest_turn_end = highest_turn_end.max(step.to());
                }
            }
        }
        let streak = Self { face: again_face?, turn_end_states: highest_turn_end as usize + 1 };
        (highest_turn_end < lowest_mid_turn).then_some(streak)
    }

    /// The states from which a turn that begins on `origin` rolls, if its streak keeps going.
    pub fn states_from(self, table: &Table, origin: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(origin), move |state| {
            let step = table.moves(*state)[self.face];
            (step.is_again() && !table.is_trapped(step.to())).then(|| step.to())
        })
    }
}
