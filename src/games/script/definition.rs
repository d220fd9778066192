//! Parses and validates a game file: its TOML sections, its declarations and its rules.

use std::sync::Arc;

use strum::VariantArray;

use super::fractions::contains_fraction;
use super::initializer::{Initializer, with_span};
use super::language::ast::{Assignable, CanonicalWriter, Script, Section};
use super::language::heap::{Heap, HeapMark, MAX_TOTAL_ENTRIES};
use super::language::operator::Operation;
use super::language::value::ScriptValue;
use super::language::{Binding, ScriptText, SymbolTable, is_reserved};
use super::parameters;
use crate::base::error::{Error, Kind, Result};
use crate::base::source::Source;
use crate::base::text::{format_integer, suggest, truncate_text};
use crate::expr::is_identifier_char;
use crate::input::node::{Entry, Node, NodeValue};
use crate::model::params::PLAYERS;
use crate::model::scalar::Scalar;
use crate::param::catalog::Catalog;
use crate::param::spec::{ParamSpec, ValueKind};

const SECTIONS: [&str; 7] =
    ["title", "parameters", "tables", "player", "shared", "counters", "rules"];

/// The limit for each section except `[tables]`. Each name costs a column or a part of every state.
const MAX_NAMES: usize = 100;
const MAX_TABLES: usize = 1000;

#[derive(Debug)]
pub struct Declaration {
    pub name: String,
    pub initializer: Initializer,
}

/// A parsed game file, before its parameters have values.
#[derive(Debug)]
pub struct GameDefinition {
    pub source: Arc<Source>,
    pub title: Option<String>,
    /// `players`, then the tables, then the parameters. Each may use those before it.
    pub constants: Vec<Declaration>,
    /// The specs of the parameters, which are the last entries of `constants`.
    pub parameters: Vec<ParamSpec>,
    pub player: Vec<Declaration>,
    pub shared: Vec<Declaration>,
    /// Sorted by name, because a job's hash does not depend on their order in the file.
    pub counters: Vec<String>,
    pub end_names: Vec<String>,
    /// The turn, and then the setup and the score if the game has them.
    pub scripts: Vec<Script>,
    pub local_count: usize,
    pub heap: Heap,
    /// The number of interned strings that appear outside the rules. They have the lowest indices.
    pub declared_string_count: usize,
}

struct DefinitionReader<'a> {
    sections: &'a [Entry],
    built_in: &'a Catalog,
    symbols: SymbolTable,
}

impl GameDefinition {
    pub fn read(source: &Arc<Source>, built_in: &Catalog) -> Result<Self> {
        let root = Node::from_toml(source).map_err(|error| with_quoting_hint(error, source))?;
        let sections = root.entries("a game")?;
        check_sections(sections, source)?;
        let mut reader = DefinitionReader { sections, built_in, symbols: SymbolTable::default() };
        let definition = reader.read_definition(source);
        // An error in the defaults is an error in the file, rather than an infeasible grid point.
        definition.map_err(|error| error.with_kind(Kind::BadInput))
    }

    pub fn default_players(&self) -> i64 {
        match self.constants[0].initializer {
            Initializer::Constant(ScriptValue::Int(players)) => players,
            _ => unreachable!("the first constant is `players`"),
        }
    }

    pub fn first_parameter_index(&self) -> usize {
        self.constants.len() - self.parameters.len()
    }

    /// Returns the canonical text of the rules, without comments or layout, for a job's hash.
    pub fn canonical_rules(&self) -> String {
        let mut text = String::new();
        for script in &self.scripts {
            if script.section != Section::Turn {
                text.push_str(script.section.into());
            }
            self.canonical_writer(&self.heap).block(&script.block, &mut text);
        }
        text
    }

    pub fn script(&self, section: Section) -> Option<&Script> {
        self.scripts.iter().find(|script| script.section == section)
    }

