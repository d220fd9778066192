//! Scaling: length ∝ sizeᵏ, fitted to the medians across seeds, with a bootstrap over the seeds.

use std::path::Path;

use rayon::prelude::*;

use super::data::{Col, Groups, Row};
use super::labels::settings;
use super::measure::{Measure, quantile};
use super::study::{Study, is_size};
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::Result;
use crate::base::stream::{below, stream};
use crate::base::words::counted;
use crate::store::layout::version_metadata;
use crate::store::parquet::Writer;

const RESAMPLES: u64 = 400;

/// A power law fits badly if it misses a median by more than this, and by more than noise.
const TOLERATED_MISS: f64 = 0.1;
const NOISE_IN_SDS: f64 = 3.0;

/// The values at one size, ascending, each with the index of its seed.
struct Level {
    size: f64,
    values: Vec<(f64, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Exponent {
    pub value: f64,
    /// 95%. `None` where seeds make no difference.
    pub interval: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
pub struct PowerLaw {
    pub exponent: Exponent,
    /// Over the largest third of the sizes.
    pub local_exponent: Exponent,
    pub coefficient: f64,
    /// The greatest relative distance of a median from the law.
    pub worst_miss: f64,
    pub fits_well: bool,
    pub sizes: usize,
    pub seeds: usize,
}

impl PowerLaw {
    fn fit(levels: &[Level], seeds: usize) -> Option<Self> {
        if levels.len() < 3 {
            return None;
        }
        let large_end = levels[levels.len() - levels.len().div_ceil(3).max(2)].size.ln();
        let lines = |weights: &[u32]| {
            let points: Vec<(f64, f64)> = levels
                .iter()
                .map(|level| (level.size.ln(), weighted_median(&level.values, weights).ln()))
                .collect();
            let line = least_squares(points.iter().copied());
            let misses: Vec<f64> = points.iter().map(|(x, y)| y - line.0 - line.1 * x).collect();
            (line, least_squares(points.iter().copied().filter(|(x, _)| *x >= large_end)).1, misses)
        };
        let ((intercept, slope), local, misses) = lines(&vec![1; seeds]);
        let resample = |round: u64| {
            let (mut random, mut weights) = (stream("bootstrap", &[round]), vec![0u32; seeds]);
            (0..seeds).for_each(|_| weights[below(&mut random, seeds as u64) as usize] += 1);
            lines(&weights)
        };
        let resamples: Vec<((f64, f64), f64, Vec<f64>)> =
            (0..if seeds > 1 { RESAMPLES } else { 0 }).into_par_iter().map(resample).collect();
        let is_real_miss = |(level, miss): (usize, &f64)| {
            let shifts: Vec<f64> = resamples
                .iter()
                .map(|it| (it.2[level] - miss).powi(2))
                .filter(|it| it.is_finite())
                .collect();
            let noise = (shifts.iter().sum::<f64>() / shifts.len().max(1) as f64).sqrt();
            miss.exp_m1().abs() > TOLERATED_MISS && miss.abs() > NOISE_IN_SDS * noise
        };
        Some(Self {
            exponent: Exponent::new(slope, resamples.iter().map(|it| it.0.1)),
            local_exponent: Exponent::new(local, resamples.iter().map(|it| it.1)),
            coefficient: intercept.exp(),
            worst_miss: misses.iter().map(|miss| miss.exp_m1().abs()).fold(0.0, f64::max),
            fits_well: !misses.iter().enumerate().any(is_real_miss),
            sizes: levels.len(),
            seeds,
        })
    }
}

impl Exponent {
    fn new(value: f64, resamples: impl Iterator<Item = f64>) -> Self {
        let mut resamples: Vec<f64> = resamples.filter(|it| it.is_finite()).collect();
        resamples.sort_by(f64::total_cmp);
        let interval = (quantile(&resamples, 0.025), quantile(&resamples, 0.975));
        Self { value, interval: Some(interval).filter(|(low, high)| high - low > 1e-9) }
    }
}

impl std::fmt::Display for Exponent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.2}", self.value)?;
        self.interval.map_or(Ok(()), |(low, high)| write!(f, " ({low:.2} to {high:.2})"))
    }
}

