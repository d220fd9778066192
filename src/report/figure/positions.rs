//! Maps rows to positions on an axis, and chooses a categorical, linear or logarithmic scale.

use crate::analysis::column::{Col, Row};
use crate::analysis::descriptive::SummaryStats;
use crate::analysis::groups::{Groups, subsample};
use crate::base::text::format_integer;
use crate::model::params::SEED;
use crate::plot::model::Axis;
use crate::report::text::values::{format_value, noun};

const MAX_CATEGORIES: usize = 30;

pub struct AxisPositions {
    column: Col,
    /// A representative row for each value that is shown.
    levels: Vec<Row>,
    pub is_categorical: bool,
    /// A caption sentence, if some values are not shown.
    pub note: Option<String>,
}

impl AxisPositions {
    pub fn new(column: &Col, rows: &[Row], max_numeric_levels: usize) -> Self {
        let all: Vec<Row> = Groups::by(rows, column).first_rows();
        // Null is a real level of a parameter, but a missing value in a result column.
        let has_none = column.spec.is_some() && all.iter().any(|row| column.is_null(*row));
        let is_unordered = has_none || all.len() == 1 || column.id.name() == SEED.name;
        let is_categorical = !column.is_numeric() || (all.len() <= MAX_CATEGORIES && is_unordered);
        let levels =
            subsample(&all, if is_categorical { MAX_CATEGORIES } else { max_numeric_levels });
        let note = (levels.len() < all.len()).then(|| {
            format!(
                "Shows {} of the {} values of {}.",
                levels.len(),
                format_integer(all.len()),
                noun(column)
            )
        });
        Self { column: column.clone(), levels, is_categorical, note }
    }

    /// Returns the row's coordinate, or NaN if it is not shown.
    pub fn at(&self, row: Row) -> f64 {
        match self.levels.binary_search_by_key(&self.column.key(row), |it| self.column.key(*it)) {
            Ok(index) if self.is_categorical => index as f64,
            Ok(_) => self.column.number(row),
            Err(_) => f64::NAN,
        }
    }

    /// If `log` is `None`, the axis is logarithmic when the values resemble a geometric sequence.
    pub fn axis(&self, log: Option<bool>) -> Axis {
        let label = self.column.label.to_string();
        if self.is_categorical {
            let names = self.levels.iter().map(|row| format_value(&self.column, *row));
            return Axis::categories(label, names.collect());
        }
        let numbers = self.levels.iter().map(|row| self.column.number(*row));
        let is_geometric = SummaryStats::of(numbers.filter(|number| number.is_finite()))
            .is_some_and(|it| {
                it.min > 0.0 && it.max >= 100.0 * it.min && it.median < 0.15 * it.max
            });
        Axis::new(label, log.unwrap_or(is_geometric)).integer(self.column.is_integer())
    }
}

/// Whether a linear axis would flatten most series, or most points, against its lower end.
pub fn needs_log_scale(series: &[Vec<f64>]) -> bool {
    let finite = |values: &'_ [f64]| -> Vec<f64> {
        values.iter().copied().filter(|it| it.is_finite()).collect()
    };
    let Some(all) = SummaryStats::of(finite(&series.concat())).filter(|all| all.min > 0.0) else {
        return false;
    };
    let maxima = SummaryStats::of(
        series.iter().filter_map(|values| finite(values).into_iter().reduce(f64::max)),
    );
    let is_wide_range = all.max > 30.0 * all.min && all.median < 0.1 * all.max;
    is_wide_range
        || maxima.is_some_and(|maxima| {
            maxima.max > 10.0 * maxima.min || maxima.max > 4.0 * maxima.median
        })
}
