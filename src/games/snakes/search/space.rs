//! The boards among which the search chooses.

use std::ops::{Range, RangeInclusive};

use crate::base::stream::{Stream, below};
use crate::games::snakes::board::Jump;

/// Blind draws of a jump, a change or a board, before giving up.
const BLIND_DRAWS: u32 = 200;

/// How many jumps a board has.
#[derive(Clone, Debug)]
pub enum Amount {
    Each {
        snakes: u32,
        ladders: u32,
    },
    Together(u32),
    /// These, which are sorted, with at most so many moved, added or removed.
    Changed {
        original: Vec<Jump>,
        most: u32,
    },
}

#[derive(Clone, Debug)]
pub struct Space {
    pub amount: Amount,
    /// Where a new jump may begin and end. It shares neither square with another jump.
    pub ends: Range<u32>,
    pub lengths: RangeInclusive<u32>,
    /// For each square of the board, whether no snake may begin there.
    pub no_snakes: Vec<bool>,
    pub no_ladders: Vec<bool>,
}

pub fn pick(random: &mut Stream, count: usize) -> usize {
    below(random, count as u64) as usize
}

impl Space {
    /// The jumps that the search starts from.
    pub fn original(&self) -> &[Jump] {
        match &self.amount {
            Amount::Changed { original, .. } => original,
            _ => &[],
        }
    }

    pub fn is_original(&self, jump: Jump) -> bool {
        self.original().binary_search(&jump).is_ok()
    }

    pub fn has_fixed_kinds(&self) -> bool {
        matches!(self.amount, Amount::Each { .. })
    }

    /// Whether the jump keeps to the limits on its length and its start.
    pub fn allows(&self, jump: Jump) -> bool {
        let barred = if jump.is_snake() { &self.no_snakes } else { &self.no_ladders };
        self.lengths.contains(&jump.source.abs_diff(jump.target)) && !barred[jump.source as usize]
    }

    /// For each square, whether a jump that is added to these may use it.
    pub fn free_squares(&self, jumps: &[Jump]) -> Vec<bool> {
        let mut free = vec![false; self.no_snakes.len()];
        free[self.ends.start as usize..self.ends.end as usize].fill(true);
        for jump in jumps {
            free[jump.source as usize] = false;
            free[jump.target as usize] = false;
        }
        free
    }

    /// The squares that a jump of the kind may lead to from `source`, were they free.
    pub fn reach(&self, source: u32, is_snake: bool) -> Range<u32> {
        let (least, most) = (*self.lengths.start(), *self.lengths.end());
        let barred = if is_snake { &self.no_snakes } else { &self.no_ladders };
        if barred[source as usize] {
            0..0
        } else if is_snake {
            source.saturating_sub(most).max(self.ends.start)..(source + 1).saturating_sub(least)
        } else {
            source + least..(source + most + 1).min(self.ends.end)
        }
    }

    pub fn admits(&self, jumps: &[Jump]) -> bool {
        let added = jumps.iter().filter(|jump| !self.is_original(**jump)).count();
        let snakes_here = jumps.iter().filter(|jump| jump.is_snake()).count();
        let has_the_amount = match self.amount {
            Amount::Each { snakes, ladders } => {
                snakes_here == snakes as usize && added == (snakes + ladders) as usize
            }
            Amount::Together(count) => added == count as usize,
            Amount::Changed { ref original, most } => {
                // A jump that is moved is one removed and one added, and counts once.
                added.max(original.len().saturating_sub(jumps.len() - added)) <= most as usize
            }
        };
        if !has_the_amount {
            return false;
        }
        let (kept, new): (Vec<Jump>, Vec<Jump>) =
            jumps.iter().partition(|jump| self.is_original(**jump));
        let mut free = self.free_squares(&kept);
        for square in new.iter().flat_map(|jump| [jump.source, jump.target]) {
            if free.get(square as usize) != Some(&true) {
                return false;
            }
            free[square as usize] = false;
        }
        let is_repeated = |index: usize| kept[..index].contains(&kept[index]);
        jumps.iter().all(|jump| self.allows(*jump)) && !(0..kept.len()).any(is_repeated)
    }

