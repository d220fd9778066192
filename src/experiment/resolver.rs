//! Computes the variables' values at one point of the grid. Evaluation is lazy and memoised, so
//! formulas and defaults may refer to each other in any order. A parameter that reads no varying
//! axis is a constant of its case, and is evaluated only once.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::atomic::Ordering;

use super::axis::{AxisItem, Draw, GridAxis};
use super::scope::{ResolvedFormula, Variable};
use super::{Case, Experiment};
use crate::base::error::{Error, Result};
use crate::base::random::{seeded_stream, uniform_below};
use crate::base::source::SourceSpan;
use crate::expr::Operand;
use crate::games;
use crate::input::number::Number;
use crate::model::game::{GameType, ParamInput};
use crate::model::params::SEED;
use crate::param::catalog::{Catalog, ParamId};
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::param::value::Value;

#[derive(Default)]
struct Slot<'a> {
    /// This variable's axis, and the index along it.
    choice: Option<(&'a GridAxis, u64)>,
    given: Option<Value>,
    resolved: Option<Value>,
    /// Whether computing `given` or `resolved` read an axis that varies.
    varies: bool,
}

pub struct Resolver<'a> {
    experiment: &'a Experiment,
    pub case: &'a Case,
    /// A slot for each parameter, and then one for each var.
    slots: RefCell<Vec<Slot<'a>>>,
    /// The stack of variables being evaluated, for cycle detection.
    in_progress: RefCell<Vec<Variable>>,
    /// Cached because every parameter needs it, and threads would contend on its reference count.
    game: OnceCell<Value>,
    /// Whether the value that is being computed has read an axis that varies.
    has_varied: Cell<bool>,
}

impl<'a> Resolver<'a> {
    /// `seed_position` overrides the point's position along the range of seeds.
    pub fn new(experiment: &'a Experiment, index: u32, seed_position: Option<u32>) -> Self {
        let (case, scope) = (experiment.case_at(index), &experiment.scope);
        let count = scope.catalog.specs().len() + scope.vars.len();
        let slots: Vec<Slot<'a>> = (0..count).map(|_| Slot::default()).collect();
        let (in_progress, game, has_varied) = Default::default();
        let resolver =
            Self { experiment, case, slots: slots.into(), in_progress, game, has_varied };
        // The index is a mixed-radix number with one digit per axis, the last axis least
        // significant.
        let mut rest = u64::from(index - case.first_point);
        for axis in case.axes.iter().rev() {
            let position = match seed_position {
                Some(position) if experiment.is_seed(axis) => position.into(),
                _ => rest % axis.count,
            };
            // A single seed varies too, because a precision can add more.
            let varies = axis.count > 1 || experiment.is_seed(axis);
            *resolver.slot(axis.variable) =
                Slot { choice: Some((axis, position)), varies, ..Slot::default() };
            rest /= axis.count;
        }
        resolver
    }

    pub fn settings(&self) -> Result<Settings> {
        let catalog = &self.experiment.scope.catalog;
        let constants = self.case.constants.get().map_or(&[][..], |all| all);
        // Copying the constants in one loop is much faster than resolving each of them.
        let mut values: Vec<Value> =
            constants.iter().map(|it| it.as_ref().unwrap_or(&Value::Null).clone()).collect();
        values.resize(catalog.specs().len(), Value::Null);
        for id in catalog.ids().filter(|id| constants.get(id.0).is_none_or(Option::is_none)) {
            values[id.0] = self.resolve_slot(Variable::Param(id))?;
        }
        self.case.constants.get_or_init(|| {
            let is_constant = |id: ParamId| !self.slot(Variable::Param(id)).varies;
            catalog.ids().map(|id| is_constant(id).then(|| values[id.0].clone())).collect()
        });
        Ok(Settings::new(catalog, values))
    }

    /// Whether any rule is drawn or computed from the seed. Must be called on a fresh resolver.
    pub fn rules_use_seed(&self) -> Result<bool> {
        let catalog = &self.experiment.scope.catalog;
        for id in catalog.ids().filter(|id| catalog[*id].role != Role::Simulation) {
            self.resolve(Variable::Param(id))?;
        }
        Ok(self.slot(self.param(SEED.name)).resolved.is_some())
    }

