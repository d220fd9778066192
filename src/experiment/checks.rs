//! Check values: held-out values of a variable, which are measured only to test the laws.

use std::sync::Arc;

use super::axis::{AxisItem, GridAxis};
use super::outputs::CustomColumn;
use super::overrides::Override;
use super::plot::{ColumnExpr, PlotKind};
use super::precision::Precision;
use super::presentation::Presentation;
use super::scope::Scope;
use super::{Case, Experiment};
use crate::base::error::Result;
use crate::base::text::suggest;
use crate::columns::{ColumnId, Stat};
use crate::expr::Formula;
use crate::input::node::{Node, NodeValue, normalize_key};
use crate::input::number::Number;
use crate::input::range::Range;
use crate::param::spec::{Role, ValueKind};

pub const KEY: &str = "check";

/// The relative precision of a check cell's median, if the seeds have a precision.
pub const PRECISION: f64 = 0.1;

const MAX_VALUES: u64 = 100;

/// What the laws and the plots need to know at a check value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckDetail {
    Mean,
    ExactColumns,
    Simulation,
}

/// Whether a node is `{ check = … }`, which gives a list its check values.
pub fn is_check_only_table(node: &Node) -> bool {
    matches!(&node.data, NodeValue::Table(entries) if entries.iter().all(|it| it.name() == KEY) && !entries.is_empty())
}

/// Reads the check values of an axis: numbers and ranges, all above the axis's own values.
pub fn read(axis: &GridAxis, scope: &Scope, values: &Node) -> Result<Vec<Number>> {
    let name = &axis.name;
    let can_be_checked = scope.spec(axis.variable).is_none_or(|spec| {
        matches!(spec.kind, ValueKind::Integer(_) | ValueKind::Real | ValueKind::Die)
            && !matches!(spec.role, Role::Simulation | Role::Budget)
    });
    let Some(largest) = axis.largest().filter(|_| can_be_checked && axis.count > 1) else {
        return Err(values
            .error(format!("`{name}` cannot have check values"))
            .hint("check values need a rule or a var that is swept over plain numbers, as in size = { from = 3, to = 25, check = [50, 100] }"));
    };
    let mut numbers: Vec<Number> = Vec::new();
    for node in values.items() {
        for number in numbers_of(node)? {
            axis.convert(number).map_err(|error| error.at(&node.span))?;
            if number.to_f64() <= largest.to_f64() {
                return Err(node
                    .error(format!(
                        "the check value {number} must be above the largest `{name}`, {largest}"
                    ))
                    .hint("a law is tested beyond the values that it was fitted to"));
            }
            numbers.push(number);
        }
    }
    numbers.sort_by(|a, b| a.to_f64().total_cmp(&b.to_f64()));
    numbers.dedup();
    if numbers.len() as u64 > MAX_VALUES {
        return Err(values.error(format!("there are more than {MAX_VALUES} check values")));
    }
    Ok(numbers)
}

/// Expands a number or a range. A range is truncated just past the limit, which the caller reports.
fn numbers_of(node: &Node) -> Result<Vec<Number>> {
    let range = match (&node.data, node.number()) {
        (_, Some(number)) => return Ok(vec![number]),
        (NodeValue::Text(text), _) => Range::from_text(text, node),
        (NodeValue::Table(entries), _) => Some(Range::from_table(entries, node)),
        _ => None,
    };
    let range = range.ok_or_else(|| node.type_error("a check value", "a number"))??;
    Ok((0..range.count.min(MAX_VALUES + 1)).map(|index| range.get(index)).collect())
}

impl Experiment {
    /// Applies `--check 50,100` or `--check goal=50,100`, replacing that variable's check values.
    pub fn set_checks(&mut self, argument: &str) -> Result<()> {
        let (name, values) = argument.split_once('=').unwrap_or(("", argument));
        let Override(entry) = Override::list(name, "--check", values)?;
        let swept: Vec<&Arc<GridAxis>> = self.axes().filter(|axis| axis.count > 1).collect();
        let variable = if name.is_empty() {
            let is_size = |axis: &&&Arc<GridAxis>| {
                self.scope.spec(axis.variable).is_some_and(|it| it.extent.is_some())
            };
            swept.iter().find(is_size).map(|axis| axis.variable).ok_or_else(|| {
                entry
                    .error("`--check` needs a swept `size` or `squares`")
                    .hint("name any other variable, as in `--check goal=50,100`")
            })?
        } else {
            let named = self.scope.find(&entry.name());
            named.filter(|named| swept.iter().any(|axis| axis.variable == *named)).ok_or_else(
                || {
                    let error =
                        entry.error(format!("`{name}` is not swept, so it cannot be checked"));
                    let names: Vec<&str> = swept.iter().map(|axis| axis.name.as_str()).collect();
                    if names.is_empty() { error } else { error.hint(suggest(name, &names)) }
                },
            )?
        };
        let mut numbers: Vec<Number> = Vec::new();
        for axis in swept.iter().filter(|axis| axis.variable == variable) {
            numbers = read(axis, &self.scope, &entry.value)?;
        }
        self.check_flag = Some((variable, numbers));
        self.add_check_cases()
    }

