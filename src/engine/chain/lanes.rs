//! Simulates several races on a chain side by side. A race lasts until its first token finishes.
//!
//! Many games take only a few draws, so a branch misprediction at each end would dominate. Each
//! lane therefore runs on into its next race, and the ends are found after a burst of draws.

use std::hint::select_unpredictable;

use rand::{Rng, SeedableRng};

use super::end_counts::EndCounts;
use super::guide_table::{GuideTable, Transition};
use super::race_counters::RaceCounters;
use crate::base::random::RandomStream;
use crate::engine::roll::Kernel;
use crate::model::params::MAX_PLAYERS;

/// The number of concurrent races, whose look-ups overlap. Changing this or `MAX_BURST` changes the
/// random stream: raise `versions::SIMULATION`.
pub const LANES: usize = 16;
/// A lane records a burst's exits in the bits of one `u32`.
pub const MAX_BURST: usize = u32::BITS as usize;

/// Each 64-bit draw serves this many lanes, with one digit each in the base of the row width.
const LANES_PER_WORD: usize = 4;

/// A power of two, so that the remainder is a bit mask.
const QUEUE_LEN: usize = MAX_PLAYERS.next_power_of_two() as usize;

const IS_EFFECT: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct RaceEnd {
    /// The total turns that the race's tokens completed before the final one.
    pub turns: u64,
    pub exit: usize,
}

pub struct RaceLanes<'a> {
    table: &'a GuideTable,
    tokens: usize,
    /// The first stream chooses cells, and the second resolves ambiguous cells.
    streams: [RandomStream; 2],
    /// The token that is moving in each lane.
    movers: [Transition; LANES],
    /// The turns that each lane's race has completed.
    pub turns: [u64; LANES],
    /// Ring buffers for several tokens. After round 1, turn n's token is at `n % QUEUE_LEN`.
    queues: [[Transition; QUEUE_LEN]; LANES],
    /// The transitions of the last burst.
    trace: [[Transition; LANES]; MAX_BURST],
    pub counters: Option<RaceCounters<'a>>,
}

impl<'a> RaceLanes<'a> {
    pub fn new(
        table: &'a GuideTable,
        counters: Option<RaceCounters<'a>>,
        tokens: usize,
        mut random: RandomStream,
    ) -> Self {
        debug_assert!((1..=QUEUE_LEN).contains(&tokens));
        Self {
            table,
            tokens,
            streams: [RandomStream::from_rng(&mut random), RandomStream::from_rng(&mut random)],
            movers: [table.start; LANES],
            turns: [0; LANES],
            queues: [[table.start; QUEUE_LEN]; LANES],
            trace: [[table.start; LANES]; MAX_BURST],
            counters,
        }
    }

    pub fn restart(&mut self, lane: usize) {
        (self.movers[lane], self.turns[lane]) = (self.table.start, 0);
        if let Some(counters) = &mut self.counters {
            counters.abandon_race(lane);
        }
    }

    /// Idles a lane by trapping all its tokens, so that they end no race and count nothing.
    pub fn park(&mut self, lane: usize) {
        (self.movers[lane], self.turns[lane]) = (self.table.trapped, self.tokens as u64);
        self.queues[lane].fill(self.table.trapped);
    }

    /// Whether every token of the lane's race is in a trap.
    pub fn is_all_trapped(&self, lane: usize) -> bool {
        let is_trapped = |token: Transition| token.first_cell() == self.table.trapped.first_cell();
        let turns = self.turns[lane] as usize;
        let mut waiting =
            (1..self.tokens).map(|ahead| self.queues[lane][(turns + ahead) % QUEUE_LEN]);
        turns >= self.tokens && is_trapped(self.movers[lane]) && waiting.all(is_trapped)
    }

    fn fill_trace(&mut self, draws: usize) {
        match (self.tokens, self.counters.is_none()) {
            (1, true) => self.play::<true, false>(draws),
            (1, false) => self.play::<true, true>(draws),
            (_, true) => self.play::<false, false>(draws),
            (_, false) => self.play::<false, true>(draws),
        }
    }

    /// Like [`Self::play_burst`], but adds the ends to `counts` without a branch for each, which is
    /// faster if many draws end a race. Returns the number of ends. `counts` must have a code for
    /// every end that the burst can reach.
    pub fn count_burst(&mut self, draws: usize, counts: &mut EndCounts) -> usize {
        self.fill_trace(draws);
        let (trace, exits) = (&self.trace[..draws], counts.exits as u32);
        let (turns, mut codes) = (&mut self.turns, [[0u8; LANES]; MAX_BURST]);
        let exit_index = self.table.small_exit_index();
        Kernel::current().run(
            #[inline(always)]
            || write_end_codes(trace, turns, exits, exit_index, &mut codes),
        );
        counts.add_codes(codes.as_flattened())
    }

    /// Makes `draws` draws in each lane, and calls `on_end` with the lane of each race that ended.
    #[inline]
    pub fn play_burst(&mut self, draws: usize, mut on_end: impl FnMut(usize, RaceEnd)) {
        self.fill_trace(draws);
        // Count the turns up to each draw, and set a bit for each draw that was an exit.
        let mut cumulative_turns: [[u32; LANES]; MAX_BURST] = [[0; LANES]; MAX_BURST];
        let (mut turns, mut exits) = ([0u32; LANES], [0u32; LANES]);
        for (draw, transitions) in self.trace[..draws].iter().enumerate() {
            for (lane, transition) in transitions.iter().enumerate() {
                turns[lane] += u32::from(transition.ends_turn());
                exits[lane] |= u32::from(transition.is_exit()) << draw;
            }
            cumulative_turns[draw] = turns;
        }
        for (lane, mut exits) in exits.into_iter().enumerate() {
            let (mut carried, mut counted) = (self.turns[lane], 0);
            while exits != 0 {
                let draw = exits.trailing_zeros() as usize;
                let turns = carried + u64::from(cumulative_turns[draw][lane] - counted);
                on_end(
                    lane,
                    RaceEnd { turns, exit: self.table.exit_index(self.trace[draw][lane]) },
                );
                (carried, counted) = (0, cumulative_turns[draw][lane]);
                exits &= exits - 1;
            }
            self.turns[lane] = carried + u64::from(turns[lane] - counted);
        }
    }

