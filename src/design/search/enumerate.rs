//! Enumerates every board of a small search space by backtracking.

use std::ops::ControlFlow;

use super::space::{JumpCount, SearchSpace};
use crate::games::snakes::board::Jump;

/// Enumeration is abandoned after this many steps, which take under a second. Only a board that is
/// nearly full of jumps has that many dead ends.
const MAX_STEPS: u64 = 100_000_000;

/// The number of boards, or `None` if it exceeds `limit` or the enumeration is abandoned.
pub fn count(space: &SearchSpace, limit: u64) -> Option<u64> {
    let mut count = 0;
    let is_complete = for_each_board(space, |_| {
        count += 1;
        if count > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    is_complete.then_some(count)
}

/// Visits each board once, with its jumps unsorted. Returns whether the enumeration completed.
pub fn for_each_board(space: &SearchSpace, visit: impl FnMut(&[Jump]) -> ControlFlow<()>) -> bool {
    let mut enumerator = Enumerator { space, visit, jumps: Vec::new(), free: Vec::new(), steps: 0 };
    enumerator.keep_or_remove(0, 0).is_continue()
}

/// How many more jumps may be added.
#[derive(Clone, Copy)]
struct Budget {
    snakes: u32,
    ladders: u32,
    total: u32,
}

struct Enumerator<'a, Visit> {
    space: &'a SearchSpace,
    visit: Visit,
    jumps: Vec<Jump>,
    free: Vec<bool>,
    steps: u64,
}

impl<Visit: FnMut(&[Jump]) -> ControlFlow<()>> Enumerator<'_, Visit> {
    /// Tries keeping and removing each original jump from index `first` on, and then adds new
    /// jumps.
    fn keep_or_remove(&mut self, first: usize, removed: u32) -> ControlFlow<()> {
        let (snakes, ladders, total) = match self.space.jump_count {
            JumpCount::PerKind { snakes, ladders } => (snakes, ladders, snakes + ladders),
            JumpCount::Total(count) | JumpCount::Edits { max_edits: count, .. } => {
                (count, count, count)
            }
        };
        let (original, before) = (self.space.original(), self.jumps.len());
        let mut end = first;
        while end < original.len() && self.space.allows_jump(original[end]) {
            end += 1;
        }
        if end == original.len() {
            self.jumps.extend(&original[first..]);
            self.free = self.space.free_squares(&self.jumps);
            self.add_jumps(self.space.ends.start, Budget { snakes, ladders, total })?;
        }
        if removed < total {
            for next_removed in first..original.len().min(end + 1) {
                self.jumps.truncate(before);
                self.jumps.extend(&original[first..next_removed]);
                self.keep_or_remove(next_removed + 1, removed + 1)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Adds jumps in the order of their sources, from `lowest` on.
    fn add_jumps(&mut self, lowest: u32, left: Budget) -> ControlFlow<()> {
        if left.total == 0 || matches!(self.space.jump_count, JumpCount::Edits { .. }) {
            (self.visit)(&self.jumps)?;
        }
        if left.total == 0 {
            return ControlFlow::Continue(());
        }
        for source in lowest..self.space.ends.end {
            self.steps += 1;
            for (is_snake, left_of_kind) in [(true, left.snakes), (false, left.ladders)] {
                if !self.free[source as usize] || left_of_kind == 0 {
                    continue;
                }
                let after = Budget {
                    snakes: left.snakes - u32::from(is_snake),
                    ladders: left.ladders - u32::from(!is_snake),
                    total: left.total - 1,
                };
                for target in self.space.target_range(source, is_snake) {
                    self.extend_with(Jump { source, target }, after)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn extend_with(&mut self, jump: Jump, left: Budget) -> ControlFlow<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return ControlFlow::Break(());
        }
        let ends = [jump.source as usize, jump.target as usize];
        if self.free[ends[1]] && !self.space.is_original(jump) {
            (self.free[ends[0]], self.free[ends[1]]) = (false, false);
            self.jumps.push(jump);
            self.add_jumps(jump.source + 1, left)?;
            self.jumps.pop();
            (self.free[ends[0]], self.free[ends[1]]) = (true, true);
        }
        ControlFlow::Continue(())
    }
}
