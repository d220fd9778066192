//! Builds the report's main table, which has one row per cell, aggregated across seeds.

use super::text::notes::random_draws_clause;
use super::text::values::{format_value, short_names};
use crate::analysis::column::{Col, Row};
use crate::analysis::findings::relative_columns;
use crate::analysis::groups::{Groups, subsample};
use crate::analysis::measure::{CellEstimate, Measure};
use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::text::{format_integer, pluralize, truncate_text};
use crate::columns::{ColumnId, Origin, Stat, Status};
use crate::report::text_table::{TextCell, TextTable};

/// Up to this many rows are listed individually, rather than aggregated or cross-tabulated.
pub const FEW_ROWS: usize = 12;

pub struct AnswerTable {
    pub table: TextTable,
    /// Explains the numbers, and says what the table omits.
    pub caption: String,
    /// Notes on the method, shown only on the HTML page.
    pub notes: Vec<String>,
}

/// Formats a variable's value, or any other value that is shown verbatim.
pub fn key_cell(column: &Col, row: Row) -> TextCell {
    // An `f64` cannot represent every integer beyond 2⁵³.
    let number = Some(column.number(row)).filter(|number| number.abs() < 9e15);
    TextCell { text: format_value(column, row), number }
}

/// Formats a result, rounding a computed float to `digits` significant digits.
pub fn result_cell(column: &Col, row: Row, digits: usize) -> TextCell {
    match column.datum(row) {
        _ if matches!(column.id, ColumnId::Param(_) | ColumnId::Var(_)) => key_cell(column, row),
        Datum::Null | Datum::Real(_) => TextCell::numeric(Some(column.number(row)), digits),
        Datum::Text(text) => TextCell::text(truncate_text(&text, 120)),
        _ => key_cell(column, row),
    }
}

/// Returns the optional columns: ratios, game outcomes, `p_over_N` and minutes, where present.
pub fn requested_columns(study: &Study) -> Result<Vec<Col>> {
    let mut columns: Vec<Col> =
        relative_columns(study)?.map(|(relative, _)| relative).into_iter().collect();
    columns.extend(study.outcomes()?);
    for id in study.data.ids() {
        if matches!(id, ColumnId::Over(_, Origin::Exact) | ColumnId::MeanMinutes) {
            columns.push(study.data.column(&id)?);
        }
    }
    Ok(columns)
}

/// Returns the exact and simulated columns to show for individual rows.
pub fn main_columns(study: &Study) -> Result<Vec<Col>> {
    let stats = [Stat::Mean, Stat::SimMean, Stat::Sd, Stat::Median, Stat::Q99];
    let mut columns: Vec<Col> =
        stats.into_iter().map(|stat| study.data.stat(stat)).collect::<Result<_>>()?;
    for column in requested_columns(study)? {
        let counterpart = column
            .id
            .simulated_counterpart()
            .map(|counterpart| study.data.column(&counterpart))
            .transpose()?;
        let is_fallback = |counterpart: &Col| {
            study.rows.iter().any(|row| column.is_null(*row) && !counterpart.is_null(*row))
        };
        let counterpart = counterpart.filter(is_fallback);
        columns.extend([Some(column), counterpart].into_iter().flatten());
    }
    columns.retain(|column| study.rows.iter().any(|row| !column.is_null(*row)));
    Ok(columns)
}

/// Tabulates rows without aggregation, adding a status column if any is not `ok` or is censored.
pub fn raw_table(study: &Study, rows: &[Row], keys: &[Col], columns: &[Col]) -> TextTable {
    let mut table = TextTable::new(short_names(&[keys, columns].concat()), keys.len());
    let needs_status =
        rows.iter().any(|row| study.status(*row) != Status::Ok || study.is_censored(*row));
    if needs_status {
        table.headers.push(ColumnId::Status.name());
    }
    for &row in rows {
        let mut line: Vec<TextCell> = keys.iter().map(|key| key_cell(key, row)).collect();
        for column in columns {
            let is_mean = matches!(column.id, ColumnId::Stat(Stat::Mean | Stat::SimMean));
            line.push(result_cell(column, row, if is_mean { 5 } else { 3 }));
        }
        if needs_status {
            line.push(TextCell::text(match study.status(row) {
                Status::Ok if study.is_censored(row) => "max_rounds reached",
                Status::Ok => "",
                status => status.into(),
            }));
        }
        table.rows.push(line);
    }
    table
}

