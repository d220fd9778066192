//! A chain's flows in every round: stepped until the rest is known, within a bound.
//!
//! If one period multiplies each state's mass by a factor between `low` and `high`, then so does
//! every later period, since a step only adds and multiplies chances (L. Collatz, 1942; H. Wielandt,
//! 1950). That bounds all that is yet to flow. Where a game is too slow for those bounds to close,
//! the chain is eliminated, and the moments of what remains show when its tail is geometric.

use std::borrow::Cow;

use super::round::{Flows, Stepper, WholeGame};
use super::tail::{ChainTail, SPENT, TailTerm};
use crate::base::stop::Stop;
use crate::engine::power::Power;
use crate::model::chain::Chain;

/// Rounds between two looks at the bounds, at least.
pub const BATCH: usize = 8;

/// The bound on the relative error of a total, and of the third moment, which is the worst moment.
const TOTAL_ERROR: f64 = 1e-11;
const MOMENT_ERROR: f64 = 1e-10;

/// Once the factors agree to this share of the rate of ending, any single chance in the tail is right
/// to 10⁻⁹, down to the least float.
const TIGHT: f64 = 1e-12;

/// If the bounds have not closed, the chain is eliminated after this many rounds; or, if all but
/// `FEW_LEFT` of the games are over, after the second number.
const PATIENCE: usize = 512;
const MOST_PATIENCE: usize = 4096;
const FEW_LEFT: f64 = 1e-3;

/// A chain with up to this many rests is squared after this many rounds.
const MOST_SQUARED_RESTS: usize = 500;
const ROUNDS_BEFORE_SQUARING: usize = 65_536;

/// Stepping ends after so many pushes, which take some seconds, but not before `FEWEST_ROUNDS`; and
/// once the flows kept are so many numbers.
const MOST_WORK: u64 = 4_000_000_000;
const FEWEST_ROUNDS: u64 = 1000;
const MOST_KEPT: usize = 16_000_000;

const TOO_SLOW: &str = "the game is too long to step through, and has too many states to square";
const OVERFLOW: &str = "the game is too long for floating-point numbers";

enum FarTail {
    Open,
    Known(ChainTail),
    /// Why it cannot be had.
    Unknown(&'static str),
}

/// The sums over all rounds, from elimination.
pub struct Eliminated {
    pub totals: Flows,
    /// See [`Stepper::binomial_moments`].
    pub moments: [f64; 3],
}

pub struct ChainCurve<'a> {
    chain: &'a Chain,
    stop: &'a Stop,
    stepper: Stepper<'a>,
    /// After the last round of `head`.
    mass: Vec<f64>,
    /// Indexed by the round, from 0.
    head: Vec<Flows>,
    /// The first tail that was good enough for sums. Single far chances may need more rounds.
    settled: Option<ChainTail>,
    far: FarTail,
    whole_game: Option<WholeGame>,
    has_tried_elimination: bool,
    /// The round from which the sums are looked at next. That takes a pass over all the rounds, so
    /// it is done ever more rarely.
    next_look: usize,
    /// Only for a game that needed elimination to settle.
    pub eliminated: Option<Eliminated>,
}

