//! The rows of a sweep, and which job each needs. A row is only an index and a hash: its values are
//! worked out again whenever they are needed.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::base::error::{Error, Kind, Result};
use crate::base::stop::Stop;
use crate::base::words::counted;
use crate::experiment::Experiment;
use crate::experiment::point::Point;
use crate::job::{Job, id};
use crate::model::simulation::JobId;

const POINTS_AT_ONCE: u32 = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub struct PlannedRow {
    pub point: u32,
    pub job: JobId,
    pub is_feasible: bool,
    /// No earlier row has this job.
    pub is_first: bool,
}

pub struct Plan {
    /// In grid order.
    pub rows: Vec<PlannedRow>,
    /// Points that `where` dropped.
    pub filtered: usize,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(experiment: &Experiment, stop: &Stop) -> Result<Self> {
        let mut plan = Self { rows: Vec::new(), filtered: 0, warnings: Vec::new() };
        let (mut fingerprints, mut jobs): (HashSet<u128>, HashSet<JobId>) = Default::default();
        let mut games: Vec<String> = Vec::new();
        let mut repeats: usize = 0;
        for first in (0..experiment.points).step_by(POINTS_AT_ONCE as usize) {
            let points = first..experiment.points.min(first + POINTS_AT_ONCE);
            let examined: Vec<Result<Option<Examined>>> = points
                .into_par_iter()
                .map(|point| stop.check().and_then(|()| examine(experiment, point)))
                .collect();
            // In order, so that the same fault is reported on any number of threads.
            for examined in examined {
                match examined? {
                    None => plan.filtered += 1,
                    Some(Examined { fingerprint, .. }) if !fingerprints.insert(fingerprint) => {
                        repeats += 1
                    }
                    Some(Examined { row, game, .. }) => {
                        games.extend(Some(game).filter(|game| !games.contains(game)));
                        plan.rows.push(PlannedRow { is_first: jobs.insert(row.job), ..row });
                    }
                }
            }
        }
        experiment.check_params_belong_to(&games)?;
        plan.warnings = experiment.all_warnings();
        plan.warnings.extend((repeats > 0).then(|| {
            format!("dropped {} that would repeat an earlier one", counted(repeats, "row"))
        }));
        Ok(plan)
    }

    /// The first row of each job that can be computed.
    pub fn jobs(&self) -> impl Iterator<Item = &PlannedRow> {
        self.rows.iter().filter(|row| row.is_first && row.is_feasible)
    }

    pub fn infeasible(&self) -> impl Iterator<Item = &PlannedRow> {
        self.rows.iter().filter(|row| !row.is_feasible)
    }
}

impl PlannedRow {
    pub fn point(&self, experiment: &Experiment) -> Result<Point> {
        experiment
            .point(self.point)?
            .ok_or_else(|| Error::failed("a planned row has left the grid"))
    }
}

struct Examined {
    row: PlannedRow,
    fingerprint: u128,
    game: String,
}

fn examine(experiment: &Experiment, index: u32) -> Result<Option<Examined>> {
    let Some(point) = experiment.point(index)? else { return Ok(None) };
    let (job, is_feasible) = match Job::new(&point.settings) {
        Ok(job) => (job.id(), true),
        Err(error) if error.kind() == Kind::Infeasible => {
            (id::of_infeasible(&point.settings), false)
        }
        Err(error) => return Err(error),
    };
    let row = PlannedRow { point: index, job, is_feasible, is_first: true };
    Ok(Some(Examined {
        row,
        fingerprint: point.fingerprint(),
        game: point.settings.game().to_owned(),
    }))
}
