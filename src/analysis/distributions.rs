//! Critical values and p-values of the normal, t and F distributions, computed with `statrs`.

use statrs::distribution::{ContinuousCDF, FisherSnedecor, Normal, StudentsT};

/// The family-wise significance level of each kind of finding, per sweep. It is well below the
/// documented 5% error rate, because game lengths are skewed and the tests assume normal errors.
pub const ALPHA: f64 = 0.01;

/// The 97.5% quantile of the standard normal distribution.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// Degrees of freedom are capped here, where t and F are within 0.1% of their limits. Far beyond
/// it, the incomplete beta function of `statrs` stops converging.
const MAX_DF: f64 = 10_000.0;

/// The value that a standard normal exceeds in absolute value with probability `alpha`.
pub fn z_critical(alpha: f64) -> f64 {
    -Normal::standard().inverse_cdf(alpha / 2.0)
}

/// The value that Student's t exceeds in absolute value with probability `alpha`.
pub fn t_critical(alpha: f64, df: f64) -> f64 {
    students_t(df).map_or(f64::INFINITY, |t| -t.inverse_cdf(alpha / 2.0))
}

/// The two-sided p-value of a t statistic, or 1 if `t` is NaN or there are no degrees of freedom.
pub fn t_p_value(t: f64, df: f64) -> f64 {
    students_t(df).filter(|_| !t.is_nan()).map_or(1.0, |student| 2.0 * student.sf(t.abs()))
}

/// The upper-tail p-value of an F statistic, or 1 if `f` is NaN or there are no degrees of freedom.
pub fn f_p_value(f: f64, numerator_df: f64, denominator_df: f64) -> f64 {
    match FisherSnedecor::new(numerator_df.min(MAX_DF), denominator_df.min(MAX_DF)) {
        Ok(distribution) if !f.is_nan() => distribution.sf(f),
        _ => 1.0,
    }
}

fn students_t(df: f64) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, df.clamp(0.0, MAX_DF)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_are_as_tabulated() {
        let table =
            [(0.05, 1.0, 12.706), (0.05, 4.0, 2.776), (0.001, 1.0, 636.62), (0.001, 9.0, 4.781)];
        for (alpha, df, t) in table.into_iter().chain([(0.05, 1e12, 1.960)]) {
            assert!((t_critical(alpha, df) / t - 1.0).abs() < 3e-4, "{alpha} {df}");
            assert!((t_p_value(-t, df) / alpha - 1.0).abs() < 3e-3, "{alpha} {df}");
        }
        assert!((z_critical(1e-9) - 6.1094).abs() < 1e-4);
        assert!((f_p_value(3.326, 5.0, 10.0) - 0.05).abs() < 1e-4);
    }

    #[test]
    fn nothing_is_significant_without_degrees_of_freedom() {
        assert_eq!(
            [t_p_value(9.0, 0.0), t_p_value(f64::NAN, 5.0), f_p_value(9.0, 0.0, 5.0)],
            [1.0; 3]
        );
        assert_eq!(t_p_value(f64::INFINITY, 3.0), 0.0);
    }
}
