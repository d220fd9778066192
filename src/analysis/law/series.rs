//! Groups rows into series of cells along x, turns each cell into an observation, and fits a law to
//! each series.

use std::collections::HashSet;

use rayon::prelude::*;

use super::custom::CustomFormula;
use super::fit::Observation;
use super::selection::Selection;
use super::validation::{Sample, ValidatedFit};
use crate::analysis::column::{Col, Row};
use crate::analysis::descriptive::SummaryStats;
use crate::analysis::groups::{Groups, compare_rows, filter_rows, is_determined_by};
use crate::analysis::lookup::ColumnSource;
use crate::analysis::measure::Measure;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::columns::{ColumnId, Stat};
use crate::expr::Operand;

/// The minimum number of distinct values of x in a series.
pub const MIN_LEVELS: usize = 3;

/// The fits of one column against one variable, by the built-in forms or by a custom formula.
pub struct Law {
    pub y: Col,
    pub x: Col,
    pub custom: Option<CustomFormula>,
    /// The factors that distinguish the series.
    pub by: Vec<Col>,
    /// The other factors, which a single fit spans because the formula uses them.
    pub across: Vec<Col>,
    pub series: Vec<LawSeries>,
    /// Whether the sweep has not finished, so that more cells and checks may follow.
    pub is_provisional: bool,
}

#[derive(Clone)]
pub struct LawCell {
    /// A representative row of the cell.
    pub row: Row,
    /// The number of the cell's rows that have a value.
    pub seeds: usize,
    /// The value is NaN for a check cell without a result. It is infinite and exact for an endless
    /// game, and infinite with no interval if `max_rounds` censored games.
    pub observation: Observation,
}

pub struct LawSeries {
    /// Both lists ascend in x.
    pub swept: Vec<LawCell>,
    pub checks: Vec<LawCell>,
    pub sample: Sample,
    /// Whether the seed changes the game, so that the values are medians across seeds.
    pub is_across_seeds: bool,
    pub fits: Fits,
}

pub enum Fits {
    BuiltIn(Selection),
    /// `None` if the formula could not be fitted.
    Custom(Option<ValidatedFit>),
}

impl LawSeries {
    /// A representative row of the series.
    pub fn row(&self) -> Row {
        self.swept[0].row
    }

    pub fn selection(&self) -> Option<&Selection> {
        if let Fits::BuiltIn(selection) = &self.fits { Some(selection) } else { None }
    }

    /// The cells of [`Sample::held_out`].
    pub fn held_out(&self) -> Vec<&LawCell> {
        if self.sample.checks.is_empty() {
            return self.swept[self.swept.len() - self.sample.held_out().len()..].iter().collect();
        }
        self.checks.iter().filter(|cell| !cell.observation.value.is_nan()).collect()
    }
}

impl Law {
    /// `None` if no series has enough values of x.
    pub fn fit(
        study: &Study,
        rows: &[Row],
        [y, x]: [&Col; 2],
        custom: Option<CustomFormula>,
    ) -> Result<Option<Self>> {
        let names: Vec<&str> = custom.as_ref().map_or(Vec::new(), CustomFormula::columns);
        let inputs: Vec<Col> = names.iter().map(|name| study.find(name)).collect::<Result<_>>()?;
        let rows: &[Row] = &without_redundant_rows(&Measure::new(study, y)?, rows);
        let mut spanned: Vec<Col> = vec![x.clone()];
        spanned.extend(inputs.iter().filter(|input| study.is_setting(input)).cloned());
        let by: Vec<Col> = study.series_factors(rows, &spanned, &[]);
        let mut across: Vec<Col> = study.series_factors(rows, &spanned[..1], &[]);
        across.retain(|factor| !factor.is_among(&by));
        let mut law = Self {
            y: y.clone(),
            x: x.clone(),
            custom,
            by,
            across,
            series: Vec::new(),
            is_provisional: study.is_partial(),
        };

        let measures = inputs.iter().map(|input| Measure::new(study, input));
        let reader =
            CellReader { y: Measure::new(study, y)?, x, inputs: measures.collect::<Result<_>>()? };
        let rows: Vec<Row> =
            filter_rows(rows, |row| x.number(row).is_finite() && !reader.y.at(row).is_nan());
        let groups = Groups::new(&rows, &law.by);
        let shared: Option<HashSet<u64>> = shared_levels(&groups, x);
        let last_rows: Vec<Row> = groups.iter().map(|rows| rows[rows.len() - 1]).collect();
        let are_random: Vec<bool> = study.depends_on_seed(&last_rows)?;
        let checks = CheckCells::new(study, x);
        let series = (0..groups.len()).into_par_iter().filter_map(|index| {
            let is_shared = |row: Row| shared.as_ref().is_none_or(|it| it.contains(&x.key(row)));
            law.fit_series(
                &reader,
                &filter_rows(groups.get(index), is_shared),
                &checks,
                are_random[index],
            )
        });
        law.series = series.collect();
        let selections = law.series.iter_mut().filter_map(|series| match &mut series.fits {
            Fits::BuiltIn(selection) => Some((selection, &series.sample)),
            Fits::Custom(_) => None,
        });
        Selection::choose_common_form(&mut selections.collect::<Vec<_>>());
        Ok((!law.series.is_empty()).then_some(law))
    }

