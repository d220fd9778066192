//! Searches for states that have failed, so that the jobs of one chain do not each repeat them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Job;
use super::id::ChainId;
use super::model::Model;
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::model::script::Tabulation;
use crate::model::search::Usage;

struct Failure {
    why: String,
    usage: Usage,
    trap: Option<String>,
    growth: Option<String>,
    unsorted: Option<String>,
}

/// `None` once a search has found a chain, which is too large to keep.
type FirstSearch = Arc<OnceLock<Option<Failure>>>;

#[derive(Default)]
pub struct Searches(Mutex<HashMap<(ChainId, u64), FirstSearch>>);

impl Searches {
    /// As [`Model::within`]. Other threads wait for a chain's first search.
    pub fn model(&self, chain: ChainId, job: &Job, budget: u64, stop: &Stop) -> Result<Model> {
        let search = || Model::within(job, budget, stop);
        if !job.is_searched() {
            return search();
        }
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let first = Arc::clone(known.entry((chain, budget)).or_default());
        drop(known);
        let mut own: Option<Result<Model>> = None;
        let failure = first.get_or_init(|| match own.insert(search()) {
            Ok(Model::Searched(found, _)) => Some(Failure {
                why: found.chain.as_ref().err()?.clone(),
                usage: found.usage,
                trap: found.trap.clone(),
                growth: found.growth.clone(),
                unsorted: found.unsorted.clone(),
            }),
            _ => None,
        });
        match (own, failure) {
            (Some(model), _) => model,
            (None, None) => search(),
            (None, Some(Failure { why, usage, trap, growth, unsorted })) => {
                let found = Tabulation {
                    chain: Err(why.clone()),
                    usage: *usage,
                    table: job.rules.tabled().map(|rules| rules.table()),
                    trap: trap.clone(),
                    growth: growth.clone(),
                    unsorted: unsorted.clone(),
                };
                Ok(Model::Searched(Box::new(found), OnceLock::new()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::overrides::Override;
    use crate::experiment::point::Point;
    use crate::job::id;

    /// A search would notice the stop, so an answer after it shows that there was no second one.
    #[test]
    fn a_search_that_failed_is_not_repeated() {
        let values = [("bump", "true"), ("players", "3")]
            .map(|(name, value)| Override::single(name, name, value).unwrap());
        let settings = Point::alone(values.into()).unwrap().point.settings;
        let job = Job::new(&settings).unwrap();
        let chain = id::of_chain(&settings, &job.rules);
        let (searches, stop) = (Searches::default(), Stop::default());
        searches.model(chain, &job, 20_000, &stop).unwrap();
        stop.after_failure();
        assert!(searches.model(chain, &job, 20_000, &stop).is_ok());
        assert!(searches.model(chain, &job, 20_001, &stop).is_err());
    }
}
