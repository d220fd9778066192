//! One point of the grid: the values of all parameters and vars, computed on demand from its index.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use xxhash_rust::xxh3::xxh3_128;

use super::Experiment;
use super::overrides::Override;
use super::resolver::Resolver;
use super::scope::{Scope, Variable};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::join_list;
use crate::games;
use crate::model::params::GAMES;
use crate::param::settings::Settings;
use crate::param::value::Value;

/// How a row differs from its point in the grid.
#[derive(Clone, Copy, Debug, Default)]
pub struct PointVariant {
    /// For a seed added beyond the end of its range, the zero-based position along that range.
    pub added_seed: Option<u32>,
    /// Whether the row skips the simulation.
    pub is_exact_only: bool,
}

#[derive(Clone, Debug)]
pub struct Point {
    pub case_name: Option<Arc<str>>,
    pub settings: Settings,
    /// The values of the user's own vars, in the order of the experiment's scope.
    pub vars: Vec<f64>,
    /// Whether an approximate mean is the only result that is needed.
    pub needs_only_mean: bool,
}

/// A point that is not part of a grid.
pub struct StandalonePoint {
    pub point: Point,
    pub warnings: Vec<String>,
    /// The canonical paths of the files that its values name.
    pub inputs: Vec<PathBuf>,
}

impl Point {
    /// The single point that these values define.
    pub fn standalone(values: Vec<Override>) -> Result<StandalonePoint> {
        Self::standalone_with(values, &[])
    }

    /// Like [`Self::standalone`], but a value may name one of `files` instead of a path.
    pub fn standalone_with(
        values: Vec<Override>,
        files: &[Arc<Source>],
    ) -> Result<StandalonePoint> {
        let experiment = Experiment::parse(Source::new("", ""), None, "", values, files)?;
        if let Some(axis) = experiment.axes().find(|axis| axis.count > 1) {
            return Err(Error::input(format!("one job takes one value of `{}`", axis.name))
                .hint("to compare several, use `boardsweep sweep` with `--set`")
                .at(&axis.key_span));
        }
        let point = Self::from_resolver(&Resolver::new(&experiment, 0, None))?;
        experiment.check_params_belong_to(&[point.settings.game().to_owned()])?;
        let inputs = experiment.attachments.by_real_path.keys().cloned().collect();
        Ok(StandalonePoint { point, warnings: experiment.all_warnings(), inputs })
    }

    fn from_resolver(resolver: &Resolver<'_>) -> Result<Self> {
        Ok(Self {
            case_name: resolver.case.name.clone(),
            settings: resolver.settings()?,
            vars: resolver.vars()?,
            needs_only_mean: false,
        })
    }

    pub fn value(&self, scope: &Scope, variable: Variable) -> Value {
        match variable {
            Variable::Param(_) => self.settings.value(scope.name_of(variable)).clone(),
            Variable::Var(index) => Value::Real(self.vars[index]),
        }
    }

    /// A hash that is equal for points that would produce equal rows.
    pub fn fingerprint(&self) -> u128 {
        let mut text = format!("{:?}{:?}", self.case_name, self.vars);
        for (_, value) in self.settings.iter() {
            let _ = write!(text, "\0{value}");
        }
        xxh3_128(text.as_bytes())
    }
}

impl Experiment {
    /// The given variant of the point at `index`. `None` if `where` excludes it.
    pub fn point(&self, index: u32, variant: PointVariant) -> Result<Option<Point>> {
        let resolver = Resolver::new(self, index, variant.added_seed);
        let mut point =
            self.point_if_kept(&resolver).map_err(|error| resolver.add_point_context(error))?;
        if let Some(point) = point.as_mut().filter(|_| variant.is_exact_only) {
            point.settings.set(GAMES.name, Value::Integer(0));
            point.needs_only_mean = self.needs_only_rough_mean(index)
                && games::from_settings(&point.settings).depends_on_seed(&point.settings);
        }
        Ok(point)
    }

    fn point_if_kept(&self, resolver: &Resolver<'_>) -> Result<Option<Point>> {
        if let Some(condition) = &self.condition
            && !condition.formula.evaluate_bool(&resolver.operands(condition)?)?
        {
            return Ok(None);
        }
        Point::from_resolver(resolver).map(Some)
    }

    /// Checks that each parameter that is given belongs to one of the games that are played.
    pub fn check_params_belong_to(&self, games: &[String]) -> Result<()> {
        if let Some(condition) = &self.condition
            && games.is_empty()
        {
            return Err(Error::input("`where` excludes every job").at(&condition.formula.span));
        }
        let catalog = &self.scope.catalog;
        for axis in self.axes() {
            if let Variable::Param(id) = axis.variable
                && !games.iter().any(|game| catalog.belongs_to(id, game))
            {
                let (played, owners) =
                    (join_list(games, "or"), join_list(catalog.owners(id), "or"));
                let message = format!("the game {played} has no parameter `{}`", axis.name);
                return Err(Error::input(message)
                    .hint(format!("it belongs to the game {owners}"))
                    .at(&axis.key_span));
            }
        }
        Ok(())
    }

    /// The warnings about the source, and about the points computed so far.
    pub fn all_warnings(&self) -> Vec<String> {
        let mut overridden: Vec<String> = Vec::new();
        for (spec, flag) in self.scope.catalog.specs().iter().zip(&self.overridden) {
            if flag.load(Ordering::Relaxed) {
                overridden.push(format!("`{}`", spec.name));
            }
        }
        let mut warnings = self.warnings.clone();
        warnings.extend(self.unmatched_string_warnings());
        if !overridden.is_empty() {
            warnings.push(format!("a fixed board overrides {}", join_list(&overridden, "and")));
        }
        warnings
    }
}
