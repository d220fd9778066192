//! Least squares for a few parameters: linear, by QR with modified Gram–Schmidt, and nonlinear, by
//! Levenberg–Marquardt with a numerical Jacobian. Existing crates need a matrix library, and do not
//! report which parameters of a rank-deficient problem are estimable.

/// A column is linearly dependent if less than this fraction of its norm is orthogonal to the
/// earlier ones. The columns are finite differences, so they are only accurate to about 10⁻⁹.
const RANK_TOLERANCE: f64 = 1e-7;

const MAX_ITERATIONS: usize = 200;

/// The iteration has converged once a step lowers the sum of squares by less than this fraction.
const CONVERGENCE_TOLERANCE: f64 = 1e-9;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum += factor * term;
    }
}

/// A QR decomposition by modified Gram–Schmidt, which also detects dependent columns.
pub struct Qr {
    /// Each orthonormal vector, with its coefficients as a linear combination of the columns.
    basis: Vec<(Vec<f64>, Vec<f64>)>,
    /// For each dependent column, a linear combination of the columns that equals zero.
    null_space: Vec<Vec<f64>>,
    norms: Vec<f64>,
}

impl Qr {
    pub fn new(columns: &[Vec<f64>]) -> Self {
        let norms: Vec<f64> = columns.iter().map(|column| dot(column, column).sqrt()).collect();
        let mut qr = Self { basis: Vec::new(), null_space: Vec::new(), norms };
        for (index, column) in columns.iter().enumerate() {
            let (mut rest, mut combination) = (column.clone(), vec![0.0; columns.len()]);
            combination[index] = 1.0;
            for (unit, earlier) in &qr.basis {
                let projection = dot(unit, &rest);
                add_scaled(&mut rest, -projection, unit);
                add_scaled(&mut combination, -projection, earlier);
            }
            let norm = dot(&rest, &rest).sqrt();
            if norm > RANK_TOLERANCE * qr.norms[index] {
                let scaled = |vector: Vec<f64>| vector.iter().map(|it| it / norm).collect();
                qr.basis.push((scaled(rest), scaled(combination)));
            } else {
                qr.null_space.push(combination);
            }
        }
        qr
    }

    pub fn rank(&self) -> usize {
        self.basis.len()
    }

    /// The least-squares coefficients. Those of dependent columns are 0.
    pub fn solve(&self, target: &[f64]) -> Vec<f64> {
        let (mut rest, mut solution) = (target.to_vec(), vec![0.0; self.norms.len()]);
        for (unit, combination) in &self.basis {
            let projection = dot(unit, &rest);
            add_scaled(&mut rest, -projection, unit);
            add_scaled(&mut solution, projection, combination);
        }
        solution
    }

    /// Whether every least-squares solution has the same value of this coefficient. That holds if
    /// every null vector is 0 at `index`, after scaling by the column norms.
    pub fn is_estimable(&self, index: usize) -> bool {
        const NEGLIGIBLE_COMPONENT: f64 = 1e-4;
        let is_involved = |combination: &Vec<f64>| {
            let parts = combination.iter().zip(&self.norms).map(|(it, norm)| (it * norm).abs());
            combination[index].abs() * self.norms[index]
                > NEGLIGIBLE_COMPONENT * parts.fold(0.0, f64::max)
        };
        self.norms[index] > 0.0 && !self.null_space.iter().any(is_involved)
    }

    /// The weights w for which `gradient · solve(target) = w · target`, for any target. They are
    /// w = Q R⁻ᵀ g, which the delta method needs.
    pub fn influence(&self, gradient: &[f64]) -> Vec<f64> {
        let mut weights = vec![0.0; self.basis.first().map_or(0, |(unit, _)| unit.len())];
        for (unit, combination) in &self.basis {
            add_scaled(&mut weights, dot(combination, gradient), unit);
        }
        weights
    }
}

