//! Tables of formatted text, which the terminal and the HTML page each lay out in their own way.

use console::measure_text_width;
use serde::{Deserialize, Serialize};

use crate::base::text::format_significant;

/// The number of spaces between columns.
pub const COLUMN_GAP: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextCell {
    pub text: String,
    /// The numeric sort key. Without one, the cell sorts by its text.
    pub number: Option<f64>,
}

impl TextCell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), number: None }
    }

    pub fn numeric(value: Option<f64>, digits: usize) -> Self {
        let value = value.unwrap_or(f64::NAN);
        let number = (!value.is_nan()).then(|| value.min(f64::MAX));
        Self { text: format_significant(value, digits), number }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TextTable {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<TextCell>>,
    /// The number of leading columns that identify a row.
    pub keys: usize,
}

impl TextTable {
    pub fn new<T: ToString>(headers: impl IntoIterator<Item = T>, keys: usize) -> Self {
        let headers = headers.into_iter().map(|header| header.to_string()).collect();
        Self { headers, rows: Vec::new(), keys }
    }

    /// Drops the non-key columns that are empty in every row.
    pub fn without_empty_columns(self) -> Self {
        let is_empty = |column: usize| {
            self.rows.iter().all(|row| matches!(row[column].text.as_str(), "" | "–"))
        };
        let columns = (self.keys..self.headers.len()).filter(|column| !is_empty(*column));
        self.with_columns(&columns.collect::<Vec<usize>>())
    }

    /// Returns a table of the key columns followed by `others`.
    fn with_columns(&self, others: &[usize]) -> Self {
        let columns = || (0..self.keys).chain(others.iter().copied());
        let mut table = Self::new(columns().map(|column| &self.headers[column]), self.keys);
        for row in &self.rows {
            table.rows.push(columns().map(|column| row[column].clone()).collect());
        }
        table
    }

    /// Returns a column's display width in characters.
    pub fn width(&self, column: usize) -> usize {
        let texts = self.rows.iter().map(|row| &row[column].text).chain([&self.headers[column]]);
        texts.map(|text| measure_text_width(text)).max().unwrap_or(0)
    }

    /// Splits the table into blocks of at most `max_width` characters, each repeating the keys.
    pub fn split_to_width(&self, max_width: usize) -> Vec<Self> {
        let keys_width: usize = (0..self.keys).map(|column| self.width(column) + COLUMN_GAP).sum();
        let mut blocks: Vec<Self> = Vec::new();
        let (mut columns, mut used): (Vec<usize>, usize) = (Vec::new(), keys_width);
        for column in self.keys..self.headers.len() {
            if !columns.is_empty() && used + self.width(column) > max_width {
                blocks.push(self.with_columns(&columns));
                (columns, used) = (Vec::new(), keys_width);
            }
            columns.push(column);
            used += self.width(column) + COLUMN_GAP;
        }
        blocks.push(self.with_columns(&columns));
        blocks
    }
}