    /// A board to start from. `None` if none was found, which is rare if there is one.
    pub fn random_board(&self, random: &mut Stream) -> Option<Vec<Jump>> {
        let kinds: Vec<Option<bool>> = match self.amount {
            Amount::Each { snakes, ladders } => {
                (0..snakes + ladders).map(|index| Some(index < snakes)).collect()
            }
            Amount::Together(count) => vec![None; count as usize],
            Amount::Changed { ref original, .. } => {
                let kept: Vec<Jump> =
                    original.iter().copied().filter(|jump| self.allows(*jump)).collect();
                return self.admits(&kept).then_some(kept);
            }
        };
        (0..BLIND_DRAWS).find_map(|_| self.place(&kinds, random))
    }

    /// A jump of each kind, where `Some(true)` is a snake and `None` is either.
    fn place(&self, kinds: &[Option<bool>], random: &mut Stream) -> Option<Vec<Jump>> {
        let mut free = self.free_squares(&[]);
        let mut jumps: Vec<Jump> = Vec::new();
        for kind in kinds {
            let jump = (0..BLIND_DRAWS + 20 * self.ends.len() as u32).find_map(|_| {
                let jump = self.random_jump(*kind, random)?;
                (free[jump.source as usize] && free[jump.target as usize]).then_some(jump)
            })?;
            free[jump.source as usize] = false;
            free[jump.target as usize] = false;
            jumps.push(jump);
        }
        jumps.sort_unstable();
        Some(jumps)
    }

    fn random_square(&self, random: &mut Stream) -> u32 {
        self.ends.start + pick(random, self.ends.len().max(1)) as u32
    }

    fn random_jump(&self, kind: Option<bool>, random: &mut Stream) -> Option<Jump> {
        let is_snake = kind.unwrap_or_else(|| pick(random, 2) == 0);
        let source = self.random_square(random);
        let reach = self.reach(source, is_snake);
        if reach.is_empty() {
            return None;
        }
        Some(Jump { source, target: reach.start + pick(random, reach.len()) as u32 })
    }

    /// A board that differs a little, or the same board if no change was found.
    pub fn neighbour(&self, jumps: &[Jump], random: &mut Stream) -> Vec<Jump> {
        let mut changed: Vec<Jump> = Vec::with_capacity(jumps.len() + 2);
        for _ in 0..BLIND_DRAWS {
            changed.clear();
            changed.extend(jumps);
            self.change(&mut changed, random);
            changed.sort_unstable();
            if changed != jumps && self.admits(&changed) {
                return changed;
            }
        }
        jumps.to_vec()
    }

    /// Makes one random change, which may break the limits.
    fn change(&self, jumps: &mut Vec<Jump>, random: &mut Stream) {
        if matches!(self.amount, Amount::Changed { .. }) {
            if pick(random, 4) == 0 {
                self.undo_a_change(jumps, random);
            }
            match pick(random, 8) {
                0 => return jumps.extend(self.random_jump(None, random)),
                1 if !jumps.is_empty() => {
                    jumps.swap_remove(pick(random, jumps.len()));
                    return;
                }
                _ => {}
            }
        }
        if jumps.is_empty() {
            return;
        }
        let (index, other) = (pick(random, jumps.len()), pick(random, jumps.len()));
        let old = jumps[index];
        let step = [-3, -2, -1, -1, 1, 1, 2, 3][pick(random, 8)];
        let nudged = |square: u32| square.saturating_add_signed(step);
        match pick(random, 10) {
            0 | 1 => jumps[index].source = nudged(old.source),
            2 | 3 => jumps[index].target = nudged(old.target),
            4 => jumps[index] = Jump { source: nudged(old.source), target: nudged(old.target) },
            5 => jumps[index].source = self.random_square(random),
            6 => jumps[index].target = self.random_square(random),
            7 => (jumps[index].target, jumps[other].target) = (jumps[other].target, old.target),
            _ => {
                let kind = self.has_fixed_kinds().then_some(old.is_snake());
                jumps[index] = self.random_jump(kind, random).unwrap_or(old);
            }
        }
    }

    /// Frees one change, so that it can be spent on another jump.
    fn undo_a_change(&self, jumps: &mut Vec<Jump>, random: &mut Stream) {
        let added: Vec<usize> =
            (0..jumps.len()).filter(|index| !self.is_original(jumps[*index])).collect();
        if !added.is_empty() {
            jumps.swap_remove(added[pick(random, added.len())]);
        }
        let removed: Vec<Jump> =
            self.original().iter().copied().filter(|jump| !jumps.contains(jump)).collect();
        if !removed.is_empty() {
            jumps.push(removed[pick(random, removed.len())]);
        }
    }
}