    pub fn canonical_writer<'a>(&'a self, heap: &'a Heap) -> CanonicalWriter<'a> {
        let names = |list: &'a [Declaration]| list.iter().map(|it| it.name.as_str()).collect();
        CanonicalWriter {
            heap,
            constants: names(&self.constants),
            player: names(&self.player),
            shared: names(&self.shared),
            counters: &self.counters,
            ends: &self.end_names,
        }
    }
}

fn with_quoting_hint(error: Error, source: &Source) -> Error {
    if source.text.contains("turn")
        && source.text.matches("\"\"\"").count() != 2
        && !source.text.contains("'''")
    {
        return error
            .hint("the rules go between two lines of three quotes: turn = \"\"\" … \"\"\"");
    }
    error
}

fn check_sections(sections: &[Entry], source: &Arc<Source>) -> Result<()> {
    let has = |name: &str| sections.iter().any(|section| section.name() == name);
    if !has("rules")
        && !has("turn")
        && !sections.iter().any(|it| SECTIONS[1..].contains(&it.name().as_str()))
    {
        let hint = "a game has `turn` under [rules]; `boardsweep sweep` runs an experiment, and \
                    `--board` takes a board file";
        return Err(Error::input(format!("{} is not a game file", source.name)).hint(hint));
    }
    if let Some(section) =
        sections.iter().find(|section| !SECTIONS.contains(&section.name().as_str()))
    {
        let hint = match (section.name().as_str(), &section.value.data) {
            ("turn", _) => "put a line `[rules]` above it".to_owned(),
            ("name", _) => "a game's name is its `title`".to_owned(),
            (name, NodeValue::Table(_)) => suggest(name, &SECTIONS[1..]),
            _ => "values go under [parameters], [tables], [player] or [shared]".to_owned(),
        };
        return Err(section.error(format!("a game file has no `{}`", section.key)).hint(hint));
    }
    Ok(())
}

