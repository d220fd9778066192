//! Rewrites a table's first stage as `land[position + step]`, so that rows share their entries.
//! With six squares, a ladder from 2 to 5 and a two-sided die, the steps are 0 and 1, and `land` is
//! `[1, 5, 3, 4, 5, finished]`. A 2 from square 5 lands past the end, so the token stays. A state
//! that does not follow this pattern gets a row of its own.

use super::stages::Stages;
use crate::model::table::{FINISHED, Move};

/// Marks a state that is reached with an extra roll, by a face that does not normally earn one.
pub const AGAIN_FLAG: u32 = 1 << 30;

/// No layout holds more entries.
const MAX_ENTRIES: usize = 960;

/// The top bit of a step is reserved for marking an extra roll.
const MAX_STEP: i32 = 127;

/// A contiguous part of the table. Its nodes are states, some marked with [`AGAIN_FLAG`].
#[derive(Default)]
pub struct Zone {
    /// `None` for a landing that never occurs; otherwise a node, or `FINISHED`.
    pub land: Vec<Option<u32>>,
    /// Each node with its position.
    pub nodes: Vec<(u32, usize)>,
}

pub struct Rows {
    /// Each face's step, as a non-negative offset into `land`.
    pub steps: Vec<u8>,
    /// The amount that a face usually adds to the state, minus its entry in `steps`.
    pub step_offset: i32,
    /// Whether each face earns another roll, unless it finishes or leads to the second zone.
    pub rolls_again: Vec<bool>,
    /// The nodes that always roll again, those that never do, and those where the face decides.
    pub zones: [Zone; 3],
}

impl Rows {
    /// Builds rows that share entries, using the table's own steps.
    pub fn overlapping(stages: &Stages<'_>) -> Option<Self> {
        let faces = stages.table.faces();
        let step_offset = faces.iter().map(|face| face.step).min()?.min(1);
        let mut steps: Vec<u8> = Vec::new();
        for face in faces {
            steps.push(face.step.checked_sub(step_offset).filter(|step| *step <= MAX_STEP)? as u8);
        }
        Self::new(stages, steps, step_offset, true)
    }

    /// Builds a separate row for each state.
    pub fn disjoint(stages: &Stages<'_>) -> Option<Self> {
        let faces = stages.table.faces().len();
        if faces > MAX_STEP as usize || faces * stages.states().len() > 255 {
            return None;
        }
        Self::new(stages, (0..faces as u8).collect(), 0, false)
    }

    pub fn entries(&self) -> usize {
        self.zones.iter().map(|zone| zone.land.len()).sum()
    }

    fn new(stages: &Stages<'_>, steps: Vec<u8>, step_offset: i32, overlaps: bool) -> Option<Self> {
        if stages.states().len() > MAX_ENTRIES {
            return None;
        }
        let mut rows = Self {
            rolls_again: again_faces(stages),
            steps,
            step_offset,
            zones: Default::default(),
        };
        let [always_again, never_again] = rows.exception_nodes(stages)?;
        let (mut regular, mut irregular): (Vec<u32>, Vec<u32>) = (stages.states().iter())
            .filter(|state| !never_again.contains(state))
            .partition(|state| overlaps && rows.is_regular(stages, **state));
        let mut end: usize = 0;
        for &state in &regular {
            end = end.max(state as usize + 1);
            for (step, node) in rows.landings(stages, state) {
                if node != state {
                    end = end.max(state as usize + step + 1);
                }
            }
        }
        if end > MAX_ENTRIES {
            return None;
        }
        // Go from the top, because it is usually the start that breaks the pattern.
        let mut land: Vec<Option<u32>> = vec![None; end];
        regular.reverse();
        regular.retain(|&state| {
            let row = &mut land[state as usize..];
            let agrees = rows.landings(stages, state).all(|(step, node)| match row.get_mut(step) {
                Some(entry) => *entry.get_or_insert(node) == node,
                None => true,
            });
            if !agrees {
                irregular.push(state);
            }
            agrees
        });
        let mut last = rows.dedicated_rows(stages, &irregular)?;
        last.nodes.extend(regular.iter().map(|&state| (state, last.land.len() + state as usize)));
        last.land.append(&mut land);
        rows.zones = [
            rows.dedicated_rows(stages, &always_again)?,
            rows.dedicated_rows(stages, &never_again)?,
            last,
        ];
        Some(rows)
    }

