//! Marker files that record which shards of one submission have finished. With `--fresh` the store
//! cannot show this, since it also contains the earlier jobs.

use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::store::atomic;
use crate::sweep::shard::{Shard, check_none_unfinished};

fn receipt_path(folder: &Path, number: u32) -> PathBuf {
    folder.join(format!("shard-{number}.done"))
}

pub fn write(folder: &Path, shard: Shard) -> Result<()> {
    atomic::write(&receipt_path(folder, shard.number), b"")
}

pub fn check(folder: &Path, shards: u32) -> Result<()> {
    let missing: Vec<u32> = (1..=shards).filter(|it| !receipt_path(folder, *it).exists()).collect();
    check_none_unfinished(&missing, shards).map_err(|error| {
        error.hint("submit the sweep again with `--fresh`; without it, the earlier jobs are reused")
    })
}