    pub fn vars(&self) -> Result<Vec<f64>> {
        let mut vars: Vec<f64> = Vec::new();
        for index in 0..self.experiment.scope.vars.len() {
            match self.resolve(Variable::Var(index))? {
                Value::Real(real) => vars.push(real),
                other => unreachable!("every var is given a number, not {other:?}"),
            }
        }
        Ok(vars)
    }

    pub fn operands(&self, resolved: &ResolvedFormula) -> Result<Vec<Operand>> {
        resolved.variables.iter().map(|variable| Ok(self.resolve(*variable)?.operand())).collect()
    }

    /// Adds the swept values evaluated so far to an error, to locate it in the grid.
    pub fn add_point_context(&self, error: Error) -> Error {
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
            Variable::Var(index) => self.experiment.scope.catalog.specs().len() + index,
        };
        std::cell::RefMut::map(self.slots.borrow_mut(), |slots| &mut slots[index])
    }

    fn param(&self, name: &str) -> Variable {
        Variable::Param(self.experiment.scope.catalog.id(name))
    }

    #[inline]
    fn resolve(&self, variable: Variable) -> Result<Value> {
        if let Variable::Param(id) = variable
            && let Some(constant) = self.case.constants.get().and_then(|all| all[id.0].as_ref())
        {
            return Ok(constant.clone());
        }
        self.resolve_slot(variable)
    }

    fn resolve_slot(&self, variable: Variable) -> Result<Value> {
        self.track(variable, || {
            if let Some(value) = &self.slot(variable).resolved {
                return Ok(value.clone());
            }
            let value = match variable {
                Variable::Var(_) => self.given(variable)?.unwrap_or(Value::Null),
                Variable::Param(id) => self.resolve_param(id)?,
            };
            self.slot(variable).resolved = Some(value.clone());
            Ok(value)
        })
    }

    /// Runs `read`, which evaluates or looks up a variable. If it reads anything that varies, then
    /// so does that variable, and so does whatever is reading it.
    fn track<T>(&self, variable: Variable, read: impl FnOnce() -> T) -> T {
        let outer = self.has_varied.replace(false);
        let result = read();
        let mut slot = self.slot(variable);
        slot.varies |= self.has_varied.get();
        self.has_varied.set(outer || slot.varies);
        result
    }

    fn game(&self) -> Result<&dyn GameType> {
        if let Some(choice) = self.game.get() {
            self.track(Variable::Param(Catalog::GAME_ID), || ());
            return Ok(games::from_value(choice));
        }
        let choice = self.resolve(Variable::Param(Catalog::GAME_ID))?;
        Ok(games::from_value(self.game.get_or_init(|| choice)))
    }

    fn resolve_param(&self, id: ParamId) -> Result<Value> {
        let catalog = &self.experiment.scope.catalog;
        if id == Catalog::GAME_ID {
            return self.given_or_default(&catalog[id]);
        }
        let game = self.game()?;
        if !catalog.belongs_to(id, game.name()) {
            return Ok(Value::Null);
        }
        let spec = catalog.spec_in(id, game.name());
        // An axis accepts values valid in any game with this parameter, so validate for this game.
        if catalog.owners(id).len() > 1
            && let Some(reason) =
                self.given(Variable::Param(id))?.and_then(|it| spec.validation_error(&it))
        {
            return Err(Error::input(reason).maybe_at(self.span(&spec.name)));
        }
        game.resolve(spec, self)
    }

    fn given(&self, variable: Variable) -> Result<Option<Value>> {
        self.track(variable, || self.evaluate_axis(variable))
    }

    fn evaluate_axis(&self, variable: Variable) -> Result<Option<Value>> {
        let Some((axis, index)) = self.slot(variable).choice else { return Ok(None) };
        if let Some(value) = &self.slot(variable).given {
            return Ok(Some(value.clone()));
        }
        let (item, offset, span) = axis.item(index);
        self.enter(variable).map_err(|error| error.at(span))?;
        let value = match item {
            AxisItem::Fixed(value) => Ok(value.clone()),
            AxisItem::Range(range) => axis.convert(range.get(offset)),
            AxisItem::Formula(formula) => {
                self.number(formula).and_then(|number| axis.convert(number))
            }
            AxisItem::Draw(Draw::Int, bounds) => self.draw_int(axis, bounds),
            AxisItem::Draw(Draw::Real, bounds) => self.draw_real(axis, bounds),
        };
        self.in_progress.borrow_mut().pop();
        let value = value.map_err(|error| error.at(span))?;
        self.slot(variable).given = Some(value.clone());
        Ok(Some(value))
    }

    fn enter(&self, variable: Variable) -> Result<()> {
        let mut in_progress = self.in_progress.borrow_mut();
        if let Some(first) = in_progress.iter().position(|earlier| *earlier == variable) {
            let cycle = in_progress[first..].iter().chain([&variable]);
            let names: Vec<&str> = cycle.map(|it| self.experiment.scope.name_of(*it)).collect();
            let names = names.join(" → ");
            return Err(Error::input(format!(
                "these values depend on each other in a cycle: {names}"
            )));
        }
        in_progress.push(variable);
        Ok(())
    }

    fn number(&self, resolved: &ResolvedFormula) -> Result<Number> {
        resolved.formula.evaluate_number(&self.operands(resolved)?)
    }

    /// The draw depends only on the seed, the variable's name and the two bounds.
    fn draw_int(&self, axis: &GridAxis, bounds: &[ResolvedFormula; 2]) -> Result<Value> {
        let (low, high) = (self.integer_bound(&bounds[0])?, self.integer_bound(&bounds[1])?);
        if low > high {
            return Err(Error::input(format!("`random` cannot draw from {low} up to {high}")));
        }
        axis.convert(Number::Integer(low))?;
        axis.convert(Number::Integer(high))?;
        let seed = SEED.read(&self.resolved_value(SEED.name)?);
        let mut rng =
            seeded_stream(&["draw ", &axis.name].concat(), &[seed, low as u64, high as u64]);
        axis.convert(Number::Integer(low + uniform_below(&mut rng, high.abs_diff(low) + 1) as i64))
    }

    fn draw_real(&self, axis: &GridAxis, bounds: &[ResolvedFormula; 2]) -> Result<Value> {
        const STEPS: u64 = 1 << 53;
        let (low, high) = (self.number(&bounds[0])?.to_f64(), self.number(&bounds[1])?.to_f64());
        if low > high {
            return Err(Error::input(format!("`uniform` cannot draw from {low} up to {high}")));
        }
        let seed = SEED.read(&self.resolved_value(SEED.name)?);
        let mut rng = seeded_stream(&format!("uniform {}", axis.name), &[seed]);
        let fraction = uniform_below(&mut rng, STEPS) as f64 / STEPS as f64;
        axis.convert(Number::Real((low * (1.0 - fraction) + high * fraction).clamp(low, high)))
    }

    fn integer_bound(&self, bound: &ResolvedFormula) -> Result<i64> {
        let number = self.number(bound)?;
        number.as_integer().ok_or_else(|| {
            Error::input(format!("a bound of `random` must be an integer, not {number}"))
                .hint("use `round`, `floor` or `ceil`")
                .at(&bound.formula.span)
        })
    }
}

impl ParamInput for Resolver<'_> {
    fn given_value(&self, name: &str) -> Result<Option<Value>> {
        self.given(self.param(name))
    }

    fn resolved_value(&self, name: &str) -> Result<Value> {
        self.resolve(self.param(name))
    }

    fn span(&self, name: &str) -> Option<&SourceSpan> {
        let (axis, _) = self.slot(self.param(name)).choice?;
        Some(&axis.key_span)
    }

    fn depends_on(&self, name: &str, other: &str) -> bool {
        let mut found: Vec<Variable> = vec![self.param(name)];
        let mut next: usize = 0;
        while let Some(&variable) = found.get(next) {
            next += 1;
            let choice = self.track(variable, || self.slot(variable).choice);
            let Some((axis, index)) = choice else { continue };
            for used in axis.item(index).0.formulas().iter().flat_map(|it| &it.variables) {
                if !found.contains(used) {
                    found.push(*used);
                }
            }
        }
        found.contains(&self.param(other))
    }

    fn mark_overridden(&self, name: &str) {
        if self.span(name).is_some() {
            let id = self.experiment.scope.catalog.id(name);
            self.experiment.overridden[id.0].store(true, Ordering::Relaxed);
        }
    }
}
