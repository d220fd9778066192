//! A chain's mean length and the probabilities of each seat's win and each named end, as exact fractions.

use dashu_ratio::RBig;

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::engine::rational::{RationalRow, expected_rewards};
use crate::model::chain::{Chain, Exit, START};
use crate::model::graph::Target;

/// The fractions, formatted in lowest terms.
#[derive(Clone, Debug)]
pub struct Fractions {
    /// `None` if the mean is infinite.
    pub mean: Option<String>,
    pub wins: Vec<String>,
    pub ends: Vec<String>,
}

/// The chain's states must describe every seat.
pub fn solve(chain: &Chain, cancel: &CancelToken) -> Result<Fractions> {
    let mut totals = expected_totals(chain, cancel)?.into_iter();
    let mean = totals.next().flatten().map(|mean| mean.to_string());
    let mut wins: Vec<String> =
        totals.map(|p| p.expect("a game ends at most once").to_string()).collect();
    let ends = wins.split_off(chain.shape.seats);
    Ok(Fractions { mean, wins, ends })
}

/// Returns the mean length (`None` if infinite), each seat's win probability, and the probability
/// of each named end.
pub fn expected_totals(chain: &Chain, cancel: &CancelToken) -> Result<Vec<Option<RBig>>> {
    let mut rows: Vec<RationalRow> = Vec::new();
    for state in 0..chain.states() as u32 {
        // Reward 0 counts completed rounds, and the others count wins and named ends.
        let rewards: Vec<RBig> = vec![RBig::ZERO; 1 + chain.shape.seats + chain.shape.named_ends];
        let mut row = RationalRow { moves: Vec::new(), rewards };
        for &edge in chain.edges(state) {
            let p = chain.effect(edge).exact_probability.to_rational().ok_or_else(|| {
                Error::input(
                    "this game has a probability that is not a fraction, or has over 1,200 digits",
                )
                .hint("leave out `--fraction`")
            })?;
            if !edge.stays_in_round() {
                row.rewards[0] += &p;
            }
            match edge.target() {
                Target::SameRound(to) | Target::NextRound(to) => row.moves.push((to, p)),
                Target::Exit(exit) => {
                    let Exit { winner, name, .. } = chain.exits[exit as usize];
                    let end = name.map(|name| chain.shape.seats + usize::from(name));
                    if let Some(index) = winner.map(usize::from).or(end) {
                        row.rewards[1 + index] += p;
                    }
                }
            }
        }
        rows.push(row);
    }
    expected_rewards(&rows, START, cancel)
}
