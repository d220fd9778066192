//! A game file's parameters, as keys, flags and columns.

use std::sync::Arc;

use super::blueprint::Blueprint;
use super::book::Book;
use super::fractions::can_give_fraction;
use super::language::heap::Heap;
use super::language::item::RuleItem;
use crate::base::error::{Error, Result};
use crate::base::node::{Data, Entry};
use crate::formula::RESERVED;
use crate::model::game::Input;
use crate::model::params::{MOST_PLAYERS, PLAYERS};
use crate::model::scalar::Scalar;
use crate::param::catalog::Catalog;
use crate::param::spec::{Spec, ValueKind};
use crate::param::value::Value;

/// The names of the columns, the flags of `run` and `play`, and the keys of an experiment, apart
/// from the parameters' own. A test sees that none is missing.
const TAKEN: &str = "job status note case_name states p_finish mean sd skewness p_min mode q25 median q75 \
    q90 q99 mean_turns mean_minutes mean_fraction p_win p_win_fraction p_first z relative json over \
    minutes_per_turn lengths each threads fraction delay lasting help name title grid vars case where \
    plot columns relative_to seeds";
const TAKEN_PREFIXES: [&str; 6] = ["sim_", "p_over_", "p_end_", "total_", "var_", "job_"];

/// The names that the built-in games have.
pub struct BuiltIn {
    pub catalog: Arc<Catalog>,
    pub features: Vec<&'static str>,
}

pub fn default_players(entry: &Entry) -> Result<i64> {
    let players = entry.value.integer("`players`")?;
    if (1..=MOST_PLAYERS.into()).contains(&players) {
        Ok(players)
    } else {
        Err(entry.value.not_a("`players`", &format!("from 1 to {MOST_PLAYERS}")))
    }
}

/// The parameter takes values of its default's kind. `fractional` says which of the constants above
/// it can be or hold a fraction.
pub fn spec(
    entry: &Entry,
    default: RuleItem,
    blueprint: &Blueprint,
    fractional: &[bool],
    heap: &Heap,
    built_in: &BuiltIn,
) -> Result<Spec> {
    let name = entry.name();
    // A formula that can give a fraction, and a number with a point, ask for any number.
    let is_fractional = match blueprint {
        Blueprint::Formula(formula, text) => can_give_fraction(formula, &text.text, fractional),
        _ => entry.value.place.text().contains('.'),
    };
    let kind = match default {
        RuleItem::Whole(_) if !is_fractional => ValueKind::Integer(i64::MIN..=i64::MAX),
        RuleItem::Whole(_) | RuleItem::Number(_) => ValueKind::Real,
        RuleItem::False | RuleItem::True => ValueKind::Flag,
        RuleItem::Word(_) => ValueKind::Word(Vec::new()),
        _ => {
            return Err(entry
                .value
                .error("a parameter is a number, true or false, or a word")
                .hint("a list or a map goes in [tables]"));
        }
    };
    let mut spec = Spec::new(&name, kind, Value::Null);
    spec.default = value_of(default, &spec, heap)?;
    spec.help = comment_beside(entry).unwrap_or_default().to_owned();
    if let (false, Data::Text(formula)) = (blueprint.uses().is_empty(), &entry.value.data) {
        spec.derivation = Some(formula.clone());
    }
    let catalog = &built_in.catalog;
    let clash = match catalog.find(&name) {
        Some(id) if catalog.owners(id).is_empty() => "a parameter of every game",
        Some(id) if catalog[id].kind.is_like(&spec.kind) => {
            spec.extent = catalog[id].extent;
            return Ok(spec);
        }
        Some(_) => "a built-in parameter of another type",
        None if is_taken(&name) || built_in.features.contains(&name.as_str()) => {
            "the name of a column, a flag or a key"
        }
        None if !name.starts_with(char::is_alphabetic) => "no name for a flag",
        None => return Ok(spec),
    };
    let other = if name == "die" { "faces".to_owned() } else { format!("my_{name}") };
    Err(entry
        .error(format!("`{name}` is {clash}"))
        .hint(format!("call it something else, such as `{other}`")))
}