    pub fn checks_of<'a>(&'a self, axis: &'a GridAxis) -> &'a [Number] {
        match &self.check_flag {
            Some((variable, numbers)) if *variable == axis.variable && axis.count > 1 => numbers,
            _ => &axis.checks,
        }
    }

    /// For each case and each of its axes that has check values, adds a copy of the case with those
    /// values on that axis. Their points follow the grid's.
    pub(super) fn add_check_cases(&mut self) -> Result<()> {
        let mut added: Vec<Case> = Vec::new();
        for case in &self.cases {
            for (slot, axis) in case.axes.iter().enumerate() {
                let mut checked = axis.without_values();
                for number in self.checks_of(axis) {
                    checked.push(AxisItem::Fixed(axis.convert(*number)?), &axis.key_span);
                }
                if checked.count > 0 {
                    let mut axes = case.axes.clone();
                    axes[slot] = Arc::new(checked);
                    added.push(Case::new(case.name.clone(), axes));
                }
            }
        }
        self.points = Case::assign_point_indices(&mut added, self.grid_points)?;
        self.check_cases = added;
        Ok(())
    }

    pub fn is_check(&self, point: u32) -> bool {
        point >= self.grid_points
    }

    /// Whether a point is at a check value, and no law can depend on a simulated column.
    pub fn is_exact_only(&self, point: u32) -> bool {
        self.is_check(point) && self.check_detail != CheckDetail::Simulation
    }

    /// Whether only the median of a point's mean over the seeds matters, to within [`PRECISION`].
    pub(super) fn needs_only_rough_mean(&self, point: u32) -> bool {
        self.is_check(point)
            && self.check_detail == CheckDetail::Mean
            && self.adaptive_range_at(point).is_some()
    }

    /// The precision that a point's cell must reach, given that of its range of seeds.
    pub(super) fn precision_at(&self, point: u32, base: Precision) -> Precision {
        if self.is_check(point) { Precision { relative_error: PRECISION, ..base } } else { base }
    }
}

impl CheckDetail {
    pub(super) fn needed_by(presentation: &Presentation, columns: &[CustomColumn]) -> Self {
        let Presentation { laws, plots, .. } = presentation;
        let law_names = || {
            let ys = laws.iter().flat_map(|law| names_in_expr(law.y.as_ref()));
            ys.chain(laws.iter().flat_map(|law| &law.formula).flat_map(names_in))
        };
        // A law may use a simulated column through a custom column.
        let column_names = columns.iter().flat_map(|column| names_in(&column.formula));
        let is_simulated =
            |name: String| ColumnId::built_in(&name).is_some_and(|it| it.is_simulated());
        if !laws.is_empty() && law_names().chain(column_names).any(is_simulated) {
            return Self::Simulation;
        }
        let scaling_plots = plots.iter().filter(|plot| plot.kind == PlotKind::Scaling);
        let plot_names = scaling_plots.flat_map(|plot| names_in_expr(plot.y.as_ref()));
        let is_other_result = |name: String| {
            ColumnId::built_in(&name).is_some_and(|id| id != ColumnId::Stat(Stat::Mean))
                || columns.iter().any(|column| column.name == name)
        };
        if law_names().chain(plot_names).any(is_other_result) {
            Self::ExactColumns
        } else {
            Self::Mean
        }
    }
}

fn names_in(formula: &Formula) -> Vec<String> {
    formula.names.iter().map(|(name, _)| normalize_key(name)).collect()
}

/// An invalid expression has no names. It is reported when it is validated against the columns.
fn names_in_expr(expr: Option<&ColumnExpr>) -> Vec<String> {
    let formula = expr.and_then(|expr| Formula::parse(&expr.text, &expr.span).ok());
    formula.as_ref().map_or(Vec::new(), names_in)
}
