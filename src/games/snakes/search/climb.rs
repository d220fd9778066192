//! A search for any wishes: late acceptance hill climbing (Burke and Bykov, European Journal of
//! Operational Research 258, 2017).
//!
//! A change is kept if the board is no worse than it is now, or than it was a fixed number of tries
//! ago. That cools as annealing does, but only compares scores, so no wish needs a temperature.

use super::Walk;
use super::score::{Score, Scored};
use crate::base::error::Result;

/// `memory` is how many tries ago. A climb settles after some hundred times as many.
pub fn climb(
    walk: &mut Walk<'_>,
    start: Scored,
    memory: usize,
    heeds_crossings: bool,
) -> Result<()> {
    // A climb that ignores crossings wanders freely where many boards score alike.
    let seen = |score: Score| if heeds_crossings { score } else { Score { crossings: 0, ..score } };
    let mut current = start;
    let mut past: Vec<Score> = vec![seen(current.score); memory];
    for slot in (0..memory).cycle() {
        if walk.is_over() {
            break;
        }
        let jumps = walk.search.space.neighbour(&current.jumps, &mut walk.random);
        let next = walk.try_board(jumps)?;
        let score = seen(next.score);
        if !seen(current.score).beats(&score) || score.beats(&past[slot]) {
            current = next;
        }
        past[slot] = seen(current.score);
    }
    Ok(())
}
