//! How length grows with the board, for each series of cells.

use std::collections::HashSet;

use rayon::prelude::*;

use super::column::{Col, Row};
use super::fit::{PowerLaw, SizeSample};
use super::frame::Frame;
use super::groups::{Groups, compare, select};
use super::laws::{FEWEST_SIZES, GrowthLaw, LawChoice, LawFit, LawKind, SizePoint, are_precise};
use super::measure::{CellEstimate, Measure};
use super::study::Study;
use crate::base::datum::DatumType;
use crate::base::error::Result;
use crate::param::spec::Extent;

/// A power law fits well if it misses no median by more than this.
const TOLERATED_MISS: f64 = 0.1;

pub struct GrowthSeries {
    /// Those of its rows that were fitted.
    rows: Vec<Row>,
    /// For each point, one of its rows.
    pub point_rows: Vec<Row>,
    pub points: Vec<SizePoint>,
    pub choice: LawChoice,
    /// Whether its points are medians of boards that differ.
    pub is_across_seeds: bool,
}

impl GrowthSeries {
    /// A row that has the series' values.
    pub fn row(&self) -> Row {
        self.point_rows[0]
    }

    /// A row with the smallest size that the laws were fitted to.
    pub fn first_fitted(&self) -> Row {
        self.point_rows[self.choice.skipped]
    }
}

pub struct Growth {
    /// The parameter that measures the board: its side, or its number of squares.
    pub x: Col,
    /// The factors that set the series apart.
    pub by: Vec<Col>,
    pub series: Vec<GrowthSeries>,
}

impl Growth {
    /// `None` unless the size varies, over three values or more.
    pub fn of(study: &Study, rows: &[Row]) -> Result<Option<Self>> {
        let Some(x) = study.factors.iter().find(|factor| factor.is_size()).cloned() else {
            return Ok(None);
        };
        let mean = Measure::mean(study)?;
        let by: Vec<Col> = study.series_factors(rows, std::slice::from_ref(&x), &[]);
        let groups =
            Groups::new(&select(rows, |row| x.number(row) > 0.0 && !mean.at(row).is_nan()), &by);
        let shared: Option<HashSet<u64>> = shared_sizes(&groups, &x);
        let lasts: Vec<Row> = groups.iter().map(|rows| rows[rows.len() - 1]).collect();
        let are_random: Vec<bool> = study.depends_on_seed(&lasts)?;
        let mut growth = Self { x, by, series: Vec::new() };
        let fit = |index: usize| {
            let is_shared =
                |row: Row| shared.as_ref().is_none_or(|sizes| sizes.contains(&growth.x.key(row)));
            growth.fit(&mean, select(groups.get(index), is_shared), are_random[index])
        };
        growth.series = (0..groups.len()).into_par_iter().filter_map(fit).collect();
        Ok((!growth.series.is_empty()).then_some(growth))
    }

    fn fit(&self, mean: &Measure<'_>, rows: Vec<Row>, is_random: bool) -> Option<GrowthSeries> {
        let (mut points, mut point_rows): (Vec<SizePoint>, Vec<Row>) = (Vec::new(), Vec::new());
        for cell in Groups::by(&rows, &self.x).iter() {
            let estimate = mean.estimate(cell)?;
            let median = estimate.spread.median;
            if median.is_finite() && median > 0.0 {
                let size = self.side(self.x.number(cell[0]));
                points.push(SizePoint { size, median, margin: margin(&estimate, is_random) });
                point_rows.push(cell[0]);
            }
        }
        let choice = (points.len() >= FEWEST_SIZES).then(|| LawChoice::of(&points))?;
        Some(GrowthSeries { rows, point_rows, points, choice, is_across_seeds: is_random })
    }

    /// Whether `x` counts squares, and not the board's side.
    pub fn is_area(&self) -> bool {
        self.x.spec.as_ref().is_some_and(|spec| spec.extent == Some(Extent::Area))
    }

    pub fn side(&self, x: f64) -> f64 {
        if self.is_area() { x.sqrt() } else { x }
    }

    pub fn series_of(&self, row: Row) -> Option<&GrowthSeries> {
        let place = self.series.binary_search_by(|series| compare(&self.by, series.row(), row));
        place.ok().map(|place| &self.series[place])
    }

    /// A law as the formula language reads it, to full precision.
    pub fn formula(&self, law: &GrowthLaw) -> String {
        let name = self.x.id.name();
        let (side, area) = if self.is_area() {
            (format!("sqrt({name})"), name)
        } else {
            (name.clone(), format!("{name}**2"))
        };
        let GrowthLaw { kind, b, c, k } = *law;
        match kind {
            LawKind::Linear => format!("{b:?} * {area} {}", signed(c)),
            LawKind::ShiftedSquare => format!("{b:?} * ({side} {})**2", signed(c)),
            LawKind::Power => format!("{b:?} * {side}**{k:?}"),
            LawKind::OffsetPower => format!("{b:?} * {side}**{k:?} {}", signed(c)),
            LawKind::Exponential => format!("{b:?} * exp({k:?} * {area})"),
        }
    }

