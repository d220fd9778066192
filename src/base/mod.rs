//! What every other folder needs: errors, users' files as values with places, and wording.

pub mod cancel;
pub mod datum;
pub mod error;
pub mod forecast;
pub mod progress;
pub mod random;
pub mod source;
pub mod text;
