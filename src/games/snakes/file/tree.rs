//! Boards in TOML, JSON, YAML and source code, all of which come here as a tree.

use std::collections::HashSet;

use super::draft::{Doubt, Draft, MOST_VALUES, as_coordinates, too_large};
use super::phrase::{Phrase, sides};
use super::shape::{
    count_values, ends_in, has_coordinates, holds_jumps, is_jump, is_list_of_jumps, is_map,
    is_matrix, is_pair, is_remark, is_whole_board, is_written_jump, kind_in, looks_like_jumps,
};
use super::vocabulary::{Dimension, Direction, Words, has_digit};
use crate::base::error::{Error, Result};
use crate::base::node::{Data, Entry, Node};
use crate::base::number::Number;
use crate::base::source::Place;
use crate::base::words::{listed, shorten, suggest};
use crate::games::snakes::special::SquareEffect;

const KEYS: [&str; 7] =
    ["size", "squares", "jumps", "snakes", "ladders", "miss_turn", "roll_again"];

const ONE_BOARD: &str = "keep each board in a file of its own";

/// What becomes of a key that a board does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OtherKeys {
    /// A file may have been written for another program.
    Warn,
    /// In an experiment, it is a parameter that slipped under the board's heading.
    Refuse,
}

pub fn read(root: &Node, other_keys: OtherKeys, draft: &mut Draft) -> Result<()> {
    if count_values(root) > MOST_VALUES {
        return Err(too_large(&root.place));
    }
    let mut reader =
        TreeReader { draft, other_keys, lists: HashSet::new(), nesting: 0, unnamed: Vec::new() };
    reader.collection(root, None)?;
    reader.unnamed_lists()
}

struct TreeReader<'a> {
    draft: &'a mut Draft,
    other_keys: OtherKeys,
    /// The kinds of which a whole list has been read.
    lists: HashSet<Option<Direction>>,
    /// How many lists and unknown keys are around this place. Each could hold one of several boards.
    nesting: usize,
    /// Unknown keys whose values look like jumps, and the kind that they stand under.
    unnamed: Vec<(&'a Entry, Option<Direction>)>,
}

impl<'a> TreeReader<'a> {
    fn collection(&mut self, node: &'a Node, kind: Option<Direction>) -> Result<()> {
        match &node.data {
            Data::Null => Ok(()),
            Data::Table(entries) => self.table(entries, &node.place, kind),
            Data::List(rows) if is_matrix(rows) => self.matrix(rows, &node.place),
            Data::List(items) if items.len() > 1 && items.iter().any(is_whole_board) => {
                Err(node.error("this list seems to hold several boards").hint(ONE_BOARD))
            }
            Data::List(items) => items.iter().try_for_each(|item| self.item(item, kind)),
            Data::Text(text) if is_written_jump(text) => self.item(node, kind),
            _ => Err(node
                .error(format!("expected jumps, not {}", node.describe()))
                .hint("give a map from square to square, or a list of pairs")),
        }
    }

    fn matrix(&mut self, rows: &[Node], place: &Place) -> Result<()> {
        let mut matrix: Vec<Vec<(i64, Place)>> = Vec::new();
        for row in rows {
            let cell = |cell: &Node| Ok((cell.integer("a square")?, cell.place.clone()));
            matrix.push(row.items().iter().map(cell).collect::<Result<_>>()?);
        }
        self.draft.add_matrix(&matrix, place)
    }

    /// One element of a list of jumps.
    fn item(&mut self, node: &'a Node, kind: Option<Direction>) -> Result<()> {
        let hint = "write a pair such as [16, 6], or name the ends `from` and `to`";
        match &node.data {
            Data::List(parts) => {
                let own = parts.iter().find_map(kind_in);
                let ends: Vec<&Node> = parts.iter().filter(|it| kind_in(it).is_none()).collect();
                if own.or(kind).is_none() && ends.len() == 2 && ends.iter().all(|it| is_pair(it)) {
                    let message = "this is a jump given as x and y, or one of several boards";
                    return Err(node
                        .error(message)
                        .hint("give one board, by its squares' numbers"));
                }
                if let [source, target] = ends[..] {
                    return self.add(source, target, own.or(kind), &node.place);
                }
                let message = format!("expected a jump with two ends, not {}", ends.len());
                Err(node.error(message).hint(hint))
            }
            Data::Table(entries) if is_jump(node) || is_map(entries) || holds_jumps(node) => {
                self.nesting += 1;
                self.table(entries, &node.place, kind)?;
                self.nesting -= 1;
                Ok(())
            }
            Data::Table(_) if has_coordinates(node) => Err(as_coordinates(&node.place)),
            Data::Table(entries) => {
                let keys: Vec<String> = entries
                    .iter()
                    .take(8)
                    .map(|it| format!("`{}`", shorten(&it.key, 30)))
                    .collect();
                let keys = listed(&keys, "and");
                Err(node
                    .error(format!("expected a jump with two ends, not the keys {keys}"))
                    .hint(hint))
            }
            Data::Text(text) if is_written_jump(text) => {
                Phrase::new(text, &node.place).read_jumps(kind, self.draft)
            }
            _ => Err(node
                .error(format!("expected a jump with two ends, not {}", node.describe()))
                .hint(hint)),
        }
    }

