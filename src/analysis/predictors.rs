//! Finds the board features that are rank-correlated with the expected length within one cell.

use super::column::{Col, Row};
use super::descriptive::correlation;
use super::distributions::{ALPHA, z_critical};
use super::groups::filter_rows;
use super::measure::Measure;
use crate::base::error::Result;
use crate::columns::ColumnId;
use crate::games;

/// With fewer boards, even a strong correlation is too uncertain to rank.
const MIN_BOARDS: usize = 30;

pub struct Predictor {
    pub column: Col,
    /// Spearman's rank correlation with the expected length.
    pub correlation: f64,
}

/// The features whose correlation is significant after a Bonferroni correction, strongest first.
pub fn significant(mean: &Measure<'_>, rows: &[Row]) -> Result<Vec<Predictor>> {
    let rows: Vec<Row> = filter_rows(rows, |row| !mean.at(row).is_nan());
    if rows.len() < MIN_BOARDS {
        return Ok(Vec::new());
    }
    let mut columns: Vec<Col> = mean.study.drawn.clone();
    for feature in &games::catalog().features {
        columns.push(mean.study.data.column(&ColumnId::Named(feature.name.into()))?);
    }
    columns.retain(|column| column.is_numeric() && column.varies_in(&rows));

    // Lengths are positive, and the bit patterns of positive floats sort in numeric order.
    let lengths: Vec<f64> = ranks(&rows, |row| mean.at(row).to_bits());
    // The standard error of Fisher's z = atanh ρ for Spearman's ρ (Fieller and others, 1957).
    let error = (1.06 / (rows.len() - 3) as f64).sqrt();
    let bound = z_critical(ALPHA / columns.len().max(1) as f64);
    let mut predictors: Vec<Predictor> = Vec::new();
    for column in columns {
        let correlation = correlation(&ranks(&rows, |row| column.key(row)), &lengths);
        if correlation.abs().atanh() > bound * error {
            predictors.push(Predictor { column, correlation });
        }
    }
    predictors.sort_by(|a, b| b.correlation.abs().total_cmp(&a.correlation.abs()));
    Ok(predictors)
}

/// Each row's rank, centred on 0. Ties get the mean of their ranks (midranks).
fn ranks(rows: &[Row], key: impl Fn(Row) -> u64) -> Vec<f64> {
    let mut order: Vec<(u64, usize)> = rows.iter().map(|row| key(*row)).zip(0..).collect();
    order.sort_unstable();
    let mut ranks: Vec<f64> = vec![0.0; rows.len()];
    let mut before: usize = 0;
    for ties in order.chunk_by(|a, b| a.0 == b.0) {
        for (_, position) in ties {
            ranks[*position] = before as f64 + (ties.len() as f64 - rows.len() as f64) / 2.0;
        }
        before += ties.len();
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ranks are 1, 2.5, 2.5, 4, 5 and 2, 1, 3, 5, 4.
    #[test]
    fn equal_values_share_their_ranks() {
        let (a, b, rows) = ([1, 7, 7, 9, 50], [20, 10, 30, 90, 40], [0, 1, 2, 3, 4]);
        let [a, b] = [a, b].map(|values| ranks(&rows, |row| values[row as usize]));
        assert!((correlation(&a, &b) - 7.0 / 95f64.sqrt()).abs() < 1e-12);
    }
}
