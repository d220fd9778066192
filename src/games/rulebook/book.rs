//! Reading a game file.

use std::sync::Arc;

use super::blueprint::{Blueprint, located};
use super::fractions::holds_fraction;
use super::language::heap::{Heap, HeapLevel, MOST_IN_ALL};
use super::language::item::RuleItem;
use super::language::operator::Operation;
use super::language::syntax::{Assignable, Block, Spelling};
use super::language::{Meaning, Text, Vocabulary, is_reserved};
use super::parameters::{self, BuiltIn};
use crate::base::error::{Error, Kind, Result};
use crate::base::node::{Data, Entry, Node};
use crate::base::source::Source;
use crate::base::words::{grouped, shorten, suggest};
use crate::formula::is_name_part;
use crate::model::params::PLAYERS;
use crate::model::scalar::Scalar;
use crate::param::spec::{Spec, ValueKind};

const SECTIONS: [&str; 7] =
    ["title", "parameters", "tables", "player", "shared", "counters", "rules"];

/// In each section but `[tables]`, since each costs a column or a part of every state.
const MOST_NAMES: usize = 100;
const MOST_TABLES: usize = 1000;

#[derive(Debug)]
pub struct Declared {
    pub name: String,
    pub blueprint: Blueprint,
}

/// A game file, parsed.
#[derive(Debug)]
pub struct Book {
    pub source: Arc<Source>,
    pub title: Option<String>,
    /// `players`, then the tables, then the parameters. Each may use those before it.
    pub constants: Vec<Declared>,
    /// The last of the constants.
    pub parameters: Vec<Spec>,
    pub player: Vec<Declared>,
    pub shared: Vec<Declared>,
    /// In the order of their names, which a job's hash does not tell from any other.
    pub counters: Vec<String>,
    pub ends: Vec<String>,
    pub turn: Text,
    pub rules: Block,
    pub locals: usize,
    pub heap: Heap,
    /// How many of the heap's words are written outside the rules. They come first.
    pub words_in_sections: usize,
}

struct BookReader<'a> {
    sections: &'a [Entry],
    built_in: &'a BuiltIn,
    vocabulary: Vocabulary,
}

impl Book {
    pub fn read(source: &Arc<Source>, built_in: &BuiltIn) -> Result<Self> {
        let root = Node::from_toml(source).map_err(|error| with_quoting_hint(error, source))?;
        let sections = root.entries("a game")?;
        check_sections(sections, source)?;
        let mut reader = BookReader { sections, built_in, vocabulary: Vocabulary::default() };
        let book = reader.book(source);
        // What is wrong with the defaults is wrong with the file, not with one point of a grid.
        book.map_err(|error| error.with_kind(Kind::BadInput))
    }

    pub fn usual_players(&self) -> i64 {
        match self.constants[0].blueprint {
            Blueprint::Fixed(RuleItem::Whole(players)) => players,
            _ => unreachable!("the first constant is `players`"),
        }
    }

    pub fn first_parameter(&self) -> usize {
        self.constants.len() - self.parameters.len()
    }

    /// The rules without their comments and layout.
    pub fn spelled_rules(&self) -> String {
        let mut text = String::new();
        self.spelling(&self.heap).block(&self.rules, &mut text);
        text
    }

    pub fn spelling<'a>(&'a self, heap: &'a Heap) -> Spelling<'a> {
        let names = |list: &'a [Declared]| list.iter().map(|it| it.name.as_str()).collect();
        Spelling {
            heap,
            constants: names(&self.constants),
            player: names(&self.player),
            shared: names(&self.shared),
            counters: &self.counters,
            ends: &self.ends,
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
            (name, Data::Table(_)) => suggest(name, &SECTIONS[1..]),
            _ => "values go under [parameters], [tables], [player] or [shared]".to_owned(),
        };
        return Err(section.error(format!("a game file has no `{}`", section.key)).hint(hint));
    }
    Ok(())
}

