//! The [`Curve`] of a general chain, and its sums over all lengths. A chain of one token serves any
//! number of independent players.

use super::curve::{BATCH, ChainCurve, EliminationResult};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::engine::distribution::{
    Curve, LengthMoments, ModeBracket, OrderStatistic, Peak, Rewards, STEPPED_MARGIN, Summary,
    TokenState,
};
use crate::engine::power::PortablePowi;
use crate::model::chain::Chain;
use crate::model::simulation::{Seating, Until};

/// The relative error of a probability in the part of the tail where a sum skips lengths.
const STRIDED_MARGIN: f64 = 1e-9;

const ELIMINATION_FAILED: &str = "the loops within one round are too complex to solve";
const TAIL_TOO_UNEVEN: &str = "the tail is too uneven to sum, and too long to step through";

/// Probabilities and expectations over whole games.
struct GameTotals {
    finish: f64,
    moments: LengthMoments,
    turns: f64,
    wins: Vec<f64>,
    /// Each named end, then each counter, then each score.
    rewards: Vec<f64>,
    /// For each named end, E[T; the game ends that way].
    rounds_by_end: Vec<f64>,
}

/// The most probable length among the terms of a sum.
#[derive(Default)]
struct ModeCandidate {
    peak: Peak,
    /// The spacing of the terms around the peak in rounds, or 0 if none were skipped.
    gap: f64,
    /// An upper bound on the probability of the lengths beyond the last term.
    unseen_mass: f64,
}

pub struct ChainSolution<'a> {
    chain: &'a Chain,
    seating: Seating,
    tokens: OrderStatistic,
    curve: Option<ChainCurve<'a>>,
    totals: Option<GameTotals>,
    mode: ModeCandidate,
    is_uneven: bool,
}

impl<'a> ChainSolution<'a> {
    pub fn new(chain: &'a Chain, seating: Seating, cancel: &CancelToken) -> Result<Self> {
        let tokens =
            OrderStatistic { count: seating.players / chain.shape.seats, until: seating.until };
        let curve = ChainCurve::new(chain, cancel);
        cancel.check()?;
        let mode = ModeCandidate { unseen_mass: 1.0, ..ModeCandidate::default() };
        let mut solution =
            Self { chain, seating, tokens, curve, totals: None, mode, is_uneven: false };
        let summed = solution.sum_over_lengths();
        let eliminated = solution.curve.as_ref().and_then(|curve| curve.eliminated.as_ref());
        solution.is_uneven = summed.is_none();
        solution.totals = match eliminated.filter(|_| tokens.count == 1) {
            Some(eliminated) => {
                let totals = solution.totals_from_elimination(eliminated);
                if totals.moments.third.is_nan() { summed.or(Some(totals)) } else { Some(totals) }
            }
            None => summed,
        };
        Ok(solution)
    }

    fn totals_from_elimination(&self, eliminated: &EliminationResult) -> GameTotals {
        let EliminationResult { totals, weighted, moments: [first, second, third] } = eliminated;
        let (square, cube) = (2.0 * second + first, 6.0 * (third + second) + first);
        // The moments of K = T − 1, from K² = 2 C(K, 2) + K and K³ = 6 C(K, 3) + 6 C(K, 2) + K.
        let moments = LengthMoments::from_raw(*first, square, cube);
        let (wins, rewards) = totals.rewards.split_at(self.chain.shape.seats);
        let ends =
            rewards.iter().zip(&weighted.rewards[wins.len()..]).take(self.chain.shape.named_ends);
        GameTotals {
            rounds_by_end: ends.map(|(p, earlier_rounds)| p + earlier_rounds).collect(),
            finish: totals.finishing,
            moments: LengthMoments { mean: first + 1.0, ..moments },
            turns: first * self.chain.shape.seats as f64 + totals.last_turns,
            wins: wins.to_vec(),
            rewards: rewards.to_vec(),
        }
    }

