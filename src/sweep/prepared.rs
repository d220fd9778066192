//! An experiment whose every point has been checked, and the folder for its results.

use std::path::Path;
use std::sync::Arc;

use super::plan::{Plan, PlannedJob};
use crate::base::error::Result;
use crate::base::progress::{Observer, Progress};
use crate::base::stop::Stop;
use crate::engine::roll::Kernel;
use crate::experiment::Experiment;
use crate::job::record::{Coverage, Missing};
use crate::job::searches::Searches;
use crate::job::versions;
use crate::store::folder::Folder;
use crate::store::jobs::{self, Index};
use crate::store::manifest::Publisher;
use crate::store::summary::SummaryLayout;

/// How a sweep runs. None of this changes its tables.
#[derive(Clone)]
pub struct Options {
    /// Compute stored jobs again.
    pub fresh: bool,
    /// Take over another experiment's folder, and replace files that are not ours or are changed.
    pub replace: bool,
    /// Whether a report is to follow, whose names must be free too.
    pub has_report: bool,
    pub kernel: Kernel,
    pub stop: Stop,
    pub observer: Arc<dyn Observer>,
}

pub struct PreparedSweep {
    pub experiment: Experiment,
    pub layout: SummaryLayout,
    pub plan: Plan,
    pub folder: Folder,
    pub options: Options,
    pub(super) searches: Searches,
}

impl PreparedSweep {
    /// Finds every fault of the input, and writes nothing.
    pub fn new(experiment: Experiment, out: &Path, options: Options) -> Result<Self> {
        Self::planned_by(experiment, out, options, |experiment, options| {
            Progress::watched(options.observer.as_ref(), "checking the grid", |progress| {
                Plan::new(experiment, &options.stop, progress)
            })
        })
    }

    pub(super) fn planned_by(
        experiment: Experiment,
        out: &Path,
        options: Options,
        plan: impl FnOnce(&Experiment, &Options) -> Result<Plan>,
    ) -> Result<Self> {
        let layout = SummaryLayout::of(&experiment)?;
        let plan = plan(&experiment, &options)?;
        super::feasible::check_some_row(&experiment, &plan, &Index::default())?;
        let folder = Folder(out.join(&experiment.name));
        let this =
            Self { experiment, layout, plan, folder, options, searches: Searches::default() };
        this.folder.check(&this.experiment, this.options.has_report, this.publisher())?;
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

    /// How many of the grid's points each of the plan's stands for: 1, but for a dry run's sample.
    pub fn sample_scale(&self) -> f64 {
        f64::from(self.experiment.points) / f64::from(self.plan.examined)
    }

    /// What a stored record must have to give this job's row.
    pub(super) fn wanted(&self, job: &PlannedJob) -> Coverage {
        versions::required(
            job.is_searched,
            job.max_states.into(),
            self.experiment.outputs.extras(job.seating.players),
        )
    }

    pub(super) fn missing(&self, index: &Index, job: &PlannedJob) -> Missing {
        index.missing(job.id, &self.wanted(job))
    }

    /// The stored jobs that may be reused. It does not touch the folder.
    pub(super) fn reusable(&self) -> Result<Index> {
        if self.options.fresh { Ok(Index::default()) } else { Index::load(&self.folder.jobs()) }
    }

    /// Claims the folder, and sets its damaged files aside.
    pub(super) fn open(&self) -> Result<Index> {
        self.folder.create()?;
        // Jobs of a newer format are found here, before anything is changed.
        let index = Index::load(&self.folder.jobs())?;
        self.folder.claim(&self.experiment, self.publisher())?;
        for path in &index.damaged {
            self.options.observer.warning(&format!(
                "{} is damaged, and has been set aside; its jobs are computed again",
                jobs::set_aside(path).display()
            ));
        }
        Ok(index)
    }
}
