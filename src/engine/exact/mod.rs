//! The exact engine: the game as an absorbing Markov chain.
//!
//! Nothing here subtracts one chance from another, so tiny chances and huge means keep their
//! relative accuracy. A value never depends on what was asked for before it.

mod curve;
mod figures;
mod hubs;
pub mod lasting;
mod law;
mod moments;
mod shifts;
mod sums;
mod system;
mod tail;
pub mod turn;

pub use figures::{Figures, PERCENTILES};
pub use law::Law;
pub use moments::Moments;
pub use system::System;
