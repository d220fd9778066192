//! Generates random boards, rejecting those that can trap a token. A seed's board must never
//! change, so tests pin this file's output.

use super::board::{Board, Jump};
use super::house_rules::HouseRules;
use super::keys::{LADDERS, MAX_JUMP, MIN_JUMP, SNAKES, SQUARES};
use super::rules::Snakes;
use crate::base::error::{Error, Result};
use crate::base::random::{RandomStream, seeded_stream, uniform_below};
use crate::base::text::pluralize;
use crate::model::game::TabularRules;
use crate::model::params::SEED;
use crate::param::settings::Settings;

const MAX_DRAWS: u32 = 1000;

/// The attempts at rejection sampling of a free pair, before all the free pairs are enumerated.
const MAX_REJECTION_TRIES: u32 = 200;

/// Everything that a random board depends on.
#[derive(Clone, Copy, Debug)]
pub struct RandomBoardSpec {
    pub seed: u64,
    pub squares: u32,
    pub snakes: u32,
    pub ladders: u32,
    pub max_jump: Option<u32>,
    pub min_jump: u32,
}

impl RandomBoardSpec {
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

    /// Returns the sorted jumps, and the number of boards that were rejected first.
    pub fn draw(self) -> Result<(Vec<Jump>, u32)> {
        let Self { seed, squares, snakes, ladders, max_jump, min_jump } = self;
        let wanted =
            || format!("{} and {}", pluralize(snakes, "snake"), pluralize(ladders, "ladder"));
        if 2 * (snakes + ladders) >= squares {
            return Err(Error::infeasible(format!(
                "{} do not fit: a board of {squares} squares has room for {}",
                wanted(),
                pluralize((squares - 1) / 2, "jump"),
            )));
        }
        if min_jump > self.max_length() && snakes + ladders > 0 {
            return Err(Error::infeasible(format!(
                "`min_jump` is {min_jump}, but no jump here can be longer than {}",
                self.max_length().min(squares - 2)
            )));
        }
        let [a, b, c, d] = [squares, snakes, ladders, max_jump.unwrap_or(0)].map(u64::from);
        let mut rng = seeded_stream("board", &[seed, a, b, c, d]);
        for redraws in 0..MAX_DRAWS {
            if let Some(jumps) = self.try_jumps(&mut rng).filter(|jumps| !can_trap(squares, jumps))
            {
                return Ok((jumps, redraws));
            }
        }
        let reason = match (max_jump, min_jump) {
            (None, 1) => "trapped a token",
            (Some(_), 1) => "trapped a token or could not satisfy `max_jump`",
            _ => "trapped a token or had no room for jumps of these lengths",
        };
        Err(Error::infeasible(format!("each of 1,000 random boards with {} {reason}", wanted())))
    }

    /// An upper bound on the length of a jump.
    fn max_length(self) -> u32 {
        self.max_jump.unwrap_or(u32::MAX).min(self.squares - 1)
    }

    fn try_jumps(self, rng: &mut RandomStream) -> Option<Vec<Jump>> {
        let mut free: Vec<bool> = vec![true; self.squares as usize];
        free[0] = false;
        let mut jumps: Vec<Jump> = Vec::with_capacity((self.snakes + self.ladders) as usize);
        for index in 0..self.snakes + self.ladders {
            let (low, high) = sample_free_pair(rng, &free, self.min_jump, self.max_length())?;
            free[low as usize] = false;
            free[high as usize] = false;
            let (source, target) = if index < self.snakes { (high, low) } else { (low, high) };
            jumps.push(Jump { source, target });
        }
        jumps.sort_unstable_by_key(|jump| jump.source);
        Some(jumps)
    }
}

/// Samples uniformly from the pairs of free squares that are `min_length` to `max_length` apart.
/// Returns `None` if there is no such pair.
fn sample_free_pair(
    rng: &mut RandomStream,
    free: &[bool],
    min_length: u32,
    max_length: u32,
) -> Option<(u32, u32)> {
    let is_free = |square: u32| free.get(square as usize) == Some(&true);
    for _ in 0..MAX_REJECTION_TRIES {
        let low = uniform_below(rng, free.len() as u64) as u32;
        let high =
            low + min_length + uniform_below(rng, (max_length - min_length + 1).into()) as u32;
        if is_free(low) && is_free(high) {
            return Some((low, high));
        }
    }
    let squares: Vec<u32> = (0..free.len() as u32).filter(|square| is_free(*square)).collect();
    // `squares` is sorted, so each square's possible partners are a contiguous slice.
    let partners = |low: u32| {
        let first = squares.partition_point(|high| *high < low + min_length);
        &squares[first..squares.partition_point(|high| *high <= low + max_length)]
    };
    let pairs: usize = squares.iter().map(|low| partners(*low).len()).sum();
    if pairs == 0 {
        return None;
    }
    let mut pick = uniform_below(rng, pairs as u64) as usize;
    for low in &squares {
        match partners(*low).get(pick) {
            Some(high) => return Some((*low, *high)),
            None => pick -= partners(*low).len(),
        }
    }
    unreachable!("the pick is below the number of pairs")
}

/// Whether the board has a trap under the default rules. The highest square of a trap must have six
/// snakes' heads directly above it, or a roll would lead higher. Few boards have such a run, so the
/// graph search is usually skipped.
fn can_trap(squares: u32, jumps: &[Jump]) -> bool {
    let is_wall =
        |run: &[Jump]| run[5].source - run[0].source == 5 && run.iter().all(|jump| jump.is_snake());
    if !jumps.windows(6).any(is_wall) {
        return false;
    }
    let rules = Snakes::from_board(Board::plain(squares, jumps.to_vec()), HouseRules::default());
    rules.is_ok_and(|rules| rules.table().has_traps())
}
