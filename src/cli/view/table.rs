//! Renders a table as aligned text that fits the terminal's width.

use console::{Alignment, pad_str};

use crate::cli::terminal;
use crate::report::text_table::{COLUMN_GAP, TextTable};

impl TextTable {
    /// Columns that do not fit continue in another block, which repeats the key columns.
    pub fn render(&self) -> String {
        let blocks: Vec<Self> = self.split_to_width(terminal::width().unwrap_or(usize::MAX));
        blocks.iter().map(render_block).collect::<Vec<String>>().join("\n")
    }

    /// Text is aligned to the left, and numbers to the right.
    pub(super) fn is_left_aligned(&self, column: usize) -> bool {
        let is_text = self.rows.iter().all(|row| row[column].number.is_none());
        let is_outer = column < self.keys || column + 1 == self.headers.len();
        let has_words = self.rows.iter().any(|row| row[column].text.contains(char::is_alphabetic));
        is_text && (is_outer || has_words)
    }
}

fn render_block(table: &TextTable) -> String {
    let mut formats: Vec<(usize, Alignment)> = Vec::new();
    for column in 0..table.headers.len() {
        let alignment =
            if table.is_left_aligned(column) { Alignment::Left } else { Alignment::Right };
        formats.push((table.width(column), alignment));
    }
    let mut text = format!("{}\n", console::style(line(&table.headers, &formats)).bold());
    for row in &table.rows {
        text += &line(row.iter().map(|entry| &entry.text), &formats);
        text.push('\n');
    }
    text
}

fn line<'a>(texts: impl IntoIterator<Item = &'a String>, formats: &[(usize, Alignment)]) -> String {
    let padded = texts
        .into_iter()
        .zip(formats)
        .map(|(text, (width, alignment))| pad_str(text, *width, *alignment, None));
    padded.collect::<Vec<_>>().join(&" ".repeat(COLUMN_GAP)).trim_end().to_owned()
}
