//! Independent players, from the flows of one token.

use super::round::Flows;
use crate::engine::power::Power;
use crate::model::simulation::Until;

/// How a game's length follows from the chain's: it is the least or the greatest of several.
#[derive(Clone, Copy)]
pub struct Tokens {
    pub count: usize,
    pub until: Until,
}

impl Tokens {
    /// (aᵏ − bᵏ) / (a − b) for k tokens, as a sum, so that nothing cancels.
    fn slope(self, a: f64, b: f64) -> f64 {
        let (mut sum, mut power) = (1.0, 1.0);
        for _ in 1..self.count {
            power *= b;
            sum = sum * a + power;
        }
        sum
    }

    /// The seats that get to play a round, given that one token would.
    pub fn playing(self, flows: &Flows) -> f64 {
        match self.until {
            Until::First => self.slope(flows.unfinished() + flows.finishing, flows.unfinished()),
            Until::All => self.count as f64,
        }
    }

    pub fn chance(self, flows: &Flows) -> f64 {
        match self.until {
            Until::First => flows.finishing * self.playing(flows),
            Until::All => flows.finishing * self.slope(flows.done, flows.done_before),
        }
    }

    pub fn done(self, flows: &Flows) -> f64 {
        match self.until {
            Until::First => flows.done * self.slope(1.0, flows.unfinished()),
            Until::All => flows.done.power(self.count as i32),
        }
    }

    pub fn over(self, flows: &Flows) -> f64 {
        match self.until {
            Until::First => flows.unfinished().power(self.count as i32),
            Until::All => flows.unfinished() * self.slope(1.0, flows.done),
        }
    }

    /// At least the chance that the game ends, but later.
    pub fn pending(self, flows: &Flows) -> f64 {
        match self.until {
            Until::First => flows.live * self.slope(flows.unfinished(), flows.stuck),
            Until::All => flows.live * self.slope(flows.done + flows.live, flows.done),
        }
    }
}
