//! Kernels that look moves up in memory, for the portable kernel and for tables that do not fit in
//! the vector registers.

use super::dice::DiceFormat;
use super::encoding::{MIN_FINISHED_BYTE, StateEncoding};
use super::lanes::{PassKernel, RollKernel, Tile, WORD, row_prefixes};
use super::stages::Stages;
use super::swar::{map_lanes, movemask};
use crate::model::table::{FINISHED, Table};

/// The bit of an entry that means "roll again". A code has at most three bytes.
const AGAIN_BIT: u32 = 24;

/// A vector load stalls on recent narrow stores (store forwarding fails), so each loop covers
/// several words before the next loop reads them.
const WORDS_PER_CHUNK: usize = 8;

/// The encoding must be [`StateEncoding::sequential`], with one or two planes.
pub fn pass_kernel(
    table: &Table,
    format: &DiceFormat,
    encoding: &StateEncoding,
) -> Box<dyn PassKernel> {
    debug_assert!(encoding.ends.finished == MIN_FINISHED_BYTE && encoding.ends.planes <= 2);
    if encoding.ends.planes == 1 {
        Box::new(PassTable::<1>::new(table, format, encoding))
    } else {
        Box::new(PassTable::<2>::new(table, format, encoding))
    }
}

pub fn roll_kernel(
    stages: &Stages<'_>,
    stage: usize,
    encoding: &StateEncoding,
) -> Box<dyn RollKernel> {
    match encoding.ends.planes {
        1 => Box::new(NarrowRollTable::new(stages, stage, encoding)),
        2 => Box::new(WideRollTable::<2>::new(stages, stage, encoding)),
        _ => Box::new(WideRollTable::<3>::new(stages, stage, encoding)),
    }
}

/// A table in which one look-up plays all the dice of a byte.
struct PassTable<const PLANES: usize> {
    /// The next code, indexed by code and dice byte. The length is a power of two, so a mask keeps
    /// spare lanes in bounds.
    next: Vec<[[u8; PLANES]; 256]>,
    turns: usize,
}

impl<const PLANES: usize> PassTable<PLANES> {
    fn new(table: &Table, format: &DiceFormat, encoding: &StateEncoding) -> Self {
        let bytes = |code: u32| std::array::from_fn(|plane| code.to_le_bytes()[plane]);
        // `7 >> turn << turn` sets bits `turn..3`: the turns by which the token has finished.
        let finished_from = |turn: usize| bytes(u32::from(MIN_FINISHED_BYTE) | (7 >> turn << turn));
        let mut next = vec![[[0; PLANES]; 256]; encoding.code_limit().max(256).next_power_of_two()];
        next[MIN_FINISHED_BYTE.into()..256].fill([finished_from(0); 256]);
        // Built from the last turn back: a row for n turns concatenates rows for n − 1 turns.
        let mut width = format.copies;
        let mut later: Vec<[u8; PLANES]> = Vec::with_capacity(table.states() * width);
        for state in 0..table.states() as u32 {
            later.extend(std::iter::repeat_n(bytes(encoding.encode(state)), width));
        }
        for turn in (0..format.per_byte).rev() {
            let wider = width * format.faces.len();
            let mut rows = vec![[0; PLANES]; if turn > 0 { table.states() * wider } else { 0 }];
            for &state in table.reachable() {
                let row = if turn > 0 {
                    &mut rows[state as usize * wider..]
                } else {
                    &mut next[encoding.encode(state) as usize][..]
                };
                for (part, face) in row.chunks_exact_mut(width).zip(&format.faces) {
                    match table.moves(state)[*face].to() {
                        FINISHED => part.fill(finished_from(turn)),
                        to => part.copy_from_slice(&later[to as usize * width..][..width]),
                    }
                }
            }
            (later, width) = (rows, wider);
        }
        Self { next, turns: format.per_byte }
    }
}

impl<const PLANES: usize> PassKernel for PassTable<PLANES> {
    fn play(&self, tokens: &mut [u8], dice: &[u8], finished: &mut [u64], _: &mut Tile) {
        let (dice, next) = (dice.as_chunks::<WORD>().0, &self.next[..]);
        let mut planes: [_; PLANES] = row_prefixes(tokens.as_chunks_mut().0, dice.len());
        let mask = next.len() - 1;
        for (word, bytes) in dice.iter().enumerate() {
            if let [plane] = &mut planes[..] {
                let next = &next[..256];
                for (token, byte) in plane[word].iter_mut().zip(bytes) {
                    *token = next[usize::from(*token)][usize::from(*byte)][0];
                }
            } else if let [low, high] = &mut planes[..] {
                let (mut codes, next) = ([0; WORD], &next[..=mask]);
                join_bytes(&low[word], &high[word], &mut codes);
                for (code, byte) in codes.iter_mut().zip(bytes) {
                    let entry = next[usize::from(*code) & mask][usize::from(*byte)];
                    *code = u16::from_le_bytes([entry[0], entry[PLANES - 1]]);
                }
                (low[word], high[word]) = split_bytes(&codes);
            }
            let flags = map_lanes(&planes[0][word], |byte| byte.saturating_sub(MIN_FINISHED_BYTE));
            for turn in 0..self.turns {
                finished[turn * dice.len() + word] = movemask(&flags, turn);
            }
        }
    }
}

