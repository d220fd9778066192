//! A game as the engines see it: its table of moves, its players, and what to simulate.

pub mod chain;
pub mod components;
pub mod game;
pub mod graph;
pub mod joint;
pub mod one_die;
pub mod params;
pub mod scalar;
pub mod script;
pub mod search;
pub mod simulation;
pub mod table;
pub mod threshold;
