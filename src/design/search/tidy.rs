//! Proposes boards that meet the geometric layout rules. These are far cheaper to check than a board
//! is to solve, so the search solves few boards that break them.

use rand::RngExt;

use super::space::{SearchSpace, random_index};
use crate::base::random::RandomStream;
use crate::design::layout::{Layout, MAX_COLUMNS_PER_ROW, RULE_WEIGHT};
use crate::games::snakes::board::Jump;

/// The limit on the pairs of jumps that are compared for one random board, and for one neighbour.
const MAX_PAIRS_PER_BOARD: usize = 20_000_000;
const MAX_PAIRS_PER_NEIGHBOUR: usize = 1_000_000;

const STEPS_PER_JUMP: usize = 500;
const MAX_NEIGHBOURS: usize = 50;

/// A step that breaks a rule once more is accepted with this probability.
const UPHILL_ACCEPTANCE: f64 = 0.01;

impl Layout {
    /// A random target of a valid shape, unless it is off the grid.
    pub(super) fn random_target(
        &self,
        source: u32,
        is_snake: bool,
        rng: &mut RandomStream,
    ) -> Option<u32> {
        let (line, column) = self.grid.cell(source);
        let rows = 1 + random_index(rng, self.max_rows().max(1) as usize) as u32;
        let line = if is_snake { line + rows } else { line.checked_sub(rows)? };
        // A jump that is no wider than it is high looks best, and crosses the fewest others.
        let reach = if random_index(rng, 4) == 0 { MAX_COLUMNS_PER_ROW * rows } else { rows };
        let column =
            (column + random_index(rng, 2 * reach as usize + 1) as u32).checked_sub(reach)?;
        (line < self.grid.lines && column < self.grid.columns)
            .then(|| self.grid.square_at(line, column))
    }
}

impl SearchSpace {
    /// Lowers the untidiness by a Metropolis walk, and returns the best board on the way.
    pub(super) fn tidy(&self, mut jumps: Vec<Jump>, rng: &mut RandomStream) -> Vec<Jump> {
        let Some(layout) = &self.layout else { return jumps };
        let mut untidiness = layout.untidiness(&jumps);
        let mut best = (untidiness, jumps.clone());
        let steps =
            (STEPS_PER_JUMP * jumps.len()).min(MAX_PAIRS_PER_BOARD / jumps.len().max(1).pow(2));
        for _ in 0..steps {
            if best.0 == 0 {
                break;
            }
            let next = self.neighbour(&jumps, rng);
            if layout.is_within(
                &next,
                untidiness + RULE_WEIGHT * u32::from(rng.random_bool(UPHILL_ACCEPTANCE)),
            ) {
                (untidiness, jumps) = (layout.untidiness(&next), next);
            }
            if untidiness < best.0 {
                best = (untidiness, jumps.clone());
            }
        }
        best.1
    }

    /// Like [`Self::neighbour`], but the untidiness does not rise.
    pub fn tidy_neighbour(&self, jumps: &[Jump], rng: &mut RandomStream) -> Vec<Jump> {
        let Some(layout) = &self.layout else { return self.neighbour(jumps, rng) };
        let limit = layout.untidiness(jumps);
        let attempts =
            (MAX_PAIRS_PER_NEIGHBOUR / jumps.len().max(1).pow(2)).clamp(1, MAX_NEIGHBOURS);
        let mut neighbours = (0..attempts).map(|_| self.neighbour(jumps, rng));
        neighbours.find(|next| layout.is_within(next, limit)).unwrap_or_else(|| jumps.to_vec())
    }
}
