//! The set of boards that a search may choose from, with its random boards and neighbourhood moves.

use std::ops::{Range, RangeInclusive};

use crate::base::random::{RandomStream, shuffle, uniform_below};
use crate::design::layout::Layout;
use crate::games::snakes::board::Jump;

/// The maximum attempts at rejection sampling for a move or a board. A jump gets more, the more
/// squares are taken.
const MAX_REJECTION_TRIES: u32 = 200;

/// How many jumps a board has.
#[derive(Clone, Debug)]
pub enum JumpCount {
    PerKind {
        snakes: u32,
        ladders: u32,
    },
    Total(u32),
    /// The sorted jumps of `original`, with at most `max_edits` of them moved, added or removed.
    Edits {
        original: Vec<Jump>,
        max_edits: u32,
    },
}

#[derive(Clone, Debug)]
pub struct SearchSpace {
    pub jump_count: JumpCount,
    /// The squares on which a new jump may start or end. It shares neither end with another jump.
    pub ends: Range<u32>,
    pub lengths: RangeInclusive<u32>,
    /// For each square of the board, whether no snake may begin there.
    pub no_snakes: Vec<bool>,
    pub no_ladders: Vec<bool>,
    /// The layout rules steer the proposals, but exclude no board: the requirements come first.
    pub layout: Option<Layout>,
}

pub fn random_index(rng: &mut RandomStream, count: usize) -> usize {
    uniform_below(rng, count as u64) as usize
}

impl SearchSpace {
    /// For a search that edits a board, the jumps that `jumps` lacks and those that it adds.
    pub fn changes(&self, jumps: &[Jump]) -> Option<[Vec<Jump>; 2]> {
        let JumpCount::Edits { original, .. } = &self.jump_count else { return None };
        let only_in = |these: &[Jump], those: &[Jump]| -> Vec<Jump> {
            these.iter().copied().filter(|jump| !those.contains(jump)).collect()
        };
        Some([only_in(original, jumps), only_in(jumps, original)])
    }

    /// The jumps of the board that is being edited. Empty in any other search.
    pub fn original(&self) -> &[Jump] {
        match &self.jump_count {
            JumpCount::Edits { original, .. } => original,
            _ => &[],
        }
    }

    pub fn is_original(&self, jump: Jump) -> bool {
        self.original().binary_search(&jump).is_ok()
    }

    pub fn has_fixed_kinds(&self) -> bool {
        matches!(self.jump_count, JumpCount::PerKind { .. })
    }

    /// Whether the jump satisfies the limits on its length and its starting square.
    pub fn allows_jump(&self, jump: Jump) -> bool {
        let barred = if jump.is_snake() { &self.no_snakes } else { &self.no_ladders };
        self.lengths.contains(&jump.source.abs_diff(jump.target)) && !barred[jump.source as usize]
    }

    /// For each square, whether a jump that is added to `jumps` may start or end there.
    pub fn free_squares(&self, jumps: &[Jump]) -> Vec<bool> {
        let mut free = vec![false; self.no_snakes.len()];
        free[self.ends.start as usize..self.ends.end as usize].fill(true);
        for jump in jumps {
            free[jump.source as usize] = false;
            free[jump.target as usize] = false;
        }
        free
    }

    /// The allowed targets of a snake or a ladder from `source`, ignoring other jumps.
    pub fn target_range(&self, source: u32, is_snake: bool) -> Range<u32> {
        let (min_length, max_length) = (*self.lengths.start(), *self.lengths.end());
        let barred = if is_snake { &self.no_snakes } else { &self.no_ladders };
        if barred[source as usize] {
            0..0
        } else if is_snake {
            source.saturating_sub(max_length).max(self.ends.start)
                ..(source + 1).saturating_sub(min_length)
        } else {
            source + min_length..(source + max_length + 1).min(self.ends.end)
        }
    }

