//! For callers that have no way to stop their work.

use crate::base::cancel::CancelToken;
use crate::base::error::Result;

/// Runs work whose only way to fail is to be stopped, with nobody to stop it.
pub fn run_uncancellable<T>(work: impl FnOnce(&CancelToken) -> Result<T>) -> T {
    work(&CancelToken::default()).expect("nobody else holds this stop")
}
