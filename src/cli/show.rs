//! `boardsweep show`

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::view::rows::{self, DataFormat};
use crate::analysis::cells::Cells;
use crate::analysis::column::{Col, Row};
use crate::analysis::findings;
use crate::analysis::frame::Frame;
use crate::analysis::law::requests::Laws;
use crate::analysis::law::tables::exact_formula;
use crate::analysis::lookup::ColumnSource;
use crate::analysis::measure::Measure;
use crate::analysis::pool::Pools;
use crate::analysis::report_tables;
use crate::analysis::study::Study;
use crate::analysis::variance::VarianceShares;
use crate::base::datum::DatumType;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::{format_integer, format_significant, join_list, pluralize};
use crate::cli::terminal::{print, print_stderr, warn, wrapped};
use crate::columns::id::Stat;
use crate::columns::lookup::resolve;
use crate::experiment::scope::normalize_dice;
use crate::expr::{Formula, Operand, are_equal};
use crate::report::answer_table::{key_cell, main_columns, raw_table, result_cell};
use crate::report::text::formulas::format_formula;
use crate::report::text::notes::{confounding_note, describe_gaps};
use crate::report::text::values::{series_name, short_names};
use crate::report::text_table::{TextCell, TextTable};
use crate::store::layout::{CELLS, CHECKS, CONSTANTS, EFFECTS, LAWS};

/// A terminal gets so many rows, unless `--top` asks for more.
const MAX_ROWS: usize = 200;

/// Print stored results
#[derive(Args)]
#[command(group = ArgGroup::new("table").args(["by", "cells", "laws", "checks", "constants", "effects"]))]
#[command(after_help = "Examples:
  boardsweep show results/board-size --cells --where 'players == 1'
  boardsweep show results/board-size --sort -mean --top 5
  boardsweep show results/board-size --by players,size
  boardsweep show results/king --csv > king.csv")]
pub struct ShowCommand {
    /// A results folder or a comparison, its name within results/, or a table that its report wrote
    results: PathBuf,

    /// Group by these columns, and pool the games over all the rest
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    by: Vec<String>,

    /// Print a row for each cell: the expected length across its seeds
    #[arg(long)]
    cells: bool,

    /// Print the laws, as fitted to each series
    #[arg(long)]
    laws: bool,

    /// Print what each law predicted at the check values, and what was measured
    #[arg(long)]
    checks: bool,

    /// Print the constants of the best laws and of your own, with their intervals
    #[arg(long)]
    constants: bool,

    /// Print each variable's share of the variance in length
    #[arg(long)]
    effects: bool,

    /// Keep the rows that meet this condition; may be repeated
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    conditions: Vec<String>,

    /// Sort by these columns; -COLUMN descends
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', allow_hyphen_values = true)]
    sort: Vec<String>,

    /// Print only the first N rows
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// The columns to print [default: the main ones; with --csv or --json, all]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    columns: Vec<String>,

    /// Print CSV, with every row
    #[arg(long)]
    csv: bool,

    /// Print JSON, with every row
    #[arg(long, conflicts_with = "csv")]
    json: bool,
}

impl ShowCommand {
    pub fn execute(self) -> Result<()> {
        let mut conditions: Vec<Formula> = Vec::new();
        for text in &self.conditions {
            let mut condition = Formula::parse(text, &Source::new("--where", text).full_span())?;
            normalize_dice(&mut condition, &crate::games::catalog());
            conditions.push(condition);
        }
        let is_derived =
            self.cells || self.wants_law_table() || self.effects || !self.by.is_empty();
        if let Some(path) = report_tables::find(&self.results, is_derived, self.table_file())? {
            return self.print_frame(&Frame::read(&path)?, &conditions, &[]);
        }
        let study = Study::open(std::slice::from_ref(&self.results))?;
        // A condition on the summary's own columns picks the rows that go into a derived table.
        // The checks lie beyond the summary, so a condition on their variables picks among them.
        let keys: Vec<Col> = if self.checks { study.cell_keys() } else { Vec::new() };
        let is_on_rows = |condition: &Formula| {
            let columns = study.inputs(condition);
            !is_derived || columns.is_ok_and(|columns| !columns.iter().all(|it| it.is_among(&keys)))
        };
        let (before, after): (Vec<Formula>, Vec<Formula>) =
            conditions.into_iter().partition(is_on_rows);
        let rows: Vec<Row> = filter_rows(&study, &before)?;
        if !is_derived {
            return self.print_rows(&study, rows, &before);
        }
        let (frame, notes) = self.derived_table(&study, &rows)?;
        self.print_frame(&frame, &after, &notes)
    }

