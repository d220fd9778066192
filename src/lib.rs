//! Parameter sweeps for games of pure chance: Snakes & Ladders, the wandering king, and any
//! game that is written in a file.
//!
//! - [`Game`] solves or simulates one game. Its [`Answer`] has the statistics and the exact
//!   [`Distribution`].
//! - [`Sweep`] runs an experiment, and [`Results`] reads the folder that it writes.
//! - [`Design`] searches for a Snakes & Ladders board.
//! - [`Monitor`] follows the progress of any of these, and cancels it.
//!
//! Parameters and columns have the same names as in experiment files and in `summary.parquet`.
//!
//! ```
//! let answer = boardsweep::Game::new("snakes").with("board", "classic").solve()?;
//! assert_eq!(answer.number("median"), Some(32.0));
//! # Ok::<(), boardsweep::Error>(())
//! ```
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`Game`], [`Design`] and [`Monitor`] |
//! | `sweep` | [`Sweep`] and [`Results`], with polars and plotters |
//! | `cli` (default) | `sweep`, and the `boardsweep` command, with clap |

// The default build reports unused code. A smaller one also leaves out the callers of some code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// No module uses one that is listed below it.
mod base;

mod input;

mod expr;

mod param;

mod model;

#[cfg(feature = "sweep")]
mod plot;

mod engine;

mod columns;

mod games;

mod experiment;

mod job;

mod design;

#[cfg(feature = "sweep")]
mod store;

#[cfg(feature = "sweep")]
mod sweep;

#[cfg(feature = "sweep")]
mod analysis;

#[cfg(feature = "sweep")]
mod report;

#[cfg(feature = "sweep")]
mod query;

#[cfg(feature = "cli")]
mod scaffold;

mod api;

#[cfg(feature = "cli")]
mod cli;

pub use api::board::Board;
pub use api::design::{Design, DesignedBoard};
pub use api::distribution::Distribution;
pub use api::game::{Answer, Game};
pub use api::monitor::{Monitor, Progress};
#[cfg(feature = "sweep")]
pub use api::results::{Results, Table};
#[cfg(feature = "sweep")]
pub use api::sweep::Sweep;
pub use api::value::{Column, Value};
pub use base::error::Error;

/// The entry point of the binary and of the Python package's command, and no part of the library's
/// interface. `program` is the command that starts it again. Returns the exit status.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub fn command_line(program: Vec<std::ffi::OsString>, arguments: &[std::ffi::OsString]) -> u8 {
    cli::main(program, arguments)
}

#[cfg(all(doctest, feature = "sweep"))]
#[doc = include_str!("../docs/library.md")]
struct ManualExamples;
