//! For callers that have no way to stop their work.

use crate::base::error::Result;
use crate::base::stop::Stop;

/// Runs work whose only way to fail is to be stopped, with nobody to stop it.
pub fn to_the_end<T>(work: impl FnOnce(&Stop) -> Result<T>) -> T {
    work(&Stop::default()).expect("nobody else holds this stop")
}
