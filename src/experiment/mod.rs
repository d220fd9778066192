//! Turns an experiment's TOML into the points of a grid. `load` parses the file into cases, each
//! with an `axis` per variable. A `point` is computed on demand from its index by the `resolver`.
//! `outputs` and `presentation` hold the requested columns, plots and laws, and `freeze` writes the
//! copy that is stored with the results.

mod attachments;
mod axis;
mod axis_reader;
pub mod builtin;
mod case_table;
mod cells;
pub mod checks;
mod freeze;
pub mod game_files;
pub mod law;
mod lint;
mod load;
pub mod names;
pub mod outputs;
pub mod overrides;
pub mod plot;
pub mod point;
pub mod precision;
pub mod presentation;
mod resolver;
pub mod schema;
pub mod scope;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::input::node::Node;
use crate::input::number::Number;
use crate::param::value::Value;
pub use axis::GridAxis;
use checks::CheckDetail;
pub use names::check_name;
use outputs::Outputs;
use overrides::Override;
use presentation::Presentation;
use scope::{ResolvedFormula, Scope, Variable};

const MAX_POINTS: u64 = 10_000_000;

/// The grid's axes, with one case's values substituted.
pub struct Case {
    pub name: Option<Arc<str>>,
    /// The last axis varies fastest.
    pub axes: Vec<Arc<GridAxis>>,
    /// The index of its first point.
    first_point: u32,
    /// For each parameter, its value if that is the same at every point. The first point to be
    /// resolved finds them.
    constants: OnceLock<Vec<Option<Value>>>,
}

impl Case {
    fn new(name: Option<Arc<str>>, axes: Vec<Arc<GridAxis>>) -> Self {
        Self { name, axes, first_point: 0, constants: OnceLock::new() }
    }

    /// Sets each case's `first_point`, counting from `first`. Returns the next unused index.
    fn assign_point_indices(cases: &mut [Self], first: u32) -> Result<u32> {
        let mut total: u64 = first.into();
        for case in cases {
            case.first_point = total as u32;
            let points = case.axes.iter().fold(1, |points, axis| axis.count.saturating_mul(points));
            total = total.saturating_add(points);
            if total > MAX_POINTS {
                let longest = case.axes.iter().max_by_key(|axis| axis.count);
                let message =
                    "the grid is over the limit of 10 million points, counted before `where`";
                return Err(Error::input(message)
                    .hint("shorten an axis, or split the experiment")
                    .maybe_at(longest.map(|axis| &axis.key_span)));
            }
        }
        Ok(total as u32)
    }
}

pub struct Experiment {
    pub name: String,
    /// `None` if the experiment is built in or comes from command-line flags.
    pub path: Option<PathBuf>,
    /// Whether a program supplied the text, so that the experiment is neither a file nor built in.
    pub is_from_text: bool,
    pub source: Arc<Source>,
    pub scope: Scope,
    pub cases: Vec<Case>,
    /// The number of points in the grid, before `where` and deduplication.
    pub grid_points: u32,
    /// The total number of points: the grid's, followed by those at check values.
    pub points: u32,
    pub outputs: Outputs,
    pub presentation: Presentation,
    pub warnings: Vec<String>,
    condition: Option<ResolvedFormula>,
    overrides: Vec<Override>,
    /// The cases, if they come from a CSV file.
    case_table: Option<Node>,
    /// The value of `--precision`.
    precision_flag: Option<f64>,
    /// The variable and values of `--check`.
    check_flag: Option<(Variable, Vec<Number>)>,
    /// The cases of the points at check values.
    check_cases: Vec<Case>,
    pub check_detail: CheckDetail,
    attachments: attachments::Attachments,
    /// For each parameter, whether a fixed board has overridden a value that the user gave.
    overridden: Vec<AtomicBool>,
}

impl Experiment {
    fn case_at(&self, index: u32) -> &Case {
        let cases = if index < self.grid_points { &self.cases } else { &self.check_cases };
        &cases[cases.partition_point(|case| case.first_point <= index) - 1]
    }

    /// The axes of all the cases. A shared axis appears once per case.
    pub fn axes(&self) -> impl Iterator<Item = &Arc<GridAxis>> {
        self.cases.iter().flat_map(|case| &case.axes)
    }
}
