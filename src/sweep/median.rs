//! The median and its distribution-free 95% confidence interval, from order statistics.

/// The probability that the interval misses the true median on a given side.
const TAIL_PROBABILITY: f64 = 0.025;

/// Binomial coefficients below this fraction of the central one are too small to affect a sum.
const NEGLIGIBLE_TERM: f64 = 1e-20;

/// The values must be sorted, and may be infinite.
pub fn median(sorted: &[f64]) -> Option<f64> {
    let upper = *sorted.get(sorted.len() / 2)?;
    Some(f64::midpoint(sorted[(sorted.len() - 1) / 2], upper))
}

/// The values must be sorted. `None` for fewer than six, where even the range from the minimum to
/// the maximum has less than 95% coverage.
pub fn median_interval(sorted: &[f64]) -> Option<(f64, f64)> {
    let skipped = tail_count(sorted.len())?;
    Some((sorted[skipped], sorted[sorted.len() - 1 - skipped]))
}

/// Like [`median_interval`], for a sample that grew until its interval was narrow enough. To offset
/// the bias from optional stopping, the interval is widened by one order statistic on each side.
pub fn sequential_median_interval(sorted: &[f64]) -> Option<(f64, f64)> {
    let skipped = tail_count(sorted.len())?.saturating_sub(1);
    Some((sorted[skipped], sorted[sorted.len() - 1 - skipped]))
}

/// The number of values beyond each end of the interval. The count B of values below the true
/// median is Binomial(`count`, ½), so this is the largest k for which P(B ≤ k) ≤ 2.5%.
fn tail_count(count: usize) -> Option<usize> {
    // C(count, k) from the middle down, divided by the central coefficient to avoid overflow.
    let middle = count / 2;
    let mut terms: Vec<f64> = vec![1.0];
    for k in (1..=middle).rev() {
        let next = terms[terms.len() - 1] * k as f64 / (count - k + 1) as f64;
        if next < NEGLIGIBLE_TERM {
            break;
        }
        terms.push(next);
    }
    let mut cumulative: f64 = terms.iter().sum();
    let total = 2.0 * cumulative - if count.is_multiple_of(2) { 1.0 } else { 0.0 };
    for (below_middle, term) in terms.iter().enumerate() {
        if cumulative <= TAIL_PROBABILITY * total {
            return Some(middle - below_middle);
        }
        cumulative -= term;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ranks are those of the sign test's tables, for two-sided 5%.
    #[test]
    fn the_interval_has_the_tabulated_ranks() {
        let ranks = |count: u32| median_interval(&(1..=count).map(f64::from).collect::<Vec<_>>());
        assert_eq!([0, 1, 5].map(ranks), [None; 3]);
        for (count, low) in [(6, 1), (8, 1), (9, 2), (12, 3), (30, 10), (100, 40), (1000, 469)] {
            assert_eq!(ranks(count), Some((f64::from(low), f64::from(count + 1 - low))));
        }
    }

    #[test]
    fn an_endless_value_is_the_greatest() {
        assert_eq!(median(&[1.0, 3.0, 5.0, f64::INFINITY]), Some(4.0));
        assert_eq!(median(&[1.0, f64::INFINITY]), Some(f64::INFINITY));
        assert_eq!(median(&[]), None);
    }
}
