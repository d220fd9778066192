//! A game file's parameters: infers their types, checks their names for clashes, and converts
//! between parameter values and script values.

use super::definition::GameDefinition;
use super::fractions::may_be_fractional;
use super::initializer::Initializer;
use super::language::heap::Heap;
use super::language::value::ScriptValue;
use crate::base::error::{Error, Result};
use crate::columns::id::is_column_name;
use crate::expr::RESERVED;
use crate::input::node::{Entry, NodeValue};
use crate::model::game::ParamInput;
use crate::model::params::{MAX_PLAYERS, PLAYERS};
use crate::model::scalar::Scalar;
use crate::param::catalog::Catalog;
use crate::param::spec::{ParamSpec, ValueKind};
use crate::param::value::Value;

/// A parameter becomes a flag, an experiment key and a key of `run --json`, so it cannot reuse the
/// name of an existing one. A test checks that this list is complete.
const FLAGS_AND_KEYS: &str = "mean_fraction p_win_fraction json over minutes_per_turn lengths each \
    threads fraction delay lasting help name title grid vars case where plot columns relative_to seeds";

pub fn default_players(entry: &Entry) -> Result<i64> {
    let players = entry.value.integer("`players`")?;
    if (1..=MAX_PLAYERS.into()).contains(&players) {
        Ok(players)
    } else {
        Err(entry.value.type_error("`players`", &format!("from 1 to {MAX_PLAYERS}")))
    }
}

/// Builds a parameter's spec, with the type of its default. `fractional[i]` is whether the earlier
/// constant `i` can be or contain a fraction.
pub fn parameter_spec(
    entry: &Entry,
    default: ScriptValue,
    initializer: &Initializer,
    fractional: &[bool],
    heap: &Heap,
    catalog: &Catalog,
) -> Result<ParamSpec> {
    let name = entry.name();
    // The parameter is real if its formula can give a fraction, or its literal has a decimal point.
    let is_fractional = match initializer {
        Initializer::Formula(formula, text) => may_be_fractional(formula, &text.text, fractional),
        _ => entry.value.span.text().contains('.'),
    };
    let kind = match default {
        ScriptValue::Int(_) if !is_fractional => ValueKind::Integer(i64::MIN..=i64::MAX),
        ScriptValue::Int(_) | ScriptValue::Number(_) => ValueKind::Real,
        ScriptValue::False | ScriptValue::True => ValueKind::Bool,
        ScriptValue::Str(_) => ValueKind::Choice(Vec::new()),
        _ => {
            return Err(entry
                .value
                .error("a parameter must be a number, a boolean or a string")
                .hint("a list or a map goes in [tables]"));
        }
    };
    let mut spec = ParamSpec::new(&name, kind, Value::Null);
    spec.default = to_parameter_value(default, &spec, heap)?;
    spec.help = trailing_comment(entry).unwrap_or_default().to_owned();
    if let (false, NodeValue::Text(formula)) =
        (initializer.used_constants().is_empty(), &entry.value.data)
    {
        spec.derivation = Some(formula.clone());
    }
    let clash = match catalog.find(&name) {
        Some(id) if catalog.owners(id).is_empty() => "a parameter of every game",
        Some(id) if catalog[id].kind.is_same_type(&spec.kind) => {
            spec.extent = catalog[id].extent;
            return Ok(spec);
        }
        Some(_) => "a built-in parameter of another type",
        None if is_reserved_name(&name) || catalog.feature(&name).is_some() => {
            "the name of a column, a flag or a key"
        }
        None if !name.starts_with(char::is_alphabetic) => "not a valid name for a flag",
        None => return Ok(spec),
    };
    let other = if name == "die" { "faces".to_owned() } else { format!("my_{name}") };
    Err(entry
        .error(format!("`{name}` is {clash}"))
        .hint(format!("call it something else, such as `{other}`")))
}

fn is_reserved_name(name: &str) -> bool {
    FLAGS_AND_KEYS.split(' ').any(|reserved| reserved == name)
        || is_column_name(name)
        || RESERVED.contains(&name)
}

