//! Parses an experiment file and its `--set` overrides into cases and axes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::attachments::Attachments;
use super::axis::GridAxis;
use super::axis_reader::AxisReader;
use super::game_files;
use super::names::{check_keys_are_names, check_name};
use super::outputs::Outputs;
use super::overrides::Override;
use super::presentation::Presentation;
use super::scope::{Scope, Variable, resolve_compared_strings};
use super::{Case, Experiment, case_table, checks, law, lint};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::suggest_or;
use crate::input::node::{Entry, Node};

use crate::param::catalog::Catalog;

const KEYS: [&str; 13] = [
    "name",
    "title",
    "grid",
    "vars",
    "case",
    "where",
    "over",
    "lengths",
    "plot",
    "minutes_per_turn",
    "relative_to",
    "columns",
    law::KEY,
];

/// The top-level keys that are written as table headers, and so may also name a var. Any other
/// top-level key in `[vars]` was probably written below that header by mistake.
const TABLE_KEYS: [&str; 4] = ["grid", "vars", "columns", law::KEY];

/// The top-level entries of an experiment file.
#[derive(Clone, Copy)]
pub struct TopLevel<'a>(pub &'a [Entry]);

impl<'a> TopLevel<'a> {
    pub fn entry(self, key: &str) -> Option<&'a Entry> {
        self.0.iter().find(|entry| entry.name() == key)
    }

    pub fn value(self, key: &str) -> Option<&'a Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    pub fn table(self, key: &str) -> Result<&'a [Entry]> {
        self.value(key).map_or(Ok(&[]), |table| table.entries(&format!("`{key}`")))
    }
}

/// The entry that supplies a variable's values.
struct Assignment<'a> {
    /// Axes are ordered by their position in the file. A new axis from `--set` follows the others
    /// in `[grid]`, as it does in the frozen copy of the experiment.
    order: (usize, usize),
    variable: Variable,
    entry: &'a Entry,
    is_override: bool,
}

impl Experiment {
    /// `stem` is the default name. A value may name one of `files` instead of a path.
    pub fn parse(
        source: Arc<Source>,
        path: Option<PathBuf>,
        stem: &str,
        overrides: Vec<Override>,
        files: &[Arc<Source>],
    ) -> Result<Self> {
        let mut attachments = Attachments::in_memory(files);
        let mut root = Node::from_toml(&source)?;
        let folder = path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let mut warnings: Vec<String> = Vec::new();
        let case_table = case_table::expand(&mut root, folder, &mut warnings)?;
        let top = TopLevel(root.entries("an experiment")?);
        if let Some(rules) = top.0.iter().find(|entry| entry.name() == "rules")
            && rules.value.entries("").is_ok_and(|keys| keys.iter().any(|it| it.name() == "turn"))
        {
            return Err(rules.error("this is a game file, and not an experiment").hint(format!(
                "`boardsweep run` solves it, and an experiment sweeps it with game = {:?}",
                source.name
            )));
        }
        let catalog = game_files::catalog(top.0, &overrides, folder, &mut attachments)?;
        let scope = Scope { vars: read_var_names(top.table("vars")?, &catalog)?, catalog };
        let mut reader = AxisReader { scope: &scope, attachments, warnings };
        let mut cases = read_cases(top, &overrides, &mut reader, folder)?;
        let AxisReader { attachments, mut warnings, .. } = reader;
        warnings.extend(source.warning());
        if top.0.is_empty() && overrides.is_empty() && !source.name.is_empty() {
            let file = &source.name;
            warnings.push(format!("{file} sets nothing, so it runs one job with the defaults"));
        }
        let name = match top.value("name") {
            Some(node) => check_name(node.text("`name`")?).map_err(|error| error.at(&node.span))?,
            None => stem.to_owned(),
        };
        let case_names: Vec<&str> = cases.iter().filter_map(|case| case.name.as_deref()).collect();
        let mut outputs = Outputs::read(top.0, &case_names)?;
        for column in &mut outputs.columns {
            resolve_compared_strings(&mut column.formula, &scope.catalog)?;
        }
        if let Some(over) = top.value("over") {
            lint::check_integer_literals(over, &mut warnings);
        }
        let condition = match top.value("where") {
            Some(node) => Some(scope.resolve(node.text("`where`")?, &node.span)?),
            None => None,
        };
        let grid_points = Case::assign_point_indices(&mut cases, 0)?;
        let presentation = Presentation::read(&source, &scope.catalog)?;
        let mut experiment = Self {
            grid_points,
            points: grid_points,
            is_from_text: false,
            precision_flag: None,
            check_flag: None,
            check_cases: Vec::new(),
            check_detail: checks::CheckDetail::needed_by(&presentation, &outputs.columns),
            presentation,
            overridden: scope.catalog.ids().map(|_| AtomicBool::new(false)).collect(),
            name,
            path,
            source,
            scope,
            cases,
            condition,
            outputs,
            warnings,
            overrides,
            case_table,
            attachments,
        };
        experiment.add_check_cases()?;
        Ok(experiment)
    }
}

