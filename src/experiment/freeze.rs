//! Produces the frozen copy of an experiment that is stored with its results: overrides are
//! applied, paths point to copies of the attached files, and comments are kept.

use std::collections::BTreeMap;

use toml_edit::{Array, DocumentMut, InlineTable, Item, TableLike, Value};

use super::axis::GridAxis;
use super::overrides::Override;
use super::precision::format_percent;
use super::{Experiment, case_table, checks};
use crate::base::error::{Error, Result};
use crate::input::node::{Node, NodeValue, normalize_key};
use crate::input::number::Number;
use crate::model::params::SEED;
use crate::param::attachment::FILES_KEY;
use crate::param::spec::ValueKind;

impl Experiment {
    /// TOML that reproduces this experiment from a folder containing [`Self::attached_files`].
    pub fn frozen_text(&self) -> Result<String> {
        let mut document: DocumentMut = self
            .source
            .text
            .parse()
            .map_err(|cause| Error::input(format!("{}: {cause}", self.source.name)))?;
        let root: &mut dyn TableLike = document.as_table_mut();
        let key = find_key(root, |name| name == "name").unwrap_or("name".into());
        assign(root, &key, Value::from(&self.name));
        if let Some(cases) = &self.case_table {
            self.write_cases(root, cases);
        }
        for Override(entry) in &self.overrides {
            self.apply_override(root, &entry.name(), &entry.value);
        }
        if self.precision_flag.is_some() {
            self.write_precision(root);
        }
        if self.check_flag.is_some() {
            self.write_checks(root);
        }
        self.rewrite_table_paths(root);
        for table in tables(root, &["grid", "case"]) {
            self.rewrite_table_paths(table);
        }
        Ok(document.to_string())
    }

    /// Each file's path, relative to the frozen experiment, and its text.
    pub fn attached_files(&self) -> BTreeMap<String, String> {
        let mut files: BTreeMap<String, String> = BTreeMap::new();
        for file in self.attachments.files.values() {
            if let Some(source) = file.attachment.file() {
                files.insert(file.copy_path.clone(), source.text.clone());
            }
        }
        files
    }

    fn takes_files(&self, name: &str) -> bool {
        let spec = self.scope.find(name).and_then(|variable| self.scope.spec(variable));
        spec.is_some_and(|spec| matches!(spec.kind, ValueKind::Attachment(_)))
    }

    /// Replaces the path of a table of cases with the cases themselves, one on each line.
    fn write_cases(&self, root: &mut dyn TableLike, cases: &Node) {
        let mut array = Array::new();
        for case in cases.items() {
            let values = case.entries("").unwrap_or(&[]).iter().map(|entry| {
                let name = entry.name();
                let value = to_toml(&entry.value, name != "name" && !self.takes_files(&name));
                (name, value)
            });
            array.push_formatted(Value::from_iter(values).decorated("\n    ", ""));
        }
        array.set_trailing_comma(true);
        array.set_trailing("\n");
        if let Some(key) = find_key(root, |name| name == case_table::KEY) {
            assign(root, &key, array.into());
        }
    }

    /// Writes one `--set`, which applies to every case.
    fn apply_override(&self, root: &mut dyn TableLike, name: &str, values: &Node) {
        let matches_key = |key: &str| self.scope.find(key) == self.scope.find(name);
        for case in tables(root, &["case"]) {
            if let Some(key) = find_key(case, matches_key) {
                case.remove(&key);
            }
        }
        let values = if let [only] = values.items() { only } else { values };
        assign_in_grid(root, name, matches_key, to_toml(values, !self.takes_files(name)));
    }

    /// Writes `--precision` into each range of seeds.
    fn write_precision(&self, root: &mut dyn TableLike) {
        let is_seed = |key: &str| key == SEED.name;
        let mut case_tables = tables(root, &["case"]).into_iter();
        let mut grid_range: Option<Value> = None;
        for case in &self.cases {
            let table = case_tables.next();
            let Some(range) = case.axes.iter().find_map(|axis| self.adaptive_range_toml(axis))
            else {
                continue;
            };
            match table.and_then(|table| Some((find_key(table, is_seed)?, table))) {
                Some((key, table)) => assign(table, &key, range),
                None => grid_range = Some(range),
            }
        }
        if let Some(range) = grid_range {
            assign_in_grid(root, SEED.name, is_seed, range);
        }
    }