/// Each value counts as often as its seed's weight says. NaN if none counts.
fn weighted_median(values: &[(f64, usize)], weights: &[u32]) -> f64 {
    let total: u32 = values.iter().map(|(_, seed)| weights[*seed]).sum();
    let ranked = |rank: u32| {
        let mut seen: u32 = 0;
        let passes = |(_, seed): &&(f64, usize)| {
            seen += weights[*seed];
            seen > rank
        };
        values.iter().find(passes).map_or(f64::NAN, |(value, _)| *value)
    };
    f64::midpoint(ranked(total.saturating_sub(1) / 2), ranked(total / 2))
}

/// Intercept and slope, through the finite points.
fn least_squares(points: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    let points = points.filter(|(_, y)| y.is_finite());
    let count = points.clone().count() as f64;
    let (x_mean, y_mean) =
        points.clone().fold((0.0, 0.0), |sum, (x, y)| (sum.0 + x / count, sum.1 + y / count));
    let (xy, xx) = points.fold((0.0, 0.0), |sum, (x, y)| {
        (sum.0 + (x - x_mean) * (y - y_mean), sum.1 + (x - x_mean).powi(2))
    });
    (y_mean - xy / xx * x_mean, xy / xx)
}

pub struct Fits {
    /// `size` or `squares`.
    pub x: Col,
    /// The factors that set the series apart.
    pub by: Vec<Col>,
    /// Each with one of its rows.
    pub series: Vec<(Row, PowerLaw)>,
}

impl Fits {
    /// `None` unless the size varies, over three values or more.
    pub fn of(study: &Study) -> Result<Option<Self>> {
        let Some(x) = study.factors.iter().find(|factor| is_size(factor)).cloned() else {
            return Ok(None);
        };
        let (mean, by) = (
            Measure::new(study, "mean")?,
            study.series_factors(&study.rows, std::slice::from_ref(&x), &[]),
        );
        let usable: Vec<Row> = study
            .rows
            .iter()
            .copied()
            .filter(|row| mean.at(*row).is_finite() && x.at(*row) > 0.0)
            .collect();
        let fit = |rows: &[Row]| {
            let seeds: Vec<f64> = Groups::new(rows, std::slice::from_ref(&study.seed))
                .iter()
                .map(|rows| study.seed.at(rows[0]))
                .collect();
            let level = |rows: &[Row]| {
                let value = |row: &Row| {
                    (mean.at(*row), seeds.partition_point(|seed| *seed < study.seed.at(*row)))
                };
                let mut values: Vec<(f64, usize)> = rows.iter().map(value).collect();
                values.sort_by(|a, b| a.0.total_cmp(&b.0));
                Level { size: x.at(rows[0]), values }
            };
            let levels: Vec<Level> =
                Groups::new(rows, std::slice::from_ref(&x)).iter().map(level).collect();
            Some((rows[0], PowerLaw::fit(&levels, seeds.len())?))
        };
        let series: Vec<(Row, PowerLaw)> =
            Groups::new(&usable, &by).iter().filter_map(fit).collect();
        Ok((!series.is_empty()).then_some(Self { x, by, series }))
    }

    /// One that says what k is, and one for each of the first `most` series.
    pub fn sentences(&self, most: usize) -> Vec<String> {
        let has_intervals = self.series.iter().any(|(_, law)| law.exponent.interval.is_some());
        let note = if has_intervals { ", with 95% intervals over the seeds" } else { "" };
        let mut sentences = vec![format!("Fitting length ∝ {}^k{note}:", self.x.name)];
        for (row, law) in self.series.iter().take(most) {
            let series =
                if self.by.is_empty() { String::new() } else { settings(&self.by, *row) + ": " };
            let verdict = if law.fits_well {
                String::new()
            } else {
                format!(
                    " A power law fits badly: it is off by up to {:.0}%.",
                    100.0 * law.worst_miss
                )
            };
            sentences.push(format!(
                "{series}k = {}; at the large end {}.{verdict}",
                law.exponent, law.local_exponent
            ));
        }
        let rest = self.series.len().saturating_sub(most);
        sentences
            .extend((rest > 0).then(|| format!("fits.parquet has {}.", counted(rest, "more fit"))));
        sentences
    }

