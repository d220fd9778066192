//! Rows ⇄ files. Only `parquet` knows polars.

pub mod atomic;
mod checksum;
pub mod columns;
pub mod folder;
pub mod format;
pub mod formulas;
pub mod jobs;
pub mod layout;
pub mod parquet;
pub mod results;
pub mod summary;
pub mod tables;
