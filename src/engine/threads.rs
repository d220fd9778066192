//! How work is run, and shared among threads.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::cancel::CancelToken;
use crate::base::error::Result;

/// How a simulation runs. None of this changes its result.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// Share the job among the threads of the current rayon pool.
    pub parallel: bool,
    pub cancel: &'a CancelToken,
    /// Told how many more games have been played.
    pub on_games: &'a (dyn Fn(u64) + Sync),
    /// As predicted. Within a long block, the rounds so far are told as so many games.
    pub rounds_per_game: f64,
}

/// Calls `work` on each of `0..count`, in that order, on every thread of the current rayon pool,
/// and returns each thread's state. Rayon's own iterators split a range up front, which leaves a
/// thread idle when the costs differ widely.
pub fn parallel_fold<S: Send>(
    count: u64,
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, u64) -> Result<()> + Sync,
) -> Result<Vec<S>> {
    let next = AtomicU64::new(0);
    let states = rayon::broadcast(|_| {
        let mut state = new_state();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= count {
                return Ok(state);
            }
            work(&mut state, index).inspect_err(|_| next.store(count, Ordering::Relaxed))?;
        }
    });
    states.into_iter().collect()
}
