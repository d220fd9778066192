//! The public type for running an experiment.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Assignments;
use super::monitor::Monitor;
use crate::base::error::Error;
use crate::base::source::Source;
use crate::engine::roll::Kernel;
use crate::experiment::overrides::Override;
use crate::experiment::{Experiment, check_name};
use crate::report::publish::report_sweep;
use crate::report::validate_requests;
use crate::sweep::load::Loader;
use crate::sweep::prepared::{Options, PreparedSweep};

/// An experiment to run, as `boardsweep sweep --quiet` does.
#[derive(Clone, Debug)]
pub struct Sweep {
    input: Input,
    values: Assignments,
    monitor: Monitor,
}

#[derive(Clone, Debug)]
enum Input {
    Path(PathBuf),
    Text { name: String, text: String },
}

impl Sweep {
    /// A path, a name in `experiments/`, or the name of a built-in experiment.
    pub fn new(experiment: impl Into<PathBuf>) -> Self {
        Self::from_input(Input::Path(experiment.into()))
    }

    /// An experiment from its text, as if read from `NAME.toml` in the working directory.
    pub fn from_toml(name: &str, text: &str) -> Self {
        Self::from_input(Input::Text { name: name.to_owned(), text: text.to_owned() })
    }

    fn from_input(input: Input) -> Self {
        Self { input, values: Assignments::default(), monitor: Monitor::new() }
    }

    /// Replaces the values of one variable, as `--set` does: `"3..12"`, `"1,2"`.
    #[must_use]
    pub fn with(mut self, variable: &str, values: impl fmt::Display) -> Self {
        self.values.set(variable, values);
        self
    }

    /// Reports progress to `monitor`, and lets it cancel the sweep.
    #[must_use]
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), ..self }
    }

    /// Computes the jobs that are not stored yet, on the current rayon pool, and writes the tables
    /// and the report. Returns the results folder, which is inside `out`.
    ///
    /// It prints nothing. Use [`Self::run_with`] to receive the warnings.
    pub fn run(&self, out: impl Into<PathBuf>) -> Result<PathBuf, Error> {
        self.run_with(out, |_| ())
    }

    /// As [`Self::run`], and calls `on_warning` with each warning as it occurs.
    pub fn run_with(
        &self,
        out: impl Into<PathBuf>,
        on_warning: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<PathBuf, Error> {
        let (mut experiment, out) = self.load(&out.into())?;
        validate_requests(&mut experiment)?;
        self.monitor.run(on_warning, |observer, cancel| {
            let options = Options {
                fresh: false,
                replace: false,
                has_report: true,
                kernel: Kernel::from_env()?,
                cancel: cancel.clone(),
                observer: Arc::clone(&observer),
            };
            let sweep = PreparedSweep::new(experiment, &out, options)?;
            let (completed, folder) = (sweep.run()?, sweep.folder.0.clone());
            // The plan is large, and the report needs the memory.
            drop(sweep);
            cancel.check()?;
            report_sweep(completed, true, false, observer.as_ref())?;
            Ok(folder)
        })
    }

    fn load(&self, out: &Path) -> Result<(Experiment, PathBuf), Error> {
        let overrides = self.values.read(Override::list)?;
        match &self.input {
            Input::Path(path) => {
                Loader { overrides, out: Some(out), ..Loader::default() }.load(path)
            }
            Input::Text { name, text } => {
                let source = Source::new(format!("{name}.toml"), text);
                Ok((
                    Experiment::parse(source, None, &check_name(name)?, overrides)?,
                    out.to_owned(),
                ))
            }
        }
    }
}
