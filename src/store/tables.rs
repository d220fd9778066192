//! Writing the three tables of a sweep, as one set.

use serde::{Deserialize, Serialize};

use super::FORMAT;
use super::folder::{Folder, LENGTHS, SUMMARY, frozen_files};
use super::parquet::Writer;
use super::summary::summary_columns;
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{Error, Result};
use crate::experiment::Experiment;
use crate::experiment::scope::Variable;
use crate::games;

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
    pub summary: Vec<Datum>,
    pub lengths: Vec<(u64, u64, Option<f64>)>,
    /// For each side table, its rows one after the other.
    pub side: Vec<Vec<Datum>>,
}

pub struct Tables {
    summary: Writer,
    lengths: Writer,
    side: Vec<Writer>,
}

impl Tables {
    pub fn new(folder: &Folder, experiment: &Experiment, shape: &GridShape) -> Result<Self> {
        let shape =
            serde_json::to_string(shape).map_err(|cause| Error::failed(cause.to_string()))?;
        let mut metadata = version_metadata();
        metadata
            .extend([(EXPERIMENT_KEY.into(), experiment.frozen_text()?), (GRID_KEY.into(), shape)]);
        let writer = |file: &str, columns: Vec<ColumnDef>| {
            Writer::new(&folder.0.join(file), columns, &metadata)
        };
        let (job, whole) = (ColumnDef::new("job", DatumType::Text), |name: &str| {
            ColumnDef::new(name, DatumType::Integer)
        });
        let mut side: Vec<Writer> = Vec::new();
        for table in games::side_tables() {
            let own = table.columns.iter().map(|(name, kind)| ColumnDef::new(*name, *kind));
            side.push(writer(
                &format!("{}.parquet", table.name),
                [job.clone()].into_iter().chain(own).collect(),
            )?);
        }
        Ok(Self {
            summary: writer(SUMMARY, summary_columns(&experiment.scope, &experiment.over))?,
            lengths: writer(
                LENGTHS,
                vec![
                    job.clone(),
                    whole("rounds"),
                    whole("count"),
                    ColumnDef::new("p", DatumType::Real),
                ],
            )?,
            side,
        })
    }

    pub fn push(&mut self, rows: Rows) -> Result<()> {
        let job = &rows.summary[0];
        for (rounds, games, p) in rows.lengths {
            self.lengths.push([job.clone(), rounds.into(), games.into(), p.into()])?;
        }
        for ((table, writer), data) in games::side_tables().zip(&mut self.side).zip(&rows.side) {
            for row in data.chunks(table.columns.len()) {
                writer.push([job].into_iter().chain(row).cloned())?;
            }
        }
        self.summary.push(rows.summary)
    }

    /// Nothing is renamed until everything is on the disk, so a failure leaves the earlier set.
    pub fn publish(self, folder: &Folder, experiment: &Experiment) -> Result<()> {
        let mut files = frozen_files(&folder.0, experiment)?;
        for writer in self.side.into_iter().chain([self.lengths, self.summary]) {
            files.push(writer.finish()?);
        }
        folder.publish(files)
    }
}