    #[inline(never)]
    fn play<const SOLO: bool, const COUNTS: bool>(&mut self, draws: usize) {
        let (table, tokens) = (self.table, self.tokens);
        let (cells, width) = (&table.buckets[..], u64::from(table.width));
        let batches = width.pow(LANES_PER_WORD as u32);
        let rejection_threshold = batches.wrapping_neg() % batches;
        // A copy of the generator stays in registers.
        let mut random = self.streams[0].clone();
        // The draws whose effects are counted afterwards, which keeps that table out of the loop. Each
        // has its position in the trace, and below it a cell or else `IS_EFFECT` and an effect.
        let (mut counted_draws, mut counted) = ([0u64; MAX_BURST * LANES], 0);
        let mut turns: [usize; LANES] = self.turns.map(|turns| turns as usize);
        for (draw, transitions) in self.trace[..draws].iter_mut().enumerate() {
            for word in 0..LANES / LANES_PER_WORD {
                let columns = draw_digits(&mut random, width, rejection_threshold);
                for (lane, column) in (word * LANES_PER_WORD..).zip(columns) {
                    let cell = self.movers[lane].first_cell() + column;
                    let (mut transition, mut key) = (cells[cell], cell as u32);
                    if transition == Transition::AMBIGUOUS {
                        let interval = table.resolve(cell, &mut self.streams[1]);
                        (transition, key) = (interval.transition, IS_EFFECT | interval.effect);
                    }
                    if COUNTS {
                        let position = (draw * LANES + lane) as u64;
                        counted_draws[counted % counted_draws.len()] =
                            position << 32 | u64::from(key);
                        counted += usize::from(transition.changes_counter());
                    }
                    transitions[lane] = transition;
                    if !SOLO {
                        let (queue, turn) = (&mut self.queues[lane], turns[lane]);
                        queue[(turn + tokens) % QUEUE_LEN] = transition;
                        let is_first_move = turn + 1 < tokens;
                        let next = select_unpredictable(
                            is_first_move,
                            table.start,
                            queue[(turn + 1) % QUEUE_LEN],
                        );
                        let turn = turn + usize::from(transition.ends_turn());
                        turns[lane] = select_unpredictable(transition.is_exit(), 0, turn);
                        transition = select_unpredictable(transition.ends_turn(), next, transition);
                    }
                    self.movers[lane] = transition;
                }
            }
        }
        self.streams[0] = random;
        if let Some(counters) = self.counters.as_mut().filter(|_| COUNTS) {
            let effect = |key: u32| {
                if key & IS_EFFECT == 0 { table.effects[key as usize] } else { key ^ IS_EFFECT }
            };
            let decode = |entry: &u64| ((entry >> 32) as usize, effect(*entry as u32) as usize);
            let (trace, effects) =
                (&self.trace[..draws], counted_draws[..counted].iter().map(decode));
            Kernel::current().run(
                #[inline(always)]
                || counters.add_burst(trace, effects),
            );
        }
    }
}

/// Draws digits in the base `width` from one word. Rejecting a few words makes them all exactly
/// uniform (Brackett-Rozinsky and Lemire, "Batched ranged random integer generation", *Software:
/// Practice and Experience* 55, 2025).
#[inline(always)]
fn draw_digits(
    random: &mut RandomStream,
    width: u64,
    rejection_threshold: u64,
) -> [usize; LANES_PER_WORD] {
    loop {
        let (mut bits, mut digits) = (random.next_u64(), [0; LANES_PER_WORD]);
        for digit in &mut digits {
            let product = u128::from(bits) * u128::from(width);
            (*digit, bits) = ((product >> 64) as usize, product as u64);
        }
        if bits >= rejection_threshold {
            return digits;
        }
    }
}

/// Writes each draw's [code](EndCounts::coded_turn_limit), and advances each lane's `turns`. Masks
/// replace branches, so that the loop over the lanes vectorises.
#[inline(always)]
fn write_end_codes(
    trace: &[[Transition; LANES]],
    turns: &mut [u64; LANES],
    exits: u32,
    exit_index: impl Fn(Transition) -> u32,
    codes: &mut [[u8; LANES]],
) {
    let mut first_slots: [u32; LANES] = turns.map(|turns| turns as u32 * exits);
    for (transitions, codes) in trace.iter().zip(codes) {
        let (transitions, mut row) = (*transitions, [0u32; LANES]);
        for lane in 0..LANES {
            let (transition, first_slot) = (transitions[lane], first_slots[lane]);
            let is_exit = u32::from(transition.is_exit()).wrapping_neg();
            let ends_turn = u32::from(transition.ends_turn()).wrapping_neg();
            row[lane] = (first_slot + exit_index(transition) + 1) & is_exit;
            first_slots[lane] = (first_slot + (exits & ends_turn)) & !is_exit;
        }
        for (code, wide) in codes.iter_mut().zip(row) {
            *code = wide as u8;
        }
    }
    *turns = first_slots.map(|slot| (slot / exits).into());
}