/// The Jacobian by central differences, with one column per parameter. The thresholds assume that
/// `function` gives values of order 1, as logarithms are. A non-finite change gives a zero column.
pub fn jacobian(function: &impl Fn(&[f64]) -> Vec<f64>, at: &[f64]) -> Vec<Vec<f64>> {
    let column = |index: usize| {
        let shifted = |step: f64| {
            let mut parameters = at.to_vec();
            parameters[index] += step;
            function(&parameters)
        };
        // The scale of a parameter near 0 is unknown, so the step grows until its effect is
        // measurable.
        let mut step = if at[index] == 0.0 { 1e-12 } else { 1e-5 * at[index].abs() };
        for attempt in 0..12 {
            let changes: Vec<f64> =
                shifted(step).iter().zip(shifted(-step)).map(|(a, b)| a - b).collect();
            let largest = changes.iter().fold(0.0, |max, it| it.abs().max(max));
            // A sudden large change is a discontinuity, so the derivative is taken to be 0.
            if (attempt > 0 && largest > 1e-3) || !changes.iter().all(|it| it.is_finite()) {
                break;
            }
            if largest > 1e-6 {
                return changes.iter().map(|change| change / (2.0 * step)).collect();
            }
            step *= 100.0;
        }
        vec![0.0; shifted(0.0).len()]
    };
    (0..at.len()).map(column).collect()
}

/// Minimises the sum of squared residuals by the method of Marquardt (1963), and returns the
/// parameters with that sum. The damping is divided by 10 after a successful step, and multiplied by
/// 30 after a failed one. `None` if the residuals at `start` are not finite.
pub fn minimize(residuals: &impl Fn(&[f64]) -> Vec<f64>, start: &[f64]) -> Option<(Vec<f64>, f64)> {
    let (mut parameters, mut errors) = (start.to_vec(), residuals(start));
    let mut cost = Some(dot(&errors, &errors)).filter(|cost| cost.is_finite())?;
    let mut damping: f64 = 1e-9;
    for _ in 0..MAX_ITERATIONS {
        let (columns, previous_cost) = (jacobian(residuals, &parameters), cost);
        while cost == previous_cost && damping < 1e6 {
            let mut trial = parameters.clone();
            add_scaled(&mut trial, -1.0, &damped_step(&columns, &errors, damping));
            let trial_errors = residuals(&trial);
            let trial_cost = dot(&trial_errors, &trial_errors);
            if trial_cost < cost {
                (parameters, errors, cost) = (trial, trial_errors, trial_cost);
                damping = (damping / 10.0).max(1e-12);
            } else {
                damping *= 30.0;
            }
        }
        if cost >= (1.0 - CONVERGENCE_TOLERANCE) * previous_cost {
            break;
        }
    }
    Some((parameters, cost))
}

/// Solves (JᵀJ + λ diag JᵀJ) step = Jᵀr as a least-squares problem, with one extra row per
/// parameter.
fn damped_step(columns: &[Vec<f64>], errors: &[f64], damping: f64) -> Vec<f64> {
    let rows = errors.len() + columns.len();
    let mut augmented: Vec<Vec<f64>> = columns.to_vec();
    for (index, column) in augmented.iter_mut().enumerate() {
        let penalty = (damping * dot(column, column)).sqrt();
        column.resize(rows, 0.0);
        column[errors.len() + index] = penalty;
    }
    let mut target = errors.to_vec();
    target.resize(rows, 0.0);
    Qr::new(&augmented).solve(&target)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rosenbrocks_valley_is_followed_to_its_minimum() {
        let residuals = |p: &[f64]| vec![10.0 * (p[1] - p[0] * p[0]), 1.0 - p[0]];
        let (found, cost) = minimize(&residuals, &[-1.2, 1.0]).unwrap();
        assert!(found.iter().all(|it| (it - 1.0).abs() < 1e-9) && cost < 1e-18, "{found:?}");
    }

    /// The slope of a line through x = 0, 1, 2 is (y₂ − y₀) / 2.
    #[test]
    fn only_coefficients_that_the_data_determine_are_estimable() {
        let qr = Qr::new(&[vec![1.0; 3], vec![0.0, 1.0, 2.0], vec![3.0; 3], vec![0.0; 3]]);
        assert_eq!(
            (qr.rank(), [0, 1, 2, 3].map(|it| qr.is_estimable(it))),
            (2, [false, true, false, false])
        );
        let weights = qr.influence(&[0.0, 1.0, 0.0, 0.0]);
        assert!(weights.iter().zip([-0.5, 0.0, 0.5]).all(|(a, b)| (a - b).abs() < 1e-12));
        assert!((qr.solve(&[1.0, 4.0, 9.0])[1] - 4.0).abs() < 1e-12);
    }
}
