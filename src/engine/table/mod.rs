//! The exact engine: the game as an absorbing Markov chain.
//!
//! Nothing here subtracts where digits would cancel, so tiny chances and huge means keep their
//! relative accuracy. A value never depends on what was asked for before it. Nor does it depend on
//! the CPU: every kernel adds in one order, and logarithms come from the `libm` crate.

mod back_substitution;
pub mod conditioned;
mod convolution;
mod curve;
mod hub_lu;
mod moments;
mod solution;
mod sparse_lu;
mod squaring;
mod streak;
mod sums;
mod tail;
pub mod turn;
mod uncancellable;

pub use super::distribution::{PERCENTILES, Statistics};
pub use hub_lu::elimination_cost;
pub use moments::Moments;
pub use solution::TableSolution;
pub use sparse_lu::SparseLu;
