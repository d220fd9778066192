//! A chain's exact columns. A chain of one token stands for any number of independent players.

use super::curve::{BATCH, ChainCurve, EliminationResult};
use super::order_statistic::OrderStatistic;
use super::round::RoundFlows;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::engine::power::PortablePowi;
use crate::engine::table::{ExactDistribution, PERCENTILES, Statistics};
use crate::model::chain::Chain;
use crate::model::simulation::{Seating, Until};

/// `lengths = "all"` goes on until less than this remains, or this many lengths are listed.
const PMF_TABLE_CUTOFF: f64 = 1e-9;
const MAX_LISTED: usize = 10_000;

/// A sum that reaches a share exactly may fall short of it by rounding.
const QUANTILE_TOLERANCE: f64 = 1e-12;

/// A later length is the mode only if it is likelier by more than the error of the two chances.
const MODE_MARGIN: f64 = 1e-14;
const STRIDED_MODE_MARGIN: f64 = 1e-9;

/// Below these shares of the mean's square, a variance that is found by subtraction is too rough for
/// the skewness, and for itself.
const SKEWNESS_CANCELLATION_LIMIT: f64 = 1e-4;
const SD_CANCELLATION_LIMIT: f64 = 1e-7;

const ELIMINATION_FAILED: &str = "the loops within one round are too tangled to solve";
const TAIL_TOO_UNEVEN: &str = "the tail is too uneven to sum, and too long to step through";

/// Sums over whole games.
struct GameTotals {
    finish: f64,
    mean: f64,
    variance: f64,
    third: f64,
    turns: f64,
    wins: Vec<f64>,
    /// Each named end, then each counter.
    rewards: Vec<f64>,
}

/// The likeliest length among the terms of a sum.
#[derive(Default)]
struct ModeCandidate {
    rounds: f64,
    probability: f64,
    gap: f64,
    /// At least the chance of the lengths that were not looked at.
    unseen_mass: f64,
}

pub struct ChainSolution<'a> {
    chain: &'a Chain,
    tokens: OrderStatistic,
    curve: Option<ChainCurve<'a>>,
    totals: Option<GameTotals>,
    peak: ModeCandidate,
    is_uneven: bool,
}

impl<'a> ChainSolution<'a> {
    pub fn new(chain: &'a Chain, seating: Seating, cancel: &'a CancelToken) -> Result<Self> {
        let tokens =
            OrderStatistic { count: seating.players / chain.shape.seats, until: seating.until };
        let curve = ChainCurve::new(chain, cancel);
        cancel.check()?;
        let peak = ModeCandidate { unseen_mass: 1.0, ..ModeCandidate::default() };
        let mut solution = Self { chain, tokens, curve, totals: None, peak, is_uneven: false };
        let summed = solution.sum_over_lengths();
        let eliminated = solution.curve.as_ref().and_then(|curve| curve.eliminated.as_ref());
        solution.is_uneven = summed.is_none();
        solution.totals = match eliminated.filter(|_| tokens.count == 1) {
            Some(eliminated) => {
                let totals = solution.totals_from_elimination(eliminated);
                if totals.third.is_nan() { summed.or(Some(totals)) } else { Some(totals) }
            }
            None => summed,
        };
        Ok(solution)
    }

    fn totals_from_elimination(&self, eliminated: &EliminationResult) -> GameTotals {
        let EliminationResult { totals, moments: [first, second, third] } = eliminated;
        let (square, cube) = (2.0 * second + first, 6.0 * (third + second) + first);
        let variance = square - first * first;
        let third = cube - 3.0 * first * variance - first.portable_powi(3);
        let (wins, rewards) = totals.rewards.split_at(self.chain.shape.seats);
        GameTotals {
            finish: totals.finishing,
            mean: first + 1.0,
            variance: if variance > SD_CANCELLATION_LIMIT * square { variance } else { f64::NAN },
            third: if variance > SKEWNESS_CANCELLATION_LIMIT * square { third } else { f64::NAN },
            turns: first * self.chain.shape.seats as f64 + totals.last_turns,
            wins: wins.to_vec(),
            rewards: rewards.to_vec(),
        }
    }

