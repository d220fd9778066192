//! The values of one variable, in every form that they may be written.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::boards::Boards;
use super::range::Range;
use super::{Variable, find_variable, variable_names};
use crate::base::error::{Error, Result};
use crate::base::node::{Data, Entry, Node};
use crate::base::number::Number;
use crate::base::source::Place;
use crate::base::words::{grouped, shorten, suggest};
use crate::formula::Formula;
use crate::games::die::Die;
use crate::games::params::{Kind, Param, Preset};
use crate::games::value::Value;

/// A formula whose names have been looked up.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub formula: Formula,
    pub variables: Vec<Variable>,
}

impl Resolved {
    pub fn new(text: &str, place: &Place, vars: &[String]) -> Result<Self> {
        let formula = Formula::parse(text, place)?;
        let find = |(name, place): &(String, Place)| {
            find_variable(name, vars).ok_or_else(|| {
                let is_word =
                    Param::ALL.iter().any(|param| words_of(*param).contains(&name.as_str()));
                let hint = if is_word {
                    format!("put a word in quotes: '{name}'")
                } else {
                    match suggest(name, &variable_names(vars)) {
                        near if near.ends_with('?') => near,
                        all => format!("{all}; only a plot's `where` can use results"),
                    }
                };
                Error::input(format!("there is no variable `{name}`")).hint(hint).at(place)
            })
        };
        let variables = formula.names.iter().map(find).collect::<Result<_>>()?;
        check_compared_words(&formula)?;
        Ok(Self { formula, variables })
    }
}

fn words_of(param: Param) -> &'static [&'static str] {
    if let Kind::Word(words) = param.spec().kind { words } else { &[] }
}

/// A comparison with a mistyped word would be false for every job, without a sign.
pub fn check_compared_words(formula: &Formula) -> Result<()> {
    for (name, text) in formula.compared_texts() {
        let words = Param::named(name).map_or(&[][..], words_of);
        if !words.is_empty() && !words.contains(&text.to_lowercase().as_str()) {
            return Err(Error::input(format!("`{name}` is never {text:?}"))
                .hint(suggest(text, words))
                .at(&formula.place));
        }
    }
    Ok(())
}

#[derive(Clone, Debug)]
pub enum Item {
    Fixed(Value),
    Range(Range),
    Formula(Resolved),
    /// Its two ends.
    Draw(Box<[Resolved; 2]>),
}

#[derive(Debug)]
pub struct GridAxis {
    pub variable: Variable,
    pub name: String,
    pub key_place: Place,
    pub count: u64,
    /// Each with the index of its first value, and where it is written.
    items: Vec<(u64, Item, Place)>,
}

/// What reading an axis needs, and what it leaves behind.
pub struct AxisReader<'a> {
    pub vars: &'a [String],
    pub boards: Boards,
    pub warnings: Vec<String>,
}

