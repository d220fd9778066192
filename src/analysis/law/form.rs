//! The built-in functional forms of a growth law in the swept variable x, and their starting
//! values.

use libm::{exp, expm1, log, pow};
use strum::{IntoStaticStr, VariantArray};

use super::fit::{Observation, Transform};
use super::least_squares::Qr;

/// The exponents from which the fit of c + b·xᵏ may start.
const STARTING_EXPONENTS: [f64; 12] =
    [-3.0, -2.0, -1.0, -0.4, 0.2, 0.6, 1.0, 1.5, 2.0, 3.0, 5.0, 9.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Growth {
    Constant,
    Logarithmic,
    Linear,
    #[strum(serialize = "n log n")]
    Linearithmic,
    Quadratic,
    Power,
    Exponential,
    #[strum(serialize = "exponential in the square")]
    ExponentialInSquare,
}

/// The serialised names are the values of the `law` column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum LawForm {
    Constant,
    Logarithmic,
    Linear,
    #[strum(serialize = "n log n")]
    Linearithmic,
    #[strum(serialize = "linear in the squares")]
    PureQuadratic,
    Quadratic,
    Power,
    #[strum(serialize = "power with an offset")]
    OffsetPower,
    Exponential,
    #[strum(serialize = "exponential in the squares")]
    ExponentialInSquare,
}

/// A change to a form's growth rate: `theta` is added to the exponent of its leading term.
#[derive(Clone, Copy, Debug, Default)]
pub struct Perturbation {
    pub theta: f64,
    /// log(x / x₀), where x₀ is a point in the middle of the data at which the term is unchanged.
    pub log_ratio: f64,
}

impl LawForm {
    pub fn growth(self) -> Growth {
        match self {
            Self::Constant => Growth::Constant,
            Self::Logarithmic => Growth::Logarithmic,
            Self::Linear => Growth::Linear,
            Self::Linearithmic => Growth::Linearithmic,
            Self::PureQuadratic | Self::Quadratic => Growth::Quadratic,
            Self::Power | Self::OffsetPower => Growth::Power,
            Self::Exponential => Growth::Exponential,
            Self::ExponentialInSquare => Growth::ExponentialInSquare,
        }
    }

    /// The form in the formula language, with `x` for the variable.
    pub fn formula(self) -> &'static str {
        match self {
            Self::Constant => "c",
            Self::Logarithmic => "c + a * log(x)",
            Self::Linear => "c + a * x",
            Self::Linearithmic => "c + a * x + b * x * log(x)",
            Self::PureQuadratic => "c + b * x**2",
            Self::Quadratic => "c + a * x + b * x**2",
            Self::Power => "b * x**k",
            Self::OffsetPower => "c + b * x**k",
            Self::Exponential => "b * exp(k * x)",
            Self::ExponentialInSquare => "b * exp(k * x**2)",
        }
    }

    /// The names of the constants. The last one determines the growth rate.
    pub fn constants(self) -> &'static [&'static str] {
        match self {
            Self::Constant => &["c"],
            Self::Logarithmic | Self::Linear => &["c", "a"],
            Self::PureQuadratic => &["c", "b"],
            Self::Linearithmic | Self::Quadratic => &["c", "a", "b"],
            Self::Power | Self::Exponential | Self::ExponentialInSquare => &["b", "k"],
            Self::OffsetPower => &["c", "b", "k"],
        }
    }

    pub fn evaluate(self, constants: &[f64], x: f64) -> f64 {
        self.evaluate_perturbed(constants, x, Perturbation::default())
    }

    /// Evaluates the form within a family that has one more parameter, θ, and includes the
    /// neighbouring growth rates. A power's exponent is already free, so θ makes it vary with log
    /// x.
    pub fn evaluate_perturbed(self, p: &[f64], x: f64, perturbation: Perturbation) -> f64 {
        let Perturbation { theta, log_ratio } = perturbation;
        let (change, is_unperturbed) = (expm1(theta * log_ratio), theta == 0.0 || x == 0.0);
        let factor = if is_unperturbed { 1.0 } else { 1.0 + change };
        // The Box–Cox transform ((x/x₀)^θ − 1) / θ + log x₀, which tends to log x as θ → 0.
        let box_cox = || log(x) + if is_unperturbed { 0.0 } else { change / theta - log_ratio };
        let power =
            |k: f64| pow(x, k) * if is_unperturbed { 1.0 } else { exp(theta * log_ratio.powi(2)) };
        match self {
            Self::Constant => p[0] * factor,
            Self::Logarithmic => p[0] + p[1] * box_cox(),
            Self::Linear => p[0] + p[1] * x * factor,
            Self::Linearithmic => p[0] + p[1] * x + p[2] * x * box_cox(),
            Self::PureQuadratic => p[0] + p[1] * x * x * factor,
            Self::Quadratic => p[0] + p[1] * x + p[2] * x * x * factor,
            Self::Power => p[0] * power(p[1]),
            Self::OffsetPower => p[0] + p[1] * power(p[2]),
            Self::Exponential => p[0] * exp(p[1] * x * factor),
            Self::ExponentialInSquare => p[0] * exp(p[1] * x * x * factor),
        }
    }

    /// Starting values for a fit, from linear least squares.
    pub fn initial_guess(self, observations: &[Observation], transform: Transform) -> Vec<f64> {
        let fit_on_logs = |term: fn(f64) -> f64| {
            let terms = observations.iter().map(|it| term(it.x)).collect();
            let logs: Vec<f64> = observations.iter().map(|it| log(it.value)).collect();
            let line = Qr::new(&[vec![1.0; logs.len()], terms]).solve(&logs);
            vec![exp(line[0]), line[1]]
        };
        let sum_of_squares = |constants: &Vec<f64>| -> f64 {
            let residuals = observations
                .iter()
                .map(|it| transform.residual(it, self.evaluate(constants, it.x)));
            residuals.map(|residual| residual * residual).sum::<f64>().min(f64::MAX)
        };
        match self {
            Self::Power => fit_on_logs(log),
            Self::Exponential => fit_on_logs(|x| x),
            Self::ExponentialInSquare => fit_on_logs(|x| x * x),
            Self::OffsetPower => {
                let starts =
                    STARTING_EXPONENTS.map(|k| self.linear_guess(&[k], observations, transform));
                let best = starts
                    .into_iter()
                    .min_by(|a, b| sum_of_squares(a).total_cmp(&sum_of_squares(b)));
                best.unwrap_or_default()
            }
            _ => self.linear_guess(&[], observations, transform),
        }
    }

    /// Solves for the constants in which the form is linear, with the trailing ones fixed at
    /// `rest`.
    fn linear_guess(
        self,
        rest: &[f64],
        observations: &[Observation],
        transform: Transform,
    ) -> Vec<f64> {
        let count = self.constants().len() - rest.len();
        let column = |index: usize| -> Vec<f64> {
            let unit: Vec<f64> =
                (0..count).map(|it| f64::from(it == index)).chain(rest.to_vec()).collect();
            observations
                .iter()
                .map(|it| self.evaluate(&unit, it.x) / transform.magnitude(it))
                .collect()
        };
        let target: Vec<f64> =
            observations.iter().map(|it| it.value / transform.magnitude(it)).collect();
        let columns: Vec<Vec<f64>> = (0..count).map(column).collect();
        [&Qr::new(&columns).solve(&target), rest].concat()
    }
}