impl AnswerTable {
    pub(super) fn new(table: TextTable, caption: &str) -> Self {
        let is_marked =
            table.rows.iter().flat_map(|row| &row[table.keys..]).any(|it| it.text.ends_with('*'));
        let mark =
            if is_marked { " * marks a simulated value, where there is no exact one." } else { "" };
        Self { table, caption: format!("{caption}{mark}"), notes: Vec::new() }
    }

    /// Extends the caption if the table has fewer rows than `all`.
    pub(super) fn note_omitted_rows(&mut self, all: usize, noun: &str, command: &str) {
        if self.table.rows.len() < all {
            let (shown, all) = (format_integer(self.table.rows.len()), pluralize(all, noun));
            self.caption += &format!(" These are {shown} of {all}: {command} prints them all.");
        }
    }

    pub fn from_cells(analysis: &Analysis<'_>, max_rows: usize) -> Result<Self> {
        let (study, groups) = (analysis.study, &analysis.cells.groups);
        let mut shown: Vec<usize> = select_cells(groups, &study.factors, max_rows);
        // Include the cells that the findings mention, since readers will look for them.
        if let [factor] = &study.factors[..] {
            let ends = analysis
                .trends
                .iter()
                .filter(|it| it.is_significant())
                .flat_map(|it| [it.low.row, it.high.row]);
            shown.extend(ends.filter_map(|row| {
                groups.iter().position(|cell| factor.key(cell[0]) == factor.key(row))
            }));
            shown.sort_unstable();
            shown.dedup();
        }
        let mut answer = if study.rows.len() <= FEW_ROWS && study.factors.is_empty() {
            Self::from_rows(study, &study.rows, &study.row_keys())?
        } else if groups.len() == study.rows.len() {
            let rows: Vec<Row> = shown.iter().map(|cell| groups.get(*cell)[0]).collect();
            Self::from_rows(study, &rows, &study.cell_keys())?
        } else {
            let cells: Vec<&[Row]> = shown.iter().map(|cell| groups.get(*cell)).collect();
            match Self::across_simulation_seeds(study, &cells)? {
                Some(answer) => answer,
                None => Self::across_seeds(study, &cells)?,
            }
        };
        answer.note_omitted_rows(groups.len(), "combination", "`show --cells`");
        Ok(answer)
    }

    fn from_rows(study: &Study, rows: &[Row], keys: &[Col]) -> Result<Self> {
        let mut columns: Vec<Col> = main_columns(study)?;
        let longest = study.data.stat(Stat::SimMax)?;
        if study.rows.len() == 1 && !longest.is_null(rows[0]) {
            columns.push(longest);
        }
        let table = raw_table(study, rows, keys, &columns);
        let note =
            if columns.iter().any(|it| it.id.is_simulated() && it.id != ColumnId::Stat(Stat::Z)) {
                "Lengths are in rounds, and exact unless marked sim_."
            } else {
                "Lengths are exact, in rounds."
            };
        Ok(Self::new(table, note))
    }

    fn across_seeds(study: &Study, cells: &[&[Row]]) -> Result<Self> {
        let mean = Measure::mean(study)?;
        let extras: Vec<Measure<'_>> = requested_columns(study)?
            .iter()
            .map(|it| Measure::new(study, it))
            .collect::<Result<_>>()?;
        let keys: Vec<Col> = study.cell_keys();
        let mut table = TextTable::new(short_names(&keys), keys.len());
        table
            .headers
            .extend(["seeds", "median", "95% from", "95% to", "q25", "q75"].map(String::from));
        table.headers.extend(extras.iter().map(|extra| extra.column.id.short_name()));
        for rows in cells {
            let estimate = mean.estimate(rows);
            let (stats, interval) =
                (estimate.map(|it| it.stats), estimate.and_then(|it| it.interval));
            let mut line: Vec<TextCell> = keys.iter().map(|it| key_cell(it, rows[0])).collect();
            line.push(TextCell::numeric(Some(stats.map_or(0.0, |stats| stats.count as f64)), 4));
            line.push(median_cell(study, rows, estimate, 4));
            let ends = [
                interval.map(|it| it.0),
                interval.map(|it| it.1),
                stats.map(|it| it.q25),
                stats.map(|it| it.q75),
            ];
            line.extend(ends.map(|length| length_cell(study, rows, length, 4)));
            line.extend(
                extras.iter().map(|extra| median_cell(study, rows, extra.estimate(rows), 3)),
            );
            table.rows.push(line);
        }
        let mut answer = Self::new(
            table.without_empty_columns(),
            "The expected length in rounds: its median across seeds.",
        );
        answer.notes.push(format!(
            "q25 and q75 are the quartiles of the seeds{}.",
            random_draws_clause(study, &[])
        ));
        if answer.table.headers.iter().any(|header| header.starts_with("95%")) {
            answer.notes.push("The 95% interval is that of the median.".into());
        }
        if !extras.is_empty() {
            answer.notes.push("The other columns are also medians across seeds.".into());
        }
        Ok(answer)
    }

