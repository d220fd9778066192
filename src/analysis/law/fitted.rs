//! A uniform view of one law fitted to one series, whether it is a built-in form or a custom
//! formula.

use super::custom::CustomFormula;
use super::fit::Observation;
use super::form::{Growth, LawForm};
use super::series::{Fits, Law, LawCell, LawSeries};
use super::validation::{Prediction, ValidatedFit};
use crate::expr::replace_names;

#[derive(Clone, Copy)]
enum Equation<'a> {
    BuiltIn(LawForm),
    Custom(&'a CustomFormula),
}

#[derive(Clone, Copy)]
pub struct FittedLaw<'a> {
    pub law: &'a Law,
    pub series: &'a LawSeries,
    pub validated: &'a ValidatedFit,
    /// Only a built-in form can be the best or have a growth rate.
    pub is_best: bool,
    pub growth: Option<Growth>,
    equation: Equation<'a>,
}

pub struct Constant<'a> {
    pub name: &'a str,
    pub value: f64,
    /// The 95% confidence interval. `None` if the constant is not identifiable, in which case
    /// `value` is arbitrary.
    pub interval: Option<(f64, f64)>,
}

impl Law {
    /// The successful fits for a series.
    pub fn fitted<'a>(&'a self, series: &'a LawSeries) -> Vec<FittedLaw<'a>> {
        let base = |validated, equation| FittedLaw {
            law: self,
            series,
            validated,
            is_best: false,
            growth: None,
            equation,
        };
        match (&series.fits, &self.custom) {
            (Fits::BuiltIn(selection), _) => {
                let laws = selection.candidates.iter().map(|candidate| FittedLaw {
                    is_best: selection.best().is_some_and(|best| best.form == candidate.form),
                    growth: selection.growth_of(candidate),
                    ..base(&candidate.validated, Equation::BuiltIn(candidate.form))
                });
                laws.collect()
            }
            (Fits::Custom(Some(validated)), Some(custom)) => {
                vec![base(validated, Equation::Custom(custom))]
            }
            (Fits::Custom(_), _) => Vec::new(),
        }
    }

    /// The fit of the custom formula to a series, or else the best built-in form.
    pub fn primary<'a>(&'a self, series: &'a LawSeries) -> Option<FittedLaw<'a>> {
        self.fitted(series).into_iter().find(FittedLaw::is_primary)
    }

    /// [`Self::primary`] for each series that has one.
    pub fn primary_fits(&self) -> Vec<FittedLaw<'_>> {
        self.series.iter().filter_map(|series| self.primary(series)).collect()
    }
}

impl<'a> FittedLaw<'a> {
    pub fn is_primary(&self) -> bool {
        self.is_best || self.law.custom.is_some()
    }

    pub fn name(&self) -> &'static str {
        match self.equation {
            Equation::BuiltIn(form) => form.into(),
            Equation::Custom(_) => "custom",
        }
    }

    pub fn predict(&self, at: &Observation) -> f64 {
        self.predict_with(&self.validated.fit.constants, at)
    }

    pub fn predict_with(&self, constants: &[f64], at: &Observation) -> f64 {
        match self.equation {
            Equation::BuiltIn(form) => form.evaluate(constants, at.x),
            Equation::Custom(custom) => custom.evaluate(constants, at),
        }
    }

    pub fn constants(&self) -> Vec<Constant<'a>> {
        let names: Vec<&str> = match self.equation {
            Equation::BuiltIn(form) => form.constants().into(),
            Equation::Custom(custom) => custom.constants(),
        };
        let fit = &self.validated.fit;
        let constant = |(index, name): (usize, &'a str)| {
            let value = fit.constants[index];
            // The interval is the value ± t(0.975, df) · its standard error.
            let half_width =
                fit.standard_error(index).map(|error| fit.critical_value(0.05) * error);
            Constant {
                name,
                value,
                interval: half_width.map(|half_width| (value - half_width, value + half_width)),
            }
        };
        names.into_iter().enumerate().map(constant).collect()
    }

    /// The law in the formula language, with each constant replaced by `format_constant`.
    pub fn formula(&self, format_constant: impl Fn(&Constant<'_>) -> String) -> String {
        let constants: Vec<Constant<'_>> = self.constants();
        let (text, x) = match self.equation {
            Equation::BuiltIn(form) => (form.formula(), Some(self.law.x.id.short_name())),
            Equation::Custom(custom) => (custom.formula.text.as_str(), None),
        };
        replace_names(text, |name| match constants.iter().find(|it| it.name == name) {
            Some(constant) => Some(format_constant(constant)),
            None => x.clone(),
        })
    }

    /// The swept cells that the law was fitted to.
    pub fn cells(&self) -> &'a [LawCell] {
        &self.series.swept[self.validated.skipped..]
    }

    /// The held-out cells with their predictions. Empty if the law was not tested.
    pub fn predictions(&self) -> Vec<(&'a LawCell, Prediction)> {
        self.series.held_out().into_iter().zip(self.validated.predictions.iter().copied()).collect()
    }

    /// The maximum relative error in the fitted range, or the largest relative half-width of a
    /// cell's confidence interval if that is larger.
    pub fn fit_error_bound(&self) -> f64 {
        self.cells()
            .iter()
            .map(|cell| cell.observation.relative_margin())
            .fold(self.validated.max_relative_error, f64::max)
    }

    /// Like [`Self::fit_error_bound`], for the held-out cells.
    pub fn prediction_error_bound(&self) -> f64 {
        let errors = self
            .predictions()
            .into_iter()
            .map(|(cell, it)| it.relative_error.max(cell.observation.relative_margin()));
        errors.fold(0.0, f64::max)
    }
}
