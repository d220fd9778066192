//! One point of the grid, worked out on demand from its index.

use std::cell::RefCell;
use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use xxhash_rust::xxh3::xxh3_128;

use super::axis::{GridAxis, Item, Resolved};
use super::overrides::Override;
use super::{Case, Experiment, Variable};
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::source::{Place, Source};
use crate::base::stream::{below, stream};
use crate::base::words::listed;
use crate::formula::Operand;
use crate::games::params::Param;
use crate::games::value::{Settings, Value};
use crate::games::{Input, game_named};

#[derive(Clone, Debug)]
pub struct Point {
    pub case_name: Option<Arc<str>>,
    pub settings: Settings,
    /// In the order of [`Experiment::vars`].
    pub vars: Vec<f64>,
}

impl Point {
    /// The one job that these values make, and the warnings about them.
    pub fn alone(values: Vec<Override>) -> Result<(Self, Vec<String>)> {
        let experiment = Experiment::parse(Source::new("", ""), None, "", values)?;
        if let Some(axis) = experiment.cases[0].axes.iter().find(|axis| axis.count > 1) {
            return Err(Error::input(format!("one job takes one value of `{}`", axis.name))
                .hint("to compare several, use `boardsweep sweep` with `--set`")
                .at(&axis.key_place));
        }
        let point = experiment.resolver(0).point()?;
        experiment.check_games(&[point.settings.word(Param::Game)])?;
        Ok((point, experiment.override_warning().into_iter().collect()))
    }

    /// Equal for points that would make equal rows.
    pub fn fingerprint(&self) -> u128 {
        let mut text = format!("{:?}{:?}", self.case_name, self.vars);
        for param in Param::ALL {
            let _ = write!(text, "\0{}", self.settings.get(*param));
        }
        xxh3_128(text.as_bytes())
    }
}

impl Experiment {
    /// `None` if `where` drops it.
    pub fn point(&self, index: u32) -> Result<Option<Point>> {
        let resolver = self.resolver(index);
        let resolve = || match &self.condition {
            Some(condition) if !condition.formula.holds(&resolver.operands(condition)?)? => {
                Ok(None)
            }
            _ => resolver.point().map(Some),
        };
        resolve().map_err(|error| match resolver.swept_values() {
            values if values.is_empty() => error,
            values => error.with_context(&format!("where {values}")),
        })
    }

    /// Given the games of the points that are kept.
    pub fn check_games(&self, games: &[&str]) -> Result<()> {
        if let (Some(condition), []) = (&self.condition, games) {
            return Err(Error::input("`where` keeps no job").at(&condition.formula.place));
        }
        for axis in self.cases.iter().flat_map(|case| &case.axes) {
            if let Variable::Param(param) = axis.variable
                && !games.iter().any(|game| param.belongs_to(game))
            {
                return Err(Error::input(format!(
                    "the game {} has no parameter `{}`",
                    listed(games, "or"),
                    axis.name
                ))
                .hint(format!("it belongs to the game {}", listed(param.spec().games, "or")))
                .at(&axis.key_place));
            }
        }
        Ok(())
    }

    /// Covers the points that have been worked out so far.
    pub fn override_warning(&self) -> Option<String> {
        let bits = self.overridden.load(Ordering::Relaxed);
        let params = Param::ALL.iter().filter(|param| bits >> **param as usize & 1 == 1);
        let names: Vec<String> = params.map(|param| format!("`{}`", param.name())).collect();
        (!names.is_empty()).then(|| format!("a fixed board overrides {}", listed(&names, "and")))
    }

    fn resolver(&self, index: u32) -> Resolver<'_> {
        let case: &Case =
            &self.cases[self.cases.partition_point(|case| case.first_point <= index) - 1];
        let mut slots: Vec<Slot<'_>> = vec![Slot::default(); Param::ALL.len() + self.vars.len()];
        let mut rest = u64::from(index - case.first_point);
        for axis in case.axes.iter().rev() {
            slots[slot_of(axis.variable)].choice = Some((axis, rest % axis.count));
            rest /= axis.count;
        }
        Resolver { experiment: self, case, slots: RefCell::new(slots), open: RefCell::default() }
    }
}

fn slot_of(variable: Variable) -> usize {
    match variable {
        Variable::Param(param) => param as usize,
        Variable::Own(index) => Param::ALL.len() + index,
    }
}

#[derive(Clone, Default)]
struct Slot<'a> {
    /// The axis that gives this variable, and the index along it.
    choice: Option<(&'a GridAxis, u64)>,
    given: Option<Value>,
    settled: Option<Value>,
}

struct Resolver<'a> {
    experiment: &'a Experiment,
    case: &'a Case,
    slots: RefCell<Vec<Slot<'a>>>,
    /// The variables whose formulas are being worked out, to find cycles.
    open: RefCell<Vec<Variable>>,
}

impl<'a> Resolver<'a> {
    fn point(&self) -> Result<Point> {
        let var = |index: usize| match self.settled(Variable::Own(index))? {
            Value::Real(real) => Ok(real),
            _ => Ok(f64::NAN),
        };
        Ok(Point {
            case_name: self.case.name.clone(),
            settings: Settings::try_from_fn(|param| self.value(param))?,
            vars: (0..self.experiment.vars.len()).map(var).collect::<Result<_>>()?,
        })
    }

    fn choice(&self, variable: Variable) -> Option<(&'a GridAxis, u64)> {
        self.slots.borrow()[slot_of(variable)].choice
    }

