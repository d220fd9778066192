//! Boards in TOML and JSON.

use super::Draft;
use super::vocabulary::{Direction, Ends};
use crate::base::error::Result;
use crate::base::node::{Data, Entry, Node};
use crate::base::number::Number;
use crate::base::source::Place;
use crate::base::words::suggest;

const KEYS: [&str; 5] = ["size", "squares", "jumps", "snakes", "ladders"];

/// Keys that describe a board and change nothing.
const REMARKS: [&str; 9] =
    ["name", "title", "description", "comment", "note", "notes", "author", "version", "$schema"];

pub fn read(root: &Node, draft: &mut Draft) -> Result<()> {
    collection(root, None, draft)
}

fn collection(node: &Node, direction: Option<Direction>, draft: &mut Draft) -> Result<()> {
    match &node.data {
        Data::Null => Ok(()),
        Data::Table(entries) if named_ends(entries).is_some() => item(node, direction, draft),
        Data::Table(entries) => entries.iter().try_for_each(|entry| keyed(entry, direction, draft)),
        Data::List(rows) if is_matrix(rows) => {
            let cell = |cell: &Node| Ok((cell.integer("a square")?, cell.place.clone()));
            let cells = rows.iter().map(|row| row.items().iter().map(cell).collect());
            draft.add_matrix(&cells.collect::<Result<Vec<Vec<(i64, Place)>>>>()?, &node.place)
        }
        Data::List(items) => items.iter().try_for_each(|node| item(node, direction, draft)),
        _ => Err(node
            .error(format!("expected jumps, not {}", node.describe()))
            .hint("give a map from square to square, or a list of pairs")),
    }
}

/// Pairs never hold −1, and a row of three or more can only be a matrix's.
fn is_matrix(rows: &[Node]) -> bool {
    let Some(Data::List(first)) = rows.first().map(|row| &row.data) else { return false };
    let has_gap =
        |row: &Node| row.items().iter().any(|cell| cell.number() == Some(Number::Integer(-1)));
    (first.len() > 2 || rows.len() == 2) && rows.iter().any(has_gap)
}

fn keyed(entry: &Entry, direction: Option<Direction>, draft: &mut Draft) -> Result<()> {
    let (name, value) = (entry.name(), &entry.value);
    if let Some(source) = Number::parse(&entry.key) {
        let source =
            source.integer().ok_or_else(|| entry.error("a square must be a whole number"))?;
        return draft.add(source, value.integer("the end of a jump")?, direction, &entry.key_place);
    }
    match (name.as_str(), Direction::named(&name)) {
        (_, Some(direction)) => collection(value, Some(direction), draft),
        ("size", _) => draft.state_size(value.integer("`size`")?, &value.place),
        ("squares", _) => draft.state_squares(value.integer("`squares`")?, &value.place),
        ("jumps" | "jump" | "board", _) => collection(value, direction, draft),
        (remark, _) if REMARKS.contains(&remark) || remark.starts_with(['_', '/', '#']) => Ok(()),
        _ => Err(entry
            .error(format!("a board has no key `{}`", entry.key))
            .hint(suggest(&name, &KEYS))),
    }
}

fn named_ends(entries: &[Entry]) -> Option<Ends> {
    Ends::find(&entries.iter().map(|entry| entry.key.as_str()).collect::<Vec<_>>())
}

fn item(node: &Node, direction: Option<Direction>, draft: &mut Draft) -> Result<()> {
    let unclear = || {
        node.error(format!("expected a jump with two ends, not {}", node.describe()))
            .hint("write a pair such as [16, 6], or name the ends `from` and `to`")
    };
    let (source, target, direction) = match &node.data {
        Data::List(pair) if pair.len() == 2 => (&pair[0], &pair[1], direction),
        Data::Table(entries) if entries.iter().all(|entry| Number::parse(&entry.key).is_some()) => {
            return collection(node, direction, draft);
        }
        Data::Table(entries) => {
            let stated = entries.iter().find_map(|entry| match &entry.value.data {
                Data::Text(text) => Direction::named(text),
                _ => None,
            });
            let (source, target, direction) = named_ends(entries)
                .ok_or_else(unclear)?
                .orient(stated.or(direction))
                .map_err(|error| error.at(&node.place))?;
            (&entries[source].value, &entries[target].value, direction)
        }
        _ => return Err(unclear()),
    };
    draft.add(source.integer("a square")?, target.integer("a square")?, direction, &node.place)
}
