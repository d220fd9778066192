//! A chain's exact columns. A chain of one token stands for any number of independent players.

use super::curve::{BATCH, ChainCurve, Eliminated};
use super::round::Flows;
use super::tokens::Tokens;
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::engine::exact::{ExactLengths, PERCENTILES, Statistics};
use crate::engine::power::Power;
use crate::model::chain::Chain;
use crate::model::simulation::{Seating, Until};

/// `lengths = "all"` goes on until less than this remains, or this many lengths are listed.
const LISTED_REMAINDER: f64 = 1e-9;
const MOST_LISTED: usize = 10_000;

/// A sum that reaches a share exactly may fall short of it by rounding.
const SLACK: f64 = 1e-12;

/// A later length is the mode only if it is likelier by more than the error of the two chances.
const MODE_MARGIN: f64 = 1e-14;
const SKIPPING_MODE_MARGIN: f64 = 1e-9;

/// Below these shares of the mean's square, a variance that is found by subtraction is too rough for
/// the skewness, and for itself.
const NARROW: f64 = 1e-4;
const TOO_NARROW: f64 = 1e-7;

const TANGLED: &str = "the loops within one round are too tangled to solve";
const UNEVEN: &str = "the tail is too uneven to sum, and too long to step through";

/// Sums over whole games.
struct GameTotals {
    finish: f64,
    mean: f64,
    variance: f64,
    third: f64,
    turns: f64,
    wins: Vec<f64>,
    /// Each named end, then each counter.
    marks: Vec<f64>,
}

/// The likeliest length among the terms of a sum.
#[derive(Default)]
struct Peak {
    rounds: f64,
    chance: f64,
    gap: f64,
    /// At least the chance of the lengths that were not looked at.
    unseen: f64,
}

pub struct ChainSolution<'a> {
    chain: &'a Chain,
    tokens: Tokens,
    curve: Option<ChainCurve<'a>>,
    totals: Option<GameTotals>,
    peak: Peak,
    is_uneven: bool,
}

impl<'a> ChainSolution<'a> {
    pub fn new(chain: &'a Chain, seating: Seating, stop: &'a Stop) -> Result<Self> {
        let tokens = Tokens { count: seating.players / chain.shape.seats, until: seating.until };
        let curve = ChainCurve::new(chain, stop);
        stop.check()?;
        let peak = Peak { unseen: 1.0, ..Peak::default() };
        let mut solution = Self { chain, tokens, curve, totals: None, peak, is_uneven: false };
        let summed = solution.sum();
        let eliminated = solution.curve.as_ref().and_then(|curve| curve.eliminated.as_ref());
        solution.is_uneven = summed.is_none();
        solution.totals = match eliminated.filter(|_| tokens.count == 1) {
            Some(eliminated) => {
                let totals = solution.totals_of(eliminated);
                if totals.third.is_nan() { summed.or(Some(totals)) } else { Some(totals) }
            }
            None => summed,
        };
        Ok(solution)
    }

    fn totals_of(&self, eliminated: &Eliminated) -> GameTotals {
        let Eliminated { totals, moments: [first, second, third] } = eliminated;
        let (square, cube) = (2.0 * second + first, 6.0 * (third + second) + first);
        let variance = square - first * first;
        let third = cube - 3.0 * first * variance - first.power(3);
        let (wins, marks) = totals.marks.split_at(self.chain.shape.seats);
        GameTotals {
            finish: totals.finishing,
            mean: first + 1.0,
            variance: if variance > TOO_NARROW * square { variance } else { f64::NAN },
            third: if variance > NARROW * square { third } else { f64::NAN },
            turns: first * self.chain.shape.seats as f64 + totals.last_turns,
            wins: wins.to_vec(),
            marks: marks.to_vec(),
        }
    }

