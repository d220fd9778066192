//! The short answer that ends a sweep: one small table, and a few sentences.

use crate::analysis::answer::Analysis;
use crate::base::error::Result;
use crate::base::words::shorten;
use crate::cli::terminal::wrapped;
use crate::report::answer_table::AnswerTable;
use crate::report::summary::Summary;

pub fn text(analysis: &Analysis<'_>) -> Result<String> {
    let summary = Summary::of(analysis);
    let AnswerTable { table, mut notes } = AnswerTable::short(analysis)?;
    notes.extend(summary.caveats);
    notes.extend(summary.verdict);
    let mut text = console::style(wrapped(&shorten(&summary.title, 200))).bold().to_string();
    if !summary.title.contains(&summary.game) {
        text += &wrapped(&summary.game);
    }
    text += &format!("\n{}\n{}\n", table.render(), wrapped(&notes.join(" ")));
    for sentence in &summary.answer {
        text += &wrapped(sentence);
    }
    Ok(text)
}
