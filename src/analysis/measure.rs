//! Estimates a column's value in a cell, with its confidence interval. The simulated value is the
//! fallback where there is no exact one.

use super::column::{Col, Row};
use super::descriptive::{SummaryStats, sorted};
use super::distributions::t_critical;
use super::study::Study;
use crate::base::error::Result;
use crate::columns::{ColumnId, Stat, Status};
use crate::sweep::median::{median_interval, sequential_median_interval};

/// Lengths are skewed, so with fewer games even the t interval covers far less than 95%.
const MIN_GAMES_FOR_INTERVAL: f64 = 30.0;

/// The mean of some rows' values, with its sampling error.
#[derive(Clone, Copy, Debug)]
pub struct PooledMean {
    pub mean: f64,
    /// The squared standard error, which is 0 for exact values.
    pub variance: f64,
    pub df: f64,
    /// The smallest and the largest possible mean.
    bounds: (f64, f64),
}

impl PooledMean {
    /// The 95% Student's t interval, clipped to the possible values.
    pub fn interval(&self) -> (f64, f64) {
        let half_width = t_critical(0.05, self.df) * self.variance.sqrt();
        ((self.mean - half_width).max(self.bounds.0), (self.mean + half_width).min(self.bounds.1))
    }
}

/// The summary of a column over the rows of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellEstimate {
    pub stats: SummaryStats,
    /// The 95% interval of the median across seeds, or of one job's simulated value. It is `None`
    /// for one exact value, and for too few seeds or games.
    pub interval: Option<(f64, f64)>,
    /// Whether any value is simulated.
    pub is_simulated: bool,
}

/// Counts the rows that have no finite value, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MissingCounts {
    pub rows: usize,
    /// Endless and censored rows rank as the longest.
    pub endless: usize,
    pub censored: usize,
    /// Infeasible rows and the three kinds below are excluded from statistics.
    pub infeasible: usize,
    pub endless_without_value: usize,
    pub censored_without_value: usize,
    pub without_value: usize,
}

/// A column together with its simulated fallback.
pub struct Measure<'a> {
    pub study: &'a Study,
    pub column: Col,
    fallback: Option<Col>,
    /// The standard error of the simulated mean, if this measure is a mean.
    sim_se: Option<Col>,
}

impl<'a> Measure<'a> {
    pub fn mean(study: &'a Study) -> Result<Self> {
        Self::new(study, &study.data.stat(Stat::Mean)?)
    }

    pub fn new(study: &'a Study, column: &Col) -> Result<Self> {
        let data = &study.data;
        Ok(Self {
            study,
            column: column.clone(),
            fallback: column
                .id
                .simulated_counterpart()
                .map(|fallback| data.column(&fallback))
                .transpose()?,
            sim_se: column.id.standard_error().map(|error| data.column(&error)).transpose()?,
        })
    }

    /// Whether the column itself comes from the simulation.
    pub fn is_simulation(&self) -> bool {
        self.column.id.is_simulated()
    }

    /// A row's value, or NaN. A length that is unknown because games do not end is infinite.
    pub fn at(&self, row: Row) -> f64 {
        let stored = self.column.number(row);
        if !stored.is_nan() {
            return stored;
        }
        let simulated = self.simulated(row);
        let is_long = self.study.status(row) == Status::Endless || self.study.is_censored(row);
        let could_have_value = !self.is_simulation() || self.study.is_simulated(row);
        if simulated.is_nan() && self.column.id.is_length() && is_long && could_have_value {
            return f64::INFINITY;
        }
        simulated
    }

    /// The value of the column's simulated counterpart, or NaN.
    pub fn simulated(&self, row: Row) -> f64 {
        // An unfinished game has no winner, no end and no score, so censoring biases these columns.
        let needs_ending = matches!(
            self.column.id,
            ColumnId::Stat(Stat::PFirst) | ColumnId::End(..) | ColumnId::ScoreMean(_)
        );
        let is_biased = needs_ending && self.study.is_censored(row);
        match &self.fallback {
            Some(fallback) if !is_biased => fallback.number(row),
            _ => f64::NAN,
        }
    }

    /// Whether the row's simulated value replaces a missing exact one.
    pub fn uses_fallback(&self, row: Row) -> bool {
        self.column.is_null(row) && self.simulated(row).is_finite()
    }

    /// The standard error of a row's simulated value, if that is a mean or a proportion.
    pub fn standard_error(&self, row: Row) -> Option<f64> {
        let value = if self.is_simulation() { self.at(row) } else { self.simulated(row) };
        let error = match &self.sim_se {
            Some(error) => error.number(row),
            None if self.is_proportion() => proportion_se(value, self.study.games.number(row)),
            None => f64::NAN,
        };
        error.is_finite().then_some(error)
    }

    fn is_proportion(&self) -> bool {
        matches!(self.column.id, ColumnId::Over(..) | ColumnId::Stat(Stat::PFirst))
            || self.column.is_end_probability()
    }

