//! Out-of-sample validation: a law is fitted at small x, and must predict larger x.

use super::fit::{Fit, Model, Observation, Transform};
use crate::analysis::distributions::{ALPHA, z_critical};

/// The maximum relative error of a prediction: from an exact value, or beyond a noisy value's
/// confidence interval.
const EXACT_TOLERANCE: f64 = 0.01;
const NOISY_TOLERANCE: f64 = 0.05;

/// Errors grow beyond the fitted range, so the tolerance for fitting exact data is tighter.
const EXACT_FIT_TOLERANCE: f64 = 0.001;

/// A law is inadequate if it misses a swept value by more than this, beyond the value's interval.
const ADEQUACY_TOLERANCE: f64 = 0.15;

/// If most intervals have a larger relative half-width, the data cannot distinguish between laws.
const MAX_MARGIN: f64 = 0.25;

/// With fewer training observations, a law is not tested.
const MIN_TRAINING: usize = 3;

/// The observations of one series, each list ascending in x.
pub struct Sample {
    pub swept: Vec<Observation>,
    pub checks: Vec<Observation>,
    pub transform: Transform,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestOutcome {
    Passed,
    /// The error is within the uncertainty of the law's constants, or `max_rounds` censored games.
    Inconclusive,
    Failed,
}

/// A law's prediction for one of the [held-out](Sample::held_out) observations.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    pub value: f64,
    pub relative_error: f64,
    pub outcome: TestOutcome,
}

/// A fit with the results of its validation.
pub struct ValidatedFit {
    /// The fit to all swept observations except the skipped ones.
    pub fit: Fit,
    /// The number of leading swept observations that are excluded.
    pub skipped: usize,
    /// The maximum relative error over the fitted observations.
    pub max_relative_error: f64,
    /// Whether the law is within [`ADEQUACY_TOLERANCE`] of every fitted observation.
    pub is_adequate: bool,
    /// Empty if the observations are too few or too uncertain for a test.
    pub predictions: Vec<Prediction>,
}

impl ValidatedFit {
    pub fn outcome(&self) -> Option<TestOutcome> {
        let worst = self.predictions.iter().map(|it| it.outcome).max()?;
        Some(if self.is_adequate { worst } else { TestOutcome::Failed })
    }

    pub fn has_passed(&self) -> bool {
        self.outcome() == Some(TestOutcome::Passed)
    }
}

impl Sample {
    pub fn new(swept: Vec<Observation>, checks: Vec<Observation>) -> Self {
        Self { transform: Transform::of(&swept), swept, checks }
    }

    /// The training set: all swept observations or, without check values, those up to half the
    /// largest x.
    fn training(&self) -> &[Observation] {
        let half = self.swept.last().map_or(0.0, |last| last.x / 2.0);
        let end = self.swept.partition_point(|it| it.x <= half || !self.checks.is_empty());
        &self.swept[..end]
    }

    pub fn held_out(&self) -> &[Observation] {
        if self.checks.is_empty() { &self.swept[self.training().len()..] } else { &self.checks }
    }

    pub fn is_exact(&self) -> bool {
        self.swept.iter().chain(&self.checks).all(|it| it.is_exact() || it.value.is_infinite())
    }

    /// Whether at least half of the swept values are precise enough to test a law.
    pub fn is_precise(&self) -> bool {
        2 * self.swept.iter().filter(|it| it.relative_margin() <= MAX_MARGIN).count()
            >= self.swept.len()
    }

    /// The number of leading observations to skip. Growth rates concern large x, so up to a third
    /// of the smallest x values are dropped, until some law fits closely. Only the training set is
    /// used, unless it is too small for a test.
    pub fn choose_skipped(&self, has_close_fit: impl Fn(&[Observation]) -> bool) -> usize {
        /// Fewer values than this would let almost any law fit.
        const MIN_KEPT: usize = 5;
        let is_testable = self.training().len() >= MIN_TRAINING;
        let observations = if is_testable { self.training() } else { &self.swept };
        let starts: Vec<usize> = (0..observations.len())
            .filter(|it| *it == 0 || observations[it - 1].x < observations[*it].x)
            .collect();
        let max_skipped = (starts.len() / 3).min(starts.len().saturating_sub(MIN_KEPT));
        let mut choices = (0..max_skipped).step_by(max_skipped / 4 + 1).map(|count| starts[count]);
        choices
            .find(|skipped| has_close_fit(&observations[*skipped..]))
            .unwrap_or(starts[max_skipped])
    }