    fn add(
        &mut self,
        from: &Node,
        to: &Node,
        kind: Option<Direction>,
        place: &Place,
    ) -> Result<()> {
        if is_pair(from) || has_coordinates(from) {
            return Err(as_coordinates(&from.place));
        }
        self.draft.add(from.integer("a square")?, to.integer("a square")?, kind, place)
    }

    fn table(
        &mut self,
        entries: &'a [Entry],
        place: &Place,
        kind: Option<Direction>,
    ) -> Result<()> {
        let mut pairs = ends_in(entries);
        let has_lists = entries.iter().any(is_list_of_jumps);
        // Beside lists of jumps, `start` and `end` are the board's first and last squares.
        if has_lists {
            pairs.retain(|ends| ends.named.is_some());
        }
        let own = entries.iter().find_map(|entry| kind_in(&entry.value));
        for ends in &pairs {
            let (source, target, kind) = ends
                .orient(own.filter(|_| pairs.len() == 1), kind)
                .map_err(|error| error.at(place))?;
            self.named_ends(&entries[source], &entries[target], kind, place)?;
        }
        let has_squares = entries.iter().any(|entry| Number::parse(&entry.key).is_some());
        let is_one_jump = !pairs.is_empty()
            && pairs.iter().all(|ends| !matches!(entries[ends.first].value.data, Data::List(_)));
        for (index, entry) in entries.iter().enumerate() {
            if pairs.iter().any(|ends| ends.holds(index)) {
                continue;
            }
            if is_one_jump && !has_lists {
                // A jump's own `size` or `width` is not the board's.
                if kind_in(&entry.value).is_none() && !is_remark(entry) {
                    self.draft.doubt(Doubt::Setting, &entry.key, &entry.key_place);
                }
            } else if !self.known_key(entry, kind)? {
                // Among squares, a word is more likely a mistyped square than a setting.
                let is_slip = has_squares && (kind.is_some() || has_digit(&entry.key));
                self.other_key(entry, kind, is_slip)?;
            }
        }
        Ok(())
    }

    /// Each end is one square, or a list with a square for each jump.
    fn named_ends(
        &mut self,
        source: &Entry,
        target: &Entry,
        kind: Option<Direction>,
        place: &Place,
    ) -> Result<()> {
        match (&source.value.data, &target.value.data) {
            (Data::Null, Data::Null) => Ok(()),
            // In one jump, two lists are a row and a column for each end.
            (Data::List(sources), Data::List(targets)) if self.nesting == 0 => {
                if sources.len() != targets.len() {
                    let (first, second) = (&source.key, &target.key);
                    return Err(target.error(format!("`{first}` and `{second}` differ in length")));
                }
                for (source, target) in sources.iter().zip(targets) {
                    self.add(source, target, kind, &source.place)?;
                }
                Ok(())
            }
            _ => self.add(&source.value, &target.value, kind, place),
        }
    }

    /// False if a board has no such key.
    fn known_key(&mut self, entry: &'a Entry, kind: Option<Direction>) -> Result<bool> {
        let (name, value) = (Words::new(&entry.key), &entry.value);
        if let Some(source) = Number::parse(&entry.key) {
            let source =
                source.integer().ok_or_else(|| entry.error("a square must be a whole number"))?;
            self.draft.add(source, value.integer("the end of a jump")?, kind, &entry.key_place)?;
            return Ok(true);
        }
        if is_remark(entry) {
            return Ok(true);
        }
        if let Some(effect) = name.effect() {
            return self.special_squares(entry, effect);
        }
        if let Some(dimension) = name.dimension() {
            return self.dimension(entry, dimension);
        }
        if is_list_of_jumps(entry) || KEYS.contains(&entry.name().as_str()) {
            self.list_of_jumps(entry, &name, name.direction().or(kind))?;
            return Ok(true);
        }
        let is_board = match &value.data {
            Data::Table(_) => name.names_board(),
            Data::List(_) => name.has("board grid") && name.names_board(),
            _ => false,
        };
        if is_board {
            self.collection(value, kind)?;
        }
        Ok(is_board)
    }

