//! A search for the last digits of one token's mean, by meeting in the middle.
//!
//! An *opening* is a few jumps among the first squares, to which no other jump leads back. If the
//! next squares have no jumps to take, a token all but forgets where it left the opening, and so
//! the opening adds nearly the same to the mean whatever the *rest* of the board is. With many
//! openings sorted by what they add, each rest looks up those few that could complete it, and so
//! stands for as many boards as there are openings. For each of the few, the mean is exactly
//!
//! ```text
//! (the mean with the opening alone) + Σ (the chance to leave it by landing on x) · d[x]
//! ```
//!
//! where d[x] is what the rest adds to the mean from square x.

use std::ops::Range;

use rayon::prelude::*;

use super::fundamental::FundamentalMatrix;
use super::mean_search::{Gap, MeanSearch};
use super::partition::{MAX_JUMPS, Partition};
use super::space::{SearchSpace, random_index};
use super::walk::Walk;
use crate::base::error::Result;
use crate::base::random::{RandomStream, seeded_stream};
use crate::games::snakes::board::Jump;

/// Openings are drawn in this many parts, whatever the threads.
const PARTS: u64 = 8;

/// A first draw of this many tells where the openings' means lie closest together.
const PILOT_SIZE: usize = 20_000;

/// For two, three and four jumps, one opening in so many is kept: those around the median. A
/// narrow band is as likely to hold a hit as a wide one of equal size, and takes fewer look-ups.
const THINNING: [usize; 3] = [1, 2, 16];

/// An opening's chance of an exit is seldom further than this from the usual one. So the openings
/// that can complete a rest lie within this share of the spread of its d[x].
const EXIT_TOLERANCE: f64 = 0.03;
const MAX_TRIED_ON_A_REST: usize = 32;

/// A try fills its gap in this many ways, each of which brings the mean within this share of the
/// one that is wanted.
const FILLINGS: usize = 6;
const FILL_TOLERANCE: f64 = 0.01;

/// A walk that has missed the band for this many steps lets jumps begin lower.
const PATIENCE: u32 = 12;

/// The source and the target of each jump; zeros stand for none.
type PackedJumps = [[u16; 2]; MAX_JUMPS];

#[derive(Default)]
struct OpeningSample {
    /// On a board with no other jumps.
    means: Vec<f64>,
    /// For each opening, the chance of each exit.
    probabilities: Vec<f64>,
    jumps: Vec<PackedJumps>,
}

impl OpeningSample {
    /// Draws until it has `count` whose means are in the band, or has seen `most_seen`.
    fn new(
        partition: &Partition,
        mean_search: &MeanSearch,
        band: &Range<f64>,
        [count, max_seen]: [usize; 2],
        rng: &mut RandomStream,
    ) -> Self {
        // What drawing a board costs, in the openings that could be seen for it.
        const MIN_SEEN: usize = 16;
        let (mut sample, mut seen) = (Self::default(), 0);
        while sample.means.len() < count && seen < max_seen {
            seen += MIN_SEEN;
            let Some(mut jumps) = partition.opening.random_board(rng) else { break };
            let removed = jumps.swap_remove(random_index(rng, jumps.len()));
            let Some(fundamental) = partition.empty.with_jumps(&jumps) else { continue };
            // The turns to the finish of the whole board, from each square of the opening.
            let mut turns = fundamental.turns.clone();
            for exit in partition.exits.clone() {
                for (total, probability) in turns.iter_mut().zip(fundamental.column(exit)) {
                    *total += probability * mean_search.empty.turns[exit as usize];
                }
            }
            let mut packed: PackedJumps = Default::default();
            for (slot, jump) in packed[1..].iter_mut().zip(&jumps) {
                *slot = [jump.source as u16, jump.target as u16];
            }
            let kind = partition.opening.has_fixed_kinds().then_some(removed.is_snake());
            seen +=
                fundamental.for_each_addition(&partition.opening, &jumps, kind, |jump, factor| {
                    let mean = fundamental.updated_entry(&turns, mean_search.start, jump, factor);
                    if band.contains(&mean) {
                        packed[0] = [jump.source as u16, jump.target as u16];
                        sample.jumps.push(packed);
                        sample.means.push(mean);
                        for exit in partition.exits.clone() {
                            let probability = fundamental.updated_entry(
                                fundamental.column(exit),
                                mean_search.start,
                                jump,
                                factor,
                            );
                            sample.probabilities.push(probability);
                        }
                    }
                }) as usize;
        }
        sample
    }
}

pub struct Openings {
    /// By their means, which lie in the band.
    sorted: OpeningSample,
    band: Range<f64>,
    /// The band is cut into equal bins. These are the first opening of each, and the end.
    bins: Vec<u32>,
    /// The average chance of each exit.
    mean_exit_probabilities: Vec<f64>,
}

