//! Stored rows → statistics and findings, as values. Nothing here is worded or drawn.

pub mod answer;
pub mod cells;
pub mod check;
pub mod column;
mod contrast;
pub mod dataset;
pub mod differences;
pub mod effects;
pub mod findings;
mod fit;
pub mod frame;
pub mod groups;
pub mod growth;
pub mod laws;
pub mod lookup;
pub mod measure;
pub mod mixture;
pub mod pool;
pub mod predictors;
pub mod slice;
pub mod spread;
pub mod study;
pub mod trend;
