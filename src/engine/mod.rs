//! Table → lengths. The engines see a game's table of moves, never the game.

pub mod chain;
pub mod crowd;
pub mod distribution;
mod modular;
mod power;
pub mod rational;
pub mod roll;
pub mod routes;
mod sampling;
pub mod table;
pub mod tally;
mod threads;

pub use threads::{RunOptions, parallel_fold};
