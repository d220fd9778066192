//! The experiment as it ran: overrides applied, the files that it names copied, comments kept.

use std::collections::BTreeMap;

use toml_edit::{Array, DocumentMut, InlineTable, Item, TableLike, Value};

use super::axis::GridAxis;
use super::overrides::Override;
use super::precision::percent;
use super::{Experiment, checks};
use crate::base::error::{Error, Result};
use crate::base::node::{Data, Node, plain_name};
use crate::base::number::Number;
use crate::model::params::SEED;
use crate::param::attachment::PARTS;
use crate::param::spec::ValueKind;

impl Experiment {
    /// Text that runs again as it is, from a folder that has [`Self::attached_files`].
    pub fn frozen_text(&self) -> Result<String> {
        let mut document: DocumentMut = self
            .source
            .text
            .parse()
            .map_err(|cause| Error::input(format!("{}: {cause}", self.source.name)))?;
        let root: &mut dyn TableLike = document.as_table_mut();
        let key = key_in(root, |name| name == "name").unwrap_or("name".into());
        assign(root, &key, Value::from(&self.name));
        for Override(entry) in &self.overrides {
            self.apply(root, &entry.name(), &entry.value);
        }
        if self.precision_flag.is_some() {
            self.write_precision(root);
        }
        if self.check_flag.is_some() {
            self.write_checks(root);
        }
        self.point_to_copies(root);
        for table in tables(root, &["grid", "case"]) {
            self.point_to_copies(table);
        }
        Ok(document.to_string())
    }

    /// Each file's path, relative to the frozen experiment, and its text.
    pub fn attached_files(&self) -> BTreeMap<String, String> {
        let mut files: BTreeMap<String, String> = BTreeMap::new();
        for file in self.attachments.files.values() {
            if let Some(source) = file.attachment.file() {
                files.insert(file.copy.clone(), source.text.clone());
            }
        }
        files
    }

    fn takes_files(&self, name: &str) -> bool {
        let spec = self.scope.find(name).and_then(|variable| self.scope.spec(variable));
        spec.is_some_and(|spec| matches!(spec.kind, ValueKind::Attachment(_)))
    }

    /// Writes one `--set`, which holds in every case.
    fn apply(&self, root: &mut dyn TableLike, name: &str, values: &Node) {
        let is_it = |key: &str| self.scope.find(key) == self.scope.find(name);
        for case in tables(root, &["case"]) {
            if let Some(key) = key_in(case, is_it) {
                case.remove(&key);
            }
        }
        let values = if let [only] = values.items() { only } else { values };
        assign_in_grid(root, name, is_it, to_toml(values, !self.takes_files(name)));
    }

    /// Writes `--precision` into each range of seeds.
    fn write_precision(&self, root: &mut dyn TableLike) {
        let is_seed = |key: &str| key == SEED.name;
        let mut own_tables = tables(root, &["case"]).into_iter();
        let mut of_grid: Option<Value> = None;
        for case in &self.cases {
            let table = own_tables.next();
            let Some(range) = case.axes.iter().find_map(|axis| self.open_range(axis)) else {
                continue;
            };
            match table.and_then(|table| Some((key_in(table, is_seed)?, table))) {
                Some((key, table)) => assign(table, &key, range),
                None => of_grid = Some(range),
            }
        }
        if let Some(range) = of_grid {
            assign_in_grid(root, SEED.name, is_seed, range);
        }
    }

    /// Writes `--check` into each axis that sweeps its variable.
    fn write_checks(&self, root: &mut dyn TableLike) {
        let Some((variable, numbers)) = &self.check_flag else { return };
        let is_it = |key: &str| self.scope.find(key) == Some(*variable);
        let write = |table: &mut dyn TableLike| {
            let item = key_in(table, is_it).and_then(|key| table.get_mut(&key));
            item.map(|item| put_checks(item, numbers)).is_some()
        };
        let mut own_tables = tables(root, &["case"]).into_iter();
        let mut is_in_grid = false;
        for case in &self.cases {
            let table = own_tables.next();
            if case.axes.iter().any(|axis| axis.variable == *variable && axis.count > 1) {
                is_in_grid |= !table.is_some_and(write);
            }
        }
        if is_in_grid && !write(root) {
            for table in tables(root, &["grid", "vars"]) {
                write(table);
            }
        }
    }

    /// An axis with a precision, as TOML.
    fn open_range(&self, axis: &GridAxis) -> Option<Value> {
        let (precision, range) = (self.precision_of(axis)?, axis.only_range()?);
        let mut table = InlineTable::new();
        table.insert("from", range.get(0).integer()?.into());
        table.insert("to", range.get(range.count - 1).integer()?.into());
        if let Some(step @ 2..) = range.step_up() {
            table.insert("step", step.into());
        }
        table.insert("precision", percent(precision.share).into());
        table.insert("most", (precision.most as i64).into());
        Some(table.into())
    }

    fn point_to_copies(&self, table: &mut dyn TableLike) {
        for (key, item) in table.iter_mut() {
            if self.takes_files(&plain_name(key.get())) {
                self.point_item_to_copies(item);
            }
        }
    }

