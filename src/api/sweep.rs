//! The public type for running an experiment.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Assignments;
use super::monitor::Monitor;
use super::results::Results;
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
    name: Option<String>,
    values: Assignments,
    files: Vec<Arc<Source>>,
    fresh: bool,
    replace: bool,
    has_report: bool,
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
        let (name, values, files, monitor) = Default::default();
        Self { input, name, values, files, fresh: false, replace: false, has_report: true, monitor }
    }

    /// Replaces the values of one variable, as `--set` does: `"3..12"`, `"1,2"`.
    #[must_use]
    pub fn with(mut self, variable: &str, values: impl fmt::Display) -> Self {
        self.values.set(variable, values);
        self
    }

    /// As [`Game::with_file`](crate::Game::with_file). The results keep a copy of the file.
    #[must_use]
    pub fn with_file(mut self, name: &str, text: &str) -> Self {
        self.files.insert(0, Source::new(name, text));
        self
    }

    /// Names the results folder, as `--name` does.
    #[must_use]
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// Whether to compute the stored jobs again, as `--fresh` does.
    #[must_use]
    pub fn fresh(self, fresh: bool) -> Self {
        Self { fresh, ..self }
    }

    /// Whether to take over another experiment's folder or edited files, as `--replace` does.
    #[must_use]
    pub fn replace(self, replace: bool) -> Self {
        Self { replace, ..self }
    }

    /// Whether to write the report, with its plots and its tables of cells and laws.
    #[must_use]
    pub fn report(self, has_report: bool) -> Self {
        Self { has_report, ..self }
    }

    /// Reports progress to `monitor`, and lets it cancel the sweep.
    #[must_use]
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), ..self }
    }

    /// Computes the jobs that are not stored yet, on the current rayon pool, and writes the tables
    /// and the report. Returns the results folder, which is inside `out`.
    ///
    /// It prints nothing. The monitor receives the warnings.
    pub fn run(&self, out: impl Into<PathBuf>) -> Result<PathBuf, Error> {
        Ok(self.execute(&out.into())?.0)
    }

    /// As [`Self::run`], and returns this sweep's results, even if another thread uses the folder.
    pub fn results(&self, out: impl Into<PathBuf>) -> Result<Results, Error> {
        Ok(self.execute(&out.into())?.1)
    }

    fn execute(&self, out: &Path) -> Result<(PathBuf, Results), Error> {
        let (mut experiment, out) = self.load(out)?;
        validate_requests(&mut experiment)?;
        let (outcome, _) = self.monitor.run(|observer, cancel| {
            let options = Options {
                fresh: self.fresh,
                replace: self.replace,
                has_report: self.has_report,
                kernel: Kernel::from_env()?,
                cancel: cancel.clone(),
                observer: Arc::clone(&observer),
            };
            let sweep = PreparedSweep::new(experiment, &out, options)?;
            let (completed, folder) = (sweep.run()?, sweep.folder.0.clone());
            // Until `completed` is dropped, no other sweep can replace the tables.
            let results = Results::in_folder(&folder)?;
            // The plan is large, and the report needs the memory.
            drop(sweep);
            cancel.check()?;
            if self.has_report {
                report_sweep(completed, true, self.replace, observer.as_ref())?;
            }
            Ok((folder, results))
        })?;
        Ok(outcome)
    }

    /// As [`Self::run`], and calls `on_warning` with each warning as it occurs.
    pub fn run_with(
        &self,
        out: impl Into<PathBuf>,
        on_warning: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<PathBuf, Error> {
        self.clone().monitor(&self.monitor.clone().on_warning(on_warning)).run(out)
    }

    fn load(&self, out: &Path) -> Result<(Experiment, PathBuf), Error> {
        let (overrides, files) = (self.values.read(Override::list_argument)?, &self.files[..]);
        match &self.input {
            Input::Path(path) => {
                let (out, name) = (Some(out), self.name.as_deref());
                Loader { overrides, files, out, name, ..Loader::default() }.load(path)
            }
            Input::Text { name, text } => {
                let source = Source::new(format!("{name}.toml"), text);
                let mut experiment =
                    Experiment::parse(source, None, &check_name(name)?, overrides, files)?;
                experiment.name = check_name(self.name.as_ref().unwrap_or(&experiment.name))?;
                experiment.is_from_text = true;
                Ok((experiment, out.to_owned()))
            }
        }
    }
}