    /// Sums over every length, and notes the peak on the way.
    fn sum_over_lengths(&mut self) -> Option<GameTotals> {
        let (tokens, shape, peak) = (self.tokens, self.chain.shape, &mut self.peak);
        let players = tokens.count * shape.seats;
        let mut lengths: Vec<(f64, f64)> = Vec::new();
        let mut wins: Vec<f64> = vec![0.0; players];
        let mut rewards: Vec<f64> = vec![0.0; shape.named_ends + shape.counters];
        let mut turns = 0.0;
        self.curve.as_ref()?.for_each_term(tokens.count, &mut |term| {
            let (flows, p) = (term.flows, tokens.pmf(term.flows));
            lengths.push((term.rounds, term.weight * p));
            let margin = if term.gap > 0.0 { STRIDED_MODE_MARGIN } else { MODE_MARGIN };
            if p > peak.probability * (1.0 + margin) {
                (peak.rounds, peak.probability, peak.gap) = (term.rounds, p, term.gap);
            }
            peak.unseen_mass = tokens.pending(flows);
            for (sum, reward) in rewards.iter_mut().zip(&flows.rewards[shape.seats..]) {
                *sum += term.weight * reward * tokens.expected_active_seats(flows);
            }
            let earlier_turns = (term.rounds - 1.0) * players as f64;
            if tokens.count == 1 {
                turns += term.weight * (earlier_turns * flows.finishing + flows.last_turns);
                for (sum, reward) in wins.iter_mut().zip(&flows.rewards) {
                    *sum += term.weight * reward;
                }
                return;
            }
            // A seat wins if the seats before it outlast this round, and those after it the last.
            let (now, before) = (flows.unfinished(), flows.unfinished() + flows.finishing);
            for (seat, sum) in wins.iter_mut().enumerate() {
                let others = now.portable_powi(seat as i32)
                    * before.portable_powi((players - 1 - seat) as i32);
                *sum += term.weight * flows.finishing * others;
                turns += term.weight
                    * flows.finishing
                    * match tokens.until {
                        Until::First => others * (earlier_turns + (seat + 1) as f64),
                        Until::All => term.rounds,
                    };
            }
        })?;
        peak.unseen_mass = 0.0;
        let moment = |about: f64, power: i32| -> f64 {
            lengths.iter().map(|(rounds, p)| (rounds - about).portable_powi(power) * p).sum()
        };
        let finish = moment(0.0, 0);
        // Measuring from the peak keeps a length that is certain free of rounding.
        let mean = peak.rounds + moment(peak.rounds, 1) / finish;
        let (variance, third) = (moment(mean, 2), moment(mean, 3));
        Some(GameTotals { finish, mean, variance, third, turns, wins, rewards })
    }

    /// A chance that was summed. Where every game ends, a certain outcome comes out as exactly 1.
    fn normalize(&self, p: f64) -> Option<f64> {
        let totals = self.totals.as_ref()?;
        let always_finishes = !self.chain.has_traps() && self.tokens.count == 1;
        let normalized = if always_finishes { p / totals.finish } else { p };
        normalized.is_finite().then_some(normalized.min(1.0))
    }

    /// The chance of a named end.
    pub fn end_probability(&self, name: usize) -> Option<f64> {
        self.normalize(self.totals.as_ref()?.rewards[name])
    }

    /// A counter's expected total. There is none if it goes on changing in a game that cannot end.
    pub fn expected_counter(&self, counter: usize) -> Option<f64> {
        let total = self.totals.as_ref()?.rewards[self.chain.shape.named_ends + counter];
        (total.is_finite() && !self.chain.counter_changes_in_traps(counter)).then_some(total)
    }

    fn finish_probability(&self) -> Option<f64> {
        if self.chain.has_traps() {
            self.normalize(self.totals.as_ref()?.finish)
        } else {
            Some(1.0)
        }
    }

    fn evaluate(
        &mut self,
        rounds: f64,
        function: fn(OrderStatistic, &RoundFlows) -> f64,
    ) -> Option<f64> {
        Some(function(self.tokens, &*self.curve.as_mut()?.at(rounds)?))
    }

    /// The least length whose cumulative chance reaches `share`.
    fn quantile(&mut self, level: f64) -> Option<f64> {
        let p_finish = self.finish_probability().unwrap_or(1.0);
        if p_finish < level * (1.0 - QUANTILE_TOLERANCE) {
            return None;
        }
        let rounds = self.first_length_where(OrderStatistic::cdf, |done| {
            done >= level * (1.0 - QUANTILE_TOLERANCE)
        })?;
        let is_asymptote = p_finish <= level * (1.0 + QUANTILE_TOLERANCE)
            && self.evaluate(rounds, OrderStatistic::pending)? > 0.0;
        (!is_asymptote).then_some(rounds)
    }