impl Openings {
    /// At most about `count`. `None` if there are too few to be of use.
    pub fn new(
        partition: &Partition,
        mean_search: &MeanSearch,
        count: usize,
        seed: u64,
    ) -> Option<Self> {
        let everything = f64::NEG_INFINITY..f64::INFINITY;
        let mut rng = seeded_stream("openings", &[seed]);
        let mut pilot = OpeningSample::new(
            partition,
            mean_search,
            &everything,
            [PILOT_SIZE, 2 * PILOT_SIZE],
            &mut rng,
        )
        .means;
        pilot.sort_by(f64::total_cmp);
        let thinning = THINNING[partition.opening_jumps as usize - 2];
        // The slowest openings lie too far apart to be of use, so a tenth is always left out.
        let (middle, half) = (pilot.len() / 2, pilot.len() * 9 / 20 / thinning);
        let band = *pilot.get(middle - half)?..pilot[middle + half];

        let each = count / PARTS as usize;
        let draw = |part: u64| {
            let mut rng = seeded_stream("openings", &[seed, part]);
            OpeningSample::new(partition, mean_search, &band, [each, 2 * thinning * each], &mut rng)
        };
        let parts: Vec<OpeningSample> = (0..PARTS).into_par_iter().map(draw).collect();
        let mut order: Vec<(f64, u32, u32)> = Vec::with_capacity(count);
        for (part, sample) in (0..).zip(&parts) {
            order.extend((0..).zip(&sample.means).map(|(index, mean)| (*mean, part, index)));
        }
        order.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        order.dedup_by(|a, b| a.0 == b.0);
        if order.len() < MAX_TRIED_ON_A_REST {
            return None;
        }

        let exits = partition.exits.len();
        let mut openings = Self {
            sorted: OpeningSample::default(),
            band,
            bins: vec![0; order.len() / 2 + 2],
            mean_exit_probabilities: vec![0.0; exits],
        };
        for &(mean, part, index) in &order {
            let (sample, index) = (&parts[part as usize], index as usize);
            let probabilities = &sample.probabilities[index * exits..][..exits];
            for (average, probability) in
                openings.mean_exit_probabilities.iter_mut().zip(probabilities)
            {
                *average += probability / order.len() as f64;
            }
            openings.sorted.means.push(mean);
            openings.sorted.probabilities.extend(probabilities);
            openings.sorted.jumps.push(sample.jumps[index]);
            let bin = openings.bin(mean);
            openings.bins[bin + 1] += 1;
        }
        for bin in 1..openings.bins.len() {
            openings.bins[bin] += openings.bins[bin - 1];
        }
        Some(openings)
    }

    fn bin(&self, mean: f64) -> usize {
        let last = self.bins.len() - 2;
        let fraction = (mean - self.band.start) / (self.band.end - self.band.start);
        ((fraction * last as f64) as usize).min(last)
    }

    /// The openings whose means are within `reach` of this one, or a few more or fewer.
    fn indices_near(&self, mean: f64, radius: f64) -> Range<usize> {
        let first = self.bins[self.bin(mean - radius)] as usize;
        let end = self.bins[self.bin(mean + radius) + 1] as usize;
        let excess = (end - first).saturating_sub(MAX_TRIED_ON_A_REST);
        first + excess / 2..end - excess / 2
    }

    /// Scores the boards that have these jumps, any spare one and an opening that suits them.
    fn complete(
        &self,
        rest: &Rest<'_>,
        jumps: &[Jump],
        fundamental: &FundamentalMatrix,
        found: &mut BestMatch,
    ) {
        let Rest { partition, mean_search, space } = rest;
        let mut added: Vec<f64> = vec![0.0; partition.exits.len()];
        fundamental.for_each_addition(space, jumps, partition.spare_kind, |jump, factor| {
            if !self.band.contains(
                &(mean_search.target
                    - rest.added_mean(fundamental, mean_search.start, jump, factor)),
            ) {
                return;
            }
            let range = rest.added_at_exits(fundamental, jump, factor, &mut added);
            let wanted = mean_search.target - dot(&self.mean_exit_probabilities, &added);
            for index in self.indices_near(wanted, EXIT_TOLERANCE * range) {
                let probabilities =
                    &self.sorted.probabilities[index * added.len()..][..added.len()];
                let error = (self.sorted.means[index] + dot(probabilities, &added)
                    - mean_search.target)
                    .abs();
                if error < found.error {
                    found.error = error;
                    found.jumps = Some(self.assemble_board(index, jumps, jump));
                }
                found.scored += 1;
            }
        });
    }

