//! Collects the Parquet tables that a report adds to the results folder.

use super::text::values::series_name;
use crate::analysis::frame::Frame;
use crate::analysis::law::tables::exact_formula;
use crate::analysis::lookup::ColumnSource;
use crate::analysis::overview::Analysis;
use crate::store::layout::{CELLS, CHECKS, CONSTANTS, EFFECTS, LAWS};

/// Returns each non-empty table with its file name. An unfinished sweep has none, because a program
/// could not tell them from final ones.
pub fn result_tables(analysis: &Analysis<'_>) -> Vec<(&'static str, Frame)> {
    let Analysis { study, cells, laws, variance_shares: shares, .. } = analysis;
    let mut tables: Vec<(&str, Frame)> = vec![
        (CELLS, cells.frame(study)),
        (LAWS, laws.laws_frame(&series_name, exact_formula)),
        (CONSTANTS, laws.constants_frame(&series_name)),
        (CHECKS, laws.checks_frame(study)),
        (EFFECTS, shares.frame()),
    ];
    tables.retain(|(_, table)| table.row_count() > 0 && !study.is_partial());
    tables
}
