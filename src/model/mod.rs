//! The representations of a game that the engines work on.
//!
//! A [`game`] yields a transition [`table`] or a [`script`], which [`explore`] turns into a general
//! Markov [`chain`]. [`simulation`] describes the players and the games to simulate.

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
