//! Rows ⇄ files. Only `parquet` knows polars.

pub mod atomic;
pub mod blocks;
mod checksum;
pub mod columns;
mod envelope;
mod fingerprint;
pub mod folder;
pub mod format;
pub mod formulas;
pub mod jobs;
pub mod layout;
pub mod lock;
pub mod manifest;
mod owner;
pub mod parquet;
pub mod results;
pub mod summary;
pub mod tables;
mod unlisted;