    /// The least length at which a figure meets a condition that, once met, stays met.
    fn first_length_where(
        &mut self,
        function: fn(OrderStatistic, &RoundFlows) -> f64,
        predicate: impl Fn(f64) -> bool,
    ) -> Option<f64> {
        let (mut low, mut high) = (0.0, 1.0);
        while !predicate(self.evaluate(high, function)?) {
            let curve = self.curve.as_ref()?;
            // Stepping is dear, and where the far tail is unknown a leap could pass the last round.
            let is_stepped = curve.is_open() || curve.unavailable_reason().is_some();
            (low, high) = (high, if is_stepped { high + BATCH as f64 } else { 2.0 * high });
            if high > 1e300 {
                return None;
            }
        }
        loop {
            let middle = f64::midpoint(low, high).floor();
            if middle <= low || middle >= high {
                return Some(high);
            }
            if predicate(self.evaluate(middle, function)?) { high = middle } else { low = middle }
        }
    }

    /// The least of the most likely lengths.
    fn mode(&mut self) -> Option<f64> {
        let ModeCandidate { rounds, probability, gap, unseen_mass } = self.peak;
        if probability == 0.0 || unseen_mass > probability {
            return None;
        }
        // Where the sum skipped lengths, the peak is found by bisecting on the slope, a whole number
        // of periods from the best term. The slope stays sharp where the peak itself is flat.
        let period = self.chain.period as f64;
        let half_width = (gap * 1e-4 / period).floor();
        let (mut low, mut high) = (-gap.min(rounds - 1.0) / period, 2.0 * gap / period);
        loop {
            let middle = f64::midpoint(low, high).floor();
            if middle <= low || middle >= high {
                return Some(rounds + high * period);
            }
            let later = self.pmf(rounds + (middle + half_width + 1.0) * period)?;
            let earlier = self.pmf((rounds + (middle - half_width) * period).max(1.0))?;
            if later > earlier { low = middle } else { high = middle }
        }
    }
}

impl ExactDistribution for ChainSolution<'_> {
    fn statistics(&mut self) -> Statistics {
        let min = self.chain.min_rounds();
        let p_min = min.and_then(|min| self.pmf(min as f64));
        let mut statistics = Statistics {
            p_finish: self.finish_probability(),
            min,
            p_min: p_min.and_then(|p| self.normalize(p)).or(p_min),
            mode: self.mode(),
            quantiles: PERCENTILES.map(|percent| self.quantile(f64::from(percent) / 100.0)),
            ..Statistics::default()
        };
        let finite = |x: f64| x.is_finite().then_some(x);
        if let Some(totals) = &self.totals {
            statistics.p_win = totals.wins.iter().map(|wins| self.normalize(*wins)).collect();
            statistics.mean = finite(totals.mean);
            statistics.sd = finite(totals.variance.sqrt());
            statistics.skewness = finite(totals.third / totals.variance / totals.variance.sqrt());
            statistics.mean_turns = finite(totals.turns);
        }
        if self.chain.has_traps() {
            let infinite = Some(f64::INFINITY);
            (statistics.mean, statistics.sd) = (infinite, infinite);
            (statistics.mean_turns, statistics.skewness) = (infinite, None);
        }
        statistics
    }

    fn pmf(&mut self, rounds: f64) -> Option<f64> {
        self.evaluate(rounds, OrderStatistic::pmf)
    }

    fn survival(&mut self, rounds: f64) -> Option<f64> {
        Some(self.evaluate(rounds, OrderStatistic::survival)?.min(1.0))
    }

    fn upper_quantile(&mut self, tail_fraction: f64) -> Option<f64> {
        self.quantile(self.finish_probability()? * (1.0 - tail_fraction))
    }

    fn pmf_table(&mut self) -> Vec<(u64, f64)> {
        let mut table: Vec<(u64, f64)> = Vec::new();
        for rounds in 1..=10 * MAX_LISTED as u64 {
            let Some(p) = self.pmf(rounds as f64) else { break };
            if p > 0.0 {
                table.push((rounds, p));
            }
            let pending = self.evaluate(rounds as f64, OrderStatistic::pending);
            if pending < Some(PMF_TABLE_CUTOFF) || table.len() == MAX_LISTED {
                break;
            }
        }
        table
    }

    fn max_length_interval(&mut self, games: u64) -> Option<(f64, f64)> {
        let mut bound = |level: f64| {
            let per_game = -libm::expm1(libm::log(level) / games as f64);
            self.first_length_where(OrderStatistic::survival, |survival| survival <= per_game)
        };
        Some((bound(0.025)?, bound(0.975)?))
    }

    fn unavailable_reason(&self) -> Option<&'static str> {
        let Some(curve) = &self.curve else { return Some(ELIMINATION_FAILED) };
        curve.unavailable_reason().or(self.is_uneven.then_some(TAIL_TOO_UNEVEN))
    }
}
