//! Fitting one model to observations whose errors are partly known.
//!
//! Residuals are relative. Each has the variance of its own observation, plus a scatter term that
//! is estimated from the data, as in a random-effects model (Paule and Mandel, 1982).

use libm::{asinh, expm1, log};

use super::least_squares::{Qr, dot, jacobian, minimize};
use crate::analysis::distributions::{Z_95, t_critical};
use crate::expr::Operand;

/// The scatter of a perfect fit. Smaller residuals are rounding errors of the engines.
const MIN_SCATTER: f64 = 1e-8;

/// An observation without a finite interval is weighted as one with this standard error.
const FALLBACK_STANDARD_ERROR: f64 = 0.5;

/// What was measured in one cell.
#[derive(Clone, Debug)]
pub struct Observation {
    pub x: f64,
    /// The values of the columns that a user's formula names.
    pub inputs: Vec<Operand>,
    pub value: f64,
    /// The 95% interval, whose ends are equal for an exact value. `None` if it is unknown.
    pub interval: Option<(f64, f64)>,
    /// How far rounding may have moved the value from a smooth law.
    pub rounding: f64,
}

impl Observation {
    pub fn is_exact(&self) -> bool {
        self.rounding == 0.0 && self.interval.is_some_and(|(low, high)| low == high)
    }

    /// How far the farther end of the interval lies from the value, relatively.
    pub fn relative_margin(&self) -> f64 {
        match self.interval {
            Some((low, high)) if low == high => 0.0,
            Some((low, high)) => (high - self.value).max(self.value - low) / self.value.abs(),
            None => f64::INFINITY,
        }
    }
}

/// Predicts an observation from the constants.
pub type Model<'a> = &'a (dyn Fn(&[f64], &Observation) -> f64 + Sync);

/// The inverse hyperbolic sine transform, asinh(y / unit). For positive data the unit is tiny, which
/// makes it a logarithm. Unlike one, it also takes 0 and negative values.
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    unit: f64,
}

impl Transform {
    pub fn of(observations: &[Observation]) -> Self {
        let values = || observations.iter().map(|it| it.value);
        let (min, max_abs) =
            (values().fold(f64::INFINITY, f64::min), values().fold(0.0, |a, b| b.abs().max(a)));
        let unit = if min > 0.0 { 1e-6 * min } else { 0.05 * max_abs };
        Self { unit: if unit.is_normal() { unit } else { 1.0 } }
    }

    fn apply(self, value: f64) -> f64 {
        asinh(value / self.unit)
    }

    pub fn residual(self, observation: &Observation, predicted: f64) -> f64 {
        self.apply(observation.value) - self.apply(predicted)
    }

    /// The relative distance of an observation from its prediction; infinite if there is none.
    pub fn relative_error(self, observation: &Observation, predicted: f64) -> f64 {
        let error = expm1(self.residual(observation, predicted)).abs();
        if predicted.is_finite() { error } else { f64::INFINITY }
    }

    pub fn standard_error(self, observation: &Observation) -> f64 {
        let Observation { interval, rounding, .. } = observation;
        let width =
            interval.map(|(low, high)| self.apply(high + rounding) - self.apply(low - rounding));
        width.map_or(FALLBACK_STANDARD_ERROR, |width| {
            (width / (2.0 * Z_95)).min(FALLBACK_STANDARD_ERROR)
        })
    }

    /// What a difference from this observation is divided by to make it relative.
    pub fn magnitude(self, observation: &Observation) -> f64 {
        observation.value.hypot(self.unit)
    }
}

pub struct Fit {
    pub constants: Vec<f64>,
    /// The Bayesian information criterion: −2 log likelihood + constants × log n.
    pub bic: f64,
    /// The standard deviation of the residuals, beyond the observations' own errors.
    scatter: f64,
    /// The degrees of freedom of the residuals' variance, by the Welch–Satterthwaite equation.
    df: f64,
    /// Of the Jacobian of the weighted residuals.
    qr: Qr,
    /// Each observation's x.
    xs: Vec<f64>,
    transform: Transform,
}

