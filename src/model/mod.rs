//! A game as the engines see it: its table of moves, its players, and what to simulate.

pub mod chain;
pub mod components;
pub mod explore;
pub mod game;
pub mod graph;
pub mod joint;
pub mod params;
pub mod scalar;
pub mod script;
pub mod simulation;
pub mod single_die;
pub mod table;
pub mod threshold;