/// The grid's variables in the order of their axes, with `--set` applied.
fn assignments<'a>(
    top: TopLevel<'a>,
    overrides: &'a [Override],
    scope: &Scope,
) -> Result<Vec<Assignment<'a>>> {
    let in_file = |variable: Variable, entry: &'a Entry| Assignment {
        order: (entry.key_span.range.start, 0),
        variable,
        entry,
        is_override: false,
    };
    let params = Scope { catalog: Arc::clone(&scope.catalog), vars: Vec::new() };
    let mut all: Vec<Assignment<'a>> = Vec::new();
    let is_variable = |name: &str| !KEYS.contains(&name) || params.find(name).is_some();
    for entry in top.0.iter().filter(|entry| is_variable(&entry.name())) {
        all.push(in_file(variable_of(entry, &params, &KEYS)?, entry));
    }
    for entry in top.table("grid")? {
        let variable = variable_of(entry, &params, &[])?;
        if all.iter().any(|earlier| earlier.variable == variable) {
            let name = entry.name();
            return Err(entry.error(format!("`{name}` is given both above `[grid]` and in it")));
        }
        all.push(in_file(variable, entry));
    }
    for (index, entry) in top.table("vars")?.iter().enumerate() {
        all.push(in_file(Variable::Var(index), entry));
    }

    let last_of_grid = top.table("grid")?.last().or(top.entry("grid"));
    let grid_end = last_of_grid.map_or(usize::MAX, |entry| entry.key_span.range.start);
    for (index, Override(entry)) in overrides.iter().enumerate() {
        let variable = variable_of(entry, scope, &[])?;
        match all.iter_mut().find(|earlier| earlier.variable == variable) {
            Some(earlier) if earlier.is_override => {
                return Err(entry
                    .error(format!("`{}` is set twice", entry.name()))
                    .hint("give all its values at once, with commas between them"));
            }
            Some(earlier) => (earlier.entry, earlier.is_override) = (entry, true),
            None => {
                let order = (grid_end, index + 1);
                all.push(Assignment { order, variable, entry, is_override: true });
            }
        }
    }
    all.sort_by_key(|assignment| assignment.order);
    Ok(all)
}

/// An experiment without `[[case]]` has one case, which is the grid.
fn read_cases(
    top: TopLevel<'_>,
    overrides: &[Override],
    reader: &mut AxisReader<'_>,
    folder: &Path,
) -> Result<Vec<Case>> {
    let mut grid: Vec<Arc<GridAxis>> = Vec::new();
    let mut overridden: Vec<Variable> = Vec::new();
    for Assignment { variable, entry, is_override, .. } in
        assignments(top, overrides, reader.scope)?
    {
        let folder = if is_override { Path::new("") } else { folder };
        grid.push(Arc::new(reader.read_axis(variable, entry, folder)?));
        if is_override {
            overridden.push(variable);
        }
    }
    let Some(entry) = top.entry("case") else {
        return Ok(vec![Case::new(None, grid)]);
    };
    if entry.value.items().is_empty() {
        return Err(entry.error("`case` has an empty list, so there would be no jobs"));
    }
    entry
        .value
        .items()
        .iter()
        .map(|case| read_case(case, &grid, &overridden, reader, folder))
        .collect()
}

/// The variables in `overridden` come from `--set`, which takes precedence in every case.
fn read_case(
    table: &Node,
    grid: &[Arc<GridAxis>],
    overridden: &[Variable],
    reader: &mut AxisReader<'_>,
    folder: &Path,
) -> Result<Case> {
    let mut case = Case::new(None, grid.to_vec());
    for entry in table.entries("a case")? {
        if entry.name() == "name" {
            case.name = Some(entry.value.text("a case's `name`")?.into());
            continue;
        }
        let variable = variable_of(entry, reader.scope, &[])?;
        if overridden.contains(&variable) {
            continue;
        }
        let axis = Arc::new(reader.read_axis(variable, entry, folder)?);
        match case.axes.iter_mut().find(|earlier| earlier.variable == variable) {
            Some(slot) => *slot = axis,
            None => case.axes.push(axis),
        }
    }
    Ok(case)
}

fn read_var_names(entries: &[Entry], catalog: &Catalog) -> Result<Vec<String>> {
    check_keys_are_names(entries, "variable")?;
    let mut vars: Vec<String> = Vec::new();
    for entry in entries {
        let name = entry.name();
        if catalog.find(&name).is_some() {
            return Err(entry
                .error(format!("`{name}` is a parameter"))
                .hint("move it to `[grid]`"));
        }
        if KEYS.contains(&name.as_str()) && !TABLE_KEYS.contains(&name.as_str()) {
            return Err(misplaced_key_error(entry));
        }
        vars.push(name);
    }
    Ok(vars)
}

fn misplaced_key_error(entry: &Entry) -> Error {
    entry
        .error(format!("`{}` is not a parameter", entry.name()))
        .hint("it belongs at the top of the experiment file, above the first `[table]`")
}

/// `other_keys` are also valid in this table, and are suggested for a mistyped key.
fn variable_of(entry: &Entry, scope: &Scope, other_keys: &[&str]) -> Result<Variable> {
    let name = entry.name();
    if let Some(variable) = scope.find(&name) {
        return Ok(variable);
    }
    if KEYS.contains(&name.as_str()) {
        return Err(misplaced_key_error(entry));
    }
    if name == checks::KEY {
        return Err(entry
            .error("`check` belongs to the variable that it checks")
            .hint("for example size = { from = 3, to = 25, check = [50, 100] }"));
    }
    let names = [&scope.names(), other_keys].concat();
    let hint = lint::count_key_hint(entry, &names)
        .unwrap_or_else(|| suggest_or(&name, &names, "define your own variables under `[vars]`"));
    Err(entry.error(format!("unknown key `{}`", entry.key)).hint(hint))
}
