//! Works out the values at one point. Each is worked out when it is first needed, so formulas and
//! defaults may use each other in any order.

use std::cell::{OnceCell, RefCell};
use std::sync::atomic::Ordering;

use super::axis::{Draw, GridAxis, Item};
use super::scope::{ResolvedFormula, Variable};
use super::{Case, Experiment};
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::source::Place;
use crate::base::stream::{below, stream};
use crate::formula::Operand;
use crate::games;
use crate::model::game::{GameType, Input};
use crate::model::params::SEED;
use crate::param::catalog::{GAME, ParamId};
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::param::value::Value;

#[derive(Clone, Default)]
struct Slot<'a> {
    /// The axis that gives this variable, and the index along it.
    choice: Option<(&'a GridAxis, u64)>,
    given: Option<Value>,
    settled: Option<Value>,
}

pub struct Resolver<'a> {
    experiment: &'a Experiment,
    pub case: &'a Case,
    /// A slot for each parameter, and then one for each var.
    slots: RefCell<Vec<Slot<'a>>>,
    /// The variables whose formulas are being worked out, to find cycles.
    open: RefCell<Vec<Variable>>,
    /// Every other parameter asks for it, and threads would fight over its count of references.
    game: OnceCell<Value>,
}

impl<'a> Resolver<'a> {
    /// `seed_position` takes the place of the point's own position along the range of seeds.
    pub fn new(experiment: &'a Experiment, index: u32, seed_position: Option<u32>) -> Self {
        let (case, scope) = (experiment.case_at(index), &experiment.scope);
        let slots = vec![Slot::default(); scope.catalog.specs().len() + scope.vars.len()];
        let (open, game) = Default::default();
        let resolver = Self { experiment, case, slots: slots.into(), open, game };
        let mut rest = u64::from(index - case.first_point);
        for axis in case.axes.iter().rev() {
            let position = match seed_position {
                Some(position) if experiment.is_seed(axis) => position.into(),
                _ => rest % axis.count,
            };
            resolver.slot(axis.variable).choice = Some((axis, position));
            rest /= axis.count;
        }
        resolver
    }

    pub fn settings(&self) -> Result<Settings> {
        let catalog = &self.experiment.scope.catalog;
        let mut values: Vec<Value> = Vec::with_capacity(catalog.specs().len());
        for id in catalog.ids() {
            values.push(self.settled(Variable::Param(id))?);
        }
        Ok(Settings::new(catalog, values))
    }

    /// Whether any rule is drawn or computed from the seed. Call it before anything else.
    pub fn rules_use_seed(&self) -> Result<bool> {
        let catalog = &self.experiment.scope.catalog;
        for id in catalog.ids().filter(|id| catalog[*id].role != Role::Simulation) {
            self.settled(Variable::Param(id))?;
        }
        Ok(self.slot(self.param(SEED.name)).settled.is_some())
    }

    pub fn vars(&self) -> Result<Vec<f64>> {
        let mut vars: Vec<f64> = Vec::new();
        for index in 0..self.experiment.scope.vars.len() {
            match self.settled(Variable::Own(index))? {
                Value::Real(real) => vars.push(real),
                other => unreachable!("every var is given a number, not {other:?}"),
            }
        }
        Ok(vars)
    }

    pub fn operands(&self, resolved: &ResolvedFormula) -> Result<Vec<Operand>> {
        resolved.variables.iter().map(|variable| Ok(self.settled(*variable)?.operand())).collect()
    }

    /// Says where in the grid an error is, by the swept values that have been worked out.
    pub fn locate(&self, error: Error) -> Error {
        let mut values: Vec<String> = Vec::new();
        for axis in self.case.axes.iter().filter(|axis| axis.count > 1) {
            if let Some(value) = &self.slot(axis.variable).given {
                values.push(format!("{} = {value}", axis.name));
            }
        }
        if values.is_empty() {
            return error;
        }
        error.with_context(&format!("where {}", values.join(", ")))
    }

    fn slot(&self, variable: Variable) -> std::cell::RefMut<'_, Slot<'a>> {
        let index = match variable {
            Variable::Param(id) => id.0,
            Variable::Own(index) => self.experiment.scope.catalog.specs().len() + index,
        };
        std::cell::RefMut::map(self.slots.borrow_mut(), |slots| &mut slots[index])
    }

    fn param(&self, name: &str) -> Variable {
        Variable::Param(self.experiment.scope.catalog.id(name))
    }

    fn settled(&self, variable: Variable) -> Result<Value> {
        if let Some(value) = &self.slot(variable).settled {
            return Ok(value.clone());
        }
        let value = match variable {
            Variable::Own(_) => self.given(variable)?.unwrap_or(Value::Null),
            Variable::Param(id) => self.settle_param(id)?,
        };
        self.slot(variable).settled = Some(value.clone());
        Ok(value)
    }

    fn game(&self) -> Result<&dyn GameType> {
        if let Some(choice) = self.game.get() {
            return Ok(games::chosen_by(choice));
        }
        let choice = self.settled_value(GAME)?;
        Ok(games::chosen_by(self.game.get_or_init(|| choice)))
    }

