//! Tables for people: in a terminal of any width, and on the page.

use console::{Alignment, measure_text_width, pad_str};
use serde::Serialize;

use crate::base::terminal;
use crate::base::words::significant;

const GAP: &str = "  ";

#[derive(Clone, Debug, Serialize)]
pub struct TextCell {
    pub text: String,
    /// What it sorts by, if not by its text.
    pub number: Option<f64>,
}

impl TextCell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), number: None }
    }

    pub fn figure(value: Option<f64>, digits: usize) -> Self {
        let value = value.unwrap_or(f64::NAN);
        Self {
            text: significant(value, digits),
            number: (!value.is_nan()).then(|| value.min(f64::MAX)),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct TextTable {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<TextCell>>,
    /// How many leading columns say what a row is.
    pub keys: usize,
}

impl TextTable {
    pub fn new<T: ToString>(headers: impl IntoIterator<Item = T>, keys: usize) -> Self {
        Self {
            headers: headers.into_iter().map(|header| header.to_string()).collect(),
            rows: Vec::new(),
            keys,
        }
    }

    /// Drops the columns, but for the keys, in which no row has anything.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (self.keys..self.headers.len()).rev() {
            if self.rows.iter().all(|row| matches!(row[column].text.as_str(), "" | "–")) {
                self.headers.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// Columns that do not fit the terminal go on in another block, beside the keys again.
    pub fn render(&self) -> String {
        let cells = |column: usize| self.rows.iter().map(move |row| &row[column]);
        let width = |column: usize| {
            cells(column)
                .map(|entry| &entry.text)
                .chain([&self.headers[column]])
                .map(|text| measure_text_width(text))
                .max()
        };
        let widths: Vec<usize> = (0..self.headers.len()).filter_map(width).collect();
        let room = terminal::width().unwrap_or(usize::MAX);
        let mut blocks: Vec<Vec<usize>> = vec![(0..self.keys).collect()];
        for column in self.keys..widths.len() {
            let block = &blocks[blocks.len() - 1];
            if block.len() > self.keys
                && block.iter().map(|column| widths[*column] + GAP.len()).sum::<usize>()
                    + widths[column]
                    > room
            {
                blocks.push((0..self.keys).collect());
            }
            blocks.last_mut().into_iter().for_each(|block| block.push(column));
        }
        let side = |column: usize| {
            let is_text = cells(column).all(|entry| entry.number.is_none());
            if is_text && (column < self.keys || column + 1 == widths.len()) {
                Alignment::Left
            } else {
                Alignment::Right
            }
        };
        let sides: Vec<Alignment> = (0..widths.len()).map(side).collect();
        let line = |block: &[usize], text: &dyn Fn(usize) -> String| {
            let padded = block.iter().map(|&column| {
                pad_str(&text(column), widths[column], sides[column], None).into_owned()
            });
            padded.collect::<Vec<_>>().join(GAP).trim_end().to_owned()
        };
        let render_block = |block: &Vec<usize>| {
            let header = console::style(line(block, &|column| self.headers[column].clone())).bold();
            let rows =
                self.rows.iter().map(|row| line(block, &|column| row[column].text.clone()) + "\n");
            format!("{header}\n{}", rows.collect::<String>())
        };
        blocks.iter().map(render_block).collect::<Vec<_>>().join("\n")
    }
}