    /// Tabulates the range of the simulated means. Returns `None` unless the seed affects only the
    /// dice.
    fn across_simulation_seeds(study: &Study, cells: &[&[Row]]) -> Result<Option<Self>> {
        let (mean, extras) = (Measure::mean(study)?, requested_columns(study)?);
        let keys: Vec<Col> = study.cell_keys();
        let mut table = TextTable::new(short_names(&keys), keys.len());
        table
            .headers
            .extend(["seeds", "mean", "least sim_mean", "greatest sim_mean"].map(String::from));
        table.headers.extend(short_names(&extras));
        for rows in cells {
            let exact = mean.estimate(rows).filter(|it| !it.is_simulated && !it.stats.varies());
            let simulated = mean.simulated_estimate(rows).filter(|_| rows.len() > 1);
            let Some((exact, simulated)) = exact.zip(simulated) else {
                return Ok(None);
            };
            let mut line: Vec<TextCell> = keys.iter().map(|it| key_cell(it, rows[0])).collect();
            let statistics = [
                exact.stats.count as f64,
                exact.stats.median,
                simulated.stats.min,
                simulated.stats.max,
            ];
            line.extend(statistics.map(|statistic| TextCell::numeric(Some(statistic), 4)));
            line.extend(extras.iter().map(|extra| result_cell(extra, rows[0], 3)));
            table.rows.push(line);
        }
        let note =
            "The exact mean length in rounds, and the range of the simulated mean across seeds.";
        Ok(Some(Self::new(table, note)))
    }
}

/// Formats a length across seeds, distinguishing games cut short by `max_rounds` from endless ones.
fn length_cell(study: &Study, rows: &[Row], length: Option<f64>, digits: usize) -> TextCell {
    let mut entry = TextCell::numeric(length, digits);
    let has_endless = || rows.iter().any(|row| study.status(*row) == Status::Endless);
    if length.is_some_and(f64::is_infinite) && !has_endless() {
        entry.text = "cut short".into();
    }
    entry
}

pub fn median_cell(
    study: &Study,
    rows: &[Row],
    estimate: Option<CellEstimate>,
    digits: usize,
) -> TextCell {
    let mut entry = length_cell(study, rows, estimate.map(|it| it.stats.median), digits);
    if estimate.is_some_and(|estimate| estimate.is_simulated) {
        entry.text.push('*');
    }
    entry
}

/// Selects at most `max_cells` cells. The factor with the most levels is subsampled, so that blocks
/// of rows stay complete. Levels that only some folders or cases have are dropped first.
fn select_cells(cells: &Groups, factors: &[Col], max_cells: usize) -> Vec<usize> {
    let mut chosen: Vec<usize> = (0..cells.len()).collect();
    let first_rows: Vec<Row> = cells.first_rows();
    let factor_levels = factors.iter().map(|factor| (factor, Groups::by(&first_rows, factor)));
    let longest =
        factor_levels.max_by_key(|(_, levels)| levels.len()).filter(|_| chosen.len() > max_cells);
    if let Some((factor, levels)) = longest {
        let block = levels.iter().map(<[Row]>::len).max().unwrap_or(1);
        let full = levels.iter().filter(|rows| rows.len() == block);
        let full: Vec<Row> = full.map(|rows| rows[0]).collect();
        let candidates: Vec<Row> = if full.len() > 2 { full } else { levels.first_rows() };
        let kept: Vec<Row> = subsample(&candidates, (max_cells / block).max(2));
        chosen.retain(|cell| {
            kept.iter().any(|row| factor.key(*row) == factor.key(first_rows[*cell]))
        });
    }
    subsample(&chosen, max_cells)
}
