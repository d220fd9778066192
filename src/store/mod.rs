//! Rows ⇄ files. Only `parquet` knows polars.

pub mod atomic;

#[expect(dead_code)]
pub mod columns;
pub mod folder;
pub mod jobs;
pub mod parquet;
pub mod record;
pub mod results;
pub mod summary;
pub mod tables;

use std::path::Path;

use crate::base::error::{Error, Result};

/// The version of everything in a results folder. See docs/format.md before changing it.
pub const FORMAT: u32 = 1;

fn check_format(found: u32, path: &Path) -> Result<()> {
    if found <= FORMAT {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} is in format {found}, from a newer boardsweep; this one reads format {FORMAT}",
        path.display()
    ))
    .hint("upgrade boardsweep, or write elsewhere with `--name` or `--out`"))
}
