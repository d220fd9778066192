//! A search for the last digits of one token's mean, by meeting in the middle.
//!
//! An *opening* is a few jumps among the first squares, to which no other jump leads back. If the
//! next squares have no jumps to take, a token all but forgets where it left the opening, and so
//! the opening adds nearly the same to the mean whatever the rest of the board is. With many
//! openings sorted by what they add, each rest looks up those few that could complete it, and so
//! stands for as many boards as there are openings. For each of the few, the mean is exactly
//!
//! ```text
//! (the mean with the opening alone) + Σ (the chance to leave it by landing on x) · d[x]
//! ```
//!
//! where d[x] is what the rest adds to the mean from square x.

use rayon::prelude::*;

use super::Walk;
use super::aim::{Aim, Gap};
use super::landings::Landings;
use super::space::{Amount, Space, pick};
use crate::base::error::Result;
use crate::base::stream::{Stream, stream};
use crate::games::snakes::board::Jump;

/// Four jumps on twenty squares make 200 million openings; one jump makes too few to be of use.
const MOST_JUMPS: usize = 4;
const LEAST_JUMPS: u32 = 2;
const SQUARES: u32 = 18;

/// An opening takes 8 bytes for each square that it can be left by.
const MOST_EXITS: u32 = 12;

/// The board must go on for this many of the highest rolls, or a token has no room to forget.
const LEAST_ROLLS_BEYOND: u32 = 6;

/// Openings are drawn in this many parts, whatever the threads.
const PARTS: u64 = 8;

/// How many openings are tried on each rest.
const WINDOW: usize = 16;

/// A walk that has missed the openings' range for this many steps lets jumps begin lower.
const PATIENCE: u32 = 12;

/// How a board's jumps are shared between the opening and the rest.
pub struct Split {
    /// The last square of the opening.
    last: u32,
    exits: usize,
    opening: Space,
    rest: Space,
    empty: Landings,
}

impl Split {
    /// `None` if the board is too small, or has too few jumps.
    pub fn new(space: &Space, aim: &Aim) -> Option<Self> {
        let part = |count: u32| (count / 2).min(MOST_JUMPS as u32);
        let (opening, rest, count) = match space.amount {
            Amount::Together(count) => {
                (Amount::Together(part(count)), Amount::Together(count - part(count)), count)
            }
            Amount::Each { snakes, ladders } => {
                let count = snakes + ladders;
                let own = part(count) * snakes / count.max(1);
                let opening = Amount::Each { snakes: own, ladders: part(count) - own };
                let ladders = ladders - (part(count) - own);
                (opening, Amount::Each { snakes: snakes - own, ladders }, count)
            }
            Amount::Changed { .. } => return None,
        };
        let last = aim.start + SQUARES + space.lengths.start() - 1;
        let exits = aim.bare.house().die.highest();
        let has_room = (2 * last).max(last + LEAST_ROLLS_BEYOND * exits) <= space.ends.end;
        if part(count) < LEAST_JUMPS || exits > MOST_EXITS || !has_room {
            return None;
        }
        Some(Self {
            last,
            exits: exits as usize,
            opening: Space { amount: opening, ends: 1..last + 1, ..space.clone() },
            rest: Space { amount: rest, ends: last + 1..space.ends.end, ..space.clone() },
            empty: Landings::until_beyond(&aim.bare, last)?,
        })
    }

    fn exit_squares(&self) -> impl Iterator<Item = u32> {
        self.last + 1..self.last + 1 + self.exits as u32
    }

    /// The rests in which no jump begins within so many squares of the opening.
    fn rest_beyond(&self, clear: u32) -> Space {
        let mut rest = self.rest.clone();
        rest.no_snakes[..=(self.last + clear) as usize].fill(true);
        rest.no_ladders[..=(self.last + clear) as usize].fill(true);
        rest
    }

    /// About so many openings, in no order.
    fn draw(&self, aim: &Aim, count: usize, random: &mut Stream) -> Openings {
        let mut drawn = Openings::default();
        // Most boards give a hundred openings. The limit is for spaces in which they give none.
        for _ in 0..count / 8 {
            let Some(mut jumps) = self.opening.random_board(random) else { break };
            let removed = jumps.swap_remove(pick(random, jumps.len()));
            let Some(landings) = self.empty.with(&jumps) else { continue };
            let kind = self.opening.has_fixed_kinds().then_some(removed.is_snake());
            let mut ends = [[0; 2]; MOST_JUMPS];
            for (slot, jump) in ends[1..].iter_mut().zip(&jumps) {
                *slot = [jump.source as u16, jump.target as u16];
            }
            landings.each_addition(&self.opening, &jumps, kind, |jump, factor| {
                let mut mean = landings.after(&landings.turns, aim.start, jump, factor);
                for exit in self.exit_squares() {
                    let chance = landings.after(landings.on(exit), aim.start, jump, factor);
                    mean += chance * aim.empty.turns[exit as usize];
                    drawn.chances.push(chance);
                }
                ends[0] = [jump.source as u16, jump.target as u16];
                drawn.means.push(mean);
                drawn.ends.push(ends);
            });
            if drawn.means.len() >= count {
                break;
            }
        }
        drawn
    }
}