impl<'a> ChainCurve<'a> {
    /// Steps until sums can be had, or never will. `None` if not even one round can be played.
    pub fn new(chain: &'a Chain, stop: &'a Stop) -> Option<Self> {
        let stepper = Stepper::new(chain, stop)?;
        let mut curve = Self {
            chain,
            stop,
            mass: stepper.all_on(0),
            stepper,
            head: vec![Flows { live: 1.0, ..Flows::none(chain) }],
            settled: None,
            far: FarTail::Open,
            whole_game: None,
            has_tried_elimination: false,
            next_look: 0,
            eliminated: None,
        };
        while curve.settled.is_none() && curve.is_open() {
            curve.step_batch();
        }
        if let Some(whole_game) = &curve.whole_game {
            let start = curve.stepper.all_on(0);
            curve.eliminated = Some(Eliminated {
                totals: curve.stepper.play_out(whole_game, &mut start.clone()),
                moments: curve.stepper.binomial_moments(whole_game, &start),
            });
        }
        Some(curve)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.far, FarTail::Open)
    }

    pub fn why_unknown(&self) -> Option<&'static str> {
        match self.far {
            FarTail::Unknown(why) => Some(why),
            _ => None,
        }
    }

    /// `rounds` is a whole number. `None` where the far tail cannot be had.
    pub fn at(&mut self, rounds: f64) -> Option<Cow<'_, Flows>> {
        while rounds >= self.head.len() as f64 && self.is_open() {
            self.step_batch();
        }
        match (self.head.get(rounds as usize), &self.far) {
            (Some(flows), _) => Some(Cow::Borrowed(flows)),
            (None, FarTail::Known(tail)) => Some(Cow::Owned(tail.at(rounds))),
            (None, _) => None,
        }
    }

    /// See [`ChainTail::terms`]. On `None`, the terms given are only the first ones.
    pub fn terms(&self, power: usize, take: &mut dyn FnMut(TailTerm<'_>)) -> Option<()> {
        let last = self.settled.as_ref().map_or(self.head.len() - 1, |tail| tail.start);
        for (rounds, flows) in self.head[..=last].iter().enumerate().skip(1) {
            take(TailTerm { rounds: rounds as f64, flows, weight: 1.0, gap: 0.0 });
        }
        self.settled.as_ref()?.terms(power, take)
    }

    fn step_batch(&mut self) {
        let period = self.chain.period;
        let mut period_ago: Vec<f64> = Vec::new();
        for left in (1..=BATCH.next_multiple_of(period)).rev() {
            if self.stop.check().is_err() {
                self.far = FarTail::Unknown("it was interrupted");
                return;
            }
            if left == period {
                period_ago.clone_from(&self.mass);
            }
            let flows = self.stepper.play(&mut self.mass).after(self.head.last());
            self.head.push(flows);
        }
        let (mut low, mut high) = (f64::INFINITY, 0.0_f64);
        for (now, before) in self.mass.iter_mut().zip(&period_ago) {
            if *now < SPENT {
                *now = 0.0;
            }
            if *now > 0.0 || *before > 0.0 {
                (low, high) = (low.min(*now / before), high.max(*now / before));
            }
        }
        self.far = self.close(low, high);
        if let (None, FarTail::Known(tail)) = (&self.settled, &self.far) {
            self.settled = Some(tail.clone());
        }
    }

    fn close(&mut self, low: f64, high: f64) -> FarTail {
        let (rounds, period) = (self.head.len() - 1, self.chain.period);
        let known =
            |tail: Option<ChainTail>| tail.map_or(FarTail::Unknown(OVERFLOW), FarTail::Known);
        if !self.head[rounds].live.is_finite() {
            self.head.truncate(1);
            return FarTail::Unknown(OVERFLOW);
        }
        if high == 0.0 {
            return FarTail::Known(ChainTail::empty(&self.head));
        }
        // The factors are themselves rounded, so they prove no more than this.
        let spread = high - low + f64::EPSILON;
        if spread <= TIGHT * (1.0 - high) {
            return known(ChainTail::geometric(&self.head, period, self.stop));
        }
        let is_last = self.is_out_of_rounds();
        if rounds >= self.next_look || is_last {
            self.next_look = rounds + rounds / 16;
            if self.settled.is_none() && high < 1.0 && self.is_bounded(spread, high) {
                self.settled = ChainTail::geometric(&self.head, period, self.stop);
            }
            let patience = if self.head[rounds].live > FEW_LEFT { PATIENCE } else { MOST_PATIENCE };
            if self.settled.is_none()
                && !self.has_tried_elimination
                && (rounds >= patience || is_last)
            {
                self.has_tried_elimination = true;
                self.whole_game = WholeGame::new(self.chain, self.stop);
            }
            if self.look_at_remainder(high) {
                return known(ChainTail::geometric(&self.head, period, self.stop));
            }
        }
        if !is_last {
            FarTail::Open
        } else if self.mass.len() <= MOST_SQUARED_RESTS {
            known(ChainTail::whole(&self.head, &self.mass, &mut self.stepper, period, self.stop))
        } else {
            FarTail::Unknown(TOO_SLOW)
        }
    }

    fn is_out_of_rounds(&self) -> bool {
        let rounds = self.head.len() - 1;
        (rounds >= ROUNDS_BEFORE_SQUARING && self.mass.len() <= MOST_SQUARED_RESTS)
            || rounds as u64 >= FEWEST_ROUNDS.max(MOST_WORK / self.stepper.work())
            || rounds * (12 + self.head[0].marks.len()) >= MOST_KEPT
    }

    /// Whether a geometric tail from here would leave every sum within its allowed error.
    fn is_bounded(&self, spread: f64, high: f64) -> bool {
        // Σ xⁿ has the slope 1 / (1 − x)², so this times the last period's flow bounds the error.
        let doubt = spread / (1.0 - high).power(2);
        let (rounds, period) = (self.head.len() - 1, self.chain.period);
        let (recent, now) = (self.sum_from(rounds + 1 - period), &self.head[rounds]);
        if doubt * recent.finishing > TOTAL_ERROR * now.done
            || doubt * recent.trapping > TOTAL_ERROR * now.stuck
        {
            return false;
        }
        let total = self.sum_from(1);
        let mut marks = recent.marks.iter().zip(&total.marks);
        // Weighted by n·xⁿ, the cube of the length averages less than the cube of this.
        let length = rounds as f64 + 4.0 * period as f64 / (1.0 - high);
        marks.all(|(recent, total)| doubt * recent.abs() <= TOTAL_ERROR * total.abs())
            && doubt * recent.finishing * length.power(3) <= MOMENT_ERROR * self.sd_cubed()
    }

    fn sum_from(&self, first: usize) -> Flows {
        let mut sum = Flows::none(self.chain);
        for flows in &self.head[first..] {
            sum.add(flows, 1.0);
        }
        sum
    }

    /// At most the cube of the length's standard deviation, from the games that have ended.
    fn sd_cubed(&self) -> f64 {
        let (mut mean, mut variance) = (0.0, 0.0);
        let done = self.head[self.head.len() - 1].done;
        for (rounds, flows) in self.head.iter().enumerate() {
            mean += rounds as f64 * flows.finishing / done;
        }
        for (rounds, flows) in self.head.iter().enumerate() {
            variance += (rounds as f64 - mean).power(2) * flows.finishing;
        }
        variance * variance.sqrt()
    }

    /// Settles the sums if what remains is too little to matter, and says whether the last period,
    /// repeated in proportion, has the moments of what remains. A steady rate of ending alone proves
    /// nothing: behind two bottlenecks it is steady for ages, at the wrong value.
    fn look_at_remainder(&mut self, high: f64) -> bool {
        let Some(whole_game) = &self.whole_game else { return false };
        let [first, second, third] = self.stepper.binomial_moments(whole_game, &self.mass);
        let (rounds, period) = (self.head.len() - 1, self.chain.period);
        let (live, live_before) = (self.head[rounds].live, self.head[rounds - period].live);
        let now = rounds as f64 + 1.0;
        let late_cube = live * now.power(3) + 12.0 * (first * now * now + second * now + third);
        if self.settled.is_none() && late_cube <= TOTAL_ERROR * self.sd_cubed() {
            self.settled = Some(ChainTail::empty(&self.head));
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
        let agrees = |model: f64, truth: f64| (model / truth - 1.0).abs() < MOMENT_ERROR;
        // Games too few to show in the moments would still take over the far tail, if they were slower.
        let hides_none = high - factor <= 1e-9 * hazard + 1e-14;
        agrees(model_first, first) && agrees(model_second, second) && hides_none
    }
}
