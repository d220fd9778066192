//! The engines for a general chain, and for a game that is too large for one.
//!
//! As in [`super::table`], nothing here subtracts one chance from another, and a value never depends
//! on what was asked for before it.

pub mod crowd;
mod curve;
pub mod direct;
mod elimination;
pub mod fraction;
pub mod guide_table;
mod lanes;
pub mod roll;
mod round;
mod solution;
mod sparse_operator;
mod tail;
mod tally_builder;

pub use solution::ChainSolution;
