//! The portable kernel: one look-up plays all the dice of a byte.

use super::dice::{DiceFormat, GENERATORS, Generators};
use super::lockstep::{self, Lanes, Tile, WORD};
use crate::model::table::{FINISHED, Table};

pub const NAME: &str = "portable";

/// A token is two bytes. Below this, it has finished, and has a bit for each turn of the last pass
/// after which it had; from here on, it is this plus its state.
const FIRST_STATE: u16 = 8;

pub struct Portable {
    /// By token and byte of dice.
    next: Vec<[u16; 256]>,
    start: u16,
    turns: usize,
    last_byte: u8,
}

impl Portable {
    pub fn new(table: &Table, format: &DiceFormat) -> Self {
        let code = |state: u32| FIRST_STATE + state as u16;
        let finished_from = |turn: usize| ((1u16 << format.per_byte) - 1) >> turn << turn;
        // From the last turn back: a row for n turns is one row for n − 1 turns after another.
        let mut width = format.copies;
        let mut later: Vec<u16> = (0..table.states() as u32)
            .flat_map(|state| std::iter::repeat_n(code(state), width))
            .collect();
        let fill_row = |row: &mut [u16], state: u32, turn: usize, later: &[u16], width: usize| {
            for (part, face) in row.chunks_exact_mut(width).zip(&format.faces) {
                match table.moves(state)[*face].to() {
                    FINISHED => part.fill(finished_from(turn)),
                    to => part.copy_from_slice(&later[to as usize * width..][..width]),
                }
            }
        };
        for turn in (1..format.per_byte).rev() {
            let wider = width * format.faces.len();
            let mut rows: Vec<u16> = vec![0; table.states() * wider];
            for &state in table.reachable() {
                fill_row(&mut rows[state as usize * wider..][..wider], state, turn, &later, width);
            }
            (later, width) = (rows, wider);
        }
        let mut next = vec![[finished_from(0); 256]; usize::from(FIRST_STATE) + table.states()];
        for &state in table.reachable() {
            fill_row(&mut next[usize::from(code(state))], state, 0, &later, width);
        }
        Self {
            next,
            start: code(table.start()),
            turns: format.per_byte,
            last_byte: format.last_byte(),
        }
    }
}

impl Lanes for Portable {
    fn name(&self) -> &'static str {
        NAME
    }

    fn token_bytes(&self) -> usize {
        2
    }

    fn put_on_start(&self, tokens: &mut [u8]) {
        tokens.as_chunks_mut().0.fill(self.start.to_ne_bytes());
    }

    fn fill(&self, generators: &mut Generators, out: &mut [u8], wanted: usize) -> usize {
        let [mut s0, mut s1, mut s2, mut s3]: [[u64; GENERATORS]; 4] = generators
            .map(|bytes| std::array::from_fn(|lane| u64::from_le_bytes(bytes.as_chunks().0[lane])));
        let mut length = 0;
        while length < wanted {
            let mut bytes = [[0u8; 8]; GENERATORS];
            for i in 0..GENERATORS {
                bytes[i] =
                    s0[i].wrapping_add(s3[i]).rotate_left(23).wrapping_add(s0[i]).to_le_bytes();
                let shifted = s1[i] << 17;
                s2[i] ^= s0[i];
                s3[i] ^= s1[i];
                s1[i] ^= s2[i];
                s0[i] ^= s3[i];
                s2[i] ^= shifted;
                s3[i] = s3[i].rotate_left(45);
            }
            // Every byte is written and only the good ones are counted, so there is no branch.
            let (room, mut kept) = (&mut out[length..length + WORD], 0);
            for &byte in bytes.as_flattened() {
                room[kept % WORD] = byte;
                kept += usize::from(byte <= self.last_byte);
            }
            length += kept;
        }
        for (bytes, words) in generators.iter_mut().zip([s0, s1, s2, s3]) {
            bytes.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        }
        length
    }

    fn advance(&self, tokens: &mut [u8], dice: &[u8], finished: &mut [u64], _: &mut Tile) {
        let (dice, next) = (dice.as_chunks::<WORD>().0, &self.next[..]);
        let tokens = tokens.as_chunks_mut::<2>().0.as_chunks_mut::<WORD>().0;
        for (word, (tokens, bytes)) in tokens.iter_mut().zip(dice).enumerate() {
            for (token, byte) in tokens.iter_mut().zip(bytes) {
                *token =
                    next[usize::from(u16::from_ne_bytes(*token))][usize::from(*byte)].to_ne_bytes();
            }
            let flags = finish_flags(tokens);
            for turn in 0..self.turns {
                finished[turn * dice.len() + word] = gather_bit(&flags, turn);
            }
        }
    }

    fn mark_finished(&self, tokens: &[u8], marks: &mut [u64]) {
        for (tokens, marks) in tokens.as_chunks::<2>().0.as_chunks::<WORD>().0.iter().zip(marks) {
            *marks |= gather_bit(&finish_flags(tokens), self.turns - 1);
        }
    }

    fn pack(&self, tokens: &mut [u8], dropped: &[u64]) {
        let tokens = tokens.as_chunks_mut::<2>().0;
        let mut length = 0;
        for (word, dropped) in dropped.iter().enumerate() {
            let source: [[u8; 2]; WORD] = tokens.as_chunks().0[word];
            let (room, mut kept) = (&mut tokens[length..length + WORD], 0);
            for (lane, token) in source.into_iter().enumerate() {
                room[kept % WORD] = token;
                kept += (!dropped >> lane & 1) as usize;
            }
            length += kept;
        }
    }

    fn claim(&self, bits: &[u64], claimed: &mut [u64]) -> u64 {
        lockstep::claim(bits, claimed)
    }
}

#[inline]
fn finish_flags(tokens: &[[u8; 2]; WORD]) -> [u8; WORD] {
    let mut flags = [0; WORD];
    for (flag, token) in flags.iter_mut().zip(tokens) {
        let token = u16::from_ne_bytes(*token);
        *flag = if token < FIRST_STATE { token as u8 } else { 0 };
    }
    flags
}

/// One bit of each byte. The multiplication moves eight such bits side by side into the top byte.
#[inline]
fn gather_bit(flags: &[u8; WORD], bit: usize) -> u64 {
    let gather = |eight: &[u8; 8]| {
        (u64::from_le_bytes(*eight) >> bit & 0x0101_0101_0101_0101)
            .wrapping_mul(0x0102_0408_1020_4080)
            >> 56
    };
    flags
        .as_chunks()
        .0
        .iter()
        .enumerate()
        .fold(0, |bits, (index, eight)| bits | gather(eight) << (8 * index))
}