    /// The table of `laws.parquet`. `name` words a series, given one of its rows.
    pub fn laws_frame(
        &self,
        name: impl Fn(Row) -> String,
        formula: impl Fn(&GrowthLaw) -> String,
    ) -> Frame {
        let mut lines: Vec<(&GrowthSeries, &LawFit)> = Vec::new();
        for series in &self.series {
            lines.extend(series.choice.fits.iter().map(|fit| (series, fit)));
        }
        let rows: Vec<Row> = lines.iter().map(|(series, _)| series.row()).collect();
        let fits = || lines.iter().map(|(_, fit)| fit);
        let has_exponent =
            |fit: &LawFit| !matches!(fit.law.kind, LawKind::Linear | LawKind::ShiftedSquare);
        let mut frame = Frame::new(lines.len());
        frame.add_texts("series", rows.iter().map(|row| name(*row)));
        frame.add_keys(&self.by, &rows);
        frame.add_texts("law", fits().map(|fit| <&str>::from(fit.law.kind)));
        frame.keys += 1;
        frame.add_texts("formula", fits().map(|fit| formula(&fit.law)));
        let from = lines.iter().map(|(series, _)| self.x.number(series.first_fitted()) as u64);
        frame.add("from_size", DatumType::Integer, from);
        frame.add_reals("worst_miss", fits().map(|fit| Some(fit.worst_miss)));
        let is_best = |(series, fit): &(&GrowthSeries, &LawFit)| {
            series.choice.best().is_some_and(|best| best.law.kind == fit.law.kind)
        };
        frame.add_flags("best", lines.iter().map(is_best));
        frame.add_reals("k", fits().map(|fit| has_exponent(fit).then_some(fit.law.k)));
        frame.add_reals("k_low", fits().map(|fit| Some(fit.k_interval?.0)));
        frame.add_reals("k_high", fits().map(|fit| Some(fit.k_interval?.1)));
        frame
    }

    /// The table of `fits.parquet`.
    pub fn fits_frame(&self, study: &Study, name: impl Fn(Row) -> String) -> Result<Frame> {
        let mean = Measure::mean(study)?;
        let (laws, seeds): (Vec<PowerLaw>, Vec<usize>) =
            self.series.par_iter().map(|series| self.power_law(&mean, series)).unzip();
        let rows: Vec<Row> = self.series.iter().map(GrowthSeries::row).collect();
        let mut frame = Frame::new(rows.len());
        frame.add_texts("series", rows.iter().map(|row| name(*row)));
        frame.add_texts("x", rows.iter().map(|_| self.x.id.name()));
        frame.add_keys(&self.by, &rows);
        for (name, is_local) in [("k", false), ("k_local", true)] {
            let exponents =
                || laws.iter().map(|law| if is_local { law.local_exponent } else { law.exponent });
            frame.add_reals(name, exponents().map(|k| Some(k.value)));
            frame.add_reals(&format!("{name}_low"), exponents().map(|k| Some(k.interval?.0)));
            frame.add_reals(&format!("{name}_high"), exponents().map(|k| Some(k.interval?.1)));
        }
        frame.add_reals("coefficient", laws.iter().map(|law| Some(law.coefficient)));
        frame.add_reals("worst_miss", laws.iter().map(|law| Some(law.worst_miss)));
        let pairs = laws.iter().zip(&self.series);
        frame.add_flags(
            "fits_well",
            pairs.map(|(law, it)| law.worst_miss <= TOLERATED_MISS && are_precise(&it.points)),
        );
        frame.add_counts("sizes", self.series.iter().map(|series| series.points.len()));
        frame.add_counts("seeds", seeds);
        Ok(frame)
    }

    /// A series' power law, and the number of its seeds.
    fn power_law(&self, mean: &Measure<'_>, series: &GrowthSeries) -> (PowerLaw, usize) {
        let seed = &mean.study.seed;
        let mut seeds: Vec<u64> = series.rows.iter().map(|row| seed.key(*row)).collect();
        seeds.sort_unstable();
        seeds.dedup();
        let mut samples: Vec<SizeSample> = Vec::new();
        for cell in Groups::by(&series.rows, &self.x)
            .iter()
            .filter(|cell| series.point_rows.contains(&cell[0]))
        {
            let place = |row: Row| seeds.partition_point(|known| *known < seed.key(row)) as u32;
            let mut values: Vec<(f64, u32)> =
                cell.iter().map(|row| (mean.at(*row), place(*row))).collect();
            values.sort_by(|a, b| a.0.total_cmp(&b.0));
            samples.push(SizeSample { size: self.x.number(cell[0]), values });
        }
        (PowerLaw::fit(&samples, seeds.len()), seeds.len())
    }
}

/// The first law that is best for one of the series and fits them all. Where there is one, their
/// best laws differ only by chance.
pub fn shared_law(series: &[&GrowthSeries]) -> Option<LawKind> {
    let suits = |kind: LawKind, choice: &LawChoice| {
        choice.best().is_some() && choice.fits.iter().any(|fit| fit.law.kind == kind && fit.fits)
    };
    let mut bests = series.iter().filter_map(|it| Some(it.choice.best()?.law.kind));
    bests.find(|kind| series.iter().all(|it| suits(*kind, &it.choice)))
}

/// The sizes that every series has, so that their laws compare. `None` if those are too few.
fn shared_sizes(series: &Groups, x: &Col) -> Option<HashSet<u64>> {
    let sizes =
        series.iter().map(|rows| rows.iter().map(|row| x.key(*row)).collect::<HashSet<u64>>());
    let shared =
        sizes.filter(|own| own.len() >= FEWEST_SIZES).reduce(|shared, own| &shared & &own)?;
    (shared.len() >= FEWEST_SIZES).then_some(shared)
}

fn margin(estimate: &CellEstimate, is_random: bool) -> Option<f64> {
    match estimate.interval {
        _ if !is_random && !estimate.is_simulated && !estimate.spread.varies() => Some(0.0),
        // One board's simulation says nothing of how boards differ.
        Some(_) if is_random && estimate.spread.count == 1 => None,
        interval => interval.map(|(low, high)| (high - low) / 2.0 / estimate.spread.median),
    }
}

fn signed(number: f64) -> String {
    format!("{} {:?}", if number < 0.0 { '-' } else { '+' }, number.abs())
}
