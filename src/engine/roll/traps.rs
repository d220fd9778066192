//! Detects stuck games, in which traps rule out both an end and any new first finisher.

use super::encoding::StateEncoding;
use super::lanes::{WORD, for_each_lane};
use super::swar::{map_lanes, movemask};
use crate::model::table::{FINISHED, Table};

/// `tokens` holds each seat's state. With `bump`, this may search the table, which is slow.
pub fn is_stuck(table: &Table, bump: bool, tokens: &[u32]) -> bool {
    let trapped = tokens.iter().filter(|token| table.is_trapped(**token)).count();
    let finished = tokens.iter().filter(|token| **token == FINISHED).count();
    if !bump || table.is_trapped(table.start()) {
        return trapped == tokens.len() || (trapped > 0 && finished > 0);
    }
    // A trapped token is freed when another bumps it.
    trapped + finished == tokens.len() && (trapped == 1 || !can_meet(table, tokens))
}

fn can_meet(table: &Table, tokens: &[u32]) -> bool {
    let mut claimed = vec![false; table.states()];
    for &token in tokens.iter().filter(|token| **token != FINISHED) {
        let mut locations: Vec<usize> = Vec::new();
        for (state, reaches) in (0..).zip(table.reachable_from(token)) {
            if reaches {
                locations.push(table.location(state) as usize);
            }
        }
        if locations.iter().any(|location| claimed[*location]) {
            return true;
        }
        for location in locations {
            claimed[location] = true;
        }
    }
    false
}

const IS_TRAPPED: usize = 0;
const HAS_FINISHED: usize = 1;

/// Finds the stuck games of a lockstep block.
pub struct TrapDetector {
    /// The [`IS_TRAPPED`] and [`HAS_FINISHED`] bits of each code. The length is a power of two, so
    /// a mask keeps spare lanes in bounds.
    flags: Vec<u8>,
}

impl TrapDetector {
    pub fn new(table: &Table, encoding: &StateEncoding) -> Self {
        let mut flags: Vec<u8> = vec![0; encoding.code_limit().max(256).next_power_of_two()];
        for (code, flags) in (0..).zip(&mut flags) {
            let state = encoding.decode(code);
            *flags = u8::from(table.is_trapped(state)) << IS_TRAPPED
                | u8::from(state == FINISHED) << HAS_FINISHED;
        }
        Self { flags }
    }

    /// Returns a bit for each stuck game whose bit in `done` is clear.
    pub fn stuck_games(
        &self,
        table: &Table,
        bump: bool,
        encoding: &StateEncoding,
        seats: &[&mut [u8]],
        done: &[u64],
    ) -> Vec<u64> {
        let mut stuck: Vec<u64> = Vec::with_capacity(done.len());
        for (word, done) in done.iter().enumerate() {
            let (mut any_trapped, mut any_finished, mut all_inactive) = (0, 0, u64::MAX);
            for tokens in seats {
                let flags = self.flags_of(tokens, encoding.ends.planes, word);
                let [trapped, finished] =
                    [IS_TRAPPED, HAS_FINISHED].map(|bit| movemask(&flags, bit));
                any_trapped |= trapped;
                any_finished |= finished;
                all_inactive &= trapped | finished;
            }
            stuck.push(any_trapped & (all_inactive | any_finished) & !done);
        }
        if bump {
            for_each_lane(stuck.clone(), |lane| {
                let states: Vec<u32> =
                    seats.iter().map(|tokens| encoding.read(tokens, lane)).collect();
                if !is_stuck(table, bump, &states) {
                    stuck[lane / WORD] &= !(1 << (lane % WORD));
                }
            });
        }
        stuck
    }

    fn flags_of(&self, tokens: &[u8], planes: usize, word: usize) -> [u8; WORD] {
        let mut codes = [0u32; WORD];
        for (index, plane) in tokens.chunks_exact(tokens.len() / planes).enumerate() {
            for (code, byte) in codes.iter_mut().zip(&plane.as_chunks::<WORD>().0[word]) {
                *code |= u32::from(*byte) << (8 * index);
            }
        }
        map_lanes(&codes, |code| self.flags[code as usize & (self.flags.len() - 1)])
    }
}
