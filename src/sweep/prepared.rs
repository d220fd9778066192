//! A sweep that is ready to run: a validated experiment, its plan and its results folder.

use std::path::Path;
use std::sync::Arc;

use super::plan::{Plan, PlannedJob};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::progress::{Observer, Progress};
use crate::engine::roll::Kernel;
use crate::experiment::Experiment;
use crate::games;
use crate::job::model::exploration_cache::ExplorationCache;
use crate::job::record::{Coverage, Missing};
use crate::job::row::SummaryLayout;
use crate::job::versions;
use crate::store::folder::ResultsFolder;
use crate::store::jobs::{self, JobIndex};
use crate::store::manifest::Publisher;

/// How a sweep runs. None of this changes its tables.
#[derive(Clone)]
pub struct Options {
    /// Recompute jobs that are already stored.
    pub fresh: bool,
    /// Take over another experiment's folder, and overwrite foreign or modified files.
    pub replace: bool,
    /// Whether a report will follow, so that its file names must be available too.
    pub has_report: bool,
    pub kernel: Kernel,
    pub cancel: CancelToken,
    pub observer: Arc<dyn Observer>,
}

pub struct PreparedSweep {
    pub experiment: Experiment,
    pub layout: SummaryLayout,
    pub plan: Plan,
    pub folder: ResultsFolder,
    pub options: Options,
    pub(super) explorations: ExplorationCache,
}

impl PreparedSweep {
    /// Validates the whole input without writing anything.
    pub fn new(experiment: Experiment, out: &Path, options: Options) -> Result<Self> {
        Self::with_planner(experiment, out, options, |experiment, options| {
            Progress::with_observer(options.observer.as_ref(), "checking the grid", |progress| {
                Plan::new(experiment, &options.cancel, progress)
            })
        })
    }

    pub(super) fn with_planner(
        experiment: Experiment,
        out: &Path,
        options: Options,
        plan: impl FnOnce(&Experiment, &Options) -> Result<Plan>,
    ) -> Result<Self> {
        let layout = SummaryLayout::of(&experiment)?;
        let plan = plan(&experiment, &options)?;
        super::feasible::check_any_row_feasible(&experiment, &plan, &JobIndex::default())?;
        let folder = ResultsFolder(out.join(&experiment.name));
        let this = Self {
            experiment,
            layout,
            plan,
            folder,
            options,
            explorations: ExplorationCache::default(),
        };
        this.folder.check_writable(&this.experiment, this.options.has_report, this.publisher())?;
        for warning in &this.plan.warnings {
            this.options.observer.warning(warning);
        }
        Ok(this)
    }

    pub fn publisher(&self) -> Publisher<'_> {
        let Options { replace, observer, .. } = &self.options;
        let folder = &self.folder.0;
        Publisher { folder, replace: *replace, command: "sweep", observer: observer.as_ref() }
    }

    /// The number of points that each examined point represents: 1, except in a dry run's sample.
    pub fn sample_scale(&self) -> f64 {
        f64::from(self.experiment.points) / f64::from(self.plan.examined)
    }

    /// What a stored record must contain to produce this job's row.
    pub(super) fn required_coverage(&self, job: &PlannedJob) -> Coverage {
        versions::required(
            job.needs_exploration,
            games::files(&self.experiment.scope.catalog).any(|game| !game.end_names().is_empty()),
            job.max_states.into(),
            self.experiment.outputs.extras(job.seating.players),
        )
    }

    pub(super) fn missing(&self, index: &JobIndex, job: &PlannedJob) -> Missing {
        index.missing(job.id, &self.required_coverage(job))
    }

    /// The stored jobs that may be reused. This does not modify the folder.
    pub(super) fn reusable_index(&self) -> Result<JobIndex> {
        if self.options.fresh {
            Ok(JobIndex::default())
        } else {
            JobIndex::load(&self.folder.jobs_dir())
        }
    }

    /// Claims the folder, and quarantines its damaged files.
    pub(super) fn open_folder(&self) -> Result<JobIndex> {
        self.folder.create()?;
        // Loading first rejects jobs in a newer format before anything is changed.
        let index = JobIndex::load(&self.folder.jobs_dir())?;
        self.folder.claim(&self.experiment, self.publisher())?;
        for path in &index.damaged {
            self.options.observer.warning(&format!(
                "{} is damaged, and has been set aside; its jobs are computed again",
                jobs::quarantine(path).display()
            ));
        }
        Ok(index)
    }
}