impl<'a> DefinitionReader<'a> {
    fn section(&self, name: &str) -> Result<&'a [Entry]> {
        let Some(section) = self.sections.iter().find(|section| section.name() == name) else {
            return Ok(&[]);
        };
        let entries = section.value.entries(&format!("`{name}`"))?;
        let limit = if name == "tables" { MAX_TABLES } else { MAX_NAMES };
        match entries.get(limit) {
            Some(extra) => Err(extra.error(format!("[{name}] is over the limit of {limit} names"))),
            None => Ok(entries),
        }
    }

    fn read_definition(&mut self, source: &Arc<Source>) -> Result<GameDefinition> {
        let (constants, mut parameters) = self.constants()?;
        let player = self.variables("player", Assignable::Player)?;
        let shared = self.variables("shared", Assignable::Shared)?;
        let counters = self.counters()?;
        let declared_string_count = self.symbols.heap.strings().len();
        let scripts = self.scripts(source)?;
        if !self.symbols.has_terminator {
            return Err(Error::input("these rules have no way to end the game")
                .hint("add a line such as `if score >= 100: win`, or one with `end`")
                .at(&scripts[0].text.origin));
        }
        let title = match self.sections.iter().find(|section| section.name() == "title") {
            Some(title) => Some(truncate_text(title.value.text("`title`")?.trim(), 200)),
            None => None,
        };
        for spec in &mut parameters {
            if let ValueKind::Choice(words) = &mut spec.kind {
                *words =
                    self.symbols.heap.strings().iter().map(|word| word.to_lowercase()).collect();
            }
        }
        let SymbolTable { heap, end_names: ends, local_count: locals, .. } =
            std::mem::take(&mut self.symbols);
        let source = Arc::clone(source);
        Ok(GameDefinition {
            source,
            title,
            constants,
            parameters,
            player,
            shared,
            counters,
            end_names: ends,
            scripts,
            local_count: locals,
            heap,
            declared_string_count,
        })
    }

    fn declare(&mut self, entry: &Entry, binding: Binding) -> Result<String> {
        let name = entry.name();
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            || !name.chars().all(is_identifier_char)
            || is_reserved(&name)
        {
            return Err(entry
                .error(format!("`{}` cannot be a name in the rules", truncate_text(&entry.key, 40)))
                .hint("use letters, digits and `_`, and avoid keywords such as `if` and `for`"));
        }
        if self.symbols.heap.used_since(HeapMark::default()) > MAX_TOTAL_ENTRIES {
            let limit = format_integer(MAX_TOTAL_ENTRIES);
            return Err(
                entry.error(format!("the file's lists are over the limit of {limit} entries"))
            );
        }
        // Only `players`, the first constant, may be shadowed, because it is declared implicitly.
        match self.symbols.names.insert(name.clone(), binding) {
            None | Some(Binding::Constant(0)) => Ok(name),
            Some(_) => Err(entry
                .error(format!("`{name}` is declared twice"))
                .hint("a name must be unique across all the sections")),
        }
    }

    fn constants(&mut self) -> Result<(Vec<Declaration>, Vec<ParamSpec>)> {
        let is_players = |entry: &&Entry| entry.name() == PLAYERS.name;
        let players = match self.section("parameters")?.iter().find(is_players) {
            Some(entry) => parameters::default_players(entry)?,
            None => 1,
        };
        self.symbols.names.insert(PLAYERS.name.into(), Binding::Constant(0));
        let mut defaults: Vec<ScriptValue> = vec![ScriptValue::Int(players)];
        let mut constants = vec![Declaration {
            name: PLAYERS.name.into(),
            initializer: Initializer::Constant(defaults[0]),
        }];
        for entry in self.section("tables")? {
            let table =
                self.initializer(&entry.value, false)?.evaluate(&[], &mut self.symbols.heap)?;
            let name = self.declare(entry, Binding::Constant(constants.len()))?;
            constants.push(Declaration { name, initializer: Initializer::Constant(table) });
            defaults.push(table);
        }
        let mut specs: Vec<ParamSpec> = Vec::new();
        let mut fractional: Vec<bool> =
            defaults.iter().map(|item| contains_fraction(*item, &self.symbols.heap)).collect();
        for entry in self.section("parameters")?.iter().filter(|entry| !is_players(entry)) {
            let initializer = self.initializer(&entry.value, true)?;
            let default = initializer.evaluate(&defaults, &mut self.symbols.heap)?;
            let heap = &self.symbols.heap;
            let spec = parameters::parameter_spec(
                entry,
                default,
                &initializer,
                &fractional,
                heap,
                self.built_in,
            )?;
            fractional.push(matches!(spec.kind, ValueKind::Real));
            specs.push(spec);
            let name = self.declare(entry, Binding::Constant(constants.len()))?;
            constants.push(Declaration { name, initializer });
            defaults.push(default);
        }
        Ok((constants, specs))
    }

    fn variables(
        &mut self,
        section: &str,
        variable: fn(usize) -> Assignable,
    ) -> Result<Vec<Declaration>> {
        let mut variables: Vec<Declaration> = Vec::new();
        for entry in self.section(section)? {
            let initializer = self.initializer(&entry.value, true)?;
            let name = self.declare(entry, Binding::Variable(variable(variables.len())))?;
            variables.push(Declaration { name, initializer });
        }
        Ok(variables)
    }

    fn counters(&mut self) -> Result<Vec<String>> {
        let mut entries: Vec<&Entry> = self.section("counters")?.iter().collect();
        entries.sort_by_key(|entry| entry.name());
        let mut counters: Vec<String> = Vec::new();
        for entry in entries {
            if matches!(entry.value.data, NodeValue::List(_) | NodeValue::Table(_)) {
                return Err(entry.value.type_error("a counter", "one number").hint(
                    "give each total a counter of its own, or keep a list under [player] or [shared]",
                ));
            }
            if entry.value.number().is_none_or(|first| first.to_f64() != 0.0) {
                return Err(entry.value.error("a counter starts at 0"));
            }
            counters.push(self.declare(entry, Binding::Counter(counters.len()))?);
        }
        Ok(counters)
    }

    fn scripts(&mut self, source: &Source) -> Result<Vec<Script>> {
        let entries = self.section("rules")?;
        let is_key = |entry: &Entry, section: Section| entry.name() == <&str>::from(section);
        if let Some(other) =
            entries.iter().find(|entry| !Section::VARIANTS.iter().any(|it| is_key(entry, *it)))
        {
            return Err(other.error(format!("[rules] has no `{}`", other.key)).hint(
                "it has only `turn`, `setup` and `score`, and the rules go between quotes: turn = \"\"\" … \"\"\"",
            ));
        }
        if !entries.iter().any(|entry| is_key(entry, Section::Turn)) {
            return Err(Error::input(format!("{} has no rules for a turn", source.name))
                .hint("add a line `[rules]`, and below it turn = \"\"\" … \"\"\""));
        }
        let mut scripts: Vec<Script> = Vec::new();
        for &section in Section::VARIANTS {
            let Some(entry) = entries.iter().find(|entry| is_key(entry, section)) else { continue };
            let text = entry.value.text(&format!("`{}`", entry.name()))?.to_owned();
            let text = ScriptText { text, origin: entry.value.span.clone() };
            scripts.push(self.symbols.parse_script(section, text)?);
        }
        Ok(scripts)
    }

    /// Converts a TOML value. A string is a formula if `allow_formulas` is set, and otherwise (in
    /// `[tables]`) a literal.
    fn initializer(&mut self, node: &Node, allow_formulas: bool) -> Result<Initializer> {
        let heap = &mut self.symbols.heap;
        heap.steps = 0;
        let mut parts: Vec<Initializer> = Vec::new();
        let fixed = match &node.data {
            NodeValue::Null => Ok(ScriptValue::None),
            NodeValue::Bool(flag) => Ok(ScriptValue::from_bool(*flag)),
            NodeValue::Number(number) => {
                let written = Scalar::parse(node.span.text());
                heap.number(
                    written
                        .or(number.as_integer().map(Scalar::from_int))
                        .unwrap_or(Scalar::rationalize(number.to_f64())),
                )
            }
            NodeValue::Text(text) if allow_formulas => {
                let text = ScriptText { text: text.clone(), origin: node.span.clone() };
                return Ok(Initializer::Formula(self.symbols.parse_formula(&text)?, text));
            }
            NodeValue::Text(word) => heap.intern(word),
            NodeValue::List(entries) => {
                for entry in entries {
                    parts.push(self.initializer(entry, allow_formulas)?);
                }
                return Ok(Initializer::Collection(Operation::List, parts, node.span.clone()));
            }
            NodeValue::Table(entries) => {
                for (key, entry) in sorted_by_key(entries)? {
                    parts.push(Initializer::Constant(ScriptValue::Int(key)));
                    parts.push(self.initializer(&entry.value, allow_formulas)?);
                }
                return Ok(Initializer::Collection(Operation::Map, parts, node.span.clone()));
            }
        };
        with_span(fixed, &node.span).map(Initializer::Constant)
    }
}

fn sorted_by_key(entries: &[Entry]) -> Result<Vec<(i64, &Entry)>> {
    let mut keyed: Vec<(i64, &Entry)> = Vec::new();
    for entry in entries {
        let key = entry.key.trim().parse::<i64>().map_err(|_| {
            entry
                .error(format!(
                    "a map's key must be an integer, not `{}`",
                    truncate_text(&entry.key, 40)
                ))
                .hint("to look up by a string, use two lists: `values[find(keys, key)]`")
        })?;
        keyed.push((key, entry));
    }
    keyed.sort_by_key(|(key, _)| *key);
    match keyed.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(pair[1].1.error(format!("the key {} is given twice", pair[1].0))),
        None => Ok(keyed),
    }
}
