//! Parameter sweeps for games of pure chance: Snakes & Ladders, the wandering king, and any
//! game that is written in a file.
//!
//! [`Game`] solves or simulates one game, and [`Sweep`] runs an experiment. Parameters and columns
//! go by the names that they have in experiment files and in `summary.parquet`.
//!
//! ```
//! let answer = boardsweep::Game::new("snakes").with("board", "classic").solve()?;
//! assert_eq!(answer.number("median"), Some(32.0));
//! # Ok::<(), boardsweep::Error>(())
//! ```

// No module uses one that is listed below it.
mod base;

mod input;

mod expr;

mod param;

mod model;

mod plot;

mod engine;

mod columns;

mod games;

mod experiment;

mod job;

mod design;

mod store;

mod sweep;

mod analysis;

mod report;

mod query;

mod scaffold;

mod api;

mod cli;

pub use api::design::{Design, DesignedBoard};
pub use api::game::{Answer, Game};
pub use api::monitor::{Monitor, Progress};
pub use api::results::{Results, Table};
pub use api::sweep::Sweep;
pub use api::value::{Column, Value};
pub use base::error::Error;

/// The binary's entry point, and no part of the library's interface.
#[doc(hidden)]
pub fn command_line() -> std::process::ExitCode {
    cli::main()
}
