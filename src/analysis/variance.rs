//! Variance decomposition of the log expected length, with equal weight for each cell.
//!
//! The between-cell variance is attributed to the factors that have a significant effect. The
//! within-cell variance is attributed to the drawn variables, the layout and simulation noise.

use std::collections::HashMap;

use super::column::{Col, Row};
use super::descriptive::{correlation, mean, variance};
use super::frame::Frame;
use super::groups::{Groups, filter_rows};
use super::measure::Measure;
use super::study::Study;
use super::trend::Trend;
use crate::base::error::Result;

/// A variance of logarithms below this is rounding error.
const NEGLIGIBLE_VARIANCE: f64 = 1e-20;

#[derive(Clone)]
pub enum VarianceSource {
    Variable(Col),
    /// The residual variance between random boards.
    Layout,
    /// The sampling error of simulated means that replace exact ones.
    Simulation,
}

impl VarianceSource {
    pub fn name(&self) -> String {
        match self {
            Self::Variable(column) => column.id.short_name(),
            Self::Layout => "layout".into(),
            Self::Simulation => "simulation noise".into(),
        }
    }
}

#[derive(Default)]
pub struct VarianceShares {
    /// The shares, which sum to 1, in descending order. Empty if nothing changes the length, or if
    /// each cell has only one random board, which leaves the layout's share unknown.
    pub sources: Vec<(VarianceSource, f64)>,
    /// The pairs of variables for which the grid lacks some combinations.
    pub confounded: Vec<[Col; 2]>,
}

impl VarianceShares {
    /// `trends` must come from the same rows.
    pub fn of(study: &Study, rows: &[Row], trends: &[Trend]) -> Result<Self> {
        let measure = Measure::mean(study)?;
        let rows: Vec<Row> = filter_rows(rows, |row| measure.at(row) > 0.0);
        // A share would only reflect how the folders' grids differ, or which cells are complete.
        if study.is_comparison() || study.is_partial() || rows.is_empty() {
            return Ok(Self::default());
        }
        // An endless board counts as the longest.
        let longest =
            rows.iter().map(|row| measure.at(*row)).filter(|it| it.is_finite()).fold(1.0, f64::max);
        let log = |row: Row| libm::log(measure.at(row).min(longest));
        let is_random = study.any_depends_on_seed(&rows)?;
        let is_simulated = rows.iter().any(|row| measure.uses_fallback(*row));
        let mut model_factors: Vec<Col> = study.model_factors();
        model_factors.retain(|factor| factor.varies_in(&rows));
        let mut factors: Vec<Col> = model_factors.clone();
        if is_random || is_simulated {
            factors.retain(|factor| {
                trends.iter().any(|it| it.is_significant() && it.factor().id == factor.id)
            });
        } else {
            drop_redundant(&mut factors, &rows, log);
        }
        let cells = Groups::new(&rows, &factors);
        let inputs: Vec<Col> = study.random_inputs(&rows[..1])?;
        if is_random && !study.seed.varies_in(&rows) && inputs.iter().any(|it| it.varies_in(&rows))
        {
            return Ok(Self::default());
        }
        let sampling_variance =
            |row: Row| measure.sampling_variance(row).unwrap_or(0.0) / measure.at(row).powi(2);
        let components = VarianceComponents::of(study, &cells, log, sampling_variance);
        let between: Vec<f64> = shapley_effects(&factors, &cells.first_rows(), &components.means);
        let observed: f64 = between.iter().sum();
        let shrinkage = if observed > 0.0 {
            (1.0 - components.noise_of_means / observed).max(0.0)
        } else {
            0.0
        };

        let mut sources: Vec<(VarianceSource, f64)> = Vec::new();
        for cause in &model_factors {
            let explained = factors
                .iter()
                .position(|it| it.id == cause.id)
                .map_or(0.0, |it| shrinkage * between[it]);
            sources.push((VarianceSource::Variable(cause.clone()), explained));
        }
        let mut remaining = components.within;
        let mut take = |source: VarianceSource, variance: f64| {
            sources.push((source, variance.clamp(0.0, remaining)));
            remaining -= variance.clamp(0.0, remaining);
        };
        if is_simulated {
            take(
                VarianceSource::Simulation,
                if is_random { components.sampling_variance } else { f64::INFINITY },
            );
        }
        if is_random && components.within > NEGLIGIBLE_VARIANCE {
            for (column, variance) in study.drawn.iter().zip(components.drawn) {
                take(VarianceSource::Variable(column.clone()), variance);
            }
            take(VarianceSource::Layout, f64::INFINITY);
        }
        let total: f64 = sources.iter().map(|(_, variance)| variance).sum();
        if total <= NEGLIGIBLE_VARIANCE {
            return Ok(Self::default());
        }
        for (_, variance) in &mut sources {
            *variance /= total;
        }
        sources.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(Self { sources, confounded: confounded_pairs(study, &model_factors, &rows) })
    }

