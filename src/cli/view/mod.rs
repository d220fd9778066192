//! Results as text for a terminal.

pub mod answer;
pub mod job;
pub mod preview;
pub mod rows;
mod table;
