//! Results as text for a terminal.

pub mod job;
pub mod preview;
