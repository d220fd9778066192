//! The engines for a general chain, and for a game that is too large for one.
//!
//! As in [`super::exact`], nothing here subtracts one chance from another, and a value never depends
//! on what was asked for before it.

mod counts;
pub mod crowd;
mod curve;
pub mod direct;
pub mod fraction;
pub mod guide;
mod lanes;
mod pushes;
pub mod roll;
mod round;
mod solution;
mod tail;
mod tokens;
mod visits;

pub use solution::ChainSolution;
