//! A meet-in-the-middle search that matches the last digits of a target for one token's mean.
//!
//! An *opening* is a few jumps among the first squares, to which no other jump leads back. The
//! other jumps are the *rest*. If no jump starts just after the opening, it hardly matters by which
//! square a token exits, so the opening adds nearly the same amount to the mean for every rest.
//! Many openings are sorted by their means, and each rest looks up the few that could complete it
//! to the target. One lookup therefore covers as many boards as there are openings. A candidate's
//! mean is exactly
//!
//! ```text
//! (the mean with the opening alone) + Σ P(the token exits by landing on x) · d[x]
//! ```
//!
//! where `d[x]` is the amount that the rest adds to the mean from square x.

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

/// Openings are sampled in a fixed number of parts, so the result does not depend on the threads.
const PARTS: u64 = 8;

/// The size of the pilot sample that locates the band in which the openings' means are densest.
const PILOT_SIZE: usize = 20_000;

/// For two, three and four jumps, one opening in this many is kept: those around the median. A
/// narrow band is as likely to contain a match as a wide one with as many openings, and needs fewer
/// lookups.
const THINNING: [usize; 3] = [1, 2, 16];

/// An opening's exit probabilities seldom differ from the average by more than this. The openings
/// that can complete a rest therefore lie within this fraction of the range of its `d[x]`.
const EXIT_TOLERANCE: f64 = 0.03;
const MAX_CANDIDATES_PER_REST: usize = 32;

/// A try fills its gap with up to this many jumps, each of which gives a mean within the relative
/// tolerance `FILL_TOLERANCE` of the wanted one.
const FILLINGS: usize = 6;
const FILL_TOLERANCE: f64 = 0.01;

/// After this many steps without a match, a walk lets jumps start closer to the opening.
const PATIENCE: u32 = 12;

/// The source and the target of each jump. Unused slots are zero.
type PackedJumps = [[u16; 2]; MAX_JUMPS];

#[derive(Default)]
struct OpeningSample {
    /// Each opening's mean on a board with no other jumps.
    means: Vec<f64>,
    /// The exit probabilities, in row-major order with a row for each opening.
    probabilities: Vec<f64>,
    jumps: Vec<PackedJumps>,
}

impl OpeningSample {
    /// Samples until `count` openings have a mean in `band`, or `max_seen` have been examined.
    fn new(
        partition: &Partition,
        mean_search: &MeanSearch,
        band: &Range<f64>,
        [count, max_seen]: [usize; 2],
        rng: &mut RandomStream,
    ) -> Self {
        // The cost of generating a board, expressed as a number of openings examined.
        const MIN_SEEN: usize = 16;
        let (mut sample, mut seen) = (Self::default(), 0);
        while sample.means.len() < count && seen < max_seen {
            seen += MIN_SEEN;
            let Some(mut jumps) = partition.opening.random_board(rng) else { break };
            let removed = jumps.swap_remove(random_index(rng, jumps.len()));
            let Some(fundamental) = partition.empty.with_jumps(&jumps) else { continue };
            // The expected turns to finish the whole board, from each square of the opening.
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
    /// Sorted by their means, which all lie in `band`.
    sorted: OpeningSample,
    band: Range<f64>,
    /// The band is divided into equal bins. This holds the index of each bin's first opening,
    /// followed by the number of openings.
    bins: Vec<u32>,
    /// The probability of each exit, averaged over the openings.
    mean_exit_probabilities: Vec<f64>,
}

impl Openings {
    /// Samples up to about `count` openings. Returns `None` if there are too few to be useful.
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
        // Extreme means are too sparse to be useful, so at least 5% is dropped from each tail.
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
        if order.len() < MAX_CANDIDATES_PER_REST {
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

    /// The openings whose means are within `radius` of `mean`, rounded out to whole bins and then
    /// trimmed to about `MAX_CANDIDATES_PER_REST`.
    fn indices_near(&self, mean: f64, radius: f64) -> Range<usize> {
        let first = self.bins[self.bin(mean - radius)] as usize;
        let end = self.bins[self.bin(mean + radius) + 1] as usize;
        let excess = (end - first).saturating_sub(MAX_CANDIDATES_PER_REST);
        first + excess / 2..end - excess / 2
    }

    /// Scores the boards made of `jumps`, any one spare jump and a matching opening, and records
    /// the closest to the target in `found`.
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
        let mut board: Vec<Jump> = [jumps, &[spare]].concat();
        for [source, target] in self.sorted.jumps[opening] {
            if source > 0 {
                board.push(Jump { source: source.into(), target: target.into() });
            }
        }
        board.sort_unstable();
        board
    }

    /// Walks among rests that an opening would complete even without the spare jump. Many jumps
    /// barely change the mean, so for such rests many spare jumps keep the required opening within
    /// the band.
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
            if let Some(board) = found.jumps {
                walk.try_board(board)?;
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

/// The space of rests that a walk is exploring.
struct Rest<'a> {
    partition: &'a Partition,
    mean_search: &'a MeanSearch,
    space: SearchSpace,
}

impl Rest<'_> {
    /// `d[square]` after adding a jump from [`FundamentalMatrix::for_each_addition`].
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

    /// Writes `d[x]` for each exit x, and returns the maximum minus the minimum.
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

    /// Among the jumps that bring the mean close to `wanted`, returns the few for which `d[x]`
    /// varies least between the exits.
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
