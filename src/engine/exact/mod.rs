//! The exact engine: the game as an absorbing Markov chain.
//!
//! Nothing here subtracts one chance from another, so tiny chances and huge means keep their
//! relative accuracy. A value never depends on what was asked for before it.

mod curve;
mod distribution;
mod hubs;
pub mod lasting;
mod moments;
mod shifts;
mod statistics;
mod sums;
mod system;
mod tail;
pub mod turn;

pub use distribution::Distribution;
pub use moments::Moments;
pub use statistics::{PERCENTILES, Statistics};
pub use system::System;
