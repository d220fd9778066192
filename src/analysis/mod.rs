//! Stored rows → statistics.

pub mod check;
pub mod data;
pub mod fit;
pub mod labels;
pub mod measure;
pub mod pool;
pub mod study;
