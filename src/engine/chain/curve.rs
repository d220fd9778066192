//! Steps a chain round by round, until its tail is known within an error bound. If one period
//! multiplies each state's mass by a factor between `low` and `high`, so does every later period,
//! since the operator is non-negative (Collatz, 1942; Wielandt, 1950). If these bounds converge too
//! slowly, elimination gives the remaining moments, which show when the tail is geometric.

use crate::engine::distribution::OVERFLOW;
use std::borrow::Cow;

use super::round::{FundamentalMatrix, RoundFlows, RoundOperator};
use super::tail::{ChainTail, NEGLIGIBLE_MASS, TailTerm};
use crate::base::cancel::CancelToken;
use crate::engine::power::PortablePowi;
use crate::model::chain::Chain;

/// The minimum number of rounds between checks of the bounds.
pub const BATCH: usize = 8;

/// The relative errors allowed in a total, and in the third moment, which converges most slowly.
const TOTAL_TOLERANCE: f64 = 1e-11;
const MOMENT_TOLERANCE: f64 = 1e-10;

/// Once the bounds agree to this fraction of the decay rate, every tail probability has a relative
/// error below 10⁻⁹, down to the smallest float.
const RATE_TOLERANCE: f64 = 1e-12;

/// If the bounds have not converged, the chain is eliminated after this many rounds, or after
/// `MAX_ROUNDS_BEFORE_ELIMINATION` if at most `SMALL_LIVE_MASS` remains.
const ROUNDS_BEFORE_ELIMINATION: usize = 512;
const MAX_ROUNDS_BEFORE_ELIMINATION: usize = 4096;
const SMALL_LIVE_MASS: f64 = 1e-3;

/// A chain with up to this many round-start states is squared after `ROUNDS_BEFORE_SQUARING`.
const MAX_SQUARING_STATES: usize = 500;
const ROUNDS_BEFORE_SQUARING: usize = 65_536;

/// Stepping ends after this many multiply-adds (some seconds), though not before `MIN_ROUNDS`. It
/// also ends once the flows take `MAX_STORED_VALUES` numbers.
const MAX_WORK: u64 = 4_000_000_000;
const MIN_ROUNDS: u64 = 1000;
const MAX_STORED_VALUES: usize = 16_000_000;

const TOO_SLOW: &str = "the game is too long to step through, and too large for matrix squaring";

enum TailStatus {
    Open,
    Closed(ChainTail),
    /// The tail cannot be computed, for the given reason.
    Unavailable(&'static str),
}

/// The sums over all rounds, from elimination.
pub struct EliminationResult {
    pub totals: RoundFlows,
    /// The same sums, with the flows of round t weighted by t − 1.
    pub weighted: RoundFlows,
    /// See [`RoundOperator::repeated_sums`].
    pub moments: [f64; 3],
}

pub struct ChainCurve<'a> {
    chain: &'a Chain,
    cancel: CancelToken,
    operator: RoundOperator<'a>,
    /// The distribution after the last round of `head`.
    mass: Vec<f64>,
    /// Indexed by the round, from 0.
    head: Vec<RoundFlows>,
    /// The first tail that was accurate enough for sums. Single probabilities may need more rounds.
    summation_tail: Option<ChainTail>,
    tail_status: TailStatus,
    fundamental: Option<FundamentalMatrix>,
    has_tried_elimination: bool,
    /// The round of the next convergence check on the sums. A check reads every round so far, so
    /// checks are spaced geometrically.
    next_check: usize,
    /// Present only if the chain needed elimination.
    pub eliminated: Option<EliminationResult>,
}

