//! Sort-based grouping of rows by their values in some columns.

use std::cmp::Ordering;

use super::column::{Col, Row};

/// The groups are in ascending order, with null first, and each keeps the order of its rows.
pub struct Groups {
    rows: Vec<Row>,
    /// The start of each group in `rows`, followed by the end of the last.
    bounds: Vec<u32>,
}

impl Groups {
    pub fn new(rows: &[Row], columns: &[Col]) -> Self {
        let columns: Vec<Col> = columns.iter().filter(|it| !it.is_constant()).cloned().collect();
        let mut rows: Vec<Row> = rows.to_vec();
        // Rows are stored in the order of the grid, so they are often sorted already.
        if !rows.is_sorted_by(|a, b| compare_rows(&columns, *a, *b).is_le()) {
            for column in columns.iter().rev() {
                rows.sort_by_key(|row| column.key(*row));
            }
        }
        let mut bounds: Vec<u32> = vec![0];
        for group in rows.chunk_by(|a, b| compare_rows(&columns, *a, *b).is_eq()) {
            bounds.push(bounds[bounds.len() - 1] + group.len() as u32);
        }
        Self { rows, bounds }
    }

    pub fn by(rows: &[Row], column: &Col) -> Self {
        Self::new(rows, std::slice::from_ref(column))
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn get(&self, index: usize) -> &[Row] {
        &self.rows[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[Row]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn to_vec(&self) -> Vec<&[Row]> {
        self.iter().collect()
    }

    /// The first row of each group, as a representative of its key values.
    pub fn first_rows(&self) -> Vec<Row> {
        self.iter().map(|rows| rows[0]).collect()
    }
}

#[inline]
pub fn compare_rows(columns: &[Col], a: Row, b: Row) -> Ordering {
    for column in columns {
        let order = column.key(a).cmp(&column.key(b));
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

/// Tests for a functional dependency: whether rows that agree in `basis` always agree in `column`.
pub fn is_determined_by(column: &Col, basis: &[Col], rows: &[Row]) -> bool {
    if column.is_among(basis) || !column.varies_in(rows) {
        return true;
    }
    // The first rows usually contain a counterexample, which avoids sorting them all.
    let sample = &rows[..rows.len().min(2000)];
    [sample, rows]
        .iter()
        .all(|rows| Groups::new(rows, basis).iter().all(|it| !column.varies_in(it)))
}

pub fn filter_rows(rows: &[Row], predicate: impl Fn(Row) -> bool) -> Vec<Row> {
    rows.iter().copied().filter(|row| predicate(*row)).collect()
}

/// At most `max` evenly spaced items, including the first and the last.
pub fn subsample<T: Clone>(items: &[T], max: usize) -> Vec<T> {
    if items.len() <= max {
        return items.to_vec();
    }
    let gaps = max.saturating_sub(1).max(1);
    (0..max).map(|index| items[(index * (items.len() - 1) + gaps / 2) / gaps].clone()).collect()
}
