//! Tables in memory, for the portable kernel and for whatever does not fit the registers.

use super::coding::{Coding, FINISHED_FROM};
use super::dice::DiceFormat;
use super::eights::{each, gather_bit};
use super::lanes::{PlayPass, PlayRoll, Tile, WORD, start_of_each_row};
use super::stages::Stages;
use crate::model::table::{FINISHED, Table};

/// Set in an entry whose turn goes on. A code has at most three bytes.
const AGAIN_BIT: u32 = 24;

/// A vector cannot be loaded from small stores that are still under way, so each loop covers a few
/// words before the next reads them.
const WORDS_AT_ONCE: usize = 8;

/// The coding must be a counted one, of one or two planes.
pub fn passes(table: &Table, format: &DiceFormat, coding: &Coding) -> Box<dyn PlayPass> {
    debug_assert!(coding.ends.finished == FINISHED_FROM && coding.ends.planes <= 2);
    if coding.ends.planes == 1 {
        Box::new(ListedPasses::<1>::new(table, format, coding))
    } else {
        Box::new(ListedPasses::<2>::new(table, format, coding))
    }
}

pub fn rolls(stages: &Stages<'_>, stage: usize, coding: &Coding) -> Box<dyn PlayRoll> {
    match coding.ends.planes {
        1 => Box::new(ShortRolls::new(stages, stage, coding)),
        2 => Box::new(LongRolls::<2>::new(stages, stage, coding)),
        _ => Box::new(LongRolls::<3>::new(stages, stage, coding)),
    }
}

/// One look-up plays all the dice of a byte.
struct ListedPasses<const PLANES: usize> {
    /// By code and byte of dice. The length is a power of two, so a mask keeps the spare lanes inside.
    next: Vec<[[u8; PLANES]; 256]>,
    turns: usize,
}

