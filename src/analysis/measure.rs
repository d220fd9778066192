//! A column's values across seeds, with the simulated one standing in where there is no exact one.

use super::column::{Col, Row};
use super::distributions::t_critical;
use super::spread::{Spread, sorted};
use super::study::Study;
use crate::base::error::Result;
use crate::base::median::{median_interval, sequential_median_interval};
use crate::job::figures::{END_PREFIXES, TOTAL_PREFIXES};
use crate::store::columns::{ColumnId, MEAN_MINUTES, Origin, Stat, Status};

/// Lengths are skewed, so with fewer games even Student's interval covers far less than 95%.
const MIN_GAMES_FOR_INTERVAL: f64 = 30.0;

/// The mean of some rows' values, with the error that the simulation gives it.
#[derive(Clone, Copy, Debug)]
pub struct PooledMean {
    pub mean: f64,
    /// The square of its standard error, which is 0 for exact values.
    pub variance: f64,
    pub df: f64,
}

impl PooledMean {
    /// The 95% interval.
    pub fn interval(&self) -> (f64, f64) {
        let reach = t_critical(0.05, self.df) * self.variance.sqrt();
        ((self.mean - reach).max(0.0), self.mean + reach)
    }
}

/// What some rows say of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellEstimate {
    pub spread: Spread,
    /// The 95% interval of the median across seeds, or of one job's simulated value. It is `None`
    /// for one exact value, and for too few seeds or games.
    pub interval: Option<(f64, f64)>,
    /// Whether some value is a simulated one.
    pub is_simulated: bool,
}

/// The rows that have no finite value, by their cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gaps {
    pub rows: usize,
    /// These two count as the longest.
    pub endless: usize,
    pub cut_short: usize,
    /// These four are left out.
    pub infeasible: usize,
    pub endless_without_value: usize,
    pub cut_short_without_value: usize,
    pub without_value: usize,
}

pub struct Measure<'a> {
    pub study: &'a Study,
    pub column: Col,
    twin: Option<Col>,
    /// The standard error of the simulated mean, if this measure is a mean.
    mean_error: Option<Col>,
    is_length: bool,
}

impl<'a> Measure<'a> {
    pub fn mean(study: &'a Study) -> Result<Self> {
        Self::new(study, &study.data.stat(Stat::Mean)?)
    }

    pub fn new(study: &'a Study, column: &Col) -> Result<Self> {
        let data = &study.data;
        let is_mean = matches!(column.id, ColumnId::Stat(Stat::Mean | Stat::SimMean));
        let is_length = match &column.id {
            ColumnId::Stat(stat) => *stat == Stat::MeanTurns || column.label.unit == Some("rounds"),
            ColumnId::Named(name) => name == MEAN_MINUTES,
            _ => false,
        };
        Ok(Self {
            study,
            column: column.clone(),
            twin: column.id.simulated_twin().map(|twin| data.column(&twin)).transpose()?,
            mean_error: if is_mean { Some(data.stat(Stat::SimSe)?) } else { None },
            is_length,
        })
    }

    /// Whether the column itself comes from the simulation.
    pub fn is_simulation(&self) -> bool {
        match &self.column.id {
            ColumnId::Stat(stat) => *stat == Stat::Z || stat.name().starts_with("sim_"),
            ColumnId::Over(_, origin) => *origin == Origin::Simulated,
            ColumnId::Named(name) => [END_PREFIXES, TOTAL_PREFIXES]
                .iter()
                .any(|[_, simulated]| name.starts_with(simulated)),
            _ => false,
        }
    }

    /// NaN if there is none. A length that is unknown because games do not end is infinite.
    pub fn at(&self, row: Row) -> f64 {
        let own = self.column.number(row);
        if !own.is_nan() {
            return own;
        }
        let simulated = self.simulated(row);
        let is_long = self.study.status(row) == Status::Endless || self.study.is_cut_short(row);
        let could_be_known = !self.is_simulation() || self.study.is_simulated(row);
        if simulated.is_nan() && self.is_length && is_long && could_be_known {
            return f64::INFINITY;
        }
        simulated
    }

    /// The value of the column's simulated twin, or NaN.
    pub fn simulated(&self, row: Row) -> f64 {
        // An unfinished game has no winner and no end, so with any their shares would be too low.
        let is_share =
            self.column.id == ColumnId::Stat(Stat::PFirst) || self.column.is_end_chance();
        let is_biased = is_share && self.study.is_cut_short(row);
        match &self.twin {
            Some(twin) if !is_biased => twin.number(row),
            _ => f64::NAN,
        }
    }

