//! Parses a variable's values into an axis: literals, lists, ranges, formulas and random draws.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::attachments::Attachments;
use super::axis::{AxisItem, Draw, GridAxis};
use super::checks;
use super::lint::{self, has_decimal_point};
use super::precision::{self, Precision};
use super::scope::{ResolvedFormula, Scope, Variable};
use crate::base::error::Result;
use crate::base::text::pluralize;
use crate::input::node::{Entry, Node, NodeValue};
use crate::input::number::Number;
use crate::input::range::Range;
use crate::model::params::SEED;
use crate::param::die::Die;
use crate::param::spec::ValueKind;
use crate::param::value::Value;

const UNIFORM_HINT: &str = "`random` draws integers, and `uniform` draws real numbers";

/// The context for parsing axes, which collects attachments and warnings.
pub struct AxisReader<'a> {
    pub scope: &'a Scope,
    pub attachments: Attachments,
    pub warnings: Vec<String>,
}

impl AxisReader<'_> {
    /// File paths are relative to `folder`.
    pub fn read_axis(
        &mut self,
        variable: Variable,
        entry: &Entry,
        folder: &Path,
    ) -> Result<GridAxis> {
        let name = self.scope.name_of(variable);
        if entry.value.items().is_empty() {
            let message = format!("`{name}` has an empty list, so there would be no jobs");
            return Err(entry.value.error(message));
        }
        let kind = self.scope.spec(variable).map(|spec| spec.kind.clone());
        let mut axis = GridAxis::new(variable, name, kind, &entry.key_span);
        let mut seen: HashSet<String> = HashSet::new();
        let mut first_repeat: Option<&Node> = None;
        for node in entry.value.items().iter().filter(|node| !checks::is_check_only_table(node)) {
            let item = self.read_item(&axis, node, folder).map_err(|error| error.at(&node.span))?;
            if matches!(&item, AxisItem::Fixed(value) if !seen.insert(value.to_string())) {
                first_repeat.get_or_insert(node);
            } else {
                axis.push(item, &node.span);
            }
        }
        if axis.is_integer_valued() {
            lint::check_integer_literals(&entry.value, &mut self.warnings);
        }
        axis.precision = self.read_precision(&axis, &entry.value)?;
        axis.checks = self.read_checks(&axis, &entry.value)?;
        if let Some(node) = first_repeat {
            let (span, value) = (&node.span, node.describe());
            self.warnings.push(format!("{span}: `{name}` repeats {value}; repeats are dropped"));
        }
        Ok(axis)
    }

    fn read_checks(&self, axis: &GridAxis, values: &Node) -> Result<Vec<Number>> {
        let entries = values.items().iter().flat_map(|node| node.entries("").unwrap_or(&[]));
        match entries.filter(|entry| entry.name() == checks::KEY).collect::<Vec<&Entry>>()[..] {
            [] => Ok(Vec::new()),
            [entry] => checks::read(axis, self.scope, &entry.value),
            [_, duplicate, ..] => {
                Err(duplicate.error("`check` is given twice").hint("give one list"))
            }
        }
    }

    fn read_precision(&self, axis: &GridAxis, values: &Node) -> Result<Option<Precision>> {
        let spec = self.scope.spec(axis.variable);
        if spec.is_some_and(|spec| matches!(spec.kind, ValueKind::Attachment(_))) {
            return Ok(None);
        }
        for node in values.items() {
            let NodeValue::Table(entries) = &node.data else { continue };
            let Some(key) = entries.iter().find(|it| precision::KEYS.contains(&it.name().as_str()))
            else {
                continue;
            };
            return match axis.only_range() {
                Some(range) if spec.is_some_and(|spec| SEED.matches(spec)) => {
                    Precision::read(entries, range)
                }
                _ => Err(key
                    .error(format!("`{}` is only for `seed`, given as one range", key.name()))
                    .hint("for example seed = { from = 1, to = 30, precision = \"3%\" }")),
            };
        }
        Ok(None)
    }

    fn read_item(&mut self, axis: &GridAxis, node: &Node, folder: &Path) -> Result<AxisItem> {
        let Some(spec) = self.scope.spec(axis.variable) else {
            return self.read_numeric(axis, node);
        };
        let what = format!("`{}`", axis.name);
        let value = match (&spec.kind, &node.data) {
            (ValueKind::Attachment(kind), _) => {
                let value = self.attachments.read(*kind, node, folder)?;
                if let Value::Attachment(attachment) = &value {
                    self.warnings.extend(attachment.warnings());
                    self.warnings.extend(kind.shadowing_warning(attachment.label(), folder));
                }
                value
            }
            (ValueKind::Choice(choices), _) => Value::Keyword(node.keyword(&what, choices)?.into()),
            (ValueKind::Bool, _) => Value::Bool(read_bool(node, &what)?),
            (ValueKind::Die, NodeValue::Text(text)) if Range::from_text(text, node).is_none() => {
                Value::Die(Arc::new(Die::parse(text)?))
            }
            _ if spec.is_optional() && lowercase_text(node) == "none" => Value::Null,
            _ => return self.read_numeric(axis, node),
        };
        Ok(AxisItem::Fixed(value))
    }

    fn read_numeric(&mut self, axis: &GridAxis, node: &Node) -> Result<AxisItem> {
        if let Some(number) = node.number() {
            return axis.convert(number).map(AxisItem::Fixed);
        }
        let range = match &node.data {
            NodeValue::Text(text) => match Range::from_text(text, node) {
                Some(range) => range?,
                None => return self.scope.resolve(text, &node.span).map(AxisItem::Formula),
            },
            NodeValue::Table(_) => {
                let entries = node.entries("a range")?;
                for draw in [Draw::Int, Draw::Real] {
                    let Some(entry) = entries.iter().find(|entry| entry.name() == draw.key())
                    else {
                        continue;
                    };
                    if entries.len() > 1 {
                        let message = format!("`{}` takes no other keys beside it", draw.key());
                        return Err(entry.error(message));
                    }
                    return self.read_draw(axis, draw, &entry.value);
                }
                Range::from_table(entries, node)?
            }
            _ => return Err(node.type_error(&format!("`{}`", axis.name), "a number")),
        };
        for index in [0, 1.min(range.count - 1), range.count - 1] {
            axis.convert(range.get(index))?;
        }
        if !axis.is_integer_valued() && has_decimals_but_no_step(node) {
            self.warnings.push(format!(
                "{}: `{}` has no `step`, so it goes up by 1 and has {}",
                node.span,
                axis.name,
                pluralize(range.count, "value")
            ));
        }
        Ok(AxisItem::Range(range))
    }

    fn read_draw(&mut self, axis: &GridAxis, draw: Draw, bounds: &Node) -> Result<AxisItem> {
        let (key, name) = (draw.key(), &axis.name);
        let [low, high] = bounds.items() else {
            let error = bounds.error(format!("`{key}` takes two bounds"));
            return Err(error.hint(format!("for example {{ {key} = [2, 8] }}")));
        };
        if draw == Draw::Real && axis.is_integer_valued() {
            let error =
                bounds.error(format!("`uniform` draws real numbers, but `{name}` is an integer"));
            return Err(error.hint("`random` draws integers"));
        }
        let item = AxisItem::Draw(
            draw,
            Box::new([self.read_bound(low, draw)?, self.read_bound(high, draw)?]),
        );
        let is_decimal = |end: &Node| end.number().is_some() && has_decimal_point(end);
        if draw == Draw::Int && !axis.is_integer_valued() && (is_decimal(low) || is_decimal(high)) {
            self.warnings
                .push(format!("{}: `{name}` is always an integer; {UNIFORM_HINT}", bounds.span));
        }
        Ok(item)
    }

    fn read_bound(&self, node: &Node, draw: Draw) -> Result<ResolvedFormula> {
        let what = format!("a bound of `{}`", draw.key());
        let text = match (&node.data, draw) {
            (NodeValue::Text(text), _) => text.clone(),
            (NodeValue::Number(Number::Real(_)), Draw::Int) => {
                return Err(node.type_error(&what, "an integer").hint(UNIFORM_HINT));
            }
            (NodeValue::Number(number), _) => number.to_string(),
            _ => return Err(node.type_error(&what, "a number")),
        };
        self.scope.resolve(&text, &node.span)
    }
}

/// Detects a range such as `0.0..1.0`, which is unlikely to mean just two values.
fn has_decimals_but_no_step(range: &Node) -> bool {
    let NodeValue::Table(entries) = &range.data else { return has_decimal_point(range) };
    let range_entries: Vec<&Entry> =
        entries.iter().filter(|entry| entry.name() != checks::KEY).collect();
    range_entries.len() == 2 && range_entries.iter().any(|entry| has_decimal_point(&entry.value))
}

/// The node's string in lower case, or an empty string if the node has another type.
fn lowercase_text(node: &Node) -> String {
    match &node.data {
        NodeValue::Text(text) => text.trim().to_lowercase(),
        _ => String::new(),
    }
}

fn read_bool(node: &Node, what: &str) -> Result<bool> {
    match (&node.data, lowercase_text(node).as_str()) {
        (NodeValue::Bool(flag), _) => Ok(*flag),
        (_, "true" | "yes" | "on") => Ok(true),
        (_, "false" | "no" | "off") => Ok(false),
        _ => Err(node.type_error(what, "true or false")),
    }
}