fn trailing_comment(entry: &Entry) -> Option<&str> {
    let span = &entry.value.span;
    let rest = span.source.text[span.range.end..].lines().next()?;
    rest.trim().strip_prefix('#').map(str::trim)
}

fn to_parameter_value(item: ScriptValue, spec: &ParamSpec, heap: &Heap) -> Result<Value> {
    Ok(match (&spec.kind, item) {
        (ValueKind::Integer(_), ScriptValue::Int(int)) => Value::Integer(int),
        (ValueKind::Real, ScriptValue::Int(_) | ScriptValue::Number(_)) => {
            Value::Real(heap.scalar(item).expect("it is a number").to_f64())
        }
        (ValueKind::Bool, ScriptValue::False) => Value::Bool(false),
        (ValueKind::Bool, ScriptValue::True) => Value::Bool(true),
        (ValueKind::Choice(_), ScriptValue::Str(string)) => {
            Value::Keyword(heap.strings()[string as usize].to_lowercase().into())
        }
        _ => {
            let (name, value) = (&spec.name, heap.format_short(item));
            return Err(Error::input(format!(
                "`{name}` evaluates to {value}, which does not have its default's type"
            ))
            .hint(
                "for a parameter that takes fractions, use a decimal point in its formula: `1.0 * …`",
            ));
        }
    })
}

impl GameDefinition {
    /// Returns the values of the first `count` constants. `setting` returns a parameter's value, or
    /// `None` if the caller does not need it.
    pub fn constant_values(
        &self,
        count: usize,
        heap: &mut Heap,
        setting: impl Fn(usize, &str) -> Result<Option<Value>>,
    ) -> Result<Vec<ScriptValue>> {
        let mut items: Vec<ScriptValue> = Vec::new();
        heap.steps = 0;
        for (index, constant) in self.constants[..count].iter().enumerate() {
            let is_table = (1..self.first_parameter_index()).contains(&index);
            let value = if is_table { None } else { setting(index, &constant.name)? };
            let item = match (value, &constant.initializer) {
                (Some(Value::Integer(int)), _) => Ok(ScriptValue::Int(int)),
                (Some(Value::Bool(flag)), _) => Ok(ScriptValue::from_bool(flag)),
                (Some(Value::Keyword(string)), _) => heap.intern(&string),
                (Some(Value::Real(real)), initializer) => {
                    // If the float equals the default, use the default's exact fraction.
                    let default =
                        initializer.evaluate(&items, heap).ok().and_then(|item| heap.scalar(item));
                    heap.number(
                        default
                            .filter(|it| it.to_f64() == real)
                            .unwrap_or_else(|| Scalar::rationalize(real)),
                    )
                }
                (_, Initializer::Constant(item)) => Ok(*item),
                _ => Ok(ScriptValue::None),
            };
            items.push(item.map_err(|err| err.inner)?);
        }
        Ok(items)
    }

    /// Returns the default of `players` or of one of the file's parameters, given the parameters
    /// that it depends on. Returns `None` for any other name.
    pub fn default_value(&self, name: &str, input: &dyn ParamInput) -> Result<Option<Value>> {
        if name == PLAYERS.name {
            return Ok(Some(Value::Integer(self.default_players())));
        }
        let Some(position) = self.parameters.iter().position(|spec| spec.name == name) else {
            return Ok(None);
        };
        let (spec, index) = (&self.parameters[position], self.first_parameter_index() + position);
        let initializer = &self.constants[index].initializer;
        let uses = initializer.used_constants();
        if uses.is_empty() {
            return Ok(Some(spec.default.clone()));
        }
        let mut heap = self.heap.clone();
        let setting_if_used = |index: usize, name: &str| {
            uses.contains(&index).then(|| input.resolved_value(name)).transpose()
        };
        let constants = self.constant_values(index, &mut heap, setting_if_used)?;
        to_parameter_value(initializer.evaluate(&constants, &mut heap)?, spec, &heap).map(Some)
    }
}
