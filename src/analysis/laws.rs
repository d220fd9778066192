//! The laws by which length may grow with the board, and the choice among them.
//!
//! Each law is fitted to the logarithms of the medians, by weighted least squares.

use libm::{erfc, exp, lgamma, log, pow};
use strum::{IntoStaticStr, VariantArray};

use super::spread::Z_95;

/// Odd and even sizes differ by about this much in the logarithm, which no smooth law can follow.
const PARITY_NOISE: f64 = 0.01;

/// A law fits if chance alone would miss by as much at least this often.
const LEAST_P: f64 = 0.01;

/// A law that does not fit still holds roughly if it misses no median by this much.
const ROUGH_MISS: f64 = 0.15;

/// Medians whose intervals reach further than this, relatively, cannot tell the laws apart.
const WIDEST_MARGIN: f64 = 0.25;

/// A median without an interval weighs as one with this margin.
const UNKNOWN_MARGIN: f64 = 1.0;

pub const FEWEST_SIZES: usize = 3;

/// The median length at one size.
#[derive(Clone, Copy, Debug)]
pub struct SizePoint {
    /// The side of the board.
    pub size: f64,
    pub median: f64,
    /// Half the width of the 95% interval, over the median. It is 0 if seeds change nothing.
    pub margin: Option<f64>,
}