    /// The nodes of the first two zones. Returns `None` if a state in the second zone is also
    /// reached with an extra roll.
    fn exception_nodes(&self, stages: &Stages<'_>) -> Option<[Vec<u32>; 2]> {
        let [mut always_again, mut never_again, mut again_targets]: [Vec<u32>; 3] =
            Default::default();
        if !stages.table.has_extra_rolls() {
            return Some([always_again, never_again]);
        }
        for &state in stages.states() {
            for (face, &is_again_face) in self.rolls_again.iter().enumerate() {
                let step = stages.next(0, state, face);
                match (step.is_again(), is_again_face) {
                    (true, true) => again_targets.push(step.to()),
                    (true, false) => always_again.push(step.to() + AGAIN_FLAG),
                    (false, true) if step != Move::FINISH => never_again.push(step.to()),
                    (false, _) => {}
                }
            }
        }
        for nodes in [&mut always_again, &mut never_again] {
            nodes.sort_unstable();
            nodes.dedup();
        }
        let clashes = again_targets.iter().any(|state| never_again.binary_search(state).is_ok());
        (!clashes).then_some([always_again, never_again])
    }

    /// Whether any move of the state follows the pattern. One that loses a turn has none.
    fn is_regular(&self, stages: &Stages<'_>, state: u32) -> bool {
        self.landings(stages, state).any(|(step, node)| {
            let expected = i64::from(state) + step as i64 + i64::from(self.step_offset);
            node == state || node == FINISHED || i64::from(node) == expected
        })
    }

    /// The step and the node of each face that is looked up.
    #[inline]
    fn landings(&self, stages: &Stages<'_>, state: u32) -> impl Iterator<Item = (usize, u32)> {
        let faces = (0..self.steps.len()).filter(|face| Some(*face) != stages.streak_face());
        faces.map(move |face| {
            let step = stages.next(0, state, face);
            let needs_flag = step.is_again() && !self.rolls_again[face];
            (self.steps[face].into(), step.to() + if needs_flag { AGAIN_FLAG } else { 0 })
        })
    }

    /// Builds a row for each node. Returns `None` if there are too many, or if two faces with the
    /// same step lead to different nodes.
    fn dedicated_rows(&self, stages: &Stages<'_>, nodes: &[u32]) -> Option<Zone> {
        let span = usize::from(*self.steps.iter().max()?) + 1;
        if nodes.len() * span > MAX_ENTRIES {
            return None;
        }
        let mut zone = Zone { land: vec![None; nodes.len() * span], nodes: Vec::new() };
        for (index, &source) in nodes.iter().enumerate() {
            zone.nodes.push((source, index * span));
            for (step, node) in self.landings(stages, source % AGAIN_FLAG) {
                if *zone.land[index * span + step].get_or_insert(node) != node {
                    return None;
                }
            }
        }
        Some(zone)
    }
}

/// For each face, whether it earns another roll more often than not, ignoring moves that finish.
fn again_faces(stages: &Stages<'_>) -> Vec<bool> {
    let mut margins: Vec<i32> = vec![0; stages.table.faces().len()];
    if stages.table.has_extra_rolls() {
        for &state in stages.states() {
            for (face, margin) in margins.iter_mut().enumerate() {
                let step = stages.next(0, state, face);
                if step != Move::FINISH {
                    *margin += if step.is_again() { 1 } else { -1 };
                }
            }
        }
    }
    margins.iter().map(|margin| *margin > 0).collect()
}
