//! Loads the board and game files that an experiment refers to. Each is read once and gets a unique
//! label.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::names::check_count_limit;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::base::text::{suggest, truncate_text};
use crate::input::node::{Node, NodeValue};
use crate::param::attachment::{Attachment, AttachmentKind, FILES_KEY};
use crate::param::value::Value;

/// An attachment read from a file, with the path of its frozen copy.
#[derive(Clone)]
pub struct AttachedFile {
    pub attachment: Arc<dyn Attachment>,
    /// Relative to the frozen experiment.
    pub copy_path: String,
}

#[derive(Default)]
pub struct Attachments {
    /// Files that a caller supplied as strings. Each takes precedence over a file of that name on
    /// disk.
    in_memory: Vec<Arc<Source>>,
    /// Keyed by the path as the user typed it.
    pub files: HashMap<String, AttachedFile>,
    pub by_real_path: HashMap<PathBuf, AttachedFile>,
    /// The labels in use, in lower case: copies are saved under them, and some file systems ignore
    /// case.
    labels: HashSet<String>,
    /// The last numeric suffix used for each stem.
    last_suffix: HashMap<String, usize>,
}

impl Attachments {
    pub fn in_memory(files: &[Arc<Source>]) -> Self {
        Self { in_memory: files.to_vec(), ..Self::default() }
    }

    /// Reads a keyword, a path, an inline table or a list of files to join. Paths are relative to
    /// `folder`.
    pub fn read(&mut self, kind: &dyn AttachmentKind, node: &Node, folder: &Path) -> Result<Value> {
        if let NodeValue::Table(entries) = &node.data
            && let Some(parts) = entries.iter().find(|entry| entry.name() == FILES_KEY)
        {
            if let Some(other) =
                entries.iter().find(|it| ![FILES_KEY, "name"].contains(&&*it.name()))
            {
                return Err(
                    other.error(format!("only `name` is allowed together with `{FILES_KEY}`"))
                );
            }
            return self.join(kind, &parts.value, explicit_name(node), folder);
        }
        let NodeValue::Text(input) = &node.data else {
            let label = self.new_label(
                kind,
                &truncate_text(explicit_name(node).unwrap_or("custom"), 60),
                "",
                None,
            );
            return kind.read_inline(node, &label).map(Value::Attachment);
        };
        let keyword = input.trim().to_lowercase().replace(['_', '–'], "-");
        if !kind.keywords().contains(&keyword.as_str()) {
            return self.read_file(kind, input, folder).map(Value::Attachment);
        }
        Ok(match kind.built_in(&keyword) {
            Some(attachment) => Value::Attachment(attachment),
            None => Value::Keyword(keyword.into()),
        })
    }

    fn join(
        &mut self,
        kind: &dyn AttachmentKind,
        list: &Node,
        name: Option<&str>,
        folder: &Path,
    ) -> Result<Value> {
        let mut parts: Vec<Arc<dyn Attachment>> = Vec::new();
        for node in check_count_limit(list.items(), FILES_KEY)? {
            match self.read(kind, node, folder).map_err(|error| error.at(&node.span))? {
                Value::Attachment(part) => parts.push(part),
                keyword => {
                    return Err(node.error(format!("`{keyword}` cannot be joined with a file")));
                }
            }
        }
        if parts.is_empty() {
            return Err(list.error(format!("`{FILES_KEY}` has an empty list")));
        }
        let labels: Vec<&str> = parts.iter().map(|part| part.label()).collect();
        let label =
            self.new_label(kind, &truncate_text(name.unwrap_or(&labels.join("+")), 60), "", None);
        kind.join(&parts, &label).map(Value::Attachment)
    }

    fn read_file(
        &mut self,
        kind: &dyn AttachmentKind,
        input: &str,
        folder: &Path,
    ) -> Result<Arc<dyn Attachment>> {
        let in_memory = self.in_memory.iter().find(|source| source.name == input).cloned();
        let path = if in_memory.is_some() { input.into() } else { find_file(kind, input, folder)? };
        let real_path = path.canonicalize().ok().filter(|_| in_memory.is_none());
        let real_path = real_path.unwrap_or_else(|| path.clone());
        if !self.by_real_path.contains_key(&real_path) {
            let source = match in_memory.map_or_else(|| Source::read(&path), Ok) {
                Err(error) if !input.contains(['.', '/']) => {
                    return Err(error.hint(suggest(&input.to_lowercase(), kind.keywords())));
                }
                source => source?,
            };
            let extension = path.extension().map(|it| format!(".{}", it.to_string_lossy()));
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let parent =
                Path::new(input).parent().and_then(Path::file_name).and_then(|it| it.to_str());
            let label = self.new_label(kind, &stem, &extension.unwrap_or_default(), parent);
            let file = AttachedFile {
                attachment: kind.read_file(&source, &label)?,
                copy_path: format!("{}/{label}", kind.folder()),
            };
            self.by_real_path.insert(real_path.clone(), file);
        }
        let file = &self.by_real_path[&real_path];
        self.files.insert(input.to_owned(), file.clone());
        Ok(Arc::clone(&file.attachment))
    }

    /// Returns a unique label. On a clash it tries the folder as a prefix, then a numeric suffix.
    fn new_label(
        &mut self,
        kind: &dyn AttachmentKind,
        stem: &str,
        extension: &str,
        mut folder: Option<&str>,
    ) -> String {
        let mut label = format!("{stem}{extension}");
        loop {
            let folded = label.to_lowercase();
            if !kind.keywords().contains(&folded.as_str()) && self.labels.insert(folded) {
                return label;
            }
            label = match folder.take() {
                Some(folder) => format!("{folder}-{stem}{extension}"),
                None => {
                    let number = self.last_suffix.entry(stem.to_owned()).or_insert(1);
                    *number += 1;
                    format!("{stem}-{number}{extension}")
                }
            };
        }
    }
}

/// The first spelling of `input` that exists, or else `input` itself, whose reading will then fail.
fn find_file(kind: &dyn AttachmentKind, input: &str, folder: &Path) -> Result<PathBuf> {
    let mut candidates: Vec<PathBuf> =
        vec![folder.join(input), folder.join(input.trim().replace('\\', "/"))];
    candidates.extend(kind.alternative_paths(input).iter().map(|other| folder.join(other)));
    match candidates.into_iter().find(|path| path.exists() && !path.is_dir()) {
        Some(path) => Ok(path),
        None => kind.not_found_error(input).map_or(Ok(folder.join(input)), Err),
    }
}

/// The `name` entry of an inline attachment.
fn explicit_name(node: &Node) -> Option<&str> {
    if let NodeValue::Table(entries) = &node.data
        && let Some(entry) = entries.iter().find(|entry| entry.name() == "name")
        && let NodeValue::Text(name) = &entry.value.data
    {
        return Some(name);
    }
    None
}
