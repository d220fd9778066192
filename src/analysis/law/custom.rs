//! A law whose formula the user wrote.

use libm::pow;
use rand::RngExt;

use super::fit::{Fit, Observation};
use super::least_squares::minimize;
use super::validation::{Sample, ValidatedFit};
use crate::base::datum::ColumnDef;
use crate::base::random::seeded_stream;
use crate::columns::lookup::resolve;
use crate::expr::{Formula, Operand};

/// The search for starting values tries this many points, or stops once three reach the same minimum.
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

    /// In the order of [`Observation::inputs`].
    pub fn columns(&self) -> Vec<&str> {
        self.names(true)
    }

    pub fn constants(&self) -> Vec<&str> {
        self.names(false)
    }

    /// NaN where the formula has no value.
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

    /// `None` if the formula has no value in some cell, or as many constants as there are cells.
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

    /// A multistart search, since nothing is known of the constants' signs or scales. Each start is
    /// also tried on relative differences, which solves a formula that is linear in its constants.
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
        // A constant that changes nothing would otherwise keep its arbitrary start.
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

/// First all ones, and then values of either sign from 10⁻⁴ to 10, the same on every run.
fn starting_point(attempt: u64, count: usize) -> Vec<f64> {
    let mut random = seeded_stream("law", &[attempt]);
    let mut draw = || {
        pow(10.0, random.random_range(-4.0..1.0))
            * if random.random_ratio(1, 4) { -1.0 } else { 1.0 }
    };
    (0..count).map(|_| if attempt == 0 { 1.0 } else { draw() }).collect()
}
