//! Predicates that classify a node of a board's tree as a jump, a list of jumps, a matrix or
//! metadata.

use super::end_pair::EndPair;
use super::header::parse_kind;
use super::vocabulary::{COORDINATES, Direction, Words, has_digit};
use crate::input::node::{Entry, Node, NodeValue};
use crate::input::number::Number;

/// Whether the key only describes a board or a jump, and can be ignored silently.
pub fn is_metadata(entry: &Entry) -> bool {
    let name = Words::new(&entry.key);
    let describes = (name.is_label() || name.is_note()) && name.dimension().is_none();
    entry.key.starts_with(['_', '/', '#']) || (describes && !name.has_any("num number no"))
}

pub fn node_kind(node: &Node) -> Option<Direction> {
    match &node.data {
        NodeValue::Text(text) => parse_kind(text, true),
        _ => None,
    }
}

pub fn find_end_pairs(entries: &[Entry]) -> Vec<EndPair> {
    EndPair::find(&entries.iter().map(|entry| Words::new(&entry.key)).collect::<Vec<Words>>())
}

/// Whether the rows are a matrix: one contains −1, which no pair does, and they are either longer
/// than pairs or could be a 2 × 2 board.
pub fn is_matrix(rows: &[Node]) -> bool {
    let Some(NodeValue::List(first)) = rows.first().map(|row| &row.data) else { return false };
    let has_gap =
        |row: &Node| row.items().iter().any(|cell| cell.number() == Some(Number::Integer(-1)));
    (first.len() > 2 || rows.len() == 2) && rows.iter().any(has_gap)
}

pub fn is_jump_text(text: &str) -> bool {
    has_digit(text) && Number::parse(text).is_none()
}

pub fn is_pair(node: &Node) -> bool {
    matches!(node.items(), [first, second] if first.number().is_some() && second.number().is_some())
}

pub fn is_jump(node: &Node) -> bool {
    matches!(&node.data, NodeValue::Table(entries) if !find_end_pairs(entries).is_empty())
}

pub fn is_map(entries: &[Entry]) -> bool {
    entries.iter().all(|entry| Number::parse(&entry.key).is_some())
}

pub fn has_coordinates(node: &Node) -> bool {
    let NodeValue::Table(entries) = &node.data else { return false };
    entries.iter().filter(|entry| Words::new(&entry.key).has_any(COORDINATES)).count() > 1
}

/// Whether a list element has several jumps of its own under no recognised key, which suggests a
/// list of boards.
pub fn is_whole_board(node: &Node) -> bool {
    match &node.data {
        NodeValue::List(items) => items.len() > 2 && looks_like_jumps(node),
        NodeValue::Table(entries) if is_map(entries) => entries.len() > 1,
        NodeValue::Table(entries) if !is_jump(node) && !contains_jumps(node) => {
            entries.iter().any(|entry| looks_like_jumps(&entry.value))
        }
        _ => false,
    }
}

pub fn looks_like_jumps(node: &Node) -> bool {
    match &node.data {
        NodeValue::Table(entries) => {
            let is_jump = |it: &Entry| Number::parse(&it.key).and(it.value.number()).is_some();
            entries.iter().any(is_jump)
        }
        NodeValue::List(items) => {
            is_matrix(items) || items.iter().any(|item| is_pair(item) || is_jump(item))
        }
        _ => false,
    }
}

/// Whether the entry holds jumps. A recognised key such as `snakes` does unless its value is a
/// count. A partly recognised key such as `MY_SNAKES` does if its value looks like jumps.
pub fn is_list_of_jumps(entry: &Entry) -> bool {
    let name = Words::new(&entry.key);
    if !name.names_jumps() || is_metadata(entry) {
        return false;
    }
    match &entry.value.data {
        NodeValue::Bool(_) | NodeValue::Number(_) => false,
        NodeValue::Text(text) => name.is_all_known() && is_jump_text(text),
        _ => name.is_all_known() || looks_like_jumps(&entry.value) || contains_jumps(&entry.value),
    }
}

/// Whether a key at any depth names a collection of jumps.
pub fn contains_jumps(node: &Node) -> bool {
    match &node.data {
        NodeValue::Table(entries) => entries.iter().any(|entry| {
            let is_collection =
                matches!(entry.value.data, NodeValue::Table(_) | NodeValue::List(_));
            let name = Words::new(&entry.key);
            let is_named =
                name.names_jumps() && (name.is_all_known() || looks_like_jumps(&entry.value));
            is_collection && (is_named || contains_jumps(&entry.value))
        }),
        NodeValue::List(items) => items.iter().any(contains_jumps),
        _ => false,
    }
}

pub fn count_values(node: &Node) -> usize {
    match &node.data {
        NodeValue::Table(entries) => entries.iter().map(|entry| count_values(&entry.value)).sum(),
        NodeValue::List(items) => items.iter().map(count_values).sum(),
        _ => 1,
    }
}
