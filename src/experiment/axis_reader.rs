//! Reading a variable's values, in every form that they may be written.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::attachments::Attachments;
use super::axis::{Draw, GridAxis, Item};
use super::checks;
use super::precision::{self, Precision};
use super::range::Range;
use super::scope::{ResolvedFormula, Scope, Variable};
use super::slips::{self, has_decimal_point};
use crate::base::error::Result;
use crate::base::node::{Data, Entry, Node};
use crate::base::number::Number;
use crate::base::words::counted;
use crate::model::params::SEED;
use crate::param::die::Die;
use crate::param::spec::ValueKind;
use crate::param::value::Value;

const UNIFORM_HINT: &str = "`random` draws whole numbers, and `uniform` draws fractions too";

/// What reading an axis needs, and what it leaves behind.
pub struct AxisReader<'a> {
    pub scope: &'a Scope,
    pub attachments: Attachments,
    pub warnings: Vec<String>,
}

impl AxisReader<'_> {
    /// A file's path is relative to `folder`.
    pub fn axis(&mut self, variable: Variable, entry: &Entry, folder: &Path) -> Result<GridAxis> {
        let name = self.scope.name_of(variable);
        if entry.value.items().is_empty() {
            let message = format!("`{name}` has an empty list, so there would be no jobs");
            return Err(entry.value.error(message));
        }
        let kind = self.scope.spec(variable).map(|spec| spec.kind.clone());
        let mut axis = GridAxis::new(variable, name, kind, &entry.key_place);
        let mut seen: HashSet<String> = HashSet::new();
        let mut first_repeat: Option<&Node> = None;
        for node in entry.value.items().iter().filter(|node| !checks::is_check_alone(node)) {
            let item = self.item(&axis, node, folder).map_err(|error| error.at(&node.place))?;
            if matches!(&item, Item::Fixed(value) if !seen.insert(value.to_string())) {
                first_repeat.get_or_insert(node);
            } else {
                axis.push(item, &node.place);
            }
        }
        if axis.takes_only_whole_numbers() {
            slips::in_whole_numbers(&entry.value, &mut self.warnings);
        }
        axis.precision = self.precision(&axis, &entry.value)?;
        axis.checks = self.checks(&axis, &entry.value)?;
        if let Some(node) = first_repeat {
            let (place, value) = (&node.place, node.describe());
            self.warnings.push(format!("{place}: `{name}` repeats {value}; repeats are dropped"));
        }
        Ok(axis)
    }

    fn checks(&self, axis: &GridAxis, values: &Node) -> Result<Vec<Number>> {
        let entries = values.items().iter().flat_map(|node| node.entries("").unwrap_or(&[]));
        match entries.filter(|entry| entry.name() == checks::KEY).collect::<Vec<&Entry>>()[..] {
            [] => Ok(Vec::new()),
            [entry] => checks::read(axis, self.scope, &entry.value),
            [_, again, ..] => Err(again.error("`check` is given twice").hint("give one list")),
        }
    }

    fn precision(&self, axis: &GridAxis, values: &Node) -> Result<Option<Precision>> {
        let spec = self.scope.spec(axis.variable);
        if spec.is_some_and(|spec| matches!(spec.kind, ValueKind::Attachment(_))) {
            return Ok(None);
        }
        for node in values.items() {
            let Data::Table(entries) = &node.data else { continue };
            let Some(key) = entries.iter().find(|it| precision::KEYS.contains(&it.name().as_str()))
            else {
                continue;
            };
            return match axis.only_range() {
                Some(range) if spec.is_some_and(|spec| SEED.names(spec)) => {
                    Precision::read(entries, range)
                }
                _ => Err(key
                    .error(format!("`{}` is only for `seed`, given as one range", key.name()))
                    .hint("for example seed = { from = 1, to = 30, precision = \"3%\" }")),
            };
        }
        Ok(None)
    }

    fn item(&mut self, axis: &GridAxis, node: &Node, folder: &Path) -> Result<Item> {
        let Some(spec) = self.scope.spec(axis.variable) else { return self.numeric(axis, node) };
        let what = format!("`{}`", axis.name);
        let value = match (&spec.kind, &node.data) {
            (ValueKind::Attachment(kind), _) => {
                let value = self.attachments.read(*kind, node, folder)?;
                if let Value::Attachment(attachment) = &value {
                    self.warnings.extend(attachment.warnings());
                    self.warnings.extend(kind.passed_over(attachment.label(), folder));
                }
                value
            }
            (ValueKind::Word(words), _) => Value::Word(node.word(&what, words)?.into()),
            (ValueKind::Flag, _) => Value::Flag(flag(node, &what)?),
            (ValueKind::Die, Data::Text(text)) if Range::from_text(text, node).is_none() => {
                Value::Die(Arc::new(Die::parse(text)?))
            }
            _ if spec.may_be_none() && word_of(node) == "none" => Value::Null,
            _ => return self.numeric(axis, node),
        };
        Ok(Item::Fixed(value))
    }

    fn numeric(&mut self, axis: &GridAxis, node: &Node) -> Result<Item> {
        if let Some(number) = node.number() {
            return axis.convert(number).map(Item::Fixed);
        }
        let range = match &node.data {
            Data::Text(text) => match Range::from_text(text, node) {
                Some(range) => range?,
                None => return self.scope.resolve(text, &node.place).map(Item::Formula),
            },
            Data::Table(_) => {
                let entries = node.entries("a range")?;
                for draw in [Draw::Whole, Draw::Real] {
                    let Some(entry) = entries.iter().find(|entry| entry.name() == draw.key())
                    else {
                        continue;
                    };
                    if entries.len() > 1 {
                        let message = format!("`{}` takes no other keys beside it", draw.key());
                        return Err(entry.error(message));
                    }
                    return self.draw(axis, draw, &entry.value);
                }
                Range::from_table(entries, node)?
            }
            _ => return Err(node.not_a(&format!("`{}`", axis.name), "a number")),
        };
        for index in [0, 1.min(range.count - 1), range.count - 1] {
            axis.convert(range.get(index))?;
        }
        if !axis.takes_only_whole_numbers() && has_decimals_but_no_step(node) {
            self.warnings.push(format!(
                "{}: `{}` has no `step`, so it goes up by 1 and has {}",
                node.place,
                axis.name,
                counted(range.count, "value")
            ));
        }
        Ok(Item::Range(range))
    }

    fn draw(&mut self, axis: &GridAxis, draw: Draw, ends: &Node) -> Result<Item> {
        let (key, name) = (draw.key(), &axis.name);
        let [low, high] = ends.items() else {
            let error = ends.error(format!("`{key}` takes two ends"));
            return Err(error.hint(format!("for example {{ {key} = [2, 8] }}")));
        };
        if draw == Draw::Real && axis.takes_only_whole_numbers() {
            let error =
                ends.error(format!("`uniform` draws fractions, and `{name}` must be whole"));
            return Err(error.hint("`random` draws whole numbers"));
        }
        let item = Item::Draw(draw, Box::new([self.end(low, draw)?, self.end(high, draw)?]));
        let is_decimal = |end: &Node| end.number().is_some() && has_decimal_point(end);
        if draw == Draw::Whole
            && !axis.takes_only_whole_numbers()
            && (is_decimal(low) || is_decimal(high))
        {
            self.warnings.push(format!("{}: `{name}` is always whole; {UNIFORM_HINT}", ends.place));
        }
        Ok(item)
    }

    fn end(&self, node: &Node, draw: Draw) -> Result<ResolvedFormula> {
        let what = format!("an end of `{}`", draw.key());
        let text = match (&node.data, draw) {
            (Data::Text(text), _) => text.clone(),
            (Data::Number(Number::Real(_)), Draw::Whole) => {
                return Err(node.not_a(&what, "a whole number").hint(UNIFORM_HINT));
            }
            (Data::Number(number), _) => number.to_string(),
            _ => return Err(node.not_a(&what, "a number")),
        };
        self.scope.resolve(&text, &node.place)
    }
}

/// Whoever writes `0.0..1.0` hardly means just those two.
fn has_decimals_but_no_step(range: &Node) -> bool {
    let Data::Table(entries) = &range.data else { return has_decimal_point(range) };
    let own: Vec<&Entry> = entries.iter().filter(|entry| entry.name() != checks::KEY).collect();
    own.len() == 2 && own.iter().any(|entry| has_decimal_point(&entry.value))
}

/// The node's text in lower case. It is empty if the node is no text.
fn word_of(node: &Node) -> String {
    match &node.data {
        Data::Text(text) => text.trim().to_lowercase(),
        _ => String::new(),
    }
}

fn flag(node: &Node, what: &str) -> Result<bool> {
    match (&node.data, word_of(node).as_str()) {
        (Data::Flag(flag), _) => Ok(*flag),
        (_, "true" | "yes" | "on") => Ok(true),
        (_, "false" | "no" | "off") => Ok(false),
        _ => Err(node.not_a(what, "true or false")),
    }
}
