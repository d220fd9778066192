//! Exact binomial and hypergeometric draws for counts up to 10¹⁵.

use rand_distr::{Binomial, Distribution};

use crate::base::random::{RandomStream, uniform_below};

/// `rand_distr`'s binomial is inaccurate at tiny probabilities, so those are reached by thinning:
/// if X ~ Binomial(n, q), then Binomial(X, p / q) ~ Binomial(n, p).
const MIN_PROBABILITY: f64 = 1.0 / 1024.0;

/// Up to this many trials, drawing each one is faster than setting up a sampler.
const MAX_DIRECT_TRIALS: u64 = 12;

/// Draws from Binomial(`trials`, `weight / total`).
pub fn binomial(rng: &mut RandomStream, trials: u64, weight: u64, total: u64) -> u64 {
    debug_assert!(weight <= total);
    if 2 * weight > total {
        return trials - binomial(rng, trials, total - weight, total);
    }
    if weight == 0 {
        return 0;
    }
    if trials <= MAX_DIRECT_TRIALS {
        return (0..trials).filter(|_| uniform_below(rng, total) < weight).count() as u64;
    }
    let (mut trials, mut p) = (trials, weight as f64 / total as f64);
    while p < MIN_PROBABILITY {
        trials = sample_binomial(rng, trials, 1.0 / 64.0);
        p *= 64.0;
    }
    sample_binomial(rng, trials, p)
}

fn sample_binomial(rng: &mut RandomStream, trials: u64, p: f64) -> u64 {
    Binomial::new(trials, p).expect("the probability is between 0 and 1").sample(rng)
}

/// Draws the number of good items in a sample without replacement from `good + bad` items.
///
/// `rand_distr`'s sampler is slow for small samples of large populations, and wrong above 10¹⁴.
/// Instead, marking each item with the same probability gives a uniform subset of random size. If
/// the subset is too large, the sample is drawn from it. Otherwise it joins the sample.
pub fn hypergeometric(
    rng: &mut RandomStream,
    mut good: u64,
    mut bad: u64,
    mut sample_size: u64,
) -> u64 {
    debug_assert!(sample_size <= good + bad);
    let mut taken: u64 = 0;
    while sample_size > 0 && good > 0 {
        if bad == 0 || sample_size == good + bad {
            return taken + good.min(sample_size);
        }
        let p = (sample_size as f64 / (good + bad) as f64).clamp(1.0 / 64.0, 63.0 / 64.0);
        let (marked_good, marked_bad) =
            (sample_binomial(rng, good, p), sample_binomial(rng, bad, p));
        if marked_good + marked_bad > sample_size {
            (good, bad) = (marked_good, marked_bad);
        } else {
            taken += marked_good;
            sample_size -= marked_good + marked_bad;
            (good, bad) = (good - marked_good, bad - marked_bad);
        }
    }
    taken
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::seeded_stream;

    const DRAWS: usize = 40_000;

    /// Allows five standard errors on the mean and more than five on the variance, so each call
    /// fails spuriously with a probability near 10⁻⁶.
    fn assert_moments(mut draw: impl FnMut() -> u64, mean: f64, variance: f64) {
        let deviations: Vec<f64> = (0..DRAWS).map(|_| draw() as f64 - mean).collect();
        let z = deviations.iter().sum::<f64>() / (variance * DRAWS as f64).sqrt();
        let ratio = deviations.iter().map(|d| d * d).sum::<f64>() / (variance * DRAWS as f64);
        assert!(
            z.abs() < 5.0 && (ratio - 1.0).abs() < 0.045,
            "mean {mean}: z {z}, variance ratio {ratio}"
        );
    }

    #[test]
    fn binomial_draws_have_the_textbook_moments_also_at_tiny_probabilities() {
        let mut rng = seeded_stream("test", &[1]);
        let huge = 1_000_000_000_000_000;
        for (n, weight, total) in
            [(9, 1, 6), (40, 5, 6), (huge, 1, 6), (5_000_000_000, 1, 1_000_000_000)]
        {
            let p = weight as f64 / total as f64;
            assert_moments(
                || binomial(&mut rng, n, weight, total),
                n as f64 * p,
                n as f64 * p * (1.0 - p),
            );
        }
    }

    #[test]
    fn hypergeometric_draws_have_the_textbook_moments_at_every_scale() {
        let mut rng = seeded_stream("test", &[2]);
        let e14 = 100_000_000_000_000;
        for (good, bad, sample_size) in
            [(5, 7, 6), (3 * e14, 7 * e14, 20), (3 * e14, 7 * e14, 6 * e14), (9, e14, e14 / 2)]
        {
            let (all, n) = ((good + bad) as f64, sample_size as f64);
            let p = good as f64 / all;
            let variance = n * p * (1.0 - p) * (all - n) / (all - 1.0);
            assert_moments(|| hypergeometric(&mut rng, good, bad, sample_size), n * p, variance);
        }
    }
}
