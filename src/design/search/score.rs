//! A board's score, how scores are compared, and the trait that computes them.

use crate::base::error::Result;
use crate::games::snakes::board::Jump;
use crate::games::snakes::rules::Snakes;

/// Values within this relative tolerance are treated as equal, since they differ only by rounding.
const RELATIVE_TOLERANCE: f64 = 1e-12;

/// Scores a board against the designer's criteria.
pub trait Objective: Sync {
    fn score(&self, rules: &Snakes) -> Result<Score>;

    /// A lower bound on the cost, if one is known.
    fn min_cost(&self) -> Option<f64>;

    /// The target, if the cost is the distance of one token's mean from it. That case has faster
    /// methods.
    fn target_mean(&self) -> Option<f64>;

    /// Describes the best score so far, for the progress display.
    fn describe(&self, best: &Score) -> String;
}

/// Scores are compared lexicographically, in the order of the fields. Lower is better.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    /// The number of states from which a token cannot finish.
    pub traps: u32,
    /// How far the board is from meeting the requirements: 0 if it meets them all.
    pub violation: f64,
    /// How far it is from meeting the layout rules.
    pub layout: f64,
    pub cost: f64,
    pub crossings: u64,
}

impl Score {
    pub fn is_acceptable(&self) -> bool {
        self.traps == 0 && self.violation == 0.0
    }

    /// Whether the board meets the requirements and the layout rules, at a cost of up to `cost`.
    pub fn meets_all(&self, cost: f64) -> bool {
        self.is_acceptable() && self.layout == 0.0 && self.cost <= cost
    }

    pub fn beats(&self, other: &Self) -> bool {
        if self.traps != other.traps {
            self.traps < other.traps
        } else if !approx_eq(self.violation, other.violation) {
            self.violation < other.violation
        } else if !approx_eq(self.layout, other.layout) {
            self.layout < other.layout
        } else if !approx_eq(self.cost, other.cost) {
            self.cost < other.cost
        } else {
            self.crossings < other.crossings
        }
    }
}

fn approx_eq(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= RELATIVE_TOLERANCE * a.abs().min(b.abs())
}

#[derive(Clone, Debug)]
pub struct ScoredBoard {
    /// The jumps, in ascending order.
    pub jumps: Vec<Jump>,
    pub score: Score,
}

impl ScoredBoard {
    /// Replaces this board if `other` is strictly better.
    pub fn keep_better(&mut self, other: &Self) {
        if other.score.beats(&self.score) {
            self.clone_from(other);
        }
    }
}
