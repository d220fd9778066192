//! Name resolution for an experiment's keys and formulas, which may use parameters and the user's
//! vars.

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::base::text::{suggest, suggest_or};
use crate::columns::VAR_PREFIX;
use crate::expr::Formula;
use crate::param::catalog::{Catalog, ParamId};
use crate::param::die::Die;
use crate::param::spec::{ParamSpec, ValueKind};

/// A parameter or a var that a grid can sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Param(ParamId),
    /// An index into [`Scope::vars`].
    Var(usize),
}

/// A formula whose names have been looked up.
#[derive(Clone, Debug)]
pub struct ResolvedFormula {
    pub formula: Formula,
    /// A variable for each of the formula's names.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub catalog: Arc<Catalog>,
    pub vars: Vec<String>,
}

impl Scope {
    /// The variable that a key or a formula names. A var may carry its column's prefix.
    pub fn find(&self, name: &str) -> Option<Variable> {
        let find_var = |name: &str| self.vars.iter().position(|var| var == name).map(Variable::Var);
        find_var(name)
            .or_else(|| self.catalog.find(name).map(Variable::Param))
            .or_else(|| find_var(name.strip_prefix(VAR_PREFIX)?))
    }

    pub fn name_of(&self, variable: Variable) -> &str {
        match variable {
            Variable::Param(id) => &self.catalog[id].name,
            Variable::Var(index) => &self.vars[index],
        }
    }

    /// `None` for a var.
    pub fn spec(&self, variable: Variable) -> Option<&ParamSpec> {
        match variable {
            Variable::Param(id) => Some(&self.catalog[id]),
            Variable::Var(_) => None,
        }
    }

    pub fn names(&self) -> Vec<&str> {
        let params = self.catalog.specs().iter().map(|spec| &spec.name);
        params.chain(&self.vars).map(String::as_str).collect()
    }

    pub fn resolve(&self, text: &str, span: &SourceSpan) -> Result<ResolvedFormula> {
        let mut formula = Formula::parse(text, span)?;
        let mut variables: Vec<Variable> = Vec::new();
        for (name, span) in &formula.names {
            variables
                .push(self.find(name).ok_or_else(|| self.unknown_variable_error(name).at(span))?);
        }
        resolve_compared_strings(&mut formula, &self.catalog)?;
        Ok(ResolvedFormula { formula, variables })
    }

    fn unknown_variable_error(&self, name: &String) -> Error {
        let hint = if self
            .catalog
            .specs()
            .iter()
            .any(|spec| self.catalog.keywords(&spec.name).contains(name))
        {
            format!("put a string in quotes: '{name}'")
        } else {
            suggest_or(name, &self.names(), "only `[columns]` and plots can use results")
        };
        Error::input(format!("there is no variable `{name}`")).hint(hint)
    }
}

/// Normalises the dice and validates the keywords that a formula compares with. A mistyped keyword,
/// or another spelling of a die, would silently make the comparison false for every job.
pub fn resolve_compared_strings(formula: &mut Formula, catalog: &Catalog) -> Result<()> {
    normalize_dice(formula, catalog);
    for (name, text) in formula.compared_strings() {
        let choices = catalog.keywords(name);
        if !choices.is_empty() && !choices.contains(&text.to_lowercase()) {
            return Err(Error::input(format!("`{name}` is never {text:?}"))
                .hint(suggest(text, &choices))
                .at(&formula.span));
        }
    }
    Ok(())
}

/// Rewrites each compared die to the canonical name that its column uses.
pub fn normalize_dice(formula: &mut Formula, catalog: &Catalog) {
    formula.respell(|name, text| match catalog.spec(name)?.kind {
        ValueKind::Die => Some(Die::parse(text).ok()?.name().to_owned()),
        _ => None,
    });
}
