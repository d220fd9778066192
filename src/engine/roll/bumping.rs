//! Sending tokens back to the start, where tokens with different codes may share a place.

use std::collections::HashMap;

use super::coding::{Alias, Coding};
use super::lanes::{Lanes, WORD};
use crate::model::table::{FINISHED, Table};

/// A kernel tries every alias on every token. With more, looking each token up is quicker.
const MOST_ALIASES: usize = 32;

pub struct Bumping {
    aliases: Vec<Alias>,
}

impl Bumping {
    /// `states` are those that a token can hold. The first on each place stands for the others.
    pub fn new(table: &Table, states: &[u32], coding: &Coding) -> Self {
        let mut aliases: Vec<Alias> = Vec::new();
        if table.has_shared_places() {
            // Nobody is bumped on the start, so those who wait there pass for finished.
            let mut firsts = HashMap::from([(table.place(table.start()), FINISHED)]);
            for &state in states.iter().filter(|state| **state != table.start()) {
                let first = *firsts.entry(table.place(state)).or_insert(state);
                if first != state {
                    aliases.push([state, first].map(|state| coding.code(state).to_le_bytes()));
                }
            }
        }
        Self { aliases }
    }

    /// After the turn of `seat`, for so many words of lanes.
    pub fn bump(
        &self,
        table: &Table,
        lanes: &dyn Lanes,
        coding: &Coding,
        seats: &mut [&mut [u8]],
        seat: usize,
        words: usize,
    ) {
        let (before, rest) = seats.split_at_mut(seat);
        let (mover, after) = rest.split_at_mut(1);
        for others in before.iter_mut().chain(after) {
            if self.aliases.len() <= MOST_ALIASES {
                lanes.bump(mover[0], others, words, coding.ends, &self.aliases);
                continue;
            }
            let safe = [FINISHED, table.place(table.start())];
            for lane in 0..words * WORD {
                let place = table.place(coding.read(mover[0], lane));
                if place == table.place(coding.read(others, lane)) && !safe.contains(&place) {
                    coding.write(others, lane, table.start());
                }
            }
        }
    }
}