fn is_taken(name: &str) -> bool {
    TAKEN.split(' ').any(|taken| taken == name)
        || TAKEN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || RESERVED.contains(&name)
}

fn comment_beside(entry: &Entry) -> Option<&str> {
    let place = &entry.value.place;
    let rest = place.source.text[place.span.end..].lines().next()?;
    rest.trim().strip_prefix('#').map(str::trim)
}

fn value_of(item: RuleItem, spec: &Spec, heap: &Heap) -> Result<Value> {
    Ok(match (&spec.kind, item) {
        (ValueKind::Integer(_), RuleItem::Whole(whole)) => Value::Integer(whole),
        (ValueKind::Real, RuleItem::Whole(_) | RuleItem::Number(_)) => {
            Value::Real(heap.scalar(item).expect("it is a number").real())
        }
        (ValueKind::Flag, RuleItem::False) => Value::Flag(false),
        (ValueKind::Flag, RuleItem::True) => Value::Flag(true),
        (ValueKind::Word(_), RuleItem::Word(word)) => {
            Value::Word(heap.words()[word as usize].to_lowercase().into())
        }
        _ => {
            let (name, value) = (&spec.name, heap.brief(item));
            return Err(Error::input(format!(
                "`{name}` comes out as {value}, which is not of its default's kind"
            ))
            .hint(
                "for a parameter that takes fractions, write its formula with a point: `1.0 * …`",
            ));
        }
    })
}

impl Book {
    /// The constants up to `count`, where `setting` gives a parameter's value if it is wanted.
    pub fn constant_values(
        &self,
        count: usize,
        heap: &mut Heap,
        setting: impl Fn(usize, &str) -> Result<Option<Value>>,
    ) -> Result<Vec<RuleItem>> {
        let mut items: Vec<RuleItem> = Vec::new();
        heap.steps = 0;
        for (index, constant) in self.constants[..count].iter().enumerate() {
            let is_table = (1..self.first_parameter()).contains(&index);
            let value = if is_table { None } else { setting(index, &constant.name)? };
            let item = match (value, &constant.blueprint) {
                (Some(Value::Integer(whole)), _) => Ok(RuleItem::Whole(whole)),
                (Some(Value::Flag(flag)), _) => Ok(RuleItem::flag(flag)),
                (Some(Value::Word(word)), _) => heap.word(&word),
                (Some(Value::Real(real)), blueprint) => {
                    // A default stays as exact as it was written, which its float may not be.
                    let default =
                        blueprint.value(&items, heap).ok().and_then(|item| heap.scalar(item));
                    heap.number(
                        default
                            .filter(|it| it.real() == real)
                            .unwrap_or_else(|| Scalar::meant_by(real)),
                    )
                }
                (_, Blueprint::Fixed(item)) => Ok(*item),
                _ => Ok(RuleItem::None),
            };
            items.push(item.map_err(|mishap| mishap.error)?);
        }
        Ok(items)
    }

    /// The value of `players` or of one of the file's parameters, where the user gives none.
    pub fn default_of(&self, name: &str, input: &dyn Input) -> Result<Option<Value>> {
        if name == PLAYERS.name {
            return Ok(Some(Value::Integer(self.usual_players())));
        }
        let Some(own) = self.parameters.iter().position(|spec| spec.name == name) else {
            return Ok(None);
        };
        let (spec, index) = (&self.parameters[own], self.first_parameter() + own);
        let blueprint = &self.constants[index].blueprint;
        let uses = blueprint.uses();
        if uses.is_empty() {
            return Ok(Some(spec.default.clone()));
        }
        let mut heap = self.heap.clone();
        let wanted = |index: usize, name: &str| {
            uses.contains(&index).then(|| input.settled_value(name)).transpose()
        };
        let constants = self.constant_values(index, &mut heap, wanted)?;
        value_of(blueprint.value(&constants, &mut heap)?, spec, &heap).map(Some)
    }
}