/// A table for one-byte codes, where a face and a code form a cheap 16-bit index.
struct NarrowRollTable {
    /// The next code in the low byte, and whether the turn continues in the high byte.
    next: Vec<u16>,
    has_extra_rolls: bool,
}

impl NarrowRollTable {
    fn new(stages: &Stages<'_>, stage: usize, encoding: &StateEncoding) -> Self {
        // Every `u16` is a valid index, which removes the bounds check.
        let mut next: Vec<u16> = vec![0; 1 << 16];
        for (short, long) in next.iter_mut().zip(roll_entries(stages, stage, encoding, 8)) {
            *short = (long | long >> (AGAIN_BIT - 8)) as u16;
        }
        Self { next, has_extra_rolls: stages.table.has_extra_rolls() }
    }
}

impl RollKernel for NarrowRollTable {
    fn play(&self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]) {
        let next = &self.next[..1 << 16];
        let tokens = tokens.as_chunks_mut::<WORD>().0.chunks_mut(WORDS_PER_CHUNK);
        let faces = faces.as_chunks::<WORD>().0.chunks(WORDS_PER_CHUNK);
        let mut entries = [[0; WORD]; WORDS_PER_CHUNK];
        for ((tokens, faces), again) in tokens.zip(faces).zip(again.chunks_mut(WORDS_PER_CHUNK)) {
            for ((tokens, faces), entries) in tokens.iter().zip(faces).zip(&mut entries) {
                join_bytes(tokens, faces, entries);
            }
            for entries in &mut entries[..again.len()] {
                for entry in entries {
                    *entry = next[usize::from(*entry)];
                }
            }
            for ((tokens, entries), again) in tokens.iter_mut().zip(&entries).zip(again) {
                let flags;
                (*tokens, flags) = split_bytes(entries);
                if self.has_extra_rolls {
                    *again = movemask(&flags, 0);
                }
            }
        }
    }
}

struct WideRollTable<const PLANES: usize> {
    next: Vec<u32>,
    code_bits: u32,
}

impl<const PLANES: usize> WideRollTable<PLANES> {
    fn new(stages: &Stages<'_>, stage: usize, encoding: &StateEncoding) -> Self {
        let code_bits = encoding.code_limit().next_power_of_two().ilog2();
        Self { next: roll_entries(stages, stage, encoding, code_bits), code_bits }
    }
}

impl<const PLANES: usize> RollKernel for WideRollTable<PLANES> {
    fn play(&self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]) {
        let mut planes: [&mut [[u8; WORD]]; PLANES] =
            row_prefixes(tokens.as_chunks_mut().0, again.len());
        let mask = self.next.len() - 1;
        let next = &self.next[..=mask];
        for (word, (faces, again)) in faces.as_chunks::<WORD>().0.iter().zip(again).enumerate() {
            let mut entries = map_lanes(faces, |face| u32::from(face) << self.code_bits);
            for (index, plane) in planes.iter().enumerate() {
                for (entry, byte) in entries.iter_mut().zip(&plane[word]) {
                    *entry |= u32::from(*byte) << (8 * index);
                }
            }
            for entry in &mut entries {
                *entry = next[*entry as usize & mask];
            }
            for (index, plane) in planes.iter_mut().enumerate() {
                plane[word] = map_lanes(&entries, |entry| (entry >> (8 * index)) as u8);
            }
            *again = movemask(&map_lanes(&entries, |entry| (entry >> AGAIN_BIT) as u8), 0);
        }
    }
}

/// The next code and [`AGAIN_BIT`], indexed by face and code. The length is a power of two, so a
/// mask keeps spare lanes in bounds.
fn roll_entries(
    stages: &Stages<'_>,
    stage: usize,
    encoding: &StateEncoding,
    code_bits: u32,
) -> Vec<u32> {
    let faces = stages.table.faces().len();
    let mut next: Vec<u32> =
        vec![encoding.encode(FINISHED); faces.next_power_of_two() << code_bits];
    for &state in stages.states() {
        for face in 0..faces {
            let step = stages.next(stage, state, face);
            next[face << code_bits | encoding.encode(state) as usize] =
                encoding.encode(step.to()) | u32::from(step.is_again()) << AGAIN_BIT;
        }
    }
    next
}

#[inline(always)]
fn join_bytes(low: &[u8; WORD], high: &[u8; WORD], pairs: &mut [u16; WORD]) {
    for lane in 0..WORD {
        pairs[lane] = u16::from(low[lane]) | u16::from(high[lane]) << 8;
    }
    // An optimisation barrier, as in `split_bytes`.
    std::hint::black_box(pairs);
}

#[inline(always)]
fn split_bytes(pairs: &[u16; WORD]) -> ([u8; WORD], [u8; WORD]) {
    // The barrier stops the compiler from fusing this vector loop with the scalar look-ups.
    let pairs = std::hint::black_box(pairs);
    (map_lanes(pairs, |pair| pair as u8), map_lanes(pairs, |pair| (pair >> 8) as u8))
}
