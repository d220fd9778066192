/// Pearson's test of counts against probabilities, at five sigma: a false alarm has probability near
/// 3 × 10⁻⁷. Whatever the bins leave out of `total` makes one bin more.
#[track_caller]
pub fn assert_fits(bins: impl IntoIterator<Item = (f64, f64)>, total: f64, what: &str) {
    const LEAST_EXPECTED: f64 = 20.0;
    let mut merged = vec![(0.0, 0.0)];
    let mut rest = (total, total);
    for (count, probability) in bins {
        assert!(count == 0.0 || probability > 0.0, "{what}: an impossible outcome occurred");
        if merged[merged.len() - 1].1 >= LEAST_EXPECTED && rest.1 >= 2.0 * LEAST_EXPECTED {
            merged.push((0.0, 0.0));
        }
        let last = merged.last_mut().unwrap();
        *last = (last.0 + count, last.1 + probability * total);
        rest = (rest.0 - count, rest.1 - probability * total);
    }
    merged.push(rest);
    while merged.len() > 1 && merged[merged.len() - 2..].iter().any(|bin| bin.1 < LEAST_EXPECTED) {
        let last = merged.pop().unwrap();
        let before = merged.last_mut().unwrap();
        *before = (before.0 + last.0, before.1 + last.1);
    }
    let chi_square: f64 =
        merged.iter().map(|(count, expected)| (count - expected).powi(2) / expected).sum();
    let freedom = (merged.len() as f64 - 1.0).max(1.0);
    // Wilson and Hilferty's normal approximation.
    let variance = 2.0 / (9.0 * freedom);
    let z = ((chi_square / freedom).cbrt() - 1.0 + variance) / variance.sqrt();
    assert!(z < 5.0, "{what}: chi-square {chi_square} with {freedom} degrees of freedom");
}

/// A test at five standard errors: a false alarm has probability near 6 × 10⁻⁷.
#[track_caller]
pub fn assert_within_error(estimate: f64, error: f64, expected: f64) {
    assert!((estimate - expected).abs() <= 5.0 * error, "{estimate} ± {error} is not {expected}");
}

#[test]
#[should_panic(expected = "chi-square")]
fn a_die_that_is_off_by_one_percent_fails_the_test() {
    assert_fits([1.01e6, 1e6, 1e6, 1e6, 1e6, 0.99e6].map(|count| (count, 1.0 / 6.0)), 6e6, "die");
}
