//! Queries on stored results: choose a table, then filter, sort and limit its rows. The table is
//! the summary, a report's file found by `stored`, or one computed by `derive` and extended by
//! `statistics`. `selection` formats the result.

mod derive;
mod selection;
mod sort;
mod statistics;
mod stored;

use std::path::Path;

use crate::analysis::column::Row;
use crate::analysis::frame::Frame;
use crate::analysis::lookup::ColumnSource;
use crate::analysis::study::Study;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::progress::Observer;
use crate::base::source::Source;
use crate::experiment::scope::normalize_dice;
use crate::expr::{Formula, Operand, are_equal};
use crate::games;
use crate::report::text::notes::describe_unfinished;
pub use derive::TableKind;
use selection::{Selection, Table};
pub use sort::SortKey;
use sort::sort_rows;
use statistics::GroupStatistics;

#[derive(Clone)]
pub struct Query {
    pub table: TableKind,
    pub conditions: Vec<String>,
    pub sort: Vec<SortKey>,
    pub top: Option<usize>,
    /// If empty, data output has every column, and a text table has the main ones.
    pub columns: Vec<String>,
    /// Whether a law's formula keeps all the digits of its constants.
    pub full_precision: bool,
}

impl Query {
    /// `results` is a results folder, a comparison's folder, or a table that a report wrote.
    pub fn run(
        &self,
        results: &Path,
        observer: &dyn Observer,
        cancel: &CancelToken,
    ) -> Result<Selection> {
        let mut conditions: Vec<Formula> = Vec::new();
        for text in &self.conditions {
            let mut condition = Formula::parse(text, &Source::new("--where", text).full_span())?;
            normalize_dice(&mut condition, &games::catalog());
            conditions.push(condition);
        }
        let is_derived = self.table != TableKind::Summary;
        if let Some(path) = stored::find(results, is_derived, self.table.file())? {
            return self.select(Table::Derived(Frame::read(&path)?), conditions, observer);
        }
        let study = Study::open_latest(&[results.to_owned()], observer, cancel)?;
        let mut notes: Vec<String> = describe_unfinished(&study);
        if !is_derived {
            let selection = self.select(Table::Summary(Box::new(study)), conditions, observer)?;
            return Ok(Selection { notes, ..selection });
        }
        // A condition on the summary's columns selects the rows that the table is derived from.
        // Check values are not in the summary, so a condition on their variables applies later.
        let keys = if self.table == TableKind::Checks { study.cell_keys() } else { Vec::new() };
        let (before, after): (Vec<Formula>, Vec<Formula>) =
            conditions.into_iter().partition(|condition| {
                let inputs = study.inputs(condition);
                inputs.is_ok_and(|columns| !columns.iter().all(|it| it.is_among(&keys)))
            });
        let rows = filter_rows(&study, &before, observer)?;
        let mut frame = self.table.derive(&study, &rows, self.full_precision, &mut notes)?;
        let query = match self.table.groups(&study, &rows)? {
            Some(groups) => GroupStatistics { study: &study, groups, frame: &mut frame }
                .add_for(self, &after)?,
            None => self.clone(),
        };
        Ok(Selection { notes, ..query.select(Table::Derived(frame), after, observer)? })
    }

    fn select(
        &self,
        table: Table,
        conditions: Vec<Formula>,
        observer: &dyn Observer,
    ) -> Result<Selection> {
        let mut rows = filter_rows(table.columns(), &conditions, observer)?;
        let sorted_by = sort_rows(table.columns(), &self.sort, &mut rows)?;
        let matched = rows.len();
        rows.truncate(self.top.unwrap_or(usize::MAX));
        Ok(Selection {
            query: self.clone(),
            table,
            conditions,
            sorted_by,
            rows,
            matched,
            notes: Vec::new(),
        })
    }
}

fn filter_rows(
    table: &dyn ColumnSource,
    conditions: &[Formula],
    observer: &dyn Observer,
) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = table.visible_rows();
    for condition in conditions {
        let before = rows.len();
        rows = table.matching_rows(&rows, condition)?;
        for (name, text) in condition.compared_strings() {
            let (column, operand) = (table.find(name)?, Operand::Text(text.to_owned()));
            if !table
                .visible_rows()
                .into_iter()
                .any(|row| are_equal(&column.operand(row), &operand))
            {
                observer.warning(&format!("no row's `{name}` is {text:?}"));
            }
        }
        if rows.is_empty() && before > 0 {
            observer.warning(&format!("no rows remain after the condition `{}`", condition.text));
        }
    }
    Ok(rows)
}