    fn assemble_board(&self, opening: usize, jumps: &[Jump], spare: Jump) -> Vec<Jump> {
        let mut whole: Vec<Jump> = [jumps, &[spare]].concat();
        for [source, target] in self.sorted.jumps[opening] {
            if source > 0 {
                whole.push(Jump { source: source.into(), target: target.into() });
            }
        }
        whole.sort_unstable();
        whole
    }

    /// Walks among rests that an opening would complete even without the spare jump. Many jumps
    /// change little, so with these rests many of the spare ones stay within the band.
    pub fn walk(
        &self,
        walk: &mut Walk<'_>,
        partition: &Partition,
        mean_search: &MeanSearch,
    ) -> Result<()> {
        let typical_opening = f64::midpoint(self.band.start, self.band.end);
        let wanted = mean_search.target
            - (typical_opening - mean_search.empty.turns[mean_search.start as usize]);
        let (min_clearance, mut clearance) = partition.clearances();
        let mut rest = Rest { partition, mean_search, space: partition.rest_beyond(clearance) };
        let mut jumps: Option<Vec<Jump>> = None;
        let (mut newest, mut failures): (Option<Jump>, u32) = (None, 0);
        while !walk.is_over() {
            failures += 1;
            if failures > PATIENCE {
                (clearance, failures) = ((clearance * 9 / 10).max(min_clearance), 0);
                rest.space = partition.rest_beyond(clearance);
            }
            let before = jumps.take().or_else(|| rest.space.random_board(&mut walk.rng));
            let gap = before.and_then(|before| {
                mean_search.open_gap(&rest.space, &before, newest, &mut walk.rng)
            });
            let Some(gap) = gap else {
                newest = None;
                walk.count_try();
                continue;
            };
            let (next, _) = mean_search.best_filling(&rest.space, &gap, wanted);
            let mut found = BestMatch { jumps: None, error: f64::INFINITY, scored: 0 };
            for jump in rest.smoothest_fillings(&gap, wanted) {
                if let Some(fundamental) = gap.fundamental.with_jumps(&[jump]) {
                    self.complete(&rest, &gap.filled(jump), &fundamental, &mut found);
                }
            }
            walk.search.progress.boards_scored.add(found.scored as f64);
            if let Some(whole) = found.jumps {
                walk.try_board(whole)?;
                failures = 0;
            } else {
                walk.count_try();
            }
            (jumps, newest) = (Some(gap.filled(next)), Some(next));
        }
        Ok(())
    }
}

struct BestMatch {
    jumps: Option<Vec<Jump>>,
    error: f64,
    scored: u64,
}

/// The rests that a walk is among.
struct Rest<'a> {
    partition: &'a Partition,
    mean_search: &'a MeanSearch,
    space: SearchSpace,
}

impl Rest<'_> {
    /// d[square], with a jump of [`Landings::each_addition`].
    #[inline]
    fn added_mean(
        &self,
        fundamental: &FundamentalMatrix,
        square: u32,
        jump: Jump,
        factor: f64,
    ) -> f64 {
        fundamental.updated_entry(&fundamental.turns, square, jump, factor)
            - self.mean_search.empty.turns[square as usize]
    }

    /// Fills in d[x] for each exit, and gives their spread.
    #[inline]
    fn added_at_exits(
        &self,
        fundamental: &FundamentalMatrix,
        jump: Jump,
        factor: f64,
        d: &mut [f64],
    ) -> f64 {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for (slot, exit) in d.iter_mut().zip(self.partition.exits.clone()) {
            *slot = self.added_mean(fundamental, exit, jump, factor);
            (low, high) = (low.min(*slot), high.max(*slot));
        }
        high - low
    }

    /// A few jumps that bring the mean near to `wanted`, and leave the exit mattering least.
    fn smoothest_fillings(&self, gap: &Gap, wanted: f64) -> Vec<Jump> {
        let Gap { fundamental, jumps, kind, .. } = gap;
        let mut added: Vec<f64> = vec![0.0; self.partition.exits.len()];
        let mut near: Vec<(f64, Jump)> = Vec::new();
        fundamental.for_each_addition(&self.space, jumps, *kind, |jump, factor| {
            let mean =
                fundamental.updated_entry(&fundamental.turns, self.mean_search.start, jump, factor);
            if (mean - wanted).abs() < FILL_TOLERANCE * wanted && jump != gap.removed {
                near.push((self.added_at_exits(fundamental, jump, factor, &mut added), jump));
            }
        });
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().take(FILLINGS).map(|(_, jump)| jump).collect()
    }
}

#[inline]
fn dot(probabilities: &[f64], values: &[f64]) -> f64 {
    probabilities.iter().zip(values).map(|(probability, value)| probability * value).sum()
}
