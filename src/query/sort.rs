//! Sorts rows by columns or formulas.

use std::cmp::Reverse;

use crate::analysis::column::{Col, Row};
use crate::analysis::lookup::ColumnSource;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::input::comma_list::split_at_commas;

/// A column's name or a formula, with a leading `-` for descending order.
#[derive(Clone)]
pub struct SortKey(pub String);

impl SortKey {
    /// Parses a list such as `players,-max(sd, mean)`.
    pub fn parse_list(text: &str) -> Vec<Self> {
        split_at_commas(text, 0).into_iter().map(|range| Self(text[range].to_owned())).collect()
    }

    /// The column or formula to sort by, and whether the order is descending.
    pub(super) fn split_sign(&self, table: &dyn ColumnSource) -> (&str, bool) {
        match self.0.trim().strip_prefix('-') {
            // A name may have hyphens for its underscores.
            Some(rest) if !is_sum(rest) || table.find(rest).is_ok() => (rest, true),
            // In `-a + b`, the sign belongs to the first term alone.
            _ => (&self.0, false),
        }
    }
}

/// Whether a formula has a `+` or a `-` outside brackets.
fn is_sum(text: &str) -> bool {
    let mut depth: i32 = 0;
    text.chars().any(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && (c == '+' || c == '-')
    })
}

/// Returns the columns that the rows were sorted by. Strings ignore case, and nulls come last.
pub fn sort_rows(table: &dyn ColumnSource, keys: &[SortKey], rows: &mut [Row]) -> Result<Vec<Col>> {
    let mut columns: Vec<Col> = Vec::new();
    // The sorts are stable, so the last one is by the most significant key.
    for (text, is_descending) in keys.iter().rev().map(|key| key.split_sign(table)) {
        let column = table.evaluate_expr(text, &Source::new("--sort", text).full_span())?;
        let key = |row: &Row| {
            let text =
                if column.is_numeric() { String::new() } else { column.datum(*row).to_csv() };
            (text.to_lowercase(), column.key(*row))
        };
        if is_descending {
            rows.sort_by_cached_key(|row| Reverse(key(row)));
        } else {
            rows.sort_by_cached_key(|row| (column.is_null(*row), key(row)));
        }
        columns.insert(0, column);
    }
    Ok(columns)
}