impl<'a> ChainCurve<'a> {
    /// Steps until the sums have converged or never can. Returns `None` if the loops within a round
    /// cannot be eliminated.
    pub fn new(chain: &'a Chain, cancel: &CancelToken) -> Option<Self> {
        let operator = RoundOperator::new(chain, cancel)?;
        let mut curve = Self {
            chain,
            cancel: cancel.clone(),
            mass: operator.point_mass(0),
            operator,
            head: vec![RoundFlows { live: 1.0, ..RoundFlows::zero(chain) }],
            summation_tail: None,
            tail_status: TailStatus::Open,
            fundamental: None,
            has_tried_elimination: false,
            next_check: 0,
            eliminated: None,
        };
        while curve.summation_tail.is_none() && curve.is_open() {
            curve.step_batch();
        }
        if let Some(fundamental) = &curve.fundamental {
            let start = curve.operator.point_mass(0);
            let sums = curve.operator.repeated_sums(fundamental, &start);
            let moments = sums.each_ref().map(|flows| flows.live);
            let [totals, weighted, _] = sums;
            curve.eliminated = Some(EliminationResult { totals, weighted, moments });
        }
        Some(curve)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.tail_status, TailStatus::Open)
    }

    pub fn unavailable_reason(&self) -> Option<&'static str> {
        match self.tail_status {
            TailStatus::Unavailable(reason) => Some(reason),
            _ => None,
        }
    }

    /// The flows in round `rounds`, an integer. Returns `None` if the far tail is unavailable.
    pub fn at(&mut self, rounds: f64) -> Option<Cow<'_, RoundFlows>> {
        while rounds >= self.head.len() as f64 && self.is_open() {
            self.step_batch();
        }
        match (self.head.get(rounds as usize), &self.tail_status) {
            (Some(flows), _) => Some(Cow::Borrowed(flows)),
            (None, TailStatus::Closed(tail)) => Some(Cow::Owned(tail.at(rounds))),
            (None, _) => None,
        }
    }

    /// Visits the head, then calls [`ChainTail::for_each_term`]. On `None`, the later terms were
    /// not visited.
    pub fn for_each_term(&self, power: usize, visit: &mut dyn FnMut(TailTerm<'_>)) -> Option<()> {
        let last = self.summation_tail.as_ref().map_or(self.head.len() - 1, |tail| tail.start);
        for (rounds, flows) in self.head[..=last].iter().enumerate().skip(1) {
            visit(TailTerm { rounds: rounds as f64, flows, weight: 1.0, gap: 0.0 });
        }
        self.summation_tail.as_ref()?.for_each_term(power, visit)
    }

    fn step_batch(&mut self) {
        let period = self.chain.period;
        let mut period_ago: Vec<f64> = Vec::new();
        for left in (1..=BATCH.next_multiple_of(period)).rev() {
            if self.cancel.check().is_err() {
                self.tail_status = TailStatus::Unavailable("the solver was cancelled");
                return;
            }
            if left == period {
                period_ago.clone_from(&self.mass);
            }
            let flows = self.operator.step(&mut self.mass).accumulate(self.head.last());
            self.head.push(flows);
        }
        let (mut low, mut high) = (f64::INFINITY, 0.0_f64);
        for (now, before) in self.mass.iter_mut().zip(&period_ago) {
            if *now < NEGLIGIBLE_MASS {
                *now = 0.0;
            }
            if *now > 0.0 || *before > 0.0 {
                (low, high) = (low.min(*now / before), high.max(*now / before));
            }
        }
        self.tail_status = self.try_close_tail(low, high);
        if let (None, TailStatus::Closed(tail)) = (&self.summation_tail, &self.tail_status) {
            self.summation_tail = Some(tail.clone());
        }
    }

    fn try_close_tail(&mut self, low: f64, high: f64) -> TailStatus {
        let (rounds, period) = (self.head.len() - 1, self.chain.period);
        let closed = |tail: Option<ChainTail>| {
            tail.map_or(TailStatus::Unavailable(OVERFLOW), TailStatus::Closed)
        };
        if !self.head[rounds].live.is_finite() {
            self.head.truncate(1);
            return TailStatus::Unavailable(OVERFLOW);
        }
        if high == 0.0 {
            return TailStatus::Closed(ChainTail::empty(&self.head));
        }
        // The factors are rounded, so their range is only known to within epsilon.
        let ratio_range = high - low + f64::EPSILON;
        if ratio_range <= RATE_TOLERANCE * (1.0 - high) {
            return closed(ChainTail::geometric(&self.head, period, &self.cancel));
        }
        let is_last = self.is_out_of_rounds();
        if rounds >= self.next_check || is_last {
            self.next_check = rounds + rounds / 16;
            if self.summation_tail.is_none()
                && high < 1.0
                && self.is_within_tolerance(ratio_range, high)
            {
                self.summation_tail = ChainTail::geometric(&self.head, period, &self.cancel);
            }
            let elimination_round = if self.head[rounds].live > SMALL_LIVE_MASS {
                ROUNDS_BEFORE_ELIMINATION
            } else {
                MAX_ROUNDS_BEFORE_ELIMINATION
            };
            if self.summation_tail.is_none()
                && !self.has_tried_elimination
                && (rounds >= elimination_round || is_last)
            {
                self.has_tried_elimination = true;
                self.fundamental = FundamentalMatrix::new(self.chain, &self.cancel);
            }
            if self.check_remainder(high) {
                return closed(ChainTail::geometric(&self.head, period, &self.cancel));
            }
        }
        if !is_last {
            TailStatus::Open
        } else if self.mass.len() <= MAX_SQUARING_STATES {
            closed(ChainTail::from_full_chain(
                &self.head,
                &self.mass,
                &mut self.operator,
                period,
                &self.cancel,
            ))
        } else {
            TailStatus::Unavailable(TOO_SLOW)
        }
    }

    fn is_out_of_rounds(&self) -> bool {
        let rounds = self.head.len() - 1;
        (rounds >= ROUNDS_BEFORE_SQUARING && self.mass.len() <= MAX_SQUARING_STATES)
            || rounds as u64 >= MIN_ROUNDS.max(MAX_WORK / self.operator.cost())
            || rounds * (12 + self.head[0].rewards.len()) >= MAX_STORED_VALUES
    }

    /// Whether a geometric tail from this round would leave every sum within its tolerance.
    fn is_within_tolerance(&self, ratio_range: f64, high: f64) -> bool {
        // Σ xⁿ has derivative 1 / (1 − x)², so this times the last period's flow bounds the error.
        let error_factor = ratio_range / (1.0 - high).portable_powi(2);
        let (rounds, period) = (self.head.len() - 1, self.chain.period);
        let (recent, now) = (self.sum_from(rounds + 1 - period), &self.head[rounds]);
        if error_factor * recent.finishing > TOTAL_TOLERANCE * now.done
            || error_factor * recent.trapping > TOTAL_TOLERANCE * now.trapped
        {
            return false;
        }
        let total = self.sum_from(1);
        let mut rewards = recent.rewards.iter().zip(&total.rewards);
        // Under the weights n·xⁿ, the mean cube of the length is less than `length`³.
        let length = rounds as f64 + 4.0 * period as f64 / (1.0 - high);
        rewards.all(|(recent, total)| error_factor * recent.abs() <= TOTAL_TOLERANCE * total.abs())
            && error_factor * recent.finishing * length.portable_powi(3)
                <= MOMENT_TOLERANCE * self.sd_cubed()
    }

    fn sum_from(&self, first: usize) -> RoundFlows {
        let mut sum = RoundFlows::zero(self.chain);
        for flows in &self.head[first..] {
            sum.add_scaled(flows, 1.0);
        }
        sum
    }

    /// A lower bound on the cube of the length's standard deviation, from the finished games.
    fn sd_cubed(&self) -> f64 {
        let (mut mean, mut variance) = (0.0, 0.0);
        let done = self.head[self.head.len() - 1].done;
        for (rounds, flows) in self.head.iter().enumerate() {
            mean += rounds as f64 * flows.finishing / done;
        }
        for (rounds, flows) in self.head.iter().enumerate() {
            variance += (rounds as f64 - mean).portable_powi(2) * flows.finishing;
        }
        variance * variance.sqrt()
    }

    /// Returns whether repeating the last period geometrically reproduces the remaining moments. A
    /// steady hazard rate is not enough: behind two bottlenecks, it stays at the wrong value for a
    /// long time. Also sets an empty `summation_tail` if the remainder is negligible.
    fn check_remainder(&mut self, high: f64) -> bool {
        let Some(fundamental) = &self.fundamental else { return false };
        let [first, second, third] =
            self.operator.repeated_sums(fundamental, &self.mass).map(|flows| flows.live);
        let (rounds, period) = (self.head.len() - 1, self.chain.period);
        let (live, live_before) = (self.head[rounds].live, self.head[rounds - period].live);
        let now = rounds as f64 + 1.0;
        let third_moment_bound =
            live * now.portable_powi(3) + 12.0 * (first * now * now + second * now + third);
        if self.summation_tail.is_none() && third_moment_bound <= TOTAL_TOLERANCE * self.sd_cubed()
        {
            self.summation_tail = Some(ChainTail::empty(&self.head));
        }
        let recent = self.sum_from(rounds + 1 - period);
        let (factor, hazard) =
            (live / live_before, (recent.finishing + recent.trapping) / live_before);
        let (mut model_first, mut model_second) = (0.0, 0.0);
        for (phase, flows) in self.head[rounds + 1 - period..].iter().enumerate() {
            let later = flows.live * factor / hazard;
            model_first += later;
            model_second += later * (phase as f64 + period as f64 * factor / hazard);
        }
        let agrees = |model: f64, actual: f64| (model / actual - 1.0).abs() < MOMENT_TOLERANCE;
        // Slow games that are too rare to affect the moments could still dominate the far tail.
        let has_no_slower_mode = high - factor <= 1e-9 * hazard + 1e-14;
        agrees(model_first, first) && agrees(model_second, second) && has_no_slower_mode
    }
}
