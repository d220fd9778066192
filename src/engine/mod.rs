//! The engines, which compute game lengths from a transition table or a Markov chain.
//!
//! [`table`] solves a table exactly, [`roll`] and [`crowd`] simulate it, and [`chain`] does all
//! three for a chain. Exact solvers feed a [`distribution`], and simulations return a [`tally`].

pub mod chain;
pub mod crowd;
pub mod distribution;
mod modular;
pub mod power;
pub mod rational;
pub mod roll;
pub mod routes;
mod sampling;
pub mod table;
pub mod tally;
mod threads;

pub use threads::{RunOptions, parallel_fold};
