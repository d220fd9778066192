//! Parses the keys that control an experiment's result tables. Changing them never repeats a
//! simulation.

use strum::{EnumString, VariantArray, VariantNames};

use super::names::{check_count_limit, check_keys_are_names};
use crate::base::error::Result;
use crate::base::source::SourceSpan;
use crate::base::text::suggest;
use crate::expr::{Formula, is_identifier_char, snap_to_half};
use crate::input::node::{Entry, Node, NodeValue};
use crate::input::number::Number;
use crate::model::game::OnDemand;
use crate::model::threshold::Threshold;

const MAX_MINUTES: f64 = 1e6;

/// What `lengths.parquet` holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Lengths {
    #[default]
    Seen,
    All,
    None,
}

/// Optional exact statistics, which only some experiments request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExtraOutputs {
    /// The numbers of rounds at which to evaluate the survival function.
    pub thresholds: Vec<u64>,
    /// Whether the probability of every length is needed, for `lengths = "all"`.
    pub full_pmf: bool,
    pub on_demand: Vec<OnDemand>,
}

impl ExtraOutputs {
    pub fn covers(&self, wanted: &Self) -> bool {
        (self.full_pmf || !wanted.full_pmf)
            && wanted.thresholds.iter().all(|rounds| self.thresholds.contains(rounds))
            && wanted.on_demand.iter().all(|column| self.on_demand.contains(column))
    }

    pub fn merge(&mut self, other: &Self) {
        self.full_pmf |= other.full_pmf;
        add_missing(&mut self.thresholds, &other.thresholds);
        add_missing(&mut self.on_demand, &other.on_demand);
    }
}

fn add_missing<T: Copy + PartialEq>(items: &mut Vec<T>, others: &[T]) {
    for item in others {
        if !items.contains(item) {
            items.push(*item);
        }
    }
}

/// Whether any string within `node` contains the identifier.
fn mentions(node: &Node, identifier: &str) -> bool {
    match &node.data {
        NodeValue::Text(text) => text
            .split(|c: char| !is_identifier_char(c))
            .any(|word| word.eq_ignore_ascii_case(identifier)),
        NodeValue::List(items) => items.iter().any(|item| mentions(item, identifier)),
        NodeValue::Table(entries) => entries.iter().any(|entry| mentions(&entry.value, identifier)),
        _ => false,
    }
}

/// One entry of `[columns]`.
#[derive(Clone, Debug)]
pub struct CustomColumn {
    pub name: String,
    pub span: SourceSpan,
    pub formula: Formula,
}

#[derive(Clone, Debug, Default)]
pub struct Outputs {
    pub over: Vec<Threshold>,
    pub lengths: Lengths,
    pub minutes_per_turn: Option<f64>,
    /// The name of the case that every row's length is divided by.
    pub relative_to: Option<String>,
    pub columns: Vec<CustomColumn>,
    /// The columns that a plot, a law or a formula in `[columns]` names.
    pub on_demand: Vec<OnDemand>,
}

impl Outputs {
    /// Reads the output keys from an experiment's top-level entries.
    pub fn read(top: &[Entry], case_names: &[&str]) -> Result<Self> {
        let mut outputs = Self::default();
        let mut over: &[Node] = &[];
        for entry in top {
            let value = &entry.value;
            match entry.name().as_str() {
                "over" => over = value.items(),
                "lengths" => outputs.lengths = value.variant("`lengths`")?,
                "minutes_per_turn" => {
                    outputs.minutes_per_turn = Some(read_minutes_per_turn(value)?)
                }
                "relative_to" => outputs.relative_to = Some(read_case_name(value, case_names)?),
                "columns" => outputs.columns = read_custom_columns(value)?,
                _ => {}
            }
        }
        outputs.read_over(over)?;
        let users = || {
            top.iter().filter(|entry| {
                ["plot", super::law::KEY, "columns"].contains(&entry.name().as_str())
            })
        };
        let is_named =
            |column: &OnDemand| users().any(|entry| mentions(&entry.value, column.into()));
        outputs.on_demand = OnDemand::VARIANTS.iter().copied().filter(is_named).collect();
        Ok(outputs)
    }

