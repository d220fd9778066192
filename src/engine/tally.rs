//! The counts that a simulation produces, and their sample statistics.

use std::collections::BTreeMap;

use crate::engine::power::PortablePowi;
use crate::model::simulation::{FinalScore, Outcome};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The histogram, as (length, games) in ascending order of length.
    pub lengths: Vec<(u64, u64)>,
    pub unfinished: u64,
    /// How often each seat finished first.
    pub wins: Vec<u64>,
    /// How often each named end occurred.
    pub ends: Vec<u64>,
    /// Each counter's sum over the games, times [`FIXED_POINT_SCALE`]. Integer sums do not depend
    /// on the order in which blocks are merged.
    pub totals: Vec<i128>,
    pub counter_sample: CounterSample,
    /// How often each score occurred.
    pub scores: BTreeMap<FinalScore, u64>,
}

/// The fixed-point representation of 1. A sum over about 10²⁶ saturates at [`OVERFLOWED`].
const FIXED_POINT_SCALE: f64 = (1u64 << 40) as f64;
const OVERFLOWED: i128 = i128::MAX;

fn add_total(total: &mut i128, addend: Option<i128>) {
    let addend = addend.filter(|addend| ![*total, *addend].contains(&OVERFLOWED));
    *total = addend.and_then(|addend| total.checked_add(addend)).unwrap_or(OVERFLOWED);
}

fn to_fixed_point(value: f64) -> Option<i128> {
    let units = (value * FIXED_POINT_SCALE).round();
    (units.abs() < OVERFLOWED as f64).then_some(units as i128)
}

fn from_fixed_point(total: i128) -> Option<f64> {
    (total != OVERFLOWED).then(|| total as f64 / FIXED_POINT_SCALE)
}

fn merge_totals(totals: &mut Vec<i128>, addends: &[i128]) {
    totals.resize(totals.len().max(addends.len()), 0);
    for (total, addend) in totals.iter_mut().zip(addends) {
        add_total(total, Some(*addend));
    }
}

/// A sample with the variance of one game's counters. In a large job, it has only some games.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CounterSample {
    pub size: u64,
    /// For each counter, the sum of the values and of their squares, in fixed point.
    pub sums: Vec<i128>,
    pub squares: Vec<i128>,
}

impl CounterSample {
    /// A variance below this fraction of the mean square cannot be told from rounding error.
    const NEGLIGIBLE: f64 = 1e-11;

    pub fn new(size: u64, sums: &[f64], squares: &[f64]) -> Self {
        let convert = |values: &[f64]| {
            values.iter().map(|it| to_fixed_point(*it).unwrap_or(OVERFLOWED)).collect()
        };
        Self { size, sums: convert(sums), squares: convert(squares) }
    }

    fn merge(&mut self, other: &Self) {
        self.size += other.size;
        merge_totals(&mut self.sums, &other.sums);
        merge_totals(&mut self.squares, &other.squares);
    }

    fn mean_and_variance(&self, counter: usize) -> Option<(f64, f64)> {
        let size = self.size as f64;
        let mean = from_fixed_point(*self.sums.get(counter)?)? / size;
        let mean_square = from_fixed_point(self.squares[counter])? / size;
        let variance = mean_square - mean * mean;
        let variance = if variance > Self::NEGLIGIBLE * mean_square { variance } else { 0.0 };
        (self.size > 1).then(|| (mean, variance * size / (size - 1.0)))
    }
}

impl Tally {
    pub fn new(players: usize) -> Self {
        Self { wins: vec![0; players], ..Self::default() }
    }

