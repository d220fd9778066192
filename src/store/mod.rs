//! Reads and writes results folders. See `docs/format.md`.
//!
//! `jobs` and `blocks` store finished work. `tables` writes the Parquet tables and `results` reads
//! them, both through `parquet`. Writes are `atomic`, and `manifest` protects the user's files.
//! A `stamp` lets a sweep skip a step, and `in_progress` marks a sweep that has not finished.

pub mod atomic;
pub mod blocks;
mod checksum;
mod envelope;
pub mod fingerprint;
pub mod folder;
pub mod footer;
pub mod format;
pub mod in_progress;
pub mod jobs;
pub mod layout;
pub mod lock;
pub mod manifest;
mod owner;
pub mod parquet;
mod recovery;
pub mod results;
pub mod stamp;
mod state_file;
pub mod tables;
