//! Counts short races by their turns and exit, which is faster than converting each to a result.

use super::lanes::{LANES, MAX_BURST, RaceEnd};
use crate::engine::roll::{Kernel, LaneOps, WORD};

const MAX_SLOTS: usize = 2048;

/// Each count is split into parts, so that consecutive increments do not wait for each other.
const PARTS: usize = 4;

pub struct EndCounts {
    pub exits: usize,
    /// Only races with fewer turns are counted.
    turn_limit: u64,
    /// Indexed by the slot, `turns * exits + exit`.
    counts: Vec<[u32; PARTS]>,
    lanes: Box<dyn LaneOps>,
}

impl EndCounts {
    pub fn new(exits: usize) -> Self {
        let turn_limit = MAX_SLOTS / exits.max(1);
        Self {
            exits,
            turn_limit: turn_limit as u64,
            counts: vec![[0; PARTS]; turn_limit * exits],
            lanes: Kernel::current().lanes(),
        }
    }

    /// Counts nothing, for a caller that needs each race's own end.
    pub fn disabled() -> Self {
        Self { turn_limit: 0, ..Self::new(0) }
    }

    /// Returns whether the race is short enough to be counted.
    #[inline]
    pub fn try_add(&mut self, RaceEnd { turns, exit }: RaceEnd) -> bool {
        if turns < self.turn_limit {
            self.counts[turns as usize * self.exits + exit][0] += 1;
        }
        turns < self.turn_limit
    }

    /// Races with fewer turns than this have a code: a byte that holds their slot plus 1.
    pub fn coded_turn_limit(&self) -> u64 {
        self.turn_limit.min(usize::from(u8::MAX).checked_div(self.exits).unwrap_or(0) as u64)
    }

    /// Counts the ends among the codes of a full burst, in which 0 is a draw that ended nothing.
    /// Returns their number.
    pub fn add_codes(&mut self, codes: &[u8]) -> usize {
        const DRAWS: usize = MAX_BURST * LANES;
        let (mut is_end, mut ends) = ([0; DRAWS / WORD], [0; DRAWS + WORD]);
        self.lanes.mark_at_least(codes, 1, &mut is_end);
        self.lanes.gather(codes, &is_end, &mut ends);
        let count = self.lanes.popcount(&is_end);
        let (groups, rest) = ends[..count].as_chunks::<PARTS>();
        let counts = &mut self.counts[..usize::from(u8::MAX)];
        for codes in groups {
            for (part, code) in codes.iter().enumerate() {
                counts[usize::from(code - 1)][part] += 1;
            }
        }
        for code in rest {
            counts[usize::from(code - 1)][0] += 1;
        }
        count
    }

    /// Each end that occurred, with its count.
    pub fn iter(&self) -> impl Iterator<Item = (RaceEnd, u64)> {
        let totals = self.counts.iter().map(|parts| u64::from(parts.iter().sum::<u32>()));
        totals.enumerate().filter(|(_, races)| *races > 0).map(|(slot, races)| {
            (RaceEnd { turns: (slot / self.exits) as u64, exit: slot % self.exits }, races)
        })
    }
}
