//! Fits a table of moves into the byte look-ups that vector registers can hold.
//!
//! Both layouts play a turn as `land[token + step]`. The landings past the end, where a roll is
//! wasted, are put at a round number, so that one comparison keeps those tokens where they are.

use super::dice::DiceFormat;
use crate::model::table::{FINISHED, Table};

pub type ByteTable = [u8; 256];

/// Squares to a page, and slots in the table of jumps.
pub const PAGE: usize = 64;

/// Page numbers are four bits, and the page after the last is the finish.
pub const FINISH_PAGE: u8 = 15;

pub const FINISHED_BYTE: u8 = 255;

/// Tries at fitting the pages' jumps together, before giving up.
const MAX_TRIES: u32 = 20_000;

#[expect(clippy::large_enum_variant, reason = "one is made for a job, and taken apart at once")]
pub enum Layout {
    /// A token is one byte, and every landing is looked up. The landings in use are `first..128`,
    /// or `0..255` if `first` is `None`.
    Dense { land: ByteTable, first: Option<usize>, start: u8 },
    /// A token is a page and a column. Few squares have a jump, so the pages' jumps are rotated
    /// until they interlock in one table (row displacement: Tarjan and Yao, 1979).
    Paged {
        rotation: ByteTable,
        /// For each slot: the page whose jump it holds in the high four bits, the target's page in
        /// the low four.
        pages: ByteTable,
        columns: ByteTable,
        start: [u8; 2],
    },
}

/// A table in the form `land[position + step]`, with no negative step.
struct Landings {
    /// `None` for a landing that never occurs; otherwise a position, or `FINISHED`.
    land: Vec<Option<u32>>,
    start: u32,
}

/// The layout, and the step of each outcome of the die. `None` if the table has no vector path.
pub fn fit(table: &Table, format: &DiceFormat) -> Option<(Layout, Vec<u8>)> {
    let least = table.faces().iter().map(|face| face.step).min()?;
    let steps: Vec<u8> = table
        .faces()
        .iter()
        .map(|face| u8::try_from(face.step - least).ok())
        .collect::<Option<_>>()?;
    if format.per_byte < 2 || steps.iter().any(|step| usize::from(*step) >= PAGE) {
        return None;
    }
    let landings = Landings::of(table, &steps)?;
    // A paged token that meets no jump just adds its step, so there the steps are the true ones.
    let widest = steps.iter().max().copied()?;
    let lead =
        u8::try_from(least).ok().filter(|least| usize::from(*least) + usize::from(widest) < PAGE);
    let paged = || lead.and_then(|lead| Some((landings.paged(lead.into())?, lead)));
    let (layout, lead) = match landings.land.len() {
        ..=128 => (landings.dense(128), 0),
        length => paged().or_else(|| (length <= 255).then(|| (landings.dense(255), 0)))?,
    };
    Some((layout, format.faces.iter().map(|face| steps[*face] + lead).collect()))
}

impl Landings {
    fn of(table: &Table, steps: &[u8]) -> Option<Self> {
        let moves = || {
            table.reachable().iter().flat_map(|&state| {
                table.moves(state).iter().zip(steps).map(move |(next, step)| {
                    (state, state as usize + usize::from(*step), next.to())
                })
            })
        };
        let end = 1 + moves()
            .filter(|(state, _, to)| to != state)
            .map(|(_, landing, _)| landing)
            .max()?;
        let mut land: Vec<Option<u32>> = vec![None; end];
        let agrees = moves()
            .all(|(_, landing, to)| landing >= end || *land[landing].get_or_insert(to) == to);
        agrees.then_some(Self { land, start: table.start() })
    }

    fn dense(&self, end: usize) -> Layout {
        let shift = end - self.land.len();
        let code = |position: u32| {
            if position == FINISHED { FINISHED_BYTE } else { (position as usize + shift) as u8 }
        };
        let mut land: ByteTable = [0; 256];
        for (slot, to) in land[shift..].iter_mut().zip(&self.land) {
            *slot = to.map_or(0, code);
        }
        Layout::Dense { land, first: (end == 128).then_some(shift), start: code(self.start) }
    }

    /// A landing without a jump leads to the position `lead` above it.
    fn paged(&self, lead: usize) -> Option<Layout> {
        let end = usize::from(FINISH_PAGE) * PAGE;
        let shift = end.checked_sub(self.land.len() + lead)?;
        let split = |position: usize| [(position / PAGE) as u8, (position % PAGE) as u8];
        let code = |position: u32| {
            if position == FINISHED { split(end) } else { split(position as usize + shift) }
        };
        let mut jumps: Vec<([u8; 2], [u8; 2])> = Vec::new();
        for (landing, to) in self.land.iter().enumerate() {
            jumps.extend(
                to.filter(|to| *to as usize != landing + lead)
                    .map(|to| (split(landing + lead + shift), code(to))),
            );
        }
        let mut masks = [0u64; FINISH_PAGE as usize];
        jumps.iter().for_each(|([page, column], _)| masks[usize::from(*page)] |= 1 << column);
        let rotation = interlock(&masks)?;
        let (mut pages, mut columns): (ByteTable, ByteTable) = ([FINISH_PAGE << 4; 256], [0; 256]);
        for ([page, column], [to_page, to_column]) in jumps {
            let slot = usize::from(column + rotation[usize::from(page)]) % PAGE;
            (pages[slot], columns[slot]) = (page << 4 | to_page, to_column);
        }
        Some(Layout::Paged { rotation, pages, columns, start: code(self.start) })
    }
}

/// A rotation for each mask, such that no two overlap. The fullest go first.
fn interlock(masks: &[u64]) -> Option<ByteTable> {
    fn place(
        pages: &[(usize, u64)],
        taken: u64,
        rotation: &mut ByteTable,
        tries: &mut u32,
    ) -> bool {
        let Some(((page, mask), rest)) = pages.split_first() else { return true };
        (0..PAGE as u8).any(|turn| {
            let slots = mask.rotate_left(turn.into());
            rotation[*page] = turn;
            *tries += 1;
            *tries < MAX_TRIES && slots & taken == 0 && place(rest, taken | slots, rotation, tries)
        })
    }
    let mut pages: Vec<(usize, u64)> =
        masks.iter().copied().enumerate().filter(|(_, mask)| *mask != 0).collect();
    pages.sort_by_key(|(_, mask)| mask.count_zeros());
    let mut rotation: ByteTable = [0; 256];
    place(&pages, 0, &mut rotation, &mut 0).then_some(rotation)
}
