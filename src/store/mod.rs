//! Rows ⇄ files. Only `parquet` knows polars.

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