    /// The report's file that has the table which the flags ask for. None has pooled rows.
    fn table_file(&self) -> Option<&'static str> {
        let flags = [
            (self.laws, LAWS),
            (self.checks, CHECKS),
            (self.constants, CONSTANTS),
            (self.effects, EFFECTS),
        ];
        let file = flags.into_iter().find(|(is_given, _)| *is_given).map_or(CELLS, |it| it.1);
        self.by.is_empty().then_some(file)
    }

    fn wants_law_table(&self) -> bool {
        self.laws || self.checks || self.constants
    }

    fn format(&self) -> Option<DataFormat> {
        match (self.csv, self.json) {
            (true, _) => Some(DataFormat::Csv),
            (_, true) => Some(DataFormat::Json),
            _ => None,
        }
    }

    /// The table that the flags ask for, and what its reader must know.
    fn derived_table(&self, study: &Study, rows: &[Row]) -> Result<(Frame, Vec<String>)> {
        let mut notes: Vec<String> = Vec::new();
        let frame = if self.cells {
            notes.push("job_ marks a figure over the boards' expected lengths, in rounds; low and high are the median's 95% interval.".into());
            Cells::of(study, rows)?.frame(study)
        } else if self.effects {
            let shares = VarianceShares::of(study, rows, &findings::trends(study, rows)?)?;
            notes.extend(confounding_note(&shares));
            if shares.sources.is_empty() {
                notes.push("There are no shares: nothing changes the length, or one seed cannot tell the variables from luck.".into());
            }
            shares.frame()
        } else if self.wants_law_table() {
            self.law_table(study, rows)?
        } else {
            let by: Vec<Col> =
                self.by.iter().map(|name| study.find(name)).collect::<Result<_>>()?;
            let pools = Pools::of(study, rows, &by)?;
            notes = pool_notes(&pools);
            pools.frame
        };
        if let Some(note) = describe_gaps(Measure::mean(study)?.missing_counts(rows)) {
            notes.push(note);
        }
        Ok((frame, notes))
    }

    fn law_table(&self, study: &Study, rows: &[Row]) -> Result<Frame> {
        let laws = Laws::of(study, rows)?;
        if laws.all.is_empty() {
            return Err(Error::input("there are no growth laws here")
                .hint("sweep `size` or `squares` over three values or more, or name another `x` in a `[[law]]`"));
        }
        if self.checks && !laws.has_checks() {
            return Err(
                Error::input("there are no check values here").hint("sweep with `--check 50,100`")
            );
        }
        Ok(match self.format() {
            _ if self.checks => laws.checks_frame(study),
            _ if self.constants => laws.constants_frame(&series_name),
            Some(_) => laws.laws_frame(&series_name, exact_formula),
            None => laws.laws_frame(&series_name, format_formula),
        })
    }

    /// Sorts the rows and keeps the top ones. Returns the columns that they were sorted by.
    fn sort_and_truncate(&self, table: &dyn ColumnSource, rows: &mut Vec<Row>) -> Result<Vec<Col>> {
        let mut columns: Vec<Col> = Vec::new();
        for input in self.sort.iter().rev() {
            let descending = input.trim().strip_prefix('-');
            let column = table.find(descending.unwrap_or(input))?;
            // Text sorts by its letters, and rows without a value go last either way.
            let key = |row: &Row| {
                let text =
                    if column.is_numeric() { String::new() } else { column.datum(*row).to_csv() };
                (text.to_lowercase(), column.key(*row))
            };
            if descending.is_some() {
                rows.sort_by_cached_key(|row| std::cmp::Reverse(key(row)));
            } else {
                rows.sort_by_cached_key(|row| (column.is_null(*row), key(row)));
            }
            columns.insert(0, column);
        }
        if let Some(top) = self.top.filter(|top| *top < rows.len() && !self.conditions.is_empty()) {
            print_stderr(&format!(
                "{} rows meet the condition; here are the first {}.",
                format_integer(rows.len()),
                format_integer(top)
            ));
        }
        rows.truncate(self.top.unwrap_or(usize::MAX));
        Ok(columns)
    }

    /// The stored names of the columns that `--columns` asks for, or else of all.
    fn names(&self, table: &dyn ColumnSource) -> Result<Vec<String>> {
        let all = table.definitions();
        if self.columns.is_empty() {
            return Ok(all.into_iter().map(|column| column.name).collect());
        }
        self.columns.iter().map(|input| Ok(resolve(input, &all)?.name.clone())).collect()
    }

    fn print_rows(&self, study: &Study, mut rows: Vec<Row>, conditions: &[Formula]) -> Result<()> {
        let sorted_by: Vec<Col> = self.sort_and_truncate(study, &mut rows)?;
        if let Some(format) = self.format() {
            return rows::print(format, &self.names(study)?, &rows, |name, rows| {
                study.data.read(name, rows)
            });
        }
        let mut wanted: Vec<Col>;
        if !self.columns.is_empty() {
            wanted = self
                .names(study)?
                .iter()
                .map(|it| study.column_named(it))
                .collect::<Result<_>>()?;
        } else {
            wanted = main_columns(study)?;
            let z = study.data.stat(Stat::Z)?;
            if rows.iter().any(|row| !z.is_null(*row)) {
                wanted.push(z);
            }
            // What the rows were picked or sorted by is what the reader wants to see.
            wanted.extend(sorted_by);
            for condition in conditions {
                wanted.extend(study.inputs(condition)?.into_iter().filter(|it| !it.is_constant()));
            }
        }
        let (keys, mut columns): (Vec<Col>, Vec<Col>) = (study.row_keys(), Vec::new());
        for column in wanted {
            if !column.is_among(&keys) && !column.is_among(&columns) {
                columns.push(column);
            }
        }
        let shown: &[Row] = self.displayed_rows(&rows);
        let mut table = raw_table(study, shown, &keys, &columns);
        // A loaded column has only the first entry of each list.
        for (at, column) in columns.iter().enumerate().filter(|it| it.1.kind == DatumType::List) {
            for (line, datum) in
                table.rows.iter_mut().zip(study.data.read(&column.id.name(), shown)?)
            {
                let Some(list) = datum.as_list() else { continue };
                let entries: Vec<String> =
                    list.iter().map(|it| format_significant(*it, 3)).collect();
                line[keys.len() + at] = TextCell::text(entries.join(", "));
            }
        }
        print(&table.render())?;
        self.report_truncation(&rows, ", and --by pools them");
        Ok(())
    }

    fn print_frame(&self, frame: &Frame, conditions: &[Formula], notes: &[String]) -> Result<()> {
        let mut rows: Vec<Row> = filter_rows(frame, conditions)?;
        self.sort_and_truncate(frame, &mut rows)?;
        let keys: &[Col] = &frame.columns[..frame.key_count];
        let mut names: Vec<String> = keys.iter().map(|key| key.id.name()).collect();
        for name in self.names(frame)? {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        if let Some(format) = self.format() {
            for note in notes {
                print_stderr(note);
            }
            let read = |name: &str, rows: &[Row]| {
                let column = frame.column_named(name)?;
                Ok(rows.iter().map(|row| column.datum(*row)).collect())
            };
            return rows::print(format, &names, &rows, read);
        }
        let mut columns: Vec<Col> =
            names.iter().map(|name| frame.column_named(name)).collect::<Result<_>>()?;
        // The variables say all that the name of a series does.
        let skipped = usize::from(self.laws || self.constants).min(keys.len());
        columns.drain(..skipped);
        let mut table = TextTable::new(short_names(&columns), keys.len() - skipped);
        for &row in self.displayed_rows(&rows) {
            let (keys, others) = columns.split_at(table.keys);
            let mut line: Vec<TextCell> = keys.iter().map(|key| key_cell(key, row)).collect();
            line.extend(others.iter().map(|column| result_cell(column, row, 4)));
            table.rows.push(line);
        }
        if self.columns.is_empty() && !rows.is_empty() {
            table = table.without_empty_columns();
        }
        let notes = if notes.is_empty() {
            String::new()
        } else {
            format!("\n{}", wrapped(&notes.join(" ")))
        };
        print(&(table.render() + &notes))?;
        self.report_truncation(&rows, "");
        Ok(())
    }

    fn displayed_rows<'a>(&self, rows: &'a [Row]) -> &'a [Row] {
        &rows[..rows.len().min(self.top.unwrap_or(MAX_ROWS))]
    }

    fn report_truncation(&self, rows: &[Row], advice: &str) {
        let shown = self.displayed_rows(rows).len();
        if shown < rows.len() {
            let all = pluralize(rows.len(), "row");
            print_stderr(&format!(
                "These are the first {} of {all}: --csv prints them all{advice}.",
                format_integer(shown)
            ));
        }
    }
}

