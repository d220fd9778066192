//! Loads experiment files, applies overrides to them, and chooses where their results go.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::experiment::Experiment;
use crate::experiment::overrides::Override;
use crate::experiment::precision::parse_relative_error;
use crate::store::folder::ResultsFolder;
use crate::store::results::DEFAULT_OUT;

/// The options that apply to every experiment that is loaded.
#[derive(Default)]
pub struct Loader<'a> {
    pub overrides: Vec<Override>,
    /// Files in memory, which a value may name instead of a path.
    pub files: &'a [Arc<Source>],
    pub out: Option<&'a Path>,
    pub name: Option<&'a str>,
    pub precision: Option<&'a str>,
    pub check: Option<&'a str>,
}

impl Loader<'_> {
    /// Returns the experiment, and the parent of its results folder. The frozen copy of an
    /// experiment writes to the results folder that it is in.
    pub fn load(&self, path: &Path) -> Result<(Experiment, PathBuf)> {
        let (out, name) = match (ResultsFolder::containing(path, self.out), self.name) {
            (Some((out, name)), None) => (out, Some(name)),
            _ => (self.out.unwrap_or(Path::new(DEFAULT_OUT)).into(), self.name.map(str::to_owned)),
        };
        let mut experiment =
            Experiment::load(path, name.as_deref(), self.overrides.clone(), self.files)?;
        if let Some(precision) = self.precision {
            experiment.set_precision(parse_relative_error(precision)?)?;
        }
        if let Some(values) = self.check {
            experiment.set_checks(values)?;
        }
        Ok((experiment, out))
    }

    /// Fails if two of the experiments would write to the same folder.
    pub fn load_all(&self, paths: &[PathBuf]) -> Result<Vec<(Experiment, PathBuf)>> {
        let mut loaded: Vec<(Experiment, PathBuf)> = Vec::new();
        for path in paths {
            let (experiment, out) = self.load(path)?;
            let is_same = |it: &&(Experiment, PathBuf)| it.0.name == experiment.name && it.1 == out;
            if let Some((earlier, _)) = loaded.iter().find(is_same) {
                let (first, second) = (&earlier.source.name, &experiment.source.name);
                let folder = out.join(&earlier.name);
                let message =
                    format!("{first} and {second} would both write to {}", folder.display());
                let hint = "run them separately with `--name`, or give each a `name`";
                return Err(Error::input(message).hint(hint));
            }
            loaded.push((experiment, out));
        }
        Ok(loaded)
    }
}
