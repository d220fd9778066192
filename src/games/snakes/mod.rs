//! Snakes & Ladders.

mod attachment;
pub mod board;
pub mod facts;
pub mod features;
pub mod file;
pub mod game;
pub mod house;
pub mod keys;
pub mod picture;
mod random;
pub mod rules;
pub mod search;
pub mod special;