impl SizePoint {
    fn weight(&self) -> f64 {
        let margin = self.margin.map_or(UNKNOWN_MARGIN, |margin| margin.min(UNKNOWN_MARGIN));
        1.0 / ((margin / Z_95).powi(2) + PARITY_NOISE.powi(2))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum LawKind {
    /// c + b·size²
    #[strum(serialize = "linear in the squares")]
    Linear,
    /// b·(size + c)²
    #[strum(serialize = "shifted square")]
    ShiftedSquare,
    /// b·size^k
    #[strum(serialize = "power")]
    Power,
    /// c + b·size^k
    #[strum(serialize = "power with an offset")]
    OffsetPower,
    /// b·exp(k·size²)
    #[strum(serialize = "exponential in the squares")]
    Exponential,
}

impl LawKind {
    fn constants(self) -> usize {
        if self == Self::OffsetPower { 3 } else { 2 }
    }
}

/// A law with its constants, of which it may not use all.
#[derive(Clone, Copy, Debug)]
pub struct GrowthLaw {
    pub kind: LawKind,
    pub b: f64,
    pub c: f64,
    pub k: f64,
}

impl GrowthLaw {
    pub fn at(&self, size: f64) -> f64 {
        let Self { kind, b, c, k } = *self;
        match kind {
            LawKind::Linear => c + b * size * size,
            LawKind::ShiftedSquare => b * (size + c).powi(2),
            LawKind::Power => b * pow(size, k),
            LawKind::OffsetPower => c + b * pow(size, k),
            LawKind::Exponential => b * exp(k * size * size),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LawFit {
    pub law: GrowthLaw,
    /// The 95% interval of the exponent, if the law has one.
    pub k_interval: Option<(f64, f64)>,
    /// The greatest relative distance of a median from the law.
    pub worst_miss: f64,
    /// Whether chance explains the misses.
    pub fits: bool,
    chi_square: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LawVerdict {
    Holds(LawKind),
    HoldsRoughly(LawKind),
    /// The intervals are missing, or too wide.
    TooNoisy,
    /// The exponential fits and so does another law, although they part ways at once beyond the data.
    Ambiguous,
    NoneFits,
}

pub struct LawChoice {
    pub verdict: LawVerdict,
    /// How many of the smallest sizes are left out.
    pub skipped: usize,
    /// Each law that the other sizes can determine.
    pub fits: Vec<LawFit>,
}

impl LawChoice {
    /// `points` ascend in size, and there are at least [`FEWEST_SIZES`].
    pub fn of(points: &[SizePoint]) -> Self {
        let (verdict, skipped) = choose(points);
        let kinds = LawKind::VARIANTS.iter();
        let fits = kinds.filter_map(|kind| fit(*kind, &points[skipped..])).collect();
        Self { verdict, skipped, fits }
    }

    pub fn best(&self) -> Option<&LawFit> {
        let (LawVerdict::Holds(kind) | LawVerdict::HoldsRoughly(kind)) = self.verdict else {
            return None;
        };
        self.fits.iter().find(|fit| fit.law.kind == kind)
    }

    /// The other laws that fit, but for one that merely contains the best.
    pub fn rivals(&self) -> Vec<LawKind> {
        let LawVerdict::Holds(best) = self.verdict else { return Vec::new() };
        let is_contained = matches!(best, LawKind::Linear | LawKind::Power);
        let mut kinds: Vec<LawKind> =
            self.fits.iter().filter(|it| it.fits).map(|it| it.law.kind).collect();
        kinds.retain(|kind| *kind != best && !(is_contained && *kind == LawKind::OffsetPower));
        kinds
    }
}

/// Whether most of the medians are known well enough to judge a law by.
pub fn are_precise(points: &[SizePoint]) -> bool {
    let narrow = points.iter().filter(|point| point.margin.is_some_and(|it| it <= WIDEST_MARGIN));
    2 * narrow.count() >= points.len()
}

/// Growth is about large boards, so up to a third of the smallest sizes may go. A law with two
/// constants is preferred to the one with three, and one that fits to one that only comes near.
fn choose(points: &[SizePoint]) -> (LawVerdict, usize) {
    if !are_precise(points) {
        return (LawVerdict::TooNoisy, 0);
    }
    let mut rough: Option<(LawVerdict, usize)> = None;
    for constants in [2, 3] {
        // With one size to spare, leaving out another would let almost any law fit.
        let most_skipped = (points.len() / 3).min(points.len().saturating_sub(constants + 2));
        for skipped in (0..=most_skipped).step_by(most_skipped / 40 + 1) {
            let kinds = LawKind::VARIANTS.iter().filter(|kind| kind.constants() == constants);
            let mut fits: Vec<LawFit> =
                kinds.filter_map(|kind| fit(*kind, &points[skipped..])).collect();
            fits.sort_by(|a, b| a.chi_square.total_cmp(&b.chi_square));
            let fitting: Vec<LawKind> =
                fits.iter().filter(|it| it.fits).map(|it| it.law.kind).collect();
            if fitting.len() > 1 && fitting.contains(&LawKind::Exponential) {
                return (LawVerdict::Ambiguous, skipped);
            }
            if let Some(closest) = fitting.first() {
                return (LawVerdict::Holds(*closest), skipped);
            }
            if let Some(near) = fits.iter().find(|fit| fit.worst_miss < ROUGH_MISS) {
                rough.get_or_insert((LawVerdict::HoldsRoughly(near.law.kind), skipped));
            }
        }
    }
    rough.unwrap_or((LawVerdict::NoneFits, 0))
}

/// `None` unless there are more sizes than constants.
fn fit(kind: LawKind, points: &[SizePoint]) -> Option<LawFit> {
    let freedom = points.len().checked_sub(kind.constants()).filter(|freedom| *freedom > 0)?;
    let sample = LogSample::new(points);
    let powers = |k: f64| -> Vec<f64> { points.iter().map(|point| pow(point.size, k)).collect() };
    let (law, k_error) = match kind {
        LawKind::Linear => {
            let (b, shift, _) = sample.fit_shift(&powers(2.0), 1.0);
            (GrowthLaw { kind, b, c: b * shift, k: 2.0 }, None)
        }
        LawKind::ShiftedSquare => {
            let (b, c, _) = sample.fit_shift(&powers(1.0), 2.0);
            (GrowthLaw { kind, b, c, k: 2.0 }, None)
        }
        LawKind::Power | LawKind::Exponential => {
            let along = |it: &SizePoint| {
                if kind == LawKind::Power { log(it.size) } else { it.size.powi(2) }
            };
            let (intercept, k, error) =
                sample.fit_line(&points.iter().map(along).collect::<Vec<f64>>());
            (GrowthLaw { kind, b: exp(intercept), c: 0.0, k }, Some(error))
        }
        LawKind::OffsetPower => {
            let profile = |k: f64| sample.fit_shift(&powers(k), 1.0).2;
            let k = least_place(0.05, 12.0, profile);
            let (b, shift, least) = sample.fit_shift(&powers(k), 1.0);
            // χ² rises by 1 at one standard error from its least value.
            let curvature = (profile(k - 0.01) - 2.0 * least + profile(k + 0.01)) / 0.01f64.powi(2);
            (
                GrowthLaw { kind, b, c: b * shift, k },
                (curvature > 0.0).then(|| (2.0 / curvature).sqrt()),
            )
        }
    };
    let (mut chi_square, mut worst_miss): (f64, f64) = (0.0, 0.0);
    for point in points {
        let ratio = point.median / law.at(point.size);
        chi_square += point.weight() * log(ratio).powi(2);
        worst_miss = worst_miss.max((ratio - 1.0).abs());
    }
    // Misses beyond what chance explains make the exponent that much less certain.
    let reach = k_error.map(|error| Z_95 * error * (chi_square / freedom as f64).max(1.0).sqrt());
    chi_square.is_finite().then(|| LawFit {
        law,
        k_interval: reach.map(|reach| (law.k - reach, law.k + reach)),
        worst_miss,
        fits: chi_square_tail(chi_square, freedom) >= LEAST_P,
        chi_square,
    })
}

/// The logarithms of the medians, with their weights.
struct LogSample {
    logs: Vec<f64>,
    weights: Vec<f64>,
}

impl LogSample {
    fn new(points: &[SizePoint]) -> Self {
        Self {
            logs: points.iter().map(|point| log(point.median)).collect(),
            weights: points.iter().map(SizePoint::weight).collect(),
        }
    }

    fn sum(&self, term: impl Fn(usize) -> f64) -> f64 {
        self.weights.iter().enumerate().map(|(index, weight)| weight * term(index)).sum()
    }

    /// The intercept, the slope and the slope's standard error.
    fn fit_line(&self, x: &[f64]) -> (f64, f64, f64) {
        let total = self.sum(|_| 1.0);
        let (x_mean, y_mean) = (self.sum(|i| x[i]) / total, self.sum(|i| self.logs[i]) / total);
        let spread = self.sum(|i| (x[i] - x_mean).powi(2));
        let slope = self.sum(|i| (x[i] - x_mean) * (self.logs[i] - y_mean)) / spread;
        (y_mean - slope * x_mean, slope, spread.sqrt().recip())
    }

    /// Fits b·(x + shift)^power, for ascending x. Returns b, the shift and χ².
    fn fit_shift(&self, x: &[f64], power: f64) -> (f64, f64, f64) {
        let total = self.sum(|_| 1.0);
        // The search is over ln(x[0] + shift), which keeps the law positive at every size.
        let with = |place: f64| {
            let shift = exp(place) - x[0];
            let rests: Vec<f64> =
                x.iter().zip(&self.logs).map(|(x, y)| y - power * log(x + shift)).collect();
            let level = self.sum(|i| rests[i]) / total;
            (exp(level), shift, self.sum(|i| (rests[i] - level).powi(2)))
        };
        with(least_place(log(x[0]) - 8.0, log(x[x.len() - 1]) + 8.0, |place| with(place).2))
    }
}

/// Where a function is least: a coarse scan, then golden-section search about its best point.
fn least_place(from: f64, to: f64, value: impl Fn(f64) -> f64) -> f64 {
    const SCAN_STEPS: u32 = 16;
    const NARROWINGS: u32 = 36;
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let step = (to - from) / f64::from(SCAN_STEPS);
    let (mut best, mut least) = (from, f64::INFINITY);
    for place in (0..=SCAN_STEPS).map(|index| from + f64::from(index) * step) {
        let here = value(place);
        if here < least {
            (best, least) = (place, here);
        }
    }
    let (mut low, mut high) = ((best - step).max(from), (best + step).min(to));
    let (mut left, mut right) = (high - GOLDEN * (high - low), low + GOLDEN * (high - low));
    let (mut at_left, mut at_right) = (value(left), value(right));
    for _ in 0..NARROWINGS {
        if at_left < at_right {
            (high, right, at_right) = (right, left, at_left);
            left = high - GOLDEN * (high - low);
            at_left = value(left);
        } else {
            (low, left, at_left) = (left, right, at_right);
            right = low + GOLDEN * (high - low);
            at_right = value(right);
        }
    }
    f64::midpoint(low, high)
}

/// The chance that χ² passes a value (Abramowitz and Stegun, 26.4.8).
fn chi_square_tail(value: f64, freedom: usize) -> f64 {
    let half = (value / 2.0).max(f64::MIN_POSITIVE);
    let mut tail = if freedom % 2 == 1 { erfc(half.sqrt()) } else { 0.0 };
    for lower in (freedom % 2..freedom).step_by(2) {
        let order = lower as f64 / 2.0;
        tail += exp(order * log(half) - half - lgamma(order + 1.0));
    }
    tail
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(margin: Option<f64>, law: impl Fn(f64) -> f64) -> Vec<SizePoint> {
        (3..=25).map(f64::from).map(|size| SizePoint { size, median: law(size), margin }).collect()
    }

    #[test]
    fn the_tail_of_chi_square_is_as_tabulated() {
        for (value, freedom) in [(6.635, 1), (9.210, 2), (15.086, 5), (37.566, 20)] {
            assert!((chi_square_tail(value, freedom) - 0.01).abs() < 1e-5);
        }
    }

    #[test]
    fn each_law_is_recovered_from_its_own_values() {
        let laws = [
            (LawKind::Linear, 0.31, 4.7, 2.0),
            (LawKind::ShiftedSquare, 0.22, 3.0, 2.0),
            (LawKind::Power, 3.0, 0.0, 1.3),
            (LawKind::OffsetPower, 0.002, 20.0, 4.0),
            (LawKind::Exponential, 30.0, 0.0, 0.007),
        ];
        for (kind, b, c, k) in laws {
            let truth = GrowthLaw { kind, b, c, k };
            let choice = LawChoice::of(&points(Some(0.0), |size| truth.at(size)));
            assert_eq!((choice.verdict, choice.skipped), (LawVerdict::Holds(kind), 0));
            let found = choice.best().unwrap().law;
            assert!((found.at(30.0) / truth.at(30.0) - 1.0).abs() < 1e-5, "{found:?}");
        }
    }

    #[test]
    fn no_law_is_chosen_from_noise_or_against_the_data() {
        let verdict = |margin, law: fn(f64) -> f64| LawChoice::of(&points(margin, law)).verdict;
        assert_eq!(verdict(None, |size| size), LawVerdict::TooNoisy);
        assert_eq!(verdict(Some(0.3), |size| size), LawVerdict::TooNoisy);
        assert_eq!(verdict(Some(0.03), |size| size * (1.0 + size % 2.0)), LawVerdict::NoneFits);
        let ripple = verdict(Some(0.0), |size| size * (1.0 + 0.1 * (size % 2.0)));
        assert_eq!(ripple, LawVerdict::HoldsRoughly(LawKind::Power));
    }
}
