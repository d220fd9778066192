//! Snakes & Ladders.

mod attachment;
pub mod board;
pub mod features;
pub mod file;
pub mod game;
pub mod house_rules;
pub mod keys;
#[cfg(feature = "sweep")]
pub mod picture;
mod random;
pub mod rules;
pub mod special;
pub mod stats;
