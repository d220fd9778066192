//! The marker of a sweep that is running or was interrupted. It holds the frozen experiment and its
//! attached files, from which the results so far can be built.

use std::collections::BTreeMap;
use std::path::Path;

use super::layout::is_within_folder;
use super::state_file::StateFile;
use crate::base::error::Result;

/// The text of each file, by its name within the results folder.
pub type FrozenTexts = BTreeMap<String, String>;

fn marker(folder: &Path) -> StateFile {
    StateFile::new(folder, ".in-progress")
}

pub fn is_marked(folder: &Path) -> bool {
    marker(folder).exists()
}

pub fn mark(folder: &Path, texts: &FrozenTexts) -> Result<()> {
    // The shards of a sweep all have the same marker.
    if read(folder).as_ref() == Some(texts) { Ok(()) } else { marker(folder).write(texts) }
}

/// `None` if there is no marker, or if it is damaged.
pub fn read(folder: &Path) -> Option<FrozenTexts> {
    let texts: FrozenTexts = marker(folder).read()?;
    texts.keys().all(|name| is_within_folder(name)).then_some(texts)
}

pub fn unmark(folder: &Path) -> Result<()> {
    marker(folder).remove()
}