/// Sorted by their means.
#[derive(Default)]
pub struct Openings {
    /// On a board with no other jumps.
    means: Vec<f64>,
    /// For each opening, the chance of each exit.
    chances: Vec<f64>,
    /// The source and the target of each jump; zeros stand for none.
    ends: Vec<[[u16; 2]; MOST_JUMPS]>,
}

impl Openings {
    /// At most about `count`. `None` if there are too few to be of use.
    pub fn new(split: &Split, aim: &Aim, count: usize, seed: u64) -> Option<Self> {
        let parts: Vec<Self> = (0..PARTS)
            .into_par_iter()
            .map(|part| {
                split.draw(aim, count / PARTS as usize, &mut stream("openings", &[seed, part]))
            })
            .collect();
        let mut order: Vec<(f64, u32, u32)> = Vec::with_capacity(count);
        for (part, drawn) in (0..).zip(&parts) {
            order.extend((0..).zip(&drawn.means).map(|(index, mean)| (*mean, part, index)));
        }
        order.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        order.dedup_by(|a, b| a.0 == b.0);
        let mut sorted = Self::default();
        for (mean, part, index) in order {
            let (drawn, index) = (&parts[part as usize], index as usize);
            sorted.means.push(mean);
            sorted.chances.extend(&drawn.chances[index * split.exits..][..split.exits]);
            sorted.ends.push(drawn.ends[index]);
        }
        (sorted.means.len() > WINDOW).then_some(sorted)
    }

    fn jumps(&self, index: usize) -> impl Iterator<Item = Jump> {
        let used = self.ends[index].into_iter().filter(|[source, _]| *source > 0);
        used.map(|[source, target]| Jump { source: source.into(), target: target.into() })
    }

    /// The mean of the opening that lies a share of the way through them.
    fn mean_at(&self, share: f64) -> f64 {
        self.means[(share * self.means.len() as f64) as usize]
    }

    /// The jump for the gap and the opening that come nearest to the target, and how many pairs
    /// were scored.
    fn nearest(
        &self,
        split: &Split,
        aim: &Aim,
        rest: &Space,
        gap: &Gap,
    ) -> (Option<(Jump, usize)>, u64) {
        let (mut nearest, mut least, mut scored) = (None, f64::INFINITY, 0);
        let crowded = self.mean_at(0.02)..self.mean_at(0.98);
        let mut added: Vec<f64> = vec![0.0; split.exits];
        let Gap { landings, jumps, kind, .. } = gap;
        landings.each_addition(rest, jumps, *kind, |jump, factor| {
            let added_from = |square: u32| {
                landings.after(&landings.turns, square, jump, factor)
                    - aim.empty.turns[square as usize]
            };
            let wanted = aim.target - added_from(aim.start);
            if !crowded.contains(&wanted) {
                return;
            }
            for (slot, exit) in added.iter_mut().zip(split.exit_squares()) {
                *slot = added_from(exit);
            }
            let middle = self.means.partition_point(|mean| *mean < wanted);
            let first = middle.saturating_sub(WINDOW / 2).min(self.means.len() - WINDOW);
            for index in first..first + WINDOW {
                let chances = &self.chances[index * split.exits..][..split.exits];
                let later: f64 = chances.iter().zip(&added).map(|(chance, d)| chance * d).sum();
                let miss = (self.means[index] + later - aim.target).abs();
                if miss < least {
                    (nearest, least) = (Some((jump, index)), miss);
                }
            }
            scored += WINDOW as u64;
        });
        (nearest, scored)
    }

    /// Walks among rests, keeping near those that the commonest openings complete.
    pub fn walk(&self, walk: &mut Walk<'_>, split: &Split, aim: &Aim) -> Result<()> {
        let wanted = aim.target - (self.mean_at(0.5) - aim.empty.turns[aim.start as usize]);
        let least_clear = split.exits as u32;
        let mut clear = (split.rest.ends.len() as u32 / 2).max(least_clear);
        let mut rest = split.rest_beyond(clear);
        let mut jumps: Option<Vec<Jump>> = rest.random_board(&mut walk.random);
        let (mut newest, mut misses): (Option<Jump>, u32) = (None, 0);
        while !walk.is_over() {
            misses += 1;
            if misses > PATIENCE {
                (clear, misses) = ((clear * 5 / 6).max(least_clear), 0);
                rest = split.rest_beyond(clear);
            }
            let gap = match &jumps {
                Some(jumps) => aim.open_gap(&rest, jumps, newest, &mut walk.random),
                None => None,
            };
            let Some(gap) = gap else {
                jumps = rest.random_board(&mut walk.random);
                walk.count_try();
                continue;
            };
            let (nearest, scored) = self.nearest(split, aim, &rest, &gap);
            walk.search.tracker.add_scored(scored);
            if let Some((jump, opening)) = nearest {
                let mut whole = gap.filled(jump);
                whole.extend(self.jumps(opening));
                whole.sort_unstable();
                walk.try_board(whole)?;
                misses = 0;
            } else {
                walk.count_try();
            }
            let (next, _) = aim.nearest(&rest, &gap, wanted);
            (jumps, newest) = (Some(gap.filled(next)), Some(next));
        }
        Ok(())
    }
}
