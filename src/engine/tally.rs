//! The counts that a simulation produces, and their sample statistics.

use crate::engine::power::PortablePowi;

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
}

/// The fixed-point representation of 1. A sum over about 10²⁶ saturates at [`OVERFLOWED`].
const FIXED_POINT_SCALE: f64 = (1u64 << 40) as f64;
const OVERFLOWED: i128 = i128::MAX;

fn add_total(total: &mut i128, addend: Option<i128>) {
    let addend = addend.filter(|addend| ![*total, *addend].contains(&OVERFLOWED));
    *total = addend.and_then(|addend| total.checked_add(addend)).unwrap_or(OVERFLOWED);
}

/// The result of one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// `None` if unfinished.
    pub rounds: Option<u64>,
    /// The seat, from 0, that finished first.
    pub winner: Option<u8>,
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
        self.totals.resize(self.totals.len().max(other.totals.len()), 0);
        for (total, addend) in self.totals.iter_mut().zip(&other.totals) {
            add_total(total, Some(*addend));
        }
        for (wins, addend) in self.wins.iter_mut().zip(&other.wins) {
            *wins += addend;
        }
    }

    /// Adds `times` copies of each increment to its counter.
    #[inline]
    pub fn add_increments(&mut self, increments: &[f64], times: u64) {
        for (total, increment) in self.totals.iter_mut().zip(increments).filter(|_| times > 0) {
            let units = (increment * FIXED_POINT_SCALE).round();
            let fits = units.abs() < OVERFLOWED as f64;
            add_total(total, (units as i128).checked_mul(times.into()).filter(|_| fits));
        }
    }

    /// A counter's mean over the games. `None` if any game is unfinished.
    pub fn mean_total(&self, counter: usize) -> Option<f64> {
        let total = *self.totals.get(counter).filter(|total| **total != OVERFLOWED)?;
        (self.unfinished == 0).then(|| total as f64 / FIXED_POINT_SCALE / self.games() as f64)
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
