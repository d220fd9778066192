//! Utilities that every other module uses: errors and the source spans that they point to,
//! cancellation, progress and time forecasts, random streams, table values and text formatting.

pub mod cancel;
pub mod datum;
pub mod error;
pub mod forecast;
pub mod progress;
pub mod random;
pub mod source;
pub mod text;
