//! What a part of a tree looks like: a jump, a list of jumps, a matrix or a remark.

use super::ends::Ends;
use super::header::stated_kind;
use super::vocabulary::{COORDINATES, Direction, Words, has_digit};
use crate::base::node::{Data, Entry, Node};
use crate::base::number::Number;

/// Keys that describe a board or a jump, and change nothing.
pub fn is_remark(entry: &Entry) -> bool {
    let name = Words::new(&entry.key);
    let describes = (name.is_label() || name.is_note()) && name.dimension().is_none();
    entry.key.starts_with(['_', '/', '#']) || (describes && !name.has("num number no"))
}

pub fn kind_in(node: &Node) -> Option<Direction> {
    match &node.data {
        Data::Text(text) => stated_kind(text, true),
        _ => None,
    }
}

pub fn ends_in(entries: &[Entry]) -> Vec<Ends> {
    Ends::find(&entries.iter().map(|entry| Words::new(&entry.key)).collect::<Vec<Words>>())
}

/// Pairs never hold −1, and a row of three or more can only be a matrix's.
pub fn is_matrix(rows: &[Node]) -> bool {
    let Some(Data::List(first)) = rows.first().map(|row| &row.data) else { return false };
    let has_gap =
        |row: &Node| row.items().iter().any(|cell| cell.number() == Some(Number::Integer(-1)));
    (first.len() > 2 || rows.len() == 2) && rows.iter().any(has_gap)
}

pub fn is_written_jump(text: &str) -> bool {
    has_digit(text) && Number::parse(text).is_none()
}

pub fn is_pair(node: &Node) -> bool {
    matches!(node.items(), [first, second] if first.number().is_some() && second.number().is_some())
}

pub fn is_jump(node: &Node) -> bool {
    matches!(&node.data, Data::Table(entries) if !ends_in(entries).is_empty())
}

pub fn is_map(entries: &[Entry]) -> bool {
    entries.iter().all(|entry| Number::parse(&entry.key).is_some())
}

pub fn has_coordinates(node: &Node) -> bool {
    let Data::Table(entries) = &node.data else { return false };
    entries.iter().filter(|entry| Words::new(&entry.key).has(COORDINATES)).count() > 1
}

/// Whether an element of a list has several jumps of its own, under no name that says so.
pub fn is_whole_board(node: &Node) -> bool {
    match &node.data {
        Data::List(items) => items.len() > 2 && looks_like_jumps(node),
        Data::Table(entries) if is_map(entries) => entries.len() > 1,
        Data::Table(entries) if !is_jump(node) && !holds_jumps(node) => {
            entries.iter().any(|entry| looks_like_jumps(&entry.value))
        }
        _ => false,
    }
}

pub fn looks_like_jumps(node: &Node) -> bool {
    match &node.data {
        Data::Table(entries) => {
            let is_jump = |it: &Entry| Number::parse(&it.key).and(it.value.number()).is_some();
            entries.iter().any(is_jump)
        }
        Data::List(items) => {
            is_matrix(items) || items.iter().any(|item| is_pair(item) || is_jump(item))
        }
        _ => false,
    }
}

/// `snakes` is such a list unless it is a count, and `MY_SNAKES` if it looks like one.
pub fn is_list_of_jumps(entry: &Entry) -> bool {
    let name = Words::new(&entry.key);
    if !name.names_jumps() || is_remark(entry) {
        return false;
    }
    match &entry.value.data {
        Data::Flag(_) | Data::Number(_) => false,
        Data::Text(text) => name.is_plain() && is_written_jump(text),
        _ => name.is_plain() || looks_like_jumps(&entry.value) || holds_jumps(&entry.value),
    }
}

/// Whether jumps are named anywhere within.
pub fn holds_jumps(node: &Node) -> bool {
    match &node.data {
        Data::Table(entries) => entries.iter().any(|entry| {
            let is_collection = matches!(entry.value.data, Data::Table(_) | Data::List(_));
            let name = Words::new(&entry.key);
            let is_named =
                name.names_jumps() && (name.is_plain() || looks_like_jumps(&entry.value));
            is_collection && (is_named || holds_jumps(&entry.value))
        }),
        Data::List(items) => items.iter().any(holds_jumps),
        _ => false,
    }
}

pub fn count_values(node: &Node) -> usize {
    match &node.data {
        Data::Table(entries) => entries.iter().map(|entry| count_values(&entry.value)).sum(),
        Data::List(items) => items.iter().map(count_values).sum(),
        _ => 1,
    }
}