    /// Must be called after `minutes_per_turn` is set.
    pub fn read_over(&mut self, items: &[Node]) -> Result<()> {
        for node in check_count_limit(items, "values of `over`")? {
            let threshold = read_threshold(node)?;
            if matches!(threshold, Threshold::Minutes(_)) && self.minutes_per_turn.is_none() {
                return Err(node.error("a length in minutes needs the time that a turn takes").hint(
                    "add `minutes_per_turn = 0.25`, or on the command line `--minutes-per-turn 0.25`",
                ));
            }
            if !self.over.contains(&threshold) {
                self.over.push(threshold);
            }
        }
        Ok(())
    }

    /// The number of complete rounds within a threshold, if every player moves in each round.
    pub fn rounds(&self, threshold: Threshold, players: usize) -> u64 {
        match (threshold, self.minutes_per_turn) {
            (Threshold::Rounds(rounds), _) => rounds,
            (Threshold::Minutes(minutes), Some(per_turn)) => {
                snap_to_half(minutes / (per_turn * players as f64)).floor() as u64
            }
            (Threshold::Minutes(_), None) => {
                unreachable!("`read_over` requires `minutes_per_turn`")
            }
        }
    }

    /// The optional exact statistics that these outputs need from a job.
    pub fn extras(&self, players: usize) -> ExtraOutputs {
        let over = self.over.iter().map(|threshold| self.rounds(*threshold, players)).collect();
        ExtraOutputs {
            thresholds: over,
            full_pmf: self.lengths == Lengths::All,
            on_demand: self.on_demand.clone(),
        }
    }
}

fn read_threshold(node: &Node) -> Result<Threshold> {
    if let NodeValue::Text(text) = &node.data
        && node.number().is_none()
    {
        let text = text.trim().to_lowercase();
        let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let minutes_in_unit = match unit {
            "min" | "mins" | "minute" | "minutes" => Some(1.0),
            "h" | "hour" | "hours" => Some(60.0),
            _ => None,
        };
        if let (Some(number), Some(scale)) = (Number::parse(number), minutes_in_unit) {
            let minutes = snap_to_half(number.to_f64() * scale);
            if minutes > 0.0 && minutes <= MAX_MINUTES {
                return Ok(Threshold::Minutes(minutes));
            }
        }
        return Err(
            node.type_error("`over`", "an integer number of rounds, or minutes such as \"20 min\"")
        );
    }
    let rounds = u64::try_from(node.integer("`over`")?);
    rounds.map(Threshold::Rounds).map_err(|_| node.type_error("`over`", "0 or more"))
}

fn read_minutes_per_turn(node: &Node) -> Result<f64> {
    match node.number().map(Number::to_f64) {
        Some(minutes) if minutes > 0.0 && minutes <= MAX_MINUTES => Ok(minutes),
        _ => {
            Err(node
                .type_error("`minutes_per_turn`", "one number above 0, with no unit, such as 0.25"))
        }
    }
}

fn read_case_name(node: &Node, case_names: &[&str]) -> Result<String> {
    let input = node.text("`relative_to`")?;
    let is_alike = |name: &&&str| name.trim().to_lowercase() == input.trim().to_lowercase();
    let found = case_names.iter().find(|name| **name == input).or(case_names.iter().find(is_alike));
    let hint = match found {
        Some(name) if case_names.iter().filter(|other| *other == name).count() == 1 => {
            return Ok((*name).to_owned());
        }
        Some(_) => "several cases have that name: give each its own".to_owned(),
        None if case_names.is_empty() => "add a `[[case]]` with that `name`".to_owned(),
        None => suggest(input, case_names),
    };
    Err(node.error(format!("`relative_to` must name one case, not {}", node.describe())).hint(hint))
}

fn read_custom_columns(table: &Node) -> Result<Vec<CustomColumn>> {
    let entries = table.entries("`columns`")?;
    check_keys_are_names(entries, "column")?;
    let mut columns: Vec<CustomColumn> = Vec::new();
    for entry in entries {
        let text = entry.value.text(&format!("the formula of `{}`", entry.name()))?;
        let formula = Formula::parse(text, &entry.value.span)?;
        columns.push(CustomColumn { name: entry.name(), span: entry.key_span.clone(), formula });
    }
    Ok(columns)
}
