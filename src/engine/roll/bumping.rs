//! The `bump` rule in lockstep: a token that is landed on returns to the start. Aliases handle
//! tokens that have different codes but share a location.

use std::collections::HashMap;

use super::encoding::{Alias, StateEncoding};
use super::lanes::{LaneOps, WORD};
use crate::model::table::{FINISHED, Table};

/// A kernel tests every alias on every token. With more aliases, a look-up per token is faster.
const MAX_ALIASES: usize = 32;

pub struct Bumping {
    aliases: Vec<Alias>,
}

impl Bumping {
    /// `states` are those that a token can hold. The first at each location represents the others.
    pub fn new(table: &Table, states: &[u32], encoding: &StateEncoding) -> Self {
        let mut aliases: Vec<Alias> = Vec::new();
        if table.has_shared_locations() {
            // Nobody is bumped on the start, so tokens that wait there are aliased to the finish.
            let mut representatives = HashMap::from([(table.location(table.start()), FINISHED)]);
            for &state in states.iter().filter(|state| **state != table.start()) {
                let representative = *representatives.entry(table.location(state)).or_insert(state);
                if representative != state {
                    aliases.push(
                        [state, representative].map(|state| encoding.encode(state).to_le_bytes()),
                    );
                }
            }
        }
        Self { aliases }
    }

    /// Applies the rule after the turn of `seat`, to the first `words` words of lanes.
    pub fn bump(
        &self,
        table: &Table,
        lanes: &dyn LaneOps,
        encoding: &StateEncoding,
        seats: &mut [&mut [u8]],
        seat: usize,
        words: usize,
    ) {
        let (before, rest) = seats.split_at_mut(seat);
        let (mover, after) = rest.split_at_mut(1);
        for others in before.iter_mut().chain(after) {
            if self.aliases.len() <= MAX_ALIASES {
                lanes.bump(mover[0], others, words, encoding.ends, &self.aliases);
                continue;
            }
            let safe = [FINISHED, table.location(table.start())];
            for lane in 0..words * WORD {
                let location = table.location(encoding.read(mover[0], lane));
                if location == table.location(encoding.read(others, lane))
                    && !safe.contains(&location)
                {
                    encoding.write(others, lane, table.start());
                }
            }
        }
    }
}