    /// Sums over every length, and notes the peak on the way.
    fn sum(&mut self) -> Option<GameTotals> {
        let (tokens, shape, peak) = (self.tokens, self.chain.shape, &mut self.peak);
        let players = tokens.count * shape.seats;
        let mut lengths: Vec<(f64, f64)> = Vec::new();
        let mut wins: Vec<f64> = vec![0.0; players];
        let mut marks: Vec<f64> = vec![0.0; shape.named_ends + shape.counters];
        let mut turns = 0.0;
        self.curve.as_ref()?.terms(tokens.count, &mut |term| {
            let (flows, chance) = (term.flows, tokens.chance(term.flows));
            lengths.push((term.rounds, term.weight * chance));
            let margin = if term.gap > 0.0 { SKIPPING_MODE_MARGIN } else { MODE_MARGIN };
            if chance > peak.chance * (1.0 + margin) {
                (peak.rounds, peak.chance, peak.gap) = (term.rounds, chance, term.gap);
            }
            peak.unseen = tokens.pending(flows);
            for (sum, mark) in marks.iter_mut().zip(&flows.marks[shape.seats..]) {
                *sum += term.weight * mark * tokens.playing(flows);
            }
            let earlier_turns = (term.rounds - 1.0) * players as f64;
            if tokens.count == 1 {
                turns += term.weight * (earlier_turns * flows.finishing + flows.last_turns);
                for (sum, mark) in wins.iter_mut().zip(&flows.marks) {
                    *sum += term.weight * mark;
                }
                return;
            }
            // A seat wins if the seats before it outlast this round, and those after it the last.
            let (now, before) = (flows.unfinished(), flows.unfinished() + flows.finishing);
            for (seat, sum) in wins.iter_mut().enumerate() {
                let others = now.power(seat as i32) * before.power((players - 1 - seat) as i32);
                *sum += term.weight * flows.finishing * others;
                turns += term.weight
                    * flows.finishing
                    * match tokens.until {
                        Until::First => others * (earlier_turns + (seat + 1) as f64),
                        Until::All => term.rounds,
                    };
            }
        })?;
        peak.unseen = 0.0;
        let moment = |about: f64, power: i32| -> f64 {
            lengths.iter().map(|(rounds, chance)| (rounds - about).power(power) * chance).sum()
        };
        let finish = moment(0.0, 0);
        // Measuring from the peak keeps a length that is certain free of rounding.
        let mean = peak.rounds + moment(peak.rounds, 1) / finish;
        let (variance, third) = (moment(mean, 2), moment(mean, 3));
        Some(GameTotals { finish, mean, variance, third, turns, wins, marks })
    }

    /// A chance that was summed. Where every game ends, a certain outcome comes out as exactly 1.
    fn share(&self, chance: f64) -> Option<f64> {
        let totals = self.totals.as_ref()?;
        let is_of_all = !self.chain.has_traps() && self.tokens.count == 1;
        let share = if is_of_all { chance / totals.finish } else { chance };
        share.is_finite().then_some(share.min(1.0))
    }

    /// The chance of a named end.
    pub fn end_chance(&self, name: usize) -> Option<f64> {
        self.share(self.totals.as_ref()?.marks[name])
    }

    /// A counter's expected total. There is none if it goes on changing in a game that cannot end.
    pub fn total(&self, counter: usize) -> Option<f64> {
        let total = self.totals.as_ref()?.marks[self.chain.shape.named_ends + counter];
        (total.is_finite() && !self.chain.counts_in_traps(counter)).then_some(total)
    }

    fn finish_chance(&self) -> Option<f64> {
        if self.chain.has_traps() { self.share(self.totals.as_ref()?.finish) } else { Some(1.0) }
    }

    fn read(&mut self, rounds: f64, figure: fn(Tokens, &Flows) -> f64) -> Option<f64> {
        Some(figure(self.tokens, &*self.curve.as_mut()?.at(rounds)?))
    }

    /// The least length whose cumulative chance reaches `share`.
    fn quantile(&mut self, share: f64) -> Option<f64> {
        let ceiling = self.finish_chance().unwrap_or(1.0);
        if ceiling < share * (1.0 - SLACK) {
            return None;
        }
        let rounds = self.least(Tokens::done, |done| done >= share * (1.0 - SLACK))?;
        let is_only_approached =
            ceiling <= share * (1.0 + SLACK) && self.read(rounds, Tokens::pending)? > 0.0;
        (!is_only_approached).then_some(rounds)
    }

