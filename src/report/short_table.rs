//! The small table that ends a sweep, in the shape that suits its grid.

use super::answer_table::{
    AnswerTable, FEW_ROWS, STAND_IN_NOTE, asked_for, key_entry, median_entry,
};
use super::summary::ANSWER_SENTENCES;
use super::wording::growth::{formula, name, share};
use super::wording::notes::{draws, seeds};
use super::wording::values::{percent, series_name, short_names};
use crate::analysis::answer::Analysis;
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, thinned};
use crate::analysis::growth::Growth;
use crate::analysis::measure::CellEstimate;
use crate::analysis::trend::TrendEnd;
use crate::base::error::Result;
use crate::base::text_table::{TextCell, TextTable};
use crate::base::words::counted;

const SHORT_ROWS: usize = 16;
const MOST_CROSS_ROWS: usize = 8;
const MOST_CROSS_COLUMNS: usize = 6;

impl AnswerTable {
    pub fn short(analysis: &Analysis<'_>) -> Result<Self> {
        let cells = analysis.cells.groups.len();
        if analysis.has_many_factors() && cells > SHORT_ROWS {
            return Ok(Self::of_effects(analysis));
        }
        if let Some(laws) = analysis.growth.as_ref().and_then(Self::of_laws) {
            return Ok(laws);
        }
        let is_plain = cells < analysis.study.rows.len() && asked_for(analysis.study)?.is_empty();
        match Self::crossed(analysis).filter(|_| is_plain && cells > FEW_ROWS) {
            Some(crossed) => Ok(crossed),
            None => Self::of_cells(analysis, SHORT_ROWS),
        }
    }

    /// The medians with one factor down and the other across. `None` unless there are two that suit.
    fn crossed(analysis: &Analysis<'_>) -> Option<Self> {
        let (study, cells) = (analysis.study, &analysis.cells);
        let mut factors: Vec<(&Col, Vec<Row>)> = study
            .factors
            .iter()
            .map(|factor| (factor, Groups::by(&study.cell_rows, factor).firsts()))
            .collect();
        if factors.first()?.1.len() <= MOST_CROSS_COLUMNS
            && factors.last()?.1.len() > MOST_CROSS_COLUMNS
        {
            factors.reverse();
        }
        let [(down, lines), (across, columns)] = &factors[..] else { return None };
        let estimates: Vec<&CellEstimate> = cells.estimates.iter().flatten().collect();
        if columns.len() > MOST_CROSS_COLUMNS || !estimates.iter().any(|it| it.spread.varies()) {
            return None;
        }
        let mut table = TextTable::new([down.id.short_name()], 1);
        table
            .headers
            .extend(columns.iter().map(|row| series_name(std::slice::from_ref(across), *row)));
        for line in thinned(lines, MOST_CROSS_ROWS) {
            let mut entries: Vec<TextCell> = vec![key_entry(down, line)];
            for column in columns {
                let is_here = |rows: &[Row]| {
                    down.key(rows[0]) == down.key(line)
                        && across.key(rows[0]) == across.key(*column)
                };
                entries.push(match cells.groups.iter().position(is_here) {
                    Some(cell) => {
                        median_entry(study, cells.groups.get(cell), cells.estimates[cell], 3)
                    }
                    None => TextCell::figure(None, 3),
                });
            }
            table.rows.push(entries);
        }
        let mut note = format!(
            "The expected length in rounds: its median across {}{}.",
            seeds(estimates.iter().map(|it| it.spread.count)),
            draws(study, &[])
        );
        let margin = |it: &&CellEstimate| {
            it.interval.map(|(low, high)| {
                (high - it.spread.median).max(it.spread.median - low) / it.spread.median
            })
        };
        let margins: Option<Vec<f64>> =
            estimates.iter().filter(|it| it.spread.median.is_finite()).map(margin).collect();
        if let Some(widest) =
            margins.and_then(|it| it.into_iter().reduce(f64::max)).filter(|it| it.is_finite())
        {
            note += &format!(" Every 95% interval lies within ±{}.", percent(widest));
        }
        let mut notes: Vec<String> = vec![note];
        if estimates.iter().any(|estimate| estimate.is_simulated) {
            notes.push(STAND_IN_NOTE.into());
        }
        if lines.len() > MOST_CROSS_ROWS {
            notes.push(format!(
                "`show --cells` prints all {}.",
                counted(cells.groups.len(), "combination")
            ));
        }
        Some(Self { table, notes })
    }

    /// A row for each series' law. `None` where sentences can tell them all, or where the series
    /// differ in a number, whose effect the lengths themselves show better.
    fn of_laws(growth: &Growth) -> Option<Self> {
        let has_law = growth.series.iter().any(|series| series.choice.best().is_some());
        let are_many = (ANSWER_SENTENCES + 1..=SHORT_ROWS).contains(&growth.series.len());
        if !has_law || !are_many || growth.by.iter().all(|column| column.is_numeric()) {
            return None;
        }
        let mut table = TextTable::new(short_names(&growth.by), growth.by.len());
        let from = format!("from {}", growth.x.id.short_name());
        table.headers.extend(["rounds", "within", &from, "fits as well"].map(String::from));
        for series in &growth.series {
            let mut line: Vec<TextCell> =
                growth.by.iter().map(|column| key_entry(column, series.row())).collect();
            if let Some(best) = series.choice.best() {
                let roughly = if best.fits { "" } else { "roughly " };
                let rivals: Vec<&str> = series.choice.rivals().into_iter().map(name).collect();
                line.extend([
                    TextCell::text(format!("{roughly}{}", formula(growth, &best.law))),
                    TextCell::text(percent(best.worst_miss.max(1e-4))),
                    key_entry(&growth.x, series.first_fitted()),
                    TextCell::text(rivals.join(", ")),
                ]);
            } else {
                line.push(TextCell::text("no clear law"));
            }
            line.resize(table.headers.len(), TextCell::text(""));
            table.rows.push(line);
        }
        let note = "Each best growth law, and its worst miss. `show --cells` prints the lengths, \
                    and `show --laws` every fit.";
        Some(Self { table: table.without_empty_columns(), notes: vec![note.into()] })
    }

    /// A row for each variable, in place of a few of very many cells.
    fn of_effects(analysis: &Analysis<'_>) -> Self {
        let mut table = TextTable::new(
            ["variable", "share", "shortest at", "rounds", "longest at", "rounds"],
            1,
        );
        for effect in &analysis.effects {
            let mut line = vec![
                TextCell::text(effect.name()),
                TextCell { text: share(effect.share), number: Some(effect.share) },
            ];
            let mut trends = analysis.trends.iter().filter(|trend| trend.is_clear());
            match trends
                .find(|trend| effect.column.as_ref().is_some_and(|it| it.id == trend.factor.id))
            {
                Some(trend) => {
                    for TrendEnd { row, estimate, .. } in [&trend.short, &trend.long] {
                        line.extend([
                            key_entry(&trend.factor, *row),
                            TextCell::figure(Some(estimate.spread.median), 3),
                        ]);
                    }
                }
                None => line.resize(table.headers.len(), TextCell::text("")),
            }
            table.rows.push(line);
        }
        let note = format!(
            "Each variable's share of the variance in length, and where it clearly makes the expected length \
             least and greatest while the others keep a usual value. `show --cells` prints all {}.",
            counted(analysis.cells.groups.len(), "combination")
        );
        Self { table: table.without_empty_columns(), notes: vec![note] }
    }
}
