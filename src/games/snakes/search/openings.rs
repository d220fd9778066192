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

use super::aim::{Aim, Gap};
use super::division::{Division, MOST_JUMPS};
use super::landings::Landings;
use super::space::{Space, pick};
use super::walk::Walk;
use crate::base::error::Result;
use crate::base::stream::{Stream, stream};
use crate::games::snakes::board::Jump;

/// Openings are drawn in this many parts, whatever the threads.
const PARTS: u64 = 8;

/// A first draw of this many tells where the openings' means lie closest together.
const PILOT: usize = 20_000;

/// For two, three and four jumps, one opening in so many is kept: those around the median. A
/// narrow band is as likely to hold a hit as a wide one of equal size, and takes fewer look-ups.
const THINNING: [usize; 3] = [1, 2, 16];

/// An opening's chance of an exit is seldom further than this from the usual one. So the openings
/// that can complete a rest lie within this share of the spread of its d[x].
const EXIT_SPREAD: f64 = 0.03;
const MOST_TRIED_ON_A_REST: usize = 32;

/// A try fills its gap in this many ways, each of which brings the mean within this share of the
/// one that is wanted.
const FILLINGS: usize = 6;
const NEAR: f64 = 0.01;

/// A walk that has missed the band for this many steps lets jumps begin lower.
const PATIENCE: u32 = 12;

/// The source and the target of each jump; zeros stand for none.
type PackedJumps = [[u16; 2]; MOST_JUMPS];

#[derive(Default)]
struct Drawn {
    /// On a board with no other jumps.
    means: Vec<f64>,
    /// For each opening, the chance of each exit.
    chances: Vec<f64>,
    jumps: Vec<PackedJumps>,
}

impl Drawn {
    /// Draws until it has `count` whose means are in the band, or has seen `most_seen`.
    fn new(
        division: &Division,
        aim: &Aim,
        band: &Range<f64>,
        [count, most_seen]: [usize; 2],
        random: &mut Stream,
    ) -> Self {
        // What drawing a board costs, in the openings that could be seen for it.
        const LEAST_SEEN: usize = 16;
        let (mut drawn, mut seen) = (Self::default(), 0);
        while drawn.means.len() < count && seen < most_seen {
            seen += LEAST_SEEN;
            let Some(mut jumps) = division.opening.random_board(random) else { break };
            let removed = jumps.swap_remove(pick(random, jumps.len()));
            let Some(landings) = division.empty.with(&jumps) else { continue };
            // The turns to the finish of the whole board, from each square of the opening.
            let mut turns = landings.turns.clone();
            for exit in division.exits.clone() {
                for (total, chance) in turns.iter_mut().zip(landings.on(exit)) {
                    *total += chance * aim.empty.turns[exit as usize];
                }
            }
            let mut packed: PackedJumps = Default::default();
            for (slot, jump) in packed[1..].iter_mut().zip(&jumps) {
                *slot = [jump.source as u16, jump.target as u16];
            }
            let kind = division.opening.has_fixed_kinds().then_some(removed.is_snake());
            seen += landings.each_addition(&division.opening, &jumps, kind, |jump, factor| {
                let mean = landings.after(&turns, aim.start, jump, factor);
                if band.contains(&mean) {
                    packed[0] = [jump.source as u16, jump.target as u16];
                    drawn.jumps.push(packed);
                    drawn.means.push(mean);
                    for exit in division.exits.clone() {
                        let chance = landings.after(landings.on(exit), aim.start, jump, factor);
                        drawn.chances.push(chance);
                    }
                }
            }) as usize;
        }
        drawn
    }
}

pub struct Openings {
    /// By their means, which lie in the band.
    sorted: Drawn,
    band: Range<f64>,
    /// The band is cut into equal bins. These are the first opening of each, and the end.
    bins: Vec<u32>,
    /// The average chance of each exit.
    usual_chances: Vec<f64>,
}

