//! The rows that a query selected, as data or as a text table.

use super::{Query, TableKind};
use crate::analysis::column::{Col, Row};
use crate::analysis::frame::Frame;
use crate::analysis::lookup::ColumnSource;
use crate::analysis::study::Study;
use crate::base::datum::{Datum, DatumType};
use crate::base::error::Result;
use crate::base::text::format_significant;
use crate::columns::Stat;
use crate::columns::lookup::resolve;
use crate::expr::Formula;
use crate::report::answer_table::{key_cell, main_columns, raw_table, result_cell};
use crate::report::text::values::short_names;
use crate::report::text_table::{TextCell, TextTable};

pub(super) enum Table {
    /// The summary, whose columns are loaded lazily.
    Summary(Box<Study>),
    Derived(Frame),
}

impl Table {
    pub(super) fn columns(&self) -> &dyn ColumnSource {
        match self {
            Self::Summary(study) => study.as_ref(),
            Self::Derived(frame) => frame,
        }
    }
}

pub struct Selection {
    pub rows: Vec<Row>,
    /// How many rows met the conditions, before the limit was applied.
    pub matched: usize,
    /// What a reader needs to know to interpret the table.
    pub notes: Vec<String>,
    pub(super) query: Query,
    pub(super) table: Table,
    pub(super) conditions: Vec<Formula>,
    pub(super) sorted_by: Vec<Col>,
}

impl Selection {
    pub fn is_summary(&self) -> bool {
        matches!(self.table, Table::Summary(_))
    }

    /// The stored names of the requested columns, after the key columns of a derived table.
    pub fn column_names(&self) -> Result<Vec<String>> {
        let all = self.table.columns().definitions();
        let mut names: Vec<String> = Vec::new();
        for name in &self.query.columns {
            names.push(resolve(name, &all)?.name.clone());
        }
        if names.is_empty() {
            names.extend(all.into_iter().map(|column| column.name));
        }
        let Table::Derived(frame) = &self.table else { return Ok(names) };
        let keys = &frame.columns[..frame.key_count];
        let mut with_keys: Vec<String> = keys.iter().map(|key| key.id.name()).collect();
        for name in names {
            if !with_keys.contains(&name) {
                with_keys.push(name);
            }
        }
        Ok(with_keys)
    }

    /// The values of one column in some rows.
    pub fn read(&self, name: &str, rows: &[Row]) -> Result<Vec<Datum>> {
        match &self.table {
            Table::Summary(study) => study.data.read(name, rows),
            Table::Derived(frame) => {
                let column = frame.column_named(name)?;
                Ok(rows.iter().map(|row| column.datum(*row)).collect())
            }
        }
    }

    /// The first `count` rows, rounded for reading.
    pub fn text_table(&self, count: usize) -> Result<TextTable> {
        match &self.table {
            Table::Summary(study) => self.summary_table(study, &self.rows[..count]),
            Table::Derived(frame) => self.derived_table(frame, &self.rows[..count]),
        }
    }

    fn requested_columns(&self) -> Result<Vec<Col>> {
        self.column_names()?.iter().map(|name| self.table.columns().column_named(name)).collect()
    }

    /// The main columns, and those that the rows were filtered or sorted by.
    fn default_columns(&self, study: &Study) -> Result<Vec<Col>> {
        let mut columns: Vec<Col> = main_columns(study)?;
        let z = study.data.stat(Stat::Z)?;
        if self.rows.iter().any(|row| !z.is_null(*row)) {
            columns.push(z);
        }
        columns.extend_from_slice(&self.sorted_by);
        for condition in &self.conditions {
            columns.extend(study.inputs(condition)?.into_iter().filter(|it| !it.is_constant()));
        }
        Ok(columns)
    }

    fn summary_table(&self, study: &Study, rows: &[Row]) -> Result<TextTable> {
        let wanted = if self.query.columns.is_empty() {
            self.default_columns(study)?
        } else {
            self.requested_columns()?
        };
        let (keys, mut columns): (Vec<Col>, Vec<Col>) = (study.row_keys(), Vec::new());
        for column in wanted {
            if !column.is_among(&keys) && !column.is_among(&columns) {
                columns.push(column);
            }
        }
        let mut table = raw_table(study, rows, &keys, &columns);
        // A loaded column has only the first entry of each list, so lists are read again.
        for (at, column) in columns.iter().enumerate().filter(|it| it.1.kind == DatumType::List) {
            for (line, datum) in table.rows.iter_mut().zip(self.read(&column.id.name(), rows)?) {
                let Some(list) = datum.as_list() else { continue };
                let entries: Vec<String> =
                    list.iter().map(|it| format_significant(*it, 3)).collect();
                line[keys.len() + at] = TextCell::text(entries.join(", "));
            }
        }
        Ok(table)
    }

    fn derived_table(&self, frame: &Frame, rows: &[Row]) -> Result<TextTable> {
        // The first column of these tables names the series, which the other keys already identify.
        let has_series = matches!(self.query.table, TableKind::Laws | TableKind::Constants);
        let skipped = usize::from(has_series).min(frame.key_count);
        let columns = &self.requested_columns()?[skipped..];
        let mut table = TextTable::new(short_names(columns), frame.key_count - skipped);
        let (keys, values) = columns.split_at(table.keys);
        for &row in rows {
            let keys = keys.iter().map(|key| key_cell(key, row));
            table.rows.push(keys.chain(values.iter().map(|it| result_cell(it, row, 4))).collect());
        }
        let is_default = self.query.columns.is_empty() && !rows.is_empty();
        Ok(if is_default { table.without_empty_columns() } else { table })
    }
}
