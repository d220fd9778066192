//! Stamps, which let a sweep skip a step as a build system does. A stamp records hashes of the
//! step's inputs and outputs.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::fingerprint::Fingerprint;
use super::manifest;
use super::state_file::StateFile;
use crate::base::error::Result;

/// A hash of the source code, from `build.rs`. Two builds can have the same version number.
const BUILD: &str = env!("BOARDSWEEP_BUILD");

/// The files that a step wrote, by their names within the results folder.
pub type Outputs = BTreeMap<String, Fingerprint>;

#[derive(Clone, Copy)]
pub enum Step {
    Tables,
    Report,
}

/// A hash of everything that a step's outputs depend on, including the program.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputHash(u128);

#[derive(Serialize, Deserialize)]
pub struct Stamp<T> {
    pub inputs: InputHash,
    pub outputs: Outputs,
    /// What the step returned.
    pub value: T,
}

impl InputHash {
    pub fn of(inputs: &impl Serialize) -> Self {
        Self::in_build(BUILD, inputs)
    }

    fn in_build(build: &str, inputs: &impl Serialize) -> Self {
        let bytes = postcard::to_stdvec(&(build, inputs)).expect("the inputs are plain data");
        Self(xxh3_128(&bytes))
    }
}

impl Step {
    fn file(self, folder: &Path) -> StateFile {
        StateFile::new(
            folder,
            match self {
                Self::Tables => ".tables.stamp",
                Self::Report => ".report.stamp",
            },
        )
    }
}

impl<T: Serialize + DeserializeOwned> Stamp<T> {
    /// The step's stamp, if the step last ran with these inputs.
    pub fn load(folder: &Path, step: Step, inputs: InputHash) -> Option<Self> {
        step.file(folder).read().filter(|stamp: &Self| stamp.inputs == inputs)
    }

    pub fn save(&self, folder: &Path, step: Step) -> Result<()> {
        step.file(folder).write(self)
    }

    /// Whether every output is as the step wrote it, and the manifest can be read.
    pub fn has_intact_outputs(&self, folder: &Path) -> bool {
        let is_intact = |(name, written): (&String, &Fingerprint)| {
            Fingerprint::of_file(&folder.join(name)).is_ok_and(|found| found == *written)
        };
        manifest::read(folder).is_ok() && self.outputs.par_iter().all(is_intact)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_from_another_build_is_ignored() {
        let folder = tempfile::tempdir().unwrap();
        for (build, is_found) in [(BUILD, true), ("an earlier build", false)] {
            let inputs = InputHash::in_build(build, &"size = 3");
            let stamp = Stamp { inputs, outputs: Outputs::new(), value: 7 };
            stamp.save(folder.path(), Step::Tables).unwrap();
            let found = Stamp::<u32>::load(folder.path(), Step::Tables, InputHash::of(&"size = 3"));
            assert_eq!(found.is_some(), is_found);
        }
    }
}