    /// The least length at which a figure meets a condition that, once met, stays met.
    fn least(
        &mut self,
        figure: fn(Tokens, &Flows) -> f64,
        holds: impl Fn(f64) -> bool,
    ) -> Option<f64> {
        let (mut low, mut high) = (0.0, 1.0);
        while !holds(self.read(high, figure)?) {
            let curve = self.curve.as_ref()?;
            // Stepping is dear, and where the far tail is unknown a leap could pass the last round.
            let is_stepped = curve.is_open() || curve.why_unknown().is_some();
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
            if holds(self.read(middle, figure)?) { high = middle } else { low = middle }
        }
    }

    /// The least of the most likely lengths.
    fn mode(&mut self) -> Option<f64> {
        let Peak { rounds, chance, gap, unseen } = self.peak;
        if chance == 0.0 || unseen > chance {
            return None;
        }
        // Where the sum skipped lengths, the peak is found by bisecting on the slope, a whole number
        // of periods from the best term. The slope stays sharp where the peak itself is flat.
        let period = self.chain.period as f64;
        let reach = (gap * 1e-4 / period).floor();
        let (mut low, mut high) = (-gap.min(rounds - 1.0) / period, 2.0 * gap / period);
        loop {
            let middle = f64::midpoint(low, high).floor();
            if middle <= low || middle >= high {
                return Some(rounds + high * period);
            }
            let later = self.chance(rounds + (middle + reach + 1.0) * period)?;
            let earlier = self.chance((rounds + (middle - reach) * period).max(1.0))?;
            if later > earlier { low = middle } else { high = middle }
        }
    }
}

impl ExactLengths for ChainSolution<'_> {
    fn statistics(&mut self) -> Statistics {
        let min = self.chain.fewest_rounds();
        let p_min = min.and_then(|min| self.chance(min as f64));
        let mut statistics = Statistics {
            p_finish: self.finish_chance(),
            min,
            p_min: p_min.and_then(|chance| self.share(chance)).or(p_min),
            mode: self.mode(),
            quantiles: PERCENTILES.map(|percent| self.quantile(f64::from(percent) / 100.0)),
            ..Statistics::default()
        };
        let finite = |x: f64| x.is_finite().then_some(x);
        if let Some(totals) = &self.totals {
            statistics.p_win = totals.wins.iter().map(|wins| self.share(*wins)).collect();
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

    fn chance(&mut self, rounds: f64) -> Option<f64> {
        self.read(rounds, Tokens::chance)
    }

    fn over(&mut self, rounds: f64) -> Option<f64> {
        Some(self.read(rounds, Tokens::over)?.min(1.0))
    }

    fn reach(&mut self, share: f64) -> Option<f64> {
        self.quantile(self.finish_chance()? * (1.0 - share))
    }

    fn listing(&mut self) -> Vec<(u64, f64)> {
        let mut listing: Vec<(u64, f64)> = Vec::new();
        for rounds in 1..=10 * MOST_LISTED as u64 {
            let Some(chance) = self.chance(rounds as f64) else { break };
            if chance > 0.0 {
                listing.push((rounds, chance));
            }
            let pending = self.read(rounds as f64, Tokens::pending);
            if pending < Some(LISTED_REMAINDER) || listing.len() == MOST_LISTED {
                break;
            }
        }
        listing
    }

    fn longest_of(&mut self, games: u64) -> Option<(f64, f64)> {
        let mut bound = |share: f64| {
            let each = -libm::expm1(libm::log(share) / games as f64);
            self.least(Tokens::over, |over| over <= each)
        };
        Some((bound(0.025)?, bound(0.975)?))
    }

    fn why_unknown(&self) -> Option<&'static str> {
        let Some(curve) = &self.curve else { return Some(TANGLED) };
        curve.why_unknown().or(self.is_uneven.then_some(UNEVEN))
    }
}
