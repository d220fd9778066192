//! Weighted nonlinear least-squares fit of one model to observations with partly known errors.
//!
//! Residuals are relative. The variance of each is its observation's own, plus a random-effects
//! term, the scatter, which is estimated from the data (Paule and Mandel, 1982).

use libm::{asinh, expm1, log};

use super::least_squares::{Qr, dot, jacobian, minimize};
use crate::analysis::distributions::{Z_95, t_critical};
use crate::expr::Operand;

/// The scatter of a perfect fit. Smaller residuals are rounding errors of the engines.
const MIN_SCATTER: f64 = 1e-8;

/// An observation without a finite interval is weighted as one with this standard error.
const FALLBACK_STANDARD_ERROR: f64 = 0.5;

/// The measured value of one cell.
#[derive(Clone, Debug)]
pub struct Observation {
    pub x: f64,
    /// The values of the columns that a custom formula uses.
    pub inputs: Vec<Operand>,
    pub value: f64,
    /// The 95% confidence interval, which has zero width for an exact value. `None` if it is
    /// unknown.
    pub interval: Option<(f64, f64)>,
    /// The maximum distance from a smooth law that rounding can explain.
    pub rounding: f64,
}

impl Observation {
    pub fn is_exact(&self) -> bool {
        self.rounding == 0.0 && self.interval.is_some_and(|(low, high)| low == high)
    }

    /// The larger half-width of the interval, relative to the value.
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

/// The inverse hyperbolic sine transform, asinh(y / unit). For positive data the unit is tiny, so
/// it acts as a logarithm. Unlike a logarithm, it is also defined for 0 and negative values.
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

    /// The relative error of a prediction, or infinity if the prediction is not finite.
    pub fn relative_error(self, observation: &Observation, predicted: f64) -> f64 {
        let error = expm1(self.residual(observation, predicted)).abs();
        if predicted.is_finite() { error } else { f64::INFINITY }
    }

    /// The standard error on the transformed scale: the width of the 95% interval / (2 · 1.96).
    pub fn standard_error(self, observation: &Observation) -> f64 {
        let Observation { interval, rounding, .. } = observation;
        let width =
            interval.map(|(low, high)| self.apply(high + rounding) - self.apply(low - rounding));
        width.map_or(FALLBACK_STANDARD_ERROR, |width| {
            (width / (2.0 * Z_95)).min(FALLBACK_STANDARD_ERROR)
        })
    }

    /// The divisor that makes a difference from this observation relative: √(y² + unit²).
    pub fn magnitude(self, observation: &Observation) -> f64 {
        observation.value.hypot(self.unit)
    }
}

pub struct Fit {
    pub constants: Vec<f64>,
    /// The Bayesian information criterion (Schwarz, 1978): −2 log L + k log n, for k constants.
    pub bic: f64,
    /// The random-effects standard deviation τ: the spread beyond the observations' own errors.
    scatter: f64,
    /// The degrees of freedom of the residuals' variance, by the Welch–Satterthwaite equation.
    df: f64,
    /// The QR decomposition of the Jacobian of the weighted residuals.
    qr: Qr,
    xs: Vec<f64>,
    transform: Transform,
}

impl Fit {
    /// `observations` must ascend in x. Returns `None` unless the model is defined at all of them
    /// and they outnumber the rank of the Jacobian.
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
        // The weights depend on the scatter, so reweight once unless all the errors are equal.
        for _ in 0..if errors.iter().all(|error| *error == errors[0]) { 1 } else { 2 } {
            // This factor keeps the residuals at their original scale, which `jacobian` relies on.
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

    /// The standard error of a constant. `None` if the constant is not identifiable from the data.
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

    /// The standard error of `gradient · constants`. Observations at the same x may share boards,
    /// so their errors are added as if perfectly correlated, which is an upper bound for any
    /// correlation.
    fn propagate_error(&self, gradient: &[f64]) -> f64 {
        let weights: Vec<(f64, &f64)> =
            self.qr.influence(gradient).into_iter().zip(&self.xs).collect();
        let clusters = weights.chunk_by(|a, b| a.1 == b.1);
        let sums = clusters.map(|cluster| cluster.iter().map(|(it, _)| it.abs()).sum::<f64>());
        sums.map(|sum| sum * sum).sum::<f64>().sqrt()
    }

    /// The half-width of a two-sided t interval, in standard errors.
    pub fn critical_value(&self, alpha: f64) -> f64 {
        t_critical(alpha, self.df)
    }

    /// Whether the observations' own errors fully explain the residuals.
    pub fn has_no_scatter(&self) -> bool {
        self.scatter <= MIN_SCATTER
    }
}

/// The Paule–Mandel estimator: solves Σ r² / (error² + τ²) = df for τ, by bisection on log τ.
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