    fn point_item_to_copies(&self, item: &mut Item) {
        match item {
            Item::Value(value) => self.point_to_copy(value),
            Item::Table(table) => self.point_parts_to_copies(table),
            Item::ArrayOfTables(tables) => {
                for table in tables.iter_mut() {
                    self.point_parts_to_copies(table);
                }
            }
            Item::None => {}
        }
    }

    fn point_parts_to_copies(&self, table: &mut dyn TableLike) {
        if let Some(parts) = key_in(table, |key| key == PARTS).and_then(|key| table.get_mut(&key)) {
            self.point_item_to_copies(parts);
        }
    }

    fn point_to_copy(&self, value: &mut Value) {
        if let Value::Array(items) = value {
            for item in items.iter_mut() {
                self.point_to_copy(item);
            }
        } else if let Value::InlineTable(table) = value {
            self.point_parts_to_copies(table);
        } else if let Some(file) = value.as_str().and_then(|it| self.attachments.files.get(it)) {
            overwrite(value, Value::from(&file.copy));
        }
    }
}

/// Gives a variable's values these check values, in place of any that they have.
fn put_checks(item: &mut Item, numbers: &[Number]) {
    let Ok(old) = std::mem::take(item).into_value() else { return };
    let mut items: Vec<Value> = match &old {
        Value::Array(array) => array.iter().cloned().collect(),
        single => vec![single.clone()],
    };
    for table in items.iter_mut().filter_map(Value::as_inline_table_mut) {
        table.retain(|key, _| plain_name(key) != checks::KEY);
    }
    items.retain(|item| !item.as_inline_table().is_some_and(InlineTable::is_empty));
    let values: Value = numbers.iter().map(|number| number_to_toml(*number)).collect();
    let mut new: Value = if let [Value::InlineTable(range)] = &mut items[..] {
        range.insert(checks::KEY, values);
        range.fmt();
        range.clone().into()
    } else {
        items.push(InlineTable::from_iter([(checks::KEY, values)]).into());
        let mut array = Array::from_iter(items);
        array.fmt();
        array.into()
    };
    new.decor_mut().clone_from(old.decor());
    *item = Item::Value(new);
}

fn number_to_toml(number: Number) -> Value {
    match number {
        Number::Integer(integer) => integer.into(),
        Number::Real(real) => real.into(),
    }
}

/// Gives a variable its value where it stands, outside the cases, or else in `[grid]`.
fn assign_in_grid(
    root: &mut dyn TableLike,
    name: &str,
    is_it: impl Fn(&str) -> bool,
    value: Value,
) {
    if let Some(key) = key_in(root, &is_it) {
        return assign(root, &key, value);
    }
    for table in tables(root, &["grid", "vars"]) {
        if let Some(key) = key_in(table, &is_it) {
            return assign(table, &key, value);
        }
    }
    if tables(root, &["grid"]).is_empty() {
        let mut grid = toml_edit::Table::new();
        grid.set_position(Some(isize::MAX));
        root.insert("grid", Item::Table(grid));
    }
    if let Some(grid) = tables(root, &["grid"]).pop() {
        assign(grid, name, value);
    }
}

/// The tables under these keys of `root`, in whichever way TOML lets them be written.
fn tables<'a>(root: &'a mut dyn TableLike, keys: &[&str]) -> Vec<&'a mut dyn TableLike> {
    let mut tables: Vec<&mut dyn TableLike> = Vec::new();
    for (key, item) in root.iter_mut() {
        if !keys.contains(&plain_name(key.get()).as_str()) {
            continue;
        }
        match item {
            Item::ArrayOfTables(array) => {
                for table in array.iter_mut() {
                    tables.push(table);
                }
            }
            Item::Value(Value::Array(array)) => {
                for table in array.iter_mut().filter_map(Value::as_inline_table_mut) {
                    tables.push(table);
                }
            }
            Item::Table(table) => tables.push(table),
            Item::Value(Value::InlineTable(table)) => tables.push(table),
            _ => {}
        }
    }
    tables
}

/// The key as the user spelled it, whose plain name passes the test.
fn key_in(table: &dyn TableLike, is_it: impl Fn(&str) -> bool) -> Option<String> {
    table.iter().map(|(key, _)| key.to_owned()).find(|key| is_it(&plain_name(key)))
}

fn assign(table: &mut dyn TableLike, key: &str, value: Value) {
    match table.get_mut(key) {
        Some(Item::Value(old)) => overwrite(old, value),
        Some(item) => *item = Item::Value(value),
        None => drop(table.insert(key, Item::Value(value))),
    }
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
        (_, Some(number)) => number_to_toml(number),
        (Data::Text(text), _) => text.parse::<bool>().map_or_else(|_| text.into(), Value::from),
        (Data::List(items), _) => items.iter().map(|item| to_toml(item, tidy)).collect(),
        (Data::Table(entries), _) => {
            entries.iter().map(|entry| (&entry.key, to_toml(&entry.value, tidy))).collect()
        }
        (data, _) => matches!(data, Data::Flag(true)).into(),
    }
}