fn filter_rows(table: &dyn ColumnSource, conditions: &[Formula]) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = table.visible_rows();
    for condition in conditions {
        let before = rows.len();
        rows = table.matching_rows(&rows, condition)?;
        for (name, text) in condition.compared_strings() {
            let (column, operand) = (table.find(name)?, Operand::Text(text.to_owned()));
            if !table
                .visible_rows()
                .into_iter()
                .any(|row| are_equal(&column.operand(row), &operand))
            {
                warn(&format!("no row's `{name}` is {text:?}"));
            }
        }
        if rows.is_empty() && before > 0 {
            warn(&format!("no row is left by `{}`", condition.text));
        }
    }
    Ok(rows)
}

fn pool_notes(pools: &Pools) -> Vec<String> {
    let mut notes: Vec<String> = vec![
        "Lengths are in rounds. From mean to sim_max, a group's games are pooled, and sim_ marks what is \
         simulated. job_ marks a figure over the jobs' own expected lengths."
            .into(),
    ];
    if !pools.pooled_over.is_empty() {
        notes.push(format!("Pooled over {}.", join_list(&short_names(&pools.pooled_over), "and")));
    }
    if pools.is_partly_simulated {
        notes.push("Where only some jobs are simulated, mean and sd are of those alone.".into());
    }
    if pools.lacks_lengths {
        notes.push(
            "Pooled quantiles need the histograms, which `lengths = \"none\"` leaves out.".into(),
        );
    }
    notes
}
