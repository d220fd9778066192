//! Options for running a simulation, and dynamic scheduling of work across threads.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::cancel::CancelToken;
use crate::base::error::Result;

/// How a simulation runs. No option affects its result.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// Whether to divide the job among the threads of the current rayon pool.
    pub parallel: bool,
    pub cancel: &'a CancelToken,
    /// A progress callback, which receives the number of games played since its last call.
    pub on_games: &'a (dyn Fn(u64) + Sync),
    /// The predicted mean length, which converts rounds to games for progress within a block.
    pub rounds_per_game: f64,
}

/// Hands out `0..count` in order to the threads of the current rayon pool, and returns each
/// thread's state. Rayon's own iterators split a range up front, which leaves threads idle when the
/// costs differ widely.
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