impl Openings {
    /// At most about `count`. `None` if there are too few to be of use.
    pub fn new(division: &Division, aim: &Aim, count: usize, seed: u64) -> Option<Self> {
        let everything = f64::NEG_INFINITY..f64::INFINITY;
        let mut random = stream("openings", &[seed]);
        let mut pilot =
            Drawn::new(division, aim, &everything, [PILOT, 2 * PILOT], &mut random).means;
        pilot.sort_by(f64::total_cmp);
        let thinning = THINNING[division.opening_jumps as usize - 2];
        // The slowest openings lie too far apart to be of use, so a tenth is always left out.
        let (middle, half) = (pilot.len() / 2, pilot.len() * 9 / 20 / thinning);
        let band = *pilot.get(middle - half)?..pilot[middle + half];

        let each = count / PARTS as usize;
        let draw = |part: u64| {
            let mut random = stream("openings", &[seed, part]);
            Drawn::new(division, aim, &band, [each, 2 * thinning * each], &mut random)
        };
        let parts: Vec<Drawn> = (0..PARTS).into_par_iter().map(draw).collect();
        let mut order: Vec<(f64, u32, u32)> = Vec::with_capacity(count);
        for (part, drawn) in (0..).zip(&parts) {
            order.extend((0..).zip(&drawn.means).map(|(index, mean)| (*mean, part, index)));
        }
        order.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        order.dedup_by(|a, b| a.0 == b.0);
        if order.len() < MOST_TRIED_ON_A_REST {
            return None;
        }

        let exits = division.exits.len();
        let mut openings = Self {
            sorted: Drawn::default(),
            band,
            bins: vec![0; order.len() / 2 + 2],
            usual_chances: vec![0.0; exits],
        };
        for &(mean, part, index) in &order {
            let (drawn, index) = (&parts[part as usize], index as usize);
            let chances = &drawn.chances[index * exits..][..exits];
            for (usual, chance) in openings.usual_chances.iter_mut().zip(chances) {
                *usual += chance / order.len() as f64;
            }
            openings.sorted.means.push(mean);
            openings.sorted.chances.extend(chances);
            openings.sorted.jumps.push(drawn.jumps[index]);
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
        let share = (mean - self.band.start) / (self.band.end - self.band.start);
        ((share * last as f64) as usize).min(last)
    }

    /// The openings whose means are within `reach` of this one, or a few more or fewer.
    fn around(&self, mean: f64, reach: f64) -> Range<usize> {
        let first = self.bins[self.bin(mean - reach)] as usize;
        let end = self.bins[self.bin(mean + reach) + 1] as usize;
        let excess = (end - first).saturating_sub(MOST_TRIED_ON_A_REST);
        first + excess / 2..end - excess / 2
    }

    /// Scores the boards that have these jumps, any spare one and an opening that suits them.
    fn complete(&self, rest: &Rest<'_>, jumps: &[Jump], landings: &Landings, found: &mut Nearest) {
        let Rest { division, aim, space } = rest;
        let mut added: Vec<f64> = vec![0.0; division.exits.len()];
        landings.each_addition(space, jumps, division.spare, |jump, factor| {
            if !self.band.contains(&(aim.target - rest.added(landings, aim.start, jump, factor))) {
                return;
            }
            let spread = rest.added_at_exits(landings, jump, factor, &mut added);
            let wanted = aim.target - weighted(&self.usual_chances, &added);
            for index in self.around(wanted, EXIT_SPREAD * spread) {
                let chances = &self.sorted.chances[index * added.len()..][..added.len()];
                let miss =
                    (self.sorted.means[index] + weighted(chances, &added) - aim.target).abs();
                if miss < found.miss {
                    found.miss = miss;
                    found.jumps = Some(self.board(index, jumps, jump));
                }
                found.scored += 1;
            }
        });
    }

    fn board(&self, opening: usize, jumps: &[Jump], spare: Jump) -> Vec<Jump> {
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
    pub fn walk(&self, walk: &mut Walk<'_>, division: &Division, aim: &Aim) -> Result<()> {
        let usual_opening = f64::midpoint(self.band.start, self.band.end);
        let wanted = aim.target - (usual_opening - aim.empty.turns[aim.start as usize]);
        let (least_clear, mut clear) = division.clearances();
        let mut rest = Rest { division, aim, space: division.rest_beyond(clear) };
        let mut jumps: Option<Vec<Jump>> = None;
        let (mut newest, mut misses): (Option<Jump>, u32) = (None, 0);
        while !walk.is_over() {
            misses += 1;
            if misses > PATIENCE {
                (clear, misses) = ((clear * 9 / 10).max(least_clear), 0);
                rest.space = division.rest_beyond(clear);
            }
            let before = jumps.take().or_else(|| rest.space.random_board(&mut walk.random));
            let gap = before
                .and_then(|before| aim.open_gap(&rest.space, &before, newest, &mut walk.random));
            let Some(gap) = gap else {
                newest = None;
                walk.count_try();
                continue;
            };
            let (next, _) = aim.nearest(&rest.space, &gap, wanted);
            let mut found = Nearest { jumps: None, miss: f64::INFINITY, scored: 0 };
            for jump in rest.smoothest_fillings(&gap, wanted) {
                if let Some(landings) = gap.landings.with(&[jump]) {
                    self.complete(&rest, &gap.filled(jump), &landings, &mut found);
                }
            }
            walk.search.tracker.add_scored(found.scored);
            if let Some(whole) = found.jumps {
                walk.try_board(whole)?;
                misses = 0;
            } else {
                walk.count_try();
            }
            (jumps, newest) = (Some(gap.filled(next)), Some(next));
        }
        Ok(())
    }
}

struct Nearest {
    jumps: Option<Vec<Jump>>,
    miss: f64,
    scored: u64,
}

/// The rests that a walk is among.
struct Rest<'a> {
    division: &'a Division,
    aim: &'a Aim,
    space: Space,
}

impl Rest<'_> {
    /// d[square], with a jump of [`Landings::each_addition`].
    #[inline]
    fn added(&self, landings: &Landings, square: u32, jump: Jump, factor: f64) -> f64 {
        landings.after(&landings.turns, square, jump, factor)
            - self.aim.empty.turns[square as usize]
    }

    /// Fills in d[x] for each exit, and gives their spread.
    #[inline]
    fn added_at_exits(&self, landings: &Landings, jump: Jump, factor: f64, d: &mut [f64]) -> f64 {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for (slot, exit) in d.iter_mut().zip(self.division.exits.clone()) {
            *slot = self.added(landings, exit, jump, factor);
            (low, high) = (low.min(*slot), high.max(*slot));
        }
        high - low
    }

    /// A few jumps that bring the mean near to `wanted`, and leave the exit mattering least.
    fn smoothest_fillings(&self, gap: &Gap, wanted: f64) -> Vec<Jump> {
        let Gap { landings, jumps, kind, .. } = gap;
        let mut added: Vec<f64> = vec![0.0; self.division.exits.len()];
        let mut near: Vec<(f64, Jump)> = Vec::new();
        landings.each_addition(&self.space, jumps, *kind, |jump, factor| {
            let mean = landings.after(&landings.turns, self.aim.start, jump, factor);
            if (mean - wanted).abs() < NEAR * wanted && jump != gap.removed {
                near.push((self.added_at_exits(landings, jump, factor, &mut added), jump));
            }
        });
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().take(FILLINGS).map(|(_, jump)| jump).collect()
    }
}

#[inline]
fn weighted(chances: &[f64], values: &[f64]) -> f64 {
    chances.iter().zip(values).map(|(chance, value)| chance * value).sum()
}
