//! Splitting a sweep's jobs by their hash.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::plan::Plan;
use crate::base::error::{Error, Result};
use crate::base::words::runs;
use crate::model::simulation::JobId;
use crate::store::jobs::Index;

pub const MAX_SHARDS: u32 = 100_000;

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1.
    pub number: u32,
    pub of: u32,
}

impl Shard {
    pub fn has(self, job: JobId) -> bool {
        shard_of(job, self.of) == self.number
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, of)| Some((number.trim().parse().ok()?, of.trim().parse().ok()?)));
        match numbers {
            Some((number, of)) if (1..=of).contains(&number) && of <= MAX_SHARDS => {
                Ok(Self { number, of })
            }
            _ => Err("give I/N, such as 2/8, with I from 1 to N and N at most 100,000".into()),
        }
    }
}

fn shard_of(job: JobId, shards: u32) -> u32 {
    (job.0[0] % u64::from(shards)) as u32 + 1
}

/// The shards that have a job which is not stored, ascending.
pub fn unfinished(plan: &Plan, index: &Index, shards: u32) -> Vec<u32> {
    let missing = plan.jobs().filter(|row| !index.is_complete(row.job));
    missing.map(|row| shard_of(row.job, shards)).collect::<BTreeSet<u32>>().into_iter().collect()
}

pub fn check_complete(plan: &Plan, index: &Index, shards: u32) -> Result<()> {
    let numbers = unfinished(plan, index, shards);
    let subject = match numbers.len() {
        0 => return Ok(()),
        1 => "shard",
        _ => "shards",
    };
    Err(Error::failed(format!("{subject} {} of {shards} did not finish", runs(&numbers)))
        .hint("submit the sweep again: only the missing jobs are computed"))
}
