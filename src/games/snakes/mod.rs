//! Snakes & Ladders. `keys` declares the parameters, and `game` resolves them. A `board` is built
//! in, drawn by `random` or parsed by `file`, and `rules` compiles it with the `house_rules` to a
//! transition table. `features`, `stats` and `picture` describe a board.

mod attachment;
pub mod board;
pub mod features;
pub mod file;
pub mod game;
pub mod house_rules;
pub mod keys;
pub mod lead;
#[cfg(feature = "sweep")]
pub mod picture;
mod random;
pub mod rules;
pub mod special;
pub mod stats;
