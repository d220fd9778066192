//! A column's values across seeds, with the simulated one standing in where there is no exact one.

use super::data::{Col, Row};
use super::study::Study;
use crate::base::error::Result;
use crate::base::words::{counted, grouped, listed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub count: usize,
    pub min: f64,
    pub q25: f64,
    pub median: f64,
    pub q75: f64,
    pub max: f64,
    pub mean: f64,
}

impl Spread {
    /// Of the finite values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        let [min, q25, median, q75, max] =
            [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&values, share));
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        (!values.is_empty()).then_some(Self {
            count: values.len(),
            min,
            q25,
            median,
            q75,
            max,
            mean,
        })
    }

    pub fn varies(&self) -> bool {
        self.max - self.min > 1e-9 * self.max.abs()
    }
}

/// Interpolates between sorted values, as NumPy and R do by default.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() as f64 - 1.0);
    match (sorted.get(position.floor() as usize), sorted.get(position.ceil() as usize)) {
        (Some(low), Some(high)) => low + (high - low) * position.fract(),
        _ => f64::NAN,
    }
}

pub struct Measure<'a> {
    study: &'a Study,
    pub column: Col,
    /// Null throughout if the column has no simulated twin.
    pub simulated: Col,
}

impl<'a> Measure<'a> {
    pub fn new(study: &'a Study, name: &str) -> Result<Self> {
        // The shortest simulated game is no estimate of the shortest possible one.
        let twin = match name.strip_prefix("p_over_") {
            Some(rounds) => format!("sim_over_{rounds}"),
            None if name == "min" => String::new(),
            // An unfinished game has no winner, so with any the share would be too low.
            None if name == "p_first" && !study.rows.iter().any(|row| study.is_cut_short(*row)) => {
                "sim_win".into()
            }
            None => format!("sim_{name}"),
        };
        Ok(Self { study, column: study.data.column(name)?, simulated: study.data.column(&twin)? })
    }

    pub fn at(&self, row: Row) -> f64 {
        if self.column.at(row).is_nan() { self.simulated.at(row) } else { self.column.at(row) }
    }

    pub fn is_simulated(&self, row: Row) -> bool {
        self.column.at(row).is_nan() && self.simulated.at(row).is_finite()
    }

    pub fn spread(&self, rows: &[Row]) -> Option<Spread> {
        Spread::of(rows.iter().map(|row| self.at(*row)))
    }

    /// `None` unless every row with a value was also simulated, since the two would not compare.
    pub fn simulated_spread(&self, rows: &[Row]) -> Option<Spread> {
        let valued = || rows.iter().filter(|row| self.at(**row).is_finite());
        Spread::of(valued().map(|row| self.simulated.at(*row)))
            .filter(|spread| spread.count == valued().count())
    }

    /// Counts the rows that have no value, by their cause.
    pub fn left_out(&self, rows: &[Row]) -> Option<String> {
        left_out(
            self.study,
            rows.iter().copied().filter(|row| !self.at(*row).is_finite()),
            rows.len(),
        )
    }
}

pub fn left_out(study: &Study, missing: impl Iterator<Item = Row>, of: usize) -> Option<String> {
    const CAUSES: [&str; 4] =
        ["infeasible", "endless", "with games unfinished at max_rounds", "without a value to show"];
    let mut counts = [0usize; CAUSES.len()];
    for row in missing {
        let by_status = CAUSES.iter().position(|status| study.has_status(row, status));
        counts[by_status.unwrap_or(if study.is_cut_short(row) { 2 } else { 3 })] += 1;
    }
    let parts: Vec<String> = CAUSES
        .iter()
        .zip(counts)
        .filter(|(_, count)| *count > 0)
        .map(|(cause, count)| format!("{} {cause}", grouped(count)))
        .collect();
    let bias = match counts[1] + counts[2] > 0 && !study.seed.is_constant() {
        true => " The longest games are among them, so lengths across seeds are too low.",
        false => "",
    };
    (!parts.is_empty())
        .then(|| format!("Left out of {}: {}.{bias}", counted(of, "row"), listed(&parts, "and")))
}