    fn fit_series(
        &self,
        reader: &CellReader<'_>,
        rows: &[Row],
        checks: &CheckCells,
        is_random: bool,
    ) -> Option<LawSeries> {
        let cells = |rows: &[Row]| -> Vec<LawCell> {
            let groups = Groups::new(rows, &[std::slice::from_ref(&self.x), &self.across].concat());
            groups.iter().map(|rows| reader.cell(rows, is_random)).collect()
        };
        let mut swept: Vec<LawCell> = cells(rows);
        let check_rows: Vec<Row> = checks.rows_beyond(&swept);
        swept.retain(|cell| cell.observation.value.is_finite());
        if swept.chunk_by(|a, b| a.observation.x == b.observation.x).count() < MIN_LEVELS {
            return None;
        }
        let checks: Vec<LawCell> = cells(&check_rows);
        let observations = |cells: &[LawCell]| -> Vec<Observation> {
            cells
                .iter()
                .map(|cell| cell.observation.clone())
                .filter(|it| !it.value.is_nan())
                .collect()
        };
        let sample = Sample::new(observations(&swept), observations(&checks));
        let fits = match &self.custom {
            Some(custom) => Fits::Custom(custom.fit_and_validate(&sample)),
            None => Fits::BuiltIn(Selection::of(&sample)),
        };
        Some(LawSeries { swept, checks, sample, is_across_seeds: is_random, fits })
    }

    pub fn series_of(&self, row: Row) -> Option<&LawSeries> {
        let position =
            self.series.binary_search_by(|series| compare_rows(&self.by, series.row(), row));
        position.ok().map(|position| &self.series[position])
    }

    pub fn has_axes(&self, y: &Col, x: &Col) -> bool {
        self.y.id == y.id && self.x.id == x.id
    }

    pub fn has_checks(&self) -> bool {
        self.series.iter().any(|series| !series.checks.is_empty())
    }

    /// Whether it is the user's formula, and passed its test in every series.
    pub fn is_confirmed(&self) -> bool {
        let has_passed =
            |it: &LawSeries| matches!(&it.fits, Fits::Custom(Some(fit)) if fit.has_passed());
        self.series.iter().all(has_passed)
    }
}

/// Turns the rows of a cell into an observation.
struct CellReader<'a> {
    y: Measure<'a>,
    x: &'a Col,
    inputs: Vec<Measure<'a>>,
}

