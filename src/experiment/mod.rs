//! TOML → jobs.

mod axis;
mod boards;
mod freeze;
mod load;
pub mod overrides;
pub mod plot;
pub mod point;
mod range;
pub mod schema;
pub mod shipped;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use crate::base::source::Source;
use crate::games::params::Param;
pub use axis::GridAxis;
use axis::Resolved;
pub use freeze::BOARDS_FOLDER;
pub use load::{check_name, read_over};
use overrides::Override;

/// What `lengths.parquet` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lengths {
    Seen,
    All,
    None,
}

/// Something that a grid sweeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Param(Param),
    /// An index into [`Experiment::vars`].
    Own(usize),
}

/// The grid with one case laid over it.
pub struct Case {
    pub name: Option<Arc<str>>,
    /// The last varies fastest.
    pub axes: Vec<Arc<GridAxis>>,
    /// The index of its first point.
    first_point: u32,
}

pub struct Experiment {
    pub name: String,
    /// `None` for one that is built in, or made of flags.
    pub path: Option<PathBuf>,
    pub source: Arc<Source>,
    pub vars: Vec<String>,
    pub cases: Vec<Case>,
    /// Before `where`, and before repeats are dropped.
    pub points: u32,
    pub over: Vec<u64>,
    pub lengths: Lengths,
    pub plots: Vec<plot::PlotSpec>,
    pub warnings: Vec<String>,
    condition: Option<Resolved>,
    overrides: Vec<Override>,
    boards: boards::Boards,
    /// A bit for each parameter whose given value a fixed board has overridden.
    overridden: AtomicU64,
}

impl Experiment {
    pub fn name_of(&self, variable: Variable) -> &str {
        match variable {
            Variable::Param(param) => param.name(),
            Variable::Own(index) => &self.vars[index],
        }
    }
}

/// The variable that a key or a formula names. The user's own may carry their column's prefix.
fn find_variable(name: &str, vars: &[String]) -> Option<Variable> {
    let own = |name: &str| vars.iter().position(|var| var == name).map(Variable::Own);
    Param::named(name)
        .map(Variable::Param)
        .or_else(|| own(name))
        .or_else(|| own(name.strip_prefix("var_")?))
}

fn variable_names(vars: &[String]) -> Vec<&str> {
    Param::ALL.iter().map(|param| param.name()).chain(vars.iter().map(String::as_str)).collect()
}