    fn bounds(&self) -> (f64, f64) {
        match self.column.id {
            ColumnId::Total(..) | ColumnId::ScoreMean(_) => (f64::NEG_INFINITY, f64::INFINITY),
            _ if self.is_proportion() => (0.0, 1.0),
            _ => (0.0, f64::INFINITY),
        }
    }

    /// The sampling variance of a row's value: 0 if it is exact, and `None` if it is unknown.
    pub fn sampling_variance(&self, row: Row) -> Option<f64> {
        let is_exact = !self.is_simulation() && !self.column.is_null(row);
        if is_exact { Some(0.0) } else { self.standard_error(row).map(|error| error * error) }
    }

    /// The mean over `rows`. `None` if a value is infinite or has an unknown error, or if too few
    /// games were simulated.
    pub fn pooled(&self, rows: &[Row]) -> Option<PooledMean> {
        let (mut count, mut sum, mut variance, mut games) = (0.0, 0.0, 0.0, 0.0);
        for &row in rows.iter().filter(|row| !self.at(**row).is_nan()) {
            (count, sum, variance) =
                (count + 1.0, sum + self.at(row), variance + self.sampling_variance(row)?);
            if self.is_simulation() || self.uses_fallback(row) {
                games += self.study.games.number(row);
            }
        }
        let is_exact = games == 0.0;
        // One row may have too few games to estimate a proportion's error, so use the pooled
        // proportion.
        if !is_exact && self.is_proportion() {
            variance = (count * proportion_se(sum / count, games)).powi(2);
        }
        let df = if is_exact { f64::INFINITY } else { games - count };
        let pooled = PooledMean {
            mean: sum / count,
            variance: variance / (count * count),
            df,
            bounds: self.bounds(),
        };
        (pooled.mean.is_finite() && (is_exact || games >= MIN_GAMES_FOR_INTERVAL)).then_some(pooled)
    }

    pub fn stats(&self, rows: &[Row]) -> Option<SummaryStats> {
        SummaryStats::of(rows.iter().map(|row| self.at(*row)))
    }

    pub fn estimate(&self, rows: &[Row]) -> Option<CellEstimate> {
        let is_simulated = self.is_simulation() || rows.iter().any(|row| self.uses_fallback(*row));
        self.estimate_from(rows, sorted(rows.iter().map(|row| self.at(*row))), is_simulated)
    }

    /// The estimate from simulated values only. `None` unless every row with an exact value also
    /// has a simulated one, since the two estimates would not be comparable.
    pub fn simulated_estimate(&self, rows: &[Row]) -> Option<CellEstimate> {
        let mut values: Vec<f64> = Vec::new();
        for &row in rows.iter().filter(|row| !self.at(**row).is_nan()) {
            let is_endless = self.at(row).is_infinite() && self.study.is_simulated(row);
            let value = if is_endless { f64::INFINITY } else { self.simulated(row) };
            if value.is_nan() {
                return None;
            }
            values.push(value);
        }
        self.estimate_from(rows, sorted(values), true)
    }

    fn estimate_from(
        &self,
        rows: &[Row],
        values: Vec<f64>,
        is_simulated: bool,
    ) -> Option<CellEstimate> {
        let stats = SummaryStats::of_sorted(&values)?;
        let interval = match rows {
            [row] if is_simulated => {
                let games = self.study.games.number(*row);
                let error = self.standard_error(*row).filter(|_| games >= MIN_GAMES_FOR_INTERVAL);
                error.map(|error| {
                    PooledMean {
                        mean: stats.median,
                        variance: error * error,
                        df: games - 1.0,
                        bounds: self.bounds(),
                    }
                    .interval()
                })
            }
            _ if self.study.has_precision_target => sequential_median_interval(&values),
            _ => median_interval(&values),
        };
        Some(CellEstimate { stats, interval, is_simulated })
    }

    pub fn missing_counts(&self, rows: &[Row]) -> MissingCounts {
        MissingCounts::of(self.study, rows, |row| self.at(row))
    }
}

impl MissingCounts {
    pub fn of(study: &Study, rows: &[Row], value: impl Fn(Row) -> f64) -> Self {
        let mut counts = Self { rows: rows.len(), ..Self::default() };
        for &row in rows {
            let (value, status) = (value(row), study.status(row));
            let count = match status {
                _ if value.is_finite() => continue,
                Status::Infeasible => &mut counts.infeasible,
                Status::Endless if value.is_infinite() => &mut counts.endless,
                Status::Ok if value.is_infinite() && study.is_censored(row) => &mut counts.censored,
                Status::Endless => &mut counts.endless_without_value,
                _ if study.is_censored(row) => &mut counts.censored_without_value,
                _ => &mut counts.without_value,
            };
            *count += 1;
        }
        counts
    }
}

/// The Agresti–Coull (1998) standard error: √(p(1 − p) / (n + 4)), with p = (x + 2) / (n + 4).
/// Unlike the Wald formula, it does not vanish at proportions of 0 and 1.
pub fn proportion_se(proportion: f64, games: f64) -> f64 {
    let adjusted = (proportion * games + 2.0) / (games + 4.0);
    (adjusted * (1.0 - adjusted) / (games + 4.0)).sqrt()
}