    /// The table of `effects.parquet`.
    pub fn frame(&self) -> Frame {
        let mut frame = Frame::new(self.sources.len());
        frame.add_strings("factor", self.sources.iter().map(|(source, _)| source.name()));
        frame.mark_all_as_keys();
        frame.add_reals("share", self.sources.iter().map(|(_, share)| Some(*share)));
        frame
    }
}

/// The variance components of the log lengths, averaged over the cells.
struct VarianceComponents {
    means: Vec<f64>,
    within: f64,
    /// The parts of `within` that the dice and each drawn variable explain.
    sampling_variance: f64,
    drawn: Vec<f64>,
    /// The expected contribution of the cell means' errors to the between-cell variance.
    noise_of_means: f64,
}

impl VarianceComponents {
    fn of(
        study: &Study,
        cells: &Groups,
        log: impl Fn(Row) -> f64,
        sampling_variance: impl Fn(Row) -> f64,
    ) -> Self {
        let count = cells.len() as f64;
        let mut components = Self {
            means: Vec::new(),
            within: 0.0,
            sampling_variance: 0.0,
            drawn: vec![0.0; study.drawn.len()],
            noise_of_means: 0.0,
        };
        // Seeds act as blocks, as in a two-way analysis of variance: if cells share a seed's board,
        // its common effect cancels between them.
        let mut by_seed: HashMap<u64, (f64, f64)> = HashMap::new();
        let (mut squares, mut df, mut reciprocals) = (0.0, 1.0, 0.0);
        for cell in cells.iter() {
            let logs: Vec<f64> = cell.iter().map(|row| log(*row)).collect();
            let (center, size) = (mean(&logs), logs.len() as f64);
            let cell_sampling_variance =
                cell.iter().map(|row| sampling_variance(*row)).sum::<f64>() / size;
            components.means.push(center);
            components.sampling_variance += cell_sampling_variance / count;
            components.within +=
                if size > 1.0 { variance(&logs) } else { cell_sampling_variance } / count;
            for (column, explained) in study.drawn.iter().zip(&mut components.drawn) {
                let values: Vec<f64> = cell.iter().map(|row| column.number(*row)).collect();
                *explained += regression_variance(&values, &logs) / count;
            }
            for (row, log) in cell.iter().zip(&logs) {
                let (sum, rows) = by_seed.entry(study.seed.key(*row)).or_default();
                (*sum, *rows, squares) =
                    (*sum + log - center, *rows + 1.0, squares + (log - center).powi(2));
            }
            (df, reciprocals) = (df + size - 1.0, reciprocals + 1.0 / size);
        }
        // Sum in seed order, so that floating-point rounding is the same on every run.
        let mut seeds: Vec<(u64, (f64, f64))> = by_seed.into_iter().collect();
        seeds.sort_unstable_by_key(|(seed, _)| *seed);
        squares -= seeds.iter().map(|(_, (sum, rows))| sum * sum / rows).sum::<f64>();
        df -= seeds.len() as f64;
        let residual = if df > 0.0 { squares.max(0.0) / df } else { components.sampling_variance };
        components.noise_of_means = residual * reciprocals / count * (count - 1.0) / count;
        components
    }
}