    fn settle_param(&self, id: ParamId) -> Result<Value> {
        let catalog = &self.experiment.scope.catalog;
        if catalog[id].name == GAME {
            return self.given_or_default(&catalog[id]);
        }
        let game = self.game()?;
        if !catalog.belongs_to(id, game.name()) {
            return Ok(Value::Null);
        }
        let spec = catalog.spec_in(id, game.name());
        // An axis takes the values of every game that has its parameter.
        if catalog.owners(id).len() > 1
            && let Some(why) = self.given(Variable::Param(id))?.and_then(|it| spec.refusal(&it))
        {
            return Err(Error::input(why).maybe_at(self.place(&spec.name).as_ref()));
        }
        game.settle(spec, self)
    }

    fn given(&self, variable: Variable) -> Result<Option<Value>> {
        let Some((axis, index)) = self.slot(variable).choice else { return Ok(None) };
        if let Some(value) = &self.slot(variable).given {
            return Ok(Some(value.clone()));
        }
        let (item, within, place) = axis.item(index);
        self.enter(variable).map_err(|error| error.at(place))?;
        let value = match item {
            Item::Fixed(value) => Ok(value.clone()),
            Item::Range(range) => axis.convert(range.get(within)),
            Item::Formula(formula) => self.number(formula).and_then(|number| axis.convert(number)),
            Item::Draw(Draw::Whole, ends) => self.draw(axis, ends),
            Item::Draw(Draw::Real, ends) => self.draw_real(axis, ends),
        };
        self.open.borrow_mut().pop();
        let value = value.map_err(|error| error.at(place))?;
        self.slot(variable).given = Some(value.clone());
        Ok(Some(value))
    }

    fn enter(&self, variable: Variable) -> Result<()> {
        let mut open = self.open.borrow_mut();
        if let Some(first) = open.iter().position(|earlier| *earlier == variable) {
            let cycle = open[first..].iter().chain([&variable]);
            let names: Vec<&str> = cycle.map(|it| self.experiment.scope.name_of(*it)).collect();
            let names = names.join(" → ");
            return Err(Error::input(format!(
                "these values depend on each other in a cycle: {names}"
            )));
        }
        open.push(variable);
        Ok(())
    }

    fn number(&self, resolved: &ResolvedFormula) -> Result<Number> {
        resolved.formula.number(&self.operands(resolved)?)
    }

    /// A draw depends on the seed, the variable's name and the two ends alone.
    fn draw(&self, axis: &GridAxis, ends: &[ResolvedFormula; 2]) -> Result<Value> {
        let (low, high) = (self.end_of_draw(&ends[0])?, self.end_of_draw(&ends[1])?);
        if low > high {
            return Err(Error::input(format!("`random` cannot draw from {low} up to {high}")));
        }
        axis.convert(Number::Integer(low))?;
        axis.convert(Number::Integer(high))?;
        let seed = SEED.read(&self.settled_value(SEED.name)?);
        let mut random = stream(&format!("draw {}", axis.name), &[seed, low as u64, high as u64]);
        axis.convert(Number::Integer(low + below(&mut random, high.abs_diff(low) + 1) as i64))
    }

    fn draw_real(&self, axis: &GridAxis, ends: &[ResolvedFormula; 2]) -> Result<Value> {
        const STEPS: u64 = 1 << 53;
        let (low, high) = (self.number(&ends[0])?.real(), self.number(&ends[1])?.real());
        if low > high {
            return Err(Error::input(format!("`uniform` cannot draw from {low} up to {high}")));
        }
        let seed = SEED.read(&self.settled_value(SEED.name)?);
        let mut random = stream(&format!("uniform {}", axis.name), &[seed]);
        let share = below(&mut random, STEPS) as f64 / STEPS as f64;
        axis.convert(Number::Real((low * (1.0 - share) + high * share).clamp(low, high)))
    }

    fn end_of_draw(&self, end: &ResolvedFormula) -> Result<i64> {
        let number = self.number(end)?;
        number.integer().ok_or_else(|| {
            Error::input(format!("an end of `random` must be a whole number, not {number}"))
                .hint("use `round`, `floor` or `ceil`")
                .at(&end.formula.place)
        })
    }
}

impl Input for Resolver<'_> {
    fn given_value(&self, name: &str) -> Result<Option<Value>> {
        self.given(self.param(name))
    }

    fn settled_value(&self, name: &str) -> Result<Value> {
        self.settled(self.param(name))
    }

    fn place(&self, name: &str) -> Option<Place> {
        let (axis, _) = self.slot(self.param(name)).choice?;
        Some(axis.key_place.clone())
    }

    fn depends_on(&self, name: &str, other: &str) -> bool {
        let mut found: Vec<Variable> = vec![self.param(name)];
        let mut next: usize = 0;
        while let Some(&variable) = found.get(next) {
            next += 1;
            let Some((axis, index)) = self.slot(variable).choice else { continue };
            for used in axis.item(index).0.formulas().iter().flat_map(|it| &it.variables) {
                if !found.contains(used) {
                    found.push(*used);
                }
            }
        }
        found.contains(&self.param(other))
    }

    fn overridden(&self, name: &str) {
        if self.place(name).is_some() {
            let id = self.experiment.scope.catalog.id(name);
            self.experiment.overridden[id.0].store(true, Ordering::Relaxed);
        }
    }
}
