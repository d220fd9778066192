//! Rows ⇄ files. Only `parquet` knows polars.

pub mod atomic;
pub mod blocks;
mod checksum;
pub mod columns;
mod envelope;
pub mod folder;
pub mod format;
pub mod formulas;
pub mod jobs;
pub mod layout;
pub mod parquet;
pub mod results;
pub mod summary;
pub mod tables;
