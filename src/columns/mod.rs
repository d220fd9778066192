//! The columns of the summary table.

pub mod id;
