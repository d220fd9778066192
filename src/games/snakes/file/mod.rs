//! Reads and writes board files. JSON, TOML, `yaml` and pasted `code` become a `tree`, while CSV
//! and text are split into `records` and read by `lines`. Both fill in a `draft`. In every format,
//! each number outside comments and names is either used or reported, and ambiguity is reported.

mod code;
mod draft;
mod end_pair;
mod header;
mod lines;
mod phrase;
mod records;
mod shape;
mod tree;
mod vocabulary;
mod yaml;

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use super::board::{Board, FixedBoard};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::input::node::{Node, NodeValue};
use draft::BoardDraft;
use tree::UnknownKeys;

pub fn parse(source: &Arc<Source>, label: &str) -> Result<FixedBoard> {
    let mut draft = BoardDraft::default();
    match parse_tree(source)? {
        Some(tree) => tree::read(&tree, UnknownKeys::Warn, &mut draft)?,
        None => lines::read(source, &mut draft)?,
    }
    draft.check_is_a_board(&source.name)?;
    let mut board = draft.finish(label, &source.name)?;
    board.warnings.extend(source.warning());
    board.file = Some(Arc::clone(source));
    Ok(board)
}

/// Parses a board that is written inline in an experiment.
pub fn from_table(table: &Node, label: &str) -> Result<FixedBoard> {
    let mut draft = BoardDraft::default();
    tree::read(table, UnknownKeys::Reject, &mut draft)?;
    draft.finish(label, &format!("the board {label}"))
}

/// Parses the file to a tree, or returns `None` if it must be read line by line. The format is
/// detected from the contents if the extension does not determine it.
fn parse_tree(source: &Arc<Source>) -> Result<Option<Node>> {
    let text = source.text.trim_start();
    if text.starts_with('<') && text.trim_end().ends_with('>') {
        let start = source.text.len() - text.len();
        return Err(Error::input("this is XML or HTML, which is not a supported board format")
            .hint("list the jumps as CSV, JSON, TOML or YAML")
            .at(&source.span(start..start + 1)));
    }
    match extension(Path::new(&source.name)).as_str() {
        "toml" => return Node::from_toml(source).map(Some),
        "json" => return Node::from_json(source).map(Some),
        "csv" | "tsv" => return Ok(None),
        "yaml" | "yml" => return try_yaml(source),
        _ => {}
    }
    if text.starts_with('{') {
        return Node::from_json(source).map(Some);
    }
    if text.contains(['[', '{'])
        && let Ok(tree) = Node::from_json(source).or_else(|_| Node::from_toml(source))
    {
        return Ok(Some(tree));
    }
    if code::is_code(text) {
        return code::parse(source).map(Some);
    }
    if text.lines().any(is_nested_yaml) {
        return Ok(try_yaml(source).unwrap_or(None));
    }
    Ok(None)
}

/// Returns `None` unless the YAML is a mapping or a sequence, because plain lines of jumps are also
/// valid YAML, as one long scalar.
fn try_yaml(source: &Arc<Source>) -> Result<Option<Node>> {
    match yaml::parse(source) {
        Ok(tree) => {
            Ok(matches!(tree.data, NodeValue::Table(_) | NodeValue::List(_)).then_some(tree))
        }
        // Invalid YAML, such as a list indented with tabs, may still be readable line by line.
        Err(_) if !source.text.lines().any(is_nested_yaml) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Whether the line has YAML structure, such as `- from: 16` or `snakes: {16: 6}`.
fn is_nested_yaml(line: &str) -> bool {
    let Some((key, value)) = line.split_once(':') else { return false };
    let is_word = |text: &str| text.chars().all(|c| c.is_alphabetic() || c == '_');
    match key.trim_start().strip_prefix("- ") {
        Some(key) => is_word(key),
        None => is_word(key.trim()) && value.trim_start().starts_with(['{', '[']),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Serialises a board in the format that the path's extension selects: JSON, YAML, CSV, or
/// otherwise TOML.
pub fn write(path: &Path, board: &Board) -> String {
    let Board { squares, jumps, special } = board;
    let mut snakes: Vec<[u32; 2]> = Vec::new();
    let mut ladders: Vec<[u32; 2]> = Vec::new();
    for jump in jumps {
        let list = if jump.is_snake() { &mut snakes } else { &mut ladders };
        list.push([jump.source, jump.target]);
    }
    let map = |pairs: &[[u32; 2]]| -> String {
        pairs.iter().map(|[source, target]| format!("{source} = {target}\n")).collect()
    };
    let extension = extension(path);
    let mut lists = String::new();
    for (key, list) in special.lists() {
        lists += &match extension.as_str() {
            "json" => format!("  \"{key}\": {list:?},\n"),
            "yaml" | "yml" => format!("{key}: {list:?}\n"),
            "csv" | "txt" => list.iter().map(|square| format!("{key},{square}\n")).collect(),
            _ => format!("{key} = {list:?}\n"),
        };
    }
    match extension.as_str() {
        "json" => format!(
            "{{\n  \"squares\": {squares},\n{lists}  \"snakes\": {snakes:?},\n  \"ladders\": {ladders:?}\n}}\n"
        ),
        "yaml" | "yml" => {
            format!("squares: {squares}\n{lists}snakes: {snakes:?}\nladders: {ladders:?}\n")
        }
        "csv" | "txt" => {
            let lines = jumps.iter().map(|jump| format!("{},{}\n", jump.source, jump.target));
            format!("squares,{squares}\n{lists}source,target\n{}", lines.collect::<String>())
        }
        _ => format!(
            "squares = {squares}\n{lists}\n[snakes]\n{}\n[ladders]\n{}",
            map(&snakes),
            map(&ladders)
        ),
    }
}
