//! Decides which laws to fit for a study: the built-in forms for the mean, and each `[[law]]`
//! table. Also validates those tables before a sweep.

use rayon::prelude::*;

use super::custom::CustomFormula;
use super::series::{Law, MIN_LEVELS};
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::Groups;
use crate::analysis::lookup::{ColumnSource, expr_type};
use crate::analysis::study::Study;
use crate::base::datum::{ColumnDef, DatumType};
use crate::base::error::{Error, Result};
use crate::base::text::closest_match;
use crate::columns::Stat;
use crate::columns::VAR_PREFIX;
use crate::columns::lookup::{placeholder, resolve};
use crate::experiment::law::LawSpec;
use crate::experiment::plot::ColumnExpr;
use crate::experiment::scope::Scope;
use crate::expr::{Formula, Operand};

#[derive(Default)]
pub struct Laws {
    pub all: Vec<Law>,
    /// The `y` of each requested law that has no `x`, or too few values of it.
    pub unfitted: Vec<Col>,
}

struct LawRequest<'a> {
    y: Col,
    x: Col,
    formula: Option<&'a Formula>,
    /// Whether a `[[law]]` or a check value asks for it.
    is_requested: bool,
}

impl LawRequest<'_> {
    fn built_in(y: &Col, x: &Col) -> Self {
        Self { y: y.clone(), x: x.clone(), formula: None, is_requested: false }
    }

    fn has_axes(&self, y: &Col, x: &Col) -> bool {
        self.y.id == y.id && self.x.id == x.id
    }
}

impl Laws {
    pub fn of(study: &Study, rows: &[Row]) -> Result<Self> {
        let (requested, without_x) = requested(study)?;
        let mean = study.data.stat(Stat::Mean)?;
        let mut xs: Vec<Col> =
            study.size_factor().into_iter().chain(study.checked_variables()?).collect();
        xs.extend(requested.iter().map(|law| law.x.clone()));
        let checked: Vec<Col> = study.checked_variables()?;
        let built_in = xs.iter().map(|x| LawRequest {
            is_requested: x.is_among(&checked),
            ..LawRequest::built_in(&mean, x)
        });
        let mut laws = Self::fit(study, rows, built_in.chain(requested))?;
        laws.unfitted.extend(without_x);
        Ok(laws)
    }

    /// Fits the built-in forms and any custom formulas for one pair of y and x.
    pub fn of_pair(study: &Study, rows: &[Row], [y, x]: [&Col; 2]) -> Result<Self> {
        let user_laws = requested(study)?.0.into_iter().filter(|law| law.has_axes(y, x));
        Self::fit(study, rows, [LawRequest::built_in(y, x)].into_iter().chain(user_laws))
    }

    fn fit<'a>(
        study: &Study,
        rows: &[Row],
        requests: impl Iterator<Item = LawRequest<'a>>,
    ) -> Result<Self> {
        let mut distinct: Vec<LawRequest<'_>> = Vec::new();
        for law in requests {
            let is_same = |it: &&mut LawRequest<'_>| {
                it.has_axes(&law.y, &law.x) && it.formula.or(law.formula).is_none()
            };
            match distinct.iter_mut().find(is_same) {
                Some(existing) => existing.is_requested |= law.is_requested,
                None => distinct.push(law),
            }
        }
        let rows: &[Row] = &study.in_complete_cells(rows);
        let fitted = distinct.par_iter().map(|LawRequest { y, x, formula, .. }| {
            Law::fit(
                study,
                rows,
                [y, x],
                formula.map(|it| CustomFormula::new(it, &study.definitions())),
            )
        });
        let mut laws = Self::default();
        for (law, requests) in fitted.collect::<Result<Vec<_>>>()?.into_iter().zip(distinct) {
            match law {
                Some(law) => laws.all.push(law),
                None => laws.unfitted.extend(requests.is_requested.then_some(requests.y)),
            }
        }
        Ok(laws)
    }

    /// The laws grouped by y and x, in order of first appearance.
    pub fn groups(&self) -> Vec<LawGroup<'_>> {
        let mut groups: Vec<LawGroup<'_>> = Vec::new();
        for law in &self.all {
            match groups.iter_mut().find(|group| group.0[0].has_axes(&law.y, &law.x)) {
                Some(group) => group.0.push(law),
                None => groups.push(LawGroup(vec![law])),
            }
        }
        groups
    }
}

/// The laws of one pair of y and x.
#[derive(Clone)]
pub struct LawGroup<'a>(Vec<&'a Law>);

