//! The exact engine: the game as an absorbing Markov chain.
//!
//! Nothing here subtracts where digits would cancel, so tiny chances and huge means keep their
//! relative accuracy. A value never depends on what was asked for before it. Nor does it depend on
//! the CPU: every kernel adds in one order, and logarithms come from the `libm` crate.

mod back_substitution;
pub mod conditioned;
mod convolution;
mod curve;
mod distribution;
mod hub_lu;
mod interface;
mod moments;
mod sparse_lu;
mod squaring;
mod statistics;
mod streak;
mod sums;
mod tail;
pub mod ties;
pub mod turn;
mod uncancellable;

pub use distribution::Distribution;
pub use hub_lu::elimination_cost;
pub use interface::ExactDistribution;
pub use moments::Moments;
pub use sparse_lu::SparseLu;
pub use statistics::{PERCENTILES, Statistics};