    pub fn write(&self, study: &Study, path: &Path) -> Result<()> {
        let rows: Vec<Row> = self.series.iter().map(|(row, _)| *row).collect();
        let keys: Vec<ColumnDef> = study
            .data
            .stored_columns()
            .into_iter()
            .filter(|column| self.by.iter().any(|by| by.name == column.name))
            .collect();
        let key_cells: Vec<Vec<Datum>> = keys
            .iter()
            .map(|column| study.data.cells(&column.name, &rows))
            .collect::<Result<_>>()?;
        let mut columns =
            vec![ColumnDef::new("series", DatumType::Text), ColumnDef::new("x", DatumType::Text)];
        columns.extend(keys);
        let reals = [
            "k",
            "k_low",
            "k_high",
            "k_local",
            "k_local_low",
            "k_local_high",
            "coefficient",
            "worst_miss",
        ];
        columns.extend(reals.map(|name| ColumnDef::new(name, DatumType::Real)));
        columns.extend([
            ColumnDef::new("fits_well", DatumType::Flag),
            ColumnDef::new("sizes", DatumType::Integer),
            ColumnDef::new("seeds", DatumType::Integer),
        ]);
        let mut writer = Writer::new(path, columns, &version_metadata())?;
        for (index, (row, law)) in self.series.iter().enumerate() {
            let estimate = |it: Exponent| {
                [Some(it.value), it.interval.map(|it| it.0), it.interval.map(|it| it.1)]
                    .map(Datum::from)
            };
            let mut cells: Vec<Datum> =
                vec![settings(&self.by, *row).as_str().into(), self.x.name.as_str().into()];
            cells.extend(key_cells.iter().map(|column| column[index].clone()));
            cells.extend(estimate(law.exponent).into_iter().chain(estimate(law.local_exponent)));
            cells.extend([
                law.coefficient.into(),
                law.worst_miss.into(),
                Datum::Flag(law.fits_well),
                (law.sizes as u64).into(),
                (law.seeds as u64).into(),
            ]);
            writer.push(cells)?;
        }
        writer.finish()?.publish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sizes 5 to 25. Each of 60 seeds has noise of its own at each size, of up to a factor of 1.6.
    fn noisy(law: impl Fn(f64) -> f64, data_seed: u64) -> PowerLaw {
        let mut random = stream("test", &[data_seed]);
        let level = |size| {
            let mut values: Vec<_> = (0..60)
                .map(|seed| {
                    (law(size) * (below(&mut random, 1001) as f64 / 1000.0 - 0.5).exp(), seed)
                })
                .collect();
            values.sort_by(|a, b| a.0.total_cmp(&b.0));
            Level { size, values }
        };
        PowerLaw::fit(&(5..=25).map(f64::from).map(level).collect::<Vec<_>>(), 60).unwrap()
    }

    /// With a true coverage of 95%, fewer than 33 of 40 has a chance below 0.001.
    #[test]
    fn the_interval_covers_a_known_exponent_and_is_not_idly_wide() {
        let laws: Vec<_> = (0..40).map(|seed| noisy(|size| 3.0 * size.powf(1.7), seed)).collect();
        let intervals: Vec<_> = laws.iter().map(|law| law.exponent.interval.unwrap()).collect();
        assert!(intervals.iter().filter(|(low, high)| (*low..*high).contains(&1.7)).count() >= 33);
        assert!(intervals.iter().all(|(low, high)| high - low < 0.25));
        assert!(laws.iter().filter(|law| law.fits_well).count() >= 33);
    }

    #[test]
    fn exponential_growth_is_said_to_fit_badly() {
        let law = noisy(|size| (size / 3.0).exp(), 1);
        assert!(!law.fits_well);
        // The local exponent of e^(x/3) is x/3, and the large end is 19 to 25.
        assert!((law.local_exponent.value - 22.0 / 3.0).abs() < 0.8);
    }
}
