//! Fits a table's rows into byte look-up tables that vector registers can hold.
//!
//! Both layouts play a roll as `land[token + step]`. Overshooting rolls land at or beyond a fixed
//! boundary, so one comparison keeps those tokens where they are.

use super::encoding::StateEncoding;
use super::rows::{AGAIN_FLAG, Rows};
use super::stages::Stages;
use crate::model::table::FINISHED;

pub type ByteTable = [u8; 256];

/// The number of positions in a page.
pub const PAGE: usize = 64;

/// Page numbers have four bits, and the highest stands for the finish.
pub const FINISH_PAGE: u8 = 15;

pub const FINISHED_BYTE: u8 = 255;

/// The limit on rotations tried in the backtracking search.
const MAX_TRIES: u32 = 20_000;

pub struct Layout {
    pub lookups: Lookups,
    pub encoding: StateEncoding,
    /// Each face's step.
    pub steps: Vec<u8>,
    /// Whether each face earns another roll, subject to the exceptions below.
    pub rolls_again: Vec<bool>,
    /// Whether the faces that earn another roll leave the token where it is.
    pub again_faces_stay: bool,
    /// A token whose first byte is at most this rolls again after any face.
    pub last_always_again: Option<u8>,
    /// Any other token whose first byte is at most this never rolls again.
    pub last_never_again: Option<u8>,
}

#[expect(clippy::large_enum_variant, reason = "one is made for a job, and taken apart at once")]
pub enum Lookups {
    /// A token is one byte, and every landing is looked up. The landings in use are `first..128`,
    /// or `0..255` if `first` is `None`.
    Dense { land: ByteTable, first: Option<usize> },
    /// A token is a page and a column. Few squares have a jump, so the pages' jumps are rotated
    /// until they interlock in one table (row displacement: Tarjan and Yao, "Storing a sparse
    /// table", *Communications of the ACM* 22(11), 1979).
    Paged {
        /// The table size: 64, 128 or 256. With 64, `back_offset` is 0.
        slots: usize,
        /// Subtracted from every step, to allow backward moves.
        back_offset: u8,
        rotation: ByteTable,
        /// For each slot, the jump's source page (high four bits) and target page (low four bits).
        pages: ByteTable,
        columns: ByteTable,
    },
}

impl Layout {
    /// Returns the fastest layout that holds the first stage, if any does.
    pub fn fit(stages: &Stages<'_>) -> Option<Self> {
        let overlapping = Rows::overlapping(stages);
        let disjoint = Rows::disjoint(stages);
        let shortest = overlapping.iter().chain(&disjoint).min_by_key(|rows| rows.entries())?;
        let paged = |slots: usize| Self::paged(stages, overlapping.as_ref()?, slots);
        Self::dense(stages, shortest, 128)
            .or_else(|| paged(64))
            .or_else(|| Self::dense(stages, shortest, 255))
            .or_else(|| paged(128))
            .or_else(|| paged(256))
    }

    fn dense(stages: &Stages<'_>, rows: &Rows, end: usize) -> Option<Self> {
        let first = end.checked_sub(rows.entries())?;
        let [always_again, never_again, _] = rows.zones.each_ref().map(|zone| zone.land.len());
        let offsets = [first, first + always_again, first + always_again + never_again];
        let positions = NodePositions::new(rows, offsets, FINISHED_BYTE.into());
        let mut land: ByteTable = [0; 256];
        for (zone, offset) in rows.zones.iter().zip(offsets) {
            for (entry, node) in land[offset..].iter_mut().zip(&zone.land) {
                *entry = node.map_or(0, |node| positions.position_of(node) as u8);
            }
        }
        let lookups = Lookups::Dense { land, first: (end == 128).then_some(first) };
        Some(positions.layout(stages, lookups, rows.steps.clone(), 1, |position| position as u32))
    }

