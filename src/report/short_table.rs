//! Chooses and builds the small table that is printed at the end of a sweep.

use super::answer_table::{AnswerTable, FEW_ROWS, key_cell, median_cell, requested_columns};
use super::text::laws::MAX_FORMULAS_IN_SENTENCE;
use super::text::notes::{confounding_note, format_seed_counts};
use super::text::values::{series_name, share};
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, subsample};
use crate::analysis::law::requests::LawGroup;
use crate::analysis::law::series::Law;
use crate::analysis::measure::CellEstimate;
use crate::analysis::overview::Analysis;
use crate::analysis::trend::TrendEndpoint;
use crate::analysis::variance::VarianceSource;
use crate::base::error::Result;
use crate::report::text_table::{TextCell, TextTable};

const MAX_ROWS: usize = 18;
const MAX_CROSS_ROWS: usize = 12;
const MAX_CROSS_COLUMNS: usize = 6;

impl AnswerTable {
    pub fn short(analysis: &Analysis<'_>) -> Result<Self> {
        if let Some(table) = Self::from_primary_laws(analysis) {
            return Ok(table);
        }
        let cells = analysis.cells.groups.len();
        if analysis.has_many_factors() && cells > MAX_ROWS {
            return Ok(Self::from_variance_shares(analysis));
        }
        let is_plain =
            cells < analysis.study.rows.len() && requested_columns(analysis.study)?.is_empty();
        match Self::cross_table(analysis).filter(|_| is_plain && cells > FEW_ROWS) {
            Some(crossed) => Ok(crossed),
            None => Self::from_cells(analysis, MAX_ROWS),
        }
    }

    /// Tabulates the checks if the sentences already state every formula, and otherwise the
    /// formulas.
    fn from_primary_laws(analysis: &Analysis<'_>) -> Option<Self> {
        let mut laws: Vec<&Law> = analysis.laws.groups().iter().map(LawGroup::preferred).collect();
        laws.retain(|law| !law.primary_fits().is_empty());
        let has_checks = laws.iter().any(|law| law.has_checks());
        if laws.iter().all(|law| law.primary_fits().len() <= MAX_FORMULAS_IN_SENTENCE) {
            return has_checks.then(|| Self::from_checks(&laws, MAX_ROWS));
        }
        // A list of formulas that passed no test is less informative than the lengths themselves.
        let has_passed = laws[0].primary_fits().iter().any(|fit| fit.validated.has_passed());
        let is_wanted = has_passed || has_checks || !analysis.study.presentation.laws.is_empty();
        is_wanted.then(|| Self::from_laws(&laws, MAX_ROWS))
    }

    /// Cross-tabulates the medians by two factors. Returns `None` unless there are exactly two
    /// suitable factors.
    fn cross_table(analysis: &Analysis<'_>) -> Option<Self> {
        let (study, cells) = (analysis.study, &analysis.cells);
        let mut factors: Vec<(&Col, Vec<Row>)> = study
            .factors
            .iter()
            .map(|factor| (factor, Groups::by(&study.cell_rows, factor).first_rows()))
            .collect();
        if factors.first()?.1.len() <= MAX_CROSS_COLUMNS
            && factors.last()?.1.len() > MAX_CROSS_COLUMNS
        {
            factors.reverse();
        }
        let [(row_factor, row_levels), (column_factor, columns)] = &factors[..] else {
            return None;
        };
        let estimates: Vec<&CellEstimate> = cells.estimates.iter().flatten().collect();
        if columns.len() > MAX_CROSS_COLUMNS
            || !study.aliased.is_empty()
            || !estimates.iter().any(|it| it.stats.varies())
        {
            return None;
        }
        let mut table = TextTable::new([row_factor.id.short_name()], 1);
        table.headers.extend(
            columns.iter().map(|row| series_name(std::slice::from_ref(column_factor), *row)),
        );
        for row_level in subsample(row_levels, MAX_CROSS_ROWS) {
            let mut entries: Vec<TextCell> = vec![key_cell(row_factor, row_level)];
            for column in columns {
                let is_here = |rows: &[Row]| {
                    row_factor.key(rows[0]) == row_factor.key(row_level)
                        && column_factor.key(rows[0]) == column_factor.key(*column)
                };
                entries.push(match cells.groups.iter().position(is_here) {
                    Some(cell) => {
                        median_cell(study, cells.groups.get(cell), cells.estimates[cell], 3)
                    }
                    None => TextCell::numeric(None, 3),
                });
            }
            table.rows.push(entries);
        }
        let counts = estimates.iter().map(|it| it.stats.count);
        let mut answer = Self::new(
            table,
            &format!(
                "The expected length in rounds: its median across {}.",
                format_seed_counts(counts)
            ),
        );
        answer.note_omitted_rows(row_levels.len(), "row", "`show --cells`");
        Some(answer)
    }

    /// Tabulates one row per variable, for grids with too many cells to list.
    fn from_variance_shares(analysis: &Analysis<'_>) -> Self {
        let mut table =
            TextTable::new(["variable", "share", "shorter at", "rounds", "longer at", "rounds"], 1);
        for (source, fraction) in &analysis.variance_shares.sources {
            let mut line = vec![
                TextCell::text(source.name()),
                TextCell { text: share(*fraction), number: Some(*fraction) },
            ];
            let is_source =
                |factor: &Col| matches!(source, VarianceSource::Variable(it) if it.id == factor.id);
            if let Some(trend) =
                analysis.trends.iter().find(|it| it.is_significant() && is_source(it.factor()))
            {
                for TrendEndpoint { row, estimate, .. } in [&trend.low, &trend.high] {
                    line.extend([
                        key_cell(trend.factor(), *row),
                        TextCell::numeric(Some(estimate.stats.median), 3),
                    ]);
                }
            }
            line.resize(table.headers.len(), TextCell::text(""));
            table.rows.push(line);
        }
        let mut caption: Vec<String> = vec!["Each variable's share of the variance in length, and two values between which it has a clear effect.".into()];
        caption.extend(confounding_note(&analysis.variance_shares));
        Self::new(table.without_empty_columns(), &caption.join(" "))
    }
}
