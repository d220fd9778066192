//! A search for any wishes: simulated annealing that tunes itself.
//!
//! Wishes come in any units, so neither the temperature nor the price of breaking a requirement is
//! fixed. The temperature is steered so that a falling share of the changes for the worse are kept.
//! The price is steered so that the walk keeps crossing the edge of what is allowed, where the best
//! boards usually lie. A walk that may never cross that edge gets stuck far sooner.

use std::collections::HashMap;

use rand::RngExt;
use xxhash_rust::xxh3::Xxh3;

use super::score::{Score, Scored};
use super::walk::Walk;
use crate::base::error::Result;
use crate::games::snakes::board::Jump;

/// The share of the changes for the worse that are kept: at first, for a walk from a random board
/// and for one from the best board, and at last.
pub const HOT: f64 = 0.2;
pub const WARM: f64 = 0.05;
const COLD: f64 = 0.005;

/// A change of the figure by this share is as likely as not to be kept, until the steering sets in.
const FIRST_TEMPERATURE: f64 = 0.1;

/// The share of its time that a walk spends on boards that meet the requirements.
const TIME_WITHIN: f64 = 0.4;

/// How much one step changes the log of the temperature or of the price, at most. A walk must be
/// able to change the temperature by several times e, so a short one steers harder.
const STEERING: f64 = 0.01;
const STEERING_OF_A_WHOLE_WALK: f64 = 30.0;

/// The price stays within this factor of 1, so that it can recover when it starts to matter.
const PRICE_RANGE: f64 = 1000.0;

/// A board that comes up again costs no try. A walk ends when it meets little else.
const MOST_STEPS_PER_TRY: u64 = 6;

/// What a walk makes small.
#[derive(Clone, Copy)]
pub enum Focus {
    /// While no board meets the requirements.
    Shortfall,
    Cost,
    /// Among the boards that cost no more than this.
    Crossings {
        cost: f64,
    },
}

impl Focus {
    /// The figure to make small, and how far the board is from being allowed.
    fn view(self, score: &Score) -> (f64, f64) {
        match self {
            Self::Shortfall => (score.shortfall, 0.0),
            Self::Cost => (score.cost, score.shortfall),
            Self::Crossings { cost } => {
                let excess = relative_change(cost, score.cost).max(0.0);
                (1.0 + score.crossings as f64, score.shortfall + excess)
            }
        }
    }
}

/// Near the log of the ratio where that is small, and never beyond ±2.
fn relative_change(from: f64, to: f64) -> f64 {
    if from == to {
        0.0
    } else if from.is_infinite() || to.is_infinite() {
        2.0f64.copysign(to - from)
    } else {
        (to - from) / f64::midpoint(from.abs(), to.abs())
    }
}

fn fingerprint(jumps: &[Jump]) -> u64 {
    let mut hasher = Xxh3::new();
    for jump in jumps {
        hasher.update(&(u64::from(jump.source) << 32 | u64::from(jump.target)).to_le_bytes());
    }
    hasher.digest()
}

pub fn anneal(walk: &mut Walk<'_>, start: Scored, focus: Focus, first_share: f64) -> Result<()> {
    let length = walk.tries_left();
    let steering = STEERING.max(STEERING_OF_A_WHOLE_WALK / length as f64).min(1.0);
    let (mut temperature, mut price) = (FIRST_TEMPERATURE, 1.0);
    let mut known: HashMap<u64, Score> = HashMap::new();
    let mut current = start;
    for _ in 0..MOST_STEPS_PER_TRY * length {
        if walk.is_over() {
            break;
        }
        let jumps = walk.search.space.neighbour(&current.jumps, &mut walk.random);
        let key = fingerprint(&jumps);
        let next = match known.get(&key) {
            Some(score) => Scored { jumps, score: *score },
            None => walk.try_board(jumps)?,
        };
        known.insert(key, next.score);
        if next.score.traps > 0 || current.score.traps > 0 {
            if next.score.traps <= current.score.traps {
                current = next;
            }
            continue;
        }

        let [(figure, breach), (next_figure, next_breach)] =
            [&current.score, &next.score].map(|score| focus.view(score));
        let loss = relative_change(figure, next_figure) + price * (next_breach - breach);
        let is_kept = loss <= 0.0 || walk.random.random::<f64>() < libm::exp(-loss / temperature);
        if loss > 0.0 {
            let progress = 1.0 - walk.tries_left() as f64 / length as f64;
            let share = first_share * libm::pow(COLD / first_share, progress);
            // This is 0 on average when the share that is kept is the one that is wanted.
            let error = (share - f64::from(is_kept)) / share.sqrt();
            temperature = (temperature * libm::exp(steering * error)).clamp(1e-300, 1e3);
        }
        let is_within = if is_kept { next_breach == 0.0 } else { breach == 0.0 };
        price *= libm::exp(STEERING * (TIME_WITHIN - f64::from(is_within)));
        price = price.clamp(1.0 / PRICE_RANGE, PRICE_RANGE);
        if is_kept {
            current = next;
        }
    }
    Ok(())
}