impl Fit {
    /// The observations ascend in x. `None` unless the model has a value at each, and they
    /// outnumber the constants that they determine.
    pub fn new(
        model: Model<'_>,
        start: &[f64],
        observations: &[Observation],
        transform: Transform,
    ) -> Option<Self> {
        let errors: Vec<f64> = observations.iter().map(|it| transform.standard_error(it)).collect();
        let targets: Vec<f64> = observations.iter().map(|it| transform.apply(it.value)).collect();
        let residuals = |constants: &[f64]| -> Vec<f64> {
            let pairs = observations.iter().zip(&targets);
            pairs.map(|(it, target)| target - transform.apply(model(constants, it))).collect()
        };
        let (mut constants, mut scatter): (Vec<f64>, f64) = (start.to_vec(), 0.01);
        let mut columns: Vec<Vec<f64>> = Vec::new();
        let weighted = |values: &[f64], scatter: f64| -> Vec<f64> {
            values.iter().zip(&errors).map(|(value, error)| value / error.hypot(scatter)).collect()
        };
        // The weights depend on the scatter, unless the errors are all alike.
        for _ in 0..if errors.iter().all(|error| *error == errors[0]) { 1 } else { 2 } {
            // The common factor keeps the residuals at their own scale, which `jacobian` relies on.
            let unit = errors.iter().fold(f64::INFINITY, |min, it| it.hypot(scatter).min(min));
            let objective = |constants: &[f64]| -> Vec<f64> {
                weighted(&residuals(constants), scatter).iter().map(|it| it * unit).collect()
            };
            constants = minimize(&objective, &constants)?.0;
            columns = jacobian(&residuals, &constants);
            let df =
                observations.len().checked_sub(Qr::new(&columns).rank()).filter(|df| *df > 0)?;
            scatter = estimate_scatter(&residuals(&constants), &errors, df as f64);
        }
        let columns: Vec<Vec<f64>> = columns.iter().map(|it| weighted(it, scatter)).collect();
        let scores: Vec<f64> = weighted(&residuals(&constants), scatter);
        let log_variances: f64 = errors.iter().map(|error| 2.0 * log(error.hypot(scatter))).sum();
        let penalty = constants.len() as f64 * log(observations.len() as f64);
        let qr = Qr::new(&columns);
        let total_variance = scatter * scatter + dot(&errors, &errors) / errors.len() as f64;
        let df = (observations.len() - qr.rank()) as f64
            * (total_variance / (scatter * scatter)).powi(2);
        Some(Self {
            bic: dot(&scores, &scores) + log_variances + penalty,
            df: if scatter > MIN_SCATTER { df } else { f64::INFINITY },
            qr,
            xs: observations.iter().map(|it| it.x).collect(),
            constants,
            scatter,
            transform,
        })
    }

    /// The standard error of a constant. `None` if the data do not determine it.
    pub fn standard_error(&self, index: usize) -> Option<f64> {
        let mut gradient: Vec<f64> = vec![0.0; self.constants.len()];
        gradient[index] = 1.0;
        self.qr.is_estimable(index).then(|| self.propagate_error(&gradient))
    }

    /// The standard error of a prediction, on the scale of the residuals, by the delta method.
    pub fn prediction_error(&self, model: Model<'_>, at: &Observation) -> f64 {
        let predict = |constants: &[f64]| vec![self.transform.apply(model(constants, at))];
        self.propagate_error(&jacobian(&predict, &self.constants).concat())
    }

    /// Observations at one x may come from the same boards, so their errors are added as if they
    /// were perfectly correlated. That bounds the variance for any correlation.
    fn propagate_error(&self, gradient: &[f64]) -> f64 {
        let weights: Vec<(f64, &f64)> =
            self.qr.influence(gradient).into_iter().zip(&self.xs).collect();
        let clusters = weights.chunk_by(|a, b| a.1 == b.1);
        let sums = clusters.map(|cluster| cluster.iter().map(|(it, _)| it.abs()).sum::<f64>());
        sums.map(|sum| sum * sum).sum::<f64>().sqrt()
    }

    /// How many standard errors a two-sided interval reaches.
    pub fn critical_value(&self, alpha: f64) -> f64 {
        t_critical(alpha, self.df)
    }

    /// Whether nothing is left to explain beyond the observations' own errors.
    pub fn has_no_scatter(&self) -> bool {
        self.scatter <= MIN_SCATTER
    }
}

/// The scatter τ at which Σ r² / (error² + τ²) equals its degrees of freedom, by bisection on log τ.
fn estimate_scatter(residuals: &[f64], errors: &[f64], df: f64) -> f64 {
    let is_enough = |scatter: f64| {
        let terms = residuals.iter().zip(errors);
        terms.map(|(r, error)| r * r / (error * error + scatter * scatter)).sum::<f64>() <= df
    };
    if is_enough(MIN_SCATTER) {
        return MIN_SCATTER;
    }
    let (mut low, mut high) = (MIN_SCATTER, (dot(residuals, residuals) / df).sqrt());
    for _ in 0..20 {
        let middle = (low * high).sqrt();
        *(if is_enough(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}
