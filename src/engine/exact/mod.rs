//! The exact engine: the game as an absorbing Markov chain.
//!
//! Nothing here subtracts where digits would cancel, so tiny chances and huge means keep their
//! relative accuracy. A value never depends on what was asked for before it. Nor does it depend on
//! the CPU: every kernel adds in one order, and logarithms come from the `libm` crate.

mod curve;
mod descent;
mod distribution;
mod hubs;
pub mod lasting;
mod lengths;
mod moments;
mod shifts;
mod squaring;
mod statistics;
mod streak;
mod sums;
mod system;
mod tail;
pub mod ties;
pub mod turn;
mod unstopped;

pub use distribution::Distribution;
pub use hubs::elimination_cost;
pub use lengths::ExactDistribution;
pub use moments::Moments;
pub use statistics::{PERCENTILES, Statistics};
pub use system::SparseLu;
