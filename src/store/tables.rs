//! Writing the three tables of a sweep, as one set.

use serde::{Deserialize, Serialize};

use super::FORMAT;
use super::cell::{Cell, Column, Type};
use super::columns::summary_columns;
use super::folder::{Folder, JUMPS, LENGTHS, SUMMARY, frozen_files};
use super::parquet::Writer;
use crate::base::error::{Error, Result};
use crate::experiment::{Experiment, Variable};
use crate::games::snakes::board::Jump;

pub const FORMAT_KEY: &str = "boardsweep.format";
pub const VERSION_KEY: &str = "boardsweep.version";
pub const EXPERIMENT_KEY: &str = "boardsweep.experiment";
pub const GRID_KEY: &str = "boardsweep.grid";

/// What the rows alone cannot tell a report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GridShape {
    /// The columns that were given several values, as written.
    pub swept: Vec<String>,
    /// The columns that are drawn at random.
    pub drawn: Vec<String>,
    /// Of the jobs in their order, to tell tables of different runs apart.
    pub jobs_hash: String,
}

impl GridShape {
    pub fn of(experiment: &Experiment, jobs_hash: u64) -> Self {
        let mut shape = Self { jobs_hash: format!("{jobs_hash:016x}"), ..Self::default() };
        for axis in experiment.cases.iter().flat_map(|case| &case.axes) {
            let name = if let Variable::Own(_) = axis.variable {
                format!("var_{}", axis.name)
            } else {
                axis.name.clone()
            };
            let list = if axis.count > 1 { &mut shape.swept } else { &mut shape.drawn };
            if (axis.count > 1 || axis.is_drawn()) && !list.contains(&name) {
                list.push(name);
            }
        }
        shape
    }
}

pub fn version_metadata() -> Vec<(String, String)> {
    vec![
        (FORMAT_KEY.into(), FORMAT.to_string()),
        (VERSION_KEY.into(), env!("CARGO_PKG_VERSION").into()),
    ]
}

/// What one row of the grid adds. A job's lengths and jumps come with its first row only.
pub struct Rows {
    pub summary: Vec<Cell>,
    pub lengths: Vec<(u64, u64, Option<f64>)>,
    pub jumps: Vec<Jump>,
}

pub struct Tables {
    summary: Writer,
    lengths: Writer,
    jumps: Writer,
}

impl Tables {
    pub fn new(folder: &Folder, experiment: &Experiment, shape: &GridShape) -> Result<Self> {
        let shape =
            serde_json::to_string(shape).map_err(|cause| Error::failed(cause.to_string()))?;
        let mut metadata = version_metadata();
        metadata
            .extend([(EXPERIMENT_KEY.into(), experiment.frozen_text()?), (GRID_KEY.into(), shape)]);
        let writer = |file: &str, columns: Vec<Column>| {
            Writer::new(&folder.0.join(file), columns, &metadata)
        };
        let (job, whole) =
            (Column::new("job", Type::Text), |name: &str| Column::new(name, Type::Integer));
        Ok(Self {
            summary: writer(SUMMARY, summary_columns(&experiment.vars, &experiment.over))?,
            lengths: writer(
                LENGTHS,
                vec![job.clone(), whole("rounds"), whole("count"), Column::new("p", Type::Real)],
            )?,
            jumps: writer(JUMPS, vec![job, whole("source"), whole("target")])?,
        })
    }

    pub fn push(&mut self, rows: Rows) -> Result<()> {
        let job = &rows.summary[0];
        for (rounds, games, p) in rows.lengths {
            self.lengths.push([job.clone(), rounds.into(), games.into(), p.into()])?;
        }
        for jump in rows.jumps {
            self.jumps.push([
                job.clone(),
                Cell::Integer(jump.source.into()),
                Cell::Integer(jump.target.into()),
            ])?;
        }
        self.summary.push(rows.summary)
    }

    /// Nothing is renamed until everything is on the disk, so a failure leaves the earlier set.
    pub fn publish(self, folder: &Folder, experiment: &Experiment) -> Result<()> {
        let mut files = frozen_files(&folder.0, experiment)?;
        let (lengths, (jumps, summary)) =
            rayon::join(|| self.lengths.finish(), || (self.jumps.finish(), self.summary.finish()));
        files.extend([lengths?, jumps?, summary?]);
        folder.publish(files)
    }
}