    /// Stores only the jumps. Any other entry leads to its own index plus `rows.step_offset`.
    fn paged(stages: &Stages<'_>, rows: &Rows, slots: usize) -> Option<Self> {
        let (back_offset, forward_offset) =
            ((-rows.step_offset).max(0) as usize, rows.step_offset.max(0) as usize);
        if (back_offset > 0 && slots == 64)
            || back_offset.max(usize::from(*rows.steps.iter().max()?) + forward_offset) >= PAGE
        {
            return None;
        }
        // Each zone begins on a new page, so a token's page determines its zone.
        let end = usize::from(FINISH_PAGE) * PAGE;
        let (mut offsets, mut free) = ([0; 3], 0);
        for (offset, zone) in offsets.iter_mut().zip(&rows.zones[..2]) {
            *offset = free + back_offset;
            if !zone.land.is_empty() {
                free = (*offset + zone.land.len() + forward_offset).next_multiple_of(PAGE);
            }
        }
        let last = &rows.zones[2];
        offsets[2] = (end + back_offset).checked_sub(last.land.len() + forward_offset)?;
        if offsets[2] < free + back_offset
            || last.nodes.iter().any(|(_, at)| offsets[2] + at >= end)
        {
            return None;
        }
        // A finished token is `back_offset` into its page, so no step moves it out.
        let positions = NodePositions::new(rows, offsets, end + back_offset);

        let mut jumps: Vec<(usize, usize)> = Vec::new();
        for (zone, offset) in rows.zones.iter().zip(offsets) {
            for (landing, node) in (offset + forward_offset - back_offset..).zip(&zone.land) {
                if let Some(node) = *node
                    && positions.position_of(node) != landing
                {
                    jumps.push((landing, positions.position_of(node)));
                }
            }
        }
        let rotation = find_rotations(&jumps, slots)?;
        let (mut pages, mut columns): (ByteTable, ByteTable) = ([FINISH_PAGE << 4; 256], [0; 256]);
        for (from, to) in jumps {
            let slot = (from % PAGE + usize::from(rotation[from / PAGE])) % slots;
            pages[slot] = (((from / PAGE) << 4) | (to / PAGE)) as u8;
            columns[slot] = (to % PAGE) as u8;
        }
        let lookups =
            Lookups::Paged { slots, back_offset: back_offset as u8, rotation, pages, columns };
        let steps = rows.steps.iter().map(|step| step + forward_offset as u8).collect();
        let code = |position: usize| ((position / PAGE) | ((position % PAGE) << 8)) as u32;
        Some(positions.layout(stages, lookups, steps, 2, code))
    }
}

/// The position of each node, once the zones are placed at their offsets.
struct NodePositions<'a> {
    rows: &'a Rows,
    offsets: [usize; 3],
    /// Sorted (node, position) pairs.
    positions: Vec<(u32, usize)>,
    finish: usize,
}

impl<'a> NodePositions<'a> {
    fn new(rows: &'a Rows, offsets: [usize; 3], finish: usize) -> Self {
        let mut positions: Vec<(u32, usize)> = vec![(FINISHED, finish)];
        for (zone, offset) in rows.zones.iter().zip(offsets) {
            positions.extend(zone.nodes.iter().map(|(node, position)| (*node, offset + position)));
        }
        positions.sort();
        Self { rows, offsets, positions, finish }
    }

    fn position_of(&self, node: u32) -> usize {
        self.positions[self.positions.partition_point(|(other, _)| *other < node)].1
    }

    fn layout(
        &self,
        stages: &Stages<'_>,
        lookups: Lookups,
        steps: Vec<u8>,
        planes: usize,
        code: impl Fn(usize) -> u32,
    ) -> Layout {
        // In reverse order, a state's node without `AGAIN_FLAG` comes last and so is canonical.
        let mut pairs: Vec<(u32, u32)> = Vec::with_capacity(self.positions.len());
        for &(node, position) in self.positions.iter().rev().skip(1) {
            pairs.push((node % AGAIN_FLAG, code(position)));
        }
        let last_of = |zone: usize| {
            let (_, position) = self.rows.zones[zone].nodes.last()?;
            Some(code(self.offsets[zone] + position) as u8)
        };
        Layout {
            lookups,
            encoding: StateEncoding::new(&pairs, stages.table.start(), code(self.finish), planes),
            steps,
            rolls_again: self.rows.rolls_again.clone(),
            again_faces_stay: stages.streak_face().is_some(),
            last_always_again: last_of(0),
            last_never_again: last_of(1),
        }
    }
}

/// Finds a rotation for each page such that no two jumps share a slot, by backtracking with the
/// fullest pages first.
fn find_rotations(jumps: &[(usize, usize)], slots: usize) -> Option<ByteTable> {
    if jumps.len() > slots {
        return None;
    }
    let mut pages: Vec<&[(usize, usize)]> =
        jumps.chunk_by(|a, b| a.0 / PAGE == b.0 / PAGE).collect();
    pages.sort_by_key(|jumps| std::cmp::Reverse(jumps.len()));
    let mut search = RotationSearch { slots, taken: [false; 256], rotation: [0; 256], tries: 0 };
    search.assign(&pages).then_some(search.rotation)
}

struct RotationSearch {
    slots: usize,
    taken: [bool; 256],
    rotation: ByteTable,
    tries: u32,
}

impl RotationSearch {
    fn assign(&mut self, pages: &[&[(usize, usize)]]) -> bool {
        let Some((jumps, rest)) = pages.split_first() else { return true };
        let last_slot = self.slots - 1;
        for shift in 0..self.slots {
            self.tries += 1;
            if self.tries >= MAX_TRIES {
                return false;
            }
            let slots = jumps.iter().map(|(from, _)| (from % PAGE + shift) & last_slot);
            if slots.clone().any(|slot| self.taken[slot]) {
                continue;
            }
            self.rotation[jumps[0].0 / PAGE] = shift as u8;
            for slot in slots.clone() {
                self.taken[slot] = true;
            }
            if self.assign(rest) {
                return true;
            }
            for slot in slots {
                self.taken[slot] = false;
            }
        }
        false
    }
}