impl<'a> LawGroup<'a> {
    pub fn built_in(&self) -> Option<&'a Law> {
        self.0.iter().copied().find(|law| law.custom.is_none())
    }

    pub fn custom_laws(&self) -> impl Iterator<Item = &'a Law> {
        self.0.iter().copied().filter(|law| law.custom.is_some())
    }

    /// The first custom law that passed its test, or else the built-in forms.
    pub fn preferred(&self) -> &'a Law {
        self.custom_laws().find(|law| law.is_confirmed()).or(self.built_in()).unwrap_or(self.0[0])
    }
}

/// The requests of the `[[law]]` tables, and the `y` of each table for which no `x` was found.
fn requested(study: &Study) -> Result<(Vec<LawRequest<'_>>, Vec<Col>)> {
    let (mut requests, mut without_x) = (Vec::new(), Vec::new());
    for spec in &study.presentation.laws {
        let y = match &spec.y {
            Some(y) => study.evaluate_expr(&y.text, &y.span)?,
            None => study.data.stat(Stat::Mean)?,
        };
        match default_x(study, spec)? {
            Some(x) => requests.push(LawRequest {
                y,
                x,
                formula: spec.formula.as_ref(),
                is_requested: true,
            }),
            None => without_x.push(y),
        }
    }
    Ok((requests, without_x))
}

/// The law's explicit `x`, or else the board's size, or else the only candidate variable.
fn default_x(study: &Study, spec: &LawSpec) -> Result<Option<Col>> {
    if let Some(x) = &spec.x {
        return study.find(&x.text).map(Some);
    }
    let names = spec.formula.iter().flat_map(|formula| &formula.names);
    let names_size = names.filter_map(|(name, _)| study.find(name).ok()).any(|it| it.is_size());
    if names_size || study.size_factor().is_some() {
        return Ok(study.size_factor());
    }
    let mut candidates: Vec<Col> = study.checked_variables()?;
    if candidates.is_empty() {
        let has_levels =
            |it: &Col| it.is_numeric() && Groups::by(&study.cell_rows, it).len() >= MIN_LEVELS;
        candidates = study.model_factors().into_iter().filter(has_levels).collect();
    }
    Ok(candidates.pop().filter(|_| candidates.is_empty()))
}

/// Validates a `[[law]]` before any job runs, and returns its warnings.
pub fn validate(spec: &LawSpec, scope: &Scope, columns: &[ColumnDef]) -> Result<Vec<String>> {
    let is_number = |kind: DatumType| matches!(kind, DatumType::Integer | DatumType::Real);
    if let Some(ColumnExpr { text, span }) = &spec.y
        && !is_number(expr_type(text, span, columns)?)
    {
        return Err(
            Error::input(format!("a law's `y` must hold numbers, and `{text}` does not")).at(span)
        );
    }
    if let Some(ColumnExpr { text, span }) = &spec.x {
        let column = resolve(text, columns).map_err(|error| error.at(span))?;
        let is_die = scope.catalog.spec(&column.name).is_some_and(|it| it.is_die());
        if scope.find(&column.name).is_none() || !(is_number(column.kind) || is_die) {
            let message =
                format!("a law's `x` must be a numeric parameter or var, and `{text}` is not");
            return Err(Error::input(message).at(span));
        }
    }
    let Some(formula) = &spec.formula else { return Ok(Vec::new()) };
    let column_names: Vec<&str> =
        columns.iter().map(|it| it.name.trim_start_matches(VAR_PREFIX)).collect();
    let (mut placeholders, mut warnings): (Vec<Operand>, Vec<String>) = (Vec::new(), Vec::new());
    for (name, span) in &formula.names {
        if let Ok(column) = resolve(name, columns) {
            expr_type(name, span, columns)?;
            placeholders.push(placeholder(column, &scope.catalog));
            continue;
        }
        placeholders.push(Operand::Number(1.0));
        // A mistyped column name would silently be fitted as a constant.
        if let Some(column) =
            closest_match(name, &column_names).filter(|_| name.chars().count() > 3)
        {
            warnings.push(format!("{span}: `{name}` is not a column, so it is fitted as a constant; did you mean `{column}`?"));
        } else if name == "x" || name == "n" {
            warnings.push(format!("{span}: `{name}` is not a column, so it is fitted as a constant; use the variable's own name, such as `size`"));
        }
    }
    if !is_number(formula.result_type(&placeholders)?) {
        return Err(Error::input("a law's formula must give a number").at(&formula.span));
    }
    Ok(warnings)
}
