//! Runs cancellable work for callers that have no [`CancelToken`].

use crate::base::cancel::CancelToken;
use crate::base::error::Result;

/// `work` must fail only by cancellation, which cannot happen with a private token.
pub fn run_uncancellable<T>(work: impl FnOnce(&CancelToken) -> Result<T>) -> T {
    work(&CancelToken::default()).expect("nothing else can cancel this token")
}
