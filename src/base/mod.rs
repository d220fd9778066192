//! What every other folder needs: errors, users' files as values with places, and wording.

pub mod datum;
pub mod error;
pub mod forecast;
pub mod median;
pub mod node;
pub mod number;
pub mod progress;
pub mod source;
pub mod stop;
pub mod stream;
pub mod text_table;
pub mod words;
