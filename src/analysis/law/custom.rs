//! Evaluates and fits a law whose formula the user wrote.

use libm::pow;
use rand::RngExt;

use super::fit::{Fit, Observation};
use super::least_squares::minimize;
use super::validation::{Sample, ValidatedFit};
use crate::base::datum::ColumnDef;
use crate::base::random::seeded_stream;
use crate::columns::lookup::resolve;
use crate::expr::{Formula, Operand};

/// The multistart search tries at most this many points, and stops once three reach the same
/// minimum.
const MAX_STARTS: u64 = 24;

pub struct CustomFormula {
    pub formula: Formula,
    /// For each of the formula's names, whether it is a column. The others are constants.
    is_column: Vec<bool>,
}

impl CustomFormula {
    pub fn new(formula: &Formula, columns: &[ColumnDef]) -> Self {
        let is_column = formula.names.iter().map(|(name, _)| resolve(name, columns).is_ok());
        Self { formula: formula.clone(), is_column: is_column.collect() }
    }

    fn names(&self, is_column: bool) -> Vec<&str> {
        let names = self.formula.names.iter().zip(&self.is_column);
        names.filter(|(_, flag)| **flag == is_column).map(|((name, _), _)| name.as_str()).collect()
    }

    /// The names of the formula's columns, in the order of [`Observation::inputs`].
    pub fn columns(&self) -> Vec<&str> {
        self.names(true)
    }

    pub fn constants(&self) -> Vec<&str> {
        self.names(false)
    }

    /// Returns NaN where the formula is undefined.
    pub fn evaluate(&self, constants: &[f64], observation: &Observation) -> f64 {
        let (mut constants, mut inputs) = (constants.iter(), observation.inputs.iter());
        let operand = |is_column: &bool| {
            if *is_column {
                inputs.next().cloned()
            } else {
                constants.next().copied().map(Operand::Number)
            }
        };
        let operands: Vec<Operand> = self.is_column.iter().filter_map(operand).collect();
        match self.formula.evaluate(&operands) {
            Ok(Operand::Number(value)) => value,
            _ => f64::NAN,
        }
    }

    /// `None` if the formula is undefined in some cell, or the fit has no residual degrees of
    /// freedom.
    pub fn fit_and_validate(&self, sample: &Sample) -> Option<ValidatedFit> {
        let model = |constants: &[f64], at: &Observation| self.evaluate(constants, at);
        let start: Vec<f64> = self.initial_guess(sample)?;
        let fit_to =
            |observations: &[Observation]| Fit::new(&model, &start, observations, sample.transform);
        let skipped = sample.choose_skipped(|observations| {
            fit_to(observations).is_some_and(|fit| sample.fits_closely(&model, &fit, observations))
        });
        sample.fit_and_validate(&model, fit_to, skipped)
    }

    /// A multistart search, since the constants' signs and scales are unknown. Each start is also
    /// tried after minimising the relative residuals, which solves a formula that is linear in its
    /// constants.
    fn initial_guess(&self, sample: &Sample) -> Option<Vec<f64>> {
        let Sample { swept, transform, .. } = sample;
        let log_residuals = |constants: &[f64]| -> Vec<f64> {
            swept.iter().map(|it| transform.residual(it, self.evaluate(constants, it))).collect()
        };
        let relative_residuals = |constants: &[f64]| -> Vec<f64> {
            swept
                .iter()
                .map(|it| (it.value - self.evaluate(constants, it)) / transform.magnitude(it))
                .collect()
        };
        let mut minima: Vec<(Vec<f64>, f64)> = Vec::new();
        for attempt in 0..MAX_STARTS {
            let start: Vec<f64> = starting_point(attempt, self.constants().len());
            let solved = minimize(&relative_residuals, &start).map(|(constants, _)| constants);
            let found = [Some(start), solved]
                .into_iter()
                .filter_map(|start| minimize(&log_residuals, &start?));
            minima.extend(found.min_by(|a, b| a.1.total_cmp(&b.1)));
            minima.sort_by(|a, b| a.1.total_cmp(&b.1));
            if minima.get(2).is_some_and(|third| third.1 <= minima[0].1 * 1.0001 + 1e-20) {
                break;
            }
        }
        let (mut constants, _) = minima.into_iter().next()?;
        // A constant that has no effect would otherwise keep its arbitrary starting value.
        for index in 0..constants.len() {
            let mut zeroed: Vec<f64> = constants.clone();
            zeroed[index] = 0.0;
            if log_residuals(&zeroed) == log_residuals(&constants) {
                constants = zeroed;
            }
        }
        Some(constants)
    }
}

/// All ones on the first attempt, then seeded log-uniform values from 10⁻⁴ to 10, of either sign.
fn starting_point(attempt: u64, count: usize) -> Vec<f64> {
    let mut random = seeded_stream("law", &[attempt]);
    let mut draw = || {
        pow(10.0, random.random_range(-4.0..1.0))
            * if random.random_ratio(1, 4) { -1.0 } else { 1.0 }
    };
    (0..count).map(|_| if attempt == 0 { 1.0 } else { draw() }).collect()
}