    pub fn contains(&self, jumps: &[Jump]) -> bool {
        let added = jumps.iter().filter(|jump| !self.is_original(**jump)).count();
        let snakes_here = jumps.iter().filter(|jump| jump.is_snake()).count();
        let has_right_count = match self.jump_count {
            JumpCount::PerKind { snakes, ladders } => {
                snakes_here == snakes as usize && added == (snakes + ladders) as usize
            }
            JumpCount::Total(count) => added == count as usize,
            JumpCount::Edits { ref original, max_edits } => {
                // A jump that is moved is one removed and one added, and counts once.
                added.max(original.len().saturating_sub(jumps.len() - added)) <= max_edits as usize
            }
        };
        if !has_right_count {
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
        jumps.iter().all(|jump| self.allows_jump(*jump)) && !(0..kept.len()).any(is_repeated)
    }

    /// Returns a random board or, when editing, the original without its disallowed jumps. Returns
    /// `None` if none was found, which is rare unless the space is empty.
    pub fn random_board(&self, rng: &mut RandomStream) -> Option<Vec<Jump>> {
        let mut kinds: Vec<Option<bool>> = match self.jump_count {
            JumpCount::PerKind { snakes, ladders } => {
                (0..snakes + ladders).map(|index| Some(index < snakes)).collect()
            }
            JumpCount::Total(count) => vec![None; count as usize],
            JumpCount::Edits { ref original, .. } => {
                let kept: Vec<Jump> =
                    original.iter().copied().filter(|jump| self.allows_jump(*jump)).collect();
                return self.contains(&kept).then_some(kept);
            }
        };
        if self.layout.is_some() {
            // The first jumps have the most room, so the two kinds must take turns at random.
            shuffle(rng, &mut kinds);
        }
        let jumps = (0..MAX_REJECTION_TRIES).find_map(|_| self.place_jumps(&kinds, rng))?;
        Some(self.tidy(jumps, rng))
    }

    /// Places a random jump for each entry of `kinds`: `Some(true)` is a snake, `Some(false)` is a
    /// ladder, and `None` is either.
    fn place_jumps(&self, kinds: &[Option<bool>], rng: &mut RandomStream) -> Option<Vec<Jump>> {
        let mut free = self.free_squares(&[]);
        let mut jumps: Vec<Jump> = Vec::new();
        for kind in kinds {
            let jump =
                (0..MAX_REJECTION_TRIES + 20 * self.ends.len() as u32).find_map(|attempt| {
                    let jump = self.random_jump(*kind, rng)?;
                    let layout = self.layout.as_ref().filter(|_| attempt < MAX_REJECTION_TRIES);
                    let is_free = free[jump.source as usize] && free[jump.target as usize];
                    (is_free && layout.is_none_or(|layout| layout.is_clear(jump, &jumps)))
                        .then_some(jump)
                })?;
            free[jump.source as usize] = false;
            free[jump.target as usize] = false;
            jumps.push(jump);
        }
        jumps.sort_unstable();
        Some(jumps)
    }

    fn random_square(&self, rng: &mut RandomStream) -> u32 {
        self.ends.start + random_index(rng, self.ends.len().max(1)) as u32
    }

    fn random_jump(&self, kind: Option<bool>, rng: &mut RandomStream) -> Option<Jump> {
        let is_snake = kind.unwrap_or_else(|| random_index(rng, 2) == 0);
        let source = self.random_square(rng);
        let targets = self.target_range(source, is_snake);
        if targets.is_empty() {
            return None;
        }
        // One proposal in eight has any shape, since the limits or the requirements may need it.
        if let Some(layout) = &self.layout
            && random_index(rng, 8) > 0
        {
            let target =
                layout.random_target(source, is_snake, rng).filter(|it| targets.contains(it))?;
            return Some(Jump { source, target });
        }
        Some(Jump { source, target: targets.start + random_index(rng, targets.len()) as u32 })
    }

    /// Returns a random neighbouring board, or the same board if no valid move was found.
    pub fn neighbour(&self, jumps: &[Jump], rng: &mut RandomStream) -> Vec<Jump> {
        let mut changed: Vec<Jump> = Vec::with_capacity(jumps.len() + 2);
        for _ in 0..MAX_REJECTION_TRIES {
            changed.clear();
            changed.extend(jumps);
            self.mutate(&mut changed, rng);
            changed.sort_unstable();
            if changed != jumps && self.contains(&changed) {
                return changed;
            }
        }
        jumps.to_vec()
    }

    /// Applies one random move, which may violate the limits.
    fn mutate(&self, jumps: &mut Vec<Jump>, rng: &mut RandomStream) {
        if matches!(self.jump_count, JumpCount::Edits { .. }) {
            if random_index(rng, 4) == 0 {
                self.undo_edit(jumps, rng);
            }
            match random_index(rng, 8) {
                0 => return jumps.extend(self.random_jump(None, rng)),
                1 if !jumps.is_empty() => {
                    jumps.swap_remove(random_index(rng, jumps.len()));
                    return;
                }
                _ => {}
            }
        }
        if jumps.is_empty() {
            return;
        }
        let (index, other) = (random_index(rng, jumps.len()), random_index(rng, jumps.len()));
        let old = jumps[index];
        let step = [-3, -2, -1, -1, 1, 1, 2, 3][random_index(rng, 8)];
        let nudged = |square: u32| square.saturating_add_signed(step);
        match random_index(rng, 10) {
            0 | 1 => jumps[index].source = nudged(old.source),
            2 | 3 => jumps[index].target = nudged(old.target),
            4 => jumps[index] = Jump { source: nudged(old.source), target: nudged(old.target) },
            5 => jumps[index].source = self.random_square(rng),
            6 => jumps[index].target = self.random_square(rng),
            7 => (jumps[index].target, jumps[other].target) = (jumps[other].target, old.target),
            _ => {
                let kind = self.has_fixed_kinds().then_some(old.is_snake());
                jumps[index] = self.random_jump(kind, rng).unwrap_or(old);
            }
        }
    }

    /// Removes an added jump and restores a removed one, which frees an edit for use elsewhere.
    fn undo_edit(&self, jumps: &mut Vec<Jump>, rng: &mut RandomStream) {
        let added: Vec<usize> =
            (0..jumps.len()).filter(|index| !self.is_original(jumps[*index])).collect();
        if !added.is_empty() {
            jumps.swap_remove(added[random_index(rng, added.len())]);
        }
        let removed: Vec<Jump> =
            self.original().iter().copied().filter(|jump| !jumps.contains(jump)).collect();
        if !removed.is_empty() {
            jumps.push(removed[random_index(rng, removed.len())]);
        }
    }
}
