//! The `show` command, which queries stored results and prints them as a table, CSV, JSON,
//! Markdown or LaTeX.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::progress::TerminalObserver;
use super::view::rows::{self, DataFormat};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::text::{format_integer, pluralize};
use crate::cli::terminal::{print, print_stderr, wrapped};
use crate::query::{Query, SortKey, TableKind};

/// The maximum number of rows in a text table, unless `--top` is given.
const MAX_ROWS: usize = 200;

/// Print stored results as a table, with optional filtering, grouping and sorting
#[derive(Args)]
#[command(group = ArgGroup::new("table").args(["by", "cells", "laws", "checks", "constants", "effects"]))]
#[command(group = ArgGroup::new("format").args(["csv", "json", "markdown", "latex"]))]
#[command(after_help = "Examples:
  boardsweep show results/board-size --cells --where 'players == 1'
  boardsweep show results/board-size --sort -mean --top 5
  boardsweep show results/board-size --by players,size
  boardsweep show results/board-size --cells --columns q99,sd --markdown
  boardsweep show results/king --csv > king.csv")]
pub struct ShowCommand {
    /// A results or comparison folder, its name within results/, or a table file that its report
    /// wrote
    results: PathBuf,

    /// Group the rows by these columns, and pool the games in each group
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    by: Vec<String>,

    /// Print a row for each cell (the jobs that differ only in their seed), summarising the
    /// expected length over its seeds
    #[arg(long)]
    cells: bool,

    /// Print the laws (the formulas fitted to the results) for each series
    #[arg(long)]
    laws: bool,

    /// Print each law's predictions at the check values, next to the measured values
    #[arg(long)]
    checks: bool,

    /// Print the fitted constants of the best laws and of your own, with their confidence intervals
    #[arg(long)]
    constants: bool,

    /// Print each variable's share of the variance in game length
    #[arg(long)]
    effects: bool,

    /// Keep only the rows that meet this condition, such as 'players == 1'; may be repeated
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    conditions: Vec<String>,

    /// Sort by these columns or formulas, such as 'sd / mean'; write -COLUMN for descending order
    #[arg(long, value_name = "KEYS", allow_hyphen_values = true)]
    sort: Vec<String>,

    /// Print only the first N rows
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Columns to print; --cells and --by summarise any numeric column that you name [default:
    /// the main ones, or all with --csv or --json]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    columns: Vec<String>,

    /// Print every row as CSV
    #[arg(long)]
    csv: bool,

    /// Print every row as JSON
    #[arg(long)]
    json: bool,

    /// Print every row as a Markdown table, rounded as in the terminal
    #[arg(long)]
    markdown: bool,

    /// Print every row as a LaTeX table for the package booktabs, rounded as in the terminal
    #[arg(long)]
    latex: bool,
}

impl ShowCommand {
    pub fn execute(self, cancel: &CancelToken) -> Result<()> {
        let format = match (self.csv, self.json) {
            (true, _) => Some(DataFormat::Csv),
            (_, true) => Some(DataFormat::Json),
            _ => None,
        };
        let query = Query {
            table: self.table(),
            conditions: self.conditions,
            sort: self.sort.iter().flat_map(|keys| SortKey::parse_list(keys)).collect(),
            top: self.top,
            columns: self.columns,
            full_precision: format.is_some(),
        };
        let selection = query.run(&self.results, &TerminalObserver, cancel)?;
        let rows = selection.rows.len();
        if rows < selection.matched && !query.conditions.is_empty() {
            let (matched, rows) = (format_integer(selection.matched), format_integer(rows));
            print_stderr(&format!("{matched} rows meet the condition; here are the first {rows}."));
        }
        if format.is_some() || self.markdown || self.latex {
            for note in &selection.notes {
                print_stderr(note);
            }
        }
        if self.markdown || self.latex {
            let table = selection.text_table(rows)?;
            return print(&if self.latex { table.to_latex() } else { table.to_markdown() });
        }
        if let Some(format) = format {
            let names = selection.column_names()?;
            return rows::print(format, &names, &selection.rows, |it, rows| {
                selection.read(it, rows)
            });
        }
        let shown = rows.min(self.top.unwrap_or(MAX_ROWS));
        let mut text = selection.text_table(shown)?.render();
        if !selection.notes.is_empty() {
            text += &format!("\n{}", wrapped(&selection.notes.join(" ")));
        }
        print(&text)?;
        if shown < rows {
            let advice = if selection.is_summary() { ", and --by pools them" } else { "" };
            let (shown, all) = (format_integer(shown), pluralize(rows, "row"));
            print_stderr(&format!(
                "These are the first {shown} of {all}: --csv prints them all{advice}."
            ));
        }
        Ok(())
    }

    fn table(&self) -> TableKind {
        let flags = [
            (self.cells, TableKind::Cells),
            (self.laws, TableKind::Laws),
            (self.checks, TableKind::Checks),
            (self.constants, TableKind::Constants),
            (self.effects, TableKind::Effects),
            (!self.by.is_empty(), TableKind::Pooled(self.by.clone())),
        ];
        flags.into_iter().find(|(is_given, _)| *is_given).map_or(TableKind::Summary, |it| it.1)
    }
}
