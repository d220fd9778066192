//! Snakes & Ladders.

mod attachment;
pub mod board;
#[allow(dead_code)]
pub mod features;
pub mod file;
pub mod game;
pub mod keys;
pub mod picture;
mod random;
pub mod rules;
