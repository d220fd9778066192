//! Formats the summary that `sweep` and `report` print: the main findings and one small table.

use crate::base::text::truncate_text;
use crate::cli::terminal::wrapped;
use crate::report::publish::Conclusions;
use crate::report::text::law_clauses::DISPLAY_INDENT;

pub fn text(conclusions: &Conclusions) -> String {
    let Conclusions { title, game, paragraphs, table, caption, caveats, .. } = conclusions;
    let heading = console::style(wrapped(&truncate_text(title, 200))).bold().to_string();
    let mut parts: Vec<String> = vec![heading + &wrapped(game)];
    parts.extend(paragraphs.iter().map(|text| paragraph(text)));
    parts.push(table.render() + &wrapped(caption));
    if !caveats.is_empty() {
        parts.push(wrapped(&caveats.join(" ")));
    }
    parts.join("\n")
}

fn paragraph(text: &str) -> String {
    let line = |line: &str| {
        if line.starts_with(DISPLAY_INDENT) { format!("{line}\n") } else { wrapped(line) }
    };
    text.lines().map(line).collect()
}
