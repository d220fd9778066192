//! The boards that an experiment names, each read once and given a label of its own.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::node::{Data, Node};
use crate::base::source::Source;
use crate::base::words::{shorten, suggest};
use crate::games::snakes::board::{BUILT_IN, FixedBoard, RANDOM};
use crate::games::snakes::file;
use crate::games::value::Value;

#[derive(Default)]
pub struct Boards {
    /// By the path as it was typed.
    pub files: HashMap<String, Arc<FixedBoard>>,
    by_real_path: HashMap<PathBuf, Arc<FixedBoard>>,
    /// In lower case, since copies are saved under their labels, and some file systems fold case.
    labels: HashSet<String>,
    /// How often each stem has been numbered.
    numbered: HashMap<String, usize>,
}

impl Boards {
    pub fn read(&mut self, node: &Node, folder: &Path) -> Result<Value> {
        let typed = match &node.data {
            Data::Text(typed) => typed,
            Data::Table(entries) => {
                let name = entries
                    .iter()
                    .find(|entry| entry.name() == "name")
                    .and_then(|entry| entry.value.text("").ok());
                let label = self.new_label(&shorten(name.unwrap_or("custom"), 60), "", None);
                return Ok(Value::Board(Arc::new(file::from_table(node, &label)?)));
            }
            _ => {
                return Err(node
                    .not_a("`board`", "a name, a path or a table")
                    .hint("a list of pairs goes under `jumps`: { jumps = [[16, 6], [4, 14]] }"));
            }
        };
        let word = typed.trim().to_lowercase().replace(['_', '–'], "-");
        if word == RANDOM {
            return Ok(Value::Word(RANDOM));
        }
        match FixedBoard::classic(&word) {
            Some(board) => Ok(Value::Board(Arc::new(board))),
            None => self.read_file(typed, folder).map(Value::Board),
        }
    }

    fn read_file(&mut self, typed: &str, folder: &Path) -> Result<Arc<FixedBoard>> {
        let spellings = [folder.join(typed), folder.join(typed.trim().replace('\\', "/"))];
        let path = spellings.iter().find(|path| path.exists()).unwrap_or(&spellings[0]);
        let real_path = path.canonicalize().unwrap_or_else(|_| path.clone());
        let board = match self.by_real_path.get(&real_path) {
            Some(board) => Arc::clone(board),
            None => {
                let source =
                    Source::read(path).map_err(|error| match typed.contains(['.', '/']) {
                        true => error,
                        false => error.hint(suggest(&typed.to_lowercase(), &BUILT_IN)),
                    })?;
                let extension = path.extension().map(|it| format!(".{}", it.to_string_lossy()));
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                let parent =
                    Path::new(typed).parent().and_then(Path::file_name).and_then(|it| it.to_str());
                let label = self.new_label(&stem, &extension.unwrap_or_default(), parent);
                Arc::new(file::parse(&source, &label)?)
            }
        };
        self.by_real_path.insert(real_path, Arc::clone(&board));
        self.files.insert(typed.to_owned(), Arc::clone(&board));
        Ok(board)
    }

    /// A name that is taken gets its folder's in front, or else a number.
    fn new_label(&mut self, stem: &str, extension: &str, folder: Option<&str>) -> String {
        let count = self.numbered.entry(stem.to_owned()).or_insert(1);
        let numbered = std::iter::repeat_with(|| {
            *count += 1;
            format!("{stem}-{count}{extension}")
        });
        let numbered =
            folder.map(|folder| format!("{folder}-{stem}{extension}")).into_iter().chain(numbered);
        let is_free = |label: &String| {
            let label = label.to_lowercase();
            !BUILT_IN.contains(&label.as_str()) && self.labels.insert(label)
        };
        std::iter::once(format!("{stem}{extension}"))
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default()
    }
}
