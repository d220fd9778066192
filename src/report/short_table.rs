//! The small table that ends a sweep, in the shape that suits its grid.

use super::answer_table::{AnswerTable, FEW_ROWS, asked_for, key_entry, median_entry};
use super::wording::laws::MAX_FORMULAS_IN_SENTENCE;
use super::wording::notes::{confounded, seeds};
use super::wording::values::{series_name, share};
use crate::analysis::answer::Analysis;
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, thinned};
use crate::analysis::law::requests::LawGroup;
use crate::analysis::law::series::Law;
use crate::analysis::measure::CellEstimate;
use crate::analysis::trend::TrendEnd;
use crate::analysis::variance::VarianceSource;
use crate::base::error::Result;
use crate::base::text_table::{TextCell, TextTable};

const MAX_ROWS: usize = 18;
const MAX_CROSS_ROWS: usize = 12;
const MAX_CROSS_COLUMNS: usize = 6;

impl AnswerTable {
    pub fn short(analysis: &Analysis<'_>) -> Result<Self> {
        if let Some(table) = Self::of_leading_laws(analysis) {
            return Ok(table);
        }
        let cells = analysis.cells.groups.len();
        if analysis.has_many_factors() && cells > MAX_ROWS {
            return Ok(Self::of_shares(analysis));
        }
        let is_plain = cells < analysis.study.rows.len() && asked_for(analysis.study)?.is_empty();
        match Self::crossed(analysis).filter(|_| is_plain && cells > FEW_ROWS) {
            Some(crossed) => Ok(crossed),
            None => Self::of_cells(analysis, MAX_ROWS),
        }
    }

    /// The checks if the sentences give every formula, and else the formulas.
    fn of_leading_laws(analysis: &Analysis<'_>) -> Option<Self> {
        let mut laws: Vec<&Law> = analysis.laws.groups().iter().map(LawGroup::leader).collect();
        laws.retain(|law| !law.mains().is_empty());
        let has_checks = laws.iter().any(|law| law.has_checks());
        if laws.iter().all(|law| law.mains().len() <= MAX_FORMULAS_IN_SENTENCE) {
            return has_checks.then(|| Self::of_checks(&laws, MAX_ROWS));
        }
        // Many formulas that passed no test say less than the lengths themselves.
        let has_passed = laws[0].mains().iter().any(|fit| fit.tested.has_passed());
        let is_wanted = has_passed || has_checks || !analysis.study.presentation.laws.is_empty();
        is_wanted.then(|| Self::of_laws(&laws, MAX_ROWS))
    }

    /// The medians with one factor down and the other across. `None` unless there are two that suit.
    fn crossed(analysis: &Analysis<'_>) -> Option<Self> {
        let (study, cells) = (analysis.study, &analysis.cells);
        let mut factors: Vec<(&Col, Vec<Row>)> = study
            .factors
            .iter()
            .map(|factor| (factor, Groups::by(&study.cell_rows, factor).firsts()))
            .collect();
        if factors.first()?.1.len() <= MAX_CROSS_COLUMNS
            && factors.last()?.1.len() > MAX_CROSS_COLUMNS
        {
            factors.reverse();
        }
        let [(down, lines), (across, columns)] = &factors[..] else { return None };
        let estimates: Vec<&CellEstimate> = cells.estimates.iter().flatten().collect();
        if columns.len() > MAX_CROSS_COLUMNS
            || !study.tied.is_empty()
            || !estimates.iter().any(|it| it.spread.varies())
        {
            return None;
        }
        let mut table = TextTable::new([down.id.short_name()], 1);
        table
            .headers
            .extend(columns.iter().map(|row| series_name(std::slice::from_ref(across), *row)));
        for line in thinned(lines, MAX_CROSS_ROWS) {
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
        let counts = estimates.iter().map(|it| it.spread.count);
        let mut answer = Self::new(
            table,
            &format!("The expected length in rounds: its median across {}.", seeds(counts)),
        );
        answer.mark_omissions(lines.len(), "row", "`show --cells`");
        Some(answer)
    }

    /// A row for each variable, in place of a few of very many cells.
    fn of_shares(analysis: &Analysis<'_>) -> Self {
        let mut table =
            TextTable::new(["variable", "share", "shorter at", "rounds", "longer at", "rounds"], 1);
        for (source, part) in &analysis.shares.sources {
            let mut line = vec![
                TextCell::text(source.name()),
                TextCell { text: share(*part), number: Some(*part) },
            ];
            let is_its_own =
                |factor: &Col| matches!(source, VarianceSource::Variable(it) if it.id == factor.id);
            if let Some(trend) =
                analysis.trends.iter().find(|it| it.is_clear() && is_its_own(it.factor()))
            {
                for TrendEnd { row, estimate, .. } in [&trend.low, &trend.high] {
                    line.extend([
                        key_entry(trend.factor(), *row),
                        TextCell::figure(Some(estimate.spread.median), 3),
                    ]);
                }
            }
            line.resize(table.headers.len(), TextCell::text(""));
            table.rows.push(line);
        }
        let mut caption: Vec<String> = vec!["Each variable's share of the variance in length, and two values between which it has a clear effect.".into()];
        caption.extend(confounded(&analysis.shares));
        Self::new(table.without_empty_columns(), &caption.join(" "))
    }
}