impl AxisReader<'_> {
    /// A board's path is relative to `folder`.
    pub fn axis(&mut self, variable: Variable, entry: &Entry, folder: &Path) -> Result<GridAxis> {
        let name = match variable {
            Variable::Param(param) => param.name().to_owned(),
            Variable::Own(index) => self.vars[index].clone(),
        };
        if entry.value.items().is_empty() {
            return Err(entry
                .value
                .error(format!("`{name}` has an empty list, so there would be no jobs")));
        }
        let mut axis = GridAxis {
            variable,
            name,
            key_place: entry.key_place.clone(),
            count: 0,
            items: Vec::new(),
        };
        let mut seen: HashSet<String> = HashSet::new();
        let mut first_repeat: Option<&Node> = None;
        for node in entry.value.items() {
            let item = self.item(&axis, node, folder).map_err(|error| error.at(&node.place))?;
            if matches!(&item, Item::Fixed(value) if !seen.insert(value.to_string())) {
                first_repeat.get_or_insert(node);
                continue;
            }
            let count = if let Item::Range(range) = &item { range.count } else { 1 };
            axis.items.push((axis.count, item, node.place.clone()));
            axis.count = axis.count.saturating_add(count);
        }
        let warning = |node: &Node| {
            format!(
                "{}: `{}` repeats {}; repeats are dropped",
                node.place,
                axis.name,
                node.describe()
            )
        };
        self.warnings.extend(first_repeat.map(warning));
        Ok(axis)
    }

    fn item(&mut self, axis: &GridAxis, node: &Node, folder: &Path) -> Result<Item> {
        let Variable::Param(param) = axis.variable else { return self.numeric(axis, node) };
        let what = format!("`{}`", axis.name);
        let word = if let Data::Text(text) = &node.data {
            text.trim().to_lowercase()
        } else {
            String::new()
        };
        Ok(Item::Fixed(match (param.spec().kind, &node.data) {
            (Kind::Board, _) => {
                let board = self.boards.read(node, folder)?;
                if let Value::Board(board) = &board {
                    self.warnings.extend(board.size_warning());
                }
                board
            }
            (Kind::Word(words), _) => Value::Word(node.word(&what, words)?),
            (Kind::Flag, Data::Flag(flag)) => Value::Flag(*flag),
            (Kind::Flag, _) if ["true", "yes", "on"].contains(&word.as_str()) => Value::Flag(true),
            (Kind::Flag, _) if ["false", "no", "off"].contains(&word.as_str()) => {
                Value::Flag(false)
            }
            (Kind::Flag, _) => return Err(node.not_a(&what, "true or false")),
            (Kind::Die, Data::Text(text)) if Range::from_text(text, node).is_none() => {
                Value::Die(Arc::new(Die::parse(text)?))
            }
            _ if word == "none" && matches!(param.spec().preset, Preset::None) => Value::Null,
            _ => return self.numeric(axis, node),
        }))
    }

    fn numeric(&self, axis: &GridAxis, node: &Node) -> Result<Item> {
        if let Some(number) = node.number() {
            return axis.convert(number).map(Item::Fixed);
        }
        let range = match &node.data {
            Data::Text(text) => match Range::from_text(text, node) {
                Some(range) => range?,
                None => return Resolved::new(text, &node.place, self.vars).map(Item::Formula),
            },
            Data::Table(_) => {
                let entries = node.entries("a range")?;
                match entries.iter().find(|entry| entry.name() == "random") {
                    Some(random) if entries.len() == 1 => return self.draw(&random.value),
                    Some(random) => {
                        return Err(random.error("`random` takes no other keys beside it"));
                    }
                    None => Range::from_table(entries, node)?,
                }
            }
            _ => return Err(node.not_a(&format!("`{}`", axis.name), "a number")),
        };
        for index in [0, 1.min(range.count - 1), range.count - 1] {
            axis.convert(range.get(index))?;
        }
        Ok(Item::Range(range))
    }

    fn draw(&self, ends: &Node) -> Result<Item> {
        let [low, high] = ends.items() else {
            return Err(ends
                .error("`random` takes two ends")
                .hint("for example { random = [2, 8] }"));
        };
        let end = |node: &Node| match &node.data {
            Data::Text(text) => Resolved::new(text, &node.place, self.vars),
            _ => Resolved::new(
                &node.integer("an end of `random`")?.to_string(),
                &node.place,
                self.vars,
            ),
        };
        Ok(Item::Draw(Box::new([end(low)?, end(high)?])))
    }
}

impl GridAxis {
    /// The item that holds a value, the value's index within it, and where it is written.
    pub fn item(&self, index: u64) -> (&Item, u64, &Place) {
        let (first, item, place) =
            &self.items[self.items.partition_point(|(first, _, _)| *first <= index) - 1];
        (item, index - first, place)
    }

    pub fn is_drawn(&self) -> bool {
        self.items.iter().any(|(_, item, _)| matches!(item, Item::Draw(_)))
    }

    /// A number as a value of this variable.
    pub fn convert(&self, number: Number) -> Result<Value> {
        let Variable::Param(param) = self.variable else { return Ok(Value::Real(number.real())) };
        let Kind::Integer(least, most) = param.spec().kind else {
            return Die::parse(&number.to_string()).map(|die| Value::Die(Arc::new(die)));
        };
        match number {
            Number::Integer(integer) if (least..=most).contains(&integer) => {
                Ok(Value::Integer(integer))
            }
            Number::Real(real) if real.fract() != 0.0 => {
                Err(Error::input(format!("`{}` must be a whole number, not {number}", self.name))
                    .hint("in a formula, use `round`, `floor` or `ceil`"))
            }
            _ => Err(Error::input(format!(
                "`{}` must be from {} to {}, not {number}",
                self.name,
                grouped(least),
                grouped(most)
            ))),
        }
    }

    /// For `--dry-run`: the first values and the last.
    pub fn describe(&self) -> String {
        let value = |index: u64| match self.item(index) {
            (Item::Fixed(value), _, _) => shorten(&value.to_string(), 60),
            (Item::Range(range), within, _) => range.get(within).to_string(),
            (Item::Formula(resolved), _, _) => shorten(&resolved.formula.text, 60),
            (Item::Draw(ends), _, _) => shorten(
                &format!("random from {} to {}", ends[0].formula.text, ends[1].formula.text),
                60,
            ),
        };
        match self.count {
            ..=6 => (0..self.count).map(value).collect::<Vec<_>>().join(", "),
            count => format!("{}, {}, {}, … {}", value(0), value(1), value(2), value(count - 1)),
        }
    }
}
