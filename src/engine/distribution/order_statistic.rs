//! The minimum or the maximum of the lengths of k independent tokens.
//!
//! With one token's cdf F and survival function S, the minimum has the survival function Sᵏ and the
//! maximum has the cdf Fᵏ. Differences of such powers are factored, so that nothing cancels.

use super::TokenState;
use crate::engine::power::PortablePowi;
use crate::model::simulation::Until;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OrderStatistic {
    pub count: usize,
    pub until: Until,
}

impl OrderStatistic {
    /// Computes (aᵏ − bᵏ) / (a − b) without subtraction, as Σᵢ aⁱ bᵏ⁻¹⁻ⁱ.
    #[inline]
    pub fn power_quotient(self, a: f64, b: f64) -> f64 {
        let (mut sum, mut power) = (1.0, 1.0);
        for _ in 1..self.count {
            power *= b;
            sum = sum * a + power;
        }
        sum
    }

    /// The expected number of seats that play round t, divided by one token's S(t − 1).
    #[inline]
    pub fn expected_active_seats(self, token: TokenState) -> f64 {
        match self.until {
            Until::First => {
                self.power_quotient(token.unfinished() + token.finishing, token.unfinished())
            }
            Until::All => self.count as f64,
        }
    }

    #[inline]
    pub fn pmf(self, token: TokenState) -> f64 {
        match self.until {
            Until::First => token.finishing * self.expected_active_seats(token),
            Until::All => token.finishing * self.power_quotient(token.done, token.done_before),
        }
    }

    pub fn cdf(self, token: TokenState) -> f64 {
        match self.until {
            Until::First => token.done * self.power_quotient(1.0, token.unfinished()),
            Until::All => token.done.portable_powi(self.count as i32),
        }
    }

    pub fn sf(self, token: TokenState) -> f64 {
        match self.until {
            Until::First => token.unfinished().portable_powi(self.count as i32),
            Until::All => token.unfinished() * self.power_quotient(1.0, token.done),
        }
    }

    /// An upper bound on the probability that the game ends in a later round.
    #[inline]
    pub fn pending(self, token: TokenState) -> f64 {
        token.pending
            * match self.until {
                Until::First => self.power_quotient(token.unfinished(), token.trapped),
                Until::All => self.power_quotient(token.done + token.pending, token.done),
            }
    }
}
