//! Reads a board from a `Node` tree, which may come from TOML, JSON, YAML or source code.

use std::collections::HashSet;

use super::draft::{BoardDraft, MAX_VALUES, WarningKind, coordinates_error, too_large_error};
use super::phrase::{Phrase, parse_sides};
use super::shape::{
    contains_jumps, count_values, find_end_pairs, has_coordinates, is_jump, is_jump_text,
    is_list_of_jumps, is_map, is_matrix, is_metadata, is_pair, is_whole_board, looks_like_jumps,
    node_kind,
};
use super::vocabulary::{Dimension, Direction, Words, has_digit};
use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::base::text::{join_list, suggest, truncate_text};
use crate::games::snakes::special::SquareEffect;
use crate::input::node::{Entry, Node, NodeValue};
use crate::input::number::Number;

const KEYS: [&str; 7] =
    ["size", "squares", "jumps", "snakes", "ladders", "miss_turn", "roll_again"];

const ONE_BOARD_HINT: &str = "keep each board in a file of its own";

/// How an unrecognised key is handled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownKeys {
    /// A file may have been written for another program.
    Warn,
    /// In an experiment, the key is probably a parameter that was put in the board's table by
    /// mistake.
    Reject,
}

pub fn read(root: &Node, unknown_keys: UnknownKeys, draft: &mut BoardDraft) -> Result<()> {
    if count_values(root) > MAX_VALUES {
        return Err(too_large_error(&root.span));
    }
    let mut reader = TreeReader { draft, unknown_keys, kinds_read: HashSet::new(), nesting: 0 };
    reader.read_collection(root, None)
}

struct TreeReader<'a> {
    draft: &'a mut BoardDraft,
    unknown_keys: UnknownKeys,
    /// The kinds of jump for which a whole list has been read.
    kinds_read: HashSet<Option<Direction>>,
    /// The number of lists and unknown keys that enclose the current node. Any of them could hold
    /// one of several boards.
    nesting: usize,
}