    /// Sums over every length, and records the peak of the pmf in `self.mode`.
    fn sum_over_lengths(&mut self) -> Option<GameTotals> {
        let (tokens, shape, mode) = (self.tokens, self.chain.shape, &mut self.mode);
        let players = tokens.count * shape.seats;
        let mut lengths: Vec<(f64, f64)> = Vec::new();
        let mut wins: Vec<f64> = vec![0.0; players];
        let mut rewards: Vec<f64> =
            vec![0.0; shape.named_ends + shape.counters + self.chain.scores.len()];
        let mut rounds_by_end: Vec<f64> = vec![0.0; shape.named_ends];
        let mut turns = 0.0;
        self.curve.as_ref()?.for_each_term(tokens.count, &mut |term| {
            let (flows, token) = (term.flows, term.flows.token());
            let p = tokens.pmf(token);
            lengths.push((term.rounds, term.weight * p));
            let margin = if term.gap > 0.0 { STRIDED_MARGIN } else { STEPPED_MARGIN };
            if mode.peak.update(term.rounds, p, margin) {
                mode.gap = term.gap;
            }
            mode.unseen_mass = tokens.pending(token);
            for (sum, reward) in rewards.iter_mut().zip(&flows.rewards[shape.seats..]) {
                *sum += term.weight * reward * tokens.expected_active_seats(token);
            }
            // Only a chain of all the seats has named ends.
            for (sum, p) in rounds_by_end.iter_mut().zip(&flows.rewards[shape.seats..]) {
                *sum += term.weight * term.rounds * p;
            }
            let earlier_turns = (term.rounds - 1.0) * players as f64;
            if tokens.count == 1 {
                turns += term.weight * (earlier_turns * flows.finishing + flows.last_turns);
                for (sum, reward) in wins.iter_mut().zip(&flows.rewards) {
                    *sum += term.weight * reward;
                }
                return;
            }
            // Seat i of k wins in round t with the probability S(t)ⁱ f(t) S(t − 1)ᵏ⁻¹⁻ⁱ.
            let (now, before) = (token.unfinished(), token.unfinished() + flows.finishing);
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
        mode.unseen_mass = 0.0;
        let moment = |about: f64, power: i32| -> f64 {
            lengths.iter().map(|(rounds, p)| (rounds - about).portable_powi(power) * p).sum()
        };
        let finish = moment(0.0, 0);
        // Centring on the peak makes the mean of a constant length exact.
        let mean = mode.peak.rounds + moment(mode.peak.rounds, 1) / finish;
        let moments = LengthMoments { mean, variance: moment(mean, 2), third: moment(mean, 3) };
        Some(GameTotals { finish, moments, turns, wins, rewards, rounds_by_end })
    }

    /// Divides by the total probability if every game ends, so that a certain outcome is exactly 1.
    fn normalize(&self, p: f64) -> Option<f64> {
        let totals = self.totals.as_ref()?;
        let always_finishes = !self.chain.has_traps() && self.tokens.count == 1;
        let normalized = if always_finishes { p / totals.finish } else { p };
        normalized.is_finite().then_some(normalized.min(1.0))
    }

    /// If the sum skipped lengths, the mode is an integer number of periods from the best term.
    fn bracket_mode(&self) -> Option<ModeBracket> {
        let ModeCandidate { peak: Peak { rounds, probability }, gap, unseen_mass } = self.mode;
        if probability == 0.0 || unseen_mass > probability {
            return None;
        }
        let stride = self.chain.period as f64;
        let (low, high) = (-gap.min(rounds - 1.0) / stride, 2.0 * gap / stride);
        Some(ModeBracket { origin: rounds, stride, low, high, span: gap })
    }
}

impl Curve for ChainSolution<'_> {
    fn order(&self) -> OrderStatistic {
        self.tokens
    }

    /// The sums hold for one seating, and one job's failure must not appear in another's note.
    fn try_reseat(&mut self, seating: Seating) -> bool {
        seating == self.seating && self.unavailable_reason().is_none()
    }

    fn at(&mut self, rounds: f64) -> Option<TokenState> {
        Some(self.curve.as_mut()?.at(rounds)?.token())
    }

    fn next_probe(&mut self, rounds: f64) -> f64 {
        // If the far tail is unknown, doubling could overshoot the last stepped round.
        let is_stepped =
            |curve: &ChainCurve<'_>| curve.is_open() || curve.unavailable_reason().is_some();
        match rounds {
            0.0 => 1.0,
            _ if self.curve.as_ref().is_some_and(is_stepped) => rounds + BATCH as f64,
            _ => 2.0 * rounds,
        }
    }

    fn finish_probability(&self) -> Option<f64> {
        if self.chain.has_traps() {
            self.normalize(self.totals.as_ref()?.finish)
        } else {
            Some(1.0)
        }
    }

    fn summary(&mut self) -> Summary {
        let min = self.chain.min_rounds();
        let p_min = min.and_then(|min| self.at(min as f64)).map(|token| self.tokens.pmf(token));
        let totals = self.totals.as_ref();
        let moments = totals.map(|totals| totals.moments);
        Summary {
            has_traps: self.chain.has_traps(),
            min,
            p_min: p_min.and_then(|p| self.normalize(p)).or(p_min),
            mode: self.bracket_mode(),
            moments,
            skewness: moments.map(|it| it.third / it.variance / it.variance.sqrt()),
            mean_turns: totals.map(|totals| totals.turns),
            p_win: totals.and_then(|it| it.wins.iter().map(|p| self.normalize(*p)).collect()),
        }
    }

    fn rewards(&self) -> Rewards {
        let shape = self.chain.shape;
        let reward = |index: usize| Some(self.totals.as_ref()?.rewards[index]);
        let counter = |counter: usize| {
            reward(shape.named_ends + counter)
                .filter(|total| total.is_finite() && !self.chain.counter_changes_in_traps(counter))
        };
        let mean_given = |end: usize| {
            Some(self.totals.as_ref()?.rounds_by_end[end] / reward(end)?)
                .filter(|mean| mean.is_finite())
        };
        let first_score = shape.named_ends + shape.counters;
        let scores = self.totals.as_ref().map_or(&[][..], |totals| &totals.rewards[first_score..]);
        let p_finish: f64 = scores.iter().sum();
        let scores = self.chain.scores.iter().zip(scores).filter(|_| p_finish > 0.0);
        Rewards {
            scores: scores.map(|(score, p)| (*score, p / p_finish)).collect(),
            means_given_end: (0..shape.named_ends).map(mean_given).collect(),
            ends: (0..shape.named_ends).map(|end| self.normalize(reward(end)?)).collect(),
            counters: (0..shape.counters).map(counter).collect(),
        }
    }

    fn unavailable_reason(&self) -> Option<&'static str> {
        let Some(curve) = &self.curve else { return Some(ELIMINATION_FAILED) };
        curve.unavailable_reason().or(self.is_uneven.then_some(TAIL_TOO_UNEVEN))
    }
}
