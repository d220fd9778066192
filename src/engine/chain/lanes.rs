//! Races of tokens on a chain, played side by side, a burst of draws at a time.
//!
//! Many games last only a few draws, so a mispredicted jump at each one's end would cost more than
//! its play. A lane therefore runs on into its next race, and the ends are found after the burst.

use std::hint::select_unpredictable;

use rand::{Rng, RngExt, SeedableRng};

use super::guide::{GuideTable, Hop};
use crate::base::stream::Stream;

/// Races that are played side by side, so that their look-ups overlap. The dice depend on these two.
pub const LANES: usize = 16;
/// A lane notes its exits in the bits of one word.
pub const LONGEST_BURST: usize = u32::BITS as usize;

/// Each random word serves this many lanes, each with one of its digits in the base of a row's width.
const LANES_PER_WORD: usize = 4;

/// A power of two, and at least the most players.
const QUEUE: usize = 64;

#[derive(Clone, Copy)]
pub struct RaceEnd {
    /// The turns that all its tokens had completed.
    pub turns: u64,
    pub exit: usize,
}

pub struct Races<'a> {
    table: &'a GuideTable,
    tokens: usize,
    /// The first chooses the cells, and the second decides within a cell.
    randoms: [Stream; 2],
    /// Each lane's mover.
    movers: [Hop; LANES],
    /// The turns that each lane's race has completed.
    pub turns: [u64; LANES],
    /// With several tokens: at n, the token that takes a lane's turn n, from its second round on.
    queues: [[Hop; QUEUE]; LANES],
    /// The hops of the last burst.
    trace: [[Hop; LANES]; LONGEST_BURST],
    /// The uses of each effect, if there are counters.
    pub hits: Vec<u64>,
}

impl<'a> Races<'a> {
    pub fn new(table: &'a GuideTable, tokens: usize, mut random: Stream) -> Self {
        debug_assert!((1..=QUEUE).contains(&tokens));
        Self {
            table,
            tokens,
            randoms: [Stream::from_rng(&mut random), Stream::from_rng(&mut random)],
            movers: [table.start; LANES],
            turns: [0; LANES],
            queues: [[table.start; QUEUE]; LANES],
            trace: [[table.start; LANES]; LONGEST_BURST],
            hits: vec![0; if table.effects.is_empty() { 0 } else { table.effect_count }],
        }
    }

    pub fn restart(&mut self, lane: usize) {
        (self.movers[lane], self.turns[lane]) = (self.table.start, 0);
    }

    /// Puts all the lane's tokens in the trap, where they end no race and count nothing.
    pub fn park(&mut self, lane: usize) {
        (self.movers[lane], self.turns[lane]) = (self.table.trapped, self.tokens as u64);
        self.queues[lane].fill(self.table.trapped);
    }

    /// Whether every token of the lane's race is in a trap.
    pub fn is_hopeless(&self, lane: usize) -> bool {
        let (turns, trapped) = (self.turns[lane] as usize, self.table.trapped);
        let mut waiting = (1..self.tokens).map(|ahead| self.queues[lane][(turns + ahead) % QUEUE]);
        turns >= self.tokens
            && self.movers[lane] == trapped
            && waiting.all(|token| token == trapped)
    }

    /// Makes so many draws in each lane. `take` gets the races that ended, with their lanes.
    #[inline]
    pub fn burst(&mut self, draws: usize, mut take: impl FnMut(usize, RaceEnd)) {
        match (self.tokens, self.hits.is_empty()) {
            (1, true) => self.play::<true, false>(draws),
            (1, false) => self.play::<true, true>(draws),
            (_, true) => self.play::<false, false>(draws),
            (_, false) => self.play::<false, true>(draws),
        }
        // For each draw, the turns of the burst up to it; and a bit for each draw that was an exit.
        let mut turns_by: [[u32; LANES]; LONGEST_BURST] = [[0; LANES]; LONGEST_BURST];
        let (mut turns, mut exits) = ([0u32; LANES], [0u32; LANES]);
        for (draw, hops) in self.trace[..draws].iter().enumerate() {
            for (lane, hop) in hops.iter().enumerate() {
                turns[lane] += u32::from(hop.ends_turn());
                exits[lane] |= u32::from(hop.is_exit()) << draw;
            }
            turns_by[draw] = turns;
        }
        for (lane, mut exits) in exits.into_iter().enumerate() {
            let (mut carried, mut counted) = (self.turns[lane], 0);
            while exits != 0 {
                let draw = exits.trailing_zeros() as usize;
                let turns = carried + u64::from(turns_by[draw][lane] - counted);
                take(lane, RaceEnd { turns, exit: self.table.exit_of(self.trace[draw][lane]) });
                (carried, counted) = (0, turns_by[draw][lane]);
                exits &= exits - 1;
            }
            self.turns[lane] = carried + u64::from(turns[lane] - counted);
        }
    }

    #[inline(never)]
    fn play<const SOLO: bool, const COUNTS: bool>(&mut self, draws: usize) {
        let (table, tokens) = (self.table, self.tokens);
        let (cells, width) = (&table.cells[..], u64::from(table.width));
        // Refusing a few words makes all the digits exactly even (N. Brackett-Rozinsky and D. Lemire,
        // "Batched ranged random integer generation", Software: Practice and Experience 55, 2025).
        let batches = width.pow(LANES_PER_WORD as u32);
        let refused = batches.wrapping_neg() % batches;
        let mut turns: [usize; LANES] = self.turns.map(|turns| turns as usize);
        // A copy of the generator stays in registers.
        let mut random = self.randoms[0].clone();
        for hops in &mut self.trace[..draws] {
            for word in 0..LANES / LANES_PER_WORD {
                let mut bits = random.next_u64();
                while bits.wrapping_mul(batches) < refused {
                    bits = random.next_u64();
                }
                for part in 0..LANES_PER_WORD {
                    let lane = word * LANES_PER_WORD + part;
                    let digits = u128::from(bits) * u128::from(width);
                    bits = digits as u64;
                    let cell = self.movers[lane].first_cell() + (digits >> 64) as usize;
                    let mut hop = cells[cell];
                    let mut effect = if COUNTS { table.effects[cell] } else { 0 };
                    if hop == Hop::UNDECIDED {
                        let span = table.decide(cell, self.randoms[1].random());
                        (hop, effect) = (span.hop, span.effect);
                    }
                    if COUNTS {
                        self.hits[effect as usize] += 1;
                    }
                    hops[lane] = hop;
                    if !SOLO {
                        let (queue, turn) = (&mut self.queues[lane], turns[lane]);
                        queue[(turn + tokens) % QUEUE] = hop;
                        let is_first_move = turn + 1 < tokens;
                        let next = select_unpredictable(
                            is_first_move,
                            table.start,
                            queue[(turn + 1) % QUEUE],
                        );
                        let turn = turn + usize::from(hop.ends_turn());
                        turns[lane] = select_unpredictable(hop.is_exit(), 0, turn);
                        hop = select_unpredictable(hop.ends_turn(), next, hop);
                    }
                    self.movers[lane] = hop;
                }
            }
        }
        self.randoms[0] = random;
    }
}
