//! What matters most: each variable's share of the variance of the log expected length.
//!
//! Every cell weighs the same. The variance between cells goes to the factors, and the variance
//! within them to the drawn variables and to the layout.

use std::collections::HashMap;

use super::column::{Col, Row};
use super::frame::Frame;
use super::groups::{Groups, select};
use super::measure::Measure;
use super::study::Study;
use crate::base::error::Result;

/// A variance of logarithms below this is rounding.
const NO_VARIANCE: f64 = 1e-20;

pub struct FactorEffect {
    /// `None` for the layout: what is left between seeds.
    pub column: Option<Col>,
    pub share: f64,
}

impl FactorEffect {
    pub fn name(&self) -> String {
        self.column.as_ref().map_or("layout".into(), |column| column.id.short_name())
    }
}

/// The shares add up to 1, and the greatest comes first. Empty if nothing changes the length.
pub fn of(study: &Study, rows: &[Row]) -> Result<Vec<FactorEffect>> {
    let mean = Measure::mean(study)?;
    let rows: Vec<Row> = select(rows, |row| mean.at(row) > 0.0);
    // An endless board counts as the longest.
    let longest =
        rows.iter().map(|row| mean.at(*row)).filter(|it| it.is_finite()).fold(1.0, f64::max);
    let mut factors: Vec<Col> = study.causes();
    factors.retain(|factor| factor.varies_in(&rows));
    let cells = Groups::new(&rows, &factors);

    let mut means: Vec<f64> = Vec::new();
    let (mut within, mut drawn): (f64, Vec<f64>) = (0.0, vec![0.0; study.drawn.len()]);
    for cell in cells.iter() {
        let logs: Vec<f64> = cell.iter().map(|row| libm::log(mean.at(*row).min(longest))).collect();
        means.push(average(&logs));
        within += covariance(&logs, &logs) / cells.len() as f64;
        for (column, variance) in study.drawn.iter().zip(&mut drawn) {
            let values: Vec<f64> = cell.iter().map(|row| column.number(*row)).collect();
            *variance += explained_by_line(&values, &logs) / cells.len() as f64;
        }
    }
    let between: Vec<f64> = share_out(&factors, &cells.firsts(), &means);
    let total = within + between.iter().sum::<f64>();
    let mut effects: Vec<FactorEffect> = Vec::new();
    if total <= NO_VARIANCE {
        return Ok(effects);
    }
    for (factor, variance) in factors.into_iter().zip(between) {
        effects.push(FactorEffect { column: Some(factor), share: variance / total });
    }
    if within > NO_VARIANCE {
        let mut left = within;
        for (column, variance) in study.drawn.iter().zip(drawn) {
            let variance = variance.clamp(0.0, left);
            effects.push(FactorEffect { column: Some(column.clone()), share: variance / total });
            left -= variance;
        }
        effects.push(FactorEffect { column: None, share: left / total });
    }
    effects.sort_by(|a, b| b.share.total_cmp(&a.share));
    Ok(effects)
}

/// The table of `effects.parquet`.
pub fn frame(effects: &[FactorEffect]) -> Frame {
    let mut frame = Frame::new(effects.len());
    frame.add_texts("factor", effects.iter().map(FactorEffect::name));
    frame.keys = 1;
    frame.add_reals("share", effects.iter().map(|effect| Some(effect.share)));
    frame
}

/// Shares the variance of the cells' means among the factors. Each gets what it explains beyond
/// those before it, averaged over every rotation of their order, forwards and backwards. So two
/// factors split evenly what they only explain together, and for up to three factors these are
/// Shapley effects (Owen, 2014).
fn share_out(factors: &[Col], cells: &[Row], means: &[f64]) -> Vec<f64> {
    let count = factors.len();
    let mut variances: Vec<f64> = vec![0.0; count];
    for turn in 0..2 * count {
        let (mut groups, mut before): (Vec<u32>, f64) = (vec![0; cells.len()], 0.0);
        for step in 0..count {
            let factor =
                if turn < count { (turn + step) % count } else { (turn + count - step) % count };
            let mut numbers: HashMap<(u32, u64), u32> = HashMap::new();
            for (index, (group, row)) in groups.iter_mut().zip(cells).enumerate() {
                let next = numbers.len() as u32;
                // All the factors together tell every cell apart.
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

/// The variance of the values once each is replaced by the mean of its group.
fn variance_between(groups: &[u32], values: &[f64]) -> f64 {
    let center = average(values);
    let mut totals: Vec<(f64, f64)> = vec![(0.0, 0.0); values.len()];
    for (group, value) in groups.iter().zip(values) {
        totals[*group as usize].0 += value - center;
        totals[*group as usize].1 += 1.0;
    }
    let squares =
        totals.iter().filter(|(_, count)| *count > 0.0).map(|(sum, count)| sum * sum / count);
    squares.sum::<f64>() / values.len() as f64
}

/// The variance of y that a straight line in x explains, less what it would explain by chance.
fn explained_by_line(x: &[f64], y: &[f64]) -> f64 {
    let (total, count) = (covariance(y, y), y.len() as f64);
    let explained = covariance(x, y).powi(2) / covariance(x, x);
    if y.len() < 3 || !explained.is_finite() {
        return 0.0;
    }
    explained - (total - explained) / (count - 2.0)
}

fn average(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn covariance(x: &[f64], y: &[f64]) -> f64 {
    let (x_mean, y_mean) = (average(x), average(y));
    x.iter().zip(y).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum::<f64>() / x.len() as f64
}