/// On exact data, drops each factor that explains nothing beyond the others. Of two interchangeable
/// factors, the one with fewer values is kept as the simpler explanation.
fn drop_redundant(factors: &mut Vec<Col>, rows: &[Row], log: impl Fn(Row) -> f64) {
    let mut order: Vec<Col> = factors.clone();
    order.sort_by_cached_key(|factor| std::cmp::Reverse(Groups::by(rows, factor).len()));
    for factor in order {
        let others: Vec<Col> = factors.iter().filter(|it| it.id != factor.id).cloned().collect();
        let is_uniform = |cell: &[Row]| {
            cell.iter().all(|row| (log(*row) - log(cell[0])).powi(2) <= NEGLIGIBLE_VARIANCE)
        };
        if Groups::new(rows, &others).iter().all(is_uniform) {
            *factors = others;
        }
    }
}

fn confounded_pairs(study: &Study, model_factors: &[Col], rows: &[Row]) -> Vec<[Col; 2]> {
    let variables: Vec<Col> = [model_factors, &study.aliased].concat();
    let cells: Vec<Row> = Groups::new(rows, &study.factors).first_rows();
    let mut pairs: Vec<[Col; 2]> = Vec::new();
    for (index, second) in variables.iter().enumerate() {
        for first in &model_factors[..index.min(model_factors.len())] {
            let pair = [first.clone(), second.clone()];
            if Groups::new(&cells, &pair).len()
                < Groups::by(&cells, first).len() * Groups::by(&cells, second).len()
            {
                pairs.push(pair);
            }
        }
    }
    pairs
}

/// Divides the variance of the cell means among the factors, as sequential (type I) sums of squares
/// averaged over the forward and backward rotations of the factors' order. For up to three factors
/// that is every permutation, so the results are Shapley effects (Owen, 2014).
fn shapley_effects(factors: &[Col], cells: &[Row], means: &[f64]) -> Vec<f64> {
    let count = factors.len();
    let mut variances: Vec<f64> = vec![0.0; count];
    for rotation in 0..2 * count {
        let (mut groups, mut before): (Vec<u32>, f64) = (vec![0; cells.len()], 0.0);
        for step in 0..count {
            let factor = if rotation < count {
                (rotation + step) % count
            } else {
                (rotation + count - step) % count
            };
            let mut numbers: HashMap<(u32, u64), u32> = HashMap::new();
            for (index, (group, row)) in groups.iter_mut().zip(cells).enumerate() {
                let next = numbers.len() as u32;
                // All the factors together identify a single cell.
                let is_last = step + 1 == count;
                *group = if is_last {
                    index as u32
                } else {
                    *numbers.entry((*group, factors[factor].key(*row))).or_insert(next)
                };
            }
            let explained = variance_between(&groups, means);
            variances[factor] += (explained - before).max(0.0) / (2 * count) as f64;
            before = explained;
        }
    }
    variances
}

/// The between-group variance: Σ nᵢ (meanᵢ − mean)² / n.
fn variance_between(groups: &[u32], values: &[f64]) -> f64 {
    let center = mean(values);
    let mut totals: Vec<(f64, f64)> = vec![(0.0, 0.0); values.len()];
    for (group, value) in groups.iter().zip(values) {
        totals[*group as usize].0 += value - center;
        totals[*group as usize].1 += 1.0;
    }
    let squares =
        totals.iter().filter(|(_, count)| *count > 0.0).map(|(sum, count)| sum * sum / count);
    squares.sum::<f64>() / values.len() as f64
}

/// The variance of y that a linear regression on x explains: var(y) times the adjusted R², which is
/// 1 − (1 − r²)(n − 1) / (n − 2).
fn regression_variance(x: &[f64], y: &[f64]) -> f64 {
    let (r, count) = (correlation(x, y), y.len() as f64);
    if y.len() < 3 || r.is_nan() {
        return 0.0;
    }
    variance(y) * (1.0 - (1.0 - r * r) * (count - 1.0) / (count - 2.0))
}