    /// Whether the simulated value stands in for an exact one.
    pub fn stands_in(&self, row: Row) -> bool {
        self.column.is_null(row) && self.simulated(row).is_finite()
    }

    /// The standard error of a row's simulated value, where that is a mean or a share.
    pub fn standard_error(&self, row: Row) -> Option<f64> {
        let value = if self.is_simulation() { self.at(row) } else { self.simulated(row) };
        let error = match &self.mean_error {
            Some(error) => error.number(row),
            None if self.is_share() => share_error(value, self.study.games.number(row)),
            None => f64::NAN,
        };
        error.is_finite().then_some(error)
    }

    fn is_share(&self) -> bool {
        matches!(self.column.id, ColumnId::Over(..) | ColumnId::Stat(Stat::PFirst))
            || self.column.is_end_chance()
    }

    /// The variance that the dice give a row's value: 0 if it is exact, and `None` if that is unknown.
    pub fn dice_variance(&self, row: Row) -> Option<f64> {
        let is_exact = !self.is_simulation() && !self.column.is_null(row);
        if is_exact { Some(0.0) } else { self.standard_error(row).map(|error| error * error) }
    }

    /// `None` if a value is infinite or its error unknown, or too few games were simulated.
    pub fn pooled(&self, rows: &[Row]) -> Option<PooledMean> {
        let (mut count, mut sum, mut variance, mut games) = (0.0, 0.0, 0.0, 0.0);
        for &row in rows.iter().filter(|row| !self.at(**row).is_nan()) {
            (count, sum, variance) =
                (count + 1.0, sum + self.at(row), variance + self.dice_variance(row)?);
            if self.is_simulation() || self.stands_in(row) {
                games += self.study.games.number(row);
            }
        }
        let is_exact = games == 0.0;
        // The few games of one row say little of a share's error, which follows from the pooled share.
        if !is_exact && self.is_share() {
            variance = (count * share_error(sum / count, games)).powi(2);
        }
        let df = if is_exact { f64::INFINITY } else { games - count };
        let pooled = PooledMean { mean: sum / count, variance: variance / (count * count), df };
        (pooled.mean.is_finite() && (is_exact || games >= MIN_GAMES_FOR_INTERVAL)).then_some(pooled)
    }

    pub fn spread(&self, rows: &[Row]) -> Option<Spread> {
        Spread::of(rows.iter().map(|row| self.at(*row)))
    }

    pub fn estimate(&self, rows: &[Row]) -> Option<CellEstimate> {
        let is_simulated = self.is_simulation() || rows.iter().any(|row| self.stands_in(*row));
        self.estimate_from(rows, sorted(rows.iter().map(|row| self.at(*row))), is_simulated)
    }

    /// The simulation's estimate. `None` unless every row with an exact value has a simulated one,
    /// since the two would not compare.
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
        let spread = Spread::of_sorted(&values)?;
        let interval = match rows {
            [row] if is_simulated => {
                let games = self.study.games.number(*row);
                let error = self.standard_error(*row).filter(|_| games >= MIN_GAMES_FOR_INTERVAL);
                error.map(|error| {
                    PooledMean { mean: spread.median, variance: error * error, df: games - 1.0 }
                        .interval()
                })
            }
            _ if self.study.has_precision => sequential_median_interval(&values),
            _ => median_interval(&values),
        };
        Some(CellEstimate { spread, interval, is_simulated })
    }

    pub fn gaps(&self, rows: &[Row]) -> Gaps {
        Gaps::of(self.study, rows, |row| self.at(row))
    }
}

impl Gaps {
    pub fn of(study: &Study, rows: &[Row], value: impl Fn(Row) -> f64) -> Self {
        let mut gaps = Self { rows: rows.len(), ..Self::default() };
        for &row in rows {
            let (value, status) = (value(row), study.status(row));
            let count = match status {
                _ if value.is_finite() => continue,
                Status::Infeasible => &mut gaps.infeasible,
                Status::Endless if value.is_infinite() => &mut gaps.endless,
                Status::Ok if value.is_infinite() && study.is_cut_short(row) => &mut gaps.cut_short,
                Status::Endless => &mut gaps.endless_without_value,
                _ if study.is_cut_short(row) => &mut gaps.cut_short_without_value,
                _ => &mut gaps.without_value,
            };
            *count += 1;
        }
        gaps
    }
}

/// The standard error of a share of so many games. Two games added to each side keep it from
/// vanishing where none or all count (Agresti and Coull, 1998).
pub fn share_error(share: f64, games: f64) -> f64 {
    let adjusted = (share * games + 2.0) / (games + 4.0);
    (adjusted * (1.0 - adjusted) / (games + 4.0)).sqrt()
}
