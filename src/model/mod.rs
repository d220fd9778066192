//! A game as the engines see it: its table of moves, its players, and what to simulate.

pub mod game;
pub mod params;
pub mod simulation;
pub mod table;
pub mod threshold;
