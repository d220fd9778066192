//! Splits a table into stages, one for each roll of a turn, to reduce the states in lockstep.
//!
//! Usually one stage serves every roll. A table that counts extra rolls towards a forfeit has many
//! mid-turn states, so a token instead keeps its turn's starting state, and the stage counts rolls.

use crate::model::table::{Move, Table};

/// Each stage takes a table's worth of memory, so longer streaks use the original table.
const MAX_STAGES: usize = 32;

pub struct Stages<'a> {
    pub table: &'a Table,
    /// The states that a token can hold, ascending.
    states: Vec<u32>,
    /// The face that continues to the next stage. In the first stage it always does.
    streak_face: Option<usize>,
    /// For each stage after the first and each starting state, the last move of the streak so far.
    streaks: Vec<Vec<Move>>,
}

impl<'a> Stages<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self::with_streaks(table).unwrap_or_else(|| Self {
            table,
            states: table.reachable().to_vec(),
            streak_face: None,
            streaks: Vec::new(),
        })
    }

    /// Returns `None` unless one face earns all the extra rolls, and no turn ends where one leads.
    fn with_streaks(table: &'a Table) -> Option<Self> {
        if !table.has_extra_rolls() {
            return None;
        }
        let mut streak_face: Option<usize> = None;
        let mut is_turn_end = vec![false; table.states()];
        is_turn_end[table.start() as usize] = true;
        for &state in table.reachable() {
            for (face, step) in table.moves(state).iter().enumerate() {
                if step.is_again() && *streak_face.get_or_insert(face) != face {
                    return None;
                } else if !step.is_again() && *step != Move::FINISH {
                    is_turn_end[step.to() as usize] = true;
                }
            }
        }
        let face = streak_face?;
        let mut states: Vec<u32> = table.reachable().to_vec();
        states.retain(|state| is_turn_end[*state as usize]);
        let mut last: Vec<Move> = vec![Move::FINISH; *states.last()? as usize + 1];
        for &state in &states {
            last[state as usize] = Move::rolling_again(state);
        }
        let mut streaks: Vec<Vec<Move>> = Vec::new();
        while streaks.len() < MAX_STAGES {
            for step in last.iter_mut().filter(|step| step.is_again()) {
                *step = table.moves(step.to())[face];
                if step.is_again() && is_turn_end[step.to() as usize] {
                    return None;
                }
            }
            if !streaks.is_empty() && !last.iter().any(|step| step.is_again()) {
                return Some(Self { table, states, streak_face, streaks });
            }
            streaks.push(last.clone());
        }
        None
    }

    pub fn states(&self) -> &[u32] {
        &self.states
    }

    /// The number of stages. The last stage also serves all later rolls.
    pub fn count(&self) -> usize {
        1 + self.streaks.len()
    }

    /// In the first stage, this face keeps every token where it is, to roll again.
    pub fn streak_face(&self) -> Option<usize> {
        self.streak_face
    }

    #[inline]
    pub fn next(&self, stage: usize, state: u32, face: usize) -> Move {
        if stage == 0 || self.streak_face.is_none() {
            if self.streak_face == Some(face) {
                return Move::rolling_again(state);
            }
            return self.table.moves(state)[face];
        }
        let before = self.streaks[stage - 1][state as usize];
        if !before.is_again() {
            // An earlier roll ended the turn, so this one is ignored.
            return before;
        }
        let step = self.table.moves(before.to())[face];
        if step.is_again() { Move::rolling_again(state) } else { step }
    }
}