    /// Writes `--check` into each axis that sweeps its variable.
    fn write_checks(&self, root: &mut dyn TableLike) {
        let Some((variable, numbers)) = &self.check_flag else { return };
        let matches_key = |key: &str| self.scope.find(key) == Some(*variable);
        let write = |table: &mut dyn TableLike| {
            let item = find_key(table, matches_key).and_then(|key| table.get_mut(&key));
            item.map(|item| replace_checks(item, numbers)).is_some()
        };
        let mut case_tables = tables(root, &["case"]).into_iter();
        let mut is_in_grid = false;
        for case in &self.cases {
            let table = case_tables.next();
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
    fn adaptive_range_toml(&self, axis: &GridAxis) -> Option<Value> {
        let (precision, range) = (self.precision_of(axis)?, axis.only_range()?);
        let mut table = InlineTable::new();
        table.insert("from", range.get(0).as_integer()?.into());
        table.insert("to", range.get(range.count - 1).as_integer()?.into());
        if let Some(step @ 2..) = range.positive_int_step() {
            table.insert("step", step.into());
        }
        table.insert("precision", format_percent(precision.relative_error).into());
        table.insert("most", (precision.max_seeds as i64).into());
        Some(table.into())
    }

    fn rewrite_table_paths(&self, table: &mut dyn TableLike) {
        for (key, item) in table.iter_mut() {
            if self.takes_files(&normalize_key(key.get())) {
                self.rewrite_item_paths(item);
            }
        }
    }

    fn rewrite_item_paths(&self, item: &mut Item) {
        match item {
            Item::Value(value) => self.rewrite_value_paths(value),
            Item::Table(table) => self.rewrite_parts_paths(table),
            Item::ArrayOfTables(tables) => {
                for table in tables.iter_mut() {
                    self.rewrite_parts_paths(table);
                }
            }
            Item::None => {}
        }
    }

    fn rewrite_parts_paths(&self, table: &mut dyn TableLike) {
        if let Some(parts) =
            find_key(table, |key| key == FILES_KEY).and_then(|key| table.get_mut(&key))
        {
            self.rewrite_item_paths(parts);
        }
    }

    fn rewrite_value_paths(&self, value: &mut Value) {
        if let Value::Array(items) = value {
            for item in items.iter_mut() {
                self.rewrite_value_paths(item);
            }
        } else if let Value::InlineTable(table) = value {
            self.rewrite_parts_paths(table);
        } else if let Some(file) = value.as_str().and_then(|it| self.attachments.files.get(it)) {
            overwrite(value, Value::from(&file.copy_path));
        }
    }
}

/// Replaces the check values in a variable's TOML value.
fn replace_checks(item: &mut Item, numbers: &[Number]) {
    let Ok(old) = std::mem::take(item).into_value() else { return };
    let mut items: Vec<Value> = match &old {
        Value::Array(array) => array.iter().cloned().collect(),
        single => vec![single.clone()],
    };
    for table in items.iter_mut().filter_map(Value::as_inline_table_mut) {
        table.retain(|key, _| normalize_key(key) != checks::KEY);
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

/// Assigns a variable where it is defined outside the cases, or else adds it to `[grid]`.
fn assign_in_grid(
    root: &mut dyn TableLike,
    name: &str,
    matches_key: impl Fn(&str) -> bool,
    value: Value,
) {
    if let Some(key) = find_key(root, &matches_key) {
        return assign(root, &key, value);
    }
    for table in tables(root, &["grid", "vars"]) {
        if let Some(key) = find_key(table, &matches_key) {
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

/// The tables under these keys of `root`, whether standard, inline or in arrays.
fn tables<'a>(root: &'a mut dyn TableLike, keys: &[&str]) -> Vec<&'a mut dyn TableLike> {
    let mut tables: Vec<&mut dyn TableLike> = Vec::new();
    for (key, item) in root.iter_mut() {
        if !keys.contains(&normalize_key(key.get()).as_str()) {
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

/// The first key, as the user spelled it, whose normalised name satisfies `matches_key`.
fn find_key(table: &dyn TableLike, matches_key: impl Fn(&str) -> bool) -> Option<String> {
    table.iter().map(|(key, _)| key.to_owned()).find(|key| matches_key(&normalize_key(key)))
}

fn assign(table: &mut dyn TableLike, key: &str, value: Value) {
    match table.get_mut(key) {
        Some(Item::Value(old)) => overwrite(old, value),
        Some(item) => *item = Item::Value(value),
        None => drop(table.insert(key, Item::Value(value))),
    }
}

/// Replaces a value, keeping its comment and whitespace.
fn overwrite(old: &mut Value, mut new: Value) {
    new.decor_mut().clone_from(old.decor());
    *old = new;
}

/// With `infer_types`, a command-line string that parses as a number or a boolean is written as
/// one.
fn to_toml(node: &Node, infer_types: bool) -> Value {
    match (&node.data, node.number()) {
        (NodeValue::Text(text), _) if !infer_types => text.into(),
        (_, Some(number)) => number_to_toml(number),
        (NodeValue::Text(text), _) => {
            text.parse::<bool>().map_or_else(|_| text.into(), Value::from)
        }
        (NodeValue::List(items), _) => {
            items.iter().map(|item| to_toml(item, infer_types)).collect()
        }
        (NodeValue::Table(entries), _) => {
            entries.iter().map(|entry| (&entry.key, to_toml(&entry.value, infer_types))).collect()
        }
        (data, _) => matches!(data, NodeValue::Bool(true)).into(),
    }
}