    /// False for a switch, such as `rollAgain: true`, which is a rule and names no squares.
    fn special_squares(&mut self, entry: &Entry, effect: SquareEffect) -> Result<bool> {
        let squares = match &entry.value.data {
            Data::Flag(_) => return Ok(false),
            Data::Null => &[],
            Data::List(squares) => squares.as_slice(),
            _ => std::slice::from_ref(&entry.value),
        };
        for square in squares {
            let number = square.integer(&format!("a square of `{}`", entry.key))?;
            self.draft.add_special(number, effect, &square.place)?;
        }
        Ok(true)
    }

    fn dimension(&mut self, entry: &'a Entry, dimension: Dimension) -> Result<bool> {
        let value = &entry.value;
        let is_size = matches!(dimension, Dimension::Side | Dimension::SideOrSquares);
        let stated_sides = match &value.data {
            Data::Text(text) => sides(text),
            Data::List(both) if is_size && both.len() == 2 => {
                Some((both[0].integer("a side")?, both[1].integer("a side")?))
            }
            _ => None,
        };
        if let Some((rows, columns)) = stated_sides {
            self.draft.state_sides(rows, columns, &value.place);
        } else if matches!(value.data, Data::Table(_) | Data::List(_)) {
            // As in `size: {rows: 8, columns: 8}`, or `tiles: [{from: 16, to: 6}]`.
            self.collection(value, None)?;
        } else if value.number().is_some() || KEYS.contains(&entry.name().as_str()) {
            let number = value.integer(&format!("`{}`", entry.key))?;
            self.draft.state(dimension, &entry.key, number, &value.place);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn list_of_jumps(
        &mut self,
        entry: &'a Entry,
        name: &Words,
        kind: Option<Direction>,
    ) -> Result<()> {
        if !name.is_plural() && is_pair(&entry.value) {
            return self.item(&entry.value, kind);
        }
        let before = self.draft.jump_count();
        let could_be_another_board = self.nesting > 0 || !name.is_plain();
        if name.is_plural() && could_be_another_board && self.lists.contains(&name.direction()) {
            return Err(entry
                .error(format!(
                    "this file seems to hold several boards: `{}` comes again",
                    entry.key
                ))
                .hint(ONE_BOARD));
        }
        self.collection(&entry.value, kind)?;
        if name.is_plural() && self.draft.jump_count() > before {
            self.lists.insert(name.direction());
        }
        Ok(())
    }

    fn other_key(
        &mut self,
        entry: &'a Entry,
        kind: Option<Direction>,
        is_slip: bool,
    ) -> Result<()> {
        let (name, value) = (entry.name(), &entry.value);
        // Under `snakes`, each snake may have a name.
        if kind.is_some() && (is_pair(value) || is_jump(value)) {
            return self.item(value, kind);
        }
        let is_typo = KEYS.iter().any(|key| strsim::osa_distance(&shorten(&name, 20), key) == 1);
        if is_slip || is_typo || self.other_keys == OtherKeys::Refuse {
            return Err(no_such_key(entry).hint(suggest(&name, &KEYS)));
        }
        if holds_jumps(value) {
            self.nesting += 1;
            self.collection(value, kind)?;
            self.nesting -= 1;
        } else if looks_like_jumps(value) {
            self.unnamed.push((entry, kind));
        } else {
            self.draft.doubt(Doubt::Setting, &entry.key, &entry.key_place);
        }
        Ok(())
    }

    /// One or two lists under other names are the board, if nothing else is.
    fn unnamed_lists(&mut self) -> Result<()> {
        let unnamed = std::mem::take(&mut self.unnamed);
        if let Some((entry, _)) = unnamed.first()
            && (self.draft.jump_count() > 0 || unnamed.len() > 2)
        {
            return Err(no_such_key(entry)
                .hint("if these are jumps, name them `jumps`; if not, start the name with `_`"));
        }
        for (entry, kind) in unnamed {
            self.draft.doubt(Doubt::ReadAsJumps, &entry.key, &entry.key_place);
            self.collection(&entry.value, kind)?;
        }
        match self.unnamed.first() {
            Some((inner, _)) => Err(no_such_key(inner)),
            None => Ok(()),
        }
    }
}

fn no_such_key(entry: &Entry) -> Error {
    entry.error(format!("a board has no key `{}`", entry.key))
}
