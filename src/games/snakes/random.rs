//! Random boards. A seed's board must never change: tests pin this file's output.

use super::board::{Board, Jump};
use super::house::HouseRules;
use super::keys::{LADDERS, MAX_JUMP, MIN_JUMP, SNAKES, SQUARES};
use super::rules::Snakes;
use crate::base::error::{Error, Result};
use crate::base::stream::{Stream, below, stream};
use crate::base::words::counted;
use crate::model::game::Rules;
use crate::model::params::SEED;
use crate::param::settings::Settings;

const MAX_DRAWS: u32 = 1000;

/// Blind tries at a free pair, before all the free pairs are counted instead.
const BLIND_TRIES: u32 = 200;

/// All that a random board depends on.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub seed: u64,
    pub squares: u32,
    pub snakes: u32,
    pub ladders: u32,
    pub max_jump: Option<u32>,
    pub min_jump: u32,
}

impl Recipe {
    pub fn of(settings: &Settings) -> Self {
        Self {
            seed: settings.get(SEED),
            squares: settings.get(SQUARES),
            snakes: settings.get(SNAKES),
            ladders: settings.get(LADDERS),
            max_jump: settings.get(MAX_JUMP),
            min_jump: settings.get(MIN_JUMP).unwrap_or(1),
        }
    }

    /// The sorted jumps, and how many boards were thrown away before them.
    pub fn draw(self) -> Result<(Vec<Jump>, u32)> {
        let Self { seed, squares, snakes, ladders, max_jump, min_jump } = self;
        let wanted = || format!("{} and {}", counted(snakes, "snake"), counted(ladders, "ladder"));
        if 2 * (snakes + ladders) >= squares {
            return Err(Error::infeasible(format!(
                "{} do not fit: a board of {squares} squares has room for {}",
                wanted(),
                counted((squares - 1) / 2, "jump"),
            )));
        }
        if min_jump > self.reach() && snakes + ladders > 0 {
            return Err(Error::infeasible(format!(
                "`min_jump` is {min_jump}, but no jump here can be longer than {}",
                self.reach().min(squares - 2)
            )));
        }
        let [a, b, c, d] = [squares, snakes, ladders, max_jump.unwrap_or(0)].map(u64::from);
        let mut random = stream("board", &[seed, a, b, c, d]);
        for redraws in 0..MAX_DRAWS {
            if let Some(jumps) =
                self.try_jumps(&mut random).filter(|jumps| !can_trap(squares, jumps))
            {
                return Ok((jumps, redraws));
            }
        }
        let fault = match (max_jump, min_jump) {
            (None, 1) => "trapped a token",
            (Some(_), 1) => "trapped a token or broke `max_jump`",
            _ => "trapped a token or had no room for jumps of these lengths",
        };
        Err(Error::infeasible(format!("each of 1,000 random boards with {} {fault}", wanted())))
    }

    /// No jump is longer than this.
    fn reach(self) -> u32 {
        self.max_jump.unwrap_or(u32::MAX).min(self.squares - 1)
    }

    fn try_jumps(self, random: &mut Stream) -> Option<Vec<Jump>> {
        let mut free: Vec<bool> = (0..self.squares).map(|square| square > 0).collect();
        let mut jumps: Vec<Jump> = Vec::new();
        for index in 0..self.snakes + self.ladders {
            let (low, high) = free_pair(random, &free, self.min_jump, self.reach())?;
            free[low as usize] = false;
            free[high as usize] = false;
            let (source, target) = if index < self.snakes { (high, low) } else { (low, high) };
            jumps.push(Jump { source, target });
        }
        jumps.sort_unstable();
        Some(jumps)
    }
}

/// Uniform among the pairs of free squares that are from `least` to `reach` apart.
fn free_pair(random: &mut Stream, free: &[bool], least: u32, reach: u32) -> Option<(u32, u32)> {
    let is_free = |square: u32| free.get(square as usize) == Some(&true);
    for _ in 0..BLIND_TRIES {
        let low = below(random, free.len() as u64) as u32;
        let high = low + least + below(random, (reach - least + 1).into()) as u32;
        if is_free(low) && is_free(high) {
            return Some((low, high));
        }
    }
    let squares: Vec<u32> = (0..free.len() as u32).filter(|square| is_free(*square)).collect();
    // Each square's partners lie together in that list.
    let partners = |low: u32| {
        let first = squares.partition_point(|high| *high < low + least);
        &squares[first..squares.partition_point(|high| *high <= low + reach)]
    };
    let pairs: usize = squares.iter().map(|low| partners(*low).len()).sum();
    if pairs == 0 {
        return None;
    }
    let mut pick = below(random, pairs as u64) as usize;
    for low in &squares {
        match partners(*low).get(pick) {
            Some(high) => return Some((*low, *high)),
            None => pick -= partners(*low).len(),
        }
    }
    unreachable!("the pick is below the number of pairs")
}

/// Under the default rules. The highest square of a trap has six snakes' heads just above it,
/// which most boards lack.
fn can_trap(squares: u32, jumps: &[Jump]) -> bool {
    let is_wall =
        |run: &[Jump]| run[5].source - run[0].source == 5 && run.iter().all(|jump| jump.is_snake());
    if !jumps.windows(6).any(is_wall) {
        return false;
    }
    let rules = Snakes::on(Board::plain(squares, jumps.to_vec()), HouseRules::default());
    rules.is_ok_and(|rules| rules.table().has_traps())
}