impl<const PLANES: usize> ListedPasses<PLANES> {
    fn new(table: &Table, format: &DiceFormat, coding: &Coding) -> Self {
        let bytes = |code: u32| std::array::from_fn(|plane| code.to_le_bytes()[plane]);
        let finished_from = |turn: usize| bytes(u32::from(FINISHED_FROM) | (7 >> turn << turn));
        let mut next = vec![[[0; PLANES]; 256]; coding.limit().max(256).next_power_of_two()];
        next[FINISHED_FROM.into()..256].fill([finished_from(0); 256]);
        // From the last turn back: a row for n turns is one row for n − 1 turns after another.
        let mut width = format.copies;
        let mut later: Vec<[u8; PLANES]> = Vec::with_capacity(table.states() * width);
        for state in 0..table.states() as u32 {
            later.extend(std::iter::repeat_n(bytes(coding.code(state)), width));
        }
        for turn in (0..format.per_byte).rev() {
            let wider = width * format.faces.len();
            let mut rows = vec![[0; PLANES]; if turn > 0 { table.states() * wider } else { 0 }];
            for &state in table.reachable() {
                let row = if turn > 0 {
                    &mut rows[state as usize * wider..]
                } else {
                    &mut next[coding.code(state) as usize][..]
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

impl<const PLANES: usize> PlayPass for ListedPasses<PLANES> {
    fn play(&self, tokens: &mut [u8], dice: &[u8], finished: &mut [u64], _: &mut Tile) {
        let (dice, next) = (dice.as_chunks::<WORD>().0, &self.next[..]);
        let mut planes: [_; PLANES] = start_of_each_row(tokens.as_chunks_mut().0, dice.len());
        let mask = next.len() - 1;
        for (word, bytes) in dice.iter().enumerate() {
            if let [plane] = &mut planes[..] {
                let next = &next[..256];
                for (token, byte) in plane[word].iter_mut().zip(bytes) {
                    *token = next[usize::from(*token)][usize::from(*byte)][0];
                }
            } else if let [low, high] = &mut planes[..] {
                let (mut codes, next) = ([0; WORD], &next[..=mask]);
                pair(&low[word], &high[word], &mut codes);
                for (code, byte) in codes.iter_mut().zip(bytes) {
                    let entry = next[usize::from(*code) & mask][usize::from(*byte)];
                    *code = u16::from_le_bytes([entry[0], entry[PLANES - 1]]);
                }
                (low[word], high[word]) = parted(&codes);
            }
            let flags = each(&planes[0][word], |byte| byte.saturating_sub(FINISHED_FROM));
            for turn in 0..self.turns {
                finished[turn * dice.len() + word] = gather_bit(&flags, turn);
            }
        }
    }
}

/// A token of one byte and its face make an index of 16 bits, which is quick to build.
struct ShortRolls {
    /// By face and code: the next code, and in the high byte whether the turn goes on.
    next: Vec<u16>,
    has_extra_rolls: bool,
}

impl ShortRolls {
    fn new(stages: &Stages<'_>, stage: usize, coding: &Coding) -> Self {
        // Every index has an entry, so none needs a check.
        let mut next: Vec<u16> = vec![0; 1 << 16];
        for (short, long) in next.iter_mut().zip(entries(stages, stage, coding, 8)) {
            *short = (long | long >> (AGAIN_BIT - 8)) as u16;
        }
        Self { next, has_extra_rolls: stages.table.has_extra_rolls() }
    }
}

impl PlayRoll for ShortRolls {
    fn play(&self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]) {
        let next = &self.next[..1 << 16];
        let tokens = tokens.as_chunks_mut::<WORD>().0.chunks_mut(WORDS_AT_ONCE);
        let faces = faces.as_chunks::<WORD>().0.chunks(WORDS_AT_ONCE);
        let mut entries = [[0; WORD]; WORDS_AT_ONCE];
        for ((tokens, faces), again) in tokens.zip(faces).zip(again.chunks_mut(WORDS_AT_ONCE)) {
            for ((tokens, faces), entries) in tokens.iter().zip(faces).zip(&mut entries) {
                pair(tokens, faces, entries);
            }
            for entries in &mut entries[..again.len()] {
                for entry in entries {
                    *entry = next[usize::from(*entry)];
                }
            }
            for ((tokens, entries), again) in tokens.iter_mut().zip(&entries).zip(again) {
                let flags;
                (*tokens, flags) = parted(entries);
                if self.has_extra_rolls {
                    *again = gather_bit(&flags, 0);
                }
            }
        }
    }
}

struct LongRolls<const PLANES: usize> {
    next: Vec<u32>,
    code_bits: u32,
}

impl<const PLANES: usize> LongRolls<PLANES> {
    fn new(stages: &Stages<'_>, stage: usize, coding: &Coding) -> Self {
        let code_bits = coding.limit().next_power_of_two().ilog2();
        Self { next: entries(stages, stage, coding, code_bits), code_bits }
    }
}

impl<const PLANES: usize> PlayRoll for LongRolls<PLANES> {
    fn play(&self, tokens: &mut [u8], faces: &[u8], again: &mut [u64]) {
        let mut planes: [&mut [[u8; WORD]]; PLANES] =
            start_of_each_row(tokens.as_chunks_mut().0, again.len());
        let mask = self.next.len() - 1;
        let next = &self.next[..=mask];
        for (word, (faces, again)) in faces.as_chunks::<WORD>().0.iter().zip(again).enumerate() {
            let mut entries = each(faces, |face| u32::from(face) << self.code_bits);
            for (index, plane) in planes.iter().enumerate() {
                for (entry, byte) in entries.iter_mut().zip(&plane[word]) {
                    *entry |= u32::from(*byte) << (8 * index);
                }
            }
            for entry in &mut entries {
                *entry = next[*entry as usize & mask];
            }
            for (index, plane) in planes.iter_mut().enumerate() {
                plane[word] = each(&entries, |entry| (entry >> (8 * index)) as u8);
            }
            *again = gather_bit(&each(&entries, |entry| (entry >> AGAIN_BIT) as u8), 0);
        }
    }
}

/// By face and code: the next code, with [`AGAIN_BIT`]. The length is a power of two, so a mask
/// keeps the spare lanes inside.
fn entries(stages: &Stages<'_>, stage: usize, coding: &Coding, code_bits: u32) -> Vec<u32> {
    let faces = stages.table.faces().len();
    let mut next: Vec<u32> = vec![coding.code(FINISHED); faces.next_power_of_two() << code_bits];
    for &state in stages.states() {
        for face in 0..faces {
            let step = stages.next(stage, state, face);
            next[face << code_bits | coding.code(state) as usize] =
                coding.code(step.to()) | u32::from(step.is_again()) << AGAIN_BIT;
        }
    }
    next
}

#[inline(always)]
fn pair(low: &[u8; WORD], high: &[u8; WORD], pairs: &mut [u16; WORD]) {
    for lane in 0..WORD {
        pairs[lane] = u16::from(low[lane]) | u16::from(high[lane]) << 8;
    }
    // As in `parted`.
    std::hint::black_box(pairs);
}

#[inline(always)]
fn parted(pairs: &[u16; WORD]) -> ([u8; WORD], [u8; WORD]) {
    // The barrier keeps the compiler from merging this into the look-ups, a lane at a time.
    let pairs = std::hint::black_box(pairs);
    (each(pairs, |pair| pair as u8), each(pairs, |pair| (pair >> 8) as u8))
}
