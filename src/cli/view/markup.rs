//! Renders a table as Markdown or LaTeX, with its text escaped so that it stays text.

use crate::base::text::superscript;
use crate::report::text_table::TextTable;

impl TextTable {
    /// A table in GitHub Flavored Markdown.
    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rules = self.alignments().map(|is_left| if is_left { ":--" } else { "--:" }.to_owned());
        let mut lines: Vec<String> = self.escaped_lines(escape_markdown).map(line).collect();
        lines.insert(1, line(rules.collect()));
        lines.concat()
    }

    /// A `tabular` environment, which needs the package booktabs.
    pub fn to_latex(&self) -> String {
        let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
        let columns: String =
            self.alignments().map(|is_left| if is_left { 'l' } else { 'r' }).collect();
        let lines: Vec<String> = self.escaped_lines(latex_cell).map(line).collect();
        let (header, rows) = (&lines[0], lines[1..].concat());
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\toprule\n{header}\\midrule\n{rows}\\bottomrule\n\\end{{tabular}}\n"
        )
    }

    fn alignments(&self) -> impl Iterator<Item = bool> {
        (0..self.headers.len()).map(|column| self.is_left_aligned(column))
    }

    /// The header, and then each row. `escape` is also told whether the text is a number.
    fn escaped_lines(&self, escape: fn(&str, bool) -> String) -> impl Iterator<Item = Vec<String>> {
        let header: Vec<String> = self.headers.iter().map(|text| escape(text, false)).collect();
        let rows = (self.rows.iter())
            .map(move |row| row.iter().map(|it| escape(&it.text, it.number.is_some())).collect());
        [header].into_iter().chain(rows)
    }
}

fn escape_markdown(text: &str, _is_number: bool) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        // An underscore within a word is not emphasis, and column names read better unescaped.
        let is_within_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        if "\\`*[]<>|~&$".contains(c) || (c == '_' && !is_within_word()) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}

fn latex_cell(text: &str, is_number: bool) -> String {
    let is_plain_number = is_number && text.parse::<f64>().is_ok();
    match (text.split_once('e').filter(|_| is_plain_number), text.strip_prefix('-')) {
        (Some((digits, exponent)), _) => format!("${digits} \\times 10^{{{exponent}}}$"),
        (None, Some(magnitude)) if is_number => format!("$-${magnitude}"),
        _ => escape_latex(text),
    }
}

fn escape_latex(text: &str) -> String {
    let (mut escaped, mut previous) = (String::new(), ' ');
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if let Some(first) = from_superscript(c) {
            let mut exponent = String::from(first);
            // A raised dot is the exponent's decimal point only if a raised digit follows it.
            while let Some(&next) = chars.peek() {
                let is_point =
                    next == '·' && chars.clone().nth(1).and_then(from_superscript).is_some();
                let Some(plain) = from_superscript(next).or(is_point.then_some('.')) else { break };
                exponent.push(plain);
                chars.next();
            }
            escaped += &format!("$^{{{exponent}}}$");
        } else if let Some(command) = latex_command(c) {
            escaped += command;
        } else if "&%$#_{}".contains(c) {
            escaped.extend(['\\', c]);
        } else if "[*".contains(c) || (c == '-' && previous == '-') {
            // Braces prevent a ligature, and keep `\\` from taking the next row's start as its own.
            escaped.extend(['{', c, '}']);
        } else {
            escaped.push(if c.is_control() { ' ' } else { c });
        }
        previous = c;
    }
    escaped
}

fn from_superscript(raised: char) -> Option<char> {
    "-0123456789".chars().find(|plain| superscript(&plain.to_string()).starts_with(raised))
}

/// The characters that are special to LaTeX, and the symbols that our own formulas contain.
fn latex_command(c: char) -> Option<&'static str> {
    Some(match c {
        '\\' => r"\textbackslash{}",
        '~' => r"\textasciitilde{}",
        '^' => r"\textasciicircum{}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        '–' => "--",
        '…' => r"\ldots{}",
        '−' => "$-$",
        '·' => r"$\cdot$",
        '×' => r"$\times$",
        '±' => r"$\pm$",
        '≈' => r"$\approx$",
        '→' => r"$\to$",
        _ => return None,
    })
}
