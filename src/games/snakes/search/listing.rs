//! Every board of a space, for spaces that are small enough.

use std::ops::ControlFlow;

use super::space::{Amount, Space};
use crate::games::snakes::board::Jump;

/// A listing gives up after looking at this many squares, which takes under a second. Only a board
/// that is nearly full of jumps has that many dead ends.
const MOST_STEPS: u64 = 100_000_000;

/// How many boards there are, if at most `most`.
pub fn count(space: &Space, most: u64) -> Option<u64> {
    let mut count = 0;
    let is_whole = each_board(space, |_| {
        count += 1;
        if count > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    is_whole.then_some(count)
}

/// Visits each board once, with its jumps in any order, and tells whether it got to the end.
pub fn each_board(space: &Space, visit: impl FnMut(&[Jump]) -> ControlFlow<()>) -> bool {
    let mut lister = Lister { space, visit, jumps: Vec::new(), free: Vec::new(), steps: 0 };
    lister.keep_or_remove(0, 0).is_continue()
}

/// How many more jumps may be added.
#[derive(Clone, Copy)]
struct Allowance {
    snakes: u32,
    ladders: u32,
    together: u32,
}

struct Lister<'a, Visit> {
    space: &'a Space,
    visit: Visit,
    jumps: Vec<Jump>,
    free: Vec<bool>,
    steps: u64,
}

impl<Visit: FnMut(&[Jump]) -> ControlFlow<()>> Lister<'_, Visit> {
    /// Decides on the original jumps from `first` on, and then adds new ones.
    fn keep_or_remove(&mut self, first: usize, removed: u32) -> ControlFlow<()> {
        let (snakes, ladders, together) = match self.space.amount {
            Amount::Each { snakes, ladders } => (snakes, ladders, snakes + ladders),
            Amount::Together(count) | Amount::Changed { most: count, .. } => (count, count, count),
        };
        let (original, before) = (self.space.original(), self.jumps.len());
        let mut end = first;
        while end < original.len() && self.space.allows(original[end]) {
            end += 1;
        }
        if end == original.len() {
            self.jumps.extend(&original[first..]);
            self.free = self.space.free_squares(&self.jumps);
            self.add(self.space.ends.start, Allowance { snakes, ladders, together })?;
        }
        if removed < together {
            for next_removed in first..original.len().min(end + 1) {
                self.jumps.truncate(before);
                self.jumps.extend(&original[first..next_removed]);
                self.keep_or_remove(next_removed + 1, removed + 1)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Adds jumps in the order of their sources, from `lowest` on.
    fn add(&mut self, lowest: u32, left: Allowance) -> ControlFlow<()> {
        if left.together == 0 || matches!(self.space.amount, Amount::Changed { .. }) {
            (self.visit)(&self.jumps)?;
        }
        if left.together == 0 {
            return ControlFlow::Continue(());
        }
        for source in lowest..self.space.ends.end {
            self.steps += 1;
            for (is_snake, of_its_kind) in [(true, left.snakes), (false, left.ladders)] {
                if !self.free[source as usize] || of_its_kind == 0 {
                    continue;
                }
                let after = Allowance {
                    snakes: left.snakes - u32::from(is_snake),
                    ladders: left.ladders - u32::from(!is_snake),
                    together: left.together - 1,
                };
                for target in self.space.reach(source, is_snake) {
                    self.go_on_with(Jump { source, target }, after)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn go_on_with(&mut self, jump: Jump, left: Allowance) -> ControlFlow<()> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return ControlFlow::Break(());
        }
        let ends = [jump.source as usize, jump.target as usize];
        if self.free[ends[1]] && !self.space.is_original(jump) {
            (self.free[ends[0]], self.free[ends[1]]) = (false, false);
            self.jumps.push(jump);
            self.add(jump.source + 1, left)?;
            self.jumps.pop();
            (self.free[ends[0]], self.free[ends[1]]) = (true, true);
        }
        ControlFlow::Continue(())
    }
}
