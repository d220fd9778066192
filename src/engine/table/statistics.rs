//! The exact columns of one job.

use super::curve::BATCH;
use super::distribution::{Distribution, TableBounds};
use super::sums::CentralMoments;
use crate::engine::power::PortablePowi;
use crate::engine::routes::min_turns;
use crate::model::simulation::Until;
use crate::model::table::{Move, Table};

pub const PERCENTILES: [u8; 5] = [25, 50, 75, 90, 99];

/// E[T²] − mean² loses as many digits as the variance is smaller than E[T²]. Below this share the
/// skewness would keep too few, so the moments are summed over the lengths instead.
const SKEWNESS_CANCELLATION_LIMIT: f64 = 1e-4;

/// Below this share, that subtraction leaves the sd itself short of the promised accuracy.
const SD_CANCELLATION_LIMIT: f64 = 1e-7;

/// A later length is the mode only if it wins by more than the error of the two chances. That is
/// rounding where they are stepped, and interpolation in the tail.
const STEPPED_MARGIN: f64 = 1e-14;
const TAIL_MARGIN: f64 = 1e-8;

/// A slope is taken across this share of the searched span, so that rounding does not drown it.
const SLOPE_STEP_FRACTION: f64 = 1e-4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics {
    pub p_finish: Option<f64>,
    pub mean: Option<f64>,
    pub sd: Option<f64>,
    pub skewness: Option<f64>,
    pub min: Option<u64>,
    pub p_min: Option<f64>,
    pub mode: Option<f64>,
    /// At [`PERCENTILES`].
    pub quantiles: [Option<f64>; 5],
    pub mean_turns: Option<f64>,
    pub p_win: Option<Vec<f64>>,
}

impl Distribution<'_> {
    pub fn statistics(&mut self) -> Statistics {
        let table = self.table;
        let TableBounds { min_turns: min, max_hazard } = *self.bounds.get_or_insert_with(|| {
            TableBounds { min_turns: min_turns(table), max_hazard: max_hazard(table) }
        });
        let mut statistics = Statistics {
            p_finish: Some(if self.table.has_traps() { self.finish_probability() } else { 1.0 }),
            min: min.map(u64::from),
            p_min: min.and_then(|min| self.pmf(min.into())),
            mode: self.mode((self.players as f64 * max_hazard).min(1.0)),
            quantiles: PERCENTILES.map(|percent| self.quantile(f64::from(percent) / 100.0)),
            ..Statistics::default()
        };
        let [finish, mean, square, cube] = self.curve.moments.at(self.table.start());
        let variance = square - mean * mean;
        let is_narrow = variance < SKEWNESS_CANCELLATION_LIMIT * square && !self.table.has_traps();
        let sums = if self.players > 1 || is_narrow { self.sums() } else { None };
        let mut length: Option<(f64, f64, f64)> = sums.as_ref().map(|sums| {
            let CentralMoments { mean, variance, third, .. } = sums.length;
            (mean, variance, third)
        });
        if self.players == 1 {
            let solved = if !is_narrow {
                (mean, variance, cube - 3.0 * mean * variance - mean.portable_powi(3))
            } else if variance > SD_CANCELLATION_LIMIT * square {
                (mean, variance, f64::NAN)
            } else {
                (mean, f64::NAN, f64::NAN)
            };
            length = length.or(Some(solved));
            (statistics.mean_turns, statistics.p_win) = (Some(mean), Some(vec![finish]));
        } else if let Some(sums) = sums {
            let is_all = self.until == Until::All;
            statistics.mean_turns =
                Some(if is_all { self.players as f64 * mean } else { sums.turns_to_first });
            statistics.p_win = Some(sums.wins);
        }
        if self.table.has_traps() {
            let infinite = Some(f64::INFINITY);
            return Statistics { mean: infinite, sd: infinite, mean_turns: infinite, ..statistics };
        }
        let finite = |x: f64| x.is_finite().then_some(x);
        Statistics {
            mean: length.and_then(|(mean, _, _)| finite(mean)),
            sd: length.and_then(|(_, variance, _)| finite(variance.sqrt())),
            skewness: length
                .and_then(|(_, variance, third)| finite(third / (variance * variance.sqrt()))),
            mean_turns: statistics.mean_turns.and_then(finite),
            ..statistics
        }
    }

    /// Why a figure that was asked for is missing.
    pub fn unavailable_reason(&self) -> Option<&'static str> {
        self.curve.unavailable_reason()
    }

    /// The least of the most likely lengths. No round ends more than `most_hazard` of the games that
    /// are yet to end.
    fn mode(&mut self, max_hazard: f64) -> Option<f64> {
        let (mut mode, mut best): (Option<f64>, f64) = (None, 0.0);
        let mut first: usize = 1;
        while self.curve.try_step_to(first as f64) {
            let points = &self.curve.head()[first..][..BATCH];
            for (rounds, point) in (first..).zip(points) {
                let p = self.pmf_at(*point);
                if p > best * (1.0 + STEPPED_MARGIN) {
                    (mode, best) = (Some(rounds as f64), p);
                }
            }
            if self.pending_at(points[BATCH - 1]) * max_hazard <= best {
                return mode;
            }
            first += BATCH;
        }
        let mut rounds = first as f64;
        loop {
            let point = self.curve.at(rounds)?;
            let p = self.pmf_at(point);
            if p > best * (1.0 + TAIL_MARGIN) {
                (mode, best) = (Some(rounds), p);
            }
            if self.pending_at(point) * max_hazard <= best || !rounds.is_finite() {
                let mode = mode?;
                return if self.curve.try_step_to(mode) {
                    Some(mode)
                } else {
                    self.refine_mode(mode)
                };
            }
            rounds += self.smooth_span(rounds)?.ceil();
        }
    }

    /// Bisects on the slope, which stays sharp where the peak itself is flat.
    fn refine_mode(&mut self, rounds: f64) -> Option<f64> {
        let span = 2.0 * self.smooth_span(rounds)?.ceil();
        let gap = (span * SLOPE_STEP_FRACTION).floor();
        let (mut low, mut high) =
            ((rounds - span).max(self.curve.last_step() - 1.0), rounds + span);
        loop {
            let middle = f64::midpoint(low, high).floor();
            if middle <= low || middle >= high {
                return Some(high);
            }
            let is_rising = self.pmf(middle + gap + 1.0)? > self.pmf((middle - gap).max(1.0))?;
            if is_rising { low = middle } else { high = middle }
        }
    }
}

fn max_hazard(table: &Table) -> f64 {
    if table.has_traps() || table.has_extra_rolls() {
        return 1.0;
    }
    let mut max_weight: u32 = 0;
    for state in table.live().filter(|state| table.moves(*state).contains(&Move::FINISH)) {
        let mut finishing: u32 = 0;
        for (step, face) in table.moves(state).iter().zip(table.faces()) {
            if *step == Move::FINISH {
                finishing += face.weight;
            }
        }
        max_weight = max_weight.max(finishing);
    }
    f64::from(max_weight) / f64::from(table.total_weight())
}
