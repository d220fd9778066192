//! What ends a sweep in the terminal: the answer and one small table.

use crate::analysis::overview::Analysis;
use crate::base::error::Result;
use crate::base::text::truncate_text;
use crate::cli::terminal::wrapped;
use crate::report::answer_table::AnswerTable;
use crate::report::summary::Summary;
use crate::report::text::law_clauses::DISPLAY_INDENT;

pub fn text(analysis: &Analysis<'_>) -> Result<String> {
    let Summary { title, game, answer, mut caveats, agreement: verdict, .. } =
        Summary::new(analysis)?;
    let AnswerTable { table, caption, .. } = AnswerTable::short(analysis)?;
    caveats.extend(verdict.filter(|_| analysis.agreement.is_suspect()));
    let heading = console::style(wrapped(&truncate_text(&title, 200))).bold().to_string();
    let mut parts: Vec<String> = vec![heading + &wrapped(&game)];
    parts.extend(answer.iter().map(|text| paragraph(text)));
    parts.push(table.render() + &wrapped(&caption));
    if !caveats.is_empty() {
        parts.push(wrapped(&caveats.join(" ")));
    }
    Ok(parts.join("\n"))
}

fn paragraph(text: &str) -> String {
    let line = |line: &str| {
        if line.starts_with(DISPLAY_INDENT) { format!("{line}\n") } else { wrapped(line) }
    };
    text.lines().map(line).collect()
}