    pub fn from_outcomes(outcomes: &[Outcome], players: usize) -> Self {
        let mut tally = Self::new(players);
        let mut rounds: Vec<u64> = outcomes.iter().filter_map(|outcome| outcome.rounds).collect();
        rounds.sort_unstable();
        tally.lengths =
            rounds.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u64)).collect();
        tally.unfinished = (outcomes.len() - rounds.len()) as u64;
        for seat in outcomes.iter().filter_map(|outcome| outcome.winner) {
            tally.wins[usize::from(seat)] += 1;
        }
        tally
    }

    /// Calls must be in ascending order of `rounds`.
    pub fn record(&mut self, rounds: u64, games: u64) {
        debug_assert!(self.lengths.last().is_none_or(|(last, _)| *last < rounds));
        if games > 0 {
            self.lengths.push((rounds, games));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        let (old_len, mut index) = (self.lengths.len(), 0);
        for &(rounds, games) in &other.lengths {
            index += self.lengths[index..old_len].iter().take_while(|it| it.0 < rounds).count();
            match self.lengths[..old_len].get_mut(index) {
                Some((length, sum)) if *length == rounds => *sum += games,
                _ => self.lengths.push((rounds, games)),
            }
        }
        if self.lengths.len() > old_len {
            // The stable sort finds the two ascending runs, and merges them in linear time.
            self.lengths.sort_by_key(|(rounds, _)| *rounds);
        }
        self.unfinished += other.unfinished;
        self.ends.resize(self.ends.len().max(other.ends.len()), 0);
        for (games, addend) in self.ends.iter_mut().zip(&other.ends) {
            *games += addend;
        }
        merge_totals(&mut self.totals, &other.totals);
        self.counter_sample.merge(&other.counter_sample);
        for (score, games) in &other.scores {
            *self.scores.entry(*score).or_default() += games;
        }
        for (wins, addend) in self.wins.iter_mut().zip(&other.wins) {
            *wins += addend;
        }
    }

    /// Adds `times` copies of each increment to its counter.
    #[inline]
    pub fn add_increments(&mut self, increments: &[f64], times: u64) {
        for (total, increment) in self.totals.iter_mut().zip(increments).filter(|_| times > 0) {
            add_total(
                total,
                to_fixed_point(*increment).and_then(|units| units.checked_mul(times.into())),
            );
        }
    }

    /// A counter's mean over the games. `None` if any game is unfinished.
    pub fn mean_total(&self, counter: usize) -> Option<f64> {
        let total = from_fixed_point(*self.totals.get(counter)?)?;
        (self.unfinished == 0).then(|| total / self.games() as f64)
    }

    /// The standard error of [`Self::mean_total`]. It is unknown if the mean is over five standard
    /// errors from the sample's, which shows that the sample missed a rare, large total.
    pub fn total_se(&self, counter: usize) -> Option<f64> {
        let (mean, (sample_mean, variance)) =
            (self.mean_total(counter)?, self.counter_sample.mean_and_variance(counter)?);
        let is_partial = self.counter_sample.size < self.games();
        let noise =
            (variance / self.counter_sample.size as f64 + variance / self.games() as f64).sqrt();
        let is_missed = is_partial && (mean - sample_mean).abs() > 5.0 * noise + 1e-10 * mean.abs();
        (!is_missed).then(|| (variance / self.games() as f64).sqrt())
    }

    /// Counts `games` games that ended with this winner, named end and score.
    #[inline]
    pub fn add_ending(&mut self, Outcome { winner, name, score, .. }: Outcome, games: u64) {
        if let Some(winner) = winner {
            self.wins[usize::from(winner)] += games;
        }
        if let Some(name) = name {
            self.ends[usize::from(name)] += games;
        }
        if let Some(score) = score.filter(|_| games > 0) {
            *self.scores.entry(score).or_default() += games;
        }
    }

    pub fn games(&self) -> u64 {
        self.unfinished + self.lengths.iter().map(|(_, games)| games).sum::<u64>()
    }

    /// `None` if any game is unfinished, since the mean of the rest would be too low.
    pub fn mean(&self) -> Option<f64> {
        let total: u128 = self
            .lengths
            .iter()
            .map(|&(rounds, games)| u128::from(rounds) * u128::from(games))
            .sum();
        (self.unfinished == 0 && total > 0).then(|| total as f64 / self.games() as f64)
    }

    pub fn sd(&self) -> Option<f64> {
        let (mean, games) = (self.mean()?, self.games());
        let square =
            |&(rounds, games): &(u64, u64)| (rounds as f64 - mean).portable_powi(2) * games as f64;
        (games > 1)
            .then(|| (self.lengths.iter().map(square).sum::<f64>() / (games - 1) as f64).sqrt())
    }

    /// The smallest length that at least `percent`% of the games do not exceed. Unfinished games
    /// rank as the longest, and the result is `None` if the percentile falls among them.
    pub fn percentile(&self, percent: u8) -> Option<u64> {
        let wanted = u128::from(self.games()) * u128::from(percent);
        let mut seen: u128 = 0;
        for &(rounds, games) in &self.lengths {
            seen += u128::from(games);
            if seen * 100 >= wanted {
                return Some(rounds);
            }
        }
        None
    }

    /// The fraction of games that are strictly longer than `rounds`.
    pub fn fraction_over(&self, rounds: u64) -> Option<f64> {
        let longer =
            self.lengths.iter().filter(|(length, _)| *length > rounds).map(|(_, games)| games);
        let games = self.games();
        (games > 0).then(|| (self.unfinished + longer.sum::<u64>()) as f64 / games as f64)
    }
}