    fn settled(&self, variable: Variable) -> Result<Value> {
        if let Some(value) = &self.slots.borrow()[slot_of(variable)].settled {
            return Ok(value.clone());
        }
        let value = match variable {
            Variable::Own(_) => self.own_value(variable)?.unwrap_or(Value::Null),
            Variable::Param(Param::Game) => self.given_or_default(Param::Game)?,
            Variable::Param(param) => match self.value(Param::Game)? {
                Value::Word(game) if param.belongs_to(game) => {
                    game_named(game).settle(param, self)?
                }
                _ => Value::Null,
            },
        };
        self.slots.borrow_mut()[slot_of(variable)].settled = Some(value.clone());
        Ok(value)
    }

    fn own_value(&self, variable: Variable) -> Result<Option<Value>> {
        let Slot { choice: Some((axis, index)), given, .. } =
            self.slots.borrow()[slot_of(variable)].clone()
        else {
            return Ok(None);
        };
        if given.is_some() {
            return Ok(given);
        }
        let (item, within, place) = axis.item(index);
        self.enter(variable).map_err(|error| error.at(place))?;
        let value = match item {
            Item::Fixed(value) => Ok(value.clone()),
            Item::Range(range) => axis.convert(range.get(within)),
            Item::Formula(resolved) => {
                self.number(resolved).and_then(|number| axis.convert(number))
            }
            Item::Draw(ends) => self.draw(axis, ends),
        };
        self.open.borrow_mut().pop();
        let value = Some(value.map_err(|error| error.at(place))?);
        self.slots.borrow_mut()[slot_of(variable)].given.clone_from(&value);
        Ok(value)
    }

    fn enter(&self, variable: Variable) -> Result<()> {
        let mut open = self.open.borrow_mut();
        if let Some(first) = open.iter().position(|earlier| *earlier == variable) {
            let names: Vec<&str> = open[first..]
                .iter()
                .chain([&variable])
                .map(|it| self.experiment.name_of(*it))
                .collect();
            return Err(Error::input(format!(
                "these values depend on each other in a cycle: {}",
                names.join(" → ")
            )));
        }
        open.push(variable);
        Ok(())
    }

    fn operands(&self, resolved: &Resolved) -> Result<Vec<Operand>> {
        let operand = |variable: &Variable| {
            Ok(match self.settled(*variable)? {
                Value::Null => Operand::Missing,
                Value::Integer(whole) => Operand::Number(whole as f64),
                Value::Real(real) => Operand::Number(real),
                Value::Flag(flag) => Operand::Flag(flag),
                other => Operand::Text(other.to_string()),
            })
        };
        resolved.variables.iter().map(operand).collect()
    }

    fn number(&self, resolved: &Resolved) -> Result<Number> {
        resolved.formula.number(&self.operands(resolved)?)
    }

    /// Depends on the seed, the variable's name and the two ends alone.
    fn draw(&self, axis: &GridAxis, ends: &[Resolved; 2]) -> Result<Value> {
        let end = |resolved: &Resolved| {
            let number = self.number(resolved)?;
            number.integer().ok_or_else(|| {
                Error::input(format!("an end of `random` must be a whole number, not {number}"))
                    .hint("use `round`, `floor` or `ceil`")
                    .at(&resolved.formula.place)
            })
        };
        let (low, high) = (end(&ends[0])?, end(&ends[1])?);
        if low > high {
            return Err(Error::input(format!("`random` cannot draw from {low} up to {high}")));
        }
        axis.convert(Number::Integer(low)).and(axis.convert(Number::Integer(high)))?;
        let seed = self.value(Param::Seed)?.integer().unwrap_or(0);
        let mut random =
            stream(&format!("draw {}", axis.name), &[seed as u64, low as u64, high as u64]);
        axis.convert(Number::Integer(low + below(&mut random, high.abs_diff(low) + 1) as i64))
    }

    /// The swept values that have been worked out, to say where in the grid an error is.
    fn swept_values(&self) -> String {
        let slots = self.slots.borrow();
        let describe = |axis: &Arc<GridAxis>| {
            let value = slots[slot_of(axis.variable)].given.as_ref().filter(|_| axis.count > 1)?;
            Some(format!("{} = {value}", axis.name))
        };
        self.case.axes.iter().filter_map(describe).collect::<Vec<_>>().join(", ")
    }
}

impl Input for Resolver<'_> {
    fn given(&self, param: Param) -> Result<Option<Value>> {
        self.own_value(Variable::Param(param))
    }

    fn value(&self, param: Param) -> Result<Value> {
        self.settled(Variable::Param(param))
    }

    fn place(&self, param: Param) -> Option<Place> {
        self.choice(Variable::Param(param)).map(|(axis, _)| axis.key_place.clone())
    }

    fn depends_on(&self, param: Param, other: Param) -> bool {
        let mut found: Vec<Variable> = vec![Variable::Param(param)];
        let mut next = 0;
        while let Some(&variable) = found.get(next) {
            let bounds: &[Resolved] =
                match self.choice(variable).map(|(axis, index)| axis.item(index).0) {
                    Some(Item::Formula(resolved)) => std::slice::from_ref(resolved),
                    Some(Item::Draw(ends)) => &ends[..],
                    _ => &[],
                };
            for used in bounds.iter().flat_map(|resolved| &resolved.variables) {
                if !found.contains(used) {
                    found.push(*used);
                }
            }
            next += 1;
        }
        found.contains(&Variable::Param(other))
    }

    fn overridden(&self, param: Param) {
        if self.choice(Variable::Param(param)).is_some() {
            self.experiment.overridden.fetch_or(1 << param as usize, Ordering::Relaxed);
        }
    }
}
