//! The experiment as it ran: overrides applied, board files copied, comments kept.

use std::collections::BTreeMap;

use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::overrides::Override;
use super::{Experiment, Variable, find_variable};
use crate::base::error::{Error, Result};
use crate::base::node::{Data, Node, plain_name};
use crate::base::number::Number;
use crate::games::params::Param;

pub const BOARDS_FOLDER: &str = "boards";

impl Experiment {
    /// Text that runs again as it is, from a folder that has [`Self::board_files`].
    pub fn frozen_text(&self) -> Result<String> {
        let mut document: DocumentMut = self
            .source
            .text
            .parse()
            .map_err(|cause| Error::input(format!("{}: {cause}", self.source.name)))?;
        let root: &mut dyn TableLike = document.as_table_mut();
        replace(root, &|key| key == "name", Value::from(&self.name))
            .map(|name| root.insert("name", Item::Value(name)));
        for Override(entry) in &self.overrides {
            self.apply(root, &entry.name(), &entry.value);
        }
        self.point_to_copies(root);
        for table in tables(root, &["grid", "case"]) {
            self.point_to_copies(table);
        }
        Ok(document.to_string())
    }

    /// Each board file's path, relative to the frozen experiment, and its text.
    pub fn board_files(&self) -> BTreeMap<String, &str> {
        let boards = self.boards.files.values();
        boards
            .filter_map(|board| {
                Some((
                    format!("{BOARDS_FOLDER}/{}", board.label),
                    board.file.as_ref()?.text.as_str(),
                ))
            })
            .collect()
    }

    fn apply(&self, root: &mut dyn TableLike, name: &str, values: &Node) {
        let variable = find_variable(name, &self.vars);
        let is_it = |key: &str| find_variable(key, &self.vars) == variable;
        for case in tables(root, &["case"]) {
            let key =
                case.iter().map(|(key, _)| key.to_owned()).find(|key| is_it(&plain_name(key)));
            key.map(|key| case.remove(&key));
        }
        let values = if let [only] = values.items() { only } else { values };
        let mut unplaced =
            replace(root, &is_it, to_toml(values, variable != Some(Variable::Param(Param::Board))));
        for table in tables(root, &["grid", "vars"]) {
            unplaced = unplaced.and_then(|value| replace(table, &is_it, value));
        }
        let Some(value) = unplaced else { return };
        if tables(root, &["grid"]).is_empty() {
            let mut grid = toml_edit::Table::new();
            grid.set_position(Some(isize::MAX));
            root.insert("grid", Item::Table(grid));
        }
        tables(root, &["grid"]).pop().map(|grid| grid.insert(name, Item::Value(value)));
    }

    fn point_to_copies(&self, table: &mut dyn TableLike) {
        for (_, item) in
            table.iter_mut().filter(|(key, _)| plain_name(key.get()) == Param::Board.name())
        {
            let values: Vec<&mut Value> = match item.as_value_mut() {
                Some(Value::Array(array)) => array.iter_mut().collect(),
                value => value.into_iter().collect(),
            };
            for value in values {
                if let Some(board) = value.as_str().and_then(|typed| self.boards.files.get(typed)) {
                    overwrite(value, format!("{BOARDS_FOLDER}/{}", board.label).into());
                }
            }
        }
    }
}

/// The tables under these keys of `root`, in whichever way TOML lets them be written.
fn tables<'a>(root: &'a mut dyn TableLike, keys: &[&str]) -> Vec<&'a mut dyn TableLike> {
    let mut tables: Vec<&mut dyn TableLike> = Vec::new();
    for (_, item) in
        root.iter_mut().filter(|(key, _)| keys.contains(&plain_name(key.get()).as_str()))
    {
        match item {
            Item::ArrayOfTables(array) => {
                tables.extend(array.iter_mut().map(|table| table as &mut dyn TableLike))
            }
            Item::Value(Value::Array(array)) => {
                tables.extend(
                    array
                        .iter_mut()
                        .filter_map(Value::as_inline_table_mut)
                        .map(|table| table as &mut dyn TableLike),
                );
            }
            item => tables.extend(item.as_table_like_mut()),
        }
    }
    tables
}

/// Gives the value back if the table has no such key.
fn replace(table: &mut dyn TableLike, is_it: &dyn Fn(&str) -> bool, value: Value) -> Option<Value> {
    match table.iter_mut().find(|(key, _)| is_it(&plain_name(key.get()))) {
        Some((_, Item::Value(old))) => overwrite(old, value),
        Some((_, item)) => *item = Item::Value(value),
        None => return Some(value),
    }
    None
}

/// Keeps the comment beside the value.
fn overwrite(old: &mut Value, mut new: Value) {
    new.decor_mut().clone_from(old.decor());
    *old = new;
}

/// With `tidy`, text from the command line that spells a number or a flag is written as one.
fn to_toml(node: &Node, tidy: bool) -> Value {
    match (&node.data, node.number()) {
        (Data::Text(text), _) if !tidy => text.into(),
        (_, Some(Number::Integer(whole))) => whole.into(),
        (_, Some(Number::Real(real))) => real.into(),
        (Data::Text(text), _) => text.parse::<bool>().map_or_else(|_| text.into(), Value::from),
        (Data::List(items), _) => items.iter().map(|item| to_toml(item, tidy)).collect(),
        (Data::Table(entries), _) => {
            entries.iter().map(|entry| (&entry.key, to_toml(&entry.value, tidy))).collect()
        }
        (data, _) => matches!(data, Data::Flag(true)).into(),
    }
}