impl<'a> BookReader<'a> {
    fn section(&self, name: &str) -> Result<&'a [Entry]> {
        let Some(section) = self.sections.iter().find(|section| section.name() == name) else {
            return Ok(&[]);
        };
        let entries = section.value.entries(&format!("`{name}`"))?;
        let most = if name == "tables" { MOST_TABLES } else { MOST_NAMES };
        match entries.get(most) {
            Some(extra) => Err(extra.error(format!("[{name}] is over the limit of {most} names"))),
            None => Ok(entries),
        }
    }

    fn book(&mut self, source: &Arc<Source>) -> Result<Book> {
        let (constants, mut parameters) = self.constants()?;
        let player = self.variables("player", Assignable::Player)?;
        let shared = self.variables("shared", Assignable::Shared)?;
        let counters = self.counters()?;
        let turn = self.turn(source)?;
        let words_in_sections = self.vocabulary.heap.words().len();
        let rules = self.vocabulary.rules(&turn)?;
        if !self.vocabulary.has_way_to_end {
            return Err(Error::input("these rules have no way to end the game")
                .hint("add a line such as `if score >= 100: win`, or one with `end`")
                .at(&turn.place));
        }
        let title = match self.sections.iter().find(|section| section.name() == "title") {
            Some(title) => Some(shorten(title.value.text("`title`")?.trim(), 200)),
            None => None,
        };
        for spec in &mut parameters {
            if let ValueKind::Word(words) = &mut spec.kind {
                *words =
                    self.vocabulary.heap.words().iter().map(|word| word.to_lowercase()).collect();
            }
        }
        let Vocabulary { heap, ends, locals, .. } = std::mem::take(&mut self.vocabulary);
        let source = Arc::clone(source);
        Ok(Book {
            source,
            title,
            constants,
            parameters,
            player,
            shared,
            counters,
            ends,
            turn,
            rules,
            locals,
            heap,
            words_in_sections,
        })
    }

    fn declare(&mut self, entry: &Entry, meaning: Meaning) -> Result<String> {
        let name = entry.name();
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            || !name.chars().all(is_name_part)
            || is_reserved(&name)
        {
            return Err(entry
                .error(format!("`{}` cannot be a name in the rules", shorten(&entry.key, 40)))
                .hint("use letters, digits and `_`, and none of the words that statements are made of"));
        }
        if self.vocabulary.heap.used_since(HeapLevel::default()) > MOST_IN_ALL {
            let most = grouped(MOST_IN_ALL);
            return Err(
                entry.error(format!("the file's lists are over the limit of {most} entries"))
            );
        }
        // Only `players`, the first constant, may be hidden: the file did not declare it.
        match self.vocabulary.names.insert(name.clone(), meaning) {
            None | Some(Meaning::Constant(0)) => Ok(name),
            Some(_) => Err(entry
                .error(format!("`{name}` is declared twice"))
                .hint("the sections share their names")),
        }
    }

    fn constants(&mut self) -> Result<(Vec<Declared>, Vec<Spec>)> {
        let is_players = |entry: &&Entry| entry.name() == PLAYERS.name;
        let players = match self.section("parameters")?.iter().find(is_players) {
            Some(entry) => parameters::default_players(entry)?,
            None => 1,
        };
        self.vocabulary.names.insert(PLAYERS.name.into(), Meaning::Constant(0));
        let mut defaults: Vec<RuleItem> = vec![RuleItem::Whole(players)];
        let mut constants =
            vec![Declared { name: PLAYERS.name.into(), blueprint: Blueprint::Fixed(defaults[0]) }];
        for entry in self.section("tables")? {
            let table =
                self.blueprint(&entry.value, false)?.value(&[], &mut self.vocabulary.heap)?;
            let name = self.declare(entry, Meaning::Constant(constants.len()))?;
            constants.push(Declared { name, blueprint: Blueprint::Fixed(table) });
            defaults.push(table);
        }
        let mut specs: Vec<Spec> = Vec::new();
        let mut fractional: Vec<bool> =
            defaults.iter().map(|item| holds_fraction(*item, &self.vocabulary.heap)).collect();
        for entry in self.section("parameters")?.iter().filter(|entry| !is_players(entry)) {
            let blueprint = self.blueprint(&entry.value, true)?;
            let default = blueprint.value(&defaults, &mut self.vocabulary.heap)?;
            let heap = &self.vocabulary.heap;
            let spec =
                parameters::spec(entry, default, &blueprint, &fractional, heap, self.built_in)?;
            fractional.push(matches!(spec.kind, ValueKind::Real));
            specs.push(spec);
            let name = self.declare(entry, Meaning::Constant(constants.len()))?;
            constants.push(Declared { name, blueprint });
            defaults.push(default);
        }
        Ok((constants, specs))
    }

    fn variables(
        &mut self,
        section: &str,
        variable: fn(usize) -> Assignable,
    ) -> Result<Vec<Declared>> {
        let mut variables: Vec<Declared> = Vec::new();
        for entry in self.section(section)? {
            let blueprint = self.blueprint(&entry.value, true)?;
            let name = self.declare(entry, Meaning::Variable(variable(variables.len())))?;
            variables.push(Declared { name, blueprint });
        }
        Ok(variables)
    }

    fn counters(&mut self) -> Result<Vec<String>> {
        let mut entries: Vec<&Entry> = self.section("counters")?.iter().collect();
        entries.sort_by_key(|entry| entry.name());
        let mut counters: Vec<String> = Vec::new();
        for entry in entries {
            if matches!(entry.value.data, Data::List(_) | Data::Table(_)) {
                return Err(entry.value.not_a("a counter", "one number").hint(
                    "give each total a counter of its own, or keep a list under [player] or [shared]",
                ));
            }
            if entry.value.number().is_none_or(|first| first.real() != 0.0) {
                return Err(entry.value.error("a counter starts at 0"));
            }
            counters.push(self.declare(entry, Meaning::Counter(counters.len()))?);
        }
        Ok(counters)
    }

    fn turn(&self, source: &Source) -> Result<Text> {
        let entries = self.section("rules")?;
        if let Some(other) = entries.iter().find(|entry| entry.name() != "turn") {
            return Err(other.error(format!("[rules] has no `{}`", other.key)).hint(
                "it has only `turn`, and the rules go between its quotes: turn = \"\"\" … \"\"\"",
            ));
        }
        let Some(turn) = entries.first() else {
            return Err(Error::input(format!("{} has no rules", source.name))
                .hint("add a line `[rules]`, and below it turn = \"\"\" … \"\"\""));
        };
        Ok(Text { text: turn.value.text("`turn`")?.to_owned(), place: turn.value.place.clone() })
    }

    /// Text is a formula or else, in a table, a word.
    fn blueprint(&mut self, node: &Node, has_formulas: bool) -> Result<Blueprint> {
        let heap = &mut self.vocabulary.heap;
        heap.steps = 0;
        let mut parts: Vec<Blueprint> = Vec::new();
        let fixed = match &node.data {
            Data::Null => Ok(RuleItem::None),
            Data::Flag(flag) => Ok(RuleItem::flag(*flag)),
            Data::Number(number) => {
                let written = Scalar::parse(node.place.text());
                heap.number(
                    written
                        .or(number.integer().map(Scalar::whole))
                        .unwrap_or(Scalar::meant_by(number.real())),
                )
            }
            Data::Text(text) if has_formulas => {
                let text = Text { text: text.clone(), place: node.place.clone() };
                return Ok(Blueprint::Formula(self.vocabulary.formula(&text)?, text));
            }
            Data::Text(word) => heap.word(word),
            Data::List(entries) => {
                for entry in entries {
                    parts.push(self.blueprint(entry, has_formulas)?);
                }
                return Ok(Blueprint::Made(Operation::List, parts, node.place.clone()));
            }
            Data::Table(entries) => {
                for (key, entry) in sorted_by_key(entries)? {
                    parts.push(Blueprint::Fixed(RuleItem::Whole(key)));
                    parts.push(self.blueprint(&entry.value, has_formulas)?);
                }
                return Ok(Blueprint::Made(Operation::Map, parts, node.place.clone()));
            }
        };
        located(fixed, &node.place).map(Blueprint::Fixed)
    }
}

fn sorted_by_key(entries: &[Entry]) -> Result<Vec<(i64, &Entry)>> {
    let mut keyed: Vec<(i64, &Entry)> = Vec::new();
    for entry in entries {
        let key = entry.key.trim().parse::<i64>().map_err(|_| {
            entry
                .error(format!(
                    "a map's key must be a whole number, not `{}`",
                    shorten(&entry.key, 40)
                ))
                .hint("to look up by a word, use two lists: `values[find(words, word)]`")
        })?;
        keyed.push((key, entry));
    }
    keyed.sort_by_key(|(key, _)| *key);
    match keyed.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(pair[1].1.error(format!("the key {} is given twice", pair[1].0))),
        None => Ok(keyed),
    }
}
