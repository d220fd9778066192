//! Reads and writes results folders. See `docs/format.md`.
//!
//! `jobs` and `blocks` store finished work. `tables` writes the Parquet tables and `results` reads
//! them, both through `parquet`. Writes are `atomic`, and `manifest` protects the user's files.

pub mod atomic;
pub mod blocks;
mod checksum;
mod envelope;
mod fingerprint;
pub mod folder;
pub mod format;
pub mod jobs;
pub mod layout;
pub mod lock;
pub mod manifest;
mod owner;
pub mod parquet;
mod recovery;
pub mod results;
pub mod tables;
