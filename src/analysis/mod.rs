//! Computes statistics, laws and findings from stored rows, as values for the report to present.
//! `dataset` loads the columns, `study` identifies the factors, and `measure` estimates each cell.
//! `contrast`, `trend`, `findings`, `variance` and `law` test and fit those estimates, and
//! `overview` runs them all.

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
pub mod scores;
pub mod seats;
pub mod slice;
mod storage;
pub mod study;
pub mod trend;
pub mod variance;