impl CellReader<'_> {
    fn cell(&self, rows: &[Row], is_random: bool) -> LawCell {
        let (row, estimate) = (rows[0], self.y.estimate(rows));
        let median = estimate.map_or(f64::NAN, |it| it.stats.median);
        let (value, interval) = match estimate {
            _ if median.is_infinite() => {
                let is_censored = rows.iter().any(|row| self.y.study.is_censored(*row));
                (median, (!is_censored).then_some((median, median)))
            }
            // One board's sampling error does not measure the variation between boards.
            Some(estimate) if is_random => {
                (median, estimate.interval.filter(|_| estimate.stats.count > 1))
            }
            Some(estimate) if estimate.is_simulated => match self.y.pooled(rows) {
                Some(pooled) => (pooled.mean, Some(pooled.interval())),
                None => (median, estimate.interval),
            },
            _ => (median, Some((median, median))),
        };
        let input =
            |input: &Measure<'_>| match SummaryStats::of(rows.iter().map(|row| input.at(*row))) {
                Some(stats) => Operand::Number(stats.median),
                None => input.column.operand(row),
            };
        let inputs: Vec<Operand> = self.inputs.iter().map(input).collect();
        let observation = Observation {
            x: self.x.number(row),
            inputs,
            value,
            interval,
            rounding: self.rounding(),
        };
        LawCell { row, seeds: estimate.map_or(0, |it| it.stats.count), observation }
    }

    /// A quantile is rounded up to an integer number of rounds, which a smooth law cannot follow.
    fn rounding(&self) -> f64 {
        use Stat::{Median, Mode, Q25, Q75, Q90, Q99};
        let is_quantile =
            matches!(self.y.column.id, ColumnId::Stat(Mode | Q25 | Median | Q75 | Q90 | Q99));
        if is_quantile { 1.0 } else { 0.0 }
    }
}

/// The rows at check values of x, grouped by the factors that x does not determine.
struct CheckCells {
    /// Includes `games` only if the check rows were simulated.
    keys: Vec<Col>,
    groups: Vec<Vec<Row>>,
}

impl CheckCells {
    fn new(study: &Study, x: &Col) -> Self {
        let mut keys: Vec<Col> = study.factors.clone();
        let is_independent_of_x = |factor: &Col| {
            factor.id == ColumnId::Case
                || !is_determined_by(factor, std::slice::from_ref(x), &study.cell_rows)
        };
        let is_simulated = study.check_rows.iter().all(|row| study.games.number(*row) > 0.0);
        keys.retain(|factor| {
            (is_simulated || factor.id != study.games.id) && is_independent_of_x(factor)
        });
        let largest =
            |rows: &[Row]| rows.iter().map(|row| x.number(*row)).fold(f64::NEG_INFINITY, f64::max);
        let swept = Groups::new(&study.cell_rows, &keys);
        let swept: Vec<&[Row]> = swept.to_vec();
        // Excludes the check rows of other variables, which have swept values of x.
        let is_beyond = |row: Row| {
            let position = swept.binary_search_by(|rows| compare_rows(&keys, rows[0], row));
            position.is_ok_and(|position| x.number(row) > largest(swept[position]))
        };
        let groups = Groups::new(&filter_rows(&study.check_rows, is_beyond), &keys);
        Self { groups: groups.iter().map(Vec::from).collect(), keys }
    }

    /// The check rows that extend the given swept cells.
    fn rows_beyond(&self, swept: &[LawCell]) -> Vec<Row> {
        let position = |cell: &LawCell| {
            self.groups.binary_search_by(|rows| compare_rows(&self.keys, rows[0], cell.row)).ok()
        };
        let mut indices: Vec<usize> = swept.iter().filter_map(position).collect();
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().flat_map(|position| self.groups[position].iter().copied()).collect()
    }
}

/// Exact values do not depend on simulation settings, so this keeps one value of each such factor.
fn without_redundant_rows(y: &Measure<'_>, rows: &[Row]) -> Vec<Row> {
    let (factors, causes) = (&y.study.factors, y.study.model_factors());
    if causes.len() == factors.len()
        || y.is_simulation()
        || rows.iter().any(|row| y.uses_fallback(*row))
    {
        return rows.to_vec();
    }
    let groups = Groups::new(rows, &causes);
    groups
        .iter()
        .flat_map(|rows| filter_rows(rows, |row| compare_rows(factors, row, rows[0]).is_eq()))
        .collect()
}

/// The values of x common to all series, which make their laws comparable. `None` if too few.
fn shared_levels(series: &Groups, x: &Col) -> Option<HashSet<u64>> {
    let levels =
        series.iter().map(|rows| rows.iter().map(|row| x.key(*row)).collect::<HashSet<u64>>());
    let shared =
        levels.filter(|keys| keys.len() >= MIN_LEVELS).reduce(|shared, keys| &shared & &keys)?;
    (shared.len() >= MIN_LEVELS).then_some(shared)
}
