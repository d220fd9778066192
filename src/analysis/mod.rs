//! Stored rows → statistics and findings, as values. Nothing here is worded or drawn.

pub mod agreement;
pub mod cells;
pub mod column;
pub mod contrast;
pub mod dataset;
pub mod descriptive;
pub mod differences;
pub mod distributions;
pub mod findings;
pub mod frame;
pub mod groups;
pub mod law;
pub mod lookup;
pub mod measure;
pub mod mixture;
pub mod overview;
pub mod pool;
pub mod predictors;
pub mod seats;
pub mod slice;
pub mod study;
pub mod trend;
pub mod variance;
