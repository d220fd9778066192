//! Caches failed state-space explorations, so that jobs with the same chain do not repeat them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Model;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::job::Job;
use crate::job::id::ChainId;
use crate::model::explore::ResourceUsage;
use crate::model::script::Tabulation;

struct FailedExploration {
    reason: String,
    usage: ResourceUsage,
    trap_note: Option<String>,
    growth_note: Option<String>,
    unsorted_list: Option<String>,
}

/// Holds `None` unless exploration was abandoned, because a chain is too large to cache.
type CacheEntry = Arc<OnceLock<Option<FailedExploration>>>;

#[derive(Default)]
pub struct ExplorationCache(Mutex<HashMap<(ChainId, u64), CacheEntry>>);

impl ExplorationCache {
    /// As [`Model::with_budget`]. Other threads block until a chain's first exploration is over.
    pub fn model(
        &self,
        chain: ChainId,
        job: &Job,
        budget: u64,
        cancel: &CancelToken,
    ) -> Result<Model> {
        let explore = || Model::with_budget(job, budget, cancel);
        if !job.needs_exploration() {
            return explore();
        }
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let first = Arc::clone(entries.entry((chain, budget)).or_default());
        drop(entries);
        let mut computed: Option<Result<Model>> = None;
        let failure = first.get_or_init(|| {
            let tabulation = computed.insert(explore()).as_ref().ok()?.tabulation()?;
            Some(FailedExploration {
                reason: tabulation.chain.as_ref().err()?.clone(),
                usage: tabulation.usage,
                trap_note: tabulation.trap_note.clone(),
                growth_note: tabulation.growth_note.clone(),
                unsorted_list: tabulation.unsorted_list.clone(),
            })
        });
        match (computed, failure) {
            (Some(model), _) => model,
            (None, None) => explore(),
            (
                None,
                Some(FailedExploration { reason, usage, trap_note, growth_note, unsorted_list }),
            ) => {
                let tabulation = Tabulation {
                    chain: Err(reason.clone()),
                    usage: *usage,
                    table: job.rules.as_tabular().map(|rules| rules.table()),
                    trap_note: trap_note.clone(),
                    growth_note: growth_note.clone(),
                    unsorted_list: unsorted_list.clone(),
                };
                Ok(Model::explored(tabulation))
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

    /// Exploration fails once it is cancelled, so a later success must have come from the cache.
    #[test]
    fn a_search_that_failed_is_not_repeated() {
        let values = [("bump", "true"), ("players", "3")]
            .map(|(name, value)| Override::single(name, name, value).unwrap());
        let settings = Point::standalone(values.into()).unwrap().point.settings;
        let job = Job::new(&settings).unwrap();
        let chain = id::chain_id(&settings, &job.rules);
        let (cache, cancel) = (ExplorationCache::default(), CancelToken::default());
        cache.model(chain, &job, 20_000, &cancel).unwrap();
        cancel.cancel_on_failure();
        assert!(cache.model(chain, &job, 20_000, &cancel).is_ok());
        assert!(cache.model(chain, &job, 20_001, &cancel).is_err());
    }
}