impl TreeReader<'_> {
    fn read_collection(&mut self, node: &Node, kind: Option<Direction>) -> Result<()> {
        match &node.data {
            NodeValue::Null => Ok(()),
            NodeValue::Table(entries) => self.read_table(entries, &node.span, kind),
            NodeValue::List(rows) if is_matrix(rows) => self.read_matrix(rows, &node.span),
            NodeValue::List(items) if items.len() > 1 && items.iter().any(is_whole_board) => {
                Err(node.error("this list seems to hold several boards").hint(ONE_BOARD_HINT))
            }
            NodeValue::List(items) => items.iter().try_for_each(|item| self.read_item(item, kind)),
            NodeValue::Text(text) if is_jump_text(text) => self.read_item(node, kind),
            _ => Err(node
                .error(format!("expected jumps, not {}", node.describe()))
                .hint("give a map from square to square, or a list of pairs")),
        }
    }

    fn read_matrix(&mut self, rows: &[Node], span: &SourceSpan) -> Result<()> {
        let mut matrix: Vec<Vec<(i64, SourceSpan)>> = Vec::new();
        for row in rows {
            let cell = |cell: &Node| Ok((cell.integer("a square")?, cell.span.clone()));
            matrix.push(row.items().iter().map(cell).collect::<Result<_>>()?);
        }
        self.draft.add_matrix(&matrix, span)
    }

    fn read_item(&mut self, node: &Node, kind: Option<Direction>) -> Result<()> {
        let hint = "write a pair such as [16, 6], or name the ends `from` and `to`";
        match &node.data {
            NodeValue::List(parts) => {
                let explicit_kind = parts.iter().find_map(node_kind);
                let ends: Vec<&Node> = parts.iter().filter(|it| node_kind(it).is_none()).collect();
                if explicit_kind.or(kind).is_none()
                    && ends.len() == 2
                    && ends.iter().all(|it| is_pair(it))
                {
                    let message = "this is a jump given as x and y, or one of several boards";
                    return Err(node
                        .error(message)
                        .hint("give one board, by its squares' numbers"));
                }
                if let [source, target] = ends[..] {
                    return self.add_jump(source, target, explicit_kind.or(kind), &node.span);
                }
                let message = format!("expected a jump with two ends, not {}", ends.len());
                Err(node.error(message).hint(hint))
            }
            NodeValue::Table(entries)
                if is_jump(node) || is_map(entries) || contains_jumps(node) =>
            {
                self.nesting += 1;
                self.read_table(entries, &node.span, kind)?;
                self.nesting -= 1;
                Ok(())
            }
            NodeValue::Table(_) if has_coordinates(node) => Err(coordinates_error(&node.span)),
            NodeValue::Table(entries) => {
                let keys: Vec<String> = entries
                    .iter()
                    .take(8)
                    .map(|it| format!("`{}`", truncate_text(&it.key, 30)))
                    .collect();
                let keys = join_list(&keys, "and");
                Err(node
                    .error(format!("expected a jump with two ends, not the keys {keys}"))
                    .hint(hint))
            }
            NodeValue::Text(text) if is_jump_text(text) => {
                Phrase::new(text, &node.span).read_jumps(kind, self.draft)
            }
            _ => Err(node
                .error(format!("expected a jump with two ends, not {}", node.describe()))
                .hint(hint)),
        }
    }

    fn add_jump(
        &mut self,
        from: &Node,
        to: &Node,
        kind: Option<Direction>,
        span: &SourceSpan,
    ) -> Result<()> {
        if is_pair(from) || has_coordinates(from) {
            return Err(coordinates_error(&from.span));
        }
        self.draft.add_jump(from.integer("a square")?, to.integer("a square")?, kind, span)
    }

    fn read_table(
        &mut self,
        entries: &[Entry],
        span: &SourceSpan,
        kind: Option<Direction>,
    ) -> Result<()> {
        let mut pairs = find_end_pairs(entries);
        let has_lists = entries.iter().any(is_list_of_jumps);
        // Beside lists of jumps, `start` and `end` are the board's first and last squares.
        if has_lists {
            pairs.retain(|ends| ends.named_kind.is_some());
        }
        let explicit_kind = entries.iter().find_map(|entry| node_kind(&entry.value));
        for ends in &pairs {
            let (source, target, kind) = ends
                .orient(explicit_kind.filter(|_| pairs.len() == 1), kind)
                .map_err(|error| error.at(span))?;
            self.read_named_ends(&entries[source], &entries[target], kind, span)?;
        }
        let has_squares = entries.iter().any(|entry| Number::parse(&entry.key).is_some());
        let is_one_jump = !pairs.is_empty()
            && pairs
                .iter()
                .all(|ends| !matches!(entries[ends.first].value.data, NodeValue::List(_)));
        for (index, entry) in entries.iter().enumerate() {
            if pairs.iter().any(|ends| ends.contains(index)) {
                continue;
            }
            if is_one_jump && !has_lists {
                // A jump's own `size` or `width` is not the board's.
                if node_kind(&entry.value).is_none() && !is_metadata(entry) {
                    self.draft.warn(WarningKind::UnusedSetting, &entry.key, &entry.key_span);
                }
            } else if !self.read_known_key(entry, kind)? {
                // Among squares, a word is more likely a mistyped square than a setting.
                let is_mistyped_square = has_squares && (kind.is_some() || has_digit(&entry.key));
                self.read_unknown_key(entry, kind, is_mistyped_square)?;
            }
        }
        Ok(())
    }

    /// Reads a pair of named ends, which hold either one square each or parallel lists of squares.
    fn read_named_ends(
        &mut self,
        source: &Entry,
        target: &Entry,
        kind: Option<Direction>,
        span: &SourceSpan,
    ) -> Result<()> {
        match (&source.value.data, &target.value.data) {
            (NodeValue::Null, NodeValue::Null) => Ok(()),
            // Within a single jump, two lists would be coordinates instead.
            (NodeValue::List(sources), NodeValue::List(targets)) if self.nesting == 0 => {
                if sources.len() != targets.len() {
                    let (first, second) = (&source.key, &target.key);
                    return Err(target.error(format!("`{first}` and `{second}` differ in length")));
                }
                for (source, target) in sources.iter().zip(targets) {
                    self.add_jump(source, target, kind, &source.span)?;
                }
                Ok(())
            }
            _ => self.add_jump(&source.value, &target.value, kind, span),
        }
    }

    /// Returns false if the key is not recognised.
    fn read_known_key(&mut self, entry: &Entry, kind: Option<Direction>) -> Result<bool> {
        let (name, value) = (Words::new(&entry.key), &entry.value);
        if let Some(source) = Number::parse(&entry.key) {
            let source =
                source.as_integer().ok_or_else(|| entry.error("a square must be an integer"))?;
            self.draft.add_jump(
                source,
                value.integer("the end of a jump")?,
                kind,
                &entry.key_span,
            )?;
            return Ok(true);
        }
        if is_metadata(entry) {
            return Ok(true);
        }
        if let Some(effect) = name.effect() {
            return self.read_special_squares(entry, effect);
        }
        if let Some(dimension) = name.dimension() {
            return self.read_dimension(entry, dimension);
        }
        if is_list_of_jumps(entry) || KEYS.contains(&entry.name().as_str()) {
            self.read_jump_list(entry, &name, name.direction().or(kind))?;
            return Ok(true);
        }
        let is_board = match &value.data {
            NodeValue::Table(_) => name.names_board(),
            NodeValue::List(_) => name.has_any("board grid") && name.names_board(),
            _ => false,
        };
        if is_board {
            self.read_collection(value, kind)?;
        }
        Ok(is_board)
    }

    /// Returns false for a boolean such as `rollAgain: true`, which is a rule rather than a list of
    /// squares.
    fn read_special_squares(&mut self, entry: &Entry, effect: SquareEffect) -> Result<bool> {
        let squares = match &entry.value.data {
            NodeValue::Bool(_) => return Ok(false),
            NodeValue::Null => &[],
            NodeValue::List(squares) => squares.as_slice(),
            _ => std::slice::from_ref(&entry.value),
        };
        for square in squares {
            let number = square.integer(&format!("a square of `{}`", entry.key))?;
            self.draft.add_special(number, effect, &square.span)?;
        }
        Ok(true)
    }

    fn read_dimension(&mut self, entry: &Entry, dimension: Dimension) -> Result<bool> {
        let value = &entry.value;
        let is_size = matches!(dimension, Dimension::Side | Dimension::SideOrSquares);
        let stated_sides = match &value.data {
            NodeValue::Text(text) => parse_sides(text),
            NodeValue::List(both) if is_size && both.len() == 2 => {
                Some((both[0].integer("a side")?, both[1].integer("a side")?))
            }
            _ => None,
        };
        if let Some((rows, columns)) = stated_sides {
            self.draft.declare_sides(rows, columns, &value.span);
        } else if matches!(value.data, NodeValue::Table(_) | NodeValue::List(_)) {
            // As in `size: {rows: 8, columns: 8}`, or `tiles: [{from: 16, to: 6}]`.
            self.read_collection(value, None)?;
        } else if value.number().is_some() || KEYS.contains(&entry.name().as_str()) {
            let number = value.integer(&format!("`{}`", entry.key))?;
            self.draft.declare_dimension(dimension, &entry.key, number, &value.span);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn read_jump_list(
        &mut self,
        entry: &Entry,
        name: &Words,
        kind: Option<Direction>,
    ) -> Result<()> {
        if !name.is_plural() && is_pair(&entry.value) {
            return self.read_item(&entry.value, kind);
        }
        let before = self.draft.jump_count();
        let could_be_another_board = self.nesting > 0 || !name.is_all_known();
        if name.is_plural() && could_be_another_board && self.kinds_read.contains(&name.direction())
        {
            return Err(entry
                .error(format!(
                    "this file seems to hold several boards: `{}` appears again",
                    entry.key
                ))
                .hint(ONE_BOARD_HINT));
        }
        self.read_collection(&entry.value, kind)?;
        if name.is_plural() && self.draft.jump_count() > before {
            self.kinds_read.insert(name.direction());
        }
        Ok(())
    }

    fn read_unknown_key(
        &mut self,
        entry: &Entry,
        kind: Option<Direction>,
        is_mistyped_square: bool,
    ) -> Result<()> {
        let (name, value) = (entry.name(), &entry.value);
        // Under `snakes`, each snake may have a name.
        if kind.is_some() && (is_pair(value) || is_jump(value)) {
            return self.read_item(value, kind);
        }
        let is_typo =
            KEYS.iter().any(|key| strsim::osa_distance(&truncate_text(&name, 20), key) == 1);
        if is_mistyped_square || is_typo || self.unknown_keys == UnknownKeys::Reject {
            return Err(no_such_key(entry).hint(suggest(&name, &KEYS)));
        }
        if contains_jumps(value) {
            self.nesting += 1;
            self.read_collection(value, kind)?;
            self.nesting -= 1;
        } else if looks_like_jumps(value) {
            return Err(no_such_key(entry)
                .hint("if these are jumps, name them `jumps`; if not, start the name with `_`"));
        } else {
            self.draft.warn(WarningKind::UnusedSetting, &entry.key, &entry.key_span);
        }
        Ok(())
    }
}

fn no_such_key(entry: &Entry) -> Error {
    entry.error(format!("a board has no key `{}`", entry.key))
}