    pub fn fits_closely(&self, model: Model<'_>, fit: &Fit, observations: &[Observation]) -> bool {
        let tolerance = if self.is_exact() { EXACT_FIT_TOLERANCE } else { NOISY_TOLERANCE };
        self.is_within(model, fit, observations, tolerance)
    }

    fn is_within(
        &self,
        model: Model<'_>,
        fit: &Fit,
        observations: &[Observation],
        tolerance: f64,
    ) -> bool {
        let z = z_critical(ALPHA / observations.len() as f64);
        observations.iter().all(|it| {
            let residual = self.transform.residual(it, model(&fit.constants, it));
            residual.abs() <= tolerance + z * self.transform.standard_error(it)
        })
    }

    /// Fits a model to the swept observations and tests it. `fit_to` fits it to a given subset.
    pub fn fit_and_validate(
        &self,
        model: Model<'_>,
        fit_to: impl Fn(&[Observation]) -> Option<Fit>,
        skipped: usize,
    ) -> Option<ValidatedFit> {
        let fitted = &self.swept[skipped..];
        let fit = fit_to(fitted)?;
        // A formula without constants needs no training set.
        let predictions = if !self.is_precise() {
            Vec::new()
        } else if self.checks.is_empty() && !fit.constants.is_empty() {
            let trained = self
                .training()
                .get(skipped..)
                .filter(|it| it.len() >= MIN_TRAINING)
                .and_then(&fit_to);
            trained.map_or(Vec::new(), |trained| self.predict(model, &trained))
        } else {
            self.predict(model, &fit)
        };
        let relative_errors =
            fitted.iter().map(|it| self.transform.relative_error(it, model(&fit.constants, it)));
        Some(ValidatedFit {
            max_relative_error: relative_errors.fold(0.0, f64::max),
            is_adequate: self.is_within(model, &fit, fitted, ADEQUACY_TOLERANCE),
            fit,
            skipped,
            predictions,
        })
    }

    /// Tests the predictions against simultaneous intervals (Bonferroni correction).
    fn predict(&self, model: Model<'_>, fit: &Fit) -> Vec<Prediction> {
        let held_out = self.held_out();
        let [z, strict_z] =
            [0.05, ALPHA].map(|alpha| z_critical(alpha / held_out.len().max(1) as f64));
        let is_exact = self.is_exact();
        let tolerance = if is_exact { EXACT_TOLERANCE } else { NOISY_TOLERANCE };
        let predict = |observation: &Observation| {
            let value = model(&fit.constants, observation);
            let excess = self.transform.residual(observation, value).abs() - tolerance;
            let error = self.transform.standard_error(observation);
            let outcome = if observation.value.is_infinite() {
                // An endless game refutes the law. A game censored by `max_rounds` might not.
                if observation.is_exact() { TestOutcome::Failed } else { TestOutcome::Inconclusive }
            } else if excess <= z * error {
                TestOutcome::Passed
            } else if !is_exact
                && excess <= strict_z * error.hypot(fit.prediction_error(model, observation))
            {
                TestOutcome::Inconclusive
            } else {
                TestOutcome::Failed
            };
            Prediction {
                value,
                relative_error: self.transform.relative_error(observation, value),
                outcome,
            }
        };
        held_out.iter().map(predict).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three observations at each of x = 10 to 21. Only those at 10 are in the training set, so
    /// nothing may be skipped, whatever the others look like.
    #[test]
    fn held_out_observations_do_not_choose_what_is_skipped() {
        let at = |x: u32| {
            let x = f64::from(x);
            Observation { x, inputs: Vec::new(), value: x, interval: Some((x, x)), rounding: 0.0 }
        };
        let sample =
            Sample::new((10..=21).flat_map(|x| [at(x), at(x), at(x)]).collect(), Vec::new());
        assert_eq!(sample.choose_skipped(|_| false), 0);
    }
}
