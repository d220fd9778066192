//! The engines for a general Markov chain. The exact solver is [`ChainSolution`], built on `curve`,
//! `round`, `elimination` and `tail`, and [`fraction`] is its rational counterpart. [`roll`] and
//! [`crowd`] simulate a chain, and [`direct`] simulates a game too large for one. As in
//! [`super::table`], no subtraction cancels, and no result depends on the order of queries.

pub mod crowd;
mod curve;
pub mod direct;
mod elimination;
mod end_counts;
pub mod fraction;
pub mod guide_table;
mod lanes;
mod race_counters;
pub mod roll;
mod round;
mod solution;
mod sparse_operator;
mod tail;
mod tally_builder;

pub use solution::ChainSolution;
