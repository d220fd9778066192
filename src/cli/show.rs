//! `boardsweep show`

use std::path::PathBuf;

use clap::Args;

use super::output::Output;
use crate::analysis::data::{Col, Row, resolve};
use crate::analysis::labels::short_name;
use crate::analysis::pool::{BETWEEN, POOLED, Pools};
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::terminal::{print, say, wrapped};
use crate::base::text_table::{TextCell, TextTable};
use crate::base::words::{counted, grouped};
use crate::report::answer::{figure_columns, key_entry, plain_rows};
use crate::store::results::Results;

const MOST_ROWS: usize = 200;

/// Print stored results
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep show results/board-size --by players,size
  boardsweep show results/king --csv > king.csv")]
pub struct Show {
    /// A results folder, or its name within results/
    results: PathBuf,

    /// Group by these columns, and pool the games over all the rest
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    by: Vec<String>,

    /// Without --by: the columns to print [default: the main ones; with --csv, all]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', conflicts_with = "by")]
    columns: Vec<String>,

    /// Print CSV, with every row
    #[arg(long)]
    csv: bool,
}

impl Show {
    pub fn execute(self) -> Result<()> {
        if self.csv && self.by.is_empty() {
            return self.all_as_csv(&Results::open(&self.results)?);
        }
        let study = Study::open(std::slice::from_ref(&self.results))?;
        if self.by.is_empty() {
            return self.rows(&study);
        }
        let by: Vec<Col> =
            self.by.iter().map(|name| study.data.find(name)).collect::<Result<_>>()?;
        let pools = Pools::of(&study, &by)?;
        if self.csv {
            pools_as_csv(&study, &by, &pools)
        } else {
            print(&pools_as_text(&by, &pools))
        }
    }

    fn all_as_csv(&self, results: &Results) -> Result<()> {
        let stored = &results.summary.columns;
        let find = |name: &String| {
            if results.summary.column(name).is_some() {
                Ok(name.clone())
            } else {
                resolve(name, stored)
            }
        };
        let names: Vec<String> = match self.columns.is_empty() {
            true => stored.iter().map(|column| column.name.clone()).collect(),
            false => self.columns.iter().map(find).collect::<Result<_>>()?,
        };
        let mut output = Output::stdout();
        output.write_csv([names.clone()])?;
        for group in results.summary.row_groups() {
            let columns: Vec<Vec<Datum>> = names
                .iter()
                .map(|name| results.summary.read(name, group.clone()))
                .collect::<Result<_>>()?;
            output.write_csv(
                (0..group.len()).map(|row| columns.iter().map(move |column| column[row].to_csv())),
            )?;
        }
        Ok(())
    }

    fn rows(&self, study: &Study) -> Result<()> {
        let names = if self.columns.is_empty() {
            [figure_columns(study), vec!["z".into()]].concat()
        } else {
            self.columns.clone()
        };
        let shown = &study.rows[..study.rows.len().min(MOST_ROWS)];
        print(&plain_rows(study, shown, &study.row_keys(), &names)?.render())?;
        if shown.len() < study.rows.len() {
            say(&format!(
                "These are the first {} of {}: --csv prints them all, and --by pools them.",
                shown.len(),
                counted(study.rows.len(), "row")
            ));
        }
        Ok(())
    }
}

fn pools_as_csv(study: &Study, by: &[Col], pools: &Pools) -> Result<()> {
    let rows: Vec<Row> = pools.pools.iter().map(|pool| pool.row).collect();
    let keys: Vec<Vec<Datum>> =
        by.iter().map(|column| study.data.cells(&column.name, &rows)).collect::<Result<_>>()?;
    let figure = |figure: &Option<f64>| {
        figure.map_or(String::new(), |figure| crate::base::number::Number::from(figure).to_string())
    };
    let header: Vec<String> = by
        .iter()
        .map(|column| column.name.clone())
        .chain(POOLED.into_iter().chain(BETWEEN).map(str::to_owned))
        .collect();
    let lines = pools.pools.iter().enumerate().map(|(index, pool)| {
        keys.iter().map(|key| key[index].to_csv()).chain(pool.figures.iter().map(figure)).collect()
    });
    pools.notes.iter().for_each(|note| say(note));
    Output::stdout().write_csv(std::iter::once(header).chain(lines))
}

fn pools_as_text(by: &[Col], pools: &Pools) -> String {
    let shown = &pools.pools[..pools.pools.len().min(MOST_ROWS)];
    let table = |names: &[&str], first: usize| {
        let mut table = TextTable::new(
            by.iter().map(|column| short_name(&column.name)).chain(names.iter().copied()),
            by.len(),
        );
        for pool in shown {
            let figures = names.iter().zip(&pool.figures[first..]).map(|(name, figure)| {
                TextCell::figure(figure.filter(|it| *name != "left_out" || *it > 0.0), 4)
            });
            table
                .rows
                .push(by.iter().map(|column| key_entry(column, pool.row)).chain(figures).collect());
        }
        table.without_empty_columns().render()
    };
    let mut notes = pools.notes.clone();
    notes.extend((shown.len() < pools.pools.len()).then(|| {
        format!(
            "These are the first {} of {} groups: --csv prints them all.",
            shown.len(),
            grouped(pools.pools.len())
        )
    }));
    [
        wrapped(
            "All the games of each group, pooled; lengths in rounds. sim_ marks what is simulated.",
        ) + &table(&POOLED, 0),
        wrapped("The spread between its jobs, by their own expected lengths:")
            + &table(&BETWEEN, POOLED.len()),
        notes.iter().map(|note| wrapped(note)).collect(),
    ]
    .join("\n")
}
