//! A median and its 95% interval, from order statistics. No distribution is assumed.

/// The chance that the interval misses the true median, on each side.
const TAIL_PROBABILITY: f64 = 0.025;

/// Binomial terms below this share of the middle one change no sum.
const NEGLIGIBLE_TERM: f64 = 1e-20;

/// The values must be sorted, and may be infinite.
pub fn median(sorted: &[f64]) -> Option<f64> {
    let upper = *sorted.get(sorted.len() / 2)?;
    Some(f64::midpoint(sorted[(sorted.len() - 1) / 2], upper))
}

/// The values must be sorted. `None` below six of them, where even the least and the greatest
/// would miss too often.
pub fn median_interval(sorted: &[f64]) -> Option<(f64, f64)> {
    let skipped = tail_count(sorted.len())?;
    Some((sorted[skipped], sorted[sorted.len() - 1 - skipped]))
}

/// As [`median_interval`], for a sample that grew until its interval was narrow enough. Such a sample
/// tends to stop while the interval is narrow by luck, so one more value on each side is included.
pub fn sequential_median_interval(sorted: &[f64]) -> Option<(f64, f64)> {
    let skipped = tail_count(sorted.len())?.saturating_sub(1);
    Some((sorted[skipped], sorted[sorted.len() - 1 - skipped]))
}

/// How many values lie beyond each end of the interval. The number of values below the true median
/// is binomial with the chance ½, so this is the greatest k for which P(at most k) ≤ 2.5%.
fn tail_count(count: usize) -> Option<usize> {
    // The terms C(count, k) from the middle down, as shares of the middle one, so none overflows.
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
