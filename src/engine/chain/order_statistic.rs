//! Independent players, from the flows of one token.

use super::round::RoundFlows;
use crate::engine::power::PortablePowi;
use crate::model::simulation::Until;

/// How a game's length follows from the chain's: it is the least or the greatest of several.
#[derive(Clone, Copy)]
pub struct OrderStatistic {
    pub count: usize,
    pub until: Until,
}

impl OrderStatistic {
    /// (aᵏ − bᵏ) / (a − b) for k tokens, as a sum, so that nothing cancels.
    fn power_quotient(self, a: f64, b: f64) -> f64 {
        let (mut sum, mut power) = (1.0, 1.0);
        for _ in 1..self.count {
            power *= b;
            sum = sum * a + power;
        }
        sum
    }

    /// The seats that get to play a round, given that one token would.
    pub fn expected_active_seats(self, flows: &RoundFlows) -> f64 {
        match self.until {
            Until::First => {
                self.power_quotient(flows.unfinished() + flows.finishing, flows.unfinished())
            }
            Until::All => self.count as f64,
        }
    }

    pub fn pmf(self, flows: &RoundFlows) -> f64 {
        match self.until {
            Until::First => flows.finishing * self.expected_active_seats(flows),
            Until::All => flows.finishing * self.power_quotient(flows.done, flows.done_before),
        }
    }

    pub fn cdf(self, flows: &RoundFlows) -> f64 {
        match self.until {
            Until::First => flows.done * self.power_quotient(1.0, flows.unfinished()),
            Until::All => flows.done.portable_powi(self.count as i32),
        }
    }

    pub fn survival(self, flows: &RoundFlows) -> f64 {
        match self.until {
            Until::First => flows.unfinished().portable_powi(self.count as i32),
            Until::All => flows.unfinished() * self.power_quotient(1.0, flows.done),
        }
    }

    /// At least the chance that the game ends, but later.
    pub fn pending(self, flows: &RoundFlows) -> f64 {
        match self.until {
            Until::First => flows.live * self.power_quotient(flows.unfinished(), flows.trapped),
            Until::All => flows.live * self.power_quotient(flows.done + flows.live, flows.done),
        }
    }
}
