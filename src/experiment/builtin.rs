//! Finds an experiment by its path, by its name in `experiments/`, or among the built-in ones.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::overrides::Override;
use super::{Experiment, check_name};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::suggest;

pub const FOLDER: &str = "experiments";
pub const DEFAULT: &str = "board-size";

macro_rules! shipped {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!(env!("OUT_DIR"), "/", $name, ".toml")))),*]
    };
}

pub const BUILT_IN: &[(&str, &str)] = shipped![
    "board-size",
    "cherry-o",
    "convergence",
    "house-rules",
    "king",
    "layouts",
    "pig-hold",
    "players",
    "regimes",
    "snake-density",
    "trillion"
];

/// Returns the experiment's source, and its path unless it is built in.
pub fn find(requested: &Path) -> Result<(Arc<Source>, Option<PathBuf>)> {
    let with_extension = requested.with_added_extension("toml");
    let paths = [
        requested.to_owned(),
        with_extension.clone(),
        Path::new(FOLDER).join(requested),
        Path::new(FOLDER).join(with_extension),
    ];
    if let Some(path) = paths.into_iter().find(|path| path.exists() && !path.is_dir()) {
        return Ok((Source::read(&path)?, Some(path)));
    }
    let input = requested.to_string_lossy().to_lowercase();
    if let Some((name, text)) =
        BUILT_IN.iter().find(|(name, _)| *name == input.trim_end_matches(".toml"))
    {
        return Ok((Source::new(format!("{name}.toml"), text), None));
    }
    let files = std::fs::read_dir(FOLDER).into_iter().flatten().flatten().map(|entry| entry.path());
    let local_names = files
        .filter(|path| path.extension().is_some_and(|it| it == "toml"))
        .map(|path| stem(&path));
    let mut names: Vec<String> =
        BUILT_IN.iter().map(|(name, _)| (*name).to_owned()).chain(local_names).collect();
    names.sort();
    names.dedup();
    Err(Error::input(format!("there is no experiment {}", requested.display()))
        .hint(suggest(&input, &names)))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Experiment {
    pub fn load(
        requested: &Path,
        name: Option<&str>,
        overrides: Vec<Override>,
        files: &[Arc<Source>],
    ) -> Result<Self> {
        let (source, path) = find(requested)?;
        let stem = stem(Path::new(&source.name));
        let mut experiment = Self::parse(source, path, &stem, overrides, files)?;
        experiment.name = check_name(name.unwrap_or(&experiment.name))?;
        Ok(experiment)
    }
}
