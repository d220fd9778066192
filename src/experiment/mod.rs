//! TOML → points of a grid.

mod attachments;
mod axis;
mod axis_reader;
mod cells;
mod freeze;
pub mod game_files;
mod load;
pub mod names;
pub mod outputs;
pub mod overrides;
pub mod plot;
pub mod point;
pub mod precision;
mod range;
mod resolver;
pub mod schema;
pub mod scope;
pub mod shipped;
mod slips;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::base::source::Source;
pub use axis::GridAxis;
pub use names::check_name;
use outputs::Outputs;
use overrides::Override;
use scope::{ResolvedFormula, Scope};

/// The grid with one case laid over it.
pub struct Case {
    pub name: Option<Arc<str>>,
    /// The last axis varies fastest.
    pub axes: Vec<Arc<GridAxis>>,
    /// The index of its first point.
    first_point: u32,
}

pub struct Experiment {
    pub name: String,
    /// `None` for one that is built in, or made of flags.
    pub path: Option<PathBuf>,
    pub source: Arc<Source>,
    pub scope: Scope,
    pub cases: Vec<Case>,
    /// How many points the grid has, before `where` and before repeats are dropped.
    pub points: u32,
    pub outputs: Outputs,
    pub plots: Vec<plot::PlotSpec>,
    pub warnings: Vec<String>,
    condition: Option<ResolvedFormula>,
    overrides: Vec<Override>,
    /// What `--precision` gave.
    precision_flag: Option<f64>,
    attachments: attachments::Attachments,
    /// For each parameter, whether a fixed board has overridden a value that the user gave.
    overridden: Vec<AtomicBool>,
}

impl Experiment {
    fn case_at(&self, index: u32) -> &Case {
        &self.cases[self.cases.partition_point(|case| case.first_point <= index) - 1]
    }

    /// The axes of all the cases. One that they share comes once for each.
    pub fn axes(&self) -> impl Iterator<Item = &Arc<GridAxis>> {
        self.cases.iter().flat_map(|case| &case.axes)
    }
}
