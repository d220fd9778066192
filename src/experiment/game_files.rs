//! Loads an experiment's game files and builds its parameter catalog. They are read first, since
//! they declare the experiment's other keys.

use std::path::Path;
use std::sync::Arc;

use super::attachments::Attachments;
use super::overrides::Override;
use crate::base::error::Result;
use crate::games;
use crate::games::builtin::GameAttachmentKind;
use crate::input::node::Entry;
use crate::param::attachment::Attachment;
use crate::param::catalog::{Catalog, GAME};
use crate::param::value::Value;

/// Each game file adds columns, and its text is stored with the results.
const MAX_FILES: usize = 100;

/// Paths in the experiment file are relative to `folder`.
pub fn catalog(
    top: &[Entry],
    overrides: &[Override],
    folder: &Path,
    attachments: &mut Attachments,
) -> Result<Arc<Catalog>> {
    let mut entries: Vec<&Entry> = overrides.iter().map(|Override(entry)| entry).collect();
    let is_set = entries.iter().any(|entry| entry.name() == GAME);
    if !is_set {
        entries = top.iter().collect();
        for entry in top {
            match entry.name().as_str() {
                "grid" => entries.extend(entry.value.entries("`grid`")?),
                "case" => {
                    for case in entry.value.items() {
                        entries.extend(case.entries("a case")?);
                    }
                }
                _ => {}
            }
        }
    }
    let folder = if is_set { Path::new("") } else { folder };
    let mut files: Vec<Arc<dyn Attachment>> = Vec::new();
    for node in entries.iter().filter(|it| it.name() == GAME).flat_map(|it| it.value.items()) {
        let value = attachments
            .read(&GameAttachmentKind, node, folder)
            .map_err(|error| error.at(&node.span))?;
        if let Value::Attachment(file) = value
            && files.iter().all(|existing| existing.label() != file.label())
        {
            if files.len() == MAX_FILES {
                return Err(node.error(format!("this is over the limit of {MAX_FILES} game files")));
            }
            files.push(file);
        }
    }
    games::catalog_with(files)
}

/// The catalog for one game given on the command line.
pub fn catalog_for(flag: &str, game: &str) -> Result<Arc<Catalog>> {
    let chosen = [Override::single(GAME, flag, game)?];
    catalog(&[], &chosen, Path::new(""), &mut Attachments::default())
}
