//! Accumulates the counters of the races in [`RaceLanes`](super::lanes::RaceLanes). Only the draws
//! that change a counter are visited.

use std::hint::select_unpredictable;

use super::guide_table::Transition;
use super::lanes::LANES;
use crate::engine::tally::{CounterSample, Tally};
use crate::model::chain::Chain;

/// Following each race costs a short game an eighth of its time. The variance is therefore sampled
/// from this many blocks, and after those from one block in this many.
const SAMPLED_BLOCKS: u64 = 16;

pub struct RaceCounters<'a> {
    chain: &'a Chain,
    /// How often each effect that changes a counter was drawn.
    effect_counts: Vec<u64>,
    /// Whether the races' totals are followed, in the fields below.
    is_sampled: bool,
    /// The number of each lane's current race, and that of the race that `totals` belongs to.
    current_race: [u32; LANES],
    counted_race: [u32; LANES],
    /// For each counter, its total in each lane's race.
    totals: Vec<[f64; LANES]>,
    /// For each counter, the sum of the squares of the races' totals.
    squares: Vec<f64>,
}

impl<'a> RaceCounters<'a> {
    /// Returns `None` if the chain has no counters.
    pub fn new(chain: &'a Chain, block: u64) -> Option<Self> {
        let counters = chain.shape.counters;
        (counters > 0).then(|| Self {
            chain,
            effect_counts: vec![0; chain.effects.len()],
            is_sampled: block < SAMPLED_BLOCKS || block.is_multiple_of(SAMPLED_BLOCKS),
            current_race: [0; LANES],
            counted_race: [0; LANES],
            totals: vec![[0.0; LANES]; counters],
            squares: vec![0.0; counters],
        })
    }

    pub fn abandon_race(&mut self, lane: usize) {
        self.current_race[lane] += 1;
    }

    /// `effects` has each counted draw's position in the flattened trace, and its effect, in order.
    #[inline(always)]
    pub fn add_burst(
        &mut self,
        trace: &[[Transition; LANES]],
        effects: impl Iterator<Item = (usize, usize)>,
    ) {
        if !self.is_sampled {
            return effects.for_each(|(_, effect)| self.effect_counts[effect] += 1);
        }
        let mut exits: [u32; LANES] = [0; LANES];
        for (draw, transitions) in trace.iter().enumerate() {
            for (exits, transition) in exits.iter_mut().zip(transitions) {
                *exits |= u32::from(transition.is_exit()) << draw;
            }
        }
        for (position, effect) in effects {
            let (draw, lane) = (position / LANES, position % LANES);
            let race = self.current_race[lane] + (exits[lane] & ((1 << draw) - 1)).count_ones();
            let is_same_race = std::mem::replace(&mut self.counted_race[lane], race) == race;
            self.effect_counts[effect] += 1;
            let counters = self.totals.iter_mut().zip(&mut self.squares);
            for ((totals, square), increment) in
                counters.zip(&self.chain.effects[effect].increments)
            {
                let before = select_unpredictable(is_same_race, totals[lane], 0.0);
                totals[lane] = before + increment;
                *square += increment * (before + totals[lane]);
            }
        }
        for (race, exits) in self.current_race.iter_mut().zip(exits) {
            *race += exits.count_ones();
        }
    }

    /// Adds the counters of `games` games, each of which consisted of `races_per_game` races.
    pub fn add_to(self, tally: &mut Tally, games: usize, races_per_game: usize) {
        // A game has k times the variance of a race, as does a race's total times √k.
        let scale = races_per_game as f64;
        let mut sums: Vec<f64> = vec![0.0; self.squares.len()];
        for (effect, count) in self.chain.effects.iter().zip(self.effect_counts) {
            tally.add_increments(&effect.increments, count);
            for (sum, increment) in sums.iter_mut().zip(&effect.increments) {
                *sum += scale.sqrt() * increment * count as f64;
            }
        }
        let squares: Vec<f64> = self.squares.iter().map(|square| scale * square).collect();
        if self.is_sampled {
            tally.counter_sample =
                CounterSample::new((games * races_per_game) as u64, &sums, &squares);
        }
    }
}
